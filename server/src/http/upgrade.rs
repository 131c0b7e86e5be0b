//! The door to the WebSocket.

use angel_protocol::Code;
use axum::Extension;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;

use super::extract::Client;
use super::{Answer, Route, Routes, Shared};
use crate::accept::Peer;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/ws", "The WebSocket; schema.json describes its messages"), upgrade);
}

/// No cookie is ever used, so a page on another origin gains nothing by connecting, and `Origin` is not checked.
async fn upgrade(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    Client(address): Client,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Answer<Response> {
    let upgrade = upgrade.map_err(|why| Code::BadMessage.because(format!("this route is a WebSocket: {why}")))?;
    // Behind a proxy, only now is it known whose connection this is.
    let place = app.config.trusts(peer.address).then(|| app.limits.connections_per_address.enter(address));
    let held = (peer, place.transpose()?);
    Ok(app.sockets.clone().accept(upgrade, address, held))
}
