//! CSV, read back.

use std::collections::HashMap;

/// A row's cells, by heading.
pub type Row = HashMap<String, String>;

/// The rows under the headings.
pub fn rows(sheet: &str) -> Vec<Row> {
    csv::Reader::from_reader(sheet.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Each row's cell under one heading.
pub fn column<'a>(rows: &'a [Row], heading: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[heading].as_str()).collect()
}
