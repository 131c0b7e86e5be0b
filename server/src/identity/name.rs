//! What a name may be, and when two are the same.

use angel_protocol::{Code, Refusal};
use rand::Rng;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_LETTERS: usize = 32;
/// Enough for any script's marks, and too few for a tower of them.
const MAX_MARKS_IN_A_ROW: usize = 4;

/// The name, trimmed, if it is a valid one.
pub(crate) fn checked_name(text: &str) -> Result<&str, Refusal> {
    let name = text.trim();
    let mut letters = 0;
    let mut marks_allowed = 0;
    for symbol in name.chars() {
        if is_invisible(symbol) {
            return Err(not_allowed(symbol));
        }
        if is_combining_mark(symbol) {
            if marks_allowed == 0 {
                return Err(not_allowed(symbol));
            }
            marks_allowed -= 1;
            continue;
        }
        if symbol.is_alphanumeric() {
            marks_allowed = MAX_MARKS_IN_A_ROW;
        } else if matches!(symbol, '_' | '-' | '.' | ' ') {
            marks_allowed = 0;
        } else {
            return Err(not_allowed(symbol));
        }
        letters += 1;
    }
    if !(1..=MAX_LETTERS).contains(&letters) {
        return Err(Code::BadName.because(format!("a name has 1 to {MAX_LETTERS} characters, not {letters}")));
    }
    if matches!(name, "." | "..") {
        return Err(Code::BadName.because("a name cannot be . or .., since no link could hold it"));
    }
    Ok(name)
}

fn not_allowed(symbol: char) -> Refusal {
    Code::BadName.because(format!("a name has only letters, digits, spaces, '_', '-' and '.', and so no {symbol:?}"))
}

/// The letters and marks that Unicode says to draw as nothing. With them, two names could look alike.
fn is_invisible(symbol: char) -> bool {
    matches!(symbol, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}')
}

/// Equal for names that count as the same.
pub(crate) fn name_key(name: &str) -> String {
    caseless::default_case_fold_str(&name.trim().nfkc().collect::<String>()).nfkc().collect()
}

/// A name that is most likely free.
pub(crate) fn made_up_name(prefix: &str) -> String {
    const SYMBOLS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
    let symbol = |_| char::from(SYMBOLS[rand::rng().random_range(0..SYMBOLS.len())]);
    format!("{prefix}-{}", (0..6).map(symbol).collect::<String>())
}

pub(crate) fn unknown_player(name: &str) -> Refusal {
    let name = format!("{name:.40}");
    Code::NoSuchPlayer.because(format!("no player is called {name:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_any_script_are_taken_trimmed() {
        for name in ["ada", "天使", "नमस्ते", "Zoe\u{308}", "a b_c-d.e", &"e\u{301}".repeat(32)] {
            assert_eq!(checked_name(&format!(" {name}\t")), Ok(name));
        }
    }

    #[test]
    fn what_is_no_letter_is_refused() {
        let tower = format!("a{}", "\u{301}".repeat(9));
        for name in
            ["", "  ", "..", "house:x", "<b>", "a\nb", "a\u{202e}b", "\u{301}a", "\u{3164}", &tower, &"x".repeat(33)]
        {
            assert_eq!(checked_name(name).map_err(|refusal| refusal.code), Err(Code::BadName), "{name:?}");
        }
    }

    #[test]
    fn case_and_width_make_no_new_name() {
        assert_eq!(name_key("STRASSE"), name_key("Straße"));
        assert_eq!(name_key("Ａｄａ"), name_key("ada"));
        assert_eq!(name_key("Zoe\u{308}"), name_key("zoë"));
        assert_ne!(name_key("zoe"), name_key("zoë"));
    }
}
