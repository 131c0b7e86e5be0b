//! Angel's protocol, of which the floor speaks enough for a match.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::{ANGEL, DEVIL, Endpoint, Seat, Socket, Table, field, refusal};

pub const PATH: &str = "/api/v1/ws";

/// As much of a message as the driver reads for every move.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    ply: Option<u32>,
}

fn event(data: &[u8]) -> Result<Event<'_>> {
    let event: Event = serde_json::from_slice(data)?;
    if event.kind == "error" { Err(refusal(data)) } else { Ok(event) }
}

async fn expect(socket: &mut Socket, kind: &str) -> Result<Value> {
    socket.until(|data| Ok((event(data)?.kind == kind).then(|| serde_json::from_slice(data)).transpose()?)).await
}

/// Any message, an error included.
pub async fn next(socket: &mut Socket) -> Result<Value> {
    socket.until(|data| Ok(Some(serde_json::from_slice(data)?))).await
}

/// Sends a request that has an `id`, and says whether it was not refused. The answer is not decoded: it may be long.
pub async fn is_served(socket: &mut Socket, request: &str) -> Result<bool> {
    socket.send(request).await?;
    let verdict = |data: &[u8]| {
        let text = std::str::from_utf8(data)?;
        Ok(text.contains(r#""re":"#).then(|| !text.contains(r#""type":"error""#)))
    };
    socket.until(|data| verdict(data)).await
}

/// Sends a request, and waits for a message of the type `answer`.
pub async fn ask(socket: &mut Socket, request: Value, answer: &str) -> Result<Value> {
    socket.send(request.to_string()).await?;
    expect(socket, answer).await
}

async fn sign_in(endpoint: &Endpoint, token: Option<&str>) -> Result<Seat> {
    let mut socket = Socket::open(endpoint, PATH).await?;
    let welcome = ask(&mut socket, json!({"type": "hello", "bot": true, "token": token}), "welcome").await?;
    Ok(Seat { socket, secret: field(&welcome, "token")? })
}

pub async fn new_player(endpoint: &Endpoint) -> Result<Socket> {
    Ok(sign_in(endpoint, None).await?.socket)
}

pub(super) async fn start(table: &mut Table) -> Result<()> {
    while table.seats.len() < 2 {
        table.seats.push(sign_in(&table.endpoint, None).await?);
    }
    let rules = json!({"power": table.script.power, "rounds": table.script.rounds});
    let create = json!({"type": "create", "side": "angel", "rules": rules});
    table.id = field(&ask(&mut table.seats[ANGEL].socket, create, "state").await?, "match")?;
    ask(&mut table.seats[DEVIL].socket, json!({"type": "join", "match": table.id}), "state").await?;
    expect(&mut table.seats[ANGEL].socket, "state").await.map(drop)
}

pub(super) fn request(id: &str, ply: u32, [x, y]: [u32; 2]) -> Message {
    format!(r#"{{"type":"move","match":"{id}","ply":{ply},"at":[{x},{y}]}}"#).into()
}

pub(super) fn announced(data: &[u8]) -> Result<Option<u32>> {
    event(data).map(|event| event.ply.filter(|_| event.kind == "moved"))
}

/// Ends the match, and waits until both have heard of that.
pub async fn resign(table: &mut Table) -> Result<()> {
    ask(&mut table.seats[ANGEL].socket, json!({"type": "resign", "match": table.id}), "ended").await?;
    expect(&mut table.seats[DEVIL].socket, "ended").await.map(drop)
}

/// Brings both players back after a restart, and checks that their match is where they left it.
pub async fn rejoin(table: &mut Table, endpoint: &Endpoint) -> Result<()> {
    table.endpoint = endpoint.clone();
    for seat in &mut table.seats {
        *seat = sign_in(endpoint, Some(&seat.secret)).await?;
        let ply = &expect(&mut seat.socket, "state").await?["ply"];
        ensure!(*ply == table.ply, "match {} came back at ply {ply}, not {}", table.id, table.ply);
    }
    Ok(())
}

/// Waits until another node has taken the match over, and checks that it is where it was.
pub async fn await_takeover(table: &mut Table) -> Result<()> {
    for seat in &mut table.seats {
        let ply = &expect(&mut seat.socket, "state").await?["ply"];
        ensure!(*ply == table.ply, "match {} was taken over at ply {ply}, not {}", table.id, table.ply);
    }
    Ok(())
}

pub async fn watch(endpoint: &Endpoint, id: &str) -> Result<Socket> {
    let mut socket = Socket::open(endpoint, PATH).await?;
    ask(&mut socket, json!({"type": "watch", "match": id}), "state").await?;
    Ok(socket)
}

/// Has the strongest house bots play each other, as fast as the server allows, until this is dropped.
pub async fn exhibit(endpoint: &Endpoint, on_move: impl Fn()) -> Result<()> {
    let mut socket = new_player(endpoint).await?;
    let exhibition = json!({"angel": "sharp-angel", "devil": "sharp-devil", "pace_ms": 10});
    let ended = |data: &[u8]| {
        let kind = event(data)?.kind;
        if kind == "moved" {
            on_move();
        }
        Ok((kind == "ended").then_some(()))
    };
    loop {
        socket.send(json!({"type": "create", "exhibition": exhibition}).to_string()).await?;
        socket.until(|data| ended(data)).await?;
    }
}
