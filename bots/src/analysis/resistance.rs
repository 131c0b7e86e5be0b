//! Where the loser of a match that was lost from the start could have done better.

use angel_protocol::{Cell, Position, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::judge::Judge;
use super::values::Values;
use crate::solver::WORK_PER_SECOND;
use crate::solver::budget::Budget;
use crate::solver::facts::Prover;

/// The most work for the whole search, and for one ply.
const WORK: u64 = WORK_PER_SECOND / 2;
const WORK_FOR_A_PLY: u64 = WORK / 5;
/// Only so many of the last plies are looked at.
const MOST_PLIES: usize = 200;

/// One side never had a win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LostFromStart {
    /// That side.
    pub loser: Side,
    /// Its best chance to do better. Null if none was found.
    pub resistance: Option<Resistance>,
}

/// A ply that loses too, but is proved more stubborn than the one that was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Resistance {
    /// The ply to replace.
    pub ply: u32,
    /// The cell that was played.
    pub played: Cell,
    /// The more stubborn cell.
    pub at: Cell,
    /// Given for the devil, who can make her escape take longer.
    pub rounds: Option<RoundsNeeded>,
    /// Given for the angel. She cannot make the match longer, but she can leave him fewer right answers.
    pub answers: Option<RightAnswers>,
}

/// The fewest moves that she needs to escape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RoundsNeeded {
    /// After the block that was played.
    pub played: u32,
    /// After the more stubborn one.
    pub at: u32,
}

/// How many cells he can block next and still win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RightAnswers {
    /// After the move that was played. Null if any block will do.
    pub played: Option<u32>,
    /// After the more stubborn one.
    pub at: u32,
}

pub(super) fn find(judge: &Judge, values: &Values, budget: &Budget) -> Option<LostFromStart> {
    let winner = values.winner(0).filter(|&first| values.winners().iter().all(|&winner| winner == Some(first)))?;
    let loser = winner.other();
    let budget = budget.part(WORK);
    let mut found = Vec::new();
    if let Some(prover) = &judge.prover {
        let plies = (0..judge.last().ply()).rev().take(MOST_PLIES);
        for ply in plies.filter(|&ply| judge.rules().side_of(ply) == loser) {
            let budget = budget.part(WORK_FOR_A_PLY);
            found.extend(match loser {
                Side::Angel => harder_move(prover, judge.last(), ply, &budget),
                Side::Devil => longer_defence(prover, judge.last(), ply, &budget),
            });
        }
    }
    // Among equals this takes the last, which is the earliest in the match.
    let resistance = found.into_iter().max_by_key(|&(merit, _)| merit).map(|(_, resistance)| resistance);
    Some(LostFromStart { loser, resistance })
}

/// In place of a ply, a block after which she needs more rounds. Its merit is how many more.
fn longer_defence(prover: &Prover, last: &Position, ply: u32, budget: &Budget) -> Option<(i64, Resistance)> {
    let played = last.moves()[ply as usize];
    let (at, longest) = prover.longest_defence(&prover.situation_before(last, ply), budget)?;
    let after = prover.situation_before(last, ply + 1);
    let needed = prover.least_rounds(&after, budget).0.rounds.filter(|&rounds| rounds < longest)?;
    let rounds = Some(RoundsNeeded { played: needed, at: longest });
    Some(((longest - needed).into(), Resistance { ply, played, at, rounds, answers: None }))
}

/// In place of a ply, a move that leaves him fewer right answers. It has more merit if none is obvious.
fn harder_move(prover: &Prover, last: &Position, ply: u32, budget: &Budget) -> Option<(i64, Resistance)> {
    let played = last.moves()[ply as usize];
    let mut options = prover.answers_to_moves(&prover.situation_before(last, ply), budget);
    options.retain(|(_, answers)| answers.is_exact);
    let &(_, easy) = options.iter().find(|&&(cell, _)| cell == played)?;
    let left = (easy.spare == 0).then_some(easy.right);
    options.retain(|(_, answers)| answers.spare == 0 && left.is_none_or(|left| answers.right < left));
    let (at, hard) = options.into_iter().min_by_key(|&(_, answers)| (answers.is_obvious, answers.right))?;
    let merit = -i64::from(hard.right) - if hard.is_obvious { 1000 } else { 0 };
    let answers = Some(RightAnswers { played: left, at: hard.right });
    Some((merit, Resistance { ply, played, at, rounds: None, answers }))
}
