//! What each command means. The referee judges the game; here is who may ask for what.

use std::time::Duration;

use angel_protocol::message::Message;
use angel_protocol::{Abort, Action, Cell, Code, Failure, Played, Player, Refusal, Side, Status};
use uuid::Uuid;

use super::{Cause, Effect, GRACE, Room};
use crate::matches::command::Command;
use crate::time::Now;

impl Room {
    /// Takes a command of `caller`, which reached the server at the uptime `arrived`. A mover is charged up to
    /// there, however long its move then waited. Even a refusal may leave effects, which come before it.
    pub(crate) fn obey(
        &mut self,
        caller: Option<Uuid>,
        command: Command,
        arrived: Duration,
        now: Now,
    ) -> Result<(), Refusal> {
        match command {
            Command::Play { ply, at } => self.play(self.require_seat(caller)?, ply, at, arrived, now)?,
            Command::MoveComing { ply } => self.await_move(self.require_seat(caller)?, ply),
            Command::Join { player, seek_key } => self.join(*player, seek_key, now)?,
            Command::Resign => self.resign(self.require_seat(caller)?, None, now)?,
            Command::ResignFor(failure) => self.resign(self.require_seat(caller)?, Some(failure), now)?,
            Command::Abort => self.abort(caller, now)?,
            Command::Host(action) => self.intervene(action, now)?,
            Command::Watch => self.show(self.seat_of(caller), now),
            Command::Return => self.welcome_back(caller, now),
            Command::Rejoin { was_subscribed } => self.rejoin(caller, was_subscribed, now),
            Command::Left => self.give_up_seek(caller, now),
            Command::Renamed(player) => self.rename(*player, now),
        }
        Ok(())
    }

    fn play(&mut self, side: Side, ply: u32, at: Cell, arrived: Duration, now: Now) -> Result<(), Refusal> {
        let spent_ms = self.stopwatch.spent_ms(arrived);
        if self.game.turn().is_some() && ply >= self.game.position().ply() {
            if self.game.turn() == Some(side) {
                self.awaits_move = false;
            }
            self.require_storage()?;
            if self.game.expire_if_late(spent_ms, self.first_ply_ms(), now.date) {
                // The ending is stored and announced, and then the move is refused.
                self.ask_to_store(arrived, Cause::Clock);
                return Err(Code::NotPlaying.because("the match is over"));
            }
        }
        if self.game.play(side, ply, at, spent_ms, now.date)? == Played::New {
            self.ask_to_store(arrived, Cause::Caller);
            return Ok(());
        }
        let mut moved = self.moved(ply);
        moved.repeat = true;
        self.effects.push_back(Effect::Answer(Message::Moved(moved)));
        Ok(())
    }

    /// Takes the ply of a house bot, which `thought` for so long. One that comes during a pause or an outage is
    /// dropped, and the bot is asked again afterwards.
    pub(crate) fn house_plays(&mut self, at: Cell, thought: Duration, now: Now) {
        let Some(side) = self.game.turn() else { return };
        if self.can_store {
            self.stopwatch.add(thought);
            let _ = self.play(side, self.game.position().ply(), at, now.uptime, now);
        }
    }

    pub(crate) fn resign(&mut self, side: Side, failure: Option<Failure>, now: Now) -> Result<(), Refusal> {
        self.require_storage()?;
        self.game.resign(side, now.date)?;
        if let Some(failure) = failure {
            self.game.explain_resignation(failure);
        }
        self.ask_to_store(now.uptime, Cause::Caller);
        Ok(())
    }

    fn join(&mut self, player: Player, seek_key: Option<Uuid>, now: Now) -> Result<(), Refusal> {
        if let Some(seat) = self.seat_of(Some(player.id)) {
            self.show(Some(seat), now);
            return Ok(());
        }
        let summary = self.game.summary();
        let Some(side) = Side::BOTH.into_iter().find(|&side| summary.players[side].is_none()) else {
            return Err(Code::SeatTaken.because("both seats are taken; you can watch instead"));
        };
        if summary.status != Status::Waiting || summary.imported {
            return Err(Code::NotPlaying.because("the match is over"));
        }
        if let Some(invited) = &self.terms.invited
            && invited.id != player.id
        {
            return Err(Code::SeatTaken.because(format!("the seat is reserved for {}", invited.name)));
        }
        self.require_storage()?;
        self.terms.seek_key = seek_key;
        self.game.seat(side, player, now.date);
        self.ask_to_store(now.uptime, Cause::Caller);
        Ok(())
    }

    fn abort(&mut self, caller: Option<Uuid>, now: Now) -> Result<(), Refusal> {
        self.require_storage()?;
        if self.is_exhibition() && caller == self.terms.creator {
            self.subscribe_caller(None);
            self.intervene(Action::Abort, now)?;
            self.game.explain_abort(Abort::Stopped);
            return Ok(());
        }
        let side = match self.game.challenge() {
            Some(challenge) if self.is_invited(caller) => challenge.side,
            Some(_) | None => self.require_seat(caller)?,
        };
        self.game.abort(side, now.date)?;
        self.ask_to_store(now.uptime, Cause::Caller);
        Ok(())
    }

    fn intervene(&mut self, action: Action, now: Now) -> Result<(), Refusal> {
        if self.game.summary().imported {
            return Err(Code::NotPlaying.because("the match was played elsewhere"));
        }
        self.require_storage()?;
        self.game.intervene(action, self.spent_ms(now), now.date)?;
        self.ask_to_store(now.uptime, Cause::Caller);
        Ok(())
    }

    /// Sends the caller the match, and from now on its events.
    fn show(&mut self, seat: Option<Side>, now: Now) {
        self.subscribe_caller(seat);
        let state = self.state(seat, now);
        self.effects.push_back(Effect::Answer(state));
    }

    fn subscribe_caller(&mut self, seat: Option<Side>) {
        if !self.is_over() && !self.game.summary().imported {
            self.effects.push_back(Effect::SubscribeCaller { seat });
        }
    }

    fn welcome_back(&mut self, caller: Option<Uuid>, now: Now) {
        if self.is_invited(caller)
            && !self.is_over()
            && let Some(challenge) = self.challenge()
        {
            self.effects.push_back(Effect::Answer(challenge.into()));
        }
        let Some(side) = self.seat_of(caller) else { return };
        self.grace[side] = None;
        self.run_clock(now);
        self.show(Some(side), now);
        // While storage is down, the call comes with its recovery.
        if self.can_store
            && let Some(call) = self.your_turn(now)
            && call.side == side
        {
            self.effects.push_back(Effect::Answer(Message::YourTurn(call)));
        }
    }

    fn rejoin(&mut self, caller: Option<Uuid>, was_subscribed: bool, now: Now) {
        if was_subscribed && self.seat_of(caller).is_none() {
            self.show(None, now);
        }
        self.welcome_back(caller, now);
        if let Some(ended) = self.game.ended() {
            self.effects.push_back(Effect::Answer(Message::Ended(ended)));
        }
    }

    fn give_up_seek(&mut self, caller: Option<Uuid>, now: Now) {
        if self.terms.seek
            && self.game.summary().status == Status::Waiting
            && let Some(side) = self.seat_of(caller)
        {
            self.grace[side] = Some(if self.terms.lingers { now.uptime + GRACE } else { now.uptime });
            self.wake(now);
        }
    }

    fn rename(&mut self, player: Player, now: Now) {
        if self.is_invited(Some(player.id)) {
            self.terms.invited = Some(player);
        } else if let Some(side) = self.seat_of(Some(player.id))
            && self.game.summary().players[side].as_ref() != Some(&player)
        {
            self.game.seat(side, player, now.date);
            self.announce_states(false, now);
        }
    }

    /// Nobody here is a player of an imported match.
    pub(crate) fn seat_of(&self, player: Option<Uuid>) -> Option<Side> {
        if self.game.summary().imported {
            return None;
        }
        self.game.summary().seat_of(player?)
    }

    fn require_seat(&self, caller: Option<Uuid>) -> Result<Side, Refusal> {
        self.seat_of(caller).ok_or_else(|| Code::NotAPlayer.because("you have no seat in this match"))
    }

    fn is_invited(&self, caller: Option<Uuid>) -> bool {
        self.terms.invited.as_ref().is_some_and(|invited| Some(invited.id) == caller)
    }
}
