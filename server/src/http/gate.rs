//! What a request passes before its handler.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use angel_protocol::{Code, Refusal};
use axum::Extension;
use axum::extract::{FromRequestParts, MatchedPath, Request, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::extract::{Client, Query, bearer};
use super::{Answer, Failure, Services};
use crate::accept::Peer;
use crate::access::Access;
use crate::limits::Limits;
use crate::tasks::Tasks;

const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'self'; object-src 'none'; \
    frame-ancestors 'none'; form-action 'self'";
const FRAMEABLE_POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'self'; object-src 'none'; \
    form-action 'none'";

/// Marks an answer that any site may show in a frame.
#[derive(Clone, Copy)]
pub(super) struct Frameable;

/// Holds the request against the limits, and puts the safety headers on its answer.
pub(super) async fn every_request(
    State(limits): State<Arc<Limits>>,
    Extension(peer): Extension<Peer>,
    Client(client): Client,
    request: Request,
    next: Next,
) -> impl IntoResponse {
    let began = Instant::now();
    let method = request.method().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = match check_limits(&limits, peer, client, request.uri().path()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => Failure::from(refusal).into_response(),
    };
    // Only the route's pattern is logged: a path can hold a name or a private match's id, and a query the join code.
    let route = route.as_ref().map(MatchedPath::as_str);
    let ms = began.elapsed().as_millis() as u64;
    tracing::debug!(%client, %method, route, status = response.status().as_u16(), ms, "answered a request");
    let policy = if response.extensions().get::<Frameable>().is_some() { FRAMEABLE_POLICY } else { POLICY };
    // A private match's link is its secret, so no referrer is sent.
    let safety =
        [(CONTENT_SECURITY_POLICY, policy), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "no-referrer")];
    (safety, response)
}

fn check_limits(limits: &Limits, peer: Peer, client: IpAddr, path: &str) -> Result<(), Refusal> {
    // A full server is still a healthy one.
    if path == "/healthz" {
        return Ok(());
    }
    peer.admission?;
    // The page's files are cheap, and a class loads them all at once.
    if path.starts_with("/static/") {
        return Ok(());
    }
    limits.requests.take(client)
}

/// Shows that the server is open, or that the request has its join code or the host's token.
pub(super) struct Member;

impl FromRequestParts<Services> for Member {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Member> {
        #[derive(Deserialize)]
        struct Join {
            join: Option<String>,
        }
        if !is_host(&services.access, &parts.headers) {
            let Client(address) = Client::from_request_parts(parts, services).await?;
            let Query(Join { join }) = Query::from_request_parts(parts, services).await?;
            services.access.admit(join.as_deref(), address)?;
        }
        Ok(Member)
    }
}

/// The handler runs as a task of its own, so that a host who hangs up does not stop it between storing and announcing.
pub(super) async fn host(
    State(access): State<Arc<Access>>,
    State(tasks): State<Tasks>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    if !is_host(&access, request.headers()) {
        let why = "this needs the host's token, which `angel-server host-token` prints";
        return Err(Code::BadToken.because(why).into());
    }
    let handled = tasks.tracker.spawn(next.run(request)).await;
    Ok(handled.map_err(|_| Code::Unavailable.because("the request failed"))?)
}

fn is_host(access: &Access, headers: &HeaderMap) -> bool {
    bearer(headers).is_some_and(|token| access.is_host(token))
}
