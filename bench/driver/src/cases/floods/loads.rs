//! The floods themselves. None backs off when it is refused.

use std::future::pending;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::time::{sleep, timeout};

use super::Flooder;
use crate::wire::{Socket, angel};

/// A player may have this many matches with house bots.
const HOUSE_GAMES: usize = 16;

pub(super) async fn none(flooder: &Flooder) -> Result<()> {
    flooder.begin();
    pending().await
}

/// Each player fills every place with `wastlund`, in a position whose minimum cut takes her long to find and much
/// memory to keep. Four requests for her reasoning are made and abandoned each second.
pub(super) async fn thinking(flooder: &Flooder, players: usize) -> Result<()> {
    let plugs = (1..=499).map(|x| [x, 3]);
    let drains = (0..=500).map(|n| [501, 10 + 2 * n]);
    let create = json!({
        "type": "create", "opponent": {"house": "wastlund"}, "rules": {"blocks": 1000, "rounds": 900},
        "opening": plugs.chain(drains).collect::<Vec<_>>(),
    });
    let mut sockets = Vec::new();
    for _ in 0..players {
        sockets.push(angel::new_player(&flooder.endpoint).await?);
    }
    flooder.begin();
    let first = angel::ask(&mut sockets[0], create.clone(), "state").await?;
    let reasoning = format!("/api/v1/matches/{}/reasoning?side=angel&ply=1000", id(&first, "match")?);
    let abandon = async || -> Result<()> {
        loop {
            let _ = timeout(Duration::from_millis(200), flooder.endpoint.get(&reasoning)).await;
            sleep(Duration::from_millis(800)).await;
        }
    };
    let games = sockets.iter_mut().map(|socket| keep_bots_thinking(flooder, socket, &create));
    tokio::try_join!(try_join_all(games), try_join_all((0..4).map(|_| abandon())))?;
    Ok(())
}

/// Replaces each match as soon as its bot has moved.
async fn keep_bots_thinking(flooder: &Flooder, socket: &mut Socket, create: &Value) -> Result<()> {
    for _ in 0..HOUSE_GAMES {
        socket.send(create.to_string()).await?;
    }
    loop {
        let message = angel::next(socket).await?;
        if message["type"] == "moved" {
            flooder.count(true);
            socket.send(json!({"type": "resign", "match": message["match"]}).to_string()).await?;
        } else if message["type"] == "ended" {
            socket.send(create.to_string()).await?;
        } else if message["type"] == "error" {
            flooder.count(false);
        }
    }
}

/// 16 connections repeat a `create` of 60 KB whose opening ends in something that is no cell.
pub(super) async fn bad_create(flooder: &Flooder) -> Result<()> {
    let mut opening = vec![json!([1, 1]); 10_000];
    opening.push("x".into());
    let create = json!({"type": "create", "id": 1, "opening": opening}).to_string();
    repeat_on_sockets(flooder, &[create]).await
}

/// 16 connections repeat a `watch` of a match of 9,000 plies: a stored one and a live one in turn.
pub(super) async fn watch(flooder: &Flooder) -> Result<()> {
    let stored = oldest_match(flooder).await?;
    let (_creator, live) = long_live_match(flooder).await?;
    let watches = [stored, live].map(|id| json!({"type": "watch", "id": 1, "match": id}).to_string());
    repeat_on_sockets(flooder, &watches).await
}

/// 900 connections each `watch` a live match of 9,000 plies ten times, and read nothing.
pub(super) async fn unread_states(flooder: &Flooder) -> Result<()> {
    let (_creator, live) = long_live_match(flooder).await?;
    let watch = json!({"type": "watch", "match": live}).to_string();
    let mut sockets = Vec::new();
    for _ in 0..900 {
        sockets.push(Socket::open(&flooder.endpoint, angel::PATH).await?);
    }
    flooder.begin();
    for socket in &mut sockets {
        for _ in 0..10 {
            // The server may have closed it.
            flooder.count(socket.send(watch.as_str()).await.is_ok());
        }
    }
    pending().await
}

/// A match of 9,000 plies that waits for a player, and its creator's connection.
async fn long_live_match(flooder: &Flooder) -> Result<(Socket, String)> {
    let hits = (1..=9).flat_map(|x| [vec![[x, 2]; 1000], vec![[0, x % 2]]].concat());
    let create = json!({
        "type": "create", "rules": {"blocks": 1000, "hits": 1000, "rounds": 20}, "opening": hits.collect::<Vec<_>>(),
    });
    let mut creator = angel::new_player(&flooder.endpoint).await?;
    let state = angel::ask(&mut creator, create, "state").await?;
    Ok((creator, id(&state, "match")?))
}

/// 100 viewers reload a round robin of 64 entrants.
pub(super) async fn contest(flooder: &Flooder) -> Result<()> {
    let as_host = async |path: &str, body: Value| {
        let request = flooder.endpoint.request(Method::POST, path).bearer_auth(&flooder.host_token).json(&body);
        anyhow::Ok(request.send().await?.error_for_status()?.json::<Value>().await?)
    };
    let contest = id(&as_host("/api/v1/host/contests", json!({"name": "Flood", "rules": "king"})).await?, "id")?;
    let controls = format!("/api/v1/host/contests/{contest}");
    for number in 0..64 {
        let name = format!("entrant{number}");
        let mut socket = Socket::open(&flooder.endpoint, angel::PATH).await?;
        angel::ask(&mut socket, json!({"type": "hello", "name": name}), "welcome").await?;
        as_host(&controls, json!({"action": "enter", "player": name})).await?;
    }
    as_host(&controls, json!({"action": "start"})).await?;
    repeat_over_http(flooder, &[&format!("/api/v1/contests/{contest}")]).await
}

/// 100 connections repeat a search that fits many of a player's matches, and one that fits none.
pub(super) async fn search(flooder: &Flooder) -> Result<()> {
    let searches = ["/api/v1/matches?player=p1&winner=devil", "/api/v1/matches?player=p1&preset=wall&reason=confined"];
    repeat_over_http(flooder, &searches).await
}

/// As many exhibitions of 500,000 rounds as an address may have, at the fastest pace, and nobody watches.
pub(super) async fn exhibitions(flooder: &Flooder) -> Result<()> {
    let create = json!({
        "type": "create", "id": 1, "rules": {"power": 100, "rounds": 500_000},
        "exhibition": {"angel": "random-angel", "devil": "random-devil", "pace_ms": 10},
    });
    flooder.begin();
    for _ in 0..20 {
        let mut socket = angel::new_player(&flooder.endpoint).await?;
        for _ in 0..HOUSE_GAMES {
            flooder.count(angel::is_served(&mut socket, &create.to_string()).await?);
        }
    }
    pending().await
}

/// 100 connections ask for a record of 100,000 plies, and never read it.
pub(super) async fn unread(flooder: &Flooder) -> Result<()> {
    let request = format!("GET /api/v1/matches/{} HTTP/1.1\r\nhost: angel\r\n\r\n", oldest_match(flooder).await?);
    flooder.begin();
    let mut streams = Vec::new();
    for _ in 0..100 {
        let mut stream = flooder.endpoint.connect().await?;
        stream.write_all(request.as_bytes()).await?;
        streams.push(stream);
    }
    pending().await
}

async fn repeat_on_sockets(flooder: &Flooder, requests: &[String]) -> Result<()> {
    let mut sockets = Vec::new();
    for _ in 0..16 {
        sockets.push(angel::new_player(&flooder.endpoint).await?);
    }
    flooder.begin();
    let repeat = async |socket: &mut Socket| {
        for request in requests.iter().cycle() {
            flooder.count(angel::is_served(socket, request).await?);
        }
        anyhow::Ok(())
    };
    try_join_all(sockets.iter_mut().map(repeat)).await?;
    Ok(())
}

async fn repeat_over_http(flooder: &Flooder, paths: &[&str]) -> Result<()> {
    flooder.begin();
    let repeat = async || {
        for path in paths.iter().cycle() {
            let mut answer = flooder.endpoint.request(Method::GET, path).send().await?;
            while answer.chunk().await?.is_some() {}
            flooder.count(answer.status().is_success());
        }
        anyhow::Ok(())
    };
    try_join_all((0..100).map(|_| repeat())).await?;
    Ok(())
}

/// The match that was stored before the server started.
async fn oldest_match(flooder: &Flooder) -> Result<String> {
    let page: Value = flooder.endpoint.get("/api/v1/matches?player=random-angel").await?.json().await?;
    id(&page["matches"][0], "match")
}

fn id(object: &Value, name: &str) -> Result<String> {
    Ok(object[name].as_str().with_context(|| format!("there is no {name} in {object:.200}"))?.into())
}
