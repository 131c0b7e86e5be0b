//! What a server offers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cell, Preset, Side};

/// What a client needs to know about the server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ServerInfo {
    /// The server's version.
    pub version: String,
    /// The address to put in links, if the host has set one. It ends with a slash.
    pub public_url: Option<String>,
    /// Whether everything else needs the join code.
    pub closed: bool,
}

/// Every preset.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Presets {
    /// In the order in which to show them.
    pub presets: Vec<Preset>,
}

/// Every house bot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bots {
    /// In the order in which to show them.
    pub bots: Vec<BotInfo>,
}

/// A house bot's label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BotInfo {
    /// It plays as `house:` and this.
    pub name: String,
    /// The side that it plays.
    pub side: Side,
    /// How it plays, in a sentence.
    pub description: String,
    /// Where the strategy comes from.
    pub source: String,
    /// The rules under which it beats every opponent, in words; none if there are no such rules.
    pub guarantee: Option<String>,
    /// How that is known: for the rules that the request named if it covers them, and otherwise for its preset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The preset that shows it best.
    pub preset: String,
    /// Whether it can sketch its reasoning.
    pub sketches: bool,
    /// Its rung on the ladder of opponents for people: 1 to 5, and 6 for a master.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u8>,
    /// How it stands to the rules that the request named, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// What it needs, if it declines those rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
}

impl BotInfo {
    /// A label with the texts still empty.
    pub fn new(name: &str, side: Side) -> BotInfo {
        BotInfo {
            name: name.into(),
            side,
            description: String::new(),
            source: String::new(),
            guarantee: None,
            evidence: None,
            preset: String::new(),
            sketches: false,
            level: None,
            fit: None,
            needs: None,
        }
    }
}

/// How a bot stands to some rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fit {
    /// From the empty board, it beats every opponent. Its `evidence` tells how that is known.
    Proved,
    /// It plays legally, with no guarantee.
    Plays,
    /// It cannot play them.
    Declines,
    /// Stands for any fit that a newer version added.
    #[serde(other)]
    Unknown,
}

/// How it is known that a bot beats every opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// By a published proof, or one whose cases a test goes through.
    Proved,
    /// A program tried every opponent.
    CheckedBySearch,
    /// By an argument of this project, which is tested but has not been reviewed.
    Argued,
    /// Stands for any kind of evidence that a newer version added.
    #[serde(other)]
    Unknown,
}

/// What a house bot would play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// The bot's name.
    pub bot: String,
    /// The ply that it was asked to make.
    pub ply: u32,
    /// Its choice.
    pub at: Cell,
}

impl Suggestion {
    /// A suggestion from its parts.
    pub fn new(bot: &str, ply: u32, at: Cell) -> Suggestion {
        Suggestion { bot: bot.into(), ply, at }
    }
}
