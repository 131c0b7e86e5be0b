//! The owner of one live match: its loop, its clock, and the rule *commit, then announce*.
//!
//! An order changes the match in memory, and the room then does nothing until the change is on
//! disk. So nobody can see what is not stored, and a failed write is undone by forgetting it.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Message;
use angel_protocol::{BySide, Event, Match, Refusal, Side, Status, Summary};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use super::audience::Audience;
use super::handle::{Command, Door, Handle};
use super::house::{House, Thought};
use super::stopwatch::Stopwatch;
use crate::app::{App, now};
use crate::limits::Place;
use crate::outbox::Caller;
use crate::store::{StoreError, Terms};

/// How long after a restart a clock, or a seek, waits for its player.
pub(crate) const GRACE: Duration = Duration::from_secs(30);

pub(super) struct Room {
    pub(super) app: Arc<App>,
    number: i64,
    pub(super) terms: Terms,
    pub(super) game: Match,
    /// How many of the game's events are on disk.
    stored: usize,
    pub(super) audience: Audience,
    pub(super) stopwatch: Stopwatch,
    /// When a waiting match gives up.
    expiry: Instant,
    /// When the match stops waiting for each absent player: the owner of a seek, or anyone after a restart.
    pub(super) grace: BySide<Option<Instant>>,
    /// Its share of its creator's address's allowance, which a restart forgives.
    pub(super) places: Vec<Place<IpAddr>>,
    pub(super) house: House,
}

impl Room {
    /// A room for a match that is wholly stored.
    pub(super) fn new(app: Arc<App>, number: i64, mut terms: Terms, game: Match) -> Box<Room> {
        terms.invited.take_if(|_| game.summary().status != Status::Waiting);
        // This is the only time that the wall clock bears on a deadline, so it may jump while the room runs.
        let waited = Duration::from_millis(now().ms_since(game.summary().created_at));
        Box::new(Room {
            stored: game.events().len(),
            audience: Audience::default(),
            stopwatch: Stopwatch::default(),
            expiry: Instant::now() + Duration::from_secs(app.config.waiting_seconds).saturating_sub(waited),
            grace: BySide::default(),
            places: Vec::new(),
            house: House::default(),
            app,
            number,
            terms,
            game,
        })
    }

    /// Runs a new match, and tells those concerned.
    pub(super) fn open(mut self: Box<Room>, caller: &Caller, door: Door) {
        self.admit_players();
        if let Some(outbox) = &caller.outbox {
            self.audience.admit(outbox, self.side_of(caller));
        }
        self.tell_states(caller);
        if let (Some(invited), Some(challenge)) = (&self.terms.invited, self.game.challenge()) {
            Caller::NOBODY.tell_with(&self.app.presence.connections(invited.id), Message::Challenge(challenge));
        }
        self.begin_ply();
        self.spawn(door);
    }

    /// Runs a match again after a restart.
    pub(super) fn reopen(mut self: Box<Room>) {
        self.grace = BySide::from_fn(|_| Some(Instant::now() + GRACE));
        self.begin_ply();
        let door = Handle::new(self.game.summary().id);
        self.spawn(door);
    }

    fn spawn(self: Box<Room>, (handle, commands): Door) {
        self.app.directory.list(handle, self.number, self.game.summary(), &self.terms);
        self.app.lobby.touch();
        self.app.tasks.clone().spawn(self.run(commands));
    }

    async fn run(mut self: Box<Room>, mut commands: mpsc::Receiver<Box<Command>>) {
        let mut stop = pin!(self.app.stop.clone().cancelled_owned());
        // Every room waits for this, so it is kept between commands and not queued for anew each time.
        let mut health = pin!(next_change(self.app.store.health()));
        let mut alarm = pin!(sleep_until(self.expiry));
        self.follow_health();
        while self.game.summary().status != Status::Ended {
            let deadline = self.deadline();
            if let Some(deadline) = deadline {
                alarm.as_mut().reset(deadline);
            }
            // Commands come before the alarm, so a move that arrived in time counts.
            tokio::select! {
                biased;
                () = &mut stop => return,
                receiver = &mut health => {
                    health.set(next_change(receiver));
                    self.storage_changed();
                }
                Some(command) = commands.recv() => self.serve(command).await,
                thought = self.house.thought() => Box::pin(self.house_moves(thought)).await,
                () = &mut alarm, if deadline.is_some() => drop(Box::pin(self.expire()).await),
            }
        }
        commands.close();
        while let Some(command) = commands.recv().await {
            Box::pin(self.serve(command)).await;
        }
    }

    async fn serve(&mut self, command: Box<Command>) {
        match *command {
            Command::Inspect(look) => look(&self.game, &self.terms),
            Command::Obey(caller, order, waiter) => match (self.obey(&caller, order).await, waiter) {
                (result, Some(waiter)) => drop(waiter.send(result)),
                (Err(refusal), None) => caller.refuse(refusal, Some(self.game.summary().id)),
                (Ok(()), None) => {}
            },
        }
    }

    /// When the side to move runs out of time, or a waiting match expires. Nothing does while storage is down.
    pub(super) fn deadline(&self) -> Option<Instant> {
        if self.game.summary().status == Status::Waiting {
            let abandoned = self.grace.angel.and(self.grace.devil).filter(|_| self.terms.seek).unwrap_or(self.expiry);
            return Some(self.expiry.min(abandoned)).filter(|_| self.app.store.is_healthy());
        }
        let side = self.game.turn()?;
        let wait_ms = self.terms.wait_ms.filter(|_| !self.game.has_moved(side)).map_or(u64::MAX, u64::from);
        self.stopwatch.reaches(self.game.time_ms(0)[side].min(wait_ms))
    }

    pub(super) async fn expire(&mut self) -> Result<(), Refusal> {
        self.game.expire(now());
        self.commit(&Caller::NOBODY, Instant::now()).await
    }

    async fn house_moves(&mut self, Thought { side, ply, at }: Thought) {
        // A refusal here means a pause or a storage failure, after which the bot is called again.
        let _ = match at {
            Ok(at) => self.play(&Caller::NOBODY, side, ply, at, Instant::now()).await,
            Err(fault) => {
                tracing::error!("the house {side} of match {} resigns at ply {ply}: {fault}", self.game.summary().id);
                self.app.metrics.bot_faults.inc();
                self.resign(&Caller::NOBODY, side).await
            }
        };
    }

    /// Refuses early what could not be stored, which saves undoing it.
    pub(super) fn require_storage(&self) -> Result<(), Refusal> {
        if self.app.store.is_healthy() { Ok(()) } else { Err(StoreError::Write.into()) }
    }

    /// Stores the events that an order added at `ordered`, and only then announces them.
    pub(super) async fn commit(&mut self, caller: &Caller, ordered: Instant) -> Result<(), Refusal> {
        let first = self.stored;
        if let Err(error) = self.app.store.append(self.number, &self.game, &self.terms, first).await {
            self.undo(ordered);
            return Err(error.into());
        }
        self.stored = self.game.events().len();
        // The direct answer is the first thing that the caller hears.
        let mut caller = caller;
        for sequence in first..self.stored {
            if self.announce(self.game.events()[sequence], caller) {
                caller = &Caller::NOBODY;
            }
        }
        self.begin_ply();
        Ok(())
    }

    fn undo(&mut self, ordered: Instant) {
        let (events, lost) = self.game.events().split_at(self.stored);
        let mut summary: Summary = self.game.summary().clone();
        if let [Event::Started { .. }, ..] = lost {
            for side in Side::BOTH {
                summary.players[side].take_if(|player| Some(player.id) != self.terms.owner);
            }
        }
        self.game = Match::replay(summary, events.iter().copied()).expect("these events were folded before");
        self.stopwatch.stop(ordered);
    }

    /// Returns whether there was anything to say.
    fn announce(&mut self, event: Event, caller: &Caller) -> bool {
        match event {
            Event::Ply(ply) => {
                self.grace[self.game.summary().rules.side_of(ply.number)] = None;
                self.app.metrics.moves.inc();
                let moved = self.game.moved(ply.number).expect("the ply is in the log");
                self.audience.tell_all(caller, Message::Moved(moved));
            }
            Event::Started { .. } => {
                (self.terms.invited, self.grace) = (None, BySide::default());
                if let Some(handle) = self.app.directory.room(self.game.summary().id) {
                    self.app.directory.list(handle, self.number, self.game.summary(), &self.terms);
                }
                self.app.lobby.touch();
                self.admit_players();
                self.tell_states(caller);
            }
            Event::Ended { .. } => self.announce_end(caller),
            _ if self.game.summary().status == Status::Ended => return false,
            _ => {
                self.stopwatch = Stopwatch::default();
                self.tell_states(caller);
            }
        }
        true
    }

    fn announce_end(&mut self, caller: &Caller) {
        self.app.directory.remove(self.game.summary().id);
        self.app.lobby.touch();
        self.app.metrics.matches_ended.inc();
        if let Some(fixture) = self.game.summary().contest {
            self.app.contests.match_ended(fixture);
        }
        let invited = self.terms.invited.take().map(|player| self.app.presence.connections(player.id));
        for outbox in invited.iter().flatten() {
            self.audience.admit(outbox, None);
        }
        self.audience.tell_all(caller, Message::Ended(self.game.ended().expect("the match has ended")));
    }

    fn admit_players(&mut self) {
        for side in Side::BOTH {
            let Some(player) = &self.game.summary().players[side] else { continue };
            for outbox in self.app.presence.connections(player.id) {
                self.audience.admit(&outbox, Some(side));
            }
        }
    }

    pub(super) fn tell_states(&self, caller: &Caller) {
        for whom in [Some(Side::Angel), Some(Side::Devil), None] {
            self.audience.tell(whom, caller, || self.state(whom));
        }
    }

    pub(super) fn state(&self, you: Option<Side>) -> Message {
        let mut state = self.game.state(you, self.stopwatch.spent_ms(Instant::now()));
        state.reserved_for = self.terms.invited.clone();
        Message::State(Box::new(state))
    }

    /// The caller's seat. Nobody here is a player of an imported match.
    pub(super) fn side_of(&self, caller: &Caller) -> Option<Side> {
        self.game.summary().seat_of(caller.player?).filter(|_| !self.game.summary().imported)
    }

    fn begin_ply(&mut self) {
        self.stopwatch = Stopwatch::starting(self.clock_start());
        self.call_to_move();
    }

    fn call_to_move(&mut self) {
        let now = Instant::now();
        if let Some(call) = self.game.your_turn(self.stopwatch.spent_ms(now)) {
            self.audience.tell(Some(call.side), &Caller::NOBODY, || Message::YourTurn(call));
            self.house.prompt(&self.game, self.terms.seed, &self.app.pools.bots, now + self.pace());
        }
    }

    /// When a clock that is set going now begins to charge.
    fn clock_start(&self) -> Instant {
        let paced = Instant::now() + self.pace();
        self.game.turn().and_then(|side| self.grace[side]).map_or(paced, |grace| grace.max(paced))
    }

    fn pace(&self) -> Duration {
        Duration::from_millis(self.terms.pace_ms.into())
    }

    fn follow_health(&mut self) {
        if !self.app.store.is_healthy() {
            self.stopwatch.stop(Instant::now());
        }
    }

    fn storage_changed(&mut self) {
        self.follow_health();
        if self.app.store.is_healthy() {
            self.stopwatch.run(self.clock_start());
            self.call_to_move();
        }
    }
}

async fn next_change(mut health: watch::Receiver<bool>) -> watch::Receiver<bool> {
    if health.changed().await.is_err() {
        std::future::pending::<()>().await;
    }
    health
}
