//! Lists, records and results.

use angel_protocol::api::{MatchPage, MovePage, PlayerResults, Tally};
use angel_protocol::{Code, Match, Record};
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{MatchId, Query, Segment, Viewer};
use super::filter::{Filter, Naming};
use super::parameters::Warnings;
use super::records::{self, Encoding};
use super::{Answer, Route, Routes};
use crate::archive::{Archive, PART_PLIES};
use crate::identity::unknown_player;
use crate::store::{Cursor, Direction};

const DEFAULT_MATCHES: u64 = 50;
const MAX_MATCHES: u64 = 200;
const MAX_PLIES: u64 = 10_000;

pub(super) fn routes(api: &mut Routes) {
    let matches =
        Route::get("/matches", "Matches, newest first; with a player's token, that player's private ones too");
    api.add(matches.query::<Filter>().query::<Naming>().query::<Paging>().answers::<MatchPage>(), list);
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
    archive: Archive,
    Viewer(viewer): Viewer,
    Query(filter): Query<Filter>,
    Query(naming): Query<Naming>,
    Query(paging): Query<Paging>,
    Extension(Warnings(warnings)): Extension<Warnings>,
) -> Answer<impl IntoResponse> {
    let after = paging.cursor.as_deref().map(str::parse::<Cursor>).transpose();
    let after = after.map_err(|why| Code::BadMessage.because(why))?;
    let limit = paging.limit.unwrap_or(DEFAULT_MATCHES).clamp(1, MAX_MATCHES) as u32;
    let search = naming.apply(filter.search(viewer)?);
    let found = archive.store.search(&search, Direction::NewestFirst, after, limit).await?;
    let mut page = MatchPage::default();
    page.next = found.next.map(|cursor| cursor.to_string());
    page.matches = found.matches.into_iter().map(|row| row.summary).collect();
    page.warnings = warnings;
    Ok(archive.run(|_| Json(page).into_response()).await?)
}

async fn record(archive: Archive, MatchId(id): MatchId) -> Answer<impl IntoResponse> {
    let row = archive.find(id).await?;
    let body = if row.summary.plies > PART_PLIES {
        Body::from_stream(records::in_parts(&archive, row, Encoding::Json).await?)
    } else {
        let encode = |game: &Match| {
            let mut text = Vec::new();
            records::append_whole(&mut text, game, Encoding::Json);
            text
        };
        Body::from(archive.with_match(row, encode).await?.0)
    };
    Ok(([(CONTENT_TYPE, "application/json")], body))
}

#[derive(Deserialize, JsonSchema)]
struct Span {
    /// The first ply; 0 by default.
    from: Option<u32>,
    /// How many; by default the most, which is 10,000.
    limit: Option<u64>,
}

async fn moves(archive: Archive, MatchId(id): MatchId, Query(span): Query<Span>) -> Answer<impl IntoResponse> {
    let from = span.from.unwrap_or(0);
    let end = from.saturating_add(span.limit.unwrap_or(MAX_PLIES).clamp(1, MAX_PLIES) as u32);
    let row = archive.find(id).await?;
    let mut page = MovePage::default();
    if end < row.summary.plies {
        page.next = Some(end);
    }
    page.moves = archive.plies(row, from..end).await?.iter().map(|ply| ply.at).collect();
    Ok(archive.run(|_| Json(page).into_response()).await?)
}

async fn results(archive: Archive, Segment(name): Segment) -> Answer<Json<PlayerResults>> {
    let namesakes = archive.store.namesakes(&name).await?;
    let player = namesakes.first().ok_or_else(|| unknown_player(&name))?.player.clone();
    let tallies = archive.store.tallies(&namesakes).await?;
    let tallies = tallies.into_iter().map(|row| Tally::new(row.preset, row.side, row.won, row.lost));
    Ok(Json(PlayerResults::new(player, tallies.collect())))
}
