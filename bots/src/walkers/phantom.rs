//! The phantom, who wins Bowditch's second game.
//!
//! A block lengthens her way by at most four steps and costs the devil five plies, so after t moves y ≥ t/5.
//! The paper lets her walk back over cells that were blocked behind her; a gentle devil blocks none of those.

use angel_protocol::api::Evidence;
use angel_protocol::{DevilKind, Rules, Side, Sketch};

use super::grid::{Point, Stance};
use super::pilot::{self, Ground, Walker};
use super::{bowditch, drawing};
use crate::Bot;
use crate::bot::Guarantee;

pub(super) const BOT: Bot = Bot {
    name: "phantom",
    side: Side::Angel,
    description: "Takes single steps with her left hand on the blocks, into every dead end and out again. A devil \
                  who may block her trail can shut her in.",
    source: bowditch::SOURCE,
    preset: "bowditch-2",
    guarantee: Some(Guarantee {
        words: "Escapes a gentle or nice devil who needs five turns for a block to any distance R, given 5R rounds.",
        evidence: |_| Evidence::Argued,
        holds: |rules| {
            matches!(rules.devil, DevilKind::Gentle | DevilKind::Nice)
                && rules.hits >= 5 * rules.blocks
                && rules.escape.is_some_and(|escape| rules.rounds / 5 >= escape)
        },
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs: pilot::needs_four_ways,
    start: pilot::start::<Phantom>,
};

pub(super) struct Phantom {
    stance: Stance,
}

impl Walker for Phantom {
    fn new(_rules: &Rules) -> Phantom {
        Phantom { stance: Stance::START }
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        self.stance = self.stance.next_cell(|at| ground.is_plain_wall(at))?;
        Some(self.stance.at)
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        Sketch::new(
            "She takes the west and every finished block for a wall, and steps to the first of left, ahead, right and \
             back that is open.",
            drawing::wall("Wall", ground, (self.stance.at, 1), |at| ground.is_plain_wall(at)),
        )
    }
}
