//! Who is online, and which matches are unfinished. It is all under one lock, so signing in, reserving a place and
//! claim-or-offer are each one step, on any number of threads. Each node of a cluster holds a [`replica`].

mod index;
mod listing;
mod presence;
mod replica;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use angel_protocol::{Player, Refusal};
use parking_lot::Mutex;
use tokio::sync::Notify;
use uuid::Uuid;

use crate::bus::{Bus, Closing, ConnectionId};
use crate::identity::DeviceId;
use index::Index;
pub(crate) use listing::{Census, Listing, Offer, Wish};
use presence::Presence;
pub(crate) use presence::Revision;
pub(crate) use replica::Change;

pub(crate) struct Registry {
    bus: Arc<Bus>,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    index: Index,
    presence: Presence,
    /// A player for each join that this node has under way.
    joining: Vec<Uuid>,
}

/// Counts as one of its player's matches until it is dropped.
pub(crate) struct PendingSeat<'a> {
    registry: &'a Registry,
    player: Uuid,
}

impl Drop for PendingSeat<'_> {
    fn drop(&mut self) {
        let joining = &mut self.registry.state.lock().joining;
        let index = joining.iter().position(|&player| player == self.player).expect("it was noted");
        joining.swap_remove(index);
    }
}

/// The matches that a new one would be added to.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub(crate) server: Census,
    /// Those of its creator. Challenges from others do not use up anyone's allowance.
    pub(crate) creator: Census,
}

/// What a seek comes to.
#[derive(Debug, PartialEq)]
pub(crate) enum Pairing<T> {
    /// It is to join this match, which other seeks now pass by.
    Claimed(Uuid),
    /// Nothing fits, so its own match has a place. This holds what admitting it gave.
    Offered(T),
}

impl Registry {
    pub(crate) fn new(bus: Arc<Bus>) -> Registry {
        Registry { bus, state: Mutex::default(), changed: Notify::new() }
    }

    /// Holds a place for a match that is about to be stored, if `admit` agrees. It counts from now on.
    pub(crate) fn reserve<T>(
        &self,
        listing: Listing,
        admit: impl FnOnce(Load) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.reserve_in(&mut self.state.lock(), listing, admit)
    }

    fn reserve_in<T>(
        &self,
        state: &mut State,
        listing: Listing,
        admit: impl FnOnce(Load) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let creator = listing.creator.map(|creator| state.census_of(creator)).unwrap_or_default();
        let admitted = admit(Load { server: state.index.census(), creator })?;
        self.commit(state, Change::Listed(listing));
        Ok(admitted)
    }

    /// Claims the oldest offer that fits a wish, or else reserves the seeker's own. So two seeks that fit each other
    /// never both find nothing.
    pub(crate) fn claim_or_offer<T>(
        &self,
        wish: &Wish,
        own: Listing,
        admit: impl FnOnce(Load) -> Result<T, Refusal>,
    ) -> Result<Pairing<T>, Refusal> {
        let mut state = self.state.lock();
        match state.offer_for(wish) {
            Some(id) => {
                self.commit(&mut state, Change::Claimed(id, wish.key));
                Ok(Pairing::Claimed(id))
            }
            None => self.reserve_in(&mut state, own, admit).map(Pairing::Offered),
        }
    }

    /// The offer that a seek with this key is joining.
    pub(crate) fn claimed_with(&self, key: Uuid) -> Option<Uuid> {
        self.state.lock().index.claimed_with(key)
    }

    /// Gives back a claim that came to nothing.
    pub(crate) fn release(&self, id: Uuid) {
        self.commit(&mut self.state.lock(), Change::Released(id));
    }

    /// Lists a stored match, or brings its listing up to date.
    pub(crate) fn list(&self, listing: Listing) {
        self.commit(&mut self.state.lock(), Change::Listed(listing));
    }

    /// Lists a match that this node has resumed, whichever node ran it before.
    pub(crate) fn adopt(&self, listing: Listing) {
        self.commit(&mut self.state.lock(), Change::Adopted(listing));
    }

    pub(crate) fn unlist(&self, id: Uuid) {
        self.commit(&mut self.state.lock(), Change::Unlisted(id));
    }

    pub(crate) fn listing(&self, id: Uuid) -> Option<Listing> {
        self.state.lock().index.get(id).cloned()
    }

    pub(crate) fn is_listed(&self, id: Uuid) -> bool {
        self.state.lock().index.get(id).is_some()
    }

    pub(crate) fn is_seated(&self, id: Uuid, player: Uuid) -> bool {
        self.state.lock().index.get(id).is_some_and(|listing| listing.seats(player))
    }

    /// Holds a place for a seat that a player is about to take, if `admit` agrees with how many matches it has.
    pub(crate) fn reserve_seat(
        &self,
        player: Uuid,
        admit: impl FnOnce(usize) -> Result<(), Refusal>,
    ) -> Result<PendingSeat<'_>, Refusal> {
        let mut state = self.state.lock();
        admit(state.census_of(player).unfinished())?;
        state.joining.push(player);
        Ok(PendingSeat { registry: self, player })
    }

    /// Of the matches that a player sits in, owns or is invited to, those that are `wanted`, oldest first.
    pub(crate) fn matches_of(&self, player: Uuid, wanted: impl Fn(&Listing) -> bool) -> Vec<Uuid> {
        let state = self.state.lock();
        state.index.of(player).filter(|listing| wanted(listing)).map(|listing| listing.id).collect()
    }

    pub(crate) fn census(&self) -> Census {
        self.state.lock().index.census()
    }

    pub(crate) fn census_of(&self, player: Uuid) -> Census {
        self.state.lock().census_of(player)
    }

    /// Take this before reading a player from the store, to learn later whether the reading still holds.
    pub(crate) fn revision(&self) -> Revision {
        self.state.lock().presence.revision()
    }

    /// Whether the player may have been renamed or shut out since `revision`.
    pub(crate) fn has_changed(&self, player: Uuid, revision: Revision) -> bool {
        self.state.lock().presence.has_changed(player, revision)
    }

    /// Gives a connection to a player who was read at `revision`, and returns the stored matches that name the
    /// player. It gives `None` if that reading no longer holds.
    ///
    /// `welcome` is given the matches that the player sits in. No match can find the connection before it returns.
    pub(crate) fn sign_in(
        &self,
        connection: ConnectionId,
        device: DeviceId,
        player: &Player,
        revision: Revision,
        welcome: impl FnOnce(Vec<Uuid>),
    ) -> Option<Vec<Uuid>> {
        let mut state = self.state.lock();
        if state.presence.has_changed(player.id, revision) {
            return None;
        }
        let stored = || state.index.of(player.id).filter(|listing| listing.is_stored());
        let named = stored().map(|listing| listing.id).collect();
        welcome(stored().filter(|listing| listing.seats(player.id)).map(|listing| listing.id).collect());
        self.commit(&mut state, Change::SignedIn(connection, device, player.clone()));
        Some(named)
    }

    /// Returns whether that was the player's last connection.
    pub(crate) fn sign_out(&self, connection: ConnectionId, player: Uuid) -> bool {
        let mut state = self.state.lock();
        self.commit(&mut state, Change::SignedOut(connection, player));
        state.presence.player(player).is_none()
    }

    /// Notes a player's new name, once it is stored.
    pub(crate) fn rename(&self, player: &Player) {
        self.commit(&mut self.state.lock(), Change::Renamed(player.clone()));
    }

    /// Notes that all of a player's tokens have stopped working, and closes its connections.
    pub(crate) fn revoke(&self, player: Uuid, closing: Closing) {
        self.commit(&mut self.state.lock(), Change::Revoked(player, closing));
    }

    /// Likewise for one token, and the connections that came in by it.
    pub(crate) fn end_device(&self, player: Uuid, device: DeviceId) {
        self.commit(&mut self.state.lock(), Change::DeviceEnded(player, device));
    }

    /// A connected player, under its present name.
    pub(crate) fn player(&self, id: Uuid) -> Option<Player> {
        self.state.lock().presence.player(id).cloned()
    }

    pub(crate) fn is_online(&self, player: Uuid) -> bool {
        self.state.lock().presence.player(player).is_some()
    }

    pub(crate) fn connections(&self, player: Uuid) -> Vec<ConnectionId> {
        self.state.lock().presence.connections(player).iter().map(|&(connection, _)| connection).collect()
    }

    /// This node's connections whose players are at a board, each with those matches. A slow clock keeps nobody there.
    pub(crate) fn connections_in_play(&self) -> HashMap<ConnectionId, Vec<Uuid>> {
        let state = self.state.lock();
        let mut in_play = HashMap::<_, Vec<_>>::new();
        for (connection, _, player) in state.presence.on(self.bus.peers.node()) {
            for listing in state.index.of(player.id) {
                if listing.seats(player.id) && !listing.is_waiting() && !listing.slow {
                    in_play.entry(connection).or_default().push(listing.id);
                }
            }
        }
        in_play
    }

    /// Notes that everyone who is online, on any node, needs a new join code to sign in again.
    pub(crate) fn lock_out_all(&self) {
        self.state.lock().presence.lock_out_all();
    }

    /// Notes that nobody needs a join code any more.
    pub(crate) fn end_lockout(&self) {
        self.state.lock().presence.end_lockout();
    }

    /// Whether to wait for a player who has yet to come in by a new join code. The wait begins with the first call, and
    /// lasts five minutes at most.
    pub(crate) fn wait_if_locked_out(&self, player: Uuid, now: Instant) -> bool {
        self.state.lock().presence.wait_if_locked_out(player, now)
    }

    pub(crate) fn player_count(&self) -> usize {
        self.state.lock().presence.count()
    }

    /// The first `most` connected bots, by name.
    pub(crate) fn bots(&self, most: usize) -> Vec<Player> {
        self.state.lock().presence.bots(most)
    }

    /// Notes that ended matches have been deleted, which the lobby may have shown.
    pub(crate) fn note_deletion(&self) {
        self.commit(&mut self.state.lock(), Change::Deleted);
    }

    /// Waits until something that the lobby shows may have changed since the last call.
    pub(crate) async fn changed(&self) {
        self.changed.notified().await;
    }
}

impl State {
    fn census_of(&self, player: Uuid) -> Census {
        let mut census = self.index.census_of(player);
        census.playing += self.joining.iter().filter(|&&joiner| joiner == player).count();
        census
    }

    /// An offer whose creator has left is passed by. Only one whose creator is expected back will do instead,
    /// since two seeks that fit would otherwise both wait.
    fn offer_for(&self, wish: &Wish) -> Option<Uuid> {
        let mut expected = None;
        for (id, offer) in self.index.offers_for(wish) {
            if self.presence.player(offer.creator).is_some() {
                return Some(id);
            }
            if offer.expects_creator {
                expected.get_or_insert(id);
            }
        }
        expected
    }
}
