//! A position that is placed on the board, and not played to.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Cell, Code, Refusal, Rules};

/// Where a game starts, in place of the empty board. The rules say who moves first, and
/// [`Position::set_up`](crate::Position::set_up) whether it can be played under them. A clone is cheap.
///
/// Its text is `a` and the angel's cell, `b` and a cell for each block, and perhaps `r` and the rounds left.
///
/// ```
/// use angel_protocol::{Cell, Position, Setup};
///
/// let setup: Setup = "a3,0b4,0b4,-1r5".parse()?;
/// assert_eq!(setup, Setup::new(Cell::new(3, 0), [Cell::new(4, 0), Cell::new(4, -1)]).with_rounds_left(5));
/// let position = Position::set_up("king".parse()?, Some(&setup))?;
/// assert!(position.is_blocked(Cell::new(4, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setup(Arc<Pieces>);

/// The pieces of a set-up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "SetupSpec")]
struct Pieces {
    /// Where the angel starts.
    angel: Cell,
    /// The cells that are blocked from the start; at most 1,000.
    #[serde(default)]
    blocked: Vec<Cell>,
    /// The moves that the angel has, if they are fewer than the rules' rounds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rounds_left: Option<u32>,
}

/// Why a set-up was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadSetup(pub(crate) String);

impl From<BadSetup> for Refusal {
    fn from(fault: BadSetup) -> Refusal {
        Code::BadRules.because(format!("setup: {fault}"))
    }
}

impl Setup {
    /// The most blocks, so that a list of matches stays small.
    pub const MAX_BLOCKS: usize = 1000;
    /// The largest coordinate, so that no flight from there leaves the board.
    pub const LIMIT: u32 = 1_000_000;

    /// The order of the blocks makes no difference, nor does naming one twice.
    pub fn new(angel: Cell, blocked: impl IntoIterator<Item = Cell>) -> Setup {
        Setup::from(Pieces { angel, blocked: blocked.into_iter().collect(), rounds_left: None })
    }

    /// The same, with only so many of the rules' rounds left.
    pub fn with_rounds_left(mut self, rounds: u32) -> Setup {
        Arc::make_mut(&mut self.0).rounds_left = Some(rounds);
        self
    }

    /// Where the angel starts.
    pub fn angel(&self) -> Cell {
        self.0.angel
    }

    /// The blocked cells, in order.
    pub fn blocked(&self) -> &[Cell] {
        &self.0.blocked
    }

    /// The moves that the angel has, unless the rules are left to say.
    pub fn rounds_left(&self) -> Option<u32> {
        self.0.rounds_left
    }

    /// Whether it is just how the rules start anyway.
    pub(crate) fn changes_nothing(&self, rules: &Rules) -> bool {
        let has_all_rounds = self.rounds_left().is_none_or(|rounds| rounds == rules.rounds);
        self.angel() == rules.origin() && self.blocked().is_empty() && has_all_rounds
    }

    /// Checks all but whether the angel has a move, which takes a board.
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), BadSetup> {
        let (angel, blocked) = (self.angel(), self.blocked());
        if blocked.len() > Setup::MAX_BLOCKS {
            let most = Setup::MAX_BLOCKS;
            return Err(BadSetup(format!("it has {} blocks, and at most {most} are allowed", blocked.len())));
        }
        for cell in blocked.iter().chain([&angel]) {
            if cell.z.is_some() != (rules.dimensions == 3) {
                return Err(BadSetup(format!("{cell} must have {} coordinates under these rules", rules.dimensions)));
            }
            if cell.radius() > Setup::LIMIT {
                return Err(BadSetup(format!("{cell} is over {} cells from the origin", Setup::LIMIT)));
            }
        }
        if blocked.contains(&angel) {
            return Err(BadSetup(format!("the angel stands on {angel}, which is blocked")));
        }
        if let Some(escape) = rules.escape.filter(|&escape| angel.radius() >= escape) {
            return Err(BadSetup(format!("the angel on {angel} has already escaped: the distance is {escape}")));
        }
        if let Some(rounds) = self.rounds_left().filter(|rounds| !(1..=rules.rounds).contains(rounds)) {
            return Err(BadSetup(format!("rounds_left is {rounds}, but must be from 1 to {}", rules.rounds)));
        }
        Ok(())
    }
}

impl From<Pieces> for Setup {
    fn from(mut pieces: Pieces) -> Setup {
        pieces.blocked.sort_unstable();
        pieces.blocked.dedup();
        Setup(Arc::new(pieces))
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_cell(f, 'a', self.angel())?;
        for &cell in self.blocked() {
            write_cell(f, 'b', cell)?;
        }
        match self.rounds_left() {
            Some(rounds) => write!(f, "r{rounds}"),
            None => Ok(()),
        }
    }
}

fn write_cell(f: &mut fmt::Formatter<'_>, letter: char, cell: Cell) -> fmt::Result {
    write!(f, "{letter}{},{}", cell.x, cell.y)?;
    match cell.z {
        Some(z) => write!(f, ",{z}"),
        None => Ok(()),
    }
}

/// Reads the short text, which may have spaces and capitals, or a JSON object.
impl FromStr for Setup {
    type Err = BadSetup;

    fn from_str(text: &str) -> Result<Setup, BadSetup> {
        let mut rest = text.trim_start_matches('\u{feff}').trim();
        if rest.starts_with('{') {
            return serde_json::from_str(rest).map_err(|error| BadSetup(error.to_string()));
        }
        let (mut angel, mut blocked, mut rounds_left) = (None, Vec::new(), None);
        while let Some(letter) = rest.chars().next() {
            let after = &rest[letter.len_utf8()..];
            let (numbers, next) = after.split_at(after.find(char::is_alphabetic).unwrap_or(after.len()));
            let unreadable = || misread(&format!("{:?} cannot be read", format!("{letter}{:.30}", numbers.trim())));
            match letter.to_ascii_lowercase() {
                'a' if angel.is_some() => return Err(misread("it has two angels")),
                'a' => angel = Some(read_cell(numbers).ok_or_else(unreadable)?),
                'b' => blocked.push(read_cell(numbers).ok_or_else(unreadable)?),
                'r' if rounds_left.is_some() => return Err(misread("it gives the rounds twice")),
                'r' => rounds_left = Some(numbers.trim().parse().map_err(|_| unreadable())?),
                _ => return Err(unreadable()),
            }
            rest = next;
        }
        let angel = angel.ok_or_else(|| misread("it has no angel"))?;
        Ok(Setup::from(Pieces { angel, blocked, rounds_left }))
    }
}

fn read_cell(text: &str) -> Option<Cell> {
    let numbers: Option<Vec<i32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers?[..] {
        [x, y] => Some(Cell::new(x, y)),
        [x, y, z] => Some(Cell::in_space(x, y, z)),
        _ => None,
    }
}

fn misread(fault: &str) -> BadSetup {
    BadSetup(format!("{fault}; a set-up is written like a3,0b4,0b4,1r5: the angel, each block, and the rounds left"))
}

impl Serialize for Setup {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Setup {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Setup, D::Error> {
        deserializer.deserialize_any(SetupVisitor)
    }
}

struct SetupVisitor;

impl<'de> Visitor<'de> for SetupVisitor {
    type Value = Setup;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a set-up, such as {"angel":[3,0],"blocked":[[4,0]]} or "a3,0b4,0""#)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Setup, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Setup, A::Error> {
        Pieces::deserialize(MapAccessDeserializer::new(map)).map(Setup::from)
    }
}

impl JsonSchema for Setup {
    fn schema_name() -> Cow<'static, str> {
        "Setup".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A client sends the object, or its short text such as a3,0b4,0. The server sends the object.",
            "anyOf": [generator.subschema_for::<Pieces>(), { "type": "string" }],
        })
    }
}
