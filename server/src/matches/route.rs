//! How a letter finds its match: in a room here, in a room on another node, or else in the store.

use std::sync::Arc;

use angel_protocol::{Code, Refusal, Status};
use uuid::Uuid;

use super::command::Command;
use super::context::{Context, Ports};
use super::mailbox::{Letter, Reply, Returned};
use super::room::Effect;
use crate::bus::Post;
use crate::caller::Caller;
use crate::fair::Owner;
use crate::memory::BYTES_PER_PLY;
use crate::store::MatchRow;

impl Context {
    /// Sends a letter to its room, wherever that runs, unless `most` are waiting for it.
    pub(super) fn post(&self, id: Uuid, letter: Box<Letter>, most: usize) -> Result<(), Returned> {
        match self.mailboxes.post(id, letter, most) {
            Err(Returned::NoRoom(letter)) if !self.ports.stop.is_cancelled() => {
                self.relay.post(id, letter, most, &self.ports.registry, &self.ports.bus)
            }
            taken_or_returned => taken_or_returned,
        }
    }

    /// Sends a letter that must be answered, with or without a room.
    pub(super) fn deliver(self: &Arc<Self>, id: Uuid, letter: Box<Letter>) {
        if let Err(Returned::NoRoom(letter)) = self.post(id, letter, usize::MAX) {
            self.answer_without_room(id, *letter);
        }
    }

    /// A task that waits for a letter asks the store itself, once the letter is dropped.
    pub(super) fn answer_without_room(self: &Arc<Self>, id: Uuid, letter: Letter) {
        let Letter { caller, command, reply: Reply::Caller, .. } = letter else { return };
        let context = self.clone();
        let answer = async move {
            let owner = caller.player.map_or(Owner::Server, Owner::Player);
            if let Err(refusal) = context.ask_stored(id, &caller, command, owner).await {
                caller.refuse(&context.ports.bus, refusal, Some(id));
            }
        };
        self.tasks.tracker.spawn(self.tasks.stop.clone().run_until_cancelled_owned(answer));
    }

    /// A match that has left memory answers through the same room code. Nothing can change it any more.
    pub(super) async fn ask_stored(
        self: &Arc<Self>,
        id: Uuid,
        caller: &Caller,
        command: Command,
        owner: Owner,
    ) -> Result<(), Refusal> {
        let Ports { store, memory, pools, bus, uptime, .. } = &self.ports;
        let row = self.find(id, owner).await?;
        let space = memory.for_reading(owner, row.summary.plies as usize * BYTES_PER_PLY).await;
        let log = store.background(owner).log(row).await?;
        let (context, asker, now) = (self.clone(), caller.clone(), uptime.now());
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

    pub(super) async fn find(&self, id: Uuid, owner: Owner) -> Result<MatchRow, Refusal> {
        self.ports.store.background(owner).find_match(id).await?.ok_or_else(|| unknown(id))
    }
}

pub(crate) fn unknown(id: impl std::fmt::Display) -> Refusal {
    Code::NoSuchMatch.because(format!("there is no match {:.40}", id.to_string()))
}
