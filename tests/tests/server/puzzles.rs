//! The puzzles' routes, and the results that they keep.

use angel_tests::{Server, Socket, Table, User};
use reqwest::Method;
use serde_json::{Value, json};

const PUZZLES: &str = "/api/v1/puzzles";

async fn overview(server: &Server, player: &Socket) -> Value {
    server.call(Method::GET, PUZZLES, &player.token, Value::Null).await.1
}

async fn post(server: &Server, player: &Socket, id: &Value, action: &str, plies: Value) -> (u16, Value) {
    let path = format!("{PUZZLES}/{}/{action}", id.as_str().unwrap());
    server.call(Method::POST, &path, &player.token, json!({ "plies": plies })).await
}

/// Plays what a helper is hinted, to the end. Returns the last answer.
async fn solve(server: &Server, player: &Socket, helper: &Socket, id: &Value) -> Value {
    let mut plies = Vec::new();
    loop {
        plies.push(post(server, helper, id, "hint", json!(plies)).await.1["at"].take());
        let (_, answer) = post(server, player, id, "attempt", json!(plies)).await;
        if answer["verdict"] != "right" {
            assert_eq!(answer["verdict"], "solved", "{answer}");
            return answer;
        }
        plies.extend(answer["line"].as_array().unwrap().iter().cloned());
    }
}

/// The ids of some easy puzzles in which the devil is to move.
fn devils_puzzles() -> Vec<Value> {
    let is_his = |puzzle: &Value| puzzle["moves"].as_array().unwrap().len().is_multiple_of(2);
    let is_easy = |puzzle: &Value| puzzle["preset"] == "sprint" && puzzle["rating"].as_u64() < Some(1200);
    let mined = User::offline().start("puzzles list").json().into_iter().skip(12);
    mined.filter(|puzzle| is_easy(puzzle) && is_his(puzzle)).map(|mut puzzle| puzzle["id"].take()).collect()
}

#[tokio::test]
async fn only_an_unhinted_first_try_is_rated_and_it_outlasts_a_crash_but_not_erasing() {
    let mut server = Server::start();
    let (ada, helper) = (server.player("Ada").await, server.guest().await);
    let ids = devils_puzzles();
    let first = overview(&server, &ada).await["rating"].as_i64().unwrap();

    let raised = solve(&server, &ada, &helper, &ids[0]).await["rating"].as_i64().unwrap();
    let (_, failed) = post(&server, &ada, &ids[1], "attempt", json!([[99, 99]])).await;
    let lowered = failed["rating"].as_i64().unwrap();
    assert!(failed["verdict"] == "wrong" && first < raised && lowered < raised, "{failed}");
    assert_eq!(solve(&server, &ada, &helper, &ids[1]).await["rating"], lowered);
    assert_eq!(solve(&server, &ada, &ada, &ids[2]).await["rating"], lowered);

    let lesson = overview(&server, &ada).await["lessons"][0]["id"].take();
    assert_eq!(post(&server, &ada, &lesson, "attempt", json!([[0, 6]])).await.1["verdict"], "wrong");
    assert_eq!(overview(&server, &ada).await["lessons"][0]["solved"], false);
    solve(&server, &ada, &ada, &lesson).await;

    server.restart();
    let standing = |all: Value| json!([all["rating"], all["solved"], all["failed"], all["lessons"][0]["solved"]]);
    assert_eq!(standing(overview(&server, &ada).await), json!([lowered, 1, 1, true]));
    assert_eq!(standing(server.json(PUZZLES).await), json!([first, 0, 0, false]));

    let erase = json!({ "action": "erase" });
    assert_eq!(server.call(Method::POST, "/api/v1/host/players/Ada", &server.host_token(), erase).await.0, 200);
    assert_eq!(standing(overview(&server, &ada).await), json!([first, 0, 0, false]));
}

#[tokio::test]
async fn a_bad_try_is_refused_by_its_cause() {
    let server = Server::start();
    let ada = server.guest().await;
    let lesson = server.json(PUZZLES).await["lessons"][0]["id"].take();
    for (id, action, plies, code) in [
        (&json!("none"), "attempt", json!([[0, 6]]), "no_such_route"),
        (&lesson, "attempt", json!([]), "bad_message"),
        (&lesson, "attempt", json!([[3, 3]]), "out_of_reach"),
        (&lesson, "attempt", json!([[1, 6], [1, 7]]), "not_your_turn"),
        (&lesson, "attempt", json!([[1, 6], [1, 7], [2, 7], [3, 7]]), "not_playing"),
        (&lesson, "hint", json!([[0, 6], [1, 7]]), "wrong_stage"),
    ] {
        assert_eq!(post(&server, &ada, id, action, plies.clone()).await.1["code"], code, "{plies}");
    }
}

#[tokio::test]
async fn a_mistake_is_practised_once_its_rated_match_has_ended() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": "sprint" })).await;
    table.play(json!([[50, 50], [1, 1], [51, 50], [0, 0], [52, 50], [0, 1]])).await;
    let id = json!(format!("{}.3", table.id));
    assert_eq!(post(&server, &table.angel, &id, "hint", json!([])).await.0, 409);

    table.angel.ask("resign", json!({ "match": table.id })).await;
    let task = server.json(&format!("{PUZZLES}/{}.3", table.id)).await;
    assert_eq!((&task["side"], &task["rounds_left"]), (&json!("angel"), &json!(7)));
    assert_eq!(post(&server, &table.angel, &id, "attempt", json!([[0, 0]])).await.1["verdict"], "wrong");
    assert_eq!(solve(&server, &table.angel, &table.devil, &id).await["rating"], Value::Null);

    let classic = Table::new(&server, json!({ "private": true })).await;
    let (status, refusal) = server.get(&format!("{PUZZLES}/{}.0", classic.id)).await;
    assert!(status == 400 && refusal.contains("a puzzle needs an escape distance"), "{refusal}");
}
