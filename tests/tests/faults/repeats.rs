//! A request with a key is safe to send again, whatever became of the first.

use angel_tests::Server;
use futures_util::future::join_all;
use serde_json::json;

use crate::steps::{about, assert_refused, granted, restart};

const KEY: &str = "6f1c2a9e-5b7d-4c38-9a41-0e2d8b6f7a55";
const OTHER_KEY: &str = "0b9d4e71-3c2f-4a68-8d15-7f6e5a4c3b21";

#[tokio::test]
async fn a_repeated_hello_is_the_same_player() {
    let mut server = Server::start();
    for hello in [json!({ "name": "ada", "key": KEY }), json!({ "key": KEY })] {
        let all = join_all((0..8).map(async |_| server.connect().await.hello(hello.clone()).await)).await;
        restart(&mut server);
        let later = server.connect().await.hello(hello).await;
        assert!(all.iter().all(|first| first.player == later.player && first.token == later.token));
        server.return_as(&later).await;
    }
    let mut stranger = server.connect().await;
    assert_eq!(stranger.ask("hello", json!({ "name": "ada", "key": OTHER_KEY })).await["code"], "name_taken");
    assert_refused(&stranger.ask("hello", json!({ "key": "1" })).await, "bad_message", "16 to 128");
}

#[tokio::test]
async fn a_repeated_create_is_the_same_match() {
    let mut server = Server::start();
    let ada = server.guest().await;
    let create = async |server: &Server, key| {
        granted(&mut server.return_as(&ada).await, "create", json!({ "key": key })).await["match"].clone()
    };
    let ids = join_all((0..8).map(|_| create(&server, KEY))).await;
    restart(&mut server);
    assert_eq!(ids, vec![create(&server, KEY).await; 8]);
    assert_ne!(create(&server, OTHER_KEY).await, ids[0]);
    assert_ne!(granted(&mut server.guest().await, "create", json!({ "key": KEY })).await["match"], ids[0]);
    assert_eq!(server.json("/api/v1/matches").await["matches"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn a_repeated_seek_is_the_match_that_it_made_or_joined() {
    let mut server = Server::start();
    let (mut ada, mut bob, mut cy) = (server.guest().await, server.guest().await, server.guest().await);
    let seek = json!({ "key": KEY });
    let made = granted(&mut ada, "seek", seek.clone()).await;
    assert_eq!(granted(&mut ada, "seek", seek.clone()).await["match"], made["match"]);
    assert_eq!(granted(&mut bob, "seek", seek.clone()).await["match"], made["match"]);
    granted(&mut cy, "create", json!({})).await;
    assert_eq!(granted(&mut bob, "seek", seek.clone()).await["match"], made["match"]);
    bob.ask("resign", about(&made)).await;
    restart(&mut server);
    for player in [&ada, &bob] {
        let again = granted(&mut server.return_as(player).await, "seek", seek.clone()).await;
        assert_eq!((&again["match"], &again["status"]), (&made["match"], &json!("ended")));
    }
}
