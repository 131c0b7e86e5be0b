//! Addresses that are not quite a page's: a link that took its sentence's full stop along, and a mistyped one.

use axum::extract::{MatchedPath, Request};
use axum::http::header::ACCEPT;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::pages;

/// What a sentence may put right after a link, and a slash too many.
const TRAILERS: &[char] = &['.', ',', ';', ':', '!', ')', ']', '\'', '/'];
/// What is under these is taken as it stands. A player's name may end in a full stop.
const EXACT: [&str; 3] = ["/api/", "/static/", "/p/"];

pub(super) async fn guide(request: Request, next: Next) -> Response {
    let path = request.uri().path();
    if request.method() != Method::GET || EXACT.iter().any(|prefix| path.starts_with(prefix)) {
        return next.run(request).await;
    }
    if let Some(location) = without_trailers(request.uri()) {
        return Redirect::temporary(&location).into_response();
    }
    let accepted = request.headers().get(ACCEPT).and_then(|list| list.to_str().ok());
    let is_from_browser = accepted.is_some_and(|list| list.contains("text/html"));
    if is_from_browser && request.extensions().get::<MatchedPath>().is_none() {
        let depth = path.matches('/').count().saturating_sub(1);
        return (StatusCode::NOT_FOUND, pages::missing(&climb(depth))).into_response();
    }
    next.run(request).await
}

/// Where to go instead, if the path has any. It is relative, since the server does not know its sub-path.
fn without_trailers(uri: &Uri) -> Option<String> {
    let path = uri.path().strip_prefix('/')?;
    let (kept, trailers) = path.split_at(path.trim_end_matches(TRAILERS).len());
    if trailers.is_empty() {
        return None;
    }
    let last = kept.rsplit('/').next()?;
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Some(format!("{}{last}{query}", climb(trailers.matches('/').count())))
}

/// The relative address of the folder so many levels up.
fn climb(levels: usize) -> String {
    format!("./{}", "../".repeat(levels))
}
