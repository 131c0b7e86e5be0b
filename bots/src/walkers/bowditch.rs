//! Bowditch's angel: his first game, played on cells or on tiles of several cells.
//!
//! She walks as the phantom does, but along the largest wall that avoids her trail and has the least
//! `hits to fill a tile × perimeter − 4 × hits inside`. While a tile takes the devil four turns to fill, that wall
//! holds every pocket that he could shut, and she never visits a tile twice.

use angel_protocol::api::Evidence;
use angel_protocol::{AngelKind, Rules, Side, Sketch};

use super::cut::{BOTTOMLESS, Cut, Lattice};
use super::drawing;
use super::grid::{Point, Stance, point};
use super::pilot::{self, Ground, Walker, plane_power};
use crate::Bot;
use crate::bot::Guarantee;

pub(super) const SOURCE: &str =
    "B. H. Bowditch, The angel game in the plane, Combinatorics, Probability and Computing 16 (2007) 345–362.";

pub(super) const BOT: Bot = Bot {
    name: "bowditch",
    side: Side::Angel,
    description: "Steps along a wall that takes in every dead end the devil could shut, and at power 4 steps between \
                  crosses of five cells. She finds the dead ends by a minimum cut, not by the paper's search.",
    source: SOURCE,
    preset: "bowditch-1",
    guarantee: Some(Guarantee {
        words: "Never trapped when the devil needs four turns to fill one of her tiles: a single cell, a cross of \
                five at power 4, or an s × s square at power 2s − 1. Reaches any distance R given 2R² rounds. \
                Either may take at most 1,000 hits, and 4 a turn.",
        evidence: |_| Evidence::Argued,
        holds: |rules| Tiling::of(rules).cells() * rules.hits >= 4 * rules.blocks && pilot::finishes_in_time(rules),
    }),
    sketches: true,
    level: None,
    needs_space: true,
    needs: pilot::needs_four_ways,
    start: pilot::start::<Bowditch>,
};

/// Tiles such that she can fly from any cell of one to any cell of the four beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tiling {
    /// Squares of this width.
    Squares(i64),
    /// Cross (i, j) is the cell (2i − j, i + 2j) and its four neighbours.
    Crosses,
}

const CROSS: [Point; 5] = [point(0, 0), point(1, 0), point(-1, 0), point(0, 1), point(0, -1)];

impl Tiling {
    /// The largest tiles that her power allows.
    pub(super) fn of(rules: &Rules) -> Tiling {
        match plane_power(rules) {
            _ if rules.angel == AngelKind::Orthogonal => Tiling::Squares(1),
            4 => Tiling::Crosses,
            power => Tiling::Squares(power.div_ceil(2).into()),
        }
    }

    fn cells(self) -> u32 {
        match self {
            Tiling::Squares(width) => (width * width) as u32,
            Tiling::Crosses => 5,
        }
    }

    pub(super) fn tile(self, at: Point) -> Point {
        match self {
            Tiling::Squares(width) => point(at.x.div_euclid(width), at.y.div_euclid(width)),
            // An arm changes each of the two sums by at most 2, so rounding finds the centre.
            Tiling::Crosses => point((2 * at.x + at.y + 2).div_euclid(5), (2 * at.y - at.x + 2).div_euclid(5)),
        }
    }

    pub(super) fn cell(self, tile: Point, nth: u32) -> Point {
        match (self, i64::from(nth)) {
            (Tiling::Squares(width), nth) => point(tile.x * width + nth % width, tile.y * width + nth / width),
            (Tiling::Crosses, nth) => point(2 * tile.x - tile.y, tile.x + 2 * tile.y) + CROSS[nth as usize],
        }
    }
}

pub(super) struct Bowditch {
    tiling: Tiling,
    /// These two are in tiles.
    cut: Cut,
    stance: Stance,
}

impl Walker for Bowditch {
    fn new(rules: &Rules) -> Bowditch {
        let tiling = Tiling::of(rules);
        let cut = Cut::new(Lattice::Squares, (tiling.cells() * rules.hits) as i32, BOTTOMLESS);
        Bowditch { tiling, cut, stance: Stance::START }
    }

    fn hit(&mut self, at: Point, hits: u32, _ground: &Ground) {
        self.cut.supply(self.tiling.tile(at), 4 * hits as i32);
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        self.stance = self.stance.next_cell(|tile| self.cut.is_wall(tile))?;
        self.cut.tread(self.stance.at, BOTTOMLESS);
        let mut cells = (0..self.tiling.cells()).map(|nth| self.tiling.cell(self.stance.at, nth));
        cells.find(|&at| !ground.is_blocked(at)).filter(|_| self.cut.end_move())
    }

    fn memory(&self) -> usize {
        self.cut.memory()
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        let (here, mut is_wall) = (self.stance.at, self.cut.survey(&ground.meter));
        let (tiles, layers) = match self.tiling {
            Tiling::Squares(width) => {
                let tiles = if width == 1 { "cell to cell" } else { "square to square" };
                (tiles, drawing::wall("Wall", ground, (here, width), is_wall))
            }
            crosses @ Tiling::Crosses => {
                let grid = (crosses.cell(here, 0), 1);
                ("cross to cross", drawing::wall("Wall", ground, grid, |at| is_wall(crosses.tile(at))))
            }
        };
        let caption = format!(
            "She steps from {tiles} along the shaded wall. Every hit draws it outwards, finished or not, so that it \
             covers a dead end before the devil can shut it."
        );
        Sketch::new(caption, layers)
    }
}
