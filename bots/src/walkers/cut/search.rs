//! The search for room in the flow: a flood fill that takes a whole stretch of a column at a time, so that its
//! cost follows the number of runs that it meets and not the distance that it covers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Cut;
use crate::walkers::grid::{Point, point};
use crate::walkers::runs::{FAR, Runs};

/// The part of a route that lies in one column. The next leg starts beside its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub(super) x: i64,
    pub(super) from: i64,
    pub(super) to: i64,
}

impl Leg {
    /// The first and last side that it crosses, each named by the row to its south.
    pub(super) fn sides(self) -> Option<[i64; 2]> {
        let Leg { from, to, .. } = self;
        (from != to).then_some(if from < to { [from, to - 1] } else { [from - 1, to] })
    }
}

/// All that a failed search reached. Nothing can flow out of it, so it is wall.
pub(super) struct Pocket(Vec<Stretch>);

impl Pocket {
    pub(super) fn add_to(self, wall: &mut Runs) {
        for stretch in self.0 {
            wall.add(stretch.entry.x, stretch.rows, 1);
        }
    }
}

/// The rows of a column that can be reached from one of its cells.
#[derive(Clone, Copy)]
struct Stretch {
    entry: Point,
    rows: [i64; 2],
    parent: Option<usize>,
}

/// Rows of a column that lie beside a stretch and are yet to be tried, from the first towards the second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shore {
    x: i64,
    rows: [i64; 2],
    parent: usize,
}

pub(super) struct Search<'a> {
    cut: &'a Cut,
    wall: &'a Runs,
    stretches: Vec<Stretch>,
    seen: Runs,
    /// The nearest to the walker comes first.
    shores: BinaryHeap<Reverse<([i64; 2], Shore)>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(cut: &'a Cut, wall: &'a Runs) -> Search<'a> {
        Search { cut, wall, stretches: Vec::new(), seen: Runs::default(), shores: BinaryHeap::new() }
    }

    /// A route with room all the way from `start` to a demand or to infinity.
    pub(super) fn run(&mut self, start: Point) -> Result<Vec<Leg>, Pocket> {
        let known = start.x < 0 || self.wall.get(start) > 0;
        let mut next = (!known).then_some((start, None));
        while let Some((entry, parent)) = next {
            let mut rows = [-FAR, FAR];
            for end in &mut rows {
                let drains;
                (*end, drains) = self.slide(entry, *end);
                if drains {
                    return Ok(self.route(Leg { x: entry.x, from: entry.y, to: *end }, parent));
                }
            }
            self.reach(Stretch { entry, rows, parent });
            next = self.next_entry();
        }
        Err(Pocket(self.stretches.clone()))
    }

    /// How many stretches it has reached.
    pub(super) fn work(&self) -> usize {
        self.stretches.len()
    }

    /// The last row with room from `entry` towards a pole, and whether the flow can end there.
    fn slide(&self, Point { x, y }: Point, pole: i64) -> (i64, bool) {
        let way = pole.signum();
        let free = self.seen.run_end(x, [y, self.wall.run_end(x, [y, pole])]);
        let demand = self.cut.demand.find(x, [y, free], |_, demand| demand > 0);
        let to = demand.unwrap_or(free);
        let is_full = |y, flow| self.cut.room_along(point(x, y), way, flow) == 0;
        match (Leg { x, from: y, to }).sides().and_then(|sides| self.cut.north.find(x, sides, is_full)) {
            Some(side) => (side + i64::from(way < 0), false),
            None => (to, demand.is_some() || to == pole),
        }
    }

    fn reach(&mut self, stretch: Stretch) {
        let (Point { x, y }, [low, high], parent) = (stretch.entry, stretch.rows, self.stretches.len());
        self.seen.add(x, stretch.rows, 1);
        self.stretches.push(stretch);
        for x in [x - 1, x + 1].into_iter().filter(|&x| x >= 0) {
            self.queue(Shore { x, rows: [y, low], parent });
            if y < high {
                self.queue(Shore { x, rows: [y + 1, high], parent });
            }
        }
    }

    fn queue(&mut self, shore: Shore) {
        let walker = self.cut.walker;
        self.shores.push(Reverse(([(shore.x - walker.x).abs(), (shore.rows[0] - walker.y).abs()], shore)));
    }

    /// The next new cell that can be entered sideways, and the stretch from which.
    fn next_entry(&mut self) -> Option<(Point, Option<usize>)> {
        while let Some(Reverse((_, shore))) = self.shores.pop() {
            let Some(y) = self.landing(shore) else { continue };
            // A run of equal flow may be full one way, and then entering it row by row would never end. It is
            // never full both ways, so the rest of this run is tried from its other end.
            let last = shore.rows[1];
            let end = self.cut.north.run_end(shore.x, [y, last]);
            if end != y {
                self.queue(Shore { rows: [end, y], ..shore });
            }
            if end != last {
                self.queue(Shore { rows: [end + (last - end).signum(), last], ..shore });
            }
            return Some((point(shore.x, y), Some(shore.parent)));
        }
        None
    }

    /// The first row of a shore that is neither wall nor seen, and has room to be entered.
    fn landing(&self, Shore { x, rows: [mut y, last], parent }: Shore) -> Option<i64> {
        let from = self.stretches[parent].entry.x;
        let has_room = |y, flow| self.cut.room_across(point(x.min(from), y), x - from, flow) > 0;
        loop {
            let open = self.cut.east.find(x.min(from), [y, last], has_room)?;
            y = self.seen.find(x, [open, last], |_, seen| seen == 0)?;
            y = self.wall.find(x, [y, last], |_, wall| wall == 0)?;
            if y == open {
                return Some(y);
            }
        }
    }

    fn route(&self, last: Leg, mut parent: Option<usize>) -> Vec<Leg> {
        let (mut legs, mut to) = (vec![last], last.from);
        while let Some(stretch) = parent.map(|index| &self.stretches[index]) {
            legs.push(Leg { x: stretch.entry.x, from: stretch.entry.y, to });
            (parent, to) = (stretch.parent, stretch.entry.y);
        }
        legs.reverse();
        legs
    }
}
