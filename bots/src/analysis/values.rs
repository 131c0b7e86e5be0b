//! Who wins each position of a match.
//!
//! Late positions are the easiest, and what they teach serves earlier ones. The first are often easy too, while one
//! side is far ahead. So the unknown stretch is narrowed from both ends, with more work each time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use angel_protocol::{Cell, Side};

use super::judge::Judge;
use crate::solver::Value;
use crate::solver::budget::{Budget, growing_work};
use crate::solver::zones::Finding;

pub(super) struct Values {
    /// By ply.
    winners: Vec<Option<Side>>,
    /// For the positions that were searched, and won for the side to move.
    proofs: BTreeMap<u32, Value>,
    /// For some that stayed open, a ply and the rounds that it is proved to hold out for.
    holding_out: BTreeMap<u32, (Cell, u32)>,
}

impl Values {
    pub(super) fn find(judge: &mut Judge, budget: &Budget) -> Values {
        let last = judge.moves().len() as u32;
        let mut values =
            Values { winners: vec![None; last as usize + 1], proofs: BTreeMap::new(), holding_out: BTreeMap::new() };
        for work in growing_work() {
            let _ = (0..=last).rev().try_for_each(|ply| values.settle(judge, ply, &budget.part(work)));
            let _ = (0..=last).try_for_each(|ply| values.settle(judge, ply, &budget.part(work / 4)));
            if budget.check().is_err() || work > budget.left().saturating_mul(16) || !values.winners.contains(&None) {
                break;
            }
        }
        values
    }

    /// Finds a position's value, unless it has one. It breaks if that is too hard.
    fn settle(&mut self, judge: &mut Judge, ply: u32, budget: &Budget) -> ControlFlow<()> {
        if self.winner(ply).is_some() {
            return ControlFlow::Continue(());
        }
        let winner = match self.implied(judge, ply).or_else(|| judge.plain_winner(ply)) {
            Some(winner) => winner,
            None => match judge.search(ply, budget) {
                Finding::Decided(value) => self.keep(judge, ply, value),
                Finding::Open(_, holding_out) => {
                    self.note_holding_out(judge, ply, holding_out);
                    return ControlFlow::Break(());
                }
            },
        };
        self.winners[ply as usize] = Some(winner);
        ControlFlow::Continue(())
    }

    /// A side that moved to a won position had one already. The loser's ply changes nothing either, but that is used
    /// only where he moves on: if the winner does, she may go wrong, and then the proof that she had is wanted.
    fn implied(&self, judge: &Judge, ply: u32) -> Option<Side> {
        let mover = judge.rules().side_of(ply);
        if self.winner(ply + 1) == Some(mover) {
            return Some(mover);
        }
        let before = ply.checked_sub(1)?;
        self.winner(before).filter(|&winner| winner != judge.rules().side_of(before) && winner != mover)
    }

    fn keep(&mut self, judge: &Judge, ply: u32, value: Value) -> Side {
        let winner = value.winner;
        if winner == judge.rules().side_of(ply) {
            self.proofs.insert(ply, value);
        }
        winner
    }

    /// Keeps a ply only if it holds out for longer than the game went on to.
    fn note_holding_out(&mut self, judge: &Judge, ply: u32, holding_out: Option<(Cell, u32)>) {
        let Some((at, rounds)) = holding_out else { return };
        let her_plies = (ply..judge.moves().len() as u32).filter(|&ply| judge.rules().side_of(ply) == Side::Angel);
        let is_better = judge.moves().get(ply as usize) != Some(&at) && rounds as usize > her_plies.count();
        if is_better && self.holding_out(ply).is_none_or(|(_, known)| rounds > known) {
            self.holding_out.insert(ply, (at, rounds));
        }
    }

    pub(super) fn winners(&self) -> &[Option<Side>] {
        &self.winners
    }

    pub(super) fn winner(&self, ply: u32) -> Option<Side> {
        self.winners.get(ply as usize).copied().flatten()
    }

    pub(super) fn proof(&self, ply: u32) -> Option<&Value> {
        self.proofs.get(&ply)
    }

    pub(super) fn holding_out(&self, ply: u32) -> Option<(Cell, u32)> {
        self.holding_out.get(&ply).copied()
    }
}
