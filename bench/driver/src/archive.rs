//! Databases that would take too long to play. This is the only code here that knows the server's tables.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::rig::{Rig, output};
use crate::wire::Script;

/// Short games that random bots end in every way.
const PRESETS: [&str; 4] = ["wall", "lax-fool", "outward", "king"];
const CHUNK_EVENTS: usize = 1000;

/// A database of so many finished matches, which is built once for all cases.
pub async fn finished(rig: &Rig, matches: u32) -> Result<PathBuf> {
    let database = rig.scratch.join(format!("{matches}.db"));
    if database.exists() {
        return Ok(database);
    }
    eprintln!("  storing {matches} matches");
    let draft = rig.new_database()?;
    for preset in PRESETS {
        let (records, games) = (draft.with_file_name(preset), rig.count(500).max(25).to_string());
        let arena = ["arena", "--angel", "random-angel", "--devil", "random-devil", "--preset", preset];
        output(rig.program("angel").args(arena).args(["--games", &games, "--out"]).arg(&records)).await?;
        output(rig.program("angel-server").args(["import", "--database"]).arg(&draft).arg(&records)).await?;
    }
    let mut db = open(&draft).await?;
    sqlx::query(include_str!("multiply.sql")).bind(matches).execute(&mut db).await?;
    db.close().await?;
    // Otherwise the kernel would write it out during a measurement.
    File::open(&draft)?.sync_all()?;
    std::fs::rename(draft, &database)?;
    Ok(database)
}

/// Gives the one ladder of a stopped server 200 entrants, and so many matches among them.
pub async fn fill_ladder(database: &Path, matches: u32) -> Result<()> {
    eprintln!("  storing {matches} matches");
    let mut db = open(database).await?;
    sqlx::query(include_str!("ladder.sql")).bind(matches).execute(&mut db).await?;
    db.close().await?;
    Ok(File::open(database)?.sync_all()?)
}

/// A copy that a case may change.
pub fn copy(database: &Path, copy: &Path) -> Result<()> {
    std::fs::copy(database, copy)?;
    Ok(File::open(copy)?.sync_all()?)
}

/// Makes a database with one finished match of the random bots.
pub async fn one_long_match(rig: &Rig, plies: u32, database: &Path) -> Result<()> {
    let record = database.with_extension("jsonl");
    let rules = json!({"power": 100, "rounds": plies / 2}).to_string();
    let arena = ["arena", "--angel", "random-angel", "--devil", "random-devil", "--games", "1", "--rules", &rules];
    output(rig.program("angel").args(arena).arg("--out").arg(&record)).await?;
    output(rig.program("angel-server").args(["import", "--database"]).arg(database).arg(&record)).await?;
    Ok(())
}

/// Gives the one match of a stopped server the log of having been played up to `ply`.
pub async fn fast_forward(database: &Path, script: Script, ply: u32) -> Result<()> {
    let plies = (0..ply).map(|ply| json!({"ply": [ply, script.cell(ply), 0, 0, 300_000, 300_000]}).to_string());
    let events: Vec<_> = std::iter::once(json!({"started": {"elapsed_ms": 0}}).to_string()).chain(plies).collect();
    let mut db = open(database).await?;
    sqlx::query("BEGIN; DELETE FROM journal; DELETE FROM chunks").execute(&mut db).await?;
    for (first, chunk) in (0_u32..).step_by(CHUNK_EVENTS).zip(events.chunks(CHUNK_EVENTS)) {
        let insert = sqlx::query("INSERT INTO chunks SELECT number, ?, ?, ? FROM matches");
        insert.bind(first).bind(chunk.len() as u32).bind(format!("[{}]", chunk.join(","))).execute(&mut db).await?;
    }
    sqlx::query("COMMIT").execute(&mut db).await?;
    Ok(db.close().await?)
}

async fn open(database: &Path) -> Result<SqliteConnection> {
    Ok(SqliteConnectOptions::new().filename(database).foreign_keys(false).connect().await?)
}
