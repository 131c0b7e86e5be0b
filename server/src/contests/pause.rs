//! Pausing a contest. It remembers which matches it paused, so that resuming it leaves alone those that the host had
//! paused one by one.

use angel_protocol::api::{Contest, ContestStage};
use angel_protocol::{Action, Refusal};

use super::{Contests, live_legs};

impl Contests {
    pub(super) async fn pause(&self, contest: &Contest) -> Result<(), Refusal> {
        // This brings the registry up to date with what other nodes have paused.
        let _boards = self.matches.boards().await?;
        let mut paused = self.store.paused_matches(contest.info.id).await?;
        for leg in live_legs(contest) {
            if !paused.contains(&leg.id) && !self.matches.is_paused(leg.id) {
                paused.push(leg.id);
            }
        }
        self.store.set_pause(contest.info.id, ContestStage::Paused, &paused).await?;
        self.intervene(paused, Action::Pause).await
    }

    /// Resumes the matches that a running contest still has paused. One whose player has meanwhile sat down in another
    /// contest stays so, and it returns whether there is such a one.
    pub(super) async fn resume_matches(&self, contest: &Contest) -> Result<bool, Refusal> {
        let paused = self.store.paused_matches(contest.info.id).await?;
        if paused.is_empty() {
            return Ok(false);
        }
        let boards = self.matches.boards().await?;
        let must_wait = |id: &_| {
            let mut players = self.registry.listing(*id).into_iter().flat_map(|listing| listing.players());
            players.any(|player| boards.is_busy(player, &contest.info))
        };
        let (waiting, ready): (Vec<_>, Vec<_>) = paused.into_iter().partition(must_wait);
        if !ready.is_empty() {
            self.intervene(ready, Action::Resume).await?;
            self.store.set_pause(contest.info.id, ContestStage::Running, &waiting).await?;
        }
        Ok(!waiting.is_empty())
    }
}
