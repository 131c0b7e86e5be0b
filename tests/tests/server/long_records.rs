//! Matches that are too long to send at once.

use angel_tests::{Server, Table, json_lines};
use reqwest::Method;
use serde_json::{Value, json};

use crate::import::import;

/// The devil builds a wall along the angel's way east.
fn cells(plies: std::ops::Range<i32>) -> Value {
    plies.map(|ply| json!([ply, if ply % 2 == 0 { 9 } else { 0 }])).collect()
}

#[tokio::test]
async fn a_long_match_reads_the_same_by_every_route_while_it_is_played_and_afterwards() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": { "rounds": 9000 }, "opening": cells(0..4500) })).await;
    let path = format!("/api/v1/matches/{}", table.id);
    for ply in 4500..4503 {
        let action = json!({ "action": "add_time", "side": "angel", "ms": 1 });
        server.call(Method::POST, &format!("/api/v1/host/matches/{}", table.id), &server.host_token(), action).await;
        table.play(cells(ply..ply + 1)).await;
    }
    for status in ["playing", "ended"] {
        let record = server.json(&path).await;
        assert_eq!((&record["status"], &record["moves"]), (&json!(status), &cells(0..4503)));
        let checked: angel_protocol::Record = serde_json::from_value(record.clone()).unwrap();
        assert_eq!(checked.replay().unwrap().record(), checked);
        assert_eq!((checked.times.len(), checked.interventions.len()), (4503, 3));
        assert_eq!(json_lines(&server.get("/api/v1/export").await.1), [record]);
        assert_eq!(server.json(&format!("{path}/moves?from=4400")).await["moves"], cells(4400..4503));
        let rows = server.get("/api/v1/export?format=plies-csv").await.1;
        assert!(rows.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().parse::<i32>().unwrap()).eq(0..4503));
        table.angel.ask("resign", json!({ "match": table.id })).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn requests_that_are_never_read_hold_little_memory() {
    let mut server = Server::stopped(&["--no-rate-limits", "--memory-mb", "64"]);
    // Left to itself, the allocator keeps several times as much freed memory as these requests hold.
    server.wrapper = ["env", "MIMALLOC_PURGE_DELAY=0", "MIMALLOC_ALLOW_THP=0"].map(Into::into).into();
    let player = |name| json!({ "id": uuid::Uuid::new_v4(), "name": name, "bot": true });
    let id = uuid::Uuid::new_v4();
    let record = json!({
        "format": 1, "match": id, "status": "ended", "rules": { "rounds": 50_000 }, "clock": { "per_move_ms": 300_000 },
        "players": { "angel": player("a"), "devil": player("d") }, "created_at": "2026-01-01T00:00:00Z",
        "moves": cells(0..100_000), "outcome": { "winner": "angel", "reason": "survived" },
    });
    assert!(import(&mut server, &record.to_string()).0);
    let resident_mib = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid().as_raw_nonzero())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() >> 10
    };
    let path = format!("/api/v1/matches/{id}");
    let record_mib = server.get(&path).await.1.len() >> 20;
    let before = resident_mib();
    let mut unread = Vec::new();
    for _ in 0..12 {
        unread.push(server.request(Method::GET, &path).send().await.unwrap());
    }
    let after = resident_mib();
    assert!(after < before + unread.len() * record_mib / 2, "{before} MiB, and then {after}");
}
