//! Matches. Each unfinished one has a [`room`], which decides, and a [`driver`], the task that runs it. Everything
//! else reaches a match through [`Matches`], by its id and a [`Command`].

mod command;
mod context;
mod create;
mod driver;
mod house;
mod listing;
mod mailbox;
mod open;
mod resume;
mod room;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use angel_bots::Bot;
use angel_protocol::request::Move;
use angel_protocol::{Action, Code, Fixture, Player, Refusal, Rules, Side, Status, Summary};
use tokio::sync::{broadcast, oneshot};
use uuid::Uuid;

use crate::bus::Post;
use crate::caller::Caller;
use crate::fair::{Owner, Semaphore};
use crate::limits::Limits;
use crate::memory::BYTES_PER_PLY;
use crate::store::MatchRow;
pub(crate) use command::Command;
use context::Context;
pub(crate) use context::Ports;
pub(crate) use create::Creator;
use house::HousePlayers;
pub(crate) use house::{bot_in, house_bot};
use mailbox::{Letter, Mail};
pub(crate) use open::Draft;
use room::Effect;
pub(crate) use room::GRACE;

pub(crate) struct Matches {
    context: Arc<Context>,
    limits: Arc<Limits>,
    house_players: HousePlayers,
    /// Each player's requests with a key take turns here, so that a repeat finds what the first one made.
    keyed_turns: Semaphore,
}

impl Matches {
    /// A match waits for its second player for as long as `patience`.
    pub(crate) async fn new(ports: Ports, limits: Arc<Limits>, patience: Duration) -> anyhow::Result<Matches> {
        Ok(Matches {
            house_players: HousePlayers::load(&ports.store).await?,
            context: Arc::new(Context::new(ports, patience)),
            limits,
            keyed_turns: Semaphore::new(usize::MAX, 1),
        })
    }

    /// Hands a move to its room, which answers the caller itself. It returns false if that would take a wait.
    pub(crate) fn try_play(&self, caller: Caller, play: Move, arrived: Duration) -> bool {
        let letter = Letter { caller, command: Command::Play { ply: play.ply, at: play.at }, arrived, reply: None };
        self.context.mailboxes.try_send(play.id, Mail::Letter(Box::new(letter)))
    }

    /// Likewise, but it waits for space in the mailbox. It returns false if the match has no room.
    pub(crate) async fn play(&self, caller: Caller, play: Move, arrived: Duration) -> bool {
        let letter = Letter { caller, command: Command::Play { ply: play.ply, at: play.at }, arrived, reply: None };
        self.context.mailboxes.send(play.id, letter).await
    }

    /// Gives a command, and waits until it is carried out, stored and announced. Reading a match that has left
    /// memory is work of `owner`.
    pub(crate) async fn ask(&self, id: Uuid, caller: &Caller, command: Command, owner: Owner) -> Result<(), Refusal> {
        match self.ask_room(id, caller, command.clone()).await {
            Some(result) => result,
            None => self.ask_stored(id, caller, command, owner).await,
        }
    }

    /// Likewise, but it gives `None` if the match has no room.
    pub(crate) async fn ask_room(&self, id: Uuid, caller: &Caller, command: Command) -> Option<Result<(), Refusal>> {
        let (reply, result) = oneshot::channel();
        let arrived = self.context.ports.uptime.get();
        self.context.mailboxes.send(id, Letter { caller: caller.clone(), command, arrived, reply: Some(reply) }).await;
        result.await.ok()
    }

    /// A match that has left memory answers through the same room code. Nothing can change it any more.
    async fn ask_stored(&self, id: Uuid, caller: &Caller, command: Command, owner: Owner) -> Result<(), Refusal> {
        let Ports { store, memory, pools, bus, uptime, .. } = &self.context.ports;
        let row = self.find(id, owner).await?;
        let space = memory.for_reading(owner, row.summary.plies as usize * BYTES_PER_PLY).await;
        let log = store.background(owner).log(row).await?;
        let (context, asker, now) = (self.context.clone(), caller.clone(), uptime.now());
        let answer = move |_: &_| -> Result<Vec<Post>, Refusal> {
            let _space = space;
            let game = log.replay()?;
            if game.summary().status != Status::Ended && !game.summary().imported {
                return Err(Code::Unavailable.because("the match is not running just now; try again"));
            }
            let mut room = context.room(game, log.row.terms);
            room.obey(asker.player, command, now.uptime, now)?;
            let mut answers = Vec::new();
            while let Some(Effect::Answer(message)) = room.next_effect() {
                answers.push(asker.post(&message));
            }
            Ok(answers)
        };
        let answers = pools.readers.run(owner, answer).await??;
        if let Some(connection) = caller.connection {
            answers.iter().for_each(|post| bus.send(connection, post));
        }
        Ok(())
    }

    /// Takes the empty seat of a match, within the player's limit.
    pub(crate) async fn join(&self, id: Uuid, caller: &Caller, player: Player, owner: Owner) -> Result<(), Refusal> {
        let registry = &self.context.ports.registry;
        if registry.listing(id).is_some_and(|listing| listing.is_waiting() && !listing.seats(player.id)) {
            self.limits.matches_per_player.check(registry.census_of(player.id).unfinished())?;
        }
        self.ask(id, caller, Command::Join { player: Box::new(player), seek_key: None }, owner).await
    }

    /// Carries out the host's decision, and returns the match as that leaves it.
    pub(crate) async fn intervene(&self, id: Uuid, action: Action) -> Result<Summary, Refusal> {
        self.ask(id, &Caller::NOBODY, Command::Host(action), Owner::Server).await?;
        tracing::info!("the host stepped into match {id}: {}", serde_json::json!(action));
        Ok(self.find(id, Owner::Server).await?.summary)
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
        let is_offered = |listing: &crate::registry::Listing| listing.offer.is_some();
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

    async fn find(&self, id: Uuid, owner: Owner) -> Result<MatchRow, Refusal> {
        self.context.ports.store.background(owner).find_match(id).await?.ok_or_else(|| unknown(id))
    }
}

pub(crate) fn unknown(id: impl std::fmt::Display) -> Refusal {
    Code::NoSuchMatch.because(format!("there is no match {:.40}", id.to_string()))
}
