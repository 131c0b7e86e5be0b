//! Matches. Each unfinished one is owned by a [`room`], a task that takes its orders one at a time.
//! Everything else reaches a match through the functions here, by its id, wherever it is.

mod audience;
mod create;
mod directory;
mod handle;
mod house;
mod orders;
mod room;
mod stopwatch;

use std::net::IpAddr;
use std::sync::Arc;

use angel_protocol::api::MovePage;
use angel_protocol::{Code, Match, Record, Refusal, Status, Summary};
use uuid::Uuid;

use crate::app::App;
use crate::fair::{Owner, Permit};
use crate::memory::BYTES_PER_PLY;
use crate::outbox::Caller;
use crate::pool::Pool;
use crate::store::{self, MatchRow, Search};
pub(crate) use create::{Draft, check_seat, create, house_bot, open, seek};
pub(crate) use directory::Directory;
pub(crate) use handle::Order;
pub(crate) use house::bot_in;
pub(crate) use room::GRACE;
use room::Room;

/// Gives an order and waits until it is carried out, stored and announced.
pub(crate) async fn ask(app: &Arc<App>, id: Uuid, caller: &Caller, order: Order) -> Result<(), Refusal> {
    if let Some(room) = app.directory.room(id)
        && let Some(result) = room.ask(caller.clone(), order.clone()).await
    {
        return result;
    }
    // A match that has left memory answers through the same code. Nothing can change it any more.
    let (stored, game, _share) = load(app, id).await?;
    Room::new(app.clone(), stored.number, stored.terms, game).obey(caller, order).await
}

/// Gives an order without waiting for it. A refusal goes straight to the caller.
pub(crate) async fn send(app: &Arc<App>, id: Uuid, caller: Caller, order: Order, from: IpAddr) {
    let unsent = match app.directory.room(id) {
        Some(room) => room.send(caller, order).await.err(),
        None => Some((caller, order)),
    };
    let Some((caller, order)) = unsent else { return };
    // With no room it is no legal move, and its answer is read from the store, so it counts as a request.
    let answer = async {
        app.limits.requests.take(from)?;
        ask(app, id, &caller, order).await
    };
    if let Err(refusal) = Box::pin(answer).await {
        caller.refuse(refusal, Some(id));
    }
}

/// Reads something from a match as it is stored. On a live match `look` holds up play, so it should only copy.
pub(crate) async fn inspect<T: Send + 'static>(
    app: &App,
    id: Uuid,
    look: impl Fn(&Match, &store::Terms) -> T + Clone + Send + 'static,
) -> Result<T, Refusal> {
    if let Some(room) = app.directory.room(id)
        && let Some(seen) = room.inspect(look.clone()).await
    {
        return Ok(seen);
    }
    let (stored, game, _share) = load(app, id).await?;
    app.pools.readers.run(Owner::Server, move |_| look(&game, &stored.terms)).await
}

/// Works on a match's record, and its bots' seed, on a pool. The copy counts against the limit on plies until the work is done.
pub(crate) async fn with_record<T: Send + 'static>(
    app: &App,
    id: Uuid,
    owner: Owner,
    pool: &Pool,
    work: impl FnOnce(Record, u64) -> T + Send + 'static,
) -> Result<T, Refusal> {
    if let Some(room) = app.directory.room(id)
        && let Some(plies) = room.inspect(|game, _| game.position().ply()).await
        && let _share = app.memory.for_reading(owner, plies as usize * BYTES_PER_PLY).await
        && let Some((record, seed)) = room.inspect(|game, terms| (game.record(), terms.seed)).await
    {
        return pool.run(owner, move |_| work(record, seed)).await;
    }
    let (stored, game, _share) = load(app, id).await?;
    pool.run(owner, move |_| work(game.record(), stored.terms.seed)).await
}

/// A page of a match's plies. It costs the same however long the match is.
pub(crate) async fn moves(app: &App, id: Uuid, from: u32, limit: u32) -> Result<MovePage, Refusal> {
    let end = from.saturating_add(limit);
    let copy = move |game: &Match, _: &store::Terms| {
        let moves = game.position().moves();
        (moves.iter().take(end as usize).skip(from as usize).copied().collect(), game.position().ply())
    };
    let live = match app.directory.room(id) {
        Some(room) => room.inspect(copy).await,
        None => None,
    };
    let (moves, plies) = match live {
        Some(live) => live,
        None => {
            let stored = app.store.find_match(id).await?.ok_or_else(|| unknown(id))?;
            if needs_room(&stored) {
                // Its row does not count its plies, and loading it says what is wrong.
                drop(load(app, id).await?);
            }
            let plies = app.store.background().plies(&stored, from..end).await?;
            (plies.iter().map(|ply| ply.at).collect(), stored.summary.plies)
        }
    };
    let mut page = MovePage::default();
    (page.moves, page.next) = (moves, (end < plies).then_some(end));
    Ok(page)
}

/// The summaries of some rows. A live match's row does not count its plies, so its room is asked.
pub(crate) async fn summaries(app: &App, rows: Vec<MatchRow>) -> Vec<Summary> {
    let current = async |row: MatchRow| match app.directory.room(row.summary.id) {
        Some(room) => room.inspect(|game, _| game.summary().clone()).await.unwrap_or(row.summary),
        None => row.summary,
    };
    futures_util::future::join_all(rows.into_iter().map(current)).await
}

/// A match that has no room, with its share of the limit on plies.
async fn load(app: &App, id: Uuid) -> Result<(MatchRow, Match, Permit), Refusal> {
    let stored = app.store.find_match(id).await?.ok_or_else(|| unknown(id))?;
    let share = app.memory.for_reading(Owner::Server, stored.summary.plies as usize * BYTES_PER_PLY).await;
    let log = app.store.log(stored).await?;
    let (stored, game) =
        app.pools.readers.run(Owner::Server, move |_| log.replay().map(|game| (log.row, game))).await??;
    if needs_room(&stored) {
        return Err(Code::Unavailable.because("the match is not running just now; try again"));
    }
    Ok((stored, game, share))
}

fn needs_room(stored: &MatchRow) -> bool {
    stored.summary.status != Status::Ended && !stored.summary.imported
}

pub(crate) fn unknown(id: impl std::fmt::Display) -> Refusal {
    Code::NoSuchMatch.because(format!("there is no match {:.40}", id.to_string()))
}

/// Gives every unfinished match its room again. A damaged one is reported, and the others go on.
pub(crate) async fn resume(app: &Arc<App>) -> store::Result<()> {
    for status in [Status::Waiting, Status::Playing] {
        let search = Search { status: Some(status), all_private: true, local: true, ..Search::default() };
        let mut after = None;
        loop {
            let page = app.store.search(&search, store::Direction::OldestFirst, after, 500).await?;
            for log in app.store.logs(page.matches).await? {
                match log.replay() {
                    Ok(game) => Room::new(app.clone(), log.row.number, log.row.terms, game).reopen(),
                    Err(error) => tracing::error!("{error}"),
                }
            }
            let Some(next) = page.next else { break };
            after = Some(next);
        }
    }
    Ok(())
}
