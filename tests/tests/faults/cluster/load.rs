//! Pairs of bots that play one match after another, each pair with a watcher, spread over the nodes. They have a
//! thread of their own, so that they go on while a test waits for a process.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use uuid::Uuid;

use crate::ledger::Ledger;
use crate::steps::cell;

const PAIRS: usize = 6;
/// Less than a lease, so that whoever is charged for a fault loses on time.
const CLOCK_MS: u64 = 3000;
const THINKING: Duration = Duration::from_millis(25);
/// How long a client waits before it connects again, or repeats a request that has come to nothing.
const RETRY: Duration = Duration::from_millis(100);
/// A pair has moved again once it has made more plies than can have been under way.
const PLIES_OF_PROGRESS: u64 = 3;

pub(super) struct Load {
    shared: Arc<Shared>,
    thread: JoinHandle<Ledger>,
}

struct Shared {
    /// The nodes that clients use. They leave one that is taken out, and stop when none is left.
    addresses: watch::Sender<Vec<String>>,
    /// Has every client connect again, to the node that it began on.
    spread: Notify,
    /// For each client, how many plies it has heard.
    heard: [AtomicU64; 3 * PAIRS],
    /// Each pair's latest match.
    latest: Mutex<[Value; PAIRS]>,
    connections: AtomicU64,
}

impl Load {
    pub(super) fn start(addresses: Vec<String>) -> Load {
        let shared = Arc::new(Shared {
            addresses: watch::Sender::new(addresses),
            spread: Notify::new(),
            heard: Default::default(),
            latest: Mutex::default(),
            connections: AtomicU64::new(0),
        });
        let for_thread = shared.clone();
        let thread = std::thread::spawn(move || {
            let ledger = Ledger::default();
            let clients = (0..3 * PAIRS).map(|index| Client::new(index, &for_thread, &ledger).run());
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(join_all(clients));
            ledger
        });
        Load { shared, thread }
    }

    pub(super) fn use_nodes(&self, addresses: Vec<String>) {
        self.shared.addresses.send_replace(addresses);
    }

    /// Clients stay where a fault has driven them, and their new matches too. This deals them to the nodes again.
    pub(super) fn spread(&self) {
        self.shared.spread.notify_waiters();
    }

    /// How many connections the clients have made so far.
    pub(super) fn connections(&self) -> u64 {
        self.shared.connections.load(Ordering::Relaxed)
    }

    /// Waits until every player and watcher has heard its match move, and fails if that takes longer than `limit`.
    #[track_caller]
    pub(super) fn await_progress(&self, limit: Duration) {
        let heard = || self.shared.heard.each_ref().map(|count| count.load(Ordering::Relaxed));
        let (began, before) = (Instant::now(), heard());
        loop {
            let now = heard();
            let stuck: Vec<usize> = (0..now.len()).filter(|&it| now[it] < before[it] + PLIES_OF_PROGRESS).collect();
            if stuck.is_empty() {
                return;
            }
            assert!(!self.thread.is_finished(), "a client failed");
            assert!(
                began.elapsed() < limit,
                "clients {stuck:?} are stuck, at {:?}",
                self.shared.latest.lock().unwrap()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// All that the clients were told.
    pub(super) fn finish(self) -> Ledger {
        self.use_nodes(Vec::new());
        self.thread.join().expect("a client failed")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Angel,
    Devil,
    Watcher,
}

struct Client<'a> {
    shared: &'a Shared,
    ledger: &'a Ledger,
    index: usize,
    pair: usize,
    role: Role,
    hello_key: Uuid,
    /// The key of the request for its present match.
    key: Uuid,
    /// The match that it follows, with the next ply that it must hear.
    following: Option<(Value, u64)>,
    /// The last match that it saw end.
    finished: Value,
    challenge: Option<Value>,
    /// Whether a request of its own has yet to be answered.
    is_asking: bool,
}

impl<'a> Client<'a> {
    fn new(index: usize, shared: &'a Shared, ledger: &'a Ledger) -> Client<'a> {
        Client {
            shared,
            ledger,
            index,
            pair: index / 3,
            role: [Role::Angel, Role::Devil, Role::Watcher][index % 3],
            hello_key: Uuid::new_v4(),
            key: Uuid::new_v4(),
            following: None,
            finished: Value::Null,
            challenge: None,
            is_asking: false,
        }
    }

    async fn run(mut self) {
        let mut addresses = self.shared.addresses.subscribe();
        let first = self.index + self.pair;
        let mut attempt = first;
        loop {
            let Some(address) = pick(&addresses.borrow(), attempt) else { return };
            attempt += 1;
            let spread = self.shared.spread.notified();
            let converse = async {
                self.converse(&address).await;
                sleep(RETRY).await;
            };
            tokio::select! {
                () = converse => {}
                _ = addresses.wait_for(|addresses| !addresses.contains(&address)) => {}
                () = spread => attempt = first,
            }
        }
    }

    /// It ends when the connection does.
    async fn converse(&mut self, address: &str) -> Option<()> {
        let url = format!("ws://{address}/api/v1/ws");
        let (mut socket, _) = tokio_tungstenite::connect_async_with_config(url, None, true).await.ok()?;
        self.shared.connections.fetch_add(1, Ordering::Relaxed);
        let resumed = self.following.take().map(|(id, _)| json!({ "type": "watch", "match": id }));
        let hello =
            json!({ "type": "hello", "name": format!("c{}", self.index), "key": self.hello_key, "id": "hello" });
        let mut request = if self.role == Role::Watcher { resumed } else { Some(hello) };
        self.is_asking = request.is_some();
        loop {
            if let Some(mut request) = request.take() {
                if request["type"] != "move" && request["id"].is_null() {
                    request["id"] = "asked".into();
                    self.is_asking = true;
                }
                socket.send(Message::text(request.to_string())).await.ok()?;
            }
            let Ok(frame) = timeout(RETRY, socket.next()).await else {
                request = self.next_wish();
                continue;
            };
            let Message::Text(text) = frame?.ok()? else { continue };
            let message = self.ledger.note(serde_json::from_str(&text).unwrap());
            if message["re"] == "hello" && message["type"] == "error" {
                return None;
            }
            request = self.take(&message).await.or_else(|| (message["type"] == "ended").then(|| self.next_wish())?);
        }
    }

    /// What it asks for while it is in no match. The first pair finds each other by seeking.
    fn next_wish(&self) -> Option<Value> {
        if self.is_asking {
            return None;
        }
        if let Some(id) = &self.challenge {
            return Some(json!({ "type": "join", "match": id }));
        }
        if self.following.is_some() {
            return None;
        }
        let (rules, clock) = (json!({ "rounds": 30 + 20 * self.pair }), json!({ "per_move_ms": CLOCK_MS }));
        let mut wish = json!({ "type": "seek", "side": "angel", "rules": rules, "clock": clock, "key": self.key });
        match self.role {
            Role::Watcher => {
                let id = self.shared.latest.lock().unwrap()[self.pair].clone();
                return (id != self.finished).then(|| json!({ "type": "watch", "match": id }));
            }
            Role::Angel if self.pair > 0 => {
                wish["type"] = "create".into();
                wish["opponent"] = json!({ "player": format!("c{}", self.index + 1) });
            }
            Role::Devil if self.pair > 0 => return None,
            Role::Devil => wish["side"] = "devil".into(),
            Role::Angel => {}
        }
        Some(wish)
    }

    /// Holds a message against the earlier ones, and gives any move that answers it.
    async fn take(&mut self, message: &Value) -> Option<Value> {
        let (id, ply) = (&message["match"], message["ply"].as_u64().unwrap_or(0));
        if !message["re"].is_null() {
            self.is_asking = false;
        }
        match message["type"].as_str().unwrap() {
            "challenge" => self.challenge = Some(id.clone()),
            "state" if message["status"] == "ended" => self.finish(message),
            "ended" => self.finish(message),
            "state" => {
                if let Some((followed, next)) = &self.following {
                    assert!(followed != id || ply >= *next, "a match went back from ply {next}: {message}");
                }
                self.following = Some((id.clone(), ply));
                self.challenge.take_if(|challenge| challenge == id);
                if self.role == Role::Angel {
                    self.shared.latest.lock().unwrap()[self.pair] = id.clone();
                }
            }
            "moved" if message["repeat"] != true => {
                let (_, next) = self.following.as_mut().filter(|(followed, _)| followed == id)?;
                assert_eq!(ply, *next, "a ply was skipped or told twice: {message}");
                *next += 1;
                self.shared.heard[self.index].fetch_add(1, Ordering::Relaxed);
            }
            "your_turn" => {
                sleep(THINKING).await;
                return Some(json!({ "type": "move", "match": id, "ply": ply, "at": cell(ply) }));
            }
            // The devil may not have signed up yet.
            "error" => assert!(message["code"] == "unavailable" || message["code"] == "no_such_player", "{message}"),
            _ => {}
        }
        None
    }

    fn finish(&mut self, message: &Value) {
        let id = &message["match"];
        assert_ne!(message["outcome"]["reason"], "timeout", "{message}");
        let is_other = self.following.as_ref().is_some_and(|(followed, _)| followed != id);
        if *id != self.finished && !is_other || message["re"] == "asked" {
            self.following = None;
            self.finished = id.clone();
            self.key = Uuid::new_v4();
        }
    }
}

fn pick(addresses: &[String], attempt: usize) -> Option<String> {
    addresses.get(attempt.checked_rem(addresses.len())?).cloned()
}
