//! What a stretch of play cost the server, and how long its moves took.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::server::Server;
use crate::sheet::Cell;

pub const CPU: &str = "CPU µs a move";
pub const RATE: &str = "moves/s";
pub const P50: &str = "p50 ms";
pub const P99: &str = "p99 ms";
pub const SLOWEST: &str = "slowest ms";
pub const MEMORY: &str = "MiB";

pub struct Meter<'a> {
    server: &'a Server,
    began: Instant,
    cpu: Duration,
}

impl Meter<'_> {
    pub fn start(server: &Server) -> Result<Meter<'_>> {
        Ok(Meter { server, began: Instant::now(), cpu: server.cpu()? })
    }

    /// The figures since the start, given each move's time to its opponent.
    pub fn stop(self, latencies: Samples) -> Result<Vec<Cell>> {
        let (cpu, took, moves) = (self.server.cpu()? - self.cpu, self.began.elapsed(), latencies.0.len() as f64);
        ensure!(moves > 0.0, "no move was announced in {took:.1?}");
        Ok(vec![
            (CPU, cpu.as_secs_f64() * 1e6 / moves),
            (RATE, moves / took.as_secs_f64()),
            (P50, latencies.median()),
            (P99, latencies.quantile(0.99)),
            (SLOWEST, latencies.quantile(1.0)),
            (MEMORY, self.server.mib()?),
        ])
    }
}

#[derive(Default)]
pub struct Samples(Vec<f64>);

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Samples {
        Samples(Vec::from_iter(values))
    }
}

impl Samples {
    pub fn add(&mut self, value: f64) {
        self.0.push(value);
    }

    pub fn add_ms(&mut self, time: Duration) {
        self.add(time.as_secs_f64() * 1e3);
    }

    /// In the order of adding.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// There must be a sample.
    pub fn quantile(&self, share: f64) -> f64 {
        let rank = (self.0.len() - 1) as f64 * share;
        let mut values = self.0.clone();
        let mut nth = |index: f64| *values.select_nth_unstable_by(index as usize, f64::total_cmp).1;
        nth(rank.floor()).midpoint(nth(rank.ceil()))
    }
}
