//! What the director does in a ladder: it tallies the pairings that are over, draws new ones, and begins their legs.

use angel_protocol::Refusal;
use angel_protocol::api::{Contest, ContestStage, Entrant, Pairing};
use uuid::Uuid;

use super::state::Ladder;
use crate::contests::Contests;
use crate::registry::Revision;
use crate::time;

impl Contests {
    /// Each step works from the same reading, and asks for another look if it has changed anything.
    pub(in crate::contests) async fn advance_ladder(
        &self,
        contest: Contest,
        revision: Revision,
        patient: bool,
    ) -> Result<(), Refusal> {
        let ladder = self.ladder(contest).await?;
        let contest = &ladder.contest;
        if !ladder.rows.is_fitted {
            self.tallied.notify_one();
        }
        self.close_pairings(&ladder, false).await?;
        if contest.info.stage != ContestStage::Running {
            return Ok(());
        }
        self.resume_matches(contest).await?;
        let offline = self.offline(contest);
        let is_available = |entrant: &&Entrant| {
            let is_elsewhere = self.matches.is_busy(entrant.players.angel.id, &contest.info);
            entrant.withdrawn_at.is_none() && !offline.contains(&entrant.number) && !is_elsewhere
        };
        let available: Vec<&Entrant> = contest.entrants.iter().filter(is_available).collect();
        let drawn = ladder.draw(&available, time::date());
        if !drawn.is_empty() {
            self.store.open_pairings(contest.info.id, ladder.last_drawn(), drawn, time::date()).await?;
            self.touch(contest.info.id);
        }
        let is_held = |pairing: &Pairing| patient && pairing.entrants().any(|entrant| offline.contains(&entrant));
        let ready = ladder.between_legs().filter(|pairing| !is_held(pairing)).collect();
        self.begin_legs(contest, ready, revision).await?;
        Ok(())
    }

    /// Tallies what has been decided, and drops the other pairings. Their matches must have been aborted.
    pub(in crate::contests) async fn end_ladder(&self, id: Uuid) -> Result<(), Refusal> {
        let ladder = self.ladder(self.load(id).await?).await?;
        self.close_pairings(&ladder, true).await
    }

    async fn close_pairings(&self, ladder: &Ladder, is_end: bool) -> Result<(), Refusal> {
        let (id, closed) = (ladder.contest.info.id, ladder.closed(is_end, time::date()));
        if !closed.is_empty() {
            self.store.close_pairings(id, closed).await?;
            self.touch(id);
        }
        Ok(())
    }
}
