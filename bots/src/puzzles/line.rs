//! A puzzle as a line: `ID PRESET ROUNDS RATING WINNING PLIES`, and for a lesson ` | TITLE | TEXT`.
//!
//! A cell is two characters, for x and y: `0` is 0, `a` to `z` are 1 to 26, and `A` to `Z` are -1 to -26.

use std::fmt;
use std::str::FromStr;

use angel_protocol::{Cell, Position, Preset};

use super::{Lesson, Puzzle, with_rounds};

/// The largest coordinate that a line can hold.
pub(super) const LIMIT: i32 = 26;
const COORDINATES: &[u8] = b"ZYXWVUTSRQPONMLKJIHGFEDCBA0abcdefghijklmnopqrstuvwxyz";

/// Why a line is not a puzzle, or a puzzle is not sound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadPuzzle(pub(super) String);

impl fmt::Display for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Puzzle { id, preset, rules, moves, winning, rating, lesson } = self;
        write!(f, "{id} {preset} {} {rating} {} {}", rules.rounds, write_cells(winning), write_cells(moves))?;
        match lesson {
            Some(Lesson { title, text }) => write!(f, " | {title} | {text}"),
            None => Ok(()),
        }
    }
}

impl FromStr for Puzzle {
    type Err = BadPuzzle;

    fn from_str(line: &str) -> Result<Puzzle, BadPuzzle> {
        parse(line).map_err(BadPuzzle)
    }
}

fn parse(line: &str) -> Result<Puzzle, String> {
    let (fields, lesson) = match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
        [fields] => (fields, None),
        [fields, title, text] => (fields, Some(Lesson { title: title.into(), text: text.into() })),
        _ => return Err("a lesson ends with | TITLE | TEXT".into()),
    };
    let [id, preset, rounds, rating, winning, moves] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err("a puzzle has six fields: ID PRESET ROUNDS RATING WINNING PLIES".into());
    };
    let number = |text: &str| text.parse::<u32>().map_err(|_| format!("{text:?} is not a whole number"));
    let preset = Preset::named(preset).ok_or_else(|| format!("no preset is called {preset:?}"))?;
    let rules = with_rounds(&preset.rules, number(rounds)?)
        .ok_or_else(|| format!("{} cannot be played with {rounds} rounds", preset.name))?;
    let moves = read_cells(moves)?;
    if Position::after(rules, &moves).map_err(|why| why.to_string())?.outcome().is_some() {
        return Err("the plies end the game".into());
    }
    let (winning, rating) = (read_cells(winning)?, number(rating)?);
    Ok(Puzzle { id: id.into(), preset: preset.name.clone(), rules, moves, winning, rating, lesson })
}

fn write_cells(cells: &[Cell]) -> String {
    let coordinates = cells.iter().flat_map(|cell| [cell.x, cell.y]);
    coordinates.map(|coordinate| char::from(COORDINATES[(coordinate + LIMIT) as usize])).collect()
}

fn read_cells(text: &str) -> Result<Vec<Cell>, String> {
    let coordinate = |letter: &u8| Some(COORDINATES.iter().position(|known| known == letter)? as i32 - LIMIT);
    let cell = |pair: &[u8]| Some(Cell::new(coordinate(&pair[0])?, coordinate(pair.get(1)?)?));
    let cells: Option<Vec<Cell>> = text.as_bytes().chunks(2).map(cell).collect();
    cells.ok_or_else(|| format!("{text:?} is not a list of cells, of two letters each"))
}
