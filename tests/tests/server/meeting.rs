//! Rematches, open matches, privacy that is inherited, the causes of an abort, phrases, and a player's ratings.

use angel_tests::{Server, Socket, Table};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{export, ids};

async fn resigned(server: &Server, create: Value) -> Table {
    let mut table = Table::new(server, create).await;
    table.devil.ask("resign", json!({ "match": table.id })).await;
    table
}

async fn until_open(follower: &mut Socket, wanted: &[&Value]) {
    let wanted: Vec<&str> = wanted.iter().map(|state| state["match"].as_str().unwrap()).collect();
    while ids(&follower.expect(json!({ "type": "lobby" })).await["open"]) != wanted {}
}

#[tokio::test]
async fn two_who_ask_for_a_rematch_at_once_get_one_match() {
    let server = Server::start();
    for _ in 0..5 {
        let Table { id, mut angel, mut devil, .. } = resigned(&server, json!({})).await;
        let about = json!({ "match": id });
        let (first, second) = tokio::join!(angel.ask("rematch", about.clone()), devil.ask("rematch", about.clone()));
        assert_eq!(first["match"], second["match"]);
        let again = angel.ask("rematch", about).await;
        assert_eq!((&again["match"], &again["status"]), (&first["match"], &json!("playing")));
        assert_eq!((&again["you"], &again["players"]["angel"]), (&json!("devil"), &devil.player));
    }
    assert_eq!(server.json("/api/v1/matches?status=waiting").await["matches"], json!([]));
}

#[tokio::test]
async fn a_rematch_keeps_the_terms_and_says_what_it_is_even_after_a_restart() {
    let mut server = Server::start();
    let clock = json!({ "per_move_ms": 77_000 });
    let mut table =
        resigned(&server, json!({ "rules": "king", "clock": clock, "opening": [[1, 1]], "private": true })).await;
    let about = json!({ "match": table.id });
    assert_eq!(server.guest().await.ask("rematch", about.clone()).await["code"], "not_a_player");
    let offer = table.angel.ask("rematch", about.clone()).await;
    assert_eq!(table.angel.ask("rematch", json!({ "match": offer["match"] })).await["code"], "wrong_stage");
    server.restart();
    table.reconnect(&server).await;
    let terms = json!({ "rematch_of": table.id, "clock": clock, "preset": "king", "given": 1, "private": true });
    assert_eq!(table.devil.expect(terms).await["side"], "angel");
    assert_eq!(table.devil.ask("rematch", about).await["match"], offer["match"]);
}

#[tokio::test]
async fn what_begins_from_a_private_match_is_private_unless_it_is_published() {
    let server = Server::start();
    let mut table = resigned(&server, json!({ "opening": [[1, 1]], "private": true })).await;
    let opening = json!({ "match": table.id, "ply": 1 });
    for mut create in [
        json!({ "private": false }),
        json!({ "opponent": { "house": "random-devil" } }),
        json!({ "exhibition": { "angel": "random-angel", "devil": "random-devil" } }),
    ] {
        create["opening"] = opening.clone();
        assert_eq!(table.angel.ask("create", create).await["private"], true);
    }
    assert_eq!(export(&server, "").await, json!([]));
    assert_eq!(table.angel.ask("create", json!({ "opening": opening, "publish": true })).await["private"], false);
}

#[tokio::test]
async fn an_open_match_is_listed_only_while_its_maker_is_there_unless_it_is_slow() {
    let server = Server::start();
    let (mut follower, mut ada) = (server.connect().await, server.guest().await);
    follower.ask("lobby", json!({})).await;
    let quick = ada.ask("create", json!({})).await;
    let slow = ada.ask("create", json!({ "clock": { "per_move_ms": 3_600_000 } })).await;
    until_open(&mut follower, &[&slow, &quick]).await;
    ada.stream.close(None).await.unwrap();
    until_open(&mut follower, &[&slow]).await;
    let _back = server.return_as(&ada).await;
    until_open(&mut follower, &[&slow, &quick]).await;
}

#[tokio::test]
async fn a_seek_that_lingers_is_found_while_its_maker_is_between_two_pages() {
    let server = Server::start();
    let mut follower = server.connect().await;
    follower.ask("lobby", json!({})).await;
    let mut ada = server.guest().await;
    let wishes = [json!({ "per_move_ms": 60_000 }), json!({ "per_move_ms": 86_400_000 })]
        .map(|clock| json!({ "clock": clock, "linger": true }));
    let quick = ada.ask("seek", wishes[0].clone()).await;
    let slow = ada.ask("seek", wishes[1].clone()).await;
    until_open(&mut follower, &[&slow, &quick]).await;
    drop(ada);
    until_open(&mut follower, &[&slow]).await;
    for (wish, waiting) in wishes.into_iter().zip([quick, slow]) {
        assert_eq!(server.guest().await.ask("seek", wish).await["match"], waiting["match"]);
    }
}

#[tokio::test]
async fn an_aborted_match_tells_why_in_its_ending_and_its_record() {
    let mut server = Server::start();
    let (mut ada, mut bob) = (server.player("ada").await, server.player("bob").await);
    let mut causes = Vec::new();
    let challenge = json!({ "side": "angel", "opponent": { "player": "bob" } });

    let id = ada.ask("create", challenge.clone()).await["match"].take();
    bob.ask("abort", json!({ "match": id })).await;
    causes.push((id, json!({ "cause": "declined", "side": "devil" })));

    let id = ada.ask("create", challenge.clone()).await["match"].take();
    bob.ask("join", json!({ "match": id })).await;
    bob.ask("abort", json!({ "match": id })).await;
    causes.push((id, json!({ "cause": "withdrawn", "side": "devil" })));

    let id = ada.ask("create", json!({ "side": "angel", "clock": { "per_move_ms": 100 } })).await["match"].take();
    bob.ask("join", json!({ "match": id })).await;
    causes.push((id, json!({ "cause": "no_first_move", "side": "devil" })));

    let id = ada.ask("create", challenge).await["match"].take();
    let path = format!("/api/v1/host/matches/{}", id.as_str().unwrap());
    server.call(Method::POST, &path, &server.host_token(), json!({ "action": "abort" })).await;
    causes.push((id, json!({ "cause": "host" })));

    for (id, cause) in &causes {
        let ended = ada.expect(json!({ "type": "ended", "match": id })).await;
        assert_eq!((&ended["abort"], &ended["outcome"]), (cause, &json!({ "winner": null, "reason": "aborted" })));
    }

    let bots = json!({ "exhibition": { "angel": "random-angel", "devil": "random-devil" } });
    let id = ada.ask("create", bots).await["match"].take();
    ada.ask("abort", json!({ "match": id })).await;
    causes.push((id, json!({ "cause": "stopped" })));

    server.restart();
    let mut watcher = server.connect().await;
    for (id, cause) in &causes {
        assert_eq!(watcher.ask("watch", json!({ "match": id })).await["abort"], *cause);
        assert_eq!(server.json(&format!("/api/v1/matches/{}", id.as_str().unwrap())).await["abort"], *cause);
    }
}

#[tokio::test]
async fn phrases_reach_the_opponent_once_wait_for_one_who_is_away_and_go_with_the_match() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    let mut watcher = server.guest().await;
    watcher.ask("watch", json!({ "match": table.id })).await;
    let say = |phrase: &str| json!({ "match": table.id, "phrase": phrase });
    assert_eq!(watcher.ask("say", say("hello")).await["code"], "not_a_player");
    assert_eq!(table.angel.ask("say", say("you smell")).await["code"], "bad_message");
    for _ in 0..2 {
        assert_eq!(table.angel.ask("say", say("good_luck")).await["type"], "said");
    }
    table.devil.ask("resign", json!({ "match": table.id })).await;
    table.devil.ask("say", say("good_game")).await;
    assert_eq!(table.angel.expect(json!({ "phrase": "good_game" })).await["from"], table.devil.player);
    watcher.ask("ping", json!({})).await;
    let heard = |socket: &Socket| socket.unread.iter().filter(|message| message["type"] == "said").count();
    assert_eq!((heard(&table.devil), heard(&watcher)), (1, 0));

    let path = format!("/api/v1/matches/{}/remarks", table.id);
    let remarks = json!([
        { "match": table.id, "from": table.angel.player, "phrase": "good_luck" },
        { "match": table.id, "from": table.devil.player, "phrase": "good_game" },
    ]);
    assert_eq!(server.call(Method::GET, &path, &table.devil.token, Value::Null).await.1["remarks"], remarks);
    assert_eq!(server.call(Method::GET, &path, &watcher.token, Value::Null).await.0, 403);
    let delete = format!("/api/v1/host/matches/{}", table.id);
    assert_eq!(server.call(Method::DELETE, &delete, &server.host_token(), Value::Null).await.0, 200);
    assert_eq!(server.call(Method::GET, &path, &table.devil.token, Value::Null).await.0, 404);
}

#[tokio::test]
async fn a_players_ratings_keep_their_latest_changes_and_a_recount_gives_the_same() {
    let server = Server::start();
    let (mut ada, mut bob) = (server.player("ada").await, server.player("bob").await);
    let changes = async || server.json("/api/v1/players/ada/ratings").await["ratings"][0]["changes"].take();
    for played in 1..=31 {
        let mut table = Table::between(ada, bob, json!({})).await;
        table.play(json!([[played, 4], [0, 2]])).await;
        table.devil.ask("resign", json!({ "match": table.id })).await;
        (ada, bob) = (table.angel, table.devil);
        if played == 1 {
            let first = changes().await[0].take();
            assert_eq!((&first["before"], &first["after"]), (&json!(1500), &json!(1662)));
        }
    }
    let latest = changes().await;
    assert_eq!((latest.as_array().unwrap().len(), &latest[0]["before"]), (30, &json!(1662)));
    server.call(Method::POST, "/api/v1/host/ratings", &server.host_token(), Value::Null).await;
    assert_eq!(changes().await, latest);
    assert_eq!(server.json("/api/v1/players/house:kloster/ratings").await["ratings"], json!([]));
}
