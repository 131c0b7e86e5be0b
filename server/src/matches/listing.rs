//! What the registry is told of a match.

use angel_protocol::{BySide, Side, Summary};

use crate::registry::{Listing, Offer};
use crate::store::Terms;

/// The listing of a match that is stored under `number`, or is yet to be.
pub(super) fn listing(summary: &Summary, terms: &Terms, number: Option<i64>) -> Listing {
    let is_house = |side| summary.players[side].as_ref().is_some_and(|player| player.house_bot().is_some());
    Listing {
        id: summary.id,
        node: 0,
        number,
        seated: BySide::from_fn(|side| summary.players[side].as_ref().map(|player| player.id)),
        creator: terms.creator,
        invited: terms.invited.as_ref().map(|player| player.id),
        rematch_of: terms.rematch_of,
        house: summary.contest.is_none() && Side::BOTH.into_iter().any(is_house),
        contest: summary.contest.map(|fixture| fixture.id),
        slow: summary.clock.is_slow(),
        paused: false,
        offer: offer(summary, terms).map(Box::new),
    }
}

/// A seek may take the empty seat of a public match that has no opening, no set-up and no invitee.
fn offer(summary: &Summary, terms: &Terms) -> Option<Offer> {
    if summary.private || summary.given > 0 || summary.setup.is_some() || terms.invited.is_some() {
        return None;
    }
    let side = Side::BOTH.into_iter().find(|&side| summary.players[side].is_none())?;
    let expects_creator = terms.lingers || (summary.clock.is_slow() && !terms.seek);
    Some(Offer { creator: terms.creator?, side, rules: summary.rules, clock: summary.clock, expects_creator })
}
