//! This server as one node among others. PostgreSQL says which nodes live and which runs each match, and NATS only
//! carries frames between them.
//!
//! [`membership`] keeps this node's lease and evicts those that have lapsed, [`takeover`] adopts their matches, and
//! [`exchange`] trades frames with the peers. A node on PostgreSQL without NATS only keeps its lease, and one on
//! SQLite does none of this.

mod exchange;
mod frame;
mod membership;
mod nats;
mod takeover;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::access::Access;
use crate::bus::{NodeId, Packet};
use crate::contests::Contests;
use crate::matches::{Matches, Ports};
use crate::store::{Database, LEASE, NodeList};
use crate::tasks::Tasks;
pub(crate) use nats::Nats;

/// NATS counts as down when nothing that this node sent itself has come back for this long.
const ECHO_TIMEOUT: Duration = Duration::from_secs(1);
/// Long enough for the lease of a dead node to lapse, and for this one to be allowed to evict it.
const JOIN_TIMEOUT: Duration = LEASE.saturating_mul(4);
/// How long a node that leaves waits for its last frames to be taken.
const LEAVE_TIMEOUT: Duration = Duration::from_millis(500);

pub(crate) struct Node {
    ports: Ports,
    matches: Arc<Matches>,
    contests: Arc<Contests>,
    access: Arc<Access>,
    nats: Option<Nats>,
    /// The exchange of frames, which goes on until the matches are handed over.
    exchange: Tasks,
    /// When a frame that this node sent itself last came back.
    echo: watch::Sender<Instant>,
    node_list: watch::Sender<Option<Sighting>>,
    /// Has the node list read now, and not at the next renewal.
    node_list_stale: Notify,
    /// The matches of nodes that are gone, each with that node, until this one has heard what became of them.
    orphans: Mutex<HashMap<Uuid, NodeId>>,
    /// Held from adopting matches until they run.
    adopting: tokio::sync::Mutex<()>,
    /// How many WebSockets each peer last said that it has.
    connections: Mutex<HashMap<NodeId, u64>>,
    evicted: CancellationToken,
}

/// The node list, as it was at some time after the uptime `asked_at`.
#[derive(Clone)]
struct Sighting {
    node_list: Arc<NodeList>,
    asked_at: Duration,
}

#[derive(Serialize, Deserialize)]
enum Signal {
    /// The sender has left, or has evicted another.
    RosterChanged,
}

impl Packet for Signal {
    const KIND: &str = "node";
}

impl Node {
    pub(crate) fn new(
        ports: Ports,
        matches: Arc<Matches>,
        contests: Arc<Contests>,
        access: Arc<Access>,
        nats: Option<Nats>,
    ) -> Node {
        Node {
            ports,
            matches,
            contests,
            access,
            nats,
            exchange: Tasks::default(),
            echo: watch::Sender::new(Instant::now()),
            node_list: watch::Sender::new(None),
            node_list_stale: Notify::new(),
            orphans: Mutex::default(),
            adopting: tokio::sync::Mutex::default(),
            connections: Mutex::default(),
            evicted: CancellationToken::new(),
        }
    }

    /// Starts the node's tasks, and waits until it knows all that the others do.
    pub(crate) async fn join(self: &Arc<Self>, tasks: &Tasks, database: &Database) -> anyhow::Result<()> {
        if !database.has_nodes() {
            return Ok(());
        }
        tasks.supervise("keeps the lease", self, Node::keep_lease);
        tasks.supervise("watches the lease", self, Node::watch_lease);
        if self.nats.is_none() {
            return Ok(());
        }
        tasks.supervise("takes matches over", self, Node::take_over);
        self.exchange.supervise("sends frames", self, Node::send_frames);
        self.exchange.supervise("receives frames", self, Node::receive_frames);
        if timeout(JOIN_TIMEOUT, self.catch_up()).await.is_err() {
            bail!("cannot hear every node of this database over NATS; do they all use the same one?");
        }
        // It may have changed before the others knew of this node.
        Ok(self.access.reload().await?)
    }

    /// Waits until every other node has told its part or been evicted, and no match is left without a node.
    async fn catch_up(&self) {
        loop {
            let node_list = self.node_list.borrow().as_ref().map(|sighting| sighting.node_list.clone());
            if let Some(node_list) = node_list
                && node_list.orphans == 0
                && node_list.nodes.iter().all(|node| self.knows(node.id))
                && self.ports.bus.peers.sync().await
            {
                return drop(self.adopting.lock().await);
            }
            sleep(Duration::from_millis(10)).await;
        }
    }

    fn knows(&self, node: NodeId) -> bool {
        self.ports.bus.is_here(node) || self.ports.bus.peers.heard_at(node).is_some()
    }

    /// Hands this node's matches over, once their rooms have stopped.
    pub(crate) async fn leave(&self) {
        let peers = &self.ports.bus.peers;
        if self.nats.is_some() && !self.evicted.is_cancelled() {
            if let Err(error) = self.ports.store.leave().await {
                tracing::warn!("this node's matches wait for its lease to lapse, since {error}");
            }
            peers.broadcast(&Signal::RosterChanged);
            let _ = timeout(LEAVE_TIMEOUT, peers.sync()).await;
        }
        self.disconnect();
    }

    /// Ends the exchange of frames.
    pub(crate) fn disconnect(&self) {
        self.exchange.stop.cancel();
        self.ports.bus.peers.close();
    }

    /// Waits until other nodes run this one's matches. It must then stop, and can join again as a new node.
    pub(crate) async fn evicted(&self) {
        self.evicted.cancelled().await;
    }

    fn give_up(&self, why: &str) {
        if !self.evicted.is_cancelled() && !self.ports.stop.is_cancelled() {
            tracing::warn!("node {} drops its matches and its connections, since {why}", self.ports.bus.peers.node());
            self.evicted.cancel();
        }
    }

    /// Whether this node can store moves, and reach the others.
    pub(crate) fn is_healthy(&self) -> bool {
        self.ports.can_store() && self.hears_nats()
    }

    fn hears_nats(&self) -> bool {
        self.nats.is_none() || self.echo.borrow().elapsed() < ECHO_TIMEOUT
    }

    /// How many WebSockets all the nodes have.
    pub(crate) fn connection_count(&self) -> u64 {
        self.ports.bus.connection_count() as u64 + self.connections.lock().values().sum::<u64>()
    }

    /// How many WebSockets a node has.
    pub(crate) fn connections_of(&self, node: NodeId) -> u64 {
        if self.ports.bus.is_here(node) {
            return self.ports.bus.connection_count() as u64;
        }
        self.connections.lock().get(&node).copied().unwrap_or(0)
    }

    /// Waits until this node's registry is as fresh as the others'.
    pub(crate) async fn sync(&self) {
        self.ports.bus.peers.sync().await;
    }

    /// How many nodes there were when this one last looked.
    pub(crate) fn count(&self) -> usize {
        self.node_list.borrow().as_ref().map_or(1, |sighting| sighting.node_list.nodes.len())
    }
}
