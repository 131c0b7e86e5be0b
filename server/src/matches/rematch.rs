//! What `rematch` means: the first player to ask makes a challenge, and the second accepts it.

use angel_protocol::request::{Create, Opening, Opponent};
use angel_protocol::{Code, Refusal, Status};
use uuid::Uuid;

use super::context::Ports;
use super::{Matches, Requester, seat_and_opponent};
use crate::fair::Owner;
use crate::identity::lock_key;
use crate::registry::Listing;

impl Matches {
    pub(crate) async fn rematch(&self, requester: &Requester<'_>, id: Uuid) -> Result<(), Refusal> {
        let Ports { store, bus, registry, .. } = &self.context.ports;
        let player = requester.player.id;
        let row = self.context.find(id, Owner::Address(requester.address)).await?;
        let (side, opponent) = seat_and_opponent(&row.summary, player)?;
        if row.summary.status != Status::Ended {
            return Err(Code::WrongStage.because("the match is not over yet"));
        }

        // The two players take turns, on this node and across nodes, and each finds what the other did.
        let _turn = self.keyed_turns.acquire(Owner::Player(player.min(opponent.id)), 1).await;
        let _lock = store.lock(lock_key(&format!("rematch {id}"))).await?;
        bus.peers.sync().await;
        let is_rematch = |listing: &Listing| listing.rematch_of == Some(id);
        if let Some(&offered) = registry.matches_of(player, is_rematch).first() {
            return self.join(requester, offered).await;
        }

        let mut create = Create::default();
        create.side = side.other().into();
        create.clock = Some(row.summary.clock);
        create.opponent = Some(Opponent::Player { player: opponent.id.to_string() });
        // This brings the rules, the set-up and the privacy too.
        create.opening = Some(Opening::From { id, ply: row.summary.given });
        let mut draft = self.draft(requester, create).await?;
        draft.terms.creator = Some(player);
        draft.terms.rematch_of = Some(id);
        self.open_for(requester, draft).await?;
        bus.peers.sync().await;
        Ok(())
    }
}
