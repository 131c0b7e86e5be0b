//! The listings, by id, by player and as offers.

use std::collections::BTreeMap;

use ahash::HashMap;
use uuid::Uuid;

use super::{Census, Listing, Offer, Wish};
use crate::bus::NodeId;

#[derive(Default)]
pub(super) struct Index {
    listings: HashMap<Uuid, Listing>,
    offers: BTreeMap<Age, Offer>,
    /// The offers that a seek is joining, each with that seek's key.
    claimed: HashMap<Uuid, Option<Uuid>>,
    /// In order. Most players have one match, for which a tree would be large.
    by_player: HashMap<Uuid, Vec<Age>>,
    census: Census,
}

/// Sorts matches oldest first. Those that are not stored yet come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Age {
    number: i64,
    id: Uuid,
}

impl Age {
    fn of(listing: &Listing) -> Age {
        Age { number: listing.number.unwrap_or(i64::MAX), id: listing.id }
    }
}

impl Index {
    /// Adds a listing, in place of any of the same match. A claim on it stands.
    pub(super) fn insert(&mut self, listing: Listing) {
        let claim = self.claimed.remove(&listing.id);
        self.remove(listing.id);
        let age = Age::of(&listing);
        if let Some(offer) = &listing.offer {
            self.offers.insert(age, Offer::clone(offer));
        }
        for player in listing.players() {
            let matches = self.by_player.entry(player).or_default();
            if let Err(index) = matches.binary_search(&age) {
                matches.insert(index, age);
            }
        }
        self.census.add(&listing);
        self.listings.insert(age.id, listing);
        if let Some(key) = claim {
            self.claim(age.id, key);
        }
    }

    pub(super) fn remove(&mut self, id: Uuid) {
        let Some(listing) = self.listings.remove(&id) else { return };
        self.offers.remove(&Age::of(&listing));
        self.claimed.remove(&id);
        self.census.subtract(&listing);
        for player in listing.players() {
            let Some(matches) = self.by_player.get_mut(&player) else { continue };
            matches.retain(|age| age.id != id);
            if matches.is_empty() {
                self.by_player.remove(&player);
            }
        }
    }

    pub(super) fn claim(&mut self, id: Uuid, key: Option<Uuid>) {
        if self.get(id).is_some_and(|listing| listing.offer.is_some()) {
            self.claimed.insert(id, key);
        }
    }

    pub(super) fn claimed_with(&self, key: Uuid) -> Option<Uuid> {
        self.claimed.iter().find(|&(_, &claimant)| claimant == Some(key)).map(|(&id, _)| id)
    }

    pub(super) fn release(&mut self, id: Uuid) {
        self.claimed.remove(&id);
    }

    pub(super) fn release_all(&mut self) {
        self.claimed.clear();
    }

    pub(super) fn on(&self, node: NodeId) -> impl Iterator<Item = &Listing> {
        self.listings.values().filter(move |listing| listing.node == node)
    }

    pub(super) fn get(&self, id: Uuid) -> Option<&Listing> {
        self.listings.get(&id)
    }

    /// The matches that name a player, oldest first.
    pub(super) fn of(&self, player: Uuid) -> impl Iterator<Item = &Listing> {
        self.by_player.get(&player).into_iter().flatten().map(|age| &self.listings[&age.id])
    }

    /// The unclaimed offers that fit, oldest first.
    pub(super) fn offers_for(&self, wish: &Wish) -> impl Iterator<Item = (Uuid, &Offer)> {
        let offers = self.offers.iter().map(|(age, offer)| (age.id, offer));
        offers.filter(|(id, offer)| offer.fits(wish) && !self.claimed.contains_key(id))
    }

    pub(super) fn census(&self) -> Census {
        self.census
    }

    /// Counts the matches that a player owns or sits in.
    pub(super) fn census_of(&self, player: Uuid) -> Census {
        let mut census = Census::default();
        for listing in self.of(player).filter(|listing| listing.creator == Some(player) || listing.seats(player)) {
            census.add(listing);
        }
        census
    }
}
