//! What is PostgreSQL's own: its connections, the plain log, and the fence that every write passes.
//!
//! A batch of plies is one statement. Any other write first takes one lock that all nodes share, so those
//! happen one at a time, exactly as they do on SQLite, and the rest of the store need not know the difference.

mod link;
mod log;
mod membership;
mod server;

use std::time::Duration;

use super::nodes::{NodeId, Sharing};
use super::sql::{Connection, Sql, to_json};
use super::writer::{Append, Job};
pub(super) use link::{Link, Role};
pub(super) use log::{delete_events, insert_runs, select_last_events, select_runs};
pub(super) use membership::Membership;
pub(super) use server::DatabaseServer;

/// Waits for the lock that all nodes share, and holds it until the transaction ends.
pub(super) const BEGIN_ALONE: &str = "BEGIN; SELECT pg_advisory_xact_lock(1097754476, 0)";
/// How often a node that is starting looks again at one that is in its way.
const RIVAL_INTERVAL: Duration = Duration::from_millis(100);

/// A takeover deletes the node's row, and so waits for this lock. After it, this statement finds no row.
const APPEND: &str = "
    WITH fence AS (SELECT id FROM nodes WHERE id = $1 AND epoch = $2 FOR KEY SHARE),
         appended AS (INSERT INTO events SELECT * FROM unnest($3, $4, $5) WHERE EXISTS (SELECT FROM fence))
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
    node: NodeId,
    epoch: i64,
}

impl Target {
    /// Joins as a new node. It fails if that would put a node without NATS beside any other.
    pub(super) async fn open(server: DatabaseServer, sharing: Sharing) -> anyhow::Result<Target> {
        let fault = |error| server.fault(error);
        let mut db = server.connect(Role::Writer).await.map_err(fault)?;
        let first_seen = membership::rivals(&mut db, &sharing).await.map_err(fault)?;
        // A node whose machine has just died is in the way until its lease lapses. A living one renews it.
        let node = loop {
            if let Some(node) = membership::register(&mut db, &sharing).await.map_err(fault)? {
                break node;
            }
            tokio::time::sleep(RIVAL_INTERVAL).await;
            let rivals = membership::rivals(&mut db, &sharing).await.map_err(fault)?;
            if rivals.iter().any(|rival| !first_seen.contains(rival)) {
                anyhow::bail!("{server} is in use by another angel-server; to run several, give each of them --nats");
            }
        };
        Ok(Target { server, membership: Membership::new(node), session: Some(Session { db, node, epoch: 0 }) })
    }

    pub(super) fn membership(&self) -> Membership {
        self.membership.clone()
    }

    pub(super) async fn commit(&mut self, jobs: Vec<Job>, appends: Vec<Append>) -> sqlx::Result<()> {
        let mut session = self.session.take().ok_or(sqlx::Error::PoolClosed)?;
        let is_one_statement = jobs.is_empty();
        if !is_one_statement {
            session.db.script(BEGIN_ALONE).await?;
        }
        if session.db.number(append(&session, appends)).await?.is_none() {
            self.membership.lose();
            return Err(fenced());
        }
        if !is_one_statement {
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
        self.session = Some(Session { db, node, epoch });
        Ok(())
    }

    /// Hands this node's matches over at once, if the database can be reached.
    pub(super) async fn close(self) {
        if let Some(Session { mut db, node, .. }) = self.session {
            let _ = membership::resign(&mut db, node).await;
            db.close().await;
        }
    }
}

fn append(session: &Session, appends: Vec<Append>) -> Sql {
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
    Sql::new(APPEND).bind(session.node).bind(session.epoch).bind(matches).bind(sequences).bind(texts)
}

fn fenced() -> sqlx::Error {
    sqlx::Error::InvalidArgument("this node has lost its lease, and with it its matches".into())
}
