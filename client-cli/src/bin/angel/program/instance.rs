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
    /// What it has been sent of its first line, until it is sent the rest.
    sent_ahead: Option<&'static str>,
    /// How long it was seen to take to start.
    start_time: Duration,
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
        let began = Instant::now();
        let mut instance = Instance::new(command, FIRST_BYTES)?;
        instance.wait_for_start(patience).map_err(Fault::while_starting)?;
        instance.start_time = began.elapsed();
        Ok(instance)
    }

    /// Starts it with nothing in its input, so its start cannot be seen, and gives it `wait` unless it prints a line.
    pub(super) fn start_unseen(command: Command, wait: Duration) -> Result<Instance, Fault> {
        let mut instance = Instance::new(command, "")?;
        instance.hear_greeting(wait).map_err(Fault::while_starting)?;
        Ok(instance)
    }

    fn new(command: Command, first_bytes: &'static str) -> Result<Instance, Fault> {
        Ok(Instance {
            process: Process::start(command, first_bytes).map_err(Fault::unstarted)?,
            sent_ahead: Some(first_bytes),
            start_time: Duration::ZERO,
            early_answer: None,
            has_answered: false,
            stays_alive: false,
            owes_ready: false,
            told: None,
        })
    }

    fn wait_for_start(&mut self, patience: Duration) -> Result<(), Fault> {
        let deadline = Instant::now() + patience;
        while !self.process.has_begun_reading() {
            match self.hear_greeting(START_POLL) {
                Ok(true) => break,
                Ok(false) if Instant::now() < deadline => {}
                Ok(false) => {
                    let waited = text::duration(patience);
                    let message = format!("the program did not read its input for {waited} (see --startup)");
                    return Err(Fault::new(Failure::NoAnswer, message));
                }
                // It did start, and may have crashed on half a line. Its first ply will tell.
                Err(fault) if fault.is_crash() && self.process.has_begun_reading() => break,
                Err(fault) => return Err(fault),
            }
        }
        Ok(())
    }

    /// Takes a line that it prints before it is asked anything, and returns whether one came.
    fn hear_greeting(&mut self, wait: Duration) -> Result<bool, Fault> {
        let Some(line) = self.process.receive(wait)? else { return Ok(false) };
        if line == READY {
            self.stays_alive = true;
        } else {
            read_answer(&line)?;
            self.early_answer = Some(line);
        }
        Ok(true)
    }

    pub(super) fn start_time(&self) -> Duration {
        self.start_time
    }

    /// Whether it has been asked nothing yet.
    fn is_new(&self) -> bool {
        self.sent_ahead.is_some()
    }

    /// Whether it has been sent [`FIRST_BYTES`] and no more.
    pub(super) fn has_half_a_line(&self) -> bool {
        self.sent_ahead == Some(FIRST_BYTES)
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
        if !self.is_new() && self.process.receive(Duration::ZERO)?.is_some() {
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
        let sent = self.sent_ahead.take().unwrap_or_default();
        self.process.send(&line[sent.len()..])
    }

    /// Whether it has been asked for a ply, and not told the match's result.
    pub(super) fn is_in_a_match(&self) -> bool {
        self.told.is_some()
    }

    /// Whether a copy that is in no match has ended, with no answer to give.
    pub(super) fn has_died_idle(&self) -> bool {
        self.early_answer.is_none() && self.process.has_exited()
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
        if !self.is_new() && self.wait_until_ready(patience).is_ok() {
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
