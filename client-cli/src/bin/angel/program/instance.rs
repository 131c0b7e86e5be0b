//! One running copy of a program, and what it owes us at each step.

use std::process::Command;
use std::time::{Duration, Instant};

use angel_protocol::{Cell, Failure, Outcome, Position, Side};
use uuid::Uuid;

use super::Fault;
use super::lines::{self, READY, Turn};
use super::process::Process;
use crate::text;

/// Every line begins with this, so it can be sent before the line is known. A program that has read it has finished
/// starting, and need not have been written to say so.
const FIRST_BYTES: &str = "{";
const START_POLL: Duration = Duration::from_millis(2);

pub(super) struct Instance {
    process: Process,
    /// Whether it has been sent [`FIRST_BYTES`] and no more.
    is_new: bool,
    /// An answer that it printed before it was asked.
    early_answer: Option<String>,
    has_answered: bool,
    stays_alive: bool,
    /// Whether it has been told a result, and has not yet said that it is ready.
    owes_ready: bool,
    /// How many plies of its match it has been told of; none between matches.
    told: Option<u32>,
}

impl Instance {
    /// Starts it, and waits until it reads its input or prints a line.
    pub(super) fn start(command: Command, patience: Duration) -> Result<Instance, Fault> {
        let mut instance = Instance {
            process: Process::start(command, FIRST_BYTES).map_err(Fault::unstarted)?,
            is_new: true,
            early_answer: None,
            has_answered: false,
            stays_alive: false,
            owes_ready: false,
            told: None,
        };
        match instance.wait_for_start(patience) {
            Ok(()) => Ok(instance),
            Err(fault) => Err(Fault::new(Failure::NotStarted, format!("while starting, {}", fault.message))),
        }
    }

    fn wait_for_start(&mut self, patience: Duration) -> Result<(), Fault> {
        let deadline = Instant::now() + patience;
        while !self.process.has_begun_reading() {
            match self.process.receive(START_POLL)? {
                Some(line) if line == READY => self.stays_alive = true,
                Some(line) => {
                    read_answer(&line)?;
                    self.early_answer = Some(line);
                }
                None if Instant::now() < deadline => continue,
                None => {
                    let waited = text::duration(patience);
                    let message = format!("the program did not read its input for {waited} (see --startup)");
                    return Err(Fault::new(Failure::NoAnswer, message));
                }
            }
            break;
        }
        Ok(())
    }

    /// Checks that a copy which has been idle can take a match, and waits for one that is still busy with a result.
    pub(super) fn wait_until_ready(&mut self, patience: Duration) -> Result<(), Fault> {
        let wait = if self.owes_ready { patience } else { Duration::ZERO };
        match self.process.receive(wait)? {
            Some(line) if line == READY => {
                self.stays_alive = true;
                self.owes_ready = false;
                Ok(())
            }
            Some(line) => {
                Err(Fault::new(Failure::BadOutput, format!("the program printed `{line:.80}`, not `{READY}`")))
            }
            None if self.owes_ready => {
                let waited = text::duration(patience);
                Err(Fault::new(Failure::NoAnswer, format!("the program did not print `{READY}` for {waited}")))
            }
            None => Ok(()),
        }
    }

    /// Its legal answer, or what it did instead.
    pub(super) fn choose(&mut self, turn: Turn) -> Result<Cell, Fault> {
        if !self.is_new && self.process.receive(Duration::ZERO)?.is_some() {
            return Err(Fault::flooded());
        }
        self.send(&lines::question(turn, self.told.unwrap_or(0)))?;
        self.told = Some(turn.position.ply());
        let line = match self.early_answer.take() {
            Some(line) => line,
            None => self.wait_for_answer(turn.patience)?,
        };
        self.has_answered = true;
        let at = read_answer(&line)?;
        if let Err(fault) = turn.position.check(at) {
            return Err(Fault::new(Failure::IllegalMove, format!("the program played an illegal move: {fault}")));
        }
        Ok(at)
    }

    fn wait_for_answer(&mut self, patience: Duration) -> Result<String, Fault> {
        let deadline = Instant::now() + patience;
        loop {
            match self.process.receive(deadline.saturating_duration_since(Instant::now()))? {
                // It may have read its first bytes before this reached us.
                Some(line) if line == READY && !self.stays_alive => self.stays_alive = true,
                Some(line) => return Ok(line),
                None => break,
            }
        }
        let waited = text::duration(patience);
        let mut message = format!("the program hung or was too slow: no answer came in {waited}");
        if !self.has_answered {
            message += "; it has not answered yet, so check too that it ends its line and flushes";
        }
        Err(Fault::new(Failure::NoAnswer, message))
    }

    fn send(&mut self, line: &str) -> Result<(), Fault> {
        let sent = if std::mem::take(&mut self.is_new) { FIRST_BYTES.len() } else { 0 };
        self.process.send(&line[sent..])
    }

    /// Whether it has been asked for a ply, and not told the match's result.
    pub(super) fn is_in_a_match(&self) -> bool {
        self.told.is_some()
    }

    /// Whether it has ended while it waited for a match, through no ply of that match.
    pub(super) fn has_died_idle(&self) -> bool {
        !self.is_in_a_match() && self.early_answer.is_none() && self.process.has_exited()
    }

    /// Tells the result, if it has offered to stay alive. This does not wait for the program.
    pub(super) fn finish(&mut self, id: Uuid, side: Side, position: &Position, outcome: Outcome) {
        if self.stays_alive
            && let Some(told) = self.told
            && self.send(&lines::ending(id, side, position, outcome, told)).is_ok()
        {
            self.told = None;
            self.owes_ready = true;
        }
    }

    /// Lets it finish what it is doing, and ends it.
    pub(super) fn close(mut self, patience: Duration) {
        // A new one has nothing to save, and would stumble over half a line.
        if !self.is_new && self.wait_until_ready(patience).is_ok() {
            self.process.close();
        }
    }
}

fn read_answer(line: &str) -> Result<Cell, Fault> {
    lines::answer(line).ok_or_else(|| {
        let message =
            format!("the program printed `{line:.80}`, which is not a cell; print all else to standard error");
        Fault::new(Failure::BadOutput, message)
    })
}
