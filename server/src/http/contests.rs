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
use crate::contests::{self, Request, View, sheet};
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
    list.contests = app.contests.list().await?;
    Ok(Json(list))
}

async fn show(State(app): Shared, ContestId(id): ContestId) -> Answer<Response> {
    Ok(answer(&*app.contests.show(id, Owner::Contest(id)).await?))
}

fn answer(view: &View) -> Response {
    ([(CONTENT_TYPE, "application/json")], view.json.clone()).into_response()
}

async fn standings(State(app): Shared, ContestId(id): ContestId) -> Answer<impl IntoResponse> {
    download(&app, id, "attachment; filename=angel-standings.csv", sheet::standings).await
}

async fn pairings(State(app): Shared, ContestId(id): ContestId) -> Answer<impl IntoResponse> {
    download(&app, id, "attachment; filename=angel-pairings.csv", sheet::pairings).await
}

async fn download(app: &App, id: Uuid, file: &'static str, write: fn(&Contest) -> Vec<u8>) -> Answer<Response> {
    let view = app.contests.show(id, Owner::Contest(id)).await?;
    let table = app.pools.readers.run(Owner::Server, move |_| write(&view.contest)).await?;
    Ok(([(CONTENT_TYPE, CSV), (CONTENT_DISPOSITION, file)], table).into_response())
}

async fn enter(State(app): Shared, ContestId(id): ContestId, Viewer(viewer): Viewer) -> Answer<Response> {
    Ok(answer(&*app.contests.change(id, Request::Enter(entrant(&app, viewer)?)).await?))
}

async fn withdraw(State(app): Shared, ContestId(id): ContestId, Viewer(viewer): Viewer) -> Answer<Response> {
    Ok(answer(&*app.contests.change(id, Request::Withdraw(entrant(&app, viewer)?)).await?))
}

fn entrant(app: &App, viewer: Option<Player>) -> Answer<Uuid> {
    let player = viewer.ok_or_else(|| Code::BadToken.because("this needs a player's token, as a bearer token"))?;
    app.limits.entries.take(player.id)?;
    Ok(player.id)
}

async fn create(State(app): Shared, Body(new): Body<NewContest>) -> Answer<Response> {
    Ok(answer(&*app.contests.create(new).await?))
}

async fn act(State(app): Shared, ContestId(id): ContestId, Body(action): Body<ContestAction>) -> Answer<Response> {
    Ok(answer(&*app.contests.change(id, Request::Host(action)).await?))
}
