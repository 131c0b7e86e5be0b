use std::collections::{HashMap, VecDeque};

use rand::Rng;

use crate::random::dice;
use crate::walkers::cut::{BOTTOMLESS, Cut, Lattice};
use crate::walkers::grid::{Point, point};

const WIDTH: i64 = 11;
const ROWS: std::ops::Range<i64> = -16..36;

/// The wall from its definition: a fresh minimum cut in a box, cell by cell, sharing nothing with [`Cut`].
fn fresh_wall(lattice: Lattice, capacity: i64, worth: impl Fn(Point) -> i64) -> impl Fn(Point) -> bool {
    let index = |at: Point| {
        ((0..WIDTH).contains(&at.x) && ROWS.contains(&at.y)).then(|| ((at.y - ROWS.start) * WIDTH + at.x) as usize)
    };
    let (mut gain, mut links) = (Vec::new(), Vec::new());
    for at in ROWS.flat_map(|y| (0..WIDTH).map(move |x| point(x, y))) {
        let mut steps = vec![point(0, 1), point(0, -1), point(if at.is_even() { -1 } else { 1 }, 0)];
        steps.extend((lattice == Lattice::Squares).then_some(point(-steps[2].x, 0)));
        let neighbours = || steps.iter().map(|&step| at + step);
        let outside = neighbours().filter(|&n| index(n).is_none());
        gain.push(worth(at) + outside.map(|n| if n.x < 0 { capacity } else { -capacity }).sum::<i64>());
        links.push(neighbours().filter_map(index).map(|n| (n, capacity)).collect::<Vec<_>>());
    }
    let path_to_sink = |from: usize, gain: &[i64], links: &[Vec<(usize, i64)>]| {
        let (mut parent, mut queue) = (vec![None; gain.len()], VecDeque::from([from]));
        while let Some(cell) = queue.pop_front() {
            if gain[cell] < 0 {
                return Some(std::iter::successors(Some(cell), |&cell| parent[cell]).collect::<Vec<_>>());
            }
            for &(next, room) in &links[cell] {
                if room > 0 && next != from && parent[next].is_none() {
                    parent[next] = Some(cell);
                    queue.push_back(next);
                }
            }
        }
        None
    };
    for source in 0..gain.len() {
        while gain[source] > 0
            && let Some(path) = path_to_sink(source, &gain, &links)
        {
            gain[source] -= 1;
            gain[path[0]] += 1;
            for pair in path.windows(2) {
                for (from, to, change) in [(pair[1], pair[0], -1), (pair[0], pair[1], 1)] {
                    links[from].iter_mut().find(|link| link.0 == to).unwrap().1 += change;
                }
            }
        }
    }
    move |at| path_to_sink(index(at).unwrap(), &gain, &links).is_none()
}

/// The lattice, capacity, supply and demand of Kloster's, Wästlund's and Bowditch's walls.
const KINDS: [(Lattice, i32, i32, i32); 3] =
    [(Lattice::Squares, 1, 2, 2), (Lattice::Triangles, 1, 1, BOTTOMLESS), (Lattice::Squares, 5, 4, BOTTOMLESS)];

/// A cut and a plain record of what it was told.
struct Ledger {
    cut: Cut,
    supplied: HashMap<Point, i32>,
    trodden: HashMap<Point, i32>,
    demand: i32,
}

impl Ledger {
    fn new(lattice: Lattice, capacity: i32, demand: i32) -> Ledger {
        Ledger { cut: Cut::new(lattice, capacity, demand), supplied: HashMap::new(), trodden: HashMap::new(), demand }
    }

    fn supply(&mut self, at: Point, amount: i32) {
        self.cut.supply(at, amount);
        *self.supplied.entry(at).or_default() += amount;
    }

    fn tread(&mut self, at: Point) {
        if !self.cut.is_wall(at) && self.demand_at(at) < BOTTOMLESS {
            self.cut.tread(at, self.demand);
            *self.trodden.entry(at).or_default() += self.demand;
        }
    }

    fn supply_at(&self, at: Point) -> i32 {
        self.supplied.get(&at).copied().unwrap_or(0)
    }

    fn demand_at(&self, at: Point) -> i32 {
        self.trodden.get(&at).unwrap_or(&0) + if at.x == 0 && at.y <= 0 { self.demand } else { 0 }
    }
}

#[test]
fn the_wall_is_the_largest_minimum_cut() {
    for (lattice, capacity, supply, demand) in KINDS {
        let mut walled = 0;
        for seed in 0..40 {
            let (mut ledger, mut dice) = (Ledger::new(lattice, capacity, demand), dice(seed, 0));
            let (width, height) = (dice.random_range(2..9), dice.random_range(3..20));
            for _ in 0..3 {
                for _ in 0..dice.random_range(1..8) * capacity {
                    let at = point(dice.random_range(0..width), dice.random_range(-3..height));
                    if dice.random_ratio(1, 5 * capacity as u32) { ledger.tread(at) } else { ledger.supply(at, supply) }
                }
                let worth = |at| i64::from(ledger.supply_at(at)) - i64::from(ledger.demand_at(at));
                let (expected, mut is_wall) =
                    (fresh_wall(lattice, capacity.into(), worth), ledger.cut.survey(&crate::Meter::default()));
                for at in (0..WIDTH).flat_map(|x| (-5..22).map(move |y| point(x, y))) {
                    assert_eq!(is_wall(at), expected(at), "{lattice:?}, capacity {capacity}, seed {seed}, {at:?}");
                    walled += u32::from(is_wall(at));
                }
            }
        }
        assert!(walled > 500, "only {walled} cells were wall");
    }
}

#[test]
fn the_flow_certifies_the_cut_among_far_blocks() {
    for (lattice, capacity, supply, demand) in KINDS {
        let (mut ledger, mut dice) = (Ledger::new(lattice, capacity, demand), dice(7, 0));
        for n in 0..400 {
            let row = [-1_000_000_000, 0, 1_000_000, 999_999_000][dice.random_range(0..4)];
            let at = point(dice.random_range(0..4 + n / 4), row + dice.random_range(-6..6));
            if n % 7 == 0 {
                ledger.tread(at)
            } else {
                ledger.supply(at, supply * capacity)
            }
            for centre in [at, point(at.x, 500_000_000), point(at.x / 2, 0)] {
                ledger.cut.audit(centre, |at| ledger.supply_at(at), |at| ledger.demand_at(at));
            }
        }
    }
}
