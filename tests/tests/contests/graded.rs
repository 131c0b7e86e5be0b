//! A ladder of twelve bots whose true order is known.

use std::collections::HashMap;

use angel_client::{Address, Client, Identity, Runner};
use angel_protocol::{Cell, Position, Side};
use angel_tests::{Server, Setup};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::ladder::entrant;
use crate::{Contest, each};

const GRADES: usize = 12;

/// `kill -9`. In a cluster it strikes each node in turn, so that the others take over.
fn crash(server: &mut Server) {
    match Setup::chosen() {
        Setup::Cluster(nodes) => (0..nodes).for_each(|node| server.cluster().restart_node(node)),
        Setup::Sqlite | Setup::Postgres => server.restart(),
    }
}

/// A bot that flies further the higher its grade, and so comes nearer to escaping. In one match of twenty it falls
/// short of the grade below.
fn start_bot(server: &Server, grade: usize, token: &str) -> JoinHandle<()> {
    let new_brain = move || {
        let stride = 2 * grade as i32 + if rand::random_ratio(1, 20) { 1 } else { 4 };
        move |position: &Position| {
            let east = if position.turn() == Some(Side::Angel) { stride } else { -1000 };
            let legal = |cell: &Cell| position.check(*cell).is_ok();
            (0..).map(|north| position.angel().offset([east, north, 0])).find(legal).unwrap()
        }
    };
    let address: Address = server.address.parse().unwrap();
    let client = Client::start(address, Some(Identity::from_token(token)));
    let mut runner = Runner::default();
    runner.wanted = 0;
    tokio::spawn(async move { runner.run(client, new_brain, drop).await.unwrap() })
}

fn name(grade: usize) -> String {
    format!("grade-{grade}")
}

fn results(ladder: &Value, grade: usize) -> u64 {
    let standing = &entrant(ladder, &name(grade))["standing"];
    ["won", "drawn", "lost"].iter().map(|count| standing[count].as_u64().unwrap()).sum()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn twelve_bots_who_come_and_go_end_in_their_true_order_through_a_crash() {
    let mut server = Server::start();
    let (rules, clock) = (json!({ "power": 30, "escape": 60, "rounds": 3 }), json!({ "per_move_ms": 4000 }));
    let wish = json!({ "format": "ladder", "rules": rules, "clock": clock, "opening": 1, "rest_ms": 0 });
    let ladder = Contest::new(&server, wish).await;
    ladder.act(&server, json!({ "action": "pause" })).await;
    let mut tokens = HashMap::new();
    // The order of entry says nothing of strength.
    for grade in (0..GRADES).map(|nth| nth * 5 % GRADES) {
        let player = server.player(&name(grade)).await;
        assert_eq!(ladder.entry(&server, Method::PUT, &player).await.0, 200);
        tokens.insert(grade, player.token);
    }
    ladder.until(&server, |ladder| each(&ladder["entrants"]).all(|entrant| entrant["online"] == false)).await;
    ladder.act(&server, json!({ "action": "resume" })).await;

    // Those who go are cut off in the middle of whatever they are doing.
    let mut bots: HashMap<usize, JoinHandle<()>> = HashMap::new();
    let mut before = Value::Null;
    for (away, wanted, has_crash) in
        [(&[0, 5, 11][..], 12, false), (&[2, 7], 24, true), (&[9], 36, false), (&[], 55, false)]
    {
        for grade in 0..GRADES {
            if away.contains(&grade) {
                bots.remove(&grade).inspect(|bot| bot.abort());
            } else {
                bots.entry(grade).or_insert_with(|| start_bot(&server, grade, &tokens[&grade]));
            }
        }
        let mean = |ladder: &Value| (0..GRADES).map(|grade| results(ladder, grade)).sum::<u64>() / GRADES as u64;
        let reached = ladder.until(&server, |ladder| mean(ladder) >= wanted).await;
        if has_crash {
            crash(&mut server);
            before = reached;
        }
    }

    let ended = ladder.act(&server, json!({ "action": "end" })).await;
    let order: Vec<&str> = each(&ended["entrants"]).map(|entrant| entrant["name"].as_str().unwrap()).collect();
    assert_eq!(order, (0..GRADES).rev().map(name).collect::<Vec<_>>(), "{}", ended["entrants"]);
    assert!((0..GRADES).all(|grade| results(&ended, grade) > results(&before, grade)));

    // Each pairing whose second leg was decided has been counted, and only once.
    let mut played = HashMap::<String, u64>::new();
    for record in ladder.records(&server).await {
        if record["contest"]["leg"] == 2 && !record["outcome"]["winner"].is_null() {
            for side in ["angel", "devil"] {
                *played.entry(record["players"][side]["name"].as_str().unwrap().into()).or_default() += 1;
            }
        }
    }
    assert_eq!(played, (0..GRADES).map(|grade| (name(grade), results(&ended, grade))).collect());
    assert!(each(&ended["pairings"]).len() <= 20 + GRADES / 2);
}
