//! The connections that follow one topic.

use angel_protocol::Side;

use super::{Audience, ConnectionId, Outbox};

/// In order of their ids. Most topics have two, for which a tree would be large.
#[derive(Default)]
pub(super) struct Subscribers(Vec<Subscriber>);

pub(super) struct Subscriber {
    pub(super) id: ConnectionId,
    pub(super) seat: Option<Side>,
    pub(super) outbox: Outbox,
}

impl Subscribers {
    pub(super) fn insert(&mut self, subscriber: Subscriber) {
        match self.find(subscriber.id) {
            Ok(place) => self.0[place] = subscriber,
            Err(place) => self.0.insert(place, subscriber),
        }
    }

    pub(super) fn remove(&mut self, id: ConnectionId) {
        if let Ok(place) = self.find(id) {
            self.0.remove(place);
        }
    }

    pub(super) fn get(&self, id: ConnectionId) -> Option<&Subscriber> {
        self.find(id).ok().map(|place| &self.0[place])
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn among(&self, audience: Audience) -> impl Iterator<Item = &Subscriber> {
        self.0.iter().filter(move |subscriber| match audience {
            Audience::Everyone => true,
            Audience::Seat(side) => subscriber.seat == Some(side),
            Audience::Watchers => subscriber.seat.is_none(),
        })
    }

    fn find(&self, id: ConnectionId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&id, |subscriber| subscriber.id)
    }
}
