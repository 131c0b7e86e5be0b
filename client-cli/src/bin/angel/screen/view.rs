//! The window onto the board: where it lies, how space is cut, and where the cursor is.

use angel_protocol::{AngelKind, Cell, DevilKind, Position, Rules, Side};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

const AXES: [char; 3] = ['x', 'y', 'z'];
/// The cells that one press pans by.
const PAN: i32 = 8;

/// One side's cells in the latest plies, newest first. A frame must not cost more as a match grows.
pub(super) fn recent(position: &Position, side: Side) -> impl Iterator<Item = Cell> {
    let plies = (0..position.ply()).rev().take(2000).filter(move |&ply| position.rules().side_of(ply) == side);
    plies.map(|ply| position.moves()[ply as usize])
}

/// A cell takes two columns and one row. The cursor's place along the cut axis is the layer that is shown.
pub(super) struct View {
    cursor: [i32; 3],
    centre: [i32; 3],
    /// The axis that the screen looks along: 0 for x, 1 for y, 2 for z.
    cut: usize,
    /// Whether the window keeps the angel in sight.
    following: bool,
    /// Where she stood in the last frame.
    angel: Cell,
    /// The part of the screen that the cells took in the last frame.
    grid: Rect,
}

impl View {
    pub(super) fn new(position: &Position) -> View {
        let angel = position.angel();
        // A devil in planes builds across her way, so his walls are seen whole from the south.
        let cut = if let DevilKind::Planes(_) = position.rules().devil { 1 } else { 2 };
        let here = angel.coordinates();
        let mut view = View { cursor: here, centre: here, cut, following: true, angel, grid: Rect::ZERO };
        view.find_angel(position);
        view
    }

    /// The axes that run across the screen and up it.
    pub(super) fn axes(&self) -> [usize; 2] {
        [[1, 2], [0, 2], [0, 1]][self.cut]
    }

    pub(super) fn cursor(&self, rules: &Rules) -> Cell {
        rules.cell(self.cursor)
    }

    /// Where a cell's line of sight meets the layer that is shown.
    pub(super) fn shadow(&self, cell: Cell, rules: &Rules) -> Cell {
        let mut place = cell.coordinates();
        place[self.cut] = self.cursor[self.cut];
        rules.cell(place)
    }

    /// How space is cut, in words.
    pub(super) fn describe_cut(&self, rules: &Rules) -> Option<String> {
        if rules.dimensions != 3 {
            return None;
        }
        let [across, up] = self.axes().map(|axis| AXES[axis]);
        Some(format!("layer {} = {}; {across} →, {up} ↑", AXES[self.cut], self.cursor[self.cut]))
    }

    /// The columns and rows of cells.
    pub(super) fn size(&self) -> [i32; 2] {
        [(self.grid.width.saturating_sub(1) / 2).into(), self.grid.height.into()]
    }

    /// The coordinates of a column and a row, counted from the top left.
    pub(super) fn at(&self, column: i32, row: i32) -> [i32; 3] {
        let [across, up] = self.axes();
        let [columns, rows] = self.size();
        let mut place = self.cursor;
        place[across] = self.centre[across] + column - columns / 2;
        place[up] = self.centre[up] + rows / 2 - row;
        place
    }

    /// The column and row of a cell, which may lie beyond the window. The inverse of [`View::at`].
    pub(super) fn place(&self, cell: Cell) -> [i64; 2] {
        let [across, up] = self.axes();
        let corner = self.at(0, 0).map(i64::from);
        let cell = cell.coordinates().map(i64::from);
        [cell[across] - corner[across], corner[up] - cell[up]]
    }

    /// Where a cell's glyph is on the screen, if the cell is in the window and on its layer.
    pub(super) fn on_screen(&self, cell: Cell) -> Option<(u16, u16)> {
        let [column, row] = self.place(cell);
        let [columns, rows] = self.size().map(i64::from);
        let is_on_layer = cell.coordinates()[self.cut] == self.cursor[self.cut];
        if !is_on_layer || !(0..columns).contains(&column) || !(0..rows).contains(&row) {
            return None;
        }
        Some((self.grid.x + 2 * column as u16 + 1, self.grid.y + row as u16))
    }

    /// Fits the window to a frame, and to where the angel now is.
    pub(super) fn settle(&mut self, grid: Rect, position: &Position) {
        self.grid = grid;
        let moved = self.angel != position.angel();
        self.angel = position.angel();
        if self.following && moved {
            self.cursor[self.cut] = self.layer_of_interest(position);
            // The window stands still until her reach nears its edge, which is easier on the eye.
            self.bring_into_sight(self.angel.coordinates(), position.rules().max_power() as i32 + 2);
        }
        self.keep_cursor_in_window();
    }

    fn keep_cursor_in_window(&mut self) {
        let [across, up] = self.axes();
        let [last_column, last_row] = self.size().map(|size| (size - 1).max(0));
        let top_left = self.at(0, 0);
        let bottom_right = self.at(last_column, last_row);
        self.cursor[across] = self.cursor[across].clamp(top_left[across], bottom_right[across]);
        self.cursor[up] = self.cursor[up].clamp(bottom_right[up], top_left[up]);
    }

    /// Her own layer, or the next one if she must leave hers.
    fn layer_of_interest(&self, position: &Position) -> i32 {
        let northbound = position.rules().angel == AngelKind::Northbound;
        position.angel().coordinates()[self.cut] + i32::from(northbound && self.cut == 1)
    }

    fn bring_into_sight(&mut self, place: [i32; 3], margin: i32) {
        for (axis, size) in self.axes().into_iter().zip(self.size()) {
            let slack = ((size - 1) / 2 - margin).max(0);
            self.centre[axis] = self.centre[axis].clamp(place[axis] - slack, place[axis] + slack);
        }
    }

    pub(super) fn find_angel(&mut self, position: &Position) {
        self.centre = position.angel().coordinates();
        self.cursor = self.centre;
        self.cursor[self.cut] = self.layer_of_interest(position);
        self.following = true;
    }

    /// Follows the angel again from her next move on.
    pub(super) fn resume_following(&mut self) {
        self.following = true;
    }

    pub(super) fn point_at(&mut self, cell: Cell) {
        self.cursor = cell.coordinates().map(|coordinate| coordinate.clamp(-Cell::LIMIT, Cell::LIMIT));
        self.bring_into_sight(self.cursor, 1);
    }

    /// Moves the cursor or the window, if that is what the input asks for. True for a click on a cell.
    pub(super) fn steer(&mut self, event: &Event, position: &Position) -> bool {
        if let Event::Key(key) = event {
            self.steer_by_key(key, position);
        }
        event.as_mouse_event().is_some_and(|mouse| self.steer_by_mouse(&mouse))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "other keys do nothing here")]
    fn steer_by_key(&mut self, key: &KeyEvent, position: &Position) {
        let in_space = position.rules().dimensions == 3;
        match key.code {
            KeyCode::Left | KeyCode::Char('h' | 'H') => self.step([-1, 0], key.modifiers),
            KeyCode::Right | KeyCode::Char('l' | 'L') => self.step([1, 0], key.modifiers),
            KeyCode::Up | KeyCode::Char('k' | 'K') => self.step([0, 1], key.modifiers),
            KeyCode::Down | KeyCode::Char('j' | 'J') => self.step([0, -1], key.modifiers),
            KeyCode::Char('f') => self.find_angel(position),
            KeyCode::Char('b') => {
                if let Some(latest_hit) = recent(position, Side::Devil).next() {
                    self.point_at(latest_hit);
                }
            }
            KeyCode::Char('>') | KeyCode::PageUp if in_space => self.cursor[self.cut] += 1,
            KeyCode::Char('<') | KeyCode::PageDown if in_space => self.cursor[self.cut] -= 1,
            KeyCode::Char('c') | KeyCode::Tab if in_space => {
                self.cut = (self.cut + 2) % 3;
                self.centre = self.cursor;
            }
            _ => {}
        }
    }

    /// Moves the cursor, or with Shift the window.
    fn step(&mut self, direction: [i32; 2], modifiers: KeyModifiers) {
        if modifiers.contains(KeyModifiers::SHIFT) {
            return self.pan(direction.map(|step| step * PAN));
        }
        for (axis, step) in self.axes().into_iter().zip(direction) {
            self.cursor[axis] += step;
        }
        self.bring_into_sight(self.cursor, 1);
    }

    fn steer_by_mouse(&mut self, mouse: &MouseEvent) -> bool {
        match (mouse.kind, self.under(mouse)) {
            (MouseEventKind::ScrollUp, _) => self.pan([0, 2]),
            (MouseEventKind::ScrollDown, _) => self.pan([0, -2]),
            (MouseEventKind::ScrollLeft, _) => self.pan([-2, 0]),
            (MouseEventKind::ScrollRight, _) => self.pan([2, 0]),
            (MouseEventKind::Moved, Some(place)) => self.cursor = place,
            (MouseEventKind::Down(MouseButton::Left), Some(place)) => {
                self.cursor = place;
                return true;
            }
            (MouseEventKind::Down(MouseButton::Right), Some(place)) => {
                self.cursor = place;
                self.centre = place;
                self.following = false;
            }
            _ => {}
        }
        false
    }

    /// The coordinates of the cell that the mouse is over, if it is over one.
    fn under(&self, mouse: &MouseEvent) -> Option<[i32; 3]> {
        let column = i32::from(mouse.column.checked_sub(self.grid.x)?) / 2;
        let row = i32::from(mouse.row.checked_sub(self.grid.y)?);
        let [columns, rows] = self.size();
        if column >= columns || row >= rows {
            return None;
        }
        Some(self.at(column, row))
    }

    fn pan(&mut self, step: [i32; 2]) {
        self.following = false;
        for (axis, step) in self.axes().into_iter().zip(step) {
            self.centre[axis] += step;
            self.cursor[axis] += step;
        }
    }
}
