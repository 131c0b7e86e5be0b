//! Berlekamp's devil, who traps every chess king: corner stones, a ring held with one block a move, then halving.

mod need;
#[cfg(test)]
mod tests;

use angel_protocol::api::Evidence;
use angel_protocol::{Cell, DevilKind, Layer, Position, Role, Rules, Side, Sketch};

use crate::board::{around, cells_between, close_in, first_open, squared_distance};
use crate::bot::Guarantee;
use crate::halving::Halving;
use crate::{Bot, Strategy};
use need::{RADIUS, corner_stones, need};

pub(crate) const BOT: Bot = Bot {
    name: "berlekamp",
    side: Side::Devil,
    description: "Puts three stones near each corner of a ring 17 cells out, holds the ring with one block for each \
                  of the king's moves, and then halves her room until she is trapped.",
    source: "Berlekamp, Conway and Guy, Winning Ways (1982), chapter 19. The stones and the table are this project's.",
    preset: "berlekamp",
    guarantee: Some(Guarantee {
        words: "Beats every king if he is a free devil and a block takes one hit: with an escape distance of 17 or \
                more, or with none and at least 238 rounds. If the angel starts, 18 and 239.",
        evidence: |_| Evidence::Proved,
        holds,
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs: |rules| (rules.reach() != KING).then_some("an angel of power 1 in the plane"),
    start: |_, _| Box::new(Berlekamp),
};

const KING: [u32; 3] = [1, 1, 0];
/// 136 blocks close the ring, and at most 102 more trap her.
const BLOCKS_TO_TRAP: u32 = 238;

fn holds(rules: &Rules) -> bool {
    let head_start = u32::from(rules.first == Side::Angel);
    let in_time = rules.rounds >= BLOCKS_TO_TRAP + head_start;
    rules.devil == DevilKind::Free
        && rules.hits == 1
        && rules.escape.map_or(in_time, |escape| escape >= RADIUS as u32 + head_start)
}

struct Berlekamp;

impl Strategy for Berlekamp {
    fn choose(&mut self, position: &Position) -> Cell {
        let Some(plan) = Plan::new(position) else { return close_in(position) };
        let nearest = |cells: Vec<Cell>| {
            let open = cells.into_iter().filter(|&cell| position.check(cell).is_ok());
            open.min_by_key(|&cell| squared_distance(cell, position.angel()))
        };
        nearest(plan.stones)
            .or_else(|| nearest(plan.need))
            .or_else(|| nearest(plan.walls.iter().flat_map(|&[low, high]| cells_between(low, high)).collect()))
            .or_else(|| first_open(position, finish(plan.halving, position.angel())))
            .unwrap_or_else(|| close_in(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let Some(plan) = Plan::new(position) else {
            return Some(Sketch::new("She is past the ring, and he has no plan left.", Vec::new()));
        };
        let ring = plan.walls.iter().flat_map(|&[low, high]| cells_between(low, high));
        let gaps = ring.filter(|&cell| !position.is_blocked(cell)).count();
        let ring = Layer::boxes("The ring", Role::Plan, plan.walls);
        Some(if plan.stones.iter().any(|&cell| !position.is_blocked(cell)) {
            let caption = "While she is far from the ring, he puts three stones near each of its corners.";
            Sketch::new(caption, vec![ring, Layer::cells("Corner stones", Role::Urgent, plan.stones)])
        } else if gaps > 0 {
            let caption = format!(
                "Each of her steps adds at most one cell to those he needs, so he keeps up. Gaps in the ring: {gaps}."
            );
            Sketch::new(caption, vec![ring, Layer::cells("Cells he needs", Role::Urgent, plan.need)])
        } else {
            let room = Layer::boxes("Her room", Role::Plan, [plan.halving.room]);
            let cut = Layer::boxes("The next cut", Role::Urgent, [plan.halving.cut]);
            Sketch::new("The ring is closed. He halves her room until none is left.", vec![room, cut])
        })
    }
}

/// What he blocks, the most pressing first.
struct Plan {
    stones: Vec<Cell>,
    need: Vec<Cell>,
    walls: [[Cell; 2]; 4],
    halving: Halving,
}

impl Plan {
    /// `None` unless she is inside the ring. Its centre is where she stood at his first ply.
    fn new(position: &Position) -> Option<Plan> {
        let head_start = position.moves().first().filter(|_| position.rules().first == Side::Angel);
        let centre = head_start.copied().unwrap_or(Cell::new(0, 0));
        let king = position.angel();
        let placed = |cell: Cell| cell.offset(centre.coordinates());
        let corners = |[x0, y0, x1, y1]: [i32; 4]| [placed(Cell::new(x0, y0)), placed(Cell::new(x1, y1))];
        let r = RADIUS;
        (king.distance(centre) < r as u32).then(|| Plan {
            stones: corner_stones().map(placed).collect(),
            need: need(king.offset([-centre.x, -centre.y, 0])).into_iter().map(placed).collect(),
            walls: [[-r, r, r, r], [-r, -r, r, -r], [-r, 1 - r, -r, r - 1], [r, 1 - r, r, r - 1]].map(corners),
            halving: Halving::new(corners([1 - r, 1 - r, r - 1, r - 1]), KING, king, |cell| position.is_blocked(cell)),
        })
    }
}

/// His choices inside the closed ring: the cut, or her neighbours while she stands in its last gap.
fn finish(halving: Halving, king: Cell) -> impl Iterator<Item = Cell> {
    halving.cells().chain(around(king, 1))
}
