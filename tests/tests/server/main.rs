//! The real server, used as clients, reviewers and hosts use it.

mod accounts;
mod history;
mod host;
mod import;
mod lobby;
mod long_records;
mod matchmaking;
mod meeting;
mod pages;
mod play;
#[cfg(unix)]
mod postgres;
mod puzzles;
mod releases;
mod review;
mod setups;
mod solving;
mod standards;
mod starting;
mod studies;
mod tidying;
mod views;

use angel_tests::{Server, Socket, Table, json_lines};
use serde_json::{Value, json};

/// The angel's win in two rounds.
fn short_game() -> Value {
    json!([[5, 5], [1, 1], [-6, 6], [3, 3]])
}

/// Plays [`short_game`] between two players.
async fn finish(server: &Server, angel: &Socket, devil: &Socket) -> Table {
    let (angel, devil) = (server.return_as(angel).await, server.return_as(devil).await);
    let mut table = Table::between(angel, devil, json!({ "rules": { "rounds": 2 } })).await;
    table.play(short_game()).await;
    table
}

/// The ids of a list of records or summaries.
fn ids(records: &Value) -> Vec<&str> {
    records.as_array().unwrap().iter().map(|record| record["match"].as_str().unwrap()).collect()
}

/// The records of an export, as one list.
async fn export(server: &Server, query: &str) -> Value {
    let (status, body) = server.get(&format!("/api/v1/export?{query}")).await;
    assert_eq!(status, 200, "{body}");
    json_lines(&body).into()
}

/// Another program's connection to a database.
async fn sql(path: &std::path::Path) -> sqlx::SqliteConnection {
    use sqlx::ConnectOptions;
    sqlx::sqlite::SqliteConnectOptions::new().filename(path).create_if_missing(true).connect().await.unwrap()
}
