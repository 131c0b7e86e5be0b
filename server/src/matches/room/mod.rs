//! What one match decides. A room does no I/O and reads no clock: it is told what happened and when, and answers
//! with [`Effect`]s, which its driver carries out.
//!
//! Its rule is *commit, then announce*. A command changes the match in memory and asks for [`Effect::Store`]. Only
//! [`Room::committed`] tells anyone, so nobody sees what is not stored, and a failed write is undone by forgetting it.
//!
//! This file has that rule. `commands` says who may ask for what, and `clock` says whose time runs.

mod clock;
mod commands;
mod effect;
mod stopwatch;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use angel_protocol::message::{Challenge, Message, Moved, YourTurn};
use angel_protocol::{BySide, Event, Match, Refusal, Side, Status};

use super::listing::listing;
use crate::bus::Audience;
use crate::registry::Listing;
use crate::store::{StoreError, Terms};
use crate::time::Now;
pub(crate) use clock::GRACE;
use effect::Cause;
pub(super) use effect::{Effect, PendingCommit};
use stopwatch::Stopwatch;

pub(super) struct Room {
    game: Match,
    terms: Terms,
    /// How many of the game's events are on disk.
    stored: usize,
    can_store: bool,
    stopwatch: Stopwatch,
    /// The uptime at which a waiting match gives up.
    expiry: Duration,
    /// Until when the match waits for each absent player.
    grace: BySide<Option<Duration>>,
    /// Whether a move that came in time has yet to reach the room.
    awaits_move: bool,
    /// When a long exhibition that nobody watches gives up.
    unwatched_until: Option<Duration>,
    effects: VecDeque<Effect>,
}

impl Room {
    /// A room for a match that is wholly stored, and that may wait `patience` from its creation for a second player.
    /// On a slow clock it waits at least as long as a move may take.
    pub(super) fn new(game: Match, mut terms: Terms, mut patience: Duration, now: Now) -> Room {
        if game.summary().status != Status::Waiting {
            terms.invited = None;
        }
        let clock = game.summary().clock;
        if clock.is_slow() {
            patience = patience.max(Duration::from_millis(clock.initial_ms()));
        }
        // This is the only time that the wall clock bears on a deadline, so it may jump while the room runs.
        let waited = Duration::from_millis(now.date.ms_since(game.summary().created_at));
        Room {
            stored: game.events().len(),
            can_store: true,
            stopwatch: Stopwatch::default(),
            expiry: now.uptime + patience.saturating_sub(waited),
            grace: BySide::default(),
            awaits_move: false,
            unwatched_until: None,
            effects: VecDeque::new(),
            game,
            terms,
        }
    }

    /// Tells of a new match. Its `state` is the answer to its creator, who has this seat.
    pub(super) fn open(&mut self, creator_seat: Option<Side>, now: Now) {
        self.begin_ply(now);
        self.effects.push_back(Effect::Relist);
        self.effects.push_back(Effect::SubscribeCaller { seat: creator_seat });
        self.subscribe_players();
        self.announce_states(true, now);
        if let (Some(invited), Some(challenge)) = (&self.terms.invited, self.challenge()) {
            self.effects.push_back(Effect::Tell { player: invited.id, message: challenge.into() });
        }
        self.call_to_move(now);
    }

    /// Goes on with a match from the store, whose side to move has already thought for `spent`.
    pub(super) fn resume(&mut self, spent: Duration, now: Now) {
        self.grace = BySide::from_fn(|_| Some(now.uptime + GRACE));
        self.stopwatch = Stopwatch::stopped_at(spent);
        self.run_clock(now);
        self.ask_house(now);
    }

    /// Shows the match anew to all who follow it, since they may have missed something.
    pub(super) fn resynchronise(&mut self, now: Now) {
        self.effects.push_back(Effect::Relist);
        self.subscribe_players();
        self.announce_states(false, now);
        if self.is_over() {
            self.announce_end(false);
        }
        self.call_to_move(now);
    }

    pub(super) fn next_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// Asks for the new events to be stored.
    fn ask_to_store(&mut self, began: Duration, cause: Cause) {
        self.effects.push_back(Effect::Store(PendingCommit { began, cause }));
    }

    /// Refuses early what could not be stored, which saves undoing it.
    fn require_storage(&self) -> Result<(), Refusal> {
        if self.can_store { Ok(()) } else { Err(StoreError::Write.into()) }
    }

    /// The new events are on disk: starts the next clock, and announces them.
    pub(super) fn committed(&mut self, commit: PendingCommit, now: Now) {
        let new = self.stored..self.game.events().len();
        self.stored = new.end;
        for sequence in new.clone() {
            self.note(self.game.events()[sequence]);
        }
        self.begin_ply(now);
        // The direct answer is the first thing that the caller hears.
        let mut is_answer = commit.cause == Cause::Caller;
        for sequence in new {
            let event = self.game.events()[sequence];
            // The host's verdict is told as the ending that follows it.
            if matches!(event, Event::Host(_)) && self.is_over() {
                continue;
            }
            self.announce(event, is_answer, now);
            is_answer = false;
        }
        self.call_to_move(now);
    }

    /// The new events may not be on disk: forgets them, and stops the clock where the command found it.
    pub(super) fn commit_failed(&mut self, commit: PendingCommit) {
        let (events, lost) = self.game.events().split_at(self.stored);
        let mut summary = self.game.summary().clone();
        if let [Event::Started { .. }, ..] = lost {
            // The join is undone.
            let joiner = self.side_across_from_creator().expect("a match that waited has its creator seated");
            summary.players[joiner] = None;
            self.terms.seek_key = None;
        }
        self.game = Match::replay(summary, events.iter().copied()).expect("these events were folded before");
        self.can_store = false;
        self.stopwatch.stop(commit.began);
        // A house bot will think about this ply again, and pays for that only once.
        if self.game.turn().is_some_and(|side| self.is_house(side)) {
            self.stopwatch = Stopwatch::default();
        }
    }

    /// Storage works again, and has the match as `stored`. If the failed commit got there after all, it is announced.
    pub(super) fn reconcile(&mut self, stored: Match, now: Now) {
        if stored.events().len() > self.stored {
            self.game = stored;
            self.can_store = true;
            self.committed(PendingCommit { began: now.uptime, cause: Cause::Clock }, now);
        }
    }

    /// Whoever has acted is here, and is waited for no longer.
    fn note(&mut self, event: Event) {
        if let Event::Ply(ply) = event {
            self.awaits_move = false;
            self.grace[self.game.summary().rules.side_of(ply.number)] = None;
        }
        if let Event::Started { .. } = event {
            self.terms.invited = None;
            if let Some(joiner) = self.side_across_from_creator() {
                self.grace[joiner] = None;
            }
        }
    }

    fn announce(&mut self, event: Event, is_answer: bool, now: Now) {
        match event {
            Event::Ply(ply) => {
                let message = Message::Moved(self.moved(ply.number));
                self.effects.push_back(Effect::Announce { to: Audience::Everyone, message, is_answer });
            }
            Event::Started { .. } => {
                self.effects.push_back(Effect::Relist);
                self.subscribe_players();
                self.announce_states(is_answer, now);
            }
            Event::Host(_) => {
                self.effects.push_back(Effect::Relist);
                self.announce_states(is_answer, now);
            }
            Event::Ended { .. } => self.announce_end(is_answer),
            _ => unreachable!("the referee that is built with this server makes no other event"),
        }
    }

    fn announce_end(&mut self, is_answer: bool) {
        self.effects.push_back(Effect::Unlist);
        if let Some(invited) = self.terms.invited.take() {
            self.effects.push_back(Effect::SubscribePlayer { player: invited.id, seat: None });
        }
        let message = Message::Ended(self.game.ended().expect("the match has ended"));
        self.effects.push_back(Effect::Announce { to: Audience::Everyone, message, is_answer });
    }

    fn announce_states(&mut self, is_answer: bool, now: Now) {
        for side in Side::BOTH {
            if self.game.summary().players[side].is_some() && !self.is_house(side) {
                let message = self.state(Some(side), now);
                self.effects.push_back(Effect::Announce { to: Audience::Seat(side), message, is_answer });
            }
        }
        let message = self.state(None, now);
        self.effects.push_back(Effect::Announce { to: Audience::Watchers, message, is_answer });
    }

    fn subscribe_players(&mut self) {
        for side in Side::BOTH {
            if let Some(player) = &self.game.summary().players[side] {
                self.effects.push_back(Effect::SubscribePlayer { player: player.id, seat: Some(side) });
            }
        }
    }

    fn call_to_move(&mut self, now: Now) {
        let Some(call) = self.your_turn(now) else { return };
        if self.is_house(call.side) {
            return self.ask_house(now);
        }
        let message = Message::YourTurn(call);
        self.effects.push_back(Effect::Announce { to: Audience::Seat(call.side), message, is_answer: false });
    }

    fn ask_house(&mut self, now: Now) {
        if self.game.turn().is_some_and(|side| self.is_house(side)) {
            self.effects.push_back(Effect::AskHouse { earliest: now.uptime + self.pace() });
        }
    }

    fn state(&self, you: Option<Side>, now: Now) -> Message {
        let mut state = self.game.state(you, self.spent_ms(now));
        state.time_ms = self.usable_ms(state.time_ms, state.ply);
        state.reserved_for = self.terms.invited.clone();
        Message::State(Box::new(state))
    }

    fn moved(&self, ply: u32) -> Moved {
        let mut moved = self.game.moved(ply).expect("the ply is in the log");
        moved.time_ms = self.usable_ms(moved.time_ms, ply + 1);
        moved
    }

    fn your_turn(&self, now: Now) -> Option<YourTurn> {
        let mut call = self.game.your_turn(self.spent_ms(now))?;
        call.time_ms = self.usable_ms(call.time_ms, call.ply);
        Some(call)
    }

    fn challenge(&self) -> Option<Challenge> {
        let mut challenge = self.game.challenge()?;
        challenge.rematch_of = self.terms.rematch_of;
        Some(challenge)
    }

    fn is_house(&self, side: Side) -> bool {
        self.game.summary().players[side].as_ref().is_some_and(|player| player.house_bot().is_some())
    }

    fn side_across_from_creator(&self) -> Option<Side> {
        self.game.summary().seat_of(self.terms.creator?).map(Side::other)
    }

    pub(super) fn game(&self) -> &Match {
        &self.game
    }

    pub(super) fn terms(&self) -> &Terms {
        &self.terms
    }

    /// How many of the game's events are on disk.
    pub(super) fn stored(&self) -> usize {
        self.stored
    }

    pub(super) fn is_over(&self) -> bool {
        self.game.summary().status == Status::Ended
    }

    /// What the registry should say of the match, which is stored under this number.
    pub(super) fn listing(&self, number: i64) -> Listing {
        let mut listing = listing(self.game.summary(), &self.terms, Some(number));
        listing.paused = self.game.summary().status == Status::Playing && self.game.turn().is_none();
        if let Some(offer) = &mut listing.offer {
            offer.expects_creator |= self.terms.seek && self.grace[offer.side.other()].is_some();
        }
        listing
    }
}
