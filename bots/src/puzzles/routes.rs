//! The ways by which she could still reach the rim in time, if he blocked nothing more.
//!
//! They are all that matters of a position, so two positions whose routes have one shape are the same puzzle.

use std::collections::VecDeque;

use angel_protocol::{Cell, Position, Reach, Side};
use rustc_hash::FxHashMap;

/// Each jump, from a cell to a cell, that lies on such a way.
pub(super) struct Routes<'a> {
    position: &'a Position,
    jumps: Vec<(Cell, Cell)>,
}

impl<'a> Routes<'a> {
    pub(super) fn new(position: &'a Position) -> Routes<'a> {
        let rules = position.rules();
        let is_open = |from, to| rules.allows_jump(from, to) && !position.is_blocked(to) && !is_rim(position, from);
        let around = |cell| Reach::new(rules, cell).cells();
        let ahead = |from| around(from).filter(move |&to| is_open(from, to));
        let from_her = distances([position.angel()], position.rounds_left(), ahead);

        let exits = from_her.keys().copied().filter(|&cell| is_rim(position, cell));
        let behind = |to| around(to).filter(move |&from| is_open(from, to));
        let to_rim = distances(exits, position.rounds_left(), behind);

        let mut jumps = Vec::new();
        for (&from, &made) in &from_her {
            let is_in_time = |to: &Cell| to_rim.get(to).is_some_and(|left| made + 1 + left <= position.rounds_left());
            jumps.extend(ahead(from).filter(is_in_time).map(|to| (from, to)));
        }
        Routes { position, jumps }
    }

    /// Whether she is too late even if he does nothing.
    pub(super) fn is_empty(&self) -> bool {
        self.jumps.is_empty()
    }

    /// Her moves that are not plainly too slow.
    pub(super) fn first_moves(&self) -> impl Iterator<Item = Cell> {
        self.jumps.iter().filter(|&&(from, _)| from == self.position.angel()).map(|&(_, to)| to)
    }

    /// The cells of the rim that she could reach.
    pub(super) fn exits(&self) -> impl Iterator<Item = Cell> {
        self.jumps.iter().map(|&(_, to)| to).filter(|&to| is_rim(self.position, to))
    }

    /// A hash of their shape and of whose turn it is. It is the same under every symmetry, and on every machine.
    pub(super) fn id(&self) -> String {
        let position = self.position;
        let plies = if position.turn() == Some(Side::Devil) { position.blocks_left() } else { 0 };
        let turn = [position.rules().blocks, plies, position.rounds_left()].map(u32::cast_signed);
        let shape = (0..8).map(|symmetry| self.shape(symmetry)).min().unwrap_or_default();
        // FNV-1a, a number at a time.
        let mix = |hash: u64, &number: &i32| (hash ^ u64::from(number.cast_unsigned())).wrapping_mul(0x100_0000_01b3);
        let hash = turn.iter().chain(shape.as_flattened()).fold(0xcbf2_9ce4_8422_2325, mix);
        format!("{:08x}", (hash ^ hash >> 32) as u32)
    }

    /// The jumps as she sees them in a mirror, in order, each with whether it ends on the rim.
    fn shape(&self, symmetry: u8) -> Vec<[i32; 5]> {
        let angel = self.position.angel();
        let seen = |cell: Cell| {
            let x = if symmetry & 1 == 0 { cell.x - angel.x } else { angel.x - cell.x };
            let y = if symmetry & 2 == 0 { cell.y - angel.y } else { angel.y - cell.y };
            if symmetry & 4 == 0 { [x, y] } else { [y, x] }
        };
        let jump = |&(from, to): &(Cell, Cell)| {
            let ([a, b], [c, d]) = (seen(from), seen(to));
            [a, b, c, d, is_rim(self.position, to).into()]
        };
        let mut shape: Vec<_> = self.jumps.iter().map(jump).collect();
        shape.sort_unstable();
        shape
    }
}

pub(super) fn is_rim(position: &Position, cell: Cell) -> bool {
    position.rules().escape.is_some_and(|escape| cell.radius() >= escape)
}

/// The fewest steps from the starts to each cell that is at most `most` steps away.
fn distances<Next: Iterator<Item = Cell>>(
    starts: impl IntoIterator<Item = Cell>,
    most: u32,
    next: impl Fn(Cell) -> Next,
) -> FxHashMap<Cell, u32> {
    let mut queue: VecDeque<(Cell, u32)> = starts.into_iter().map(|cell| (cell, 0)).collect();
    let mut found: FxHashMap<Cell, u32> = queue.iter().copied().collect();
    while let Some((cell, steps)) = queue.pop_front() {
        if steps == most {
            break;
        }
        for neighbour in next(cell) {
            found.entry(neighbour).or_insert_with(|| {
                queue.push_back((neighbour, steps + 1));
                steps + 1
            });
        }
    }
    found
}
