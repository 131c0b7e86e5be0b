//! Decodes the text of one record, or says in a user's words what the text is instead.

use serde::de::DeserializeOwned;

use super::ReadError;
use crate::{BadRecord, Record, Refusal, Summary};

const MAX_MESSAGE_CHARS: usize = 400;

/// Decodes a whole JSON object, which begins on `line` of its file.
pub(super) fn decode(line: u64, text: &[u8]) -> Result<Record, ReadError> {
    let record: Record = serde_json::from_slice(text).map_err(|error| diagnose(line, text, &error))?;
    if record.summary.format > Summary::SETUP_FORMAT {
        return Err(ReadError::in_record(line, &record, BadRecord::NewerFormat(record.summary.format)));
    }
    Ok(record)
}

fn diagnose(line: u64, text: &[u8], error: &serde_json::Error) -> ReadError {
    let fault = |message: &str| ReadError::new(line, text, message);
    if std::str::from_utf8(text).is_err() {
        return fault("the text is neither UTF-8 nor UTF-16; save the file as UTF-8");
    }
    if let Ok(refusal) = serde_json::from_slice::<Refusal>(text) {
        return fault(&format!("this is not a record but a server's error: {refusal}"));
    }
    let after_brace = text.strip_prefix(b"{").unwrap_or(text);
    if after_brace.trim_ascii_start().starts_with(b"\"matches\"") {
        return fault("this is not a record but a list of matches, which has no moves; export them instead");
    }
    if error.is_data() && find_value(text, "format").is_none() {
        return fault("this is JSON, but not a record: it has no \"format\"");
    }
    // A flattened struct loses the name of the field at fault, so the summary is read alone first.
    let located = locate_fault::<Summary>(text).or_else(|| locate_fault::<Record>(text));
    let (line_in_text, message) = located.unwrap_or_default();
    ReadError::new(line + line_in_text.saturating_sub(1) as u64, text, &message)
}

/// The line within `text` at which it fails to be a `T`, and why.
fn locate_fault<T: DeserializeOwned>(text: &[u8]) -> Option<(usize, String)> {
    let mut deserializer = serde_json::Deserializer::from_slice(text);
    let tracked = serde_path_to_error::deserialize::<_, T>(&mut deserializer).err()?;
    let path = tracked.path().to_string();
    let error = tracked.into_inner();
    let place = format!(" at line {} column {}", error.line(), error.column());
    let why = error.to_string().replace(&place, "");
    if !error.is_data() {
        Some((error.line(), format!("the record is not valid JSON: {why}")))
    } else if path == "." {
        Some((1, why))
    } else {
        Some((error.line(), format!("{path}: {why}")))
    }
}

/// Says what a line that is no JSON object seems to be.
pub(super) fn describe_foreign(bytes: &[u8]) -> String {
    const GZIP: &[u8] = b"\x1f\x8b";
    const ZIP: &[u8] = b"PK\x03\x04";
    let text = String::from_utf8_lossy(bytes);
    let kind = if bytes.starts_with(GZIP) || bytes.starts_with(ZIP) {
        "a compressed file; unpack it first"
    } else if text.starts_with("SQLite format") {
        "a database; export its matches first"
    } else if text.contains('\0') {
        "binary data, or UTF-16 without a byte order mark"
    } else if text.starts_with('<') {
        "a web page"
    } else if looks_like_csv(&text) {
        "CSV, which cannot be read back; export as JSON Lines instead"
    } else {
        return format!("this is not a record, which is a JSON object: it begins `{:.40}`", text.trim_end());
    };
    format!("this is not a record: it looks like {kind}")
}

fn looks_like_csv(line: &str) -> bool {
    let separators = line.matches([',', ';', '\t']).count();
    let spaces = line.matches(' ').count();
    separators > spaces.max(2) && !line.contains(['{', '[', '}', ']'])
}

impl ReadError {
    /// `text` is as much of the record as there is. A newer format explains any other fault.
    pub(super) fn new(line: u64, text: &[u8], message: &str) -> ReadError {
        let id = find_value(text, "match").and_then(|id| id.parse().ok());
        let format = find_value(text, "format").and_then(|format| format.parse().ok());
        let message = match format {
            Some(format) if format > Summary::SETUP_FORMAT => BadRecord::NewerFormat(format).to_string(),
            _ => printable(message),
        };
        ReadError { line, id, message }
    }
}

fn printable(message: &str) -> String {
    let start: String = message.chars().take(MAX_MESSAGE_CHARS).collect();
    start.replace(char::is_control, "\u{fffd}")
}

/// The first number or id under a key. It is found without parsing, since the text may be broken.
fn find_value<'a>(text: &'a [u8], key: &str) -> Option<&'a str> {
    let quoted_key = format!("\"{key}\"");
    let mut after_keys = (0..text.len()).filter_map(|start| text[start..].strip_prefix(quoted_key.as_bytes()));
    let after_colon = after_keys.find_map(|rest| rest.trim_ascii_start().strip_prefix(b":"))?;
    let value = after_colon.trim_ascii_start();
    let value = value.strip_prefix(b"\"").unwrap_or(value);
    let length = value.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'-').count();
    std::str::from_utf8(&value[..length]).ok()
}
