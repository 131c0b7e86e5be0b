use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Side;

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome {
    /// Nobody, in an aborted match.
    pub winner: Option<Side>,
    /// Why it ended.
    pub reason: Reason,
}

impl Outcome {
    /// The outcome of a match that counts for nobody.
    pub const ABORTED: Outcome = Outcome { winner: None, reason: Reason::Aborted };

    /// A win for one side.
    pub const fn won(winner: Side, reason: Reason) -> Outcome {
        Outcome { winner: Some(winner), reason }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(winner) => write!(f, "the {winner} wins ({})", self.reason),
            None => self.reason.fmt(f),
        }
    }
}

/// Why a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The angel reached the escape distance.
    Escaped,
    /// The angel made all her moves, with no escape distance set.
    Survived,
    /// The angel made all her moves without reaching the escape distance.
    Confined,
    /// The angel has no legal move.
    Trapped,
    /// The loser gave up.
    Resigned,
    /// The loser ran out of time.
    Timeout,
    /// The match was called off.
    Aborted,
    /// The loser was absent from a contest match, or withdrew.
    Forfeit,
    /// The host named the winner.
    Adjudicated,
    /// Stands for any reason that a newer version added.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a match was aborted. It stands beside the outcome, which is [`Outcome::ABORTED`] whatever the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "cause", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Abort {
    /// A player called it off.
    Withdrawn {
        /// That player's side.
        side: Side,
    },
    /// The challenged player said no.
    Declined {
        /// The side that was offered.
        side: Side,
    },
    /// A player's time ran out before both had moved.
    NoFirstMove {
        /// That player's side.
        side: Side,
    },
    /// Nobody took the empty seat in time.
    NoOpponent,
    /// It was a seek, and its maker went away.
    Left,
    /// The host called it off.
    Host,
    /// It was an exhibition, and its maker stopped it.
    Stopped,
    /// It was a long exhibition that nobody watched.
    Unwatched,
    /// Stands for any cause that a newer version added.
    #[serde(other)]
    Unknown,
}

/// What went wrong with a program that resigned because it could not go on. It stands beside the outcome, and is the
/// word of whatever ran the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// It never became ready to play.
    NotStarted,
    /// It crashed or exited.
    Crashed,
    /// It gave no answer in the time that it was allowed.
    NoAnswer,
    /// Its answer was not one cell.
    BadOutput,
    /// It chose a cell that the rules forbid.
    IllegalMove,
    /// Stands for any failure that a newer version added.
    #[serde(other)]
    Unknown,
}

impl Failure {
    /// What the program did, in words that follow "the program".
    pub fn words(self) -> &'static str {
        match self {
            Failure::NotStarted => "did not start",
            Failure::Crashed => "crashed",
            Failure::NoAnswer => "did not answer in time",
            Failure::BadOutput => "gave an answer that is not a cell",
            Failure::IllegalMove => "chose an illegal move",
            Failure::Unknown => "failed",
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a match is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// A seat is empty.
    Waiting,
    /// Under way, or paused by the host.
    Playing,
    /// Over.
    Ended,
    /// Stands for any status that a newer version added.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
