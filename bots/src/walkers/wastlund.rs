//! An angel of power `[1, 2]`, on Wästlund's board of triangles.
//!
//! Read each cell as a triangle, with a side to its north, its south, and its west if x + y is even or else its
//! east. Triangles that share a corner are then within her reach of each other. She walks the border of the largest
//! wall that avoids her trail and has the least perimeter minus blocks, one side a move.

use angel_protocol::api::Evidence;
use angel_protocol::{AngelKind, Rules, Side, Sketch};

use super::cut::{BOTTOMLESS, Cut, Lattice};
use super::drawing;
use super::grid::{Point, point};
use super::pilot::{self, Ground, Walker};
use crate::Bot;
use crate::bot::Guarantee;

pub(super) const BOT: Bot = Bot {
    name: "wastlund",
    side: Side::Angel,
    description: "Reads the cells as triangles and walks along a wall that takes in every pocket the devil could \
                  shut. The board and the result are Wästlund's; the strategy, a minimum cut, is not from his paper.",
    source: "J. Wästlund, A weaker winning angel, Chalmers University of Technology, 2008.",
    preset: "wastlund",
    guarantee: Some(Guarantee {
        words: "Outlasts one block a turn at power [1, 2] for up to 1,000 rounds, and reaches any distance R up to \
                22 given 2R² rounds.",
        evidence: |_| Evidence::Argued,
        holds: |rules| rules.blocks == 1 && pilot::finishes_in_time(rules),
    }),
    sketches: true,
    level: None,
    needs_space: true,
    needs: |rules| {
        (rules.angel != AngelKind::Free || rules.reach()[1] < 2).then_some("a free angel of power 2 or more along y")
    },
    start: pilot::start::<Wastlund>,
};

/// Clockwise round a corner, as offsets from it: each triangle, and the far end of its side towards the one before.
const FAN: [(Point, Point); 6] = [
    (point(0, 1), point(0, 2)),
    (point(0, 0), point(1, 1)),
    (point(0, -1), point(1, -1)),
    (point(-1, -1), point(0, -2)),
    (point(-1, 0), point(-1, -1)),
    (point(-1, 1), point(-1, 1)),
];

/// Her place on the border: the corner ahead of her, and which of its triangles is the wall under her left hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    at: Point,
    slot: usize,
}

impl Corner {
    pub(super) const START: Corner = Corner { at: point(0, 1), slot: 3 };

    /// Moves on by one side, and gives the triangle beside that side.
    pub(super) fn advance(&mut self, mut is_wall: impl FnMut(Point) -> bool) -> Option<Point> {
        let slot = (1..6).map(|turn| (self.slot + turn) % 6).find(|&slot| !is_wall(self.at + FAN[slot].0))?;
        let (triangle, far_end) = FAN[slot];
        let landing = self.at + triangle;
        *self = Corner { at: self.at + far_end, slot: (slot + 3) % 6 };
        Some(landing)
    }
}

pub(super) struct Wastlund {
    cut: Cut,
    corner: Corner,
}

impl Walker for Wastlund {
    fn new(_rules: &Rules) -> Wastlund {
        Wastlund { cut: Cut::new(Lattice::Triangles, 1, BOTTOMLESS), corner: Corner::START }
    }

    fn hit(&mut self, at: Point, _hits: u32, ground: &Ground) {
        if ground.is_blocked(at) {
            self.cut.supply(at, 1);
        }
    }

    fn fly(&mut self, _ground: &Ground) -> Option<Point> {
        let landing = self.corner.advance(|at| self.cut.is_wall(at))?;
        self.cut.tread(landing, BOTTOMLESS);
        self.cut.end_move().then_some(landing)
    }

    fn memory(&self) -> usize {
        self.cut.memory()
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        Sketch::new(
            "She reads the cells as triangles and walks along the shaded wall. It takes in any group of them that \
             lengthens its border by at most one side for each block in the group.",
            drawing::wall("Wall", ground, (self.corner.at, 1), self.cut.survey(&ground.meter)),
        )
    }
}
