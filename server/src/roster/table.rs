//! CSV as spreadsheets and people save it: in any encoding, with any separator, and under a title.

use std::cmp::Reverse;

use chardetng::EncodingDetector;
use csv::{ReaderBuilder, StringRecord};
use unicode_normalization::UnicodeNormalization;

/// A file of one column has no separator, so the one that no value holds comes first.
const SEPARATORS: [u8; 4] = *b"\t,;|";
/// How far down the headings may be.
const MAX_TITLE_ROWS: usize = 20;
const MAX_ROWS: usize = 2000;
const MAX_COLUMNS: usize = 100;
const MAX_CELL_CHARS: usize = 1000;
/// A line that is put after the last, and that a quote left open would swallow.
const END: &str = "\0";

pub(super) struct Table {
    /// None is blank, and no two are the same.
    pub(super) headings: Vec<String>,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    /// Counts from 1.
    pub(super) line: u64,
    /// One for each heading.
    pub(super) cells: Vec<String>,
}

impl Table {
    /// Reads a file whose row of headings is the one with the most that are known. With no such row, it gives `None`.
    pub(super) fn read(file: &[u8], is_known: impl Fn(&str) -> bool) -> Result<Option<Table>, String> {
        let text = decode(file)? + "\n" + END;
        let mut choices = Vec::new();
        for separator in SEPARATORS {
            for (index, row) in rows(&text, separator).take(MAX_TITLE_ROWS).enumerate() {
                let known = row.cells.iter().take(MAX_COLUMNS).filter(|cell| is_known(cell)).count();
                if known > 0 {
                    choices.push((Reverse((known, Reverse(index), row.cells.len())), separator, index));
                }
            }
        }
        let Some(&(_, separator, index)) = choices.iter().min_by_key(|(merit, ..)| merit) else { return Ok(None) };
        let mut rows = rows(&text, separator).skip(index);
        let headings = rows.next().expect("the headings were found");
        Table::under(headings, rows).map(Some)
    }

    fn under(headings: Row, rows: impl Iterator<Item = Row>) -> Result<Table, String> {
        headings.check_size()?;
        let width = headings.cells.len();
        let mut table = Table { headings: headings.cells, rows: Vec::new() };
        for mut row in rows.filter(|row| row.cells != [END]) {
            row.check_size()?;
            if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                let fix = "put quotes around a value that has the separator in it";
                return Err(format!("line {} has more values than there are headings; {fix}", row.line));
            }
            row.cells.resize(width, String::new());
            // Lists that were joined end to end repeat their headings.
            if row.cells != table.headings {
                table.rows.push(row);
            }
            if table.rows.len() > MAX_ROWS {
                return Err(format!("the file has more than {MAX_ROWS} rows"));
            }
        }
        table.tidy_headings();
        Ok(table)
    }

    /// Removes the columns that hold nothing at all, and gives each of the others a heading of its own.
    fn tidy_headings(&mut self) {
        for column in (0..self.headings.len()).rev() {
            if self.headings[column].is_empty() && self.values(column).all(str::is_empty) {
                self.headings.remove(column);
                for row in &mut self.rows {
                    row.cells.remove(column);
                }
            }
        }
        for column in 0..self.headings.len() {
            while self.headings[column].is_empty() || self.headings[..column].contains(&self.headings[column]) {
                self.headings[column] = format!("{} (column {})", self.headings[column], column + 1).trim().into();
            }
        }
    }

    pub(super) fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.cells[column].as_str())
    }
}

impl Row {
    fn check_size(&self) -> Result<(), String> {
        let line = self.line;
        if self.cells.iter().any(|cell| cell.contains(END)) {
            return Err(format!("line {line} opens a quote that is never closed"));
        }
        if self.cells.len() > MAX_COLUMNS {
            return Err(format!("line {line} has more than {MAX_COLUMNS} columns"));
        }
        if self.cells.iter().any(|cell| cell.chars().count() > MAX_CELL_CHARS) {
            return Err(format!("line {line} has a value of more than {MAX_CELL_CHARS} characters"));
        }
        Ok(())
    }
}

/// The file's text, with one spelling of each accent, plain spaces, and `\n` for every line end.
fn decode(file: &[u8]) -> Result<String, String> {
    let mut detector = EncodingDetector::new();
    detector.feed(file, true);
    // A byte order mark overrules the guess.
    let (text, ..) = detector.guess(None, true).decode(file);
    if text.contains('\0') {
        return Err("the file is not text; if it is a workbook, save it as CSV".into());
    }
    let text = String::from_iter(text.nfc()).replace('\u{a0}', " ");
    // DOS programs end a file with Ctrl-Z, and files that were joined have byte order marks within.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{1a}', '\u{feff}'], ""))
}

/// The rows that are not blank, with their values trimmed.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader =
        ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: StringRecord| {
        let start = record.position().expect("a record that was read has a position");
        let blank_lines = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
        Row { line: start.line() + blank_lines as u64, cells: record.iter().map(value).collect() }
    };
    let records = reader.into_records().map(|record| record.expect("any text can be read as flexible CSV"));
    records.map(row).filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

/// A cell without the apostrophe that keeps a spreadsheet from running it, so that our own sheets read back the same.
fn value(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_prefix('\'').filter(|&plain| angel_protocol::sheet::text(plain) == cell).unwrap_or(cell).into()
}
