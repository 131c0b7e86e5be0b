//! What the host can see in the log, and delete.

use angel_tests::{Server, Setup, Table, User, json_lines};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{export, finish, ids, sql};

async fn as_host(server: &Server, method: Method, route: &str, body: Value) -> (u16, Value) {
    server.call(method, &format!("/api/v1/host/{route}"), &server.host_token(), body).await
}

#[cfg(unix)]
#[tokio::test]
async fn the_log_tells_of_starts_stops_and_the_hosts_actions_in_json() {
    let mut server = Server::on(Setup::Sqlite, &["--log-format", "json"]);
    let (ada, bob) = (server.player("ada").await, server.player("bob").await);
    let table = finish(&server, &ada, &bob).await;
    let (_, account) = as_host(&server, Method::POST, "players/ada", json!({ "action": "reissue" })).await;
    as_host(&server, Method::POST, "players/ada", json!({ "action": "erase" })).await;
    as_host(&server, Method::PUT, "join-code", json!({ "code": "owls-at-night" })).await;
    as_host(&server, Method::DELETE, &format!("matches/{}", table.id), Value::Null).await;
    server.stop(rustix::process::Signal::TERM);

    let log = server.log();
    let lines = json_lines(&log);
    assert!(lines.iter().all(|line| line["level"] == "INFO" && line["timestamp"].is_string()), "{log}");
    let line = |message: &str| lines.iter().find(|line| line["message"] == message).unwrap_or_else(|| panic!("{log}"));
    assert_eq!(line("started")["address"], server.address);
    assert_eq!(line("the host acted on a player")["action"], "reissue");
    assert_eq!(line("the host acted on a player")["player"], ada.player["id"]);
    assert_eq!(line("the host deleted a match")["match"], table.id);
    assert_eq!(line("stopping")["signal"], "SIGTERM");
    assert_eq!(lines.last().unwrap()["message"], "stopped");
    for secret in [account["token"].as_str().unwrap(), "owls-at-night", "\"ada\"", &server.host_token()] {
        assert!(!log.contains(secret), "{secret}");
    }

    server.flags = vec!["--log-level".into(), "warn".into()];
    server.restart();
    server.stop(rustix::process::Signal::TERM);
    assert_eq!(server.log(), log);
}

#[tokio::test]
async fn a_deleted_match_is_gone_from_everywhere_and_a_live_one_is_refused() {
    let mut server = Server::start();
    let (ada, bob) = (server.player("ada").await, server.player("bob").await);
    let kept = finish(&server, &bob, &ada).await;
    let mut doomed = Table::between(ada, bob, json!({})).await;
    doomed.play(json!([[3, 4], [0, 2]])).await;
    let route = format!("matches/{}", doomed.id);
    assert_eq!(as_host(&server, Method::DELETE, &route, Value::Null).await.1["code"], "wrong_stage");
    doomed.devil.ask("resign", json!({ "match": doomed.id })).await;
    assert_eq!(as_host(&server, Method::DELETE, &route, Value::Null).await, (200, json!({ "match": doomed.id })));

    assert_eq!(as_host(&server, Method::DELETE, &route, Value::Null).await.0, 404);
    assert_eq!(server.get(&format!("/api/v1/{route}")).await.0, 404);
    assert_eq!(ids(&export(&server, "").await), [&kept.id]);
    let results = json!([{ "preset": null, "side": "devil", "won": 0, "lost": 1 }]);
    assert_eq!(server.json("/api/v1/players/ada").await["results"], results);
    assert_eq!(as_host(&server, Method::GET, "overview", Value::Null).await.1["stored_matches"], 1);
    assert_eq!(as_host(&server, Method::POST, "ratings", Value::Null).await.1["matches"], 0);

    // The next match does not inherit the deleted one's plies, which SQLite's journal still holds.
    let next = Table::new(&server, json!({})).await;
    server.restart();
    assert_eq!(server.json(&format!("/api/v1/matches/{}", next.id)).await["moves"], json!([]));
}

#[tokio::test]
async fn pruning_deletes_what_its_dry_run_counted_while_play_goes_on() {
    let server = Server::start();
    let mut host = User::of(&server);
    host.env.push(("ANGEL_HOST_TOKEN", server.host_token()));
    let (mut ada, bob) = (server.player("ada").await, server.player("bob").await);
    let others = finish(&server, &bob, &server.guest().await).await;
    for round in 0..60 {
        let made = ada.ask("create", json!({ "private": round < 5, "opening": [[1, 1]] })).await;
        ada.ask("abort", json!({ "match": made["match"] })).await;
    }
    let mut live = Table::between(ada, bob, json!({})).await;

    let counted = "60 matches (5 private) with 60 plies\nkept 1 match";
    let dry_run = host.start("host prune --until 2999-01-01 --player ada --dry-run").succeeds();
    assert!(dry_run.starts_with(&format!("would delete {counted}")), "{dry_run}");
    assert_eq!(ids(&export(&server, "").await).len(), 57);
    assert!(host.start("host prune --until 2001-01-01").succeeds().starts_with("deleted 0 matches"));
    host.start("host prune --player ada").fails_with("until");
    let (status, refusal) =
        as_host(&server, Method::POST, "prune", json!({ "until": "2999-01-01", "playr": "x" })).await;
    assert!(status == 400 && refusal["message"].as_str().unwrap().contains("playr"), "{refusal}");

    let pruning = host.start("host prune --until 2999-01-01 --player ada");
    live.play(json!([[3, 4], [0, 2], [1, 4], [2, 4]])).await;
    assert!(pruning.succeeds().starts_with(&format!("deleted {counted}")));
    assert_eq!(ids(&export(&server, "").await), [&others.id, &live.id]);
    assert!(host.start(&format!("host delete {}", others.id)).succeeds().contains("deleted"));
}

#[tokio::test]
async fn the_leg_of_a_contest_is_kept() {
    let server = Server::start();
    let (_, contest) = as_host(&server, Method::POST, "contests", json!({ "name": "Cup" })).await;
    let route = format!("contests/{}", contest["id"].as_str().unwrap());
    let (mut ada, _bob) = (server.player("ada").await, server.player("bob").await);
    for action in [json!({ "action": "enter", "player": "ada" }), json!({ "action": "enter", "player": "bob" })] {
        as_host(&server, Method::POST, &route, action).await;
    }
    as_host(&server, Method::POST, &route, json!({ "action": "start" })).await;
    let id = ada.expect(json!({ "type": "state" })).await["match"].take();
    ada.ask("resign", json!({ "match": id })).await;
    let (_, refusal) =
        as_host(&server, Method::DELETE, &format!("matches/{}", id.as_str().unwrap()), Value::Null).await;
    assert!(refusal["message"].as_str().unwrap().contains("leg of a contest"), "{refusal}");
    assert_eq!(as_host(&server, Method::POST, "prune", json!({ "until": "2999-01-01" })).await.1["matches"], 0);
}

#[tokio::test]
async fn a_reader_that_keeps_the_wal_growing_is_reported() {
    let server = Server::on_sqlite();
    let mut ada = server.guest().await;
    let mut reader = sql(&server.database()).await;
    sqlx::query("BEGIN; SELECT count(*) FROM match_history").execute(&mut reader).await.unwrap();
    let write_until = async |ada: &mut angel_tests::Socket, news: &str| {
        while !server.log().contains(news) {
            assert_eq!(ada.ask("create", json!({})).await["type"], "state");
            ada.unread.clear();
        }
    };
    tokio::time::timeout(angel_tests::PATIENCE, write_until(&mut ada, "the WAL keeps growing")).await.unwrap();
    assert!(!server.get("/metrics").await.1.contains("angel_wal_backlog_bytes 0"));
    sqlx::query("COMMIT").execute(&mut reader).await.unwrap();
    tokio::time::timeout(angel_tests::PATIENCE, write_until(&mut ada, "the WAL has stopped growing")).await.unwrap();
}
