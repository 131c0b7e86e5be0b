//! `kill -9` at seeded random moments under load. `ANGEL_KILLS` sets the number of rounds.

use std::cell::Cell;
use std::time::Duration;

use angel_tests::{Server, Socket, Table};
use futures_util::SinkExt;
use futures_util::future::join_all;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};
use sqlx::Connection;
use tokio::sync::Notify;
use tokio_tungstenite::tungstenite::Message;

use crate::ledger::Ledger;
use crate::steps::{cell, database, play};

const PAIRS: usize = 4;
const MATCHES_A_PAIR: usize = 6;
/// Most matches end soon, and a few fill chunks.
const ROUNDS: [u32; 7] = [1, 2, 3, 5, 10, 20, 1200];
/// More events than the journal keeps.
const LONG_ROUND_PLIES: u64 = 120_000;

#[tokio::test]
async fn nothing_that_was_announced_is_lost() {
    let rounds: u64 = std::env::var("ANGEL_KILLS").map_or(5, |text| text.parse().expect("ANGEL_KILLS is a number"));
    let mut server = Server::start();
    let mut players = Vec::new();
    for _ in 0..2 * PAIRS {
        players.push(server.guest().await);
    }
    let whole = Ledger::default();
    for round in 0..rounds {
        let mut random = Pcg64::seed_from_u64(round);
        // The journal is SQLite's own.
        let is_long = round % 250 == 5 && server.postgres().is_none();
        let plies = if is_long { LONG_ROUND_PLIES } else { random.random_range(1..400) };
        let load = Load { ledger: Ledger::default(), plies_left: Cell::new(plies), enough: Notify::new() };
        let mut bots = Vec::new();
        for (index, player) in players.iter().enumerate() {
            let rival = (index < PAIRS).then(|| players[index + PAIRS].player["id"].clone());
            let random = Pcg64::from_rng(&mut random);
            bots.push(load.play(server.connect().await, &player.token, rival, random));
        }
        // This match stands still through the round, so that in a long one its plies grow old in the journal.
        let mut quiet = Table::new(&server, json!({})).await;
        play(&mut quiet, 0..2, &load.ledger).await;
        let newcomer = server.connect().await;
        let kill = async {
            load.enough.notified().await;
            if is_long {
                assert_trimmed_and_folded(&server).await;
            }
            let ((), ()) = tokio::join!(load.sign_up(newcomer), async {
                tokio::time::sleep(Duration::from_millis(random.random_range(0..8))).await;
                std::thread::sleep(Duration::from_micros(random.random_range(0..1000)));
                server.kill();
            });
        };
        tokio::join!(join_all(bots), kill);
        if round % 3 == 2 {
            // And once more, in the midst of its recovery.
            server.launch();
            std::thread::sleep(Duration::from_micros(random.random_range(0..30_000)));
        }
        load.ledger.verify(&mut server).await;
        whole.absorb(load.ledger);
    }
    whole.verify(&mut server).await;
    assert!(!server.log().contains("ERROR"));
    if server.postgres().is_none() {
        let check = sqlx::query_scalar::<_, String>("PRAGMA integrity_check");
        assert_eq!(check.fetch_one(&mut database(&server).await).await.unwrap(), "ok");
    }
    println!("{rounds} rounds, {} plies announced, none lost", whole.plies());
}

/// Opens the database only while the server has it open too, so that the server is left to recover it alone.
async fn assert_trimmed_and_folded(server: &Server) {
    let mut db = database(server).await;
    let select = sqlx::query_as("SELECT (SELECT min(id) FROM journal), (SELECT max(count) FROM chunks)");
    let (oldest_row, longest_chunk): (i64, i64) = select.fetch_one(&mut db).await.unwrap();
    db.close().await.unwrap();
    assert!(oldest_row > 0);
    assert_eq!(longest_chunk, 1000);
}

struct Load {
    ledger: Ledger,
    plies_left: Cell<u64>,
    enough: Notify,
}

impl Load {
    /// Plays as fast as it can until the connection breaks. With a `rival`, it keeps their matches coming.
    async fn play(&self, mut socket: Socket, token: &str, rival: Option<Value>, mut random: Pcg64) {
        send(&mut socket, json!({ "type": "hello", "token": token })).await;
        while let Ok(message) = socket.next().await {
            let message = self.ledger.note(message);
            let (id, ply) = (&message["match"], message["ply"].as_u64().unwrap_or(0));
            let mut wanted = 0;
            match message["type"].as_str().unwrap() {
                "welcome" => wanted = MATCHES_A_PAIR.saturating_sub(message["matches"].as_array().unwrap().len()),
                "ended" => wanted = 1,
                "challenge" => send(&mut socket, json!({ "type": "join", "match": id })).await,
                "your_turn" if random.random_ratio(1, 2000) => {
                    send(&mut socket, json!({ "type": "resign", "match": id })).await;
                }
                "your_turn" => {
                    send(&mut socket, json!({ "type": "move", "match": id, "ply": ply, "at": cell(ply) })).await;
                    if self.plies_left.replace(self.plies_left.get().saturating_sub(1)) == 1 {
                        self.enough.notify_one();
                    }
                }
                // A call can come twice, and so be answered after a resignation.
                "error" => assert_eq!(message["code"], "not_playing", "{message}"),
                _ => {}
            }
            for rival in rival.iter().cycle().take(wanted) {
                let rules = json!({ "rounds": ROUNDS.choose(&mut random) });
                let (opponent, clock) = (json!({ "player": rival }), json!({ "per_move_ms": 86_400_000 }));
                let create = json!({ "type": "create", "rules": rules, "clock": clock, "opponent": opponent });
                send(&mut socket, create).await;
            }
        }
    }

    async fn sign_up(&self, mut socket: Socket) {
        send(&mut socket, json!({ "type": "hello" })).await;
        if let Ok(welcome) = socket.next().await {
            self.ledger.note(welcome);
        }
    }
}

/// A failure is left for the reading to find, since what was announced before it is still to be read.
async fn send(socket: &mut Socket, message: Value) {
    let _ = socket.stream.send(Message::text(message.to_string())).await;
}
