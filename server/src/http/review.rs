//! Studying a match: analysis, what a bot would play, a bot's reasoning, and pictures.

use std::net::IpAddr;
use std::sync::Arc;

use angel_bots::analysis::{self, Analysis};
use angel_protocol::api::Suggestion;
use angel_protocol::{Code, Position, Record, Refusal, Side, Sketch, Status};
use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::extract::{Client, MatchId, Query};
use super::{Answer, Failure, Route, Routes};
use crate::app::App;
use crate::fair::Owner;
use crate::{matches, picture};

/// A bot that is asked about a ply first goes through all the earlier ones.
const MAX_BOT_PLIES: u32 = 20_000;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/matches/{id}/analysis", "The analysis of an ended match").answers::<Analysis>(), analyze);
    let suggestion = Route::get("/matches/{id}/suggestion", "What a house bot would play at a ply of an ended match");
    api.add(suggestion.query::<Question>().answers::<Suggestion>(), suggest);
    let reasoning = Route::get("/matches/{id}/reasoning", "The reasoning of the house bot in a seat, if it shows any");
    api.add(reasoning.query::<Seat>().query::<Moment>().answers::<Option<Sketch>>(), reason);
    let position = Route::get("/matches/{id}/position.svg", "A position as a picture");
    api.add(position.query::<Moment>().gives(&["image/svg+xml"]), draw);
    api.add(Route::get("/matches/{id}/animation.gif", "The match as an animation").gives(&["image/gif"]), animate);
    api.add(Route::get("/matches/{id}/preview.gif", "The last position, for links").gives(&["image/gif"]), preview);
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    /// A house bot's name.
    bot: String,
    /// The ply to make.
    ply: u32,
}

#[derive(Deserialize, JsonSchema)]
struct Seat {
    /// The bot's side.
    side: Side,
}

#[derive(Deserialize, JsonSchema)]
struct Moment {
    /// The position before this ply; by default the last position.
    ply: Option<u32>,
}

impl Moment {
    fn within(&self, record: &Record) -> Result<u32, Refusal> {
        match (self.ply, record.summary.plies) {
            (Some(ply), plies) if ply > plies => {
                Err(Code::BadMessage.because(format!("ply: the match has {plies} plies")))
            }
            (ply, plies) => Ok(ply.unwrap_or(plies)),
        }
    }
}

/// The match that a request asks about, and who asks.
struct Study {
    app: Arc<App>,
    id: Uuid,
    address: IpAddr,
}

impl FromRequestParts<Arc<App>> for Study {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Study> {
        let (MatchId(id), Client(address)) =
            (MatchId::from_request_parts(parts, app).await?, Client::from_request_parts(parts, app).await?);
        Ok(Study { app: app.clone(), id, address })
    }
}

impl Study {
    /// No one address can fill the pool.
    async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(Record, u64) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let _place = self.app.limits.studies_per_address.enter(self.address)?;
        super::history::with_record(&self.app, self.id, Owner::Address(self.address), &self.app.pools.studies, work)
            .await?
    }

    /// For work that takes a good part of a second.
    fn rationed(self) -> Result<Study, Refusal> {
        self.app.limits.studies.take(self.address).map(|()| self)
    }
}

async fn analyze(study: Study) -> Answer<Json<Analysis>> {
    let work = |record, _| analysis::analyze(ended(&record)?).map_err(|why| Code::Damaged.because(why));
    Ok(Json(study.rationed()?.run(work).await?))
}

async fn suggest(study: Study, Query(question): Query<Question>) -> Answer<Json<Suggestion>> {
    let (bot, ply) = (matches::house_bot(&question.bot)?, question.ply);
    if ply > MAX_BOT_PLIES {
        return Err(Code::BadMessage.because(format!("ply: the server asks bots up to ply {MAX_BOT_PLIES}")).into());
    }
    let work = move |record, _| analysis::suggest(ended(&record)?, bot, ply).map_err(|why| Code::BadRules.because(why));
    Ok(Json(Suggestion::new(bot.name(), ply, study.run(work).await?)))
}

async fn reason(study: Study, Query(seat): Query<Seat>, Query(moment): Query<Moment>) -> Answer<Json<Option<Sketch>>> {
    let sketch = move |record: &Record, ply: u32, seed| {
        let bot = matches::bot_in(&record.summary, seat.side).filter(|_| ply <= MAX_BOT_PLIES)?;
        let position = Position::after(record.summary.rules, &record.moves[..ply as usize]).ok()?;
        bot.start(position.rules(), seed).ok()?.sketch(&position)
    };
    Ok(Json(study.run(move |record, seed| Ok(sketch(&record, moment.within(&record)?, seed))).await?))
}

async fn draw(study: Study, Query(moment): Query<Moment>) -> Answer<impl IntoResponse> {
    let image = study.run(move |record, _| Ok(picture::svg(&record, moment.within(&record)?))).await?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], image))
}

async fn animate(study: Study) -> Answer<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "image/gif")], study.rationed()?.run(|record, _| Ok(picture::gif(&record))).await?))
}

async fn preview(study: Study) -> Answer<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "image/gif")], study.run(|record, _| Ok(picture::still(&record))).await?))
}

/// Advice is given only once it can no longer help a player.
fn ended(record: &Record) -> Result<&Record, Refusal> {
    let over = record.summary.status == Status::Ended;
    over.then_some(record).ok_or_else(|| Code::WrongStage.because("the match is still being played"))
}
