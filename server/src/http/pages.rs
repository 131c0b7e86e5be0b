//! The browser's pages. Every page is one shell, and every link in it is relative, so that
//! the server works under any sub-path without knowing it.

use std::sync::Arc;

use angel_protocol::{Side, Status, Summary};
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, HOST};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use html_escape::encode_double_quoted_attribute as escape;

use super::assets::Files;
use super::extract::Segment;
use super::gate::{Frameable, Member};
use super::{Answer, Services};
use crate::access::Access;
use crate::archive::Archive;
use crate::config::Config;

const DESCRIPTION: &str = "Play and study Conway's Angel Problem.";

pub(super) fn router() -> Router<Services> {
    let mut router = Router::new().route("/m/{id}", get(match_page)).route("/embed/{kind}/{id}", get(embed_page));
    for (path, page, title) in [
        ("/", "lobby", "Angel"),
        ("/tour", "tour", "A tour of the problem · Angel"),
        ("/board", "board", "Analysis board · Angel"),
        ("/s/{id}", "board", "Study · Angel"),
        ("/puzzles", "puzzles", "Puzzles · Angel"),
        ("/history", "history", "History · Angel"),
        ("/p/{name}", "player", "Player · Angel"),
        ("/contests", "contests", "Contests · Angel"),
        ("/c/{id}", "contest", "Contest · Angel"),
        ("/leaderboard", "leaderboard", "Leaderboard · Angel"),
        ("/host", "host", "Host · Angel"),
    ] {
        let base = if path.ends_with('}') { "../" } else { "./" };
        router = router.route(path, get(async move || shell(base, page, title, DESCRIPTION, None)));
    }
    router
}

/// The page of a match, with what a chat needs to unfurl its link. A closed server tells strangers nothing.
async fn match_page(
    State(config): State<Arc<Config>>,
    State(access): State<Arc<Access>>,
    archive: Archive,
    member: Answer<Member>,
    Segment(id): Segment,
    headers: HeaderMap,
) -> Response {
    let plain = || shell("../", "match", "Match · Angel", DESCRIPTION, None);
    if member.is_err() {
        return plain();
    }
    let found = match id.parse() {
        Ok(id) => archive.store.find_match(id).await,
        Err(_) => Ok(None),
    };
    let summary = match found {
        Ok(Some(row)) => row.summary,
        Ok(None) => return (StatusCode::NOT_FOUND, plain()).into_response(),
        Err(_) => return plain(),
    };
    // A closed server's pictures need the join code, which a chat must not be given.
    let mut image = None;
    if access.join_code().is_none() {
        image = origin(&config, &headers).map(|origin| format!("{origin}api/v1/matches/{}/preview.gif", summary.id));
    }
    let (title, description) = headline(&summary);
    shell("../", "match", &title, &description, image)
}

/// The one page that another site may frame. It has a shell of its own, which acts for no player.
async fn embed_page() -> Response {
    let html = Files::get("embed.html").map(|file| file.data).unwrap_or_default();
    (Extension(Frameable), [(CACHE_CONTROL, "no-cache")], Html(html)).into_response()
}

pub(super) fn origin(config: &Config, headers: &HeaderMap) -> Option<String> {
    if config.public_url.is_some() {
        return config.public_url.clone();
    }
    let host = headers.get(HOST)?.to_str().ok()?;
    Some(format!("http://{host}/"))
}

fn headline(summary: &Summary) -> (String, String) {
    let name = |side: Side| summary.players[side].as_ref().map_or("an open seat", |player| &player.name);
    let title = format!("{} (angel) vs {} (devil)", name(Side::Angel), name(Side::Devil));
    let news = match summary.outcome.map(|outcome| (outcome.winner, outcome.reason)) {
        Some((Some(side), reason)) => format!("{} won as the {side} ({reason}) in {} plies", name(side), summary.plies),
        Some((None, _)) => "Aborted".into(),
        None if summary.status == Status::Waiting => "Take the open seat".into(),
        None => "Being played now".into(),
    };
    (title, format!("{news}. Conway's Angel Problem, {} rules.", summary.preset.as_deref().unwrap_or("custom")))
}

/// The page for an address that is no page's.
pub(super) fn missing(base: &str) -> Response {
    shell(base, "missing", "No such page · Angel", DESCRIPTION, None)
}

fn shell(base: &str, page: &str, title: &str, description: &str, image: Option<String>) -> Response {
    let tag =
        |property: &str, content: &str| format!(r#"<meta property="og:{property}" content="{}">"#, escape(content));
    let mut meta = tag("title", title) + &tag("description", description);
    if let Some(url) = image {
        meta += &tag("image", &url);
    }
    let template = Files::get("index.html").map(|file| file.data).unwrap_or_default();
    // One pass, so that nothing in a value is taken for a placeholder.
    let fill = |part: &str| match part.split_once("}}") {
        Some(("base", rest)) => format!("{base}{rest}"),
        Some(("page", rest)) => format!("{page}{rest}"),
        Some(("title", rest)) => format!("{}{rest}", escape(title)),
        Some(("meta", rest)) => format!("{meta}{rest}"),
        _ => part.into(),
    };
    let html: String = String::from_utf8_lossy(&template).split("{{").map(fill).collect();
    ([(CACHE_CONTROL, "no-cache")], Html(html)).into_response()
}
