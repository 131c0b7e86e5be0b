//! The facts against plain minimax, on crowded boards that a short game could not reach.

use std::collections::HashMap;

use angel_protocol::Reach;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::mirror::Mirror;
use super::*;
use crate::Meter;
use crate::board::around;
use crate::random::dice;
use crate::testing::rules;

/// He tries every cell that she could still land on, and one far away. None if that is too much.
struct Minimax {
    rules: Rules,
    known: HashMap<(Cell, Vec<Cell>, usize, u32), bool>,
}

impl Minimax {
    fn she_wins(&mut self, at: Cell, blocks: &[Cell], plies: usize, rounds: u32) -> Option<bool> {
        let (rules, escape) = (self.rules, self.rules.escape.unwrap());
        let range = rounds * rules.max_power();
        if at.radius() >= escape || at.radius() + range < escape {
            return Some(at.radius() >= escape);
        }
        let mut near: Vec<Cell> = blocks.iter().copied().filter(|block| block.distance(at) <= range).collect();
        near.sort_unstable();
        let key = (at, near, plies, rounds);
        if self.known.contains_key(&key) || self.known.len() > 4000 {
            return self.known.get(&key).copied();
        }
        let is_free = |cell: &Cell| *cell != at && !blocks.contains(cell);
        let mut wins = plies > 0 && self.she_wins(at, blocks, plies - 1, rounds)?;
        if plies == 0 {
            let mut moves: Vec<Cell> = Reach::new(&rules, at).cells().filter(is_free).collect();
            moves.sort_by_key(|to| std::cmp::Reverse(to.radius()));
            for to in moves.into_iter().filter(|&to| rules.allows_jump(at, to)) {
                wins = wins || self.she_wins(to, blocks, rules.blocks as usize, rounds - 1)?;
            }
        } else {
            for block in
                around(at, range as i32).filter(is_free).filter(|cell| cell.radius() < escape + rules.max_power())
            {
                wins = wins && self.she_wins(at, &[blocks, &[block]].concat(), plies - 1, rounds)?;
            }
        }
        self.known.insert(key, wins);
        Some(wins)
    }
}

#[test]
fn one_prover_agrees_with_minimax_on_many_positions_of_every_variant() {
    let dice = &mut dice(1, 0);
    let mut deep_wins = angel_protocol::BySide::<u32>::default();
    for angel in ["free", "northbound", "never_south", "outward", "orthogonal"] {
        for (power, blocks, escape) in
            [("1", 1, 3), ("1", 1, 4), ("1", 2, 3), ("[1,2]", 2, 3), ("[2,1]", 1, 4), ("2", 3, 3)]
        {
            let rules = rules(&format!(r#"{{"power":{power},"blocks":{blocks},"escape":{escape},"angel":"{angel}"}}"#));
            let prover = Prover::new(&rules).unwrap();
            let grid = prover.grid();
            let inside: Vec<Id> = grid.ids().filter(|&id| grid[id].distance > 0).collect();
            for _ in 0..30 {
                let (at, density) = (*inside.choose(dice).unwrap(), dice.random_range(0.15..0.7));
                let situation = Situation {
                    at,
                    blocks: grid.ids().filter(|&id| id != at && dice.random_bool(density)).collect(),
                    plies: dice.random_range(0..=blocks),
                    rounds: dice.random_range(1..=5),
                };
                let Situation { plies, rounds, .. } = situation;
                let cells = grid.cells(situation.blocks.iter().copied());
                let mut minimax = Minimax { rules, known: HashMap::new() };
                let Some(she_wins) = minimax.she_wins(grid[at].cell, &cells, plies, rounds) else { continue };
                let value = prover.value(&situation, &Budget::of(u64::MAX, &Meter::default())).unwrap();
                assert_eq!(value.winner == Side::Angel, she_wins, "{rules:?} {situation:?}");
                deep_wins[value.winner] += u32::from(rounds >= 3 && value.rounds.is_none_or(|rounds| rounds >= 3));
            }
        }
    }
    assert!(deep_wins.angel > 10 && deep_wins.devil > 50, "{deep_wins:?}");
}

#[test]
fn mirroring_a_set_mirrors_its_cells() {
    let grid = Grid::new(&rules("siege"), 14);
    let ids: Vec<Id> = grid.ids().step_by(7).chain([grid.origin()]).collect();
    for first in Mirror::all() {
        for second in Mirror::all() {
            let images = ids.iter().map(|&id| grid.id(second.apply(first.apply(grid[id].cell))).unwrap());
            assert_eq!(grid.set(ids.clone()).mirrored(second.after(first)), grid.set(images));
        }
        assert_eq!(first.inverse().after(first), Mirror::default());
    }
}
