//! The registry across nodes. Each node tells the others of every change to its own part, which is the matches that
//! it runs and the connections that it has. So each holds a copy of the whole.

use std::time::Duration;

use angel_protocol::Player;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Index, Listing, Registry, State};
use crate::bus::{Closing, ConnectionId, NodeId, Packet};
use crate::identity::DeviceId;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Change {
    Listed(Listing),
    /// It is listed in place of the node that ran it before.
    Adopted(Listing),
    Unlisted(Uuid),
    /// By a seek with this key, if it has one.
    Claimed(Uuid, Option<Uuid>),
    Released(Uuid),
    /// Some ended matches have left the store.
    Deleted,
    SignedIn(ConnectionId, DeviceId, Player),
    SignedOut(ConnectionId, Uuid),
    Renamed(Player),
    /// All of the player's tokens have stopped working.
    Revoked(Uuid, Closing),
    /// One of them has.
    DeviceEnded(Uuid, DeviceId),
}

impl Packet for Change {
    const KIND: &str = "registry";
}

impl Registry {
    /// Makes a change of this node's, here and everywhere. The lock keeps the changes in one order for all.
    pub(super) fn commit(&self, state: &mut State, change: Change) {
        self.bus.peers.broadcast(&change);
        self.apply(state, self.bus.peers.node(), change);
    }

    /// Makes a change of another node's.
    pub(crate) fn replicate(&self, from: NodeId, change: Change) {
        self.apply(&mut self.state.lock(), from, change);
    }

    fn apply(&self, state: &mut State, from: NodeId, change: Change) {
        let State { index, presence, .. } = state;
        match change {
            Change::Listed(listing) => {
                // A node that has lost a match, or lost a race to store it, no longer speaks for it.
                if index.get(listing.id).is_some_and(|known| known.node != from && known.is_stored()) {
                    return;
                }
                index.insert(Listing { node: from, ..listing });
            }
            Change::Adopted(listing) => index.insert(Listing { node: from, ..listing }),
            Change::Unlisted(id) => {
                if index.get(id).is_some_and(|known| known.node == from) {
                    index.remove(id);
                }
            }
            Change::Claimed(id, key) => return index.claim(id, key),
            Change::Released(id) => return index.release(id),
            Change::Deleted => {}
            Change::SignedIn(connection, device, player) => {
                presence.add(connection, device, &player);
                if !shows_in_lobby(index, &player) {
                    return;
                }
            }
            Change::SignedOut(connection, player) => {
                if !presence.remove(connection, player).is_some_and(|gone| shows_in_lobby(index, &gone)) {
                    return;
                }
            }
            Change::Renamed(player) => presence.rename(&player),
            Change::Revoked(player, closing) => {
                presence.note_change(player);
                return presence.connections(player).iter().for_each(|&(id, _)| self.bus.close(id, closing));
            }
            Change::DeviceEnded(player, device) => {
                presence.note_change(player);
                let ended = presence.connections(player).iter().filter(|&&(_, other)| other == device);
                return ended.for_each(|&(id, _)| self.bus.close(id, Closing::SignedOut));
            }
        }
        self.changed.notify_one();
    }

    /// Opens the link to a new peer, and tells it this node's part first.
    pub(crate) fn introduce_to(&self, node: NodeId, now: Duration) {
        let state = self.state.lock();
        let peers = &self.bus.peers;
        peers.add(node, now);
        for listing in state.index.on(peers.node()) {
            peers.send(node, &Change::Listed(listing.clone()));
        }
        for (connection, device, player) in state.presence.on(peers.node()) {
            peers.send(node, &Change::SignedIn(connection, device, player.clone()));
        }
    }

    /// Signs out the connections of a node that is gone, and frees whatever it had claimed. Its matches stay listed,
    /// as orphans, until another node adopts them. It returns those.
    pub(crate) fn forget_node(&self, node: NodeId) -> Vec<Uuid> {
        let State { index, presence, .. } = &mut *self.state.lock();
        let gone: Vec<_> = presence.on(node).map(|(connection, _, player)| (connection, player.id)).collect();
        for (connection, player) in gone {
            presence.remove(connection, player);
        }
        index.release_all();
        self.changed.notify_one();
        index.on(node).map(|listing| listing.id).collect()
    }

    /// Unlists an orphan of `node` that nobody will adopt.
    pub(crate) fn drop_orphan(&self, id: Uuid, node: NodeId) {
        self.replicate(node, Change::Unlisted(id));
    }

    /// The players who have a connection on `node`, and none on a node that `is_heard`.
    pub(crate) fn players_only_on(&self, node: NodeId, is_heard: impl Fn(NodeId) -> bool) -> Vec<Uuid> {
        let presence = &self.state.lock().presence;
        let is_reachable =
            |player| presence.connections(player).iter().any(|(connection, _)| is_heard(connection.node));
        presence.on(node).map(|(_, _, player)| player.id).filter(|&player| !is_reachable(player)).collect()
    }

    /// The node that runs a match, or last did.
    pub(crate) fn node_of(&self, id: Uuid) -> Option<NodeId> {
        self.state.lock().index.get(id).map(|listing| listing.node)
    }
}

/// Whether the lobby changes as this player comes and goes.
fn shows_in_lobby(index: &Index, player: &Player) -> bool {
    player.bot || index.of(player.id).any(Listing::is_waiting)
}
