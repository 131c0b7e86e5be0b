//! Which matches are live, whose they are, and which of them a seek may join.

use std::collections::{BTreeMap, HashMap};

use angel_protocol::{Clock, Rules, Side, Status, Summary};
use parking_lot::RwLock;
use uuid::Uuid;

use super::handle::Handle;
use super::house;
use crate::store::Terms;

#[derive(Default)]
pub(crate) struct Directory {
    books: RwLock<Books>,
}

#[derive(Default)]
struct Books {
    rooms: HashMap<Uuid, Entry>,
    /// By match number, and so oldest first.
    offers: BTreeMap<i64, Offer>,
    /// Each player's matches with their numbers, oldest first. Most have one, for which a tree would be large.
    by_player: HashMap<Uuid, Vec<(i64, Uuid)>>,
    census: Census,
}

struct Entry {
    handle: Handle,
    number: i64,
    seated: [Option<Uuid>; 2],
    owner: Option<Uuid>,
    invited: Option<Uuid>,
    census: Census,
    /// Until it is, nobody is told of it.
    stored: bool,
}

/// An empty seat that anyone may take.
struct Offer {
    id: Uuid,
    side: Side,
    rules: Rules,
    clock: Clock,
    claimed: bool,
}

/// How many matches there are of each kind.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub(crate) waiting: usize,
    pub(crate) playing: usize,
    /// Those with a house bot, contests aside.
    pub(crate) house: usize,
}

impl Directory {
    /// Holds a place for a match that is about to be stored, unless its id has one. It counts towards the limits
    /// from now on, and a seek, or whoever finds its row before its room has opened, waits at the door.
    pub(super) fn reserve(&self, handle: Handle, number: i64, summary: &Summary, terms: &Terms) -> bool {
        let free = self.room(summary.id).is_none();
        if free {
            self.enter(handle, number, summary, terms, false);
        }
        free
    }

    /// Lists a stored match, or lists it anew once it has started.
    pub(super) fn list(&self, handle: Handle, number: i64, summary: &Summary, terms: &Terms) {
        self.enter(handle, number, summary, terms, true);
    }

    fn enter(&self, handle: Handle, number: i64, summary: &Summary, terms: &Terms, stored: bool) {
        let waiting = summary.status == Status::Waiting;
        let house = summary.contest.is_none() && Side::BOTH.iter().any(|&side| house::bot_in(summary, side).is_some());
        let entry = Entry {
            handle,
            number,
            seated: Side::BOTH.map(|side| summary.players[side].as_ref().map(|player| player.id)),
            owner: terms.owner,
            invited: terms.invited.as_ref().map(|player| player.id),
            census: Census { waiting: waiting.into(), playing: (!waiting).into(), house: house.into() },
            stored,
        };
        let mut books = self.books.write();
        let listed_as = books.rooms.get(&summary.id).map_or(number, |entry| entry.number);
        let claimed = books.offers.get(&listed_as).is_some_and(|offer| offer.claimed);
        books.remove(summary.id);
        if let Some(side) = Side::BOTH.into_iter().find(|&side| summary.players[side].is_none())
            && !summary.private
            && summary.given == 0
            && entry.invited.is_none()
        {
            books
                .offers
                .insert(number, Offer { id: summary.id, side, rules: summary.rules, clock: summary.clock, claimed });
        }
        for player in entry.players() {
            let matches = books.by_player.entry(player).or_default();
            if let Err(place) = matches.binary_search(&(number, summary.id)) {
                matches.insert(place, (number, summary.id));
            }
        }
        books.census = books.census.with(entry.census, usize::saturating_add);
        books.rooms.insert(summary.id, entry);
    }

    pub(super) fn remove(&self, id: Uuid) {
        self.books.write().remove(id);
    }

    pub(crate) fn room(&self, id: Uuid) -> Option<Handle> {
        self.books.read().rooms.get(&id).map(|entry| entry.handle.clone())
    }

    /// The matches that a player sits in, owns or is invited to, oldest first.
    pub(crate) fn involving(&self, player: Uuid) -> Vec<Handle> {
        self.books.read().of(player).filter(|entry| entry.stored).map(|entry| entry.handle.clone()).collect()
    }

    /// The same, with those that are still being stored.
    pub(crate) fn naming(&self, player: Uuid) -> Vec<Handle> {
        self.books.read().of(player).map(|entry| entry.handle.clone()).collect()
    }

    /// The matches that a player sits in, oldest first.
    pub(crate) fn seats_of(&self, player: Uuid) -> Vec<Uuid> {
        let books = self.books.read();
        let seats = books.of(player).filter(|entry| entry.stored && entry.seated.contains(&Some(player)));
        seats.map(|entry| entry.handle.id).collect()
    }

    /// Counts a player's own matches. Challenges from others do not use up anyone's allowance.
    pub(super) fn census_of(&self, player: Uuid) -> Census {
        let books = self.books.read();
        let own = books.of(player).filter(|entry| entry.owner == Some(player) || entry.seated.contains(&Some(player)));
        own.fold(Census::default(), |sum, entry| sum.with(entry.census, usize::saturating_add))
    }

    pub(crate) fn census(&self) -> Census {
        self.books.read().census
    }

    /// Claims the oldest offer that fits a seek, so that other seeks pass it by while the join is being stored.
    pub(super) fn claim(&self, seeker: Uuid, side: Option<Side>, game: (Rules, Clock)) -> Option<Handle> {
        let Books { offers, rooms, .. } = &mut *self.books.write();
        let offer = offers.values_mut().find(|offer| {
            !offer.claimed
                && (offer.rules, offer.clock) == game
                && side.is_none_or(|side| side == offer.side)
                && rooms[&offer.id].owner != Some(seeker)
        })?;
        offer.claimed = true;
        Some(rooms[&offer.id].handle.clone())
    }

    /// Gives back a claim that came to nothing.
    pub(super) fn release(&self, id: Uuid) {
        let Books { offers, rooms, .. } = &mut *self.books.write();
        if let Some(offer) = rooms.get(&id).and_then(|entry| offers.get_mut(&entry.number)) {
            offer.claimed = false;
        }
    }
}

impl Books {
    fn of(&self, player: Uuid) -> impl Iterator<Item = &Entry> {
        self.by_player.get(&player).into_iter().flatten().map(|(_, id)| &self.rooms[id])
    }

    fn remove(&mut self, id: Uuid) {
        let Some(entry) = self.rooms.remove(&id) else { return };
        self.offers.remove(&entry.number);
        self.census = self.census.with(entry.census, usize::saturating_sub);
        for player in entry.players() {
            if let Some(matches) = self.by_player.get_mut(&player) {
                matches.retain(|&(number, _)| number != entry.number);
                if matches.is_empty() {
                    self.by_player.remove(&player);
                }
            }
        }
    }
}

impl Entry {
    fn players(&self) -> impl Iterator<Item = Uuid> {
        self.seated.into_iter().chain([self.owner, self.invited]).flatten()
    }
}

impl Census {
    pub(crate) fn unfinished(self) -> usize {
        self.waiting + self.playing
    }

    fn with(self, other: Census, combine: fn(usize, usize) -> usize) -> Census {
        Census {
            waiting: combine(self.waiting, other.waiting),
            playing: combine(self.playing, other.playing),
            house: combine(self.house, other.house),
        }
    }
}
