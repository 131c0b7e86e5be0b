//! Matches. Each unfinished one has a [`room`], which decides, and a [`driver`], the task that runs it. Everything
//! else reaches a match through [`Matches`], by its id and a [`Command`].

mod across;
mod boards;
mod command;
mod context;
mod create;
mod driver;
mod house;
mod listing;
mod mailbox;
mod open;
mod relay;
mod remarks;
mod rematch;
mod resume;
mod room;
mod route;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use angel_bots::Bot;
use angel_protocol::request::Move;
use angel_protocol::{Action, Code, Fixture, Player, Refusal, Rules, Side, Summary};
use tokio::sync::{broadcast, oneshot};
use uuid::Uuid;

use crate::caller::Caller;
use crate::fair::{Owner, Semaphore};
use crate::limits::Limits;
use crate::registry::Listing;
pub(crate) use command::Command;
use context::Context;
pub(crate) use context::Ports;
pub(crate) use create::Requester;
use house::HousePlayers;
pub(crate) use house::{bot_in, house_bot};
use mailbox::{CROWDED, Letter, Reply};
pub(crate) use open::Draft;
pub(crate) use relay::Relayed;
pub(crate) use room::GRACE;
pub(crate) use route::unknown;

pub(crate) struct Matches {
    context: Arc<Context>,
    limits: Arc<Limits>,
    house_players: HousePlayers,
    /// Each player's requests with a key take turns here, so that a repeat finds what the first one made.
    keyed_turns: Semaphore,
    /// Held by the contest that is seating players.
    seating: tokio::sync::Mutex<()>,
}

impl Matches {
    /// A match waits for its second player for as long as `patience`.
    pub(crate) async fn new(ports: Ports, limits: Arc<Limits>, patience: Duration) -> anyhow::Result<Matches> {
        Ok(Matches {
            house_players: HousePlayers::load(&ports.store).await?,
            context: Arc::new(Context::new(ports, patience)),
            limits,
            keyed_turns: Semaphore::new(usize::MAX, 1),
            seating: tokio::sync::Mutex::default(),
        })
    }

    /// Hands a move to its room, which answers the caller itself. It returns false if there is none, or it is crowded.
    pub(crate) fn try_send_move(&self, caller: Caller, play: Move, arrived: Duration) -> bool {
        let command = Command::Play { ply: play.ply, at: play.at };
        let letter = Letter { caller, command, arrived, reply: Reply::Caller };
        self.context.post(play.id, Box::new(letter), CROWDED).is_ok()
    }

    /// Tells a room that a move has been read, which cannot be handed to it yet.
    pub(crate) fn warn_of_move(&self, caller: Caller, play: Move, arrived: Duration) {
        // Nobody waits for the result, and the caller is not to hear it either.
        let reply = Reply::Task(oneshot::channel().0);
        let letter = Letter { caller, command: Command::MoveComing { ply: play.ply }, arrived, reply };
        let _ = self.context.post(play.id, Box::new(letter), usize::MAX);
    }

    /// Hands a move to its room, and waits for the result. It gives `None` if there is no room.
    pub(crate) async fn send_move(
        &self,
        caller: &Caller,
        play: Move,
        arrived: Duration,
    ) -> Option<Result<(), Refusal>> {
        self.ask_since(arrived, play.id, caller, Command::Play { ply: play.ply, at: play.at }).await
    }

    /// Gives a command, and waits until it is carried out, stored and announced. Reading a match that has left
    /// memory is work of `owner`.
    pub(crate) async fn ask(&self, id: Uuid, caller: &Caller, command: Command, owner: Owner) -> Result<(), Refusal> {
        match self.ask_room(id, caller, command.clone()).await {
            Some(result) => result,
            None => self.context.ask_stored(id, caller, command, owner).await,
        }
    }

    /// Likewise, but it gives `None` if the match has no room.
    pub(crate) async fn ask_room(&self, id: Uuid, caller: &Caller, command: Command) -> Option<Result<(), Refusal>> {
        self.ask_since(self.context.ports.uptime.get(), id, caller, command).await
    }

    async fn ask_since(
        &self,
        arrived: Duration,
        id: Uuid,
        caller: &Caller,
        command: Command,
    ) -> Option<Result<(), Refusal>> {
        self.hear_of(id).await;
        let (reply, result) = oneshot::channel();
        let letter = Letter { caller: caller.clone(), command, arrived, reply: Reply::Task(reply) };
        self.context.post(id, Box::new(letter), usize::MAX).ok()?;
        result.await.ok()
    }

    /// Another node may have only just listed a match.
    pub(crate) async fn hear_of(&self, id: Uuid) {
        if !self.context.ports.registry.is_listed(id) {
            self.context.ports.bus.peers.sync().await;
        }
    }

    /// Carries out the host's decision, and returns the match as that leaves it.
    pub(crate) async fn intervene(&self, id: Uuid, action: Action) -> Result<Summary, Refusal> {
        self.ask(id, &Caller::NOBODY, Command::Host(action), Owner::Server).await?;
        Ok(self.context.find(id, Owner::Server).await?.summary)
    }

    /// Tells a player's matches of its new name.
    pub(crate) async fn rename(&self, player: &Player) {
        for id in self.context.ports.registry.matches_of(player.id, |_| true) {
            self.ask_room(id, &Caller::NOBODY, Command::Renamed(Box::new(player.clone()))).await;
        }
    }

    /// Withdraws the seeks of a player whose last connection has closed.
    pub(crate) async fn withdraw_seeks(&self, player: Uuid) {
        let caller = Caller { player: Some(player), ..Caller::NOBODY };
        let is_offered = |listing: &Listing| listing.offer.is_some();
        let offers = self.context.ports.registry.matches_of(player, is_offered);
        futures_util::future::join_all(offers.into_iter().map(|id| self.ask_room(id, &caller, Command::Left))).await;
    }

    pub(crate) fn is_paused(&self, id: Uuid) -> bool {
        self.context.ports.registry.listing(id).is_some_and(|listing| listing.paused)
    }

    /// A house bot's player, if it can play this side of these rules.
    pub(crate) fn house_player(&self, bot: &Bot, side: Side, rules: &Rules) -> Result<Player, Refusal> {
        self.house_players.for_seat(bot, side, rules)
    }

    /// Tells of each contest's match whose end has been stored.
    pub(crate) fn ended_fixtures(&self) -> broadcast::Receiver<Fixture> {
        self.context.ended_fixtures.subscribe()
    }
}

/// A player's side in a stored match, and who sits across.
fn seat_and_opponent(summary: &Summary, player: Uuid) -> Result<(Side, &Player), Refusal> {
    let side = match summary.seat_of(player) {
        Some(side) if !summary.imported => side,
        Some(_) | None => return Err(Code::NotAPlayer.because("you have no seat in this match")),
    };
    let opponent = summary.players[side.other()].as_ref();
    Ok((side, opponent.ok_or_else(|| Code::WrongStage.because("nobody has taken the other seat"))?))
}
