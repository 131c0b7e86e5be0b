//! The bodies of HTTP requests and answers. An error's body is a [`Refusal`](crate::Refusal).

mod account;
mod catalog;
mod contest;
mod history;
mod host;
mod ladder;
mod rating;
mod roster;
mod score;

pub use account::{Device, NewPassword, Profile, SignIn, SignedIn};
pub use catalog::{BotInfo, Bots, Evidence, Fit, Presets, ServerInfo, Suggestion};
pub use contest::{
    Contest, ContestAction, ContestFormat, ContestInfo, ContestStage, Contests, Entrant, Ground, Leg, NewContest,
    Pairing, Ruling, Scoring, Standing, Verdict,
};
pub use history::{MatchPage, MovePage, PlayerResults, Remarks, Tally};
pub use host::{Account, Deleted, Imported, NodeInfo, Overview, PlayerAction, Pruned};
pub use ladder::{Estimate, NewVersion, RatingHistory, RatingPoint, Version};
pub use rating::{Leaderboard, PlayerRating, PlayerRatings, Rating, RatingChange, Recount};
pub use roster::{GradeSheet, ListedPlayer, NewGradeSheet, PlayerList, ResultTable, RosterChange, RosterReport};
