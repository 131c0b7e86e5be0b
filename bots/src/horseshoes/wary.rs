//! The angel who flees all blocks, however far.

use std::cmp::Reverse;

use angel_protocol::{Cell, Layer, Position, Role, Side, Sketch};

use crate::board::{catch_up, last_resort};
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "wary",
    side: Side::Angel,
    description: "Flies straight away from the mean of all the devil's blocks. One distant block steers her anywhere.",
    source: super::SOURCE,
    preset: "small-horseshoe",
    guarantee: None,
    sketches: true,
    level: None,
    needs_space: false,
    needs: super::needs,
    start: |_, _| Box::new(Wary::default()),
};

/// She keeps to whole numbers, so that her ties are exact.
#[derive(Default)]
struct Wary {
    seen: u32,
    hits: i128,
    sum: [i128; 2],
}

impl Wary {
    /// The way from the mean of his hits to her, and the larger of its two parts.
    fn away(&mut self, position: &Position) -> ([i128; 2], i128) {
        for (_, cell) in catch_up(position, &mut self.seen).filter(|&(side, _)| side == Side::Devil) {
            self.hits += 1;
            self.sum = [self.sum[0] + i128::from(cell.x), self.sum[1] + i128::from(cell.y)];
        }
        let away = [0, 1].map(|axis| self.hits * i128::from(position.angel().coordinates()[axis]) - self.sum[axis]);
        (away, away[0].abs().max(away[1].abs()).max(1))
    }
}

impl Strategy for Wary {
    fn choose(&mut self, position: &Position) -> Cell {
        let (away, scale) = self.away(position);
        let (angel, power) = (position.angel(), i128::from(position.rules().max_power()));
        let miss = |step: i32, away: i128| (scale * i128::from(step) - power * away).pow(2);
        let key = |to: &Cell| (miss(to.x - angel.x, away[0]) + miss(to.y - angel.y, away[1]), Reverse((to.y, to.x)));
        position.angel_moves().min_by_key(key).unwrap_or_else(|| last_resort(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let (away, scale) = self.away(position);
        if self.hits == 0 {
            return Some(Sketch::new("She has nothing to flee yet.", Vec::new()));
        }
        let from = [position.angel().x, position.angel().y].map(f64::from);
        let length = 4.0 * f64::from(position.rules().max_power());
        let to = [0, 1].map(|axis| from[axis] + length * away[axis] as f64 / scale as f64);
        let [x, y] = self.sum.map(|sum| sum / self.hits);
        Some(Sketch::new(
            format!("She flies straight away from the mean of all blocks, which is near ({x}, {y})."),
            vec![Layer::lines("Her heading", Role::Plan, vec![vec![from, to]])],
        ))
    }
}
