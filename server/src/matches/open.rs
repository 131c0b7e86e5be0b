//! How a match comes to be: it reserves a place, is stored, and gets its room.

use std::net::IpAddr;
use std::sync::Arc;

use angel_protocol::{Cell, Clock, Code, Match, Refusal, Rules, Side, Summary};
use uuid::Uuid;

use super::command::Command;
use super::context::{Context, Ports};
use super::driver::Driver;
use super::listing::listing;
use super::mailbox::Mailbox;
use super::{Matches, room};
use crate::caller::Caller;
use crate::fair::Owner;
use crate::limits::Place;
use crate::registry::{Listing, Revision};
use crate::store::Terms;
use crate::time;

/// A match that is yet to be opened.
pub(crate) struct Draft {
    pub(crate) summary: Summary,
    pub(crate) terms: Terms,
    pub(crate) opening: Vec<Cell>,
    /// From before its players were read.
    revision: Revision,
}

impl Draft {
    /// A public match with empty seats, for players who are read after `revision`.
    pub(crate) fn new(rules: Rules, clock: Clock, revision: Revision) -> Draft {
        Draft {
            summary: Summary::new(Uuid::new_v4(), rules, clock, time::date()),
            terms: Terms { seed: rand::random(), ..Terms::default() },
            opening: Vec::new(),
            revision,
        }
    }

    pub(super) fn listing(&self) -> Listing {
        let mut listing = listing(&self.summary, &self.terms, None);
        if !self.opening.is_empty() {
            listing.offer = None;
        }
        listing
    }
}

/// The mailbox of a match that is about to be stored. Whoever finds the match before its room runs waits there.
/// Dropping it gives up the match's place in the registry too.
pub(super) struct Reservation {
    context: Arc<Context>,
    id: Uuid,
    mailbox: Option<Mailbox>,
    pub(super) places: Vec<Place<IpAddr>>,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.mailbox.is_some() {
            self.context.ports.registry.unlist(self.id);
            self.context.mailboxes.remove(self.id);
        }
    }
}

impl Matches {
    /// Opens a match that no player asked for.
    pub(crate) async fn open(&self, draft: Draft, owner: Owner) -> Result<(), Refusal> {
        let reservation = self.reserve_mailbox(&draft)?;
        self.context
            .ports
            .registry
            .reserve(draft.listing(), |load| self.limits.matches.check(load.server.unfinished()))?;
        self.open_reserved(draft, reservation, &Caller::NOBODY, owner).await
    }

    pub(super) fn reserve_mailbox(&self, draft: &Draft) -> Result<Reservation, Refusal> {
        let id = draft.summary.id;
        let mailbox = self.context.mailboxes.open(id).ok_or_else(made_already)?;
        Ok(Reservation { context: self.context.clone(), id, mailbox: Some(mailbox), places: Vec::new() })
    }

    /// Stores a match, gives it a room and tells its players. The wait must not be dropped half-way.
    pub(super) async fn open_reserved(
        &self,
        draft: Draft,
        mut reservation: Reservation,
        caller: &Caller,
        owner: Owner,
    ) -> Result<(), Refusal> {
        let Ports { store, pools, uptime, .. } = &self.context.ports;
        let Draft { summary, terms, opening, revision } = draft;
        let id = summary.id;
        let game = if opening.is_empty() {
            Match::new(summary, &[])?
        } else {
            pools.readers.run(owner, move |_| Match::new(summary, &opening)).await??
        };
        let number = store.add_match(&game, &terms).await?.ok_or_else(made_already)?;
        let mut room = self.context.room(game, terms);
        room.open(room.seat_of(caller.player), uptime.now());
        let renamed = self.renamed_since(&room, revision);
        let mailbox = reservation.mailbox.take().expect("a reservation is used once");
        let mut driver = Driver::new(&self.context, number, room, mailbox);
        driver.places = std::mem::take(&mut reservation.places);
        driver.start(caller);
        for player in renamed {
            self.correct_name(id, player).await;
        }
        Ok(())
    }

    /// The players who may have been renamed after they were read, and before the registry could name the match.
    fn renamed_since(&self, room: &room::Room, revision: Revision) -> Vec<Uuid> {
        let seated = Side::BOTH.into_iter().filter_map(|side| room.game().summary().players[side].as_ref());
        let named = seated.chain(&room.terms().invited).map(|player| player.id);
        named.filter(|&player| self.context.ports.registry.has_changed(player, revision)).collect()
    }

    pub(super) async fn correct_name(&self, id: Uuid, player: Uuid) {
        if let Ok(Some(row)) = self.context.ports.store.player(&player.to_string()).await {
            self.ask_room(id, &Caller::NOBODY, Command::Renamed(Box::new(row.player))).await;
        }
    }
}

fn made_already() -> Refusal {
    Code::WrongStage.because("that match has been made already")
}
