//! Contests.

use std::sync::Arc;

use angel_protocol::api::{self, Contest, ContestAction, NewContest, NewVersion, RatingHistory};
use angel_protocol::{Code, sheet};
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::Method;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::extract::{Body, Client, Query, Segment, Viewer};
use super::host::name_of;
use super::{Answer, Failure, Route, Routes, Services};
use crate::archive::Archive;
use crate::contests::{self, Contests, Request, View};
use crate::fair::Owner;

pub(super) const CSV: &str = "text/csv; charset=utf-8";

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/contests", "The contests").answers::<api::Contests>(), list);
    api.add(Route::get("/contests/{id}", "A contest's standings and pairings").answers::<Contest>(), show);
    api.add(Route::get("/contests/{id}/standings.csv", "A row for each entrant").gives(&["text/csv"]), standings);
    api.add(Route::get("/contests/{id}/pairings.csv", "A row for each pairing").gives(&["text/csv"]), pairings);
    let entry = |method, summary| Route::new(method, "/contests/{id}/entry", summary).answers::<Contest>();
    api.add(entry(Method::PUT, "Enter the player whose token is sent"), enter);
    api.add(entry(Method::DELETE, "Withdraw the player whose token is sent"), withdraw);
    let version = Route::new(Method::PUT, "/contests/{id}/version", "Declare a player's new version in a ladder");
    api.add(version.body::<NewVersion>().answers::<Contest>(), declare);
    let history = Route::get("/contests/{id}/history", "How an entrant's ratings in a ladder have moved");
    api.add(history.query::<Whose>().answers::<RatingHistory>(), rating_history);
    let new = Route::new(Method::POST, "/host/contests", "Create a contest");
    api.add(new.body::<NewContest>().answers::<Contest>(), create);
    let actions = Route::new(
        Method::POST,
        "/host/contests/{id}",
        "Enter, withdraw, start, pause, resume, end, correct or strike",
    );
    api.add(actions.body::<ContestAction>().answers::<Contest>(), act);
}

#[derive(Deserialize, JsonSchema)]
struct Whose {
    /// The entrant's number.
    entrant: u32,
}

/// The id in the path.
struct ContestId(Uuid);

/// The contest that the path names, as anyone may see it.
pub(super) struct Shown(pub(super) Arc<View>);

/// The id of the player who asks to enter, withdraw or declare a version.
struct Entrant(Uuid);

impl FromRequestParts<Services> for ContestId {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let Segment(text) = Segment::from_request_parts(parts, services).await?;
        Ok(ContestId(text.parse().map_err(|_| contests::unknown(text))?))
    }
}

impl FromRequestParts<Services> for Shown {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let ContestId(id) = ContestId::from_request_parts(parts, services).await?;
        let Client(address) = Client::from_request_parts(parts, services).await?;
        Ok(Shown(services.contests.show(id, Owner::Address(address)).await?))
    }
}

impl FromRequestParts<Services> for Entrant {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let Viewer(viewer) = Viewer::from_request_parts(parts, services).await?;
        let player = viewer.ok_or_else(|| Code::BadToken.because("this needs a player's token, as a bearer token"))?;
        services.limits.entries.take(player.id)?;
        Ok(Entrant(player.id))
    }
}

async fn list(State(contests): State<Arc<Contests>>, Client(address): Client) -> Answer<Json<api::Contests>> {
    let mut list = api::Contests::default();
    list.contests = contests.list(Owner::Address(address)).await?;
    Ok(Json(list))
}

async fn show(Shown(view): Shown) -> Response {
    answer(&view)
}

/// A large round robin is near a megabyte, so all its viewers share one encoding.
fn answer(view: &View) -> Response {
    ([(CONTENT_TYPE, "application/json")], view.json.clone()).into_response()
}

async fn standings(archive: Archive, Shown(view): Shown) -> Answer<impl IntoResponse> {
    let table = archive.run(move |_| sheet::standings(&view.contest)).await?;
    Ok(([(CONTENT_TYPE, CSV), (CONTENT_DISPOSITION, "attachment; filename=angel-standings.csv")], table))
}

async fn pairings(archive: Archive, Shown(view): Shown) -> Answer<impl IntoResponse> {
    let table = archive.run(move |_| sheet::pairings(&view.contest)).await?;
    Ok(([(CONTENT_TYPE, CSV), (CONTENT_DISPOSITION, "attachment; filename=angel-pairings.csv")], table))
}

async fn enter(
    State(contests): State<Arc<Contests>>,
    ContestId(id): ContestId,
    Entrant(player): Entrant,
) -> Answer<Response> {
    let view = contests.change(id, Request::Enter(player)).await?;
    Ok(answer(&view))
}

async fn withdraw(
    State(contests): State<Arc<Contests>>,
    ContestId(id): ContestId,
    Entrant(player): Entrant,
) -> Answer<Response> {
    let view = contests.change(id, Request::Withdraw(player)).await?;
    Ok(answer(&view))
}

async fn declare(
    State(contests): State<Arc<Contests>>,
    ContestId(id): ContestId,
    Entrant(player): Entrant,
    Body(version): Body<NewVersion>,
) -> Answer<Response> {
    let view = contests.change(id, Request::Declare(player, version.label)).await?;
    Ok(answer(&view))
}

async fn rating_history(
    State(contests): State<Arc<Contests>>,
    ContestId(id): ContestId,
    Client(address): Client,
    Query(Whose { entrant }): Query<Whose>,
) -> Answer<Json<RatingHistory>> {
    Ok(Json(contests.rating_history(id, entrant, Owner::Address(address)).await?))
}

async fn create(State(contests): State<Arc<Contests>>, Body(new): Body<NewContest>) -> Answer<Response> {
    let view = contests.create(new).await?;
    tracing::info!(contest = %view.contest.info.id, "the host created a contest");
    Ok(answer(&view))
}

async fn act(
    State(contests): State<Arc<Contests>>,
    ContestId(id): ContestId,
    Body(action): Body<ContestAction>,
) -> Answer<Response> {
    let view = contests.change(id, Request::Host(action.clone())).await?;
    tracing::info!(contest = %id, action = name_of(&action), "the host acted on a contest");
    Ok(answer(&view))
}
