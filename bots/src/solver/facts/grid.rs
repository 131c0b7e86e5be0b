//! The empty board: every cell on which she could land, by number, with her moves between them.

use std::collections::VecDeque;
use std::ops::Index;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use angel_protocol::{Cell, Reach, Rules};

use super::mirror::Mirror;
use super::set::{Id, Set};
use super::{FOREVER, Time};

pub(super) struct Grid {
    pub(super) rules: Rules,
    pub(super) escape: u32,
    /// How far out she can land.
    radius: u32,
    /// By number. A number that is only the second bit of some cell has that cell's place, and no moves.
    squares: Vec<Square>,
    /// The mirrors that preserve her moves.
    pub(super) mirrors: Vec<Mirror>,
    /// The lowest bit of every cell.
    numbers: Set,
    everything: Set,
    /// How many words at the start of a set hold the rim.
    pub(super) rim_words: usize,
    /// How many cells have their steps worked out.
    floods: AtomicUsize,
}

pub(super) struct Square {
    pub(super) cell: Cell,
    /// Its bits in its word of a set.
    bits: u64,
    images: [Id; 8],
    /// Its facts are filed under the image that this mirror gives.
    pub(super) to_home: Mirror,
    /// Her moves to the rim, which is the cells at the escape distance or beyond.
    pub(super) distance: Time,
    pub(super) moves: Vec<Id>,
    /// The cells from which she can move here.
    pub(super) entries: Vec<Id>,
    steps: OnceLock<Vec<Time>>,
}

impl Grid {
    pub(super) fn new(rules: &Rules, escape: u32) -> Grid {
        let radius = escape + rules.max_power() - 1;
        let eighth = (0..=radius as i32).rev().flat_map(|x| (0..=x).rev().map(move |y| Cell::new(x, y)));
        let cells: Vec<Cell> = eighth.flat_map(|cell| Mirror::all().map(move |mirror| mirror.apply(cell))).collect();
        let mut grid = Grid {
            rules: *rules,
            escape,
            radius,
            squares: Vec::new(),
            mirrors: symmetries(rules),
            numbers: Set::empty(cells.len().div_ceil(64)),
            everything: Set::empty(0),
            floods: AtomicUsize::new(0),
            rim_words: cells.iter().filter(|cell| cell.radius() >= escape).count().div_ceil(64),
        };
        grid.squares = cells.iter().map(|&cell| grid.square(cell)).collect();
        for cell in cells {
            let id = grid.number(cell);
            grid.numbers.insert(id, 1 << (id % 64));
        }
        grid.everything = grid.set(grid.ids());
        grid.link();
        grid
    }

    fn square(&self, cell: Cell) -> Square {
        let mut images = [0; 8];
        for mirror in Mirror::all() {
            images[usize::from(mirror.number())] = self.number(mirror.apply(cell));
        }
        let to_home = self.mirrors.iter().copied().min_by_key(|mirror| images[usize::from(mirror.number())]);
        let (first_bit, byte) = self.place(cell);
        Square {
            cell,
            bits: u64::from(byte) << (first_bit % 64),
            images,
            to_home: to_home.unwrap_or_default(),
            distance: if cell.radius() >= self.escape { 0 } else { FOREVER },
            moves: Vec::new(),
            entries: Vec::new(),
            steps: OnceLock::new(),
        }
    }

    /// Lists her moves, and measures the way to the rim.
    fn link(&mut self) {
        let (rim, inside): (Vec<Id>, Vec<Id>) = self.ids().partition(|&id| self[id].distance == 0);
        for from in inside {
            let mut moves: Vec<Id> = jumps(&self.rules, self[from].cell).map(|to| self.number(to)).collect();
            moves.sort_unstable();
            for &to in &moves {
                self.squares[usize::from(to)].entries.push(from);
            }
            self.squares[usize::from(from)].moves = moves;
        }
        let distances = self.flood(rim, |square| &square.entries);
        for (square, distance) in self.squares.iter_mut().zip(distances) {
            square.distance = distance;
        }
    }

    fn flood(&self, starts: Vec<Id>, onward: impl Fn(&Square) -> &[Id]) -> Vec<Time> {
        let mut steps = vec![FOREVER; self.len()];
        starts.iter().for_each(|&start| steps[usize::from(start)] = 0);
        let mut queue = VecDeque::from(starts);
        while let Some(from) = queue.pop_front() {
            for &to in onward(&self[from]) {
                if steps[usize::from(to)] == FOREVER {
                    steps[usize::from(to)] = steps[usize::from(from)] + 1;
                    queue.push_back(to);
                }
            }
        }
        steps
    }

    /// The first bit of a cell's byte, and which bits of that byte are the cell's.
    fn place(&self, cell: Cell) -> (Id, u8) {
        let (x, y) = (cell.x.abs().max(cell.y.abs()), cell.x.abs().min(cell.y.abs()));
        let outermost = (self.radius * (self.radius + 3) / 2) as i32;
        let nth = outermost - (x * (x + 1) / 2 + y);
        let mirrors = Mirror::all().filter(|mirror| mirror.apply(Cell::new(x, y)) == cell);
        (nth as Id * 8, mirrors.map(|mirror| 1 << mirror.number()).sum())
    }

    fn number(&self, cell: Cell) -> Id {
        let (first_bit, byte) = self.place(cell);
        first_bit + byte.trailing_zeros() as Id
    }

    /// A cell's number, unless it is too far out to matter.
    pub(super) fn id(&self, cell: Cell) -> Option<Id> {
        (cell.radius() <= self.radius).then(|| self.number(cell))
    }

    pub(super) fn origin(&self) -> Id {
        self.number(self.rules.origin())
    }

    pub(super) fn cells(&self, ids: impl IntoIterator<Item = Id>) -> Vec<Cell> {
        let mut cells: Vec<Cell> = ids.into_iter().map(|id| self[id].cell).collect();
        cells.sort_unstable();
        cells
    }

    /// One more than the highest number.
    pub(super) fn len(&self) -> usize {
        self.squares.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        self.members(&self.numbers)
    }

    pub(super) fn everything(&self) -> &Set {
        &self.everything
    }

    pub(super) fn members<'a>(&'a self, set: &'a Set) -> impl Iterator<Item = Id> + 'a {
        set.bits_in(&self.numbers)
    }

    pub(super) fn set(&self, ids: impl IntoIterator<Item = Id>) -> Set {
        let mut set = Set::empty(self.numbers.words().len());
        ids.into_iter().for_each(|id| self.insert(&mut set, id));
        set
    }

    pub(super) fn insert(&self, set: &mut Set, id: Id) {
        set.insert(id, self[id].bits);
    }

    pub(super) fn remove(&self, set: &mut Set, id: Id) {
        set.remove(id, self[id].bits);
    }

    pub(super) fn image(&self, id: Id, mirror: Mirror) -> Id {
        self[id].images[usize::from(mirror.number() % 8)]
    }

    /// The cell under which a cell's facts are filed.
    pub(super) fn home(&self, id: Id) -> Id {
        self.image(id, self[id].to_home)
    }

    /// Every mirror that takes a cell to its home. On an axis or a diagonal there can be several.
    pub(super) fn ways_home(&self, id: Id) -> impl Iterator<Item = Mirror> {
        self.mirrors.iter().copied().filter(move |&mirror| self.image(id, mirror) == self.home(id))
    }

    /// Her moves from one cell to each other, by number.
    pub(super) fn steps(&self, from: Id) -> &[Time] {
        self[from].steps.get_or_init(|| {
            self.floods.fetch_add(1, Ordering::Relaxed);
            self.flood(vec![from], |square| &square.moves)
        })
    }

    /// Roughly, in bytes.
    pub(super) fn memory(&self) -> usize {
        let links = 2 * size_of_val(&self[self.origin()].moves[..]);
        self.len() * (size_of::<Square>() + links + self.floods.load(Ordering::Relaxed))
    }
}

impl Index<Id> for Grid {
    type Output = Square;

    fn index(&self, id: Id) -> &Square {
        &self.squares[usize::from(id)]
    }
}

fn jumps(rules: &Rules, from: Cell) -> impl Iterator<Item = Cell> {
    Reach::new(rules, from).cells().filter(move |&to| rules.allows_jump(from, to))
}

/// Only an outward angel's moves depend on where she stands, and every mirror preserves those. So the origin tells.
fn symmetries(rules: &Rules) -> Vec<Mirror> {
    let origin = rules.origin();
    Mirror::all().filter(|mirror| jumps(rules, origin).all(|to| rules.allows_jump(origin, mirror.apply(to)))).collect()
}
