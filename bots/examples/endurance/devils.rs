//! Devils who build far ahead of an angel that walks north. The walkers' unit tests play them too.

use std::collections::VecDeque;
use std::ops::Range;

use angel_protocol::{Cell, Position};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) type Devil = Box<dyn FnMut(&Position) -> Cell>;

pub(crate) fn all(seed: u64) -> Vec<(&'static str, Devil)> {
    vec![
        ("horseshoe 1 wide", horseshoe(1)),
        ("horseshoe 10 wide", horseshoe(10)),
        ("horseshoe 34 wide", horseshoe(34)),
        ("ambush", ambush(seed)),
        ("curl", curl()),
        ("close by", scatter(seed, -3..6, -3..12)),
        ("300 ahead", scatter(seed, -20..60, 0..300)),
        ("up to 10^9 ahead", scatter(seed, -2..6, 1_000_000..900_000_000)),
    ]
}

/// Plays out one plan after another. It skips what is not legal, and wastes a ply when a new plan has nothing.
pub(crate) fn planned(mut next_plan: impl FnMut(&Position) -> Vec<Cell> + 'static) -> Devil {
    let mut plan = VecDeque::new();
    Box::new(move |position| {
        let legal = |plan: &mut VecDeque<Cell>| {
            std::iter::from_fn(|| plan.pop_front()).find(|&cell| position.check(cell).is_ok())
        };
        legal(&mut plan).unwrap_or_else(|| {
            plan = next_plan(position).into();
            legal(&mut plan).unwrap_or(position.rules().cell([-900_000_000, position.ply() as i32, 0]))
        })
    })
}

/// Builds two walls too thick to jump, far ahead on both sides of her lane. If she comes between them he shuts
/// the mouth behind her, then the far end, and fills the box.
pub(crate) fn horseshoe(width: i32) -> Devil {
    enum Stage {
        Idle,
        Open,
        Shut,
    }
    let (mut stage, mut xs, mut ys) = (Stage::Idle, 0..0, 0..0);
    planned(move |position| {
        let (angel, thick) = (position.angel(), position.rules().max_power() as i32);
        let inside = xs.contains(&angel.x) && ys.contains(&angel.y);
        let both_sides = |range: &Range<i32>| [range.start - thick..range.start, range.end..range.end + thick];
        match stage {
            Stage::Idle => {
                let depth = flight(position, 2 * thick * width) + 4 * thick;
                let mouth = angel.y + flight(position, 2 * thick * (depth + 2 * thick)) + 4 * thick;
                (stage, xs, ys) = (Stage::Open, angel.x..angel.x + width, mouth..mouth + depth);
                both_sides(&xs).map(|xs| fill(position, xs, ys.start - thick..ys.end + thick)).concat()
            }
            Stage::Open if angel.y < ys.start => Vec::new(),
            Stage::Open if inside => {
                stage = Stage::Shut;
                both_sides(&ys).map(|ys| fill(position, xs.clone(), ys)).concat()
            }
            Stage::Shut if inside => fill(position, xs.clone(), ys.clone()),
            Stage::Open | Stage::Shut => {
                stage = Stage::Idle;
                Vec::new()
            }
        }
    })
}

/// Draws thin pockets and scribbles in her way, with a few cells one hit short, and finishes those as she passes.
pub(crate) fn ambush(seed: u64) -> Devil {
    let mut dice = Pcg64Mcg::seed_from_u64(seed);
    let mut triggers: Vec<Cell> = Vec::new();
    planned(move |position| {
        let angel = position.angel();
        triggers.retain(|&cell| !position.is_blocked(cell) && cell.y > angel.y - 8);
        if !triggers.is_empty() {
            let sprung = |cell: &&Cell| cell.distance(angel) <= 3 && dice.random_bool(0.5);
            return triggers.iter().find(sprung).into_iter().copied().collect();
        }
        let (mut x, mut y) = (dice.random_range(-1..=2), 0);
        let (width, height) = (dice.random_range(2..=6), dice.random_range(2..=7));
        let mut shape: Vec<_> = (0..=width).flat_map(|u| (0..=height).map(move |v| (u, v))).collect();
        shape.retain(|&(u, v)| u % width == 0 || v % height == 0);
        shape.iter_mut().for_each(|(u, _)| *u += x);
        for _ in 0..dice.random_range(0..=12) {
            (x, y) = (x + dice.random_range(-1..=1), y + dice.random_range(-1..=1));
            shape.push((x, y));
        }
        shape.retain(|&(x, _)| x >= 0);
        shape.sort_unstable();
        shape.dedup();

        let ahead = flight(position, shape.len() as i32) + dice.random_range(-6..=3);
        let mut plan = Vec::new();
        for (x, y) in shape {
            let (cell, short) = (angel.offset([x, y + ahead, 0]), x < 2 && y < 2 || dice.random_bool(0.1));
            plan.extend(vec![cell; (position.rules().hits - u32::from(short)) as usize]);
            triggers.extend(short.then_some(cell));
        }
        plan
    })
}

/// From the start, these blocks turn Kloster's angel east, south and west.
pub(crate) const CURL: [(i32, i32); 12] =
    [(3, 17), (1, 17), (2, 19), (5, 15), (6, 15), (5, 11), (6, 11), (1, 18), (6, 14), (4, 18), (5, 13), (4, 11)];

/// Plays [`CURL`] again and again, from wherever she is, with a rest between.
fn curl() -> Devil {
    planned(|position| match position.ply() % 64 {
        0 => CURL.map(|(x, y)| position.angel().offset([x, y, 0])).to_vec(),
        _ => Vec::new(),
    })
}

/// Blocks cells at random in a rectangle that moves with her.
pub(crate) fn scatter(seed: u64, xs: Range<i32>, ys: Range<i32>) -> Devil {
    let mut dice = Pcg64Mcg::seed_from_u64(seed);
    planned(move |position| {
        let cell = position.angel().offset([dice.random_range(xs.clone()), dice.random_range(ys.clone()), 0]);
        vec![cell; position.rules().hits as usize]
    })
}

/// How far north she can fly while he blocks so many cells.
fn flight(position: &Position, cells: i32) -> i32 {
    let rules = position.rules();
    ((cells as u32 * rules.hits).div_ceil(rules.blocks) * rules.reach()[1]) as i32
}

/// The plies that block a rectangle.
pub(crate) fn fill(position: &Position, xs: Range<i32>, ys: Range<i32>) -> Vec<Cell> {
    let rules = position.rules();
    let cells = ys.flat_map(|y| xs.clone().map(move |x| rules.cell([x, y, 0])));
    cells.flat_map(|cell| std::iter::repeat_n(cell, rules.hits as usize)).collect()
}
