//! What must be undone however the command ends: child processes, half-written files, the terminal's mode.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Cleanups = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static CLEANUPS: Mutex<Cleanups> = Mutex::new(BTreeMap::new());
static LAST_WORDS: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// Runs its cleanup when it is dropped, or when the process exits first.
pub(crate) struct Guard(u64);

/// Makes something and registers its undoing in one step, so that no exit can fall between the two.
pub(crate) fn guarded<T, E, F: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> Result<(T, F), E>,
) -> Result<(T, Guard), E> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let mut cleanups = cleanups();
    let (made, cleanup) = make()?;
    let key = NEXT.fetch_add(1, Ordering::Relaxed);
    cleanups.insert(key, Box::new(cleanup));
    Ok((made, Guard(key)))
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut cleanups = cleanups();
        if let Some(cleanup) = cleanups.remove(&self.0) {
            cleanup();
        }
    }
}

/// Runs every cleanup, and exits. The lock is kept, so that nothing new is started meanwhile.
pub(crate) fn exit(status: i32) -> ! {
    let mut cleanups = cleanups();
    while let Some((_, cleanup)) = cleanups.pop_first() {
        cleanup();
    }
    std::process::exit(status)
}

/// Sets what to say before a signal ends the command.
pub(crate) fn on_interrupt(last_words: impl FnOnce() + Send + 'static) {
    *LAST_WORDS.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(last_words));
}

fn interrupt(status: i32) -> ! {
    let last_words = LAST_WORDS.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(last_words) = last_words {
        last_words();
    }
    exit(status)
}

/// Exits cleanly on Ctrl-C and similar signals, with the status that a shell would report.
#[cfg(unix)]
pub(crate) fn on_signals() {
    use std::io::{IsTerminal, stderr, stdout};
    use tokio::signal::unix::{SignalKind, signal};

    let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
    // Away from a terminal this may be `nohup`, and listening for a hangup would undo it.
    if stdout().is_terminal() || stderr().is_terminal() {
        kinds.push(SignalKind::hangup());
    }
    for kind in kinds {
        let Ok(mut signal) = signal(kind) else { continue };
        tokio::spawn(async move {
            if signal.recv().await.is_some() {
                interrupt(128 + kind.as_raw_value());
            }
        });
    }
}

/// Exits cleanly on Ctrl-C.
#[cfg(not(unix))]
pub(crate) fn on_signals() {
    tokio::spawn(async {
        if tokio::signal::ctrl_c().await.is_ok() {
            interrupt(130);
        }
    });
}

fn cleanups() -> MutexGuard<'static, Cleanups> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}
