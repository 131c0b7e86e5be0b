//! What holds between nodes that are told apart. Most of the suite runs on a cluster too, where they are not.

use angel_tests::{Server, Setup, Table};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::ledger::Ledger;
use crate::steps::{cell, eventually, granted, metric, play};

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_move_that_was_sent_to_a_dead_node_is_made_by_the_next() {
    let (mut server, ledger) = (Server::on(Setup::Cluster(2), &[]), Ledger::default());
    let host_token = server.host_token();
    let [doomed, survivor] = &mut server.cluster().nodes[..] else { unreachable!() };
    let (doomed, survivor) = (&mut doomed.server, &survivor.server);
    let mut table = Table::between(doomed.guest().await, survivor.guest().await, json!({})).await;
    play(&mut table, 0..2, &ledger).await;
    let mut watcher = survivor.connect().await;
    granted(&mut watcher, "watch", json!({ "match": table.id })).await;
    let overview = async || survivor.call(Method::GET, "/api/v1/host/overview", &host_token, json!(null)).await.1;
    let before = overview().await;
    let counts = before["nodes"].as_array().unwrap().iter().map(|node| node["matches"].as_u64().unwrap());
    assert_eq!((counts.clone().count(), counts.sum::<u64>(), &before["connections"]), (2, 1, &json!(3)));

    doomed.kill();
    let moved = table.devil.ask("move", json!({ "match": table.id, "ply": 2, "at": cell(2) })).await;
    assert_eq!(ledger.note(moved)["type"], "moved");
    assert_eq!(watcher.next().await.unwrap()["type"], "state");
    assert_eq!(watcher.next().await.unwrap()["ply"], 2);
    assert_eq!(metric(survivor, "angel_takeovers_total").await, 1);
    assert_eq!(metric(survivor, "angel_resynchronisations_total").await, 2);
    assert_eq!(overview().await["nodes"].as_array().unwrap().len(), 1);
    ledger.verify(&mut server).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_player_whose_node_is_lost_gets_grace_on_a_node_that_is_well() {
    let (mut server, ledger) = (Server::on(Setup::Cluster(2), &[]), Ledger::default());
    let [doomed, survivor] = &mut server.cluster().nodes[..] else { unreachable!() };
    let (doomed, survivor) = (&mut doomed.server, &survivor.server);
    let clock = json!({ "clock": { "per_move_ms": 2000 } });
    let mut table = Table::between(survivor.guest().await, doomed.guest().await, clock).await;
    play(&mut table, 0..2, &ledger).await;
    doomed.kill();
    eventually("the node is evicted", async || metric(survivor, "angel_nodes").await == 1).await;
    table.devil = survivor.return_as(&table.devil).await;
    play(&mut table, 2..4, &ledger).await;
    ledger.verify(&mut server).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_seek_and_a_running_clock_are_handed_over() {
    let mut server = Server::on(Setup::Cluster(2), &[]);
    let [leaving, staying] = &mut server.cluster().nodes[..] else { unreachable!() };
    let (leaving, staying) = (&mut leaving.server, &staying.server);
    let mut seeker = leaving.guest().await;
    let sought = granted(&mut seeker, "seek", json!({})).await;
    let mut table = Table::between(leaving.guest().await, staying.guest().await, json!({})).await;
    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    let before = granted(&mut table.devil, "watch", json!({ "match": table.id })).await;
    assert!(leaving.stop(Signal::TERM).success());
    let after = table.devil.expect(json!({ "type": "state" })).await;
    assert!(after["time_ms"]["devil"].as_u64() <= before["time_ms"]["devil"].as_u64(), "{before} {after}");
    let _back = staying.return_as(&seeker).await;
    assert_eq!(granted(&mut staying.guest().await, "seek", json!({})).await["match"], sought["match"]);
}
