//! The task that fits the ladders' ratings. It is apart from the director, so that no match waits for a fit.

use std::time::Duration;

use angel_protocol::Refusal;
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::ratings;
use crate::contests::Contests;
use crate::fair::Owner;
use crate::time;

const LEAST_PAUSE: Duration = Duration::from_secs(1);
/// The pause after a fit is this many times as long as the fit, which bounds its share of a core.
const PAUSE_FACTOR: u32 = 10;

impl Contests {
    /// Runs until the server stops.
    pub(in crate::contests) async fn rate_ladders(&self) {
        loop {
            self.tallied.notified().await;
            let began = Instant::now();
            if self.refit_all().await.is_err() {
                // That is a storage failure, which passes.
                self.tallied.notify_one();
                sleep(LEAST_PAUSE).await;
            } else {
                sleep(LEAST_PAUSE.max(began.elapsed() * PAUSE_FACTOR)).await;
            }
        }
    }

    async fn refit_all(&self) -> Result<(), Refusal> {
        for id in self.store.unfitted_ladders().await? {
            self.refit(id).await?;
        }
        Ok(())
    }

    /// It needs no lock, since the store keeps whichever fit is to the latest tallies.
    pub(super) async fn refit(&self, id: Uuid) -> Result<(), Refusal> {
        let owner = Owner::Contest(id);
        let tallies = self.store.background(owner).tallies_of_ladder(id).await?;
        let changes = tallies.changes;
        let rated = self.pool.run(owner, move |_| ratings::rate(&tallies)).await?;
        Ok(self.store.store_fit(id, changes, rated, time::date()).await?)
    }
}
