//! Matches across nodes: commands that come from others, and what follows when a node falls silent or is gone.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use angel_protocol::{Action, Code, Status};
use uuid::Uuid;

use super::Matches;
use super::command::Command;
use super::context::Ports;
use super::mailbox::{Letter, Mail, Reply};
use super::relay::{Relayed, ReturnAddress};
use crate::bus::{NodeId, Topic};
use crate::caller::Caller;

impl Matches {
    /// Takes a packet that another node sent when its own uptime was `sent_at`.
    pub(crate) fn take_relayed(&self, from: NodeId, relayed: Relayed, sent_at: Duration) {
        let Ports { bus, uptime, stop, .. } = &self.context.ports;
        match relayed {
            Relayed::Command { id, serial, caller, command, arrived } => {
                // The mover is not charged for how long the other node held the move.
                let arrived = uptime.get().saturating_sub(sent_at.saturating_sub(arrived));
                let back = ReturnAddress { bus: bus.clone(), stop: stop.clone(), node: from, id, serial, result: None };
                let letter = Letter { caller, command, arrived, reply: back.into_reply() };
                // The sender bounds what it has outstanding. A letter that is not taken says so as it is dropped.
                let _ = self.context.mailboxes.post(id, Box::new(letter), usize::MAX);
            }
            Relayed::Result { id, serial, result } => {
                let Some(letter) = self.context.relay.take(id, serial) else { return };
                match result {
                    Some(result) => letter.reply.send(result, &letter.caller, id, bus),
                    None => self.context.answer_without_room(id, *letter),
                }
            }
        }
    }

    /// Once a match runs on another node than before, or has ended unheard, has this node's connections shown it
    /// anew, and sends again what they had asked of it. `players` are those whom it names.
    pub(crate) fn resynchronise(&self, id: Uuid, players: impl IntoIterator<Item = Uuid>) {
        let Ports { bus, registry, uptime, metrics, .. } = &self.context.ports;
        let unanswered = self.context.relay.take_all(id);
        let mut listeners = BTreeMap::new();
        for (connection, _) in bus.take_subscribers(Topic::Match(id)) {
            listeners.insert(connection, (None, Command::Rejoin { was_subscribed: true }));
        }
        for player in players {
            for connection in registry.connections(player).into_iter().filter(|it| bus.is_here(it.node)) {
                let listener = listeners.entry(connection).or_insert((None, Command::Rejoin { was_subscribed: false }));
                listener.0 = Some(player);
            }
        }
        for (connection, (player, command)) in listeners {
            metrics.resynchronisations.inc();
            let caller = Caller { connection: Some(connection), player, re: None };
            self.context.deliver(id, Box::new(Letter { caller, command, arrived: uptime.get(), reply: Reply::Caller }));
        }
        for letter in unanswered {
            // It is the one command that would do its work twice.
            if let Command::Host(Action::AddTime { .. }) = letter.command {
                let doubt = Code::Unavailable.because("the match's node was lost; see whether the time was added");
                letter.reply.send(Err(doubt), &letter.caller, id, bus);
            } else {
                self.context.deliver(id, letter);
            }
        }
    }

    /// Forgets a node that is gone, and returns the matches that this node still waits to hear of from it.
    pub(crate) fn forget_node(&self, node: NodeId) -> HashSet<Uuid> {
        let Ports { bus, registry, .. } = &self.context.ports;
        let mut orphans = HashSet::from_iter(registry.forget_node(node));
        orphans.extend(self.context.relay.sent_to(node));
        for topic in bus.forget_node(node) {
            if let Topic::Match(id) = topic {
                orphans.insert(id);
            }
        }
        orphans
    }

    /// Looks into an orphan of `node` that no other node has listed, and returns whether it is settled. One that ended
    /// just before its node did, or that is damaged, is never adopted.
    pub(crate) async fn settle_orphan(&self, id: Uuid, node: NodeId) -> bool {
        let players = match self.context.reload(id).await {
            Ok(Some((row, _))) if row.summary.status == Status::Ended => {
                let seated = [row.summary.players.angel, row.summary.players.devil, row.terms.invited];
                seated.into_iter().flatten().map(|player| player.id).collect()
            }
            Ok(None) => Vec::new(),
            Err(refusal) if refusal.code == Code::Damaged => Vec::new(),
            Ok(Some(_)) | Err(_) => return false,
        };
        self.context.ports.registry.drop_orphan(id, node);
        self.resynchronise(id, players);
        true
    }

    /// Gives players whose node has been silent since the uptime `since` the same grace as after a restart.
    pub(crate) fn wait_for(&self, players: &[Uuid], since: Duration) {
        self.notify_rooms_of(players, |player| Mail::Unreachable { player, since_ms: since.as_millis() as u64 });
    }

    /// Ends that grace.
    pub(crate) fn stop_waiting_for(&self, players: &[Uuid]) {
        self.notify_rooms_of(players, |player| Mail::Reachable { player });
    }

    fn notify_rooms_of(&self, players: &[Uuid], mail: impl Fn(Uuid) -> Mail) {
        for &player in players {
            for id in self.context.ports.registry.matches_of(player, |listing| listing.seats(player)) {
                self.context.mailboxes.notify(id, mail(player));
            }
        }
    }
}
