//! The solver proper. It learns facts that each decide many positions, and files them under her cell, up to symmetry.
//!
//! Hers are [`escapes`] and his are [`holds`]. Both rest on one lemma: more blocks never help her. A [`search`] finds
//! them, a [`store`] keeps them, and a [`Prover`] answers questions from them.

mod choices;
mod closure;
mod combine;
mod crew;
mod danger;
mod devil;
mod escapes;
mod for_ever;
mod grid;
mod her_move;
mod his_turn;
mod history;
mod holds;
mod index;
mod mirror;
mod order;
mod proof;
mod resistance;
mod search;
mod set;
mod situation;
mod steps;
mod store;
#[cfg(test)]
mod tests;
mod turn;

use angel_protocol::{Cell, DevilKind, Position, Rules, Side};

use super::budget::{Budget, Stop};
use super::{LeastRounds, Method, Solution, Value};
use crew::Crew;
use devil::Devil;
use escapes::Escape;
use grid::Grid;
use holds::Hold;
use search::Search;
use set::Id;
pub(crate) use situation::Situation;
use steps::Citation;
use store::Store;

/// A number of her moves.
type Time = u8;
const FOREVER: Time = Time::MAX;

/// With more rounds than this to spare, he looks for a way to hold her for ever, which is cheaper than counting them.
const LONG: u32 = 40;

/// A question that takes less work than this is not worth more threads.
const WORK_ALONE: u64 = 2_000_000;

/// All that has been learnt about one set of rules. Each question makes the next one cheaper.
pub(crate) struct Prover {
    store: Store,
}

/// The fact that decides a situation.
enum Verdict {
    Escapes(Escape),
    Held(Hold),
}

impl Verdict {
    fn winner(&self) -> Side {
        match self {
            Verdict::Escapes(_) => Side::Angel,
            Verdict::Held(_) => Side::Devil,
        }
    }
}

impl Prover {
    /// What some rules lack for this method, to follow the words "it needs".
    pub(crate) fn needs(rules: &Rules) -> Option<&'static str> {
        // What another kind of devil may block depends on the past, and cracked cells would need counts.
        if rules.dimensions != 2 || rules.hits != 1 || rules.devil != DevilKind::Free {
            return Some("the plane, one hit a block and a free devil");
        }
        if rules.max_power() > 5 || rules.blocks > 16 {
            return Some("a power of at most 5 and at most 16 blocks a turn");
        }
        if rules.escape.is_none_or(|escape| escape > 36) {
            return Some("an escape distance of at most 36");
        }
        None
    }

    /// None if the method does not cover the rules.
    pub(crate) fn new(rules: &Rules) -> Option<Prover> {
        Prover::with_log(rules, false)
    }

    /// Only one that keeps a log gives certificates.
    pub(crate) fn with_log(rules: &Rules, keeps_log: bool) -> Option<Prover> {
        if Prover::needs(rules).is_some() {
            return None;
        }
        Some(Prover { store: Store::new(Grid::new(rules, rules.escape?), keeps_log) })
    }

    pub(crate) fn memory(&self) -> usize {
        self.store.memory()
    }

    pub(crate) fn situation(&self, position: &Position) -> Situation {
        self.situation_before(position, position.ply())
    }

    /// The situation before one of the plies that led to a position.
    pub(crate) fn situation_before(&self, position: &Position, ply: u32) -> Situation {
        Situation::new(self.grid(), position.setup(), &position.moves()[..ply as usize])
    }

    /// The situation after one more legal ply.
    pub(crate) fn situation_after(&self, situation: &Situation, ply: Cell) -> Situation {
        situation.after(self.grid(), self.grid().id(ply))
    }

    /// Who wins a situation, how and why.
    pub(crate) fn value(&self, situation: &Situation, budget: &Budget) -> Result<Value, Stop> {
        Ok(self.value_of(situation, &self.decide(situation, budget)?))
    }

    /// The winner and the best line, with the proof if a log is kept.
    pub(crate) fn solve(&self, position: &Position, budget: &Budget) -> Solution {
        let situation = self.situation(position);
        let verdict = match self.decide(&situation, budget) {
            Ok(verdict) => verdict,
            Err(stop) => return Solution::new(Method::Facts, Err(stop)),
        };
        let mut solution = Solution::new(Method::Facts, Ok(self.value_of(&situation, &verdict)));
        solution.certificate = self.certificate(position, &verdict);
        // The line only reads what is proved, so it may overdraw the budget a little.
        solution.line = self.line(position, verdict, &budget.overdrawn());
        solution
    }

    fn value_of(&self, situation: &Situation, verdict: &Verdict) -> Value {
        let grid = self.grid();
        let cell = |id: Id| grid[id].cell;
        match verdict {
            Verdict::Escapes(escape) => Value {
                winner: Side::Angel,
                by: escape.proof.to.map(cell),
                cells: grid.cells(grid.members(&escape.carrier)),
                rounds: Some(escape.time.into()),
            },
            Verdict::Held(hold) => Value {
                winner: Side::Devil,
                by: self.missing(situation, hold).next().map(cell),
                rounds: (hold.time != FOREVER).then_some(hold.time.into()),
                cells: grid.cells(hold.set.iter().copied()),
            },
        }
    }

    /// The fewest moves in which she forces an escape, however many the rules give her. It adds why it stopped short.
    pub(crate) fn least_rounds(&self, situation: &Situation, budget: &Budget) -> (LeastRounds, Option<Stop>) {
        loop {
            let held = self.store.longest_hold(situation).time;
            let mut least = LeastRounds { rounds: None, more_than: held.into(), never: held == FOREVER };
            if least.never {
                least.more_than = 0;
                return (least, None);
            }
            let is_long = least.more_than >= self.distance(situation) + LONG;
            let next = if is_long { u32::MAX } else { least.more_than + 1 };
            match self.decide(&situation.with_rounds(next), budget) {
                Ok(Verdict::Held(_)) => {}
                Ok(Verdict::Escapes(escape)) => {
                    least.rounds = Some(escape.time.into()).filter(|&rounds| rounds == least.more_than + 1);
                    return (least, None);
                }
                Err(stop) => return (least, Some(stop)),
            }
        }
    }

    fn decide(&self, situation: &Situation, budget: &Budget) -> Result<Verdict, Stop> {
        if let Some(verdict) = self.known(situation) {
            let _ = budget.spend(200);
            return Ok(verdict);
        }
        budget.check()?;
        if situation.rounds > self.distance(situation) + LONG {
            return self.decide_long(situation, budget);
        }
        self.search(situation, budget)
    }

    fn known(&self, situation: &Situation) -> Option<Verdict> {
        if self.distance(situation) == 0 {
            let carrier = self.grid().set([]);
            return Some(Verdict::Escapes(Escape { carrier, time: 0, beats: Devil::REAL, proof: Citation::default() }));
        }
        let hold = self.store.longest_hold(situation);
        if hold.time >= situation.time() {
            return Some(Verdict::Held(hold));
        }
        self.store.known_escape(situation).map(Verdict::Escapes)
    }

    /// Searches on as many threads as the budget allows. The first to have the answer stops the others.
    fn search(&self, situation: &Situation, budget: &Budget) -> Result<Verdict, Stop> {
        let alone = |budget: &Budget| Search::new(&self.store, budget, None).decide(situation);
        if budget.threads() <= 1 {
            return alone(budget);
        }
        if let Some(verdict) = budget.attempt(WORK_ALONE, alone)? {
            return Ok(verdict);
        }
        let crew = Crew::new();
        let search = || {
            let verdict = Search::new(&self.store, budget, Some(&crew)).decide(situation);
            if verdict.is_ok() {
                crew.finish();
            }
            verdict
        };
        std::thread::scope(|scope| {
            // If the system refuses a thread, the others do its work.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, search).ok();
            let helpers: Vec<_> = (1..budget.threads()).filter_map(spawn).collect();
            let own = search();
            helpers.into_iter().map(|helper| helper.join().expect("a search does not panic")).fold(own, Result::or)
        })
    }

    fn grid(&self) -> &Grid {
        &self.store.grid
    }

    fn distance(&self, situation: &Situation) -> u32 {
        self.grid()[situation.at].distance.into()
    }

    /// The cells of a hold that he has yet to block.
    fn missing(&self, situation: &Situation, hold: &Hold) -> impl Iterator<Item = Id> {
        hold.set.iter().copied().filter(|&id| situation.is_free(id))
    }
}
