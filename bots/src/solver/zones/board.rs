//! A legal match that can be wound back and forth, which the referee's position cannot. Cells are
//! numbered, so that a step costs no hashing.

use std::collections::{BTreeMap, HashMap};

use angel_protocol::{Cell, DevilKind, Position, Rules, Side};

/// A cell's number on one board.
pub(crate) type Id = u32;

pub(crate) struct Board {
    pub(crate) rules: Rules,
    // Players choose these keys, so they get the hasher that cannot be made to collide.
    ids: HashMap<Cell, Id>,
    cells: Vec<Cell>,
    hits: Vec<u32>,
    /// The match as it was played.
    moves: Vec<Id>,
    ply: u32,
    /// Her moves, from the first ply on.
    rounds: u32,
    /// Where the angel has stood, up to where she stands.
    path: Vec<Id>,
    /// The plies in each plane of a devil who is confined to planes.
    planes: BTreeMap<i32, u32>,
}

impl Board {
    /// The match that led to a position, before its first ply.
    pub(crate) fn new(position: &Position) -> Board {
        let (rules, moves, start) = (*position.rules(), position.moves(), position.start());
        let mut board = Board {
            rules,
            ids: HashMap::with_capacity(moves.len()),
            cells: Vec::new(),
            hits: Vec::new(),
            moves: Vec::new(),
            ply: 0,
            rounds: start.rounds_left(),
            path: Vec::new(),
            planes: BTreeMap::new(),
        };
        board.path = vec![board.id(start.angel())];
        for &cell in position.setup().map_or(&[][..], |setup| setup.blocked()) {
            let id = board.id(cell);
            board.hits[id as usize] = rules.hits;
        }
        board.moves = moves.iter().map(|&cell| board.id(cell)).collect();
        board
    }

    pub(crate) fn id(&mut self, cell: Cell) -> Id {
        *self.ids.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            self.hits.push(0);
            self.cells.len() as Id - 1
        })
    }

    pub(crate) fn cell(&self, id: Id) -> Cell {
        self.cells[id as usize]
    }

    /// How many plies the match has.
    pub(crate) fn plies(&self) -> u32 {
        self.moves.len() as u32
    }

    pub(crate) fn ply(&self) -> u32 {
        self.ply
    }

    /// The cell that the match had at a ply.
    pub(crate) fn played(&self, ply: u32) -> Id {
        self.moves[ply as usize]
    }

    /// Goes to the match's position before a ply.
    pub(crate) fn seek(&mut self, ply: u32) {
        while self.ply < ply {
            self.play(Some(self.played(self.ply)));
        }
        while self.ply > ply {
            self.undo(Some(self.played(self.ply - 1)));
        }
    }

    /// Makes a ply, unchecked. `None` stands for a block too far away to matter.
    pub(crate) fn play(&mut self, at: Option<Id>) {
        match (self.turn(), at) {
            (Side::Angel, _) => self.path.extend(at),
            (Side::Devil, Some(id)) => self.hit(id, 1),
            (Side::Devil, None) => {}
        }
        self.ply += 1;
    }

    /// Takes back the last ply, which was `at`.
    pub(crate) fn undo(&mut self, at: Option<Id>) {
        self.ply -= 1;
        match (self.turn(), at) {
            (Side::Angel, _) => self.path.truncate(self.path.len() - 1),
            (Side::Devil, Some(id)) => self.hit(id, -1),
            (Side::Devil, None) => {}
        }
    }

    fn hit(&mut self, id: Id, change: i32) {
        self.hits[id as usize] = self.hits[id as usize].wrapping_add_signed(change);
        if let DevilKind::Planes(_) = self.rules.devil {
            let y = self.cell(id).y;
            let plies = self.planes.entry(y).or_default();
            *plies = plies.wrapping_add_signed(change);
            if *plies == 0 {
                self.planes.remove(&y);
            }
        }
    }

    pub(crate) fn turn(&self) -> Side {
        self.rules.side_of(self.ply)
    }

    /// Where the angel stands.
    pub(crate) fn perch(&self) -> Id {
        self.path[self.path.len() - 1]
    }

    pub(crate) fn angel(&self) -> Cell {
        self.cell(self.perch())
    }

    /// The cells that the angel has left.
    pub(crate) fn trail(&self) -> &[Id] {
        &self.path[..self.path.len() - 1]
    }

    pub(crate) fn rounds_left(&self) -> u32 {
        self.rounds - self.trail().len() as u32
    }

    /// The devil's plies before the angel's next.
    pub(crate) fn blocks_left(&self) -> u32 {
        let turns = self.trail().len() as u32 + u32::from(self.rules.first == Side::Devil);
        turns * self.rules.blocks + self.trail().len() as u32 - self.ply
    }

    /// How many more hits would block a cell.
    pub(crate) fn hits_left(&self, id: Id) -> u32 {
        self.rules.hits - self.hits[id as usize]
    }

    pub(crate) fn is_blocked(&self, cell: Cell) -> bool {
        self.ids.get(&cell).is_some_and(|&id| self.hits_left(id) == 0)
    }

    pub(crate) fn blocked(&self) -> impl Iterator<Item = Cell> {
        (0..self.cells.len() as Id).filter(|&id| self.hits_left(id) == 0).map(|id| self.cell(id))
    }

    /// Whether the devil's next ply must use up a plane, wherever he puts it.
    pub(crate) fn must_open_a_plane(&self) -> bool {
        matches!(self.rules.devil, DevilKind::Planes(_)) && self.planes.is_empty()
    }

    /// Whether the devil may hit a cell that is not blocked. The tests hold this to the referee's word.
    pub(crate) fn may_hit(&self, id: Id) -> bool {
        let cell = self.cell(id);
        id != self.perch()
            && match self.rules.devil {
                DevilKind::Nice => !self.trail().iter().any(|&left| self.rules.within_power(self.cell(left), cell)),
                DevilKind::Gentle => !self.trail().contains(&id),
                DevilKind::Planes(most) => self.planes.len() < most as usize || self.planes.contains_key(&cell.y),
                DevilKind::Free => true,
                _ => true,
            }
    }
}
