//! Openings that leave both sides a chance.
//!
//! A random ply is nearly a wasted one. So a side plays at random while it can afford to, and plays well while the
//! solver proves it lost. That leads from any start towards the line between a won game and a lost one, and stays there.

use angel_protocol::{Cell, Position, Rules, Side};

use crate::general::{SHARP_ANGEL, SHARP_DEVIL};
use crate::random::{any_move, dice};
use crate::solver::WORK_PER_SECOND;
use crate::solver::budget::Budget;
use crate::solver::facts::Prover;
use crate::{Meter, random_opening};

const WORK: u64 = WORK_PER_SECOND / 3;
const WORK_AT_A_PLY: u64 = WORK_PER_SECOND / 15;
/// A forced escape within so many moves is plain for anyone to see.
const PLAIN_ROUNDS: u32 = 3;

/// Up to `plies` plies, the same for the same seed. It stops short of a ply that would end the game. Under rules that
/// the solver does not cover, they are all random.
pub(crate) fn even_opening(rules: &Rules, plies: u32, seed: u64) -> Vec<Cell> {
    let Some(prover) = Prover::new(rules) else { return random_opening(rules, plies, seed) };
    let budget = Budget::of(WORK, &Meter::default());
    let mut position = Position::new(*rules);
    while position.ply() < plies
        && let Some(side) = position.turn()
    {
        let value = prover.value(&prover.situation(&position), &budget.part(WORK_AT_A_PLY));
        let is_lost = value.is_ok_and(|value| value.winner != side);
        let mut cell = any_move(&position, &mut dice(seed, position.ply()));
        if is_lost || gives_game_away(&prover, &position, cell) {
            let sharp = if side == Side::Angel { SHARP_ANGEL } else { SHARP_DEVIL };
            cell = (sharp.start)(rules, seed).choose(&position);
        }
        position.play(cell).expect("a bot's ply is legal");
    }
    if position.outcome().is_some() {
        position.undo();
    }
    position.moves().to_vec()
}

/// Whether a ply leaves the side that makes it plainly lost.
fn gives_game_away(prover: &Prover, position: &Position, cell: Cell) -> bool {
    let rules = position.rules();
    if position.turn() == Some(Side::Angel) {
        let furthest = cell.radius() + (position.rounds_left() - 1) * rules.max_power();
        return rules.escape.is_some_and(|escape| furthest < escape);
    }
    let in_sight = prover.situation_after(&prover.situation(position), cell).within(PLAIN_ROUNDS);
    let budget = Budget::of(WORK_AT_A_PLY / 20, &Meter::default());
    prover.value(&in_sight, &budget).is_ok_and(|value| value.winner == Side::Angel)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::testing::rules;

    /// Whether she is too far from the rim to get there, or has a forced escape in two moves.
    fn is_settled(rules: Rules, opening: &[Cell]) -> bool {
        let position = Position::after(rules, opening).unwrap();
        let prover = Prover::new(&rules).unwrap();
        let soon = prover.value(&prover.situation(&position).within(2), &Budget::of(WORK, &Meter::default()));
        position.angel().radius() + position.rounds_left() < rules.escape.unwrap()
            || soon.unwrap().winner == Side::Angel
    }

    #[test]
    fn where_random_openings_mostly_settle_the_game_these_do_not() {
        let sprint = rules("sprint");
        let even: Vec<_> = (0..20).map(|seed| even_opening(&sprint, 6, seed)).collect();
        assert!(even.iter().all(|opening| opening.len() == 6 && !is_settled(sprint, opening)));
        assert!(HashSet::<_>::from_iter(&even).len() >= 18);
        assert_eq!(even[3], even_opening(&sprint, 6, 3));
        assert!((0..20).filter(|&seed| is_settled(sprint, &random_opening(&sprint, 6, seed))).count() > 10);
    }

    #[test]
    fn an_opening_never_ends_the_game() {
        for game in [r#"{"power":1,"escape":1,"rounds":1}"#, r#"{"power":1,"escape":3,"rounds":5}"#, r#"{"rounds":2}"#]
        {
            for seed in 0..10 {
                let opening = even_opening(&rules(game), 100, seed);
                assert_eq!(Position::after(rules(game), &opening).unwrap().outcome(), None);
            }
        }
    }
}
