//! Her facts: with him to move, she escapes in so many moves if no cell of the *carrier* is blocked.

use std::ops::{BitAnd, ControlFlow};

use smallvec::SmallVec;

use super::Time;
use super::devil::Devil;
use super::grid::Grid;
use super::index::{Index, Row};
use super::mirror::Mirror;
use super::set::{Id, Set, weight};
use super::steps::Citation;

/// A way out that he cannot stop.
#[derive(Clone, Debug)]
pub(super) struct Escape {
    /// Every cell on which her plan may land.
    pub(super) carrier: Set,
    pub(super) time: Time,
    /// The greatest devil against whom it is known to work. Unless that is the real one, it is only a guess.
    pub(super) beats: Devil,
    pub(super) proof: Citation,
}

impl Escape {
    /// Landing on the rim.
    pub(super) fn exit(grid: &Grid, to: Id) -> Escape {
        let proof = Citation { to: Some(to), ..Citation::default() };
        Escape { carrier: grid.set([to]), time: 1, beats: Devil::REAL, proof }
    }

    /// Makes it begin one move earlier, with the move to its cell.
    pub(super) fn begin_with(&mut self, grid: &Grid, to: Id) {
        grid.insert(&mut self.carrier, to);
        self.time += 1;
        self.proof.to = Some(to);
    }

    pub(super) fn by_way_of(mut self, grid: &Grid, to: Id) -> Escape {
        self.begin_with(grid, to);
        self
    }

    pub(super) fn reflect(&mut self, mirror: Mirror) {
        self.carrier.reflect(mirror);
        self.proof.mirror = mirror.after(self.proof.mirror);
    }

    pub(super) fn mirrored(mut self, mirror: Mirror) -> Escape {
        self.reflect(mirror);
        self
    }
}

/// The escapes from one cell.
pub(super) struct Escapes {
    /// Its keys are the cells, then each devil whom an escape beats, and then each time that it exceeds.
    index: Index,
    cells: usize,
    words: usize,
    carriers: Vec<u64>,
    labels: Vec<(Time, Devil, Citation)>,
}

impl Escapes {
    pub(super) fn new(grid: &Grid) -> Escapes {
        Escapes {
            index: Index::new(grid.len() + Devil::COUNT + usize::from(Time::MAX) + 1),
            cells: grid.len(),
            words: grid.len().div_ceil(64),
            carriers: Vec::new(),
            labels: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(super) fn memory(&self) -> usize {
        self.index.memory() + size_of_val(&self.carriers[..]) + size_of_val(&self.labels[..])
    }

    pub(super) fn push(&mut self, grid: &Grid, escape: &Escape) {
        let devils = self.cells..=self.cells + escape.beats.number();
        let times = self.time_key(0)..self.time_key(escape.time);
        self.index.push(grid.members(&escape.carrier).map(usize::from).chain(devils).chain(times));
        self.carriers.extend(escape.carrier.words());
        self.labels.push((escape.time, escape.beats, escape.proof));
    }

    fn carrier(&self, nth: usize) -> &[u64] {
        &self.carriers[nth * self.words..][..self.words]
    }

    pub(super) fn weight(&self, nth: usize) -> u32 {
        weight(self.carrier(nth))
    }

    pub(super) fn time(&self, nth: usize) -> Time {
        self.labels[nth].0
    }

    pub(super) fn get(&self, nth: usize) -> Escape {
        let (time, beats, proof) = self.labels[nth];
        Escape { carrier: Set::from_words(self.carrier(nth)), time, beats, proof }
    }

    /// Visits the escapes from number `since` on that beat a devil in time and avoid the blocks, newest first.
    /// It returns the work that it did.
    pub(super) fn find(
        &self,
        devil: Devil,
        blocks: impl ExactSizeIterator<Item = Id>,
        time: Time,
        since: usize,
        visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> usize {
        self.find_avoiding(devil, blocks, std::iter::empty(), time, since, visit)
    }

    /// [`Escapes::find`], but if any cells are given, only the escapes that also avoid at least one of them.
    pub(super) fn find_avoiding(
        &self,
        devil: Devil,
        blocks: impl ExactSizeIterator<Item = Id>,
        one_of: impl Iterator<Item = Id>,
        time: Time,
        since: usize,
        visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> usize {
        let strong = self.index.row(self.cells + devil.number());
        let slow = self.index.row(self.time_key(time));
        let blocks = self.index.rows(blocks);
        let one_of: SmallVec<[usize; 16]> = one_of.map(|id| self.index.row(id.into())).collect();
        let unspoilt = |page: &[Row]| {
            let needs_all = one_of.iter().map(|&row| page[row]).reduce(BitAnd::bitand).unwrap_or_default();
            let mut spoilt = !page[strong] | page[slow] | needs_all;
            if !(!spoilt).is_blank() {
                blocks.iter().for_each(|&row| spoilt = spoilt | page[usize::from(row)]);
            }
            !spoilt
        };
        self.index.scan(since, unspoilt, visit) * (1 + (blocks.len() + one_of.len()) / 4)
    }

    fn time_key(&self, time: Time) -> usize {
        self.cells + Devil::COUNT + usize::from(time)
    }
}
