use std::collections::{BTreeSet, HashMap};

use crate::trail::Trail;
use crate::{AngelKind, BadRecord, BadSetup, Cell, Code, DevilKind, Outcome, Reach, Reason, Rules, Setup, Side};

/// The board after some plies. It alone decides what is legal, and when the rules end a game.
#[derive(Clone, Debug)]
pub struct Position {
    rules: Rules,
    setup: Option<Setup>,
    moves: Vec<Cell>,
    angel: Cell,
    round: u32,
    /// Users choose these keys, so the hasher must be seeded at random. A list of her moves looks up every one.
    hits: HashMap<Cell, u32, ahash::RandomState>,
    trail: Option<Trail>,
    planes: BTreeSet<i32>,
    /// How many cells of her reach, in its scattered order, are known to be illegal. The search for a legal
    /// move goes on from there, so most plies check one cell and not her whole reach.
    ruled_out: u64,
    outcome: Option<Outcome>,
}

/// Why a cell cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The rules have ended the game.
    #[error("the game is over")]
    GameOver,
    /// The cell is not on a board of this many dimensions.
    #[error("a cell of this board has {0} coordinates, each within ±1,000,000,000")]
    OffBoard(u8),
    /// It is the angel's own cell.
    #[error("the angel is standing on {0}")]
    Occupied(Cell),
    /// It is too far for the angel.
    #[error("{at} is {distance} away{axis}; this angel's power{axis} is {power}", axis = along(*.axis))]
    #[non_exhaustive]
    OutOfReach {
        /// The cell.
        at: Cell,
        /// How far it is.
        distance: u32,
        /// How far she can jump.
        power: u32,
        /// The axis of those two, if her power differs between axes.
        axis: Option<char>,
    },
    /// It is blocked.
    #[error("{0} is blocked")]
    Blocked(Cell),
    /// The mover's restriction forbids it; the text gives the restriction.
    #[error("{0} is not allowed: {1}")]
    AgainstVariant(Cell, &'static str),
}

fn along(axis: Option<char>) -> String {
    axis.map(|axis| format!(" along {axis}")).unwrap_or_default()
}

impl IllegalMove {
    /// The code that a client is sent.
    pub fn code(&self) -> Code {
        match self {
            IllegalMove::GameOver => Code::NotPlaying,
            IllegalMove::OffBoard(_) => Code::OffBoard,
            IllegalMove::Occupied(_) => Code::Occupied,
            IllegalMove::OutOfReach { .. } => Code::OutOfReach,
            IllegalMove::Blocked(_) => Code::Blocked,
            IllegalMove::AgainstVariant(..) => Code::AgainstVariant,
        }
    }
}

impl Position {
    /// The empty board.
    pub fn new(rules: Rules) -> Position {
        Position {
            rules,
            setup: None,
            moves: Vec::new(),
            angel: rules.origin(),
            round: 0,
            hits: HashMap::default(),
            trail: Trail::new(&rules),
            planes: BTreeSet::new(),
            ruled_out: 0,
            outcome: None,
        }
    }

    /// The board of a set-up, or the empty one. Its blocks are nobody's plies: they use up none of the devil's
    /// planes, and may lie where a nice or gentle devil could not have played.
    pub fn set_up(rules: Rules, setup: Option<&Setup>) -> Result<Position, BadSetup> {
        let mut position = Position::new(rules);
        let Some(setup) = setup.filter(|setup| !setup.changes_nothing(&rules)) else { return Ok(position) };
        setup.check(&rules)?;
        position.setup = Some(setup.clone());
        position.angel = setup.angel();
        position.hits = setup.blocked().iter().map(|&cell| (cell, rules.hits)).collect();
        position.round = rules.rounds - setup.rounds_left().unwrap_or(rules.rounds);
        if !position.angel_can_move() {
            return Err(BadSetup(format!("the angel on {} is already trapped", setup.angel())));
        }
        Ok(position)
    }

    /// The board after `moves`, or which of them is illegal.
    pub fn after(rules: Rules, moves: &[Cell]) -> Result<Position, BadRecord> {
        Position::after_setup(rules, None, moves)
    }

    /// The board after `moves` from a set-up, if there is one.
    pub fn after_setup(rules: Rules, setup: Option<&Setup>, moves: &[Cell]) -> Result<Position, BadRecord> {
        let mut position = Position::set_up(rules, setup)?;
        for &cell in moves {
            position.play(cell).map_err(|fault| BadRecord::IllegalPly(position.ply(), fault))?;
        }
        Ok(position)
    }

    /// The board before its first ply.
    pub fn start(&self) -> Position {
        self.before(0)
    }

    /// The board as it was before a ply; as it is, if that ply is yet to be made.
    pub fn before(&self, ply: u32) -> Position {
        let moves = self.moves.get(..ply as usize).unwrap_or(&self.moves);
        Position::after_setup(self.rules, self.setup(), moves).expect("all of this was accepted before")
    }

    /// Plays a cell for the side to move. An illegal one changes nothing.
    pub fn play(&mut self, cell: Cell) -> Result<(), IllegalMove> {
        let side = self.turn().ok_or(IllegalMove::GameOver)?;
        self.check_for(side, cell)?;
        self.moves.push(cell);
        match side {
            Side::Angel => self.move_angel(cell),
            Side::Devil => self.hit(cell),
        }
        self.outcome = self.judge();
        Ok(())
    }

    fn move_angel(&mut self, to: Cell) {
        if let Some(trail) = &mut self.trail {
            trail.leave(self.angel);
        }
        self.angel = to;
        self.round += 1;
        self.ruled_out = 0;
    }

    fn hit(&mut self, cell: Cell) {
        *self.hits.entry(cell).or_default() += 1;
        if let DevilKind::Planes(_) = self.rules.devil {
            self.planes.insert(cell.y);
        }
    }

    /// Takes back the latest ply, if there is one, and returns its cell.
    ///
    /// What a restricted devil may play depends on the whole game, so with one this plays the other plies again.
    pub fn undo(&mut self) -> Option<Cell> {
        let cell = self.moves.pop()?;
        if self.rules.devil != DevilKind::Free {
            *self = self.before(self.ply());
            return Some(cell);
        }
        match self.rules.side_of(self.ply()) {
            Side::Angel => self.move_angel_back(),
            Side::Devil => self.take_back_hit(cell),
        }
        self.ruled_out = 0;
        self.outcome = None;
        Some(cell)
    }

    fn move_angel_back(&mut self) {
        let start = self.setup().map_or(self.rules.origin(), Setup::angel);
        let her_ply_before = self.ply().checked_sub(self.rules.blocks + 1);
        self.angel = her_ply_before.map_or(start, |ply| self.moves[ply as usize]);
        self.round -= 1;
    }

    fn take_back_hit(&mut self, cell: Cell) {
        match self.hits(cell) {
            1 => self.hits.remove(&cell),
            hits => self.hits.insert(cell, hits - 1),
        };
    }

    /// Whether the side to move may play a cell.
    pub fn check(&self, cell: Cell) -> Result<(), IllegalMove> {
        let side = self.turn().ok_or(IllegalMove::GameOver)?;
        self.check_for(side, cell)
    }

    /// Whether a side could play a cell if it were to move.
    // In a loop over her moves, most of this is the same for every cell, and no error need be built.
    #[inline(always)]
    pub fn check_for(&self, side: Side, cell: Cell) -> Result<(), IllegalMove> {
        if cell.z.is_some() != self.angel.z.is_some() || cell.radius() > Cell::LIMIT as u32 {
            return Err(IllegalMove::OffBoard(self.rules.dimensions));
        }
        if cell == self.angel {
            return Err(IllegalMove::Occupied(cell));
        }
        if side == Side::Angel && !self.rules.within_power(self.angel, cell) {
            return Err(self.out_of_reach(cell));
        }
        if self.is_blocked(cell) {
            return Err(IllegalMove::Blocked(cell));
        }
        let restriction = match side {
            Side::Angel => self.angel_restriction(cell),
            Side::Devil => self.devil_restriction(cell),
        };
        match restriction {
            Some(rule) => Err(IllegalMove::AgainstVariant(cell, rule)),
            None => Ok(()),
        }
    }

    #[cold]
    fn out_of_reach(&self, at: Cell) -> IllegalMove {
        let gaps = self.angel.gaps(at);
        let powers = self.rules.reach();
        let worst = (0..3).max_by_key(|&axis| gaps[axis].saturating_sub(powers[axis])).unwrap_or(0);
        let uneven = powers.iter().any(|&power| power != 0 && power != powers[0]);
        let axis = uneven.then_some(['x', 'y', 'z'][worst]);
        IllegalMove::OutOfReach { at, distance: gaps[worst], power: powers[worst], axis }
    }

    /// The angel's restriction in words, if it forbids the cell.
    #[inline]
    fn angel_restriction(&self, cell: Cell) -> Option<&'static str> {
        if self.rules.allows_heading(self.angel, cell) {
            return None;
        }
        match self.rules.angel {
            AngelKind::Free => None,
            AngelKind::Northbound => Some("this angel must always fly north"),
            AngelKind::NeverSouth => Some("this angel may never fly south"),
            AngelKind::Outward => Some("this angel must always fly away from the origin"),
            AngelKind::Orthogonal => Some("this angel flies along one axis at a time"),
        }
    }

    /// The devil's restriction in words, if it forbids the cell.
    fn devil_restriction(&self, cell: Cell) -> Option<&'static str> {
        let spared = || self.trail.as_ref().is_some_and(|trail| trail.covers(cell));
        match self.rules.devil {
            DevilKind::Free => None,
            DevilKind::Nice => spared().then_some("a nice devil spares every cell that the angel could reach earlier"),
            DevilKind::Gentle => spared().then_some("a gentle devil spares every cell that the angel has stood on"),
            DevilKind::Planes(most) => {
                let allowed = self.planes.contains(&cell.y) || self.planes.len() < most as usize;
                if allowed {
                    return None;
                }
                Some("this devil has used all his planes, and must keep to a y that he has already played")
            }
        }
    }

    /// The outcome, if the latest ply has ended the game.
    fn judge(&mut self) -> Option<Outcome> {
        if self.rules.escape.is_some_and(|escape| self.angel.radius() >= escape) {
            return Some(Outcome::won(Side::Angel, Reason::Escaped));
        }
        if self.rounds_left() == 0 {
            return match self.rules.escape {
                Some(_) => Some(Outcome::won(Side::Devil, Reason::Confined)),
                None => Some(Outcome::won(Side::Angel, Reason::Survived)),
            };
        }
        if !self.angel_can_move() {
            return Some(Outcome::won(Side::Devil, Reason::Trapped));
        }
        None
    }

    fn angel_can_move(&mut self) -> bool {
        let reach = self.reach();
        // Each round starts somewhere else, so that no heap of blocks is walked through twice.
        let start = u64::from(self.round).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        while self.ruled_out < reach.size() {
            if self.check_for(Side::Angel, reach.scattered(start, self.ruled_out)).is_ok() {
                return true;
            }
            self.ruled_out += 1;
        }
        false
    }

    /// The rules being played.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// What it started from, unless that was the empty board.
    pub fn setup(&self) -> Option<&Setup> {
        self.setup.as_ref()
    }

    /// The angel, the blocks and the rounds left. A set-up has no cracks or trail, and does not say whose turn it is.
    pub fn to_setup(&self) -> Setup {
        Setup::new(self.angel, self.blocked()).with_rounds_left(self.rounds_left())
    }

    /// Every ply so far. [`Rules::side_of`] tells whose each was.
    pub fn moves(&self) -> &[Cell] {
        &self.moves
    }

    /// The number of the next ply.
    pub fn ply(&self) -> u32 {
        self.moves.len() as u32
    }

    /// The side to move, until the rules end the game.
    pub fn turn(&self) -> Option<Side> {
        if self.outcome.is_some() {
            return None;
        }
        Some(self.rules.side_of(self.ply()))
    }

    /// How the rules ended the game, if they have.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Where the angel stands.
    pub fn angel(&self) -> Cell {
        self.angel
    }

    /// How many moves the angel has yet to make.
    pub fn rounds_left(&self) -> u32 {
        self.rules.rounds - self.round
    }

    /// How many plies the devil makes before the angel's next.
    pub fn blocks_left(&self) -> u32 {
        let blocks = self.rules.blocks;
        // An angel who starts is as if the devil had already had a turn.
        let skipped = if self.rules.first == Side::Angel { blocks } else { 0 };
        let made_this_turn = (self.ply() + skipped) % (blocks + 1);
        blocks - made_this_turn
    }

    /// How often the devil has hit a cell.
    #[inline]
    pub fn hits(&self, cell: Cell) -> u32 {
        self.hits.get(&cell).copied().unwrap_or(0)
    }

    /// Whether a cell has taken all its hits.
    #[inline]
    pub fn is_blocked(&self, cell: Cell) -> bool {
        self.hits(cell) == self.rules.hits
    }

    /// The blocked cells, in an order that differs from run to run.
    pub fn blocked(&self) -> impl Iterator<Item = Cell> {
        self.hits.iter().filter(|&(_, &hits)| hits == self.rules.hits).map(|(&cell, _)| cell)
    }

    /// The cells that are hit but not yet blocked, with their hits, in an order that differs from run to run.
    pub fn cracked(&self) -> impl Iterator<Item = (Cell, u32)> {
        self.hits.iter().filter(|&(_, &hits)| hits < self.rules.hits).map(|(&cell, &hits)| (cell, hits))
    }

    /// The y of each plane that a devil confined to planes has used, rising.
    pub fn planes(&self) -> impl Iterator<Item = i32> {
        self.planes.iter().copied()
    }

    /// The cells among which the angel's moves lie.
    pub fn reach(&self) -> Reach {
        Reach::new(&self.rules, self.angel)
    }

    /// The cells that the angel could move to if it were her turn, found one at a time.
    pub fn angel_moves(&self) -> impl Iterator<Item = Cell> {
        self.reach().cells().filter(|&cell| self.check_for(Side::Angel, cell).is_ok())
    }
}
