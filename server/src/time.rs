//! The server's two clocks. The wall clock only dates things. Thinking time is measured in *uptime*, which stands
//! still while the process does, so that a server that is frozen or starved charges nobody for it.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use angel_protocol::Timestamp;
use parking_lot::Mutex;

const TICK: Duration = Duration::from_millis(50);
/// How far uptime runs on from one tick without the next, and so the most that a stall can cost a player.
const MAX_STEP: Duration = Duration::from_millis(100);

/// The wall clock, which may jump.
pub(crate) fn date() -> Timestamp {
    SystemTime::now().into()
}

/// A reading of both clocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Now {
    pub(crate) uptime: Duration,
    pub(crate) date: Timestamp,
}

/// How long the server has been running, less its stalls.
pub(crate) struct Uptime {
    last_tick: Mutex<Tick>,
}

#[derive(Clone, Copy)]
struct Tick {
    instant: Instant,
    uptime: Duration,
}

impl Uptime {
    pub(crate) fn new() -> Uptime {
        Uptime { last_tick: Mutex::new(Tick { instant: Instant::now(), uptime: Duration::ZERO }) }
    }

    pub(crate) fn get(&self) -> Duration {
        self.last_tick.lock().followed_by(Instant::now()).uptime
    }

    pub(crate) fn now(&self) -> Now {
        Now { uptime: self.get(), date: date() }
    }

    /// Keeps uptime running. It shares its threads with the sockets, so it stalls when they do.
    pub(crate) async fn keep_running(self: Arc<Uptime>) {
        loop {
            self.tick();
            tokio::time::sleep(TICK).await;
        }
    }

    fn tick(&self) {
        let mut last_tick = self.last_tick.lock();
        let tick = last_tick.followed_by(Instant::now());
        let gap = tick.instant - last_tick.instant;
        *last_tick = tick;
        drop(last_tick);
        if gap > Duration::from_secs(2) {
            tracing::warn!("the server stood still for {gap:.1?}, which is charged to nobody");
        }
    }
}

impl Tick {
    fn followed_by(self, instant: Instant) -> Tick {
        Tick { instant, uptime: self.uptime + (instant - self.instant).min(MAX_STEP) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stall_of_any_length_counts_as_one_step() {
        let start = Tick { instant: Instant::now(), uptime: Duration::ZERO };
        let on_time = start.followed_by(start.instant + TICK);
        assert_eq!(on_time.uptime, TICK);
        let woken = on_time.followed_by(on_time.instant + Duration::from_secs(20));
        assert_eq!(woken.uptime, TICK + MAX_STEP);
        assert_eq!(woken.followed_by(woken.instant + TICK).uptime, TICK + MAX_STEP + TICK);
    }
}
