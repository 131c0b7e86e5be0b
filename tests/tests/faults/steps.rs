//! Small steps that the subjects share.

use std::ops::Range;
use std::time::{Duration, Instant};

use angel_tests::{PATIENCE, Server, Socket, Table};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::ConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};

use crate::ledger::Ledger;

/// A legal cell for each ply of a game that never ends early: the devil builds far from where the angel paces.
pub(crate) fn cell(ply: u64) -> Value {
    if ply.is_multiple_of(2) { json!([ply, 9]) } else { json!([u8::from(ply % 4 == 1), 0]) }
}

pub(crate) async fn play(table: &mut Table, plies: Range<u64>, ledger: &Ledger) {
    for ply in plies {
        let answer = ledger.note(table.attempt(cell(ply)).await);
        assert_eq!(answer["type"], "moved", "{answer}");
    }
}

pub(crate) fn id_of(message: &Value) -> String {
    message["match"].as_str().unwrap_or_else(|| panic!("{message}")).into()
}

/// The fields of a request that names the same match as `message`.
pub(crate) fn about(message: &Value) -> Value {
    json!({ "match": id_of(message) })
}

/// A match as a new watcher is shown it.
pub(crate) async fn state(server: &Server, id: &str) -> Value {
    server.connect().await.ask("watch", json!({ "match": id })).await
}

/// Sends a request that must be answered with a `state`.
pub(crate) async fn granted(socket: &mut Socket, kind: &str, fields: Value) -> Value {
    let answer = socket.ask(kind, fields).await;
    assert_eq!(answer["type"], "state", "{answer}");
    answer
}

#[track_caller]
pub(crate) fn assert_refused(answer: &Value, code: &str, naming: &str) {
    assert_eq!(answer["code"], code, "{answer}");
    assert!(answer["message"].as_str().unwrap().contains(naming), "{answer}");
}

pub(crate) async fn add_time(server: &Server, host_token: &str, id: &str) {
    let action = json!({ "action": "add_time", "side": "angel", "ms": 1 });
    assert_eq!(server.call(Method::POST, &format!("/api/v1/host/matches/{id}"), host_token, action).await.0, 200);
}

/// On a new port, since another test may take the old one while it is free.
pub(crate) fn restart(server: &mut Server) {
    server.forget_port();
    server.restart();
}

pub(crate) async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !holds().await {
        assert!(began.elapsed() < PATIENCE, "it never came about that {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// Of the whole cluster, if it is one.
pub(crate) async fn metric(server: &Server, name: &str) -> u64 {
    let mut values = Vec::new();
    for member in server.members() {
        let (_, text) = member.get("/metrics").await;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse::<u64>().ok());
        values.push(value.expect(name));
    }
    // Every node reports these for all.
    if ["angel_players_online", "angel_matches_waiting", "angel_matches_playing", "angel_nodes"].contains(&name) {
        return values.into_iter().max().unwrap();
    }
    values.into_iter().sum()
}

/// A connection to the server's database, as another program would have.
pub(crate) async fn database(server: &Server) -> SqliteConnection {
    SqliteConnectOptions::new().filename(server.database()).busy_timeout(PATIENCE).connect().await.unwrap()
}

/// Lets this process hold thousands of sockets. Windows has no such limit.
pub(crate) fn allow_many_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: maximum.or(Some(10_240)), maximum }).unwrap();
    }
}
