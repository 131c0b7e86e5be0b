//! What the parts of a server count as they work. `GET /metrics` shows it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) moves: Counter,
    pub(crate) matches_ended: Counter,
    pub(crate) storage_failures: Counter,
    pub(crate) bot_faults: Counter,
    pub(crate) room_panics: Counter,
    pub(crate) takeovers: Counter,
    pub(crate) resynchronisations: Counter,
    pub(crate) retransmissions: Counter,
    pub(crate) commits: Histogram,
    pub(crate) wal_backlog_bytes: Gauge,
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

#[derive(Default)]
pub(crate) struct Gauge(AtomicU64);

/// Counts durations in buckets that double in length.
#[derive(Default)]
pub(crate) struct Histogram {
    /// The last has no upper bound.
    buckets: [Counter; Histogram::BOUNDS + 1],
    total_nanos: Counter,
}

impl Counter {
    pub(crate) fn inc(&self) {
        self.add(1);
    }

    pub(crate) fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Gauge {
    pub(crate) fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Histogram {
    const BOUNDS: usize = 14;
    const FIRST_BOUND: Duration = Duration::from_micros(250);

    pub(crate) fn observe(&self, duration: Duration) {
        let bucket = Histogram::bounds().take_while(|&bound| bound < duration).count();
        self.buckets[bucket].inc();
        self.total_nanos.add(duration.as_nanos() as u64);
    }

    /// For each upper bound, and then for none, how many durations were within it.
    pub(crate) fn cumulative(&self) -> Vec<(Option<Duration>, u64)> {
        let mut rows = Vec::new();
        let mut count = 0;
        for (bound, bucket) in Histogram::bounds().map(Some).chain([None]).zip(&self.buckets) {
            count += bucket.get();
            rows.push((bound, count));
        }
        rows
    }

    pub(crate) fn total(&self) -> Duration {
        Duration::from_nanos(self.total_nanos.get())
    }

    fn bounds() -> impl Iterator<Item = Duration> {
        (0..Histogram::BOUNDS).map(|index| Histogram::FIRST_BOUND * (1 << index))
    }
}
