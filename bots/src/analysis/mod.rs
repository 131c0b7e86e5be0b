//! What a match can teach: a pure function of its record.
//!
//! A `ply` here names a position: the one before the ply of that number, after that many plies.
//! Budgets count work and never time, so a record has the same analysis on every run.

mod chart;
mod findings;
mod judge;
mod resistance;
mod seal;
#[cfg(test)]
mod tests;
mod values;

use angel_protocol::{BadRecord, Cell, Position, Record, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::solver::Limits;
use crate::solver::budget::Budget;
use crate::solver::zones::Board;
use crate::{Bot, Declined, Meter};
pub use chart::{Chart, Point};
pub use findings::{Alternative, Forced, Mistake, Stretch};
use judge::Judge;
pub use resistance::{LostFromStart, Resistance, RightAnswers, RoundsNeeded};
pub use seal::Seal;
use values::Values;

/// Where a match was won and lost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Analysis {
    /// The course of the match.
    pub chart: Chart,
    /// Whether, when and where the angel was sealed in.
    pub seal: Seal,
    /// From when the winner could not be stopped, if the search proved that of any position.
    pub forced: Option<Forced>,
    /// Who wins each position with best play, from the first to the last.
    #[serde(default)]
    pub values: Vec<Stretch>,
    /// Each ply that is proved to have thrown away a win, in order.
    #[serde(default)]
    pub mistakes: Vec<Mistake>,
    /// Given if one side is proved to have been lost in every position.
    #[serde(default)]
    pub lost_from_start: Option<LostFromStart>,
}

/// Why a record was not analysed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CannotAnalyze {
    /// It is not a match that could have been played.
    #[error(transparent)]
    BadRecord(#[from] BadRecord),
    /// It is under way, and whoever was asked will not help its players. This library takes any record.
    #[error("the match has not ended; only finished matches are analysed")]
    NotEnded,
    /// Its meter was called off.
    #[error("the analysis was called off")]
    CalledOff,
    /// The match never came to the ply.
    #[error("there is no ply {ply} to play: the match has {plies} plies, which count from 0")]
    #[non_exhaustive]
    NoSuchPly {
        /// The ply asked about.
        ply: u32,
        /// How many the match has.
        plies: u32,
    },
    /// The ply belongs to the side that the bot does not play.
    #[error("ply {ply} is the {turn}'s, but {bot} plays the {}", turn.other())]
    #[non_exhaustive]
    WrongSide {
        /// The ply asked about.
        ply: u32,
        /// Whose it is.
        turn: Side,
        /// The bot's name.
        bot: &'static str,
    },
    /// The bot cannot play the match's rules.
    #[error(transparent)]
    Declined(#[from] Declined),
}

/// Analyses a match, finished or not. This can take about two seconds, so keep it off async threads.
pub fn analyze(record: &Record) -> Result<Analysis, CannotAnalyze> {
    analyze_with(record, &Meter::default())
}

/// [`analyze`], with a way to call it off.
pub fn analyze_with(record: &Record, meter: &Meter) -> Result<Analysis, CannotAnalyze> {
    analyze_within(record, Limits::default(), meter)
}

/// [`analyze_with`], with other limits for the solver.
pub fn analyze_within(record: &Record, limits: Limits, meter: &Meter) -> Result<Analysis, CannotAnalyze> {
    let game = record.replay()?;
    let mut board = Board::new(game.position());
    let chart = chart::draw(&mut board, &record.times);
    let (seal, sealed) = seal::find(&mut board, seal::BUDGET);

    let budget = Budget::new(limits, meter);
    let mut judge = Judge::new(game.position(), board, sealed);
    let values = Values::find(&mut judge, &budget);
    let lost_from_start = resistance::find(&judge, &values, &budget);
    if meter.is_called_off() {
        return Err(CannotAnalyze::CalledOff);
    }

    let mistakes = findings::mistakes(&values, record);
    let forced = findings::forced(&values, record, &seal);
    Ok(Analysis { chart, seal, forced, values: findings::stretches(&values), mistakes, lost_from_start })
}

/// What a bot would play at a ply of a match. Its chance is seeded by the match's id.
pub fn suggest(record: &Record, bot: &Bot, ply: u32) -> Result<Cell, CannotAnalyze> {
    suggest_with(record, bot, ply, &Meter::default())
}

/// [`suggest`], with a way to call it off.
pub fn suggest_with(record: &Record, bot: &Bot, ply: u32, meter: &Meter) -> Result<Cell, CannotAnalyze> {
    let summary = &record.summary;
    let (high, low) = summary.id.as_u64_pair();
    let mut strategy = bot.start_from(&summary.rules, summary.setup.as_ref(), high ^ low, meter.clone())?;
    let past_the_end = || CannotAnalyze::NoSuchPly { ply, plies: record.moves.len() as u32 };
    let moves = record.moves.get(..ply as usize).ok_or_else(past_the_end)?;
    let position = Position::after_setup(summary.rules, summary.setup.as_ref(), moves)?;
    let turn = position.turn().ok_or_else(past_the_end)?;
    if turn != bot.side() {
        return Err(CannotAnalyze::WrongSide { ply, turn, bot: bot.name() });
    }
    let cell = strategy.choose(&position);
    if meter.is_called_off() { Err(CannotAnalyze::CalledOff) } else { Ok(cell) }
}
