//! Letters for rooms that run on other nodes. Each is kept here until its result comes back, so that it can be sent
//! again to whichever node takes the match over.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::Refusal;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::command::Command;
use super::mailbox::{Letter, Reply, Returned};
use crate::bus::{Bus, NodeId, Packet};
use crate::caller::Caller;
use crate::registry::Registry;

#[derive(Serialize, Deserialize)]
pub(crate) enum Relayed {
    /// `arrived` is an uptime of the node that sends it.
    Command { id: Uuid, serial: u64, caller: Caller, command: Command, arrived: Duration },
    /// There is no result if there was no room.
    Result { id: Uuid, serial: u64, result: Option<Result<(), Refusal>> },
}

impl Packet for Relayed {
    const KIND: &str = "match";
}

#[derive(Default)]
pub(super) struct Relay(Mutex<State>);

#[derive(Default)]
struct State {
    matches: HashMap<Uuid, Outstanding>,
    letters_so_far: u64,
}

/// One match's letters that have no result yet, in order.
struct Outstanding {
    sent_to: NodeId,
    letters: VecDeque<(u64, Box<Letter>)>,
}

impl Relay {
    /// Sends a letter to the node that runs its match, unless `most` are outstanding.
    pub(super) fn post(
        &self,
        id: Uuid,
        letter: Box<Letter>,
        most: usize,
        registry: &Registry,
        bus: &Bus,
    ) -> Result<(), Returned> {
        let State { matches, letters_so_far } = &mut *self.0.lock();
        let Some(node) = registry.node_of(id).filter(|&node| !bus.is_here(node)) else {
            return Err(Returned::NoRoom(letter));
        };
        let outstanding = matches.entry(id).or_insert_with(|| Outstanding { sent_to: node, letters: VecDeque::new() });
        if outstanding.letters.len() >= most {
            return Err(Returned::Crowded);
        }
        *letters_so_far += 1;
        let serial = *letters_so_far;
        // If the match has just moved, this one is sent behind the earlier ones, when they are sent again.
        if outstanding.sent_to == node {
            let (caller, command) = (letter.caller.clone(), letter.command.clone());
            bus.peers.send(node, &Relayed::Command { id, serial, caller, command, arrived: letter.arrived });
        }
        outstanding.letters.push_back((serial, letter));
        Ok(())
    }

    /// Takes out the letter whose result has come.
    pub(super) fn take(&self, id: Uuid, serial: u64) -> Option<Box<Letter>> {
        let matches = &mut self.0.lock().matches;
        let letters = &mut matches.get_mut(&id)?.letters;
        let index = letters.iter().position(|&(other, _)| other == serial)?;
        let (_, letter) = letters.remove(index)?;
        if letters.is_empty() {
            matches.remove(&id);
        }
        Some(letter)
    }

    /// Takes out all of a match's letters.
    pub(super) fn take_all(&self, id: Uuid) -> impl Iterator<Item = Box<Letter>> + use<> {
        let outstanding = self.0.lock().matches.remove(&id);
        outstanding.into_iter().flat_map(|outstanding| outstanding.letters).map(|(_, letter)| letter)
    }

    /// The matches whose letters wait for this node.
    pub(super) fn sent_to(&self, node: NodeId) -> Vec<Uuid> {
        let state = self.0.lock();
        state.matches.iter().filter(|(_, outstanding)| outstanding.sent_to == node).map(|(&id, _)| id).collect()
    }

    /// Gives up on every letter.
    pub(super) fn clear(&self) {
        self.0.lock().matches.clear();
    }
}

/// Sends a command's result back to the node that relayed it, or word that there was no room.
pub(super) struct ReturnAddress {
    pub(super) bus: Arc<Bus>,
    pub(super) stop: CancellationToken,
    pub(super) node: NodeId,
    pub(super) id: Uuid,
    pub(super) serial: u64,
    pub(super) result: Option<Result<(), Refusal>>,
}

impl ReturnAddress {
    pub(super) fn into_reply(mut self) -> Reply {
        Reply::Node(Box::new(move |result| {
            self.result = Some(result);
            drop(self);
        }))
    }
}

impl Drop for ReturnAddress {
    fn drop(&mut self) {
        // A node that stops hands its matches over, and the sender keeps the letter for their next node.
        if self.result.is_some() || !self.stop.is_cancelled() {
            let result = self.result.take();
            self.bus.peers.send(self.node, &Relayed::Result { id: self.id, serial: self.serial, result });
        }
    }
}
