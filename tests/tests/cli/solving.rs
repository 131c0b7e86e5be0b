//! `angel solve`, the certificates that it writes, and the analysis that rests on it.

use angel_tests::{Server, Table, User};
use serde_json::{Value, json};

/// She escapes with no round to spare, and with one round fewer she does not.
const HERS: &str = r#"{"power":1,"escape":7,"rounds":8}"#;
const HIS: &str = r#"{"power":1,"escape":7,"rounds":7}"#;
/// Nobody has solved this.
const OPEN: &str = r#"{"power":1,"escape":14,"rounds":60}"#;

fn solve(user: &User, flags: &str) -> Value {
    user.start(&format!("solve --json {flags}")).json().remove(0)
}

/// A record as another program would write it, of a match that is not over.
fn unfinished(rules: &str, moves: Value) -> String {
    let rules: Value = serde_json::from_str(rules).unwrap();
    let player =
        |id: u32, name| json!({ "id": format!("00000000-0000-0000-0000-{id:012}"), "name": name, "bot": false });
    let record = json!({
        "format": 1, "match": "00000000-0000-0000-0000-000000000003", "status": "playing", "outcome": null,
        "rules": rules, "clock": { "per_move_ms": 1000 }, "created_at": "2026-01-01T00:00:00Z",
        "players": { "angel": player(1, "ada"), "devil": player(2, "bob") }, "moves": moves,
    });
    record.to_string()
}

#[test]
fn a_game_is_solved_and_its_proof_is_checked() {
    let user = User::offline();
    for (rules, winner, claim) in [(HERS, "angel", "escapes within 8 moves"), (HIS, "devil", "cannot escape within")] {
        assert_eq!(solve(&user, &format!("--rules {rules} --proof proof"))["winner"], winner);
        let words = user.start(&format!("verify proof --rules {rules}")).succeeds();
        assert!(words.contains(&format!("the {winner} wins; she {claim}")), "{words}");
        assert!(words.contains("position: the start") && words.ends_with("1 certificate verified\n"), "{words}");
        assert_eq!(user.start("verify proof --json").json()[0]["proofs"][0]["winner"], winner);
        user.start("verify proof --preset king").fails_with("it is for other rules");
    }
}

#[test]
fn each_move_has_a_value_and_the_best_line_can_be_played() {
    let user = User::offline();
    let answer = solve(&user, &format!("--rules {HERS} --opening 7,7 --moves --least-rounds"));
    assert_eq!((&answer["winner"], &answer["plies"]), (&json!("angel"), &json!([[7, 7]])));
    let each = answer["moves"]["each"].as_array().unwrap();
    assert_eq!(each.len(), 8);
    for value in each {
        assert_eq!(
            solve(&user, &format!("--rules {HERS} --opening [[7,7],{}]", value["at"]))["winner"],
            value["winner"]
        );
    }

    let start = solve(&user, &format!("--rules {HERS} --least-rounds"));
    assert_eq!(start["least_rounds"]["rounds"], 8);
    let end = user.start(&format!("solve --rules {HERS} --opening {}", start["line"])).succeeds();
    assert!(end.contains("the game is over: the angel wins"), "{end}");
    user.start(&format!("solve --rules {HERS} --opening 1,1")).succeeds();
    user.start_with(&format!("solve --rules {HERS} --opening"), &["-1,1 -1,1"]).fails_with("ply 1 is illegal");
}

#[test]
fn an_unknown_answer_says_why_and_leaves_an_old_proof_alone() {
    let user = User::offline();
    let by_work = solve(&user, &format!("--rules {OPEN} --work 100000"));
    assert_eq!((&by_work["winner"], &by_work["stopped"]), (&Value::Null, &json!("work")));
    assert_eq!(solve(&user, &format!("--rules {OPEN} --work 100000")), by_work);
    assert_eq!(solve(&user, &format!("--rules {OPEN} --memory 1"))["stopped"], "memory");

    user.write("proof", "old");
    let run = user.start(&format!("solve --rules {OPEN} --seconds 0.1 --proof proof"));
    let words = run.fails_with("no proof was written: the time ran out").out();
    assert!(words.contains("winner: not known"), "{words}");
    assert_eq!(user.read("proof"), "old");
    user.start("solve --seconds -1").fails_with("not a number of seconds");
    user.start(&format!("solve --rules {OPEN} --proof missing/proof")).fails_with("cannot write missing/proof");
}

#[test]
fn rules_that_the_solver_does_not_cover_get_the_older_search() {
    let user = User::offline();
    let rules = r#"--rules {"power":1,"hits":2,"escape":2,"rounds":2}"#;
    assert_eq!(solve(&user, rules)["method"], "zones");
    let words = user.start(&format!("solve {rules} --proof proof")).fails_with("only the solver gives proofs").out();
    assert!(words.contains("winner: the angel") && words.contains("the older, shallow search"), "{words}");
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_leaves_no_file() {
    use rustix::process::{Pid, Signal, kill_process};

    let user = User::offline();
    let files = || user.home.path().read_dir().unwrap().count();
    let mut run = user.start(&format!("solve --rules {OPEN} --threads 1 --proof proof"));
    angel_tests::eventually(|| (files() == 1).then_some(()));
    kill_process(Pid::from_child(&run.child), Signal::INT).unwrap();
    assert_eq!((run.status(), files()), (Some(130), 0));
}

#[test]
fn a_certificate_is_read_as_people_save_it_and_a_damaged_one_is_refused() {
    let user = User::offline();
    let plain = user.start(&format!("solve --rules {HIS} --opening 7,7 --proof -")).succeeds();
    let expected = user.start("verify").types(&plain).succeeds();
    assert!(expected.contains("position: after (7, 7)"), "{expected}");

    let certificate: Value = serde_json::from_str(&plain).unwrap();
    let pretty = format!("\u{feff}\n{certificate:#}\n\n").replace('\n', "\r\n");
    user.write("utf-8", &pretty);
    user.write("utf-16", pretty.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for file in ["utf-8", "utf-16"] {
        assert_eq!(user.start(&format!("verify {file}")).succeeds(), expected);
    }

    user.write("cut", &plain[..plain.len() / 2]);
    user.start("verify cut").fails_with("cut: the file is truncated");
    let mut longer = certificate.clone();
    longer["rules"]["rounds"] = json!(20);
    let mut reversed = certificate;
    reversed["winner"] = json!("angel");
    for damaged in [longer, reversed] {
        user.write("damaged", damaged.to_string());
        user.start("verify damaged").fails_with("damaged: the certificate proves nothing");
    }
}

#[test]
fn an_unfinished_record_is_analysed_and_its_better_moves_do_keep_the_win() {
    let user = User::offline();
    // She turns back with no round to spare, and he then wastes his turns far away.
    user.write(
        "game",
        unfinished(HERS, json!([[50, 50], [1, 1], [51, 50], [2, 2], [52, 50], [1, 1], [53, 50], [0, 0]])),
    );
    let analysis = user.start("analyze game --json").json().remove(0);
    let mistake = &analysis["mistakes"][0];
    assert_eq!(mistake["side"], "angel");
    let ply = mistake["ply"].as_u64().unwrap();
    let before = solve(&user, &format!("--from game --ply {ply} --moves"));
    assert!(before["moves"]["each"].as_array().unwrap().contains(&json!({ "at": mistake["at"], "winner": "angel" })));
    assert_eq!(solve(&user, &format!("--from game --match 1 --ply {}", ply + 1))["winner"], "devil");
    user.start("solve --from game --ply 9").fails_with("has only 8 plies");

    let words = user.start("analyze game").succeeds();
    for line in
        ["not over yet", "won for      AA", &format!("mistake: at ply {ply} the angel"), "why: her escape needs"]
    {
        assert!(words.contains(line), "{line}: {words}");
    }
}

#[test]
fn a_match_that_was_lost_from_the_start_is_called_so() {
    let user = User::offline();
    user.start(&format!("arena --angel random-angel --devil master-devil --rules {HIS} --games 1 --out game"))
        .succeeds();
    let words = user.start("analyze game").succeeds();
    assert!(words.contains("lost from the start: the angel never had a win") && !words.contains("mistake"), "{words}");
}

#[tokio::test]
async fn a_rated_match_gets_no_advice_until_it_has_ended() {
    let server = Server::start();
    let user = User::of(&server);
    let mut rated = Table::new(&server, json!({ "rules": "lax-fool" })).await;
    rated.play(json!([[9, 9]])).await;
    let commands = ["solve --from", "analyze", "analyze --bot master-angel --ply 1"];
    for command in commands {
        user.start(&format!("{command} {}", rated.id)).fails_with("is still being played");
    }
    rated.angel.ask("resign", json!({ "match": rated.id })).await;
    let mut casual = Table::new(&server, json!({ "rules": "lax-fool", "private": true })).await;
    casual.play(json!([[9, 9]])).await;
    for command in commands {
        user.start(&format!("{command} {}", rated.id)).succeeds();
        user.start(&format!("{command} {}", casual.id)).succeeds();
    }
}

#[test]
fn presets_have_their_values_and_bots_their_levels() {
    let user = User::offline();
    let presets = user.start("presets").succeeds();
    assert!(presets.contains("get 13 cells away.\n    With best play: the devil wins\n"), "{presets}");
    assert!(presets.contains("the angel wins, but only just"), "{presets}");
    assert!(user.start("bots").succeeds().contains("level-2-devil (devil, level 2 of 6;"));
}
