//! Whose clock runs, and at which board.

use std::time::Duration;

use angel_tests::{Server, Socket};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Contest, each, next_match, resign_next, tamper};

async fn is_paused(server: &Server, state: &Value) -> bool {
    server.connect().await.ask("watch", json!({ "match": state["match"] })).await["paused"] == true
}

/// Another contest, started between two players who exist.
async fn another(server: &Server, wish: Value, names: [&str; 2]) -> Contest {
    let contest = Contest::new(server, wish).await;
    for name in names {
        contest.act(server, json!({ "action": "enter", "player": name })).await;
    }
    contest.act(server, json!({ "action": "start" })).await;
    contest
}

/// How many matches a player has unfinished.
async fn boards(server: &Server, player: &Socket) -> usize {
    let welcome = server.connect().await.ask("hello", json!({ "token": player.token })).await;
    each(&welcome["matches"]).len()
}

#[tokio::test]
async fn your_turn_gives_the_time_that_the_player_really_has() {
    let server = Server::start();
    let (contest, [mut ada, mut bob]) = Contest::between(&server, json!({ "wait_ms": 60_000 }), ["ada", "bob"]).await;
    let state = next_match(&mut ada).await;
    let devil = if state["you"] == "devil" { &mut ada } else { &mut bob };
    let mut time = async || devil.expect(json!({ "type": "your_turn" })).await["time_ms"].clone();
    assert_eq!(time().await, json!({ "angel": 60_000, "devil": 60_000 }));
    contest.intervene(&server, &state, json!({ "action": "add_time", "side": "angel", "ms": 30_000 })).await;
    assert_eq!(time().await["angel"], 90_000);
    let moved = devil.ask("move", json!({ "match": state["match"], "ply": 0, "at": [5, 5] })).await;
    assert_eq!(moved["time_ms"], json!({ "angel": 90_000, "devil": 300_000 }));
}

#[tokio::test]
async fn resuming_a_contest_leaves_a_match_that_was_paused_by_itself() {
    let mut server = Server::start();
    let (contest, _players) = Contest::between(&server, json!({}), ["ada", "bob", "cy", "di"]).await;
    let running = contest
        .until(&server, |it| !it["pairings"][1]["legs"][0].is_null() && !it["pairings"][0]["legs"][0].is_null())
        .await;
    let [disputed, other] = [0, 1].map(|index| &running["pairings"][index]["legs"][0]);
    contest.intervene(&server, disputed, json!({ "action": "pause" })).await;
    for _ in 0..2 {
        contest.act(&server, json!({ "action": "pause" })).await;
    }
    assert!(is_paused(&server, other).await);
    server.restart();
    contest.act(&server, json!({ "action": "resume" })).await;
    assert_eq!((is_paused(&server, disputed).await, is_paused(&server, other).await), (true, false));

    contest.intervene(&server, other, json!({ "action": "pause" })).await;
    contest.act(&server, json!({ "action": "resume" })).await;
    assert!(is_paused(&server, other).await);
}

#[tokio::test]
async fn contests_that_start_together_give_a_player_one_board_at_a_time() {
    let server = Server::start();
    let names = ["ada", "bob", "cy", "di"];
    let mut players = Vec::new();
    for name in names {
        players.push(server.player(name).await);
    }
    let starts = names[1..].iter().map(|other| another(&server, json!({}), ["ada", other]));
    let contests = futures_util::future::join_all(starts).await;
    for _ in 0..6 {
        resign_next(&mut players[0]).await;
        assert!(boards(&server, &players[0]).await <= 1);
    }
    let mut times = Vec::new();
    for contest in &contests {
        contest.ended(&server).await;
        let span = |record: &Value| ["created_at", "ended_at"].map(|field| record[field].as_str().unwrap().to_string());
        times.extend(contest.records(&server).await.iter().map(span));
    }
    times.sort();
    assert!(times.as_flattened().is_sorted(), "two matches overlap: {times:?}");
}

#[tokio::test]
async fn a_paused_or_a_slow_contest_keeps_nobody_from_another_board() {
    let server = Server::start();
    let (first, [mut ada, _bob]) = Contest::between(&server, json!({}), ["ada", "bob"]).await;
    let waiting = next_match(&mut ada).await;
    let slow = another(&server, json!({ "clock": { "per_move_ms": 86_400_000 } }), ["ada", "bob"]).await;
    assert_eq!(next_match(&mut ada).await["contest"]["id"], slow.id);

    first.act(&server, json!({ "action": "pause" })).await;
    let second = another(&server, json!({}), ["ada", "bob"]).await;
    assert_eq!(next_match(&mut ada).await["contest"]["id"], second.id);
    first.act(&server, json!({ "action": "resume" })).await;
    assert!(is_paused(&server, &waiting).await, "her clock would run at two boards");
    second.act(&server, json!({ "action": "end" })).await;
    assert_eq!(next_match(&mut ada).await["match"], waiting["match"]);
}

#[tokio::test]
async fn a_second_leg_begins_from_the_first_legs_opening_whatever_would_be_drawn_now() {
    let mut server = Server::start();
    let (contest, [mut ada, bob]) = Contest::between(&server, json!({ "opening": 6 }), ["ada", "bob"]).await;
    let first = next_match(&mut ada).await;
    // Another seed stands in for a version that draws differently.
    tamper(&server, "UPDATE contests SET seed = seed + 1").await;
    server.restart();
    let (mut ada, _bob) = (server.return_as(&ada).await, server.return_as(&bob).await);
    assert_eq!(resign_next(&mut ada).await["match"], first["match"]);
    resign_next(&mut ada).await;
    contest.ended(&server).await;
    let openings: Vec<Value> = contest.records(&server).await.iter().map(|record| record["moves"].clone()).collect();
    assert_eq!(each(&openings[0]).len(), 6);
    assert_eq!(openings[0], openings[1]);
}

#[tokio::test]
async fn after_a_new_join_code_the_next_leg_waits_until_its_players_have_come_in_by_it() {
    let server = Server::start();
    let (contest, [mut ada, mut bob]) = Contest::between(&server, json!({}), ["ada", "bob"]).await;
    let first = next_match(&mut ada).await;
    server.call(Method::PUT, "/api/v1/host/join-code", &contest.token, json!({ "code": "owls" })).await;
    ada.send("resign", json!({ "match": first["match"] })).await;
    assert_eq!((ada.closed().await, bob.closed().await), (Some(4001), Some(4001)));

    let url = format!("ws://{}/api/v1/ws?join=owls", server.address);
    let mut returned = Vec::new();
    for player in [ada, bob] {
        // Time enough for the director to look again, and to begin a leg that it should not.
        tokio::time::sleep(Duration::from_millis(600)).await;
        let running = server.json(&format!("/api/v1/contests/{}?join=owls", contest.id)).await;
        assert_eq!(each(&running["pairings"][0]["legs"]).len(), 1);
        returned.push(Socket::open(&url).await.hello(json!({ "token": player.token })).await);
    }
    assert_eq!(next_match(&mut returned[0]).await["contest"]["leg"], 2);
}
