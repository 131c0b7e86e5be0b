//! `--set`: rules with some fields changed, and every combination of several values.

use angel_protocol::Rules;
use anyhow::{Context, Result, ensure};
use serde_json::Value;

const MAX_VARIANTS: usize = 1000;

/// `FIELD=VALUE,VALUE,…`, where a value may be a range such as `5..9`.
#[derive(Clone)]
pub(super) struct Change {
    field: String,
    values: Vec<Value>,
}

/// One point of the grid.
pub(super) struct Variant {
    pub(super) rules: Rules,
    /// Its changes, such as `power=1 rounds=30`.
    pub(super) label: String,
}

impl Change {
    pub(super) fn parse(text: &str) -> Result<Change, String> {
        let (field, list) = text.split_once('=').ok_or("write a field and its values, such as power=1,2")?;
        let field = field.trim().to_owned();
        let fields = fields(&Rules::default());
        if !fields.contains_key(&field) {
            let names: Vec<_> = fields.keys().map(String::as_str).collect();
            return Err(format!("the rules have no field {field:?}; they have {}", names.join(", ")));
        }
        let mut values = Vec::new();
        for item in items(list) {
            match range(item) {
                Some((low, high)) if low > high => return Err(format!("the range {item} is empty")),
                // One too many is enough for the grid to be refused.
                Some((low, high)) => values.extend((low..=high).take(MAX_VARIANTS + 1).map(Value::from)),
                None if item.is_empty() => return Err("a value is missing".into()),
                None => values.push(serde_json::from_str(item).unwrap_or_else(|_| item.into())),
            }
        }
        Ok(Change { field, values })
    }
}

/// Splits at the commas that are outside brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c: char| {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(separates).map(str::trim)
}

fn range(item: &str) -> Option<(u32, u32)> {
    let (low, high) = item.split_once("..")?;
    Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
}

fn fields(rules: &Rules) -> serde_json::Map<String, Value> {
    serde_json::to_value(rules).and_then(serde_json::from_value).expect("rules are a JSON object")
}

/// Every combination, with the last change varying fastest. With no changes, it is the rules themselves.
pub(super) fn variants(base: &Rules, changes: &[Change]) -> Result<Vec<Variant>> {
    let mut grid = vec![(fields(base), String::new())];
    for (place, Change { field, values }) in changes.iter().enumerate() {
        ensure!(changes[..place].iter().all(|earlier| earlier.field != *field), "--set gives {field} twice");
        ensure!(grid.len() * values.len() <= MAX_VARIANTS, "a grid has at most {MAX_VARIANTS} sets of rules");
        let mut wider = Vec::new();
        for (fields, label) in &grid {
            for value in values {
                let mut fields = fields.clone();
                fields.insert(field.clone(), value.clone());
                let shown = value.as_str().map_or_else(|| value.to_string(), String::from);
                wider.push((fields, format!("{label} {field}={shown}").trim().to_owned()));
            }
        }
        grid = wider;
    }
    let checked = |(fields, label): (serde_json::Map<_, _>, String)| {
        let rules = serde_json::from_value(fields.into()).with_context(|| format!("with {label}"))?;
        Ok(Variant { rules, label })
    };
    grid.into_iter().map(checked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(changes: &[&str]) -> Result<Vec<String>, String> {
        let changes = changes.iter().map(|text| Change::parse(text)).collect::<Result<Vec<_>, _>>()?;
        let variants = variants(&Rules::default(), &changes).map_err(|error| format!("{error:#}"))?;
        Ok(variants.into_iter().map(|variant| variant.label).collect())
    }

    #[test]
    fn values_are_json_words_or_ranges() {
        assert_eq!(labels(&["power=[1,2], 3..4"]).unwrap(), ["power=[1,2]", "power=3", "power=4"]);
        let grid = labels(&["first=angel", "escape=null,9"]).unwrap();
        assert_eq!(grid, ["first=angel escape=null", "first=angel escape=9"]);
    }

    #[test]
    fn a_bad_grid_is_refused_with_its_cause() {
        for (changes, cause) in [
            (&["powr=1"][..], "no field \"powr\""),
            (&["power"], "such as power=1,2"),
            (&["power=1,"], "missing"),
            (&["power=3..1"], "is empty"),
            (&["power=1", "power=2"], "twice"),
            (&["rounds=1..4000000000"], "at most 1000"),
            (&["power=1,0"], "with power=0: power is 0"),
        ] {
            let error = labels(changes).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
