//! Contests.

use std::sync::Arc;

use angel_protocol::api::{Contest, ContestAction, Contests, NewContest};
use angel_protocol::{Code, Player};
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::Method;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use uuid::Uuid;

use super::extract::{Body, Segment, Viewer};
use super::{Answer, Failure, Route, Routes, Shared};
use crate::app::App;
use crate::contests::{self, Request, sheet};
use crate::fair::Owner;

const CSV: &str = "text/csv; charset=utf-8";

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/contests", "The contests").answers::<Contests>(), list);
    api.add(Route::get("/contests/{id}", "A contest's standings and pairings").answers::<Contest>(), show);
    api.add(Route::get("/contests/{id}/standings.csv", "A row for each entrant").gives(&["text/csv"]), standings);
    api.add(Route::get("/contests/{id}/pairings.csv", "A row for each pairing").gives(&["text/csv"]), pairings);
    let entry = |method, summary| Route::new(method, "/contests/{id}/entry", summary).answers::<Contest>();
    api.add(entry(Method::PUT, "Enter the player whose token is sent"), enter);
    api.add(entry(Method::DELETE, "Withdraw the player whose token is sent"), withdraw);
    let new = Route::new(Method::POST, "/host/contests", "Create a contest");
    api.add(new.body::<NewContest>().answers::<Contest>(), create);
    let actions = Route::new(Method::POST, "/host/contests/{id}", "Enter, withdraw, start, pause, resume or end");
    api.add(actions.body::<ContestAction>().answers::<Contest>(), act);
}

/// The contest that the path names.
struct ContestId(Uuid);

impl FromRequestParts<Arc<App>> for ContestId {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let Segment(text) = Segment::from_request_parts(parts, app).await?;
        Ok(ContestId(text.parse().map_err(|_| contests::unknown(text))?))
    }
}

async fn list(State(app): Shared) -> Answer<Json<Contests>> {
    let mut list = Contests::default();
    list.contests = contests::list(&app).await?;
    Ok(Json(list))
}

async fn show(State(app): Shared, ContestId(id): ContestId) -> Answer<Response> {
    answer(&app, contests::show(&app, id).await?).await
}

/// A large round robin is near a megabyte, so it is encoded away from the thread that serves moves.
async fn answer(app: &App, contest: Contest) -> Answer<Response> {
    Ok(app.pools.readers.run(Owner::Server, move |_| Json(contest).into_response()).await?)
}

async fn standings(State(app): Shared, ContestId(id): ContestId) -> Answer<impl IntoResponse> {
    download(&app, id, "attachment; filename=angel-standings.csv", sheet::standings).await
}

async fn pairings(State(app): Shared, ContestId(id): ContestId) -> Answer<impl IntoResponse> {
    download(&app, id, "attachment; filename=angel-pairings.csv", sheet::pairings).await
}

async fn download(app: &App, id: Uuid, file: &'static str, write: fn(&Contest) -> Vec<u8>) -> Answer<Response> {
    let contest = contests::show(app, id).await?;
    let table = app.pools.readers.run(Owner::Server, move |_| write(&contest)).await?;
    Ok(([(CONTENT_TYPE, CSV), (CONTENT_DISPOSITION, file)], table).into_response())
}

async fn enter(State(app): Shared, ContestId(id): ContestId, Viewer(viewer): Viewer) -> Answer<Response> {
    answer(&app, contests::change(&app, id, Request::Enter(entrant(&app, viewer)?)).await?).await
}

async fn withdraw(State(app): Shared, ContestId(id): ContestId, Viewer(viewer): Viewer) -> Answer<Response> {
    answer(&app, contests::change(&app, id, Request::Withdraw(entrant(&app, viewer)?)).await?).await
}

fn entrant(app: &App, viewer: Option<Player>) -> Answer<Uuid> {
    let player = viewer.ok_or_else(|| Code::BadToken.because("this needs a player's token, as a bearer token"))?;
    app.limits.entries.take(player.id)?;
    Ok(player.id)
}

async fn create(State(app): Shared, Body(new): Body<NewContest>) -> Answer<Json<Contest>> {
    Ok(Json(contests::create(&app, new).await?))
}

async fn act(State(app): Shared, ContestId(id): ContestId, Body(action): Body<ContestAction>) -> Answer<Response> {
    answer(&app, contests::change(&app, id, Request::Host(action)).await?).await
}
