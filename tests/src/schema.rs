//! Holds real traffic against `docs/reference/schema.json`.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex};

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::root;

/// How to bring `docs/reference` up to date.
pub const REGENERATE: &str = "UPDATE_REFERENCE=1 cargo test --workspace --test authors reference";

/// Some tests move hundreds of thousands of messages, so only this many of each shape are validated.
const SAMPLES: u32 = 3;

/// What a client sends.
pub static CLIENT_MESSAGE: LazyLock<Definition> = LazyLock::new(|| Definition::new("ClientMessage"));
/// What the server sends.
pub static SERVER_MESSAGE: LazyLock<Definition> = LazyLock::new(|| Definition::new("ServerMessage"));
/// A match written down.
pub static RECORD: LazyLock<Definition> = LazyLock::new(|| Definition::new("Record"));

/// One of the schema's definitions.
pub struct Definition {
    name: &'static str,
    schema: Value,
    validator: Validator,
    shapes: Mutex<HashMap<u64, u32>>,
}

impl Definition {
    fn new(name: &'static str) -> Definition {
        let text = std::fs::read_to_string(root().join("docs/reference/schema.json")).unwrap();
        let mut schema: Value = serde_json::from_str(&text).unwrap();
        let only = json!({ "$schema": schema["$schema"], "$defs": schema["$defs"], "$ref": format!("#/$defs/{name}") });
        let validator = jsonschema::options().should_validate_formats(true).build(&only).unwrap();
        Definition { name, schema: schema["$defs"][name].take(), validator, shapes: Mutex::default() }
    }

    /// Whether a value fits.
    pub fn allows(&self, value: &Value) -> bool {
        self.validator.is_valid(value)
    }

    /// Panics unless the value fits, if it is among the first of its shape.
    pub fn sample(&self, value: &Value) {
        let mut shape = DefaultHasher::new();
        outline(value, &mut shape);
        let seen = *self.shapes.lock().unwrap().entry(shape.finish()).and_modify(|seen| *seen += 1).or_insert(1);
        if seen <= SAMPLES
            && let Err(fault) = self.validator.validate(value)
        {
            panic!("not a {}: {fault}\nIf the types have changed, run: {REGENERATE}", self.name);
        }
    }

    /// Every `type` that a message may have.
    pub fn types(&self) -> BTreeSet<String> {
        let variants = self.schema["oneOf"].as_array().unwrap();
        variants.iter().filter_map(|variant| variant["properties"]["type"]["const"].as_str()).map(Into::into).collect()
    }
}

/// Hashes the names and kinds of a value's fields, and the words that choose a variant.
fn outline(value: &Value, shape: &mut DefaultHasher) {
    std::mem::discriminant(value).hash(shape);
    match value {
        Value::Array(items) => items.iter().take(1).for_each(|item| outline(item, shape)),
        Value::Object(fields) => {
            for (name, field) in fields {
                name.hash(shape);
                match name.as_str() {
                    "type" | "code" | "reason" | "status" => field.hash(shape),
                    _ => outline(field, shape),
                }
            }
        }
        _ => {}
    }
}
