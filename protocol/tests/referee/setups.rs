//! Games that start from a set-up.

use angel_protocol::message::Message;
use serde_json::json;

use super::*;

fn setup(text: &str) -> Setup {
    text.parse().unwrap()
}

fn start(fields: &str, text: &str) -> Result<Position, BadSetup> {
    Position::set_up(rules(fields), Some(&setup(text)))
}

#[test]
fn the_text_and_the_json_say_the_same_however_they_are_typed() {
    let object = json!({"angel": [3, 0], "blocked": [[4, -1], [4, 0]], "rounds_left": 5});
    let typed = [" A3, 0  b4,0 B4,-1 b4,0 r5\r\n", "r5b4,0a3,0b4,-1", &object.to_string()];
    for text in typed {
        assert_eq!(setup(text).to_string(), "a3,0b4,-1b4,0r5");
        assert_eq!(json!(setup(text)), object);
        assert_eq!(serde_json::from_value::<Setup>(json!(text)).unwrap(), setup(text));
    }
    assert_eq!(setup("a1,2,-3").angel(), Cell::in_space(1, 2, -3));
}

#[test]
fn unreadable_text_is_refused_with_its_cause() {
    for (text, cause) in [
        ("", "no angel"),
        ("b1,1", "no angel"),
        ("a0,0a1,1", "two angels"),
        ("a0,0r1r2", "rounds twice"),
        ("a0,0b1", "\"b1\" cannot be read"),
        ("a0,0é1,1", "\"é1,1\" cannot be read"),
        ("3,0", "\"3,0\" cannot be read"),
        ("a0,99999999999", "cannot be read"),
        (r#"{"angel":[0,0],"blocks":[]}"#, "unknown field `blocks`"),
    ] {
        let fault = text.parse::<Setup>().unwrap_err().to_string();
        assert!(fault.contains(cause), "{text}: {fault}");
    }
}

#[test]
fn an_impossible_setup_is_refused_with_its_cause() {
    let crowd: String = (1..=1001).map(|x| format!("b{x},9")).collect();
    for (fields, text, cause) in [
        ("", "a1,1b1,1", "the angel stands on (1, 1), which is blocked"),
        ("", "a1,1b1,1,1", "(1, 1, 1) must have 2 coordinates"),
        ("", "a1000001,0", "over 1000000 cells"),
        ("", "a1,1r0", "rounds_left is 0"),
        ("", "a1,1r201", "must be from 1 to 200"),
        ("", &format!("a0,0{crowd}"), "1001 blocks"),
        (r#""escape":5"#, "a0,-5", "already escaped"),
        (r#""power":1,"angel":"northbound""#, "a0,0b-1,1b0,1b1,1", "already trapped"),
    ] {
        let fault = start(fields, text).unwrap_err().to_string();
        assert!(fault.contains(cause), "{text}: {fault}");
    }
}

#[test]
fn play_goes_on_from_the_pieces_and_the_rounds_that_are_left() {
    let mut position = start(r#""power":1,"escape":9,"hits":3,"first":"angel""#, "a7,0b8,0r1").unwrap();
    assert_eq!(position.check(Cell::new(8, 0)), Err(IllegalMove::Blocked(Cell::new(8, 0))));
    position.play(Cell::new(8, 1)).unwrap();
    assert_eq!(position.outcome(), Some(Outcome::won(Side::Devil, Reason::Confined)));
    assert_eq!(position.start().to_setup(), setup("a7,0b8,0r1"));
}

#[test]
fn only_a_record_with_a_setup_has_the_new_format() {
    let mut game = played(seated(Rules::default()).with_setup(Some(setup("a30,0b31,0"))), &[(1, 1), (32, 0)]);
    game.resign(Side::Devil, at(9000)).unwrap();
    check_end(&game, Some(Side::Angel), Reason::Resigned);
    assert!(!game.summary().is_for_rating());
    let mut written = json!(game.record());
    assert_eq!((&written["format"], &written["setup"]), (&json!(2), &json!({"angel": [30, 0], "blocked": [[31, 0]]})));

    written["setup"]["blocked"] = json!([[32, 0]]);
    let fault = serde_json::from_value::<Record>(written).unwrap().replay().unwrap_err();
    assert_eq!(fault.to_string(), "ply 1 is illegal: (32, 0) is blocked");

    let plain = json!(played(seated(Rules::default()).with_setup(Some(setup("a0,0r200"))), &[]).record());
    assert_eq!((&plain["format"], plain.get("setup")), (&json!(1), None));
}

#[test]
fn a_challenge_with_a_setup_has_a_type_of_its_own() {
    for (setup, kind) in [(None, "challenge"), (Some(setup("a1,1")), "setup_challenge")] {
        let mut summary = waiting(Rules::default()).with_setup(setup);
        summary.players.angel = Some(player(Side::Angel));
        let challenge = Match::new(summary, &[]).unwrap().challenge().unwrap();
        assert_eq!(json!(Message::from(challenge))["type"], kind);
    }
}
