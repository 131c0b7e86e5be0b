//! What every room's driver shares.

use std::sync::Arc;
use std::time::Duration;

use angel_protocol::{Fixture, Match, Refusal};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::mailbox::Mailboxes;
use super::relay::Relay;
use super::room::Room;
use crate::bus::Bus;
use crate::fair::{Owner, Semaphore};
use crate::lease::Lease;
use crate::memory::Memory;
use crate::metrics::Metrics;
use crate::pool::Pools;
use crate::registry::Registry;
use crate::store::{MatchRow, RunningClock, Store, Terms};
use crate::tasks::Tasks;
use crate::time::Uptime;

/// The floors below the matches.
#[derive(Clone)]
pub(crate) struct Ports {
    pub(crate) store: Store,
    pub(crate) lease: Arc<Lease>,
    pub(crate) bus: Arc<Bus>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) uptime: Arc<Uptime>,
    pub(crate) pools: Arc<Pools>,
    pub(crate) memory: Arc<Memory>,
    pub(crate) metrics: Arc<Metrics>,
    /// Cancelled when the server begins to stop.
    pub(crate) stop: CancellationToken,
}

impl Ports {
    /// While this is false, no clock runs.
    pub(crate) fn can_store(&self) -> bool {
        self.store.is_healthy() && self.lease.is_valid()
    }
}

pub(super) struct Context {
    pub(super) ports: Ports,
    pub(super) mailboxes: Mailboxes,
    pub(super) relay: Relay,
    /// Held while stored matches are given rooms.
    pub(super) resuming: tokio::sync::Mutex<()>,
    /// Says that a match of this node may have no room.
    pub(super) strays: Notify,
    /// The drivers.
    pub(super) tasks: Tasks,
    /// How long a match waits for its second player.
    pub(super) patience: Duration,
    /// A listener that falls behind is told so, and looks at every contest.
    pub(super) ended_fixtures: broadcast::Sender<Fixture>,
    /// Long matches take turns here to move while memory is short.
    pub(super) slow_lane: Semaphore,
    /// The clocks of the rooms that have stopped with the server.
    pub(super) stopped_clocks: Mutex<Vec<RunningClock>>,
}

impl Context {
    pub(super) fn new(ports: Ports, patience: Duration) -> Context {
        Context {
            tasks: Tasks { stop: ports.stop.clone(), ..Tasks::default() },
            ports,
            mailboxes: Mailboxes::default(),
            relay: Relay::default(),
            resuming: tokio::sync::Mutex::default(),
            strays: Notify::new(),
            patience,
            ended_fixtures: broadcast::Sender::new(1024),
            slow_lane: Semaphore::new(1, 1),
            stopped_clocks: Mutex::default(),
        }
    }

    pub(super) fn room(&self, game: Match, terms: Terms) -> Room {
        Room::new(game, terms, self.patience, self.ports.uptime.now())
    }

    /// A match as the store has it, once every write that was asked for has succeeded or failed.
    pub(super) async fn reload(&self, id: Uuid) -> Result<Option<(MatchRow, Match)>, Refusal> {
        let Some(log) = self.ports.store.reload(id).await? else { return Ok(None) };
        let replay = move |_: &_| log.replay().map(|game| (log.row, game));
        Ok(Some(self.ports.pools.readers.run(Owner::Server, replay).await??))
    }
}
