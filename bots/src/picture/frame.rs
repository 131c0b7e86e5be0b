//! Which part of the board a picture shows, and at what scale. Space is seen from above.

use std::ops::RangeInclusive;

use angel_protocol::{Cell, Position, Side};

use super::shape::Point;

/// The board's longer side, in pixels.
pub(super) const SIZE: i64 = 600;
/// The fewest and the most tiles across.
const TILES: (i64, i64) = (11, 120);
/// How many pixels beyond the board's edge a line is cut.
const BLEED: f64 = 60.0;

/// A square of the picture, counted from the north-west as `[row, column]`.
pub(super) type Tile = [i64; 2];

pub(super) struct Frame {
    /// The cell in the north-west corner.
    west: i64,
    north: i64,
    /// A tile's side in cells: 1, until cells would be too small to see.
    pub(super) cells: i64,
    /// A tile's side in pixels.
    pub(super) pixels: f32,
    /// How many rows and columns there are. The outermost may be cut by the picture's edge.
    pub(super) tiles: [i64; 2],
    /// The width and height of the board, in pixels.
    pub(super) size: Point,
}

impl Frame {
    /// Takes in the angel's whole flight, and the blocks and escape line that are near it.
    pub(super) fn around(start: &Position, moves: &[Cell]) -> Frame {
        let rules = start.rules();
        let of = |side| (0..).zip(moves).filter(move |&(ply, _)| rules.side_of(ply) == side).map(|(_, &cell)| cell);
        let power = i64::from(rules.reach()[0].max(rules.reach()[1]));
        let flight = of(Side::Angel).fold(Bounds::at(start.angel()), Bounds::with);
        let near = flight.grown(flight.span().max(8 * power).max(20));
        let line = rules.escape.into_iter().flat_map(|escape| [-1, 1].map(|sign| sign * escape as i32));
        let sights = of(Side::Devil).chain(start.blocked()).chain(line.map(|corner| Cell::new(corner, corner)));
        let view = sights.filter(|&cell| near.with(cell) == near).fold(flight.grown(power), Bounds::with).grown(1);

        let cells = (view.span() + TILES.1 - 3) / (TILES.1 - 2);
        let pixels = SIZE / (view.span() / cells + 2).clamp(TILES.0, TILES.1);
        let tiles = (SIZE + pixels - 1) / pixels;
        let low = |axis: usize| (view.low[axis] + view.high[axis] + 1 - tiles * cells).div_euclid(2);
        let north = low(1) + tiles * cells - 1;
        Frame { west: low(0), north, cells, pixels: pixels as f32, tiles: [tiles; 2], size: [SIZE as f32; 2] }
    }

    /// Takes in just the rectangle that has these corners.
    pub(super) fn between([one, other]: [Cell; 2]) -> Frame {
        let view = Bounds::at(one).with(other);
        let cells = (view.span() + TILES.1 - 1) / TILES.1;
        let [columns, rows] = [0, 1].map(|axis| (view.high[axis] - view.low[axis]) / cells + 1);
        let pixels = SIZE / rows.max(columns).max(TILES.0);
        let size = [columns, rows].map(|tiles| (tiles * pixels) as f32);
        Frame { west: view.low[0], north: view.high[1], cells, pixels: pixels as f32, tiles: [rows, columns], size }
    }

    /// The tile of a cell, which may be out of view.
    pub(super) fn tile(&self, cell: Cell) -> Tile {
        [self.north - i64::from(cell.y), i64::from(cell.x) - self.west].map(|n| n.div_euclid(self.cells))
    }

    /// The nearest tile that is at least `inset` tiles inside the view.
    pub(super) fn nearest(&self, tile: Tile, inset: i64) -> Tile {
        [0, 1].map(|axis| tile[axis].min(self.tiles[axis] - 1 - inset).max(inset))
    }

    pub(super) fn shows(&self, tile: Tile) -> bool {
        self.nearest(tile, 0) == tile
    }

    /// The x and the y of the cells in view.
    pub(super) fn ranges(&self) -> [RangeInclusive<i64>; 2] {
        let [rows, columns] = self.tiles.map(|tiles| tiles * self.cells);
        [self.west..=self.west + columns - 1, self.north - rows + 1..=self.north]
    }

    /// The x and y of the cell in the middle of a tile.
    pub(super) fn middle(&self, tile: Tile) -> [i32; 2] {
        let [down, across] = tile.map(|n| n * self.cells + self.cells / 2);
        [(self.west + across) as i32, (self.north - down) as i32]
    }

    /// The pixel at a tile's north-west corner.
    pub(super) fn corner(&self, [row, column]: Tile) -> Point {
        let margin = ((self.size[0] - self.tiles[1] as f32 * self.pixels) / 2.0).floor();
        [column, row].map(|n| margin + n as f32 * self.pixels)
    }

    /// The pixel at a point of the board. A cell's centre has whole coordinates.
    pub(super) fn point(&self, x: f64, y: f64) -> Point {
        let (margin, scale) = (self.corner([0, 0])[0], f64::from(self.pixels) / self.cells as f64);
        [x - self.west as f64, self.north as f64 - y].map(|cells| margin + ((cells + 0.5) * scale) as f32)
    }

    /// The parts of a line that are in view or nearly so, since TeX refuses a length of over six metres.
    pub(super) fn clip(&self, line: &[Point]) -> Vec<Vec<Point>> {
        let mut parts: Vec<Vec<Point>> = Vec::new();
        for [from, to] in line.windows(2).filter_map(|ends| self.clip_segment(ends[0], ends[1])) {
            match parts.last_mut() {
                Some(part) if part.last() == Some(&from) => part.push(to),
                _ => parts.push(vec![from, to]),
            }
        }
        parts
    }

    fn clip_segment(&self, from: Point, to: Point) -> Option<[Point; 2]> {
        let start = from.map(f64::from);
        let step = [0, 1].map(|axis| f64::from(to[axis]) - start[axis]);
        // The shares of the segment at which it comes into view and goes out.
        let mut enters = 0.0_f64;
        let mut leaves = 1.0_f64;
        for axis in [0, 1] {
            let edges = [-BLEED, f64::from(self.size[axis]) + BLEED];
            let [one, other] = edges.map(|edge| (edge - start[axis]) / step[axis]);
            enters = enters.max(one.min(other));
            leaves = leaves.min(one.max(other));
        }
        let at = |share: f64| [0, 1].map(|axis| (start[axis] + share * step[axis]) as f32);
        (enters <= leaves).then(|| [at(enters), at(leaves)])
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, PartialEq)]
struct Bounds {
    low: [i64; 2],
    high: [i64; 2],
}

impl Bounds {
    fn at(cell: Cell) -> Bounds {
        let at = [cell.x, cell.y].map(i64::from);
        Bounds { low: at, high: at }
    }

    fn with(self, cell: Cell) -> Bounds {
        let at = [cell.x, cell.y].map(i64::from);
        Bounds { low: [0, 1].map(|a| self.low[a].min(at[a])), high: [0, 1].map(|a| self.high[a].max(at[a])) }
    }

    fn grown(self, margin: i64) -> Bounds {
        Bounds { low: self.low.map(|n| n - margin), high: self.high.map(|n| n + margin) }
    }

    fn span(self) -> i64 {
        (self.high[0] - self.low[0]).max(self.high[1] - self.low[1]) + 1
    }
}
