//! Ladders: contests that pair whoever is online, and rate them, until the host ends them.
//!
//! Each result is added to a tally for its pair of versions, and the ratings are fitted to the tallies. So nothing here
//! grows with the matches played, or needs them once they are tallied.
//!
//! [`state`], [`matchmaking`], [`ratings`] and [`standings`] decide, with no I/O. [`director`] pairs and tallies,
//! [`rater`] keeps the ratings up to date, and [`actions`] is what only a ladder can be asked.

mod actions;
mod cholesky;
mod director;
mod fit;
mod matchmaking;
mod rater;
mod ratings;
mod standings;
mod state;
#[cfg(test)]
mod tests;

use angel_protocol::Refusal;
use angel_protocol::api::{Contest, ContestStage, NewContest};

use super::{Contests, View};
use crate::fair::Owner;
use state::Ladder;

const DEFAULT_REST_MS: u32 = 60_000;

/// Fills in what the host's wish for a ladder leaves open.
pub(super) fn complete(new: &mut NewContest) {
    new.rest_ms.get_or_insert(DEFAULT_REST_MS);
    // From the empty board, two programs would play the same game again and again.
    if new.opening == 0 {
        new.opening = (new.rules.unwrap_or_default().rounds / 2).clamp(2, 8);
    }
}

impl Contests {
    pub(super) async fn show_ladder(&self, contest: Contest, viewer: Owner) -> Result<View, Refusal> {
        let (id, store) = (contest.info.id, self.store.background(viewer));
        let mut rows = store.ladder(id).await?;
        // Final standings may be taken away at once, so they wait for the last fit.
        if contest.info.stage == ContestStage::Ended && !rows.is_fitted {
            self.refit(id).await?;
            rows = store.ladder(id).await?;
        }
        let offline = self.offline(&contest);
        self.pool.run(viewer, move |_| View::of(standings::of(Ladder::new(contest, rows), &offline))).await
    }

    async fn ladder(&self, contest: Contest) -> Result<Ladder, Refusal> {
        let rows = self.store.ladder(contest.info.id).await?;
        Ok(Ladder::new(contest, rows))
    }
}
