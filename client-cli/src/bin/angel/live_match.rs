//! The one match that `angel play` or `angel watch` shows, among all that its client hears of.

use std::sync::Arc;

use angel_client::{Address, Client, Error, Event, Game};
use angel_protocol::message::Challenge;
use angel_protocol::request::Request;
use angel_protocol::{Cell, Refusal, Status};
use anyhow::Result;
use uuid::Uuid;

use crate::text;

const ANOTHER_NAME: &str = "to play yourself, give one terminal another --name";

pub(crate) struct LiveMatch {
    client: Client,
    /// `None` until the server has named the match.
    id: Option<Uuid>,
    /// Whether it asked for no match, and takes the first that comes.
    takes_any: bool,
    /// The client lets go of a match that has ended.
    ended: Option<Arc<Game>>,
    /// The server's address in links.
    home: Address,
}

/// What the user needs to hear of.
pub(crate) enum Update {
    Changed,
    Turn,
    Online,
    Offline(Error),
    Notice(String),
}

impl LiveMatch {
    /// The match that `request` leads to, or with none, the first that comes.
    pub(crate) fn new(mut client: Client, request: Option<Request>, home: Address) -> LiveMatch {
        let id = request.as_ref().and_then(Request::match_id);
        let takes_any = request.is_none();
        if let Some(request) = request {
            client.send(request);
        }
        LiveMatch { client, id, takes_any, ended: None, home }
    }

    pub(crate) fn game(&self) -> Option<&Game> {
        self.ended.as_deref().or_else(|| self.client.game(self.id?))
    }

    /// `None` for a watcher.
    pub(crate) fn player_name(&self) -> Option<&str> {
        self.client.player().map(|player| player.name.as_str())
    }

    /// Whether it would take a match that came now.
    pub(crate) fn is_free(&self) -> bool {
        self.takes_any && self.id.is_none()
    }

    pub(crate) fn link(&self) -> String {
        self.home.page(&self.page())
    }

    fn page(&self) -> String {
        format!("m/{}", self.id.unwrap_or_default())
    }

    /// The command that resumes the match.
    pub(crate) fn way_back(&self) -> String {
        let mut link = self.client.address().page(&self.page());
        if link.contains('?') {
            link = format!("\"{link}\"");
        }
        format!("angel play {link} --name \"{}\"", self.player_name().unwrap_or_default())
    }

    /// Safe to cancel.
    pub(crate) async fn next(&mut self) -> Result<Update> {
        loop {
            let event = self.client.next().await?;
            if let Some(update) = self.hear(event)? {
                return Ok(update);
            }
        }
    }

    fn hear(&mut self, event: Event) -> Result<Option<Update>> {
        Ok(match event {
            Event::Connected => Some(Update::Online),
            Event::Disconnected(error) => Some(Update::Offline(error)),
            Event::Opened(id) => self.hear_opened(id),
            Event::Changed(game) => self.hear_change(&game),
            Event::Turn(game) if self.is(game.id) => Some(Update::Turn),
            Event::Turn(game) => Some(Update::Notice(format!("you are also to move in: angel play {}", game.id))),
            Event::Ended(game) if self.is(game.id) => {
                self.ended = Some(game);
                Some(Update::Changed)
            }
            Event::Challenge(challenge) => self.hear_challenge(&challenge),
            Event::Refused(request, refusal) => self.hear_refusal(request, refusal)?,
            Event::Ended(_) | _ => None,
        })
    }

    fn is(&self, id: Uuid) -> bool {
        self.id == Some(id)
    }

    fn hear_opened(&mut self, id: Uuid) -> Option<Update> {
        let asked_to_join = self.is(id);
        self.id = Some(id);
        let is_still_waiting = self.game().is_some_and(|game| game.status == Status::Waiting);
        if asked_to_join && is_still_waiting {
            return Some(Update::Notice(format!("this match is your own; {ANOTHER_NAME}")));
        }
        None
    }

    fn hear_change(&mut self, game: &Game) -> Option<Update> {
        if self.is_free() && game.status == Status::Playing {
            self.id = Some(game.id);
        }
        if self.is(game.id) {
            return Some(Update::Changed);
        }
        if game.status == Status::Waiting && !self.takes_any {
            return Some(Update::Notice(format!("you are also waiting in match {}; {ANOTHER_NAME}", game.id)));
        }
        None
    }

    fn hear_challenge(&mut self, challenge: &Challenge) -> Option<Update> {
        if self.is_free() {
            self.id = Some(challenge.id);
            self.client.send(Request::Join(challenge.id.into()));
            return None;
        }
        Some(Update::Notice(format!("{} challenges you: angel play {}", challenge.from.name, challenge.id)))
    }

    /// A refusal is fatal if it leaves no match to show.
    fn hear_refusal(&self, request: Option<Request>, refusal: Refusal) -> Result<Option<Update>> {
        match request {
            Some(Request::Watch(other)) if !self.is(other.id) => Ok(None),
            Some(Request::Move(_) | Request::Resign(_) | Request::Abort(_)) => {
                Ok(Some(Update::Notice(refusal.message)))
            }
            None if self.game().is_some() => Ok(Some(Update::Notice(refusal.message))),
            _ => Err(Error::Refused(refusal).into()),
        }
    }

    pub(crate) fn play(&mut self, at: Cell) -> Result<(), String> {
        self.client.play(self.id.unwrap_or_default(), at).map_err(|refusal| refusal.message)
    }

    /// Resigns, or withdraws from a match that has not begun.
    pub(crate) fn give_up(&mut self) {
        let Some(game) = self.game() else { return };
        if game.status == Status::Waiting {
            self.client.send(Request::Abort(game.id.into()));
        } else if game.outcome.is_none() {
            self.client.send(Request::Resign(game.id.into()));
        }
    }

    /// Says how things stand, once the screen is gone. An empty seat is not left for someone to take.
    pub(crate) async fn leave(mut self) -> Result<()> {
        if self.game().is_some_and(|game| game.status == Status::Waiting && game.you.is_some()) {
            self.give_up();
            while self.ended.is_none() {
                // Anything else means that the end is not coming soon.
                let (Update::Changed | Update::Turn) = self.next().await? else { break };
            }
        }
        let Some(game) = self.game() else { return Ok(()) };
        say!("{}: {}", self.link(), text::pairing(&game.players));
        if let Some(outcome) = game.outcome {
            say!("{outcome}");
        } else if game.you.is_some() {
            say!("the match goes on, and so does your clock; return with: {}", self.way_back());
        }
        Ok(())
    }
}
