//! The server's strict reading of a request. The type is read first and its fields second, because
//! serde's tagged enums would lose the name of the field that is at fault.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::de::{DeserializeOwned, Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Number;
use serde_path_to_error::{Path, Segment};

use super::{Request, RequestId, Resignation};
use crate::{Cell, Code, Refusal};

const MAX_ID_BYTES: usize = 128;
/// A shorter key could be guessed, or be drawn twice.
const KEY_BYTES: RangeInclusive<usize> = 16..=128;

#[derive(Deserialize)]
struct Head<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<Kind<'a>>,
    id: Option<RequestId>,
}

/// Even a request with a wrong `type` has an id to answer with.
#[derive(Deserialize)]
#[serde(untagged)]
enum Kind<'a> {
    Name(#[serde(borrow)] Cow<'a, str>),
    Other(IgnoredAny),
}

/// Reads one text message. Its id, if that much could be read, comes back with a refusal too.
pub fn decode(text: &str) -> (Option<RequestId>, Result<Request, Refusal>) {
    let bad = |why: &str| Err(Code::BadMessage.because(why));
    if !text.trim_start().starts_with('{') {
        return (None, bad(r#"a message is one JSON object, such as {"type":"ping"}"#));
    }
    match parse::<Head>(text) {
        Err(refusal) => (None, Err(refusal)),
        Ok(Head { id: Some(RequestId::Text(id)), .. }) if id.len() > MAX_ID_BYTES => {
            (None, bad("an id is at most 128 bytes long"))
        }
        Ok(Head { kind: Some(Kind::Name(kind)), id }) => (id, body(&kind, text)),
        Ok(Head { id, .. }) => (id, bad("a message needs a type, which is a string")),
    }
}

fn body(kind: &str, text: &str) -> Result<Request, Refusal> {
    fn read<T: DeserializeOwned>(text: &str, variant: fn(T) -> Request) -> Result<Request, Refusal> {
        parse(text).map(variant)
    }
    match kind {
        "move" => read(text, Request::Move),
        "hello" => read(text, Request::Hello),
        "create" => read(text, Request::Create),
        "seek" => read(text, Request::Seek),
        "join" => read(text, Request::Join),
        "resign" => read(text, |Resignation { id, failure }| Request::resign(id, failure)),
        "abort" => read(text, Request::Abort),
        "watch" => read(text, Request::Watch),
        "unwatch" => read(text, Request::Unwatch),
        "rename" => read(text, Request::Rename),
        "rematch" => read(text, Request::Rematch),
        "say" => read(text, Request::Say),
        "lobby" => Ok(Request::Lobby),
        "ping" => Ok(Request::Ping),
        _ => Err(Code::BadMessage.because(format!("no message has the type \"{:.40}\"", kind))),
    }
}

/// Reads a request's JSON. A refusal names the field at fault, and is `bad_rules` inside `rules`, `clock`
/// or `setup`.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Refusal> {
    serde_json::from_str(text).map_err(|error| explain::<T>(text, &error))
}

fn explain<'a, T: Deserialize<'a>>(text: &'a str, error: &serde_json::Error) -> Refusal {
    let fault = error.to_string();
    if let Some(path) = path_to_fault::<T>(text)
        && let Some(Segment::Map { key }) = path.iter().next()
    {
        let code = if matches!(key.as_str(), "rules" | "clock" | "setup") { Code::BadRules } else { Code::BadMessage };
        let place = format!(" at line {} column {}", error.line(), error.column());
        let fault = fault.replace(&place, "").replace("expected value", "expected a name in quotes");
        return code.because(format!("{:.80}: {fault:.600}", path.to_string()));
    }
    Code::BadMessage.because(format!("{fault:.600}"))
}

/// Where a text that is JSON fails to be a `T`. Tracking the path costs time, so only a faulty request is read for it.
fn path_to_fault<'a, T: Deserialize<'a>>(text: &'a str) -> Option<Path> {
    // The first error cannot tell, since serde_json also calls some wrong values bad syntax.
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let tracked = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
    tracked.err().map(|error| error.path().clone())
}

/// The key that makes a request safe to repeat.
pub(super) fn repeat_key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let key = Option::<String>::deserialize(deserializer)?;
    if key.as_ref().is_some_and(|key| !KEY_BYTES.contains(&key.len())) {
        return Err(D::Error::custom("a key is 16 to 128 random bytes of text, such as a UUID"));
    }
    Ok(key)
}

/// Any list of whole numbers is a well-formed `at`. One that names no cell becomes a cell beyond the
/// board, so that the referee refuses it in its turn, as `off_board`.
pub(super) fn any_coordinates<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Cell, D::Error> {
    let coordinate = |number: &Number| match number.as_i64().map(i32::try_from) {
        Some(Ok(coordinate)) => Ok(coordinate),
        _ if number.as_f64().is_some_and(|number| number.abs() > f64::from(Cell::LIMIT)) => Ok(i32::MAX),
        _ => Err(D::Error::custom(format!("coordinates are whole numbers, with no decimal point, unlike {number}"))),
    };
    Ok(match &Vec::<Number>::deserialize(deserializer)?[..] {
        [x, y] => Cell::new(coordinate(x)?, coordinate(y)?),
        [x, y, z] => Cell::in_space(coordinate(x)?, coordinate(y)?, coordinate(z)?),
        _ => Cell::new(i32::MAX, i32::MAX),
    })
}
