//! Caps on how many there may be at once. Each refusal names its cap, and a place that is given up is free again.

use angel_tests::{Server, Socket};
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::steps::{about, allow_many_files, assert_refused, cell, eventually, granted};

/// The connection, or the body of the 429.
async fn knock(server: &Server, forwarded_for: &str) -> Result<impl Sized + use<>, Value> {
    let mut request = format!("ws://{}/api/v1/ws", server.address).into_client_request().unwrap();
    request.headers_mut().insert("x-forwarded-for", forwarded_for.parse().unwrap());
    tokio_tungstenite::connect_async(request).await.map_err(|error| match error {
        Error::Http(answer) if answer.status() == 429 => {
            serde_json::from_slice(answer.body().as_ref().unwrap()).unwrap()
        }
        error => panic!("{error}"),
    })
}

#[tokio::test]
async fn connections_to_the_server() {
    let server = Server::single(&["--max-connections", "2", "--no-rate-limits"]);
    let (mut first, second) = (server.guest().await, server.guest().await);
    assert_refused(&knock(&server, "").await.err().unwrap(), "limit_reached", "2 connections to this server");
    for (status, body) in join_all((0..50).map(|_| server.get("/"))).await {
        assert_eq!(status, 429, "{body}");
    }
    granted(&mut first, "create", json!({})).await;
    drop(second);
    eventually("a place is free", async || knock(&server, "").await.is_ok()).await;
}

#[tokio::test]
async fn connections_from_one_address() {
    allow_many_files();
    let server = Server::single(&[]);
    let mut held = Vec::new();
    for _ in 0..1000 {
        held.push(TcpStream::connect(&server.address).await.unwrap());
    }
    assert_refused(&knock(&server, "192.0.2.1").await.err().unwrap(), "limit_reached", "1000 connections from one");
    held.pop();
    eventually("a place is free", async || knock(&server, "").await.is_ok()).await;
}

#[tokio::test]
async fn connections_from_one_address_behind_a_proxy() {
    allow_many_files();
    let server = Server::single(&["--trusted-proxy", "127.0.0.1"]);
    let mut held = Vec::new();
    for _ in 0..1000 {
        held.push(knock(&server, "192.0.2.1").await.unwrap());
    }
    assert_refused(&knock(&server, "192.0.2.1").await.err().unwrap(), "limit_reached", "1000 connections from one");
    assert!(knock(&server, "192.0.2.2").await.is_ok());
}

#[tokio::test]
async fn matches_on_the_server_even_when_all_ask_at_once() {
    let server = Server::single(&["--max-matches", "3", "--no-rate-limits"]);
    let mut players = join_all((0..20).map(|_| server.guest())).await;
    let answers = join_all(players.iter_mut().map(|player| player.ask("create", json!({})))).await;
    let (made, refused): (Vec<_>, Vec<_>) = answers.iter().enumerate().partition(|(_, it)| it["type"] == "state");
    assert_eq!(made.len(), 3);
    refused.iter().for_each(|(_, answer)| assert_refused(answer, "limit_reached", "3 unfinished matches on this"));
    let (owner, created) = made[0];
    players[owner].ask("abort", about(created)).await;
    granted(&mut players[owner], "create", json!({})).await;
}

#[tokio::test]
async fn matches_of_one_player_and_watches_of_one_connection() {
    let server = Server::with(&[]);
    let (mut ada, mut bob, mut watcher) = (server.guest().await, server.guest().await, server.connect().await);
    let mut last = Value::Null;
    for _ in 0..100 {
        last = granted(&mut ada, "create", json!({})).await;
        granted(&mut watcher, "watch", about(&last)).await;
    }
    let bobs = granted(&mut bob, "create", json!({})).await;
    for (kind, fields) in [("create", json!({})), ("seek", json!({})), ("join", about(&bobs))] {
        assert_refused(&ada.ask(kind, fields).await, "limit_reached", "100 unfinished matches for one player");
    }
    assert_refused(&watcher.ask("watch", about(&bobs)).await, "limit_reached", "100 watched matches");
    ada.ask("abort", about(&last)).await;
    granted(&mut ada, "join", about(&bobs)).await;
    granted(&mut watcher, "watch", about(&bobs)).await;
}

#[tokio::test]
async fn house_games() {
    let server = Server::with(&["--max-house-games", "17"]);
    let (mut ada, mut bob) = (server.guest().await, server.guest().await);
    let create =
        async |player: &mut Socket| player.ask("create", json!({ "opponent": { "house": "random-angel" } })).await;
    for _ in 0..16 {
        assert_eq!(create(&mut ada).await["status"], "playing");
    }
    assert_refused(&create(&mut ada).await, "limit_reached", "16 matches of house bots for one player");
    assert_eq!(create(&mut bob).await["status"], "playing");
    assert_refused(&create(&mut bob).await, "limit_reached", "17 matches of house bots on this server");
    granted(&mut bob, "create", json!({})).await;
}

#[tokio::test]
async fn the_size_of_a_game_and_its_wait() {
    let server = Server::with(&["--max-power", "5", "--max-plies", "100", "--waiting-seconds", "1"]);
    let mut ada = server.guest().await;
    for kind in ["create", "seek"] {
        let mut ask =
            async |power, rounds| ada.ask(kind, json!({ "rules": { "power": power, "rounds": rounds } })).await;
        assert_refused(&ask(6, 50).await, "bad_rules", "at most 5");
        assert_refused(&ask(5, 51).await, "bad_rules", "at most 100");
    }
    let largest = granted(&mut ada, "create", json!({ "rules": { "power": 5, "rounds": 50 } })).await;
    let opening = json!({ "opening": { "match": largest["match"], "ply": 100_001 } });
    assert_refused(&ada.ask("create", opening).await, "limit_reached", "100000 plies");
    assert_eq!(ada.expect(json!({ "type": "ended" })).await["outcome"]["reason"], "aborted");
}

#[tokio::test]
async fn exports_to_one_address() {
    let server = Server::single(&[]);
    let mut ada = server.guest().await;
    // Far more than the buffers on the way can hold, so that an export that is not read stays open.
    let rules = json!({ "rounds": 7000 });
    let first =
        granted(&mut ada, "create", json!({ "rules": rules, "opening": Value::from_iter((0..7000).map(cell)) })).await;
    for _ in 0..20 {
        granted(&mut ada, "create", json!({ "opening": { "match": first["match"], "ply": 7000 } })).await;
    }
    let export = async || server.request(Method::GET, "/api/v1/export?format=plies-csv").send().await.unwrap();
    let (held, mut refused): (Vec<_>, Vec<_>) =
        join_all((0..17).map(|_| export())).await.into_iter().partition(|answer| answer.status() == 200);
    assert_eq!(held.len(), 16);
    assert_refused(&refused.remove(0).json().await.unwrap(), "limit_reached", "16 exports at once to one address");
    drop(held);
    eventually("a place is free", async || export().await.status() == 200).await;
}

#[tokio::test]
async fn one_address_cannot_take_every_house_game() {
    let server = Server::single(&[]);
    let game = json!({ "opponent": { "house": "random-angel" } });
    let fill = async |_| {
        let mut player = server.guest().await;
        for _ in 0..14 {
            granted(&mut player, "create", game.clone()).await;
        }
        let last = granted(&mut player, "create", game.clone()).await;
        (player, last)
    };
    let (mut player, last) = join_all((0..20).map(fill)).await.remove(0);
    assert_refused(
        &player.ask("create", game.clone()).await,
        "limit_reached",
        "300 matches of house bots made from one",
    );
    assert_eq!(player.ask("abort", json!({ "match": last["match"] })).await["type"], "ended");
    granted(&mut player, "create", game.clone()).await;
}
