//! Matches from a set-up.

use angel_tests::{Server, Table, User};
use serde_json::{Value, json};

use crate::import::{as_imported, import};
use crate::{export, ids};

fn near_the_rim() -> Value {
    json!({ "rules": "king", "setup": { "angel": [3, 0], "blocked": [[4, 0]], "rounds_left": 2 } })
}

#[tokio::test]
async fn a_match_from_a_setup_survives_a_kill_an_export_verify_and_an_import() {
    let (mut server, mut copy) = (Server::start(), Server::stopped(&[]));
    let mut table = Table::new(&server, near_the_rim()).await;
    table.play(json!([[4, 1]])).await;
    server.kill();
    server.restart();
    table.reconnect(&server).await;
    assert_eq!(table.attempt(json!([4, 0])).await["code"], "blocked");
    table.play(json!([[4, -1], [0, 0], [5, 0]])).await;
    assert_eq!(table.outcome().await, json!({ "winner": "devil", "reason": "confined" }));

    let records = export(&server, "").await;
    assert_eq!((&records[0]["format"], &records[0]["setup"]), (&json!(2), &near_the_rim()["setup"]));
    assert!(server.get("/api/v1/export?format=csv").await.1.contains("\"a3,0b4,0r2\""));
    let (user, text) = (User::offline(), records[0].to_string());
    user.write("record", &text);
    user.start("verify record").succeeds();
    user.start("verify record --preset king").fails_with("it is for a set-up");
    assert!(user.start("analyze record").succeeds().contains("from the set-up a3,0b4,0r2"));
    assert!(import(&mut copy, &text).0);
    assert_eq!(export(&copy, "").await, as_imported(records));

    let again = table.angel.ask("create", json!({ "opening": { "match": table.id, "ply": 2 } })).await;
    assert_eq!((&again["setup"], &again["angel"]), (&near_the_rim()["setup"], &json!([4, -1])));
    assert_eq!(server.json(&format!("/api/v1/matches/{}/solution?ply=1", table.id)).await["winner"], "devil");
}

#[tokio::test]
async fn a_client_that_knows_no_setups_is_handed_none() {
    let server = Server::start();
    let (mut ada, mut bob) = (server.player("ada").await, server.player("bob").await);
    let open = ada.ask("create", near_the_rim()).await;
    let sought = bob.ask("seek", json!({ "rules": "king" })).await;
    assert_ne!(sought["match"], open["match"]);
    assert_eq!(ids(&bob.ask("lobby", json!({})).await["open"]), [sought["match"].as_str().unwrap()]);

    let challenge = ada.ask("create", json!({ "setup": "a3,0", "opponent": { "player": "bob" } })).await;
    for mut socket in [server.return_as(&bob).await, bob] {
        let heard = socket.expect(json!({ "match": challenge["match"] })).await;
        assert_eq!((&heard["type"], &heard["setup"]), (&json!("setup_challenge"), &challenge["setup"]));
    }
}

#[tokio::test]
async fn a_house_bot_plays_from_a_setup_or_says_why_not() {
    let server = Server::start();
    let mut ada = server.player("ada").await;
    for (create, cause) in [
        (json!({ "setup": "a1,1", "opponent": { "house": "kloster" } }), "it needs the empty board"),
        (json!({ "setup": "a1,1", "exhibition": { "angel": "kloster", "devil": "sharp-devil" } }), "the empty board"),
        (json!({ "setup": "a1,1b1,1" }), "setup: the angel stands on (1, 1), which is blocked"),
        (json!({ "setup": { "blocked": [] } }), "setup: missing field `angel`"),
    ] {
        let refusal = ada.ask("create", create).await;
        assert_eq!(refusal["code"], "bad_rules");
        assert!(refusal["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
    let rules = json!({ "power": 1, "escape": 9, "rounds": 9 });
    ada.ask("create", json!({ "rules": rules, "setup": "a8,0b9,1b9,-1r1", "opponent": { "house": "master-devil" } }))
        .await;
    assert_eq!(ada.expect(json!({ "type": "moved" })).await["at"], json!([9, 0]));

    let bots = server.json("/api/v1/bots?rules=king&setup=a1,1").await;
    let fit = |name: &str| &bots["bots"].as_array().unwrap().iter().find(|bot| bot["name"] == name).unwrap()["fit"];
    assert_eq!([fit("master-devil"), fit("berlekamp")], ["plays", "declines"]);
}

#[test]
fn the_solver_and_the_arena_take_a_setup() {
    let user = User::offline();
    let game = r#"--rules {"power":1,"escape":9,"rounds":9} --setup a8,0b9,1r1"#;
    assert!(user.start(&format!("solve {game} --proof proof")).succeeds().contains("winner: the angel"));
    assert!(user.start("verify proof").succeeds().contains("from the set-up a8,0b9,1r1"));
    user.start("solve --preset guard --setup a8,0").fails_with("has already escaped");

    user.start(&format!("arena {game} --angel sharp-angel --devil sharp-devil --games 2 --out games")).succeeds();
    assert!(user.start("replay games").succeeds().contains("escaped"));
    user.start("arena --angel kloster --devil sharp-devil --setup a1,1").fails_with("it needs the empty board");
}
