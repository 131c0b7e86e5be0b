//! What a request passes before its handler.

use std::net::IpAddr;

use angel_protocol::Code;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::extract::{Client, Query, bearer};
use super::{Answer, Shared};
use crate::app::App;

const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'self'; object-src 'none'; \
    frame-ancestors 'none'; form-action 'self'";

/// Counts the request against its address, and puts the safety headers on its answer.
pub(super) async fn every_request(
    State(app): Shared,
    Client(address): Client,
    request: Request,
    next: Next,
) -> Response {
    // The page's files are cheap, and a class loads them all at once.
    let free = request.uri().path().starts_with("/static/") || request.uri().path() == "/healthz";
    let mut response = match (!free).then(|| app.limits.requests.take(address)) {
        Some(Err(refusal)) => super::Failure::from(refusal).into_response(),
        _ => next.run(request).await,
    };
    // A private match's link is its secret, so no referrer is sent.
    for (name, value) in
        [(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "no-referrer")]
    {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(super) async fn members(
    State(app): Shared,
    Client(address): Client,
    request: Request,
    next: Next,
) -> Answer<Response> {
    admit(&app, request.uri(), request.headers(), address)?;
    Ok(next.run(request).await)
}

/// Lets a request into a closed server only with the join code, or the host's token.
pub(super) fn admit(app: &App, uri: &Uri, headers: &HeaderMap, address: IpAddr) -> Answer<()> {
    #[derive(Deserialize)]
    struct Join {
        join: Option<String>,
    }
    if is_host(app, headers) {
        return Ok(());
    }
    Ok(app.access.admit(Query::<Join>::of(uri)?.join.as_deref(), address)?)
}

/// The handler runs as a task of its own, so that a host who hangs up does not stop it between storing and announcing.
pub(super) async fn host(State(app): Shared, request: Request, next: Next) -> Answer<Response> {
    if !is_host(&app, request.headers()) {
        return Err(Code::BadToken
            .because("this needs the host's token, which `angel-server host-token` prints")
            .into());
    }
    Ok(app.tasks.tracker.spawn(next.run(request)).await.map_err(|_| Code::Unavailable.because("the request failed"))?)
}

fn is_host(app: &App, headers: &HeaderMap) -> bool {
    bearer(headers).is_some_and(|token| app.access.is_host(token))
}
