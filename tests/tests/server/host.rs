//! The host's controls.

use angel_tests::{Server, Socket, Table};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{export, finish, ids};

async fn post(server: &Server, path: &str, body: Value) -> Value {
    let (status, answer) = server.call(Method::POST, &format!("/api/v1/host/{path}"), &server.host_token(), body).await;
    assert_eq!(status, 200, "{answer}");
    answer
}

/// The host has no socket message, so the routes are all there is to walk.
#[tokio::test]
async fn every_host_route_refuses_all_but_the_host() {
    let server = Server::start();
    let table = Table::new(&server, json!({})).await;
    let document = server.json("/api/v1/openapi.json").await;
    let mut walked = 0;
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys().map(|method| method.to_uppercase().parse::<Method>().unwrap())
        {
            if !path.contains("/host/") {
                continue;
            }
            let parts: Vec<_> =
                path.split('/').map(|part| if part.starts_with('{') { &table.id } else { part }).collect();
            for token in [None, Some(""), Some(&table.angel.token)] {
                let request = server.request(method.clone(), &parts.join("/")).json(&json!({ "action": "abort" }));
                let request = token.into_iter().fold(request, |request, token| request.bearer_auth(token));
                assert_eq!(request.send().await.unwrap().status(), 401, "{method} {path}");
            }
            walked += 1;
        }
    }
    assert!(walked >= 4);
    let (_, overview) = server.call(Method::GET, "/api/v1/host/overview", &server.host_token(), Value::Null).await;
    assert_eq!((ids(&overview["matches"]), &overview["connections"]), (vec![table.id.as_str()], &json!(2)));
    assert!(!server.log().contains(&server.host_token()));
}

#[tokio::test]
async fn a_pause_outlives_a_restart_and_every_decision_is_in_the_record() {
    let mut server = Server::start();
    let mut table = Table::new(&server, json!({ "clock": { "initial_ms": 600_000, "increment_ms": 0 } })).await;
    let path = format!("matches/{}", table.id);
    table.play(json!([[5, 5]])).await;
    post(&server, &path, json!({ "action": "pause" })).await;
    let paused = table.angel.expect(json!({ "type": "state", "paused": true, "turn": null })).await;
    server.restart();
    table.reconnect(&server).await;
    assert_eq!(table.attempt(json!([1, 1])).await["code"], "not_playing");

    post(&server, &path, json!({ "action": "add_time", "side": "angel", "ms": 60_000 })).await;
    post(&server, &path, json!({ "action": "resume" })).await;
    let resumed = table.angel.expect(json!({ "type": "state", "paused": false })).await;
    assert_eq!(resumed["time_ms"]["angel"], paused["time_ms"]["angel"].as_u64().unwrap() + 60_000);
    table.play(json!([[1, 1]])).await;
    post(&server, &path, json!({ "action": "adjudicate", "winner": "devil" })).await;
    assert_eq!(table.outcome().await, json!({ "winner": "devil", "reason": "adjudicated" }));

    let record = server.json(&format!("/api/v1/matches/{}", table.id)).await;
    let actions: Value =
        record["interventions"].as_array().unwrap().iter().map(|it| json!([it["ply"], it["action"]])).collect();
    assert_eq!(actions, json!([[1, "pause"], [1, "add_time"], [1, "resume"], [2, "adjudicate"]]));
    let late = json!({ "action": "abort" });
    assert_eq!(server.call(Method::POST, &format!("/api/v1/host/{path}"), &server.host_token(), late).await.0, 409);
}

#[tokio::test]
async fn a_reissued_token_or_a_ban_shuts_the_old_sockets() {
    let server = Server::start();
    let mut ada = server.player("ada").await;
    let hello = async |token: &Value| server.connect().await.ask("hello", json!({ "token": token })).await;
    let token = &post(&server, "players/ada", json!({ "action": "reissue" })).await["token"];
    assert_eq!(ada.closed().await, Some(4001));
    assert_eq!(hello(&json!(ada.token)).await["code"], "bad_token");

    let mut back = server.connect().await.hello(json!({ "token": token })).await;
    assert_eq!(back.player, ada.player);
    post(&server, "players/ada", json!({ "action": "ban" })).await;
    assert_eq!(back.closed().await, Some(4001));
    assert_eq!(hello(token).await["code"], "banned");
    post(&server, "players/ada", json!({ "action": "unban" })).await;
    assert_eq!(hello(token).await["type"], "welcome");
}

#[cfg(unix)]
#[tokio::test]
async fn an_erased_name_leaves_history_and_the_file_while_the_matches_stay() {
    let mut server = Server::on_sqlite();
    let (mut zebedee, bob) = (server.player("rude").await, server.player("bob").await);
    post(&server, "players/rude", json!({ "action": "rename", "name": "zebedee" })).await;
    assert_eq!(zebedee.expect(json!({ "type": "renamed" })).await["player"]["name"], "zebedee");
    finish(&server, &zebedee, &bob).await;
    Table::between(zebedee, bob, json!({})).await;
    let before = export(&server, "").await.to_string();
    let erased = post(&server, "players/zebedee", json!({ "action": "erase" })).await;
    assert_eq!(
        export(&server, "").await.to_string(),
        before.replace("zebedee", erased["player"]["name"].as_str().unwrap())
    );
    server.stop(rustix::process::Signal::TERM);
    assert!(!String::from_utf8_lossy(&std::fs::read(server.database()).unwrap()).contains("zebedee"));
}

#[tokio::test]
async fn a_join_code_closes_the_server_to_playing_and_reading() {
    let mut server = Server::start();
    let mut table = finish(&server, &server.player("zebedee").await, &server.guest().await).await;
    let set = async |server: &Server, code| {
        server.call(Method::PUT, "/api/v1/host/join-code", &server.host_token(), json!({ "code": code })).await.0
    };
    assert_eq!((set(&server, Some("x")).await, set(&server, Some("open sesame")).await), (400, 200));
    assert_eq!(table.angel.closed().await, Some(4001));
    server.restart();

    let document = server.json("/api/v1/openapi.json").await;
    for (path, methods) in document["paths"].as_object().unwrap() {
        if methods["get"].is_object() && !path.contains("/host/") && path != "/api/v1/server" {
            assert_eq!(server.get(&format!("{path}?join=wrong")).await.0, 403, "{path}");
        }
    }
    assert_eq!(server.json("/api/v1/server").await["closed"], true);
    assert!(!server.get(&format!("/m/{}", table.id)).await.1.contains("zebedee"));
    assert_eq!(ids(&export(&server, "join=open+sesame").await), [&table.id]);
    Socket::open(&format!("ws://{}/api/v1/ws?join=open%20sesame", server.address)).await.hello(json!({})).await;
    set(&server, None).await;
    server.guest().await;
}

#[tokio::test]
async fn a_new_join_code_lets_a_match_under_way_be_finished() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    let mut by_post = Table::new(&server, json!({ "clock": { "per_move_ms": 86_400_000 } })).await;
    let mut idle = server.guest().await;
    for code in ["owls", "larks"] {
        server.call(Method::PUT, "/api/v1/host/join-code", &server.host_token(), json!({ "code": code })).await;
    }
    assert_eq!((idle.closed().await, by_post.angel.closed().await), (Some(4001), Some(4001)));
    table.play(json!([[5, 5], [0, 1]])).await;
    table.angel.send("resign", json!({ "match": table.id })).await;
    assert_eq!(table.outcome().await["reason"], "resigned");
    assert_eq!((table.angel.closed().await, table.devil.closed().await), (Some(4001), Some(4001)));
}
