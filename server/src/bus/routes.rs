//! This node's connections, and who subscribes to each topic.

use std::collections::HashSet;

use ahash::HashMap;
use angel_protocol::Side;

use super::{Audience, ConnectionId, NodeId, Outbox, Topic};

#[derive(Default)]
pub(super) struct Routes {
    connections: HashMap<ConnectionId, Connection>,
    /// In order of their ids. Most topics have two, for which a tree would be large.
    topics: HashMap<Topic, Vec<Subscriber>>,
    connected_so_far: u64,
}

struct Connection {
    outbox: Outbox,
    /// Each with the node that publishes it.
    topics: HashMap<Topic, NodeId>,
}

pub(super) struct Subscriber {
    pub(super) id: ConnectionId,
    seat: Option<Side>,
    /// `None` if the connection is another node's.
    pub(super) outbox: Option<Outbox>,
}

impl Routes {
    pub(super) fn connect(&mut self, node: NodeId, outbox: Outbox) -> ConnectionId {
        self.connected_so_far += 1;
        let id = ConnectionId { node, serial: self.connected_so_far };
        self.connections.insert(id, Connection { outbox, topics: HashMap::default() });
        id
    }

    /// Returns the topics that it subscribed to, with their publishers.
    pub(super) fn disconnect(&mut self, id: ConnectionId) -> HashMap<Topic, NodeId> {
        let topics = self.connections.remove(&id).map(|connection| connection.topics).unwrap_or_default();
        for &topic in topics.keys() {
            self.remove_subscriber(id, topic);
        }
        topics
    }

    /// Subscribes a connection of this node, and returns whether it is still there.
    pub(super) fn subscribe_own(
        &mut self,
        id: ConnectionId,
        topic: Topic,
        seat: Option<Side>,
        publisher: NodeId,
    ) -> bool {
        let Some(connection) = self.connections.get_mut(&id) else { return false };
        connection.topics.insert(topic, publisher);
        let outbox = Some(connection.outbox.clone());
        self.insert(topic, Subscriber { id, seat, outbox });
        true
    }

    pub(super) fn subscribe_foreign(&mut self, id: ConnectionId, topic: Topic, seat: Option<Side>) {
        self.insert(topic, Subscriber { id, seat, outbox: None });
    }

    fn insert(&mut self, topic: Topic, subscriber: Subscriber) {
        let subscribers = self.topics.entry(topic).or_default();
        match index_of(subscribers, subscriber.id) {
            Ok(index) => subscribers[index] = subscriber,
            Err(index) => subscribers.insert(index, subscriber),
        }
    }

    /// Removes a subscriber that has no seat. If that is a connection of this node, it returns the topic's publisher.
    pub(super) fn remove_watcher(&mut self, id: ConnectionId, topic: Topic) -> Option<NodeId> {
        let subscribers = self.topics.get(&topic)?;
        if subscribers[index_of(subscribers, id).ok()?].seat.is_some() {
            return None;
        }
        self.remove_subscriber(id, topic);
        self.connections.get_mut(&id)?.topics.remove(&topic)
    }

    pub(super) fn remove_subscriber(&mut self, id: ConnectionId, topic: Topic) {
        let Some(subscribers) = self.topics.get_mut(&topic) else { return };
        if let Ok(index) = index_of(subscribers, id) {
            subscribers.remove(index);
        }
        if subscribers.is_empty() {
            self.topics.remove(&topic);
        }
    }

    pub(super) fn take_subscribers(&mut self, topic: Topic) -> Vec<(ConnectionId, Option<Side>)> {
        let subscribers = self.topics.remove(&topic).unwrap_or_default();
        for subscriber in &subscribers {
            if let Some(connection) = self.connections.get_mut(&subscriber.id) {
                connection.topics.remove(&topic);
            }
        }
        subscribers.into_iter().map(|subscriber| (subscriber.id, subscriber.seat)).collect()
    }

    /// Removes a node's subscribers, and returns the topics that it published.
    pub(super) fn forget_node(&mut self, node: NodeId) -> Vec<Topic> {
        self.topics.retain(|_, subscribers| {
            subscribers.retain(|subscriber| subscriber.id.node != node);
            !subscribers.is_empty()
        });
        let mut published = HashSet::new();
        for (&topic, &publisher) in self.connections.values().flat_map(|connection| &connection.topics) {
            if publisher == node {
                published.insert(topic);
            }
        }
        Vec::from_iter(published)
    }

    pub(super) fn subscribers(&self, topic: Topic, audience: Audience) -> impl Iterator<Item = &Subscriber> {
        self.topics.get(&topic).into_iter().flatten().filter(move |subscriber| match audience {
            Audience::Everyone => true,
            Audience::Seat(side) => subscriber.seat == Some(side),
            Audience::Watchers => subscriber.seat.is_none(),
        })
    }

    pub(super) fn outbox(&self, id: ConnectionId) -> Option<&Outbox> {
        self.connections.get(&id).map(|connection| &connection.outbox)
    }

    pub(super) fn connections(&self) -> impl Iterator<Item = ConnectionId> {
        self.connections.keys().copied()
    }

    pub(super) fn outboxes(&self) -> impl ExactSizeIterator<Item = &Outbox> {
        self.connections.values().map(|connection| &connection.outbox)
    }
}

fn index_of(subscribers: &[Subscriber], id: ConnectionId) -> Result<usize, usize> {
    subscribers.binary_search_by_key(&id, |subscriber| subscriber.id)
}
