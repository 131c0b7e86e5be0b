//! The requests that have no answer yet. Each is safe to send again: a `create` or `seek` is given a key for that.

use std::collections::BTreeMap;

use angel_protocol::request::{Envelope, Request, RequestId};
use uuid::Uuid;

#[derive(Default)]
pub(super) struct Pending {
    /// By their ids, which rise in the order of asking.
    entries: BTreeMap<u64, Entry>,
    last_id: u64,
}

struct Entry {
    request: Request,
    delivery: Delivery,
    /// Whether it is a `create` or `seek` that may have taken effect on an earlier connection.
    is_repeat: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    Due,
    Sent,
    /// The server was too busy for it.
    Deferred,
}

impl Pending {
    pub(super) fn add(&mut self, mut request: Request) {
        if let Some(key) = key_of(&mut request) {
            key.get_or_insert_with(|| Uuid::new_v4().to_string());
        }
        self.insert(request, Delivery::Due);
    }

    /// Keeps a request until [`Pending::retry_deferred`] or the next connection.
    pub(super) fn defer(&mut self, request: Request) {
        self.insert(request, Delivery::Deferred);
    }

    fn insert(&mut self, request: Request, delivery: Delivery) {
        self.last_id += 1;
        self.entries.insert(self.last_id, Entry { request, delivery, is_repeat: false });
    }

    /// The requests to send now, which from here on count as sent.
    pub(super) fn take_due(&mut self) -> Vec<Envelope> {
        let mut due = Vec::new();
        for (&id, entry) in &mut self.entries {
            if entry.delivery == Delivery::Due {
                entry.delivery = Delivery::Sent;
                due.push(Envelope::new(entry.request.clone(), Some(id.into())));
            }
        }
        due
    }

    /// Makes every request due, for a new connection.
    pub(super) fn resend_all(&mut self) {
        for entry in self.entries.values_mut() {
            let was_sent = entry.delivery != Delivery::Due;
            if was_sent && key_of(&mut entry.request).is_some() {
                entry.is_repeat = true;
            }
            entry.delivery = Delivery::Due;
        }
    }

    pub(super) fn has_repeats(&self) -> bool {
        self.entries.values().any(|entry| entry.is_repeat)
    }

    /// Whether `re` answers a repeat. If so, that request no longer counts as one.
    pub(super) fn settle_repeat(&mut self, re: Option<&RequestId>) -> bool {
        let entry = number(re).and_then(|id| self.entries.get_mut(&id));
        entry.is_some_and(|entry| std::mem::take(&mut entry.is_repeat))
    }

    /// Takes out the request that `re` answers.
    pub(super) fn remove(&mut self, re: Option<&RequestId>) -> Option<Request> {
        let entry = self.entries.remove(&number(re)?)?;
        Some(entry.request)
    }

    pub(super) fn remove_about(&mut self, match_id: Uuid) {
        self.entries.retain(|_, entry| entry.request.match_id() != Some(match_id));
    }

    pub(super) fn has_deferred(&self) -> bool {
        self.entries.values().any(|entry| entry.delivery == Delivery::Deferred)
    }

    pub(super) fn retry_deferred(&mut self) {
        for entry in self.entries.values_mut() {
            if entry.delivery == Delivery::Deferred {
                entry.delivery = Delivery::Due;
            }
        }
    }

    pub(super) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.entries.values().map(|entry| &entry.request)
    }
}

pub(super) fn opens_a_match(request: &Request) -> bool {
    matches!(request, Request::Create(_) | Request::Seek(_) | Request::Join(_) | Request::Rematch(_))
}

/// The place for the key of a request that would otherwise take effect twice.
fn key_of(request: &mut Request) -> Option<&mut Option<String>> {
    match request {
        Request::Create(create) => Some(&mut create.key),
        Request::Seek(seek) => Some(&mut seek.key),
        Request::Hello(_)
        | Request::Join(_)
        | Request::Move(_)
        | Request::Resign(_)
        | Request::ResignFor(_)
        | Request::Abort(_)
        | Request::Watch(_)
        | Request::Unwatch(_)
        | Request::Lobby
        | Request::Rename(_)
        | Request::Rematch(_)
        | Request::Say(_)
        | Request::Ping
        | _ => None,
    }
}

fn number(id: Option<&RequestId>) -> Option<u64> {
    let Some(RequestId::Number(number)) = id else { return None };
    number.as_u64()
}
