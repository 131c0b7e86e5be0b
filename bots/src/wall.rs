//! Conway's devil for an angel who must always fly north.
//!
//! He builds a wall far ahead, as thick as her power. The part of it that she can still reach, her cone, only
//! shrinks. Conway blocks every m-th cell of it and starts again each time she halves the distance. Taking the
//! cells in bit-reversed order does the same without stages: the blocks are always evenly spread.

use std::ops::RangeInclusive;

use angel_protocol::api::Evidence;
use angel_protocol::{AngelKind, Cell, DevilKind, Position, Role, Rules, Side, Sketch};

use crate::board::close_in;
use crate::bot::Guarantee;
use crate::{Bot, Strategy, cone};

pub(crate) const BOT: Bot = Bot {
    name: "wall",
    side: Side::Devil,
    description: "Spreads his blocks evenly over the part of a distant wall that a northbound angel can still \
                  reach. That part shrinks as she comes, and is solid when she arrives.",
    source: "Conway, The angel problem (1996), without his stages. The distances were found by exhaustive search.",
    preset: "wall",
    guarantee: Some(Guarantee {
        words: "Traps every northbound angel if he starts, a block takes one hit, and he has at least: 13 rounds \
                at power 1; 36 rounds with 4 blocks, 188 with 3 or 4,500 with 2 at power 2; 1,500 with 9 at power \
                3. An escape distance must be at least the power times those rounds.",
        evidence: |_| Evidence::CheckedBySearch,
        holds,
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs: |rules| {
        (rules.dimensions != 2 || rules.angel != AngelKind::Northbound || rules.devil != DevilKind::Free)
            .then_some("a northbound angel and a free devil in the plane")
    },
    start: |rules, _| Box::new(Wall::new(rules)),
};

/// Power, blocks a turn, and a row at which the wall stops every angel. For each power the nearest comes first.
const VERIFIED: [(u32, u32, u32); 5] = [(1, 1, 13), (2, 4, 36), (2, 3, 188), (2, 2, 4500), (3, 9, 1500)];

fn verified_row(rules: &Rules) -> Option<u32> {
    let fits = |&&(power, blocks, _): &&(u32, u32, u32)| rules.reach() == [power, power, 0] && rules.blocks >= blocks;
    VERIFIED.iter().find(fits).map(|&(_, _, row)| row)
}

fn holds(rules: &Rules) -> bool {
    let room = |row| rules.rounds >= row && rules.escape.is_none_or(|escape| escape >= rules.max_power() * row);
    rules.first == Side::Devil && rules.hits == 1 && verified_row(rules).is_some_and(room)
}

/// The wall's cells are numbered column by column. A cell's rank is its number with the bits reversed.
struct Wall {
    /// The southmost of its rows.
    row: i64,
    /// Her power sideways.
    slope: i64,
    /// Her power northwards.
    thickness: i64,
    /// Every cell of her cone with a lower rank is blocked.
    floor: u64,
}

impl Strategy for Wall {
    fn choose(&mut self, position: &Position) -> Cell {
        while let Some(number) = self.lowest(position.angel(), self.floor) {
            if position.check(self.cell(number)).is_ok() {
                return self.cell(number);
            }
            let Some(floor) = rank(number).checked_add(1) else { break };
            self.floor = floor;
        }
        close_in(position)
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let angel = position.angel();
        let Some(cone) = self.cone(angel) else {
            return Some(Sketch::new("She has reached the wall's row, and he has no plan left.", Vec::new()));
        };
        let (low, high) = (self.cell(*cone.start()), self.cell(*cone.end()));
        let cells = cone.end() - cone.start() + 1;
        Some(Sketch::new(
            format!(
                "She can still reach {cells} cells of the wall at y = {}. He spreads his blocks over those.",
                low.y
            ),
            cone::layers(angel, [low, high], Role::Urgent),
        ))
    }
}

impl Wall {
    fn new(rules: &Rules) -> Wall {
        let [slope, thickness, _] = rules.reach();
        // Short of a verified row, the farthest that she is sure to come to. The cap keeps the cone on the board.
        let farthest = rules.rounds.min(rules.escape.unwrap_or(u32::MAX)).min(100_000);
        let row = verified_row(rules).map_or(farthest, |row| row.min(farthest));
        Wall { row: row.into(), slope: slope.into(), thickness: thickness.into(), floor: 0 }
    }

    /// The numbers of the cells that she can still reach, while she is south of the wall.
    fn cone(&self, angel: Cell) -> Option<RangeInclusive<i64>> {
        let (x, spread) = (i64::from(angel.x), self.slope * (self.row - i64::from(angel.y)));
        (spread > 0).then(|| self.thickness * (x - spread)..=self.thickness * (x + spread + 1) - 1)
    }

    fn cell(&self, number: i64) -> Cell {
        Cell::new(number.div_euclid(self.thickness) as i32, (self.row + number.rem_euclid(self.thickness)) as i32)
    }

    /// The number in her cone with the lowest rank from `floor` up.
    fn lowest(&self, angel: Cell, floor: u64) -> Option<i64> {
        lowest_ending_in(&self.cone(angel)?, floor, 0, 0)
    }
}

fn rank(number: i64) -> u64 {
    number.reverse_bits() as u64
}

/// Searches the numbers whose last `bits` bits are `ending`. Those with a 0 before that all rank below those with a 1.
fn lowest_ending_in(numbers: &RangeInclusive<i64>, floor: u64, ending: i64, bits: u32) -> Option<i64> {
    let step = 1 << bits;
    let first = numbers.start() + ((ending - numbers.start()) & (step - 1));
    if first > *numbers.end() || rank(ending) | (u64::MAX >> bits) < floor {
        return None;
    }
    if first + step > *numbers.end() {
        return (rank(first) >= floor).then_some(first);
    }
    lowest_ending_in(numbers, floor, ending, bits + 1)
        .or_else(|| lowest_ending_in(numbers, floor, ending + step, bits + 1))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, VecDeque};

    use angel_protocol::Reason;

    use super::*;
    use crate::testing::{duel, rules};

    /// Tries every angel. The blocked part of her cone is always all ranks below a floor, and a lower floor is
    /// better for her, so it is enough to know the lowest floor with which she can come to each cell.
    fn stops_every_angel(power: u32, blocks: u32, row: u32) -> bool {
        let wall = Wall { row: row.into(), slope: power.into(), thickness: power.into(), floor: 0 };
        let (power, row) = (power as i32, row as i32);
        let middle = power * row;
        let unreached = vec![None; 2 * middle as usize + 1];
        let mut floors = VecDeque::from(vec![unreached.clone(); power as usize + 1]);
        floors[0][middle as usize] = Some(0);
        for y in 0..row {
            for (x, floor) in (-middle..).zip(floors.pop_front().unwrap()) {
                let block = |floor, _| rank(wall.lowest(Cell::new(x, y), floor)?).checked_add(1);
                let Some(floor) = floor.and_then(|floor| (0..blocks).try_fold(floor, block)) else { continue };
                for (dy, to) in (1..=power).flat_map(|dy| (x - power..=x + power).map(move |to| (dy, to))) {
                    if y + dy < row {
                        let best = &mut floors[dy as usize - 1][(middle + to) as usize];
                        *best = Some(floor.min(best.unwrap_or(floor)));
                    } else if rank((power * to + y + dy - row).into()) >= floor {
                        return false;
                    }
                }
            }
            floors.push_back(unreached.clone());
        }
        true
    }

    #[test]
    fn the_small_walls_stop_every_angel_and_one_row_nearer_they_do_not() {
        for (power, blocks, row) in VERIFIED.into_iter().filter(|&(_, _, row)| row < 1000) {
            assert!(stops_every_angel(power, blocks, row));
            assert!(!stops_every_angel(power, blocks, row - 1));
        }
    }

    #[test]
    #[ignore = "searches 47 million cells"]
    fn the_large_walls_stop_every_angel() {
        for (power, blocks, row) in VERIFIED.into_iter().filter(|&(_, _, row)| row >= 1000) {
            assert!(stops_every_angel(power, blocks, row));
        }
    }

    /// The bot itself, through the referee. Only the blocks in her cone can matter, so only they are remembered.
    #[test]
    fn every_northbound_king_is_trapped() {
        let (mut open, mut seen) = (vec![Position::new(rules("wall"))], BTreeSet::new());
        while let Some(mut position) = open.pop() {
            let mut wall = Wall::new(position.rules());
            position.play(wall.choose(&position)).unwrap();
            let cone = wall.cone(position.angel()).unwrap();
            let blocked: BTreeSet<_> = position
                .blocked()
                .filter(|cell| cell.y > position.angel().y && cone.contains(&cell.x.into()))
                .collect();
            if let Some(outcome) = position.outcome() {
                assert_eq!(outcome.reason, Reason::Trapped);
            } else if seen.insert((position.angel(), blocked)) {
                for to in position.angel_moves() {
                    let mut next = position.clone();
                    next.play(to).unwrap();
                    assert!(next.outcome().is_none_or(|outcome| outcome.reason == Reason::Trapped));
                    open.extend(next.turn().map(|_| next));
                }
            }
        }
        assert!(seen.len() >= 12 * 12, "she came to every cell south of the last row");
    }

    #[test]
    fn the_thick_walls_trap_the_sharp_angel() {
        for text in ["thick-wall", r#"{"angel":"northbound","blocks":3,"rounds":188}"#] {
            assert!(holds(&rules(text)));
            assert_eq!(duel(text, "sharp-angel", "wall", 1).outcome().unwrap().reason, Reason::Trapped);
        }
        assert!(!holds(&rules(r#"{"angel":"northbound","blocks":3,"rounds":187}"#)));
    }
}
