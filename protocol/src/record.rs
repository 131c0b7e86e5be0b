use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Abort, BadSetup, BySide, Cell, Clock, Event, Failure, IllegalMove, Intervention, Match, Outcome, Ply, Position,
    Preset, Rules, Setup, Side, Status, Timestamp, Timing,
};

/// A whole match, written down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Record {
    /// Everything but the plies.
    #[serde(flatten)]
    pub summary: Summary,
    /// Every ply's cell.
    pub moves: Vec<Cell>,
    /// Every ply's time and clocks. A record from another program may leave them out.
    #[serde(default)]
    pub times: Vec<Timing>,
    /// What the host did, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interventions: Vec<Intervention>,
}

/// A record without its plies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the record's format.
    pub format: u32,
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// Where the match is in its life.
    pub status: Status,
    /// The game.
    pub rules: Rules,
    /// The name of the preset whose rules equal these.
    #[serde(default)]
    pub preset: Option<String>,
    /// The time control.
    #[serde(deserialize_with = "Clock::read_known_fields")]
    pub clock: Clock,
    /// Who holds each seat.
    pub players: BySide<Option<Player>>,
    /// How it ended.
    pub outcome: Option<Outcome>,
    /// Why it was aborted, if it was and that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abort: Option<Abort>,
    /// What went wrong, if the loser is a program that resigned because it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// How many plies there are.
    #[serde(default)]
    pub plies: u32,
    /// How many of the first plies were given as an opening, and not played.
    #[serde(default)]
    pub given: u32,
    /// When it was created.
    pub created_at: Timestamp,
    /// When both seats were filled.
    #[serde(default)]
    pub started_at: Option<Timestamp>,
    /// When it ended.
    #[serde(default)]
    pub ended_at: Option<Timestamp>,
    /// Whether it is reached only by its id.
    #[serde(default)]
    pub private: bool,
    /// Whether it was played elsewhere and loaded from a file.
    #[serde(default)]
    pub imported: bool,
    /// Its place in a contest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contest: Option<Fixture>,
    /// What it starts from, unless that is the empty board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
}

/// Someone who plays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Player {
    /// Never changes.
    pub id: Uuid,
    /// Can be changed. A house bot's begins with `house:`.
    pub name: String,
    /// Whether the player said that it is a program.
    pub bot: bool,
}

/// A match's place in a contest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fixture {
    /// The contest's id.
    pub id: Uuid,
    /// Counts from 1.
    pub round: u32,
    /// Counts from 1 within the round.
    pub pairing: u32,
    /// 1, or 2 for the match with the sides swapped.
    pub leg: u32,
}

/// Why a record, or a stored log, is not a match that could have been played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadRecord {
    /// It has a format that this version does not know.
    #[error("format {0} needs a newer version of Angel; this one reads up to format {newest}", newest = Summary::SETUP_FORMAT)]
    NewerFormat(u32),
    /// The ply of this number is illegal.
    #[error("ply {0} is illegal: {1}")]
    IllegalPly(u32, IllegalMove),
    /// Something else, at the ply of this number, does not follow from what came before.
    #[error("at ply {0}, {1}")]
    Inconsistent(u32, String),
    /// Its set-up cannot be played.
    #[error("the set-up is impossible: {0}")]
    ImpossibleSetup(BadSetup),
}

impl From<BadSetup> for BadRecord {
    fn from(fault: BadSetup) -> BadRecord {
        BadRecord::ImpossibleSetup(fault)
    }
}

impl Player {
    /// What a house bot's name begins with. No other player's can.
    pub const HOUSE: &str = "house:";

    /// A player from its parts.
    pub fn new(id: Uuid, name: impl Into<String>, bot: bool) -> Player {
        Player { id, name: name.into(), bot }
    }

    /// The name of its strategy, if it is a house bot.
    pub fn house_bot(&self) -> Option<&str> {
        self.name.strip_prefix(Player::HOUSE)
    }
}

impl Fixture {
    /// A fixture from its parts.
    pub fn new(contest: Uuid, round: u32, pairing: u32, leg: u32) -> Fixture {
        Fixture { id: contest, round, pairing, leg }
    }
}

impl Summary {
    /// The format of a match from the empty board.
    pub const FORMAT: u32 = 1;
    /// The format of a match from a set-up, which a reader of format 1 would misread. It is the newest.
    pub const SETUP_FORMAT: u32 = 2;

    /// A public match with both seats empty.
    pub fn new(id: Uuid, rules: Rules, clock: Clock, created_at: Timestamp) -> Summary {
        Summary {
            format: Summary::FORMAT,
            id,
            status: Status::Waiting,
            rules,
            preset: Preset::of(&rules).map(|preset| preset.name.clone()),
            clock,
            players: BySide::default(),
            outcome: None,
            abort: None,
            failure: None,
            plies: 0,
            given: 0,
            created_at,
            started_at: None,
            ended_at: None,
            private: false,
            imported: false,
            contest: None,
            setup: None,
        }
    }

    /// The same match from a set-up or the empty board, in the format that this takes.
    pub fn with_setup(self, setup: Option<Setup>) -> Summary {
        let setup = setup.filter(|setup| !setup.changes_nothing(&self.rules));
        let format = if setup.is_some() { Summary::SETUP_FORMAT } else { Summary::FORMAT };
        Summary { format, setup, ..self }
    }

    /// The board before the first ply.
    pub fn start(&self) -> Result<Position, BadSetup> {
        Position::set_up(self.rules, self.setup.as_ref())
    }

    /// Whether its result, if it is won, changes the players' ratings.
    pub fn is_for_rating(&self) -> bool {
        let [angel, devil] = Side::BOTH.map(|side| self.players[side].as_ref().map(|player| player.id));
        let is_standard = self.preset.is_some() && self.given == 0 && self.setup.is_none();
        let is_on_show = !self.private && !self.imported;
        is_standard && is_on_show && angel != devil
    }

    /// Whether advice could still decide a result that counts, for a rating or in a contest.
    pub fn bars_advice(&self) -> bool {
        let is_unfinished = self.status != Status::Ended && !self.imported;
        is_unfinished && (self.is_for_rating() || self.contest.is_some())
    }

    /// The side that a player holds.
    pub fn seat_of(&self, player: Uuid) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.players[side].as_ref().is_some_and(|seated| seated.id == player))
    }
}

impl Record {
    /// Writes down a log that is already trusted.
    pub(crate) fn new(summary: Summary, events: &[Event]) -> Record {
        let mut record = Record { summary, moves: Vec::new(), times: Vec::new(), interventions: Vec::new() };
        for event in events {
            match event {
                Event::Ply(ply) => {
                    record.moves.push(ply.at);
                    record.times.push(ply.timing);
                }
                Event::Host(intervention) => record.interventions.push(*intervention),
                Event::Started { .. } | Event::Ended { .. } => {}
            }
        }
        record.summary.plies = record.moves.len() as u32;
        record
    }

    /// The board before a ply, or the last one if the match never came to that ply.
    pub fn position(&self, ply: u32) -> Result<Position, BadRecord> {
        let moves = self.moves.get(..ply as usize).unwrap_or(&self.moves);
        Position::after_setup(self.summary.rules, self.summary.setup.as_ref(), moves)
    }

    /// Plays the record through the referee, which checks every ply and the outcome.
    pub fn replay(&self) -> Result<Match, BadRecord> {
        let summary = &self.summary;
        let plies = self.moves.len() as u32;
        let fault = |what: String| Err(BadRecord::Inconsistent(plies, what));
        if summary.format > Summary::SETUP_FORMAT {
            return Err(BadRecord::NewerFormat(summary.format));
        }
        if !self.times.is_empty() && self.times.len() != self.moves.len() {
            return fault(format!("the record has {plies} moves but {} times", self.times.len()));
        }
        if summary.given > plies {
            return fault(format!("the record has {plies} moves but says that {} were given", summary.given));
        }
        let game = Match::replay(summary.clone(), self.events())?;
        if game.summary().status != summary.status {
            return fault(format!("the match is {}, but the record says {}", game.summary().status, summary.status));
        }
        // A record from another program may leave the count out.
        if summary.plies != 0 && summary.plies != plies {
            return fault(format!("the record has {plies} moves but says that it has {}", summary.plies));
        }
        Ok(game)
    }

    /// The log that this record was written from.
    fn events(&self) -> Vec<Event> {
        let summary = &self.summary;
        let elapsed = |time: Option<Timestamp>| time.map_or(0, |time| time.ms_since(summary.created_at));
        let untimed = Timing::new(0, 0, BySide::from_fn(|_| summary.clock.initial_ms()));
        let started = self.has_started();
        let mut interventions = self.interventions.iter().peekable();
        let mut events = Vec::with_capacity(self.moves.len() + 2);
        for number in 0..=self.moves.len() as u32 {
            if started && number == summary.given {
                events.push(Event::Started { elapsed_ms: elapsed(summary.started_at) });
            }
            while let Some(&intervention) = interventions.next_if(|intervention| intervention.ply <= number) {
                events.push(Event::Host(intervention));
            }
            if let Some(&at) = self.moves.get(number as usize) {
                let timing = self.times.get(number as usize).copied().unwrap_or(untimed);
                events.push(Event::Ply(Ply { number, at, timing }));
            }
        }
        events.extend(interventions.copied().map(Event::Host));
        if let Some(outcome) = summary.outcome {
            events.push(Event::Ended { elapsed_ms: elapsed(summary.ended_at), outcome });
        }
        events
    }

    /// A record from another program may leave `started_at` out, so any sign of play counts.
    fn has_started(&self) -> bool {
        let summary = &self.summary;
        let has_winner = summary.outcome.is_some_and(|outcome| outcome.winner.is_some());
        let has_own_plies = self.moves.len() as u32 > summary.given;
        summary.started_at.is_some() || summary.status == Status::Playing || has_winner || has_own_plies
    }
}
