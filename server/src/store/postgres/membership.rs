//! This node's row: making it, claiming it for a new connection, and giving it up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::begin_turn;
use crate::store::nodes::{LEASE, NodeId};
use crate::store::sql::{Connection, Sql};

/// How often a node that is starting looks again at one that is in its way.
const RIVAL_INTERVAL: Duration = Duration::from_millis(100);

/// This node's id, until its row is gone. A store never joins again, since its rooms would pass the new fence.
/// A clone is a handle to the same knowledge.
#[derive(Clone)]
pub(in crate::store) struct Membership {
    node: NodeId,
    is_lost: Arc<AtomicBool>,
}

/// A living node that cannot share the database with this one.
#[derive(PartialEq, Eq)]
struct Rival {
    id: NodeId,
    expires_at: String,
}

impl Membership {
    pub(in crate::store) fn new(node: NodeId) -> Membership {
        Membership { node, is_lost: Arc::default() }
    }

    pub(in crate::store) fn node(&self) -> Option<NodeId> {
        if self.is_lost.load(Ordering::Acquire) { None } else { Some(self.node) }
    }

    pub(in crate::store) fn lose(&self) {
        self.is_lost.store(true, Ordering::Release);
    }
}

/// A node whose connection has closed need not be waited for: if it does live, the fence stops it.
async fn rivals(db: &mut Connection, is_alone: bool) -> sqlx::Result<Vec<Rival>> {
    let query = Sql::new(
        "SELECT id, expires_at::TEXT FROM nodes
         WHERE (alone OR $1) AND expires_at > clock_timestamp() AND backend IN (SELECT pid FROM pg_stat_activity)",
    );
    db.decoded(query.bind(is_alone), |row| Ok(Rival { id: row.get("id")?, expires_at: row.get("expires_at")? })).await
}

/// Makes a row for this node, unless that would put a node that is alone beside another.
pub(super) async fn join(db: &mut Connection, is_alone: bool, label: &str) -> sqlx::Result<Option<NodeId>> {
    let first_seen = rivals(db, is_alone).await?;
    // A node whose machine has just died is in the way until its lease lapses. A living one renews it.
    loop {
        if let Some(node) = register(db, is_alone, label).await? {
            return Ok(Some(node));
        }
        tokio::time::sleep(RIVAL_INTERVAL).await;
        if rivals(db, is_alone).await?.iter().any(|rival| !first_seen.contains(rival)) {
            return Ok(None);
        }
    }
}

/// One try of [`join`]. A node that is alone gets every unfinished match.
async fn register(db: &mut Connection, is_alone: bool, label: &str) -> sqlx::Result<Option<NodeId>> {
    begin_turn(db).await?;
    if !rivals(db, is_alone).await?.is_empty() {
        db.commit().await?;
        return Ok(None);
    }
    db.execute(Sql::new("DELETE FROM nodes WHERE alone OR $1").bind(is_alone)).await?;
    let insert = Sql::new(
        "INSERT INTO nodes (epoch, label, alone, backend, steady_since, expires_at)
         VALUES (0, $1, $2, pg_backend_pid(), clock_timestamp(), clock_timestamp() + make_interval(secs => $3))
         RETURNING id AS number, set_config('angel.node', id::TEXT, FALSE)",
    );
    let node = db.number(insert.bind(label).bind(is_alone).bind(LEASE.as_secs_f64())).await?;
    if is_alone {
        db.execute(Sql::new("UPDATE placements SET node = $1").bind(node)).await?;
    }
    db.commit().await?;
    Ok(node)
}

/// Claims a node's row for a new connection, if the row is still there. The change of key waits for any write
/// of the old connection that is under way, and fences off any that is still in the network.
pub(super) async fn next_epoch(db: &mut Connection, node: NodeId) -> sqlx::Result<Option<i64>> {
    let update = Sql::new(
        "UPDATE nodes SET epoch = epoch + 1, backend = pg_backend_pid(), steady_since = clock_timestamp(),
                          expires_at = clock_timestamp() + make_interval(secs => $2)
         WHERE id = $1 RETURNING epoch AS number, set_config('angel.node', id::TEXT, FALSE)",
    );
    db.number(update.bind(node).bind(LEASE.as_secs_f64())).await
}

pub(super) async fn resign(db: &mut Connection, node: NodeId) -> sqlx::Result<()> {
    begin_turn(db).await?;
    db.execute(Sql::new("DELETE FROM nodes WHERE id = $1").bind(node)).await?;
    db.commit().await
}
