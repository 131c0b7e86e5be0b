//! The sheets that only the host gets: tokens, standings with the roster's columns, and grades.

use angel_protocol::Player;
use angel_protocol::api::{Contest, Entrant, GradeSheet, ResultTable};
use angel_protocol::sheet::{self, append_rows, header, text};
use uuid::Uuid;

use super::directory::Directory;
use super::file::{OURS, find};
use super::key::is_among;
use super::table::{Row, Table};
use crate::store::{Person, RosterRow};

/// A row of the sheet of tokens.
pub(super) struct Handout {
    pub(super) person: Person,
    pub(super) player: Player,
    pub(super) token: Option<String>,
}

/// `home` is the link that lets anyone into the server.
pub(super) fn tokens(handouts: &[Handout], home: &str) -> String {
    let columns = columns(handouts.iter().map(|handout| &handout.person));
    let row = |Handout { person, player, token }: &Handout| {
        let link = token.as_ref().map(|token| format!("{home}#key={token}"));
        let ours =
            [player.name.clone(), player.id.to_string(), token.clone().unwrap_or_default(), link.unwrap_or_default()];
        [cells(Some(person), &columns), ours.into()].concat()
    };
    write(&[columns.clone(), OURS.map(String::from).into()].concat(), handouts.iter().map(row))
}

/// A contest's standings, with the roster's columns after its own.
pub(super) fn standings(contest: &Contest, roster: &[RosterRow]) -> Vec<u8> {
    let person = |entrant: &Entrant| Some(&roster[place_of(entrant.players.angel.id, roster)?].person);
    let columns = columns(contest.entrants.iter().filter_map(person));
    let public = String::from_utf8_lossy(&sheet::standings(contest)).into_owned();
    let taken: Vec<&str> = public.lines().take(1).flat_map(|line| line.split(',')).collect();
    let heading = |own: &String| if is_among(own, &taken) { format!("roster {own}") } else { own.clone() };
    let headings: Vec<String> = columns.iter().map(heading).collect();
    sheet::standings_with(contest, &headings, |entrant| cells(person(entrant), &columns))
}

/// A row for each person, with their row of each table. A result that is nobody's gets a row of its own at the end.
pub(super) fn grades(results: &[ResultTable], directory: &Directory) -> Result<GradeSheet, String> {
    let roster = &directory.rows;
    let columns = columns(roster.iter().map(|row| &row.person));
    let mut headings = [columns.clone(), vec!["player".into(), "player_id".into()]].concat();
    let start = |RosterRow { person, account, .. }: &RosterRow| {
        [cells(Some(person), &columns), vec![account.player.name.clone(), account.player.id.to_string()]].concat()
    };
    let mut rows: Vec<Vec<String>> = roster.iter().map(start).collect();
    let mut grades = GradeSheet::default();
    for ResultTable { title, csv, .. } in results {
        let table = read_results(csv.as_bytes()).map_err(|fault| format!("{title}: {fault}"))?;
        let [player_id, name, submission] = ["player_id", "name", "submission"].map(|heading| find(&table, &[heading]));
        let offset = headings.len();
        let shown: Vec<usize> = (0..table.headings.len()).filter(|&column| Some(column) != player_id).collect();
        headings.extend(shown.iter().map(|&column| format!("{title} {}", table.headings[column])));
        for Row { line, cells } in &table.rows {
            let name = name.map_or("", |column| &cells[column]);
            // A tournament's players are its own, and not this server's.
            let owners: Vec<usize> = match player_id.filter(|_| submission.is_none()) {
                Some(column) => cells[column].parse().ok().and_then(|id| place_of(id, roster)).into_iter().collect(),
                None => directory.find(name).into_iter().collect(),
            };
            let place = sole_owner(&owners, |place| rows[place].len() > offset).unwrap_or_else(|why| {
                grades.notes.push(format!("{title}, line {line}: {name:?} {why}"));
                rows.push(Vec::new());
                rows.len() - 1
            });
            rows[place].resize(offset, String::new());
            rows[place].extend(shown.iter().map(|&column| cells[column].clone()));
        }
    }
    grades.sheet = write(&headings, rows);
    Ok(grades)
}

fn sole_owner(owners: &[usize], has_result: impl Fn(usize) -> bool) -> Result<usize, &'static str> {
    match *owners {
        [] => Err("is nobody on the roster"),
        [place] if has_result(place) => Err("is someone who has a result in an earlier line"),
        [place] => Ok(place),
        _ => Err("could be several people"),
    }
}

fn read_results(csv: &[u8]) -> Result<Table, String> {
    let table = Table::read(csv, |cell| is_among(cell, &["player_id", "name"]))?;
    table.ok_or_else(|| "the table has no column \"player_id\" or \"name\"".into())
}

fn place_of(player: Uuid, roster: &[RosterRow]) -> Option<usize> {
    roster.iter().position(|row| row.account.player.id == player)
}

/// Every heading that any of these people has, in the order in which they first appear.
pub(super) fn columns<'a>(people: impl Iterator<Item = &'a Person>) -> Vec<String> {
    let mut columns = Vec::new();
    for (heading, _) in people.flat_map(|person| &person.cells) {
        if !columns.contains(heading) {
            columns.push(heading.clone());
        }
    }
    columns
}

fn cells(person: Option<&Person>, columns: &[String]) -> Vec<String> {
    columns.iter().map(|heading| person.map_or("", |person| cell(person, heading)).into()).collect()
}

pub(super) fn cell<'a>(person: &'a Person, heading: &str) -> &'a str {
    person.cells.iter().find(|(own, _)| own == heading).map_or("", |(_, value)| value)
}

/// Rows that are short are filled with blanks.
fn write(headings: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let harmless = |value: &String| {
        let is_negative_number = value.starts_with('-') && value.parse().is_ok_and(f64::is_finite);
        if is_negative_number { value.clone() } else { text(value) }
    };
    let headings: Vec<String> = headings.iter().map(harmless).collect();
    let row = |mut row: Vec<String>| {
        row.resize(headings.len(), String::new());
        row.iter().map(harmless).collect::<Vec<_>>()
    };
    let mut out = header(headings.iter().map(String::as_str));
    append_rows(&mut out, rows.into_iter().map(row));
    String::from_utf8(out).expect("every cell is text")
}
