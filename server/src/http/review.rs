//! Studying a match: analysis, what a bot would play, a bot's reasoning, and pictures.

use std::net::IpAddr;
use std::sync::Arc;

use angel_bots::Meter;
use angel_bots::analysis::{self, Analysis};
use angel_protocol::api::Suggestion;
use angel_protocol::{Code, Match, Position, Record, Refusal, Side, Sketch, Status};
use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::extract::{Client, MatchId, Query};
use super::{Answer, Failure, Route, Routes, Services};
use crate::archive::Archive;
use crate::fair::Permit;
use crate::limits::Limits;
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
    archive: Archive,
    limits: Arc<Limits>,
    id: Uuid,
    address: IpAddr,
}

/// What a study works on.
struct Subject {
    record: Record,
    /// The chance of the match's house bots.
    seed: u64,
    /// It is called off when the request is given up.
    meter: Meter,
}

struct CallOffOnDrop(Meter);

/// A body that keeps its share of the memory budget until it has been sent.
struct Unsent {
    body: Vec<u8>,
    _permit: Permit,
}

impl FromRequestParts<Services> for Study {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Study> {
        let MatchId(id) = MatchId::from_request_parts(parts, services).await?;
        let Client(address) = Client::from_request_parts(parts, services).await?;
        let archive = Archive::from_request_parts(parts, services).await?.on(services.pools.studies.clone());
        Ok(Study { archive, limits: services.limits.clone(), id, address })
    }
}

impl Study {
    /// Answers with what `work` makes of the match, in this address's turn on the pool.
    async fn answer(
        self,
        media: &'static str,
        work: impl FnOnce(Subject) -> Result<Vec<u8>, Refusal> + Send + 'static,
    ) -> Answer<Response> {
        let _place = self.limits.studies_per_address.enter(self.address)?;
        let row = self.archive.find(self.id).await?;
        let seed = row.terms.seed;
        let meter = Meter::default();
        let _on_exit = CallOffOnDrop(meter.clone());
        let job = move |game: &Match| work(Subject { record: game.record(), seed, meter });
        let (body, mut permit) = self.archive.with_match(row, job).await?;
        let body = body?;
        permit.shrink_to(body.capacity());
        Ok(([(CONTENT_TYPE, media)], Bytes::from_owner(Unsent { body, _permit: permit })).into_response())
    }

    async fn answer_json<T: Serialize>(
        self,
        work: impl FnOnce(Subject) -> Result<T, Refusal> + Send + 'static,
    ) -> Answer<Response> {
        let encode = |answer: T| serde_json::to_vec(&answer).expect("an answer is plain data");
        self.answer("application/json", move |subject| work(subject).map(encode)).await
    }

    /// For work that takes a good part of a second.
    fn rationed(self) -> Result<Study, Refusal> {
        self.limits.studies.take(self.address)?;
        Ok(self)
    }
}

impl Drop for CallOffOnDrop {
    fn drop(&mut self) {
        self.0.call_off();
    }
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

async fn analyze(study: Study) -> Answer<Response> {
    let work = |Subject { record, .. }| analysis::analyze(ended(&record)?).map_err(|why| Code::Damaged.because(why));
    study.rationed()?.answer_json(work).await
}

async fn suggest(study: Study, Query(Question { bot, ply }): Query<Question>) -> Answer<Response> {
    let bot = matches::house_bot(&bot)?;
    if ply > MAX_BOT_PLIES {
        return Err(Code::BadMessage.because(format!("ply: the server asks bots up to ply {MAX_BOT_PLIES}")).into());
    }
    let work = move |Subject { record, .. }| {
        let at = analysis::suggest(ended(&record)?, bot, ply).map_err(|why| Code::BadRules.because(why))?;
        Ok(Suggestion::new(bot.name(), ply, at))
    };
    study.answer_json(work).await
}

async fn reason(study: Study, Query(Seat { side }): Query<Seat>, Query(moment): Query<Moment>) -> Answer<Response> {
    let work = move |subject: Subject| {
        let ply = moment.within(&subject.record)?;
        Ok(sketch(subject, side, ply))
    };
    study.answer_json(work).await
}

fn sketch(Subject { record, seed, meter }: Subject, side: Side, ply: u32) -> Option<Sketch> {
    if ply > MAX_BOT_PLIES {
        return None;
    }
    let bot = matches::bot_in(&record.summary, side)?;
    let position = Position::after(record.summary.rules, &record.moves[..ply as usize]).ok()?;
    bot.start_with(position.rules(), seed, meter).ok()?.sketch(&position)
}

async fn draw(study: Study, Query(moment): Query<Moment>) -> Answer<Response> {
    let work = move |Subject { record, .. }| Ok(picture::svg(&record, moment.within(&record)?).into_bytes());
    study.answer("image/svg+xml", work).await
}

async fn animate(study: Study) -> Answer<Response> {
    study.rationed()?.answer("image/gif", |Subject { record, meter, .. }| Ok(picture::gif(&record, &meter))).await
}

async fn preview(study: Study) -> Answer<Response> {
    study.answer("image/gif", |Subject { record, .. }| Ok(picture::still(&record))).await
}

/// Advice is given only once it can no longer help a player.
fn ended(record: &Record) -> Result<&Record, Refusal> {
    if record.summary.status != Status::Ended {
        return Err(Code::WrongStage.because("the match is still being played"));
    }
    Ok(record)
}
