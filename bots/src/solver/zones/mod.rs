//! The search for rules that the method of facts does not cover. It is exact, but sees only a few rounds ahead.

mod board;
mod search;

use angel_protocol::{Cell, Position, Side};

use super::budget::{Budget, Stop};
use super::{LeastRounds, MoveValue, MoveValues, Value};
use crate::board::{close_in, last_resort, some_moves};
pub(crate) use board::Board;
use search::{Proof, Search};

/// How many plies are valued, of a great reach.
const MOST_PLIES: u64 = 64;
const LONGEST_LINE: usize = 40;

/// What a search found out about a position.
pub(crate) enum Finding {
    /// With the number of her moves within which the game ends so.
    Decided(Value, u32),
    /// It gave up. The side to move holds out for so many rounds by the ply, if one is given.
    Open(Stop, Option<(Cell, u32)>),
}

/// Searches the position that a board is at.
pub(crate) fn examine(board: &mut Board, budget: &Budget) -> Finding {
    // The search lets him waste a ply for free, which his first in a plane is not.
    if board.must_open_a_plane() {
        return Finding::Open(Stop::Work, None);
    }
    let mut holding_out = None;
    let decided = decide(&mut Search::new(board, budget), &mut holding_out);
    match decided {
        Ok((proof, rounds)) => Finding::Decided(value_of(board, proof, rounds), rounds),
        Err(stop) => Finding::Open(stop, holding_out),
    }
}

/// Some wins are quick and others come only with the last round. So a search for each side's quick wins and one of
/// the whole game take turns, with more work each time.
fn decide(search: &mut Search, holding_out: &mut Option<(Cell, u32)>) -> Result<(Proof, u32), Stop> {
    let all = search.board.rounds_left();
    let mover = search.board.turn();
    let mut attacks = vec![(Side::Devil, 1)];
    if search.board.rules.escape.is_some() {
        attacks.push((Side::Angel, 1));
    }
    for work in (10..u64::BITS).map(|bits| 1 << bits) {
        for (attacker, rounds) in &mut attacks {
            while *rounds < all
                && let Some(proof) = search.solve(*attacker, *rounds, work)?
            {
                if proof.side() == *attacker {
                    return Ok((proof, *rounds));
                }
                if *attacker != mover {
                    *holding_out = proof.by.map(|id| (search.board.cell(id), *rounds));
                }
                *rounds += 1;
            }
        }
        if let Some(proof) = search.solve(Side::Devil, all, work)? {
            return Ok((proof, all));
        }
    }
    Err(Stop::Work)
}

fn value_of(board: &Board, proof: Proof, rounds: u32) -> Value {
    let winner = proof.side();
    let by = proof.by.map(|id| board.cell(id));
    match proof.zone {
        Some(zone) => {
            Value { winner, by, cells: zone.iter().map(|&id| board.cell(id)).collect(), rounds: Some(rounds) }
        }
        None => Value { winner, by, cells: Vec::from_iter(by), rounds: Some(board.rounds_left()) },
    }
}

fn board_at(position: &Position) -> Board {
    let mut board = Board::new(position);
    board.seek(position.ply());
    board
}

pub(super) fn value(position: &Position, budget: &Budget) -> Result<Value, Stop> {
    if let Some(winner) = position.outcome().and_then(|outcome| outcome.winner) {
        return Ok(Value { winner, by: None, cells: Vec::new(), rounds: Some(0) });
    }
    budget.spend(8 * u64::from(position.ply()))?;
    match examine(&mut board_at(position), budget) {
        Finding::Decided(value, _) => Ok(value),
        Finding::Open(stop, _) => Err(stop),
    }
}

/// The winner's plies from the search, against plain ones of the loser's.
pub(super) fn line(position: &Position, winner: Side, budget: &Budget) -> Vec<Cell> {
    let mut position = position.clone();
    let mut line = Vec::new();
    while let Some(side) = position.turn()
        && line.len() < LONGEST_LINE
    {
        let Ok(value) = value(&position, budget) else { break };
        if value.winner != winner {
            // A plain block has used up a plane that he needed.
            line.pop();
            break;
        }
        let plain = || if side == Side::Devil { close_in(&position) } else { last_resort(&position) };
        let cell = value.by.unwrap_or_else(plain);
        position.play(cell).expect("the board's plies are the referee's");
        line.push(cell);
    }
    line
}

/// Only as far as the rules' own rounds.
pub(super) fn least_rounds(position: &Position, budget: &Budget) -> Option<LeastRounds> {
    position.rules().escape?;
    let mut board = board_at(position);
    let mut least = LeastRounds { rounds: None, more_than: 0, never: false };
    if board.must_open_a_plane() {
        return Some(least);
    }
    let mut search = Search::new(&mut board, budget);
    for rounds in 1..=position.rounds_left() {
        let Ok(Some(proof)) = search.solve(Side::Angel, rounds, u64::MAX) else { break };
        if proof.side() == Side::Angel {
            least.rounds = Some(rounds);
            break;
        }
        least.more_than = rounds;
    }
    Some(least)
}

/// Values the plies within her reach, which share the budget evenly.
pub(super) fn move_values(position: &Position, budget: &Budget) -> MoveValues {
    let mut plies = some_moves(position, MOST_PLIES);
    plies.retain(|&cell| position.check(cell).is_ok());
    let mut each = Vec::new();
    for (nth, &at) in plies.iter().enumerate() {
        let share = budget.part(budget.left() / (plies.len() - nth) as u64);
        let mut next = position.clone();
        let winner = next.play(at).ok().and_then(|()| value(&next, &share).ok()).map(|value| value.winner);
        each.push(MoveValue { at, winner });
    }
    MoveValues { each, others: None }
}
