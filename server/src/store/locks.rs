//! Locks that hold across the nodes of one database. On SQLite there is no other node to keep out.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::database::Location;
use super::postgres::Role;
use super::sql::Connection;
use super::{Result, Store};

/// Each lock that is held or waited for takes a connection.
const MAX_LOCKS: usize = 4;

/// The connections that locks are taken on.
pub(super) struct Locks {
    turns: Arc<Semaphore>,
    idle: Arc<Mutex<Vec<Connection>>>,
}

/// It is held until it is dropped, or for three seconds at most, so that a frozen node holds up nobody for long.
pub(crate) struct Lock(Option<Held>);

struct Held {
    db: Connection,
    idle: Arc<Mutex<Vec<Connection>>>,
    _turn: OwnedSemaphorePermit,
}

impl Default for Locks {
    fn default() -> Locks {
        Locks { turns: Arc::new(Semaphore::new(MAX_LOCKS)), idle: Arc::default() }
    }
}

impl Store {
    /// Waits until nobody else holds the lock with this key.
    pub(crate) async fn lock(&self, key: i64) -> Result<Lock> {
        let Location::Postgres(server) = &self.shared.database.location else { return Ok(Lock(None)) };
        let Locks { turns, idle } = &self.shared.locks;
        let turn = turns.clone().acquire_owned().await.expect("the semaphore is never closed");
        let mut db = match Connection::take_living(idle).await {
            Some(db) => db,
            None => server.connect(Role::Lock).await?,
        };
        db.script(&format!("BEGIN; SELECT pg_advisory_xact_lock(({key})::BIGINT)")).await?;
        Ok(Lock(Some(Held { db, idle: idle.clone(), _turn: turn })))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // With no runtime the connection just closes, which also lets go.
        if let Some(held) = self.0.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(held.release());
        }
    }
}

impl Held {
    async fn release(mut self) {
        if self.db.commit().await.is_ok() {
            self.idle.lock().push(self.db);
        }
    }
}
