//! A watch on the WAL. SQLite cannot fold it into the database past the oldest open read, so a program
//! that leaves a query open makes it grow until the disk is full.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::metrics::Metrics;
use crate::store::sql::{Connection, Row, Sql};

const INTERVAL: Duration = Duration::from_secs(1);
/// Four times what SQLite lets gather before it folds the WAL.
const FIRST_WARNING_BYTES: u64 = 16 << 20;
const PAGE_BYTES: u64 = 4096;

pub(super) struct WalWatch {
    checked: Instant,
    /// It doubles with each warning.
    warning_bytes: u64,
    metrics: Arc<Metrics>,
}

impl WalWatch {
    pub(super) fn new(metrics: Arc<Metrics>) -> WalWatch {
        WalWatch { checked: Instant::now(), warning_bytes: FIRST_WARNING_BYTES, metrics }
    }

    /// Called after each commit, since only commits make the WAL grow.
    pub(super) async fn check(&mut self, db: &mut Connection) {
        if self.checked.elapsed() < INTERVAL {
            return;
        }
        self.checked = Instant::now();
        let backlog = |row: &Row| Ok(row.get::<u64>("log")?.saturating_sub(row.get("checkpointed")?) * PAGE_BYTES);
        let backlog = db.decoded(Sql::new("PRAGMA wal_checkpoint(NOOP)"), backlog).await;
        if let Ok(&[bytes]) = backlog.as_deref() {
            self.report(bytes);
        }
    }

    fn report(&mut self, bytes: u64) {
        self.metrics.wal_backlog_bytes.set(bytes);
        if bytes >= self.warning_bytes {
            tracing::warn!(
                mib = bytes >> 20,
                "the WAL keeps growing, because some program holds a read of the database open; close that program"
            );
            self.warning_bytes = 2 * bytes;
        } else if bytes < FIRST_WARNING_BYTES && self.warning_bytes > FIRST_WARNING_BYTES {
            tracing::info!("the WAL has stopped growing");
            self.warning_bytes = FIRST_WARNING_BYTES;
        }
    }
}
