//! Connections that only read, with a thread that drives them. Rows are decoded there, away from the moves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};

use super::sql::Connection;
use super::{Database, Result, StoreError};
use crate::fair::{Owner, Semaphore};

const CONNECTIONS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Priority {
    /// What play depends on: signing in, resuming matches, directing contests.
    Foreground,
    Background,
}

pub(super) struct Readers {
    database: Database,
    /// It is taken only when the readers are dropped.
    runtime: Option<Runtime>,
    /// A read waits here instead of being refused: a refused client would only retry.
    /// The cap on connections bounds this queue.
    permits: Semaphore,
    is_closed: AtomicBool,
    idle: Arc<Mutex<Vec<Connection>>>,
}

impl Readers {
    pub(super) fn new(database: &Database, priority: Priority) -> std::io::Result<Readers> {
        let mut runtime = Builder::new_multi_thread();
        runtime.worker_threads(1).thread_name("store-reader").enable_all();
        let mut per_owner = CONNECTIONS;
        if priority == Priority::Background {
            per_owner = CONNECTIONS - 1;
            runtime.on_thread_start(lower_priority);
        }
        Ok(Readers {
            database: database.clone(),
            runtime: Some(runtime.build()?),
            permits: Semaphore::new(CONNECTIONS, per_owner),
            is_closed: AtomicBool::new(false),
            idle: Arc::default(),
        })
    }

    /// A job whose caller gives up while it waits is never run. One that has begun runs to its end,
    /// so that no connection is left inside a transaction.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        owner: Owner,
        job: impl for<'a> FnOnce(&'a mut Connection) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let permit = self.permits.acquire(owner, 1).await;
        if self.is_closed.load(Ordering::Relaxed) {
            return Err(sqlx::Error::PoolClosed.into());
        }
        let database = self.database.clone();
        let idle = self.idle.clone();
        let task = self.runtime.as_ref().expect("the readers are alive").spawn(async move {
            let _permit = permit;
            let mut db = match Connection::take_living(&idle).await {
                Some(db) => db,
                None => database.connect_to_read().await?,
            };
            let result = job(&mut db).await;
            if result.is_ok() {
                idle.lock().push(db);
            } else {
                db.close().await;
            }
            result
        });
        task.await.map_err(|_| StoreError::Read(sqlx::Error::WorkerCrashed))?
    }

    /// Waits for the reads under way, and refuses all later ones.
    pub(super) async fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        let _all_permits = self.permits.acquire(Owner::Server, CONNECTIONS).await;
        let idle = std::mem::take(&mut *self.idle.lock());
        for db in idle {
            db.close().await;
        }
    }
}

impl Drop for Readers {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Only Linux keeps a priority for each thread. The threads that SQLite's connections start inherit it.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}
