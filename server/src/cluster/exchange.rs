//! Frames to and from the peers. One task takes in frames, heartbeats and node lists, so a peer is never dropped in the
//! middle of one of its packets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio::time::{MissedTickBehavior, interval};
use uuid::Uuid;

use super::frame::Header;
use super::{Node, Sighting, Signal};
use crate::access::JoinCode;
use crate::bus::{Delivery, NodeId, Packet, Sync};
use crate::matches::Relayed;
use crate::registry::Change;

const HEARTBEAT: Duration = Duration::from_millis(100);
/// After this much silence from a node, the clocks of its players stop, from when it was last heard.
const SILENCE: Duration = Duration::from_millis(400);
/// How often their grace is renewed while it lasts.
const REMINDER: Duration = Duration::from_secs(1);
/// A node that is this far ahead of what a peer has taken cannot reach it.
const MAX_BACKLOG_BYTES: usize = 256 << 20;

/// The receiving task's own state.
struct Exchange<'a> {
    node: &'a Node,
    peers: HashMap<NodeId, Peer>,
    /// Nodes that have been evicted or have left. A node's id is never used again.
    gone: HashSet<NodeId>,
}

struct Peer {
    /// The uptime at which this node learnt of it.
    met_at: Duration,
    silence: Option<Silence>,
}

struct Silence {
    /// The players whose clocks wait.
    players: HashSet<Uuid>,
    reminded_at: Duration,
}

impl Node {
    /// Sends what the links have queued. All that was queued since its last turn shares a frame.
    pub(super) async fn send_frames(self: Arc<Self>) {
        let peers = &self.ports.bus.peers;
        let mut heartbeat = interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = peers.frames_due() => {}
                _ = heartbeat.tick() => {
                    self.ports.metrics.retransmissions.add(peers.tick(self.ports.uptime.get()));
                    self.publish(peers.node(), self.header().encode()).await;
                }
            }
            let header = self.header();
            for (node, frame) in peers.take_frames(header.sent_at, |marks| Header { marks, ..header }.encode()) {
                self.publish(node, frame).await;
            }
        }
    }

    fn header(&self) -> Header {
        Header {
            from: self.ports.bus.peers.node(),
            sent_at: self.ports.uptime.get(),
            connections: self.ports.bus.connection_count() as u64,
            ..Header::default()
        }
    }

    async fn publish(&self, node: NodeId, frame: Vec<u8>) {
        if let Some(nats) = &self.nats {
            nats.publish(self.ports.store.installation(), node, frame).await;
        }
    }

    pub(super) async fn receive_frames(self: Arc<Self>) {
        let Some(nats) = &self.nats else { return };
        // Packets that were taken and not applied are lost for good, so this task cannot be started again.
        let _unless_stopped = GiveUpOnDrop(&self);
        let Ok(mut frames) = nats.subscribe(self.ports.store.installation(), self.ports.bus.peers.node()).await else {
            return;
        };
        let mut exchange = Exchange { node: &self, peers: HashMap::new(), gone: HashSet::new() };
        let mut sightings = self.node_list.subscribe();
        sightings.mark_changed();
        let mut heartbeat = interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                message = frames.next() => {
                    let Some(message) = message else { return };
                    exchange.take_frame(&message.payload).await;
                }
                Ok(()) = sightings.changed() => {
                    let sighting = sightings.borrow_and_update().clone();
                    if let Some(sighting) = sighting {
                        exchange.follow_node_list(&sighting);
                    }
                }
                _ = heartbeat.tick() => exchange.notice_silence(),
            }
        }
    }
}

struct GiveUpOnDrop<'a>(&'a Node);

impl Drop for GiveUpOnDrop<'_> {
    fn drop(&mut self) {
        self.0.give_up("it can take no more frames");
    }
}

impl Exchange<'_> {
    async fn take_frame(&mut self, frame: &[u8]) {
        let node = self.node;
        let Some((header, bytes)) = Header::decode(frame) else {
            return tracing::warn!("something else than a frame came over NATS");
        };
        if node.ports.bus.is_here(header.from) {
            node.echo.send_replace(Instant::now());
            return;
        }
        if self.gone.contains(&header.from) {
            // It may be cut off from the database, and so not know.
            if !header.evicted {
                node.publish(header.from, Header { evicted: true, ..node.header() }.encode()).await;
            }
            return;
        }
        if header.evicted {
            return node.give_up("another node has seen its lease taken");
        }
        self.meet(header.from);
        node.connections.lock().insert(header.from, header.connections);
        if let Some(silence) = self.peers.get_mut(&header.from).and_then(|peer| peer.silence.take()) {
            tracing::info!("node {} is heard again", header.from);
            node.matches.stop_waiting_for(&Vec::from_iter(silence.players));
        }
        let packets = node.ports.bus.peers.receive(header.from, header.marks, bytes, node.ports.uptime.get());
        for packet in String::from_utf8_lossy(&packets).lines() {
            if let Err(error) = self.take_packet(&header, packet) {
                tracing::warn!("a packet of node {} is ignored, and may be of a newer version: {error}", header.from);
            }
        }
    }

    fn take_packet(&self, header: &Header, packet: &str) -> serde_json::Result<()> {
        let Node { ports, matches, access, .. } = self.node;
        let from = header.from;
        let (kind, body) = packet.split_once(' ').unwrap_or((packet, ""));
        match kind {
            Delivery::KIND => ports.bus.deliver(from, serde_json::from_str(body)?),
            Relayed::KIND => matches.take_relayed(from, serde_json::from_str(body)?, header.sent_at),
            Change::KIND => self.take_change(from, serde_json::from_str(body)?),
            Sync::KIND => ports.bus.peers.take_sync(from, serde_json::from_str(body)?, ports.uptime.get()),
            JoinCode::KIND => access.enforce(serde_json::from_str(body)?),
            Signal::KIND => match serde_json::from_str(body)? {
                Signal::RosterChanged => self.node.node_list_stale.notify_one(),
            },
            _ => return Err(serde::de::Error::custom(format!("its kind is {kind:.20}"))),
        }
        Ok(())
    }

    fn take_change(&self, from: NodeId, change: Change) {
        let adopted = if let Change::Adopted(listing) = &change { Some((listing.id, listing.players())) } else { None };
        self.node.ports.registry.replicate(from, change);
        if let Some((id, players)) = adopted {
            self.node.orphans.lock().remove(&id);
            self.node.matches.resynchronise(id, players);
        }
    }

    /// Makes a link to a node, unless there is one.
    fn meet(&mut self, id: NodeId) {
        if self.peers.contains_key(&id) || self.gone.contains(&id) || self.node.ports.bus.is_here(id) {
            return;
        }
        let now = self.node.ports.uptime.get();
        self.node.ports.registry.introduce_to(id, now);
        self.peers.insert(id, Peer { met_at: now, silence: None });
    }

    fn follow_node_list(&mut self, Sighting { node_list, asked_at }: &Sighting) {
        for node in &node_list.nodes {
            self.meet(node.id);
        }
        // A node has its row before it sends a frame, so a node list that was asked for after that would list it.
        let is_gone = |id, peer: &Peer| peer.met_at < *asked_at && node_list.nodes.iter().all(|node| node.id != id);
        let gone: Vec<NodeId> = self.peers.iter().filter(|&(&id, peer)| is_gone(id, peer)).map(|(&id, _)| id).collect();
        for id in gone {
            self.forget(id);
        }
    }

    fn forget(&mut self, id: NodeId) {
        let Node { ports, matches, contests, .. } = self.node;
        tracing::info!("node {id} is gone");
        self.stop_clocks_of(id);
        self.peers.remove(&id);
        self.gone.insert(id);
        ports.bus.peers.remove(id);
        ports.bus.peers.settle(ports.uptime.get());
        self.node.connections.lock().remove(&id);
        let orphans = matches.forget_node(id);
        self.node.orphans.lock().extend(orphans.into_iter().map(|orphan| (orphan, id)));
        contests.resume();
    }

    fn notice_silence(&mut self) {
        let peers = &self.node.ports.bus.peers;
        let now = self.node.ports.uptime.get();
        let is_due = |id, peer: &Peer| match &peer.silence {
            Some(silence) => now > silence.reminded_at + REMINDER,
            None => !self.is_heard(id),
        };
        let due: Vec<NodeId> = self.peers.iter().filter(|&(&id, peer)| is_due(id, peer)).map(|(&id, _)| id).collect();
        for id in due {
            self.stop_clocks_of(id);
        }
        // Only now, so that a room which waits to call a timeout finds that news in its mailbox.
        peers.settle(now);
        if peers.backlog_bytes() > MAX_BACKLOG_BYTES {
            self.node.give_up("a peer takes none of its frames");
        }
    }

    fn stop_clocks_of(&mut self, id: NodeId) {
        let ports = &self.node.ports;
        let players = ports.registry.players_only_on(id, |other| other != id && self.is_heard(other));
        self.node.matches.wait_for(&players, ports.bus.peers.heard_at(id).unwrap_or_default());
        let Some(peer) = self.peers.get_mut(&id) else { return };
        let silence = peer.silence.get_or_insert(Silence { players: HashSet::new(), reminded_at: Duration::ZERO });
        silence.players.extend(players);
        silence.reminded_at = ports.uptime.get();
    }

    fn is_heard(&self, id: NodeId) -> bool {
        let ports = &self.node.ports;
        let heard_at = ports.bus.peers.heard_at(id);
        ports.bus.is_here(id) || heard_at.is_some_and(|heard_at| ports.uptime.get() < heard_at + SILENCE)
    }
}
