//! Finding puzzles in a game between two bots who make mistakes, and estimating how hard they are.

use angel_protocol::{BySide, Cell, Position, Preset, Side};
use rand::Rng;

use super::prove::winning_plies;
use super::routes::Routes;
use super::{MOST_WINNING, Puzzle, line, with_rounds};
use crate::board::squared_distance;
use crate::random::dice;
use crate::solver::budget::Budget;
use crate::solver::facts::Prover;
use crate::{Bot, Declined, Meter};

/// The most moves that she has left in a puzzle, by the side to move.
const LONGEST: BySide<u32> = BySide { angel: 9, devil: 12 };
/// A position that takes more work is passed over, so that every puzzle is judged at once.
const WORK: u64 = 1_500_000;

/// The puzzles in the game of a seed, from the last back. They are the same on every machine.
pub fn find(preset: &Preset, seed: u64) -> Result<Vec<Puzzle>, Declined> {
    let positions = play(preset, seed)?;
    let prover = crate::master::new_prover(&preset.rules);
    let mut found = Vec::new();
    for position in positions.iter().rev() {
        let budget = Budget::of(WORK, &Meter::default());
        found.extend(examine(&prover, preset, position, &budget));
        // Earlier positions are harder still.
        if budget.check().is_err() {
            break;
        }
    }
    Ok(found)
}

/// Each position of a game in which a side is to move.
fn play(preset: &Preset, seed: u64) -> Result<Vec<Position>, Declined> {
    let dice = &mut dice(seed, u32::MAX);
    let mut start = |side: Side| {
        let name = format!("level-{}-{side}", dice.random_range(2..=5));
        Bot::named(&name).expect("the levels are in the catalog").start(&preset.rules, dice.random())
    };
    let mut players = BySide { angel: start(Side::Angel)?, devil: start(Side::Devil)? };
    let mut position = Position::new(preset.rules);
    let mut positions = Vec::new();
    while let Some(side) = position.turn() {
        let cell = players[side].choose(&position);
        position.play(cell).expect("a bot plays a legal cell");
        if position.outcome().is_some() || cell.radius() > line::LIMIT as u32 || Routes::new(&position).is_empty() {
            break;
        }
        positions.push(position.clone());
    }
    Ok(positions)
}

/// The puzzle that a position makes, if any.
fn examine(prover: &Prover, preset: &Preset, position: &Position, budget: &Budget) -> Option<Puzzle> {
    let side = position.turn()?;
    let position = match side {
        Side::Angel => without_spare_rounds(prover, position, budget)?,
        Side::Devil if position.rounds_left() <= LONGEST.devil => position.clone(),
        Side::Devil => return None,
    };
    let winning = winning_plies(prover, &position, position.rounds_left(), budget)?;
    if !(1..=MOST_WINNING).contains(&winning.len()) || winning.iter().any(|cell| cell.radius() > line::LIMIT as u32) {
        return None;
    }
    let routes = Routes::new(&position);
    if side == Side::Angel && routes.first_moves().count() < 2 * winning.len() {
        return None;
    }
    let depth = match side {
        Side::Angel => position.rounds_left(),
        Side::Devil => (1..=position.rounds_left())
            .find(|&rounds| winning_plies(prover, &position, rounds, budget).as_ref() == Some(&winning))?,
    };
    if depth < 2 {
        return None;
    }
    let best_looking = prover.plies_by_promise(&prover.situation(&position))[0];
    let guesses = [instinct(&position, &routes)?, best_looking];
    let wrong_guesses = guesses.iter().filter(|guess| !winning.contains(guess)).count();
    Some(Puzzle {
        id: routes.id(),
        preset: preset.name.clone(),
        rules: *position.rules(),
        moves: position.moves().to_vec(),
        rating: rating(&position, depth, wrong_guesses as u32, winning.len() as u32),
        winning,
        lesson: None,
    })
}

/// The same position with only the rounds that she needs, if she escapes soon enough.
fn without_spare_rounds(prover: &Prover, position: &Position, budget: &Budget) -> Option<Position> {
    let situation = prover.situation(position).within(LONGEST.angel);
    prover.value(&situation, budget).ok().filter(|value| value.winner == Side::Angel)?;
    let needed = prover.least_rounds(&situation, budget).0.rounds?;
    let rules = with_rounds(position.rules(), position.rules().rounds - position.rounds_left() + needed)?;
    Position::after(rules, position.moves()).ok()
}

/// What a newcomer plays: he blocks the exit nearest to her, and she flies towards it.
fn instinct(position: &Position, routes: &Routes) -> Option<Cell> {
    let exit = routes.exits().min_by_key(|&exit| (squared_distance(exit, position.angel()), exit))?;
    match position.turn()? {
        Side::Angel => routes.first_moves().min_by_key(|&to| (squared_distance(to, exit), to)),
        Side::Devil => Some(exit),
    }
}

/// `depth` is how many of her moves must be foreseen to tell the winning plies from all others.
fn rating(position: &Position, depth: u32, wrong_guesses: u32, winning: u32) -> u32 {
    let for_power = if position.rules().max_power() > 1 { 150 } else { 0 };
    500 + 160 * depth + 200 * wrong_guesses + for_power - 70 * (winning - 1)
}
