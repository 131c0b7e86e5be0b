//! The wall bent into a ring, for an angel who must always fly away from the origin.
//!
//! The *pen* is a polygon with a corner in each direction in which she can move, so that no edge runs along a move
//! of hers and she cannot slide along it. The ring is the cells outside the pen that she can land on from inside,
//! numbered anticlockwise from the east. Both are the same after a quarter turn, so only one quarter is stored.

use std::cmp::{Ordering, Reverse};

use angel_protocol::Cell;

use super::sizes::RingSize;
use super::stages::{Barrier, Cone, Stages};
use crate::board::{around, cells_between, squared_distance};

const ORIGIN: Cell = Cell::new(0, 0);

pub(super) struct Ring {
    size: RingSize,
    /// The pen's corners in the first quarter, from the east to the north.
    corners: Vec<Cell>,
    /// The ring's cells in the first quarter, in order.
    quarter: Vec<Cell>,
    /// For each cell of the first quarter that is in the pen: its bearing, and the offsets of its cone's ends.
    cones: Vec<Option<[i16; 3]>>,
}

impl Ring {
    pub(super) fn new(size: RingSize) -> Ring {
        let radius = size.radius as i32;
        let cones = vec![None; (radius as usize + 1).pow(2)];
        let mut ring = Ring { size, corners: corners(size), quarter: Vec::new(), cones };
        let square = cells_between(ORIGIN, Cell::new(radius, radius));
        let mut pen: Vec<_> = square.filter(|&cell| fold(cell).0 == 0 && ring.encloses(cell)).collect();
        for &cell in &pen {
            let index = ring.index(cell);
            ring.cones[index] = Some([0; 3]);
        }

        let landings = pen.iter().flat_map(|&cell| ring.moves(cell)).map(|to| fold(to).1);
        let mut quarter: Vec<_> = landings.filter(|&to| ring.entry(to).is_none()).collect();
        quarter.sort_unstable_by(|&a, &b| by_angle(a, b));
        quarter.dedup();
        ring.quarter = quarter;

        // A cell's cone is made of the cones of her moves from it, which are all farther out.
        pen.sort_unstable_by_key(|&cell| Reverse(squared_distance(cell, ORIGIN)));
        for cell in pen {
            let index = ring.index(cell);
            ring.cones[index] = Some(ring.gather(cell));
        }
        ring
    }

    /// Her moves from a cell, on an empty board.
    pub(super) fn moves(&self, from: Cell) -> impl Iterator<Item = Cell> + use<> {
        let distance = squared_distance(from, ORIGIN);
        around(from, self.size.power as i32).filter(move |&to| squared_distance(to, ORIGIN) > distance)
    }

    /// The number of the first cell of the ring that is not before this cell.
    #[cfg(test)]
    pub(super) fn bearing(&self, cell: Cell) -> i64 {
        self.look_up(cell).bearing
    }

    /// How many cells it has.
    pub(super) fn length(&self) -> i64 {
        4 * self.quarter.len() as i64
    }

    /// The bytes of its table.
    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.cones[..])
    }

    /// How many numbers it has: a multiple of the period, so that the stages join up.
    fn lap(&self) -> i64 {
        (self.length() as u64).next_multiple_of(self.size.period.into()) as i64
    }

    /// Whether a cell of the first quarter is strictly inside the pen.
    fn encloses(&self, cell: Cell) -> bool {
        let passed = self.corners.partition_point(|&corner| cross(corner, cell) >= 0);
        let Some(&[from, to]) = self.corners.get(passed - 1..=passed) else { return cell == ORIGIN };
        cross(from, to) + cross(to, cell) + cross(cell, from) > 0
    }

    fn index(&self, cell: Cell) -> usize {
        cell.y as usize * (self.size.radius as usize + 1) + cell.x as usize
    }

    fn entry(&self, cell: Cell) -> Option<[i16; 3]> {
        if cell.radius() > self.size.radius { None } else { self.cones[self.index(cell)] }
    }

    /// The bearing of a cell of the first quarter, found without the table.
    fn search(&self, cell: Cell) -> i64 {
        self.quarter.partition_point(|&other| by_angle(other, cell).is_lt()) as i64
    }

    /// A cone whose offsets count cells, not numbers. Outside the pen it is just the bearing.
    fn look_up(&self, cell: Cell) -> Cone {
        let (turns, cell) = fold(cell);
        let [bearing, low, high] = match self.entry(cell) {
            Some(entry) => entry.map(i64::from),
            None => [self.search(cell), 0, 0],
        };
        Cone { bearing: (bearing + turns * self.quarter.len() as i64) % self.length(), low, high }
    }

    /// The table's entry for a cell, from those of her moves.
    fn gather(&self, cell: Cell) -> [i16; 3] {
        let (bearing, half) = (self.search(cell), self.length() / 2);
        let (mut low, mut high) = (0, 0);
        for next in self.moves(cell).map(|to| self.look_up(to)) {
            let offset = short_way(next.bearing - bearing, self.length());
            low = low.min(offset + next.low);
            high = high.max(offset + next.high);
        }
        let is_whole_ring = low <= -half || high >= half;
        let entry = if is_whole_ring { [bearing, -half, half] } else { [bearing, low, high] };
        entry.map(|number| i16::try_from(number).expect("no ring has 65,536 cells"))
    }

    /// The pen's edge, as a closed line.
    pub(super) fn outline(&self) -> Vec<[f64; 2]> {
        let corners = (0..4).flat_map(|turns| self.corners.iter().map(move |&corner| rotate(corner, turns)));
        corners.map(|corner| [corner.x.into(), corner.y.into()]).collect()
    }
}

impl Barrier for Ring {
    fn stages(&self) -> Stages {
        Stages { period: self.size.period.into(), count: self.size.period.into() }
    }

    fn cone(&self, angel: Cell) -> Option<Cone> {
        self.entry(fold(angel).1)?;
        let (length, lap) = (self.length(), self.lap());
        let Cone { bearing, mut low, mut high } = self.look_up(angel);
        if high == length / 2 {
            return Some(Cone { bearing, low: lap / 2 - lap + 1, high: lap / 2 });
        }
        // The numbers that have no cell lie between the last cell and the first.
        if bearing + low < 0 {
            low -= lap - length;
        }
        if bearing + high >= length {
            high += lap - length;
        }
        Some(Cone { bearing, low, high })
    }

    fn offset(&self, from: i64, to: i64) -> i64 {
        short_way(to - from, self.lap())
    }

    fn cell(&self, _stage: i64, number: i64) -> Option<Cell> {
        let (number, quarter) = (number.rem_euclid(self.lap()), self.quarter.len() as i64);
        (number < self.length()).then(|| rotate(self.quarter[(number % quarter) as usize], number / quarter))
    }
}

/// In each direction of the first quarter in which she can move, the last cell within the radius.
fn corners(size: RingSize) -> Vec<Cell> {
    let power = size.power as i32;
    let mut steps: Vec<_> = cells_between(ORIGIN, Cell::new(power, power)).filter(|&step| step != ORIGIN).collect();
    steps.sort_unstable_by(|&a, &b| by_angle(a, b));
    steps.dedup_by(|longer, shortest| cross(*longer, *shortest) == 0);
    let stretch = |step: Cell| {
        let times = (u64::from(size.radius).pow(2) / squared_distance(step, ORIGIN)).isqrt() as i32;
        Cell::new(times * step.x, times * step.y)
    };
    steps.into_iter().map(stretch).collect()
}

/// The cell with x > 0 and y ≥ 0 that some quarter turns take to this one, and those turns. The origin stays.
fn fold(cell: Cell) -> (i64, Cell) {
    let turns = match (cell.x.signum(), cell.y.signum()) {
        (-1 | 0, 1) => 1,
        (-1, -1 | 0) => 2,
        (0 | 1, -1) => 3,
        _ => 0,
    };
    (turns, rotate(cell, 4 - turns))
}

/// By quarter turns, anticlockwise.
fn rotate(Cell { x, y, .. }: Cell, turns: i64) -> Cell {
    match turns % 4 {
        0 => Cell::new(x, y),
        1 => Cell::new(-y, x),
        2 => Cell::new(-x, -y),
        _ => Cell::new(y, -x),
    }
}

/// Positive if `b` lies anticlockwise of `a`.
fn cross(a: Cell, b: Cell) -> i64 {
    i64::from(a.x) * i64::from(b.y) - i64::from(a.y) * i64::from(b.x)
}

/// The order of the first quarter: anticlockwise, and then outwards.
fn by_angle(a: Cell, b: Cell) -> Ordering {
    cross(b, a).cmp(&0).then_with(|| a.radius().cmp(&b.radius()))
}

/// The offset of least size that equals this one on a circle.
fn short_way(offset: i64, lap: i64) -> i64 {
    lap / 2 - (lap / 2 - offset).rem_euclid(lap)
}
