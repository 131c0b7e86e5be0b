//! What is decided on one node holds on the others at once.

use angel_tests::{Server, Setup, Socket, Table, User};
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::ledger::Ledger;
use crate::steps::{granted, metric, play};

fn start() -> Server {
    Server::on(Setup::Cluster(2), &["--no-rate-limits"])
}

fn nodes(server: &Server) -> [&Server; 2] {
    server.members().try_into().ok().unwrap()
}

async fn as_host(node: &Server, method: Method, path: &str, body: Value) -> Value {
    let (status, answer) = node.call(method, &format!("/api/v1/host/{path}"), &node.host_token(), body).await;
    assert_eq!(status, 200, "{answer}");
    answer
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_rename_a_reissued_token_and_a_ban_reach_a_player_on_another_node() {
    let server = start();
    let [here, there] = nodes(&server);
    let act = async |action| as_host(here, Method::POST, "players/eve", action).await;
    let hello = async |token: &Value| there.connect().await.ask("hello", json!({ "token": token })).await;
    let mut table = Table::between(there.player("ada").await, here.player("bob").await, json!({})).await;

    as_host(here, Method::POST, "players/ada", json!({ "action": "rename", "name": "eve" })).await;
    assert_eq!(table.angel.expect(json!({ "type": "renamed" })).await["player"]["name"], "eve");
    let watched = granted(&mut here.connect().await, "watch", json!({ "match": table.id })).await;
    assert_eq!(watched["players"]["angel"]["name"], "eve");

    let token = &act(json!({ "action": "reissue" })).await["token"];
    assert_eq!(table.angel.closed().await, Some(4001));
    assert_eq!(hello(&json!(table.angel.token)).await["code"], "bad_token");

    let mut back = there.connect().await.hello(json!({ "token": token })).await;
    act(json!({ "action": "ban" })).await;
    assert_eq!(back.closed().await, Some(4001));
    assert_eq!(hello(token).await["code"], "banned");
    act(json!({ "action": "unban" })).await;
    assert_eq!(hello(token).await["matches"], json!([table.id]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn every_node_enforces_the_join_code_that_was_stored_last() {
    let server = start();
    let [here, there] = nodes(&server);
    let token = server.host_token();
    let set = async |node: &Server, code: Value| {
        assert_eq!(node.call(Method::PUT, "/api/v1/host/join-code", &token, json!({ "code": code })).await.0, 200);
    };
    let admits = async |node: &Server, code: &str| node.get(&format!("/api/v1/matches?join={code}")).await.0 == 200;

    let mut guest = there.guest().await;
    set(here, json!("sesame")).await;
    assert!(!admits(there, "").await && admits(there, "sesame").await);
    assert_eq!(guest.closed().await, Some(4001));

    for _ in 0..10 {
        tokio::join!(set(here, json!("this")), set(there, json!("that")));
        let stored = server.postgres().unwrap().sql("SELECT value FROM settings WHERE name = 'join_code'");
        assert!(admits(here, &stored).await && admits(there, &stored).await);
    }
    set(there, Value::Null).await;
    assert!(admits(here, "").await);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_match_that_is_deleted_leaves_the_lobby_of_another_node() {
    let server = start();
    let [here, there] = nodes(&server);
    let mut table = Table::new(here, json!({})).await;
    play(&mut table, 0..2, &Ledger::default()).await;
    table.angel.ask("resign", json!({ "match": table.id })).await;
    let mut follower = there.connect().await;
    assert_eq!(follower.ask("lobby", json!({})).await["recent"][0]["match"], table.id);
    // A new follower has the lobby published once more.
    follower.expect(json!({ "type": "lobby" })).await;
    as_host(here, Method::DELETE, &format!("matches/{}", table.id), Value::Null).await;
    follower.expect(json!({ "type": "lobby", "recent": [] })).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_seek_that_is_repeated_on_two_nodes_at_once_comes_to_one_match() {
    let server = start();
    let [here, there] = nodes(&server);
    let (mut maker, first) = (here.guest().await, here.guest().await);
    let mut copies = [there.return_as(&first).await, first];
    for round in 0..30 {
        // With two offers, each copy could take one. With one, the other could make its own, and with none, both.
        let rules = json!({ "rounds": 10 + round });
        for _ in 0..round % 3 {
            granted(&mut maker, "seek", json!({ "rules": rules })).await;
        }
        let seek = json!({ "rules": rules, "key": Uuid::new_v4() });
        let ask = async |copy: &mut Socket| granted(copy, "seek", seek.clone()).await["match"].clone();
        let ids = join_all(copies.iter_mut().map(ask)).await;
        assert_eq!(ids[0], ids[1], "with {} offers", round % 3);
    }
    // A pong says that the node has heard all that the other had to tell.
    join_all(copies.iter_mut().map(|copy| copy.ask("ping", json!({})))).await;
    assert_eq!(metric(&server, "angel_matches_playing").await, 20);
    assert_eq!(metric(&server, "angel_matches_waiting").await, 20);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn the_host_sees_each_node_with_its_matches() {
    let server = start();
    let [here, there] = nodes(&server);
    let tables = [Table::new(here, json!({})).await, Table::new(there, json!({})).await];
    let mut host = User::of(here);
    host.env.push(("ANGEL_HOST_TOKEN", server.host_token()));
    let printed = host.start("host overview").succeeds();
    let parts: Vec<&str> = printed.split("\n\nnode ").skip(1).collect();
    assert_eq!(parts.len(), 2, "{printed}");
    for part in parts {
        assert!(part.contains("alive, 1 match, 2 connections"), "{printed}");
        assert_eq!(tables.iter().filter(|table| part.contains(&table.id)).count(), 1, "{printed}");
    }
    assert!(tables.iter().all(|table| printed.contains(&table.id)), "{printed}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn records_are_imported_while_the_nodes_serve() {
    let (server, elsewhere, ledger) = (start(), Server::on_sqlite(), Ledger::default());
    let mut played = Table::new(&elsewhere, json!({})).await;
    play(&mut played, 0..4, &ledger).await;
    let file = elsewhere.folder.path().join("records.jsonl");
    std::fs::write(&file, elsewhere.get("/api/v1/export").await.1).unwrap();

    let mut live = Table::new(&server, json!({})).await;
    let output = server.subcommand("import").arg(file).output().unwrap();
    assert!(output.stdout.starts_with(b"1 imported"), "{output:?}");
    play(&mut live, 0..2, &ledger).await;
    for node in nodes(&server) {
        let record = node.json(&format!("/api/v1/matches/{}", played.id)).await;
        assert_eq!((&record["imported"], &record["plies"]), (&json!(true), &json!(4)));
    }
    assert_eq!(metric(&server, "angel_matches_playing").await, 1);
}
