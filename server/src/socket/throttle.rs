//! A cap on how fast long answers are made. A short request can ask for a long `state`, which takes the threads that
//! play a millisecond to encode and send. So a connection that got one takes a turn here before it is served again.

use std::time::Duration;

use crate::fair::{Owner, Permit, Semaphore};

/// A shorter answer costs little more than its request.
const FREE_BYTES: u64 = 8 << 10;
/// For all connections together. It comes to about a fifth of one thread.
const BYTES_PER_SECOND: f64 = 32e6;
/// How many of one owner's connections may be waiting for a match to watch.
const WATCHES_AT_ONCE: usize = 4;

pub(crate) struct Throttle {
    payments: Semaphore,
    watches: Semaphore,
}

impl Throttle {
    pub(crate) fn new() -> Throttle {
        Throttle { payments: Semaphore::new(1, 1), watches: Semaphore::new(usize::MAX, WATCHES_AT_ONCE) }
    }

    /// An answer is paid for afterwards, so a crowd of new connections could ask all at once. This has them queue here,
    /// and not in front of the players' moves in the rooms' mailboxes.
    pub(super) async fn turn_to_watch(&self, owner: Owner) -> Permit {
        self.watches.acquire(owner, 1).await
    }

    /// Waits out what an answer of this size has cost.
    pub(super) async fn pay(&self, owner: Owner, bytes: u64) {
        if bytes > FREE_BYTES {
            let _permit = self.payments.acquire(owner, 1).await;
            tokio::time::sleep(Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND)).await;
        }
    }
}
