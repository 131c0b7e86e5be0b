//! When the angel was sealed in.
//!
//! The cells that she can get to only ever become fewer. So one flood serves every position: it starts
//! from the last and grows as the plies are taken back, until it finds a way out.

use std::collections::{BinaryHeap, HashMap};

use angel_protocol::{Cell, Reach, Side};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::solver::Stop;
use crate::solver::budget::Allowance;
use crate::solver::zones::Board;

/// In looks at a cell.
pub(super) const BUDGET: u64 = 24_000_000;
/// What a cell that was not seen before costs on top.
const NEW_CELL: usize = 40;
const MOST_BOXES: usize = 10_000;

/// The angel is sealed in when no path of legal jumps, however long, leads to the escape line, or,
/// without one, away for ever.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Seal {
    /// She is sealed in from the position before this ply on, so the ply before did it. Null if she never was.
    pub ply: Option<u32>,
    /// False if the work limit was reached: she may have been sealed in sooner, or though `ply` is null.
    pub exact: bool,
    /// How many cells she could get to at `ply`, her own among them.
    pub cells: u64,
    /// Those cells, as boxes given by their lowest and highest cell: the 10,000 nearest to her, if there are more.
    pub region: Vec<[Cell; 2]>,
}

/// The seal, and the size of her region in each sealed position, from the last one back.
pub(super) fn find(board: &mut Board, budget: u64) -> (Seal, Vec<u32>) {
    let plies = board.plies();
    board.seek(plies);
    let mut sizes = Vec::new();
    let (mut cells, mut exact) = (Vec::new(), true);
    // A sealed region has an outermost cell, from which half of her reach is blocked.
    if Reach::new(&board.rules, board.angel()).size() <= 2 * board.blocked().count() as u64 + 3 {
        let mut flood = Flood::new(board, Allowance(budget));
        exact = flood.rewind(board, &mut sizes).is_ok();
        cells = flood.region;
    }
    cells.truncate(sizes.last().map_or(0, |&size| size as usize));
    let ply = (!sizes.is_empty()).then(|| plies + 1 - sizes.len() as u32);
    board.seek(ply.unwrap_or(plies));
    (Seal { ply, exact, cells: cells.len() as u64, region: boxes(cells, board.angel()) }, sizes)
}

struct Flood {
    /// In the order of discovery, so that each position's region is a prefix.
    region: Vec<Cell>,
    /// The region, and the blocks that she could jump to from it.
    seen: FxHashSet<Cell>,
    /// The cells yet to be jumped from, farthest from the origin first.
    frontier: BinaryHeap<(u32, Cell)>,
    /// The least and greatest y that the match ever blocked, by x and z.
    columns: HashMap<(i32, Option<i32>), (i32, i32)>,
    allowance: Allowance,
}

impl Flood {
    fn new(board: &Board, allowance: Allowance) -> Flood {
        let mut columns = HashMap::new();
        for cell in board.blocked() {
            let (south, north) = columns.entry((cell.x, cell.z)).or_insert((cell.y, cell.y));
            (*south, *north) = (cell.y.min(*south), cell.y.max(*north));
        }
        Flood { region: Vec::new(), seen: FxHashSet::default(), frontier: BinaryHeap::new(), columns, allowance }
    }

    /// Takes back plies for as long as she is sealed in.
    fn rewind(&mut self, board: &mut Board, sizes: &mut Vec<u32>) -> Result<(), Stop> {
        let mut freed = None;
        loop {
            let start = freed.or_else(|| self.seen.insert(board.angel()).then(|| board.angel()));
            if let Some(start) = start
                && self.leaks(board, start)?
            {
                return Ok(());
            }
            sizes.push(self.region.len() as u32);
            let Some(ply) = board.ply().checked_sub(1) else { return Ok(()) };
            let last = board.played(ply);
            let was_wall = board.rules.side_of(ply) == Side::Devil && board.hits_left(last) == 0;
            freed = Some(board.cell(last)).filter(|cell| was_wall && self.seen.contains(cell));
            board.seek(ply);
        }
    }

    /// Adds all that she can get to from a cell, unless a way out turns up.
    fn leaks(&mut self, board: &Board, start: Cell) -> Result<bool, Stop> {
        if self.enter(board, start) {
            return Ok(true);
        }
        while let Some((_, from)) = self.frontier.pop() {
            for to in Reach::new(&board.rules, from).cells() {
                self.allowance.spend(1)?;
                if board.rules.allows_jump(from, to) && self.seen.insert(to) {
                    self.allowance.spend(NEW_CELL)?;
                    if !board.is_blocked(to) && self.enter(board, to) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Adds a cell to the region, and tells whether it is outside.
    fn enter(&mut self, board: &Board, cell: Cell) -> bool {
        self.region.push(cell);
        self.frontier.push((cell.coordinates().iter().map(|c| c.unsigned_abs()).sum(), cell));
        // Every kind of angel who may take one step north or south may keep on that way. Beyond all
        // blocks one of the two is open to her, so a region without end always has such a cell.
        let (south, north) = self.columns.get(&(cell.x, cell.z)).copied().unwrap_or((cell.y, cell.y));
        let steps = |dy| board.rules.allows_jump(cell, cell.offset([0, dy, 0]));
        board.rules.escape.is_some_and(|escape| cell.radius() >= escape)
            || (cell.y >= north && steps(1))
            || (cell.y <= south && steps(-1))
    }
}

/// Joins cells into rows.
fn boxes(mut cells: Vec<Cell>, angel: Cell) -> Vec<[Cell; 2]> {
    cells.sort_unstable_by_key(|cell| (cell.z, cell.y, cell.x));
    let mut rows: Vec<_> =
        cells.chunk_by(|a, b| a.offset([1, 0, 0]) == *b).map(|row| [row[0], row[row.len() - 1]]).collect();
    if rows.len() > MOST_BOXES {
        rows.sort_by_key(|[west, east]| Cell { x: angel.x.clamp(west.x, east.x), ..*west }.distance(angel));
        rows.truncate(MOST_BOXES);
    }
    rows
}
