//! Whose time runs, and when a match gives up. A player is charged only while it could be thinking: not for a commit,
//! an outage, or the grace after a restart. A house bot is charged what its thinking measured.

use std::time::Duration;

use angel_protocol::{Abort, Action, BySide, Side, Status};
use uuid::Uuid;

use super::{Cause, Effect, Room, Stopwatch};
use crate::time::Now;

/// How long a match waits for a player whom the server lost, and a long exhibition for a watcher.
pub(crate) const GRACE: Duration = Duration::from_secs(30);
/// An exhibition with no more than this left to play goes on to its end, watched or not.
const UNWATCHED_PLIES: u32 = 1000;
/// A longer one that nobody watches plays no faster than this while it waits to be stopped.
const UNWATCHED_PACE: Duration = Duration::from_millis(10);

impl Room {
    /// The uptime at which [`Room::wake`] next has work to do. It has none while storage is down.
    pub(crate) fn deadline(&self) -> Option<Duration> {
        if !self.can_store {
            return None;
        }
        if self.game.summary().status == Status::Waiting {
            return Some(self.end_of_waiting());
        }
        let allowed_ms = self.game.allowed_ms(self.first_ply_ms())?;
        if self.is_exhibition() {
            return self.unwatched_until;
        }
        let out_of_time = self.stopwatch.reaches(allowed_ms)?;
        Some(if self.awaits_move { out_of_time + GRACE } else { out_of_time })
    }

    /// Puts off calling a timeout. The clock runs on, and whatever move comes is judged by when it arrived, so a
    /// player gains no time by this.
    pub(super) fn await_move(&mut self, side: Side, ply: u32) {
        if self.game.turn() == Some(side) && ply == self.game.position().ply() {
            self.awaits_move = true;
        }
    }

    /// Ends the match if its deadline has come.
    pub(crate) fn wake(&mut self, now: Now) {
        if self.deadline().is_none_or(|deadline| now.uptime < deadline) {
            return;
        }
        if self.is_exhibition() {
            self.game.intervene(Action::Abort, 0, now.date).expect("a match under way can be aborted");
            self.game.explain_abort(Abort::Unwatched);
        } else {
            let has_left = self.game.summary().status == Status::Waiting && self.end_of_waiting() < self.expiry;
            self.game.expire(now.date);
            if has_left {
                self.game.explain_abort(Abort::Left);
            }
        }
        self.ask_to_store(now.uptime, Cause::Clock);
    }

    /// Tells the room whether storage works. While it does not, the clock is stopped.
    pub(crate) fn set_storage(&mut self, works: bool, now: Now) {
        self.can_store = works;
        if works {
            self.run_clock(now);
            self.call_to_move(now);
        } else {
            self.stopwatch.stop(now.uptime);
        }
    }

    /// Gives grace to a player whom the server has been unable to hear since the uptime `since`.
    pub(crate) fn wait_for(&mut self, player: Uuid, since: Duration, now: Now) {
        let Some(side) = self.seat_of(Some(player)) else { return };
        let was_here = self.grace[side].replace(now.uptime + GRACE).is_none();
        if self.game.turn() == Some(side) {
            self.stopwatch.stop(since);
            self.run_clock(now);
        }
        if was_here && self.terms.seek && self.game.summary().status == Status::Waiting {
            self.effects.push_back(Effect::Relist);
        }
    }

    pub(crate) fn stop_waiting_for(&mut self, player: Uuid, now: Now) {
        if let Some(side) = self.seat_of(Some(player)) {
            self.grace[side] = None;
            self.run_clock(now);
        }
    }

    pub(crate) fn can_store(&self) -> bool {
        self.can_store
    }

    /// Tells an exhibition whether anyone follows it.
    pub(crate) fn set_watched(&mut self, watched: bool, now: Now) {
        let plies_left = self.game.summary().rules.max_plies() - self.game.position().ply();
        if watched || plies_left <= UNWATCHED_PLIES {
            self.unwatched_until = None;
        } else {
            self.unwatched_until.get_or_insert(now.uptime + GRACE);
        }
    }

    /// The wait before a house bot's ply.
    pub(super) fn pace(&self) -> Duration {
        let pace = Duration::from_millis(self.terms.pace_ms.into());
        if self.unwatched_until.is_some() { pace.max(UNWATCHED_PACE) } else { pace }
    }

    pub(crate) fn is_exhibition(&self) -> bool {
        self.terms.pace_ms > 0
    }

    /// How long the side to move has thought since the last event.
    pub(crate) fn spent_ms(&self, now: Now) -> u64 {
        self.stopwatch.spent_ms(now.uptime)
    }

    pub(super) fn begin_ply(&mut self, now: Now) {
        self.stopwatch = Stopwatch::default();
        self.run_clock(now);
    }

    /// Runs the clock of the player to move, from now or from the end of its grace.
    pub(super) fn run_clock(&mut self, now: Now) {
        let Some(side) = self.game.turn() else { return };
        if self.can_store && !self.is_house(side) {
            self.stopwatch.run(self.grace[side].unwrap_or_default().max(now.uptime));
        }
    }

    /// How long a side's first ply is waited for, if not as long as its clock allows.
    pub(super) fn first_ply_ms(&self) -> Option<u64> {
        self.terms.wait_ms.map(u64::from)
    }

    /// The clocks before a ply as everyone is shown them: what each side really has.
    pub(super) fn usable_ms(&self, time_ms: BySide<u64>, ply: u32) -> BySide<u64> {
        self.game.usable_ms(time_ms, ply, self.first_ply_ms())
    }

    /// A seek also ends when its absent creator's grace does.
    fn end_of_waiting(&self) -> Duration {
        if self.terms.seek
            && let Some(empty_seat) = self.side_across_from_creator()
            && let Some(grace) = self.grace[empty_seat.other()]
        {
            return grace.min(self.expiry);
        }
        self.expiry
    }
}
