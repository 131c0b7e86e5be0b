//! The nodes that share a database: their leases, and which unfinished match is on which.
//!
//! Leases are judged by PostgreSQL's clock. On SQLite there is one node, whose lease never lapses.

use std::time::Duration;

use uuid::Uuid;

use super::sql::{Connection, Row, Sql};
use super::{MatchRow, Result, Store, log, matches, sqlite};
use crate::fair::Owner;

/// How long a node keeps its matches after it last renewed its lease.
pub(crate) const LEASE: Duration = Duration::from_secs(4);
/// The node of a server on SQLite.
pub(super) const ONLY_NODE: NodeId = 0;
const ROWS_AT_A_TIME: usize = 500;

/// A node that joins later has a greater one.
pub(crate) type NodeId = i64;

/// Whether other nodes may use the database too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    Alone,
    /// The host knows this node by `label`.
    Cluster {
        label: String,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct NodeList {
    /// Oldest first. It is empty on SQLite.
    pub(crate) nodes: Vec<NodeRow>,
    /// How many unfinished matches are on no node.
    pub(crate) orphans: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct NodeRow {
    pub(crate) id: NodeId,
    pub(crate) label: String,
    /// How many unfinished matches are on it.
    pub(crate) matches: u64,
    /// Zero once it has lapsed.
    pub(crate) lease_left: Duration,
}

impl Store {
    /// The same on all nodes of one database, and on no other.
    pub(crate) fn installation(&self) -> Uuid {
        self.shared.installation
    }

    /// This node, unless it has left or been evicted. Then every write fails, until the store is opened anew.
    pub(crate) fn node(&self) -> Option<NodeId> {
        self.shared.membership.node()
    }

    /// Extends this node's lease, which is to be done each second. `None` means that its row is gone.
    pub(crate) async fn renew(&self) -> Result<Option<NodeList>> {
        if !self.shared.database.has_nodes() {
            return Ok(Some(NodeList::default()));
        }
        // A renewal that comes this late has met an outage, which the other nodes may have met too.
        let update = Sql::new(
            "UPDATE nodes SET expires_at = clock_timestamp() + make_interval(secs => $2),
                 steady_since = CASE WHEN expires_at < clock_timestamp() + make_interval(secs => $2 / 4)
                                     THEN clock_timestamp() ELSE steady_since END
             WHERE id = $1",
        );
        let renewed = self.execute(update.bind(self.node()).bind(LEASE.as_secs_f64())).await;
        if self.node().is_none() {
            return Ok(None);
        }
        renewed?;
        self.node_list().await.map(Some)
    }

    pub(crate) async fn node_list(&self) -> Result<NodeList> {
        if !self.shared.database.has_nodes() {
            return Ok(NodeList::default());
        }
        let query = Sql::new(
            "SELECT id, label, (SELECT count(*) FROM placements WHERE node = id) AS matches,
                    greatest(extract(epoch FROM expires_at - clock_timestamp()) * 1000, 0)::BIGINT AS left_ms,
                    (SELECT count(*) FROM placements WHERE node IS NULL) AS orphans
             FROM nodes ORDER BY id",
        );
        let decode = |row: &Row| Ok((NodeRow::read(row)?, row.get("orphans")?));
        let mut node_list = NodeList::default();
        for (node, orphans) in self.foreground(Owner::Lease).select(query, decode).await? {
            node_list.nodes.push(node);
            node_list.orphans = orphans;
        }
        Ok(node_list)
    }

    /// Deletes the rows of the nodes whose leases have lapsed, which makes orphans of their matches. An outage
    /// of the database lapses every lease, so nobody is evicted until this node has been back for a whole one.
    pub(crate) async fn evict_lapsed(&self) -> Result<Vec<NodeId>> {
        if !self.shared.database.has_nodes() {
            return Ok(Vec::new());
        }
        // A node with a write under way is left for the next try, since that write may be waiting for this one.
        let delete = Sql::new(
            "DELETE FROM nodes
             WHERE id IN (SELECT id FROM nodes WHERE expires_at < clock_timestamp() FOR UPDATE SKIP LOCKED)
               AND EXISTS (SELECT FROM nodes me WHERE me.id = $1 AND me.expires_at > clock_timestamp()
                                                  AND me.steady_since < clock_timestamp() - make_interval(secs => $2))
             RETURNING id",
        );
        let delete = delete.bind(self.node()).bind(LEASE.as_secs_f64());
        self.write(|db| Box::pin(db.decoded(delete, |row| row.get("id")))).await
    }

    /// Places up to `limit` orphans on this node.
    pub(crate) async fn adopt(&self, limit: u32) -> Result<Vec<MatchRow>> {
        if !self.shared.database.has_nodes() {
            return Ok(Vec::new());
        }
        let update = Sql::new(
            "UPDATE placements SET node = current_setting('angel.node')::BIGINT
             WHERE match IN (SELECT match FROM placements WHERE node IS NULL ORDER BY node, match LIMIT $1)
             RETURNING match",
        );
        let numbers = self.write(move |db| Box::pin(db.decoded(update.bind(limit), |row| row.get("match")))).await?;
        self.readable_rows(numbers).await
    }

    /// The unfinished matches on this node. After a lost commit, that can include one which has no room.
    pub(crate) async fn owned(&self) -> Result<Vec<MatchRow>> {
        let query = if self.shared.database.has_nodes() {
            Sql::new("SELECT match FROM placements WHERE node = $1").bind(self.node())
        } else {
            Sql::new(format!("SELECT number AS match FROM matches WHERE {} AND NOT imported", sqlite::UNFINISHED))
        };
        let numbers = self.select(query, |row| row.get("match")).await?;
        self.readable_rows(numbers).await
    }

    /// Hands this node's matches over to the others.
    pub(crate) async fn leave(&self) -> Result<()> {
        if let Some(node) = self.node()
            && self.shared.database.has_nodes()
        {
            self.execute(Sql::new("DELETE FROM nodes WHERE id = $1").bind(node)).await?;
            self.shared.membership.lose();
        }
        Ok(())
    }

    /// Oldest first. A damaged row is logged and left out.
    async fn readable_rows(&self, mut numbers: Vec<i64>) -> Result<Vec<MatchRow>> {
        numbers.sort_unstable();
        let tails = self.shared.tails.clone();
        self.read(move |db| {
            Box::pin(async move {
                let mut rows = Vec::new();
                for numbers in numbers.chunks(ROWS_AT_A_TIME) {
                    rows.extend(readable(db, numbers).await?);
                }
                log::count_plies(db, &tails, &mut rows).await?;
                Ok(rows)
            })
        })
        .await
    }
}

async fn readable(db: &mut Connection, numbers: &[i64]) -> sqlx::Result<Vec<MatchRow>> {
    let rows = matches::rows_numbered(db, numbers).await?;
    Ok(rows.into_iter().filter_map(|row| row.inspect_err(|error| tracing::error!("{error}")).ok()).collect())
}

impl NodeRow {
    fn read(row: &Row) -> sqlx::Result<NodeRow> {
        Ok(NodeRow {
            id: row.get("id")?,
            label: row.get("label")?,
            matches: row.get("matches")?,
            lease_left: Duration::from_millis(row.get("left_ms")?),
        })
    }
}
