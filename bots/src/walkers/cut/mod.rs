//! The wall as a minimum cut, kept up to date as a maximum flow.
//!
//! Among the sets of cells that hold the half-plane x < 0, the wall is the largest with the least cost. Each side
//! of its border costs the `capacity`, each cell inside earns its *supply* (the devil's work there) and costs its
//! *demand* (her having walked there). Supply flows across the sides of cells to a demand or to infinity, and a
//! cell is wall exactly when nothing more could flow away from it. That set is unique, so no choice made here for
//! the sake of speed can change a move. It only grows, so what is once found to be wall is remembered.
//!
//! There is no window: all is stored as runs of rows, and searched a run at a time.

mod search;

use self::search::{Leg, Search};
use super::grid::{Point, point};
use super::runs::{FAR, Runs};
use crate::Meter;

/// A demand that no match can fill.
pub(super) const BOTTOMLESS: i32 = i32::MAX;

/// The runs that a cut may store at first, and how many more for each supply. A devil who sets out to do so can make
/// them grow with the square of his plies, and must not take the machine's memory.
const FIRST_ALLOWANCE: usize = if cfg!(test) { 200_000 } else { 4_000_000 };
const ALLOWANCE_PER_SUPPLY: usize = 32;
const BYTES_PER_RUN: usize = 40;
/// The stretches that her searches may reach between two moves: about a second's worth.
const WORK_PER_MOVE: usize = 400_000;

/// A cut takes in this many supplies whatever they cost, if no more than [`SURE_PER_MOVE`] come between two moves.
/// So under her guarantee no walker gives up. The costliest such devil that we know makes it hold about 40 MB.
const SURE_SUPPLIES: u32 = 1000;
const SURE_PER_MOVE: u32 = 4;

/// Whether a cut is sure to stay whole for so many turns of the devil's.
pub(super) fn lasts(blocks: u32, turns: u32) -> bool {
    blocks <= SURE_PER_MOVE && blocks * turns <= SURE_SUPPLIES
}

/// Which cells share a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lattice {
    Squares,
    /// As squares, but a cell with x + y even has no side to the east.
    Triangles,
}

pub(super) struct Cut {
    lattice: Lattice,
    capacity: i32,
    /// The flow from a cell to its northern neighbour, and to its eastern one, less the first flow. That one is
    /// never stored: it leaves the half-plane, fills every side to the east, and so shows that the half-plane
    /// alone is a cheapest wall.
    north: Runs,
    east: Runs,
    /// What a cell can still take in.
    demand: Runs,
    /// 1 on the cells that are known to be wall.
    wall: Runs,
    /// Searches head for her, where the demand is fresh.
    walker: Point,
    /// The columns west of this one are known to be wall as far north as matters.
    swept: i64,
    /// How many supplies it has taken in: in all, and since her last move.
    supplies: u32,
    recent_supplies: u32,
    /// The stretches that searches have reached since her last move.
    work: usize,
}

impl Cut {
    /// The half-plane, for a walker who has come up its edge to the origin and left `demand` on every cell.
    pub(super) fn new(lattice: Lattice, capacity: i32, demand: i32) -> Cut {
        let [north, east, wall, mut trail] = <[Runs; 4]>::default();
        trail.add(0, [-FAR, 0], demand);
        Cut {
            lattice,
            capacity,
            north,
            east,
            demand: trail,
            wall,
            walker: Point::ORIGIN,
            swept: 0,
            supplies: 0,
            recent_supplies: 0,
            work: 0,
        }
    }

    /// Makes a cell worth `amount` more to the wall.
    pub(super) fn supply(&mut self, at: Point, mut amount: i32) {
        self.recent_supplies += 1;
        if self.is_spent() {
            return;
        }
        self.supplies += 1;
        while amount > 0
            && let Some(route) = self.drain(at)
        {
            amount -= self.push(&route, amount);
        }
    }

    /// Notes that she stands on a cell, which is not wall, and makes it cost the wall `demand` more.
    pub(super) fn tread(&mut self, at: Point, demand: i32) {
        self.demand.add(at.x, [at.y, at.y], demand);
        self.walker = at;
        // Without this, each new row that she asks about would be searched all the way back to x = 0.
        // Each column is asked lower than the last, because among triangles a search climbs as it goes west.
        while self.swept < at.x && self.is_wall(point(self.swept, FAR / 2 - 2 * self.swept)) {
            self.swept += 1;
        }
    }

    pub(super) fn is_wall(&mut self, at: Point) -> bool {
        self.drain(at).is_none()
    }

    /// [`Cut::is_wall`] for an onlooker, who must leave the cut as it is. Once called off, it finds no wall.
    pub(super) fn survey<'a>(&'a self, meter: &Meter) -> impl FnMut(Point) -> bool + use<'a> {
        let meter = meter.clone();
        let mut wall = self.wall.clone();
        move |at| {
            if meter.is_called_off() {
                return false;
            }
            let found = Search::new(self, &wall).run(at);
            found.map_err(|pocket| pocket.add_to(&mut wall)).is_err()
        }
    }

    /// Renews the work for her next move. It returns whether the cut can still be trusted.
    pub(super) fn end_move(&mut self) -> bool {
        let is_whole = !self.is_spent();
        self.work = 0;
        self.recent_supplies = 0;
        is_whole
    }

    pub(super) fn memory(&self) -> usize {
        self.runs() * BYTES_PER_RUN
    }

    /// Whether it has run out of room or of work, and so may have missed some supply.
    fn is_spent(&self) -> bool {
        if self.supplies <= SURE_SUPPLIES && self.recent_supplies <= SURE_PER_MOVE {
            return false;
        }
        self.runs() > FIRST_ALLOWANCE + ALLOWANCE_PER_SUPPLY * self.supplies as usize || self.work > WORK_PER_MOVE
    }

    fn runs(&self) -> usize {
        self.north.len() + self.east.len() + self.demand.len() + self.wall.len()
    }

    /// A route by which more could flow away from a cell. If there is none, the cell is wall.
    fn drain(&mut self, at: Point) -> Option<Vec<Leg>> {
        let mut search = Search::new(self, &self.wall);
        let found = search.run(at);
        self.work += search.work();
        found.map_err(|pocket| pocket.add_to(&mut self.wall)).ok()
    }

    /// Sends as much along a route as fits, up to `most`, and returns how much that was.
    fn push(&mut self, route: &[Leg], most: i32) -> i32 {
        let Some(last) = route.last() else { return most };
        let sink = (last.to.abs() < FAR).then_some(point(last.x, last.to));
        let mut amount = sink.map_or(most, |sink| most.min(self.demand.get(sink)));
        let crossings =
            || route.windows(2).map(|legs| (point(legs[0].x.min(legs[1].x), legs[0].to), legs[1].x - legs[0].x));
        let slides = || route.iter().filter_map(|leg| Some((leg.x, leg.sides()?, (leg.to - leg.from).signum())));
        for (side, way) in crossings() {
            amount = amount.min(self.room_across(side, way, self.east.get(side)));
        }
        for (x, sides, way) in slides() {
            self.north.find(x, sides, |y, flow| {
                amount = amount.min(self.room_along(point(x, y), way, flow));
                false
            });
        }

        for (side, way) in crossings() {
            self.east.add(side.x, [side.y, side.y], way as i32 * amount);
        }
        for (x, [a, b], way) in slides() {
            self.north.add(x, [a.min(b), a.max(b)], way as i32 * amount);
        }
        if let Some(sink) = sink {
            self.demand.add(sink.x, [sink.y, sink.y], -amount);
        }
        amount
    }

    /// What more can cross the northern side of `cell`, northwards (`way` 1) or southwards (-1).
    fn room_along(&self, cell: Point, way: i64, stored: i32) -> i32 {
        let first = if self.has_eastern_side(cell) { 0 } else { self.capacity };
        self.capacity - way as i32 * (first + stored)
    }

    /// What more can cross the eastern side of `cell`, eastwards (`way` 1) or westwards (-1).
    fn room_across(&self, cell: Point, way: i64, stored: i32) -> i32 {
        if self.has_eastern_side(cell) { self.capacity - way as i32 * (self.capacity + stored) } else { 0 }
    }

    fn has_eastern_side(&self, cell: Point) -> bool {
        self.lattice == Lattice::Squares || !cell.is_even()
    }
}

#[cfg(test)]
impl Cut {
    /// Asserts, for the cells near `centre`, what makes the flow a certificate of the cut: no side is overfull,
    /// every side out of the wall is full, and each other cell passes on its supply less what it took in.
    pub(super) fn audit(&self, centre: Point, supply: impl Fn(Point) -> i32, demand: impl Fn(Point) -> i32) {
        let known = |at: Point| at.x < 0 || self.wall.get(at) > 0;
        for at in centre.around(4).filter(|&at| !known(at)) {
            let (south, west) = (at + point(0, -1), at + point(-1, 0));
            let along = |side, way| Some(self.room_along(side, way, self.north.get(side)));
            let across =
                |side, way| self.has_eastern_side(side).then(|| self.room_across(side, way, self.east.get(side)));
            let rooms = [along(at, 1), along(south, -1), across(at, 1), across(west, -1)];
            let mut outflow = 0;
            for (room, neighbour) in rooms.into_iter().zip([at + point(0, 1), south, at + point(1, 0), west]) {
                let Some(flow) = room.map(|room| self.capacity - room) else { continue };
                assert!(flow.abs() <= self.capacity, "overfull at {at:?}");
                assert!(!known(neighbour) || flow == -self.capacity, "slack in the border at {at:?}");
                outflow += flow;
            }
            assert_eq!(outflow, supply(at) - (demand(at) - self.demand.get(at)), "a leak at {at:?}");
        }
    }
}
