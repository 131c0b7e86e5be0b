//! What the side to move can choose from: the value of each ply, and the best line.

use angel_protocol::{Cell, Position, Side};

use super::danger::Danger;
use super::set::Id;
use super::situation::Situation;
use super::{Prover, Verdict};
use crate::board::close_in;
use crate::solver::budget::{Budget, Stop, growing_work};
use crate::solver::{MoveValue, MoveValues};

/// How many blocks are valued when nothing shows which ones matter.
const GUESSES: usize = 16;
const LONGEST_LINE: usize = 200;

/// The plies that are worth a look, with their values so far.
pub(super) struct Choices {
    pub(super) each: Vec<(Id, Option<Side>)>,
    /// The value of any other block.
    pub(super) others: Option<Side>,
    /// Why some values are missing.
    pub(super) stopped: Option<Stop>,
}

impl Choices {
    /// The plies that are proved to win for a side.
    pub(super) fn winning(&self, side: Side) -> impl Iterator<Item = Id> {
        self.each.iter().filter(move |&&(_, winner)| winner == Some(side)).map(|&(id, _)| id)
    }
}

impl Prover {
    /// The value of each ply, as far as the budget goes. It adds why some are missing.
    pub(crate) fn move_values(&self, situation: &Situation, budget: &Budget) -> (MoveValues, Option<Stop>) {
        let Choices { each, others, stopped } = self.choices(situation, budget);
        let mut each: Vec<_> =
            each.into_iter().map(|(id, winner)| MoveValue { at: self.grid()[id].cell, winner }).collect();
        each.sort_by_key(|value| value.at);
        (MoveValues { each, others }, stopped)
    }

    pub(super) fn choices(&self, situation: &Situation, budget: &Budget) -> Choices {
        let mut plies = self.by_promise(situation);
        if situation.plies > 0 {
            plies.truncate(GUESSES);
        }
        let mut choices =
            Choices { each: plies.into_iter().map(|id| (id, None)).collect(), others: None, stopped: None };
        for work in growing_work() {
            choices.stopped = self.refine(&mut choices, situation, work, budget).err();
            let has_others = situation.plies == 0 || choices.others.is_some();
            if choices.stopped.is_some() || (has_others && choices.each.iter().all(|(_, winner)| winner.is_some())) {
                break;
            }
        }
        choices
    }

    /// Tries each ply that has no value yet with so much work.
    fn refine(&self, choices: &mut Choices, situation: &Situation, work: u64, budget: &Budget) -> Result<(), Stop> {
        let after = |id| budget.attempt(work, |budget| self.decide(&situation.after(self.grid(), id), budget));
        // If she escapes after a wasted block, only one in her carrier can do better.
        if situation.plies > 0 && choices.others.is_none() {
            let wasted = after(None)?;
            choices.others = wasted.as_ref().map(Verdict::winner);
            match wasted {
                Some(Verdict::Held(_)) => choices.each.clear(),
                Some(Verdict::Escapes(escape)) => {
                    let needed = self.by_promise(situation).into_iter().filter(|&id| escape.carrier.has(id));
                    choices.each = needed.map(|id| (id, None)).collect();
                }
                None => {}
            }
        }
        for nth in 0..choices.each.len() {
            let (id, None) = choices.each[nth] else { continue };
            let verdict = after(Some(id))?;
            choices.each[nth].1 = verdict.as_ref().map(Verdict::winner);
            if let Some(Verdict::Escapes(escape)) = verdict
                && situation.plies > 0
            {
                let avoided = choices.each.iter_mut().filter(|(id, _)| !escape.carrier.has(*id));
                avoided.for_each(|(_, winner)| *winner = Some(Side::Angel));
            }
        }
        Ok(())
    }

    /// [`Prover::by_promise`], as cells.
    pub(crate) fn plies_by_promise(&self, situation: &Situation) -> Vec<Cell> {
        self.by_promise(situation).into_iter().map(|id| self.grid()[id].cell).collect()
    }

    /// The legal plies on the grid, from the one that looks best.
    pub(super) fn by_promise(&self, situation: &Situation) -> Vec<Id> {
        let grid = self.grid();
        let mut danger = Danger::new(grid);
        situation.blocks.iter().for_each(|&id| danger.set_blocked(id, true));
        let steps = grid.steps(situation.at);
        let promise = |id: Id| match (situation.plies, grid[id].distance) {
            (0, 0) => f32::MAX,
            (0, _) => danger.at(id, situation.time() - 1),
            (_, 0) => danger.relief(steps, situation.time(), id),
            (_, distance) => -f32::from(steps[usize::from(id)]) - f32::from(distance) / 100.0,
        };
        let legal = match situation.plies {
            0 => situation.moves(grid),
            _ => grid.ids().filter(|&id| situation.is_free(id)).collect(),
        };
        let mut rated: Vec<(f32, Id)> = legal.into_iter().map(|id| (promise(id), id)).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        rated.into_iter().map(|(_, id)| id).collect()
    }

    /// The winner's plies from the proof, against the loser's most stubborn ones that are known.
    pub(super) fn line(&self, position: &Position, mut verdict: Verdict, budget: &Budget) -> Vec<Cell> {
        let mut position = position.clone();
        let mut situation = self.situation(&position);
        let mut line = Vec::new();
        while position.turn().is_some() && line.len() < LONGEST_LINE {
            // In the middle of his turn no fact of hers is filed, and to decide that anew would be a search.
            if situation.plies == 0 || situation.plies == self.grid().rules.blocks as usize {
                let Ok(next) = self.decide(&situation, budget) else { break };
                verdict = next;
            }
            let best = match &verdict {
                Verdict::Escapes(escape) if situation.plies == 0 => escape.proof.to,
                Verdict::Escapes(escape) => self.stubborn_block(&situation, |id| escape.carrier.has(id)),
                Verdict::Held(_) if situation.plies == 0 => self.stubborn_move(&situation),
                Verdict::Held(_) => self.stubborn_block(&situation, |_| true),
            };
            let cell = best.map_or_else(|| close_in(&position), |id| self.grid()[id].cell);
            position.play(cell).expect("the grid's plies are the referee's");
            situation = situation.after(self.grid(), self.grid().id(cell));
            line.push(cell);
        }
        line
    }

    /// [`Prover::missing_block`], as a cell.
    pub(crate) fn block_of_longest_hold(&self, situation: &Situation) -> Option<Cell> {
        self.missing_block(situation).map(|id| self.grid()[id].cell)
    }

    /// A block that his longest known hold lacks.
    fn missing_block(&self, situation: &Situation) -> Option<Id> {
        let hold = self.store.longest_hold(situation);
        self.missing(situation, &hold).next()
    }

    /// A block towards his longest known hold. If that lacks none, the best-looking one that `matters`.
    pub(super) fn stubborn_block(&self, situation: &Situation, matters: impl Fn(Id) -> bool) -> Option<Id> {
        let missing = self.missing_block(situation);
        missing.or_else(|| self.by_promise(situation).into_iter().find(|&id| matters(id)))
    }

    /// The move after which his known hold lacks most.
    fn stubborn_move(&self, situation: &Situation) -> Option<Id> {
        let lacks = |&to: &Id| {
            let next = situation.after(self.grid(), Some(to));
            self.missing(&next, &self.store.longest_hold(&next)).count()
        };
        self.by_promise(situation).into_iter().rev().max_by_key(lacks)
    }
}
