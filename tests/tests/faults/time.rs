//! The server's time is nobody's. What a room decides is tested beside it, on invented time; here is the process.

use std::time::{Duration, Instant};

use angel_tests::{Server, Table};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::ledger::Ledger;
use crate::steps::{about, cell, granted, play};

#[tokio::test]
async fn the_wait_for_an_opponent_is_not_on_the_first_clock() {
    let server = Server::start();
    let (mut devil, mut angel) = (server.guest().await, server.guest().await);
    let created = granted(&mut devil, "create", json!({ "side": "devil", "clock": { "per_move_ms": 10_000 } })).await;
    sleep(Duration::from_millis(100)).await;
    assert_eq!(granted(&mut angel, "join", about(&created)).await["time_ms"]["devil"], 10_000);
    assert_eq!(devil.expect(json!({ "type": "state" })).await["time_ms"]["devil"], 10_000);
}

#[cfg(unix)]
#[tokio::test]
async fn a_frozen_server_charges_nobody() {
    use rustix::process::Signal;

    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    let mut table = Table::new(&server, json!({ "clock": { "per_move_ms": 2000 } })).await;
    play(&mut table, 0..2, &ledger).await;
    server.signal(Signal::STOP);
    table.devil.send("move", json!({ "match": table.id, "ply": 2, "at": cell(2), "id": "sent" })).await;
    sleep(Duration::from_millis(2500)).await;
    server.signal(Signal::CONT);
    assert_eq!(ledger.note(table.devil.expect(json!({ "re": "sent" })).await)["type"], "moved");
    ledger.verify(&mut server).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_clean_restart_gives_back_the_downtime_and_not_the_thinking_before_it() {
    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    let began = Instant::now();
    let mut table = Table::new(&server, json!({})).await;
    play(&mut table, 0..2, &ledger).await;
    let spent_ms = async |server: &Server| {
        300_000 - crate::steps::state(server, &table.id).await["time_ms"]["devil"].as_u64().unwrap()
    };
    sleep(Duration::from_millis(300)).await;
    let before = spent_ms(&server).await;
    assert!(server.stop(rustix::process::Signal::TERM).success());
    let at_most = began.elapsed().as_millis() as u64;
    sleep(Duration::from_millis(300)).await;
    crate::steps::restart(&mut server);
    let after = spent_ms(&server).await;
    assert!(0 < before && before <= after && after <= at_most, "{before}, {after}, {at_most}");

    // What was saved belongs to that ply alone.
    table.reconnect(&server).await;
    play(&mut table, 2..4, &ledger).await;
    crate::steps::restart(&mut server);
    assert_eq!(crate::steps::state(&server, &table.id).await["time_ms"]["devil"], 300_000);
}

#[tokio::test]
async fn a_move_does_not_wait_behind_requests_about_other_matches() {
    const WATCHES: usize = 20;
    let server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    let opening: Value = (0..7000).map(cell).collect();
    let long = granted(&mut table.devil, "create", json!({ "rules": { "rounds": 7000 }, "opening": opening })).await;
    table.devil.ask("abort", about(&long)).await;
    table.devil.unread.clear();
    for _ in 0..WATCHES {
        table.devil.send("watch", about(&long)).await;
    }
    let moved = table.devil.ask("move", json!({ "match": table.id, "ply": 0, "at": cell(0) })).await;
    assert_eq!(moved["type"], "moved");
    assert!(table.devil.unread.len() < WATCHES, "the move came last");
    table.devil.ask("ping", json!({})).await;
    assert_eq!(table.devil.unread.iter().filter(|message| message["match"] == long["match"]).count(), WATCHES);
}

#[tokio::test]
async fn requests_about_one_match_keep_their_order() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    table.devil.ask("ping", json!({})).await;
    table.devil.unread.clear();
    table.devil.send("watch", json!({ "match": table.id })).await;
    // So long that it is decoded apart.
    let padded = json!({ "match": table.id, "ply": 0, "at": cell(0), "note": "x".repeat(5000) });
    table.devil.send("move", padded).await;
    let again = table.devil.ask("move", json!({ "match": table.id, "ply": 0, "at": cell(0) })).await;
    assert_eq!(again["repeat"], true);
    assert_eq!(table.devil.unread[0]["moves"], json!([]));
}
