//! The match that a leg is to be.

use angel_bots::{draw, random_opening};
use angel_protocol::api::{Contest, ContestInfo, Pairing, Scoring};
use angel_protocol::{Cell, Fixture, Refusal, Side};
use uuid::Uuid;

use super::Contests;
use crate::fair::Owner;
use crate::matches::Draft;
use crate::registry::Revision;
use crate::store::{self, StoreError};

/// When it has this many, it forgets them all. Any can be worked out again.
const MAX_OPENINGS: usize = 1024;

impl Contests {
    /// The next leg of a pairing that has one, between players who were read after `revision`.
    pub(super) async fn next_leg(
        &self,
        contest: &Contest,
        pairing: &Pairing,
        revision: Revision,
    ) -> Result<Draft, Refusal> {
        let info = &contest.info;
        let opening = self.opening(info, pairing).await?;
        let mut draft = Draft::new(info.rules, info.clock, revision);
        let seats = pairing.seats(pairing.legs.len()).expect("a pairing that is due has a leg to play");
        for side in Side::BOTH {
            draft.summary.players[side] = contest.entrant(seats[side]).map(|entrant| entrant.players[side].clone());
        }
        draft.summary.contest =
            Some(Fixture::new(info.id, pairing.round, pairing.number, pairing.legs.len() as u32 + 1));
        draft.terms.seed = draw::seed(info, pairing.round, pairing.number);
        draft.terms.wait_ms = Some(info.wait_ms);
        draft.opening = opening;
        Ok(draft)
    }

    /// A second leg repeats what the first has stored, since another version of the server may draw another opening.
    async fn opening(&self, info: &ContestInfo, pairing: &Pairing) -> Result<Vec<Cell>, Refusal> {
        if info.opening == 0 {
            return Ok(Vec::new());
        }
        if let Some(first) = pairing.legs.first() {
            match self.stored_opening(first.id).await {
                // One damaged match must not hold up the whole contest.
                Err(error @ StoreError::Damaged { .. }) => tracing::error!("{error}"),
                stored => return Ok(stored?),
            }
        }
        self.draw_opening(info, pairing.round, pairing.number).await
    }

    async fn stored_opening(&self, id: Uuid) -> store::Result<Vec<Cell>> {
        let row = self.store.find_match(id).await?.ok_or(StoreError::Deleted(id))?;
        let plies = self.store.plies(&row, 0..row.summary.given).await?;
        Ok(plies.into_iter().map(|ply| ply.at).collect())
    }

    async fn draw_opening(&self, info: &ContestInfo, round: u32, number: u32) -> Result<Vec<Cell>, Refusal> {
        if info.scoring == Scoring::Length {
            return Ok(random_opening(&info.rules, info.opening, draw::seed(info, round, number)));
        }
        let key = (info.id, round);
        if let Some(known) = self.openings.lock().get(&key) {
            return Ok(known.clone());
        }
        let info = info.clone();
        let opening = self.pool.run(Owner::Contest(info.id), move |_| draw::opening(&info, round)).await?;
        let mut openings = self.openings.lock();
        if openings.len() == MAX_OPENINGS {
            openings.clear();
        }
        openings.insert(key, opening.clone());
        Ok(opening)
    }
}
