//! The parts of a request. Unlike axum's own extractors, these refuse in JSON.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use angel_protocol::{Code, Player, request};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Path, Request};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde::de::DeserializeOwned;
use uuid::Uuid;

use super::{Answer, Failure, Services};
use crate::accept::Peer;
use crate::archive::Archive;
use crate::fair::Owner;
use crate::limits::address_key;
use crate::matches;

const BODY_TIMEOUT: Duration = Duration::from_secs(15);
const FILE_TIMEOUT: Duration = Duration::from_secs(300);

/// The query string. A parameter that is left empty counts as absent, as forms send them.
pub(super) struct Query<T>(pub(super) T);

/// A JSON body.
pub(super) struct Body<T>(pub(super) T);

/// A body of up to so many MiB, as it is. Only the host's routes may take one, since it is all held in memory.
pub(super) struct File<const MAX_MIB: usize>(pub(super) Vec<u8>);

/// The one parameter in the path.
pub(super) struct Segment(pub(super) String);

/// The match that the path names.
pub(super) struct MatchId(pub(super) Uuid);

/// The address that the request counts against.
pub(super) struct Client(pub(super) IpAddr);

/// The player whose token came with the request. The host's token is nobody's.
pub(super) struct Viewer(pub(super) Option<Player>);

impl<T: DeserializeOwned> FromRequestParts<Services> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &Services) -> Answer<Self> {
        let has_value = |pair: &&str| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty());
        let given: Vec<&str> = parts.uri.query().unwrap_or("").split('&').filter(has_value).collect();
        let uri: Uri = format!("/?{}", given.join("&")).parse().map_err(|error| Code::BadMessage.because(error))?;
        let query = axum::extract::Query::try_from_uri(&uri).map_err(|rejection| {
            Code::BadMessage.because(rejection.body_text().trim_start_matches("Failed to deserialize query string: "))
        })?;
        Ok(Query(query.0))
    }
}

impl<T: DeserializeOwned> FromRequest<Services> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, services: &Services) -> Answer<Self> {
        let text = tokio::time::timeout(BODY_TIMEOUT, String::from_request(request, services))
            .await
            .map_err(|_| too_slow())?
            .map_err(|rejection| bad_body(rejection.body_text(), rejection.status()))?;
        Ok(Body(request::parse(text.trim_start_matches('\u{feff}'))?))
    }
}

impl<const MAX_MIB: usize> FromRequest<Services> for File<MAX_MIB> {
    type Rejection = Failure;

    async fn from_request(mut request: Request, services: &Services) -> Answer<Self> {
        DefaultBodyLimit::max(MAX_MIB << 20).apply(&mut request);
        let body = tokio::time::timeout(FILE_TIMEOUT, Bytes::from_request(request, services)).await;
        let bytes = body.map_err(|_| too_slow())?.map_err(|rejection| match rejection.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => bad_body(format!("the file is over {MAX_MIB} MiB"), status),
            status => bad_body(rejection.body_text(), status),
        })?;
        Ok(File(bytes.into()))
    }
}

fn too_slow() -> Failure {
    bad_body("the body took too long to arrive".into(), StatusCode::REQUEST_TIMEOUT)
}

fn bad_body(why: String, status: StatusCode) -> Failure {
    Failure::from(Code::BadMessage.because(why)).with_status(status)
}

impl FromRequestParts<Services> for Segment {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let path = Path::from_request_parts(parts, services).await;
        let Path(text) = path.map_err(|rejection| Code::BadMessage.because(rejection.body_text()))?;
        Ok(Segment(text))
    }
}

impl FromRequestParts<Services> for MatchId {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let Segment(text) = Segment::from_request_parts(parts, services).await?;
        Ok(MatchId(text.parse().map_err(|_| matches::unknown(text))?))
    }
}

impl FromRequestParts<Services> for Client {
    type Rejection = Failure;

    /// Each proxy appends the address that it was reached from, so the list is believed from its
    /// end for as long as it names proxies that the host trusts.
    async fn from_request_parts(parts: &mut Parts, Services { config, .. }: &Services) -> Answer<Self> {
        let mut address = parts.extensions.get::<Peer>().expect("the accept loop adds the peer").address;
        let lists = parts.headers.get_all("x-forwarded-for").iter();
        let hops = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii);
        for hop in hops.filter(|hop| !hop.is_empty()).rev() {
            match forwarded_address(hop) {
                Some(hop) if config.trusts(address) => address = hop,
                _ => break,
            }
        }
        Ok(Client(address_key(address)))
    }
}

/// Proxies write an address with or without a port, and an IPv6 one with or without brackets.
fn forwarded_address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?;
    match hop.parse::<SocketAddr>() {
        Ok(with_port) => Some(with_port.ip()),
        Err(_) => hop.trim_matches(['[', ']']).parse().ok(),
    }
}

impl FromRequestParts<Services> for Viewer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, Services { access, players, .. }: &Services) -> Answer<Self> {
        match bearer(&parts.headers) {
            Some(token) if !access.is_host(token) => Ok(Viewer(Some(players.authenticate(token).await?))),
            _ => Ok(Viewer(None)),
        }
    }
}

/// The stored matches, read in the turn of the request's address.
impl FromRequestParts<Services> for Archive {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let Client(address) = Client::from_request_parts(parts, services).await?;
        let Services { store, memory, pools, .. } = services;
        Ok(Archive::new(store, Owner::Address(address), memory.clone(), pools.readers.clone()))
    }
}

/// Another scheme is not ours: a proxy in front may ask for a password.
pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}
