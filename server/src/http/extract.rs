//! The parts of a request. Unlike axum's own extractors, these refuse in JSON.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::{Code, Player, request};
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use serde::de::DeserializeOwned;
use uuid::Uuid;

use super::{Answer, Failure};
use crate::accept::Peer;
use crate::app::App;
use crate::limits::address_key;
use crate::matches;

const BODY_TIMEOUT: Duration = Duration::from_secs(15);

/// The query string. A parameter that is left empty counts as absent, as forms send them.
pub(super) struct Query<T>(pub(super) T);

/// A JSON body.
pub(super) struct Body<T>(pub(super) T);

/// The one parameter in the path.
pub(super) struct Segment(pub(super) String);

/// The match that the path names.
pub(super) struct MatchId(pub(super) Uuid);

/// The address that the request counts against.
pub(super) struct Client(pub(super) IpAddr);

/// The player whose token came with the request. The host's token is nobody's.
pub(super) struct Viewer(pub(super) Option<Player>);

impl<T: DeserializeOwned> Query<T> {
    pub(super) fn of(uri: &Uri) -> Answer<T> {
        let given: Vec<&str> = uri.query().unwrap_or("").split('&').filter(|pair| !pair.ends_with('=')).collect();
        let uri: Uri = format!("/?{}", given.join("&")).parse().map_err(|error| Code::BadMessage.because(error))?;
        let query = axum::extract::Query::try_from_uri(&uri).map_err(|rejection| {
            Code::BadMessage.because(rejection.body_text().trim_start_matches("Failed to deserialize query string: "))
        })?;
        Ok(query.0)
    }
}

impl<T: DeserializeOwned> FromRequestParts<Arc<App>> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<App>) -> Answer<Self> {
        Query::of(&parts.uri).map(Query)
    }
}

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<App>) -> Answer<Self> {
        let refuse = |why: String, status| Failure::from(Code::BadMessage.because(why)).with_status(status);
        let text = tokio::time::timeout(BODY_TIMEOUT, String::from_request(request, app))
            .await
            .map_err(|_| refuse("the body took too long to arrive".into(), 408))?
            .map_err(|rejection| refuse(rejection.body_text(), rejection.status().as_u16()))?;
        Ok(Body(request::parse(text.trim_start_matches('\u{feff}'))?))
    }
}

impl FromRequestParts<Arc<App>> for Segment {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let path = Path::from_request_parts(parts, app).await;
        Ok(Segment(path.map_err(|rejection| Code::BadMessage.because(rejection.body_text()))?.0))
    }
}

impl FromRequestParts<Arc<App>> for MatchId {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let Segment(text) = Segment::from_request_parts(parts, app).await?;
        Ok(MatchId(text.parse().map_err(|_| matches::unknown(text))?))
    }
}

impl FromRequestParts<Arc<App>> for Client {
    type Rejection = Failure;

    /// Each proxy appends the address that it was reached from, so the list is believed from its
    /// end for as long as it names proxies that the host trusts.
    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let mut address = parts.extensions.get::<Peer>().expect("the accept loop adds the peer").address;
        let lists = parts.headers.get_all("x-forwarded-for").iter().map(|list| list.to_str().unwrap_or(""));
        for hop in lists.flat_map(|list| list.split(',')).rev() {
            match hop.trim().parse() {
                Ok(hop) if app.config.trusts(address) => address = hop,
                _ => break,
            }
        }
        Ok(Client(address_key(address)))
    }
}

impl FromRequestParts<Arc<App>> for Viewer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        match bearer(&parts.headers).filter(|token| !app.access.is_host(token)) {
            Some(token) => Ok(Viewer(Some(app.players.authenticate(token).await?))),
            None => Ok(Viewer(None)),
        }
    }
}

/// Another scheme is not ours: a proxy in front may ask for a password.
pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}
