//! The task that runs one room. It hands the room its letters and the time, one at a time, and carries out its effects.
//! It decides nothing about the match.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Message;
use angel_protocol::{Code, Failure, Match, Refusal};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::command::Command;
use super::context::{Context, Ports};
use super::house::{House, Thought};
use super::mailbox::{Letter, Mail, Mailbox};
use super::room::{Effect, PendingCommit, Room};
use crate::bus::Topic;
use crate::caller::Caller;
use crate::fair::Owner;
use crate::limits::Place;
use crate::memory::Charge;
use crate::store::{MatchRow, RunningClock, StoreError};
use crate::time::Now;

/// Between two tries to read a match again.
const RETRY: Duration = Duration::from_millis(500);
const LEASE_POLL: Duration = Duration::from_millis(50);
/// What each ply of a long match waits, in turn with all others, while memory is short.
const SLOW_PLY: Duration = Duration::from_millis(10);
/// From here on, a `state` costs more to encode and send than several moves.
const LONG_MATCH_EVENTS: usize = 1000;

pub(super) struct Driver {
    context: Arc<Context>,
    id: Uuid,
    number: i64,
    room: Room,
    mailbox: Mailbox,
    pub(super) house: House,
    /// Whether a commit failed, and so may have reached the disk.
    in_doubt: bool,
    memory: Charge,
    /// The match's share of its creator's address's allowance, which a restart forgives.
    pub(super) places: Vec<Place<IpAddr>>,
}

impl Driver {
    pub(super) fn new(context: &Arc<Context>, number: i64, room: Room, mailbox: Mailbox) -> Box<Driver> {
        let mut memory = context.ports.memory.for_match();
        memory.set_plies(room.stored());
        Box::new(Driver {
            context: context.clone(),
            id: room.game().summary().id,
            number,
            room,
            mailbox,
            house: House::default(),
            in_doubt: false,
            memory,
            places: Vec::new(),
        })
    }

    /// Carries out the effects of opening or resuming the room for `caller`, and runs it from then on.
    pub(super) fn start(mut self: Box<Driver>, caller: &Caller) {
        while let Some(effect) = self.room.next_effect() {
            self.apply(effect, caller);
        }
        self.context.clone().tasks.tracker.spawn(self.supervise());
    }

    async fn supervise(mut self: Box<Driver>) {
        while AssertUnwindSafe(self.run()).catch_unwind().await.is_err() {
            tracing::error!("the room of match {} panicked, and is resumed from the store", self.id);
            self.context.ports.metrics.room_panics.inc();
            if !Box::pin(self.replace_room()).await {
                return self.unlist();
            }
        }
    }

    async fn run(&mut self) {
        let mut alarm = pin!(sleep(Duration::ZERO));
        // The deadline that the alarm is set for. Most moves put the deadline off, and leave the alarm to ring early.
        let mut set_for = None;
        let mut checked = None;
        loop {
            // Timeouts and house plies are stored here. Nobody asked for them, so nobody is told of a failure.
            let _ = self.carry_out(&Caller::NOBODY).await;
            self.check_storage_and_watchers().await;
            if self.room.is_over() || self.context.tasks.stop.is_cancelled() {
                return Box::pin(self.finish()).await;
            }
            if let Some(deadline) = self.room.deadline()
                && set_for.is_none_or(|set_for| deadline < set_for)
            {
                alarm.as_mut().reset(Instant::now() + deadline.saturating_sub(self.context.ports.uptime.get()));
                set_for = Some(deadline);
            }
            // Letters come before the alarm, so a move that arrived in time counts.
            tokio::select! {
                biased;
                Some(mail) = self.mailbox.recv() => self.receive(mail).await,
                thought = self.house.thought() => self.take_thought(thought),
                () = &mut alarm, if set_for.is_some() => {
                    set_for = None;
                    Box::pin(self.wake(&mut checked)).await;
                }
            }
        }
    }

    /// A move that came in time may still be on its way from another node, or that node may be gone. So before a
    /// deadline is kept, the peers are asked, and what they bring is read first. `checked` is the last such deadline.
    async fn wake(&mut self, checked: &mut Option<Duration>) {
        let deadline = self.room.deadline();
        if deadline.is_some_and(|deadline| deadline <= self.now().uptime) && *checked != deadline {
            *checked = deadline;
            self.context.ports.bus.peers.sync().await;
            if !self.mailbox.is_empty() {
                return;
            }
        }
        self.room.wake(self.now());
    }

    async fn check_storage_and_watchers(&mut self) {
        let works = self.context.ports.can_store();
        if works != self.room.can_store() {
            Box::pin(self.storage_changed(works)).await;
        }
        if self.room.is_exhibition() {
            let watched = self.context.ports.bus.has_subscribers(Topic::Match(self.id));
            self.room.set_watched(watched, self.now());
        }
    }

    async fn receive(&mut self, mail: Mail) {
        let Letter { caller, command, arrived, reply } = match mail {
            Mail::Letter(letter) => *letter,
            Mail::Nudge => return,
            Mail::Unreachable { player, since_ms } => {
                return self.room.wait_for(player, Duration::from_millis(since_ms), self.now());
            }
            Mail::Reachable { player } => return self.room.stop_waiting_for(player, self.now()),
            #[cfg(test)]
            Mail::Panic => panic!("a test asked for it"),
        };
        let is_move = matches!(command, Command::Play { .. });
        let result = self.obey(&caller, command, arrived).await;
        reply.send(result, &caller, self.id, &self.context.ports.bus);
        // Anything else may have encoded a long `state`, so other matches go before the next letter.
        if !is_move && self.room.stored() >= LONG_MATCH_EVENTS {
            tokio::task::yield_now().await;
        }
    }

    async fn obey(&mut self, caller: &Caller, command: Command, arrived: Duration) -> Result<(), Refusal> {
        if !self.context.ports.lease.is_valid() {
            Box::pin(self.await_lease(&command)).await?;
        }
        if matches!(command, Command::Left) && !self.has_left(caller) {
            return Ok(());
        }
        let obeyed = self.room.obey(caller.player, command, arrived, self.now());
        // A commit that fails is the greater news, so it is the one that the caller hears.
        self.carry_out(caller).await?;
        obeyed
    }

    /// Without the lease, another node may be running the match, so the room says nothing. A client's command is
    /// refused, and one of the server's own waits.
    async fn await_lease(&mut self, command: &Command) -> Result<(), Refusal> {
        self.room.set_storage(false, self.now());
        while !self.context.ports.lease.is_valid() {
            if !command.is_internal() || self.context.tasks.stop.is_cancelled() {
                return Err(StoreError::Write.into());
            }
            sleep(LEASE_POLL).await;
        }
        Ok(())
    }

    /// Whether the player is really gone: it has not reconnected, and the server is not stopping.
    fn has_left(&self, caller: &Caller) -> bool {
        let is_back = caller.player.is_some_and(|player| self.context.ports.registry.is_online(player));
        !is_back && !self.context.tasks.stop.is_cancelled()
    }

    fn take_thought(&mut self, thought: Thought) {
        match thought.choice {
            Ok(at) => self.room.house_plays(at, thought.spent, self.now()),
            Err(fault) => {
                tracing::error!("the house {} of match {} resigns: {fault}", thought.side, self.id);
                self.context.ports.metrics.bot_faults.inc();
                // During an outage it is refused, and the bot is asked again afterwards.
                let _ = self.room.resign(thought.side, Some(Failure::Crashed), self.now());
            }
        }
    }

    /// Carries out the room's effects until it has no more. It fails if a commit does.
    async fn carry_out(&mut self, caller: &Caller) -> Result<(), Refusal> {
        while let Some(effect) = self.room.next_effect() {
            if let Effect::Store(commit) = effect {
                // This has the room queue its announcements, which this loop then carries out.
                self.commit(commit).await?;
            } else {
                self.apply(effect, caller);
            }
        }
        Ok(())
    }

    /// Carries out an effect that takes no wait.
    fn apply(&mut self, effect: Effect, caller: &Caller) {
        let Ports { bus, registry, metrics, .. } = &self.context.ports;
        let topic = Topic::Match(self.id);
        match effect {
            Effect::Store(_) => unreachable!("only `carry_out` meets a change that is yet to be stored"),
            Effect::Answer(message) => caller.answer(bus, &message),
            Effect::Announce { to, message, is_answer } => {
                if let Message::Moved(_) = message {
                    metrics.moves.inc();
                }
                let asker = if is_answer { caller } else { &Caller::NOBODY };
                bus.publish(topic, to, &asker.post(&message));
            }
            Effect::Tell { player, message } => {
                let post = Caller::NOBODY.post(&message);
                for connection in registry.connections(player) {
                    bus.send(connection, &post);
                }
            }
            Effect::SubscribeCaller { seat } => {
                if let Some(connection) = caller.connection {
                    bus.subscribe(connection, topic, seat);
                }
            }
            Effect::SubscribePlayer { player, seat } => {
                for connection in registry.connections(player) {
                    bus.subscribe(connection, topic, seat);
                }
            }
            Effect::AskHouse { earliest } => {
                let (game, seed) = (self.room.game(), self.room.terms().seed);
                self.house.ask(&self.context.ports, self.owner(), game, seed, earliest);
            }
            Effect::Relist => registry.list(self.room.listing(self.number)),
            Effect::Unlist => {
                metrics.matches_ended.inc();
                self.unlist();
            }
        }
    }

    async fn commit(&mut self, commit: PendingCommit) -> Result<(), Refusal> {
        let Ports { store, memory, .. } = &self.context.ports;
        if memory.holds_back(self.room.stored()) && !self.room.is_over() {
            Box::pin(slow_down(&self.context, self.owner())).await;
        }
        if let Err(error) = store.append(self.number, self.room.game(), self.room.terms(), self.room.stored()).await {
            self.in_doubt = true;
            self.room.commit_failed(commit);
            return Err(error.into());
        }
        self.room.committed(commit, self.now());
        self.memory.set_plies(self.room.stored());
        Ok(())
    }

    async fn storage_changed(&mut self, works: bool) {
        if works && self.in_doubt {
            let Some((_, stored)) = self.reload().await else { return };
            self.in_doubt = false;
            self.room.reconcile(stored, self.now());
        }
        if works != self.room.can_store() {
            self.room.set_storage(works, self.now());
        }
        let _ = self.carry_out(&Caller::NOBODY).await;
    }

    /// Makes a new room from the store, and returns whether it could.
    async fn replace_room(&mut self) -> bool {
        // So that a panic which repeats does not fill the log.
        sleep(RETRY).await;
        let Some((row, game)) = self.reload().await else { return false };
        self.house = House::default();
        self.room = self.context.room(game, row.terms);
        self.room.resume(Duration::ZERO, self.now());
        for player in self.room.listing(self.number).players() {
            if self.context.ports.registry.is_online(player) {
                self.room.stop_waiting_for(player, self.now());
            }
        }
        self.room.resynchronise(self.now());
        true
    }

    /// The match as it is stored. It gives up only on one that is damaged or gone, or when the server stops.
    async fn reload(&mut self) -> Option<(MatchRow, Match)> {
        while !self.context.tasks.stop.is_cancelled() {
            match self.context.reload(self.id).await {
                Ok(stored) => return stored,
                Err(refusal) if refusal.code == Code::Damaged => return None,
                Err(_) => sleep(RETRY).await,
            }
        }
        None
    }

    /// Answers the letters that are still in the mailbox. If the server is stopping, it then hands in the clock.
    async fn finish(&mut self) {
        self.mailbox.close();
        while let Some(mail) = self.mailbox.recv().await {
            self.receive(mail).await;
        }
        let spent_ms = self.room.spent_ms(self.now());
        if self.room.game().turn().is_some() && spent_ms > 0 {
            let clock = RunningClock { number: self.number, events: self.room.stored() as u32, spent_ms };
            self.context.stopped_clocks.lock().push(clock);
        }
    }

    fn unlist(&mut self) {
        self.places.clear();
        self.memory.set_plies(0);
        self.context.ports.registry.unlist(self.id);
        if let Some(fixture) = self.room.game().summary().contest {
            let _ = self.context.ended_fixtures.send(fixture);
        }
    }

    /// Whose share the match's work comes out of.
    fn owner(&self) -> Owner {
        match (self.room.game().summary().contest, self.room.terms().creator) {
            (Some(fixture), _) => Owner::Contest(fixture.id),
            (None, Some(player)) => Owner::Player(player),
            (None, None) => Owner::Server,
        }
    }

    fn now(&self) -> Now {
        self.context.ports.uptime.now()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.context.mailboxes.remove(self.id);
        // The subscribers of a match that goes on elsewhere are shown it again there.
        if self.room.is_over() {
            self.context.ports.bus.end_topic(Topic::Match(self.id));
        }
    }
}

/// A legal move is never refused, so memory is saved by delaying it. The wait is charged to nobody.
async fn slow_down(context: &Context, owner: Owner) {
    let _permit = context.slow_lane.acquire(owner, 1).await;
    sleep(SLOW_PLY).await;
}
