//! How messages get to connections: to one by its id, or to all that subscribe to a topic.
//!
//! It carries finished text and knows nothing of what that says. Nothing here waits, so a match never waits for a
//! listener.

mod outbox;
mod subscribers;

use std::collections::{HashMap, HashSet};

use angel_protocol::Side;
use axum::extract::ws::Utf8Bytes;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use outbox::{Closing, Due, MAX_BYTES, Outbox};
use subscribers::{Subscriber, Subscribers};

#[derive(Default)]
pub(crate) struct Bus {
    routes: RwLock<Routes>,
}

#[derive(Default)]
struct Routes {
    connections: HashMap<ConnectionId, Connection>,
    topics: HashMap<Topic, Subscribers>,
    connected_so_far: u64,
}

struct Connection {
    outbox: Outbox,
    topics: HashSet<Topic>,
}

/// Names a connection. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ConnectionId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Topic {
    Match(Uuid),
    Lobby,
}

/// Which of a topic's subscribers a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Audience {
    Everyone,
    Seat(Side),
    /// Those with no seat.
    Watchers,
}

/// An encoded message.
pub(crate) struct Post {
    pub(crate) text: Utf8Bytes,
    /// What the connection that asked for it gets instead.
    pub(crate) answer: Option<(ConnectionId, Utf8Bytes)>,
}

impl Bus {
    pub(crate) fn connect(&self, outbox: Outbox) -> ConnectionId {
        let mut routes = self.routes.write();
        routes.connected_so_far += 1;
        let id = ConnectionId(routes.connected_so_far);
        routes.connections.insert(id, Connection { outbox, topics: HashSet::new() });
        id
    }

    /// Forgets a connection and its subscriptions.
    pub(crate) fn disconnect(&self, id: ConnectionId) {
        let mut routes = self.routes.write();
        let Some(connection) = routes.connections.remove(&id) else { return };
        for topic in connection.topics {
            routes.remove_subscriber(topic, id);
        }
    }

    /// Subscribing again only changes the seat, so each message still arrives once.
    pub(crate) fn subscribe(&self, id: ConnectionId, topic: Topic, seat: Option<Side>) {
        let Routes { connections, topics, .. } = &mut *self.routes.write();
        let Some(connection) = connections.get_mut(&id) else { return };
        connection.topics.insert(topic);
        topics.entry(topic).or_default().insert(Subscriber { id, seat, outbox: connection.outbox.clone() });
    }

    /// Lets a watcher go. A player hears of its own match whether it watches or not.
    pub(crate) fn unsubscribe(&self, id: ConnectionId, topic: Topic) {
        let mut routes = self.routes.write();
        let subscriber = routes.topics.get(&topic).and_then(|subscribers| subscribers.get(id));
        if subscriber.is_some_and(|subscriber| subscriber.seat.is_none()) {
            routes.remove_subscriber(topic, id);
            routes.forget_topic(id, topic);
        }
    }

    /// Lets all of a topic's subscribers go, since nothing more will be said.
    pub(crate) fn end_topic(&self, topic: Topic) {
        let mut routes = self.routes.write();
        let Some(subscribers) = routes.topics.remove(&topic) else { return };
        for subscriber in subscribers.among(Audience::Everyone) {
            routes.forget_topic(subscriber.id, topic);
        }
    }

    pub(crate) fn has_subscribers(&self, topic: Topic) -> bool {
        self.routes.read().topics.contains_key(&topic)
    }

    pub(crate) fn publish(&self, topic: Topic, audience: Audience, post: &Post) {
        let routes = self.routes.read();
        let Some(subscribers) = routes.topics.get(&topic) else { return };
        for subscriber in subscribers.among(audience) {
            subscriber.outbox.push(post.text_for(subscriber.id));
        }
    }

    pub(crate) fn send(&self, id: ConnectionId, post: &Post) {
        if let Some(connection) = self.routes.read().connections.get(&id) {
            connection.outbox.push(post.text_for(id));
        }
    }

    /// Ends a connection after what it has already been sent.
    pub(crate) fn close(&self, id: ConnectionId, closing: Closing) {
        if let Some(connection) = self.routes.read().connections.get(&id) {
            connection.outbox.close(closing);
        }
    }

    pub(crate) fn each_outbox(&self, mut visit: impl FnMut(&Outbox)) {
        for connection in self.routes.read().connections.values() {
            visit(&connection.outbox);
        }
    }

    pub(crate) fn connection_count(&self) -> usize {
        self.routes.read().connections.len()
    }
}

impl Routes {
    fn remove_subscriber(&mut self, topic: Topic, id: ConnectionId) {
        let Some(subscribers) = self.topics.get_mut(&topic) else { return };
        subscribers.remove(id);
        if subscribers.is_empty() {
            self.topics.remove(&topic);
        }
    }

    fn forget_topic(&mut self, id: ConnectionId, topic: Topic) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.topics.remove(&topic);
        }
    }
}

impl Post {
    fn text_for(&self, id: ConnectionId) -> Utf8Bytes {
        match &self.answer {
            Some((caller, answer)) if *caller == id => answer.clone(),
            Some(_) | None => self.text.clone(),
        }
    }
}
