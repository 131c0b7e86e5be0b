//! The one place where an event changes a match. Live play, restart, import and verification all come through here.

use super::Match;
use crate::{Action, BadRecord, BadSetup, BySide, Event, Intervention, Outcome, Ply, Preset, Reason, Status, Summary};

impl Match {
    /// The match before its first event.
    pub(super) fn blank(summary: Summary) -> Result<Match, BadSetup> {
        let position = summary.start()?;
        let summary = summary.with_setup(position.setup().cloned());
        Ok(Match {
            position,
            events: Vec::new(),
            time_ms: BySide::from_fn(|_| summary.clock.initial_ms()),
            elapsed_ms: 0,
            thought_ms: 0,
            has_moved: BySide::default(),
            paused: false,
            summary: Summary {
                preset: Preset::of(&summary.rules).map(|preset| preset.name.clone()),
                status: Status::Waiting,
                outcome: None,
                abort: None,
                failure: None,
                plies: 0,
                started_at: None,
                ended_at: None,
                ..summary
            },
        })
    }

    pub(super) fn apply(&mut self, event: Event) -> Result<(), BadRecord> {
        self.require(self.summary.status != Status::Ended, "the log goes on after the match's end")?;
        match event {
            Event::Started { elapsed_ms } => self.apply_start(elapsed_ms)?,
            Event::Ply(ply) => self.apply_ply(ply)?,
            Event::Host(intervention) => self.apply_intervention(intervention)?,
            Event::Ended { elapsed_ms, outcome } => self.apply_end(elapsed_ms, outcome)?,
        }
        self.elapsed_ms = event.elapsed_ms();
        self.events.push(event);
        Ok(())
    }

    fn apply_start(&mut self, elapsed_ms: u64) -> Result<(), BadRecord> {
        self.require(self.summary.status == Status::Waiting, "the match starts twice")?;
        self.require(self.is_seated(), "the match starts with an empty seat")?;
        self.summary.status = Status::Playing;
        self.summary.started_at = Some(self.summary.created_at.plus_ms(elapsed_ms));
        Ok(())
    }

    fn apply_ply(&mut self, Ply { number, at, timing }: Ply) -> Result<(), BadRecord> {
        let given = number < self.summary.given;
        self.require(number == self.position.ply(), "a ply is missing or repeated")?;
        self.require(given == (self.summary.status == Status::Waiting), "a ply is on the wrong side of the start")?;
        self.require(!self.paused, "a ply is made during a pause")?;
        self.position.play(at).map_err(|fault| BadRecord::IllegalPly(number, fault))?;
        if !given {
            self.has_moved[self.summary.rules.side_of(number)] = true;
        }
        self.summary.plies = number + 1;
        self.time_ms = timing.time_ms();
        self.thought_ms = 0;
        Ok(())
    }

    fn apply_intervention(&mut self, intervention: Intervention) -> Result<(), BadRecord> {
        self.require(intervention.action != Action::Unknown, "the host's action needs a newer version of Angel")?;
        self.require(intervention.ply == self.position.ply(), "the host's action is out of order")?;
        self.check_action(intervention.action).map_err(|why| self.fault(format!("the host steps in, but {why}")))?;
        if let Some(turn) = self.turn() {
            let mut before_ms = self.time_ms[turn];
            if let Action::AddTime { side, ms } = intervention.action
                && side == turn
            {
                before_ms = before_ms.saturating_add(ms);
            }
            let spent_ms = before_ms.saturating_sub(intervention.time_ms[turn]);
            self.thought_ms = self.thought_ms.saturating_add(spent_ms);
        }
        if let Action::Pause | Action::Resume = intervention.action {
            self.paused = intervention.action == Action::Pause;
        }
        self.time_ms = intervention.time_ms;
        Ok(())
    }

    fn apply_end(&mut self, elapsed_ms: u64, outcome: Outcome) -> Result<(), BadRecord> {
        self.require(outcome.reason != Reason::Unknown, "the outcome needs a newer version of Angel")?;
        match self.position.outcome() {
            Some(real) if real != outcome => return Err(self.fault(format!("{real}, but the outcome says: {outcome}"))),
            None if !self.could_end_early(outcome) => {
                return Err(self.fault(format!("the moves do not lead to the outcome: {outcome}")));
            }
            Some(_) | None => {}
        }
        if let (Reason::Timeout, Some(winner)) = (outcome.reason, outcome.winner) {
            self.time_ms[winner.other()] = 0;
        }
        self.paused = false;
        self.summary.status = Status::Ended;
        self.summary.outcome = Some(outcome);
        self.summary.ended_at = Some(self.summary.created_at.plus_ms(elapsed_ms));
        Ok(())
    }

    /// Whether a match that the rules have not ended could end this way.
    fn could_end_early(&self, outcome: Outcome) -> bool {
        let decreed = |action| matches!(self.events.last(), Some(Event::Host(last)) if last.action == action);
        let Some(winner) = outcome.winner else {
            return outcome.reason == Reason::Aborted && (!self.has_begun() || decreed(Action::Abort));
        };
        match outcome.reason {
            Reason::Resigned => self.summary.status == Status::Playing,
            Reason::Timeout => self.has_begun() && self.turn() == Some(winner.other()),
            Reason::Forfeit => self.can_be_forfeited(),
            Reason::Adjudicated => decreed(Action::Adjudicate { winner }),
            Reason::Escaped | Reason::Survived | Reason::Confined | Reason::Trapped => false,
            Reason::Aborted | Reason::Unknown => false,
        }
    }

    fn require(&self, holds: bool, otherwise: &str) -> Result<(), BadRecord> {
        if holds { Ok(()) } else { Err(self.fault(otherwise.into())) }
    }

    fn fault(&self, what: String) -> BadRecord {
        BadRecord::Inconsistent(self.position.ply(), what)
    }
}
