//! Who wins each position of a match.
//!
//! Late positions are the easiest, and what they teach serves earlier ones. The first are often easy too, while one
//! side is far ahead. So the unknown stretch is narrowed from both ends, with more work each time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use angel_protocol::{Cell, Side};

use super::judge::{Judge, round};
use crate::solver::Value;
use crate::solver::budget::{Budget, growing_work};
use crate::solver::zones::Finding;

pub(super) struct Values {
    /// By ply.
    wins: Vec<Option<Win>>,
    /// For the positions that were searched, and won for the side to move.
    proofs: BTreeMap<u32, Value>,
    /// For some that stayed open, a ply that is proved to hold out for so many rounds, which the played one does not.
    holding_out: BTreeMap<u32, (Cell, u32)>,
}

#[derive(Clone, Copy)]
struct Win {
    side: Side,
    /// It has won by the time that she has made so many moves in the match.
    by_round: u32,
}

impl Values {
    pub(super) fn find(judge: &mut Judge, budget: &Budget) -> Values {
        let last = judge.moves().len() as u32;
        let mut values =
            Values { wins: vec![None; last as usize + 1], proofs: BTreeMap::new(), holding_out: BTreeMap::new() };
        for work in growing_work() {
            let _ = (0..=last).rev().try_for_each(|ply| values.settle(judge, ply, &budget.part(work)));
            let _ = (0..=last).try_for_each(|ply| values.settle(judge, ply, &budget.part(work / 4)));
            if budget.check().is_err() || work / 16 > budget.left() || values.wins.iter().all(Option::is_some) {
                break;
            }
        }
        values
    }

    /// Finds a position's value, unless it has one. It breaks if that is too hard.
    fn settle(&mut self, judge: &mut Judge, ply: u32, budget: &Budget) -> ControlFlow<()> {
        if self.win(ply).is_none() {
            self.wins[ply as usize] = self.without_search(judge, ply).or_else(|| self.search(judge, ply, budget));
        }
        if self.win(ply).is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// A position that the mover may have thrown away is left to the search, which also finds the better ply.
    fn without_search(&self, judge: &mut Judge, ply: u32) -> Option<Win> {
        let mover = judge.rules().side_of(ply);
        let next = self.win(ply + 1);
        // Whoever moves to a won position had one already.
        if next.is_some_and(|next| next.side == mover) {
            return next;
        }
        // The loser's plies change nothing.
        if let Some(before) = ply.checked_sub(1)
            && judge.rules().side_of(before) == mover
            && self.winner(before) == Some(mover.other())
        {
            return self.win(before);
        }
        let side = judge.plain_winner(ply)?;
        if side == mover && next.is_some() {
            return None;
        }
        let is_last = ply as usize == judge.moves().len();
        let by_round = if is_last && judge.has_ended() { round(judge.rules(), ply) } else { judge.rounds() };
        Some(Win { side, by_round })
    }

    fn search(&mut self, judge: &mut Judge, ply: u32, budget: &Budget) -> Option<Win> {
        match judge.search(ply, budget) {
            Finding::Decided(value, rounds) => {
                let win = Win { side: value.winner, by_round: round(judge.rules(), ply) + rounds };
                if win.side == judge.rules().side_of(ply) {
                    self.proofs.insert(ply, value);
                }
                Some(win)
            }
            Finding::Open(_, holding_out) => {
                let (at, rounds) = holding_out?;
                let outlasts_played = round(judge.rules(), ply) + rounds >= self.win(ply + 1)?.by_round;
                if outlasts_played && self.holding_out(ply).is_none_or(|(_, known)| rounds > known) {
                    self.holding_out.insert(ply, (at, rounds));
                }
                None
            }
        }
    }

    fn win(&self, ply: u32) -> Option<Win> {
        self.wins.get(ply as usize).copied().flatten()
    }

    pub(super) fn winner(&self, ply: u32) -> Option<Side> {
        self.win(ply).map(|win| win.side)
    }

    /// By ply.
    pub(super) fn winners(&self) -> Vec<Option<Side>> {
        self.wins.iter().map(|win| win.map(|win| win.side)).collect()
    }

    pub(super) fn proof(&self, ply: u32) -> Option<&Value> {
        self.proofs.get(&ply)
    }

    pub(super) fn holding_out(&self, ply: u32) -> Option<(Cell, u32)> {
        self.holding_out.get(&ply).copied()
    }
}
