//! One client gets its share of seats, guesses and memory, and no more. How long others wait is the benchmark's to say.

use angel_tests::{Server, Setup};
use reqwest::Method;
use serde_json::{Value, json};

use crate::steps::{about, assert_refused, cell, eventually, granted, id_of, metric};

#[tokio::test]
async fn a_seek_passes_an_open_match_whose_maker_has_left() {
    let server = Server::start();
    let (mut maker, mut ada, mut bob) = (server.guest().await, server.guest().await, server.guest().await);
    let open = granted(&mut maker, "create", json!({})).await;
    let token = std::mem::take(&mut maker.token);
    drop(maker);
    eventually("the maker is gone", async || metric(&server, "angel_players_online").await == 2).await;
    let sought = granted(&mut ada, "seek", json!({})).await;
    assert_eq!(sought["status"], "waiting");
    assert_eq!(granted(&mut bob, "seek", json!({})).await["match"], sought["match"]);

    let _back = server.connect().await.hello(json!({ "token": token })).await;
    assert_eq!(granted(&mut bob, "seek", json!({})).await["match"], open["match"]);
}

#[tokio::test]
async fn a_join_code_cannot_be_guessed_in_a_burst() {
    let server = Server::on(Setup::Sqlite, &[]);
    let host_token = server.host_token();
    let set_code = async |code| {
        assert_eq!(
            server.call(Method::PUT, "/api/v1/host/join-code", &host_token, json!({ "code": code })).await.0,
            200
        );
    };
    let knock = async |code: u32| server.get(&format!("/api/v1/presets?join={code:04}")).await.0;
    set_code("4711").await;
    for guess in 0..20 {
        assert_eq!(knock(4711).await, 200);
        assert_eq!(knock(guess).await, 403);
    }
    assert_eq!((knock(20).await, knock(4711).await), (429, 429));
    set_code("0815").await;
    assert_eq!(knock(815).await, 200);
}

#[tokio::test]
async fn long_matches_cannot_take_the_memory_of_short_ones() {
    let server = Server::on(Setup::Sqlite, &["--memory-mb", "64", "--no-rate-limits"]);
    let mut ada = server.guest().await;
    let opening: Value = (0..7000).map(cell).collect();
    let create = json!({ "side": "devil", "rules": { "rounds": 7000 }, "opening": opening });
    let first = granted(&mut ada, "create", create).await;
    let copy = json!({ "opening": { "match": first["match"], "ply": 7000 } });
    // Three eighths of the budget, at 200 bytes a ply.
    for _ in 1..18 {
        granted(&mut ada, "create", copy.clone()).await;
    }
    assert_refused(&ada.ask("create", copy.clone()).await, "limit_reached", "memory");
    granted(&mut ada, "create", json!({})).await;

    granted(&mut server.guest().await, "join", about(&first)).await;
    let moved = ada.ask("move", json!({ "match": first["match"], "ply": 7000, "at": cell(7000) })).await;
    assert_eq!(moved["type"], "moved", "a legal move is never refused");
    ada.ask("resign", about(&first)).await;
    granted(&mut ada, "create", copy).await;
}

/// The processor time of one pool's threads, in clock ticks.
#[cfg(target_os = "linux")]
fn ticks(server: &Server, pool: &str) -> u64 {
    let threads = std::fs::read_dir(format!("/proc/{}/task", server.pid().as_raw_nonzero())).unwrap();
    let stats = threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("stat")).ok());
    let ticks = |stat: String| stat.split_once(&format!("({pool}) "))?.1.split(' ').nth(11)?.parse::<u64>().ok();
    stats.filter_map(ticks).sum()
}

#[cfg(target_os = "linux")]
async fn until_idle(server: &Server, pool: &str) {
    eventually("the pool is idle", async || {
        let before = ticks(server, pool);
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        ticks(server, pool) == before
    })
    .await;
}

/// A match in which the house's first move takes many seconds.
#[cfg(target_os = "linux")]
fn costly_match() -> Value {
    let mut opening: Vec<Value> = (1..=499).map(|x| json!([x, 3])).collect();
    opening.extend((0..=500).map(|n| json!([501, 10 + 2 * n])));
    json!({ "rules": { "blocks": 1000, "rounds": 900 }, "opponent": { "house": "wastlund" }, "opening": opening })
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn costly_house_games_hold_up_no_other_and_stop_when_they_are_aborted() {
    let server = Server::on_sqlite();
    let (mut greedy, mut modest) = (server.guest().await, server.guest().await);
    let mut games = Vec::new();
    for _ in 0..16 {
        games.push(granted(&mut greedy, "create", costly_match()).await);
    }
    granted(&mut modest, "create", json!({ "opponent": { "house": "random-devil" } })).await;
    modest.expect(json!({ "type": "moved" })).await;
    for game in &games {
        greedy.ask("abort", about(game)).await;
    }
    assert!(greedy.unread.iter().filter(|message| message["type"] == "moved").count() < games.len());
    until_idle(&server, "bot").await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_request_that_is_abandoned_stops_its_work() {
    let server = Server::on_sqlite();
    let mut greedy = server.guest().await;
    let game = granted(&mut greedy, "create", costly_match()).await;
    greedy.ask("abort", about(&game)).await;
    let reasoning = format!("/api/v1/matches/{}/reasoning?side=angel&ply=1000", id_of(&game));
    tokio::select! {
        answer = server.get(&reasoning) => panic!("it is too easy: {answer:.200?}"),
        () = eventually("the work has begun", async || ticks(&server, "analysis") >= 5) => {}
    }
    let abandoned_at = ticks(&server, "analysis");
    until_idle(&server, "analysis").await;
    assert!(ticks(&server, "analysis") < abandoned_at + 100, "it worked on for a second");
}
