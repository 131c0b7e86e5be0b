//! What the store knows about each of her moves during one turn of his.
//!
//! Scanning the store is most of the work, so a turn scans each shelf once, and after that reads only what is new.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::Time;
use super::escapes::Escape;
use super::search::Search;
use super::set::Id;

/// How many facts that apply are looked at for one move, to choose among.
pub(super) const LOOKS: usize = 16;
/// How many escapes after one move a turn begins with.
const GATHERED: usize = 10;

/// One turn of his, and her move after it.
#[derive(Default)]
pub(super) struct Turn {
    pub(super) at: Id,
    /// Her moves left, this one among them.
    pub(super) time: Time,
    /// His plies in the turn.
    plies: usize,
    /// How many blocks there were when it began.
    pub(super) given: usize,
    /// How many ways of playing it he has tried.
    pub(super) tries: u32,
    /// Her moves that were free when it began, and that leave her time to get to the rim.
    pub(super) moves: Vec<Move>,
    /// The escapes that have been found, by the plies that he still has. Those at 0 begin with a move.
    pub(super) escapes: Vec<Vec<Escape>>,
    /// The set of the hold with which he has won it.
    pub(super) held_by: Vec<Id>,
    near: Vec<Near>,
    missing: Vec<Id>,
}

pub(super) struct Move {
    pub(super) to: Id,
    /// Of the escapes on its shelf before this number, all that apply are in the turn's list.
    pub(super) escapes_seen: usize,
    holds_seen: usize,
    /// Whether he holds her there, whatever he does in this turn.
    is_held: bool,
    /// The last of its holds that this turn could bring within his reach.
    last_near: Option<usize>,
}

/// A hold that lacked only a few cells when the turn began.
struct Near {
    missing: std::ops::Range<usize>,
    previous: Option<usize>,
}

impl Search<'_> {
    /// Begins a turn, with the escapes that are known to be open if he does nothing.
    pub(super) fn begin_turn(&mut self, at: Id, time: Time, plies: usize) -> Turn {
        let grid = &self.store.grid;
        let mut turn = self.spare_turns.pop().unwrap_or_default();
        turn.at = at;
        turn.time = time;
        turn.plies = plies;
        turn.given = self.blocks.len();
        turn.tries = 0;
        turn.moves.clear();
        turn.near.clear();
        turn.missing.clear();
        turn.escapes.resize_with(grid.rules.blocks as usize + 1, Vec::new);
        turn.escapes.iter_mut().for_each(Vec::clear);
        for &to in grid[at].moves.iter().filter(|&&to| !self.blocked.has(to) && grid[to].distance < time) {
            if grid[to].distance == 0 {
                turn.escapes[0].push(Escape::exit(grid, to));
            } else {
                turn.moves.push(Move { to, escapes_seen: 0, holds_seen: 0, is_held: false, last_near: None });
            }
        }
        if turn.escapes[0].len() <= plies {
            self.gather(&mut turn);
        }
        turn
    }

    /// Lists the newest escapes after each move. If one block would spoil them all, it adds older ones that avoid it.
    fn gather(&mut self, turn: &mut Turn) {
        let escapes = &mut turn.escapes[0];
        let mut have_more: SmallVec<[&mut Move; 8]> = SmallVec::new();
        for next in &mut turn.moves {
            match self.list_escapes(next.to, turn.time - 1, &[], GATHERED, escapes) {
                Some(len) => next.escapes_seen = len,
                None => have_more.push(next),
            }
        }
        if have_more.is_empty() {
            return;
        }

        let grid = &self.store.grid;
        let mut common = self.allowed.clone();
        grid.remove(&mut common, turn.at);
        escapes.iter().for_each(|escape| common.intersect(&escape.carrier));
        for next in have_more {
            loop {
                let weak_points: SmallVec<[Id; 32]> = grid.members(&common).filter(|&id| id != next.to).collect();
                if weak_points.is_empty() {
                    break;
                }
                let Some(len) = self.list_escapes(next.to, turn.time - 1, &weak_points, 1, escapes) else {
                    common.intersect(&escapes[escapes.len() - 1].carrier);
                    continue;
                };
                // He must block a weak point. With no second ply, that spoils all that were passed over.
                if turn.plies == 1 {
                    next.escapes_seen = len;
                }
                break;
            }
        }
    }

    /// Lists the newest escapes after a move, and if there are `weak_points`, only those that avoid one of them.
    /// If it finds fewer than `most`, it returns the length of the shelf, all of which it has then read.
    fn list_escapes(
        &mut self,
        to: Id,
        time: Time,
        weak_points: &[Id],
        most: usize,
        escapes: &mut Vec<Escape>,
    ) -> Option<usize> {
        let Some(shelf) = self.store.escapes(to) else { return Some(0) };
        let grid = &self.store.grid;
        let (blocks, weak_points) =
            (self.store.seen_from_home(to, &self.blocks), self.store.seen_from_home(to, weak_points));
        let mut found = 0;
        let work = shelf.find_avoiding(self.devil, blocks, weak_points, time, 0, |nth| {
            let newest = escapes.len();
            escapes.push(shelf.get(nth));
            let escape = &mut escapes[newest];
            escape.reflect(grid[to].to_home.inverse());
            escape.begin_with(grid, to);
            found += 1;
            if found < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.work += (work + 4 * found) as u64;
        (found < most).then_some(shelf.len())
    }

    /// A light escape from a cell, among those filed since `seen`. If there is none, `seen` moves past them.
    pub(super) fn new_escape(&mut self, at: Id, time: Time, seen: &mut usize) -> Option<Escape> {
        let shelf = self.store.escapes(at).filter(|shelf| shelf.len() > *seen)?;
        let mut lightest = None;
        let mut found = 0;
        let work = shelf.find(self.devil, self.store.seen_from_home(at, &self.blocks), time, *seen, |nth| {
            let this = (shelf.weight(nth), nth);
            lightest = Some(lightest.map_or(this, |lightest| this.min(lightest)));
            found += 1;
            if found < LOOKS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.work += (work + 2 * found) as u64;
        let Some((_, nth)) = lightest else {
            *seen = shelf.len();
            return None;
        };
        Some(shelf.get(nth).mirrored(self.store.grid[at].to_home.inverse()))
    }

    /// Whether a known hold answers one of her moves, with the blocks as they now stand.
    pub(super) fn is_answered(&mut self, turn: &mut Turn, nth: usize) -> bool {
        self.read_new_holds(turn, nth);
        let blocks = self.store.grid.rules.blocks as usize;
        let is_within_reach = |missing: &[Id]| missing.iter().filter(|&&id| !self.blocked.has(id)).count() <= blocks;
        turn.moves[nth].is_held || turn.near_holds(nth).any(is_within_reach)
    }

    fn read_new_holds(&mut self, turn: &mut Turn, nth: usize) {
        let Turn { moves, near, missing, .. } = turn;
        let Move { to, holds_seen, is_held, last_near, .. } = &mut moves[nth];
        if *is_held {
            return;
        }
        let Some(shelf) = self.store.holds(*to).filter(|shelf| shelf.len() > *holds_seen) else { return };
        let blocks = self.store.grid.rules.blocks as usize;
        let (given, placed) = self.blocks.split_at(turn.given);
        let was_free = |id: &Id| !self.blocked.has(*id) || placed.contains(id);
        let given = self.store.seen_from_home(*to, given);
        let mut found = 0;
        let work = shelf.find(given, blocks + turn.plies, turn.time - 1, *holds_seen, |nth| {
            let start = missing.len();
            missing.extend(self.store.seen_from(*to, shelf.set(nth)).filter(was_free));
            near.push(Near { missing: start..missing.len(), previous: *last_near });
            *last_near = Some(near.len() - 1);
            *is_held = missing.len() - start <= blocks;
            found += 1;
            if *is_held { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.work += (work + 4 * found) as u64;
        *holds_seen = shelf.len();
    }
}

impl Turn {
    /// For each hold on a move that the turn could bring within his reach, the cells that it lacked at the start.
    pub(super) fn near_holds(&self, nth: usize) -> impl Iterator<Item = &[Id]> {
        let list = std::iter::successors(self.moves[nth].last_near, |&nth| self.near[nth].previous);
        list.map(|nth| &self.missing[self.near[nth].missing.clone()])
    }
}
