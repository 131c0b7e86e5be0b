//! A whole contest of bots, run from the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;

use angel_protocol::{Nearness, Record};
use angel_tests::{Server, Setup, binary};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::{Contest, each, points};

pub(crate) fn angel(server: &Server, words: &str) -> Command {
    let mut command = Command::new(binary("angel"));
    command.args(words.split(' ')).env("ANGEL_SERVER", &server.address).env("ANGEL_CONFIG_DIR", server.folder.path());
    command.kill_on_drop(true).stdin(Stdio::null());
    command
}

pub(crate) async fn output(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn eight_bots_finish_a_round_robin_through_a_crash() {
    round_robin_through(Server::start(), &[8], |server, _| server.restart()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn eight_bots_finish_a_round_robin_while_each_node_is_killed_in_turn() {
    let server = Server::on(Setup::Cluster(3), &["--no-rate-limits"]);
    round_robin_through(server, &[4, 8, 12], |server, turn| server.cluster().restart_node(turn)).await;
}

/// Strikes once for each of `moments`, when at least so many pairings have been decided.
async fn round_robin_through(mut server: Server, moments: &[usize], fault: fn(&mut Server, usize)) {
    let token = server.host_token();
    let create = r#"contest create Bots --rules {"power":1,"blocks":2,"escape":3,"rounds":8} --opening 2 --wait 3s"#;
    let link = output(angel(&server, create).env("ANGEL_HOST_TOKEN", &token)).await;
    let contest = Contest { id: link.trim().rsplit('/').next().unwrap().into(), token };
    let mut bots = Vec::new();
    for name in ["absent", "b1", "b2", "b3", "b4", "b5", "b6", "b7"] {
        output(&mut angel(&server, &format!("contest enter {} --name {name} --bot", link.trim()))).await;
        let skill = if name < "b4" { "random" } else { "casual" };
        let mut bot = angel(&server, &format!("bot {skill}-angel {skill}-devil --wait --name {name}"));
        bots.extend((name != "absent").then(|| bot.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()));
    }
    let mut lobby = server.connect().await;
    lobby.send("lobby", json!({})).await;
    while each(&lobby.expect(json!({ "type": "lobby" })).await["bots"]).len() < 7 {}
    output(angel(&server, &format!("contest start {}", contest.id)).env("ANGEL_HOST_TOKEN", &contest.token)).await;

    let decided = |contest: &Value| each(&contest["pairings"]).filter(|it| !it["verdict"].is_null()).count();
    let mut before = Value::Null;
    for (turn, &moment) in moments.iter().enumerate() {
        before = contest.until(&server, |contest| decided(contest) >= moment).await;
        fault(&mut server, turn);
        assert!(decided(&before) < 28);
    }
    contest.ended(&server).await;

    let after = output(&mut angel(&server, &format!("contest show {} --wait --json", contest.id))).await;
    let after: Value = serde_json::from_str(&after).unwrap();
    for (was, is) in each(&before["pairings"]).zip(each(&after["pairings"])) {
        assert!(each(&was["legs"]).zip(each(&is["legs"])).all(|(was, is)| was["match"] == is["match"]));
    }
    assert_eq!(points(&after).last(), Some(&("absent", 0.0)));
    let csv = output(&mut angel(&server, &format!("contest export {}", contest.id))).await;
    let rows = csv.lines().skip(1).map(|line| line.split(',').take(5).collect::<Vec<_>>().join(","));
    let records = contest.records(&server).await;
    assert_eq!(BTreeSet::from_iter(rows), standings(&records));
    assert!(records.iter().all(|record| record["outcome"]["reason"] != "timeout"));
}

/// The standings by the manual's rules, from nothing but the records: "rank,name,points,tiebreak,legs_won".
fn standings(records: &[Value]) -> BTreeSet<String> {
    let name = |record: &Value, side: &str| record["players"][side]["name"].as_str().unwrap().to_string();
    let mut pairings = BTreeMap::<_, Vec<&Value>>::new();
    for record in records {
        pairings.entry(BTreeSet::from([name(record, "angel"), name(record, "devil")])).or_default().push(record);
    }
    assert_eq!(pairings.len(), 28);
    let (mut scores, mut legs_won) = (BTreeMap::<String, Vec<(String, f64)>>::new(), BTreeMap::<String, u32>::new());
    for (names, legs) in &pairings {
        let [a, b] = legs[..] else { panic!("{names:?} played {} matches", legs.len()) };
        assert_eq!((&a["contest"]["leg"], &b["contest"]["leg"]), (&json!(1), &json!(2)));
        assert_eq!(name(a, "angel"), name(b, "devil"));
        assert!(a["given"] == 2 && each(&a["moves"]).take(2).eq(each(&b["moves"]).take(2)));
        // A forfeit is quicker than any win.
        let wins = [a, b].map(|leg| {
            let plies = if leg["outcome"]["reason"] == "forfeit" { 0 } else { leg["plies"].as_u64().unwrap() };
            let winner = leg["outcome"]["winner"].as_str().unwrap();
            let record: Record = serde_json::from_value(leg.clone()).unwrap();
            let nearness = if plies == 0 { 0 } else { Nearness::of(record.replay().unwrap().position()).0 as i64 };
            ((plies, if winner == "devil" { nearness } else { -nearness }), name(leg, winner))
        });
        let (split, level) = (wins[0].1 != wins[1].1, wins[0].0 == wins[1].0);
        let void = split && level && wins[0].0 == (0, 0);
        for (one, other) in names.iter().zip(names.iter().rev()) {
            let score = if split && level { 0.5 } else { f64::from(wins.iter().min().unwrap().1 == *one) };
            scores.entry(one.clone()).or_default().push((other.clone(), if void { 0.0 } else { score }));
            *legs_won.entry(one.clone()).or_default() +=
                wins.iter().filter(|win| !void && win.1 == *one).count() as u32;
        }
    }
    let points = |name: &String| scores[name].iter().map(|(_, score)| score).sum::<f64>();
    let key =
        |name| (points(name), scores[name].iter().map(|(it, score)| score * points(it)).sum::<f64>(), legs_won[name]);
    let row = |name| {
        let (points, tiebreak, legs) = key(name);
        let rank = 1 + scores.keys().filter(|other| key(other) > key(name)).count();
        format!("{rank},{name},{points},{tiebreak},{legs}")
    };
    scores.keys().map(row).collect()
}

#[tokio::test]
async fn a_swiss_of_yardsticks_plays_itself_and_its_seed_repeats_it() {
    let server = Server::start();
    let mut runs = Vec::new();
    for _ in 0..2 {
        let rules = json!({ "power": 1, "escape": 3, "rounds": 8 });
        let contest =
            Contest::new(&server, json!({ "format": "swiss", "rules": rules, "opening": 1, "seed": 5 })).await;
        let mut enter = format!("contest enter {} --house sharp-angel random-devil", contest.id);
        for angel in ["random", "casual"] {
            enter += &format!(" --house {angel}-angel random-devil --house {angel}-angel casual-devil");
        }
        let entered = output(angel(&server, &enter).env("ANGEL_HOST_TOKEN", &contest.token)).await;
        assert!(entered.contains("house:sharp-angel + random-devil"), "{entered}");
        assert_eq!(contest.act(&server, json!({ "action": "start" })).await["seed"], Value::Null);
        let ended = contest.ended(&server).await;
        assert_eq!((&ended["rounds"], &ended["seed"]), (&json!(3), &json!(5)));
        assert_eq!(points(&ended).iter().map(|(_, points)| points).sum::<f64>(), 9.0, "two pairings and a bye a round");
        let moves = contest.records(&server).await.into_iter().map(|record| record["moves"].to_string());
        runs.push((ended["entrants"].clone(), BTreeSet::from_iter(moves)));
    }
    assert_eq!(runs[0], runs[1]);
}
