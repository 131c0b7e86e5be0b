//! The other nodes, each at the end of a [`Link`]. A server that runs alone has none, and then nothing here waits.
//!
//! A packet is one line: its kind, a space, and JSON. Two versions run side by side during an upgrade, so kinds,
//! variants and fields are only ever added.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};

use super::link::{Link, Marks};
use crate::store::NodeId;

/// A peer that has been silent for this long is not waited for.
const SYNC_PATIENCE: Duration = Duration::from_secs(2);

/// Something that one node tells another.
pub(crate) trait Packet: Serialize + DeserializeOwned {
    const KIND: &str;
}

#[derive(Default)]
pub(crate) struct Peers {
    node: NodeId,
    state: Mutex<State>,
    has_frames: Notify,
    /// The last [`Peers::sync`] that nobody need wait for any more.
    settled: watch::Sender<u64>,
}

#[derive(Default)]
struct State {
    peers: BTreeMap<NodeId, Peer>,
    syncs_so_far: u64,
}

struct Peer {
    link: Link,
    /// The last sync that it has answered.
    synced: u64,
}

/// The two halves of [`Peers::sync`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Sync {
    Ask(u64),
    Answer(u64),
}

impl Packet for Sync {
    const KIND: &str = "sync";
}

impl Peers {
    pub(super) fn new(node: NodeId) -> Peers {
        Peers { node, ..Peers::default() }
    }

    /// This node.
    pub(crate) fn node(&self) -> NodeId {
        self.node
    }

    pub(crate) fn add(&self, node: NodeId, now: Duration) {
        let mut state = self.state.lock();
        let synced = state.syncs_so_far;
        state.peers.insert(node, Peer { link: Link::new(now), synced });
        self.has_frames.notify_one();
    }

    pub(crate) fn remove(&self, node: NodeId) {
        self.state.lock().peers.remove(&node);
    }

    /// Queues a packet. One for a node that is gone is dropped.
    pub(crate) fn send(&self, node: NodeId, packet: &impl Packet) {
        let line = encode(packet);
        if let Some(peer) = self.state.lock().peers.get_mut(&node) {
            peer.link.push(&line);
            self.has_frames.notify_one();
        }
    }

    pub(crate) fn broadcast(&self, packet: &impl Packet) {
        self.broadcast_in(&mut self.state.lock(), packet);
    }

    fn broadcast_in(&self, state: &mut State, packet: &impl Packet) {
        if state.peers.is_empty() {
            return;
        }
        let line = encode(packet);
        for peer in state.peers.values_mut() {
            peer.link.push(&line);
        }
        self.has_frames.notify_one();
    }

    /// Waits until each peer has taken in all that this node has told it, and this node all that the peer had to tell
    /// by then. So a client that goes from one node to another finds the second no further behind than the first.
    ///
    /// It gives up on a peer that is silent, and returns whether it had to give up on none.
    pub(crate) async fn sync(&self) -> bool {
        let number = {
            let mut state = self.state.lock();
            if state.peers.is_empty() {
                return true;
            }
            state.syncs_so_far += 1;
            let number = state.syncs_so_far;
            self.broadcast_in(&mut state, &Sync::Ask(number));
            number
        };
        let _ = self.settled.subscribe().wait_for(|&settled| settled >= number).await;
        self.state.lock().peers.values().all(|peer| peer.synced >= number)
    }

    pub(crate) fn take_sync(&self, from: NodeId, sync: Sync, now: Duration) {
        match sync {
            Sync::Ask(number) => self.send(from, &Sync::Answer(number)),
            Sync::Answer(number) => {
                if let Some(peer) = self.state.lock().peers.get_mut(&from) {
                    peer.synced = number;
                }
                self.settle(now);
            }
        }
    }

    /// Ends the waits for syncs that every peer has answered, or has been silent about for too long.
    pub(crate) fn settle(&self, now: Duration) {
        let state = self.state.lock();
        let awaited = state.peers.values().filter(|peer| now < peer.link.heard_at + SYNC_PATIENCE);
        let answered = awaited.map(|peer| peer.synced).min().unwrap_or(state.syncs_so_far);
        if answered > *self.settled.borrow() {
            self.settled.send_replace(answered);
        }
    }

    /// Nobody will answer any more, so nobody waits.
    pub(crate) fn close(&self) {
        self.state.lock().peers.clear();
        self.settled.send_replace(u64::MAX);
    }

    /// Takes a frame from a peer, and returns the packets that it completes.
    pub(crate) fn receive(&self, from: NodeId, marks: Marks, bytes: &[u8], now: Duration) -> Vec<u8> {
        let mut state = self.state.lock();
        let Some(peer) = state.peers.get_mut(&from) else { return Vec::new() };
        let packets = peer.link.receive(marks, bytes, now);
        if peer.link.has_frame() {
            self.has_frames.notify_one();
        }
        packets
    }

    /// Makes a heartbeat due on every link, and returns on how many something is sent again.
    pub(crate) fn tick(&self, now: Duration) -> u64 {
        let resends = self.state.lock().peers.values_mut().map(|peer| u64::from(peer.link.tick(now))).sum();
        self.has_frames.notify_one();
        resends
    }

    /// Waits until frames may be due. What is queued in the meantime shares them.
    pub(crate) async fn frames_due(&self) {
        self.has_frames.notified().await;
    }

    /// The frames that are due, each behind the header that `head` makes for it.
    pub(crate) fn take_frames(&self, now: Duration, head: impl Fn(Marks) -> Vec<u8>) -> Vec<(NodeId, Vec<u8>)> {
        let mut frames = Vec::new();
        for (&node, peer) in &mut self.state.lock().peers {
            while let Some((marks, bytes)) = peer.link.next_frame(now) {
                let mut frame = head(marks);
                frame.extend(bytes);
                frames.push((node, frame));
            }
        }
        frames
    }

    /// The uptime at which a peer was last heard from.
    pub(crate) fn heard_at(&self, node: NodeId) -> Option<Duration> {
        self.state.lock().peers.get(&node).map(|peer| peer.link.heard_at)
    }

    /// The most that any one peer has yet to acknowledge.
    pub(crate) fn backlog_bytes(&self) -> usize {
        self.state.lock().peers.values().map(|peer| peer.link.unacknowledged_bytes()).max().unwrap_or(0)
    }
}

fn encode<P: Packet>(packet: &P) -> Vec<u8> {
    let mut line = Vec::with_capacity(512);
    line.extend(P::KIND.as_bytes());
    line.push(b' ');
    serde_json::to_writer(&mut line, packet).expect("a packet is plain data");
    line.push(b'\n');
    line
}
