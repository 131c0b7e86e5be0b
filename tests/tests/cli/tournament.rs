//! `angel tournament`.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;

use angel_tests::programs::{GOOD, WAVERING};
use angel_tests::{User, eventually, json_lines, rows};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

const COMMAND: &str = r#"tournament --rules {"power":1,"rounds":4,"escape":4} --clock 1m --startup 1m"#;

/// A lecturer with these files, and the words that name them.
fn lecturer(files: &[(&str, &str)]) -> (User, String) {
    let user = User::offline();
    for (name, text) in files {
        std::fs::create_dir_all(user.path(name).parent().unwrap()).unwrap();
        user.write(name, text);
    }
    let names: Vec<&str> = files.iter().map(|(name, _)| name.split('/').next().unwrap()).collect();
    (user, format!("{COMMAND} {}", names.join(" ")))
}

/// Each entry's points, its count of failed games, and its first failure.
fn standings(user: &User) -> HashMap<String, [String; 3]> {
    let rows = rows(&user.read("tournament/standings.csv")).into_iter();
    rows.map(|row| (row["name"].clone(), ["points", "failed_games", "first_failure"].map(|it| row[it].clone())))
        .collect()
}

#[test]
fn a_broken_entry_loses_its_own_games_with_the_cause() {
    let chatty = format!("head -c 100000 /dev/zero | tr '\\0' x >&2; printf '\\n\\033[2Jhello\\n' >&2\n{WAVERING}");
    let (user, command) = lecturer(&[
        ("ada/run", "#!/bin/sh\n. ./helper.sh\n"),
        ("ada/helper.sh", GOOD),
        ("bob.sh", &chatty),
        ("crash.sh", "read -r line; echo 'IndexError: no such cell' >&2; echo bye >&2; exit 3"),
        ("illegal.sh", "while read -r line; do echo '[1, 2, 3]'; done"),
        ("essay.pdf", "%PDF"),
    ]);
    std::fs::set_permissions(user.path("ada/run"), PermissionsExt::from_mode(0o755)).unwrap();
    let shown = user.start(&command).succeeds();
    assert!(shown.contains("crash failed in "), "{shown}");

    let standings = standings(&user);
    assert_eq!([&standings["ada"], &standings["bob"]], [&["4", "0", ""], &["3", "0", ""]]);
    for (name, cause) in [("crash", "(exit status: 3): IndexError"), ("illegal", "illegal move"), ("essay", "no --run")]
    {
        let [points, _, failure] = &standings[name];
        assert!(points == "0" && failure.contains(cause), "{name}: {points}, {failure}");
    }
    assert_eq!(rows(&user.read("tournament/pairings.csv")).len(), 15);
    assert_eq!(json_lines(&user.read("tournament/games.jsonl")).len(), 20);
    user.start("verify tournament/games.jsonl").succeeds();

    assert_eq!(user.read("tournament/errors/ada.txt"), "");
    assert!(user.read("tournament/errors/crash.txt").contains("IndexError: no such cell\nbye\n== lost: "));
    let chatter = user.read("tournament/errors/bob.txt");
    assert!(chatter.contains("\n\u{fffd}[2Jhello\n") && chatter.len() < 8 * 17_000, "{}", chatter.len());
    user.start(&command).fails_with("holds a finished tournament");
}

#[test]
fn a_program_that_hangs_loses_on_the_clock() {
    let (user, _) = lecturer(&[("hang.sh", "read -r line; sleep 100")]);
    let contest =
        user.start("tournament hang.sh --clock 100ms --house random-angel random-devil --json").json().remove(0);
    assert_eq!(contest["entrants"][0]["name"], "house:random-angel + random-devil");
    assert_eq!(standings(&user)["hang"][1], "2");
    assert!(standings(&user)["hang"][2].contains("no answer came in 100"));
}

/// Both programs are small and bounded, whether or not the limits hold.
#[cfg(target_os = "linux")]
#[test]
fn a_program_is_held_to_its_memory_and_its_processes() {
    let large = "(text=$(head -c 20000000 /dev/zero | tr '\\0' x); sleep 100; echo $text) &";
    let (user, command) = lecturer(&[
        ("ada.sh", GOOD),
        ("large.sh", &format!("{large} {large} wait")),
        ("many.sh", "for n in 1 2 3 4 5 6 7 8 9 10 11 12; do (sleep 100 &); done; sleep 100"),
    ]);
    user.start(&format!("{command} --memory 30M --processes 10")).succeeds();
    let standings = standings(&user);
    assert_eq!(standings["ada"], ["2", "0", ""]);
    assert_eq!(standings["large"][2], "the program used more than 30 MiB of memory (see --memory)");
    assert_eq!(standings["many"][2], "the program had more than 10 processes (see --processes)");
}

#[test]
fn an_interrupted_tournament_goes_on_and_ends_as_an_unbroken_one_does() {
    // It waits while the gate is shut, from its third game on.
    let gated = format!("echo >> games; [ $(wc -l < games) -le 2 ] || until [ -e open ]; do sleep 0.05; done\n{GOOD}");
    let (user, command) = lecturer(&[("ada.sh", &gated), ("bob.sh", WAVERING), ("cy.sh", GOOD)]);
    let command = format!("{command} --jobs 1");
    for (starts, signal) in [(3, Signal::INT), (4, Signal::KILL)] {
        let mut run = user.start(&command);
        eventually(|| std::fs::read(user.path("games")).ok().filter(|games| games.len() == starts));
        kill_process(Pid::from_child(&run.child), signal).unwrap();
        assert_ne!(run.status(), Some(0));
    }
    let kept = json_lines(&user.read("tournament/games.jsonl"));
    assert!((2..6).contains(&kept.len()) && !user.path("tournament/standings.csv").exists());

    user.write("open", "");
    user.start(&command).succeeds();
    let all = json_lines(&user.read("tournament/games.jsonl"));
    assert_eq!((all.len(), &all[..kept.len()]), (6, &kept[..]));
    assert!(all.iter().all(|record| record["contest"]["id"] == kept[0]["contest"]["id"]));
    user.start(&format!("{command} --out unbroken")).succeeds();
    assert_eq!(user.read("tournament/standings.csv"), user.read("unbroken/standings.csv"));
}

#[test]
fn each_program_runs_in_the_wrapper_under_a_name_of_its_own() {
    let witness = format!("echo \"$JAIL\" >&2\n{GOOD}");
    let (user, _) = lecturer(&[("ada/bot.txt", &witness), ("b $(touch run)/bot.txt", &witness)]);
    let run = |wrap| {
        user.start_with(
            &format!("{COMMAND} --json --run txt=sh ada/bot.txt"),
            &["b $(touch run)/bot.txt", "--wrap", wrap],
        )
    };
    run("no-such-sandbox").fails_with("no-such-sandbox");
    let contest = run(r#"env JAIL="in $SUBMISSION""#).json().remove(0);
    assert_eq!([0, 1].map(|place| &contest["entrants"][place]["name"]), [&json!("ada"), &json!("b $(touch run)")]);
    assert!(user.read("tournament/errors/b $(touch run).txt").contains("/b $(touch run)/bot.txt\n"));

    user.start("tournament ada -o other").fails_with("needs two entries");
    user.start("tournament ada typo.py -o other").fails_with("cannot read typo.py");
}
