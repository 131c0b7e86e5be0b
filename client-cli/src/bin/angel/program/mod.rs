//! A bot in any language: a process that is sent one line of JSON for each of its plies, and prints a cell.
//!
//! A [`Program`] starts copies of itself and keeps those that are idle. A [`Lease`] is one match's hold on a copy.

pub(crate) mod command;
mod instance;
mod lines;
mod process;

use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use angel_protocol::{Cell, Failure, Outcome, Position, Side};
use uuid::Uuid;

use instance::Instance;
pub(crate) use lines::Turn;

/// What a program did instead of playing.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Fault {
    pub(crate) failure: Failure,
    pub(crate) message: String,
}

impl Fault {
    pub(crate) fn new(failure: Failure, message: impl Into<String>) -> Fault {
        Fault { failure, message: message.into() }
    }

    fn unstarted(error: io::Error) -> Fault {
        Fault::new(Failure::NotStarted, format!("the program could not be started: {error}"))
    }

    fn while_starting(self) -> Fault {
        Fault::new(Failure::NotStarted, format!("while starting, {}", self.message))
    }

    fn is_crash(&self) -> bool {
        self.failure == Failure::Crashed
    }

    fn is_silence(&self) -> bool {
        self.failure == Failure::NoAnswer
    }

    fn flooded() -> Fault {
        let message = "the program flooded its output: it must print one short line for each line that it reads";
        Fault::new(Failure::BadOutput, message)
    }
}

pub(crate) struct Program {
    launch: Box<dyn Fn() -> io::Result<Command> + Send + Sync>,
    /// How long a copy may take to start, or to deal with a result.
    startup: Duration,
    /// Unknown until a copy has taken its first line.
    first_line: OnceLock<FirstLine>,
    idle: Mutex<Vec<Instance>>,
}

/// How a program can take its first line.
enum FirstLine {
    /// Its first bytes ahead of the rest, so that each start is seen.
    InParts,
    /// Only in one piece, since the program may take each read for a line. A copy gets as long to start as the first took.
    Whole { start_time: Duration },
}

impl Program {
    /// `launch` gives the command for each copy, with its folder and its standard error, but not its input or output.
    pub(crate) fn new(
        launch: impl Fn() -> io::Result<Command> + Send + Sync + 'static,
        startup: Duration,
    ) -> Arc<Program> {
        Arc::new(Program { launch: Box::new(launch), startup, first_line: OnceLock::new(), idle: Mutex::default() })
    }

    /// Waits for a copy that is ready to play: an idle one, or else a new one.
    pub(crate) fn start(self: &Arc<Program>) -> Result<Lease, Fault> {
        let instance = match self.ready_idle_copy() {
            Some(instance) => instance,
            None => self.new_copy()?,
        };
        Ok(Lease { program: self.clone(), instance: Some(instance) })
    }

    fn command(&self) -> Result<Command, Fault> {
        (self.launch)().map_err(Fault::unstarted)
    }

    fn new_copy(&self) -> Result<Instance, Fault> {
        match self.first_line.get() {
            Some(FirstLine::Whole { start_time }) => Instance::start_unseen(self.command()?, *start_time),
            Some(FirstLine::InParts) | None => Instance::start(self.command()?, self.startup),
        }
    }

    /// Asks a copy for its first ply of a match. If it has died while it waited, or may have crashed on half a line,
    /// a new one takes its place, on the clock.
    fn choose_first(&self, instance: &mut Instance, turn: Turn) -> Result<Cell, Fault> {
        let deadline = Instant::now() + turn.patience;
        let is_in_doubt = instance.has_half_a_line() && !matches!(self.first_line.get(), Some(FirstLine::InParts));
        let start_time = instance.start_time();
        if !instance.has_died_idle() {
            let choice = instance.choose(turn);
            if choice.is_ok() {
                self.first_line.get_or_init(|| FirstLine::InParts);
            } else if is_in_doubt && choice.as_ref().is_err_and(Fault::is_silence) {
                // It may have skipped both halves. This ply's time is gone, but later copies can be helped.
                self.first_line.get_or_init(|| FirstLine::Whole { start_time });
            }
            if !(is_in_doubt && choice.as_ref().is_err_and(Fault::is_crash)) {
                return choice;
            }
        }

        *instance = Instance::start_unseen(self.command()?, Duration::ZERO)?;
        let choice = instance.choose(Turn { patience: deadline.saturating_duration_since(Instant::now()), ..turn });
        let has_crashed = choice.as_ref().is_err_and(Fault::is_crash);
        if is_in_doubt && !has_crashed && self.first_line.set(FirstLine::Whole { start_time }).is_ok() {
            note!("the program ended after the `{{` of its first line, so that line is now sent in one piece");
        }
        choice
    }

    fn ready_idle_copy(&self) -> Option<Instance> {
        let mut instance = self.idle().pop()?;
        if let Err(fault) = instance.wait_until_ready(self.startup) {
            // If we are exiting, and have killed it ourselves, this never returns.
            drop(instance);
            note!("between matches, {fault}; it is started again");
            return None;
        }
        Some(instance)
    }

    /// Ends the idle copies, once each has dealt with its last result.
    pub(crate) fn close(&self) {
        let idle = std::mem::take(&mut *self.idle());
        for instance in idle {
            instance.close(self.startup);
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Instance>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.close();
    }
}

/// When it is dropped, a copy that is in a match is ended, and any other is kept for the next.
pub(crate) struct Lease {
    program: Arc<Program>,
    /// None once it has failed or been handed back.
    instance: Option<Instance>,
}

impl Lease {
    /// Its legal answer, or what it did instead. A program that fails is killed at once, and may not be asked again.
    pub(crate) fn choose(&mut self, turn: Turn) -> Result<Cell, Fault> {
        let mut instance = self.instance.take().expect("the match is neither over nor lost by a failure");
        let at = if instance.is_in_a_match() {
            instance.choose(turn)?
        } else {
            self.program.choose_first(&mut instance, turn)?
        };
        self.instance = Some(instance);
        Ok(at)
    }

    /// Tells the result to a copy that stays alive, and hands it back at once.
    pub(crate) fn finish(&mut self, id: Uuid, side: Side, position: &Position, outcome: Outcome) {
        if let Some(instance) = &mut self.instance {
            instance.finish(id, side, position, outcome);
        }
        self.hand_back();
    }

    fn hand_back(&mut self) {
        if let Some(instance) = self.instance.take_if(|instance| !instance.is_in_a_match()) {
            self.program.idle().push(instance);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.hand_back();
        if let Some(instance) = self.instance.take() {
            instance.close(self.program.startup);
        }
    }
}
