//! `angel bot` with the built-in strategies.

use angel_tests::{Server, User, eventually};
use serde_json::json;

use crate::SHORT;

#[tokio::test]
async fn two_bots_finish_their_match_though_the_server_is_killed() {
    let mut server = Server::start();
    let user = User::of(&server);
    let flags = r#"--games 1 --json --delay 10ms --rules {"power":9,"rounds":100}"#;
    let [angel, devil] = ["random-angel", "random-devil"].map(|name| user.start(&format!("bot {name} {flags}")));
    let id = angel.says("match ").replace(':', "");
    let mut watcher = server.connect().await;
    watcher.ask("watch", json!({ "match": id })).await;
    let announced = watcher.expect(json!({ "type": "moved" })).await;
    server.restart();

    let result = json!({ "winner": "angel", "reason": "survived" });
    for results in [angel.json(), devil.json()] {
        assert_eq!((results.len(), &results[0]["match"], &results[0]["outcome"]), (1, &json!(id), &result));
    }
    let record = server.json(&format!("/api/v1/matches/{id}")).await;
    assert_eq!(record["moves"][announced["ply"].as_u64().unwrap() as usize], announced["at"]);
    assert_eq!(user.start("verify").types(record.to_string()).succeeds(), "1 record verified, with 200 plies\n");
}

#[tokio::test]
async fn a_bot_waits_for_its_server_and_renews_its_seek() {
    let mut server = Server::start();
    server.kill();
    let user = User::of(&server);
    user.start("list").fails_with("cannot reach");
    let angel = user.start(&format!("bot random-angel --rules {SHORT}"));
    angel.says("trying again");
    server.restart();
    eventually(|| user.start("list --json --status waiting").json().pop());
    server.restart();
    // It never stops by itself, so it is there for each of these.
    let results = user.start(&format!("bot random-devil --games 3 --rules {SHORT}")).succeeds();
    assert_eq!(results.matches("lost as the devil against random-angel (survived)").count(), 3, "{results}");
}

#[tokio::test]
async fn a_bot_takes_the_challenges_that_it_can_play_even_while_it_seeks() {
    let server = Server::start();
    let bot = User::of(&server).start("bot berlekamp");
    assert_eq!(bot.says("connected as "), "berlekamp");
    let other = User::of(&server).start("bot berlekamp --wait");
    assert!(other.says("connected as ").starts_with("berlekamp-"));

    let mut person = server.guest().await;
    for (side, rules, why) in [("devil", "king", "plays only the devil"), ("angel", "space", "it needs")] {
        let create = json!({ "side": side, "rules": rules, "opponent": { "player": "berlekamp" } });
        let id = person.ask("create", create).await["match"].clone();
        assert_eq!(person.expect(json!({ "type": "ended", "match": id })).await["outcome"]["reason"], "aborted");
        bot.says(why);
    }
    for _ in 0..2 {
        person
            .ask("create", json!({ "side": "angel", "rules": "berlekamp", "opponent": { "player": "berlekamp" } }))
            .await;
        person.expect(json!({ "type": "your_turn", "ply": 1 })).await;
    }
}

#[tokio::test]
async fn a_bot_plays_several_matches_at_once_and_no_more_than_it_was_told() {
    let server = Server::start();
    let user = User::of(&server);
    let words = format!("bot random-angel --house random-devil --games 5 --concurrency 3 --json --rules {SHORT}");
    assert_eq!(user.start(&words).json().len(), 5);
    assert_eq!(user.start("list --json").json().len(), 5);
    user.start("bot random-angel --player nobody").fails_with("nobody");
    user.start("bot berlekamp --preset space").fails_with("it needs");
}

#[tokio::test]
async fn an_identity_outlives_another_database_at_the_same_address() {
    let (mut first, mut second) = (Server::on_sqlite(), Server::stopped(&[]));
    let user = User::of(&first);
    let play = || user.start(&format!("bot random-angel --house random-devil --games 1 --rules {SHORT}")).succeeds();
    play();
    first.kill();
    second.address = first.address.clone();
    second.restart();
    play();
    second.kill();
    first.restart();
    play();
    let played = first.json("/api/v1/matches?player=random-angel").await;
    assert_eq!(played["matches"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_bot_declines_the_rules_and_clocks_that_it_was_told_to() {
    let server = Server::start();
    let bot =
        User::of(&server).start("bot random-devil --wait --accept king --accept sprint --min-clock 1s --max-clock 1h");
    let name = bot.says("connected as ");
    let mut person = server.guest().await;
    let challenge =
        |rules, clock| json!({ "side": "angel", "rules": rules, "clock": clock, "opponent": { "player": name } });
    for (rules, clock, why) in [
        ("classic", json!({ "per_move_ms": 60_000 }), "not told to accept those"),
        ("king", json!({ "per_move_ms": 100 }), "clock is too"),
        ("king", json!({ "per_move_ms": 604_800_000 }), "too slow"),
        ("king", json!({ "initial_ms": 60_000, "increment_ms": 604_800_000 }), "too slow"),
    ] {
        let id = person.ask("create", challenge(rules, clock)).await["match"].take();
        assert_eq!(person.expect(json!({ "type": "ended", "match": id })).await["abort"]["cause"], "declined");
        eventually(|| bot.err().contains(why).then_some(()));
    }
    person.ask("create", challenge("sprint", json!({ "per_move_ms": 3_600_000 }))).await;
    person.expect(json!({ "type": "your_turn" })).await;
}

#[tokio::test]
async fn a_bot_may_decline_every_challenge() {
    let server = Server::start();
    let bot = User::of(&server).start("bot random-devil --wait --no-challenges");
    let create = json!({ "side": "angel", "opponent": { "player": bot.says("connected as ") } });
    let mut person = server.guest().await;
    let id = person.ask("create", create).await["match"].take();
    assert_eq!(person.expect(json!({ "type": "ended", "match": id })).await["abort"]["cause"], "declined");
    eventually(|| bot.err().contains("it takes no challenges").then_some(()));
}

#[tokio::test]
async fn a_bot_that_is_declined_waits_longer_each_time_until_a_match_begins() {
    let server = Server::start();
    let mut person = server.player("ada").await;
    let bot = User::of(&server).start("bot random-devil --player ada");
    for answer in ["abort", "abort", "join", "abort"] {
        let id = person.expect(json!({ "type": "challenge" })).await["match"].take();
        person.ask(answer, json!({ "match": id })).await;
        if answer == "join" {
            person.ask("resign", json!({ "match": id })).await;
        }
    }
    let said = eventually(|| Some(bot.err()).filter(|said| said.matches("asking again").count() == 3));
    let waits: Vec<_> = said.lines().filter_map(|line| Some(line.split_once("asking again in ")?.1)).collect();
    assert_eq!(waits, ["3 s", "6 s", "3 s"]);
}

#[tokio::test]
async fn a_bot_at_its_limit_withdraws_its_seek_to_take_a_challenge() {
    for limit in ["--games 1", "--concurrency 1"] {
        let server = Server::start();
        let user = User::of(&server);
        let bot = user.start(&format!("bot random-devil --json {limit}"));
        let name = bot.says("connected as ");
        eventually(|| user.start("list --json --status waiting").json().pop());
        let mut person = server.guest().await;
        let id = person.ask("create", json!({ "side": "angel", "opponent": { "player": name } })).await["match"].take();
        person.expect(json!({ "type": "your_turn", "match": id })).await;
        assert_eq!(server.guest().await.ask("seek", json!({ "side": "angel" })).await["status"], "waiting");
        person.ask("resign", json!({ "match": id })).await;
        eventually(|| bot.out().ends_with('\n').then_some(()));
        assert_eq!(angel_tests::json_lines(&bot.out())[0]["match"], id);
    }
}
