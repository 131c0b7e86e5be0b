//! All that is known about one set of rules. The threads of a search share it.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, RwLock, RwLockReadGuard};

use super::Time;
use super::devil::Devil;
use super::escapes::{Escape, Escapes};
use super::grid::Grid;
use super::holds::{Hold, Holds};
use super::mirror::Mirror;
use super::set::Id;
use super::situation::Situation;
use super::steps::{Citation, Step};

const UNPOISONED: &str = "no thread panics while it files a fact";

pub(super) struct Store {
    pub(super) grid: Grid,
    escapes: Shelves<Escapes>,
    holds: Shelves<Holds>,
    log: Option<Mutex<Vec<Step>>>,
    memory: AtomicUsize,
}

/// A shelf for each cell that is the home of some fact.
struct Shelves<T>(Vec<OnceLock<Box<RwLock<T>>>>);

impl<T> Shelves<T> {
    fn new(grid: &Grid) -> Shelves<T> {
        Shelves((0..grid.len()).map(|_| OnceLock::new()).collect())
    }

    fn read(&self, home: Id) -> Option<RwLockReadGuard<'_, T>> {
        self.0[usize::from(home)].get().map(|shelf| shelf.read().expect(UNPOISONED))
    }

    fn write<R>(&self, home: Id, empty: impl FnOnce() -> T, change: impl FnOnce(&mut T) -> R) -> R {
        let shelf = self.0[usize::from(home)].get_or_init(|| Box::new(RwLock::new(empty())));
        change(&mut shelf.write().expect(UNPOISONED))
    }
}

impl Store {
    pub(super) fn new(grid: Grid, keeps_log: bool) -> Store {
        Store {
            escapes: Shelves::new(&grid),
            holds: Shelves::new(&grid),
            log: keeps_log.then(Mutex::default),
            memory: AtomicUsize::new(0),
            grid,
        }
    }

    /// The bytes that the facts and the grid take.
    pub(super) fn memory(&self) -> usize {
        self.memory.load(Ordering::Relaxed) + self.grid.memory()
    }

    /// The escapes from a cell, as seen from its home.
    pub(super) fn escapes(&self, at: Id) -> Option<RwLockReadGuard<'_, Escapes>> {
        self.escapes.read(self.grid.home(at))
    }

    /// The holds on a cell, as seen from its home.
    pub(super) fn holds(&self, at: Id) -> Option<RwLockReadGuard<'_, Holds>> {
        self.holds.read(self.grid.home(at))
    }

    /// Some cells, as seen from the home of `at`.
    pub(super) fn seen_from_home<'a>(&'a self, at: Id, ids: &'a [Id]) -> impl ExactSizeIterator<Item = Id> + 'a {
        let mirror = self.grid[at].to_home;
        ids.iter().map(move |&id| self.grid.image(id, mirror))
    }

    /// The cells of a set that is filed under the home of `at`, as seen from `at`.
    pub(super) fn seen_from<'a>(&'a self, at: Id, set: &'a [Id]) -> impl Iterator<Item = Id> + 'a {
        let mirror = self.grid[at].to_home.inverse();
        set.iter().map(move |&id| self.grid.image(id, mirror))
    }

    pub(super) fn file_escape(&self, at: Id, escape: &Escape) {
        let mut images: Vec<Escape> = Vec::new();
        for mirror in self.grid.ways_home(at) {
            let image = escape.clone().mirrored(mirror);
            if images.iter().all(|other| other.carrier != image.carrier) {
                images.push(image);
            }
        }
        let file = |shelf: &mut Escapes| {
            let before = if shelf.len() == 0 { 0 } else { shelf.memory() };
            images.iter().for_each(|image| shelf.push(&self.grid, image));
            shelf.memory() - before
        };
        self.count(self.escapes.write(self.grid.home(at), || Escapes::new(&self.grid), file));
    }

    pub(super) fn file_hold(&self, at: Id, hold: &Hold) {
        let mut images: Vec<Hold> = Vec::new();
        for mirror in self.grid.ways_home(at) {
            let image = self.mirrored(hold, mirror);
            if !images.contains(&image) {
                images.push(image);
            }
        }
        let file = |shelf: &mut Holds| {
            let before = if shelf.len() == 0 { 0 } else { shelf.memory() };
            images.iter().for_each(|image| shelf.push(image));
            shelf.memory() - before
        };
        self.count(self.holds.write(self.grid.home(at), || Holds::new(&self.grid), file));
    }

    pub(super) fn mirrored(&self, hold: &Hold, mirror: Mirror) -> Hold {
        let mut set: Vec<Id> = hold.set.iter().map(|&id| self.grid.image(id, mirror)).collect();
        set.sort_unstable();
        Hold { set, time: hold.time }
    }

    /// Logs a step, if a log is kept, and gives the way to cite it.
    pub(super) fn record(&self, step: impl FnOnce() -> Step) -> Citation {
        let Some(mut log) = self.log() else { return Citation::default() };
        let step = step();
        self.count(step.memory());
        log.push(step);
        Citation { step: Some(log.len() as u32 - 1), ..Citation::default() }
    }

    pub(super) fn log(&self) -> Option<MutexGuard<'_, Vec<Step>>> {
        self.log.as_ref().map(|log| log.lock().expect(UNPOISONED))
    }

    fn count(&self, bytes: usize) {
        self.memory.fetch_add(bytes, Ordering::Relaxed);
    }

    /// For how long no block at all is needed, if she is too far from the rim to get there in time.
    pub(super) fn too_far(&self, at: Id, time: Time) -> Option<Time> {
        let distance = self.grid[at].distance;
        (distance > time).then(|| distance - 1)
    }

    /// Of the known holds that he can complete in a situation, the one that lasts longest and then lacks least.
    pub(super) fn longest_hold(&self, situation: &Situation) -> Hold {
        let Situation { at, ref blocks, plies, .. } = *situation;
        let unaided = Hold { set: Vec::new(), time: self.grid[at].distance - 1 };
        let blocked = self.grid.set(self.seen_from_home(at, blocks));
        let rank = |hold: &Hold| {
            let missing = hold.set.iter().filter(|&&id| !blocked.has(id)).count();
            (Reverse(hold.time), missing, hold.set.len())
        };
        let holds = self.holds_at_home(at, blocks, plies, unaided.time + 1);
        let longest = holds.into_iter().min_by_key(rank).unwrap_or(unaided);
        self.mirrored(&longest, self.grid[at].to_home.inverse())
    }

    /// The holds on a cell that last for `time` and that so many plies would complete, as seen from its home.
    pub(super) fn holds_at_home(&self, at: Id, blocks: &[Id], plies: usize, time: Time) -> Vec<Hold> {
        let Some(shelf) = self.holds(at) else { return Vec::new() };
        let mut found = Vec::new();
        shelf.find(self.seen_from_home(at, blocks), plies, time, 0, |nth| {
            found.push(Hold { set: shelf.set(nth).to_vec(), time: shelf.time(nth) });
            ControlFlow::Continue(())
        });
        found
    }

    /// The quickest of her known escapes in a situation.
    pub(super) fn known_escape(&self, situation: &Situation) -> Option<Escape> {
        let Situation { at, ref blocks, plies, .. } = *situation;
        let time = situation.time();
        if plies > 0 {
            return self.quickest_escape(at, blocks, time);
        }
        let earlier = time.checked_sub(1)?;
        let after = |to: Id| match self.grid[to].distance {
            0 => Some(Escape::exit(&self.grid, to)),
            _ => Some(self.quickest_escape(to, blocks, earlier)?.by_way_of(&self.grid, to)),
        };
        let moves = self.grid[at].moves.iter().filter(|to| !blocks.contains(to));
        moves.filter_map(|&to| after(to)).min_by_key(|escape| escape.time)
    }

    fn quickest_escape(&self, at: Id, blocks: &[Id], time: Time) -> Option<Escape> {
        let shelf = self.escapes(at)?;
        let mut found = Vec::new();
        shelf.find(Devil::REAL, self.seen_from_home(at, blocks), time, 0, |nth| {
            found.push(nth);
            ControlFlow::Continue(())
        });
        let best = found.into_iter().min_by_key(|&nth| (shelf.time(nth), shelf.weight(nth)))?;
        Some(shelf.get(best).mirrored(self.grid[at].to_home.inverse()))
    }
}
