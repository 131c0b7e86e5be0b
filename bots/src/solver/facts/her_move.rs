//! Her move, and the hold that he has when every move fails.

use std::ops::ControlFlow;

use super::holds::{Hold, LARGEST_SET};
use super::search::{Found, Pause, Search, Searched};
use super::set::{Id, Set};
use super::turn::{LOOKS, Turn};
use super::{FOREVER, Time};
use crate::solver::budget::Stop;

/// The hold that meets one of her moves.
struct Answer {
    /// Its cells that are blocked already.
    needs: Vec<Id>,
    /// How many of those he would still have plies to block after her move.
    spare: usize,
    time: Time,
}

impl Search<'_> {
    /// His blocks have spoilt every escape in the turn's list, and so every exit.
    pub(super) fn her_move(&mut self, turn: &mut Turn) -> Searched {
        self.tick(20 + 2 * turn.moves.len())?;
        let grid = &self.store.grid;
        let time = turn.time - 1;
        let mut untried = Vec::new();
        for nth in 0..turn.moves.len() {
            let to = turn.moves[nth].to;
            if self.blocked.has(to) {
                continue;
            }
            let mut seen = turn.moves[nth].escapes_seen;
            if let Some(escape) = self.new_escape(to, time, &mut seen) {
                return Ok(Found::Escapes(escape.by_way_of(grid, to)));
            }
            untried.push(Untried { nth, to, seen, danger: 0.0 });
        }
        turn.tries += 1;
        untried.retain(|untried| !self.is_answered(turn, untried.nth));
        if untried.len() > 1 {
            for Untried { nth, to, danger, .. } in &mut untried {
                let is_far_from_held = turn.near_holds(*nth).next().is_none();
                *danger = self.danger.at(*to, time) * if is_far_from_held { 4.0 } else { 1.0 };
            }
            untried.sort_by(|a, b| b.danger.total_cmp(&a.danger));
            self.work += 10 * untried.len() as u64;
        }

        let mut is_first = true;
        while !untried.is_empty() {
            let is_idle = |untried: &Untried| is_first || !self.is_busy(self.key(untried.to, time, None));
            let Untried { nth, to, mut seen, .. } = untried.remove(untried.iter().position(is_idle).unwrap_or(0));
            is_first = false;
            if self.is_answered(turn, nth) {
                continue;
            }
            let search = |search: &mut Self| search.his_turn(to, time, grid.rules.blocks as usize);
            let found = match self.new_escape(to, time, &mut seen) {
                Some(escape) => Found::Escapes(escape),
                None => self.marking(self.key(to, time, None), search)?,
            };
            if let Found::Escapes(escape) = found {
                return Ok(Found::Escapes(escape.by_way_of(grid, to)));
            }
        }
        let hold = self.hold(turn.at, time);
        if hold.set.len() > LARGEST_SET {
            return Err(Pause::Stopped(Stop::Memory));
        }
        self.store.file_hold(turn.at, &hold);
        turn.held_by = hold.set;
        Ok(Found::Held)
    }

    /// His hold, once each of her moves is known to fail with `time` more after it. It needs what the answers to her
    /// moves need, less what he can block later, and each blocked move that has no answer.
    fn hold(&mut self, at: Id, time: Time) -> Hold {
        let grid = &self.store.grid;
        let (shut, free): (Vec<Id>, Vec<Id>) = grid[at].moves.iter().partition(|&&to| self.blocked.has(to));
        let mut needed = grid.set([]);
        let mut answers = Vec::new();
        for to in free {
            let answer = self.cheapest_answer(to, time, &needed);
            answer.needs.iter().for_each(|&id| grid.insert(&mut needed, id));
            answers.push(answer);
        }
        let mut set = self.less_what_can_wait(&needed, &mut answers);
        let mut lasts = answers.iter().map(|answer| answer.time).min().unwrap_or(FOREVER);
        for to in shut {
            if set.contains(&to) {
                continue;
            }
            match self.any_answer(to, time, &set) {
                Some(time) => lasts = lasts.min(time),
                None => set.push(to),
            }
        }
        // No count of moves, however high, may pass for no end.
        let time = if lasts >= FOREVER - 1 { lasts } else { lasts + 1 };
        Hold { set, time }
    }

    /// The answer to a move that adds least to the cells that are `needed` anyway.
    fn cheapest_answer(&mut self, to: Id, time: Time, needed: &Set) -> Answer {
        let blocks = self.store.grid.rules.blocks as usize;
        if let Some(time) = self.store.too_far(to, time) {
            return Answer { needs: Vec::new(), spare: blocks, time };
        }
        let shelf = self.store.holds(to).expect("the move has an answer");
        let needed = needed.clone().mirrored(self.store.grid[to].to_home);
        let mut cheapest = (usize::MAX, 0);
        let mut found = 0;
        let work = shelf.find(self.store.seen_from_home(to, &self.blocks), blocks, time, 0, |nth| {
            let set = shelf.set(nth);
            let cost = 8 * set.iter().filter(|&&id| !needed.has(id)).count() + set.len();
            if cost < cheapest.0 {
                cheapest = (cost, nth);
            }
            found += 1;
            if found < LOOKS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        assert!(found > 0, "the move has an answer");
        self.work += (work + 3 * found) as u64;
        let set = shelf.set(cheapest.1);
        let needs: Vec<Id> = self.store.seen_from(to, set).filter(|&id| self.blocked.has(id)).collect();
        Answer { spare: blocks + needs.len() - set.len(), needs, time: shelf.time(cheapest.1) }
    }

    /// A cell can wait if every answer that needs it has a ply to spare. Those that fewest answers need go first.
    fn less_what_can_wait(&self, needed: &Set, answers: &mut [Answer]) -> Vec<Id> {
        let grid = &self.store.grid;
        let mut urgent = grid.set([]);
        for answer in answers.iter().filter(|answer| answer.spare == 0) {
            answer.needs.iter().for_each(|&id| grid.insert(&mut urgent, id));
        }
        let (mut set, mut others): (Vec<Id>, Vec<Id>) = grid.members(needed).partition(|&id| urgent.has(id));
        let users = |id| answers.iter().filter(|answer| answer.needs.contains(&id)).count();
        others.sort_by_cached_key(|&id| (users(id), FOREVER - grid[id].distance));
        for id in others {
            if answers.iter().any(|answer| answer.spare == 0 && answer.needs.contains(&id)) {
                set.push(id);
            } else {
                answers.iter_mut().filter(|answer| answer.needs.contains(&id)).for_each(|answer| answer.spare -= 1);
            }
        }
        set
    }

    /// For how long a known hold would meet a move if only `set` were blocked, if it lasts for `time`.
    fn any_answer(&mut self, to: Id, time: Time, set: &[Id]) -> Option<Time> {
        if let Some(time) = self.store.too_far(to, time) {
            return Some(time);
        }
        let shelf = self.store.holds(to)?;
        let blocks = self.store.grid.rules.blocks as usize;
        let mut lasts = None;
        let work = shelf.find(self.store.seen_from_home(to, set), blocks, time, 0, |nth| {
            lasts = Some(shelf.time(nth));
            ControlFlow::Break(())
        });
        self.work += work as u64;
        lasts
    }
}

/// A move of hers that no fact decides.
struct Untried {
    /// Its place in the turn.
    nth: usize,
    to: Id,
    /// No escape on its shelf before this number applies.
    seen: usize,
    danger: f32,
}
