//! What a client has asked and heard, across connections. It does no I/O: messages go in, and
//! events and requests come out.

mod pending;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use angel_protocol::message::{Challenge, Envelope, Message, Moved, Refused, State, Welcome, YourTurn};
use angel_protocol::request::{self, Request, Seek};
use angel_protocol::{Abort, Code, Outcome, Player, Side, Status};
use uuid::Uuid;

use crate::{Event, Game};
use pending::{Pending, opens_a_match};

#[derive(Default)]
pub(crate) struct Session {
    player: Option<Player>,
    pending: Pending,
    matches: HashMap<Uuid, Followed>,
    /// Matches of the latest welcome that are new to us, until their states have come.
    promised: HashSet<Uuid>,
    /// The messages that have come while a repeated `create` or `seek` is unanswered. Some may be about its match.
    held: Vec<Envelope>,
    events: VecDeque<Event>,
}

struct Followed {
    game: Arc<Game>,
    /// The ply of the latest [`Event::Turn`], so that a repeated `your_turn` is not passed on.
    announced_turn: Option<u32>,
    /// The seek that made the match, until someone takes the other seat.
    seek: Option<Seek>,
}

impl Session {
    pub(crate) fn ask(&mut self, request: Request) {
        if let Request::Abort(about) = &request
            && let Some(followed) = self.matches.get_mut(&about.id)
        {
            followed.seek = None;
        }
        if let Request::Unwatch(about) = &request
            && self.game(about.id).is_some_and(|game| game.you.is_none())
        {
            self.forget(about.id);
        }
        self.pending.add(request);
    }

    /// The requests to send now.
    pub(crate) fn outgoing(&mut self) -> Vec<request::Envelope> {
        self.pending.take_due()
    }

    pub(crate) fn connected(&mut self, welcome: Option<Welcome>) {
        let mut unfinished = HashSet::new();
        if let Some(welcome) = welcome {
            self.player = Some(welcome.player);
            unfinished.extend(welcome.matches);
        }
        self.promised = unfinished.iter().copied().filter(|id| !self.matches.contains_key(id)).collect();
        // What was held is as good as lost with its connection, and the new one makes up for it.
        self.held.clear();
        self.pending.resend_all();
        self.events.push_back(Event::Connected);
        // A welcome lists unfinished matches only. The others are watched, or ended while we were away.
        let unlisted: Vec<_> = self.matches.keys().copied().filter(|id| !unfinished.contains(id)).collect();
        for id in unlisted {
            self.ask_for_state(id);
        }
    }

    pub(crate) fn hear(&mut self, envelope: Envelope) {
        if !self.pending.has_repeats() {
            return self.apply(envelope);
        }
        self.hold(envelope);
        if !self.pending.has_repeats() {
            for envelope in std::mem::take(&mut self.held) {
                self.apply(envelope);
            }
        }
    }

    /// The answer to a repeat names its match. If the welcome's `state` of that match came first, that one
    /// becomes the answer, so that [`Event::Opened`] still comes before all else about the match.
    fn hold(&mut self, envelope: Envelope) {
        let answers_a_repeat = self.pending.settle_repeat(envelope.re.as_ref());
        if answers_a_repeat && let Message::State(answer) = &envelope.message {
            let is_same_match = |message: &Message| matches!(message, Message::State(state) if state.id == answer.id);
            if let Some(earlier) = self.held.iter_mut().find(|held| held.re.is_none() && is_same_match(&held.message)) {
                earlier.re = envelope.re;
                return;
            }
        }
        self.held.push(envelope);
    }

    fn apply(&mut self, Envelope { message, re, .. }: Envelope) {
        let answered = self.pending.remove(re.as_ref());
        // Its request was dropped when the match ended.
        let is_stale = re.is_some() && answered.is_none();
        match message {
            Message::State(_) | Message::Error(_) if is_stale => {}
            Message::State(state) => self.hear_state(*state, answered),
            Message::Error(refused) => self.hear_refusal(refused, answered),
            Message::Moved(moved) => self.hear_move(&moved),
            Message::YourTurn(turn) => self.hear_turn(turn),
            Message::Ended(ended) => self.end(ended.id, ended.outcome, ended.abort),
            Message::Challenge(challenge) | Message::SetupChallenge(challenge) => self.hear_challenge(challenge),
            Message::Renamed(renamed) => self.player = Some(renamed.player),
            Message::Welcome(_)
            | Message::Lobby(_)
            | Message::Said(_)
            | Message::Ok
            | Message::Pong
            | Message::Unknown
            | _ => {}
        }
    }

    fn hear_state(&mut self, mut state: State, answered: Option<Request>) {
        let id = state.id;
        if state.you.is_none() {
            state.you = self.own_side(&state);
        }
        let was_promised = self.promised.remove(&id);
        let is_expected = was_promised || answered.is_some() || self.matches.contains_key(&id);
        if state.outcome.is_some() && !is_expected {
            return;
        }
        let game = match Game::new(state) {
            Ok(game) => Arc::new(game),
            Err(fault) => return self.events.push_back(Event::Refused(answered, Code::Damaged.because(fault))),
        };
        let new = Followed { game: game.clone(), announced_turn: None, seek: None };
        let followed = self.matches.entry(id).or_insert(new);
        followed.game = game.clone();
        if answered.as_ref().is_some_and(opens_a_match) {
            self.events.push_back(Event::Opened(id));
        }
        if let Some(Request::Seek(seek)) = answered {
            followed.seek = Some(seek);
        }
        if game.players.angel.is_some() && game.players.devil.is_some() {
            followed.seek = None;
        }
        match game.outcome {
            Some(outcome) => self.end(id, outcome, game.abort),
            None => self.events.push_back(Event::Changed(game)),
        }
    }

    fn own_side(&self, state: &State) -> Option<Side> {
        let me = self.player.as_ref()?.id;
        Side::BOTH.into_iter().find(|&side| state.players[side].as_ref().is_some_and(|seated| seated.id == me))
    }

    fn hear_move(&mut self, moved: &Moved) {
        let Some(Followed { game, .. }) = self.matches.get_mut(&moved.id) else { return };
        if moved.ply < game.position.ply() {
            return;
        }
        if moved.ply == game.position.ply() && Arc::make_mut(game).apply(moved).is_ok() {
            self.events.push_back(Event::Changed(game.clone()));
        } else {
            // The answer to a move that was sent again can overtake the state that a welcome promised.
            self.ask_for_state(moved.id);
        }
    }

    fn hear_turn(&mut self, turn: YourTurn) {
        let Some(followed) = self.matches.get_mut(&turn.id) else { return };
        if turn.ply != followed.game.position.ply() {
            return;
        }
        Arc::make_mut(&mut followed.game).set_clocks(turn.time_ms);
        if followed.announced_turn != Some(turn.ply) {
            followed.announced_turn = Some(turn.ply);
            self.events.push_back(Event::Turn(followed.game.clone()));
        }
    }

    fn hear_challenge(&mut self, challenge: Challenge) {
        let is_answered = self.pending.requests().any(|request| request.match_id() == Some(challenge.id));
        if !is_answered {
            self.events.push_back(Event::Challenge(challenge));
        }
    }

    fn hear_refusal(&mut self, Refused { refusal, id, .. }: Refused, answered: Option<Request>) {
        let Some(request) = answered else {
            if let Some(id) = id {
                self.promised.remove(&id);
            }
            return self.events.push_back(Event::Refused(None, refusal));
        };
        let followed = request.match_id().and_then(|id| self.matches.get_mut(&id));
        match (&request, refusal.code, followed) {
            // After a pause or a storage failure the server sends `your_turn` again, and that one must get through.
            (Request::Move(refused), _, Some(followed)) => {
                followed.announced_turn.take_if(|ply| *ply == refused.ply);
            }
            (_, Code::RateLimited | Code::Unavailable, _) | (Request::Watch(_), Code::LimitReached, Some(_)) => {
                return self.pending.defer(request);
            }
            // It was sent twice, or too late; either way the match's end is on its way.
            (Request::Resign(_) | Request::ResignFor(_) | Request::Abort(_), Code::NotPlaying, Some(followed))
                if followed.game.status == Status::Playing =>
            {
                return;
            }
            // The server no longer has the match.
            (Request::Watch(about), _, Some(_)) => {
                if let Some(Followed { seek: Some(seek), .. }) = self.forget(about.id) {
                    return self.renew(seek);
                }
            }
            _ => {}
        }
        self.events.push_back(Event::Refused(Some(request), refusal));
    }

    fn end(&mut self, id: Uuid, outcome: Outcome, abort: Option<Abort>) {
        let Some(mut followed) = self.forget(id) else { return };
        if let Some(seek) = followed.seek {
            // The server drops a seek with its owner's connection, or when it has waited for long.
            return self.renew(seek);
        }
        Arc::make_mut(&mut followed.game).end(outcome, abort);
        self.events.push_back(Event::Ended(followed.game));
    }

    fn renew(&mut self, mut seek: Seek) {
        // The old key would bring the old match back.
        seek.key = None;
        self.ask(Request::Seek(seek));
    }

    fn ask_for_state(&mut self, id: Uuid) {
        let watch = Request::Watch(id.into());
        if !self.pending.requests().any(|request| *request == watch) {
            self.ask(watch);
        }
    }

    /// Lets go of a match that it follows, and of the requests about it.
    fn forget(&mut self, id: Uuid) -> Option<Followed> {
        let followed = self.matches.remove(&id)?;
        self.pending.remove_about(id);
        Some(followed)
    }

    pub(crate) fn next_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub(crate) fn has_deferred(&self) -> bool {
        self.pending.has_deferred()
    }

    pub(crate) fn retry(&mut self) {
        self.pending.retry_deferred();
    }

    pub(crate) fn player(&self) -> Option<&Player> {
        self.player.as_ref()
    }

    pub(crate) fn game(&self, id: Uuid) -> Option<&Game> {
        self.matches.get(&id).map(|followed| &*followed.game)
    }

    pub(crate) fn snapshot(&self, id: Uuid) -> Option<Arc<Game>> {
        self.matches.get(&id).map(|followed| followed.game.clone())
    }

    /// Whether the next ply of a match has been sent already.
    pub(crate) fn is_moving(&self, id: Uuid) -> bool {
        let Some(game) = self.game(id) else { return false };
        let ply = game.position.ply();
        self.pending
            .requests()
            .any(|request| matches!(request, Request::Move(sent) if sent.id == id && sent.ply == ply))
    }

    pub(crate) fn match_count(&self) -> usize {
        let seated = self.matches.values().filter(|followed| followed.game.you.is_some()).count();
        let asked_for = self.pending.requests().filter(|request| opens_a_match(request)).count();
        seated + asked_for + self.promised.len()
    }

    pub(crate) fn open_seek(&self) -> Option<Uuid> {
        self.matches.iter().find(|(_, followed)| followed.seek.is_some()).map(|(&id, _)| id)
    }

    pub(crate) fn seek_count(&self) -> usize {
        let waiting = self.matches.values().filter(|followed| followed.seek.is_some()).count();
        let asked_for = self.pending.requests().filter(|request| matches!(request, Request::Seek(_))).count();
        waiting + asked_for
    }
}

#[cfg(test)]
mod tests;
