//! The server's one budget of memory, for all that clients can make grow.

use crate::fair::{Owner, Permit, Semaphore};

/// What a ply takes in a match that is held in memory, with the slack of the lists that it is in.
pub(crate) const BYTES_PER_PLY: usize = 200;
/// Less than this is neither counted nor waited for. The cap on connections bounds its sum.
const SMALL_BYTES: usize = 256 << 10;

pub(crate) struct Memory {
    reading: Semaphore,
}

impl Memory {
    pub(crate) fn new(megabytes: usize) -> Memory {
        let quarter = megabytes.saturating_mul(1 << 20) / 4;
        Memory { reading: Semaphore::new(quarter, quarter / 4) }
    }

    /// Waits for room to hold a copy of a match, or an answer until it is sent. Hold no other permit while waiting.
    pub(crate) async fn for_reading(&self, owner: Owner, bytes: usize) -> Permit {
        let counted = if bytes < SMALL_BYTES { 0 } else { bytes };
        self.reading.acquire(owner, counted).await
    }
}
