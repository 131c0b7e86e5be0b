//! The thinking time of the present ply. Each `at` is an uptime.

use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub(super) struct Stopwatch {
    /// What it showed when it last stopped.
    counted: Duration,
    /// When it began to run, or will. `None` while it is stopped.
    since: Option<Duration>,
}

impl Stopwatch {
    pub(super) fn stopped_at(counted: Duration) -> Stopwatch {
        Stopwatch { counted, since: None }
    }

    pub(super) fn stop(&mut self, at: Duration) {
        *self = Stopwatch::stopped_at(self.spent(at));
    }

    /// Runs it from `at`, unless it is running by then.
    pub(super) fn run(&mut self, at: Duration) {
        self.since = Some(self.since.map_or(at, |since| since.min(at)));
    }

    /// Counts time that was measured elsewhere.
    pub(super) fn add(&mut self, spent: Duration) {
        self.counted += spent;
    }

    pub(super) fn spent_ms(&self, at: Duration) -> u64 {
        self.spent(at).as_millis() as u64
    }

    /// When `allowed_ms` will have been spent, if it is running.
    pub(super) fn reaches(&self, allowed_ms: u64) -> Option<Duration> {
        self.since?.checked_add(Duration::from_millis(allowed_ms).saturating_sub(self.counted))
    }

    fn spent(&self, at: Duration) -> Duration {
        self.counted + self.since.map_or(Duration::ZERO, |since| at.saturating_sub(since))
    }
}
