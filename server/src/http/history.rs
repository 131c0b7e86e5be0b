//! Lists, records and results.

use angel_protocol::api::{MatchPage, MovePage, PlayerResults, Tally};
use angel_protocol::{Code, Record, Refusal, Status};
use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::extract::{Client, MatchId, Query, Segment, Viewer};
use super::filter::Filter;
use super::{Answer, Route, Routes, Shared};
use crate::app::App;
use crate::fair::Owner;
use crate::identity::unknown_player;
use crate::matches;
use crate::memory::BYTES_PER_PLY;
use crate::pool::Pool;
use crate::store::{Cursor, Direction};

pub(super) fn routes(api: &mut Routes) {
    let matches =
        Route::get("/matches", "Matches, newest first; with a player's token, that player's private ones too");
    api.add(matches.query::<Filter>().query::<Paging>().answers::<MatchPage>(), list);
    api.add(Route::get("/matches/{id}", "A match's record").answers::<Record>(), record);
    api.add(Route::get("/matches/{id}/moves", "A page of plies").query::<Span>().answers::<MovePage>(), moves);
    api.add(Route::get("/players/{name_or_id}", "A player's results").answers::<PlayerResults>(), results);
}

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// How many; 50 by default, and never more than 200.
    limit: Option<u64>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

async fn list(
    State(app): Shared,
    Viewer(viewer): Viewer,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<MatchPage>> {
    let after =
        paging.cursor.map(|text| text.parse::<Cursor>()).transpose().map_err(|why| Code::BadMessage.because(why))?;
    let limit = paging.limit.unwrap_or(50).clamp(1, 200) as u32;
    let found = app.store.search(&filter.search(viewer)?, Direction::NewestFirst, after, limit).await?;
    let mut page = MatchPage::default();
    page.next = found.next.map(|cursor| cursor.to_string());
    page.matches = found.matches.into_iter().map(|row| row.summary).collect();
    Ok(Json(page))
}

async fn record(State(app): Shared, Client(address): Client, MatchId(id): MatchId) -> Answer<impl IntoResponse> {
    let encode = |record, _| serde_json::to_vec(&record).expect("a record is plain data");
    let text = with_record(&app, id, Owner::Address(address), &app.pools.readers, encode).await?;
    Ok(([(CONTENT_TYPE, "application/json")], text))
}

#[derive(Deserialize, JsonSchema)]
struct Span {
    /// The first ply; 0 by default.
    from: Option<u32>,
    /// How many; by default the most, which is 10,000.
    limit: Option<u64>,
}

async fn moves(State(app): Shared, MatchId(id): MatchId, Query(span): Query<Span>) -> Answer<Json<MovePage>> {
    let (from, limit) = (span.from.unwrap_or(0), span.limit.unwrap_or(u64::MAX).clamp(1, 10_000) as u32);
    let end = from.saturating_add(limit);
    let store = app.store.background();
    let row = store.find_match(id).await?.ok_or_else(|| matches::unknown(id))?;
    if row.summary.status != Status::Ended && !app.registry.is_listed(id) {
        // It has no room, and replaying it says whether it is damaged.
        with_record(&app, id, Owner::Server, &app.pools.readers, |_, _| ()).await?;
    }
    let mut page = MovePage::default();
    page.moves = store.plies(&row, from..end).await?.iter().map(|ply| ply.at).collect();
    page.next = (end < row.summary.plies).then_some(end);
    Ok(Json(page))
}

async fn results(State(app): Shared, Segment(name): Segment) -> Answer<Json<PlayerResults>> {
    let namesakes = app.store.namesakes(&name).await?;
    let player = namesakes.first().ok_or_else(|| unknown_player(&name))?.player.clone();
    let tallies = app.store.tallies(&namesakes).await?;
    let tallies = tallies.into_iter().map(|row| Tally::new(row.preset, row.side, row.won, row.lost));
    Ok(Json(PlayerResults::new(player, tallies.collect())))
}

/// Works on a match's record, and its bots' seed, on a pool. The copy counts against the budget until the work is done.
pub(super) async fn with_record<T: Send + 'static>(
    app: &App,
    id: Uuid,
    owner: Owner,
    pool: &Pool,
    work: impl FnOnce(Record, u64) -> T + Send + 'static,
) -> Result<T, Refusal> {
    let store = app.store.background();
    let row = store.find_match(id).await?.ok_or_else(|| matches::unknown(id))?;
    let _space = app.memory.for_reading(owner, row.summary.plies as usize * BYTES_PER_PLY).await;
    let log = store.log(row).await?;
    Ok(pool.run(owner, move |_| log.replay().map(|game| work(game.record(), log.row.terms.seed))).await??)
}
