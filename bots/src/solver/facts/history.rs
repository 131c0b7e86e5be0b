//! How often each block has held her, by where she stood. It helps to order his blocks.

use super::grid::Grid;
use super::set::Id;

pub(super) struct History {
    /// By her home cell, and then by the block as seen from there.
    tallies: Vec<Vec<Tally>>,
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    tries: f32,
    successes: f32,
}

impl History {
    pub(super) fn new(grid: &Grid) -> History {
        History { tallies: vec![Vec::new(); grid.len()], len: 0 }
    }

    pub(super) fn memory(&self) -> usize {
        self.len * size_of::<Tally>()
    }

    pub(super) fn note(&mut self, grid: &Grid, at: Id, block: Id, was_needed: bool) {
        let tallies = &mut self.tallies[usize::from(grid.home(at))];
        self.len += grid.len() - tallies.len();
        tallies.resize(grid.len(), Tally::default());
        let tally = &mut tallies[usize::from(grid.image(block, grid[at].to_home))];
        tally.tries += 1.0;
        tally.successes += f32::from(was_needed);
    }

    /// From 0 to 1.
    pub(super) fn success_rate(&self, grid: &Grid, at: Id, block: Id) -> f32 {
        let tally = self.tallies[usize::from(grid.home(at))].get(usize::from(grid.image(block, grid[at].to_home)));
        tally.map_or(0.0, |tally| tally.successes / (tally.tries + 1.0))
    }
}
