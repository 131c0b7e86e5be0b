//! Guardians in the manner of Kutz, for an angel of power 13 in space.
//!
//! She flies north through three nested tubes ([`flight`]). Each of the outer two has a guardian who keeps it so
//! empty that the next one in can be kept empty too ([`tube`]), and the innermost always has a free cell.

mod flight;
#[cfg(test)]
mod tests;
mod tube;

use std::sync::LazyLock;

use angel_protocol::api::Evidence;
use angel_protocol::{Cell, Layer, Position, Role, Rules, Side, Sketch};

use self::flight::{Flight, HIGHWAY, LAYER, ROAD};
use super::may_fly_north;
use crate::board::{catch_up, cells_between, last_resort, squared_distance};
use crate::bot::Guarantee;
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "guardians",
    side: Side::Angel,
    description: "Flies north along a narrow road inside a wide highway. Each is steered so that it holds few blocks, \
                  and ends where most ways on hold few.",
    source: "After Kutz, Conway's angel in three dimensions (2005). The tubes and their argument, for finite matches \
             only, are this project's.",
    preset: "highway",
    guarantee: Some(Guarantee {
        words: "Never trapped by up to 3 blocks a turn, however long the match, and gets at least 7t − 3 cells away \
                in t rounds.",
        evidence: |_| Evidence::Argued,
        holds,
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs: |rules| {
        (!may_fly_north(rules) || rules.reach().iter().any(|&power| power < POWER))
            .then_some("a free, northbound or never_south angel of power 13 or more in three dimensions")
    },
    start: |rules, _| Box::new(Guardians::new(rules)),
};

/// It takes her from any cell of one window to any cell of the next.
const POWER: u32 = 13;
/// The most blocks a turn that the tubes' limits allow for.
const BLOCKS: u32 = 3;

fn holds(rules: &Rules) -> bool {
    let flown = rules.rounds as i32 * LAYER - LAYER / 2;
    rules.blocks <= BLOCKS && rules.escape.is_none_or(|escape| escape as i32 <= flown)
}

/// The cells of a window as steps from its lowest, the middle first.
static LANDINGS: LazyLock<Vec<[i32; 3]>> = LazyLock::new(|| {
    let middle = Cell::in_space(ROAD.side / 2, LAYER / 2, ROAD.side / 2);
    let highest = Cell::in_space(ROAD.side - 1, LAYER - 1, ROAD.side - 1);
    let mut cells: Vec<_> = cells_between(Cell::in_space(0, 0, 0), highest).collect();
    cells.sort_by_key(|&cell| squared_distance(cell, middle));
    cells.into_iter().map(Cell::coordinates).collect()
});

struct Guardians {
    seen: u32,
    flight: Flight,
}

impl Guardians {
    fn new(rules: &Rules) -> Guardians {
        Guardians { seen: 0, flight: Flight::new(rules.origin()) }
    }

    /// Follows the plies so far. After a move that missed the window, she begins a new flight from where it ended.
    /// That flight knows no earlier blocks, or somebody else's long match would cost the square of its length.
    fn catch_up(&mut self, position: &Position) {
        for (side, cell) in catch_up(position, &mut self.seen) {
            if side == Side::Devil {
                self.flight.hit(cell);
                continue;
            }
            self.flight.plan();
            if is_between(cell, self.flight.window(self.flight.layer + 1)) {
                self.flight.layer += 1;
            } else {
                self.flight = Flight::new(cell);
            }
        }
        if position.turn() == Some(Side::Angel) {
            self.flight.plan();
        }
    }
}

impl Strategy for Guardians {
    fn choose(&mut self, position: &Position) -> Cell {
        self.catch_up(position);
        let [low, _] = self.flight.window(self.flight.layer + 1);
        let free = LANDINGS.iter().map(|&step| low.offset(step)).find(|&cell| position.check(cell).is_ok());
        free.unwrap_or_else(|| last_resort(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        self.catch_up(position);
        Some(sketch(&self.flight))
    }
}

fn is_between(cell: Cell, corners: [Cell; 2]) -> bool {
    let [low, high] = corners.map(Cell::coordinates);
    (0..3).all(|axis| (low[axis]..=high[axis]).contains(&cell.coordinates()[axis]))
}

fn sketch(flight: &Flight) -> Sketch {
    let Flight { layer, road, highway, .. } = flight;
    let Some(leg) = road.legs().checked_sub(1) else {
        let start = Layer::boxes("Where her road starts", Role::Plan, [flight.window(0)]);
        return Sketch::new("She will plan a highway north, and a road inside it, as she moves.", vec![start]);
    };
    let road_layers = *ROAD.layers(leg).start()..=*ROAD.layers(leg + 1).end();
    let on_highway = flight.blocks_on_highway(road_layers);
    let highway_leg = HIGHWAY.leg(*layer);
    let caption = format!(
        "Blocks in this leg of her road: {}; in the legs that leave its end, on average: {}. She takes the \
         straightest leg with at most {} and {}. This leg of the highway around it has {}, of {} allowed.",
        road.leg_load(leg, &on_highway),
        road.junction_load(&on_highway),
        ROAD.safe_leg,
        ROAD.safe_junction,
        highway.leg_load(highway_leg, &flight.blocks(HIGHWAY.layers(highway_leg))),
        HIGHWAY.safe_leg,
    );

    let drawn = *layer..=road.end() + ROAD.moves;
    let edge = |corner: usize, outwards: f64| {
        let cells = drawn.clone().map(|layer| flight.highway_at(layer)[corner]);
        cells.map(|cell| [f64::from(cell.x) + outwards, cell.y.into()]).collect()
    };
    let mut ahead = (layer + 1..=road.end()).map(|layer| flight.window(layer));
    let next = ahead.next();
    Sketch::new(
        caption,
        vec![
            Layer::lines("The highway's sides", Role::Plan, vec![edge(0, -0.5), edge(1, 0.5)]),
            Layer::boxes("Her road, to the next junction", Role::Plan, ahead),
            Layer::boxes("The window for her next move", Role::Urgent, next),
        ],
    )
}
