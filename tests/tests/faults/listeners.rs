//! Peers that stop reading, or vanish.

use angel_tests::{Server, Table};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::ledger::Ledger;
use crate::steps::{about, add_time, cell, eventually, granted, metric, play};

#[tokio::test]
async fn a_watcher_and_a_player_who_stop_reading_are_closed_and_the_match_goes_on() {
    const GIVEN: u64 = 7000;
    let (mut server, ledger) = (Server::start(), Ledger::default());
    let opening: Value = (0..GIVEN).map(cell).collect();
    let mut table = Table::new(&server, json!({ "rules": { "rounds": GIVEN }, "opening": opening })).await;
    let mut watcher = server.connect().await;
    granted(&mut watcher, "watch", json!({ "match": table.id })).await;
    // Each gift of time sends everyone the whole match, which soon fills every buffer on the way.
    let (host_token, mut gifts) = (server.host_token(), 0);
    while metric(&server, "angel_connections").await > 1 {
        gifts += 1;
        assert!(gifts < 1000, "the queues have no bound");
        add_time(&server, &host_token, &table.id).await;
        assert_eq!(table.devil.expect(json!({ "type": "state" })).await["time_ms"]["angel"], 300_000 + gifts);
    }
    let moved = table.devil.ask("move", json!({ "match": table.id, "ply": GIVEN, "at": cell(GIVEN) })).await;
    assert_eq!(ledger.note(moved)["type"], "moved");

    for laggard in [&mut watcher, &mut table.angel] {
        assert_eq!(laggard.closed().await, Some(1013));
        for (gift, state) in (1..).zip(&laggard.unread) {
            assert_eq!(state["time_ms"]["angel"], 300_000 + gift, "a message was skipped");
        }
    }
    let mut angel = server.return_as(&table.angel).await;
    assert_eq!(angel.expect(json!({ "type": "your_turn" })).await["ply"], GIVEN + 1);
    let moved = angel.ask("move", json!({ "match": table.id, "ply": GIVEN + 1, "at": cell(GIVEN + 1) })).await;
    assert_eq!(ledger.note(moved)["type"], "moved");
    ledger.verify(&mut server).await;
}

#[tokio::test]
async fn pongs_do_not_pile_up_for_a_peer_that_never_reads() {
    const PINGS: usize = 80_000;
    let server = Server::single(&["--no-rate-limits"]);
    let mut peer = server.guest().await;
    for _ in 0..PINGS {
        peer.stream.feed(Message::Ping([0; 125].as_slice().into())).await.unwrap();
    }
    peer.send("create", json!({})).await;
    eventually("every ping has been read", async || metric(&server, "angel_matches_waiting").await == 1).await;
    let mut pongs = 0;
    while let Some(Ok(Message::Pong(_))) = peer.stream.next().await {
        pongs += 1;
    }
    assert!((1..PINGS).contains(&pongs), "the server kept {pongs} pongs");
}

/// A socket that is not polled answers no ping, and to the server that is a peer that has vanished.
#[tokio::test]
async fn a_peer_that_vanishes_is_dropped_and_forfeits_nothing() {
    let (mut server, ledger) = (Server::with(&["--ping-seconds", "1"]), Ledger::default());
    let mut table = Table::new(&server, json!({})).await;
    play(&mut table, 0..2, &ledger).await;
    let (mut watcher, mut seeker) = (server.connect().await, server.guest().await);
    let sought = granted(&mut seeker, "seek", json!({})).await;
    granted(&mut watcher, "watch", about(&sought)).await;
    seeker.ask("ping", json!({})).await;

    // The watcher says nothing either, and for longer, but it answers pings.
    assert_eq!(ledger.note(watcher.expect(json!({ "type": "ended" })).await)["outcome"]["reason"], "aborted");
    assert_eq!(metric(&server, "angel_players_online").await, 0);
    assert_eq!(watcher.ask("ping", json!({})).await["type"], "pong");
    table.reconnect(&server).await;
    play(&mut table, 2..4, &ledger).await;
    ledger.verify(&mut server).await;
}
