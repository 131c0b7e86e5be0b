//! A server's process: starting it, and reading what it has used.

use std::fs::{File, read_to_string};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::signal::Signal;
use nix::unistd::Pid;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::machine;
use crate::rig::{Rig, command};
use crate::wire::{Endpoint, Protocol};

#[derive(Clone, Copy)]
pub enum Kind {
    Angel,
    Released,
    Floor,
    Colyseus,
    Boardgame,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Angel => "Angel",
            Kind::Released => "Angel 0.1.0",
            Kind::Floor => "durable floor",
            Kind::Colyseus => "Colyseus",
            Kind::Boardgame => "boardgame.io",
        }
    }

    fn command(self, rig: &Rig, database: &Path) -> Result<(Command, Protocol)> {
        let (mut command, protocol) = match self {
            Kind::Angel => (rig.program("angel-server"), Protocol::Angel),
            Kind::Released => (command(rig.released.as_ref().context("BENCH_RELEASED is not set")?), Protocol::Angel),
            Kind::Floor => (command(std::env::current_exe()?.with_file_name("bench-floor")), Protocol::Angel),
            Kind::Colyseus => (command("node"), Protocol::Colyseus),
            Kind::Boardgame => (command("node"), Protocol::Boardgame),
        };
        match self {
            Kind::Angel | Kind::Released => command.env("ANGEL_LISTEN", "127.0.0.1:0").env("ANGEL_DATABASE", database),
            Kind::Floor => command.arg(database),
            Kind::Colyseus => command.env("NODE_ENV", "production").arg(rig.peers.join("colyseus.mjs")),
            Kind::Boardgame => command.env("NODE_ENV", "production").arg(rig.peers.join("boardgame.js")),
        };
        Ok((command, protocol))
    }
}

/// It is killed when dropped.
pub struct Server {
    pub endpoint: Endpoint,
    /// From starting the process until it printed its address.
    pub startup: Duration,
    pid: Pid,
    child: Child,
}

impl Server {
    /// A server with no data. Its files stay until the end, since removing them would keep the disk busy.
    pub async fn fresh(rig: &Rig, kind: Kind) -> Result<Server> {
        Server::start(rig, kind, &rig.new_database()?).await
    }

    /// A server without rate limits, since every client comes from one address.
    pub async fn start(rig: &Rig, kind: Kind, database: &Path) -> Result<Server> {
        Server::start_with(rig, kind, database, &[("ANGEL_NO_RATE_LIMITS", "1".into())]).await
    }

    /// A server with these environment variables, and otherwise its defaults.
    /// A setting of `ANGEL_DATABASE` takes the place of the file.
    pub async fn start_with(rig: &Rig, kind: Kind, database: &Path, settings: &[(&str, String)]) -> Result<Server> {
        let (mut command, protocol) = kind.command(rig, database)?;
        command.envs(settings.iter().cloned());
        let (log, began) = (database.with_extension("log"), Instant::now());
        let child = command.stdout(Stdio::piped()).stderr(File::create(&log)?).spawn();
        let mut child = child.with_context(|| format!("cannot start {}", kind.name()))?;
        let pid = Pid::from_raw(child.id().expect("it has not been waited for").try_into()?);
        let mut lines = BufReader::new(child.stdout.as_mut().expect("it is piped")).lines();
        while let Some(line) = lines.next_line().await? {
            if let Some(port) = line.strip_prefix("http://127.0.0.1:") {
                let startup = began.elapsed();
                return Ok(Server { endpoint: Endpoint::new(protocol, port.parse()?)?, startup, pid, child });
            }
        }
        bail!("{} did not start: {}", kind.name(), read_to_string(log)?.trim())
    }

    /// `kill -9`, which returns once the database is free.
    pub async fn kill(mut self) -> Result<()> {
        Ok(self.child.kill().await?)
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(nix::sys::signal::kill(self.pid, signal)?)
    }

    /// The time that all its threads have run, in the kernel too.
    pub fn cpu(&self) -> Result<Duration> {
        Ok(nix::time::clock_getcpuclockid(self.pid)?.now()?.into())
    }

    /// Its resident memory.
    pub fn mib(&self) -> Result<f64> {
        machine::mib(&format!("/proc/{}/status", self.pid), "VmRSS")
    }

    /// The most resident memory that it has had.
    pub fn peak_mib(&self) -> Result<f64> {
        machine::mib(&format!("/proc/{}/status", self.pid), "VmHWM")
    }
}
