//! Group commit. A commit takes every write that is queued, and begins as soon as no more are coming in: an idle server
//! commits at once, and a busy one in large batches.

use std::sync::Arc;
use std::time::Duration;

use angel_protocol::Event;
use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

use super::sql::Connection;
use super::{postgres, sqlite};
use crate::metrics::Metrics;

/// How many writes may wait, and so the largest batch.
pub(super) const QUEUE: usize = 1024;
/// How many matches announce their moves before the next ones do. Their messages are then sent while they are still in
/// the processor's cache.
const RELEASED_AT_ONCE: usize = 32;
/// A batch is complete when the other tasks have had this many turns in a row, and added nothing to it.
const QUIET_TURNS: u32 = 3;
/// The longest that a write is kept waiting for others.
const MAX_GATHERING: Duration = Duration::from_millis(4);
const RETRY: Duration = Duration::from_millis(500);

/// Statements that run inside a commit.
pub(super) type Job = Box<dyn for<'a> FnOnce(&'a mut Connection) -> BoxFuture<'a, sqlx::Result<()>> + Send>;

pub(super) fn job(
    job: impl for<'a> FnOnce(&'a mut Connection) -> BoxFuture<'a, sqlx::Result<()>> + Send + 'static,
) -> Job {
    Box::new(job)
}

/// New events of one match. A batch has one of these at most for each match.
pub(super) struct Append {
    pub(super) number: i64,
    /// The sequence number of the first event.
    pub(super) first: u32,
    pub(super) events: Vec<Event>,
}

/// Things that commit together. A ply, the usual case, has no job.
pub(super) struct Change {
    pub(super) job: Option<Job>,
    pub(super) append: Option<Append>,
}

pub(super) struct Write {
    pub(super) change: Change,
    /// Fired once the change is on disk, and dropped if the commit fails.
    pub(super) done: oneshot::Sender<()>,
}

/// The database that is written to.
pub(super) enum Target {
    Sqlite(sqlite::Target),
    Postgres(postgres::Target),
}

pub(super) struct Writer {
    target: Target,
    health: Health,
    metrics: Arc<Metrics>,
}

/// Whether writes succeed. It turns false when it is dropped, so that a writer that dies is noticed.
struct Health(watch::Sender<bool>);

impl Drop for Health {
    fn drop(&mut self) {
        self.0.send_replace(false);
    }
}

impl Writer {
    pub(super) fn new(target: Target, healthy: watch::Sender<bool>, metrics: Arc<Metrics>) -> Writer {
        Writer { target, health: Health(healthy), metrics }
    }

    /// Commits what is queued, until the queue is empty and `stop` is ready.
    pub(super) async fn run(mut self, mut queue: mpsc::Receiver<Write>, mut stop: oneshot::Receiver<()>) {
        let mut batch = Vec::new();
        let mut retry = std::pin::pin!(tokio::time::sleep(RETRY));
        loop {
            let is_healthy = *self.health.0.borrow();
            let outcome = tokio::select! {
                biased;
                () = &mut retry, if !is_healthy => self.recover().await,
                1.. = queue.recv_many(&mut batch, QUEUE) => {
                    if !is_healthy {
                        // Dropping a write refuses it.
                        batch.clear();
                        continue;
                    }
                    gather(&mut queue, &mut batch).await;
                    self.commit(&mut batch).await
                }
                _ = &mut stop => break,
            };
            if outcome.is_err() {
                batch.clear();
                retry.as_mut().reset(Instant::now() + RETRY);
            }
        }
        match self.target {
            Target::Sqlite(target) => target.close().await,
            Target::Postgres(target) => target.close().await,
        }
    }

    async fn commit(&mut self, batch: &mut Vec<Write>) -> sqlx::Result<()> {
        let began = Instant::now();
        let jobs = batch.iter_mut().filter_map(|write| write.change.job.take()).collect();
        let appends = batch.iter_mut().filter_map(|write| write.change.append.take()).collect();
        let committed = match &mut self.target {
            Target::Sqlite(target) => target.commit(jobs, appends).await,
            Target::Postgres(target) => target.commit(jobs, appends).await,
        };
        if let Err(error) = committed {
            tracing::error!("storage failed, so play is stopped until it recovers: {error}");
            self.metrics.storage_failures.inc();
            self.health.0.send_replace(false);
            return Err(error);
        }
        self.metrics.commits.observe(began.elapsed());
        for (released, write) in (1_usize..).zip(batch.drain(..)) {
            let _ = write.done.send(());
            if released.is_multiple_of(RELEASED_AT_ONCE) {
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }

    async fn recover(&mut self) -> sqlx::Result<()> {
        let recovered = match &mut self.target {
            Target::Sqlite(target) => target.recover().await,
            Target::Postgres(target) => target.recover().await,
        };
        recovered.inspect_err(|error| tracing::debug!("storage has not yet recovered: {error}"))?;
        tracing::info!("storage has recovered");
        self.health.0.send_replace(true);
        Ok(())
    }
}

/// Adds to a batch for as long as writes keep coming. A sync costs as much CPU time as ten moves, however few it holds.
async fn gather(queue: &mut mpsc::Receiver<Write>, batch: &mut Vec<Write>) {
    let began = Instant::now();
    let mut quiet_turns = 0;
    while quiet_turns < QUIET_TURNS && batch.len() < QUEUE && began.elapsed() < MAX_GATHERING {
        tokio::task::yield_now().await;
        if queue.is_empty() {
            quiet_turns += 1;
        } else {
            quiet_turns = 0;
            queue.recv_many(batch, QUEUE - batch.len()).await;
        }
    }
}
