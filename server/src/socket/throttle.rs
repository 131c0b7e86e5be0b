//! A cap on how fast long answers are made. A short request can ask for a long `state`, which takes the threads that
//! play a millisecond to encode and send. So a connection that got one takes a turn here before it is served again.

use std::time::Duration;

use crate::fair::{Owner, Semaphore};

/// A shorter answer costs little more than its request.
const FREE_BYTES: u64 = 8 << 10;
/// For all connections together. It comes to about a fifth of one thread.
const BYTES_PER_SECOND: f64 = 32e6;

pub(crate) struct Throttle(Semaphore);

impl Throttle {
    pub(crate) fn new() -> Throttle {
        Throttle(Semaphore::new(1, 1))
    }

    /// Waits out what an answer of this size has cost.
    pub(super) async fn pay(&self, owner: Owner, bytes: u64) {
        if bytes > FREE_BYTES {
            let _permit = self.0.acquire(owner, 1).await;
            tokio::time::sleep(Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND)).await;
        }
    }
}
