//! How messages get to connections: to one by its id, or to all that subscribe to a topic, on whichever node they are.
//!
//! It carries finished text and knows nothing of what that says. Nothing here waits, so a match never waits for a
//! listener. A topic's message goes to each other node once, and that node hands it to its own connections.

mod link;
mod outbox;
mod peers;
mod post;
mod routes;

use angel_protocol::Side;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use crate::store::NodeId;
pub(crate) use link::Marks;
pub(crate) use outbox::{Closing, Outbox};
pub(crate) use peers::{Packet, Peers, Sync};
pub(crate) use post::Post;
use routes::Routes;

#[derive(Default)]
pub(crate) struct Bus {
    routes: RwLock<Routes>,
    pub(crate) peers: Peers,
}

/// Names a connection. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ConnectionId {
    pub(crate) node: NodeId,
    serial: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Topic {
    Match(Uuid),
    /// Each node publishes it for its own connections.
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

/// What one node's bus tells another's. The node that publishes a topic knows all of its subscribers, and each other
/// node knows its own.
#[derive(Serialize, Deserialize)]
pub(crate) enum Delivery {
    Send(ConnectionId, Post),
    Publish(Topic, Audience, Post),
    Subscribe(ConnectionId, Topic, Option<Side>),
    EndTopic(Topic),
    /// To the publisher, about a watcher.
    Unsubscribed(ConnectionId, Topic),
    /// To the publisher.
    Disconnected(ConnectionId, Topic),
}

impl Packet for Delivery {
    const KIND: &str = "delivery";
}

impl Bus {
    pub(crate) fn new(node: NodeId) -> Bus {
        Bus { routes: RwLock::default(), peers: Peers::new(node) }
    }

    pub(crate) fn connect(&self, outbox: Outbox) -> ConnectionId {
        self.routes.write().connect(self.peers.node(), outbox)
    }

    /// Forgets a connection and its subscriptions.
    pub(crate) fn disconnect(&self, id: ConnectionId) {
        let subscriptions = self.routes.write().disconnect(id);
        for (topic, publisher) in subscriptions {
            if !self.is_here(publisher) {
                self.peers.send(publisher, &Delivery::Disconnected(id, topic));
            }
        }
    }

    /// Subscribes a connection to a topic that this node publishes. Doing so again only changes the seat, so each
    /// message still arrives once.
    pub(crate) fn subscribe(&self, id: ConnectionId, topic: Topic, seat: Option<Side>) {
        if self.is_here(id.node) {
            self.routes.write().subscribe_own(id, topic, seat, id.node);
        } else {
            self.routes.write().subscribe_foreign(id, topic, seat);
            self.peers.send(id.node, &Delivery::Subscribe(id, topic, seat));
        }
    }

    /// Lets a watcher go. A player hears of its own match whether it watches or not.
    pub(crate) fn unsubscribe(&self, id: ConnectionId, topic: Topic) {
        let publisher = self.routes.write().remove_watcher(id, topic);
        if let Some(publisher) = publisher
            && !self.is_here(publisher)
        {
            self.peers.send(publisher, &Delivery::Unsubscribed(id, topic));
        }
    }

    /// Lets all of a topic's subscribers go, since nothing more will be said.
    pub(crate) fn end_topic(&self, topic: Topic) {
        let mut nodes: Vec<NodeId> = self.take_subscribers(topic).iter().map(|(id, _)| id.node).collect();
        nodes.dedup();
        for node in nodes.into_iter().filter(|&node| !self.is_here(node)) {
            self.peers.send(node, &Delivery::EndTopic(topic));
        }
    }

    /// Forgets a topic's subscribers on this node alone, and returns them with their seats.
    pub(crate) fn take_subscribers(&self, topic: Topic) -> Vec<(ConnectionId, Option<Side>)> {
        self.routes.write().take_subscribers(topic)
    }

    pub(crate) fn has_subscribers(&self, topic: Topic) -> bool {
        self.routes.read().subscribers(topic, Audience::Everyone).next().is_some()
    }

    pub(crate) fn publish(&self, topic: Topic, audience: Audience, post: &Post) {
        // Subscribers come in order of their nodes.
        let mut last_told = None;
        for subscriber in self.routes.read().subscribers(topic, audience) {
            let node = subscriber.id.node;
            if let Some(outbox) = &subscriber.outbox {
                outbox.push(post.text_for(subscriber.id));
            } else if last_told != Some(node) {
                self.peers.send(node, &Delivery::Publish(topic, audience, post.for_node(node)));
                last_told = Some(node);
            }
        }
    }

    pub(crate) fn send(&self, id: ConnectionId, post: &Post) {
        if !self.is_here(id.node) {
            return self.peers.send(id.node, &Delivery::Send(id, Post { text: post.text_for(id), answer: None }));
        }
        if let Some(outbox) = self.routes.read().outbox(id) {
            outbox.push_answer(post.text_for(id));
        }
    }

    /// Does what another node's bus asks.
    pub(crate) fn deliver(&self, from: NodeId, delivery: Delivery) {
        match delivery {
            Delivery::Send(id, post) => self.send(id, &post),
            Delivery::Publish(topic, audience, post) => {
                for subscriber in self.routes.read().subscribers(topic, audience) {
                    if let Some(outbox) = &subscriber.outbox {
                        outbox.push(post.text_for(subscriber.id));
                    }
                }
            }
            Delivery::Subscribe(id, topic, seat) => {
                let is_open = self.routes.write().subscribe_own(id, topic, seat, from);
                if !is_open {
                    self.peers.send(from, &Delivery::Disconnected(id, topic));
                }
            }
            Delivery::EndTopic(topic) => {
                self.take_subscribers(topic);
            }
            Delivery::Unsubscribed(id, topic) => {
                self.routes.write().remove_watcher(id, topic);
            }
            Delivery::Disconnected(id, topic) => self.routes.write().remove_subscriber(id, topic),
        }
    }

    /// Forgets the connections of a node that is gone, and returns the topics that it published to this node's.
    pub(crate) fn forget_node(&self, node: NodeId) -> Vec<Topic> {
        self.routes.write().forget_node(node)
    }

    /// Ends a connection of this node, after what it has already been sent.
    pub(crate) fn close(&self, id: ConnectionId, closing: Closing) {
        if let Some(outbox) = self.routes.read().outbox(id) {
            outbox.close(closing);
        }
    }

    /// Visits each connection of this node.
    pub(crate) fn each_outbox(&self, visit: impl FnMut(&Outbox)) {
        self.routes.read().outboxes().for_each(visit);
    }

    /// The connections of this node.
    pub(crate) fn connections(&self) -> Vec<ConnectionId> {
        self.routes.read().connections().collect()
    }

    /// How many connections this node has.
    pub(crate) fn connection_count(&self) -> usize {
        self.routes.read().outboxes().len()
    }

    pub(crate) fn is_here(&self, node: NodeId) -> bool {
        node == self.peers.node()
    }
}
