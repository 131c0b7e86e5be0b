//! Plays a walker in a real match, which need not be the game of her theorem.
//!
//! She is led through the plies from the first, so her state is a function of them alone. Whenever the angel
//! landed somewhere other than she would have, because somebody else was playing or because her own move was not
//! legal, she begins a new walk from there.

use std::collections::HashMap;

use angel_protocol::{AngelKind, Cell, Layer, Position, Role, Rules, Side, Sketch};

use super::cut;
use super::grid::{Point, point};
use crate::board::last_resort;
use crate::{Meter, Strategy};

/// A new walk is told of earlier hits within this distance. To tell it of all would make somebody else's long
/// match cost the square of its length.
const MEMORY: i64 = 8;

/// A strategy that starts at the origin of a plane, and expects all her moves to be made.
pub(super) trait Walker: Send + 'static {
    fn new(rules: &Rules) -> Self;

    /// The devil is about to make a ply, in her plane or not.
    fn before_ply(&mut self) {}

    /// A cell has taken `hits` more hits, which the ground already shows.
    fn hit(&mut self, _at: Point, _hits: u32, _ground: &Ground) {}

    /// Makes her move, unless she has lost her way.
    fn fly(&mut self, ground: &Ground) -> Option<Point>;

    fn sketch(&self, ground: &Ground) -> Sketch;

    /// The bytes that she keeps.
    fn memory(&self) -> usize {
        0
    }
}

/// The board in a walker's coordinates. In space it is the level plane in which her walk began.
pub(super) struct Ground {
    origin: Cell,
    hits: HashMap<Cell, u32>,
    hits_to_block: u32,
    /// Says when to stop looking at it.
    pub(super) meter: Meter,
}

impl Ground {
    pub(super) fn is_blocked(&self, at: Point) -> bool {
        self.hits(at) == self.hits_to_block
    }

    /// The wall of a walker who adds nothing to it but the blocks.
    pub(super) fn is_plain_wall(&self, at: Point) -> bool {
        at.x < 0 || self.is_blocked(at)
    }

    /// The cell at a point near her.
    pub(super) fn cell(&self, at: Point) -> Cell {
        self.origin.offset([at.x as i32, at.y as i32, 0])
    }

    fn hits(&self, at: Point) -> u32 {
        self.hits.get(&self.cell(at)).copied().unwrap_or(0)
    }

    fn point(&self, cell: Cell) -> Option<Point> {
        let from = |origin: i32, coordinate: i32| i64::from(coordinate) - i64::from(origin);
        (cell.z == self.origin.z).then(|| point(from(self.origin.x, cell.x), from(self.origin.y, cell.y)))
    }
}

pub(super) struct Pilot<W> {
    pub(super) walker: W,
    ground: Ground,
    /// How many plies she has been led through.
    ply: u32,
    /// The move that she has made for the next ply, if it is hers.
    pub(super) plan: Option<Cell>,
}

/// A walker uses no chance, so that the same blocks always draw the same moves from her.
pub(super) fn start<W: Walker>(rules: &Rules, _seed: u64) -> Box<dyn Strategy> {
    Box::new(Pilot::<W>::new(rules))
}

impl<W: Walker> Pilot<W> {
    pub(super) fn new(rules: &Rules) -> Pilot<W> {
        let ground =
            Ground { origin: rules.origin(), hits: HashMap::new(), hits_to_block: rules.hits, meter: Meter::default() };
        let mut pilot = Pilot { walker: W::new(rules), ground, ply: 0, plan: None };
        pilot.make_plan(rules);
        pilot
    }

    fn catch_up(&mut self, position: &Position) {
        let rules = position.rules();
        for &cell in position.moves().iter().skip(self.ply as usize) {
            if self.ground.meter.is_called_off() {
                return;
            }
            match rules.side_of(self.ply) {
                Side::Devil => self.hit(cell),
                Side::Angel if self.plan == Some(cell) => {}
                Side::Angel => self.begin_again(rules, cell),
            }
            self.ply += 1;
            self.make_plan(rules);
        }
    }

    fn make_plan(&mut self, rules: &Rules) {
        self.plan = match rules.side_of(self.ply) {
            Side::Angel => self.walker.fly(&self.ground).map(|to| self.ground.cell(to)),
            Side::Devil => None,
        };
    }

    fn hit(&mut self, cell: Cell) {
        self.walker.before_ply();
        *self.ground.hits.entry(cell).or_default() += 1;
        if let Some(at) = self.ground.point(cell) {
            self.walker.hit(at, 1, &self.ground);
        }
    }

    fn begin_again(&mut self, rules: &Rules, origin: Cell) {
        self.walker = W::new(rules);
        self.ground.origin = origin;
        for at in Point::ORIGIN.around(MEMORY) {
            match self.ground.hits(at) {
                0 => {}
                hits => self.walker.hit(at, hits, &self.ground),
            }
        }
    }

    fn legal_plan(&self, position: &Position) -> Option<Cell> {
        self.plan.filter(|&cell| position.check(cell).is_ok())
    }
}

impl<W: Walker> Strategy for Pilot<W> {
    fn choose(&mut self, position: &Position) -> Cell {
        self.catch_up(position);
        self.legal_plan(position).unwrap_or_else(|| last_resort(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        self.catch_up(position);
        let mut sketch = self.walker.sketch(&self.ground);
        match self.legal_plan(position) {
            Some(cell) => sketch.layers.push(Layer::cells("Her next move", Role::Urgent, [cell])),
            None if position.turn() == Some(Side::Angel) => {
                sketch.caption =
                    "She cannot follow her wall from here, so she takes any free cell and starts again.".into();
            }
            None => {}
        }
        Some(sketch)
    }

    fn obey(&mut self, meter: Meter) {
        self.ground.meter = meter;
    }

    fn memory(&self) -> usize {
        self.walker.memory()
    }
}

/// Her power along the weaker of x and y.
pub(super) fn plane_power(rules: &Rules) -> u32 {
    let [x, y, _] = rules.reach();
    x.min(y)
}

/// What an angel of power 2 needs.
pub(super) fn needs_power_two(rules: &Rules) -> Option<&'static str> {
    (rules.angel != AngelKind::Free || plane_power(rules) < 2)
        .then_some("a free angel of power 2 or more along x and y")
}

/// What an angel needs who takes single steps in all four directions.
pub(super) fn needs_four_ways(rules: &Rules) -> Option<&'static str> {
    (!matches!(rules.angel, AngelKind::Free | AngelKind::Orthogonal)).then_some("a free or orthogonal angel")
}

/// Whether a walker who keeps to x ≥ 0 and never visits a cell twice is sure to win before the match ends, and
/// while her cut lasts. If she has to escape, she runs out of nearer cells.
pub(super) fn finishes_in_time(rules: &Rules) -> bool {
    let moves = rules.escape.map_or(rules.rounds, |escape| escape.saturating_mul(escape).saturating_mul(2));
    moves <= rules.rounds && cut::lasts(rules.blocks, moves)
}
