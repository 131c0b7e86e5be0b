//! What the proxy does to each message, and what it learns from them. There is no I/O here.

use std::collections::HashMap;

use angel_protocol::message::{Envelope, Message};
use angel_protocol::request::{self, Request};
use angel_protocol::{Cell, Outcome, Side, Status};
use serde_json::{Value, json};
use uuid::Uuid;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    UnknownFields,
    UnknownTypes,
    RepeatedTurns,
    /// What the bot sends is held back for as long as this lasts.
    Delay,
    /// The bot's move for this match and ply is lost with its connection. `Delay` follows.
    CutBeforeMove(Uuid, u32),
    /// That move arrives, but its answer is lost with the connection. `Delay` follows.
    CutAfterMove(Uuid, u32),
}

/// How the bot sits in one of its matches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seat {
    /// On this side, with the other seat empty.
    Waiting(Side),
    Playing,
}

#[derive(Default)]
pub(super) struct Interceptor {
    pub(super) fault: Option<Fault>,
    /// Raising it breaks every connection.
    pub(super) cuts: u32,
    /// The player of each welcome, in order.
    pub(super) welcomed: Vec<Uuid>,
    /// The server's token for the latest of them.
    pub(super) token: String,
    /// The bot's unfinished matches.
    pub(super) seats: HashMap<Uuid, Seat>,
    pub(super) plies: HashMap<(Uuid, u32), Cell>,
    pub(super) endings: HashMap<Uuid, Outcome>,
    /// The latest, as a hint to why the bot is stuck. A bot that recovers from one has done no wrong.
    pub(super) refusal: Option<String>,
    /// For each token that the bot has held, the one that the server knows.
    tokens: HashMap<String, String>,
}

impl Interceptor {
    /// Breaks the bot's connections, and keeps it from saying hello again until the fault is lifted.
    pub(super) fn cut(&mut self) {
        self.cuts += 1;
        self.fault = Some(Fault::Delay);
    }

    /// What the server gets for a message of the bot's.
    ///
    /// A bot may bring the token of its real server. If that were refused it might sign up anew and overwrite
    /// the token, so it is given a stand-in player, and is welcomed with the token that it `claimed`.
    pub(super) fn upstream(&mut self, text: &str, claimed: &mut Option<String>) -> String {
        match request::decode(text) {
            (id, Ok(Request::Hello(mut hello))) => {
                *claimed = hello.token.take_if(|token| !token.is_empty());
                if let Some(claimed) = claimed {
                    hello.token = self.tokens.get(claimed).cloned();
                    hello.name = None;
                }
                return json!(request::Envelope::new(Request::Hello(hello), id)).to_string();
            }
            (_, Ok(Request::Move(ply))) if self.fault == Some(Fault::CutBeforeMove(ply.id, ply.ply)) => self.cut(),
            _ => {}
        }
        text.into()
    }

    /// What the bot gets for a message of the server's.
    pub(super) fn downstream(&mut self, text: &str, claimed: Option<&str>) -> Vec<String> {
        let mut message: Value = serde_json::from_str(text).expect("the server sends JSON");
        let envelope: Envelope = serde_json::from_str(text).expect("the server is of this version");
        self.note(&envelope.message);
        if let Message::Welcome(welcome) = &envelope.message {
            let held = claimed.unwrap_or(&welcome.token);
            self.tokens.insert(held.into(), welcome.token.clone());
            message["token"] = held.into();
        }
        let mut extras = Vec::new();
        match (self.fault, &envelope.message) {
            (Some(Fault::UnknownFields), _) => add_unknown_fields(&mut message),
            (Some(Fault::UnknownTypes), _) => {
                extras.push(json!({ "type": "weather", "sky": ["clear"] }));
                extras.extend(message.get("match").map(|id| json!({ "type": "applause", "match": id })));
            }
            (Some(Fault::RepeatedTurns), Message::YourTurn(_)) => extras.push(message.clone()),
            (fault, Message::Moved(moved)) if fault == Some(Fault::CutAfterMove(moved.id, moved.ply)) => self.cut(),
            _ => {}
        }
        extras.iter().chain([&message]).map(Value::to_string).collect()
    }

    fn note(&mut self, message: &Message) {
        match message {
            Message::Welcome(welcome) => {
                self.welcomed.push(welcome.player.id);
                self.token.clone_from(&welcome.token);
                self.seats.retain(|id, _| welcome.matches.contains(id));
            }
            Message::State(state) => {
                if let Some(outcome) = state.outcome {
                    self.end(state.id, outcome);
                } else if let Some(side) = state.you {
                    let seat = if state.status == Status::Waiting { Seat::Waiting(side) } else { Seat::Playing };
                    self.seats.insert(state.id, seat);
                }
            }
            Message::Moved(moved) => {
                self.plies.insert((moved.id, moved.ply), moved.at);
            }
            Message::Ended(ended) => self.end(ended.id, ended.outcome),
            Message::Error(refused) => self.refusal = Some(format!("{}: {}", refused.refusal.code, refused.refusal)),
            Message::YourTurn(_)
            | Message::Challenge(_)
            | Message::Lobby(_)
            | Message::Renamed(_)
            | Message::Said(_)
            | Message::Ok
            | Message::Pong
            | Message::Unknown
            | _ => {}
        }
    }

    fn end(&mut self, id: Uuid, outcome: Outcome) {
        self.seats.remove(&id);
        self.endings.insert(id, outcome);
    }
}

/// Not inside `rules`, where an unknown field rightly stops a client.
fn add_unknown_fields(message: &mut Value) {
    for pointer in ["", "/player", "/players/angel", "/players/devil", "/outcome"] {
        if let Some(Value::Object(fields)) = message.pointer_mut(pointer) {
            fields.insert("halo".into(), json!({ "glow": [0.5, null] }));
        }
    }
}
