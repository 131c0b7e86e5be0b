//! The lines that a program reads, and those that it prints.

use std::time::Duration;

use angel_protocol::{Cell, Outcome, Position, Rules, Setup, Side};
use serde::Serialize;
use uuid::Uuid;

use crate::options::random_strategy;
use crate::typed;

const MAX_OPTIONS: u64 = 1000;

/// The line with which a program offers to stay alive between matches.
pub(super) const READY: &str = "ready";

/// A ply for a player to choose.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub(crate) id: Uuid,
    pub(crate) position: &'a Position,
    pub(crate) seed: u64,
    /// How long it may take.
    pub(crate) patience: Duration,
}

#[derive(Serialize)]
struct Question<'a> {
    #[serde(rename = "match")]
    id: Uuid,
    ply: u32,
    side: Side,
    angel: Cell,
    options: Vec<Cell>,
    new_plies: Vec<NewPly>,
    rules: &'a Rules,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<&'a Setup>,
    time_ms: u128,
    seed: u32,
}

#[derive(Serialize)]
struct Ending {
    #[serde(rename = "match")]
    id: Uuid,
    side: Side,
    outcome: Outcome,
    new_plies: Vec<NewPly>,
}

#[derive(Serialize)]
struct NewPly {
    side: Side,
    at: Cell,
}

/// The line that asks for a ply, for a program that has been told of `told` plies.
pub(super) fn question(Turn { id, position, seed, patience }: Turn, told: u32) -> String {
    let question = Question {
        id,
        ply: position.ply(),
        side: position.rules().side_of(position.ply()),
        angel: position.angel(),
        options: options(position),
        new_plies: new_plies(position, told),
        rules: position.rules(),
        setup: position.setup(),
        time_ms: patience.as_millis(),
        // Every language can hold 32 bits.
        seed: seed as u32,
    };
    serde_json::to_string(&question).expect("a question is JSON")
}

/// The line that tells a program how its match ended.
pub(super) fn ending(id: Uuid, side: Side, position: &Position, outcome: Outcome, told: u32) -> String {
    let ending = Ending { id, side, outcome, new_plies: new_plies(position, told) };
    serde_json::to_string(&ending).expect("an ending is JSON")
}

fn new_plies(position: &Position, told: u32) -> Vec<NewPly> {
    let new_ply = |ply| NewPly { side: position.rules().side_of(ply), at: position.moves()[ply as usize] };
    (told..position.ply()).map(new_ply).collect()
}

/// Some legal cells, and never none: the angel's moves, or those of them that the devil may hit.
fn options(position: &Position) -> Vec<Cell> {
    let reach = position.reach();
    let mut options: Vec<_> = if reach.size() <= MAX_OPTIONS {
        reach.cells().collect()
    } else {
        (0..MAX_OPTIONS).map(|nth| reach.scattered(0, nth)).collect()
    };
    options.retain(|&cell| position.check_for(Side::Angel, cell).is_ok() && position.check(cell).is_ok());
    if options.is_empty() {
        let rules = position.rules();
        let side = rules.side_of(position.ply());
        options.push(random_strategy(side, rules, 0).choose(position));
    }
    options
}

/// Reads a cell as a person would type it, or as a language would print a list of whole numbers.
pub(super) fn answer(text: &str) -> Option<Cell> {
    if let Ok(at) = typed::cell(text) {
        return Some(at);
    }
    let is_punctuation = |c: char| c.is_whitespace() || "()[]{},:'\"".contains(c);
    let is_wrapping = |word: &str| matches!(word, "" | "array" | "tensor" | "at") || word.starts_with("np.");
    let words = text.split(is_punctuation).filter(|word| !is_wrapping(word));
    match words.map(whole_number).collect::<Option<Vec<_>>>()?[..] {
        [x, y] => Some(Cell::new(x, y)),
        [x, y, z] => Some(Cell::in_space(x, y, z)),
        _ => None,
    }
}

fn whole_number(word: &str) -> Option<i32> {
    let number: f64 = word.parse().ok()?;
    let whole = number as i32;
    (f64::from(whole) == number).then_some(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_read_as_languages_print_it() {
        for text in [
            "-1 2",
            "[-1.0, 2.0]",
            "[-1.  2.]",
            "-1e0 2.000000",
            "(np.int64(-1), np.float64(2.0))",
            "array([-1,  2])",
            "tensor([-1.,  2.])",
            "['-1', '2']",
            "{-1, 2}",
            r#"{"at": [-1, 2]}"#,
        ] {
            assert_eq!(answer(text), Some(Cell::new(-1, 2)), "{text}");
        }
        for text in ["[0.5, 1]", "[NaN, 1]", "inf 1", "1e10 1", "depth 3 4", "None", "[1]", "[[0,1],[1,1]]"] {
            assert_eq!(answer(text), None, "{text}");
        }
    }
}
