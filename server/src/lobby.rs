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
use crate::store::{self, Direction, MatchRow, Search, Store};

const INTERVAL: Duration = Duration::from_millis(500);
const LISTED: u32 = 50;
const RECENT: u32 = 20;
/// How many pages of waiting matches are looked through for those whose makers are there.
const OPEN_PAGES: usize = 10;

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
    fn touch(&self) {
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
        lobby.open = self.open_matches().await?;
        // A client that knows no set-ups could take such a seat, and would misread the match.
        lobby.open.retain(|summary| summary.setup.is_none());
        lobby.live = self.list(Status::Playing, Search::default(), LISTED).await?;
        lobby.recent = self.list(Status::Ended, Search { decided: true, ..Search::default() }, RECENT).await?;
        lobby.bots = self.registry.bots(LISTED as usize);
        Ok(encode(&Message::Lobby(lobby)))
    }

    /// A match whose maker has gone is left out until the maker is back, unless its clock is slow.
    async fn open_matches(&self) -> store::Result<Vec<Summary>> {
        let search = Search { status: Some(Status::Waiting), local: true, unreserved: true, ..Search::default() };
        let is_attended = |row: &MatchRow| {
            row.summary.clock.is_slow() || row.terms.creator.is_some_and(|it| self.registry.is_online(it))
        };
        let mut open = Vec::new();
        let mut after = None;
        for _ in 0..OPEN_PAGES {
            let page = self.store.search(&search, Direction::NewestFirst, after, LISTED).await?;
            open.extend(page.matches.into_iter().filter(is_attended).map(|row| row.summary));
            after = page.next;
            if after.is_none() || open.len() >= LISTED as usize {
                break;
            }
        }
        open.truncate(LISTED as usize);
        Ok(open)
    }

    async fn list(&self, status: Status, search: Search, limit: u32) -> store::Result<Vec<Summary>> {
        let search = Search { status: Some(status), local: true, ..search };
        let page = self.store.search(&search, Direction::NewestFirst, None, limit).await?;
        Ok(page.matches.into_iter().map(|row| row.summary).collect())
    }
}
