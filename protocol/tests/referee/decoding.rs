//! The server's reading of requests.

use angel_protocol::request::{Envelope, Request, decode};
use angel_protocol::*;
use serde_json::{Value, json};

use crate::{begun, code};

const ID: &str = "00000000-0000-0000-0000-000000000001";

/// Every request, as it is written.
pub(crate) fn requests() -> Vec<Value> {
    let rules = json!(Preset::named("three-planes").unwrap().rules);
    let mut requests = vec![
        json!({"type": "hello", "name": "天使", "bot": true, "id": "first"}),
        json!({"type": "hello", "token": "secret", "bot": false}),
        json!({"type": "create", "side": "angel", "private": true, "rules": rules, "opponent": {"house": "kloster"}}),
        json!({"type": "create", "side": "devil", "private": false, "opponent": {"player": "ada"}, "opening": [[1, 2]]}),
        json!({
            "type": "create", "side": "random", "private": false, "opening": {"match": ID, "ply": 4},
            "exhibition": {"angel": "a", "devil": "d", "pace_ms": 50}, "clock": {"per_move_ms": 500},
        }),
        json!({"type": "seek", "side": "devil", "rules": rules, "clock": {"initial_ms": 500, "increment_ms": 0}}),
        json!({"type": "move", "match": ID, "ply": 0, "at": [3, -4], "id": 7}),
        json!({"type": "move", "match": ID, "ply": 9, "at": [3, -4, 5]}),
        json!({"type": "rename", "name": "ada"}),
        json!({"type": "lobby"}),
        json!({"type": "ping", "id": -1.5}),
    ];
    requests.extend(["join", "resign", "abort", "watch", "unwatch"].map(|kind| json!({"type": kind, "match": ID})));
    requests
}

#[test]
fn every_request_is_read_as_it_is_written() {
    for written in requests() {
        let (id, request) = decode(&written.to_string());
        assert_eq!(json!(Envelope::new(request.unwrap(), id)), written);
    }
}

#[test]
fn fields_may_be_left_out_or_unknown_and_a_preset_stands_for_its_rules() {
    assert_eq!(decode(r#" {"x":[{}],"type":"create"} "#), (None, Ok(Request::Create(Default::default()))));
    let Ok(Request::Seek(seek)) = decode(r#"{"type":"seek","rules":"king"}"#).1 else { panic!("not a seek") };
    assert_eq!(seek.rules, "king".parse().ok());
}

#[test]
fn a_refusal_names_the_field_and_keeps_the_id() {
    for (fields, code, cause) in [
        (r#""type":7"#, Code::BadMessage, "a message needs a type"),
        (r#""type":"dance""#, Code::BadMessage, r#"no message has the type "dance""#),
        (r#""type":"join""#, Code::BadMessage, "missing field `match`"),
        (r#""type":"join","match":"7""#, Code::BadMessage, "match: "),
        (r#""type":"move","ply":-1"#, Code::BadMessage, "ply: "),
        (r#""type":"move","at":[1.0,2]"#, Code::BadMessage, "at: coordinates are whole numbers"),
        (r#""type":"create","side":"both""#, Code::BadMessage, "side: "),
        (r#""type":"create","opponent":"bob""#, Code::BadMessage, "opponent: an opponent is"),
        (r#""type":"create","rules":{"pwoer":1}"#, Code::BadRules, "unknown field `pwoer`"),
        (r#""type":"create","rules":{"blocks":"2"}"#, Code::BadRules, "rules.blocks: "),
        (r#""type":"create","rules":{"blocks":1e999}"#, Code::BadRules, "rules.blocks: "),
        (r#""type":"create","rules":{"first":1}"#, Code::BadRules, "rules.first: expected a name in quotes"),
        (r#""type":"create","rules":{"devil":null}"#, Code::BadRules, "rules.devil: "),
        (r#""type":"create","rules":{"devil":{"planes":1,"x":2}}"#, Code::BadRules, "rules.devil: "),
        (r#""type":"create","rules":[2]"#, Code::BadRules, "an object of rules, or a preset's name"),
        (r#""type":"seek","rules":"chess""#, Code::BadRules, "no preset is called"),
        (r#""type":"seek","clock":{"per_move_ms":1}"#, Code::BadRules, "clock: per_move_ms is 1"),
        (r#""type":"seek","clock":{"per_move_ms":500,"delay_ms":1}"#, Code::BadRules, "delay_ms"),
    ] {
        let (id, request) = decode(&format!(r#"{{{fields},"id":7}}"#));
        let refusal = request.unwrap_err();
        assert!(
            id == Some(7.into()) && refusal.code == code && refusal.message.contains(cause),
            "{fields}: {refusal:?}"
        );
    }
}

#[test]
fn what_is_not_one_json_object_is_a_bad_message() {
    let (deep, long) = (format!(r#"{{"type":{}"#, "[".repeat(60_000)), json!({"type": "ping", "id": "x".repeat(129)}));
    let cut = r#"{"type":"create","rules":{"power":"#;
    for text in
        ["", "ping", r#"["ping"]"#, r#"{"type":"ping"}{}"#, r#"{"type":"ping","id":[]}"#, cut, &deep, &long.to_string()]
    {
        let (id, request) = decode(text);
        assert_eq!((id, code(request)), (None, Code::BadMessage), "{text:.40}");
    }
}

#[test]
fn whole_numbers_that_name_no_cell_are_left_for_the_referee_to_refuse() {
    for at in ["[]", "[1]", "[1,2,3]", "[1,2,3,4]", "[0,-1000000001]", "[4294967297,1]", "[1,99999999999999999999999]"]
    {
        let text = format!(r#"{{"type":"move","match":"{ID}","ply":2,"at":{at}}}"#);
        let Ok(Request::Move(ply)) = decode(&text).1 else { panic!("{at} was not read") };
        assert_eq!(begun().position().check(ply.at), Err(IllegalMove::OffBoard(2)), "{at}");
    }
}
