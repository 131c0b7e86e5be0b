//! What the values of a match's positions say about its plies.

use angel_protocol::{Cell, Record, Setup, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seal;
use super::judge::round;
use super::values::Values;

/// Positions in a row that have one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stretch {
    /// It begins with the position before this ply.
    pub from: u32,
    /// It ends with the position before this one.
    pub to: u32,
    /// Who wins them against any defence. Null if that is not known.
    pub winner: Option<Side>,
}

/// A ply that threw away a win.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Mistake {
    /// Its number.
    pub ply: u32,
    /// Who made it.
    pub side: Side,
    /// The cell that was played.
    pub played: Cell,
    /// A cell that would have kept the win.
    pub at: Cell,
    /// Why that works: the cells that her win needs, or the blocks that hold her, `at` among them.
    pub cells: Vec<Cell>,
    /// She would have won within so many moves, or he would have held her for so many.
    pub rounds: u32,
}

/// The closing stretch of a match, in every position of which the winner wins against any defence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Forced {
    /// Who won.
    pub winner: Side,
    /// The stretch begins with the position before this ply.
    pub ply: u32,
    /// Whether it is proved to begin no sooner. False if the work limit was reached.
    pub exact: bool,
    /// What the loser could have played in place of the ply that led to it, if something is proved better.
    pub instead: Option<Alternative>,
}

/// A better ply than the one that was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Alternative {
    /// The ply to replace.
    pub ply: u32,
    /// The cell that was played.
    pub played: Cell,
    /// The better cell.
    pub at: Cell,
    /// Whether it wins the match against any defence.
    pub wins: bool,
    /// It holds out for at least this many of the angel's moves, which the ply that was played does not.
    pub rounds: u32,
}

pub(super) fn stretches(values: &Values) -> Vec<Stretch> {
    let mut from = 0;
    let stretch = |winners: &[Option<Side>]| {
        let stretch = Stretch { from, to: from + winners.len() as u32 - 1, winner: winners[0] };
        from = stretch.to + 1;
        stretch
    };
    values.winners().chunk_by(|a, b| a == b).map(stretch).collect()
}

pub(super) fn mistakes(values: &Values, record: &Record) -> Vec<Mistake> {
    (0..record.moves.len() as u32).filter_map(|ply| mistake(values, record, ply)).collect()
}

fn mistake(values: &Values, record: &Record, ply: u32) -> Option<Mistake> {
    let rules = &record.summary.rules;
    let side = rules.side_of(ply);
    if values.winner(ply) != Some(side) || values.winner(ply + 1) != Some(side.other()) {
        return None;
    }
    let value = values.proof(ply)?;
    let at_start = record.summary.setup.as_ref().and_then(Setup::rounds_left).unwrap_or(rules.rounds);
    let rounds = value.rounds.unwrap_or(u32::MAX).min(at_start - round(rules, ply));
    Some(Mistake { ply, side, played: record.moves[ply as usize], at: value.by?, cells: value.cells.clone(), rounds })
}

/// The last stretch, unless it is won for a side that went on to resign or to run out of time.
pub(super) fn forced(values: &Values, record: &Record, seal: &Seal) -> Option<Forced> {
    let Stretch { from: ply, winner, .. } = stretches(values).pop()?;
    let winner =
        winner.filter(|&winner| record.summary.outcome.is_none_or(|outcome| outcome.winner == Some(winner)))?;
    let Some(before) = ply.checked_sub(1) else { return Some(Forced { winner, ply, exact: true, instead: None }) };
    let exact = values.winner(before).is_some();
    let played = record.moves[before as usize];
    let winning = mistake(values, record, before).map(|Mistake { at, rounds, .. }| (at, rounds));
    // Once she is sealed in, to put off the end is no chance.
    let is_open = seal.ply.is_none_or(|sealed| before < sealed);
    let lasting = if is_open { values.holding_out(before) } else { None };
    let instead = winning.or(lasting).map(|(at, rounds)| Alternative { ply: before, played, at, wins: exact, rounds });
    Some(Forced { winner, ply, exact, instead })
}
