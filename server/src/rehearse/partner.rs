//! The bot's opponent. It dials the server for each request, so a restart means nothing to it.

use std::net::SocketAddr;

use angel_bots::Bot;
use angel_protocol::message::{Envelope, Message};
use angel_protocol::{Cell, Position, Side};
use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::proxy::small_buffer;

/// Sends some requests on a new connection, and returns the direct answer to the last.
pub(super) async fn ask(server: SocketAddr, requests: impl IntoIterator<Item = Value>) -> Result<Message> {
    let url = format!("ws://{server}/api/v1/ws");
    let (mut socket, _) = tokio_tungstenite::connect_async_with_config(url, Some(small_buffer()), true).await?;
    let mut answer = Message::Ok;
    for mut request in requests {
        request["id"] = 0.into();
        socket.send(Frame::text(request.to_string())).await?;
        answer = loop {
            let frame = socket.next().await.context("the server hung up")??;
            let Frame::Text(text) = frame else { continue };
            let envelope: Envelope = serde_json::from_str(&text)?;
            if envelope.re.is_some() {
                break envelope.message;
            }
        };
        if let Message::Error(refused) = &answer {
            bail!("its opponent was told: {}", refused.refusal);
        }
    }
    Ok(answer)
}

/// As the devil it blocks where the angel is heading, so that a bot whose board is stale flies into the block.
pub(super) fn choose(position: &Position, side: Side) -> Cell {
    let rules = position.rules();
    let here = position.angel();
    let mut her_plies = (0..position.ply()).rev().filter(|&ply| rules.side_of(ply) == Side::Angel);
    let before = her_plies.nth(1).map_or(rules.origin(), |ply| position.moves()[ply as usize]);
    let last_jump = [0, 1, 2].map(|axis| here.coordinates()[axis] - before.coordinates()[axis]);
    let ahead = here.offset(last_jump);
    if position.check(ahead).is_ok() {
        return ahead;
    }
    let random = Bot::named(&format!("random-{side}")).expect("each side has a random bot");
    let mut strategy = random.start(rules, position.ply().into()).expect("the random bots play all rules");
    strategy.choose(position)
}

pub(super) fn hello(token: &str) -> Value {
    json!({ "type": "hello", "token": token })
}
