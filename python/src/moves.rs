//! Lists of cells to choose from. They only narrow down where to look: the referee judges every cell.

use angel_bots::Bot;
use angel_protocol::{AngelKind, Cell, DevilKind, Position, Side};

/// No list is drawn from more cells than this.
const MOST_LISTED: u64 = 1_000_000;
/// Enough for her whole reach under every preset.
const MOST_OPTIONS: usize = 20_000;

/// A list would be too long to be of use.
pub(crate) struct TooMany {
    pub(crate) cells: u64,
    pub(crate) most: u64,
}

fn check_size(cells: u64) -> Result<(), TooMany> {
    if cells > MOST_LISTED { Err(TooMany { cells, most: MOST_LISTED }) } else { Ok(()) }
}

/// Her legal moves, as if it were her turn.
pub(crate) fn angel_moves(position: &Position) -> Result<Vec<Cell>, TooMany> {
    if position.turn().is_none() {
        return Ok(Vec::new());
    }
    check_size(position.reach().size())?;
    Ok(position.angel_moves().collect())
}

/// His legal cells that she could fly to in `within` moves if nothing were in her way, nearest first.
pub(crate) fn devil_moves(position: &Position, within: u32) -> Result<Vec<Cell>, TooMany> {
    if position.turn().is_none() {
        return Ok(Vec::new());
    }
    let within = within.min(position.rounds_left());
    let [xs, ys, zs] = [0, 1, 2].map(|axis| span(position, axis, within));
    check_size([xs, ys, zs].iter().fold(1, |cells, (low, high)| cells.saturating_mul((high - low + 1) as u64)))?;
    let mut cells = Vec::new();
    for z in zs.0..=zs.1 {
        for y in ys.0..=ys.1 {
            let row = (xs.0..=xs.1).map(|x| position.rules().cell([x, y, z]));
            let reachable = row.filter(|&cell| fewest_moves(position, cell).is_some_and(|moves| moves <= within));
            cells.extend(reachable.filter(|&cell| position.check_for(Side::Devil, cell).is_ok()));
        }
    }
    cells.sort_by_key(|cell| cell.distance(position.angel()));
    Ok(cells)
}

/// The lowest and the highest coordinate along an axis that she can come to in so many moves.
fn span(position: &Position, axis: usize, moves: u32) -> (i32, i32) {
    let rules = position.rules();
    let power = rules.reach()[axis];
    let from = position.angel().coordinates()[axis];
    let flight = (moves * power) as i32;
    // The game ends with her first landing at the escape distance or beyond.
    let edge = rules.escape.map_or(Cell::LIMIT, |escape| (escape - 1 + power) as i32);
    ((from - flight).max(-edge), (from + flight).min(edge))
}

/// She needs at least so many moves to land on a cell. None if her restriction keeps her from it for ever.
fn fewest_moves(position: &Position, cell: Cell) -> Option<u32> {
    let (rules, angel) = (position.rules(), position.angel());
    let along_axes = angel.gaps(cell).into_iter().zip(rules.reach()).map(|(gap, power)| gap.div_ceil(power.max(1)));
    if rules.angel == AngelKind::Orthogonal {
        return Some(along_axes.sum());
    }
    if !rules.allows_heading(angel, cell) {
        return None;
    }
    along_axes.max()
}

/// A short list of legal cells for the side to move, which is empty only when the game is over.
pub(crate) fn options(position: &Position) -> Vec<Cell> {
    let Some(side) = position.turn() else { return Vec::new() };
    let mut cells = some_angel_moves(position);
    // A free devil may block wherever she may land.
    if side == Side::Devil && position.rules().devil != DevilKind::Free {
        cells.retain(|&cell| position.check(cell).is_ok());
    }
    if cells.is_empty() {
        // Only a restricted devil can be barred from all her moves.
        cells.push(any_block(position));
    }
    cells
}

/// All her moves, or if there are too many, an even spread of them.
fn some_angel_moves(position: &Position) -> Vec<Cell> {
    let reach = position.reach();
    if reach.size() <= MOST_OPTIONS as u64 {
        let mut cells = Vec::with_capacity(reach.size() as usize);
        // Unlike `extend`, this compiles to plain nested loops.
        position.angel_moves().for_each(|cell| cells.push(cell));
        return cells;
    }
    let spread = (0..reach.size()).map(|nth| reach.scattered(0, nth));
    spread.filter(|&cell| position.check_for(Side::Angel, cell).is_ok()).take(MOST_OPTIONS).collect()
}

/// A legal cell for the devil, who is to move.
pub(crate) fn any_block(position: &Position) -> Cell {
    let bot = Bot::named("random-devil").expect("each side has a random bot");
    bot.start(position.rules(), 0).expect("the random bots play all rules").choose(position)
}
