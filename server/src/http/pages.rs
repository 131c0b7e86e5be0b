//! The browser's pages and files. Every page is one shell, and every link in it is relative, so that
//! the server works under any sub-path without knowing it.

use std::sync::Arc;

use angel_protocol::{Code, Side, Status, Summary};
use axum::Router;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, HOST, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use html_escape::encode_double_quoted_attribute as escape;

use super::extract::{Client, Segment};
use super::{Answer, Shared, gate};
use crate::app::App;

const DESCRIPTION: &str = "Play and study Conway's Angel Problem.";

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Files;

pub(super) fn router() -> Router<Arc<App>> {
    let mut router = Router::new().route("/m/{id}", get(match_page)).route("/static/{*path}", get(file));
    for (path, page, title) in [
        ("/", "lobby", "Angel"),
        ("/tour", "tour", "A tour of the problem · Angel"),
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
    State(app): Shared,
    Segment(id): Segment,
    Client(address): Client,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let plain = || shell("../", "match", "Match · Angel", DESCRIPTION, None);
    if gate::admit(&app, &uri, &headers, address).is_err() {
        return plain();
    }
    let found = match id.parse() {
        Ok(id) => app.store.find_match(id).await,
        Err(_) => Ok(None),
    };
    let summary = match found {
        Ok(Some(stored)) => stored.summary,
        Ok(None) => return (StatusCode::NOT_FOUND, plain()).into_response(),
        Err(_) => return plain(),
    };
    let header = |name| headers.get(name).and_then(|value: &axum::http::HeaderValue| value.to_str().ok());
    let origin = app.config.public_url.clone().or_else(|| Some(format!("http://{}/", header(HOST)?)));
    let image = origin.map(|origin| format!("{origin}api/v1/matches/{}/preview.gif", summary.id));
    let (title, description) = headline(&summary);
    shell("../", "match", &title, &description, image.filter(|_| app.access.join_code().is_none()))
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

fn shell(base: &str, page: &str, title: &str, description: &str, image: Option<String>) -> Response {
    let tag =
        |(property, content): (&str, &str)| format!(r#"<meta property="og:{property}" content="{}">"#, escape(content));
    let tags =
        [("title", title), ("description", description)].into_iter().chain(image.as_deref().map(|url| ("image", url)));
    let meta: String = tags.map(tag).collect();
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

/// The browser asks each time whether a file has changed, so an upgrade never leaves it with a mix of versions.
async fn file(Segment(path): Segment, headers: HeaderMap) -> Answer<Response> {
    let file = Files::get(&path).ok_or_else(|| Code::NoSuchRoute.because("there is no such file"))?;
    let tag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let unchanged = headers.get(IF_NONE_MATCH).is_some_and(|known| known.as_bytes().ends_with(tag.as_bytes()));
    let head = [(ETAG, tag), (CACHE_CONTROL, "no-cache".into()), (CONTENT_TYPE, file.metadata.mimetype().into())];
    Ok(if unchanged { (StatusCode::NOT_MODIFIED, head).into_response() } else { (head, file.data).into_response() })
}
