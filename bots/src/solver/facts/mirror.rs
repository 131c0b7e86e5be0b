//! The eight symmetries of a square.

use angel_protocol::Cell;

/// It exchanges x and y if bit 2 is set. Then bit 0 negates x, and bit 1 negates y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mirror(u8);

impl Mirror {
    pub(super) fn all() -> impl Iterator<Item = Mirror> {
        (0..8).map(Mirror)
    }

    pub(super) fn number(self) -> u8 {
        self.0
    }

    pub(super) fn negates_x(self) -> bool {
        self.0 & 1 != 0
    }

    pub(super) fn negates_y(self) -> bool {
        self.0 & 2 != 0
    }

    pub(super) fn exchanges(self) -> bool {
        self.0 & 4 != 0
    }

    pub(super) fn apply(self, cell: Cell) -> Cell {
        let (x, y) = if self.exchanges() { (cell.y, cell.x) } else { (cell.x, cell.y) };
        Cell::new(if self.negates_x() { -x } else { x }, if self.negates_y() { -y } else { y })
    }

    /// This mirror, applied after `first`.
    pub(super) fn after(self, first: Mirror) -> Mirror {
        let first = if self.exchanges() { first.with_axes_exchanged() } else { first };
        Mirror(self.0 ^ first.0)
    }

    pub(super) fn inverse(self) -> Mirror {
        if self.exchanges() { self.with_axes_exchanged() } else { self }
    }

    fn with_axes_exchanged(self) -> Mirror {
        Mirror(self.0 & 4 | u8::from(self.negates_x()) << 1 | u8::from(self.negates_y()))
    }
}
