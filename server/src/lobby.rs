//! The lobby that connections can follow. However busy the server is, it is published at most twice a second.

use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::{self, Message};
use angel_protocol::{Refusal, Status, Summary};
use tokio::sync::Notify;

use crate::bus::{Audience, Bus, Topic};
use crate::caller::{Caller, encode};
use crate::registry::Registry;
use crate::shared_read::SharedRead;
use crate::store::{self, Direction, Search, Store};

const INTERVAL: Duration = Duration::from_millis(500);
const LISTED: u32 = 50;
const RECENT: u32 = 20;

pub(crate) struct Lobby {
    store: Store,
    bus: Arc<Bus>,
    registry: Arc<Registry>,
    /// The encoded message. A crowd that reconnects does not crowd the store.
    reading: SharedRead<String>,
    stale: Notify,
}

impl Lobby {
    pub(crate) fn new(store: Store, bus: Arc<Bus>, registry: Arc<Registry>) -> Lobby {
        Lobby { store, bus, registry, reading: SharedRead::default(), stale: Notify::new() }
    }

    /// Sends the caller the lobby, now and whenever it changes.
    pub(crate) async fn follow(&self, caller: &Caller) -> Result<(), Refusal> {
        let Some(connection) = caller.connection else { return Ok(()) };
        self.bus.peers.sync().await;
        let text = self.current().await?;
        self.bus.send(connection, &caller.post_encoded(text));
        self.bus.subscribe(connection, Topic::Lobby, None);
        // It may have changed while it was being read.
        self.touch();
        Ok(())
    }

    /// Says that the lobby may have changed in a way that the registry does not see.
    pub(crate) fn touch(&self) {
        self.stale.notify_one();
    }

    pub(crate) async fn publish(self: Arc<Lobby>) {
        loop {
            tokio::select! {
                () = self.registry.changed() => {}
                () = self.stale.notified() => {}
            }
            if self.bus.has_subscribers(Topic::Lobby) {
                match self.current().await {
                    Ok(text) => self.bus.publish(Topic::Lobby, Audience::Everyone, &Caller::NOBODY.post_encoded(text)),
                    Err(_) => self.touch(),
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }

    async fn current(&self) -> store::Result<String> {
        let text = self.reading.get(self.read()).await?;
        Ok(String::clone(&text))
    }

    async fn read(&self) -> store::Result<String> {
        let mut lobby = message::Lobby::default();
        lobby.open = self.list(Status::Waiting, Search { unreserved: true, ..Search::default() }, LISTED).await?;
        lobby.live = self.list(Status::Playing, Search::default(), LISTED).await?;
        lobby.recent = self.list(Status::Ended, Search { decided: true, ..Search::default() }, RECENT).await?;
        lobby.bots = self.registry.bots(LISTED as usize);
        Ok(encode(&Message::Lobby(lobby)))
    }

    async fn list(&self, status: Status, search: Search, limit: u32) -> store::Result<Vec<Summary>> {
        let search = Search { status: Some(status), local: true, ..search };
        let page = self.store.search(&search, Direction::NewestFirst, None, limit).await?;
        Ok(page.matches.into_iter().map(|row| row.summary).collect())
    }
}
