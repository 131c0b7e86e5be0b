//! What the server offers.

use std::sync::Arc;

use angel_bots::Bot;
use angel_protocol::api::{Bots, Presets, ServerInfo};
use angel_protocol::{Code, Preset, Refusal, Rules, Setup};
use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use qrcode::QrCode;
use qrcode::render::svg;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Client, Query};
use super::{Answer, Route, Routes};
use crate::access::Access;
use crate::config::Config;
use crate::fair::Owner;
use crate::pool::Pools;

const MAX_QR_BYTES: usize = 512;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/server", "The server's version and settings").answers::<ServerInfo>().open_to_all(), server);
    api.add(Route::get("/presets", "Every preset").answers::<Presets>(), presets);
    api.add(Route::get("/bots", "Every house bot").query::<Against>().answers::<Bots>(), bots);
    api.add(Route::get("/qr.svg", "A link as a QR code").query::<Text>().gives(&["image/svg+xml"]), qr);
}

async fn server(State(config): State<Arc<Config>>, State(access): State<Arc<Access>>) -> Json<ServerInfo> {
    let mut info = ServerInfo::default();
    info.version = env!("CARGO_PKG_VERSION").into();
    info.public_url = config.public_url.clone();
    info.closed = access.join_code().is_some();
    Json(info)
}

async fn presets() -> Json<Presets> {
    let mut answer = Presets::default();
    answer.presets = Preset::all().to_vec();
    Json(answer)
}

#[derive(Deserialize, JsonSchema)]
struct Against {
    /// A preset's name, or rules as JSON. Each bot then says how it stands to them.
    rules: Option<String>,
    /// With `rules`, a set-up to start from.
    setup: Option<String>,
}

async fn bots(Query(Against { rules, setup }): Query<Against>) -> Answer<Json<Bots>> {
    let rules = rules.map(|rules| rules.parse::<Rules>()).transpose().map_err(|fault| Code::BadRules.because(fault))?;
    let setup = setup.map(|setup| setup.parse::<Setup>()).transpose().map_err(Refusal::from)?;
    let info = |bot: &Bot| match &rules {
        Some(rules) => bot.info_from(rules, setup.as_ref()),
        None => bot.info(None),
    };
    let mut answer = Bots::default();
    answer.bots = Bot::all().iter().map(info).collect();
    Ok(Json(answer))
}

#[derive(Deserialize, JsonSchema)]
struct Text {
    /// Up to 512 bytes.
    text: String,
}

async fn qr(
    State(pools): State<Arc<Pools>>,
    Client(address): Client,
    Query(Text { text }): Query<Text>,
) -> Answer<impl IntoResponse> {
    if text.len() > MAX_QR_BYTES {
        return Err(Code::BadMessage.because(format!("text: it is at most {MAX_QR_BYTES} bytes")).into());
    }
    let image = pools
        .analyses
        .run(Owner::Address(address), |_| QrCode::new(text).map(|code| code.render::<svg::Color>().build()))
        .await?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], image.map_err(|error| Code::BadMessage.because(error))?))
}
