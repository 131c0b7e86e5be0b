//! How long this node may go on speaking for its matches, by its own monotonic clock. That runs on while the process
//! is frozen, so a node that wakes knows at once that others may have taken over.

use std::time::Instant;

use parking_lot::Mutex;

/// By default it never lapses, as on SQLite.
#[derive(Default)]
pub(crate) struct Lease {
    valid_until: Mutex<Option<Instant>>,
}

impl Lease {
    pub(crate) fn is_valid(&self) -> bool {
        self.valid_until.lock().is_none_or(|until| Instant::now() < until)
    }

    pub(crate) fn extend_to(&self, until: Instant) {
        *self.valid_until.lock() = Some(until);
    }
}
