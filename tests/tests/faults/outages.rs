//! Storage fails and comes back, while the server stays up.

use std::time::{Duration, Instant};

use angel_tests::{Server, Table};
use serde_json::json;
use sqlx::{Connection, SqliteConnection};
use tokio::time::sleep;

use crate::ledger::Ledger;
use crate::steps::{about, assert_refused, cell, database, eventually, granted, id_of, play, restart, state};

/// How long the server waits for a lock before it calls that a failure.
const BUSY_MS: u64 = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    #[cfg(target_os = "linux")]
    FullDisk,
    Locked,
}

/// Holds the lock, if that is the fault.
struct Outage(Option<SqliteConnection>);

impl Outage {
    async fn begin(server: &Server, fault: Fault) -> Outage {
        match fault {
            // That leaves room for the server's own log, and none for a page of the database.
            #[cfg(target_os = "linux")]
            Fault::FullDisk => {
                limit_file_size(server, Some(4096));
                Outage(None)
            }
            Fault::Locked => {
                let mut db = database(server).await;
                sqlx::query("BEGIN IMMEDIATE").execute(&mut db).await.unwrap();
                Outage(Some(db))
            }
        }
    }

    async fn end(self, server: &Server) {
        if let Some(db) = self.0 {
            db.close().await.unwrap();
        }
        #[cfg(target_os = "linux")]
        limit_file_size(server, None);
        health_turns(server, 200).await;
    }
}

#[cfg(target_os = "linux")]
fn limit_file_size(server: &Server, bytes: Option<u64>) {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    let usual = getrlimit(Resource::Fsize);
    prlimit(Some(server.pid()), Resource::Fsize, Rlimit { current: bytes.or(usual.current), ..usual }).unwrap();
}

async fn health_turns(server: &Server, status: u16) {
    eventually(&format!("/healthz answers {status}"), async || server.get("/healthz").await.0 == status).await;
}

/// Runs each scene under each fault.
macro_rules! under_both_faults {
    ($($scene:ident),*) => {$(
        mod $scene {
            #[cfg(target_os = "linux")]
            #[tokio::test]
            async fn on_a_full_disk() {
                super::$scene(super::Fault::FullDisk).await;
            }

            #[tokio::test]
            async fn on_a_locked_database() {
                super::$scene(super::Fault::Locked).await;
            }
        }
    )*};
}

under_both_faults!(a_move_is_refused_and_clocks_stop, a_timeout_waits, a_house_game_waits);

async fn a_move_is_refused_and_clocks_stop(fault: Fault) {
    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    let (mut table, mut bystanders) = (Table::new(&server, json!({})).await, Table::new(&server, json!({})).await);
    play(&mut bystanders, 0..2, &ledger).await;
    let began = Instant::now();
    play(&mut table, 0..2, &ledger).await;

    let outage = Outage::begin(&server, fault).await;
    assert_refused(&table.attempt(json!([5, 5])).await, "unavailable", "clocks are stopped");
    let waited_ms = if fault == Fault::Locked { BUSY_MS } else { 0 };
    let thought_ms = began.elapsed().as_millis() as u64 - waited_ms;
    assert_eq!(server.get("/healthz").await.0, 503);
    let (stopped, other) = (state(&server, &table.id).await, state(&server, &bystanders.id).await);
    let left_ms = stopped["time_ms"]["devil"].as_u64().unwrap();
    assert!(300_000 - left_ms <= thought_ms, "the wait for storage was charged: {stopped}");
    assert_eq!(stopped["moves"], json!([cell(0), cell(1)]));

    // What needs no write still works.
    let again = table.devil.ask("move", json!({ "match": table.id, "ply": 0, "at": cell(0) })).await;
    assert_eq!(ledger.note(again)["repeat"], true);
    assert_refused(&bystanders.attempt(cell(2)).await, "unavailable", "storage");
    table.reconnect(&server).await;
    sleep(Duration::from_millis(200)).await;
    assert_eq!(server.json(&format!("/api/v1/matches/{}", table.id)).await["plies"], 2);
    assert_eq!((state(&server, &table.id).await, state(&server, &bystanders.id).await), (stopped, other));

    let repaired = Instant::now();
    outage.end(&server).await;
    let running = state(&server, &table.id).await["time_ms"]["devil"].as_u64().unwrap();
    assert!(left_ms - running <= repaired.elapsed().as_millis() as u64 + 1, "the outage was charged");
    // The first call to move went with the old connection, so this needs the one that recovery sends.
    play(&mut table, 2..6, &ledger).await;
    play(&mut bystanders, 2..6, &ledger).await;
    assert!(server.log().contains("storage failed") && server.log().contains("storage has recovered"));
    ledger.verify(&mut server).await;
}

async fn a_timeout_waits(fault: Fault) {
    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    // On a slow machine the time may run out before the outage has begun, and then a longer clock is tried.
    for doubling in 0.. {
        let mut table = Table::new(&server, json!({ "clock": { "per_move_ms": 400 << doubling } })).await;
        let began = table.attempt(cell(0)).await["type"] == "moved" && table.attempt(cell(1)).await["type"] == "moved";
        let outage = Outage::begin(&server, fault).await;
        if !began || state(&server, &table.id).await["status"] == "ended" {
            outage.end(&server).await;
            continue;
        }
        health_turns(&server, 503).await;
        let stopped = ledger.note(state(&server, &table.id).await);
        assert_eq!((&stopped["status"], &stopped["time_ms"]["devil"]), (&json!("playing"), &json!(0)));
        table.angel.ask("ping", json!({})).await;
        assert!(table.angel.unread.iter().all(|message| message["type"] != "ended"));
        outage.end(&server).await;
        let ended = ledger.note(table.angel.expect(json!({ "type": "ended" })).await);
        assert_eq!(ended["outcome"], json!({ "winner": "angel", "reason": "timeout" }));
        break;
    }
    ledger.verify(&mut server).await;
}

async fn a_house_game_waits(fault: Fault) {
    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    let mut owner = server.guest().await;
    let exhibition = json!({ "angel": "random-angel", "devil": "random-devil", "pace_ms": 10 });
    let create = json!({ "exhibition": exhibition, "rules": { "power": 100, "rounds": 100_000 } });
    let id = id_of(&granted(&mut owner, "create", create).await);
    let outage = Outage::begin(&server, fault).await;
    health_turns(&server, 503).await;
    let stopped = state(&server, &id).await;
    sleep(Duration::from_millis(100)).await;
    assert_eq!(state(&server, &id).await, stopped);
    outage.end(&server).await;
    for ply in 0..stopped["ply"].as_u64().unwrap() + 4 {
        assert_eq!(ledger.note(owner.next().await.unwrap())["ply"], ply);
    }
    ledger.verify(&mut server).await;
}

/// Each request is the one that meets the full disk, so it has to be undone, and is then sent again.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_request_that_cannot_be_stored_changes_nothing() {
    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    let (mut ada, mut bob, mut newcomer) = (server.guest().await, server.guest().await, server.connect().await);
    let twice = async |socket: &mut angel_tests::Socket, kind: &str, fields: serde_json::Value| {
        let everything = async || {
            (server.json("/api/v1/matches").await, crate::steps::metric(&server, "angel_matches_waiting").await)
        };
        let (before, outage) = (everything().await, Outage::begin(&server, Fault::FullDisk).await);
        assert_refused(&socket.ask(kind, fields.clone()).await, "unavailable", "storage");
        assert_eq!(everything().await, before, "{kind}");
        outage.end(&server).await;
        let answer = ledger.note(socket.ask(kind, fields).await);
        assert_ne!(answer["type"], "error", "{answer}");
        answer
    };
    twice(&mut newcomer, "hello", json!({ "name": "cy" })).await;
    let created = twice(&mut ada, "create", json!({ "side": "devil", "rules": { "rounds": 1 } })).await;
    assert_eq!(twice(&mut bob, "join", about(&created)).await["status"], "playing");
    ada.ask("move", json!({ "match": created["match"], "ply": 0, "at": cell(0) })).await;
    let last = twice(&mut bob, "move", json!({ "match": created["match"], "ply": 1, "at": cell(1) })).await;
    assert_eq!(last["outcome"]["reason"], "survived");
    let sought = granted(&mut ada, "seek", json!({})).await;
    assert_eq!(twice(&mut bob, "seek", json!({})).await["match"], sought["match"]);
    assert_eq!(twice(&mut bob, "resign", about(&sought)).await["outcome"]["reason"], "resigned");
    let unwanted = granted(&mut ada, "create", json!({})).await;
    assert_eq!(twice(&mut ada, "abort", about(&unwanted)).await["outcome"]["reason"], "aborted");
    ledger.verify(&mut server).await;
}

#[tokio::test]
async fn an_outage_does_not_end_the_wait_for_a_player_after_a_restart() {
    let (mut server, ledger) = (Server::on_sqlite(), Ledger::default());
    let mut table = Table::new(&server, json!({})).await;
    play(&mut table, 0..2, &ledger).await;
    let restarted = Instant::now();
    restart(&mut server);
    let outage = Outage::begin(&server, Fault::Locked).await;
    assert_refused(&server.connect().await.ask("hello", json!({})).await, "unavailable", "storage");
    outage.end(&server).await;
    sleep(Duration::from_millis(20)).await;
    let waiting = state(&server, &table.id).await;
    assert!(waiting["time_ms"]["devil"] == 300_000 || restarted.elapsed().as_secs() >= 30, "{waiting}");
    table.reconnect(&server).await;
    eventually("the clock runs", async || state(&server, &table.id).await["time_ms"]["devil"] != 300_000).await;
    ledger.verify(&mut server).await;
}
