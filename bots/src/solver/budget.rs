//! What a question may cost. Work is counted and time is not, so on one thread an answer is the same on every run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Meter;

/// Roughly the work that one core does in a second.
pub const WORK_PER_SECOND: u64 = 40_000_000;

/// The most that the solver may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Limits {
    /// Summed over the threads. See [`WORK_PER_SECOND`].
    pub work: u64,
    /// In bytes, for what it has learnt.
    pub memory: usize,
    /// With more than one, the winner is the same on every run, but the line and the proof are not.
    pub threads: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { work: WORK_PER_SECOND, memory: 64 << 20, threads: 1 }
    }
}

/// Why a search gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// It did all the work that it was allowed, or all that the shallow search can do under these rules.
    Work,
    /// It needed more memory than it was allowed, or than one fact can have.
    Memory,
    /// Its meter was called off.
    CalledOff,
}

/// Limits, and how much of them is used.
#[derive(Clone)]
pub(crate) struct Budget {
    limits: Limits,
    /// Shared with every part of this budget.
    spent: Arc<AtomicU64>,
    meter: Meter,
}

impl Budget {
    pub(crate) fn new(limits: Limits, meter: &Meter) -> Budget {
        Budget { limits, spent: Arc::default(), meter: meter.clone() }
    }

    /// So much work on one thread.
    pub(crate) fn of(work: u64, meter: &Meter) -> Budget {
        Budget::new(Limits { work, ..Limits::default() }, meter)
    }

    /// At most `work` of what is left. What the part spends, the whole has spent.
    pub(crate) fn part(&self, work: u64) -> Budget {
        let mut part = self.clone();
        part.limits.work = self.limits.work.min(self.spent().saturating_add(work));
        part
    }

    /// A quarter of a second's work from now on, whatever is left, and even if the meter has been called off.
    pub(crate) fn overdrawn(&self) -> Budget {
        let limits = Limits { work: self.spent() + WORK_PER_SECOND / 4, threads: 1, ..self.limits };
        Budget { limits, spent: self.spent.clone(), meter: Meter::default() }
    }

    pub(crate) fn spend(&self, work: u64) -> Result<(), Stop> {
        self.spent.fetch_add(work, Ordering::Relaxed);
        self.meter.add_work(work);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Stop> {
        if self.meter.is_called_off() {
            return Err(Stop::CalledOff);
        }
        if self.left() == 0 {
            return Err(Stop::Work);
        }
        Ok(())
    }

    pub(crate) fn fit(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.limits.memory { Err(Stop::Memory) } else { Ok(()) }
    }

    /// Tries something with a part of the budget. None means that the part ran out, though the whole has not.
    pub(crate) fn attempt<T>(
        &self,
        work: u64,
        search: impl FnOnce(&Budget) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        self.check()?;
        match search(&self.part(work)) {
            Ok(found) => Ok(Some(found)),
            Err(Stop::Work) => self.check().map(|()| None),
            Err(stop) => Err(stop),
        }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub(crate) fn left(&self) -> u64 {
        self.limits.work.saturating_sub(self.spent())
    }

    pub(crate) fn threads(&self) -> usize {
        self.limits.threads
    }
}

/// Ever greater amounts of work. Where questions differ in cost, trying each with these answers the easy ones first.
pub(crate) fn growing_work() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(50_000_u64), |work| work.checked_mul(4))
}

/// A countdown of work, for steps that are too small to report one by one.
pub(crate) struct Allowance(pub(crate) u64);

impl Allowance {
    pub(crate) fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.0 = self.0.saturating_sub(work as u64);
        if self.0 == 0 { Err(Stop::Work) } else { Ok(()) }
    }
}
