//! All that matters of a position.

use angel_protocol::{Cell, Setup, Side};

use super::grid::Grid;
use super::set::Id;
use super::{FOREVER, Time};

#[derive(Clone, Debug)]
pub(crate) struct Situation {
    /// Where she stands.
    pub(super) at: Id,
    /// Those near enough to matter.
    pub(super) blocks: Vec<Id>,
    /// His plies before her next move.
    pub(super) plies: usize,
    /// Her moves left.
    pub(super) rounds: u32,
}

impl Situation {
    /// After some legal plies, from a legal set-up or the empty board.
    pub(super) fn new(grid: &Grid, setup: Option<&Setup>, moves: &[Cell]) -> Situation {
        let rules = &grid.rules;
        let plies = if rules.side_of(0) == Side::Devil { rules.blocks as usize } else { 0 };
        let mut situation = Situation { at: grid.origin(), blocks: Vec::new(), plies, rounds: rules.rounds };
        if let Some(setup) = setup {
            situation.at = grid.id(setup.angel()).expect("she has not escaped");
            situation.blocks = setup.blocked().iter().filter_map(|&cell| grid.id(cell)).collect();
            situation.rounds = setup.rounds_left().unwrap_or(rules.rounds);
        }
        moves.iter().for_each(|&cell| situation.play(grid, grid.id(cell)));
        situation
    }

    /// After one more ply. None is a block too far away to matter.
    pub(super) fn after(&self, grid: &Grid, id: Option<Id>) -> Situation {
        let mut next = self.clone();
        next.play(grid, id);
        next
    }

    fn play(&mut self, grid: &Grid, id: Option<Id>) {
        if self.plies > 0 {
            self.blocks.extend(id);
            self.plies -= 1;
        } else {
            self.at = id.expect("she lands on the grid");
            self.plies = grid.rules.blocks as usize;
            self.rounds -= 1;
        }
    }

    /// The same with another number of her moves left.
    pub(super) fn with_rounds(&self, rounds: u32) -> Situation {
        Situation { rounds, ..self.clone() }
    }

    /// The same, but ending after at most so many of her moves.
    pub(crate) fn within(&self, rounds: u32) -> Situation {
        self.with_rounds(self.rounds.min(rounds))
    }

    /// Her moves left, as far as a fact can count them.
    pub(super) fn time(&self) -> Time {
        Time::try_from(self.rounds).unwrap_or(FOREVER)
    }

    pub(crate) fn turn(&self) -> Side {
        if self.plies == 0 { Side::Angel } else { Side::Devil }
    }

    /// Whether a cell can be landed on, or blocked.
    pub(super) fn is_free(&self, id: Id) -> bool {
        id != self.at && !self.blocks.contains(&id)
    }

    pub(super) fn moves(&self, grid: &Grid) -> Vec<Id> {
        grid[self.at].moves.iter().copied().filter(|&to| self.is_free(to)).collect()
    }
}
