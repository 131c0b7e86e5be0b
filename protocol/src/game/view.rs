//! The messages that tell of a match.

use super::Match;
use crate::message::{Challenge, Crack, Ended, Moved, State, YourTurn};
use crate::{Event, Side};

impl Match {
    /// The whole match as the holder of a seat, or a watcher, is shown it, `spent_ms` after the last event.
    pub fn state(&self, you: Option<Side>, spent_ms: u64) -> State {
        let (summary, position) = (&self.summary, &self.position);
        let fits = position.ply() <= State::MAX_PLIES;
        State {
            id: summary.id,
            status: summary.status,
            rules: summary.rules,
            preset: summary.preset.clone(),
            clock: summary.clock,
            players: summary.players.clone(),
            you,
            moves: fits.then(|| position.moves().to_vec()),
            ply: position.ply(),
            turn: self.turn(),
            angel: position.angel(),
            blocked: fits.then(|| position.blocked().collect()),
            cracked: fits.then(|| position.cracked().map(|(at, hits)| Crack { at, hits }).collect()),
            time_ms: self.time_ms(spent_ms),
            outcome: summary.outcome,
            abort: summary.abort,
            failure: summary.failure,
            given: summary.given,
            private: summary.private,
            imported: summary.imported,
            paused: self.paused,
            contest: summary.contest,
            reserved_for: None,
            setup: summary.setup.clone(),
        }
    }

    /// The announcement of a ply that was made. It reads the same whenever it is asked for.
    pub fn moved(&self, number: u32) -> Option<Moved> {
        // Only the start and the host's actions lie between a ply's number and its place in the log.
        let ply = self.events.get(number as usize..)?.iter().find_map(|event| match event {
            Event::Ply(ply) if ply.number == number => Some(ply),
            Event::Ply(_) | Event::Started { .. } | Event::Host(_) | Event::Ended { .. } => None,
        })?;
        let rules = &self.summary.rules;
        let is_last = number + 1 == self.position.ply();
        let outcome = if is_last { self.position.outcome() } else { None };
        Some(Moved {
            id: self.summary.id,
            ply: number,
            side: rules.side_of(number),
            at: ply.at,
            turn: outcome.is_none().then(|| rules.side_of(number + 1)),
            time_ms: ply.timing.time_ms(),
            outcome,
            repeat: false,
        })
    }

    /// The call to the side to move, if there is one, `spent_ms` after the last event.
    pub fn your_turn(&self, spent_ms: u64) -> Option<YourTurn> {
        Some(YourTurn {
            id: self.summary.id,
            ply: self.position.ply(),
            side: self.turn()?,
            angel: self.position.angel(),
            time_ms: self.time_ms(spent_ms),
        })
    }

    /// The announcement of the end, if it has come.
    pub fn ended(&self) -> Option<Ended> {
        let summary = &self.summary;
        Some(Ended { id: summary.id, outcome: summary.outcome?, abort: summary.abort, failure: summary.failure })
    }

    /// The offer of the empty seat, if there is one.
    pub fn challenge(&self) -> Option<Challenge> {
        let summary = &self.summary;
        let side = Side::BOTH.into_iter().find(|&side| summary.players[side].is_none())?;
        let from = summary.players[side.other()].clone()?;
        Some(Challenge {
            id: summary.id,
            from,
            side,
            rules: summary.rules,
            preset: summary.preset.clone(),
            clock: summary.clock,
            given: summary.given,
            private: summary.private,
            rematch_of: None,
            setup: summary.setup.clone(),
        })
    }
}
