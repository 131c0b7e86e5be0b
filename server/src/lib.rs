//! A game server for Conway's Angel Problem that stores every move before it announces it.
//!
//! The way of a move is `socket` → `matches` → `store` → `bus` → each listener's `socket`. The `http` module
//! reads what they have stored. `docs/architecture.md` in the repository is the map.

#![deny(clippy::wildcard_enum_match_arm)]

mod accept;
mod access;
mod app;
mod archive;
mod bus;
mod caller;
mod config;
mod contests;
mod csv;
mod fair;
mod http;
mod identity;
mod import;
mod limits;
mod lobby;
mod matches;
mod memory;
mod metrics;
mod picture;
mod players;
mod pool;
mod prune;
mod ratings;
mod registry;
mod rehearse;
mod shared_read;
mod socket;
mod store;
mod tasks;
mod time;

use std::net::SocketAddr;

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
        let (app, store) = App::open(config).await?;
        Ok(Server { app, store, address: listener.local_addr()?, listener })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` is ready, and then stops cleanly.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Server { app, store, listener, .. } = self;
        app.start();
        tokio::select! {
            () = app.accept(listener) => {}
            () = stop => {}
        }
        app.stop().await;
        store.finish().await;
    }
}
