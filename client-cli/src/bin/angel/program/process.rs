//! A child process that is written to and read by lines, and may fail in any way.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use angel_process::Group;
use angel_protocol::Failure;

use super::Fault;
use crate::cleanup::{self, Guard};

/// With the blank lines before it.
const MAX_LINE_BYTES: u64 = 4096;
/// How long a program has to exit by itself once its input is closed, or its output.
const GRACE: Duration = Duration::from_secs(1);
/// How soon a crash is noticed while something that the program started holds its output open.
const CRASH_POLL: Duration = Duration::from_millis(100);

/// Dropping it kills it, with all that it started. Each pipe has a thread, so that a program that neither
/// reads nor writes cannot hold us.
pub(super) struct Process {
    unsent: SyncSender<String>,
    lines: Receiver<Result<String, Fault>>,
    /// Our copy of the program's end of its input, until the program has read from it.
    unread: Option<PipeReader>,
    group: Arc<Mutex<Group>>,
    _guard: Guard,
}

impl Process {
    /// Starts it, with `first_bytes` waiting in its input.
    pub(super) fn start(mut command: Command, first_bytes: &str) -> io::Result<Process> {
        let (unread, mut input) = io::pipe()?;
        let (output, its_output) = io::pipe()?;
        input.write_all(first_bytes.as_bytes())?;
        command.stdin(unread.try_clone()?).stdout(its_output);
        command.env_remove("ANGEL_TOKEN").env_remove("ANGEL_HOST_TOKEN");
        command.env("ANGEL_LINES", "1");
        let (group, _guard) = cleanup::guarded(|| {
            let group = Arc::new(Mutex::new(Group::start(command)?));
            io::Result::Ok((group.clone(), move || lock(&group).kill()))
        })?;

        let (unsent, to_write) = mpsc::sync_channel(1);
        std::thread::Builder::new().spawn(move || write_lines(&to_write, input))?;
        let (heard, lines) = mpsc::sync_channel(1);
        std::thread::Builder::new().spawn(move || read_lines(output, &heard))?;
        Ok(Process { unsent, lines, unread: Some(unread), group, _guard })
    }

    /// Whether it has read its first bytes. Where the system cannot tell, it is taken to have.
    pub(super) fn has_begun_reading(&mut self) -> bool {
        self.unread.take_if(|pipe| is_empty(pipe));
        self.unread.is_none()
    }

    pub(super) fn send(&self, line: &str) -> Result<(), Fault> {
        if let Err(TrySendError::Full(_)) = self.unsent.try_send(format!("{line}\n")) {
            return Err(Fault::new(Failure::BadOutput, "the program answers without reading its input"));
        }
        Ok(())
    }

    /// Its next line that is not blank, trimmed, if one comes in time.
    pub(super) fn receive(&self, patience: Duration) -> Result<Option<String>, Fault> {
        let deadline = Instant::now() + patience;
        loop {
            // Taken first, so that whatever it printed before it crashed is still heard.
            let crash = lock(&self.group).exit_status().filter(|status| !status.success());
            let left = deadline.saturating_duration_since(Instant::now());
            match self.lines.recv_timeout(left.min(CRASH_POLL)) {
                Ok(line) => return line.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Err(exit_fault(self.wait_for_exit())),
                Err(RecvTimeoutError::Timeout) if crash.is_some() => return Err(exit_fault(crash)),
                Err(RecvTimeoutError::Timeout) if left <= CRASH_POLL => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    pub(super) fn has_exited(&self) -> bool {
        lock(&self.group).exit_status().is_some()
    }

    /// Closes its input, and lets it finish: it may want to save what it has learned.
    pub(super) fn close(self) {
        drop(self.unsent);
        let deadline = Instant::now() + GRACE;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if self.lines.recv_timeout(left).is_err() {
                break;
            }
        }
    }

    fn wait_for_exit(&self) -> Option<ExitStatus> {
        let deadline = Instant::now() + GRACE;
        loop {
            let status = lock(&self.group).exit_status();
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

fn exit_fault(status: Option<ExitStatus>) -> Fault {
    let message = match status {
        Some(status) if status.success() => "the program exited too soon".into(),
        Some(status) => format!("the program crashed ({status})"),
        None => "the program closed its output".into(),
    };
    Fault::new(Failure::Crashed, message)
}

fn lock(group: &Mutex<Group>) -> MutexGuard<'_, Group> {
    group.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn is_empty(pipe: &PipeReader) -> bool {
    !matches!(rustix::io::ioctl_fionread(pipe), Ok(1..))
}

#[cfg(not(unix))]
fn is_empty(_pipe: &PipeReader) -> bool {
    true
}

fn write_lines(lines: &Receiver<String>, mut input: PipeWriter) {
    for line in lines {
        if input.write_all(line.as_bytes()).is_err() {
            return;
        }
    }
}

fn read_lines(output: PipeReader, lines: &SyncSender<Result<String, Fault>>) {
    let mut output = BufReader::new(output);
    while let Some(line) = read_line(&mut output) {
        if lines.send(line).is_err() {
            return;
        }
    }
}

fn read_line(output: &mut BufReader<PipeReader>) -> Option<Result<String, Fault>> {
    let mut limited = output.by_ref().take(MAX_LINE_BYTES);
    let mut bytes = Vec::new();
    while bytes.trim_ascii().is_empty() && limited.limit() > 0 {
        bytes.clear();
        if limited.read_until(b'\n', &mut bytes).ok()? == 0 {
            return None;
        }
    }
    let is_too_long = limited.limit() == 0;
    let line = String::from_utf8_lossy(&bytes).trim().to_owned();
    // A program may say that it is ready, read the line that was waiting, and answer it, all in one breath.
    let has_more = line != super::lines::READY && !output.buffer().trim_ascii().is_empty();
    Some(if is_too_long || has_more { Err(Fault::flooded()) } else { Ok(line) })
}
