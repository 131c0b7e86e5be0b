//! The ways into the rooms that run here, by their matches' ids.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use angel_protocol::Refusal;
use parking_lot::RwLock;
use tokio::sync::{mpsc, oneshot};
use uuid::Uuid;

use super::command::Command;
use crate::caller::Caller;

/// When this many letters wait for one room, so does the next one's sender.
const CAPACITY: usize = 32;

/// A command on its way to a room.
pub(super) struct Letter {
    pub(super) caller: Caller,
    pub(super) command: Command,
    /// The uptime at which the server read it.
    pub(super) arrived: Duration,
    /// Who waits for the result. With nobody, a refusal goes straight to the caller.
    pub(super) reply: Option<oneshot::Sender<Result<(), Refusal>>>,
}

pub(super) enum Mail {
    /// It is boxed, because a channel sets aside space for a full queue.
    Letter(Box<Letter>),
    /// Storage has failed or recovered, or the server is stopping.
    Nudge,
    #[cfg(test)]
    Panic,
}

/// The room's end.
pub(super) type Mailbox = mpsc::Receiver<Mail>;

#[derive(Default)]
pub(super) struct Mailboxes(RwLock<HashMap<Uuid, mpsc::Sender<Mail>>>);

impl Mailboxes {
    /// A mailbox for a match, unless it has one.
    pub(super) fn open(&self, id: Uuid) -> Option<Mailbox> {
        let mut senders = self.0.write();
        let Entry::Vacant(entry) = senders.entry(id) else { return None };
        let (sender, mailbox) = mpsc::channel(CAPACITY);
        entry.insert(sender);
        Some(mailbox)
    }

    pub(super) fn remove(&self, id: Uuid) {
        self.0.write().remove(&id);
    }

    /// Queues mail if the match has a mailbox with space in it, and returns whether it did.
    pub(super) fn try_send(&self, id: Uuid, mail: Mail) -> bool {
        self.0.read().get(&id).is_some_and(|sender| sender.try_send(mail).is_ok())
    }

    /// Waits for space and queues a letter, and returns whether the match has a mailbox.
    pub(super) async fn send(&self, id: Uuid, letter: Letter) -> bool {
        let Some(sender) = self.0.read().get(&id).cloned() else { return false };
        sender.send(Mail::Letter(Box::new(letter))).await.is_ok()
    }

    /// Has every room look up. One whose mailbox is full is about to anyway.
    pub(super) fn nudge_all(&self) {
        for sender in self.0.read().values() {
            let _ = sender.try_send(Mail::Nudge);
        }
    }
}
