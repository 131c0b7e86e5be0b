//! The solver's routes, and who may have advice.

use angel_tests::{Server, Table, User};
use serde_json::{Value, json};

const HERS: &str = r#"{"power":1,"escape":7,"rounds":8}"#;
/// Nobody has solved this.
const OPEN: &str = r#"{"power":1,"escape":14,"rounds":60}"#;

#[tokio::test]
async fn a_position_is_solved_with_its_moves_its_least_rounds_and_a_proof() {
    let server = Server::start();
    let plain = server.json("/api/v1/solution?rules=lax-fool").await;
    assert_eq!((&plain["winner"], &plain["moves"], &plain["proof"]), (&json!("devil"), &Value::Null, &Value::Null));

    let query = format!("rules={HERS}&plies=[[50,50]]&moves=true&least_rounds=true&proof=true");
    let full = server.json(&format!("/api/v1/solution?{query}")).await;
    assert_eq!((&full["winner"], &full["least_rounds"]["rounds"]), (&json!("angel"), &json!(8)));
    assert_eq!(full["moves"]["each"].as_array().unwrap().len(), 8);
    let words = User::offline().start(&format!("verify --rules {HERS}")).types(full["proof"].to_string()).succeeds();
    assert!(words.contains("the angel wins") && words.contains("after (50, 50)"), "{words}");
}

#[tokio::test]
async fn an_open_game_is_unknown_within_the_budget() {
    let answer = Server::start().json(&format!("/api/v1/solution?rules={OPEN}")).await;
    assert_eq!((&answer["winner"], &answer["stopped"]), (&Value::Null, &json!("work")));
}

#[tokio::test]
async fn a_bad_question_is_refused_by_its_cause() {
    let server = Server::start();
    for (query, cause) in [
        ("", "rules"),
        ("rules=chess", "chess"),
        ("rules=king&plies=3,4", "plies: give a list"),
        ("rules=king&plies=[[3,4],[3,3]]", "ply 1 is illegal"),
        ("rules=king&moves=please", "moves"),
    ] {
        let (status, refusal) = server.get(&format!("/api/v1/solution?{query}")).await;
        assert!(status == 400 && refusal.to_string().contains(cause), "{query}: {refusal}");
    }
}

#[tokio::test]
async fn a_rated_match_gets_no_advice_by_its_id_or_by_its_plies_until_it_has_ended() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": "lax-fool" })).await;
    table.play(json!([[9, 9], [0, 1], [8, 9]])).await;
    let of_match = |route: &str| format!("/api/v1/matches/{}/{route}", table.id);
    let of_plies = |plies: &str| format!("/api/v1/solution?rules=lax-fool&plies={plies}");
    let barred = [
        of_match("solution"),
        of_match("solution?ply=0"),
        of_match("analysis"),
        of_match("suggestion?bot=master-angel&ply=3"),
        of_plies("[[9,9],[0,1],[8,9]]"),
        of_plies("[[9,9],[0,1],[8,9],[1,2]]"),
    ];
    for path in &barred {
        assert_eq!(server.get(path).await.0, 409, "{path}");
    }
    for plies in ["[]", "[[9,9],[0,1],[7,9]]"] {
        assert_eq!(server.get(&of_plies(plies)).await.0, 200, "{plies}");
    }

    table.angel.ask("resign", json!({ "match": table.id })).await;
    for path in &barred {
        assert_eq!(server.get(path).await.0, 200, "{path}");
    }
    assert_eq!(server.get(&of_match("solution?ply=4")).await.0, 400);
}

#[tokio::test]
async fn an_unrated_match_gets_advice_while_it_is_played() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": "sprint", "private": true })).await;
    table.play(json!([[50, 50], [1, 1], [51, 50], [0, 0], [52, 50], [0, 1]])).await;
    let path = format!("/api/v1/matches/{}", table.id);
    assert_eq!(server.json(&format!("{path}/solution?ply=1")).await["winner"], "angel");
    assert_eq!(server.json(&format!("{path}/solution")).await["winner"], "devil");
    assert_eq!(server.json(&format!("{path}/analysis")).await["mistakes"][0]["ply"], 3);
    assert!(server.json(&format!("{path}/suggestion?bot=master-devil&ply=6")).await["at"].is_array());
}
