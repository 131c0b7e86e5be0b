//! A game server for Conway's Angel Problem that stores every move before it announces it.
//!
//! The way of a move is `socket` → `matches` → `store` → `bus` → each listener's `socket`. The `http` module
//! reads what they have stored. `docs/architecture.md` in the repository is the map.

// The protocol's enums may grow, so a `match` on one needs a `_` arm. This keeps known variants out of it.
#![deny(clippy::wildcard_enum_match_arm)]

mod accept;
mod access;
mod accounts;
mod app;
mod archive;
mod bus;
mod caller;
mod cluster;
mod config;
mod contests;
mod csv;
mod fair;
mod http;
mod identity;
mod import;
mod lease;
mod limits;
mod lobby;
mod matches;
mod memory;
mod metrics;
mod players;
mod pool;
mod prune;
mod puzzles;
mod ratings;
mod registry;
mod rehearse;
mod roster;
mod shared_read;
mod socket;
mod store;
mod study_document;
mod tasks;
mod time;

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;

use tokio::net::TcpListener;

use app::App;
pub use config::Config;
pub use import::import;
pub use rehearse::Rehearsal;
pub use store::{Database, host_token};

/// A server that has its port and its database.
///
/// It runs on any tokio runtime. One thread costs least, since a hop between threads costs more than a move does.
/// Storage, bots and analysis have threads of their own.
pub struct Server {
    app: App,
    store: store::Shutdown,
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Takes the port, opens the database and resumes the unfinished matches.
    pub async fn start(config: Config) -> anyhow::Result<Server> {
        // The port comes first, so that a busy one leaves no new database behind.
        let listener = accept::listen(&config.listen).await?;
        let (app, store) = App::open(Arc::new(config), Arc::default()).await?;
        Ok(Server { app, store, address: listener.local_addr()?, listener })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` is ready, and then stops cleanly.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Server { mut app, mut store, listener, .. } = self;
        let mut stop = pin!(stop);
        loop {
            let is_evicted = tokio::select! {
                () = app.serve(&listener) => true,
                () = &mut stop => false,
            };
            if !is_evicted {
                return app.stop(store).await;
            }
            (app, store) = tokio::select! {
                reopened = app.reopen(store, &listener) => reopened,
                () = &mut stop => return,
            };
        }
    }
}
