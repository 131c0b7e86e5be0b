//! Ratings.

use std::sync::atomic::{AtomicU32, Ordering};

use angel_tests::{Server, Socket, Table, root};
use reqwest::Method;
use serde_json::{Value, json};

use crate::evening::{angel, output};
use crate::{each, tamper};

/// One match that is like no other, which the loser resigns once both have moved.
async fn play(server: &Server, angel: &Socket, devil: &Socket, create: Value, angel_wins: bool) {
    static NEXT_BLOCK: AtomicU32 = AtomicU32::new(10);
    let cells = json!([[NEXT_BLOCK.fetch_add(1, Ordering::Relaxed), 0], [0, 1]]);
    play_and_resign(server, [angel, devil], create, cells, angel_wins).await;
}

async fn play_and_resign(server: &Server, [angel, devil]: [&Socket; 2], create: Value, cells: Value, angel_wins: bool) {
    let mut table = Table::between(server.return_as(angel).await, server.return_as(devil).await, create).await;
    table.play(cells).await;
    let loser = if angel_wins { &mut table.devil } else { &mut table.angel };
    assert_eq!(loser.ask("resign", json!({ "match": table.id })).await["type"], "ended");
}

async fn only_rating(server: &Server, name: &str) -> Value {
    server.json(&format!("/api/v1/players/{name}/ratings")).await["ratings"][0].take()
}

async fn names(server: &Server, query: &str, side: &str) -> Vec<Value> {
    let board = server.json(&format!("/api/v1/leaderboard?{query}")).await;
    each(&board["ratings"][side]).map(|rating| rating["player"]["name"].clone()).collect()
}

#[tokio::test]
async fn a_first_win_moves_one_side_of_one_preset_and_is_stored_with_the_result() {
    let mut server = Server::start();
    let (ada, bob) = (server.player("ada").await, server.player("bob").await);
    play(&server, &ada, &bob, json!({ "rules": "king" }), true).await;
    server.restart();
    let board = server.json("/api/v1/leaderboard").await;
    // Glicko-2 for two newcomers: 1500 ± 162.31, with a deviation of 290.32.
    for (side, player, rating) in [("angel", &ada, 1662.31), ("devil", &bob, 1337.69)] {
        let [entry] = &board["ratings"][side].as_array().unwrap()[..] else { panic!("{board}") };
        assert_eq!((&entry["player"], &entry["provisional"]), (&player.player, &json!(true)));
        assert!((entry["rating"].as_f64().unwrap() - rating).abs() < 0.01, "{entry}");
        assert!((entry["deviation"].as_f64().unwrap() - 290.32).abs() < 0.01, "{entry}");
    }
    assert_eq!(board["preset"], "king");
    assert!(names(&server, "preset=classic", "angel").await.is_empty());
    assert_eq!(server.get("/api/v1/leaderboard?preset=chess").await.0, 400);
}

#[tokio::test]
async fn only_a_public_match_of_a_preset_from_the_empty_board_is_rated() {
    let server = Server::start();
    let (ada, bob) = (server.player("ada").await, server.player("bob").await);
    for create in
        [json!({ "private": true }), json!({ "opening": [[1, 1], [1, 0]] }), json!({ "rules": { "power": 77 } })]
    {
        play(&server, &ada, &bob, create, true).await;
    }
    let mut aborted = Table::between(ada, bob, json!({})).await;
    aborted.angel.ask("abort", json!({ "match": aborted.id })).await;
    let empty = json!({ "preset": "classic", "presets": [], "ratings": { "angel": [], "devil": [] } });
    assert_eq!(server.json("/api/v1/leaderboard").await, empty);
}

#[tokio::test]
async fn guests_who_resign_make_nobody_a_rank() {
    let server = Server::start();
    let ada = server.player("ada").await;
    for cells in [json!([]), json!([[3, 4]])] {
        play_and_resign(&server, [&ada, &server.guest().await], json!({}), cells, true).await;
    }
    assert_eq!(server.json("/api/v1/leaderboard").await["presets"], json!([]));
    for _ in 0..8 {
        play(&server, &ada, &server.guest().await, json!({}), true).await;
    }
    let rating = only_rating(&server, "ada").await;
    assert_eq!((&rating["won"], &rating["provisional"]), (&json!(5), &json!(true)));
    assert_eq!(names(&server, "", "devil").await.len(), 8);
    server.call(Method::POST, "/api/v1/host/ratings", &server.host_token(), Value::Null).await;
    assert_eq!(only_rating(&server, "ada").await, rating);
}

#[tokio::test]
async fn a_game_is_rated_once_between_two_players_however_it_is_turned() {
    let server = Server::start();
    let (ada, bob, cy) = (server.player("ada").await, server.player("bob").await, server.player("cy").await);
    for (devil, cells, won) in [
        (&bob, json!([[3, 4], [0, 2]]), 1),
        (&bob, json!([[3, 4], [0, 2]]), 1),
        (&bob, json!([[-3, 4], [0, 2]]), 1),
        (&bob, json!([[4, -3], [2, 0]]), 1),
        (&bob, json!([[3, 4], [2, 0]]), 2),
        (&cy, json!([[3, 4], [0, 2]]), 3),
    ] {
        play_and_resign(&server, [&ada, devil], json!({}), cells.clone(), true).await;
        assert_eq!(only_rating(&server, "ada").await["won"], won, "{cells}");
    }
}

#[tokio::test]
async fn an_upgrade_ranks_the_unbeaten_and_starts_a_diverged_rating_again() {
    let mut server = Server::stopped(&[]);
    std::fs::copy(root().join("tests/fixtures/0.1.0/angel.db"), server.database()).unwrap();
    let spoil = "UPDATE ratings SET won = 300, deviation = 130 WHERE side = 'angel';
                 UPDATE ratings SET rating = 15124632443505, deviation = 1e9, volatility = 1e7 WHERE side = 'devil'";
    tamper(&server, spoil).await;
    server.restart();
    let ratings = server.json("/api/v1/leaderboard?preset=lax-fool").await["ratings"].take();
    assert_eq!(ratings["angel"][0]["provisional"], false);
    assert_eq!((&ratings["devil"][0]["rating"], &ratings["devil"][0]["deviation"]), (&json!(1500.0), &json!(350.0)));
}

#[tokio::test]
async fn a_match_whose_rules_became_a_preset_meanwhile_ends_unrated() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    table.play(json!([[3, 4], [0, 2]])).await;
    tamper(&server, "UPDATE matches SET preset = NULL").await;
    assert_eq!(table.devil.ask("resign", json!({ "match": table.id })).await["type"], "ended");
    assert_eq!(server.json("/api/v1/leaderboard").await["presets"], json!([]));
}

#[tokio::test]
async fn settled_ratings_lead_and_the_filters_leave_out_others() {
    let server = Server::start();
    let (ada, bob, cy) = (server.player("ada").await, server.player("bob").await, server.player("cy").await);
    let bot = server.connect().await.hello(json!({ "name": "wing", "bot": true })).await;
    for round in 0..20 {
        play(&server, &ada, &bob, json!({}), round % 2 == 0).await;
    }
    play(&server, &bot, &cy, json!({}), true).await;
    assert_eq!(names(&server, "", "angel").await, ["ada", "wing"], "1662 is provisional, and so comes after 1500");
    assert_eq!(names(&server, "only=people", "angel").await, ["ada"]);
    assert_eq!(names(&server, "only=bots", "angel").await, ["wing"]);
    assert_eq!(names(&server, "limit=1", "devil").await, ["bob"]);
    server.call(Method::POST, "/api/v1/host/players/bob", &server.host_token(), json!({ "action": "ban" })).await;
    assert_eq!(names(&server, "", "devil").await, ["cy"]);
    let table = output(&mut angel(&server, "leaderboard --only bots")).await;
    assert!(table.contains("wing") && table.contains("1662?") && !table.contains("ada"), "{table}");
}

#[tokio::test]
async fn a_recount_gives_the_same_numbers() {
    let server = Server::start();
    let players = [server.guest().await, server.guest().await, server.guest().await];
    // All at once, so that matches end in one commit and in one millisecond.
    let games = (0..24).map(|n: usize| {
        let create = json!({ "rules": if n.is_multiple_of(4) { "king" } else { "classic" } });
        play(&server, &players[n % 3], &players[(n + 1 + n % 2) % 3], create, n % 5 < 3)
    });
    futures_util::future::join_all(games).await;
    let read = async || {
        (server.get("/api/v1/leaderboard?preset=king").await, server.get("/api/v1/leaderboard?preset=classic").await)
    };
    let before = read().await;
    tamper(&server, "UPDATE ratings SET rating = 0, won = 0").await;
    assert_ne!(read().await, before);
    output(angel(&server, "leaderboard --recompute").env("ANGEL_HOST_TOKEN", server.host_token())).await;
    assert_eq!(read().await, before);
}
