use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::IllegalMove;

/// Why a request was refused: a code for programs and a sentence for people. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// Stays the same between versions.
    pub code: Code,
    /// May be reworded between versions.
    pub message: String,
}

impl From<IllegalMove> for Refusal {
    fn from(fault: IllegalMove) -> Refusal {
        fault.code().because(fault)
    }
}

/// The kind of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The request cannot be read.
    BadMessage,
    /// The request needs a player.
    HelloFirst,
    /// No match has that id.
    NoSuchMatch,
    /// The sender has no seat in the match.
    NotAPlayer,
    /// The match is waiting, paused or over.
    NotPlaying,
    /// That is not the next ply.
    WrongPly,
    /// The next ply is the opponent's.
    NotYourTurn,
    /// The cell is beyond the board, or has the wrong number of coordinates.
    OffBoard,
    /// The angel stands on the cell.
    Occupied,
    /// The cell is beyond the angel's power.
    OutOfReach,
    /// The cell is blocked.
    Blocked,
    /// The mover's restriction forbids the cell.
    AgainstVariant,
    /// The rules, the clock, the set-up or the opening are not valid, or a house bot cannot play them.
    BadRules,
    /// The name is not a valid one.
    BadName,
    /// Someone has that name.
    NameTaken,
    /// The token is unknown, or is not the one that this request needs.
    BadToken,
    /// No player has that name or id.
    NoSuchPlayer,
    /// No house bot has that name.
    NoSuchBot,
    /// The seat is filled or reserved.
    SeatTaken,
    /// Both sides have moved.
    CannotAbort,
    /// Too many requests; try again shortly.
    RateLimited,
    /// A cap on connections, matches, watches or size was reached.
    LimitReached,
    /// Storage failed. Clocks stop until it recovers.
    Unavailable,
    /// The host has banned the player.
    Banned,
    /// The server is closed to those without its join code.
    BadJoinCode,
    /// No contest has that id.
    NoSuchContest,
    /// The request does not fit the stage that the match or contest is in.
    WrongStage,
    /// No route has that path and method.
    NoSuchRoute,
    /// The stored match cannot be read.
    Damaged,
    /// The password is wrong, or the player has none.
    WrongPassword = 30,
    /// The host chose the player's name, and has not unlocked it.
    NameLocked,
    /// Stands for any code that a newer version added.
    // Serde wants it last, and a cast must give the number that it was released with.
    #[serde(other)]
    Unknown = 29,
}

impl Code {
    /// A refusal with this code.
    pub fn because(self, message: impl ToString) -> Refusal {
        Refusal { code: self, message: message.to_string() }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
