//! A position in plain text.

use angel_protocol::{Cell, Position, Preset};

/// The board is shown this far beyond her reach, up to `WIDEST` cells from her.
const MARGIN: u32 = 5;
const WIDEST: u32 = 19;

/// The game and how it stands, in one line.
pub(crate) fn standing(position: &Position) -> String {
    let rules = position.rules();
    let game = Preset::of(rules).map_or("custom rules", |preset| &preset.name);
    let state = match position.outcome() {
        Some(outcome) => outcome.to_string(),
        None => format!("the {} to move", rules.side_of(position.ply())),
    };
    format!("{game}, ply {}, the angel on {}, {state}", position.ply(), position.angel())
}

/// The cells around her, with north at the top. In space it is her own layer.
pub(crate) fn board(position: &Position) -> String {
    let radius = (position.rules().max_power() + MARGIN).min(WIDEST) as i32;
    let row = |dy| {
        let marks: Vec<_> = (-radius..=radius).map(|dx| mark(position, position.angel().offset([dx, dy, 0]))).collect();
        marks.join(" ")
    };
    let rows: Vec<_> = (-radius..=radius).rev().map(row).collect();
    rows.join("\n")
}

fn mark(position: &Position, cell: Cell) -> &'static str {
    if cell == position.angel() {
        "A"
    } else if position.is_blocked(cell) {
        "#"
    } else if position.hits(cell) > 0 {
        "+"
    } else if position.rules().escape.is_some_and(|escape| cell.radius() >= escape) {
        "~"
    } else {
        "."
    }
}
