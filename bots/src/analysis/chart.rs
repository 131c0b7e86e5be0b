//! The course of a match in numbers. The angel's moves are counted and not listed: there can be eight billion.

use angel_protocol::{AngelKind, BySide, Cell, Reach, Rules, Side, Timing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::solver::zones::Board;

/// A chart has at most this many points after the first.
const MOST_STEPS: u64 = 500;
/// The cells to look at, over all points.
const LOOKS: u64 = 50_000_000;
/// The rows of an outward angel's reach to measure, over all points.
const ROWS: u64 = 1_010_000;

/// The series to draw under a replay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Chart {
    /// The plies from one point to the next: 1, unless the match is long. The last step may be shorter.
    pub step: u32,
    /// Whether `moves` is estimated, as it is for a very strong outward angel in three dimensions.
    pub estimated: bool,
    /// From the first position to the last; at most 501.
    pub points: Vec<Point>,
}

/// One position of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Point {
    /// The position is the one before this ply.
    pub ply: u32,
    /// The angel's legal moves, if it were her turn.
    pub moves: u64,
    /// Her distance from the origin.
    pub distance: u32,
    /// Each side's thinking time since the point before.
    pub spent_ms: BySide<u64>,
}

pub(super) fn draw(board: &mut Board, times: &[Timing]) -> Chart {
    let (rules, plies) = (board.rules, board.plies());
    let step = step(&rules, plies);
    let rows = ROWS / u64::from(plies.div_ceil(step) + 1);
    let mut chart = Chart { step, estimated: false, points: Vec::new() };
    board.seek(0);
    let mut blocked: Vec<Cell> = board.blocked().collect();
    let mut spent_ms = BySide::<u64>::default();
    for ply in 0..=plies {
        board.seek(ply);
        if let Some(last) = ply.checked_sub(1) {
            let (side, id) = (rules.side_of(last), board.played(last));
            spent_ms[side] = spent_ms[side].saturating_add(times.get(last as usize).map_or(0, |time| time.spent_ms));
            if side == Side::Devil && board.hits_left(id) == 0 {
                blocked.push(board.cell(id));
            }
        }
        if ply % step == 0 || ply == plies {
            let (open, estimated) = open_jumps(&rules, board.angel(), rows);
            let moves = open.saturating_sub(blocked_jumps(board, &blocked));
            chart.estimated |= estimated;
            let distance = board.angel().radius();
            chart.points.push(Point { ply, moves, distance, spent_ms: std::mem::take(&mut spent_ms) });
        }
    }
    chart
}

fn step(rules: &Rules, plies: u32) -> u32 {
    let looks = lookup_cost(&Reach::new(rules, rules.origin())).min(plies.into()).max(1);
    let (step, round) = (plies.div_ceil((LOOKS / looks).min(MOST_STEPS) as u32).max(1), rules.blocks + 1);
    // Her moves fall through each round and recover after it. Whole rounds keep that from showing as a false wave.
    if step > 1 && round < 2 * step { step.next_multiple_of(round) } else { step }
}

/// What it costs to look up every cell of a reach, in looks at a list.
fn lookup_cost(reach: &Reach) -> u64 {
    16 * reach.size()
}

fn blocked_jumps(board: &Board, blocked: &[Cell]) -> u64 {
    let from = board.angel();
    let (reach, allowed) = (Reach::new(&board.rules, from), |to: &Cell| board.rules.allows_jump(from, *to));
    if lookup_cost(&reach) < blocked.len() as u64 {
        reach.cells().filter(allowed).filter(|&to| board.is_blocked(to)).count() as u64
    } else {
        blocked.iter().copied().filter(allowed).count() as u64
    }
}

/// Her moves on an empty board, and whether the number is an estimate.
fn open_jumps(rules: &Rules, from: Cell, most_rows: u64) -> (u64, bool) {
    let reach = Reach::new(rules, from);
    // But for an outward angel's, a reach holds only her moves and her own cell, which a cross has on every axis.
    match rules.angel {
        AngelKind::Outward => outward_jumps(rules, from, most_rows),
        AngelKind::Northbound => (reach.size(), false),
        AngelKind::Orthogonal => (reach.size() - 3, false),
        AngelKind::Free | AngelKind::NeverSouth => (reach.size() - 1, false),
        _ => (reach.size() - 1, true),
    }
}

/// Measures each row along x, or an even scatter of the rows if there are too many.
fn outward_jumps(rules: &Rules, from: Cell, most_rows: u64) -> (u64, bool) {
    let (reach, power) = (Reach::new(rules, from), rules.reach()[0] as i32);
    let width = 2 * power as u64 + 1;
    let rows = reach.size() / width;
    let measured = rows.min(most_rows);
    let (west, east) = (from.x - power, from.x + power);
    let in_row = |nth: u64| {
        // Of all strides, the golden ratio spreads a sample most evenly.
        let row = if measured == rows { nth } else { (nth as f64 * 0.618_033_988_749_895 % 1.0 * rows as f64) as u64 };
        let row = reach.cell(row * width);
        // In a row she may land wherever |x| is great enough.
        let (mut low, mut high) = ((from.x.abs() - power).max(0), from.x.abs() + power + 1);
        while low < high {
            let x = low.midpoint(high);
            if rules.allows_heading(from, Cell { x, ..row }) { high = x } else { low = x + 1 }
        }
        let too_near = east.min(low - 1) - west.max(1 - low) + 1;
        width - too_near.max(0) as u64
    };
    ((0..measured).map(in_row).sum::<u64>() * rows / measured, measured < rows)
}
