//! A bot in any language: a process that is sent one line of JSON for each of its plies, and prints a cell.
//!
//! A [`Program`] starts copies of itself and keeps those that are idle. A [`Lease`] is one match's hold on a copy.

pub(crate) mod command;
mod instance;
mod lines;
mod process;

use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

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

    fn flooded() -> Fault {
        let message = "the program flooded its output: it must print one short line for each line that it reads";
        Fault::new(Failure::BadOutput, message)
    }
}

pub(crate) struct Program {
    launch: Box<dyn Fn() -> io::Result<Command> + Send + Sync>,
    /// How long a copy may take to start, or to deal with a result.
    startup: Duration,
    idle: Mutex<Vec<Instance>>,
}

impl Program {
    /// `launch` gives the command for each copy, with its folder and its standard error, but not its input or output.
    pub(crate) fn new(
        launch: impl Fn() -> io::Result<Command> + Send + Sync + 'static,
        startup: Duration,
    ) -> Arc<Program> {
        Arc::new(Program { launch: Box::new(launch), startup, idle: Mutex::default() })
    }

    /// Waits for a copy that is ready to play: an idle one, or else a new one.
    pub(crate) fn start(self: &Arc<Program>) -> Result<Lease, Fault> {
        let instance = match self.ready_idle_copy() {
            Some(instance) => instance,
            None => self.new_copy(self.startup)?,
        };
        Ok(Lease { program: self.clone(), instance: Some(instance) })
    }

    fn new_copy(&self, patience: Duration) -> Result<Instance, Fault> {
        Instance::start((self.launch)().map_err(Fault::unstarted)?, patience)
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
        if instance.has_died_idle() {
            instance = self.program.new_copy(turn.patience)?;
        }
        let at = instance.choose(turn)?;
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
