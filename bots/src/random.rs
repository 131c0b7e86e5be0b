//! Seeded chance, and the two bots that use nothing else.

use angel_protocol::{Cell, Position, Rules, Side};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Bot, Strategy};

pub(crate) const ANGEL: Bot = Bot {
    name: "random-angel",
    side: Side::Angel,
    description: "Jumps to a legal cell at random.",
    source: "A baseline.",
    preset: "classic",
    guarantee: None,
    sketches: false,
    level: None,
    needs_space: false,
    needs: |_| None,
    start: |_, seed| Box::new(Random { seed }),
};

pub(crate) const DEVIL: Bot = Bot {
    name: "random-devil",
    side: Side::Devil,
    description: "Blocks a legal cell near the angel at random.",
    ..ANGEL
};

struct Random {
    seed: u64,
}

impl Strategy for Random {
    fn choose(&mut self, position: &Position) -> Cell {
        any_move(position, &mut dice(self.seed, position.ply()))
    }
}

/// Up to `plies` random plies, the same for the same seed. It stops short of a ply that would end the game.
pub fn random_opening(rules: &Rules, plies: u32, seed: u64) -> Vec<Cell> {
    random_plies(Position::new(*rules), plies, seed)
}

/// [`random_opening`], from any position in which the game is not over.
pub fn random_plies(mut position: Position, plies: u32, seed: u64) -> Vec<Cell> {
    let mut random = Random { seed };
    let mut opening = Vec::new();
    while opening.len() < plies as usize {
        let cell = random.choose(&position);
        if position.play(cell).is_err() || position.outcome().is_some() {
            break;
        }
        opening.push(cell);
    }
    opening
}

/// The chance for one ply. It does not depend on what was drawn for earlier ones.
pub(crate) fn dice(seed: u64, ply: u32) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed ^ u64::from(ply).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// A random legal cell for the side to move, near the angel.
pub(crate) fn any_move(position: &Position, dice: &mut impl Rng) -> Cell {
    match position.turn() {
        Some(Side::Devil) => any_block(position, dice),
        _ => any_jump(position, dice),
    }
}

fn any_jump(position: &Position, dice: &mut impl Rng) -> Cell {
    let reach = position.reach();
    let legal = |cell: &Cell| position.check_for(Side::Angel, *cell).is_ok();
    // Draws are fair; the walk after them is certain to end when she is nearly trapped.
    let drawn = (0..32).map(|_| reach.cell(dice.random_range(0..reach.size()))).find(legal);
    let start = dice.random();
    drawn.or_else(|| (0..reach.size()).map(|nth| reach.scattered(start, nth)).find(legal)).unwrap_or(position.angel())
}

fn any_block(position: &Position, dice: &mut impl Rng) -> Cell {
    let (rules, angel) = (position.rules(), position.angel());
    let mut spread = rules.max_power() as i32;
    loop {
        for _ in 0..16 {
            let cell = angel.offset([(); 3].map(|()| dice.random_range(-spread..=spread)));
            let in_his_plane = position.planes().min_by_key(|y| y.abs_diff(cell.y)).map(|y| Cell { y, ..cell });
            if let Some(cell) = [cell].into_iter().chain(in_his_plane).find(|&cell| position.check(cell).is_ok()) {
                return cell;
            }
        }
        spread = spread.saturating_mul(2).min(Cell::LIMIT / 2);
    }
}
