//! Holds without end, which no search by rounds can find: they rest on each other, in circles.
//!
//! Suppose that every hold which lasts for some long time lasts for ever, and close the family under her moves. Where a
//! move has no such answer, search for one. Where there is none, the member was too hopeful: strike it, and find
//! another answer wherever it served. If the family closes, the supposition is proved of all its members.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::closure::{Closure, Link};
use super::holds::Hold;
use super::search::Search;
use super::set::Id;
use super::situation::Situation;
use super::{FOREVER, Prover, Time, Verdict};
use crate::solver::budget::{Budget, Stop};

/// Roughly, with its links.
const BYTES_PER_MEMBER: usize = 500;

impl Prover {
    /// Searches for ever more rounds, and after each such search tries to make his holds endless.
    pub(super) fn decide_long(&self, situation: &Situation, budget: &Budget) -> Result<Verdict, Stop> {
        let mut rounds = 2 * self.distance(situation);
        loop {
            rounds = rounds.min(situation.rounds).min(u32::from(FOREVER - 1));
            let before = budget.spent();
            let hold = match self.search(&situation.with_rounds(rounds), budget)? {
                Verdict::Held(hold) if hold.time < situation.time() => hold,
                verdict @ (Verdict::Held(_) | Verdict::Escapes(_)) => return Ok(verdict),
            };
            let work = 50 * (budget.spent() - before) + 10_000_000;
            budget.attempt(work, |budget| {
                Circle::new(self, (rounds - self.distance(situation)) as Time, budget).close(situation)
            })?;
            if let Some(verdict) = self.known(situation) {
                return Ok(verdict);
            }
            if hold.time == FOREVER - 1 {
                return Err(Stop::Memory);
            }
            rounds = u32::from(hold.time) + 1 + rounds / 4;
        }
    }
}

struct Circle<'a> {
    prover: &'a Prover,
    budget: &'a Budget,
    search: Search<'a>,
    /// A hold that lasts this much longer than her way to the rim is supposed to last for ever.
    slack: Time,
    family: Closure,
    /// By member, those whose moves it has answered.
    users: Vec<BTreeSet<usize>>,
    is_struck: Vec<bool>,
    /// The sets that have been struck, by home.
    hopeless: FxHashMap<Id, Vec<Vec<Id>>>,
    unchecked: BTreeSet<usize>,
}

impl<'a> Circle<'a> {
    fn new(prover: &'a Prover, slack: Time, budget: &'a Budget) -> Circle<'a> {
        Circle {
            prover,
            budget,
            search: Search::new(&prover.store, budget, None),
            slack,
            family: Closure::default(),
            users: Vec::new(),
            is_struck: Vec::new(),
            hopeless: FxHashMap::default(),
            unchecked: BTreeSet::new(),
        }
    }

    /// Files endless holds that decide a situation, if it finds them.
    fn close(mut self, situation: &Situation) -> Result<(), Stop> {
        while let Some(root) = self.answer(situation)? {
            while let Some(member) = self.unchecked.pop_first() {
                self.check(member)?;
            }
            if !self.is_struck[root.member] {
                self.file(root.member);
                break;
            }
        }
        Ok(())
    }

    /// Finds an answer to each move from a member, or strikes it.
    fn check(&mut self, member: usize) -> Result<(), Stop> {
        if self.is_struck[member] {
            return Ok(());
        }
        let mut answers = Vec::new();
        for reply in self.family.replies(self.prover.grid(), member) {
            let Some(answer) = self.answer(&reply)? else {
                self.strike(member);
                return Ok(());
            };
            answers.push(answer);
        }
        for answer in &answers {
            self.users[answer.member].insert(member);
        }
        self.family.members[member].answers = answers;
        Ok(())
    }

    fn strike(&mut self, member: usize) {
        self.is_struck[member] = true;
        self.family.strike(member);
        let struck = &self.family.members[member];
        self.hopeless.entry(struck.at).or_default().push(struck.hold.set.clone());
        self.unchecked.extend(std::mem::take(&mut self.users[member]));
    }

    /// A member that holds her in a situation: an old one, a known hold, or else a new hold.
    fn answer(&mut self, situation: &Situation) -> Result<Option<Link>, Stop> {
        let Prover { store } = self.prover;
        let Situation { at, ref blocks, plies, .. } = *situation;
        let members = self.family.members.len();
        self.budget.spend(200 + members as u64 / 100)?;
        self.budget.fit(store.memory() + members * BYTES_PER_MEMBER)?;
        if let Some(answer) = self.family.find(&store.grid, situation, 0) {
            return Ok(Some(answer));
        }
        let long = store.grid[at].distance.saturating_add(self.slack);
        loop {
            let known = store.holds_at_home(at, blocks, plies, long);
            // A longer search cannot come back with a hold that has been struck.
            let longer = known.iter().map(|hold| hold.time.saturating_add(1)).max().unwrap_or(long);
            let hopeful = known.into_iter().filter(|hold| !self.is_hopeless(store.grid.home(at), hold));
            if let Some(hold) = hopeful.min_by_key(|hold| (FOREVER - hold.time, hold.set.len())) {
                return Ok(Some(self.admit(at, hold)));
            }
            if longer == FOREVER || self.search.hold_hastily(&situation.with_rounds(longer.into()))?.is_none() {
                return Ok(None);
            }
        }
    }

    /// Whether a hold has no more blocks than one that has been struck.
    fn is_hopeless(&self, home: Id, hold: &Hold) -> bool {
        let covers = |struck: &Vec<Id>| hold.set.iter().all(|id| struck.binary_search(id).is_ok());
        hold.time < FOREVER && self.hopeless.get(&home).is_some_and(|sets| sets.iter().any(covers))
    }

    fn admit(&mut self, at: Id, hold: Hold) -> Link {
        let is_proved = hold.time == FOREVER;
        let answer = self.family.add(self.prover.grid(), at, hold);
        self.users.push(BTreeSet::new());
        self.is_struck.push(false);
        if !is_proved {
            self.unchecked.insert(answer.member);
        }
        answer
    }

    /// Files a member, and all that it rests on, as lasting for ever.
    fn file(&mut self, root: usize) {
        let mut open = vec![root];
        while let Some(member) = open.pop() {
            let member = &mut self.family.members[member];
            if member.hold.time < FOREVER {
                member.hold.time = FOREVER;
                self.prover.store.file_hold(member.at, &member.hold);
                open.extend(member.answers.iter().map(|answer| answer.member));
            }
        }
    }
}
