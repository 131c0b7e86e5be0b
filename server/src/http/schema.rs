//! The JSON Schema of the socket's messages, and the opening of the lists that later versions will add to.

use angel_protocol::{Record, message, request};
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// The lists that grow, besides those whose type has a variant called `unknown`.
const ALSO_GROWING: [&str; 3] = ["ServerMessage", "AngelKind", "DevilKind"];
const ADDED_LATER: &str = "Anything that a later version adds.";

pub(super) fn of_messages() -> Value {
    let mut schemas = SchemaSettings::draft2020_12().into_generator();
    let kinds = [
        schemas.subschema_for::<request::Envelope>(),
        schemas.subschema_for::<message::Envelope>(),
        schemas.subschema_for::<Record>(),
    ];
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Angel's socket messages and its record",
        "anyOf": kinds,
        "$defs": definitions(&mut schemas),
    })
}

/// A client that validates against these goes on working with a later server.
pub(super) fn definitions(schemas: &mut SchemaGenerator) -> Map<String, Value> {
    let mut definitions = schemas.take_definitions(true);
    for (name, definition) in &mut definitions {
        let Some(variants) = definition.get_mut("oneOf").and_then(Value::as_array_mut) else { continue };
        let had_unknown = variants.extract_if(.., |variant| *word_of(variant) == "unknown").count() > 0;
        if had_unknown || ALSO_GROWING.contains(&name.as_str()) {
            variants.push(any_other(variants));
        }
    }
    definitions
}

/// The field that tells the variants apart, if they are objects with one.
fn tag_of(variant: &Value) -> Option<&'static str> {
    ["type", "action"].into_iter().find(|&tag| variant["properties"][tag]["const"].is_string())
}

fn word_of(variant: &Value) -> &Value {
    match tag_of(variant) {
        Some(tag) => &variant["properties"][tag]["const"],
        None => &variant["const"],
    }
}

/// A variant for whatever is none of the known ones. A known one with wrong fields still fits nothing.
fn any_other(known: &[Value]) -> Value {
    let words: Vec<&Value> = known.iter().map(word_of).filter(|word| word.is_string()).collect();
    let other_word = json!({ "description": ADDED_LATER, "type": "string", "not": { "enum": words } });
    if let Some(tag) = known.iter().find_map(tag_of) {
        return json!({ "type": "object", "properties": { tag: other_word }, "required": [tag] });
    }
    // A variant with data is an object whose one field is named after it.
    let names: Vec<&Value> = known.iter().map(|variant| &variant["required"][0]).filter(|it| it.is_string()).collect();
    if names.is_empty() {
        return other_word;
    }
    json!({ "anyOf": [other_word, { "type": "object", "propertyNames": { "not": { "enum": names } } }] })
}
