//! Rates, and whose address a request counts against. An allowance refills as a test uses it, so a test
//! asks until it is refused, and checks that the stated burst got through.

use angel_tests::{Server, Table};
use futures_util::SinkExt;
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;
use uuid::Uuid;

use crate::ledger::Ledger;
use crate::steps::{assert_refused, cell, play};

async fn exhaust(burst: usize, naming: &str, mut ask: impl AsyncFnMut() -> Vec<Value>) {
    let mut allowed = 0;
    while allowed < 20 * burst + 100 {
        let (refused, others): (Vec<_>, Vec<_>) = ask().await.into_iter().partition(|it| it["code"] == "rate_limited");
        allowed += others.len();
        if let Some(refusal) = refused.first() {
            assert!(allowed >= burst, "only {allowed} got through");
            return assert_refused(refusal, "rate_limited", naming);
        }
    }
    panic!("nothing limits {naming}");
}

#[tokio::test]
async fn requests_are_limited_but_never_a_legal_move() {
    let (mut server, ledger) = (Server::single(&[]), Ledger::default());
    let mut table = Table::new(&server, json!({ "rules": { "rounds": 1000 } })).await;
    let mut pest = server.guest().await;
    let mut after_pings = async |kind: &str, fields: Value| {
        for _ in 0..199 {
            pest.stream.feed(Message::text(r#"{"type":"ping"}"#)).await.unwrap();
        }
        let mut answers = vec![pest.ask(kind, fields).await];
        answers.append(&mut pest.unread);
        answers
    };
    exhaust(9990, "requests from this address", async || after_pings("ping", json!({})).await).await;
    // A move for a match that is not being played, or is another's, is a request like any other.
    let stray = json!({ "match": Uuid::nil(), "ply": 0, "at": cell(0) });
    exhaust(0, "requests from this address", async || vec![after_pings("move", stray.clone()).await.remove(0)]).await;
    let meddling = json!({ "match": table.id, "ply": 0, "at": cell(0) });
    exhaust(0, "requests from this address", async || vec![after_pings("move", meddling.clone()).await.remove(0)])
        .await;
    play(&mut table, 0..300, &ledger).await;
    ledger.verify(&mut server).await;
}

#[tokio::test]
async fn new_players() {
    let server = Server::single(&[]);
    let early = server.guest().await;
    let hello = async || server.connect().await.ask("hello", json!({})).await;
    exhaust(299, "new players from this address", async || join_all((0..50).map(|_| hello())).await).await;
    server.return_as(&early).await;
}

#[tokio::test]
async fn new_matches_and_new_names() {
    let server = Server::single(&[]);
    let mut ada = server.guest().await;
    // It counts, but is not stored, so a slow disk cannot keep it under the rate.
    let create = json!({ "opening": [[0, 0]] });
    exhaust(200, "new matches from this player", async || vec![ada.ask("create", create.clone()).await]).await;
    exhaust(10, "changes of name", async || vec![ada.ask("rename", json!({ "name": "ada" })).await]).await;
    assert_eq!(server.guest().await.ask("create", json!({})).await["type"], "state");
}

/// Asks for analyses of a match that is not there, which have the smallest allowance that an address has.
async fn study(server: &Server, forwarded_for: &str) -> Vec<Value> {
    let request = server.request(Method::GET, &format!("/api/v1/matches/{}/analysis", Uuid::nil()));
    vec![request.header("x-forwarded-for", forwarded_for).send().await.unwrap().json().await.unwrap()]
}

#[tokio::test]
async fn a_forwarded_address_is_believed_only_from_a_trusted_proxy() {
    const STUDIES: &str = "analyses and animations from this address";
    let mut claims = (0u32..).map(|number| format!("2001:db8:{number:x}::1"));
    let mut claim = || claims.next().unwrap();

    let server = Server::single(&["--trusted-proxy", "192.0.2.0/24"]);
    exhaust(200, STUDIES, async || study(&server, &claim()).await).await;

    // The proxy appends the true address to whatever its client claims.
    let server = Server::single(&["--trusted-proxy", "127.0.0.1"]);
    exhaust(200, STUDIES, async || study(&server, &format!("{}, 192.0.2.1", claim())).await).await;
    exhaust(200, STUDIES, async || study(&server, "192.0.2.1, 192.0.2.2").await).await;
}
