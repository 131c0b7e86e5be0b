//! What a player does with a password or a token of their own.

use std::sync::Arc;

use angel_protocol::api::{NewPassword, Profile, Remarks, SignIn, SignedIn};
use angel_protocol::{Code, Refusal};
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::Method;
use axum::http::request::Parts;

use super::extract::{Body, Client, MatchId, Segment, bearer};
use super::{Answer, Failure, Route, Routes, Services};
use crate::accounts::Accounts;
use crate::matches::Matches;
use crate::players::Holder;
use crate::tasks::Tasks;

pub(super) fn routes(api: &mut Routes) {
    let enter = Route::new(Method::POST, "/sign-in", "A token for one more device, for a name and its password");
    api.add(enter.body::<SignIn>().answers::<SignedIn>(), sign_in);
    api.add(Route::get("/account", "The token's player, and its devices").answers::<Profile>(), profile);
    let password = Route::new(Method::PUT, "/account/password", "Set a password; changing one ends all other devices");
    api.add(password.body::<NewPassword>().answers::<Profile>(), set_password);
    let add = Route::new(Method::POST, "/account/devices", "A token for one more device of the token's player");
    api.add(add.answers::<SignedIn>(), add_device);
    let end = Route::new(Method::DELETE, "/account/devices/{id}", "End a device; ending one's own is signing out");
    api.add(end.answers::<Profile>(), end_device);
    let said = Route::get("/matches/{id}/remarks", "What a match's players have said; it needs the token of one");
    api.add(said.answers::<Remarks>(), remarks);
}

/// The request must come with a player's token.
impl FromRequestParts<Services> for Holder {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Holder> {
        let missing = || Code::BadToken.because("this needs a player's token, as Authorization: Bearer TOKEN");
        Ok(services.players.holder(bearer(&parts.headers).ok_or_else(missing)?).await?)
    }
}

async fn sign_in(
    State(accounts): State<Arc<Accounts>>,
    State(tasks): State<Tasks>,
    Client(address): Client,
    Body(request): Body<SignIn>,
) -> Answer<Json<SignedIn>> {
    to_the_end(&tasks, async move { accounts.sign_in(request, address).await }).await
}

async fn profile(State(accounts): State<Arc<Accounts>>, holder: Holder) -> Answer<Json<Profile>> {
    Ok(Json(accounts.profile(holder).await?))
}

async fn set_password(
    State(accounts): State<Arc<Accounts>>,
    State(tasks): State<Tasks>,
    Client(address): Client,
    holder: Holder,
    Body(request): Body<NewPassword>,
) -> Answer<Json<Profile>> {
    to_the_end(&tasks, async move { accounts.set_password(holder, request, address).await }).await
}

async fn add_device(
    State(accounts): State<Arc<Accounts>>,
    Client(address): Client,
    holder: Holder,
) -> Answer<Json<SignedIn>> {
    Ok(Json(accounts.add_device(holder, address).await?))
}

async fn end_device(
    State(accounts): State<Arc<Accounts>>,
    State(tasks): State<Tasks>,
    holder: Holder,
    Segment(id): Segment,
) -> Answer<Json<Profile>> {
    to_the_end(&tasks, async move { accounts.end_device(holder, &id).await }).await
}

async fn remarks(State(matches): State<Arc<Matches>>, holder: Holder, MatchId(id): MatchId) -> Answer<Json<Remarks>> {
    let mut answer = Remarks::default();
    answer.remarks = matches.remarks(id, &holder.row.player).await?;
    Ok(Json(answer))
}

/// Runs work as a task of its own, so that a client who hangs up cannot leave an ended device connected.
async fn to_the_end<T: Send + 'static>(
    tasks: &Tasks,
    work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
) -> Answer<Json<T>> {
    let done = tasks.tracker.spawn(work).await;
    Ok(Json(done.map_err(|_| Code::Unavailable.because("the request failed"))??))
}
