//! The generated documents are fresh, and true of real traffic.

use std::collections::BTreeSet;

use angel_tests::schema::{CLIENT_MESSAGE, RECORD, REGENERATE, SERVER_MESSAGE};
use angel_tests::{Server, Socket, Table, json_lines, root};
use serde_json::{Value, json};

#[tokio::test]
async fn the_reference_is_what_the_server_serves() {
    let server = Server::start();
    for name in ["schema.json", "openapi.json"] {
        let ((status, served), path) =
            (server.get(&format!("/api/v1/{name}")).await, root().join("docs/reference").join(name));
        assert_eq!(status, 200);
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            // Other tests are reading it.
            let draft = path.with_extension("draft");
            std::fs::write(&draft, &served).and_then(|()| std::fs::rename(draft, &path)).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == served, "docs/reference/{name} is stale; run: {REGENERATE}");
    }
}

/// The types of the messages that have passed through sockets, which validate them.
#[derive(Default)]
struct Traffic {
    sent: BTreeSet<String>,
    heard: BTreeSet<String>,
}

impl Traffic {
    async fn ask(&mut self, socket: &mut Socket, kind: &str, fields: Value) -> Value {
        let answer = socket.ask(kind, fields).await;
        if answer["type"] != "error" {
            self.sent.insert(kind.into());
        }
        self.heard.extend(socket.unread.iter().chain([&answer]).map(|heard| heard["type"].as_str().unwrap().into()));
        answer
    }
}

#[tokio::test]
async fn every_type_of_message_fits_the_schema() {
    let server = Server::start();
    let (mut traffic, mut ada, mut bob) = (Traffic::default(), server.connect().await, server.player("bob").await);
    traffic.ask(&mut ada, "hello", json!({ "name": "ada", "bot": true })).await;
    traffic.ask(&mut ada, "rename", json!({ "name": "ada-2" })).await;

    let clock = json!({ "initial_ms": 600_000, "increment_ms": 0 });
    let sought = traffic.ask(&mut ada, "seek", json!({ "rules": "king", "clock": clock })).await;
    traffic.ask(&mut bob, "lobby", json!({})).await;
    for kind in ["watch", "unwatch"] {
        traffic.ask(&mut bob, kind, json!({ "match": sought["match"] })).await;
    }
    traffic.ask(&mut ada, "abort", json!({ "match": sought["match"] })).await;

    let rules = json!({ "dimensions": 3, "power": [1, 2, 3], "hits": 2, "devil": { "planes": 1 } });
    let create = json!({ "side": "angel", "rules": rules, "opponent": { "player": "bob" }, "opening": [[1, 1, 1]] });
    let id = traffic.ask(&mut ada, "create", create).await["match"].take();
    traffic.ask(&mut bob, "join", json!({ "match": id })).await;
    for at in [[9, 9, 9], [0, 1, 0], [0, 1, 0]] {
        traffic.ask(&mut ada, "move", json!({ "match": id, "ply": 1, "at": at })).await;
    }
    traffic.ask(&mut bob, "resign", json!({ "match": id })).await;
    traffic.ask(&mut bob, "say", json!({ "match": id, "phrase": "good_game" })).await;
    traffic.ask(&mut bob, "rematch", json!({ "match": id })).await;
    traffic.ask(&mut bob, "create", json!({ "setup": "a3,0b4,0", "opponent": { "player": "ada-2" } })).await;
    traffic.ask(&mut ada, "ping", json!({})).await;

    assert_eq!(traffic.sent, CLIENT_MESSAGE.types());
    assert_eq!(traffic.heard, SERVER_MESSAGE.types());
}

#[tokio::test]
async fn records_fit_the_schema_at_every_stage() {
    let server = Server::start();
    let mut won = Table::new(&server, json!({ "rules": { "escape": 2 } })).await;
    won.play(json!([[1, 1], [2, 2]])).await;
    let paused = Table::new(&server, json!({ "rules": "one-plane", "opening": [[0, 5, 0]] })).await;
    let path = format!("/api/v1/host/matches/{}", paused.id);
    let (status, answer) =
        server.call(reqwest::Method::POST, &path, &server.host_token(), json!({ "action": "pause" })).await;
    assert_eq!(status, 200, "{answer}");
    let waiting = won.angel.ask("create", json!({})).await;

    let mut records = Vec::new();
    for id in [&won.id, &paused.id, waiting["match"].as_str().unwrap()] {
        records.push(server.json(&format!("/api/v1/matches/{id}")).await);
    }
    records.extend(json_lines(&server.get("/api/v1/export").await.1));
    assert_eq!(records.len(), 6);
    for mut record in records {
        assert!(RECORD.allows(&record), "{record}");
        record["moves"] = json!([[1]]);
        assert!(!RECORD.allows(&record));
    }
}

#[test]
fn the_schema_refuses_what_the_server_refuses() {
    let id = "00000000-0000-4000-8000-000000000000";
    assert!(CLIENT_MESSAGE.allows(&json!({ "type": "move", "match": id, "ply": 0, "at": [1, 2] })));
    for message in [
        json!({ "type": "move", "match": id, "at": [1, 2] }),
        json!({ "type": "move", "match": id, "ply": 0, "at": [1.5, 2] }),
        json!({ "type": "join", "match": "the last one" }),
        json!({ "type": "seek", "rules": { "powr": 2 } }),
        json!({ "type": "dance" }),
    ] {
        assert!(!CLIENT_MESSAGE.allows(&message), "{message}");
    }
}
