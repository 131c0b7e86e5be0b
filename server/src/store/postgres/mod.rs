//! What is PostgreSQL's own: its connections, the plain log, and the fence that every write passes.
//!
//! A batch of plies is one statement. Any other write then takes one lock that all nodes share, so those
//! happen one at a time, exactly as they do on SQLite, and the rest of the store need not know the difference.

mod link;
mod log;
mod membership;
mod server;

use super::nodes::{NodeId, ONLY_NODE, Sharing};
use super::sql::{Connection, Sql, to_json};
use super::writer::{Append, Job};
pub(super) use link::{Link, Role};
pub(super) use log::{delete_events, insert_runs, select_last_events, select_runs};
pub(super) use membership::Membership;
pub(super) use server::DatabaseServer;

/// Waits for the lock that all nodes share, and holds it until the transaction ends.
const TAKE_TURN: &str = "SELECT pg_advisory_xact_lock(1097754476, 0)";

/// A takeover deletes the node's row, which it cannot while this holds its key. After it, this finds no row.
const APPEND: &str = "
    WITH fence AS (SELECT id FROM nodes WHERE id = $1 AND epoch = $2 FOR KEY SHARE),
         appended AS (INSERT INTO events (match, sequence, event)
                      SELECT * FROM unnest($3, $4, $5) WHERE EXISTS (SELECT FROM fence))
    SELECT id AS number FROM fence";

/// What the writer commits to.
pub(super) struct Target {
    server: DatabaseServer,
    membership: Membership,
    /// A connection is dropped when anything on it fails, since its state is then unknown.
    session: Option<Session>,
}

struct Session {
    db: Connection,
    /// A visitor has none, since it appends to no match.
    fence: Option<Fence>,
}

/// The key of this node's row.
#[derive(Clone, Copy)]
struct Fence {
    node: NodeId,
    epoch: i64,
}

impl Target {
    /// Joins as a new node, or else only visits. It fails if that would put a node without NATS beside any other.
    pub(super) async fn open(server: DatabaseServer, joins_as: Option<Sharing>) -> anyhow::Result<Target> {
        let fault = |error| server.fault(error);
        let mut db = server.connect(Role::Writer).await.map_err(fault)?;
        let joined = match joins_as {
            Some(Sharing::Alone) => membership::join(&mut db, true, "").await,
            Some(Sharing::Cluster { label }) => membership::join(&mut db, false, &label).await,
            None => {
                let session = Some(Session { db, fence: None });
                return Ok(Target { server, membership: Membership::new(ONLY_NODE), session });
            }
        };
        let Some(node) = joined.map_err(fault)? else {
            anyhow::bail!("{server} is in use by another angel-server; to run several, give each of them --nats");
        };
        let session = Some(Session { db, fence: Some(Fence { node, epoch: 0 }) });
        Ok(Target { server, membership: Membership::new(node), session })
    }

    pub(super) fn membership(&self) -> Membership {
        self.membership.clone()
    }

    pub(super) async fn commit(&mut self, jobs: Vec<Job>, appends: Vec<Append>) -> sqlx::Result<()> {
        let mut session = self.session.take().ok_or(sqlx::Error::PoolClosed)?;
        let is_one_statement = jobs.is_empty();
        if !is_one_statement {
            session.db.script("BEGIN").await?;
        }
        if let Some(fence) = session.fence
            && session.db.number(append(fence, appends)).await?.is_none()
        {
            self.membership.lose();
            return Err(fenced());
        }
        if !is_one_statement {
            // Only now, so that busy nodes insert their plies side by side.
            session.db.script(TAKE_TURN).await?;
            for job in jobs {
                job(&mut session.db).await?;
            }
            session.db.commit().await?;
        }
        self.session = Some(session);
        Ok(())
    }

    /// Connects again. Once this has succeeded, no commit of an earlier connection can still land.
    pub(super) async fn recover(&mut self) -> sqlx::Result<()> {
        let node = self.membership.node().ok_or_else(fenced)?;
        let mut db = self.server.connect(Role::Writer).await?;
        let Some(epoch) = membership::next_epoch(&mut db, node).await? else {
            self.membership.lose();
            return Err(fenced());
        };
        self.session = Some(Session { db, fence: Some(Fence { node, epoch }) });
        Ok(())
    }

    /// Hands this node's matches over at once, if the database can be reached.
    pub(super) async fn close(self) {
        let Some(Session { mut db, fence }) = self.session else { return };
        if let Some(fence) = fence {
            let _ = membership::resign(&mut db, fence.node).await;
        }
        db.close().await;
    }
}

/// Begins a transaction that holds the lock that all nodes share.
pub(super) async fn begin_turn(db: &mut Connection) -> sqlx::Result<()> {
    db.script(&format!("BEGIN; {TAKE_TURN}")).await
}

fn append(fence: Fence, appends: Vec<Append>) -> Sql {
    let mut matches = Vec::with_capacity(appends.len());
    let mut sequences = Vec::with_capacity(appends.len());
    let mut texts = Vec::with_capacity(appends.len());
    for Append { number, first, events } in appends {
        for (sequence, event) in (i64::from(first)..).zip(events) {
            matches.push(number);
            sequences.push(sequence);
            texts.push(to_json(&event));
        }
    }
    Sql::new(APPEND).bind(fence.node).bind(fence.epoch).bind(matches).bind(sequences).bind(texts)
}

fn fenced() -> sqlx::Error {
    sqlx::Error::InvalidArgument("this node has lost its lease, and with it its matches".into())
}
