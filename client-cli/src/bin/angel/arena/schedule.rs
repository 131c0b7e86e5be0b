//! Who meets whom under which rules, and which game has which number.

use angel_protocol::{BySide, Position, Side};
use anyhow::{Context, Result, bail, ensure};

use super::entry::Entrant;
use super::grid::{self, Change};
use crate::start::Start;

pub(super) struct Schedule {
    pub(super) boards: Vec<Board>,
    /// In a comparison, these come in twos: one for each of the two that are compared.
    pub(super) rows: Vec<Row>,
    pub(super) comparison: Option<Comparison>,
    /// For each row.
    games: u64,
}

/// One set of rules, and the position that its games start from.
#[derive(Clone)]
pub(super) struct Board {
    pub(super) start: Position,
    /// What `--set` changed.
    pub(super) label: String,
}

/// Two contenders on one board.
pub(super) struct Row {
    pub(super) board: usize,
    pub(super) entrants: BySide<Entrant>,
}

/// The two contenders of `--sprt`.
pub(super) struct Comparison {
    pub(super) names: [String; 2],
    /// Each plays this side in its own row.
    pub(super) side: Side,
}

impl Schedule {
    pub(super) fn new(boards: Vec<Board>, entrants: &BySide<Vec<Entrant>>, games: u32, sprt: bool) -> Result<Schedule> {
        let (pairs, comparison) = if sprt {
            let (pairs, comparison) = compared_pairs(entrants)?;
            (pairs, Some(comparison))
        } else {
            (all_pairs(entrants, Side::Angel), None)
        };
        let mut rows = Vec::new();
        for (number, board) in boards.iter().enumerate() {
            for pair in &pairs {
                let checked =
                    Side::BOTH.into_iter().try_for_each(|side| pair[side].contender.check(side, &board.start));
                naming_changes(checked, &board.label)?;
                rows.push(Row { board: number, entrants: pair.clone() });
            }
        }
        Ok(Schedule { boards, rows, comparison, games: games.into() })
    }

    pub(super) fn total(&self) -> u64 {
        self.games * self.rows.len() as u64
    }

    /// A game's row, and its place among that row's games. A comparison may stop at any time, so its rows take turns.
    pub(super) fn locate(&self, number: u64) -> (usize, u64) {
        let rows = self.rows.len() as u64;
        if self.comparison.is_some() {
            ((number % rows) as usize, number / rows)
        } else {
            ((number / self.games) as usize, number % self.games)
        }
    }
}

/// The start under each set of rules of the grid.
pub(super) fn boards(start: &Start, changes: &[Change]) -> Result<Vec<Board>> {
    let mut boards = Vec::new();
    for grid::Variant { rules, label } in grid::variants(&start.rules, changes)? {
        let start = naming_changes(playable(&Start { rules, ..start.clone() }), &label)?;
        boards.push(Board { start, label });
    }
    Ok(boards)
}

fn playable(start: &Start) -> Result<Position> {
    let position = start.position()?;
    if let Some(outcome) = position.outcome() {
        bail!("the position leaves nothing to play, since {outcome}; --ply chooses an earlier one of a match");
    }
    Ok(position)
}

fn naming_changes<T>(result: Result<T>, label: &str) -> Result<T> {
    if label.is_empty() { result } else { result.with_context(|| format!("with {label}")) }
}

/// Every angel with every devil, in the order of one side's entrants.
fn all_pairs(entrants: &BySide<Vec<Entrant>>, outer: Side) -> Vec<BySide<Entrant>> {
    let mut pairs = Vec::new();
    for one in &entrants[outer] {
        for other in &entrants[outer.other()] {
            pairs.push(BySide::from_fn(|side| if side == outer { one.clone() } else { other.clone() }));
        }
    }
    pairs
}

fn compared_pairs(entrants: &BySide<Vec<Entrant>>) -> Result<(Vec<BySide<Entrant>>, Comparison)> {
    let labels = |side: Side| entrants[side].iter().map(|entrant| entrant.label.clone()).collect::<Vec<_>>();
    if let ([first, second], [_, _]) = (&entrants.angel[..], &entrants.devil[..]) {
        let as_devil = |angel: &Entrant| entrants.devil.iter().find(|devil| devil.label == angel.label).cloned();
        let (Some(first_devil), Some(second_devil)) = (as_devil(first), as_devil(second)) else {
            bail!("--sprt cannot tell which two to compare: with two on each side, they must be the same two");
        };
        let pairs = vec![
            BySide { angel: first.clone(), devil: second_devil },
            BySide { angel: second.clone(), devil: first_devil },
        ];
        return Ok((pairs, Comparison { names: [first.label.clone(), second.label.clone()], side: Side::Angel }));
    }
    let side = if entrants.angel.len() == 2 { Side::Angel } else { Side::Devil };
    ensure!(entrants[side].len() == 2, "--sprt compares two angels or two devils; give --angel or --devil twice");
    let names = labels(side).try_into().expect("there are two");
    Ok((all_pairs(entrants, side.other()), Comparison { names, side }))
}
