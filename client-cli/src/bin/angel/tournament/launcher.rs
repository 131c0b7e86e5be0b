//! Running a submission for one game, and keeping its error output.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, PipeReader, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use angel_protocol::{Failure, Side};
use anyhow::{Context, Result, ensure};

use super::limits::{self, Limits};
use super::submission::Submission;
use crate::local::{Contender, Finished};
use crate::program::{Program, command};
use crate::text;

/// How much of the end of one game's error output is kept.
const KEPT_BYTES: usize = 16 << 10;
/// How long the end of it is waited for. A process that has left the program's group may never close it.
const LINGER: Duration = Duration::from_secs(1);

pub(super) struct Launcher {
    /// The words that hold a command to the limits.
    supervisor: Vec<OsString>,
    /// The words that put the user's wrapper around a command.
    wrapper: Vec<OsString>,
    startup: Duration,
    /// The folder with a file for each program.
    errors: PathBuf,
}

/// The error output of one program in one game.
pub(super) struct Running {
    file: PathBuf,
    tail: Arc<Mutex<Tail>>,
    /// It is disconnected when the output ends.
    ended: Receiver<()>,
}

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    skipped: usize,
}

impl Launcher {
    pub(super) fn new(limits: Limits, wrap: Option<String>, startup: Duration, errors: PathBuf) -> Result<Launcher> {
        // The program's words are arguments, so the shell never reads a name that a student chose.
        let wrapper = wrap.map(|wrap| ["sh", "-c", &format!("{} \"$@\"", wrap.trim()), "sh"].map(OsString::from));
        Ok(Launcher {
            supervisor: limits.supervisor()?,
            wrapper: wrapper.into_iter().flatten().collect(),
            startup,
            errors,
        })
    }

    /// Makes the folder, and tries the wrapper, which would otherwise lose every game for every program.
    pub(super) fn prepare(&self) -> Result<()> {
        fs::create_dir_all(&self.errors).with_context(|| format!("cannot write {}", self.errors.display()))?;
        if self.wrapper.is_empty() {
            return Ok(());
        }
        let folder = tempfile::tempdir()?;
        let mut trial = command::from_words(&self.wrapper);
        trial.arg("true").current_dir(&folder).env("SUBMISSION", folder.path()).stdin(Stdio::null());
        let output = trial.output().context("cannot run --wrap")?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "--wrap cannot even run `true` ({}): {}", output.status, said.trim());
        Ok(())
    }

    pub(super) fn launch(&self, submission: &Submission) -> Result<(Contender, Running)> {
        let words = submission.words.clone().map(|own| [&self.supervisor[..], &self.wrapper, &own].concat());
        let (path, folder) = (submission.path.clone(), submission.folder().to_owned());
        let (errors, its_errors) = io::pipe()?;
        let launch = move || {
            let mut command = command::from_words(&words.clone().map_err(io::Error::other)?);
            command.current_dir(&folder).env("SUBMISSION", &path).stderr(its_errors.try_clone()?);
            // Otherwise a `__pycache__` would appear among the submissions, and be one more when the run is resumed.
            command.env("PYTHONDONTWRITEBYTECODE", "1");
            Ok(command)
        };
        let tail = Arc::default();
        let (end, ended) = mpsc::channel();
        let kept = Arc::clone(&tail);
        std::thread::Builder::new().spawn(move || {
            keep_tail(errors, &kept);
            drop(end);
        })?;
        let running = Running { file: self.errors.join(format!("{}.txt", submission.name)), tail, ended };
        Ok((Contender::program(&submission.name, Program::new(launch, self.startup)), running))
    }
}

fn keep_tail(mut errors: PipeReader, tail: &Mutex<Tail>) {
    let mut chunk = [0; KEPT_BYTES];
    while let Ok(length @ 1..) = errors.read(&mut chunk) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.bytes.extend(&chunk[..length]);
        let surplus = tail.bytes.len().saturating_sub(KEPT_BYTES);
        tail.bytes.drain(..surplus);
        tail.skipped += surplus;
    }
}

impl Running {
    /// Adds the output to the program's file, and to the game's fault if it explains that.
    pub(super) fn finish(self, side: Side, finished: &mut Finished) -> Result<()> {
        let _ = self.ended.recv_timeout(LINGER);
        let Tail { bytes, skipped } = std::mem::take(&mut *self.tail.lock().unwrap_or_else(PoisonError::into_inner));
        let output = String::from_utf8_lossy(&bytes);
        let lines: Vec<String> = output.lines().map(|line| text::safe(&line.replace('\t', "    "))).collect();

        let summary = &finished.record.summary;
        let has_lost = summary.outcome.is_some_and(|outcome| outcome.winner != Some(side));
        let mut fault = finished.fault.as_mut().filter(|_| has_lost);
        if let Some(fault) = &mut fault
            && matches!(summary.failure, Some(Failure::Crashed | Failure::NotStarted))
        {
            **fault = explain(fault, &lines);
        }

        let mut report = Vec::new();
        if skipped > 0 {
            report.push(format!("== the first {skipped} bytes are left out"));
        }
        report.extend(lines);
        report.extend(fault.map(|fault| format!("== lost: {}", text::safe(fault))));
        if !report.is_empty() {
            report.insert(0, format!("== match {}, as the {side}", summary.id));
        }
        let report: String = report.into_iter().map(|line| line + "\n").collect();
        let file = File::options().create(true).append(true).open(&self.file);
        let written = file.and_then(|mut file| file.write_all(report.as_bytes()));
        written.with_context(|| format!("cannot write {}", self.file.display()))
    }
}

/// Why a program died, in one line: as its supervisor tells it, or with the likeliest of its own last words.
fn explain(fault: &str, output: &[String]) -> String {
    let lines = || output.iter().rev().map(|line| line.trim()).filter(|line| !line.is_empty());
    if let Some((_, verdict)) = lines().find_map(|line| line.split_once(limits::VERDICT)) {
        return format!("{verdict:.200}");
    }
    let names_an_error =
        |line: &&str| ["Error", "error", "Exception", "panicked"].iter().any(|word| line.contains(word));
    match lines().filter(|line| !line.starts_with("at ")).find(names_an_error).or(lines().next()) {
        Some(words) => format!("{fault}: {words:.200}"),
        None => fault.into(),
    }
}
