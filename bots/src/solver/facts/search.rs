//! One thread's search: the blocks that it has placed, its budget, and the order in which it asks the devils.
//!
//! The recursion is in `his_turn` and `her_move`.

use super::crew::{Crew, scramble};
use super::danger::Danger;
use super::devil::Devil;
use super::escapes::Escape;
use super::history::History;
use super::holds::Hold;
use super::set::{Id, Set};
use super::situation::Situation;
use super::store::Store;
use super::turn::Turn;
use super::{FOREVER, Time, Verdict};
use crate::solver::budget::{Budget, Stop};

/// For how many rounds past her distance the root asks one round at a time.
const PATIENCE: Time = 12;
/// In a game of no more rounds than this, a hasty devil would save nothing.
const SHORT: u32 = 3;
/// The real devil's first share of work. It grows by half each time.
const FIRST_SHARE: u64 = 60_000;
/// How many times as much a hasty devil gets.
const HASTY_SHARES: u64 = 5;
/// The work after which a thread looks at the shared budget.
const WORK_BETWEEN_CHECKS: u64 = 4096;
/// It keeps the recursion within any thread's stack.
const MOST_BLOCKS: usize = 600;

pub(super) struct Search<'a> {
    pub(super) store: &'a Store,
    pub(super) danger: Danger<'a>,
    pub(super) history: History,
    budget: &'a Budget,
    crew: Option<&'a Crew>,
    pub(super) devil: Devil,
    /// The cells that this devil may block.
    pub(super) allowed: Set,
    /// In the order of play.
    pub(super) blocks: Vec<Id>,
    pub(super) blocked: Set,
    /// How many of the blocks were there at the root.
    given: usize,
    key: u64,
    /// Not yet taken from the budget.
    pub(super) work: u64,
    /// What is left of this devil's share.
    share: u64,
    /// Turns that are over, kept for their allocations.
    pub(super) spare_turns: Vec<Turn>,
    /// By cell, for rating his candidates.
    pub(super) votes: Vec<f32>,
}

/// Why a devil's search ended without an answer.
pub(super) enum Pause {
    ShareSpent,
    Stopped(Stop),
}

/// What a search of one position finds.
pub(super) enum Found {
    Escapes(Escape),
    /// The hold is in the store.
    Held,
}

pub(super) type Searched = Result<Found, Pause>;

impl<'a> Search<'a> {
    pub(super) fn new(store: &'a Store, budget: &'a Budget, crew: Option<&'a Crew>) -> Search<'a> {
        Search {
            store,
            danger: Danger::new(&store.grid),
            history: History::new(&store.grid),
            budget,
            crew,
            devil: Devil::REAL,
            allowed: store.grid.set([]),
            blocks: Vec::new(),
            blocked: store.grid.set([]),
            given: 0,
            key: 0,
            work: 0,
            share: 0,
            spare_turns: Vec::new(),
            votes: vec![0.0; store.grid.len()],
        }
    }

    /// The hastiest devil who has not yet lost takes turns with the real one, on growing shares of work.
    pub(super) fn decide(&mut self, situation: &Situation) -> Result<Verdict, Stop> {
        let first = if situation.rounds > SHORT { 0 } else { Devil::COUNT };
        let mut hasty = Devil::hasty().skip(first).peekable();
        let mut share = FIRST_SHARE;
        loop {
            self.share = HASTY_SHARES * share;
            while let Some(&devil) = hasty.peek() {
                match self.deepen(situation, devil) {
                    Ok(Verdict::Escapes(escape)) if escape.beats != Devil::REAL => hasty.next(),
                    Ok(verdict) => return Ok(verdict),
                    Err(Pause::ShareSpent) => break,
                    Err(Pause::Stopped(stop)) => return Err(stop),
                };
            }
            self.share = if hasty.peek().is_some() { share } else { u64::MAX };
            match self.deepen(situation, Devil::REAL) {
                Ok(verdict) => return Ok(verdict),
                Err(Pause::ShareSpent) => share += share / 2,
                Err(Pause::Stopped(stop)) => return Err(stop),
            }
        }
    }

    /// A hold, if a hasty devil finds it. Finding none proves nothing.
    pub(super) fn hold_hastily(&mut self, situation: &Situation) -> Result<Option<Hold>, Stop> {
        self.share = u64::MAX;
        for devil in Devil::hasty() {
            match self.deepen(situation, devil) {
                Ok(Verdict::Held(hold)) => return Ok(Some(hold)),
                Ok(Verdict::Escapes(_)) | Err(Pause::ShareSpent) => {}
                Err(Pause::Stopped(stop)) => return Err(stop),
            }
        }
        Ok(None)
    }

    /// Short matches first: her carriers are smaller that way, and his holds guide the next search.
    fn deepen(&mut self, situation: &Situation, devil: Devil) -> Result<Verdict, Pause> {
        self.set_up(situation, devil);
        let soonest = self.store.grid[situation.at].distance;
        let longest = situation.time().min(FOREVER - 1);
        loop {
            let hold = self.store.longest_hold(situation);
            if hold.time >= longest {
                return Ok(Verdict::Held(hold));
            }
            let time = if hold.time < soonest + PATIENCE { hold.time + 1 } else { longest };
            if let Found::Escapes(escape) = self.root(situation.at, time, situation.plies)? {
                return Ok(Verdict::Escapes(escape));
            }
        }
    }

    fn root(&mut self, at: Id, time: Time, plies: usize) -> Searched {
        if plies == self.store.grid.rules.blocks as usize
            && let Some(escape) = self.new_escape(at, time, &mut 0)
        {
            return Ok(Found::Escapes(escape));
        }
        self.his_turn(at, time, plies)
    }

    fn set_up(&mut self, situation: &Situation, devil: Devil) {
        let grid = &self.store.grid;
        self.devil = devil;
        self.allowed = grid.set(grid.ids().filter(|&id| devil == Devil::REAL || grid[id].distance <= 1));
        while !self.blocks.is_empty() {
            self.lift();
        }
        situation.blocks.iter().for_each(|&id| self.place(id));
        self.given = self.blocks.len();
        self.work += (grid.len() / 4) as u64;
    }

    pub(super) fn place(&mut self, id: Id) {
        self.blocks.push(id);
        self.store.grid.insert(&mut self.blocked, id);
        self.danger.set_blocked(id, true);
        self.key = self.key.wrapping_add(scramble(id.into()));
    }

    /// Takes back the last block.
    pub(super) fn lift(&mut self) {
        let Some(id) = self.blocks.pop() else { return };
        self.store.grid.remove(&mut self.blocked, id);
        self.danger.set_blocked(id, false);
        self.key = self.key.wrapping_sub(scramble(id.into()));
    }

    /// Counts the work of a position, and pauses if that was too much.
    pub(super) fn tick(&mut self, work: usize) -> Result<(), Pause> {
        self.work += work as u64;
        if self.blocks.len() > self.given + MOST_BLOCKS {
            return Err(Pause::Stopped(Stop::Memory));
        }
        if self.work < WORK_BETWEEN_CHECKS {
            return Ok(());
        }
        let work = std::mem::take(&mut self.work);
        self.budget.spend(work).map_err(Pause::Stopped)?;
        self.budget.fit(self.store.memory() + self.budget.threads() * self.history.memory()).map_err(Pause::Stopped)?;
        if self.crew.is_some_and(Crew::is_done) {
            return Err(Pause::Stopped(Stop::CalledOff));
        }
        self.share = self.share.checked_sub(work).ok_or(Pause::ShareSpent)?;
        Ok(())
    }

    /// The key of the position in which she stands on a cell, after one more block if one is given.
    pub(super) fn key(&self, at: Id, time: Time, block: Option<Id>) -> u64 {
        let place = (1 + self.devil.number() as u64) << 32 | u64::from(time) << 16 | u64::from(at);
        self.key.wrapping_add(scramble(place)).wrapping_add(block.map_or(0, |id| scramble(id.into())))
    }

    /// Whether another thread is searching a position.
    pub(super) fn is_busy(&self, key: u64) -> bool {
        self.crew.is_some_and(|crew| crew.is_busy(key))
    }

    /// Searches a position, and meanwhile marks it for the other threads.
    pub(super) fn marking(&mut self, key: u64, search: impl FnOnce(&mut Self) -> Searched) -> Searched {
        self.crew.inspect(|crew| crew.enter(key));
        let searched = search(self);
        self.crew.inspect(|crew| crew.leave(key));
        searched
    }
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        // The answer stands, even if its last steps overdrew the budget.
        let _ = self.budget.spend(self.work);
    }
}
