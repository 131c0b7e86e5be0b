//! Cells as people and programs write them.

use angel_protocol::Cell;

/// Reads `3 4`, `3,4`, `(3, 4)` or `[3,4]`, with a third number in space.
pub(crate) fn cell(text: &str) -> Result<Cell, String> {
    // A typeset minus comes with text that was copied from a page.
    let text = text.trim_start_matches('\u{feff}').trim().replace('\u{2212}', "-");
    let bad = || format!("`{text:.40}` is not a cell; write one as 3 4, or as 3 4 5 in space");
    let brackets = [('(', ')'), ('[', ']')];
    let inner = brackets.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let inner = inner.unwrap_or(&text);
    // Commas separate all the numbers or none, so that `1,000 2` is not taken for three.
    let parts: Vec<_> = if inner.contains([',', ';']) {
        inner.split([',', ';']).map(str::trim).collect()
    } else {
        inner.split_whitespace().collect()
    };
    let mut numbers = Vec::new();
    for part in parts {
        numbers.push(part.parse().map_err(|_| bad())?);
    }
    match numbers[..] {
        [x, y] => Ok(Cell::new(x, y)),
        [x, y, z] => Ok(Cell::in_space(x, y, z)),
        _ => Err(bad()),
    }
}

/// Reads a list: `[[0,1],[1,1]]`, `(0, 1) (1, 1)`, `0 1; 1 1` or `0,1 1,1`.
pub(crate) fn cells(text: &str) -> Result<Vec<Cell>, String> {
    if let Ok(cells) = serde_json::from_str(text) {
        return Ok(cells);
    }
    let parts: Vec<_> = if text.contains([')', ']']) {
        text.split_inclusive([')', ']']).collect()
    } else if text.contains(';') || cell(text).is_ok() {
        text.split(';').collect()
    } else {
        text.split_whitespace().collect()
    };
    let parts = parts.into_iter().map(|part| part.trim_start_matches([',', ';', ' ']));
    parts.filter(|part| !part.trim().is_empty()).map(cell).collect()
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_cell_is_read_however_it_is_written() {
        for text in ["3 -4", "3,-4", "(3, -4)", "[3,-4]", "\u{feff} +3\t\u{2212}4\r\n", "3; -4"] {
            assert_eq!(cell(text), Ok(Cell::new(3, -4)), "{text}");
        }
        for text in ["", "3", "3.5 4", "1,000 2", "(3, 4]", "3,,4", "1 2 3 4", "3 99999999999", "3-4"] {
            assert!(cell(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_opening_is_read_however_it_is_written() {
        for text in ["[[0,1],[1,-1]]", "(0, 1), (1, -1)", "0 1; 1 -1;", "0,1 1,-1"] {
            assert_eq!(cells(text), Ok(vec![Cell::new(0, 1), Cell::new(1, -1)]), "{text}");
        }
        assert_eq!(cells("0 1"), Ok(vec![Cell::new(0, 1)]));
        assert!(cells("0 1 1 1").is_err());
    }

    #[test]
    fn whatever_is_accepted_holds_exactly_the_numbers_that_were_typed() {
        let pieces = ["1", "23", "0", "-", "-7", " ", " ", ",", ", ", "(", ")", "[", "]", ".", "é", "\0", "2147483648"];
        let (mut dice, mut accepted) = (rand_pcg::Pcg64Mcg::seed_from_u64(1), 0);
        for _ in 0..50_000 {
            let text: String = (0..dice.random_range(0..8)).map(|_| *pieces.choose(&mut dice).unwrap()).collect();
            drop(cells(&text));
            let Ok(at) = cell(&text) else { continue };
            let runs = text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|run| !run.is_empty());
            let numbers: Vec<i32> = runs.map(|run| run.parse().unwrap()).collect();
            assert_eq!(numbers, [at.x, at.y].into_iter().chain(at.z).collect::<Vec<_>>(), "{text:?}");
            assert_eq!((cell(&at.to_string()), cell(&serde_json::to_string(&at).unwrap())), (Ok(at), Ok(at)));
            accepted += 1;
        }
        assert!(accepted > 100, "{accepted}");
    }
}
