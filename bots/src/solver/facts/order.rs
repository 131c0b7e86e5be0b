//! The order in which he tries his blocks.

use smallvec::SmallVec;

use super::search::Search;
use super::set::{Id, Set, weight};
use super::turn::Turn;

/// What a block's promise gains, beside at most 1 for relieving the danger: for a perfect record, and for completing
/// a hold.
const HISTORY: f32 = 0.2;
const HOLD: f32 = 2.0;
/// How many holds have a say for one move.
const VOTERS: usize = 32;

/// Cells to block, each with its promise. Most are ruled out before their turn comes, so they are never sorted.
pub(super) struct Candidates(Vec<(Id, f32)>);

impl Candidates {
    /// Takes the most promising that is still in `must`. One that is `put_off` comes only after all others.
    pub(super) fn take_best(&mut self, must: &Set, put_off: impl Fn(Id) -> bool) -> Option<Id> {
        const PENALTY: f32 = 1000.0;
        self.0.retain(|&(id, _)| must.has(id));
        loop {
            let (id, promise) = self.0.iter_mut().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
            if *promise < -PENALTY / 2.0 || !put_off(*id) {
                return Some(*id);
            }
            *promise -= PENALTY;
        }
    }
}

impl Search<'_> {
    /// The cells of `must`, rated for a devil who has so many plies left.
    pub(super) fn candidates(&mut self, turn: &mut Turn, must: &Set, plies: usize) -> Candidates {
        let grid = &self.store.grid;
        let mut list: Vec<(Id, f32)> = grid.members(must).map(|id| (id, 0.0)).collect();
        if list.len() < 2 {
            return Candidates(list);
        }
        self.work += 20 + 2 * list.len() as u64;
        let steps = grid.steps(turn.at);
        for (id, promise) in list.iter_mut().take_while(|(id, _)| grid[*id].distance == 0) {
            *promise = self.danger.relief(steps, turn.time, *id);
        }
        let highest = list.iter().map(|&(_, relief)| relief).fold(1e-30, f32::max);
        for (id, promise) in &mut list {
            let steps = steps[usize::from(*id)];
            let is_out_of_her_way = steps.saturating_add(grid[*id].distance) > turn.time;
            *promise = *promise / highest - 0.001 * f32::from(steps) - if is_out_of_her_way { 100.0 } else { 0.0 };
            self.votes[usize::from(*id)] = HISTORY * self.history.success_rate(grid, turn.at, *id);
        }
        if plies > 1 {
            self.vote_for_thin_escapes(turn, must);
        }
        self.vote_for_holds(turn, plies);
        list.iter_mut().for_each(|(id, promise)| *promise += self.votes[usize::from(*id)]);
        Candidates(list)
    }

    /// With several plies he must spoil every open move, and one with a small carrier leaves him least choice.
    fn vote_for_thin_escapes(&mut self, turn: &Turn, must: &Set) {
        let grid = &self.store.grid;
        let mut votes = std::mem::take(&mut self.votes);
        for (_, escape) in self.open_escapes(turn, 0) {
            let mut cells = escape.carrier.clone();
            cells.intersect(&self.allowed);
            let vote = (weight(cells.words()) as f32).powi(-2);
            cells.intersect(must);
            grid.members(&cells).for_each(|id| votes[usize::from(id)] += vote);
        }
        self.votes = votes;
        self.work += 2 * turn.escapes[0].len() as u64;
    }

    /// Each move that has no answer yet votes for its own cell, and for the cells that would give it one.
    fn vote_for_holds(&mut self, turn: &mut Turn, plies: usize) {
        let grid = &self.store.grid;
        for nth in 0..turn.moves.len() {
            let to = turn.moves[nth].to;
            if self.blocked.has(to) || self.is_answered(turn, nth) {
                continue;
            }
            self.votes[usize::from(to)] += 1.0;
            let free = |missing: &[Id]| missing.iter().filter(|&&id| !self.blocked.has(id)).count();
            let shortfalls = turn.near_holds(nth).map(|missing| (free(missing) - grid.rules.blocks as usize, missing));
            let mut voters: SmallVec<[_; VOTERS]> =
                shortfalls.filter(|&(shortfall, _)| shortfall <= plies).take(VOTERS).collect();
            voters.sort_by_key(|&(shortfall, _)| shortfall);
            // A cell gets one vote from a move, for the hold that is nearest to complete.
            let mut chosen = grid.set([]);
            for (shortfall, missing) in voters {
                for &id in missing {
                    if !chosen.has(id) {
                        grid.insert(&mut chosen, id);
                        self.votes[usize::from(id)] += HOLD / shortfall as f32;
                    }
                }
                self.work += missing.len() as u64;
            }
        }
    }
}
