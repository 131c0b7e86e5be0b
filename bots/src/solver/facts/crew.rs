//! How the threads of one search keep out of each other's way.
//!
//! All of them search the same tree and share its facts. Each marks the positions that it is in, and puts off a marked
//! one until it has tried the others. This is Weill's ABDADA.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

const SLOTS: usize = 4096;

pub(super) struct Crew {
    /// A position's key, in the slot that the key picks. A lost mark only costs some work.
    busy: Vec<AtomicU64>,
    done: AtomicBool,
}

impl Crew {
    pub(super) fn new() -> Crew {
        Crew { busy: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(), done: AtomicBool::new(false) }
    }

    pub(super) fn is_busy(&self, key: u64) -> bool {
        self.slot(key).load(Ordering::Relaxed) == key
    }

    pub(super) fn enter(&self, key: u64) {
        self.slot(key).store(key, Ordering::Relaxed);
    }

    pub(super) fn leave(&self, key: u64) {
        self.slot(key).store(0, Ordering::Relaxed);
    }

    /// Tells the other threads that one has the answer.
    pub(super) fn finish(&self) {
        self.done.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_done(&self) -> bool {
        self.done.load(Ordering::Relaxed)
    }

    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.busy[key as usize % SLOTS]
    }
}

/// Well-mixed bits for a number. A position's key is the sum of those of its parts.
pub(super) fn scramble(number: u64) -> u64 {
    let mixed = (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
}
