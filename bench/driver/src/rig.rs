//! What all cases share: the settings, the programs and a folder for data.

use std::env::VarError;
use std::path::PathBuf;
use std::process::Stdio;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

pub struct Rig {
    /// How often each figure is measured.
    pub runs: u32,
    /// 1 for the real thing; less shrinks every count and time.
    pub scale: f64,
    /// The folder with `angel-server` and `angel`.
    pub binaries: PathBuf,
    /// The `angel-server` of the last release.
    pub released: Option<PathBuf>,
    /// The only flood to measure.
    pub flood: Option<String>,
    /// The folder with the peers' scripts.
    pub peers: PathBuf,
    /// A folder that `bench/run` removes at its end.
    pub scratch: PathBuf,
}

impl Rig {
    pub fn from_environment() -> Result<Rig> {
        let folder = |name| setting(name)?.with_context(|| format!("{name} is not set; start this with bench/run"));
        let rig = Rig {
            runs: setting("BENCH_RUNS")?.unwrap_or(3),
            scale: setting("BENCH_SCALE")?.unwrap_or(1.0),
            binaries: folder("BENCH_BINARIES")?,
            released: setting("BENCH_RELEASED")?,
            flood: setting("BENCH_FLOOD")?,
            peers: folder("BENCH_PEERS")?,
            scratch: folder("BENCH_SCRATCH")?,
        };
        ensure!((1..=25).contains(&rig.runs), "BENCH_RUNS must be from 1 to 25");
        ensure!((0.01..=1.0).contains(&rig.scale), "BENCH_SCALE must be from 0.01 to 1");
        for name in ["angel-server", "angel"] {
            ensure!(rig.binaries.join(name).is_file(), "there is no {name} in {}", rig.binaries.display());
        }
        Ok(rig)
    }

    /// A count, to scale.
    pub fn count(&self, full: u32) -> u32 {
        (f64::from(full) * self.scale).ceil() as u32
    }

    /// A time, to scale, but long enough for something to happen in it.
    pub fn seconds(&self, full: f64) -> Duration {
        Duration::from_secs_f64(full * self.scale.max(0.1))
    }

    pub fn new_folder(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(&self.scratch)?.keep())
    }

    /// A place for a database that does not exist yet.
    pub fn new_database(&self) -> Result<PathBuf> {
        Ok(self.new_folder()?.join("data.db"))
    }

    /// One of the product's programs.
    pub fn program(&self, name: &str) -> Command {
        command(self.binaries.join(name))
    }
}

/// A command that ends with its handle. No variable reaches it that could point it at another server or at Redis.
pub fn command(program: impl Into<PathBuf>) -> Command {
    let mut command = Command::new(program.into());
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// What a command prints, if it succeeds.
pub async fn output(command: &mut Command) -> Result<String> {
    let output = command.output().await?;
    let program = command.as_std().get_program().display();
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?)
}

fn setting<T: FromStr>(name: &str) -> Result<Option<T>> {
    match std::env::var(name).as_deref() {
        Err(VarError::NotPresent) | Ok("") => Ok(None),
        text => text.ok().and_then(|text| text.parse().ok()).map(Some).with_context(|| format!("{name} is not valid")),
    }
}
