//! The angel who flees the blocks near her.

use std::cmp::Reverse;

use angel_protocol::{Cell, Layer, Position, Role, Side, Sketch};

use crate::board::{around, last_resort, squared_distance};
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "shy",
    side: Side::Angel,
    description: "Keeps as far as she can from the nearest block, and hops to and fro when none is near. \
                  She can be herded into a trap.",
    source: super::SOURCE,
    preset: "big-horseshoe",
    guarantee: None,
    sketches: true,
    level: None,
    needs_space: false,
    needs: super::needs,
    start: |_, _| Box::new(Shy),
};

struct Shy;

impl Strategy for Shy {
    fn choose(&mut self, position: &Position) -> Cell {
        reply(position, None).unwrap_or_else(|| last_resort(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let (blocks, sight) = (blocks_in_sight(position), sight(position));
        let feared = |&cell: &Cell| blocks.iter().any(|&block| squared_distance(cell, block) < sight);
        let feared = Layer::cells("Moves too near a block", Role::Avoided, position.angel_moves().filter(feared));
        let next = Layer::cells("Where she would go now", Role::Plan, reply(position, None));
        Some(Sketch::new("She keeps away from the blocks near her, and sees no others.", vec![feared, next]))
    }
}

/// Her move, if `extra` were blocked too.
pub(super) fn reply(position: &Position, extra: Option<Cell>) -> Option<Cell> {
    let mut blocks = blocks_in_sight(position);
    blocks.extend(extra);
    let (back, sight) = (previous_cell(position), sight(position));
    position.angel_moves().filter(|&cell| Some(cell) != extra).max_by_key(|&cell| {
        let clearance = blocks.iter().map(|&block| squared_distance(cell, block)).fold(sight, u64::min);
        (clearance, cell == back, Reverse(squared_distance(cell, position.angel())), cell.y, cell.x)
    })
}

/// The squared distance past which a block does not trouble her.
fn sight(position: &Position) -> u64 {
    u64::from(2 * position.rules().max_power()).pow(2)
}

fn blocks_in_sight(position: &Position) -> Vec<Cell> {
    let radius = 3 * position.rules().max_power() as i32;
    around(position.angel(), radius).filter(|&cell| position.is_blocked(cell)).collect()
}

fn previous_cell(position: &Position) -> Cell {
    let rules = position.rules();
    let ply = (0..position.ply()).rev().filter(|&ply| rules.side_of(ply) == Side::Angel).nth(1);
    ply.map_or(rules.origin(), |ply| position.moves()[ply as usize])
}
