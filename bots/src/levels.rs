//! Five opponents for people, between the random bots and the masters.
//!
//! They go wrong as people do: each sees forced play only so many rounds ahead, and beyond that it often follows a
//! newcomer's instinct. She runs for the nearest gap. He blocks that gap, or the cell in front of her.

use angel_protocol::{AngelKind, Cell, Position, Rules, Side};
use rand::Rng;

use crate::board::{around, squared_distance};
use crate::general::{SHARP_ANGEL, SHARP_DEVIL};
use crate::master::{self, new_prover};
use crate::random::dice;
use crate::solver::WORK_PER_SECOND;
use crate::solver::budget::Budget;
use crate::{Bot, Meter, Strategy};

#[derive(Clone, Copy)]
struct Skill {
    /// How many of her moves it sees ahead.
    sight: u32,
    /// The share of its other plies that follow instinct.
    instinct: f64,
    /// By how many cells instinct can misjudge a distance.
    blur: f64,
}

const fn skill(sight: u32, instinct: f64, blur: f64) -> Skill {
    Skill { sight, instinct, blur }
}

/// Chosen so that the levels' results are evenly spaced, which the example `levels` measures.
const ANGEL_SKILLS: [Skill; 5] =
    [skill(1, 1.0, 7.0), skill(1, 1.0, 2.6), skill(3, 0.72, 1.5), skill(4, 0.36, 1.0), skill(5, 0.15, 1.0)];
const DEVIL_SKILLS: [Skill; 5] =
    [skill(1, 1.0, 4.2), skill(2, 0.8, 1.5), skill(4, 0.8, 1.0), skill(5, 0.62, 1.0), skill(6, 0.2, 1.0)];

const WORK: u64 = if cfg!(test) { 20_000 } else { WORK_PER_SECOND / 5 };

pub(crate) const BOTS: &[Bot] = &[
    angel::<1>("level-1-angel", "Drifts towards the rim, and takes an exit when she is beside one."),
    angel::<2>("level-2-angel", "Runs for the nearest gap in the rim, and looks no further."),
    angel::<3>("level-3-angel", "Mostly runs for the nearest gap, but sees a short double threat."),
    angel::<4>("level-4-angel", "Often picks the weakest stretch of the rim, and sees a forced escape coming."),
    angel::<5>("level-5-angel", "Seldom chases a mere gap, and finds long forced escapes."),
    devil::<1>("level-1-devil", "Blocks roughly in her way, and closes an exit when she is beside it."),
    devil::<2>("level-2-devil", "Blocks the nearest gap or the cell in front of her, and sees hardly any further."),
    devil::<3>("level-3-devil", "Mostly chases her, but sees a short double threat."),
    devil::<4>("level-4-devil", "Often builds ahead of her, and sees a forced escape coming."),
    devil::<5>("level-5-devil", "Seldom chases her, and stops long forced escapes."),
];

const fn angel<const LEVEL: usize>(name: &'static str, description: &'static str) -> Bot {
    Bot {
        name,
        description,
        source: "The solver of this project, with a short sight and a newcomer's habits.",
        guarantee: None,
        level: Some(LEVEL as u8),
        start: |rules, seed| Box::new(Level::new(rules, &SHARP_ANGEL, ANGEL_SKILLS[LEVEL - 1], seed)),
        ..master::ANGEL
    }
}

const fn devil<const LEVEL: usize>(name: &'static str, description: &'static str) -> Bot {
    Bot {
        side: Side::Devil,
        start: |rules, seed| Box::new(Level::new(rules, &SHARP_DEVIL, DEVIL_SKILLS[LEVEL - 1], seed)),
        ..angel::<LEVEL>(name, description)
    }
}

struct Level {
    side: Side,
    skill: Skill,
    sharp: Box<dyn Strategy>,
    seed: u64,
    meter: Meter,
}

impl Level {
    fn new(rules: &Rules, sharp: &Bot, skill: Skill, seed: u64) -> Level {
        Level { side: sharp.side, skill, sharp: (sharp.start)(rules, seed), seed, meter: Meter::default() }
    }

    /// The ply that it would make at a glance.
    fn first_thought(&mut self, position: &Position) -> Cell {
        let dice = &mut dice(!self.seed, position.ply());
        let instinct = dice.random_bool(self.skill.instinct).then(|| self.instinct(position, dice)).flatten();
        instinct.unwrap_or_else(|| self.sharp.choose(position))
    }

    fn instinct(&self, position: &Position, dice: &mut impl Rng) -> Option<Cell> {
        let gaps = gaps(position);
        let to_gap = |cell| gaps.iter().map(|&gap| distance(cell, gap)).fold(f64::MAX, f64::min);
        let plies: Vec<(Cell, f64)> = if self.side == Side::Devil && dice.random_bool(0.5) {
            gaps.iter().map(|&gap| (gap, distance(gap, position.angel()))).collect()
        } else {
            position.angel_moves().map(|to| (to, to_gap(to))).collect()
        };
        let judged =
            plies.into_iter().map(|(cell, distance)| (cell, distance + self.skill.blur * dice.random::<f64>()));
        judged.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, _)| cell)
    }

    /// A ply that wins as far as it can see, if its first thought does not.
    fn second_thought(&self, position: &Position, first: Cell) -> Option<Cell> {
        let prover = new_prover(position.rules());
        let budget = Budget::of(WORK, &self.meter);
        let in_sight = prover.situation(position).within(self.skill.sight);
        match self.side {
            Side::Angel => prover.value(&in_sight, &budget).ok()?.by,
            Side::Devil => {
                let after = prover.situation_after(&prover.situation(position), first).within(self.skill.sight);
                prover.value(&after, &budget).ok().filter(|value| value.winner == Side::Angel)?;
                // If nothing holds her, he still puts off what he sees coming.
                let _ = prover.value(&in_sight, &budget);
                prover.block_of_longest_hold(&in_sight)
            }
        }
    }
}

impl Strategy for Level {
    fn choose(&mut self, position: &Position) -> Cell {
        let first = self.first_thought(position);
        self.second_thought(position, first).unwrap_or(first)
    }

    fn obey(&mut self, meter: Meter) {
        self.meter = meter;
    }
}

/// The free cells of the rim's first ring that lie in a direction which she may take.
fn gaps(position: &Position) -> Vec<Cell> {
    let rules = position.rules();
    let escape = rules.escape.unwrap_or(0);
    let is_ahead = |cell| rules.angel == AngelKind::Orthogonal || rules.allows_heading(position.angel(), cell);
    let is_gap = |&cell: &Cell| cell.radius() == escape && !position.is_blocked(cell) && is_ahead(cell);
    around(rules.origin(), escape as i32).filter(is_gap).collect()
}

fn distance(a: Cell, b: Cell) -> f64 {
    (squared_distance(a, b) as f64).sqrt()
}
