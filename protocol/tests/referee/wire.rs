//! The JSON that clients and stored data depend on. It may gain fields, and may not otherwise change.

use std::fmt::Debug;

use angel_protocol::message::{Envelope, Lobby, Message, Refused, Welcome};
use angel_protocol::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{at, begun, played, player, rules, seated, waiting};

const ID: &str = "00000000-0000-0000-0000-000000000001";

/// Checks both directions.
#[track_caller]
fn pin<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, expected: Value) {
    assert_eq!(json!(value), expected);
    assert_eq!(serde_json::from_str::<T>(&expected.to_string()).unwrap(), value);
}

fn ada() -> Value {
    json!({"id": "00000000-0000-0000-0000-00000000000a", "name": "ada", "bot": false})
}

fn players() -> Value {
    json!({"angel": ada(), "devil": {"id": "00000000-0000-0000-0000-00000000000d", "name": "house:random-devil", "bot": true}})
}

fn classic() -> Value {
    json!({
        "power": 2, "blocks": 1, "hits": 1, "first": "devil", "rounds": 200, "escape": null, "dimensions": 2,
        "angel": "free", "devil": "free",
    })
}

#[test]
fn rules_clocks_and_cells() {
    pin(Rules::default(), classic());
    pin(
        rules(
            r#""power":[1,2,3],"dimensions":3,"escape":5,"first":"angel","angel":"never_south","devil":{"planes":3}"#,
        ),
        json!({
            "power": [1, 2, 3], "blocks": 1, "hits": 1, "first": "angel", "rounds": 200, "escape": 5, "dimensions": 3,
            "angel": "never_south", "devil": {"planes": 3},
        }),
    );
    pin(Clock::default(), json!({"per_move_ms": 300000}));
    pin(Clock::with_increment(500, 0).unwrap(), json!({"initial_ms": 500, "increment_ms": 0}));
    pin((Cell::new(1, -2), Cell::in_space(1, 2, 0)), json!([[1, -2], [1, 2, 0]]));
    assert!(
        ["[]", "[1]", "[1,2,3,4]", "[1,2,null]", "[1,2.5]"]
            .iter()
            .all(|bad| serde_json::from_str::<Cell>(bad).is_err())
    );
}

#[test]
fn the_messages_of_a_match() {
    let (mut game, time_ms) = (begun(), json!({"angel": 10000, "devil": 9500}));
    pin(
        Message::State(game.state(Some(Side::Angel), 500).into()),
        json!({
            "type": "state", "match": ID, "status": "playing", "rules": classic(), "preset": "classic",
            "clock": {"per_move_ms": 10000}, "players": players(), "you": "angel", "moves": [[1, 1], [0, 2]], "ply": 2,
            "turn": "devil", "angel": [0, 2], "blocked": [[1, 1]], "cracked": [], "time_ms": time_ms, "outcome": null,
            "given": 0, "private": false, "paused": false,
        }),
    );
    pin(played(seated(rules(r#""hits":2"#)), &[(1, 2)]).state(None, 0).cracked, json!([{"at": [1, 2], "hits": 1}]));
    pin(
        Message::YourTurn(game.your_turn(500).unwrap()),
        json!({"type": "your_turn", "match": ID, "ply": 2, "side": "devil", "angel": [0, 2], "time_ms": time_ms}),
    );
    pin(
        Message::Moved(game.moved(0).unwrap()),
        json!({
            "type": "moved", "match": ID, "ply": 0, "side": "devil", "at": [1, 1], "turn": "angel",
            "time_ms": {"angel": 10000, "devil": 10000}, "outcome": null,
        }),
    );
    let mut last = played(seated(rules(r#""rounds":1"#)), &[(1, 1), (0, 2)]).moved(1).unwrap();
    last.repeat = true;
    pin(
        Envelope::new(Message::Moved(last), Some(7.into())),
        json!({
            "type": "moved", "match": ID, "ply": 1, "side": "angel", "at": [0, 2], "turn": null, "repeat": true, "re": 7,
            "time_ms": {"angel": 10000, "devil": 10000}, "outcome": {"winner": "angel", "reason": "survived"},
        }),
    );
    game.intervene(Action::Abort, 0, at(3000)).unwrap();
    pin(
        Message::Ended(game.ended().unwrap()),
        json!({"type": "ended", "match": ID, "outcome": {"winner": null, "reason": "aborted"}, "abort": {"cause": "host"}}),
    );
}

#[test]
fn the_other_messages() {
    let mut game = played(waiting(Rules::default()), &[]);
    game.seat(Side::Angel, player(Side::Angel), at(0));
    let id = game.summary().id;
    pin(
        Message::Challenge(game.challenge().unwrap()),
        json!({
            "type": "challenge", "match": ID, "from": ada(), "side": "devil", "rules": classic(),
            "clock": {"per_move_ms": 10000}, "given": 0, "preset": "classic",
        }),
    );
    pin(
        Message::Welcome(Welcome::new(player(Side::Angel), "secret".into(), vec![id])),
        json!({"type": "welcome", "protocol": 1, "player": ada(), "token": "secret", "matches": [ID]}),
    );
    pin(
        Message::Error(Refused::new(Code::WrongPly.because("why"), Some(id))),
        json!({"type": "error", "code": "wrong_ply", "message": "why", "match": ID}),
    );
    pin(Message::Lobby(Lobby::default()), json!({"type": "lobby", "open": [], "live": [], "recent": [], "bots": []}));
    pin(Message::Renamed(player(Side::Angel).into()), json!({"type": "renamed", "player": ada()}));
    pin([Message::Ok, Message::Pong], json!([{"type": "ok"}, {"type": "pong"}]));
}

#[test]
fn the_codes() {
    let names = "bad_message hello_first no_such_match not_a_player not_playing wrong_ply not_your_turn off_board \
        occupied out_of_reach blocked against_variant bad_rules bad_name name_taken bad_token no_such_player \
        no_such_bot seat_taken cannot_abort rate_limited limit_reached unavailable banned bad_join_code \
        no_such_contest wrong_stage no_such_route damaged wrong_password name_locked";
    for name in names.split(' ') {
        assert_eq!(serde_json::from_value::<Code>(json!(name)).unwrap().to_string(), name);
    }
}

#[test]
fn the_log_and_the_record() {
    let mut summary = seated(Rules::default());
    summary.contest = Some(Fixture::new(summary.id, 3, 2, 1));
    let mut game = played(summary, &[(1, 1)]);
    game.intervene(Action::AddTime { side: Side::Devil, ms: 5 }, 200, at(1200)).unwrap();
    game.resign(Side::Angel, at(1500)).unwrap();
    let outcome = json!({"winner": "devil", "reason": "resigned"});
    let added = json!({
        "ply": 1, "elapsed_ms": 1200, "action": "add_time", "side": "devil", "ms": 5,
        "time_ms": {"angel": 9800, "devil": 10005},
    });
    pin(
        game.events().to_vec(),
        json!([
            {"started": {"elapsed_ms": 0}},
            {"ply": [0, [1, 1], 1000, 1000, 10000, 10000]},
            {"host": added},
            {"ended": {"elapsed_ms": 1500, "outcome": outcome}},
        ]),
    );
    pin(
        game.record(),
        json!({
            "format": 1, "match": ID, "status": "ended", "rules": classic(), "preset": "classic",
            "clock": {"per_move_ms": 10000}, "players": players(), "outcome": outcome, "plies": 1, "given": 0,
            "created_at": "2027-01-15T08:00:00.000Z", "started_at": "2027-01-15T08:00:00.000Z",
            "ended_at": "2027-01-15T08:00:01.500Z", "private": false, "imported": false,
            "contest": {"id": ID, "round": 3, "pairing": 2, "leg": 1}, "moves": [[1, 1]],
            "times": [{"elapsed_ms": 1000, "spent_ms": 1000, "angel_ms": 10000, "devil_ms": 10000}],
            "interventions": [added],
        }),
    );
    pin(
        [Action::Pause, Action::Resume, Action::Abort, Action::Adjudicate { winner: Side::Angel }],
        json!([{"action": "pause"}, {"action": "resume"}, {"action": "abort"}, {"action": "adjudicate", "winner": "angel"}]),
    );
}

#[test]
fn a_client_reads_past_what_a_newer_server_added_except_in_the_rules() {
    let state = Message::State(begun().state(None, 0).into());
    let mut newer = json!(state);
    newer["weather"] = json!("fine");
    newer["clock"]["kind"] = json!("per move");
    newer["players"]["angel"]["rating"] = json!(1500);
    assert_eq!(serde_json::from_value::<Message>(newer.clone()).unwrap(), state);
    newer["rules"]["wind"] = json!(1);
    assert!(serde_json::from_value::<Message>(newer).unwrap_err().to_string().contains("newer version"));

    let unknown = json!([{"type": "chat", "text": "hi"}, "new", "new", "new"]);
    assert_eq!(
        serde_json::from_value(unknown).ok(),
        Some((Message::Unknown, Code::Unknown, Reason::Unknown, Status::Unknown))
    );
}
