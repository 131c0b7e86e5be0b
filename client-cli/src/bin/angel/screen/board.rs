//! Draws the cells. Each kind has its own glyph, so that the board can be read without colour.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use angel_protocol::{Cell, DevilKind, IllegalMove, Position, Rules, Side};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::{Line, Span};

use super::view::{View, recent};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Angel,
    /// The angel, seen through from another layer.
    Shadow,
    Blocked,
    Cracked(u32),
    /// On the window's edge: he has played further out, this way.
    Beyond(&'static str),
    Reach,
    /// Barred to the devil.
    Spared,
    /// Both of those.
    SafeReach,
    Trail,
    Escape,
    Origin,
    Empty,
}

impl Mark {
    fn span(self) -> Span<'static> {
        match self {
            Mark::Angel => "A".fg(colour(Side::Angel)).bold(),
            Mark::Shadow => "a".fg(colour(Side::Angel)),
            Mark::Blocked => "■".fg(colour(Side::Devil)),
            Mark::Cracked(hits @ ..100) => hits.to_string().fg(colour(Side::Devil)),
            Mark::Cracked(_) => "++".fg(colour(Side::Devil)),
            Mark::Beyond(arrow) => arrow.fg(colour(Side::Devil)),
            Mark::Reach => "o".cyan(),
            Mark::Spared => "×".magenta(),
            Mark::SafeReach => "ø".cyan(),
            Mark::Trail => "•".fg(colour(Side::Angel)),
            Mark::Escape => "░".green(),
            Mark::Origin => "+".into(),
            Mark::Empty => "·".dark_gray(),
        }
    }
}

pub(super) fn colour(side: Side) -> Color {
    if side == Side::Angel { Color::Yellow } else { Color::Red }
}

/// The glyphs that these rules can show.
pub(super) fn legend(rules: &Rules) -> Vec<Line<'static>> {
    let mut entries =
        vec![(Mark::Reach, "she can jump here"), (Mark::Blocked, "blocked"), (Mark::Beyond("▸"), "more, out of sight")];
    if rules.hits > 1 {
        entries.push((Mark::Cracked(1), "hits so far"));
    }
    if rules.devil != DevilKind::Free {
        entries.push((Mark::Spared, "he may not take it"));
        entries.push((Mark::SafeReach, "both o and ×"));
    }
    if rules.escape.is_some() {
        entries.push((Mark::Escape, "she escapes here"));
    }
    if rules.dimensions == 3 {
        entries.push((Mark::Shadow, "she is in another layer"));
    }
    entries.into_iter().map(|(mark, words)| Line::from(vec![mark.span(), format!(" {words}").dim()])).collect()
}

/// The most important thing that can be said of a cell.
fn mark(position: &Position, cell: Cell, shadow: Cell, trail: &HashSet<Cell>) -> Mark {
    let reachable = position.check_for(Side::Angel, cell).is_ok();
    let spared = matches!(position.check_for(Side::Devil, cell), Err(IllegalMove::AgainstVariant(..)));
    if cell == position.angel() {
        Mark::Angel
    } else if position.is_blocked(cell) {
        Mark::Blocked
    } else if position.hits(cell) > 0 {
        Mark::Cracked(position.hits(cell))
    } else if cell == shadow {
        Mark::Shadow
    } else if reachable && spared {
        Mark::SafeReach
    } else if reachable {
        Mark::Reach
    } else if spared {
        Mark::Spared
    } else if position.rules().escape.is_some_and(|escape| cell.radius() >= escape) {
        Mark::Escape
    } else if cell.radius() == 0 {
        Mark::Origin
    } else if trail.contains(&cell) {
        Mark::Trail
    } else {
        Mark::Empty
    }
}

/// Arrows on the window's edge, by column and row, towards his hits on this layer that lie outside it.
fn beyond(view: &View, position: &Position) -> HashMap<[i32; 2], Mark> {
    let [right, bottom] = view.size().map(|size| i64::from(size - 1));
    let mut arrows = HashMap::new();
    for hit in recent(position, Side::Devil) {
        let is_on_layer = view.shadow(hit, position.rules()) == hit;
        if !is_on_layer {
            continue;
        }
        let [column, row] = view.place(hit);
        let arrow = if row < 0 {
            "▴"
        } else if row > bottom {
            "▾"
        } else if column < 0 {
            "◂"
        } else if column > right {
            "▸"
        } else {
            continue;
        };
        arrows.insert([column.clamp(0, right) as i32, row.clamp(0, bottom) as i32], Mark::Beyond(arrow));
    }
    arrows
}

/// Draws the window with its rulers. The cursor is green on a cell that `mover` may play.
pub(super) fn draw(buffer: &mut Buffer, area: Rect, view: &mut View, position: &Position, mover: Option<Side>) {
    let Some(grid) = draw_cells(buffer, area, view, position) else { return };
    let cursor = view.cursor(position.rules());
    let is_legal = mover.is_some_and(|side| position.check_for(side, cursor).is_ok());
    let style = if is_legal { Style::new().green().bold() } else { Style::reset() };
    let [column, row] = view.place(cursor).map(|place| place as u16);
    for (offset, bracket) in [(0, "["), (2, "]")] {
        buffer.set_string(grid.x + 2 * column + offset, grid.y + row, bracket, style);
    }
}

const BETTER: Span = Span { content: Cow::Borrowed("*"), style: Style::new().fg(Color::Black).bg(Color::Green) };
const WHY: Style = Style::new().fg(Color::Green).add_modifier(Modifier::REVERSED);

/// Marks a better move, and the cells that make it work, on a window that has been drawn.
pub(super) fn draw_advice(buffer: &mut Buffer, view: &View, better: Option<Cell>, why: &[Cell]) {
    for spot in why.iter().filter_map(|&cell| view.on_screen(cell)) {
        buffer[spot].set_style(WHY);
    }
    if let Some(spot) = better.and_then(|cell| view.on_screen(cell)) {
        buffer[spot].reset();
        buffer.set_span(spot.0, spot.1, &BETTER, 1);
    }
}

pub(super) fn advice_legend(has_why: bool) -> Vec<Line<'static>> {
    let mut lines = vec![Line::from(vec![BETTER, " the better move".dim()])];
    if has_why {
        lines.push(Line::from(vec![Span::styled("·", WHY), " what its win rests on".dim()]));
    }
    lines
}

/// Returns the part of `area` that the cells took, if there is room for any.
fn draw_cells(buffer: &mut Buffer, area: Rect, view: &mut View, position: &Position) -> Option<Rect> {
    let rules = position.rules();
    let [across, up] = view.axes();
    // The left ruler has room for a sign, and for rows that are a hundred further out than the top one.
    let ruler = (view.at(0, 0)[up].unsigned_abs() + 100).to_string().len() as u16 + 1;
    if area.width < ruler + 3 || area.height < 2 {
        return None;
    }
    let grid = Rect::new(area.x + ruler, area.y, area.width - ruler, area.height - 1);
    view.settle(grid, position);
    let trail = recent(position, Side::Angel).collect();
    let beyond = beyond(view, position);
    let shadow = view.shadow(position.angel(), rules);
    let [columns, rows] = view.size();
    let last_hit = position.moves().last().filter(|&&cell| cell != position.angel());
    for row in 0..rows {
        let y = grid.y + row as u16;
        let label = format!("{:>1$}", view.at(0, row)[up], ruler.into());
        buffer.set_stringn(area.x, y, label, ruler.into(), Style::new().dim());
        for column in 0..columns {
            let cell = rules.cell(view.at(column, row));
            let span = match (mark(position, cell, shadow, &trail), beyond.get(&[column, row])) {
                (Mark::Empty | Mark::Escape | Mark::Spared, Some(arrow)) => arrow.span(),
                (mark, _) => mark.span(),
            };
            let span = if Some(&cell) == last_hit { span.light_red().underlined() } else { span };
            buffer.set_span(grid.x + 2 * column as u16 + 2 - span.width() as u16, y, &span, 2);
        }
    }
    // Each label ends under its column.
    let every = if view.at(0, 0)[across].abs() < 10_000 { 5 } else { 10 };
    for column in (0..columns).filter(|&column| view.at(column, 0)[across] % every == 0) {
        let label = view.at(column, 0)[across].to_string();
        if let Some(x) = (grid.x + 2 * column as u16 + 2).checked_sub(label.len() as u16) {
            buffer.set_string(x, grid.bottom(), label, Style::new().dim());
        }
    }
    Some(grid)
}

/// The board around the angel, as plain text.
pub(crate) fn picture(position: &Position) -> Vec<String> {
    let area = Rect::new(0, 0, 48, 16);
    let mut view = View::new(position);
    let mut buffer = Buffer::empty(area);
    draw_cells(&mut buffer, area, &mut view, position);
    let mut lines = Vec::new();
    for row in area.rows() {
        let line: String = row.positions().map(|place| buffer[place].symbol()).collect();
        lines.push(line.trim_end().into());
    }
    lines.extend(view.describe_cut(position.rules()));
    lines
}

#[cfg(test)]
mod tests {
    use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

    use super::*;

    fn position(rules: &str, moves: &str) -> Position {
        Position::after(rules.parse().unwrap(), &crate::typed::cells(moves).unwrap()).unwrap()
    }

    /// Five cells by five, without the rulers.
    fn drawn(view: &mut View, position: &Position) -> Vec<String> {
        let area = Rect::new(0, 0, 15, 6);
        let mut buffer = Buffer::empty(area);
        draw(&mut buffer, area, view, position, None);
        (0..5).map(|y| (5..14).map(|x| buffer[(x, y)].symbol()).collect()).collect()
    }

    #[test]
    fn hits_and_spared_cells_are_marked() {
        let rules = r#"{"power":1,"angel":"orthogonal","hits":2,"devil":"gentle","escape":3}"#;
        let position = position(rules, "2,2 1,0 2,2 1,1 0,1");
        let expected = ["░ ░ ░ ░ ░", "· · o ■ ░", "· 1[A]o ░", "· × ø · ░", "· · · · ░"];
        assert_eq!(drawn(&mut View::new(&position), &position), expected);
    }

    #[test]
    fn space_is_cut_along_any_axis() {
        let position = position(r#"{"dimensions":3,"power":1,"blocks":3}"#, "-1,2,1 0,2,1 1,2,-2");
        let mut view = View::new(&position);
        assert!(!drawn(&mut view, &position).concat().contains('■'));
        for key in "c>>".chars() {
            view.steer(&Event::Key(KeyCode::Char(key).into()), &position);
        }
        assert_eq!(drawn(&mut view, &position), ["· · · · ·", "· ■ ■ · ·", "· ·[a]· ·", "· · · · ·", "· · · ■ ·"]);
    }

    #[test]
    fn blocks_out_of_sight_are_pointed_to_and_one_key_away() {
        let position = position(r#"{"power":1,"blocks":3}"#, "1,40 -1000000000,-1");
        let mut view = View::new(&position);
        assert_eq!(drawn(&mut view, &position), ["· · · ▴ ·", "· o o o ·", "· o[A]o ·", "◂ o o o ·", "· · · · ·"]);
        view.steer(&Event::Key(KeyCode::Char('b').into()), &position);
        assert_eq!(view.cursor(position.rules()), Cell::new(-Cell::LIMIT, -1));
    }

    #[test]
    fn a_click_lands_on_the_cell_that_is_drawn_there() {
        let position = position("classic", "2,1");
        let mut view = View::new(&position);
        assert_eq!(drawn(&mut view, &position)[1], "o o o o ■");
        let kind = MouseEventKind::Down(MouseButton::Left);
        assert!(
            view.steer(
                &Event::Mouse(MouseEvent { kind, column: 13, row: 1, modifiers: KeyModifiers::NONE }),
                &position
            )
        );
        assert_eq!(view.cursor(position.rules()), Cell::new(2, 1));
    }

    #[test]
    fn a_window_of_any_size_can_be_drawn_anywhere() {
        let position = position("classic", "2,1");
        for (width, height) in (0..24).flat_map(|width| (0..5).map(move |height| (width, height))) {
            let (area, mut view) = (Rect::new(0, 0, width, height), View::new(&position));
            for corner in [i32::MIN, i32::MAX] {
                view.point_at(Cell::new(corner, corner));
                draw(&mut Buffer::empty(area), area, &mut view, &position, None);
                assert!(view.cursor(position.rules()).radius() <= Cell::LIMIT as u32 + 24);
            }
        }
    }
}
