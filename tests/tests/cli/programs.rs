//! Bots that are programs, written in `sh`, on a server.

use angel_tests::{Server, User, eventually, json_lines};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::SHORT;

/// Plays the first of its options, and keeps what it was asked.
pub(crate) const FIRST: &str = r#"while read -r line; do
    echo "$line" >> asked; rest=${line#*'"options":['}; echo "${rest%%]*}]"; echo thinking >&2
done"#;

/// The same, but it stays alive between matches, and keeps their results.
pub(crate) const LEARNER: &str = r#"echo started >> starts; echo ready
while read -r line; do
    case $line in
        *'"outcome"'*) echo "$line" >> results; echo ready;;
        *) rest=${line#*'"options":['}; echo "${rest%%]*}]";;
    esac
done; echo saved >> saves"#;

/// Starts a child that would outlive it.
pub(crate) const PARENT: &str = "sleep 600 > /dev/null & echo $! >> children;";

pub(crate) fn assert_children_end(user: &User) {
    for pid in user.read("children").lines() {
        // Without /proc to show a zombie, its new parent is relied on to reap it.
        let zombie = || std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z"));
        let pid = Pid::from_raw(pid.parse().unwrap()).unwrap();
        eventually(|| (rustix::process::test_kill_process(pid).is_err() || zombie()).then_some(()));
    }
}

#[tokio::test]
async fn a_program_plays_either_side_and_hears_of_each_ply_once() {
    let server = Server::start();
    for house in ["random-angel", "random-devil"] {
        let user = User::of(&server);
        user.write("first.sh", FIRST);
        let run = user.start(&format!(
            r#"bot --house {house} --games 1 --json --rules {{"blocks":2,"rounds":3}} -- sh first.sh"#
        ));
        run.says("thinking");
        assert!(run.says("connected as ").starts_with("first"));
        let id = run.json()[0]["match"].clone();
        let moves = server.json(&format!("/api/v1/matches/{}", id.as_str().unwrap())).await["moves"].clone();
        let asked = json_lines(&user.read("asked"));
        let told = asked.iter().flat_map(|line| line["new_plies"].as_array().unwrap()).map(|ply| ply["at"].clone());
        let last = asked.last().unwrap()["ply"].as_u64().unwrap() as usize;
        assert_eq!(told.collect::<Vec<_>>(), moves.as_array().unwrap()[..last]);
        assert_eq!(asked.len(), if house == "random-angel" { 6 } else { 3 });
    }
}

#[tokio::test]
async fn each_fault_of_a_program_is_named_and_recorded_and_leaves_no_process() {
    let server = Server::start();
    let user = User::of(&server);
    for (script, timeout, message, failure) in [
        ("exit 3", "60s", "crashed (exit status: 3)", "crashed"),
        ("sleep 600 & exit 3", "60s", "crashed (exit status: 3)", "crashed"),
        ("sleep 600", "1s", "hung", "no_answer"),
        ("yes | tr -d '\\n'", "60s", "flooded its output", "bad_output"),
        ("yes ''", "60s", "flooded its output", "bad_output"),
        ("printf '0 1\\n0 2\\n'; sleep 600", "60s", "flooded its output", "bad_output"),
        ("printf 'hello\\033[2J\\n'; sleep 600", "60s", "printed `hello\u{fffd}[2J`", "bad_output"),
        ("echo 9 9; sleep 600", "60s", "played an illegal move: (9, 9) is 9 away", "illegal_move"),
    ] {
        let words = format!("bot --house random-devil --games 1 --timeout {timeout} -- sh -c");
        let run = user.start_with(&words, &[&format!("{PARENT} read line; {script}")]);
        let run = run.fails_with(&format!("ply 1: the program {message}"));
        assert!(run.out().contains("lost as the angel against house:random-devil (resigned)"));
        let id = run.says("match ").replace(':', "");
        assert_eq!(server.json(&format!("/api/v1/matches/{id}")).await["failure"], failure);
        assert_children_end(&user);
    }
    user.start("export --out all").succeeds();
    assert!(user.start("replay all").succeeds().contains("(resigned): the loser's program "));
}

#[tokio::test]
async fn a_program_that_cannot_start_is_given_no_match() {
    let server = Server::start();
    let user = User::of(&server);
    user.start("bot -- no-such-program").fails_with("there is no program called no-such-program");
    user.start("bot --house random-devil -- sh mybott.sh").fails_with("while starting, the program crashed");
    user.start("bot --house random-devil -- echo hello").fails_with("printed `hello`");
    user.start("bot --house random-devil --startup 100ms -- sleep 600").fails_with("did not read its input");
    assert_eq!(server.json("/api/v1/matches").await["matches"], json!([]));
}

#[tokio::test]
async fn a_program_that_always_fails_is_stopped_after_three_matches() {
    let server = Server::start();
    let run = User::of(&server);
    run.start_with("bot --house random-devil --concurrency 3 -- sh -c", &["read line; exit 1"])
        .fails_with("failed 3 times in a row");
    assert_eq!(server.json("/api/v1/matches").await["matches"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn challengers_cannot_stop_a_program_that_has_played() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("flat.sh", FIRST.replace("do\n", "do case $line in *'\"dimensions\":3'*) exit 1;; esac\n"));
    let bot = user.start("bot --wait -- sh flat.sh");
    let name = bot.says("connected as ");
    let mut person = server.guest().await;
    for dimensions in [2, 3, 3, 3, 2] {
        let rules = json!({ "dimensions": dimensions, "rounds": 1 });
        let create = json!({ "side": "angel", "rules": rules, "opponent": { "player": name } });
        let id = person.ask("create", create).await["match"].take();
        if dimensions == 2 {
            person.expect(json!({ "type": "your_turn", "match": id })).await;
            person.send("move", json!({ "match": id, "ply": 1, "at": [0, 1] })).await;
        }
        let ended = person.expect(json!({ "type": "ended", "match": id })).await;
        assert_eq!(ended["failure"], if dimensions == 2 { json!(null) } else { json!("crashed") });
    }
}

#[tokio::test]
async fn a_slow_start_is_on_no_clock() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("slow.sh", format!("sleep 2.5; {FIRST}"));
    let words = format!("bot --house random-devil --games 2 --clock 2s --json --rules {SHORT} -- sh slow.sh");
    let reasons: Vec<_> = user.start(&words).json().iter().map(|result| result["outcome"]["reason"].clone()).collect();
    assert_eq!(reasons, ["survived", "survived"]);
}

#[tokio::test]
async fn a_bot_that_waits_has_a_copy_ready_for_each_leg() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("slow.sh", format!("sleep 2.5; echo up >&2; {FIRST}"));
    // Another connection of its player gives it matches, as a contest would.
    let mut double = server.player("ada").await;
    let bot = user.start(&format!("bot --wait --token {} -- sh slow.sh", double.token));
    eventually(|| (bot.err().matches("up\n").count() == 2).then_some(()));
    for house in ["random-angel", "random-devil"] {
        let create =
            json!({ "rules": { "rounds": 2 }, "clock": { "per_move_ms": 2000 }, "opponent": { "house": house } });
        let id = double.ask("create", create).await["match"].take();
        assert_eq!(double.expect(json!({ "type": "ended", "match": id })).await["outcome"]["reason"], "survived");
    }
}

#[tokio::test]
async fn a_copy_that_dies_while_it_waits_costs_no_match() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("first.sh", format!("echo $$ >> children; {FIRST}"));
    let bot = user.start(&format!("bot --side devil --games 1 --json --rules {SHORT} -- sh first.sh"));
    eventually(|| user.start("list --json --status waiting").json().pop());
    kill_process(Pid::from_raw(user.read("children").trim().parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    assert_children_end(&user);
    user.start(&format!("bot random-angel --games 1 --rules {SHORT}")).succeeds();
    assert_eq!(bot.json()[0]["outcome"]["reason"], "survived");
}

#[tokio::test]
async fn a_program_that_takes_each_read_for_a_line_plays() {
    let server = Server::start();
    let user = User::of(&server);
    let script = r#"while line=$(dd bs=64k count=1 2> /dev/null) && [ -n "$line" ]; do
        case $line in '{'*'}') ;; *) echo half >> halves; exit 1;; esac
        rest=${line#*'"options":['}; echo "${rest%%]*}]"
    done"#;
    user.write("reads.sh", script);
    user.start(&format!("bot --house random-devil --games 2 --rules {SHORT} -- sh reads.sh")).succeeds();

    user.write("halves", "");
    let words = format!("arena --games 3 --jobs 1 --rules {SHORT} --devil random-devil --angel");
    let mut run = user.start_with(&words, &["sh reads.sh"]);
    assert_eq!((run.status(), user.read("halves")), (Some(0), "half\n".into()));
    assert!(run.err().contains("now sent in one piece"));

    user.write("skips.sh", script.replace("exit 1", "continue"));
    user.start_with(&words, &["sh skips.sh", "--timeout", "3s"]).fails_with("a player failed in 1 game,");
}

#[tokio::test]
async fn a_kept_identity_plays_where_its_lock_and_claim_cannot_be_written() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("first.sh", FIRST);
    let words = format!("bot --house random-devil --games 1 --json --rules {SHORT} -- sh first.sh");
    let player = || user.start(&words).json()[0]["players"]["angel"].take();
    let first = player();
    // Permissions would not hold back root.
    let folder = std::fs::read_dir(user.path("config/identities")).unwrap().next().unwrap().unwrap().path();
    for name in ["name-first.lock", "bot-first.owner"] {
        std::fs::remove_file(folder.join(name)).unwrap();
        std::fs::create_dir(folder.join(name)).unwrap();
    }
    assert_eq!(player(), first);
}

#[tokio::test]
async fn a_program_that_says_ready_stays_alive_and_hears_each_result() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("learner.sh", LEARNER);
    let played =
        user.start(&format!("bot --house random-angel --games 3 --json --rules {SHORT} -- sh learner.sh")).json();
    let results = json_lines(&user.read("results"));
    assert_eq!((user.read("starts"), user.read("saves"), results.len()), ("started\n".into(), "saved\n".into(), 3));
    for (told, played) in results.iter().zip(&played) {
        assert_eq!(
            (&told["match"], &told["outcome"], &told["side"]),
            (&played["match"], &played["outcome"], &played["you"])
        );
        assert_eq!(told["new_plies"].as_array().unwrap().len(), 2);
    }
}

#[tokio::test]
async fn two_programs_of_one_name_are_two_players_and_one_player_has_one_bot() {
    let server = Server::start();
    let user = User::of(&server);
    for folder in ["old", "new"] {
        std::fs::create_dir(user.path(folder)).unwrap();
        user.write(&format!("{folder}/bot.sh"), FIRST);
    }
    let old = user.start("bot --wait -- sh old/bot.sh");
    assert_eq!(old.says("connected as "), "bot");
    assert_eq!(user.start("bot --wait -- sh new/bot.sh").says("connected as "), "new-bot");
    user.start("bot --wait -- sh ./old/bot.sh --depth 3").fails_with("a --name of its own");
    user.start("bot random-angel --name Bot").fails_with("both would answer every ply");
    drop(old);
    assert_eq!(user.start("bot --wait -- sh new/bot.sh").says("connected as "), "new-bot");
    std::fs::rename(user.path("old"), user.path("moved")).unwrap();
    assert_eq!(user.start("bot --wait -- sh moved/bot.sh").says("connected as "), "bot");
}

#[tokio::test]
async fn abandoned_challenges_hold_neither_room_nor_a_process() {
    let server = Server::start();
    let user = User::of(&server);
    user.write("first.sh", format!("{FIRST}; echo ended >&2"));
    let bot = user.start("bot --wait --concurrency 1 -- sh first.sh");
    let name = bot.says("connected as ");
    let mut person = server.guest().await;
    let mut ids = Vec::new();
    for clock in [604_800_000, 60_000] {
        let create = json!({ "side": "angel", "clock": { "per_move_ms": clock }, "opponent": { "player": name } });
        let id = person.ask("create", create).await["match"].take();
        person.expect(json!({ "type": "your_turn", "match": id })).await;
        ids.push(id);
    }
    eventually(|| bot.err().contains("ended").then_some(()));
    person.send("move", json!({ "match": ids[0], "ply": 1, "at": [0, 1] })).await;
    person.expect(json!({ "type": "your_turn", "match": ids[0], "ply": 3 })).await;
    let last = json_lines(&user.read("asked")).pop().unwrap();
    assert_eq!((&last["match"], last["new_plies"].as_array().unwrap().len()), (&ids[0], 2));
}

#[tokio::test]
async fn however_the_bridge_is_stopped_its_programs_are() {
    let server = Server::start();
    for (signal, status) in [(Signal::TERM, Some(143)), (Signal::KILL, None)] {
        let user = User::of(&server);
        let script = format!("{PARENT} read line; echo thinking >&2; wait");
        let mut run = user.start_with("bot --house random-devil -- sh -c", &[&script]);
        run.says("thinking");
        kill_process(Pid::from_child(&run.child), signal).unwrap();
        assert_eq!(run.status(), status);
        assert_children_end(&user);
    }
}
