//! Writes the certificate for a verdict: only the facts that it rests on.

use angel_protocol::Position;
use rustc_hash::FxHashMap;

use super::closure::{Closure, Link};
use super::situation::Situation;
use super::steps::{Citation, Step};
use super::{FOREVER, Prover, Time, Verdict};
use crate::solver::certificate::{Certificate, EscapeStep, HoldStep, Part, format_for};

impl Prover {
    /// The proof of the verdict on a position, if a log is kept.
    pub(super) fn certificate(&self, position: &Position, verdict: &Verdict) -> Option<Certificate> {
        let log = self.store.log()?;
        let (mut escapes, mut holds) = (Vec::new(), Vec::new());
        let conclusion = match verdict {
            Verdict::Escapes(escape) => self.write_escape(&log, escape.proof, &mut FxHashMap::default(), &mut escapes),
            Verdict::Held(hold) => self.write_holds(&self.situation(position), hold.time, &mut holds),
        };
        Some(Certificate {
            format: format_for(position.setup()),
            rules: *position.rules(),
            setup: position.setup().cloned(),
            moves: position.moves().to_vec(),
            winner: verdict.winner(),
            conclusion,
            escapes,
            holds,
        })
    }

    /// Writes a step after the steps that it cites, unless it has a place already.
    fn write_escape(
        &self,
        log: &[Step],
        citation: Citation,
        places: &mut FxHashMap<u32, usize>,
        steps: &mut Vec<EscapeStep>,
    ) -> Part {
        let grid = self.grid();
        if let Some(nth) = citation.step.filter(|nth| !places.contains_key(nth)) {
            let Step { at, plies, ref parts } = log[nth as usize];
            let parts = parts.iter().map(|&part| self.write_escape(log, part, places, steps)).collect();
            places.insert(nth, steps.len());
            steps.push(EscapeStep { at: grid[at].cell, plies: plies as u32, parts });
        }
        let step = citation.step.map(|nth| places[&nth]);
        Part { to: citation.to.map(|to| grid[to].cell), step, mirror: citation.mirror.number() }
    }

    /// His holds keep no log. Each was filed because the store answered her every move, and it still does.
    fn write_holds(&self, situation: &Situation, time: Time, steps: &mut Vec<HoldStep>) -> Part {
        let grid = self.grid();
        let mut family = Closure::default();
        let root = self.enrol(&mut family, situation, time);
        let part = |answer: Link| Part {
            to: Some(grid[answer.to].cell),
            step: Some(answer.member),
            mirror: answer.mirror.number(),
        };
        while let Some(member) = family.members.get(steps.len()) {
            let time = member.hold.time;
            let mut step = HoldStep {
                at: grid[member.at].cell,
                blocked: grid.cells(member.hold.set.iter().copied()),
                rounds: (time != FOREVER).then_some(time.into()),
                parts: Vec::new(),
            };
            if time > 0 {
                let left = if time == FOREVER { time } else { time - 1 };
                let replies = family.replies(grid, steps.len());
                step.parts.extend(replies.iter().map(|reply| part(self.enrol(&mut family, reply, left))));
            }
            steps.push(step);
        }
        Part { to: None, ..part(root) }
    }

    fn enrol(&self, family: &mut Closure, situation: &Situation, time: Time) -> Link {
        let grid = self.grid();
        family.find(grid, situation, time).unwrap_or_else(|| {
            let hold = self.store.longest_hold(situation);
            family.add(grid, situation.at, self.store.mirrored(&hold, grid[situation.at].to_home))
        })
    }
}
