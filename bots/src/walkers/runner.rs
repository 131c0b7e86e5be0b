//! Máthé's Runner, who beats the nice devil at power 2.
//!
//! Each move takes her past at least two sides of the wall, and a block adds at most two. So the devil cannot close
//! it ahead of her, and being nice he may not close it behind her.

use angel_protocol::api::Evidence;
use angel_protocol::{DevilKind, Rules, Side, Sketch};

use super::drawing;
use super::grid::{Point, Stance};
use super::pilot::{self, Ground, Walker};
use crate::Bot;
use crate::bot::Guarantee;

pub(super) const BOT: Bot = Bot {
    name: "runner",
    side: Side::Angel,
    description: "Runs north with her left hand on the blocks, as far as power 2 allows. A devil who may block \
                  where she has been can shut her in.",
    source: "A. Máthé, The angel of power 2 wins, Combinatorics, Probability and Computing 16 (2007) 363–374.",
    preset: "nice-devil",
    guarantee: Some(Guarantee {
        words: "Escapes a nice devil with one block a turn to any distance R, given R(R + 1) rounds.",
        evidence: |_| Evidence::Proved,
        holds: |rules| {
            let in_time = |escape| u64::from(rules.rounds) >= u64::from(escape) * u64::from(escape + 1);
            rules.devil == DevilKind::Nice && rules.blocks == 1 && rules.escape.is_some_and(in_time)
        },
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs: pilot::needs_power_two,
    start: pilot::start::<Runner>,
};

/// The stances within her reach. After more steps than this she is going round in circles.
const STANCES: usize = 5 * 5 * 4;

pub(super) struct Runner {
    pub(super) stance: Stance,
}

impl Walker for Runner {
    fn new(_rules: &Rules) -> Runner {
        Runner { stance: Stance::START }
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        let start = self.stance.at;
        for _ in 0..=STANCES {
            let next = self.stance.next_side(|at| ground.is_plain_wall(at));
            if next.at.distance(start) > 2 {
                return Some(self.stance.at);
            }
            self.stance = next;
        }
        None
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        Sketch::new(
            "She takes the west and every block for a wall, and runs along it until one more step would be out of reach.",
            drawing::wall("Wall", ground, (self.stance.at, 1), |at| ground.is_plain_wall(at)),
        )
    }
}
