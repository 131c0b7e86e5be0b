//! The task that runs one room. It hands the room its letters and the time, one at a time, and carries out its effects.
//! It decides nothing about the match.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Message;
use angel_protocol::{Code, Match, Refusal};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::command::Command;
use super::context::{Context, Ports};
use super::house::{House, Thought};
use super::mailbox::{Letter, Mail, Mailbox};
use super::room::{Commit, Effect, Room};
use crate::bus::Topic;
use crate::caller::Caller;
use crate::fair::Owner;
use crate::limits::Place;
use crate::memory::Charge;
use crate::store::{MatchRow, RunningClock};
use crate::time::Now;

/// Between two tries to read a match again.
const RETRY: Duration = Duration::from_millis(500);
/// What each ply of a long match waits, in turn with all others, while memory is short.
const SLOW_PLY: Duration = Duration::from_millis(10);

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
            let commit = self.apply(effect, caller);
            assert!(commit.is_none(), "a room begins with a match that is wholly stored");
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
        loop {
            self.look_around().await;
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
                    self.room.wake(self.now());
                }
            }
        }
    }

    /// Settles whatever the room has asked for unprompted, and tells it what has changed around it.
    async fn look_around(&mut self) {
        // Nobody asked, so nobody is told of a failure.
        let _ = self.carry_out(&Caller::NOBODY).await;
        let works = self.context.ports.store.is_healthy();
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
            #[cfg(test)]
            Mail::Panic => panic!("a test asked for it"),
        };
        if matches!(command, Command::Left) && !self.has_left(&caller) {
            return;
        }
        let obeyed = self.room.obey(caller.player, command, arrived, self.now());
        let result = self.carry_out(&caller).await.and(obeyed);
        if let Some(reply) = reply {
            let _ = reply.send(result);
        } else if let Err(refusal) = result {
            caller.refuse(&self.context.ports.bus, refusal, Some(self.id));
        }
    }

    /// Not if the player is back already, nor if it was the server that hung up, to restart.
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
                let _ = self.room.resign(thought.side, self.now());
            }
        }
    }

    /// Carries out the room's effects until it has no more. It fails if a commit does.
    async fn carry_out(&mut self, caller: &Caller) -> Result<(), Refusal> {
        while let Some(effect) = self.room.next_effect() {
            if let Some(commit) = self.apply(effect, caller) {
                self.commit(commit).await?;
            }
        }
        Ok(())
    }

    /// Carries out an effect. The one that takes a wait is handed back.
    fn apply(&mut self, effect: Effect, caller: &Caller) -> Option<Commit> {
        let Ports { bus, registry, metrics, .. } = &self.context.ports;
        let topic = Topic::Match(self.id);
        match effect {
            Effect::Store(commit) => return Some(commit),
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
        None
    }

    async fn commit(&mut self, commit: Commit) -> Result<(), Refusal> {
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
        let Some((row, game)) = self.reload().await else { return false };
        self.house = House::default();
        self.room = self.context.room(game, row.terms);
        self.room.resume(Duration::ZERO, self.now());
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
        match (self.room.game().summary().contest, self.room.terms().owner) {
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
        self.context.ports.bus.end_topic(Topic::Match(self.id));
    }
}

/// A legal move is never refused, so memory is saved by delaying it. The wait is charged to nobody.
async fn slow_down(context: &Context, owner: Owner) {
    let _turn = context.slow_lane.acquire(owner, 1).await;
    sleep(SLOW_PLY).await;
}
