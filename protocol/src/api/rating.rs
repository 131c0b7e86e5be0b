//! Ratings. A player has one for each preset and side, since the two sides play different games.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BySide, Player, Side, Timestamp};

/// The best angels and the best devils under one preset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Leaderboard {
    /// The preset's name.
    pub preset: String,
    /// Best first, with the provisional ratings after all the others.
    pub ratings: BySide<Vec<Rating>>,
    /// The presets that have any ratings, the most played first.
    pub presets: Vec<String>,
}

/// A Glicko-2 rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rating {
    /// Whose it is.
    pub player: Player,
    /// It starts at 1500.
    pub rating: f64,
    /// Its standard deviation, which starts at 350.
    pub deviation: f64,
    /// Whether it is too uncertain for a rank: see [`Rating::is_provisional`].
    pub provisional: bool,
    /// Rated matches won.
    pub won: u64,
    /// Rated matches lost.
    pub lost: u64,
}

impl Rating {
    /// A rating with no greater deviation is not provisional.
    pub const SETTLED: f64 = 110.0;
    /// Nor is one with this many results. A player who always wins, or always loses, never gets so low a deviation.
    const AMPLE_RESULTS: u64 = 50;

    /// A rating from its parts.
    pub fn new(player: Player, rating: f64, deviation: f64, won: u64, lost: u64) -> Rating {
        Rating { player, rating, deviation, provisional: Rating::is_provisional(deviation, won + lost), won, lost }
    }

    /// Whether the deviation is above [`Rating::SETTLED`], with fewer than 50 results.
    pub fn is_provisional(deviation: f64, results: u64) -> bool {
        deviation > Rating::SETTLED && results < Rating::AMPLE_RESULTS
    }
}

/// All of one player's ratings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayerRatings {
    /// The most played first.
    pub ratings: Vec<PlayerRating>,
}

/// A player's rating on one side of one preset, and how it has moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayerRating {
    /// The preset's name.
    pub preset: String,
    /// The player's side.
    pub side: Side,
    /// Where it stands.
    #[serde(flatten)]
    pub rating: Rating,
    /// What its latest 30 matches did to it, oldest first.
    pub changes: Vec<RatingChange>,
}

impl PlayerRating {
    /// A rating from its parts.
    pub fn new(preset: String, side: Side, rating: Rating, changes: Vec<RatingChange>) -> PlayerRating {
        PlayerRating { preset, side, rating, changes }
    }
}

/// What one match did to a rating, in whole points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RatingChange {
    /// When the match ended.
    pub at: Timestamp,
    /// The rating before it.
    pub before: i32,
    /// The rating after it.
    pub after: i32,
}

impl RatingChange {
    /// A change from its parts.
    pub fn new(at: Timestamp, before: i32, after: i32) -> RatingChange {
        RatingChange { at, before, after }
    }
}

/// What came of working out all ratings anew.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recount {
    /// The rated matches that were read.
    pub matches: u64,
    /// The ratings that they gave.
    pub ratings: u64,
}
