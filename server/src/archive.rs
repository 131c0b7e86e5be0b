//! Reading stored matches for a client. Each read waits that client's turn, and holds memory out of the budget.

use std::ops::Range;
use std::sync::Arc;

use angel_protocol::{Event, Match, Ply, Refusal};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::fair::{Owner, Permit};
use crate::matches;
use crate::memory::{BYTES_PER_PLY, Memory};
use crate::pool::Pool;
use crate::store::{MatchRow, Store};

/// A longer match is read and sent in parts of this many plies.
pub(crate) const PART_PLIES: u32 = 2000;

#[derive(Clone)]
pub(crate) struct Archive {
    pub(crate) store: Store,
    owner: Owner,
    memory: Arc<Memory>,
    pool: Pool,
}

impl Archive {
    pub(crate) fn new(store: &Store, owner: Owner, memory: Arc<Memory>, pool: Pool) -> Archive {
        Archive { store: store.background(owner), owner, memory, pool }
    }

    /// The same archive, with its work done on another pool.
    pub(crate) fn on(self, pool: Pool) -> Archive {
        Archive { pool, ..self }
    }

    pub(crate) async fn find(&self, id: Uuid) -> Result<MatchRow, Refusal> {
        self.store.find_match(id).await?.ok_or_else(|| matches::unknown(id))
    }

    /// Runs a job on the pool. It is called off if the wait is dropped.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&CancellationToken) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.pool.run(self.owner, job).await
    }

    /// Runs a job that needs so many bytes. The permit covers whatever it gives.
    pub(crate) async fn with_memory<T: Send + 'static>(
        &self,
        bytes: usize,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<(T, Permit), Refusal> {
        let permit = self.memory.for_reading(self.owner, bytes).await;
        self.run(move |_| (job(), permit)).await
    }

    /// Folds a match through the referee and works on it. The permit covers the match, and so whatever `work` gives.
    pub(crate) async fn with_match<T: Send + 'static>(
        &self,
        row: MatchRow,
        work: impl FnOnce(&Match) -> T + Send + 'static,
    ) -> Result<(T, Permit), Refusal> {
        let permit = self.memory.for_reading(self.owner, row.summary.plies as usize * BYTES_PER_PLY).await;
        let log = self.store.log(row).await?;
        // The job holds the permit, because it can outlive this wait.
        self.run(move |_| Ok((work(&log.replay()?), permit))).await?
    }

    /// Those of the wanted plies that the row counts. A short match is also checked whole.
    pub(crate) async fn plies(&self, row: MatchRow, wanted: Range<u32>) -> Result<Vec<Ply>, Refusal> {
        if row.summary.plies > PART_PLIES {
            return Ok(self.store.plies(&row, wanted).await?);
        }
        let wanted = wanted.start..wanted.end.min(row.summary.plies);
        let select = move |game: &Match| plies_of(game).filter(|ply| wanted.contains(&ply.number)).collect();
        Ok(self.with_match(row, select).await?.0)
    }
}

pub(crate) fn plies_of(game: &Match) -> impl Iterator<Item = Ply> {
    game.events().iter().filter_map(|event| if let Event::Ply(ply) = event { Some(*ply) } else { None })
}
