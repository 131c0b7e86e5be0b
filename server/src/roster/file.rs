//! The people in an uploaded file, and which of its columns say who they are.

use std::collections::{HashMap, HashSet};

use super::key::{has_long_number, is_among, key};
use super::table::{Row, Table};
use crate::store::Person;

/// The columns that we add to the host's. They are never stored, so a sheet of tokens can be corrected and sent back.
pub(super) const OURS: [&str; 4] = ["player", "player_id", "token", "sign_in_link"];

const WHOLE_NAMES: &[&str] = &["name", "full name", "student name", "display name", "nom", "nombre", "nome", "naam"];
const GIVEN_NAMES: &[&str] = &["first name", "given name", "forename", "first", "vorname", "prénom", "voornaam"];
const FAMILY_NAMES: &[&str] = &["last name", "family name", "surname", "last", "nachname", "apellidos", "achternaam"];
/// These hold names only if no other column does.
const DOUBTFUL_NAMES: &[&str] = &["student", "pupil", "participant", "player"];
const IDS: &[&str] = &[
    "id",
    "id number",
    "student id",
    "student number",
    "student no",
    "candidate number",
    "matriculation number",
    "matrikelnummer",
    "user id",
    "username",
    "login",
    "email",
    "email address",
];

/// The columns that the host has named. Where there are none, the headings decide.
pub(crate) struct Columns {
    pub(crate) names: Vec<String>,
    pub(crate) ids: Vec<String>,
}

pub(super) struct File {
    pub(super) name_columns: Vec<String>,
    pub(super) id_columns: Vec<String>,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub(super) line: u64,
    pub(super) person: Person,
    /// What the person's player is to be called, if it is new.
    pub(super) player: Option<String>,
    /// The id or the name of a player who already is this person.
    pub(super) player_id: Option<String>,
}

impl File {
    pub(super) fn read(bytes: &[u8], chosen: &Columns) -> Result<File, String> {
        let named: Vec<&str> = chosen.names.iter().chain(&chosen.ids).map(String::as_str).collect();
        let known = [&named, WHOLE_NAMES, GIVEN_NAMES, FAMILY_NAMES, DOUBTFUL_NAMES, IDS].concat();
        let table = Table::read(bytes, |cell| is_among(cell, &known))?.ok_or_else(no_names)?;
        let names = if chosen.names.is_empty() { name_columns(&table)? } else { find_all(&table, &chosen.names)? };
        let ids = if chosen.ids.is_empty() { id_columns(&table, &names) } else { find_all(&table, &chosen.ids)? };
        if table.rows.is_empty() {
            return Err("the file has headings, but no people".into());
        }
        let headings = |columns: &[usize]| columns.iter().map(|&column| table.headings[column].clone()).collect();
        let file =
            File { name_columns: headings(&names), id_columns: headings(&ids), entries: entries(&table, &names, &ids) };
        file.check()?;
        Ok(file)
    }

    /// Everyone must have a name, and something that nobody else has.
    fn check(&self) -> Result<(), String> {
        let mut lines_by_id = HashMap::new();
        let mut lines_by_name = HashMap::new();
        let has_ids = self.entries.iter().any(|entry| !entry.person.ids.is_empty());
        for Entry { line, person, player_id, .. } in &self.entries {
            if key(&person.name).is_empty() {
                return Err(format!("line {line} has no name under {}", quoted(&self.name_columns)));
            }
            if person.name.contains(char::is_control) {
                return Err(format!("line {line} has a name with a control character in it"));
            }
            if has_ids && person.ids.is_empty() {
                let (name, columns) = (&person.name, quoted(&self.id_columns));
                return Err(format!(
                    "line {line}, {name:?}, has nothing under {columns}; fill it in or remove the line"
                ));
            }
            for id in &person.ids {
                if let Some(other) = lines_by_id.insert(key(id), line).filter(|&other| other != line) {
                    return Err(format!("lines {other} and {line} both have {id:?}, which should be one person's"));
                }
            }
            if let Some(other) = lines_by_name.insert((key(&person.name), player_id), line).filter(|_| !has_ids) {
                let fix = "remove one, or add a column \"id\" that tells them apart";
                return Err(format!("lines {other} and {line} are both {:?}; {fix}", person.name));
            }
        }
        Ok(())
    }
}

fn entries(table: &Table, names: &[usize], ids: &[usize]) -> Vec<Entry> {
    let own: Vec<usize> = (0..table.headings.len()).filter(|&column| !is_ours(table, column)).collect();
    let [player, player_id] = ["player", "player_id"].map(|heading| find(table, &[heading]));
    let entry = |Row { line, cells }: &Row| {
        let filled = |column: usize| Some(cells[column].clone()).filter(|cell| !cell.is_empty());
        let all_filled = |columns: &[usize]| columns.iter().copied().filter_map(filled).collect::<Vec<_>>();
        let person = Person {
            name: Vec::from_iter(all_filled(names).join(" ").split_whitespace()).join(" "),
            // A dash stands for none.
            ids: all_filled(ids).into_iter().filter(|id| !key(id).is_empty()).collect(),
            cells: own.iter().map(|&column| (table.headings[column].clone(), cells[column].clone())).collect(),
        };
        Entry { line: *line, person, player: player.and_then(filled), player_id: player_id.and_then(filled) }
    };
    table.rows.iter().map(entry).collect()
}

fn name_columns(table: &Table) -> Result<Vec<usize>, String> {
    match [GIVEN_NAMES, WHOLE_NAMES, FAMILY_NAMES].map(|known| find(table, known)) {
        [Some(given), _, Some(family)] => Ok(vec![given, family]),
        [None, None, None] => Ok(vec![find(table, DOUBTFUL_NAMES).ok_or_else(no_names)?]),
        // Beside one part of a name, "name" is the other.
        parts => Ok(parts.into_iter().flatten().collect()),
    }
}

/// Those with known headings, or else those in which everyone has an address or a long number of their own.
fn id_columns(table: &Table, names: &[usize]) -> Vec<usize> {
    let others = || (0..table.headings.len()).filter(|column| !names.contains(column) && !is_ours(table, *column));
    let known: Vec<usize> = others().filter(|&column| is_among(&table.headings[column], IDS)).collect();
    if !known.is_empty() {
        return known;
    }
    let holds_ids = |&column: &usize| {
        let mut seen = HashSet::new();
        table.values(column).all(|value| looks_like_id(value) && seen.insert(key(value)))
    };
    others().filter(holds_ids).collect()
}

fn looks_like_id(value: &str) -> bool {
    value.contains('@') || (has_long_number(value) && value.chars().all(char::is_alphanumeric))
}

fn is_ours(table: &Table, column: usize) -> bool {
    is_among(&table.headings[column], &OURS)
}

pub(super) fn find(table: &Table, known: &[&str]) -> Option<usize> {
    table.headings.iter().position(|heading| is_among(heading, known))
}

fn find_all(table: &Table, wanted: &[String]) -> Result<Vec<usize>, String> {
    let unknown = |heading| format!("no column is headed {heading:?}; there are {}", quoted(&table.headings));
    wanted.iter().map(|heading| find(table, &[heading]).ok_or_else(|| unknown(heading))).collect()
}

fn no_names() -> String {
    "no column of names was found; head one \"name\", or say which it is".into()
}

fn quoted(headings: &[String]) -> String {
    headings.iter().map(|heading| format!("{heading:?}")).collect::<Vec<_>>().join(", ")
}
