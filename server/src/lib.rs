//! A game server for Conway's Angel Problem that stores every move before it announces it.
//!
//! The way of a move is `socket` → `matches` → `store` → each listener's `socket`. The `http` module
//! reads what they have stored. `docs/architecture.md` in the repository is the map.

mod accept;
mod access;
mod app;
mod config;
mod contests;
mod fair;
mod http;
mod identity;
mod import;
mod limits;
mod lobby;
mod matches;
mod memory;
mod metrics;
mod outbox;
mod picture;
mod players;
mod pool;
mod ratings;
mod rehearse;
mod socket;
mod store;
mod table;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::runtime::RuntimeFlavor;

use app::App;
pub use config::Config;
pub use import::import;
use outbox::Closing;
pub use rehearse::Rehearsal;
pub use store::{Database, host_token};

/// How long a stop waits for peers to take their last bytes.
const FAREWELL: Duration = Duration::from_secs(3);

/// A server that has its port and its database.
///
/// It needs a current-thread runtime: sockets and matches share one thread, since a hop between threads
/// costs more than a move does, and what they do between two waits is therefore one step to all others.
/// Storage, bots and analysis have threads of their own.
pub struct Server {
    app: Arc<App>,
    keeper: store::Shutdown,
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Takes the port, opens the database and resumes the unfinished matches.
    pub async fn start(config: Config) -> anyhow::Result<Server> {
        let one_thread = tokio::runtime::Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread;
        anyhow::ensure!(one_thread, "the server needs a current-thread runtime");
        // The port comes first, so that a busy one leaves no new database behind.
        let listener = accept::listen(&config.listen).await?;
        let (app, keeper) = App::open(config).await?;
        matches::resume(&app).await?;
        Ok(Server { app, keeper, address: listener.local_addr()?, listener })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` is ready, and then stops cleanly.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Server { app, keeper, listener, .. } = self;
        app.tasks.spawn(socket::heartbeat(app.clone()));
        app.tasks.spawn(lobby::publish(app.clone()));
        app.tasks.spawn(contests::direct(app.clone()));
        tokio::select! {
            () = accept::accept(&app, listener, http::router(&app)) => {}
            () = stop => {}
        }
        app.stop.cancel();
        app.presence.each_socket(|outbox| outbox.close(Closing::Stopping));
        app.tasks.close();
        let _ = tokio::time::timeout(FAREWELL, app.tasks.wait()).await;
        keeper.finish().await;
    }
}
