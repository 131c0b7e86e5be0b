//! The ways into the rooms that run here, by their matches' ids.

use std::collections::hash_map::Entry;
use std::time::Duration;

use ahash::HashMap;
use angel_protocol::Refusal;
use parking_lot::RwLock;
use tokio::sync::{Semaphore, mpsc, oneshot};
use uuid::Uuid;

use super::command::Command;
use crate::bus::Bus;
use crate::caller::Caller;

/// When this many letters wait for one room, only one whose sender waits for its result is added. A connection sends
/// those one at a time, so the cap on connections bounds the rest.
pub(super) const CROWDED: usize = 32;

/// A command on its way to a room.
pub(super) struct Letter {
    pub(super) caller: Caller,
    pub(super) command: Command,
    /// The uptime at which the server read it.
    pub(super) arrived: Duration,
    pub(super) reply: Reply,
}

/// Where a command's result goes. A reply that is dropped tells whoever waits that there was no room.
pub(super) enum Reply {
    /// Nobody waits. A refusal goes straight to the caller.
    Caller,
    Task(oneshot::Sender<Result<(), Refusal>>),
    /// It came from another node.
    Node(Box<dyn FnOnce(Result<(), Refusal>) + Send + Sync>),
}

impl Reply {
    pub(super) fn send(self, result: Result<(), Refusal>, caller: &Caller, id: Uuid, bus: &Bus) {
        match self {
            Reply::Caller => {
                if let Err(refusal) = result {
                    caller.refuse(bus, refusal, Some(id));
                }
            }
            Reply::Task(sender) => {
                let _ = sender.send(result);
            }
            Reply::Node(send) => send(result),
        }
    }
}

pub(super) enum Mail {
    /// It is boxed, because a channel sets aside space for many.
    Letter(Box<Letter>),
    /// Storage or the lease has failed or recovered, or the server is stopping.
    Nudge,
    /// The node that a player is connected to has been silent since this uptime.
    Unreachable { player: Uuid, since_ms: u64 },
    /// That node is heard again.
    Reachable { player: Uuid },
    #[cfg(test)]
    Panic,
}

/// The room's end.
pub(super) type Mailbox = mpsc::Receiver<Mail>;

#[derive(Default)]
pub(super) struct Mailboxes(RwLock<HashMap<Uuid, mpsc::Sender<Mail>>>);

/// Why a letter was not taken.
pub(super) enum Returned {
    Crowded,
    NoRoom(Box<Letter>),
}

impl Mailboxes {
    /// A mailbox for a match, unless it has one.
    pub(super) fn open(&self, id: Uuid) -> Option<Mailbox> {
        let mut senders = self.0.write();
        let Entry::Vacant(entry) = senders.entry(id) else { return None };
        // Unlike an unbounded channel, this one tells a sender how much is in it.
        let (sender, mailbox) = mpsc::channel(Semaphore::MAX_PERMITS);
        entry.insert(sender);
        Some(mailbox)
    }

    pub(super) fn contains(&self, id: Uuid) -> bool {
        self.0.read().contains_key(&id)
    }

    pub(super) fn remove(&self, id: Uuid) {
        self.0.write().remove(&id);
    }

    /// Queues a letter, unless `most` are waiting.
    pub(super) fn post(&self, id: Uuid, letter: Box<Letter>, most: usize) -> Result<(), Returned> {
        let senders = self.0.read();
        let Some(sender) = senders.get(&id) else { return Err(Returned::NoRoom(letter)) };
        if sender.max_capacity() - sender.capacity() >= most {
            return Err(Returned::Crowded);
        }
        let Ok(slot) = sender.try_reserve() else { return Err(Returned::NoRoom(letter)) };
        slot.send(Mail::Letter(letter));
        Ok(())
    }

    /// Tells a room some news, if it runs here.
    pub(super) fn notify(&self, id: Uuid, mail: Mail) {
        if let Some(sender) = self.0.read().get(&id) {
            let _ = sender.try_send(mail);
        }
    }

    pub(super) fn nudge_all(&self) {
        for sender in self.0.read().values() {
            let _ = sender.try_send(Mail::Nudge);
        }
    }
}
