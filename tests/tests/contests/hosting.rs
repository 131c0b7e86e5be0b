//! Entering, leaving, and what the host can do meanwhile.

use angel_tests::Server;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Contest, each, next_match, points, refusal, resign_next, tamper};

#[tokio::test]
async fn a_faulty_wish_is_refused_by_the_name_of_its_field() {
    let server = Server::with(&["--max-power", "5"]);
    let token = server.host_token();
    for (wish, field) in [
        (json!({}), "name"),
        (json!({ "name": "a\u{1b}[2J" }), "name"),
        (json!({ "name": "x".repeat(81) }), "name"),
        (json!({ "name": "a", "format": "knockout" }), "format"),
        (json!({ "name": "a", "rounds": 3 }), "rounds"),
        (json!({ "name": "a", "format": "swiss", "rounds": 16 }), "rounds"),
        (json!({ "name": "a", "opening": 101 }), "opening"),
        (json!({ "name": "a", "wait_ms": 0 }), "wait_ms"),
        (json!({ "name": "a", "rules": { "power": 6 } }), "power"),
        (json!({ "name": "a", "preset": "king" }), "preset"),
    ] {
        let (status, body) = server.call(Method::POST, "/api/v1/host/contests", &token, wish).await;
        assert!(status == 400 && body["message"].as_str().unwrap().contains(field), "{field}: {body}");
    }
    assert_eq!(server.json("/api/v1/contests").await, json!({ "contests": [] }));
    assert_eq!(server.get("/api/v1/contests/nothing").await.0, 404);
    Contest::new(&server, json!({ "clock": { "per_move_ms": 5000 } })).await;
    assert_eq!(server.json("/api/v1/contests").await["contests"][0]["wait_ms"], 5000, "the clock cuts the wait short");
}

#[tokio::test]
async fn entries_are_open_until_the_start_and_up_to_the_limit() {
    let server = Server::start();
    let (contest, ada) = (Contest::new(&server, json!({})).await, server.player("ada").await);
    for (method, entered) in [(Method::PUT, 1), (Method::PUT, 1), (Method::DELETE, 0)] {
        assert_eq!(contest.entry(&server, method, &ada).await.1["entered"], entered);
    }
    assert_eq!(refusal(contest.entry(&server, Method::DELETE, &ada).await), "403 not_a_player");
    let entry = format!("/api/v1/contests/{}/entry", contest.id);
    assert_eq!(refusal(server.call(Method::PUT, &entry, &contest.token, Value::Null).await), "401 bad_token");
    server.player("eve").await;
    server.call(Method::POST, "/api/v1/host/players/eve", &contest.token, json!({ "action": "ban" })).await;
    for (action, answer) in [
        (json!({ "action": "start" }), "409 wrong_stage"),
        (json!({ "action": "pause" }), "409 wrong_stage"),
        (json!({ "action": "enter", "player": "nobody" }), "404 no_such_player"),
        (json!({ "action": "enter", "player": "eve" }), "403 banned"),
        (json!({ "action": "enter", "player": "house:casual-angel" }), "400 bad_message"),
        (json!({ "action": "yardstick", "angel": "casual-devil", "devil": "casual-devil" }), "400 bad_rules"),
        (json!({ "action": "yardstick", "angel": "kloster", "devil": "casual-devil" }), "400 bad_rules"),
        (json!({ "action": "withdraw", "entrant": 1 }), "404 no_such_player"),
    ] {
        assert_eq!(refusal(contest.attempt(&server, action.clone()).await), answer, "{action}");
    }
    let enter = async |_| refusal(contest.entry(&server, Method::PUT, &server.guest().await).await);
    let answers = futures_util::future::join_all((0..66).map(enter)).await;
    assert_eq!(answers.iter().filter(|answer| *answer == "429 limit_reached").count(), 2);
    assert_eq!(each(&contest.act(&server, json!({ "action": "start" })).await["pairings"]).len(), 64 * 63 / 2);
    assert_eq!(refusal(contest.entry(&server, Method::PUT, &ada).await), "409 wrong_stage");
}

#[tokio::test]
async fn a_pause_outlasts_a_crash_and_an_aborted_leg_is_played_again() {
    let mut server = Server::start();
    let (contest, [mut ada, bob]) = Contest::between(&server, json!({}), ["ada", "bob"]).await;
    let first = next_match(&mut ada).await;
    contest.act(&server, json!({ "action": "pause" })).await;
    server.restart();
    let (mut ada, _bob) = (server.return_as(&ada).await, server.return_as(&bob).await);
    ada.expect(json!({ "type": "state", "match": first["match"], "paused": true })).await;
    contest.act(&server, json!({ "action": "resume" })).await;
    assert_eq!(next_match(&mut ada).await["match"], first["match"]);

    contest.intervene(&server, &first, json!({ "action": "abort" })).await;
    let again = resign_next(&mut ada).await;
    assert!(again["match"] != first["match"] && again["contest"] == first["contest"]);
    assert_ne!(resign_next(&mut ada).await["you"], first["you"]);
    assert_eq!(points(&contest.ended(&server).await), [("bob", 1.0), ("ada", 0.0)]);
}

#[tokio::test]
async fn who_withdraws_forfeits_the_rest_for_good() {
    let server = Server::start();
    let (contest, [mut ada, mut bob, _cy, _di]) =
        Contest::between(&server, json!({}), ["ada", "bob", "cy", "di"]).await;
    let live = next_match(&mut ada).await;
    contest.entry(&server, Method::DELETE, &ada).await;
    assert_eq!(ada.expect(json!({ "type": "ended", "match": live["match"] })).await["outcome"]["reason"], "forfeit");
    assert_eq!(refusal(contest.entry(&server, Method::PUT, &ada).await), "409 wrong_stage");
    contest.until(&server, |it| points(it) == [("bob", 1.0), ("cy", 1.0), ("di", 1.0), ("ada", 0.0)]).await;

    next_match(&mut bob).await;
    assert_eq!(contest.act(&server, json!({ "action": "end" })).await["stage"], "ended");
    let records = contest.records(&server).await;
    assert!(records.iter().all(|record| record["status"] == "ended"));
    assert_eq!(records.iter().filter(|record| record["players"].to_string().contains("\"ada\"")).count(), 1);
}

#[tokio::test]
async fn two_who_are_absent_score_nothing_and_earn_no_rating() {
    let server = Server::start();
    let (contest, _) = Contest::between(&server, json!({ "wait_ms": 100 }), ["ada", "bob"]).await;
    let ended = contest.ended(&server).await;
    assert_eq!(ended["pairings"][0]["verdict"], json!({ "winner": null, "by": "forfeit" }));
    assert_eq!(points(&ended), [("ada", 0.0), ("bob", 0.0)]);
    assert_eq!(server.json("/api/v1/leaderboard").await["presets"], json!([]));
}

#[tokio::test]
async fn a_swiss_takes_a_latecomer_into_its_next_round() {
    let server = Server::start();
    let (contest, _players) = Contest::between(&server, json!({ "format": "swiss" }), ["ada", "bob", "cy"]).await;
    let mut late = server.player("late").await;
    let (_, entered) = contest.entry(&server, Method::PUT, &late).await;
    contest.act(&server, json!({ "action": "withdraw", "entrant": entered["pairings"][0]["first"] })).await;
    let drawn = contest.until(&server, |contest| each(&contest["pairings"]).len() == 4).await;
    let round = each(&drawn["pairings"]).skip(2);
    assert_eq!(round.filter(|it| it["first"] == 4 || it["second"] == 4).count(), 1);
    assert_eq!(refusal(contest.entry(&server, Method::PUT, &server.guest().await).await), "409 wrong_stage");
    assert_eq!(late.ask("ping", json!({})).await["type"], "pong");
}

#[tokio::test]
async fn an_erased_name_leaves_the_contest_and_a_formula_stays_text() {
    let server = Server::start();
    let (contest, [mut ada, _]) = Contest::between(&server, json!({}), ["ada", "-1-1"]).await;
    next_match(&mut ada).await;
    server.call(Method::POST, "/api/v1/host/players/ada", &contest.token, json!({ "action": "erase" })).await;
    for (file, name) in [("", "\"-1-1\""), ("/standings.csv", ",'-1-1,"), ("/pairings.csv", ",'-1-1,")] {
        let (_, text) = server.get(&format!("/api/v1/contests/{}{file}", contest.id)).await;
        assert!(text.contains(name) && text.contains("erased-"), "{text}");
        assert!(!text.contains("\"ada\"") && !text.contains(",ada,"), "{text}");
    }
}

#[tokio::test]
async fn an_imported_match_never_counts() {
    let mut server = Server::start();
    let (contest, [mut ada, bob]) = Contest::between(&server, json!({}), ["ada", "bob"]).await;
    resign_next(&mut ada).await;
    let second = next_match(&mut ada).await;
    let mut forged = contest.records(&server).await.remove(0);
    (forged["match"], forged["contest"]["leg"]) = (json!(uuid::Uuid::new_v4()), json!(2));
    let file = server.folder.path().join("forged.jsonl");
    std::fs::write(&file, forged.to_string()).unwrap();
    server.kill();
    assert!(server.subcommand("import").arg(file).output().unwrap().status.success());
    server.restart();
    assert_eq!(contest.records(&server).await.len(), 3);
    let _players = (server.return_as(&ada).await, server.return_as(&bob).await);
    let pairing = &contest.until(&server, |_| true).await["pairings"][0];
    assert_eq!((each(&pairing["legs"]).len(), &pairing["legs"][1]["match"]), (2, &second["match"]));
    assert_eq!(pairing["verdict"], Value::Null);
    assert_eq!(server.json("/api/v1/leaderboard").await["presets"], json!([]));
}

#[tokio::test]
async fn a_match_that_could_not_be_stored_is_made_once_storage_recovers() {
    let server = Server::on_sqlite();
    let fault = "CREATE TRIGGER fault BEFORE INSERT ON matches BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    tamper(&server, fault).await;
    let (contest, [mut ada, _bob]) = Contest::between(&server, json!({}), ["ada", "bob"]).await;
    contest.until(&server, |_| server.log().contains("the disk is full")).await;
    tamper(&server, "DROP TRIGGER fault").await;
    assert_eq!(next_match(&mut ada).await["contest"]["leg"], 1);
    assert_eq!(contest.records(&server).await.len(), 1);
}
