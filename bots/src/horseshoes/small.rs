//! The trap for the wary angel: one distant block fixes her course, and a tiny horseshoe waits on it.

use angel_protocol::{Cell, Layer, Position, Role, Rules, Side, Sketch};

use super::{cells, rectangle};
use crate::board::{close_in, first_open, last_resort};
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "small-horseshoe",
    side: Side::Devil,
    description: "Scares the wary angel due north with one block a billion cells south, and builds a tiny trap \
                  on her course. It is made for her: another angel can just go round.",
    source: super::SOURCE,
    preset: "small-horseshoe",
    guarantee: None,
    sketches: true,
    level: None,
    needs_space: false,
    needs: super::needs,
    start: |rules, _| Box::new(SmallHorseshoe::new(rules)),
};

/// So far south that it outweighs every other block.
const SCARECROW: Cell = Cell::new(0, -Cell::LIMIT);

struct SmallHorseshoe {
    /// The y of the slot's dead end: as far as she flies while he builds.
    end: i32,
    walls: [[Cell; 2]; 3],
    /// The slot, but for its last two cells.
    plug: [[Cell; 2]; 1],
}

impl SmallHorseshoe {
    fn new(rules: &Rules) -> SmallHorseshoe {
        let power = rules.max_power() as i32;
        let end = power * (2 * power + 1) * (2 * power + 2);
        let (south, north) = (end - power - 1, end + power);
        let walls = [[-power, south, -1, north], [0, end + 1, 0, north], [1, south, power, north]].map(rectangle);
        SmallHorseshoe { end, walls, plug: [rectangle([0, south, 0, end - 2])] }
    }

    fn waiting(&self, position: &Position) -> bool {
        position.angel().y < self.end - 1 && position.hits(self.plug[0][0]) == 0
    }
}

impl Strategy for SmallHorseshoe {
    fn choose(&mut self, position: &Position) -> Cell {
        if let Some(cell) = first_open(position, [SCARECROW].into_iter().chain(cells(&self.walls))) {
            cell
        } else if self.waiting(position) {
            let spare = SCARECROW.offset([0, position.ply() as i32, 0]);
            first_open(position, [spare]).unwrap_or_else(|| last_resort(position))
        } else {
            first_open(position, cells(&self.plug)).unwrap_or_else(|| close_in(position))
        }
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let mut layers = vec![Layer::boxes("The horseshoe", Role::Plan, self.walls)];
        let caption = if self.waiting(position) {
            layers.push(Layer::lines("Her course", Role::Plan, vec![vec![[0.0, 0.0], [0.0, self.end.into()]]]));
            "A block a billion cells south sends a wary angel due north, straight into the slot of the horseshoe."
        } else {
            layers.push(Layer::boxes("The slot behind her", Role::Urgent, self.plug));
            "A wary angel pushes on against the end of the slot, and he fills it behind her."
        };
        Some(Sketch::new(caption, layers))
    }
}
