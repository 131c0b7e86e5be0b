//! One connection. sqlx would wait for minutes on a database that has vanished, so every exchange has a deadline.

use std::time::Duration;

use futures_util::stream::BoxStream;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, Postgres};

use crate::store::sql::{Sql, Value};

const CONNECT_DEADLINE: Duration = Duration::from_secs(3);
const PING_DEADLINE: Duration = Duration::from_secs(1);

/// Every query here is served by an index, and its plan must not depend on how full the tables were when it was made.
/// A commit must be on disk, and on any synchronous replica, whatever the host's default is.
const SETTINGS: &str = "
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', FALSE)
    WHERE current_setting('synchronous_commit') IN ('off', 'local', 'remote_write')";

pub(in crate::store) struct Link {
    db: PgConnection,
    deadline: Duration,
}

/// What a connection is for, which decides how patient each end is with the other.
#[derive(Clone, Copy)]
pub(in crate::store) enum Role {
    Writer,
    Reader,
    /// It holds an advisory lock for its node.
    Lock,
    /// Migrating, backing up and restoring.
    Maintenance,
}

impl Role {
    /// How long one exchange may take, and how long PostgreSQL lets the connection idle inside a transaction.
    fn patience(self) -> (Duration, Duration) {
        let (deadline, idle) = match self {
            // A frozen node loses its locks before the nodes that wait for them give up.
            Role::Writer => (3, 2),
            Role::Lock => (5, 3),
            Role::Reader => (10, 30),
            Role::Maintenance => (86_400, 600),
        };
        (Duration::from_secs(deadline), Duration::from_secs(idle))
    }
}

impl Link {
    pub(super) async fn open(options: &PgConnectOptions, role: Role) -> sqlx::Result<Link> {
        let (deadline, idle) = role.patience();
        let db = within(CONNECT_DEADLINE, options.connect()).await?;
        let mut link = Link { db, deadline: CONNECT_DEADLINE };
        // PostgreSQL gives up too, so that statements which were abandoned do not pile up there.
        let timeouts = format!(
            "SET statement_timeout = {}; SET idle_in_transaction_session_timeout = {}",
            deadline.as_millis(),
            idle.as_millis()
        );
        link.script(&format!("{timeouts}; {SETTINGS}")).await?;
        if matches!(role, Role::Writer) {
            // PostgreSQL would otherwise plan a statement that takes lists anew each time.
            link.script("SET plan_cache_mode = force_generic_plan").await?;
        }
        link.deadline = deadline;
        Ok(link)
    }

    pub(in crate::store) async fn execute(&mut self, statement: Sql) -> sqlx::Result<u64> {
        Ok(within(self.deadline, query(statement).execute(&mut self.db)).await?.rows_affected())
    }

    pub(in crate::store) async fn rows(&mut self, sql: Sql) -> sqlx::Result<Vec<PgRow>> {
        within(self.deadline, query(sql).fetch_all(&mut self.db)).await
    }

    /// It has no deadline.
    pub(in crate::store) fn stream(&mut self, sql: Sql) -> BoxStream<'_, sqlx::Result<PgRow>> {
        query(sql).fetch(&mut self.db)
    }

    pub(in crate::store) async fn script(&mut self, text: &str) -> sqlx::Result<()> {
        within(self.deadline, sqlx::raw_sql(AssertSqlSafe(text)).execute(&mut self.db)).await?;
        Ok(())
    }

    pub(in crate::store) async fn is_alive(&mut self) -> bool {
        within(PING_DEADLINE, self.db.ping()).await.is_ok()
    }

    pub(in crate::store) async fn close(self) -> sqlx::Result<()> {
        within(PING_DEADLINE, self.db.close()).await
    }

    pub(super) fn native(&mut self) -> &mut PgConnection {
        &mut self.db
    }
}

async fn within<T>(deadline: Duration, exchange: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    match tokio::time::timeout(deadline, exchange).await {
        Ok(result) => result,
        Err(_) => {
            Err(std::io::Error::new(std::io::ErrorKind::TimedOut, format!("no answer within {deadline:?}")).into())
        }
    }
}

fn query(Sql { text, values }: Sql) -> Query<'static, Postgres, PgArguments> {
    values.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, value| match value {
        Value::Flag(flag) => query.bind(flag),
        Value::Integer(integer) => query.bind(integer),
        Value::Real(real) => query.bind(real),
        Value::Text(text) => query.bind(text.map(without_nul)),
        Value::Bytes(bytes) => query.bind(bytes),
        Value::Integers(list) => query.bind(list),
        Value::Texts(list) => query.bind(list.into_iter().map(without_nul).collect::<Vec<_>>()),
    })
}

/// PostgreSQL's text cannot hold NUL. Nothing that is stored has one, but a search may ask for one.
fn without_nul(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }
}
