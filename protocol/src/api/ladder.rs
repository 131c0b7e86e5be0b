//! Ladders: contests that rate whoever is online, until the host ends them. A ladder is a
//! [`Contest`](super::Contest) whose entrants have versions, and whose pairings are only the open and the latest ones.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// One version of an entrant in a ladder. It has one rating for both sides, on the Elo scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Version {
    /// Counts from 1 for each entrant.
    pub number: u32,
    /// What its entrant calls it. The first may have no label.
    pub label: String,
    /// None until it has a result.
    pub estimate: Option<Estimate>,
    /// Whether it has fewer than 10 results.
    pub provisional: bool,
    /// Pairings won.
    pub won: u32,
    /// Pairings drawn.
    pub drawn: u32,
    /// Pairings lost.
    pub lost: u32,
}

/// A rating with its 95% interval, in whole points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Estimate {
    /// The most likely value.
    pub rating: i32,
    /// The interval's lower end.
    pub low: i32,
    /// The interval's upper end.
    pub high: i32,
}

/// An entrant's word that another program now plays for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewVersion {
    /// 1 to 40 characters. The label of the present version changes nothing.
    pub label: String,
}

/// How the ratings of one entrant's versions have moved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RatingHistory {
    /// By version, and then oldest first. They thin out as a version's results grow.
    pub points: Vec<RatingPoint>,
}

/// A version's rating as it once stood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RatingPoint {
    /// The version's number.
    pub version: u32,
    /// When it was worked out.
    pub at: Timestamp,
    /// How many results the version had.
    pub results: u32,
    /// What they gave.
    #[serde(flatten)]
    pub estimate: Estimate,
}

impl Version {
    /// How many of its pairings have been counted.
    pub fn results(&self) -> u32 {
        self.won + self.drawn + self.lost
    }
}

impl Estimate {
    /// An estimate from its parts.
    pub fn new(rating: i32, low: i32, high: i32) -> Estimate {
        Estimate { rating, low, high }
    }
}

impl RatingPoint {
    /// A point from its parts.
    pub fn new(version: u32, at: Timestamp, results: u32, estimate: Estimate) -> RatingPoint {
        RatingPoint { version, at, results, estimate }
    }
}
