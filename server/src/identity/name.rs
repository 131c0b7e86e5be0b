//! What a name may be, and when two are the same.

use angel_protocol::{Code, Refusal};
use rand::Rng;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_LETTERS: usize = 32;
const PUNCTUATION: &str = "_-. ";
/// Enough for any script's marks, and too few for a tower of them.
const MAX_MARKS_IN_A_ROW: usize = 4;
const ERASED: &str = "erased";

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
        } else if PUNCTUATION.contains(symbol) {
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

/// A person's name without what a player's cannot have. There is none if no letter is left.
pub(crate) fn nearest_name(text: &str) -> Option<String> {
    let is_kept = |&symbol: &char| {
        let is_allowed = symbol.is_alphanumeric() || is_combining_mark(symbol) || PUNCTUATION.contains(symbol);
        is_allowed && !is_invisible(symbol)
    };
    let words = text.split(|symbol: char| symbol.is_whitespace() || symbol == ',');
    let words: Vec<String> =
        words.map(|word| word.nfc().filter(is_kept).collect()).filter(|word: &String| !word.is_empty()).collect();
    let name = format!("{:.MAX_LETTERS$}", words.join(" "));
    checked_name(&name).ok().filter(|name| name.contains(char::is_alphabetic)).map(String::from)
}

/// A valid name with a number after it, cut short if need be.
pub(crate) fn numbered_name(name: &str, number: u32) -> String {
    let room = MAX_LETTERS - format!(" {number}").len();
    format!("{} {number}", format!("{name:.room$}").trim_end())
}

/// A name that is most likely free.
pub(crate) fn made_up_name(prefix: &str) -> String {
    const SYMBOLS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
    let symbol = |_| char::from(SYMBOLS[rand::rng().random_range(0..SYMBOLS.len())]);
    format!("{prefix}-{}", (0..6).map(symbol).collect::<String>())
}

/// What a player is called once erased.
pub(crate) fn erased_name() -> String {
    made_up_name(ERASED)
}

pub(crate) fn is_erased_name(name: &str) -> bool {
    name.split_once('-').is_some_and(|(prefix, _)| prefix == ERASED)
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
    fn a_persons_name_is_cut_down_to_a_players() {
        assert_eq!(nearest_name("O'Brien,  Zoe\u{308} (she)").as_deref(), Some("OBrien Zoë she"));
        assert_eq!(nearest_name("1234567"), None);
        let long = nearest_name(&"abc ".repeat(20)).unwrap();
        assert_eq!(checked_name(&numbered_name(&long, 100)), Ok("abc abc abc abc abc abc abc 100"));
    }

    #[test]
    fn case_and_width_make_no_new_name() {
        assert_eq!(name_key("STRASSE"), name_key("Straße"));
        assert_eq!(name_key("Ａｄａ"), name_key("ada"));
        assert_eq!(name_key("Zoe\u{308}"), name_key("zoë"));
        assert_ne!(name_key("zoe"), name_key("zoë"));
    }
}
