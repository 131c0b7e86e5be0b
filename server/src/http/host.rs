//! The host's controls. Every route under `/host/` needs the host's token.

use angel_protocol::api::{Account, Overview, PlayerAction};
use angel_protocol::{Action, Status, Summary};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Body, MatchId, Segment};
use super::{Answer, Route, Routes, Shared};
use crate::store::{self, Search};

const LISTED: u32 = 200;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/host/overview", "Live matches, connections and storage").answers::<Overview>(), overview);
    let matches = Route::new(Method::POST, "/host/matches/{id}", "Pause, resume, add time, adjudicate or abort");
    api.add(matches.body::<Action>().answers::<Summary>(), intervene);
    let players = Route::new(Method::POST, "/host/players/{name_or_id}", "Reissue a token, rename, ban or erase");
    api.add(players.body::<PlayerAction>().answers::<Account>(), administer);
    let join_code = Route::new(Method::PUT, "/host/join-code", "Close the server with a code, or open it");
    api.add(join_code.body::<JoinCode>().answers::<Overview>(), set_join_code);
}

async fn overview(State(app): Shared) -> Answer<Json<Overview>> {
    let mut overview = Overview::default();
    for status in [Status::Playing, Status::Waiting] {
        let search = Search { status: Some(status), all_private: true, local: true, ..Search::default() };
        for row in app.store.search(&search, store::Direction::NewestFirst, None, LISTED).await?.matches {
            if app.matches.is_paused(row.summary.id) {
                overview.paused.push(row.summary.id);
            }
            overview.matches.push(row.summary);
        }
    }
    let census = app.registry.census();
    (overview.waiting, overview.playing) = (census.waiting as u64, census.playing as u64);
    overview.connections = app.sockets.count() as u64;
    overview.players_online = app.registry.player_count() as u64;
    overview.healthy = app.store.is_healthy();
    let size = app.store.size().await?;
    overview.stored_matches = size.matches;
    overview.database_bytes = size.bytes;
    overview.join_code = app.access.join_code();
    Ok(Json(overview))
}

async fn intervene(State(app): Shared, MatchId(id): MatchId, Body(action): Body<Action>) -> Answer<Json<Summary>> {
    Ok(Json(app.matches.intervene(id, action).await?))
}

async fn administer(
    State(app): Shared,
    Segment(name): Segment,
    Body(action): Body<PlayerAction>,
) -> Answer<Json<Account>> {
    Ok(Json(app.players.administer(&name, action).await?))
}

/// An unknown field is refused, so that a misspelt `code` does not open the server.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct JoinCode {
    /// 4 to 64 characters, or null to open the server.
    code: Option<String>,
}

async fn set_join_code(State(app): Shared, Body(JoinCode { code }): Body<JoinCode>) -> Answer<Json<Overview>> {
    app.access.set_join_code(code).await?;
    overview(State(app)).await
}
