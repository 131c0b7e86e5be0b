//! A damaged match is reported, and every other goes on.

use angel_tests::{Server, Table};
use reqwest::Method;
use serde_json::json;
use sqlx::Connection;

use crate::ledger::Ledger;
use crate::steps::{assert_refused, database, play, restart, state};

/// Each is given a match's number.
const BLOWS: [&str; 9] = [
    "UPDATE matches SET rules = '{' WHERE number = ?",
    "UPDATE matches SET devil = NULL WHERE number = ?",
    "UPDATE chunks SET events = CAST(x'ff' AS TEXT) WHERE match = ?",
    "UPDATE chunks SET events = replace(events, '[1,0]', '[7,0]') WHERE match = ?",
    "UPDATE chunks SET count = 0 WHERE match = ?",
    "UPDATE chunks SET count = 99 WHERE match = ?",
    "UPDATE chunks SET first = first - 5 WHERE match = ?",
    "DELETE FROM chunks WHERE match = ?",
    "UPDATE journal SET events = CAST(x'ff' AS TEXT) WHERE events LIKE '[[' || ? || ',3,%'",
];

#[tokio::test]
async fn a_damaged_row_chunk_or_journal_costs_only_its_own_match() {
    let (mut server, ledger, lost) = (Server::on_sqlite(), Ledger::default(), Ledger::default());
    let mut victims = Vec::new();
    for _ in 0..=BLOWS.len() {
        let mut table = Table::new(&server, json!({})).await;
        play(&mut table, 0..2, &lost).await;
        victims.push(table);
    }
    let mut sound = Table::new(&server, json!({})).await;
    // A restart moves the plies so far into chunks, and the next ones stay in the journal.
    restart(&mut server);
    for table in &mut victims {
        table.reconnect(&server).await;
        play(table, 2..4, &lost).await;
    }
    sound.reconnect(&server).await;
    play(&mut sound, 0..2, &ledger).await;
    let ended = victims.last_mut().unwrap();
    ended.angel.ask("resign", json!({ "match": ended.id })).await;
    server.kill();

    let mut db = database(&server).await;
    for (blow, table) in BLOWS.into_iter().chain([BLOWS[2]]).zip(&victims) {
        let select = sqlx::query_scalar("SELECT number FROM matches WHERE id = ?").bind(&table.id);
        let number: i64 = select.fetch_one(&mut db).await.unwrap();
        assert!(sqlx::query(blow).bind(number).execute(&mut db).await.unwrap().rows_affected() > 0, "{blow}");
    }
    db.close().await.unwrap();
    restart(&mut server);

    let log = server.log();
    assert!(victims[..BLOWS.len()].iter().all(|table| log.contains(&format!("match {} is damaged", table.id))));
    for Table { id, .. } in &victims {
        assert_refused(&state(&server, id).await, "damaged", id);
        for path in [format!("/api/v1/matches/{id}"), format!("/api/v1/matches/{id}/moves")] {
            assert_eq!(server.get(&path).await.0, 500, "{path}");
        }
    }
    sound.reconnect(&server).await;
    play(&mut sound, 2..4, &ledger).await;
    assert_eq!(server.json("/api/v1/matches").await["matches"][0]["match"], sound.id);

    // An export saves what it can, and is then broken off so that nobody takes it for whole.
    let (mut export, mut saved) = (server.request(Method::GET, "/api/v1/export").send().await.unwrap(), Vec::new());
    while let Ok(piece) = export.chunk().await {
        saved.extend(piece.expect("the export is broken off"));
    }
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&saved).unwrap()["match"], sound.id);
    ledger.verify(&mut server).await;
}
