//! What is known of an unfinished match outside its room.

use angel_protocol::{BySide, Clock, Rules, Side};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::bus::NodeId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub(crate) id: Uuid,
    /// The node that runs it. The registry fills this in.
    #[serde(skip)]
    pub(crate) node: NodeId,
    /// Its key in the store. While it has none, it holds a place, and nobody is told of it.
    pub(crate) number: Option<i64>,
    pub(crate) seated: BySide<Option<Uuid>>,
    pub(crate) creator: Option<Uuid>,
    pub(crate) invited: Option<Uuid>,
    pub(crate) rematch_of: Option<Uuid>,
    /// Whether it has a house bot, contests aside.
    pub(crate) house: bool,
    #[serde(default)]
    pub(crate) contest: Option<Uuid>,
    /// Whether its players need not be there at the same time.
    #[serde(default)]
    pub(crate) slow: bool,
    pub(crate) paused: bool,
    pub(crate) offer: Option<Box<Offer>>,
}

/// An empty seat that a seek may take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) creator: Uuid,
    pub(crate) side: Side,
    pub(crate) rules: Rules,
    pub(crate) clock: Clock,
    /// Whether it may be taken while its creator is away: its clock is slow, or it is a seek that gives grace.
    pub(crate) expects_creator: bool,
}

/// What a seek asks for.
pub(crate) struct Wish {
    pub(crate) seeker: Uuid,
    /// Stands for its key, if it may be repeated.
    pub(crate) key: Option<Uuid>,
    pub(crate) side: Option<Side>,
    pub(crate) rules: Rules,
    pub(crate) clock: Clock,
}

/// How many matches there are of each kind.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub(crate) waiting: usize,
    pub(crate) playing: usize,
    /// Those with a house bot, contests aside.
    pub(crate) house: usize,
}

impl Listing {
    pub(crate) fn is_stored(&self) -> bool {
        self.number.is_some()
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.seated.angel.is_none() || self.seated.devil.is_none()
    }

    pub(crate) fn seats(&self, player: Uuid) -> bool {
        self.seated.angel == Some(player) || self.seated.devil == Some(player)
    }

    /// Those who sit in it, own it or are invited to it. One may come twice.
    pub(crate) fn players(&self) -> impl Iterator<Item = Uuid> + use<> {
        [self.seated.angel, self.seated.devil, self.creator, self.invited].into_iter().flatten()
    }
}

impl Offer {
    pub(super) fn fits(&self, wish: &Wish) -> bool {
        let side_fits = wish.side.is_none_or(|side| side == self.side);
        side_fits && self.creator != wish.seeker && self.rules == wish.rules && self.clock == wish.clock
    }
}

impl Census {
    pub(crate) fn unfinished(self) -> usize {
        self.waiting + self.playing
    }

    pub(super) fn add(&mut self, listing: &Listing) {
        self.waiting += usize::from(listing.is_waiting());
        self.playing += usize::from(!listing.is_waiting());
        self.house += usize::from(listing.house);
    }

    pub(super) fn subtract(&mut self, listing: &Listing) {
        self.waiting -= usize::from(listing.is_waiting());
        self.playing -= usize::from(!listing.is_waiting());
        self.house -= usize::from(listing.house);
    }
}
