//! A northbound angel in space, for a devil who is confined to a few planes across her way.
//!
//! Her risk is the number of blocks that she would expect to land on if she flew on at random. That is the mean
//! of her risks one move later, so her best move never raises it. A block adds little to it unless it is near,
//! and each of his planes is near only briefly. While the risk is below 1 she has a free cell.

use std::collections::BTreeSet;

use angel_protocol::api::Evidence;
use angel_protocol::{Cell, DevilKind, Layer, Position, Role, Rules, Side, Sketch};

use super::kernel::{DEPTH, Kernel, WIDEST};
use super::may_fly_north;
use crate::board::{catch_up, cells_between, last_resort, squared_distance};
use crate::bot::Guarantee;
use crate::{Bot, Strategy};

pub(super) const BOT: Bot = Bot {
    name: "planes",
    side: Side::Angel,
    description: "Flies one layer north each move, to the cell from which a random flight would meet the fewest \
                  blocks.",
    source: "The game is from Bollobás and Leader, The angel and the devil in three dimensions (2006). \
             The strategy and its proof, for finite matches only, are this project's.",
    preset: "two-planes",
    guarantee: Some(Guarantee {
        words: "Outlasts one block a turn in 1, 2 or 3 planes for 75, 17 or 11 rounds at sideways power 1; 7,832, \
                1,124 or 205 at 2; 20,000, 15,603 or 8,321 at 3; and 20,000 at more. Fewer with more planes or \
                blocks. An escape distance counts as that many rounds.",
        evidence: |_| Evidence::Argued,
        holds,
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs: |rules| {
        (rules.dimensions != 3 || !may_fly_north(rules))
            .then_some("three dimensions, and a free, northbound or never_south angel")
    },
    start: |_, _| Box::new(Planes::default()),
};

/// She weighs only this many of the nearest blocks: more than a match under her guarantee has.
const MOST_BLOCKS: usize = 20_000;

fn kernel(rules: &Rules) -> &'static Kernel {
    let [x, _, z] = rules.reach();
    Kernel::of(x.min(z).min(WIDEST))
}

/// The most risk that the devil can add in some rounds. Each of his planes is at each distance in one turn only.
/// A block beyond her sight adds its share when it comes into sight, at the kernel's depth.
fn most_risk(rules: &Rules, planes: u32, rounds: u32) -> f64 {
    let turns = (0..rounds).map(|round| kernel(rules).chance((round / planes + 1).min(DEPTH), 0).powi(2));
    f64::from(rules.blocks) * turns.sum::<f64>()
}

fn holds(rules: &Rules) -> bool {
    let DevilKind::Planes(planes) = rules.devil else { return false };
    let rounds = rules.escape.unwrap_or(rules.rounds);
    rounds <= rules.rounds && (rounds * rules.blocks) as usize <= MOST_BLOCKS && most_risk(rules, planes, rounds) < 1.0
}

#[derive(Default)]
struct Planes {
    seen: u32,
    /// Every cell that he has hit, as `[y, x, z]`. She treats a cracked cell as blocked.
    blocks: BTreeSet<[i32; 3]>,
}

impl Planes {
    /// The blocks in the layers that she has yet to land in, the nearest first.
    fn ahead(&mut self, position: &Position) -> Vec<Cell> {
        let hits = catch_up(position, &mut self.seen).filter(|&(side, _)| side == Side::Devil);
        self.blocks.extend(hits.map(|(_, cell)| cell.coordinates()).map(|[x, y, z]| [y, x, z]));
        let edge = |layers: u32| [position.angel().y + layers as i32 + 1, i32::MIN, i32::MIN];
        let blocks = self.blocks.range(edge(0)..edge(position.rounds_left().min(DEPTH)));
        blocks.take(MOST_BLOCKS).map(|&[y, x, z]| Cell::in_space(x, y, z)).collect()
    }
}

/// The chance that a random flight from a cell lands on a block, which is not south of it.
fn threat(kernel: &Kernel, from: Cell, block: Cell) -> f64 {
    let [x, layers, z] = from.gaps(block);
    kernel.chance(layers, x as i32) * kernel.chance(layers, z as i32)
}

fn risk(kernel: &Kernel, from: Cell, blocks: &[Cell]) -> f64 {
    blocks.iter().fold(0.0, |risk, &block| risk + threat(kernel, from, block))
}

impl Strategy for Planes {
    fn choose(&mut self, position: &Position) -> Cell {
        let (kernel, angel, blocks) = (kernel(position.rules()), position.angel(), self.ahead(position));
        let [low, high] = [-kernel.side, kernel.side].map(|side| angel.offset([side, 1, side]));
        let moves = cells_between(low, high).filter(|&cell| position.check(cell).is_ok());
        let weighed = moves.map(|cell| (risk(kernel, cell, &blocks), squared_distance(cell, angel), cell));
        let safest = weighed.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        safest.map_or_else(|| last_resort(position), |(_, _, cell)| cell)
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let (kernel, angel, blocks) = (kernel(position.rules()), position.angel(), self.ahead(position));
        let mut threats: Vec<_> = blocks.iter().map(|&block| (threat(kernel, angel, block), block)).collect();
        threats.sort_by(|a, b| b.0.total_cmp(&a.0));
        let worst = threats.into_iter().filter(|&(threat, _)| threat > 0.0).take(16).map(|(_, block)| block);
        let mut layers: Vec<_> = blocks.iter().map(|block| block.y - angel.y).collect();
        layers.dedup();
        let crossings = layers.into_iter().take(8).map(|layers| {
            // Two standard deviations of the random flight.
            let spread = (2.0 * (f64::from(layers * kernel.side * (kernel.side + 1)) / 3.0).sqrt()) as i32;
            [-spread, spread].map(|side| angel.offset([side, layers, side]))
        });
        Some(Sketch::new(
            format!(
                "Her risk is {:.3}: a random flight north would meet that many blocks on average. \
                 While it is below 1 she has a free cell.",
                risk(kernel, angel, &blocks)
            ),
            vec![
                Layer::boxes("Where a random flight would cross his planes", Role::Plan, crossings),
                Layer::cells("The blocks that weigh most", Role::Avoided, worst),
            ],
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::first_open;
    use crate::testing::{Plays, duel, play, rules, winner};

    fn game(side: u32, planes: u32, rounds: u32) -> Rules {
        let devil = format!(r#""devil":{{"planes":{planes}}},"rounds":{rounds}"#);
        rules(&format!(r#"{{"dimensions":3,"power":[{side},1,{side}],"angel":"northbound",{devil}}}"#))
    }

    /// Builds in the next of his planes, as near to straight ahead of her as he can: that adds the most risk.
    fn greedy_devil(planes: Vec<i32>) -> Box<dyn Strategy> {
        Box::new(Plays(move |position: &Position| {
            let y = *planes.iter().find(|&&y| y > position.angel().y).unwrap();
            let centre = Cell { y, ..position.angel() };
            let mut cells: Vec<_> = cells_between(centre.offset([-9, 0, -9]), centre.offset([9, 0, 9])).collect();
            cells.sort_by_key(|&cell| squared_distance(cell, centre));
            first_open(position, cells).unwrap()
        }))
    }

    #[test]
    fn the_guarantee_lasts_as_long_as_the_label_says() {
        let longest =
            |side, planes| Vec::from_iter(1..50_000).partition_point(|&rounds| holds(&game(side, planes, rounds)));
        let table = [1, 2, 3, 4].map(|side| [1, 2, 3].map(|planes| longest(side, planes)));
        assert_eq!(table, [[75, 17, 11], [7832, 1124, 205], [20000, 15603, 8321], [20000, 20000, 20000]]);
    }

    #[test]
    fn her_risk_stays_within_the_bound_and_no_move_of_hers_raises_it() {
        for (side, planes) in
            [(1, vec![75]), (1, vec![8, 17]), (1, vec![16, 17]), (1, vec![4, 8, 11]), (2, vec![70, 140, 205])]
        {
            let (count, rounds) = (planes.len() as u32, planes[planes.len() - 1] as u32);
            let (rules, mut angel) = (game(side, count, rounds), Planes::default());
            let checked = Plays(move |position: &Position| {
                let (kernel, blocks, to) = (kernel(&rules), angel.ahead(position), angel.choose(position));
                let before = risk(kernel, position.angel(), &blocks);
                assert!(before > 0.0 && before <= most_risk(&rules, count, rounds) && before < 1.0);
                assert!(risk(kernel, to, &blocks) <= before + 1e-12);
                to
            });
            assert_eq!(winner(&play(rules, Box::new(checked), greedy_devil(planes))), Side::Angel);
        }
    }

    #[test]
    fn she_survives_a_devil_who_catches_an_angel_that_looks_one_move_ahead() {
        let rules = game(1, 1, 75);
        let straight = Plays(|position: &Position| {
            position.angel_moves().min_by_key(|&cell| squared_distance(cell, position.angel())).unwrap()
        });
        assert_eq!(winner(&play(rules, Box::new(straight), greedy_devil(vec![75]))), Side::Devil);
        assert_eq!(winner(&play(rules, Box::new(Planes::default()), greedy_devil(vec![75]))), Side::Angel);
        for preset in ["one-plane", "two-planes"] {
            assert_eq!(winner(&duel(preset, "planes", "sharp-devil", 1)), Side::Angel);
        }
    }
}
