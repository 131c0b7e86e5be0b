//! Kutz's hierarchy in space: cubes of cells, boxes of cubes, and for each a guardian who counts its blocks.
//!
//! This is the method without the proof. Kutz also keeps a clear road open ahead of her on every level, so that
//! unsafe cubes can never surround her; this angel only steers round them. A third level could not become unsafe
//! within a match, so there are two.

use angel_protocol::{AngelKind, Cell, Layer, Position, Role, Side, Sketch};
use rustc_hash::FxHashMap;

use super::route::route;
use crate::board::{around, catch_up, last_resort, squared_distance};
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "guardians",
    side: Side::Angel,
    description: "Heads north through cubes of 7 cells and boxes of 29 cubes, and steers round those that hold too \
                  many blocks. It is the method of Kutz's proof, without the part that makes it a proof.",
    source: "After Kutz, Conway's angel in three dimensions (2005).",
    preset: "guardians",
    guarantee: None,
    sketches: true,
    level: None,
    needs_space: false,
    needs: |rules| {
        (rules.angel != AngelKind::Free || rules.reach().iter().any(|&power| power < 13))
            .then_some("a free angel of power 13 or more in three dimensions")
    },
    start: |_, _| Box::new(Guardians::new()),
};

/// Power 13 reaches every cell of the 26 cubes around hers.
const CUBE: i32 = 7;
const BOX: i32 = 29 * CUBE;
/// The moves that she is allowed for crossing a box, and so the ratio of a box's limit to a cube's.
const CROSSING: u32 = 165;
/// The most blocks in a safe cube. Those that fall while she crosses a box leave it almost safe.
const SAFE: u32 = 170;
/// The most blocks in an almost safe cube, which still has a free cell.
const ALMOST_SAFE: u32 = 342;

/// Space cut into equal boxes, with the origin in the middle of one. A box is named by its place in the grid.
struct Level {
    side: i32,
    hits: FxHashMap<Cell, u32>,
}

impl Level {
    fn holding(&self, cell: Cell) -> Cell {
        let [x, y, z] = cell.coordinates().map(|c| (c + self.side / 2).div_euclid(self.side));
        Cell::in_space(x, y, z)
    }

    fn centre(&self, place: Cell) -> Cell {
        let [x, y, z] = place.coordinates().map(|c| c * self.side);
        Cell::in_space(x, y, z)
    }

    fn corners(&self, place: Cell) -> [Cell; 2] {
        [-self.side / 2, self.side / 2].map(|half| self.centre(place).offset([half; 3]))
    }

    fn hits(&self, place: Cell) -> u32 {
        self.hits.get(&place).copied().unwrap_or(0)
    }
}

struct Guardians {
    seen: u32,
    cubes: Level,
    boxes: Level,
    /// The y of the northmost box that she has been in. Aiming past it, she never undoes a detour to the south.
    northmost: i32,
}

impl Guardians {
    fn new() -> Guardians {
        let level = |side| Level { side, hits: FxHashMap::default() };
        Guardians { seen: 0, cubes: level(CUBE), boxes: level(BOX), northmost: 0 }
    }

    /// The next box, and the cubes that lead into it.
    fn plan(&mut self, position: &Position) -> Option<(Cell, Vec<Cell>)> {
        for (side, cell) in catch_up(position, &mut self.seen) {
            if side == Side::Angel {
                self.northmost = self.northmost.max(self.boxes.holding(cell).y);
            } else {
                for level in [&mut self.cubes, &mut self.boxes] {
                    *level.hits.entry(level.holding(cell)).or_default() += 1;
                }
            }
        }
        [SAFE, ALMOST_SAFE].into_iter().find_map(|limit| self.plan_within(position.angel(), limit))
    }

    fn plan_within(&self, angel: Cell, limit: u32) -> Option<(Cell, Vec<Cell>)> {
        const FACES: [[i32; 3]; 6] = [[0, 1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]];
        let hers = self.boxes.holding(angel);
        let to_north = |place: Cell| (self.northmost + 1 - place.y).max(0) as u32;
        let safe = |place| (self.boxes.hits(place) <= limit * CROSSING).then_some(0);
        let next = *route(hers, &FACES, to_north, safe)?.first()?;

        let steps: Vec<_> = around(Cell::in_space(0, 0, 0), 1).map(Cell::coordinates).collect();
        let middle = self.cubes.holding(self.boxes.centre(next));
        let to_next = |cube: Cell| cube.distance(middle).saturating_sub((BOX / CUBE / 2) as u32);
        let toll = |cube| {
            let on_the_way = [hers, next].contains(&self.boxes.holding(self.cubes.centre(cube)));
            Some(self.cubes.hits(cube)).filter(|&hits| on_the_way && hits <= limit)
        };
        Some((next, route(self.cubes.holding(angel), &steps, to_next, toll)?))
    }
}

impl Strategy for Guardians {
    fn choose(&mut self, position: &Position) -> Cell {
        let landing = self.plan(position).and_then(|(_, cubes)| {
            let centre = self.cubes.centre(*cubes.first()?);
            let free = around(centre, CUBE / 2).filter(|&cell| position.check(cell).is_ok());
            free.min_by_key(|&cell| squared_distance(cell, centre))
        });
        landing.unwrap_or_else(|| last_resort(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let Some((next, cubes)) = self.plan(position) else {
            return Some(Sketch::new("Unsafe cubes or boxes cut off every route.", Vec::new()));
        };
        let hers = self.cubes.holding(position.angel());
        let nearby = around(hers, 3).filter(|&cube| self.cubes.hits(cube) > 0);
        let (unsafe_cubes, touched): (Vec<_>, Vec<_>) = nearby.partition(|&cube| self.cubes.hits(cube) > SAFE);
        let layer = |label, role, cubes: &[Cell]| {
            Layer::boxes(label, role, cubes.iter().take(64).map(|&cube| self.cubes.corners(cube)))
        };
        let centres = [hers].into_iter().chain(cubes.iter().copied().take(64)).map(|cube| self.cubes.centre(cube));
        let course = centres.map(|cell| [cell.x.into(), cell.y.into()]).collect();
        Some(Sketch::new(
            format!(
                "Moves to the next safe box, the one around {}: {}. A cube is unsafe with more than {SAFE} blocks, \
                 and among safe ones she prefers the emptiest.",
                self.boxes.centre(next),
                cubes.len()
            ),
            vec![
                layer("Cubes with some blocks", Role::Avoided, &touched),
                layer("Unsafe cubes", Role::Urgent, &unsafe_cubes),
                layer("The cubes of her route", Role::Plan, &cubes),
                Layer::lines("Her route, from above", Role::Plan, vec![course]),
            ],
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::cells_between;
    use crate::testing::rules;

    /// The cells that she lands on in 60 moves, after she has waited at the origin for him to place `blocks`.
    fn flight(blocks: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        let mut position = Position::new(rules(r#"{"dimensions":3,"power":13,"blocks":500,"rounds":200}"#));
        let (mut blocks, mut angel, mut flight) = (blocks.into_iter().peekable(), Guardians::new(), Vec::new());
        while flight.len() < 60 {
            let cell = match position.turn().unwrap() {
                Side::Devil => blocks.next().unwrap_or(Cell::in_space(position.ply() as i32 * 7, -9999, 0)),
                Side::Angel if blocks.peek().is_some() => Cell::in_space(1 - position.angel().x, 0, 0),
                Side::Angel => {
                    flight.push(angel.choose(&position));
                    flight[flight.len() - 1]
                }
            };
            position.play(cell).unwrap();
        }
        flight
    }

    /// So many blocks in the cube at a place of the grid.
    fn heap(cube: Cell, blocks: u32) -> impl Iterator<Item = Cell> {
        around(Guardians::new().cubes.centre(cube), 3).take(blocks as usize)
    }

    #[test]
    fn on_an_empty_board_she_flies_due_north() {
        assert_eq!(flight([]), Vec::from_iter((1..=60).map(|moves| Cell::in_space(0, 7 * moves, 0))));
    }

    /// The screen covers every shortest way, so that only its being unsafe can turn her.
    #[test]
    fn she_goes_round_unsafe_cubes_but_through_safe_ones() {
        let cubes = Guardians::new().cubes;
        let screen: Vec<_> = cells_between(Cell::in_space(-1, 1, -1), Cell::in_space(1, 1, 1)).collect();
        let crosses = |blocks| {
            let flight = flight(screen.iter().flat_map(|&cube| heap(cube, blocks)));
            assert!(flight[59].y >= 7 * 59);
            flight.into_iter().any(|cell| screen.contains(&cubes.holding(cell)))
        };
        assert!(crosses(SAFE));
        assert!(!crosses(SAFE + 1));
    }

    #[test]
    fn shut_in_by_unsafe_cubes_she_leaves_through_one_that_is_almost_safe() {
        let door = Cell::in_space(1, -1, 0);
        let shell = around(Cell::in_space(0, 0, 0), 1).filter(|cube| cube.radius() == 1);
        let flight = flight(shell.flat_map(|cube| heap(cube, if cube == door { ALMOST_SAFE } else { 343 })));
        assert_eq!(Guardians::new().cubes.holding(flight[0]), door);
        assert!(flight[59].y > BOX);
    }

    #[test]
    fn she_goes_round_an_unsafe_box_but_through_a_safe_one() {
        let (boxes, north) = (Guardians::new().boxes, Cell::in_space(0, 1, 0));
        let crosses = |blocks: u32| {
            // In a corner of the box, far from the cubes that she would use.
            let flight = flight(around(Cell::in_space(80, BOX + 80, 80), 16).take(blocks as usize));
            assert!(boxes.holding(flight[59]).y >= 2);
            flight.into_iter().any(|cell| boxes.holding(cell) == north)
        };
        assert!(crosses(SAFE * CROSSING));
        assert!(!crosses(SAFE * CROSSING + 1));
    }
}
