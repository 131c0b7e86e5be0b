//! A throwaway PostgreSQL and NATS on loopback, for the tests and the benchmark. Whatever goes wrong panics.

mod nats;
mod postgres;
mod programs;

use std::time::{Duration, Instant};

pub use nats::Nats;
pub use postgres::Postgres;
pub use programs::{free_port, program};

/// How long a test waits for something that must happen.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `look` finds something.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
