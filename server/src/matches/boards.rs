//! One board at a time: no contest seats a player who is playing in another.

use angel_protocol::Refusal;
use angel_protocol::api::ContestInfo;
use futures_util::future::join_all;
use tokio::sync::MutexGuard;
use uuid::Uuid;

use super::{Draft, Matches};
use crate::fair::Owner;
use crate::identity::lock_key;
use crate::registry::Listing;
use crate::store::Lock;

/// The turn to seat players for a contest. While it is held, no other contest on any node seats anyone.
pub(crate) struct Boards<'a> {
    matches: &'a Matches,
    _everywhere: Lock,
    _here: MutexGuard<'a, ()>,
}

impl Matches {
    pub(crate) async fn boards(&self) -> Result<Boards<'_>, Refusal> {
        let here = self.seating.lock().await;
        let everywhere = self.context.ports.store.lock(lock_key("boards")).await?;
        self.context.ports.bus.peers.sync().await;
        Ok(Boards { matches: self, _everywhere: everywhere, _here: here })
    }

    /// Whether a contest must wait for a player, who is at the board of another. It never waits for a house bot, nor
    /// for a paused match, nor where either clock is slow.
    pub(crate) fn is_busy(&self, player: Uuid, contest: &ContestInfo) -> bool {
        if contest.clock.is_slow() || self.house_players.contains(player) {
            return false;
        }
        let is_elsewhere = |listing: &Listing| listing.contest.is_some_and(|other| other != contest.id);
        let keeps_busy = |listing: &Listing| is_elsewhere(listing) && !listing.paused && !listing.slow;
        !self.context.ports.registry.matches_of(player, keeps_busy).is_empty()
    }
}

impl Boards<'_> {
    /// [`Matches::is_busy`], and a player who is not stays so.
    pub(crate) fn is_busy(&self, player: Uuid, contest: &ContestInfo) -> bool {
        self.matches.is_busy(player, contest)
    }

    /// Opens matches together, so that they share a commit.
    pub(crate) async fn open(self, drafts: Vec<Draft>, owner: Owner) -> Result<(), Refusal> {
        join_all(drafts.into_iter().map(|draft| self.matches.open(draft, owner))).await.into_iter().collect()
    }
}
