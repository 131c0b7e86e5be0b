//! Rooms across a restart, an outage or a takeover.

use std::sync::Arc;
use std::time::Duration;

use angel_protocol::{Match, Refusal, Status};
use uuid::Uuid;

use super::Matches;
use super::context::{Context, Ports};
use super::driver::Driver;
use super::mailbox::Mailbox;
use crate::caller::Caller;
use crate::fair::Owner;
use crate::store::{Log, MatchRow};

/// How many matches are read at a time.
const PAGE: usize = 500;
const RETRY: Duration = Duration::from_millis(500);

impl Matches {
    /// Gives a room to each of this node's unfinished matches that has none, and returns those.
    pub(crate) async fn resume(&self) -> Result<Vec<Uuid>, Refusal> {
        self.resume_rows(self.context.ports.store.owned().await?).await
    }

    /// Takes over up to `most` matches that have no node, and returns those.
    pub(crate) async fn adopt(&self, most: u64) -> Result<Vec<Uuid>, Refusal> {
        let Ports { store, metrics, .. } = &self.context.ports;
        let rows = store.adopt(most.try_into().unwrap_or(u32::MAX)).await;
        let adopted = match rows {
            Ok(rows) => self.resume_rows(rows).await,
            Err(error) => Err(error.into()),
        };
        match &adopted {
            Ok(ids) => metrics.takeovers.add(ids.len() as u64),
            Err(_) => self.context.strays.notify_one(),
        }
        adopted
    }

    /// A damaged match is reported, and the others go on.
    async fn resume_rows(&self, mut rows: Vec<MatchRow>) -> Result<Vec<Uuid>, Refusal> {
        let Context { ports, mailboxes, resuming, .. } = &*self.context;
        // Only this gives a stored match a room, so a match that has none now stays as it is read.
        let _resuming = resuming.lock().await;
        rows.retain(|row| !mailboxes.contains(row.summary.id));
        let mut resumed = Vec::new();
        for page in rows.chunks(PAGE) {
            let logs = ports.store.logs(page.to_vec()).await?;
            for (row, game) in ports.pools.readers.run(Owner::Server, |_| replay(logs)).await? {
                let id = row.summary.id;
                if let Some(mailbox) = mailboxes.open(id) {
                    self.resume_room(row, game, mailbox);
                    resumed.push(id);
                }
            }
        }
        Ok(resumed)
    }

    fn resume_room(&self, row: MatchRow, game: Match, mailbox: Mailbox) {
        let Ports { registry, uptime, .. } = &self.context.ports;
        // A clock that was saved before the last event belongs to an earlier ply.
        let clock = row.clock.filter(|clock| clock.events as usize == game.events().len());
        let spent = Duration::from_millis(clock.map_or(0, |clock| clock.spent_ms));
        let mut room = self.context.room(game, row.terms);
        room.resume(spent, uptime.now());
        let listing = room.listing(row.number);
        let players = listing.players();
        registry.adopt(listing);
        self.resynchronise(row.summary.id, players);
        Driver::new(&self.context, row.number, room, mailbox).start(&Caller::NOBODY);
    }

    /// Has every room stop its clock when storage fails, and run it again when storage recovers. A commit that failed
    /// may have stored or adopted a match after all, so it then looks for any that has no room.
    pub(crate) async fn follow_storage(self: Arc<Matches>) {
        let Context { ports, strays, .. } = &*self.context;
        let mut health = ports.store.health();
        let nudge = async {
            loop {
                self.nudge_rooms();
                if health.changed().await.is_err() {
                    return self.nudge_rooms();
                }
                if ports.store.is_healthy() {
                    strays.notify_one();
                }
            }
        };
        let gather = async {
            loop {
                strays.notified().await;
                if self.resume().await.is_err() {
                    tokio::time::sleep(RETRY).await;
                    strays.notify_one();
                }
            }
        };
        tokio::join!(nudge, gather);
    }

    /// Has every room look whether it can store.
    pub(crate) fn nudge_rooms(&self) {
        self.context.mailboxes.nudge_all();
    }

    /// Once the server is stopping, waits for every room, and stores how long each side to move has thought, so that
    /// whoever resumes the match gives back only the time in between.
    pub(crate) async fn stop(&self) {
        let Context { tasks, relay, stopped_clocks, ports, .. } = &*self.context;
        self.nudge_rooms();
        tasks.tracker.close();
        tasks.tracker.wait().await;
        relay.clear();
        let clocks = std::mem::take(&mut *stopped_clocks.lock());
        if !clocks.is_empty()
            && let Err(error) = ports.store.save_clocks(clocks).await
        {
            tracing::warn!("the running moves will begin anew, since {error}");
        }
    }
}

/// Those of the matches that are sound and unfinished.
fn replay(logs: Vec<Log>) -> Vec<(MatchRow, Match)> {
    let mut unfinished = Vec::new();
    for log in logs {
        match log.replay() {
            Ok(game) if game.summary().status == Status::Ended => {}
            Ok(game) => unfinished.push((log.row, game)),
            Err(error) => tracing::error!("{error}"),
        }
    }
    unfinished
}
