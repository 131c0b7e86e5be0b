//! His facts: with her to move, she cannot escape in so many moves if every cell of the *set* is blocked.
//!
//! Such a fact applies a turn earlier whenever he can block the cells that are missing. So a search counts the missing
//! cells, of a whole page of sets at once, with a row for each bit of the count.

use std::array::from_fn;
use std::ops::ControlFlow;

use super::Time;
use super::grid::Grid;
use super::index::{Index, Row};
use super::set::Id;

/// The bits of a count.
const BITS: usize = 8;
pub(super) const LARGEST_SET: usize = (1 << BITS) - 1;
/// Longer times share the last of this many keys.
const TIMES: usize = 64;

/// Blocks that hold her.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Hold {
    pub(super) set: Vec<Id>,
    pub(super) time: Time,
}

/// The holds on one cell.
pub(super) struct Holds {
    /// Its keys are the cells, then the times for which a hold lasts, then the bits of its set's size.
    index: Index,
    cells: usize,
    sets: Vec<Id>,
    labels: Vec<Label>,
}

#[derive(Clone, Copy)]
struct Label {
    start: u32,
    size: u8,
    time: Time,
}

impl Holds {
    pub(super) fn new(grid: &Grid) -> Holds {
        Holds { index: Index::new(grid.len() + TIMES + BITS), cells: grid.len(), sets: Vec::new(), labels: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(super) fn memory(&self) -> usize {
        self.index.memory() + size_of_val(&self.sets[..]) + size_of_val(&self.labels[..])
    }

    pub(super) fn push(&mut self, hold: &Hold) {
        let size = hold.set.len();
        let times = self.cells..=self.time_key(hold.time);
        let size_bits = (0..BITS).filter(|bit| size >> bit & 1 == 1).map(|bit| self.cells + TIMES + bit);
        self.index.push(hold.set.iter().map(|&id| usize::from(id)).chain(times).chain(size_bits));
        self.labels.push(Label { start: self.sets.len() as u32, size: size as u8, time: hold.time });
        self.sets.extend(&hold.set);
    }

    pub(super) fn set(&self, nth: usize) -> &[Id] {
        let Label { start, size, .. } = self.labels[nth];
        &self.sets[start as usize..][..usize::from(size)]
    }

    pub(super) fn time(&self, nth: usize) -> Time {
        self.labels[nth].time
    }

    /// Visits the holds from number `since` on that last for `time`, and of whose sets at most `spare` cells are not
    /// among the blocks, newest first. It returns the work that it did.
    pub(super) fn find(
        &self,
        blocks: impl ExactSizeIterator<Item = Id>,
        spare: usize,
        time: Time,
        since: usize,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> usize {
        let mut rows = self.index.rows(blocks);
        rows.resize(rows.len().next_multiple_of(4), 0);
        let lasting = self.index.row(self.time_key(time));
        let size_bits: [usize; BITS] = from_fn(|bit| self.index.row(self.cells + TIMES + bit));
        let nearly_blocked = |page: &[Row]| {
            if page[lasting].is_blank() {
                return Row::default();
            }
            // Adding the blocked cells to the complement of the size leaves the complement of the number missing.
            let mut count = [Row::default(); BITS];
            count.iter_mut().zip(size_bits).for_each(|(bit, row)| *bit = !page[row]);
            for four in rows.as_chunks::<4>().0 {
                let row = |nth: usize| page[usize::from(four[nth])];
                add_four(&mut count, [row(0), row(1), row(2), row(3)]);
            }
            page[lasting] & complement_is_at_most(&count, spare)
        };
        let visit = |nth| if self.time(nth) >= time { visit(nth) } else { ControlFlow::Continue(()) };
        self.index.scan(since, nearly_blocked, visit) * (2 + rows.len() / 2)
    }

    fn time_key(&self, time: Time) -> usize {
        self.cells + usize::from(time).min(TIMES - 1)
    }
}

#[inline]
fn add_four(count: &mut [Row; BITS], [a, b, c, d]: [Row; 4]) {
    let twos = [count[0].add(a, b), count[0].add(c, d)];
    let mut carry = count[1].add(twos[0], twos[1]);
    for bit in &mut count[2..] {
        carry = bit.add(carry, Row::default());
    }
}

#[inline]
fn complement_is_at_most(count: &[Row; BITS], most: usize) -> Row {
    let mut at_most = !Row::default();
    for (nth, &bit) in count.iter().enumerate() {
        at_most = if most >> nth & 1 == 1 { at_most | bit } else { at_most & bit };
    }
    at_most
}
