//! Stored matches.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::message::Said;
use crate::{Cell, Player, Side, Summary};

/// One page of a list of matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MatchPage {
    /// Newest first.
    pub matches: Vec<Summary>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
    /// A sentence for each parameter that the server did not know, and so ignored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One page of a match's plies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MovePage {
    /// In the order of play.
    pub moves: Vec<Cell>,
    /// The `from` of the next page, if there is one.
    pub next: Option<u32>,
}

/// What the players of a match have said to each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remarks {
    /// Oldest first.
    pub remarks: Vec<Said>,
}

/// A player's results in public matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayerResults {
    /// The player.
    pub player: Player,
    /// One for each preset and side that the player has finished a match in.
    pub results: Vec<Tally>,
}

impl PlayerResults {
    /// Results from their parts.
    pub fn new(player: Player, results: Vec<Tally>) -> PlayerResults {
        PlayerResults { player, results }
    }
}

/// Wins and losses on one side of one preset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Tally {
    /// None stands for all rules that are no preset.
    pub preset: Option<String>,
    /// The player's side.
    pub side: Side,
    /// Matches won.
    pub won: u64,
    /// Matches lost.
    pub lost: u64,
}

impl Tally {
    /// A tally from its parts.
    pub fn new(preset: Option<String>, side: Side, won: u64, lost: u64) -> Tally {
        Tally { preset, side, won, lost }
    }
}
