//! The route that becomes a WebSocket.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::response::Response;

use super::extract::Client;
use super::{Answer, Route, Routes};
use crate::accept::Peer;
use crate::config::Config;
use crate::limits::Limits;
use crate::socket::{Handshake, Sockets};

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/ws", "The WebSocket; schema.json describes its messages"), upgrade);
}

/// No cookie is ever used, so a page on another origin gains nothing by connecting, and `Origin` is not checked.
async fn upgrade(
    State(sockets): State<Arc<Sockets>>,
    State(config): State<Arc<Config>>,
    State(limits): State<Arc<Limits>>,
    Extension(peer): Extension<Peer>,
    Client(address): Client,
    request: Request,
) -> Answer<Response> {
    let handshake = Handshake::check(request)?;
    // Behind a proxy, only now is it known whose connection this is.
    let mut place = None;
    if config.trusts(peer.address) {
        place = Some(limits.connections_per_address.enter(address)?);
    }
    Ok(sockets.accept(handshake, address, (peer.admission?, place)))
}
