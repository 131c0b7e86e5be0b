//! The trap for the shy angel: built out of her sight, and so large that she is inside before she sees it.

use angel_protocol::{Cell, Layer, Position, Role, Rules, Side, Sketch};

use super::{cells, rectangle, shy};
use crate::board::{close_in, first_open, squared_distance};
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "big-horseshoe",
    side: Side::Devil,
    description: "Builds a pen where the shy angel cannot see it, herds her in and shuts it. \
                  It is made for her: another angel can just fly away.",
    source: super::SOURCE,
    preset: "big-horseshoe",
    guarantee: None,
    sketches: true,
    level: None,
    needs_space: false,
    needs: super::needs,
    start: |rules, _| Box::new(BigHorseshoe::new(rules)),
};

struct BigHorseshoe {
    /// The y of the pen's centre.
    middle: i32,
    walls: [[Cell; 2]; 3],
    mouth: [[Cell; 2]; 1],
}

impl BigHorseshoe {
    fn new(rules: &Rules) -> BigHorseshoe {
        let power = rules.max_power() as i32;
        let (inner, outer, middle) = (6 * power, 7 * power, 10 * power + 1);
        let (south, north) = (middle - outer, middle + outer);
        let west = [-outer, south, -inner - 1, north];
        let east = [inner + 1, south, outer, north];
        let walls = [west, [-inner, middle + inner + 1, inner, north], east].map(rectangle);
        BigHorseshoe { middle, walls, mouth: [rectangle([-inner, south, inner, middle - inner - 1])] }
    }

    /// Herding ends when she is level with the centre, and for good once he has begun on the mouth.
    fn herding(&self, position: &Position) -> bool {
        position.angel().y < self.middle && position.hits(self.mouth[0][0]) == 0
    }

    /// The block behind her that sends her most nearly up the middle.
    fn herd(&self, position: &Position) -> Option<Cell> {
        let angel = position.angel();
        let aim = Cell::new(0, angel.y + 2 * position.rules().max_power() as i32);
        let behind = position.angel_moves().filter(|&cell| cell.y < angel.y && position.check(cell).is_ok());
        behind.min_by_key(|&cell| shy::reply(position, Some(cell)).map(|to| squared_distance(to, aim)))
    }
}

impl Strategy for BigHorseshoe {
    fn choose(&mut self, position: &Position) -> Cell {
        first_open(position, cells(&self.walls))
            .or_else(|| {
                if self.herding(position) { self.herd(position) } else { first_open(position, cells(&self.mouth)) }
            })
            .unwrap_or_else(|| close_in(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let mut layers = vec![Layer::boxes("The horseshoe", Role::Plan, self.walls)];
        let caption = if first_open(position, cells(&self.walls)).is_some() {
            "He builds a horseshoe just too far away for a shy angel to see."
        } else if self.herding(position) {
            layers.push(Layer::cells("Where he wants her", Role::Urgent, [Cell::new(0, self.middle)]));
            "He blocks just behind her, so that she shies away into the horseshoe."
        } else if first_open(position, cells(&self.mouth)).is_some() {
            layers.push(Layer::boxes("Its mouth", Role::Urgent, self.mouth));
            "He closes the mouth, too far from her to be noticed."
        } else {
            "The pen is shut. He fills it, nearest cell first."
        };
        Some(Sketch::new(caption, layers))
    }
}
