//! The HTTP routes. Each file declares its own, together with their documentation.

mod catalog;
mod contests;
mod error;
mod export;
mod extract;
mod filter;
mod gate;
mod history;
mod host;
mod metrics;
mod pages;
mod ratings;
mod review;
mod routes;
mod upgrade;

use std::sync::Arc;

use angel_protocol::Code;
use axum::extract::{DefaultBodyLimit, State};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Json, Router};

use crate::app::App;
use crate::store::StoreError;
use error::{Answer, Failure};
use routes::{Route, Routes};

const MAX_BODY_BYTES: usize = 64 << 10;

type Shared = State<Arc<App>>;

pub(crate) fn router(app: &Arc<App>) -> Router {
    let mut api = Routes::new(app);
    for declare in [
        upgrade::routes,
        catalog::routes,
        history::routes,
        export::routes,
        review::routes,
        contests::routes,
        ratings::routes,
        host::routes,
    ] {
        declare(&mut api);
    }
    let no_route = async || Failure::from(Code::NoSuchRoute.because("there is no such route; see api/v1/openapi.json"));
    api.finish()
        .merge(pages::router())
        .route("/healthz", get(health))
        .route("/metrics", get(metrics::show))
        .fallback(no_route)
        .method_not_allowed_fallback(async move || no_route().await.with_status(405))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(app.clone(), gate::every_request))
        .with_state(app.clone())
}

async fn health(State(app): Shared) -> Answer<Json<serde_json::Value>> {
    if !app.store.is_healthy() {
        return Err(StoreError::Write.into());
    }
    Ok(Json(serde_json::json!({ "status": "ok" })))
}
