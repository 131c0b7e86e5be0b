//! How near the angel came to escaping, which tells apart two matches of equal length.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cell, Position, Rules, Side};

/// Exits are counted within each number of her moves up to this.
const SIGHT: u32 = 4;
/// Only so many of her last turns count, which bounds the work for a long match.
const TURNS: u32 = 50;

/// The open exits that the angel had in sight, summed over her turns. More is nearer to an escape.
///
/// An exit is a free cell at the escape distance, or less than a jump beyond it. Under rules with no escape distance
/// every free cell is one, so the sum measures the room that she kept. Her distance from the origin would be simpler,
/// but that rewards running at a closed rim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Nearness(pub u64);

impl Nearness {
    /// That of the game which led to a position. Before each of her last 50 moves, it counts the exits within one jump,
    /// two, three and four, as far as she had the moves left. Nothing is taken to be in her way.
    pub fn of(position: &Position) -> Nearness {
        let rules = position.rules();
        let moves = position.moves();
        let furthest = (TURNS + SIGHT) * rules.max_power();
        let matters = |&cell: &Cell| is_exit(rules, cell) && cell.distance(position.angel()) <= furthest;
        let mut blocked: HashSet<Cell> = position.blocked().filter(matters).collect();
        let start = position.setup().map_or(rules.origin(), |setup| setup.angel());
        let mut turns = 0;
        let mut sum = 0;
        for ply in (0..position.ply()).rev() {
            if rules.side_of(ply) == Side::Devil {
                blocked.remove(&moves[ply as usize]);
                continue;
            }
            turns += 1;
            let angel = ply.checked_sub(rules.blocks + 1).map_or(start, |her_last| moves[her_last as usize]);
            for jumps in 1..=SIGHT.min(position.rounds_left() + turns) {
                sum += open_exits(rules, &blocked, angel, jumps);
            }
            if turns == TURNS {
                break;
            }
        }
        Nearness(sum)
    }
}

fn is_exit(rules: &Rules, cell: Cell) -> bool {
    rules.escape.is_none_or(|escape| (escape..escape + rules.max_power()).contains(&cell.radius()))
}

/// The exits within so many jumps of a cell, but for the `blocked` ones.
fn open_exits(rules: &Rules, blocked: &HashSet<Cell>, from: Cell, jumps: u32) -> u64 {
    let sight = rules.reach().map(|power| power * jumps);
    let within = |radius| cells_in_sight(from, sight, radius);
    let exits = match rules.escape {
        Some(escape) => within(escape + rules.max_power() - 1) - within(escape - 1),
        None => within(u32::MAX),
    };
    let is_in_sight = |cell: &&Cell| from.gaps(**cell).into_iter().zip(sight).all(|(gap, most)| gap <= most);
    exits - blocked.iter().filter(is_in_sight).count() as u64
}

/// How many cells of the box that reaches `sight` from its `centre` lie within `radius` of the origin.
fn cells_in_sight(centre: Cell, sight: [u32; 3], radius: u32) -> u64 {
    let along_axis = |(centre, sight): (i32, u32)| {
        let low = (i64::from(centre) - i64::from(sight)).max(-i64::from(radius));
        let high = (i64::from(centre) + i64::from(sight)).min(i64::from(radius));
        u64::try_from(high - low + 1).unwrap_or(0)
    };
    centre.coordinates().into_iter().zip(sight).map(along_axis).product()
}

impl fmt::Display for Nearness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
