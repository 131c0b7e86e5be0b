//! What the server sends over a WebSocket.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::request::RequestId;
use crate::{
    Abort, BySide, Cell, Clock, Failure, Fixture, Outcome, Phrase, Player, Refusal, Rules, Setup, Side, Status, Summary,
};

/// A message as it travels: with the id of the request that it answers, if any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ServerMessage")]
#[non_exhaustive]
pub struct Envelope {
    /// The message.
    #[serde(flatten)]
    pub message: Message,
    /// The `id` of the request that this answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub re: Option<RequestId>,
}

impl Envelope {
    /// An envelope from its parts.
    pub fn new(message: Message, re: Option<RequestId>) -> Envelope {
        Envelope { message, re }
    }
}

/// One message from the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// Answers `hello`.
    Welcome(Welcome),
    /// A whole match. It replaces whatever the client knew of it.
    State(Box<State>),
    /// A ply was made and stored.
    Moved(Moved),
    /// The one message that means "move now".
    YourTurn(YourTurn),
    /// A match is over.
    Ended(Ended),
    /// A seat is reserved for this player, who may `join` or `abort`.
    Challenge(Challenge),
    /// The lobby, whenever it changes, for those who asked.
    Lobby(Lobby),
    /// This player's name has changed.
    Renamed(Renamed),
    /// A player of one of this player's matches has said something.
    Said(Said),
    /// A request was refused, and changed nothing.
    Error(Refused),
    /// A request with no other answer was carried out.
    Ok,
    /// Answers `ping`.
    Pong,
    /// A challenge to a match from a set-up. It has its own type, so that a client which knows no set-ups ignores it.
    SetupChallenge(Challenge),
    /// Stands for any type that a newer version added. Ignore it.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// Who the connection now speaks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Welcome {
    /// The protocol's version.
    pub protocol: u32,
    /// The player.
    pub player: Player,
    /// The player's secret. Keep it: without a password, it is the only way back to this identity.
    pub token: String,
    /// The player's unfinished matches. A `state` follows for each.
    pub matches: Vec<Uuid>,
}

impl Welcome {
    /// A welcome under this version of the protocol.
    pub fn new(player: Player, token: String, matches: Vec<Uuid>) -> Welcome {
        Welcome { protocol: 1, player, token, matches }
    }
}

/// A whole match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct State {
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
    /// The receiver's side; none for a watcher.
    pub you: Option<Side>,
    /// Every ply. Past 10,000 there is none here, and they are paged over HTTP.
    pub moves: Option<Vec<Cell>>,
    /// The number of the next ply.
    pub ply: u32,
    /// The side that plays it; none while the match is waiting, paused or over.
    pub turn: Option<Side>,
    /// Where the angel stands.
    pub angel: Cell,
    /// The blocked cells, unordered; left out like `moves`.
    pub blocked: Option<Vec<Cell>>,
    /// The cells that are hit but not yet blocked, unordered; left out like `moves`.
    pub cracked: Option<Vec<Crack>>,
    /// Both clocks.
    pub time_ms: BySide<u64>,
    /// How it ended.
    pub outcome: Option<Outcome>,
    /// Why it was aborted, if it was and that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abort: Option<Abort>,
    /// What went wrong, if the loser is a program that resigned because it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// How many of the first plies were given as an opening.
    #[serde(default)]
    pub given: u32,
    /// Whether it is reached only by its id.
    #[serde(default)]
    pub private: bool,
    /// Whether it was played elsewhere and loaded from a file. It is then never played on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    /// Whether the host has paused it.
    #[serde(default)]
    pub paused: bool,
    /// Its place in a contest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contest: Option<Fixture>,
    /// The challenged player, who alone may take the empty seat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reserved_for: Option<Player>,
    /// What it starts from, unless that is the empty board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
}

impl State {
    /// The most plies that a `state` lists, so that it fits the 1 MiB that common clients accept.
    pub const MAX_PLIES: u32 = 10_000;
}

/// A cell that is hit but not yet blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Crack {
    /// The cell.
    pub at: Cell,
    /// Its hits so far.
    pub hits: u32,
}

/// A ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Moved {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// The ply's number.
    pub ply: u32,
    /// Who made it.
    pub side: Side,
    /// Its cell.
    pub at: Cell,
    /// Who makes the next; none if this one ended the match.
    pub turn: Option<Side>,
    /// The clocks just after it.
    pub time_ms: BySide<u64>,
    /// How it ended the match, if it did.
    pub outcome: Option<Outcome>,
    /// Whether this answers a move that was sent again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
}

/// A call to move. The same call can come more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct YourTurn {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// The ply to make.
    pub ply: u32,
    /// The receiver's side.
    pub side: Side,
    /// Where the angel stands.
    pub angel: Cell,
    /// Both clocks.
    pub time_ms: BySide<u64>,
}

/// The end of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ended {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// How it ended.
    pub outcome: Outcome,
    /// Why it was aborted, if it was and that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abort: Option<Abort>,
    /// What went wrong, if the loser is a program that resigned because it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// The offer of a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Challenge {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// The challenger.
    pub from: Player,
    /// The side that the receiver would play.
    pub side: Side,
    /// The game.
    pub rules: Rules,
    /// The name of the preset whose rules equal these.
    #[serde(default)]
    pub preset: Option<String>,
    /// The time control.
    #[serde(deserialize_with = "Clock::read_known_fields")]
    pub clock: Clock,
    /// How many plies are given as an opening.
    #[serde(default)]
    pub given: u32,
    /// Whether the match would be private.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
    /// The match that this is the rematch of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rematch_of: Option<Uuid>,
    /// What the match starts from. Only a `setup_challenge` has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
}

impl From<Challenge> for Message {
    fn from(challenge: Challenge) -> Message {
        if challenge.setup.is_some() { Message::SetupChallenge(challenge) } else { Message::Challenge(challenge) }
    }
}

/// What is going on in public. Each list has the newest first, and is cut short on a busy server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lobby {
    /// Matches that anyone may join, while their makers are connected or their clocks are slow.
    pub open: Vec<Summary>,
    /// Matches being played, each as it was at its start.
    pub live: Vec<Summary>,
    /// Matches that ended with a winner.
    pub recent: Vec<Summary>,
    /// Connected players who said that they are bots.
    pub bots: Vec<Player>,
}

/// A change of name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Renamed {
    /// The player, under the new name.
    pub player: Player,
}

impl From<Player> for Renamed {
    fn from(player: Player) -> Renamed {
        Renamed { player }
    }
}

/// A phrase from one player of a match to the other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Said {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// Who said it.
    pub from: Player,
    /// What was said.
    pub phrase: Phrase,
}

impl Said {
    /// A remark from its parts.
    pub fn new(id: Uuid, from: Player, phrase: Phrase) -> Said {
        Said { id, from, phrase }
    }
}

/// A refusal, with the match that it concerns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Refused {
    /// The code and the sentence.
    #[serde(flatten)]
    pub refusal: Refusal,
    /// The match that the request named.
    #[serde(rename = "match", default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Uuid>,
}

impl Refused {
    /// A refusal from its parts.
    pub fn new(refusal: Refusal, id: Option<Uuid>) -> Refused {
        Refused { refusal, id }
    }
}
