//! `angel arena`, with the built-in strategies and programs written in `sh`.

use angel_tests::{Run, User, eventually, json_lines};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::SHORT;
use crate::programs::{FIRST, LEARNER, PARENT, assert_children_end};

fn records(user: &User) -> Vec<Value> {
    json_lines(&user.read("games"))
}

fn moves(user: &User) -> Vec<Value> {
    records(user).iter().map(|record| record["moves"].clone()).collect()
}

#[test]
fn the_options_are_legal_under_restricted_rules() {
    let user = User::offline();
    user.write("first.sh", FIRST);
    for rules in ["three-planes", r#"{"devil":"nice","escape":9,"rounds":9}"#, r#"{"power":1000,"rounds":2}"#] {
        let words = format!("arena --games 1 --json --rules {rules}");
        let table = user.start_with(&words, &["--angel", "sh first.sh", "--devil", "sh first.sh"]).json();
        assert_eq!(table[0]["pairs"][0]["failures"], json!({ "angel": 0, "devil": 0 }));
    }
}

#[test]
fn the_arena_plays_the_same_games_on_any_number_of_cores() {
    let user = User::offline();
    let games = |seed: u32, jobs: u32| {
        let pairs = "--angel random-angel --angel shy --devil random-devil --devil berlekamp";
        let flags = format!("--preset king --games 5 --opening 4 --seed {seed} --jobs {jobs} --out games --json");
        let table = user.start(&format!("arena {pairs} {flags}")).json().remove(0);
        let records = json_lines(&user.read("games"));
        for (pair, records) in table["pairs"].as_array().unwrap().iter().zip(records.chunks(5)) {
            let wins = records.iter().filter(|record| record["outcome"]["winner"] == "angel").count();
            assert_eq!(
                (&pair["wins"]["angel"], &pair["angel"]),
                (&json!(wins), &records[0]["players"]["angel"]["name"])
            );
        }
        records.iter().map(|record| record["moves"].as_array().unwrap().clone()).collect::<Vec<_>>()
    };
    let first = games(1, 1);
    assert_eq!(first, games(1, 4));
    assert_ne!(first, games(2, 4));
    assert!((0..20).all(|game| first[game][..4] == first[game % 5][..4]) && first[0][..4] != first[1][..4]);
    assert!(user.start("verify games").succeeds().starts_with("20 records verified"));
}

#[test]
fn the_arena_says_what_it_cannot_play() {
    let user = User::offline();
    user.start("arena --angel random-devil --devil random-devil").fails_with("plays the devil, not the angel");
    user.start("arena --angel klostr --devil random-devil").fails_with("there are ");
    let run = user.start_with(&format!("arena --games 2 --rules {SHORT} --devil random-devil --angel"), &["exit 7"]);
    let run = run.fails_with("ply 1, exit 7: while starting, the program crashed (exit status: 7)");
    assert!(run.out().contains("0-2"));
    for (flags, why) in [
        ("--angel a:shy --angel a:kloster", "two angels are named a"),
        ("--angel kloster --set power=2,1", "with power=1: "),
        ("--angel shy --sprt", "give --angel or --devil twice"),
        ("--angel shy --opening 0,0", "in the opening"),
        ("--angel shy --set rounds=1 --opening 5,5;1,1", "leaves nothing to play"),
        ("--angel shy --out .", "is a folder"),
    ] {
        user.start(&format!("arena --devil random-devil {flags}")).fails_with(why);
    }
}

#[test]
fn records_have_each_contenders_name_and_the_clock_and_what_went_wrong() {
    let user = User::offline();
    for (folder, script) in [("old", "read line; exit 1"), ("new", FIRST)] {
        std::fs::create_dir(user.path(folder)).unwrap();
        user.write(&format!("{folder}/bot.sh"), script);
    }
    let angels = ["sh old/bot.sh", "sh new/bot.sh", "sh new/bot.sh 2", "ada: sh new/bot.sh", "bob: exit 1"];
    let angels: Vec<_> = angels.iter().flat_map(|angel| ["--angel", angel]).collect();
    let words = format!("arena --games 1 --rules {SHORT} --timeout 40s --devil random-devil --out games");
    user.start_with(&words, &angels).fails_with("failed in 2 games");
    let records = records(&user);
    let told: Vec<_> = records.iter().map(|it| json!([it["players"]["angel"]["name"], it["failure"]])).collect();
    let expected =
        json!([["old-bot", "crashed"], ["new-bot", null], ["new-bot-2", null], ["ada", null], ["bob", "not_started"]]);
    assert_eq!(json!(told), expected);
    assert!(records.iter().all(|record| record["clock"] == json!({ "per_move_ms": 40_000 })));
    user.start("verify games").succeeds();
}

#[test]
fn the_clock_runs_for_plies_and_not_for_starting() {
    let user = User::offline();
    user.write("slow-start.sh", format!("sleep 2.5; {FIRST}"));
    user.write("slow-ply.sh", "read line; echo 0 1; read line; sleep 600");
    let words = format!("arena --games 1 --jobs 2 --rules {SHORT} --clock 2s+0 --devil random-devil --out games");
    let run = user.start_with(&words, &["--angel", "sh slow-start.sh", "--angel", "sh slow-ply.sh"]);
    assert!(!run.fails_with("too slow").err().contains("flush"));
    let records = records(&user);
    assert_eq!([&records[0]["outcome"]["reason"], &records[1]["outcome"]["reason"]], ["survived", "timeout"]);
    assert_eq!(records[0]["clock"], json!({ "initial_ms": 2000, "increment_ms": 0 }));
    user.start("verify games").succeeds();
}

#[test]
fn whole_numbers_with_a_point_and_blank_lines_are_answers() {
    let user = User::offline();
    user.write("bot.sh", r"echo; read line; printf '\n[-1.0, -1.0]\r\n\n'; read line; echo; echo '(-2.0, 0)'; echo");
    let words = format!("arena --games 1 --rules {SHORT} --opening 9,9 --devil random-devil --out games --angel");
    user.start_with(&words, &["sh bot.sh"]).succeeds();
    assert_eq!([&moves(&user)[0][1], &moves(&user)[0][3]], [&json!([-1, -1]), &json!([-2, 0])]);
}

#[test]
fn a_program_that_says_ready_is_started_once_and_one_that_then_dies_loses_nothing() {
    let user = User::offline();
    user.write("learner.sh", LEARNER);
    user.write(
        "mortal.sh",
        format!("echo ready; {}", FIRST.replace("do\n", "do case $line in *outcome*) exit 1;; esac\n")),
    );
    let words = format!("arena --games 4 --jobs 1 --rules {SHORT}");
    let mut run = user.start_with(&words, &["--angel", "sh learner.sh", "--devil", "sh mortal.sh"]);
    assert_eq!(run.status(), Some(0));
    assert!(run.err().contains("between matches, the program crashed"));
    let results = json_lines(&user.read("results"));
    assert_eq!((user.read("starts"), user.read("saves"), results.len()), ("started\n".into(), "saved\n".into(), 4));
    assert_eq!(results[3]["outcome"], json!({ "winner": "angel", "reason": "survived" }));
}

/// Plays three of five games, and hangs in the fourth for as long as the file `hang` exists.
fn interruptible(user: &User, flags: &str) -> Run {
    let hang = "if [ -e hang ] && [ $(wc -l < children) -gt 3 ]; then echo hanging >&2; wait; fi";
    user.write("bot.sh", format!("{PARENT} {hang}; {FIRST}"));
    let words =
        format!("arena --games 5 --jobs 1 --opening 1 --rules {SHORT} --devil random-devil --out games {flags}");
    user.start_with(&words, &["--angel", "sh bot.sh"])
}

fn interrupt(user: &User, signal: Signal) -> Run {
    user.write("hang", "");
    let mut run = interruptible(user, "");
    eventually(|| run.err().contains("hanging").then_some(()));
    interruptible(user, "").fails_with("another run is writing to it");
    kill_process(Pid::from_child(&run.child), signal).unwrap();
    assert_ne!(run.status(), Some(0));
    std::fs::remove_file(user.path("hang")).unwrap();
    run
}

#[test]
fn however_it_is_ended_it_keeps_its_games_and_goes_on_and_leaves_no_program() {
    let undisturbed = User::offline();
    interruptible(&undisturbed, "").succeeds();
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let user = User::offline();
        let run = interrupt(&user, signal);
        assert_children_end(&user);
        assert_eq!(run.out().contains(" 3-0 "), signal != Signal::KILL);
        let kept = records(&user);
        assert_eq!(kept.len(), 3);

        user.write("games", format!("\u{feff}{}\r\n{{\"format\":1,\"ma", user.read("games").replace('\n', "\r\n")));
        assert_eq!(interruptible(&user, "--json").json()[0]["pairs"][0]["games"], 5);
        assert!(user.start("verify games").succeeds().starts_with("5 records verified"));
        user.write("games", user.read("games").replace('\u{feff}', "").replace("\r\n\r\n", "\n"));
        assert_eq!((&records(&user)[..3], moves(&user)), (&kept[..], moves(&undisturbed)));
        assert!(!user.path("games.resume").exists());
    }
}

#[test]
fn an_unfinished_run_with_other_settings_is_set_aside_and_a_finished_one_is_replaced() {
    let user = User::offline();
    interrupt(&user, Signal::INT);
    let kept = user.read("games");
    interruptible(&user, "--seed 1").succeeds();
    assert_eq!(user.read("games.1"), kept);
    let finished = records(&user);
    interruptible(&user, "--seed 1").succeeds();
    assert!(records(&user).len() == 5 && records(&user)[0]["match"] != finished[0]["match"]);
}

#[test]
fn copies_of_one_game_count_as_one() {
    let user = User::offline();
    user.write("first.sh", FIRST);
    let sides = ["--angel", "sh first.sh", "--devil", "sh first.sh"];
    let table = user.start_with(&format!("arena --games 20 --rules {SHORT}"), &sides).succeeds();
    assert!(table.contains("one game, 20 times") && !table.contains("83.9"), "{table}");
    let table = user.start_with(&format!("arena --games 20 --rules {SHORT} --json"), &sides).json();
    let pair = &table[0]["pairs"][0];
    assert!(pair["distinct"] == 1 && pair["interval"][0].as_f64().unwrap() < 0.21, "{pair}");
}

#[test]
fn it_plays_a_grid_of_changes_to_a_preset_and_from_a_given_position() {
    let user = User::offline();
    let pair = "arena --angel random-angel --devil random-devil --games 1 --out games";
    let grid = format!("{pair} --preset king --set rounds=12 --set power=1,2 --set escape=4..5");
    assert!(user.start(&grid).succeeds().contains("rounds=12 power=2 escape=4"));
    let tables = user.start(&format!("{grid} --json")).json();
    let terms: Vec<_> = tables.iter().map(|it| json!([it["rules"]["power"], it["rules"]["escape"]])).collect();
    assert_eq!(json!(terms), json!([[1, 4], [1, 5], [2, 4], [2, 5]]));

    std::fs::rename(user.path("games"), user.path("earlier")).unwrap();
    let earlier = json_lines(&user.read("earlier")).remove(3);
    user.start(&format!("{pair} --from earlier --match 4 --ply 2 --opening 7,7 --opening 1")).succeeds();
    let record = records(&user).remove(0);
    assert_eq!((&record["rules"], &record["given"]), (&earlier["rules"], &json!(4)));
    assert_eq!(
        record["moves"].as_array().unwrap()[..3],
        [earlier["moves"][0].clone(), earlier["moves"][1].clone(), json!([7, 7])]
    );
}

#[test]
fn a_sequential_test_stops_at_the_same_game_on_any_number_of_cores() {
    let user = User::offline();
    let sprt = |flags: &str| {
        let words = format!("arena --sprt --preset king --set escape=3 --set rounds=4 --json --out games {flags}");
        (user.start(&words).json().remove(0)["sprt"].take(), moves(&user))
    };
    let angels = "--angel random-angel --angel sharp-angel --devil random-devil";
    let (verdict, games) = sprt(&format!("{angels} --jobs 1"));
    assert!(verdict["stronger"] == "sharp-angel" && games.len() < 100, "{verdict}");
    assert_eq!(sprt(&format!("{angels} --jobs 4")), (verdict, games));

    let (verdict, games) = sprt("--angel random-angel --devil a:random-devil --devil b:random-devil --games 20");
    assert_eq!((&verdict["stronger"], games.len()), (&json!(null), 40));
    let teams = "--angel a:random-angel --angel b:sharp-angel --devil a:random-devil --devil b:sharp-devil";
    assert_eq!(sprt(teams).0["stronger"], "b");
}
