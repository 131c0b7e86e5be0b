//! Records and logs that were not written by a match.

use angel_protocol::*;
use serde_json::{Value, json};

use crate::{at, begun, played, rules, seated};

/// Replays a match's record with some fields replaced.
fn replay_with(game: &Match, changes: Value) -> Result<Match, BadRecord> {
    let mut record = json!(game.record());
    record.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value::<Record>(record).unwrap().replay()
}

fn ended(winner: Option<&str>, reason: &str) -> Value {
    json!({"status": "ended", "outcome": {"winner": winner, "reason": reason}})
}

#[test]
fn an_ending_that_the_moves_do_not_allow_is_refused() {
    let claim = |winner, reason| replay_with(&begun(), ended(winner, reason)).map(drop).map_err(|why| why.to_string());
    assert_eq!(claim(Some("angel"), "timeout"), Ok(()));
    for (winner, reason) in [
        (Some("devil"), "timeout"),
        (Some("devil"), "trapped"),
        (Some("angel"), "survived"),
        (Some("angel"), "forfeit"),
        (Some("angel"), "adjudicated"),
        (None, "resigned"),
        (None, "aborted"),
    ] {
        assert!(claim(winner, reason).unwrap_err().starts_with("at ply 2, the moves do not lead to the outcome"));
    }
    assert!(claim(None, "drawn").unwrap_err().contains("needs a newer version"));
}

#[test]
fn a_record_that_contradicts_itself_is_refused_with_the_cause() {
    let survived = played(seated(rules(r#""rounds":1"#)), &[(1, 1), (0, 2)]);
    let pause = |ply| json!([{"ply": ply, "elapsed_ms": 0, "action": "pause", "time_ms": {"angel": 1, "devil": 1}}]);
    for (changes, cause) in [
        (ended(Some("devil"), "resigned"), "at ply 2, the angel wins (survived), but the outcome says: the devil wins"),
        (json!({"outcome": null}), "but no outcome is recorded"),
        (json!({"status": "playing"}), "the match is ended, but the record says playing"),
        (json!({"format": 3}), "format 3 needs a newer version of Angel"),
        (json!({"moves": [[1, 1]]}), "1 moves but 2 times"),
        (json!({"plies": 3}), "2 moves but says that it has 3"),
        (json!({"given": 3}), "2 moves but says that 3 were given"),
        (json!({"players": {"angel": null, "devil": null}}), "at ply 0, the match starts with an empty seat"),
        (json!({"interventions": pause(1)}), "at ply 1, a ply is made during a pause"),
        (json!({"interventions": pause(9)}), "the host's action is out of order"),
    ] {
        let refusal = replay_with(&survived, changes).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn another_programs_record_needs_only_the_basic_fields() {
    for moves in [json!([]), json!([[1, 1], [0, 2]])] {
        let record = json!({
            "format": 1, "match": "00000000-0000-0000-0000-000000000001", "status": "ended", "rules": {},
            "clock": {"per_move_ms": 500}, "players": begun().summary().players, "moves": moves, "by": "hand",
            "outcome": {"winner": "angel", "reason": "resigned"}, "created_at": "2027-01-15T09:00:00+01:00",
        });
        let game = serde_json::from_value::<Record>(record).unwrap().replay().unwrap();
        assert_eq!((json!(game.position().moves()), game.summary().created_at), (moves, at(0)));
        assert_eq!(game.summary().preset.as_deref(), Some("classic"));
    }
}

#[test]
fn a_log_with_an_event_lost_or_doubled_is_refused() {
    let mut game = begun();
    game.resign(Side::Angel, at(3000)).unwrap();
    let log = game.events();
    let replays = |events: &[&[Event]]| Match::replay(game.summary().clone(), events.concat()).is_ok();
    assert!(replays(&[log]));
    assert!((0..log.len()).all(|doubled| !replays(&[&log[..=doubled], &log[doubled..]])));
    assert!((0..2).all(|lost| !replays(&[&log[..lost], &log[lost + 1..]])));
}
