//! How hard a ply makes it for the winner of a lost position.
//!
//! He can make her escape take longer. She cannot make his win take longer, since every match that he wins on time has
//! the same length. But either can leave the other few right answers.

use angel_protocol::{Cell, Side};

use super::set::Id;
use super::situation::Situation;
use super::{Prover, Verdict};
use crate::solver::budget::Budget;

/// How many of his longest-lasting blocks are compared by the answers that they leave.
const COMPARED: usize = 6;

/// The winner's choice after a ply.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leeway {
    /// The plies that he can waste first.
    pub(crate) spare: usize,
    /// Whether the ply that looks best is right.
    pub(crate) is_obvious: bool,
    /// The plies that are not proved wrong.
    pub(crate) right: u32,
    /// Whether all of those are proved right.
    pub(crate) is_exact: bool,
}

impl Leeway {
    /// A lesser one is harder.
    pub(crate) fn ease(self) -> (usize, u32) {
        (self.spare, self.right)
    }
}

impl Prover {
    /// Her moves from the best-looking, each with the answers that it leaves him. They share the budget evenly.
    pub(crate) fn answers_to_moves(&self, situation: &Situation, budget: &Budget) -> Vec<(Cell, Leeway)> {
        self.answers_to(situation, self.by_promise(situation), budget)
    }

    /// A block that makes her escape take longest, and of those, one that leaves her fewest right moves.
    pub(crate) fn resisting_block(&self, situation: &Situation, budget: &Budget) -> Option<Cell> {
        let grid = self.grid();
        let escape = match self.decide(situation, &budget.part(budget.left() / 2)) {
            Ok(Verdict::Escapes(escape)) => Some(escape),
            Ok(Verdict::Held(_)) | Err(_) => None,
        };
        let matters = |id| escape.as_ref().is_none_or(|escape| escape.carrier.has(id));
        let known = grid[self.stubborn_block(situation, matters)?].cell;
        if situation.plies > 1 || escape.is_none() {
            return Some(known);
        }
        let shorter = situation.with_rounds(self.store.longest_hold(situation).time.into());
        let choices = self.choices(&shorter, &budget.part(budget.left() / 2));
        let lasting: Vec<Id> = match choices.others {
            Some(Side::Devil) => {
                self.by_promise(situation).into_iter().filter(|&id| matters(id)).take(COMPARED).collect()
            }
            Some(Side::Angel) | None => choices.winning(Side::Devil).take(COMPARED).collect(),
        };
        let hardest =
            self.answers_to(situation, lasting, budget).into_iter().min_by_key(|&(_, answers)| answers.ease());
        Some(hardest.map_or(known, |(cell, _)| cell))
    }

    fn answers_to(&self, situation: &Situation, plies: Vec<Id>, budget: &Budget) -> Vec<(Cell, Leeway)> {
        let mut found = Vec::new();
        for (nth, &id) in plies.iter().enumerate() {
            let share = budget.part(budget.left() / (plies.len() - nth) as u64);
            found.push((self.grid()[id].cell, self.answers(situation.after(self.grid(), Some(id)), &share)));
        }
        found
    }

    /// The right plies for the side to move, once he has wasted all that he can.
    fn answers(&self, mut situation: Situation, budget: &Budget) -> Leeway {
        let side = situation.turn();
        let mut spare = 0;
        loop {
            if situation.rounds == 0 {
                return Leeway { spare: usize::MAX, is_obvious: true, right: 0, is_exact: true };
            }
            let choices = self.choices(&situation, budget);
            if choices.others == Some(Side::Devil) {
                spare += 1;
                if situation.plies > 1 {
                    situation = situation.after(self.grid(), None);
                    continue;
                }
            }
            return Leeway {
                spare,
                is_obvious: choices.each.first().is_none_or(|&(_, winner)| winner == Some(side)),
                right: choices.each.iter().filter(|&&(_, winner)| winner != Some(side.other())).count() as u32,
                is_exact: choices.stopped.is_none(),
            };
        }
    }

    /// The block with which he holds out longest, with the fewest moves that she then needs.
    pub(crate) fn longest_defence(&self, situation: &Situation, budget: &Budget) -> Option<(Cell, u32)> {
        let rounds = self.least_rounds(situation, budget).0.rounds?;
        Some((self.block_of_longest_hold(situation)?, rounds))
    }
}
