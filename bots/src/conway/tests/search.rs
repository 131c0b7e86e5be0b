//! Every angel against every size.
//!
//! His order of cells depends only on her cell, so more blocks never hurt him. The search therefore forgets the
//! blocks that a [`Progress`] cannot describe, and for each cell keeps only the weakest states in which she can
//! come to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use angel_protocol::Cell;

use crate::board::{cells_between, squared_distance};
use crate::conway::fences::Fences;
use crate::conway::ring::Ring;
use crate::conway::sizes::{RINGS, RingSize, WALLS, WallSize};
use crate::conway::stages::{Barrier, Cone, Progress};
use crate::conway::wall::Wall;
use crate::testing::rules;

const ORIGIN: Cell = Cell::new(0, 0);

/// What the search needs to know of the angel who flies at a barrier.
trait Course: Barrier {
    fn flights(&self, from: Cell) -> Vec<Cell>;

    /// The cell that stands for all those that are like this one, after a measure that grows with every move.
    fn key(&self, cell: Cell) -> (u64, Cell);

    /// The stage and the number of a cell of the barrier.
    fn place(&self, cell: Cell) -> (i64, i64);
}

impl Course for Wall {
    fn flights(&self, from: Cell) -> Vec<Cell> {
        let (drift, rise) = (self.size.drift as i32, self.size.rise as i32);
        cells_between(from.offset([-drift, 1, 0]), from.offset([drift, rise, 0])).collect()
    }

    fn key(&self, cell: Cell) -> (u64, Cell) {
        (cell.y as u64, Cell::new(cell.x.rem_euclid(self.size.period as i32), cell.y))
    }

    fn place(&self, cell: Cell) -> (i64, i64) {
        let (row, period) = (cell.y - self.size.distance as i32, self.size.period as i32);
        ((row * period + cell.x.rem_euclid(period)).into(), cell.x.into())
    }
}

impl Course for Ring {
    fn flights(&self, from: Cell) -> Vec<Cell> {
        self.moves(from).collect()
    }

    fn key(&self, cell: Cell) -> (u64, Cell) {
        (squared_distance(cell, ORIGIN), cell)
    }

    fn place(&self, cell: Cell) -> (i64, i64) {
        (self.bearing(cell) % self.stages().period, self.bearing(cell))
    }
}

/// The rounds in which every angel is trapped, or none if one can land on the barrier.
fn rounds_to_trap(course: &impl Course, blocks: u32) -> Option<u32> {
    let stages = course.stages();
    let his_turn = |mut progress: Progress, cone: Cone| {
        for _ in 0..blocks {
            let Some(offset) = stages.next(&mut progress, cone) else { break };
            stages.advance(&mut progress, offset);
        }
        // This passes on from a stage that he has just completed.
        stages.next(&mut progress, cone);
        progress
    };
    let cone = course.cone(ORIGIN).unwrap();
    let mut open = BTreeMap::from([(course.key(ORIGIN), (1, vec![his_turn(stages.begin(0, cone), cone)]))]);
    let mut rounds = 0;
    while let Some(((_, from), (round, states))) = open.pop_first() {
        rounds = rounds.max(round);
        let bearing = course.cone(from).unwrap().bearing;
        for to in course.flights(from) {
            let Some(cone) = course.cone(to) else {
                let (stage, number) = course.place(to);
                assert_eq!(course.cell(stage, number), Some(to));
                let offset = course.offset(bearing, number);
                if states.iter().all(|state| has_blocked(state, stage, offset)) {
                    continue;
                }
                return None;
            };
            let (latest, weakest) = open.entry(course.key(to)).or_default();
            *latest = (round + 1).max(*latest);
            let offset = course.offset(bearing, cone.bearing);
            for &state in &states {
                keep_weakest(weakest, his_turn(stages.follow(state, offset, cone), cone));
            }
        }
    }
    Some(rounds)
}

fn has_blocked(state: &Progress, stage: i64, offset: i64) -> bool {
    stage < state.stage || (stage == state.stage && state.left < offset && offset < state.right)
}

fn keep_weakest(states: &mut Vec<Progress>, state: Progress) {
    let is_within = |a: &Progress, b: &Progress| {
        a.stage < b.stage || (a.stage == b.stage && a.left >= b.left && a.right <= b.right)
    };
    if !states.iter().any(|other| is_within(other, &state)) {
        states.retain(|other| !is_within(&state, other));
        states.push(state);
    }
}

fn wall_holds(size: WallSize) -> bool {
    rounds_to_trap(&Wall { size, base: ORIGIN }, size.blocks).is_some()
}

fn ring_rounds(size: RingSize) -> Option<u32> {
    rounds_to_trap(&Ring::new(size), size.blocks)
}

#[test]
fn each_wall_stops_every_angel_and_one_row_nearer_it_does_not() {
    for size in WALLS {
        assert!(wall_holds(size), "{size:?}");
        assert!(!wall_holds(WallSize { distance: size.distance - 1, ..size }), "{size:?}");
    }
}

#[test]
#[ignore = "searches half a million rows"]
fn at_power_3_one_block_fewer_fails_in_the_longest_match() {
    // Northbound against 2 blocks, and behind fences, at 4 moves a row, against 5.
    assert!(!wall_holds(WallSize::new([3, 3], 2, 1_000_000 / 3)));
    assert!(!wall_holds(WallSize::new([6, 3], 5, 1_000_000 / 6 / 4)));
}

#[test]
fn the_search_confirms_the_formula_wherever_it_is_small() {
    let reaches = (1..=6).flat_map(|drift| (1..=4).map(move |rise| [drift, rise]));
    let sizes = reaches.flat_map(|reach| (1..=12).filter_map(move |blocks| WallSize::argued(reach, blocks)));
    let small: Vec<_> = sizes.filter(|size| size.distance < 1000).collect();
    assert!(small.len() > 150, "{}", small.len());
    for size in small {
        assert!(wall_holds(size), "{size:?}");
    }
    assert_eq!(WallSize::argued([2, 2], 1).unwrap().distance, 26_239);
}

#[test]
fn the_small_rings_trap_every_angel_in_their_rounds() {
    for size in RINGS.into_iter().filter(|size| size.radius <= 200) {
        assert_eq!(ring_rounds(size), Some(size.rounds), "{size:?}");
    }
    assert_eq!(ring_rounds(RingSize { radius: 11, ..RINGS[1] }), None);
}

#[test]
#[ignore = "searches 6 million cells"]
fn the_large_rings_trap_every_angel_in_their_rounds() {
    for size in RINGS.into_iter().filter(|size| size.radius > 200) {
        assert_eq!(ring_rounds(size), Some(size.rounds), "{size:?}");
    }
}

/// Every way of sliding along one row.
struct Slides {
    fences: Fences,
    power: i32,
    blocks: usize,
    known: HashMap<(Vec<i32>, BTreeSet<i32>), (u32, u32)>,
}

impl Slides {
    /// The farthest that she can still get from column 0, and her most further slides.
    fn worst(&mut self, visited: &[i32], blocked: &BTreeSet<i32>) -> (u32, u32) {
        // Once both fences are begun, her path matters only through where it has put them.
        let key = (self.fences.columns(visited), blocked.clone());
        let is_settled = visited.len() > (self.power as usize).div_ceil(self.blocks) + 1;
        if is_settled && let Some(&known) = self.known.get(&key) {
            return known;
        }
        let here = visited[visited.len() - 1];
        let (mut farthest, mut slides) = (here.unsigned_abs(), 0);
        for to in (here - self.power..=here + self.power).filter(|&to| to != here && !blocked.contains(&to)) {
            let visited = [visited, &[to]].concat();
            let mut now = blocked.clone();
            for _ in 0..self.blocks {
                let next = self.fences.columns(&visited).into_iter().find(|x| *x != to && !now.contains(x));
                now.extend(next);
            }
            let (far, more) = self.worst(&visited, &now);
            farthest = farthest.max(far);
            slides = slides.max(more + 1);
        }
        if is_settled {
            self.known.insert(key, (farthest, slides));
        }
        (farthest, slides)
    }
}

#[test]
fn the_fences_bound_her_drift_and_her_moves_in_a_row() {
    let quick = (1..=7).flat_map(|power| (power..=2 * power + 1).map(move |blocks| (power, blocks)));
    for (power, blocks) in quick.chain([(2, 1), (3, 2), (4, 3)]) {
        let fences = Fences::new(&rules(&format!(r#"{{"power":{power},"blocks":{blocks}}}"#)));
        let mut slides = Slides { fences, power, blocks: blocks as usize, known: HashMap::new() };
        let (farthest, slides) = slides.worst(&[0], &BTreeSet::new());
        assert!(farthest + power as u32 <= fences.drift(), "power {power}, {blocks} blocks: {farthest}");
        assert!(slides < fences.moves_in_row(), "power {power}, {blocks} blocks: {slides}");
    }
}
