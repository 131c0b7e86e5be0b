//! The players for any rules. They prove nothing: they weigh the position and play what looks best.
//!
//! Where the way to the rim is short enough to search, both use the danger of [`rim`]. Everywhere else
//! they count her [`paths`] a few moves ahead.

mod angel;
mod devil;
mod paths;
mod rim;
#[cfg(test)]
mod tests;

use angel_protocol::{Cell, Position, Side};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::Bot;
use crate::board::some_moves;
use angel::Angel;
use devil::Devil;

pub(crate) const SHARP_ANGEL: Bot = Bot {
    name: "sharp-angel",
    side: Side::Angel,
    description: "Looks three moves ahead for the stretch of the rim that is hardest to close. \
                  With no rim in sight she takes the most open way out.",
    source: "A heuristic of this project.",
    preset: "king",
    guarantee: None,
    sketches: false,
    level: None,
    needs_space: false,
    needs: |_| None,
    start: |_, seed| Box::new(Angel { seed, depth: 3, slips: 0.0 }),
};

pub(crate) const CASUAL_ANGEL: Bot = Bot {
    name: "casual-angel",
    description: "Makes for the open rim, but looks only one move ahead and often wanders. A good first opponent.",
    start: |_, seed| Box::new(Angel { seed, depth: 1, slips: 0.5 }),
    ..SHARP_ANGEL
};

pub(crate) const SHARP_DEVIL: Bot = Bot {
    name: "sharp-devil",
    side: Side::Devil,
    description: "Thins the rim ahead of the angel, corners first, and closes it as she arrives. \
                  With no rim to hold he blocks her likeliest paths.",
    start: |_, seed| Box::new(Devil { seed, slips: 0.0 }),
    ..SHARP_ANGEL
};

pub(crate) const CASUAL_DEVIL: Bot = Bot {
    name: "casual-devil",
    description: "Builds at the rim, but is often tempted to block right beside the angel. A good first opponent.",
    start: |_, seed| Box::new(Devil { seed, slips: 0.4 }),
    ..SHARP_DEVIL
};

/// A reach of up to this many cells is searched whole for a ply that ends the game.
const WHOLE_REACH: u64 = 4096;

/// The moves with which she would escape at once.
fn exits(position: &Position) -> Vec<Cell> {
    let rules = position.rules();
    match rules.escape {
        Some(escape) if position.angel().radius() + rules.max_power() >= escape => {
            some_moves(position, WHOLE_REACH).into_iter().filter(|cell| cell.radius() >= escape).collect()
        }
        _ => Vec::new(),
    }
}

/// The cell of the highest score above zero. The scores are shaken a little, so that games differ.
fn best(scores: impl IntoIterator<Item = (Cell, f64)>, dice: &mut impl Rng) -> Option<Cell> {
    let shaken = scores.into_iter().map(|(cell, score)| (cell, score * dice.random_range(0.92..1.08)));
    shaken.filter(|&(_, score)| score > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, _)| cell)
}

/// With chance `slips`, a careless ply for either side: any cell that she could move to.
fn slip(position: &Position, slips: f64, dice: &mut impl Rng) -> Option<Cell> {
    let cell = dice.random_bool(slips).then(|| some_moves(position, 32).choose(dice).copied())??;
    // A whole plane is too much to lose by a slip.
    let spends_plane = position.turn() == Some(Side::Devil) && paths::opens_plane(position, cell);
    (position.check(cell).is_ok() && !spends_plane).then_some(cell)
}
