//! The wiring: builds the floors of a server from the bottom up, starts their tasks, and stops them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;

use crate::accept::Acceptor;
use crate::access::Access;
use crate::accounts::Accounts;
use crate::bus::Bus;
use crate::cluster::{Nats, Node};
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
use crate::roster::Roster;
use crate::socket::{self, Sockets, Throttle};
use crate::store::{self, Sharing, Store};
use crate::tasks::Tasks;
use crate::time::Uptime;

/// How long a stop waits for peers to take their last bytes.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
const REOPEN_DELAY: Duration = Duration::from_millis(500);

/// The parts of a running server.
pub(crate) struct App {
    services: http::Services,
    uptime: Arc<Uptime>,
}

impl App {
    /// Opens the database and resumes the unfinished matches.
    pub(crate) async fn open(config: Arc<Config>, metrics: Arc<Metrics>) -> anyhow::Result<(App, store::Shutdown)> {
        let tasks = Tasks::default();
        let limits = Arc::new(Limits::new(&config));
        let pools = Arc::new(Pools::new()?);
        let memory = Arc::new(Memory::new(config.memory_mb));
        let uptime = Arc::new(Uptime::new());

        // NATS comes first, so that a node which cannot reach it takes no lease.
        let sharing = config.sharing()?;
        let nats = match sharing {
            Sharing::Alone => None,
            Sharing::Cluster { .. } => Some(Nats::connect(&config.nats, config.nats_ca.as_deref()).await?),
        };
        let (store, shutdown) = Store::open(&config.database, sharing, metrics.clone(), crate::ratings::RULE).await?;
        let bus = Arc::new(Bus::new(store.node().context("the database dropped this node as it joined")?));
        let registry = Arc::new(Registry::new(bus.clone()));

        let ports = Ports {
            store: store.clone(),
            lease: Arc::default(),
            bus: bus.clone(),
            registry: registry.clone(),
            uptime: uptime.clone(),
            pools: pools.clone(),
            memory: memory.clone(),
            metrics: metrics.clone(),
            stop: tasks.stop.clone(),
        };
        let patience = Duration::from_secs(config.waiting_seconds);
        let matches = Arc::new(Matches::new(ports.clone(), limits.clone(), patience).await?);

        let players =
            Arc::new(Players::new(store.clone(), bus.clone(), registry.clone(), matches.clone(), limits.clone()));
        let roster = Arc::new(Roster::new(&store, registry.clone(), players.clone(), pools.readers.clone()));
        let hashers = pools.passwords.clone();
        let accounts = Arc::new(Accounts::new(store.clone(), bus.clone(), registry.clone(), limits.clone(), hashers));
        let lobby = Arc::new(Lobby::new(store.clone(), bus.clone(), registry.clone()));
        let readers = pools.readers.clone();
        let contests =
            Contests::new(store.clone(), registry.clone(), matches.clone(), limits.clone(), readers, tasks.clone());
        let access = Arc::new(Access::new(store.clone(), bus.clone(), registry.clone(), !config.no_rate_limits).await?);
        let contests = Arc::new(contests);
        let node = Arc::new(Node::new(ports, matches.clone(), contests.clone(), access.clone(), nats));

        let services = socket::Services {
            bus,
            registry: registry.clone(),
            matches: matches.clone(),
            players: players.clone(),
            lobby: lobby.clone(),
            limits: limits.clone(),
            uptime: uptime.clone(),
            readers: pools.readers.clone(),
            throttle: Throttle::new(),
        };
        let sockets = Sockets {
            services: Arc::new(services),
            access: access.clone(),
            memory: memory.clone(),
            tasks: tasks.clone(),
            ping_interval: Duration::from_secs(config.ping_seconds),
        };

        let services = http::Services {
            config,
            store,
            registry,
            limits,
            metrics,
            pools,
            memory,
            matches,
            players,
            roster,
            accounts,
            lobby,
            contests,
            node,
            access,
            sockets: Arc::new(sockets),
            tasks,
        };
        let app = App { services, uptime };
        if let Err(error) = app.start().await {
            app.stop(shutdown).await;
            return Err(error);
        }
        Ok((app, shutdown))
    }

    /// Resumes this node's matches, joins the other nodes, and starts the background work.
    async fn start(&self) -> anyhow::Result<()> {
        let http::Services { config, tasks, node, matches, lobby, contests, sockets, limits, access, .. } =
            &self.services;
        tasks.supervise("keeps the time", &self.uptime, Uptime::keep_running);
        tasks.supervise("follows storage", matches, Matches::follow_storage);
        node.join(tasks, &config.database).await?;
        let resumed = matches.resume().await?.len();
        if resumed > 0 {
            tracing::info!("resumed {resumed} unfinished matches");
        }
        tasks.supervise("publishes the lobby", lobby, Lobby::publish);
        tasks.supervise("directs contests", contests, Contests::direct);
        tasks.supervise("pings connections", sockets, Sockets::heartbeat);
        tasks.supervise("closes connections with an old join code", access, Access::close_spared);
        tasks.supervise("forgets idle rates", limits, Limits::forget_idle);
        Ok(())
    }

    /// Takes connections. It returns only if other nodes have taken over this one's matches.
    pub(crate) async fn serve(&self, listener: &TcpListener) {
        let http::Services { config, limits, tasks, node, .. } = self.services.clone();
        let accept = Acceptor::new(config, limits, tasks).run(listener, http::router(self.services.clone()));
        tokio::select! {
            () = accept => {}
            () = node.evicted() => {}
        }
    }

    /// Tells the sockets, stops the rooms, hands the matches over, and waits for the requests under way.
    pub(crate) async fn stop(self, store: store::Shutdown) {
        let http::Services { tasks, matches, sockets, node, .. } = &self.services;
        tasks.stop.cancel();
        sockets.close_all();
        matches.stop().await;
        node.leave().await;
        tasks.tracker.close();
        let _ = tokio::time::timeout(STOP_TIMEOUT, tasks.tracker.wait()).await;
        store.finish().await;
    }

    /// Drops everything that an evicted node knew, and joins as a new one. Meanwhile each request gets a 503.
    pub(crate) async fn reopen(self, store: store::Shutdown, listener: &TcpListener) -> (App, store::Shutdown) {
        let http::Services { config, limits, metrics, .. } = self.services.clone();
        let refusing = Tasks::default();
        let _hang_up = refusing.stop.clone().drop_guard();
        let refuse = Acceptor::new(config.clone(), limits, refusing).run(listener, http::unavailable());
        let reopen = async {
            self.stop(store).await;
            let mut last_fault = String::new();
            loop {
                let fault = match App::open(config.clone(), metrics.clone()).await {
                    Ok(opened) => return opened,
                    Err(error) => format!("{error:#}"),
                };
                if fault != last_fault {
                    tracing::warn!("cannot join again yet: {fault}");
                    last_fault = fault;
                }
                tokio::time::sleep(REOPEN_DELAY).await;
            }
        };
        tokio::select! {
            opened = reopen => opened,
            () = refuse => unreachable!("accepting never ends"),
        }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.services.tasks.stop.cancel();
        self.services.matches.nudge_rooms();
        self.services.node.disconnect();
    }
}
