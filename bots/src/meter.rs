use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// A handle on thinking that is under way. From another thread, a clone can watch it or call it off.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Readings>);

#[derive(Debug, Default)]
struct Readings {
    called_off: AtomicBool,
    work: AtomicU64,
}

impl Meter {
    /// Asks whatever holds this meter to stop soon. It cannot be undone.
    pub fn call_off(&self) {
        self.0.called_off.store(true, Ordering::Relaxed);
    }

    /// Whether it has been called off.
    pub fn is_called_off(&self) -> bool {
        self.0.called_off.load(Ordering::Relaxed)
    }

    /// The work that the solver has done so far.
    pub fn work(&self) -> u64 {
        self.0.work.load(Ordering::Relaxed)
    }

    pub(crate) fn add_work(&self, work: u64) {
        self.0.work.fetch_add(work, Ordering::Relaxed);
    }
}
