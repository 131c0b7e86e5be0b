//! The lobby that connections can follow. However busy the server is, it is published at most twice a second.

use std::sync::Arc;
use std::time::{Duration, Instant};

use angel_protocol::message::{self, Message};
use angel_protocol::{Refusal, Status, Summary};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::app::App;
use crate::outbox::{Caller, Outbox};
use crate::store::{self, Direction, Search};

const REST: Duration = Duration::from_millis(500);
const LISTED: u32 = 50;
const RECENT: u32 = 20;

#[derive(Default)]
pub(crate) struct Lobby {
    changed: Notify,
    followers: Mutex<Vec<Outbox>>,
    /// The last reading, with when it began.
    latest: tokio::sync::Mutex<Option<(Instant, message::Lobby)>>,
}

impl Lobby {
    /// Says that something in the lobby may have changed.
    pub(crate) fn touch(&self) {
        self.changed.notify_one();
    }
}

/// Sends the caller the lobby, now and whenever it changes.
pub(crate) async fn follow(app: &App, caller: &Caller) -> Result<(), Refusal> {
    caller.tell(Message::Lobby(current(app).await?));
    let mut followers = app.lobby.followers.lock();
    followers.retain(|follower| Some(follower) != caller.outbox.as_ref());
    followers.extend(caller.outbox.clone());
    // It may have changed while it was being read.
    app.lobby.touch();
    Ok(())
}

pub(crate) async fn publish(app: Arc<App>) {
    let rounds = async {
        loop {
            app.lobby.changed.notified().await;
            app.lobby.followers.lock().retain(Outbox::is_open);
            if !app.lobby.followers.lock().is_empty()
                && let Ok(lobby) = current(&app).await
            {
                Caller::NOBODY.tell_with(&app.lobby.followers.lock(), Message::Lobby(lobby));
            }
            tokio::time::sleep(REST).await;
        }
    };
    app.stop.run_until_cancelled(rounds).await;
}

/// Everyone who asks during one reading shares the next, so a crowd that reconnects does not crowd the store.
async fn current(app: &App) -> store::Result<message::Lobby> {
    let asked = Instant::now();
    let mut latest = app.lobby.latest.lock().await;
    if let Some((_, lobby)) = latest.as_ref().filter(|(began, _)| *began > asked) {
        return Ok(lobby.clone());
    }
    Ok(latest.insert((Instant::now(), read(app).await?)).1.clone())
}

async fn read(app: &App) -> store::Result<message::Lobby> {
    let list = async |status, search, limit| -> store::Result<Vec<Summary>> {
        let search = Search { status: Some(status), local: true, ..search };
        let page = app.store.search(&search, Direction::NewestFirst, None, limit).await?;
        Ok(page.matches.into_iter().map(|stored| stored.summary).collect())
    };
    let mut lobby = message::Lobby::default();
    lobby.open = list(Status::Waiting, Search { unreserved: true, ..Search::default() }, LISTED).await?;
    lobby.live = list(Status::Playing, Search::default(), LISTED).await?;
    lobby.recent = list(Status::Ended, Search { decided: true, ..Search::default() }, RECENT).await?;
    lobby.bots = app.presence.bots(LISTED as usize);
    Ok(lobby)
}
