//! Kloster's angel of power 2.
//!
//! She walks the border of an *evaded* region, two sides a turn. After each block the region takes in every group
//! of cells that lengthens the border by at most 2 for each block in it. A side that she has walked stays border
//! for good, so that covering the cell beside it would cost that side and its reverse: a demand of 2.

use angel_protocol::api::Evidence;
use angel_protocol::{Rules, Side, Sketch};

use super::cut::{self, Cut, Lattice};
use super::drawing;
use super::grid::{Point, Stance};
use super::pilot::{self, Ground, Walker, plane_power};
use crate::Bot;
use crate::bot::Guarantee;

pub(super) const BOT: Bot = Bot {
    name: "kloster",
    side: Side::Angel,
    description: "Walks the border of a region that she gives up, and widens it whenever the blocks taken in pay for \
                  the longer way round. Unlike the paper's, her region may have islands. In space she keeps to one plane.",
    source: "O. Kloster, A solution to the Angel Problem, Theoretical Computer Science 389 (2007) 152–161.",
    preset: "classic",
    guarantee: Some(Guarantee {
        words: "Never trapped when her power along x and y is at least twice the devil's blocks a turn, and there \
                is no escape distance to reach, in a match of at most 1,000 blocks and 4 a turn.",
        evidence: |_| Evidence::Argued,
        holds: |rules| {
            let is_strong = plane_power(rules) >= 2 * rules.blocks;
            is_strong && rules.escape.is_none() && cut::lasts(rules.blocks, rules.rounds)
        },
    }),
    sketches: true,
    level: None,
    needs_space: true,
    needs: pilot::needs_power_two,
    start: pilot::start::<Kloster>,
};

pub(super) struct Kloster {
    pub(super) cut: Cut,
    pub(super) stance: Stance,
    /// Where her last move ended.
    landed: Point,
    /// Against several blocks a turn, one move is several turns of the paper's game, each after one block.
    turns_per_move: u32,
    /// The devil's plies since her last move.
    plies: u32,
}

impl Kloster {
    /// Walks one side of the border. It fails if the region has closed over her, which the theorem rules out.
    pub(super) fn step(&mut self) -> Option<()> {
        let next = self.stance.next_side(|at| self.cut.is_wall(at));
        if next.at == self.stance.at && self.cut.is_wall(next.at) {
            return None;
        }
        self.cut.tread(next.at, 2);
        self.stance = next;
        Some(())
    }

    fn turn(&mut self) -> Option<()> {
        self.step()?;
        self.step()
    }
}

impl Walker for Kloster {
    fn new(rules: &Rules) -> Kloster {
        Kloster {
            cut: Cut::new(Lattice::Squares, 1, 2),
            stance: Stance::START,
            landed: Point::ORIGIN,
            turns_per_move: rules.blocks.min(plane_power(rules) / 2),
            plies: 0,
        }
    }

    fn before_ply(&mut self) {
        if (1..self.turns_per_move).contains(&self.plies) {
            // If this fails, so will the last turn, which `fly` plays.
            self.turn();
        }
        self.plies += 1;
    }

    fn hit(&mut self, at: Point, _hits: u32, ground: &Ground) {
        if ground.is_blocked(at) {
            self.cut.supply(at, 2);
        }
    }

    fn fly(&mut self, _ground: &Ground) -> Option<Point> {
        let played = std::mem::take(&mut self.plies).clamp(1, self.turns_per_move) - 1;
        for _ in played..self.turns_per_move {
            self.turn()?;
        }
        // Several turns can end where they began, and she may not pass. A cell has only four sides to walk.
        for _ in 0..4 {
            if self.stance.at == self.landed {
                self.turn()?;
            }
        }
        self.landed = self.stance.at;
        self.cut.end_move().then_some(self.landed)
    }

    fn memory(&self) -> usize {
        self.cut.memory()
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        Sketch::new(
            "She has given up the shaded region and walks its border. It takes in any group of cells that lengthens \
             the border by at most two sides for each block in the group, however far away.",
            drawing::wall("Evaded region", ground, (self.landed, 1), self.cut.survey(&ground.meter)),
        )
    }
}
