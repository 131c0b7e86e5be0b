//! The wiring: builds the floors of a server from the bottom up, starts their tasks, and stops them.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

use crate::accept::Acceptor;
use crate::access::Access;
use crate::bus::Bus;
use crate::config::Config;
use crate::contests::Contests;
use crate::http;
use crate::limits::Limits;
use crate::lobby::Lobby;
use crate::matches::{Matches, Ports};
use crate::memory::Memory;
use crate::metrics::Metrics;
use crate::players::Players;
use crate::pool::Pools;
use crate::registry::Registry;
use crate::socket::{self, Sockets, Throttle};
use crate::store::{self, Store};
use crate::tasks::Tasks;
use crate::time::Uptime;

/// How long a stop waits for peers to take their last bytes.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);

/// The parts of a running server.
pub(crate) struct App {
    services: http::Services,
    uptime: Arc<Uptime>,
}

impl App {
    /// Opens the database and resumes the unfinished matches.
    pub(crate) async fn open(config: Config) -> anyhow::Result<(App, store::Shutdown)> {
        let tasks = Tasks::default();
        let metrics = Arc::new(Metrics::default());
        let limits = Arc::new(Limits::new(&config));
        let pools = Arc::new(Pools::new()?);
        let memory = Arc::new(Memory::new(config.memory_mb));
        let uptime = Arc::new(Uptime::new());

        let sharing = config.sharing()?;
        anyhow::ensure!(sharing == store::Sharing::Alone, "this version cannot yet run several nodes");
        let (store, shutdown) = Store::open(&config.database, sharing, metrics.clone(), crate::ratings::RULE).await?;
        let bus = Arc::new(Bus::default());
        let registry = Arc::new(Registry::default());

        let ports = Ports {
            store: store.clone(),
            bus: bus.clone(),
            registry: registry.clone(),
            uptime: uptime.clone(),
            pools: pools.clone(),
            memory: memory.clone(),
            metrics: metrics.clone(),
            stop: tasks.stop.clone(),
        };
        let patience = Duration::from_secs(config.waiting_seconds);
        let matches = Arc::new(Matches::new(ports, limits.clone(), patience).await?);

        let players =
            Arc::new(Players::new(store.clone(), bus.clone(), registry.clone(), matches.clone(), limits.clone()));
        let lobby = Arc::new(Lobby::new(store.clone(), bus.clone(), registry.clone()));
        let readers = pools.readers.clone();
        let contests =
            Contests::new(store.clone(), registry.clone(), matches.clone(), limits.clone(), readers, tasks.clone());
        let access = Arc::new(Access::new(store.clone(), bus.clone(), !config.no_rate_limits).await?);

        let services = socket::Services {
            bus,
            registry: registry.clone(),
            matches: matches.clone(),
            players: players.clone(),
            lobby: lobby.clone(),
            limits: limits.clone(),
            uptime: uptime.clone(),
            decoders: pools.readers.clone(),
            throttle: Throttle::new(),
        };
        let sockets = Sockets {
            services: Arc::new(services),
            access: access.clone(),
            tasks: tasks.clone(),
            ping_interval: Duration::from_secs(config.ping_seconds),
        };

        let resumed = matches.resume().await?;
        if resumed > 0 {
            tracing::info!("resumed {resumed} unfinished matches");
        }
        let services = http::Services {
            config: Arc::new(config),
            store,
            registry,
            limits,
            metrics,
            pools,
            memory,
            matches,
            players,
            lobby,
            contests: Arc::new(contests),
            access,
            sockets: Arc::new(sockets),
            tasks,
        };
        Ok((App { services, uptime }, shutdown))
    }

    /// Starts the background work. No clock runs before this.
    pub(crate) fn start(&self) {
        let http::Services { tasks, matches, lobby, contests, sockets, limits, store, .. } = &self.services;
        tasks.supervise("renews the lease", &Arc::new(store.clone()), async |store| {
            loop {
                tokio::time::sleep(store::LEASE / 4).await;
                let _ = store.renew().await;
            }
        });
        tasks.supervise("keeps the time", &self.uptime, Uptime::keep_running);
        tasks.supervise("follows storage", matches, Matches::follow_storage);
        tasks.supervise("publishes the lobby", lobby, Lobby::publish);
        tasks.supervise("directs contests", contests, Contests::direct);
        tasks.supervise("pings connections", sockets, Sockets::heartbeat);
        tasks.supervise("forgets idle rates", limits, Limits::forget_idle);
    }

    /// Never returns; drop it to stop taking connections.
    pub(crate) async fn accept(&self, listener: TcpListener) {
        let http::Services { config, limits, tasks, .. } = self.services.clone();
        Acceptor::new(config, limits, tasks).run(listener, http::router(self.services.clone())).await;
    }

    /// Tells the sockets, stops the rooms, and waits for the requests under way.
    pub(crate) async fn stop(&self) {
        let http::Services { tasks, matches, sockets, .. } = &self.services;
        tasks.stop.cancel();
        sockets.close_all();
        matches.stop().await;
        tasks.tracker.close();
        let _ = tokio::time::timeout(STOP_TIMEOUT, tasks.tracker.wait()).await;
    }
}
