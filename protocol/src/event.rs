use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BySide, Cell, Outcome, Side};

/// One entry of a match's log. A match is its rules plus these; the JSON form is what the server stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Both seats were filled. Only the plies of a given opening come before it.
    Started {
        /// Milliseconds since the match was created.
        elapsed_ms: u64,
    },
    /// A side chose a cell.
    Ply(Ply),
    /// The host stepped in.
    Host(Intervention),
    /// The last event.
    Ended {
        /// Milliseconds since the match was created.
        elapsed_ms: u64,
        /// How it ended.
        outcome: Outcome,
    },
}

impl Event {
    /// Milliseconds since the match was created.
    pub(crate) fn elapsed_ms(&self) -> u64 {
        match *self {
            Event::Started { elapsed_ms } | Event::Ended { elapsed_ms, .. } => elapsed_ms,
            Event::Ply(ply) => ply.timing.elapsed_ms,
            Event::Host(intervention) => intervention.elapsed_ms,
        }
    }
}

/// One cell chosen by one side. There are millions, so it is stored as a bare list:
/// `[number, cell, elapsed_ms, spent_ms, angel_ms, devil_ms]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "PackedPly", into = "PackedPly")]
#[non_exhaustive]
pub struct Ply {
    /// Counts from 0.
    pub number: u32,
    /// The cell.
    pub at: Cell,
    /// When it was played.
    pub timing: Timing,
}

type PackedPly = (u32, Cell, u64, u64, u64, u64);

impl From<PackedPly> for Ply {
    fn from((number, at, elapsed_ms, spent_ms, angel_ms, devil_ms): PackedPly) -> Ply {
        Ply { number, at, timing: Timing { elapsed_ms, spent_ms, angel_ms, devil_ms } }
    }
}

impl From<Ply> for PackedPly {
    fn from(Ply { number, at, timing }: Ply) -> PackedPly {
        (number, at, timing.elapsed_ms, timing.spent_ms, timing.angel_ms, timing.devil_ms)
    }
}

/// When a ply was made, and the clocks just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Timing {
    /// Milliseconds since the match was created.
    pub elapsed_ms: u64,
    /// The mover's thinking time.
    pub spent_ms: u64,
    /// The angel's clock.
    pub angel_ms: u64,
    /// The devil's clock.
    pub devil_ms: u64,
}

impl Timing {
    pub(crate) fn new(elapsed_ms: u64, spent_ms: u64, time_ms: BySide<u64>) -> Timing {
        Timing { elapsed_ms, spent_ms, angel_ms: time_ms.angel, devil_ms: time_ms.devil }
    }

    /// Both clocks.
    pub fn time_ms(&self) -> BySide<u64> {
        BySide { angel: self.angel_ms, devil: self.devil_ms }
    }
}

/// Something that the host did to a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Intervention {
    /// It came before the ply of this number.
    pub ply: u32,
    /// Milliseconds since the match was created.
    pub elapsed_ms: u64,
    /// What it was.
    #[serde(flatten)]
    pub action: Action,
    /// The clocks just after it.
    pub time_ms: BySide<u64>,
}

/// What the host can do to a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Stops the clocks and the play.
    Pause,
    /// Ends a pause.
    Resume,
    /// Gives one side more time.
    AddTime {
        /// Who gains.
        side: Side,
        /// How much, up to 7 days.
        ms: u64,
    },
    /// Ends the match with a winner.
    Adjudicate {
        /// Who wins.
        winner: Side,
    },
    /// Ends the match with no winner.
    Abort,
    /// Stands for any action that a newer version added.
    #[serde(other)]
    Unknown,
}
