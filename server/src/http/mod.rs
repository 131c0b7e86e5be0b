//! The HTTP routes. Each file declares its own, together with their documentation.

mod account;
mod assets;
mod catalog;
mod contests;
mod cors;
mod error;
mod export;
mod extract;
mod filter;
mod gate;
mod history;
mod host;
mod monitoring;
mod pages;
mod parameters;
mod position;
mod puzzles;
mod ratings;
mod records;
mod review;
mod roster;
mod routes;
mod saved_studies;
mod schema;
mod services;
mod solve;
mod strays;
mod upgrade;
mod worker;

use angel_protocol::Code;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;

use error::{Answer, Failure};
use routes::{Route, Routes};
pub(crate) use services::Services;

const MAX_BODY_BYTES: usize = 64 << 10;

pub(crate) fn router(services: Services) -> Router {
    let mut api = Routes::new(services.clone());
    upgrade::routes(&mut api);
    account::routes(&mut api);
    catalog::routes(&mut api);
    history::routes(&mut api);
    export::routes(&mut api);
    review::routes(&mut api);
    solve::routes(&mut api);
    position::routes(&mut api);
    saved_studies::routes(&mut api);
    puzzles::routes(&mut api);
    contests::routes(&mut api);
    ratings::routes(&mut api);
    host::routes(&mut api);
    roster::routes(&mut api);
    api.finish()
        .merge(pages::router())
        .route("/static/{*path}", get(assets::file))
        .route("/healthz", get(monitoring::health))
        .route("/metrics", get(monitoring::metrics))
        .fallback(async || no_route())
        .method_not_allowed_fallback(async || no_route().with_status(StatusCode::METHOD_NOT_ALLOWED))
        .layer(from_fn(strays::guide))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(services.clone(), gate::every_request))
        .layer(from_fn(cors::allow_public_reads))
        .with_state(services)
}

fn no_route() -> Failure {
    Code::NoSuchRoute.because("there is no such route; see api/v1/openapi.json").into()
}

/// What a node answers between being evicted and joining again.
pub(crate) fn unavailable() -> Router {
    let refusal = async || Failure::from(Code::Unavailable.because("this node is cut off from the others"));
    Router::new().fallback(refusal)
}
