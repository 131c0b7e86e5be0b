//! The commands that need no server.

use angel_tests::{User, json_lines};
use serde_json::{Value, json};

/// Two matches in which the angel is trapped, also in the file `games`.
fn records(user: &User) -> Vec<Value> {
    user.start("arena --angel random-angel --devil wall --preset wall --games 2 --out games").succeeds();
    json_lines(&user.read("games"))
}

#[test]
fn every_reader_takes_records_as_powershell_saves_them() {
    let user = User::offline();
    let text = format!("\u{feff}{}\n", serde_json::to_string_pretty(&records(&user)).unwrap()).replace('\n', "\r\n");
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    user.write("saved", &bytes);
    user.write("cut", &bytes[..bytes.len() - 100]);
    for command in ["verify", "replay", "replay --json", "analyze", "analyze --json"] {
        let expected = user.start(&format!("{command} games")).succeeds();
        assert_eq!(user.start(&format!("{command} saved")).succeeds(), expected);
        assert_eq!(user.start(&format!("{command} -")).types(&bytes).succeeds(), expected);
        assert!(!user.start(&format!("{command} cut")).fails_with("truncated").out().is_empty());
        user.start(&format!("{command} missing")).fails_with("cannot read missing");
        user.start(&format!("{command} -")).fails_with("record");
    }
}

#[test]
fn verify_names_the_line_the_match_and_the_ply() {
    let user = User::offline();
    let sound = records(&user).remove(0);
    let (mut illegal, mut wrong, mut newer) = (sound.clone(), sound.clone(), sound.clone());
    (illegal["moves"][1], wrong["outcome"]["winner"], newer["format"]) = (json!([9, 9]), json!("angel"), json!(3));
    user.write("bad", format!("{illegal}\n{sound}\n\n{wrong}\n{newer}\n"));
    let (run, id) = (user.start("verify bad").fails_with("found 3 faults"), sound["match"].as_str().unwrap());
    run.says(&format!("bad, line 1, match {id}: ply 1 is illegal"));
    run.says(&format!("bad, line 4, match {id}: at ply {}, the devil wins (trapped), but", sound["plies"]));
    run.says(&format!("bad, line 5, match {id}: format 3 needs a newer version"));
    run.says("1 record verified");
}

#[test]
fn a_name_in_a_file_cannot_steer_the_terminal() {
    let user = User::offline();
    let mut record = records(&user).remove(0);
    record["players"]["angel"]["name"] = json!("a\x1b[2J\u{9b}2J\nb");
    for command in ["replay", "replay --json", "analyze"] {
        let output = user.start(command).types(record.to_string()).succeeds();
        assert!(output.contains("2J") && !output.contains(['\x1b', '\u{9b}']) && !output.contains("\nb"), "{output}");
    }
}

#[test]
fn one_match_of_a_file_is_replayed_and_analysed() {
    let user = User::offline();
    let second = records(&user).remove(1);
    assert_eq!(user.start("replay games --json --match 2").json(), std::slice::from_ref(&second));
    let pick = format!("games --match {}", second["match"].as_str().unwrap());
    let start = user.start(&format!("replay {pick} --ply 1")).succeeds();
    assert!(start.contains("0. devil") && !start.contains("1. angel") && start.contains("· o o o ·"), "{start}");
    assert!(user.start(&format!("analyze {pick}")).succeeds().contains("forced: the devil wins from ply"));
    assert_eq!(user.start(&format!("analyze {pick} --bot wall --ply 2 --json")).json()[0]["at"], second["moves"][2]);
    user.start(&format!("analyze {pick} --bot wall --ply 1")).fails_with("ply 1 is the angel's");
}
