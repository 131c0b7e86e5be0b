//! The players who have a connection.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use angel_protocol::Player;
use uuid::Uuid;

use crate::bus::{ConnectionId, NodeId};
use crate::identity::DeviceId;

/// How long a player whom a new join code has locked out is waited for. It may have to restart a bot.
const LOCKOUT_WAIT: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Presence {
    online: HashMap<Uuid, Online>,
    revision: Revision,
    /// When a player last changed, by the first byte of its id. That bounds the table, and at worst has someone
    /// read a player again for nothing.
    last_changes: HashMap<u8, Revision>,
    /// Those who were online when the join code changed and have not signed in since, and since when each is waited for.
    locked_out: HashMap<Uuid, Option<Instant>>,
}

struct Online {
    player: Player,
    connections: Vec<(ConnectionId, DeviceId)>,
}

/// Counts the changes to players' names, tokens and bans.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct Revision(u64);

impl Presence {
    pub(super) fn add(&mut self, connection: ConnectionId, device: DeviceId, player: &Player) {
        let first = || Online { player: player.clone(), connections: Vec::with_capacity(1) };
        self.online.entry(player.id).or_insert_with(first).connections.push((connection, device));
        self.locked_out.remove(&player.id);
    }

    /// Returns the player, if that was its last connection.
    pub(super) fn remove(&mut self, connection: ConnectionId, player: Uuid) -> Option<Player> {
        let online = self.online.get_mut(&player)?;
        online.connections.retain(|&(other, _)| other != connection);
        if !online.connections.is_empty() {
            return None;
        }
        self.online.remove(&player).map(|online| online.player)
    }

    pub(super) fn lock_out_all(&mut self) {
        self.locked_out.extend(self.online.keys().map(|&player| (player, None)));
    }

    pub(super) fn end_lockout(&mut self) {
        self.locked_out.clear();
    }

    pub(super) fn wait_if_locked_out(&mut self, player: Uuid, now: Instant) -> bool {
        let Some(since) = self.locked_out.get_mut(&player) else { return false };
        now - *since.get_or_insert(now) < LOCKOUT_WAIT
    }

    pub(super) fn note_change(&mut self, player: Uuid) {
        self.revision.0 += 1;
        self.last_changes.insert(player.as_bytes()[0], self.revision);
    }

    pub(super) fn rename(&mut self, player: &Player) {
        self.note_change(player.id);
        if let Some(online) = self.online.get_mut(&player.id) {
            online.player = player.clone();
        }
    }

    pub(super) fn revision(&self) -> Revision {
        self.revision
    }

    pub(super) fn has_changed(&self, player: Uuid, since: Revision) -> bool {
        self.last_changes.get(&player.as_bytes()[0]).is_some_and(|&last| last > since)
    }

    pub(super) fn player(&self, id: Uuid) -> Option<&Player> {
        self.online.get(&id).map(|online| &online.player)
    }

    pub(super) fn connections(&self, player: Uuid) -> &[(ConnectionId, DeviceId)] {
        self.online.get(&player).map_or(&[], |online| &online.connections)
    }

    /// The connections of one node, with their devices and players.
    pub(super) fn on(&self, node: NodeId) -> impl Iterator<Item = (ConnectionId, DeviceId, &Player)> {
        self.online.values().flat_map(move |online| {
            let here = online.connections.iter().filter(move |(connection, _)| connection.node == node);
            here.map(|&(connection, device)| (connection, device, &online.player))
        })
    }

    pub(super) fn count(&self) -> usize {
        self.online.len()
    }

    pub(super) fn bots(&self, most: usize) -> Vec<Player> {
        let players = self.online.values().map(|online| &online.player);
        let mut bots: Vec<&Player> = players.filter(|player| player.bot).collect();
        if bots.len() > most {
            bots.select_nth_unstable_by_key(most, |bot| &bot.name);
            bots.truncate(most);
        }
        bots.sort_by_key(|bot| &bot.name);
        bots.into_iter().cloned().collect()
    }
}
