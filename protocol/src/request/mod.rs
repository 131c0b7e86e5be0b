//! What a client sends over a WebSocket. Start a struct from its `default()` or `new()` and set the fields that matter.

mod decode;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{BySide, Cell, Clock, Failure, Phrase, Rules, Setup, Side};
pub use decode::{decode, parse};

/// A request as it travels: with an id, if the client wants to recognise the answer.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ClientMessage")]
#[non_exhaustive]
pub struct Envelope {
    /// The request.
    #[serde(flatten)]
    pub request: Request,
    /// The direct answer carries this back as `re`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<RequestId>,
}

impl Envelope {
    /// An envelope from its parts.
    pub fn new(request: Request, id: Option<RequestId>) -> Envelope {
        Envelope { request, id }
    }
}

/// A client's own label for a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an id is a number or a string")]
#[non_exhaustive]
pub enum RequestId {
    /// Any number.
    Number(serde_json::Number),
    /// Up to 128 bytes.
    Text(String),
}

impl From<u64> for RequestId {
    fn from(number: u64) -> RequestId {
        RequestId::Number(number.into())
    }
}

/// One message from a client.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Says who is playing. Answered by `welcome`.
    Hello(Hello),
    /// Makes a match. Answered by `state`.
    Create(Box<Create>),
    /// Joins the oldest open match that fits, or else makes one. Answered by `state`.
    Seek(Seek),
    /// Takes the empty seat. Answered by `state`.
    Join(About),
    /// Makes a ply; it is always safe to send again. Answered by `moved`.
    Move(Move),
    /// Gives up. Answered by `ended`.
    // On the wire this is `ResignFor` without its optional field, so the schema has only that.
    #[schemars(skip)]
    Resign(About),
    /// Withdraws before both sides have moved, declines a challenge or stops one's exhibition. Answered by `ended`.
    Abort(About),
    /// Follows a match; needs no `hello`. Answered by `state`.
    Watch(About),
    /// Stops following a match. Answered by `ok`.
    Unwatch(About),
    /// Follows the lobby; needs no `hello`. Answered by `lobby`, which comes again whenever it changes.
    Lobby,
    /// Takes another name. Answered by `renamed`.
    Rename(Rename),
    /// Answered by `pong`.
    Ping,
    /// Challenges the opponent of an ended match to the same again with the sides swapped, or accepts if the
    /// opponent has asked first. It is safe to send again while the rematch is unfinished. Answered by `state`.
    Rematch(About),
    /// Says a phrase to the opponent, during a match or after it. Each is passed on once. Answered by `said`.
    Say(Say),
    /// Gives up, and may say that the player's program has failed. Answered by `ended`.
    #[serde(rename = "resign")]
    ResignFor(Resignation),
}

impl Request {
    /// Gives up a match, because of a failure or for no stated cause.
    pub fn resign(id: Uuid, failure: Option<Failure>) -> Request {
        match failure {
            Some(_) => Request::ResignFor(Resignation { id, failure }),
            None => Request::Resign(id.into()),
        }
    }

    /// The match that the request acts on.
    pub fn match_id(&self) -> Option<Uuid> {
        match self {
            Request::Move(Move { id, .. }) | Request::Say(Say { id, .. }) => Some(*id),
            Request::ResignFor(resignation) => Some(resignation.id),
            Request::Join(about)
            | Request::Resign(about)
            | Request::Abort(about)
            | Request::Watch(about)
            | Request::Unwatch(about) => Some(about.id),
            Request::Hello(_)
            | Request::Create(_)
            | Request::Seek(_)
            | Request::Rematch(_)
            | Request::Lobby
            | Request::Rename(_)
            | Request::Ping => None,
        }
    }
}

/// A new player, or with `token` a returning one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Hello {
    /// A new player's name. Without it, one is made up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether a new player is a program.
    pub bot: bool,
    /// The token of an earlier `welcome`. With it, `name`, `bot` and `key` are ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    /// Makes a new player's `hello` safe to send again: the same key and name give the same player and token.
    /// So it is as secret as the token. It is 16 to 128 random bytes of text, such as a UUID.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "decode::repeat_key")]
    #[schemars(length(min = 16, max = 128))]
    pub key: Option<String>,
    /// What the player's list of devices is to call this one, such as "Firefox on Android".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
}

/// A new match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Create {
    /// The creator's side. Against a house bot, `random` takes the side that the bot does not play.
    pub side: Seat,
    /// The game; by default the classic one, or that of the match which the opening comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
    /// The time control.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    /// Keeps the match out of the lobby, seeks and public lists.
    pub private: bool,
    /// Lets a match that begins from a private one be public. Without this it is private too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub publish: bool,
    /// Who gets the other seat; by default, anyone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponent: Option<Opponent>,
    /// A position to begin from; by default the empty board, or the set-up of the match which the opening comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
    /// Plies to begin from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<Opening>,
    /// Seats two house bots, and makes the creator a watcher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exhibition: Option<Exhibition>,
    /// Makes it safe to send again: the same key from the same player gives the `state` of the match that it made.
    /// It is 16 to 128 random bytes of text, such as a UUID.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "decode::repeat_key")]
    #[schemars(length(min = 16, max = 128))]
    pub key: Option<String>,
}

/// A wish for a match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Seek {
    /// The wanted side.
    pub side: Seat,
    /// The game; by default the classic one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
    /// The time control.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    /// Keeps the match that it makes open for 30 s after the player's last connection has closed, as a browser
    /// needs between two pages. On a slow clock, it then waits as long as any other match.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub linger: bool,
    /// Makes it safe to send again: the same key from the same player gives the `state` of the match that it made
    /// or joined. It is 16 to 128 random bytes of text, such as a UUID.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "decode::repeat_key")]
    #[schemars(length(min = 16, max = 128))]
    pub key: Option<String>,
}

/// The side that a player asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Seat {
    /// The angel.
    Angel,
    /// The devil.
    Devil,
    /// Either.
    #[default]
    Random,
}

impl Seat {
    /// The side, unless either will do.
    pub fn side(self) -> Option<Side> {
        match self {
            Seat::Angel => Some(Side::Angel),
            Seat::Devil => Some(Side::Devil),
            Seat::Random => None,
        }
    }
}

impl From<Side> for Seat {
    fn from(side: Side) -> Seat {
        BySide { angel: Seat::Angel, devil: Seat::Devil }[side]
    }
}

/// Who gets the other seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"an opponent is {"house": NAME} or {"player": NAME}"#)]
#[non_exhaustive]
pub enum Opponent {
    /// A house bot, at once.
    House {
        /// Its name, without `house:`.
        house: String,
    },
    /// A player, who is sent a challenge.
    Player {
        /// The player's name or id.
        player: String,
    },
}

/// Plies to begin from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"an opening is a list of cells, or {"match": ID, "ply": NUMBER}"#)]
#[non_exhaustive]
pub enum Opening {
    /// These.
    Plies(Vec<Cell>),
    /// The start of another match.
    From {
        /// That match's id.
        #[serde(rename = "match")]
        id: Uuid,
        /// How many of its plies to take.
        ply: u32,
    },
}

/// Two house bots against each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Exhibition {
    /// The angel's name, without `house:`.
    pub angel: String,
    /// The devil's name, without `house:`.
    pub devil: String,
    /// The wait before each ply, from 1 to 10,000; by default 600. It is charged to nobody.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pace_ms: Option<u32>,
}

/// Names a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct About {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
}

impl From<Uuid> for About {
    fn from(id: Uuid) -> About {
        About { id }
    }
}

/// A resignation, with its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Resignation {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// What went wrong with the player's program, for the record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// A ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Move {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// The ply's number, as `your_turn` gave it.
    pub ply: u32,
    /// The cell.
    #[serde(deserialize_with = "decode::any_coordinates")]
    pub at: Cell,
}

impl Move {
    /// A move from its parts.
    pub fn new(id: Uuid, ply: u32, at: Cell) -> Move {
        Move { id, ply, at }
    }
}

/// A change of name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rename {
    /// The new name.
    pub name: String,
}

/// A phrase for the opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Say {
    /// The match's id.
    #[serde(rename = "match")]
    pub id: Uuid,
    /// What to say.
    pub phrase: Phrase,
}

impl Say {
    /// A request from its parts.
    pub fn new(id: Uuid, phrase: Phrase) -> Say {
        Say { id, phrase }
    }
}
