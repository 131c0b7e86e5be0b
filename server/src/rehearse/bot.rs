//! The process under test.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::Read;
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use angel_process::Group;
use anyhow::{Context, Result};
use parking_lot::Mutex;

const EXIT_POLL: Duration = Duration::from_millis(20);
const KEPT_BYTES: usize = 2048;
const SHOWN_LINES: usize = 8;

/// Dropping it kills it, with all that it started.
pub(super) struct Bot {
    group: Group,
    /// The end of what it has printed, on either stream.
    output: Arc<Mutex<VecDeque<u8>>>,
}

impl Bot {
    /// Starts it with a config folder of its own, and without the join code of the user's real server.
    pub(super) fn start(words: &[OsString], server: SocketAddr, config: &Path) -> Result<Bot> {
        let (reader, writer) = std::io::pipe()?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("ANGEL_SERVER", format!("http://{server}")).env("ANGEL_CONFIG_DIR", config);
        command.env_remove("ANGEL_JOIN_CODE").stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let group = Group::start(command).with_context(|| format!("cannot start {:?}", words[0]))?;
        let output = Arc::<Mutex<VecDeque<u8>>>::default();
        let kept = output.clone();
        std::thread::spawn(move || keep_the_end(reader, &kept));
        Ok(Bot { group, output })
    }

    /// Waits for its exit. Safe to cancel, and to call again.
    pub(super) async fn exited(&mut self) -> ExitStatus {
        loop {
            if let Some(status) = self.group.exit_status() {
                return status;
            }
            tokio::time::sleep(EXIT_POLL).await;
        }
    }

    pub(super) fn last_lines(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(self.output.lock().make_contiguous()).into_owned();
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let first_shown = lines.len().saturating_sub(SHOWN_LINES);
        lines[first_shown..].iter().map(|line| format!("{line:.200}")).collect()
    }
}

fn keep_the_end(mut output: impl Read, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; KEPT_BYTES];
    while let Ok(count @ 1..) = output.read(&mut buffer) {
        let mut kept = kept.lock();
        kept.extend(&buffer[..count]);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
    }
}
