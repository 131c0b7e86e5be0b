//! Ladders, with players who are told what to do. [`graded`](crate::graded) has a ladder of bots.

use angel_tests::{Postgres, Server, Socket, User};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Contest, each, next_match, refusal, resign_next};

/// A ladder with no rest, of new players with these names.
async fn ladder_of<const N: usize>(server: &Server, wait_ms: u32, names: [&str; N]) -> (Contest, [Socket; N]) {
    let wish = json!({ "format": "ladder", "rules": "classic", "rest_ms": 0, "wait_ms": wait_ms });
    Contest::between(server, wish, names).await
}

pub(crate) fn entrant<'a>(ladder: &'a Value, name: &str) -> &'a Value {
    each(&ladder["entrants"]).find(|entrant| entrant["name"] == name).unwrap()
}

/// The pairings that each version of an entrant has won and lost.
fn results(ladder: &Value, name: &str) -> Vec<[u64; 2]> {
    let versions = each(&entrant(ladder, name)["versions"]);
    versions.map(|version| ["won", "lost"].map(|count| version[count].as_u64().unwrap())).collect()
}

async fn lose_pairings(player: &mut Socket, count: usize) {
    for _ in 0..2 * count {
        resign_next(player).await;
    }
}

impl Contest {
    async fn declare(&self, server: &Server, player: &Socket, label: &str) -> (u16, Value) {
        let path = format!("/api/v1/contests/{}/version", self.id);
        server.call(Method::PUT, &path, &player.token, json!({ "label": label })).await
    }

    async fn history(&self, server: &Server, entrant: u32) -> Value {
        server.json(&format!("/api/v1/contests/{}/history?entrant={entrant}", self.id)).await["points"].take()
    }
}

#[tokio::test]
async fn a_new_version_is_rated_afresh_and_the_host_can_strike_one() {
    let server = Server::start();
    let (ladder, [ada, mut bob]) = ladder_of(&server, 300_000, ["ada", "bob"]).await;
    lose_pairings(&mut bob, 2).await;
    // The third pairing has begun, so it is the first version's.
    resign_next(&mut bob).await;
    for _ in 0..2 {
        let (_, declared) = ladder.declare(&server, &bob, " deeper ").await;
        assert_eq!(entrant(&declared, "bob")["versions"].as_array().unwrap().len(), 2);
    }
    resign_next(&mut bob).await;
    lose_pairings(&mut bob, 1).await;
    let ended = ladder.act(&server, json!({ "action": "end" })).await;
    assert_eq!((results(&ended, "ada"), results(&ended, "bob")), (vec![[4, 0]], vec![[0, 3], [0, 1]]));
    let [old, new] = &entrant(&ended, "bob")["versions"].as_array().unwrap()[..] else { panic!() };
    assert!(old["estimate"]["rating"].as_i64() < new["estimate"]["rating"].as_i64(), "{old} {new}");
    assert_eq!(new["label"], "deeper");
    let last_point = each(&ladder.history(&server, 2).await).next_back().unwrap().clone();
    assert_eq!((&last_point["version"], &last_point["results"]), (&json!(2), &json!(1)));
    assert_eq!(refusal(ladder.declare(&server, &ada, "late").await), "409 wrong_stage");

    let struck = ladder.act(&server, json!({ "action": "strike", "entrant": 2, "version": 1 })).await;
    assert_eq!((results(&struck, "ada"), results(&struck, "bob")), (vec![[1, 0]], vec![[0, 0], [0, 1]]));
    assert_eq!(entrant(&struck, "bob")["versions"][0]["estimate"], Value::Null);
    assert!(each(&ladder.history(&server, 2).await).all(|point| point["version"] == 2));

    server.call(Method::POST, "/api/v1/host/players/bob", &ladder.token, json!({ "action": "erase" })).await;
    assert!(!ladder.ended(&server).await.to_string().contains("deeper"));
}

#[tokio::test]
async fn both_legs_have_one_opening_and_the_next_pairing_has_another() {
    let server = Server::start();
    let (_ladder, [mut ada, _bob]) = ladder_of(&server, 300_000, ["ada", "bob"]).await;
    let [first, second, next] = [resign_next(&mut ada).await, resign_next(&mut ada).await, next_match(&mut ada).await];
    assert_eq!((each(&first["moves"]).len(), &first["moves"]), (8, &second["moves"]));
    assert_ne!(first["you"], second["you"]);
    assert_ne!(first["moves"], next["moves"]);
}

#[tokio::test]
async fn pruning_changes_no_standing_and_spares_the_open_pairing() {
    let mut server = Server::start();
    let (ladder, [_ada, mut bob]) = ladder_of(&server, 300_000, ["ada", "bob"]).await;
    lose_pairings(&mut bob, 3).await;
    let open_leg = resign_next(&mut bob).await["match"].take();
    let is_in_last_leg = |ladder: &Value| each(&ladder["pairings"]).filter(|it| !it["legs"][1].is_null()).count() == 4;
    let before = ladder.until(&server, |it| results(it, "ada") == [[3, 0]] && is_in_last_leg(it)).await;

    let path = format!("/api/v1/host/matches/{}", open_leg.as_str().unwrap());
    assert_eq!(refusal(server.call(Method::DELETE, &path, &ladder.token, Value::Null).await), "409 wrong_stage");
    for dry_run in [true, false] {
        let filter = json!({ "until": "2999-01-01", "contest": ladder.id, "dry_run": dry_run });
        let (_, pruned) = server.call(Method::POST, "/api/v1/host/prune", &ladder.token, filter).await;
        assert_eq!((&pruned["matches"], &pruned["kept"]), (&json!(6), &json!(2)), "{pruned}");
    }
    let after = ladder.until(&server, |_| true).await;
    assert_eq!((&after["entrants"], each(&after["pairings"]).len()), (&before["entrants"], 1));

    server.restart();
    resign_next(&mut server.return_as(&bob).await).await;
    ladder.until(&server, |ladder| results(ladder, "ada") == [[4, 0]]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_ladder_moves_to_postgres_in_mid_pairing() {
    let (mut small, postgres) = (Server::on_sqlite(), Postgres::start());
    let (ladder, [_ada, mut bob]) = ladder_of(&small, 300_000, ["ada", "bob"]).await;
    lose_pairings(&mut bob, 1).await;
    resign_next(&mut bob).await;
    next_match(&mut bob).await;
    ladder.declare(&small, &bob, "v2").await;
    ladder.until(&small, |ladder| results(ladder, "ada") == [[1, 0]]).await;
    let history = ladder.history(&small, 1).await;
    small.kill();

    let mut large = Server::stopped_at(&postgres.url(), &[]);
    assert!(large.subcommand("restore").arg(small.database()).output().unwrap().status.success());
    large.restart();
    assert_eq!(ladder.history(&large, 1).await, history);
    resign_next(&mut large.return_as(&bob).await).await;
    ladder.until(&large, |ladder| results(ladder, "bob") == [[0, 2], [0, 0]]).await;
}

#[tokio::test]
async fn the_absent_are_not_paired_and_a_pairing_that_never_began_does_not_count() {
    let server = Server::start();
    let (ladder, []) = ladder_of(&server, 100, []).await;
    drop(server.player("gone").await);
    ladder.act(&server, json!({ "action": "enter", "player": "gone" })).await;
    ladder.until(&server, |ladder| entrant(ladder, "gone")["online"] == false).await;
    let (mut ada, bob) = (server.player("ada").await, server.player("bob").await);
    for player in [&ada, &bob] {
        assert_eq!(ladder.entry(&server, Method::PUT, player).await.0, 200);
    }
    for _ in 0..3 {
        let state = next_match(&mut ada).await;
        assert_eq!(state["contest"]["leg"], 1);
    }
    let ended = ladder.act(&server, json!({ "action": "end" })).await;
    assert_eq!((results(&ended, "ada"), &ended["pairings"]), (vec![[0, 0]], &json!([])));
    assert_eq!(server.json("/api/v1/matches?player=gone").await["matches"], json!([]));
}

#[tokio::test]
async fn one_who_withdraws_may_come_back_unless_the_host_removed_them() {
    let server = Server::start();
    let (ladder, [mut ada, _bob]) = ladder_of(&server, 300_000, ["ada", "bob"]).await;
    resign_next(&mut ada).await;
    ladder.entry(&server, Method::DELETE, &ada).await;
    resign_next(&mut ada).await;
    let left = ladder.until(&server, |ladder| results(ladder, "ada") == [[0, 1]]).await;
    assert_eq!(each(&left["pairings"]).len(), 1, "the pairing was played out, and no other drawn");
    let (_, back) = ladder.entry(&server, Method::PUT, &ada).await;
    assert_eq!(entrant(&back, "ada")["withdrawn_at"], Value::Null);
    next_match(&mut ada).await;

    ladder.act(&server, json!({ "action": "withdraw", "entrant": 1 })).await;
    ladder.entry(&server, Method::DELETE, &ada).await;
    assert_eq!(refusal(ladder.entry(&server, Method::PUT, &ada).await), "409 wrong_stage");
    let back = ladder.act(&server, json!({ "action": "enter", "player": "ada" })).await;
    assert_eq!(entrant(&back, "ada")["withdrawn_at"], Value::Null);
}

#[tokio::test]
async fn what_a_ladder_cannot_do_is_refused_with_the_cause() {
    let server = Server::start();
    let (ladder, [ada]) = ladder_of(&server, 300_000, ["ada"]).await;
    let (robin, stranger) = (Contest::new(&server, json!({})).await, server.guest().await);
    robin.entry(&server, Method::PUT, &ada).await;
    let create = async |wish| server.call(Method::POST, "/api/v1/host/contests", &ladder.token, wish).await;
    let history = async |contest: &Contest, query| {
        server.call(Method::GET, &format!("/api/v1/contests/{}/history{query}", contest.id), "", Value::Null).await
    };
    for ((_, answer), cause) in [
        (create(json!({ "name": "x", "format": "ladder", "rounds": 3 })).await, "rounds: a ladder"),
        (create(json!({ "name": "x", "rest_ms": 5 })).await, "rest_ms: only a ladder"),
        (ladder.declare(&server, &ada, " ").await, "label: give one line"),
        (ladder.declare(&server, &ada, "a\nb").await, "label: give one line"),
        (ladder.declare(&server, &stranger, "v2").await, "you have not entered"),
        (robin.declare(&server, &ada, "v2").await, "only a ladder"),
        (ladder.attempt(&server, json!({ "action": "strike", "entrant": 1, "version": 2 })).await, "no version 2"),
        (ladder.attempt(&server, json!({ "action": "strike", "entrant": 9, "version": 1 })).await, "no entrant"),
        (history(&ladder, "?entrant=9").await, "no entrant"),
        (history(&robin, "?entrant=1").await, "only a ladder"),
    ] {
        assert!(answer["message"].as_str().is_some_and(|message| message.contains(cause)), "{cause}: {answer}");
    }
}

#[tokio::test]
async fn a_host_runs_a_ladder_of_anchors_from_the_command_line() {
    let server = Server::start();
    let mut host = User::of(&server);
    host.env.push(("ANGEL_HOST_TOKEN", server.host_token()));
    let rules = r#"{"power":1,"escape":3,"rounds":4}"#;
    let link = host.start(&format!("contest create Term --ladder --rest 0s --rules {rules}")).succeeds();
    let ladder = Contest { id: link.trim().rsplit('/').next().unwrap().into(), token: server.host_token() };
    let run = |command: &str, words: &str| host.start(&format!("contest {command} {} {words}", ladder.id)).succeeds();
    run("enter", "--house random-angel random-devil --house sharp-angel sharp-devil");
    run("enter", "--name ada --bot");
    run("withdraw", "--name ada");
    run("version", "=first --name ada");
    ladder.until(&server, |ladder| ladder["entrants"][0]["versions"][0]["provisional"] == false).await;
    assert!(host.start("contest list").succeeds().contains("ladder"));

    let table = run("end", "--json");
    let ended: Value = serde_json::from_str(&table).unwrap();
    let ratings: Vec<_> = each(&ended["entrants"]).map(|it| it["versions"][0]["estimate"]["rating"].as_i64()).collect();
    let [Some(best), Some(worst), None] = ratings[..] else { panic!("{ended}") };
    assert!((best + worst - 3000).abs() <= 1, "the anchors' mean is 1500: {ratings:?}");
    let table = run("show", "--all-versions");
    assert!(table.contains(&best.to_string()) && table.contains("=first"), "{table}");
    let sheet = server.get(&format!("/api/v1/contests/{}/standings.csv", ladder.id)).await.1;
    let rows: Vec<&str> = sheet.lines().collect();
    assert!(rows[0].contains("rank,name,rating,low,high,provisional") && rows[1].contains(&format!(",{best},")));
    assert!(rows[3].starts_with("3,ada,,,,true,") && rows[3].contains(",1,'=first,"), "{sheet}");
    let struck = run(
        "strike",
        &format!("--player {} --version 1", ended["entrants"][0]["players"]["angel"]["id"].as_str().unwrap()),
    );
    assert!(!struck.contains(&best.to_string()), "{struck}");
}
