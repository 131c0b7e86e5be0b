//! Her paths for the next few moves, counted. It is the measure for rules with no rim near enough to search.

use angel_protocol::{AngelKind, Cell, DevilKind, Position, Reach, Rules};
use rustc_hash::FxHashMap;

use crate::board::{hits_left, leaps, some_moves, squared_distance};

/// The most steps that are followed in all.
const WORK: usize = 60_000;
/// The most moves that she looks ahead.
const HORIZON: u32 = 24;
/// With a reach of more cells than this, only her leaps are followed after the first move.
const SMALL_REACH: u64 = 49;

/// The cells that she can be on after one move, after two, and so on.
pub(super) struct Paths {
    layers: Vec<Vec<Node>>,
}

struct Node {
    cell: Cell,
    /// Where she can go on to, in the next layer.
    onward: Vec<usize>,
    /// How many paths go on from here, each weighed by how well it ends.
    value: f64,
}

impl Paths {
    pub(super) fn new(position: &Position) -> Paths {
        let rules = position.rules();
        let reach = Reach::new(rules, rules.origin());
        let steps: Vec<_> = match reach.size() {
            ..=SMALL_REACH => reach.cells().map(Cell::coordinates).collect(),
            _ => leaps(rules).collect(),
        };
        let node = |cell| Node { cell, onward: Vec::new(), value: 0.0 };
        let escaped = |cell: Cell| rules.escape.is_some_and(|escape| cell.radius() >= escape);
        let mut layers = Vec::new();
        let mut last: Vec<_> = some_moves(position, SMALL_REACH).into_iter().map(node).collect();
        let mut work = 0;
        for _ in 1..position.rounds_left().min(HORIZON) {
            work += last.len() * steps.len();
            if work > WORK {
                break;
            }
            let (mut next, mut numbers) = (Vec::new(), FxHashMap::default());
            for from in last.iter_mut().filter(|from| !escaped(from.cell)) {
                for to in steps.iter().map(|&step| from.cell.offset(step)) {
                    if rules.allows_jump(from.cell, to) {
                        from.onward.extend(*numbers.entry(to).or_insert_with(|| {
                            (!position.is_blocked(to)).then(|| {
                                next.push(node(to));
                                next.len() - 1
                            })
                        }));
                    }
                }
            }
            layers.push(std::mem::replace(&mut last, next));
        }
        layers.push(last);

        let mut values: Vec<f64> = Vec::new();
        let depth = layers.len() as u32;
        for (moves, layer) in (1..depth + 1).zip(&mut layers).rev() {
            for node in layer.iter_mut() {
                let ahead = if moves == depth || escaped(node.cell) {
                    promise(position, node.cell, moves, depth)
                } else {
                    node.onward.iter().map(|&to| values[to]).sum::<f64>() / steps.len() as f64
                };
                // A cracked cell may be gone when she comes to it.
                let standing = f64::from(hits_left(position, node.cell)) / f64::from(rules.hits);
                node.value = if moves == 1 { ahead } else { ahead * standing };
            }
            values = layer.iter().map(|node| node.value).collect();
        }
        Paths { layers }
    }

    /// Her moves, each with its value.
    pub(super) fn moves(&self) -> impl Iterator<Item = (Cell, f64)> {
        self.layers[0].iter().map(|node| (node.cell, node.value))
    }

    /// The cells that the devil may hit, each with what a hit there is worth: more if she is likely to land on
    /// it, and more if it is far ahead, where he has time to add to it.
    pub(super) fn targets(&self, position: &Position) -> Vec<(Cell, f64)> {
        // He opens his planes as far ahead as he can see.
        let first_new_plane = match position.rules().devil {
            DevilKind::Planes(most) => self.layers.len().saturating_sub(most as usize),
            DevilKind::Free | DevilKind::Nice | DevilKind::Gentle => 0,
            _ => 0,
        };
        let (mut targets, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut chances = vec![0.0; self.layers[0].len()];
        share(1.0, &Vec::from_iter(0..chances.len()), &self.layers[0], &mut chances);
        for (depth, layer) in self.layers.iter().enumerate() {
            let next = self.layers.get(depth + 1).map_or(&[][..], Vec::as_slice);
            let mut onward = vec![0.0; next.len()];
            for (node, chance) in layer.iter().zip(chances) {
                share(chance, &node.onward, next, &mut onward);
                if depth >= first_new_plane || !opens_plane(position, node.cell) {
                    let number = *numbers.entry(node.cell).or_insert_with(|| {
                        targets.push((node.cell, 0.0));
                        targets.len() - 1
                    });
                    targets[number].1 += chance * (depth + 1) as f64;
                }
            }
            chances = onward;
        }
        targets.retain(|&(cell, _)| position.check(cell).is_ok());
        targets.into_iter().map(|(cell, worth)| (cell, worth / f64::from(hits_left(position, cell)))).collect()
    }
}

/// Whether a hit on this cell would use up one of the devil's planes.
pub(super) fn opens_plane(position: &Position, cell: Cell) -> bool {
    matches!(position.rules().devil, DevilKind::Planes(_)) && position.planes().take(64).all(|y| y != cell.y)
}

/// Divides a chance among her `choices` in `layer`, as an angel would who favours the better ones.
fn share(chance: f64, choices: &[usize], layer: &[Node], chances: &mut [f64]) {
    let total: f64 = choices.iter().map(|&to| layer[to].value.powi(2)).sum();
    if total > 0.0 {
        choices.iter().for_each(|&to| chances[to] += chance * layer[to].value.powi(2) / total);
    }
}

/// How good it is to be on `cell` after `moves` of the `depth` that she looks ahead.
fn promise(position: &Position, cell: Cell, moves: u32, depth: u32) -> f64 {
    let rules = position.rules();
    let Some(escape) = rules.escape else {
        // An angel who lingers is walled in, so she likes distance, unless the match ends first or she cannot turn back.
        let lingers = moves < position.rounds_left() && rules.angel != AngelKind::Northbound;
        let flown = |cell: Cell| (squared_distance(cell, rules.origin()) as f64).sqrt();
        let gained = (flown(cell) - flown(position.angel())) / f64::from(rules.max_power());
        return if lingers { gained.exp() } else { 1.0 };
    };
    let to_go = moves_to_rim(rules, cell, escape);
    let gained = moves_to_rim(rules, position.angel(), escape) - to_go + f64::from(depth - moves);
    let in_time = to_go <= f64::from(position.rounds_left() - moves);
    (2.0 * gained).exp() * if in_time { 1.0 } else { 1e-30 }
}

/// The moves from a cell to the rim on an empty board.
fn moves_to_rim(rules: &Rules, cell: Cell, escape: u32) -> f64 {
    let axes = cell.coordinates().into_iter().zip(rules.reach()).filter(|&(_, power)| power > 0);
    axes.map(|(c, power)| f64::from(escape.saturating_sub(c.unsigned_abs())) / f64::from(power))
        .fold(f64::MAX, f64::min)
}
