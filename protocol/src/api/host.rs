//! The host's controls. What the host can do to a match is an [`Action`](crate::Action).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Player, ReadError, Summary};

/// The server at a glance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Overview {
    /// Open WebSockets.
    pub connections: u64,
    /// Players with at least one of them.
    pub players_online: u64,
    /// Matches with an empty seat.
    pub waiting: u64,
    /// Matches under way.
    pub playing: u64,
    /// The newest 200 of both kinds, private ones included.
    pub matches: Vec<Summary>,
    /// The ids of those that are paused.
    pub paused: Vec<uuid::Uuid>,
    /// Whether moves can be stored.
    pub healthy: bool,
    /// Matches in the database.
    pub stored_matches: u64,
    /// The database's size.
    pub database_bytes: u64,
    /// The code that closes the server to everyone else, if it is set.
    pub join_code: Option<String>,
    /// The nodes that serve a PostgreSQL database, oldest first. The other fields are totals of them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<NodeInfo>,
}

/// One of the servers that share a database.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeInfo {
    /// A server gets a new one each time that it joins.
    pub id: i64,
    /// Its machine's name, and where it listens.
    pub label: String,
    /// How many unfinished matches it runs.
    pub matches: u64,
    /// The ids of those that the overview lists.
    pub runs: Vec<uuid::Uuid>,
    /// Its open WebSockets.
    pub connections: u64,
    /// False once its lease has lapsed, until the others evict it.
    pub alive: bool,
}

/// What the host can do to a player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlayerAction {
    /// Makes a new token. The old ones, their sockets and the password stop working.
    Reissue,
    /// Gives the player another name, and locks it.
    Rename {
        /// The new name.
        name: String,
    },
    /// Closes the player's sockets and refuses the token.
    Ban,
    /// Lifts a ban.
    Unban,
    /// Replaces the name, in all history, with a made-up one, and locks it. The matches stay whole.
    Erase,
    /// Lets the player choose a name again.
    UnlockName,
}

/// A player, as the host's action left it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Account {
    /// The player.
    pub player: Player,
    /// Whether the player is banned.
    pub banned: bool,
    /// The new token, after `reissue`. It is shown only this once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

impl Account {
    /// An account from its parts.
    pub fn new(player: Player, banned: bool, token: Option<String>) -> Account {
        Account { player, banned, token }
    }
}

/// What came of pruning the history.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Pruned {
    /// Whether the matches were only counted.
    pub dry_run: bool,
    /// The matches that were deleted, or would be.
    pub matches: u64,
    /// How many of them are private, and so in no public export.
    pub private: u64,
    /// Their plies.
    pub plies: u64,
    /// The matches that fit the filter and stay: unfinished ones, legs of contests, and those whose rows are damaged.
    pub kept: u64,
}

/// A match that the host has deleted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Deleted {
    /// Its id.
    #[serde(rename = "match")]
    pub id: uuid::Uuid,
}

impl Deleted {
    /// Says that the match with this id is gone.
    pub fn new(id: uuid::Uuid) -> Deleted {
        Deleted { id }
    }
}

/// What came of importing a file of records.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Imported {
    /// The matches that are new.
    pub added: u64,
    /// The matches that were already there.
    pub known: u64,
    /// The records that are not valid.
    pub refused: u64,
    /// What is wrong with the first 100 of those.
    pub faults: Vec<ReadError>,
}
