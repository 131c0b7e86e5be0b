//! Query parameters that a route does not know. A caller who sends one is told, and is still answered.

use std::sync::Arc;

use angel_protocol::Code;
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;

use super::Answer;

pub(super) const WARNING: HeaderName = HeaderName::from_static("angel-warning");
const MAX_WARNINGS: usize = 8;

/// A sentence for each unknown parameter of the request.
#[derive(Clone, Default)]
pub(super) struct Warnings(pub(super) Vec<String>);

/// With `Prefer: handling=strict` (RFC 7240), such a request is refused instead.
pub(super) async fn check(State(known): State<Arc<[String]>>, mut request: Request, next: Next) -> Answer<Response> {
    let given = Query::<Vec<(String, String)>>::try_from_uri(request.uri()).unwrap_or_default().0;
    let unknown = given.iter().map(|(name, _)| name).filter(|&name| name != "join" && !known.contains(name));
    let warnings: Vec<String> = unknown.take(MAX_WARNINGS).map(|name| warning(name, &known)).collect();
    if let Some(first) = warnings.first()
        && prefers_strict(request.headers())
    {
        return Err(Code::BadMessage.because(first).into());
    }
    request.extensions_mut().insert(Warnings(warnings.clone()));
    let mut response = next.run(request).await;
    for value in warnings.iter().filter_map(|warning| HeaderValue::from_str(warning).ok()) {
        response.headers_mut().append(WARNING, value);
    }
    Ok(response)
}

/// It is all ASCII, so that it fits in a header.
fn warning(name: &str, known: &[String]) -> String {
    let name = format!("{name:.40}");
    let choices = if known.is_empty() { "none".into() } else { known.join(" ") };
    format!("there is no parameter \"{}\"; this route takes: {choices}", name.escape_default())
}

fn prefers_strict(headers: &HeaderMap) -> bool {
    let lists = headers.get_all("prefer").iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).any(|wish| wish.trim().eq_ignore_ascii_case("handling=strict"))
}
