//! When two names, ids or headings count as the same.

use unicode_normalization::char::is_combining_mark;

use crate::identity::name_key;

/// The words and numbers in a text, with a space between each. Case and punctuation are lost, and so are the leading
/// zeros that a spreadsheet drops from a number, and the `.0` that it may add.
pub(super) fn key(text: &str) -> String {
    let text = text.strip_suffix(".0").unwrap_or(text);
    let symbols: Vec<char> = name_key(text).chars().filter(|symbol| !"'’".contains(*symbol)).collect();
    let is_letter = |symbol: &char| symbol.is_alphabetic() || is_combining_mark(*symbol);
    let mut words = Vec::new();
    for run in symbols.chunk_by(|a, b| (is_letter(a), a.is_numeric()) == (is_letter(b), b.is_numeric())) {
        if is_letter(&run[0]) || run[0].is_numeric() {
            let zeros = run[..run.len() - 1].iter().take_while(|&&digit| digit == '0').count();
            words.push(String::from_iter(&run[zeros..]));
        }
    }
    words.join(" ")
}

/// Whether a text has the digits of a student number. A year has too few.
pub(super) fn has_long_number(text: &str) -> bool {
    text.chars().filter(char::is_ascii_digit).count() > 4
}

/// Whether a heading is one of these, however its words are divided.
pub(super) fn is_among(heading: &str, known: &[&str]) -> bool {
    let joined = |text| key(text).replace(' ', "");
    let heading = joined(heading);
    known.iter().any(|known| joined(known) == heading)
}
