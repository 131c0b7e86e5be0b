//! Contests. Two entrants meet in a pairing, which is two matches, its legs, with the sides swapped.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Version;
use crate::{BySide, Clock, Match, Nearness, Outcome, Player, Rules, Side, Timestamp};

/// The host's wish for a contest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NewContest {
    /// 1 to 80 characters.
    pub name: String,
    /// Whether only those on the roster may enter themselves.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub roster_only: bool,
    /// How entrants are paired.
    pub format: ContestFormat,
    /// The game; by default the classic one.
    pub rules: Option<Rules>,
    /// The time control of every match.
    pub clock: Option<Clock>,
    /// The rounds of a Swiss contest, up to 15; by default just enough to leave one entrant unbeaten.
    pub rounds: Option<u32>,
    /// How many plies, up to 100, both legs of a pairing begin from. They are drawn to leave both sides a chance.
    /// In a ladder, 0 stands for a number that suits the rules.
    pub opening: u32,
    /// How long a player's first ply is waited for, from 100 ms; by default a minute.
    pub wait_ms: Option<u32>,
    /// Decides the draw, the openings and the house bots' chance.
    pub seed: Option<u64>,
    /// In a ladder, how long an entrant goes from one pairing to its next; by default a minute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rest_ms: Option<u32>,
}

/// How entrants are paired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ContestFormat {
    /// Everyone meets everyone.
    #[default]
    RoundRobin = 0,
    /// In each round, neighbours in the standings meet.
    Swiss = 1,
    /// Whoever is online is paired and rated, until the host ends it.
    Ladder = 3,
    /// Stands for any format that a newer version added.
    #[serde(other)]
    Unknown = 2,
}

/// The rules by which a contest is scored. It keeps those that it was created with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scoring {
    /// As in release 0.1.0: wins of equal length are drawn, every Swiss bye scores, and openings are wholly random.
    #[default]
    Length,
    /// Wins of equal length are told apart by how near the angel came, and a bye scores only for one who plays.
    Nearness,
    /// Stands for any scoring that a newer version added.
    #[serde(other)]
    Unknown,
}

/// Where a contest is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ContestStage {
    /// It takes entries, and waits for the host to start it.
    Open,
    /// Its matches start by themselves.
    Running,
    /// The host has stopped it for now.
    Paused,
    /// It is played out, or the host has ended it.
    Ended,
    /// Stands for any stage that a newer version added.
    #[serde(other)]
    Unknown,
}

/// What the host can do to a contest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ContestAction {
    /// Enters a player.
    Enter {
        /// A name or an id.
        player: String,
    },
    /// Enters two house bots as one entrant, since each plays only one side.
    Yardstick {
        /// The name of the one that plays the angel.
        angel: String,
        /// The name of the one that plays the devil.
        devil: String,
    },
    /// Takes an entrant out. After the start that is final, and its unplayed legs are forfeited. In a ladder it is
    /// only paired no more.
    Withdraw {
        /// The entrant's number.
        entrant: u32,
    },
    /// Makes the draw and begins the matches.
    Start,
    /// Pauses the live matches, and starts no others.
    Pause,
    /// Ends a pause.
    Resume,
    /// Aborts the live matches, and makes the standings final.
    End,
    /// In a ladder, takes all the results of one version out of everyone's ratings, for good.
    Strike {
        /// The entrant's number.
        entrant: u32,
        /// The version's number.
        version: u32,
    },
    /// Corrects the result of a decided pairing, also after the end. Its matches stay as they were played.
    Correct {
        /// The pairing's round.
        round: u32,
        /// Its number within the round.
        pairing: u32,
        /// The right result, or null for the one that was played.
        ruling: Option<Ruling>,
    },
}

/// The result that the host gives a pairing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ruling {
    /// Its `first` entrant wins.
    First,
    /// Its `second` entrant wins.
    Second,
    /// Each gets half a point.
    Draw,
    /// Neither scores.
    Neither,
    /// Stands for any ruling that a newer version added.
    #[serde(other)]
    Unknown,
}

/// Up to 200 contests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Contests {
    /// The unfinished ones and then the others, each newest first.
    pub contests: Vec<ContestInfo>,
}

/// A contest without its entrants and results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ContestInfo {
    /// Its id.
    pub id: Uuid,
    /// Its name.
    pub name: String,
    /// Where it is in its life.
    pub stage: ContestStage,
    /// How entrants are paired.
    pub format: ContestFormat,
    /// How they are scored.
    #[serde(default)]
    pub scoring: Scoring,
    /// The game.
    pub rules: Rules,
    /// The name of the preset whose rules equal these.
    pub preset: Option<String>,
    /// The time control.
    #[serde(deserialize_with = "Clock::read_known_fields")]
    pub clock: Clock,
    /// How many rounds are planned. Before the start, the host's wish, if any.
    pub rounds: Option<u32>,
    /// How many given plies each pairing begins from.
    pub opening: u32,
    /// How long a player's first ply is waited for. It is never more than the clock allows.
    pub wait_ms: u32,
    /// In a ladder, how long an entrant goes from one pairing to its next. A new version rests less.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest_ms: Option<u32>,
    /// Shown only once the contest has ended, so that nobody can prepare for its openings.
    pub seed: Option<u64>,
    /// Whether only those on the roster may enter themselves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub roster_only: bool,
    /// How many entrants it has.
    pub entered: u32,
    /// When it was created.
    pub created_at: Timestamp,
}

/// A whole contest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Contest {
    /// Its terms and its stage.
    #[serde(flatten)]
    pub info: ContestInfo,
    /// Best first.
    pub entrants: Vec<Entrant>,
    /// Those drawn so far, in the order of their rounds. A ladder has only the open and the latest ones.
    pub pairings: Vec<Pairing>,
    /// A sentence for people, if not all its rounds can be played.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// A player, or two house bots, in a contest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entrant {
    /// Counts from 1 in the order of entry.
    pub number: u32,
    /// The player's present name, or those of both house bots.
    pub name: String,
    /// Who plays each side for it.
    pub players: BySide<Player>,
    /// When it left.
    pub withdrawn_at: Option<Timestamp>,
    /// How it has done.
    #[serde(default)]
    pub standing: Standing,
    /// In a ladder, its versions, oldest first. The last one plays, and `standing` is that one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Version>,
    /// In a ladder, whether it is connected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub online: Option<bool>,
}

/// An entrant's results in the pairings that are decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Standing {
    /// From 1, by `points`, `tiebreak` and `legs_won`. Those who are equal in all three share it.
    /// In a ladder it goes by rating, with the provisional ones last.
    pub rank: u32,
    /// 1 for a pairing won or a Swiss bye, and ½ for a draw.
    pub points: f64,
    /// The points of all opponents (Buchholz) in a Swiss contest. In a round robin, those of the
    /// beaten ones and half those of the drawn ones (Sonneborn–Berger).
    pub tiebreak: f64,
    /// Single matches won.
    pub legs_won: u32,
    /// Pairings won.
    pub won: u32,
    /// Pairings drawn.
    pub drawn: u32,
    /// Pairings lost.
    pub lost: u32,
}

/// Two entrants' meeting, or one's bye.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Pairing {
    /// Counts from 1.
    pub round: u32,
    /// Counts from 1 within the round.
    pub number: u32,
    /// The number of the entrant who is the angel in the first leg.
    pub first: u32,
    /// The number of the entrant who is the angel in the second; none for a bye.
    pub second: Option<u32>,
    /// The legs that have begun. An aborted match is left out, and played again.
    pub legs: Vec<Leg>,
    /// How it was decided, once it is.
    pub verdict: Option<Verdict>,
    /// The host's correction, which the verdict follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruling: Option<Ruling>,
}

/// One match of a pairing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Leg {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// How it ended.
    pub outcome: Option<Outcome>,
    /// How many plies it ended with.
    pub plies: Option<u32>,
    /// When it ended.
    pub ended_at: Option<Timestamp>,
    /// How near the angel came to escaping, once it has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nearness: Option<Nearness>,
}

/// The result of a pairing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Verdict {
    /// The winner's number.
    pub winner: Option<u32>,
    /// Why.
    pub by: Ground,
}

/// Why a pairing went as it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ground {
    /// The winner won both legs.
    Sweep = 0,
    /// Each won a leg, and the winner's took fewer plies.
    Margin = 1,
    /// Each won a leg in as many plies, and the winner came nearer to escaping.
    Nearness = 6,
    /// The loser forfeited a leg, or both. With no winner, each forfeited one, and neither scores.
    Forfeit = 2,
    /// Each won a leg and no margin tells them apart, or the host ruled so.
    Draw = 3,
    /// There was no opponent.
    Bye = 4,
    /// The host named the winner, or ruled that neither scores.
    Ruling = 7,
    /// Stands for any ground that a newer version added.
    #[serde(other)]
    Unknown = 5,
}

impl ContestInfo {
    /// An open round robin of the classic game, with the newest scoring and nothing else set.
    pub fn new(id: Uuid, name: String, created_at: Timestamp) -> ContestInfo {
        ContestInfo {
            id,
            name,
            stage: ContestStage::Open,
            format: ContestFormat::default(),
            scoring: Scoring::Nearness,
            rules: Rules::default(),
            preset: None,
            clock: Clock::default(),
            rounds: None,
            opening: 0,
            wait_ms: 0,
            rest_ms: None,
            seed: None,
            roster_only: false,
            entered: 0,
            created_at,
        }
    }
}

impl Entrant {
    /// An entrant with no results.
    pub fn new(number: u32, name: String, players: BySide<Player>) -> Entrant {
        Entrant {
            number,
            name,
            players,
            withdrawn_at: None,
            standing: Standing::default(),
            versions: Vec::new(),
            online: None,
        }
    }
}

impl Leg {
    /// A leg that is under way as the match with this id.
    pub fn new(id: Uuid) -> Leg {
        Leg { id, outcome: None, plies: None, ended_at: None, nearness: None }
    }

    /// A match as a leg.
    pub fn of(game: &Match) -> Leg {
        let summary = game.summary();
        let mut leg = Leg::new(summary.id);
        if summary.outcome.is_some() {
            leg.outcome = summary.outcome;
            leg.plies = Some(summary.plies);
            leg.ended_at = summary.ended_at;
            leg.nearness = Some(Nearness::of(game.position()));
        }
        leg
    }
}

impl Contest {
    /// A contest from its parts.
    pub fn new(info: ContestInfo, entrants: Vec<Entrant>, pairings: Vec<Pairing>) -> Contest {
        Contest { info, entrants, pairings, notice: None }
    }

    /// The entrant with that number.
    pub fn entrant(&self, number: u32) -> Option<&Entrant> {
        self.entrants.iter().find(|entrant| entrant.number == number)
    }
}

impl Pairing {
    /// A pairing that has not begun.
    pub fn new(round: u32, number: u32, first: u32, second: Option<u32>) -> Pairing {
        Pairing { round, number, first, second, ..Pairing::default() }
    }

    /// The numbers of its one or two entrants.
    pub fn entrants(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        [self.first].into_iter().chain(self.second)
    }

    /// Who plays each side in the leg at this index, 0 or 1; nobody in a bye.
    pub fn seats(&self, leg: usize) -> Option<BySide<u32>> {
        let (both, first_plays) = ([self.second?, self.first], *Side::BOTH.get(leg)?);
        Some(BySide::from_fn(|side| both[usize::from(side == first_plays)]))
    }
}

impl Verdict {
    /// A verdict from its parts.
    pub fn new(winner: Option<u32>, by: Ground) -> Verdict {
        Verdict { winner, by }
    }

    /// What it earns one of the pairing's entrants.
    pub fn points(&self, entrant: u32) -> f64 {
        if self.by == Ground::Draw { 0.5 } else { f64::from(self.winner == Some(entrant)) }
    }
}

impl fmt::Display for ContestFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for ContestStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Scoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
