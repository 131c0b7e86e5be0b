use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Challenge;
use angel_protocol::{Outcome, Player, Refusal, Side};
use uuid::Uuid;

use crate::{Error, Game};

/// What a [`Runner`](crate::Runner) is doing. It displays as one line, in which names are as the server sent them.
#[derive(Debug)]
#[non_exhaustive]
pub enum Report {
    /// It is connected, as this player.
    Connected(Player),
    /// It is waiting for the server. The same reason is not reported twice in a row.
    Disconnected(Error),
    /// It has begun or resumed a match.
    Started(Arc<Game>),
    /// A match is over.
    Ended(Arc<Game>),
    /// It declined a challenge, for this reason.
    Declined(Challenge, String),
    /// The brain failed in this match, at this ply, for this reason. The match is resigned.
    Failed(Uuid, u32, String),
    /// The server refused something, and the runner goes on.
    Refused(Refusal),
    /// A brain could not be prepared, for this reason. A match that was waiting for it is resigned.
    Unprepared(String),
    /// Its own challenge was declined, and it waits this long before the next.
    TurnedDown(Duration),
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Report::Connected(player) => write!(f, "connected as {}", player.name),
            Report::Disconnected(error) => write!(f, "{error}; trying again"),
            Report::Started(game) => write!(f, "match {}: playing {}", game.id, seating(game)),
            Report::Ended(game) => write!(f, "match {}: {}", game.id, result(game)),
            Report::Declined(challenge, why) => write!(f, "declined a challenge from {}: {why}", challenge.from.name),
            Report::Failed(id, ply, why) => write!(f, "match {id}, ply {ply}: {why}"),
            Report::Refused(refusal) => write!(f, "refused: {refusal}"),
            Report::Unprepared(why) => f.write_str(why),
            Report::TurnedDown(wait) => write!(f, "the challenge was declined; asking again in {} s", wait.as_secs()),
        }
    }
}

fn seating(game: &Game) -> String {
    let side = game.you.unwrap_or(Side::Angel);
    let opponent = game.players[side.other()].as_ref().map_or("nobody", |player| &player.name);
    format!("as the {side} against {opponent}")
}

fn result(game: &Game) -> String {
    let Some(Outcome { winner: Some(winner), reason, .. }) = game.outcome else { return "aborted".into() };
    let verb = if Some(winner) == game.you { "won" } else { "lost" };
    let plies = game.position.ply();
    let unit = if plies == 1 { "ply" } else { "plies" };
    format!("{verb} {} ({reason}) after {plies} {unit}", seating(game))
}
