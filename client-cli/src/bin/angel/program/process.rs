//! A child process that answers each line with a line, and may fail to in any way.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::cleanup::{self, Guard};
use crate::text;

pub(super) const FLOODED: &str =
    "the program flooded its output: it must print one short line for each line that it reads";

const MAX_LINE_BYTES: u64 = 4096;
/// How long a program has to exit by itself once its input is closed, or its output.
const GRACE: Duration = Duration::from_secs(1);

/// Dropping it kills it, with all that it started. Each pipe has a thread, so that a program that neither
/// reads nor writes cannot hold us.
pub(super) struct Process {
    questions: SyncSender<String>,
    lines: Receiver<Line>,
    child: Arc<Mutex<Child>>,
    _guard: Guard,
}

pub(super) struct Line {
    pub(super) text: String,
    /// Whether more output came with it.
    pub(super) has_more: bool,
    too_long: bool,
}

impl Process {
    pub(super) fn start(words: &[OsString]) -> io::Result<Process> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env_remove("ANGEL_TOKEN").env_remove("ANGEL_HOST_TOKEN");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (child, _guard) = cleanup::guarded(|| {
            let child = Arc::new(Mutex::new(command.spawn()?));
            io::Result::Ok((child.clone(), move || kill(&child)))
        })?;

        let mut spawned = child.lock().expect("nothing panics with the lock held");
        let input = spawned.stdin.take().expect("it is piped");
        let output = spawned.stdout.take().expect("it is piped");
        drop(spawned);
        let (questions, unsent) = mpsc::sync_channel(1);
        std::thread::spawn(move || write_questions(&unsent, input));
        let (heard, lines) = mpsc::sync_channel(1);
        std::thread::spawn(move || read_lines(output, &heard));
        Ok(Process { questions, lines, child, _guard })
    }

    /// Sends a line, and returns the answer or what happened instead.
    pub(super) fn ask(&self, question: String, patience: Duration) -> Result<Line, String> {
        let spoke_unasked = self.lines.try_recv().is_ok();
        if spoke_unasked {
            return Err(FLOODED.into());
        }
        if let Err(TrySendError::Full(_)) = self.questions.try_send(question + "\n") {
            return Err("the program answers without reading its input".into());
        }
        match self.lines.recv_timeout(patience) {
            Ok(line) if line.too_long => Err(FLOODED.into()),
            Ok(line) => Ok(line),
            Err(RecvTimeoutError::Disconnected) => {
                Err(self.describe_exit(GRACE).unwrap_or("the program closed its output".into()))
            }
            Err(RecvTimeoutError::Timeout) => {
                let waited = text::duration(patience);
                let hung = format!(
                    "the program hung: no answer came in {waited} (see --timeout); does it end its line and flush?"
                );
                Err(self.describe_exit(Duration::ZERO).unwrap_or(hung))
            }
        }
    }

    /// Closes its input, and lets it finish: it may want to save what it has learned.
    pub(super) fn finish(self) {
        drop(self.questions);
        let deadline = Instant::now() + GRACE;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if self.lines.recv_timeout(left).is_err() {
                break;
            }
        }
    }

    /// How it exited, if it does within `wait`.
    fn describe_exit(&self, wait: Duration) -> Option<String> {
        let deadline = Instant::now() + wait;
        loop {
            let status = self.child.lock().ok()?.try_wait().ok()?;
            match status {
                Some(status) if status.success() => return Some("the program exited before the match was over".into()),
                Some(status) => return Some(format!("the program crashed ({status})")),
                None if Instant::now() >= deadline => return None,
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }
}

fn write_questions(questions: &Receiver<String>, mut input: ChildStdin) {
    for question in questions {
        if input.write_all(question.as_bytes()).is_err() {
            return;
        }
    }
}

fn read_lines(output: ChildStdout, lines: &SyncSender<Line>) {
    let mut output = BufReader::new(output);
    loop {
        let mut bytes = Vec::new();
        let Ok(length @ 1..) = output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes) else { return };
        let line = Line {
            text: String::from_utf8_lossy(&bytes).into(),
            has_more: !output.buffer().is_empty(),
            too_long: length as u64 == MAX_LINE_BYTES,
        };
        if lines.send(line).is_err() {
            return;
        }
    }
}

fn kill(child: &Mutex<Child>) {
    let Ok(mut child) = child.lock() else { return };
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
