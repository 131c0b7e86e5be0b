//! The roster, which ties players to the people of a course. Only the host sees any of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Player;

/// Players, as the host sees them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayerList {
    /// The headings of the roster's columns, in their order.
    pub columns: Vec<String>,
    /// Those of the roster, and then the others, newest first.
    pub players: Vec<ListedPlayer>,
    /// Whether the limit left any out.
    pub more: bool,
}

/// A player in a [`PlayerList`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ListedPlayer {
    /// The player.
    pub player: Player,
    /// Whether the player is banned.
    pub banned: bool,
    /// Whether the player is connected.
    pub online: bool,
    /// Whether any of the player's tokens has been used.
    pub signed_in: bool,
    /// The person's row of the roster, by heading; none for a player who is not on it.
    pub cells: Option<BTreeMap<String, String>>,
}

impl ListedPlayer {
    /// A player who has not signed in, is not banned, and is not on the roster.
    pub fn new(player: Player) -> ListedPlayer {
        ListedPlayer { player, banned: false, online: false, signed_in: false, cells: None }
    }
}

/// What came of uploading a roster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RosterReport {
    /// The columns that names were read from.
    pub name_columns: Vec<String>,
    /// The columns that tell people apart, besides their names.
    pub id_columns: Vec<String>,
    /// Those who are new to the roster.
    pub added: Vec<RosterChange>,
    /// Those whose rows differ.
    pub changed: Vec<RosterChange>,
    /// How many rows are as they were.
    pub unchanged: u32,
    /// Those whom the file leaves out, and who stay on the roster.
    pub missing: Vec<RosterChange>,
    /// Those whom the file leaves out, and who are dropped for it.
    pub dropped: Vec<RosterChange>,
    /// How many people get a token: those in the file who have yet to sign in. Earlier tokens go on working.
    pub tokens: u32,
    /// The file as CSV, with `player`, `player_id`, `token` and `sign_in_link` added; none after a dry run.
    pub sheet: Option<String>,
}

/// One person in a [`RosterReport`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RosterChange {
    /// The person's name, as the roster has it.
    pub name: String,
    /// The name of the person's player, which anyone can see.
    pub player: String,
    /// What changed, in words.
    pub notes: Vec<String>,
}

impl RosterChange {
    /// A change from its parts.
    pub fn new(name: String, player: String, notes: Vec<String>) -> RosterChange {
        RosterChange { name, player, notes }
    }
}

/// Asks for a [`GradeSheet`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NewGradeSheet {
    /// The contests whose standings it has.
    pub contests: Vec<Uuid>,
    /// Further standings, which come after those. There are at most 20 in all.
    pub results: Vec<ResultTable>,
}

/// Standings from elsewhere, such as a tournament's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResultTable {
    /// It goes before each of the table's headings.
    pub title: String,
    /// The table, with a column `player_id` or `name`.
    pub csv: String,
}

impl ResultTable {
    /// A table from its parts.
    pub fn new(title: String, csv: String) -> ResultTable {
        ResultTable { title, csv }
    }
}

/// The roster with results beside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GradeSheet {
    /// CSV, with a row for each person, and then one for each result that is nobody's.
    pub sheet: String,
    /// A sentence for each of those.
    pub notes: Vec<String>,
}
