//! Pages on any origin may read the public API. No cookie is ever used, so they can do no more than `curl` can.

use axum::extract::Request;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE,
};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

pub(super) async fn allow_public_reads(request: Request, next: Next) -> Response {
    let route = request.uri().path().strip_prefix("/api/v1/");
    if route.is_none_or(|route| route.starts_with("host/")) {
        return next.run(request).await;
    }
    match *request.method() {
        Method::GET | Method::HEAD => {
            let headers = [
                (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
                (ACCESS_CONTROL_EXPOSE_HEADERS, "angel-warning, content-disposition, retry-after"),
            ];
            (headers, next.run(request).await).into_response()
        }
        Method::OPTIONS => {
            let headers = [
                (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
                (ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD"),
                (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, prefer"),
                (ACCESS_CONTROL_MAX_AGE, "86400"),
            ];
            (StatusCode::NO_CONTENT, headers).into_response()
        }
        _ => next.run(request).await,
    }
}
