//! What the analysis board asks of the server: positions that belong to no match, and saved studies.

use angel_tests::Server;
use reqwest::Method;
use serde_json::{Value, json};

const STUDY: &str = "/api/v1/studies/5f0c1d5e-7a53-4b8e-9d53-0c6f6f6f0001";

fn two_variations() -> Value {
    json!({
        "study": 1, "title": "<b>Two ways</b>", "rules": "guard", "setup": "a6,0b7,0",
        "nodes": [
            { "comment": "a\u{0}\n'); --", "marks": [[8, 0]] },
            { "parent": 0, "at": [7, 1] }, { "parent": 0, "at": [7, -1] }, { "parent": 1, "at": [7, -1] },
        ],
    })
}

#[tokio::test]
async fn a_study_is_read_by_anyone_and_changed_by_its_owner_alone() {
    let mut server = Server::start();
    let (ada, bob) = (server.player("ada").await, server.player("bob").await);
    for _ in 0..2 {
        assert_eq!(server.call(Method::PUT, STUDY, &ada.token, two_variations()).await.0, 200);
    }
    server.kill();
    server.restart();
    let saved = server.json(STUDY).await;
    assert_eq!((&saved["owner"]["name"], &saved["document"]["nodes"]), (&json!("ada"), &two_variations()["nodes"]));
    for (player, count) in [(&ada, 1), (&bob, 0)] {
        let list = server.call(Method::GET, "/api/v1/studies", &player.token, Value::Null).await.1;
        assert_eq!(list["studies"].as_array().unwrap().len(), count);
    }
    for method in [Method::PUT, Method::DELETE] {
        assert_eq!(server.call(method, STUDY, &bob.token, two_variations()).await.1["code"], "bad_token");
    }
    assert_eq!(server.json(STUDY).await, saved);

    let host = server.host_token();
    for (method, path, token, body) in [
        (Method::DELETE, STUDY, &ada.token, Value::Null),
        (Method::DELETE, &STUDY.replace("/studies", "/host/studies"), &host, Value::Null),
        (Method::POST, "/api/v1/host/players/ada", &host, json!({ "action": "erase" })),
    ] {
        server.call(Method::PUT, STUDY, &ada.token, two_variations()).await;
        let (status, answer) = server.call(method, path, token, body).await;
        assert_eq!((status, server.get(STUDY).await.0), (200, 404), "{path}: {answer}");
    }
}

#[tokio::test]
async fn a_bad_study_is_refused_with_its_cause_and_the_saved_one_stays() {
    let server = Server::start();
    let ada = server.player("ada").await;
    server.call(Method::PUT, STUDY, &ada.token, two_variations()).await;
    let ply = json!({ "parent": 0, "at": [1, 1] });
    for (field, value, cause) in [
        ("study", json!(2), "needs a newer version"),
        ("title", json!("two\nlines"), "title: give one line"),
        ("setup", json!("a7,0b7,0"), "which is blocked"),
        ("nodes", json!([]), "the first is the start"),
        ("nodes", json!([{}, { "parent": 1, "at": [1, 1] }]), "nodes[1]: it needs `at`, and an earlier node"),
        ("nodes", json!([{}, ply, ply]), "nodes[2]: its parent is already followed"),
        ("nodes", json!([{}, ply, { "parent": 0, "at": [7, 0] }]), "nodes[2]: (7, 0) is blocked"),
        ("nodes", json!([{ "comment": "é".repeat(2001) }]), "at most 2000 characters"),
        ("nodes", json!([{ "marks": vec![[1, 1]; 101] }]), "at most 100 marks"),
        ("nodes", json!([{ "marks": [[1, 1, 1]] }]), "off the board"),
        ("nodes", json!(vec![json!({}); 1002]), "at most 1000 plies"),
    ] {
        let mut study = two_variations();
        study[field] = value;
        let refusal = server.call(Method::PUT, STUDY, &ada.token, study).await.1;
        assert!(refusal["message"].as_str().is_some_and(|message| message.contains(cause)), "{cause}: {refusal}");
    }
    assert_eq!(server.json(STUDY).await["document"]["nodes"], two_variations()["nodes"]);
}

#[tokio::test]
async fn any_position_is_judged_and_solved_and_a_bot_gives_its_move() {
    let server = Server::start();
    let ask = async |question: &str| server.json(&format!("/api/v1/{question}")).await;
    let position = "rules=guard&setup=a7,0b8,1b8,-1r1";
    assert_eq!(ask(&format!("position?{position}&plies=[[0,0],[8,0]]")).await["outcome"]["reason"], "escaped");
    assert_eq!(ask(&format!("solution?{position}")).await["line"][0], json!([8, 0]));
    assert_eq!(ask(&format!("suggestion?{position}&bot=master-devil")).await["at"], json!([8, 0]));
    assert!(ask("suggestion?rules=classic&plies=[[0,1]]&bot=kloster").await["sketch"]["caption"].is_string());
    let (status, refusal) = server.get(&format!("/api/v1/suggestion?{position}&bot=sharp-angel")).await;
    assert!(status == 400 && refusal.contains("it is the devil's turn"), "{refusal}");
}

#[tokio::test]
async fn only_the_embedded_page_can_be_framed() {
    let server = Server::start();
    for path in ["/embed/m/x", "/embed/s/x", "/", "/board", "/s/x", "/m/x", "/host", "/embed/m", "/static/embed.html"] {
        let answer = server.request(Method::GET, path).send().await.unwrap();
        let policy = answer.headers()["content-security-policy"].to_str().unwrap();
        assert_eq!(policy.contains("frame-ancestors 'none'"), !["/embed/m/x", "/embed/s/x"].contains(&path), "{path}");
    }
}
