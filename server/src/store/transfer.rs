//! Moving everything from an SQLite file to PostgreSQL, and back. Each way is one transaction at both ends.

use std::path::Path;

use anyhow::{Context, ensure};
use futures_util::TryStreamExt;

use super::log::{self, Run};
use super::postgres::{self, DatabaseServer, Role};
use super::sql::{Connection, Row, Sql, Value};
use super::sqlite::{self, DatabaseFile};

/// The tables that both schemas have, each after those that it refers to. Triggers fill the totals, the placements
/// and the rated presets.
const TABLES: &[&str] = &[
    "settings",
    "players",
    "devices",
    "roster",
    "matches",
    "studies",
    "remarks",
    "tallies",
    "contests",
    "entrants",
    "pairings",
    "ladder_versions",
    "ladder_open_pairings",
    "ladder_tallies",
    "ladder_history",
    "ratings",
    "rated_matches",
    "puzzle_results",
];
const ROWS_AT_A_TIME: usize = 500;

struct Table {
    name: &'static str,
    /// Each column's name, and its type as PostgreSQL calls it.
    columns: Vec<(String, String)>,
}

pub(super) async fn restore(source: &DatabaseFile, server: &DatabaseServer) -> anyhow::Result<()> {
    server.require_same_version(&server.migrate().await?)?;
    let fault = |error| server.fault(error);
    let mut to = server.connect(Role::Maintenance).await.map_err(fault)?;
    // Before the lock too, which would hold up the play on a database that is in use.
    require_unused(&mut to, server).await?;

    // Opening a file migrates it and empties its journal, so that is done to a copy.
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let copy = DatabaseFile::new(&folder.path().join("angel.db"));
    source.back_up(copy.path()).await?;
    let (mut from, _lock) = copy.open().await.with_context(|| format!("cannot restore {source}"))?;

    postgres::begin_turn(&mut to).await.map_err(fault)?;
    require_unused(&mut to, server).await?;
    let copied = fill_postgres(&mut from, &mut to, source.existing_host_token()?).await;
    from.close().await;
    copied.map_err(fault)
}

/// A server that has only been started on the database has left nothing but its house bots.
async fn require_unused(db: &mut Connection, server: &DatabaseServer) -> anyhow::Result<()> {
    let query = Sql::new(
        "SELECT EXISTS (SELECT FROM nodes WHERE expires_at > clock_timestamp()) AS has_nodes,
                EXISTS (SELECT FROM matches) OR EXISTS (SELECT FROM contests)
                OR EXISTS (SELECT FROM devices) AS has_data",
    );
    for row in db.rows(query).await.map_err(|error| server.fault(error))? {
        ensure!(!row.get::<bool>("has_data")?, "{server} is not empty; restore into a new database");
        ensure!(!row.get::<bool>("has_nodes")?, "{server} is in use by an angel-server; stop it first");
    }
    Ok(())
}

async fn fill_postgres(from: &mut Connection, to: &mut Connection, host_token: Option<String>) -> sqlx::Result<()> {
    to.script("DELETE FROM nodes; DELETE FROM settings; DELETE FROM players").await?;
    let tables = describe_tables(to).await?;
    copy_all(from, to, &tables).await?;
    let keep_token = Sql::new("UPDATE angel_installation SET host_token = coalesce($1, host_token)");
    to.execute(keep_token.bind(host_token)).await?;
    to.script(
        "SELECT setval(pg_get_serial_sequence('players', 'number'), max(number)) FROM players;
         SELECT setval(pg_get_serial_sequence('rated_matches', 'sequence'), max(sequence)) FROM rated_matches",
    )
    .await?;
    to.script(&format!("ANALYZE events, {}", TABLES.join(", "))).await?;
    to.commit().await
}

pub(super) async fn back_up(server: &DatabaseServer, copy: &Path) -> anyhow::Result<()> {
    let mut from = server.connect(Role::Maintenance).await.map_err(|error| server.fault(error))?;
    server.require_same_version(&server.require(&mut from).await?)?;
    ensure!(!copy.exists(), "{} already exists", copy.display());
    let failed = || format!("cannot write {}", copy.display());
    let draft = sqlite::draft_of(copy).with_context(failed)?;
    let mut to = DatabaseFile::new(draft.path()).create().await.with_context(failed)?;
    let copied = fill_sqlite(&mut from, &mut to).await;
    to.close().await;
    from.close().await;
    copied.map_err(|error| anyhow::anyhow!("cannot copy {server} to {}: {error}", copy.display()))?;
    sqlite::publish(draft, copy).with_context(failed)
}

async fn fill_sqlite(from: &mut Connection, to: &mut Connection) -> sqlx::Result<()> {
    from.begin_snapshot().await?;
    to.script("BEGIN").await?;
    let tables = describe_tables(from).await?;
    copy_all(from, to, &tables).await?;
    to.commit().await
}

/// PostgreSQL is asked, since only it tells a flag from a number.
async fn describe_tables(postgres: &mut Connection) -> sqlx::Result<Vec<Table>> {
    let mut tables = Vec::new();
    for &name in TABLES {
        let query = Sql::new(
            "SELECT attname::TEXT AS name, atttypid::REGTYPE::TEXT AS type FROM pg_attribute
             WHERE attrelid = $1::REGCLASS AND attnum > 0 AND NOT attisdropped AND attgenerated = ''",
        );
        let columns = postgres.decoded(query.bind(name), |row| Ok((row.get("name")?, row.get("type")?))).await?;
        tables.push(Table { name, columns });
    }
    Ok(tables)
}

async fn copy_all(from: &mut Connection, to: &mut Connection, tables: &[Table]) -> sqlx::Result<()> {
    for table in tables {
        copy_table(from, to, table).await?;
    }
    let all_matches = Sql::new("SELECT number FROM matches ORDER BY number");
    let numbers: Vec<i64> =
        from.stream(all_matches).and_then(async |row| row.get::<i64>("number")).try_collect().await?;
    for numbers in numbers.chunks(ROWS_AT_A_TIME) {
        let query = log::select_runs(from, numbers, log::WHOLE);
        let mut batches = from.stream(query).try_chunks(ROWS_AT_A_TIME);
        while let Some(rows) = batches.try_next().await.map_err(|error| error.1)? {
            log::insert(to, rows.iter().map(Run::read).collect::<sqlx::Result<_>>()?).await?;
        }
    }
    Ok(())
}

async fn copy_table(from: &mut Connection, to: &mut Connection, Table { name, columns }: &Table) -> sqlx::Result<()> {
    let names: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
    let names = names.join(", ");
    let mut batches = from.stream(Sql::new(format!("SELECT {names} FROM {name}"))).try_chunks(ROWS_AT_A_TIME);
    while let Some(rows) = batches.try_next().await.map_err(|error| error.1)? {
        let values = |row: &Row| columns.iter().map(|(name, kind)| value(row, name, kind)).collect();
        let rows: Vec<Vec<Value>> = rows.iter().map(values).collect::<sqlx::Result<_>>()?;
        let mut insert = Sql::new(format!("INSERT INTO {name} ({names})"));
        insert.push_values(rows);
        to.execute(insert).await?;
    }
    Ok(())
}

fn value(row: &Row, column: &str, kind: &str) -> sqlx::Result<Value> {
    Ok(match kind {
        "boolean" => Value::Flag(row.get(column)?),
        "bigint" => Value::Integer(row.optional(column)?),
        "double precision" => Value::Real(row.get(column)?),
        "bytea" => Value::Bytes(row.optional(column)?),
        _ => Value::Text(row.optional(column)?),
    })
}
