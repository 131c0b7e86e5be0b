//! Everything that the parts of a running server share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use angel_protocol::{Player, Timestamp};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Config;
use crate::access::Access;
use crate::contests::Contests;
use crate::limits::Limits;
use crate::lobby::Lobby;
use crate::matches::Directory;
use crate::memory::Memory;
use crate::metrics::Metrics;
use crate::players::{self, Presence};
use crate::pool::Pools;
use crate::store::{Shutdown, Store};

pub(crate) struct App {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) directory: Directory,
    pub(crate) presence: Presence,
    pub(crate) lobby: Lobby,
    pub(crate) contests: Contests,
    pub(crate) access: Access,
    pub(crate) limits: Limits,
    pub(crate) metrics: Arc<Metrics>,
    /// Each house bot's player, by the bot's name.
    pub(crate) house: HashMap<&'static str, Player>,
    pub(crate) pools: Pools,
    pub(crate) memory: Memory,
    pub(crate) stop: CancellationToken,
    /// Everything that a clean stop waits for.
    pub(crate) tasks: TaskTracker,
}

impl App {
    pub(crate) async fn open(config: Config) -> anyhow::Result<(Arc<App>, Shutdown)> {
        let metrics = Arc::<Metrics>::default();
        let (store, keeper) = Store::open(&config.database, metrics.clone(), crate::ratings::RULE).await?;
        let app = App {
            directory: Directory::default(),
            presence: Presence::default(),
            lobby: Lobby::default(),
            contests: Contests::default(),
            access: Access::new(store.host_token(), store.join_code().await?),
            limits: Limits::new(&config),
            house: players::house_players(&store).await?,
            pools: Pools::new()?,
            memory: Memory::new(config.memory_mb),
            stop: CancellationToken::new(),
            tasks: TaskTracker::new(),
            config,
            store,
            metrics,
        };
        Ok((Arc::new(app), keeper))
    }
}

/// The wall clock. It only dates things; thinking time is measured apart from it.
pub(crate) fn now() -> Timestamp {
    SystemTime::now().into()
}
