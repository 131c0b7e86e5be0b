//! Who is online, and which matches are unfinished. It is all under one lock, so signing in, reserving a place and
//! claim-or-offer are each one step, on any number of threads.

mod index;
mod listing;
mod presence;
#[cfg(test)]
mod tests;

use angel_protocol::{Player, Refusal};
use parking_lot::Mutex;
use tokio::sync::Notify;
use uuid::Uuid;

use crate::bus::ConnectionId;
use index::Index;
pub(crate) use listing::{Census, Listing, Offer, Wish};
use presence::Presence;
pub(crate) use presence::Revision;

#[derive(Default)]
pub(crate) struct Registry {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    index: Index,
    presence: Presence,
}

/// The matches that a new one would be added to.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub(crate) server: Census,
    /// Those of its owner. Challenges from others do not use up anyone's allowance.
    pub(crate) owner: Census,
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
    /// Holds a place for a match that is about to be stored, if `admit` agrees. It counts from now on.
    pub(crate) fn reserve<T>(
        &self,
        listing: Listing,
        admit: impl FnOnce(Load) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.state.lock().reserve(listing, admit)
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
                state.index.set_claimed(id, true);
                Ok(Pairing::Claimed(id))
            }
            None => state.reserve(own, admit).map(Pairing::Offered),
        }
    }

    /// Gives back a claim that came to nothing.
    pub(crate) fn release(&self, id: Uuid) {
        self.state.lock().index.set_claimed(id, false);
    }

    /// Lists a stored match, or brings its listing up to date.
    pub(crate) fn list(&self, listing: Listing) {
        self.state.lock().index.insert(listing);
        self.changed.notify_one();
    }

    pub(crate) fn unlist(&self, id: Uuid) {
        self.state.lock().index.remove(id);
        self.changed.notify_one();
    }

    pub(crate) fn listing(&self, id: Uuid) -> Option<Listing> {
        self.state.lock().index.get(id).cloned()
    }

    pub(crate) fn is_listed(&self, id: Uuid) -> bool {
        self.state.lock().index.get(id).is_some()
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
        self.state.lock().index.census_of(player)
    }

    /// Take this before reading a player from the store, to learn later whether the reading still holds.
    pub(crate) fn revision(&self) -> Revision {
        self.state.lock().presence.revision()
    }

    /// Whether the player may have been renamed or shut out since `revision`.
    pub(crate) fn has_changed(&self, player: Uuid, revision: Revision) -> bool {
        self.state.lock().presence.has_changed(player, revision)
    }

    /// Gives a connection to a player who was read at `revision`, and returns whether that reading still held.
    ///
    /// `welcome` is given the matches that the player sits in. No match can find the connection before it returns.
    pub(crate) fn sign_in(
        &self,
        connection: ConnectionId,
        player: &Player,
        revision: Revision,
        welcome: impl FnOnce(Vec<Uuid>),
    ) -> bool {
        let mut state = self.state.lock();
        if state.presence.has_changed(player.id, revision) {
            return false;
        }
        let seats = state.index.of(player.id).filter(|listing| listing.is_stored() && listing.seats(player.id));
        welcome(seats.map(|listing| listing.id).collect());
        state.presence.add(connection, player);
        if player.bot {
            self.changed.notify_one();
        }
        true
    }

    /// Returns whether that was the player's last connection.
    pub(crate) fn sign_out(&self, connection: ConnectionId, player: Uuid) -> bool {
        let gone = self.state.lock().presence.remove(connection, player);
        if gone.as_ref().is_some_and(|player| player.bot) {
            self.changed.notify_one();
        }
        gone.is_some()
    }

    /// Notes a player's new name, once it is stored.
    pub(crate) fn rename(&self, player: &Player) {
        self.state.lock().presence.rename(player);
        self.changed.notify_one();
    }

    /// Notes that a player's token has stopped working, and returns the connections that came in by it.
    pub(crate) fn revoke(&self, player: Uuid) -> Vec<ConnectionId> {
        let mut state = self.state.lock();
        state.presence.note_change(player);
        state.presence.connections(player).to_vec()
    }

    /// A connected player, under its present name.
    pub(crate) fn player(&self, id: Uuid) -> Option<Player> {
        self.state.lock().presence.player(id).cloned()
    }

    pub(crate) fn is_online(&self, player: Uuid) -> bool {
        self.state.lock().presence.player(player).is_some()
    }

    pub(crate) fn connections(&self, player: Uuid) -> Vec<ConnectionId> {
        self.state.lock().presence.connections(player).to_vec()
    }

    pub(crate) fn player_count(&self) -> usize {
        self.state.lock().presence.count()
    }

    /// The first `most` connected bots, by name.
    pub(crate) fn bots(&self, most: usize) -> Vec<Player> {
        self.state.lock().presence.bots(most)
    }

    /// Waits until something that the lobby shows may have changed since the last call.
    pub(crate) async fn changed(&self) {
        self.changed.notified().await;
    }
}

impl State {
    fn reserve<T>(&mut self, listing: Listing, admit: impl FnOnce(Load) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let owner = listing.owner.map(|owner| self.index.census_of(owner)).unwrap_or_default();
        let admitted = admit(Load { server: self.index.census(), owner })?;
        self.index.insert(listing);
        Ok(admitted)
    }

    /// An offer whose maker has left is passed by. Only a seek whose maker is still expected back after a restart
    /// will do instead, since two seeks that fit would otherwise both wait.
    fn offer_for(&self, wish: &Wish) -> Option<Uuid> {
        let mut expected = None;
        for (id, offer) in self.index.offers_for(wish) {
            if self.presence.player(offer.maker).is_some() {
                return Some(id);
            }
            if offer.expects_maker {
                expected.get_or_insert(id);
            }
        }
        expected
    }
}
