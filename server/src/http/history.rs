//! Lists, records and results.

use angel_protocol::api::{MatchPage, MovePage, PlayerResults, Tally};
use angel_protocol::{Code, Record};
use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Client, MatchId, Query, Segment, Viewer};
use super::filter::Filter;
use super::{Answer, Route, Routes, Shared};
use crate::fair::Owner;
use crate::store::{Cursor, Direction};
use crate::{matches, players};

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
    page.matches = matches::summaries(&app, found.matches).await;
    Ok(Json(page))
}

async fn record(State(app): Shared, Client(address): Client, MatchId(id): MatchId) -> Answer<impl IntoResponse> {
    let encode = |record, _| serde_json::to_vec(&record).expect("a record is plain data");
    let text = matches::with_record(&app, id, Owner::Address(address), &app.pools.readers, encode).await?;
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
    Ok(Json(matches::moves(&app, id, from, limit).await?))
}

async fn results(State(app): Shared, Segment(name): Segment) -> Answer<Json<PlayerResults>> {
    let namesakes = app.store.namesakes(&name).await?;
    let player = namesakes.first().ok_or_else(|| players::unknown(&name))?.player.clone();
    let tallies = app.store.tallies(&namesakes).await?;
    let tallies = tallies.into_iter().map(|row| Tally::new(row.preset, row.side, row.won, row.lost));
    Ok(Json(PlayerResults::new(player, tallies.collect())))
}
