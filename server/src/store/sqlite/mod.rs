//! What is SQLite's own: the file, the journal and its chunks, and the watch on the WAL.

mod file;
mod journal;
mod recovery;
mod wal;

use std::ops::Range;
use std::sync::Arc;

use sqlx::query::Query;
use sqlx::sqlite::SqliteArguments;
use sqlx::{AssertSqlSafe, Sqlite};

use super::log::Run;
use super::sql::{Connection, Sql, Value, to_json};
use super::writer::{Append, Job};
use crate::metrics::Metrics;
pub(super) use file::{DatabaseFile, draft_of, publish};
pub(super) use journal::Tails;
use journal::{Entry, Journal};
use wal::WalWatch;

/// The condition for a match that has not ended, in the form that an index serves.
pub(super) const UNFINISHED: &str =
    "(kind BETWEEN 'playing ' AND 'playing!' OR kind BETWEEN 'waiting ' AND 'waiting!')";

/// What the writer commits to.
pub(super) struct Target {
    db: Connection,
    journal: Journal,
    wal: WalWatch,
}

impl Target {
    /// The journal on disk must be empty, as [`DatabaseFile::open`] leaves it.
    pub(super) fn new(db: Connection, tails: Tails, metrics: Arc<Metrics>) -> Target {
        Target { db, journal: Journal::new(tails), wal: WalWatch::new(metrics) }
    }

    pub(super) async fn commit(&mut self, jobs: Vec<Job>, appends: Vec<Append>) -> sqlx::Result<()> {
        let entry = self.journal.plan(appends);
        // A lone statement commits itself, in one trip to the connection's thread instead of three.
        if jobs.is_empty() && entry.is_one_statement() {
            entry.write(&mut self.db).await?;
        } else if let Err(error) = self.transact(jobs, &entry).await {
            self.roll_back().await;
            return Err(error);
        }
        self.journal.remember(entry);
        self.wal.check(&mut self.db).await;
        Ok(())
    }

    async fn transact(&mut self, jobs: Vec<Job>, entry: &Entry) -> sqlx::Result<()> {
        self.db.script("BEGIN IMMEDIATE").await?;
        for job in jobs {
            job(&mut self.db).await?;
        }
        entry.write(&mut self.db).await?;
        self.db.commit().await
    }

    /// Starts again from the disk, as after a crash, since a commit that failed may have reached it.
    pub(super) async fn recover(&mut self) -> sqlx::Result<()> {
        if let Err(error) = recovery::empty_journal(&mut self.db).await {
            self.roll_back().await;
            return Err(error);
        }
        self.journal.reset();
        Ok(())
    }

    async fn roll_back(&mut self) {
        // It fails when SQLite has already rolled back, or nothing had begun.
        let _ = self.db.script("ROLLBACK").await;
    }

    pub(super) async fn close(self) {
        self.db.close().await;
    }
}

/// SQLite has no arrays, so a list travels as JSON.
pub(super) fn query(Sql { mut text, values }: Sql) -> Query<'static, Sqlite, SqliteArguments> {
    for (number, value) in (1..).zip(&values) {
        if matches!(value, Value::Integers(_) | Value::Texts(_)) {
            text = text.replace(&format!("= ANY(${number})"), &format!("IN (SELECT value FROM json_each(${number}))"));
        }
    }
    values.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, value| match value {
        Value::Flag(flag) => query.bind(flag),
        Value::Integer(integer) => query.bind(integer),
        Value::Real(real) => query.bind(real),
        Value::Text(text) => query.bind(text),
        Value::Bytes(bytes) => query.bind(bytes),
        Value::Integers(list) => query.bind(to_json(&list)),
        Value::Texts(list) => query.bind(to_json(&list)),
    })
}

/// The chunks that hold some sequence numbers, starting with the last one that begins at or before them.
pub(super) fn select_runs(numbers: &[i64], sequence: Range<i64>) -> Sql {
    let query = Sql::new(
        "SELECT match, first, count, events FROM json_each($1) wanted CROSS JOIN chunks ON match = wanted.value
         WHERE first >= coalesce((SELECT max(first) FROM chunks WHERE match = wanted.value AND first <= $2), $2)
           AND first < $3
         ORDER BY wanted.rowid, first",
    );
    query.bind(numbers.to_vec()).bind(sequence.start).bind(sequence.end)
}

pub(super) fn select_last_events(numbers: Vec<i64>) -> Sql {
    let query = Sql::new(
        "SELECT number, plies, (
             SELECT iif(json_valid(events), events -> '$[#-1]', NULL) FROM chunks
             WHERE match = number ORDER BY first DESC LIMIT 1
         ) AS event
         FROM matches WHERE number = ANY($1)",
    );
    query.bind(numbers)
}

pub(super) async fn insert_runs(db: &mut Connection, runs: Vec<(i64, Run)>) -> sqlx::Result<()> {
    for (number, run) in runs {
        db.execute(insert_run(number, run)).await?;
    }
    Ok(())
}

pub(super) async fn delete_chunks(db: &mut Connection, numbers: Vec<i64>) -> sqlx::Result<()> {
    db.execute(Sql::new("DELETE FROM chunks WHERE match = ANY($1)").bind(numbers)).await?;
    Ok(())
}

fn insert_run(number: i64, run: Run) -> Sql {
    let insert = Sql::new("INSERT INTO chunks VALUES ($1, $2, $3, CAST($4 AS TEXT))");
    insert.bind(number).bind(run.first).bind(run.count).bind(Value::Bytes(Some(run.events)))
}
