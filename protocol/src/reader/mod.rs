//! Reads files of records as people really save them. The text is first cut into records, by its
//! braces and its layout, and each is decoded alone, so that a broken one costs only itself.

mod decode;
mod scanner;

use std::fmt;
use std::io::Read;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Record;
use decode::{decode, describe_foreign};
use scanner::Scanner;

/// Twice the longest match. Indentation is not counted.
const MAX_RECORD_BYTES: usize = 256 << 20;
/// How much of a line that is no record is read, to say what it is.
const SAMPLE_BYTES: usize = 200;
/// DOS programs end a file with this.
const CTRL_Z: u8 = 0x1a;

/// The records of a file, each with the line on which it begins. It holds one record at a time.
///
/// It takes JSON Lines, pretty-printed records in a row and JSON arrays, in UTF-8 or in UTF-16 with a
/// byte order mark. After an error it goes on with the next record. It only decodes:
/// [`Record::replay`] checks the moves.
///
/// ```
/// use angel_protocol::RecordReader;
///
/// let error = RecordReader::new(&b"\n{\"format\": 1, \"mov"[..]).next().unwrap().unwrap_err();
/// assert_eq!(error.to_string(), "line 2: the file is truncated: it ends in the middle of this record");
/// ```
pub struct RecordReader<R> {
    scanner: Scanner<R>,
    /// The indent of the latest record. A brace that is indented no further begins the next one.
    margin: usize,
    in_array: bool,
    /// Whether the rest of something broken is still to be skipped.
    skipping: bool,
    max_record_bytes: usize,
}

/// Why a part of a file is not a record. Its text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[non_exhaustive]
pub struct ReadError {
    /// Counts from 1.
    pub line: u64,
    /// The match, if that much could be read.
    #[serde(rename = "match")]
    pub id: Option<Uuid>,
    /// What is wrong.
    pub message: String,
}

impl ReadError {
    /// A fault in the record that begins on `line`, found after it was read.
    pub fn in_record(line: u64, record: &Record, fault: impl ToString) -> ReadError {
        ReadError { line, id: Some(record.summary.id), message: fault.to_string() }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => write!(f, "line {}, match {id}: {}", self.line, self.message),
            None => write!(f, "line {}: {}", self.line, self.message),
        }
    }
}

impl<R: Read> RecordReader<R> {
    /// Reads from `source`, which need not be buffered.
    pub fn new(source: R) -> RecordReader<R> {
        RecordReader {
            scanner: Scanner::new(source),
            margin: 0,
            in_array: false,
            skipping: false,
            max_record_bytes: MAX_RECORD_BYTES,
        }
    }

    /// Whether the latest byte stands where a record would begin.
    fn at_margin(&self) -> bool {
        self.scanner.began_line() && self.scanner.indent() <= self.margin
    }

    /// Reads the record whose opening brace was just read.
    fn read_record(&mut self) -> Result<(u64, Record), ReadError> {
        let line = self.scanner.line();
        self.margin = self.scanner.indent();
        let mut text = vec![b'{'];
        if let Err(why) = self.read_object(&mut text) {
            self.skipping = true;
            let looks_like_utf16 = text.get(1) == Some(&0);
            if looks_like_utf16 {
                return Err(ReadError::new(line, &[], &describe_foreign(&text)));
            }
            return Err(ReadError::new(line, &text, &why));
        }
        Ok((line, decode(line, &text)?))
    }

    /// Adds the rest of an object to `text`, or says why the object is not whole.
    fn read_object(&mut self, text: &mut Vec<u8>) -> Result<(), String> {
        let mut depth = 1_usize;
        let mut in_string = false;
        let mut escaped = false;
        // Where the fields themselves are not indented, the layout says nothing.
        let mut fields_are_indented = true;
        while let Some(byte) = self.scanner.next() {
            if in_string {
                if byte == b'\n' {
                    return Err("the record is cut short: a line ends inside a string".into());
                }
                in_string = escaped || byte != b'"';
                escaped = !escaped && byte == b'\\';
            } else if byte == b'"' {
                in_string = true;
                if self.at_margin() {
                    fields_are_indented = false;
                }
            } else if byte == b'{' {
                if self.at_margin() && fields_are_indented {
                    self.scanner.put_back(byte);
                    return Err(format!("the record is cut short: another begins on line {}", self.scanner.line()));
                }
                depth += 1;
            } else if byte == b'}' {
                depth -= 1;
            }
            text.push(byte);
            if depth == 0 {
                return Ok(());
            }
            if text.len() > self.max_record_bytes {
                return Err(format!("the record is too large: the limit is {} MiB", self.max_record_bytes >> 20));
            }
        }
        match self.scanner.take_failure() {
            Some(error) => Err(format!("the file cannot be read: {error}")),
            None => Err("the file is truncated: it ends in the middle of this record".into()),
        }
    }

    /// Says what is wrong with a line that begins with `first`, which begins no record.
    fn reject_line(&mut self, first: u8) -> ReadError {
        let line = self.scanner.line();
        let mut sample = vec![first];
        sample.extend(self.scanner.by_ref().take_while(|&byte| byte != b'\n').take(SAMPLE_BYTES));
        self.skipping = true;
        ReadError::new(line, &[], &describe_foreign(&sample))
    }

    /// What is wrong with the way that the file ended, if anything. It is reported once.
    fn fault_at_end(&mut self) -> Option<ReadError> {
        let array_is_open = std::mem::take(&mut self.in_array);
        let line = self.scanner.line();
        if let Some(error) = self.scanner.take_failure() {
            return Some(ReadError::new(line, &[], &format!("the file cannot be read: {error}")));
        }
        if array_is_open && !self.skipping {
            return Some(ReadError::new(line, &[], "the file is truncated: its array is never closed"));
        }
        None
    }
}

impl<R: Read> Iterator for RecordReader<R> {
    type Item = Result<(u64, Record), ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(byte) = self.scanner.next() {
            if self.at_margin() && b"{[]".contains(&byte) {
                self.skipping = false;
            }
            if self.skipping || scanner::BYTE_ORDER_MARK.contains(&byte) {
                continue;
            }
            match byte {
                b'{' => return Some(self.read_record()),
                b'[' => self.in_array = true,
                b']' => self.in_array = false,
                b' ' | b'\t' | b'\r' | b'\n' | b',' | CTRL_Z => {}
                _ => return Some(Err(self.reject_line(byte))),
            }
        }
        self.fault_at_end().map(Err)
    }
}

#[cfg(test)]
mod tests;
