//! The database, SQLite or PostgreSQL. All SQL is in this module, behind methods that take and give rows. It decides no policy.
//!
//! A method that writes returns once its change is on disk. Every write goes through the one
//! [`writer`], and reads use [`readers`] of their own, so neither waits for the other.
//! Each query is written once, in [`sql`]. Only what must differ is in [`sqlite`] and [`postgres`].

mod contests;
mod database;
mod delete;
mod devices;
mod error;
mod import;
mod ladder;
mod ladder_ratings;
mod locks;
mod log;
mod matches;
mod migrations;
mod nodes;
mod players;
mod postgres;
mod puzzles;
mod ratings;
mod readers;
mod remarks;
mod roster;
mod search;
mod settings;
mod sql;
mod sqlite;
mod studies;
#[cfg(test)]
mod tests;
mod transfer;
mod writer;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;
use uuid::Uuid;

use crate::fair::Owner;
use crate::metrics::Metrics;
pub(crate) use contests::{ContestRow, ContestRows, EntrantRow, LegRow, PairingRow};
use database::Location;
pub use database::{Database, host_token};
pub(crate) use devices::DeviceRow;
pub(crate) use error::{Result, StoreError};
pub(crate) use ladder::{ClosedPairing, KEPT_PAIRINGS, LadderRows, OpenPairing};
#[cfg(test)]
pub(crate) use ladder_ratings::Tally;
pub(crate) use ladder_ratings::{Rated, Results, Tallies, VersionKey, VersionRow};
pub(crate) use locks::Lock;
use locks::Locks;
pub(crate) use log::Log;
pub(crate) use matches::{MatchRow, RunningClock, Terms};
pub(crate) use nodes::{LEASE, NodeId, NodeList, Sharing};
pub(crate) use players::{Chooser, PlayerRow};
use postgres::Membership;
pub(crate) use puzzles::PuzzleResult;
pub(crate) use ratings::{RatingRule, Skill};
use readers::{Priority, Readers};
pub(crate) use roster::{ListedRow, Person, RosterRow, RosterUpdate};
pub(crate) use search::{Cursor, Direction, Search};
use sql::{Connection, Row, Sql};
use sqlite::Tails;
pub(crate) use studies::{Saved, StudyRow};
use writer::{Change, Target, Write, Writer};

/// A handle to the open database.
#[derive(Clone)]
pub(crate) struct Store {
    shared: Arc<Shared>,
    /// Which readers it uses.
    priority: Priority,
    /// Whose turn its reads wait for.
    owner: Owner,
}

struct Shared {
    /// When it is full, a write waits for space.
    writes: mpsc::Sender<Write>,
    health: watch::Receiver<bool>,
    foreground: Readers,
    background: Readers,
    /// On PostgreSQL there are none.
    tails: Tails,
    membership: Membership,
    locks: Locks,
    database: Database,
    installation: Uuid,
    rating_rule: RatingRule,
    host_token: String,
}

/// Closes the store. Until then it holds the lock that keeps other servers off an SQLite file.
pub(crate) struct Shutdown {
    store: Store,
    stop: oneshot::Sender<()>,
    writer: JoinHandle<()>,
    _lock: Option<std::fs::File>,
}

impl Store {
    /// Creates and migrates the database as needed, joins it as a node, and starts its writer.
    pub(crate) async fn open(
        database: &Database,
        sharing: Sharing,
        metrics: Arc<Metrics>,
        rating_rule: RatingRule,
    ) -> anyhow::Result<(Store, Shutdown)> {
        Store::start(database, Some(sharing), metrics, rating_rule).await
    }

    /// Like [`Store::open`], for a program that is no node and runs no match. On PostgreSQL, nodes may be serving.
    pub(crate) async fn visit(database: &Database, rating_rule: RatingRule) -> anyhow::Result<(Store, Shutdown)> {
        Store::start(database, None, Arc::default(), rating_rule).await
    }

    async fn start(
        database: &Database,
        joins_as: Option<Sharing>,
        metrics: Arc<Metrics>,
        rating_rule: RatingRule,
    ) -> anyhow::Result<(Store, Shutdown)> {
        let tails = Tails::default();
        let mut membership = Membership::new(nodes::ONLY_NODE);
        let (target, lock, installation, host_token) = match &database.location {
            Location::Sqlite(file) => {
                let (db, lock) = file.open().await?;
                let target = sqlite::Target::new(db, tails.clone(), metrics.clone());
                (Target::Sqlite(target), Some(lock), Uuid::nil(), file.host_token()?)
            }
            Location::Postgres(server) => {
                let installation = server.migrate().await?;
                let target = postgres::Target::open(server.clone(), joins_as).await?;
                membership = target.membership();
                (Target::Postgres(target), None, installation.id, installation.host_token)
            }
        };
        let (writes, queue) = mpsc::channel(writer::QUEUE);
        let (healthy, health) = watch::channel(true);
        let (stop, stopped) = oneshot::channel();
        let shared = Shared {
            writes,
            health,
            foreground: Readers::new(database, Priority::Foreground)?,
            background: Readers::new(database, Priority::Background)?,
            tails,
            membership,
            locks: Locks::default(),
            database: database.clone(),
            installation,
            rating_rule,
            host_token,
        };
        let writer = tokio::spawn(Writer::new(target, healthy, metrics).run(queue, stopped));
        let store = Store { shared: Arc::new(shared), priority: Priority::Foreground, owner: Owner::Server };
        Ok((store.clone(), Shutdown { store, stop, writer, _lock: lock }))
    }

    /// The same store, for reads that clients can repeat at will. They take turns by owner,
    /// and queue apart from signing in and resuming.
    pub(crate) fn background(&self, owner: Owner) -> Store {
        Store { shared: self.shared.clone(), priority: Priority::Background, owner }
    }

    /// The same store, for reads that take turns with signing in and resuming, instead of queueing behind them.
    fn foreground(&self, owner: Owner) -> Store {
        Store { shared: self.shared.clone(), priority: Priority::Foreground, owner }
    }

    /// Whether writes succeed.
    pub(crate) fn is_healthy(&self) -> bool {
        *self.shared.health.borrow()
    }

    /// Tells of each later change of [`Store::is_healthy`].
    pub(crate) fn health(&self) -> watch::Receiver<bool> {
        let mut health = self.shared.health.clone();
        health.mark_unchanged();
        health
    }

    /// The secret that the host's controls need.
    pub(crate) fn host_token(&self) -> &str {
        &self.shared.host_token
    }

    /// Runs `job` on a reader's thread.
    async fn read<T: Send + 'static>(
        &self,
        job: impl for<'a> FnOnce(&'a mut Connection) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        match self.priority {
            Priority::Foreground => self.shared.foreground.run(self.owner, job).await,
            Priority::Background => self.shared.background.run(self.owner, job).await,
        }
    }

    /// Runs one query, and decodes each of its rows.
    async fn select<T: Send + 'static>(&self, query: Sql, decode: fn(&Row) -> sqlx::Result<T>) -> Result<Vec<T>> {
        self.read(move |db| Box::pin(async move { Ok(db.decoded(query, decode).await?) })).await
    }

    /// Runs `job` inside the next commit. An error from it fails the whole batch as a storage fault,
    /// so a conflict that is only the caller's must be part of `T`.
    async fn write<T: Send + 'static>(
        &self,
        job: impl for<'a> FnOnce(&'a mut Connection) -> BoxFuture<'a, sqlx::Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = oneshot::channel();
        let job = writer::job(|db| {
            Box::pin(async {
                let value = job(db).await?;
                let _ = sender.send(value);
                Ok(())
            })
        });
        self.submit(Change { job: Some(job), append: None }).await?;
        result.await.map_err(|_| StoreError::Write)
    }

    /// Runs one statement inside the next commit, and returns how many rows it changed.
    async fn execute(&self, statement: Sql) -> Result<u64> {
        self.write(|db| Box::pin(db.execute(statement))).await
    }

    /// Queues a change for the writer, and waits until it is on disk.
    async fn submit(&self, change: Change) -> Result<()> {
        let (done, committed) = oneshot::channel();
        self.shared.writes.send(Write { change, done }).await.map_err(|_| StoreError::Write)?;
        committed.await.map_err(|_| StoreError::Write)
    }
}

impl Shutdown {
    /// Finishes the queued writes. It leaves SQLite as a single file, and gives up a node's lease.
    pub(crate) async fn finish(self) {
        self.store.shared.background.close().await;
        self.store.shared.foreground.close().await;
        drop(self.stop);
        let _ = self.writer.await;
    }
}
