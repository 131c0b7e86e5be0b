//! Rooms across a restart or an outage.

use std::sync::Arc;
use std::time::Duration;

use angel_protocol::{Match, Status};

use super::Matches;
use super::context::Context;
use super::driver::Driver;
use crate::caller::Caller;
use crate::store::{self, Direction, MatchRow, Search};

/// How many matches are read at a time.
const PAGE: u32 = 500;

impl Matches {
    /// Gives every unfinished match its room again, and returns how many. A damaged one is reported, and the others
    /// go on.
    pub(crate) async fn resume(&self) -> store::Result<usize> {
        let store = &self.context.ports.store;
        let mut resumed = 0;
        for status in [Status::Waiting, Status::Playing] {
            let search = Search { status: Some(status), all_private: true, local: true, ..Search::default() };
            let mut after = None;
            loop {
                let page = store.search(&search, Direction::OldestFirst, after, PAGE).await?;
                for log in store.logs(page.matches).await? {
                    match log.replay() {
                        Ok(game) => resumed += usize::from(resume_room(&self.context, log.row, game)),
                        Err(error) => tracing::error!("{error}"),
                    }
                }
                let Some(next) = page.next else { break };
                after = Some(next);
            }
        }
        Ok(resumed)
    }

    /// Has every room stop its clock when storage fails, and run it again when storage recovers.
    pub(crate) async fn follow_storage(self: Arc<Matches>) {
        let mut health = self.context.ports.store.health();
        loop {
            self.context.mailboxes.nudge_all();
            if health.changed().await.is_err() {
                return self.context.mailboxes.nudge_all();
            }
        }
    }

    /// Once the server is stopping, waits for every room, and stores how long each side to move has thought, so that the next start gives back only
    /// the time in between.
    pub(crate) async fn stop(&self) {
        let Context { tasks, mailboxes, stopped_clocks, ports, .. } = &*self.context;
        mailboxes.nudge_all();
        tasks.tracker.close();
        tasks.tracker.wait().await;
        let clocks = std::mem::take(&mut *stopped_clocks.lock());
        if let Err(error) = ports.store.save_clocks(clocks).await {
            tracing::warn!("the running moves will begin anew, since {error}");
        }
    }
}

/// Runs a stored match, and returns whether it needed that.
pub(super) fn resume_room(context: &Arc<Context>, row: MatchRow, game: Match) -> bool {
    if game.summary().status == Status::Ended {
        return false;
    }
    let Some(mailbox) = context.mailboxes.open(row.summary.id) else { return false };
    // A clock that was saved before the last event belongs to an earlier ply.
    let clock = row.clock.filter(|clock| clock.events as usize == game.events().len());
    let spent = Duration::from_millis(clock.map_or(0, |clock| clock.spent_ms));
    let mut room = context.room(game, row.terms);
    room.resume(spent, context.ports.uptime.now());
    Driver::new(context, row.number, room, mailbox).start(&Caller::NOBODY);
    true
}
