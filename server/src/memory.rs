//! The server's one budget of memory, for all that clients can make grow. Each use has a fixed share of it, so that
//! none waits for another.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use angel_protocol::{Code, Refusal};
use futures_util::FutureExt;

use crate::fair::{Owner, Permit, Semaphore};

/// What a ply takes in a match that is held in memory, with the slack of the lists that it is in.
pub(crate) const BYTES_PER_PLY: usize = 200;
/// A copy or a strategy of less than this is neither counted nor waited for. Other caps bound their sum.
const SMALL_BYTES: usize = 256 << 10;

pub(crate) struct Memory {
    /// Unfinished matches have a half. A ply is never refused, so this is counted and not reserved.
    matches_share: usize,
    in_matches: Arc<AtomicUsize>,
    /// House bots have three sixteenths to choose their moves in.
    thinking: Semaphore,
    /// They have a sixteenth to go through a match that is under way, so that this holds up no ordinary move.
    rebuilding: Semaphore,
    /// They have two sixteenths for what they keep between moves.
    strategies: Semaphore,
    /// Copies of matches, and HTTP answers that are not yet sent, have a sixteenth.
    reading: Semaphore,
    /// Long answers that wait on a socket have a sixteenth.
    answers: Semaphore,
    sixteenth: usize,
}

/// What one unfinished match takes, until this is dropped.
pub(crate) struct Charge {
    bytes: usize,
    total: Arc<AtomicUsize>,
}

impl Memory {
    pub(crate) fn new(megabytes: usize) -> Memory {
        let sixteenth = megabytes.saturating_mul(1 << 20) / 16;
        Memory {
            matches_share: 8 * sixteenth,
            in_matches: Arc::default(),
            thinking: Semaphore::new(3 * sixteenth, 3 * sixteenth / 2),
            rebuilding: Semaphore::new(sixteenth, sixteenth / 2),
            strategies: Semaphore::new(2 * sixteenth, sixteenth / 2),
            reading: Semaphore::new(sixteenth, sixteenth / 4),
            answers: Semaphore::new(sixteenth, sixteenth / 4),
            sixteenth,
        }
    }

    /// Waits for space to hold a copy of a match, or an HTTP answer until it is sent. Hold no other permit while waiting.
    pub(crate) async fn for_reading(&self, owner: Owner, bytes: usize) -> Permit {
        self.reading.acquire(owner, unless_small(bytes)).await
    }

    /// Space for an answer until its socket has taken it, if there is any now.
    pub(crate) fn for_answer(&self, owner: Owner, bytes: usize) -> Option<Permit> {
        self.answers.acquire(owner, bytes).now_or_never()
    }

    /// Waits for space for a house bot to choose a move in.
    pub(crate) async fn for_thinking(&self, owner: Owner, bytes: usize) -> Permit {
        self.thinking.acquire(owner, bytes).await
    }

    /// Waits for space for a house bot's new strategy to catch up in.
    pub(crate) async fn for_rebuilding(&self, owner: Owner, bytes: usize) -> Permit {
        // Each takes at least half of the share. More at once would leave ordinary moves no space to think in.
        let bytes = if bytes < SMALL_BYTES { 0 } else { bytes.max(self.sixteenth / 2) };
        self.rebuilding.acquire(owner, bytes).await
    }

    /// Space to keep a house bot's strategy until its next move, if there is any now.
    pub(crate) fn for_strategy(&self, owner: Owner, bytes: usize) -> Option<Permit> {
        let bytes = unless_small(bytes);
        if bytes > 2 * self.sixteenth {
            return None;
        }
        self.strategies.acquire(owner, bytes).now_or_never()
    }

    /// Begins to count a match.
    pub(crate) fn for_match(&self) -> Charge {
        Charge { bytes: 0, total: self.in_matches.clone() }
    }

    /// Whether there is space for a new match that begins with this many plies.
    pub(crate) fn check_new_match(&self, plies: usize) -> Result<(), Refusal> {
        if self.in_matches.load(Ordering::Relaxed) < self.matches_share && !self.holds_back(plies) {
            return Ok(());
        }
        Err(Code::LimitReached.because("the limit on the memory of unfinished matches is reached"))
    }

    /// Whether a match of this many plies should not grow just now. The last quarter of the share is for short ones.
    pub(crate) fn holds_back(&self, plies: usize) -> bool {
        plies * BYTES_PER_PLY >= SMALL_BYTES && self.in_matches.load(Ordering::Relaxed) > self.matches_share / 4 * 3
    }
}

fn unless_small(bytes: usize) -> usize {
    if bytes < SMALL_BYTES { 0 } else { bytes }
}

impl Charge {
    pub(crate) fn set_plies(&mut self, plies: usize) {
        let bytes = plies * BYTES_PER_PLY;
        // The sum wraps, so this also subtracts.
        self.total.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        self.bytes = bytes;
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set_plies(0);
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    const MEGABYTE: usize = 1 << 20;

    #[test]
    fn long_matches_give_way_before_short_ones() {
        let memory = Memory::new(8);
        let mut charge = memory.for_match();
        charge.set_plies(3 * MEGABYTE / BYTES_PER_PLY + 1);
        assert!(memory.holds_back(5000) && memory.check_new_match(5000).is_err());
        assert!(!memory.holds_back(400) && memory.check_new_match(400).is_ok());
        charge.set_plies(4 * MEGABYTE / BYTES_PER_PLY + 1);
        assert!(memory.check_new_match(0).is_err());
        drop(charge);
        assert!(memory.check_new_match(5000).is_ok());
    }

    #[test]
    fn long_rebuilds_of_many_players_hold_up_no_ordinary_move() {
        let memory = Memory::new(2048);
        let rebuild = |player| Box::pin(memory.for_rebuilding(Owner::Player(Uuid::from_u128(player)), 160 * MEGABYTE));
        let mut rebuilds: Vec<_> = (0..3).map(rebuild).collect();
        let under_way: Vec<_> = rebuilds.iter_mut().filter_map(|rebuild| rebuild.now_or_never()).collect();
        assert_eq!(under_way.len(), 1);
        assert!(memory.for_rebuilding(Owner::Server, 1000).now_or_never().is_some());
        assert!(memory.for_thinking(Owner::Server, 64 * MEGABYTE).now_or_never().is_some());
    }

    #[test]
    fn short_rebuilds_leave_most_of_the_space_for_thinking_free() {
        let memory = Memory::new(2048);
        let rebuild = |player| memory.for_rebuilding(Owner::Player(Uuid::from_u128(player)), MEGABYTE).now_or_never();
        let under_way: Vec<_> = (0..16).filter_map(rebuild).collect();
        assert_eq!(under_way.len(), 2);
    }

    #[test]
    fn one_player_keeps_only_a_share_of_large_strategies() {
        let memory = Memory::new(2048);
        let greedy = Owner::Player(Uuid::nil());
        let kept: Vec<_> = (0..16).filter_map(|_| memory.for_strategy(greedy, 160 * MEGABYTE)).collect();
        assert_eq!(kept.len(), 1);
        assert!(memory.for_strategy(greedy, 1000).is_some());
        assert!(memory.for_strategy(Owner::Server, 20 * MEGABYTE).is_some());
    }
}
