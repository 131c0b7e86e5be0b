//! Studying a match: analysis, what a bot would play, a bot's reasoning, and pictures.

use angel_bots::analysis::{self, Analysis};
use angel_bots::picture::{self, Figure, Style};
use angel_protocol::api::Suggestion;
use angel_protocol::{Code, Side, Sketch};
use axum::response::Response;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{MatchId, Query};
use super::worker::{JSON, Moment, Subject, Worker, allow_advice, encode};
use super::{Answer, Route, Routes};
use crate::matches;

/// A bot that is asked about a ply first goes through all the earlier ones. The longest preset fits in this.
const MAX_BOT_PLIES: u32 = 25_000;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/matches/{id}/analysis", "The analysis of a match").answers::<Analysis>(), analyze);
    let suggestion = Route::get("/matches/{id}/suggestion", "What a house bot would play at a ply of a match");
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

async fn analyze(worker: Worker, MatchId(id): MatchId) -> Answer<Response> {
    let work = |Subject { record, meter, .. }| {
        allow_advice(&record.summary)?;
        let analysis = analysis::analyze_with(&record, &meter).map_err(|why| Code::Damaged.because(why))?;
        Ok(encode(&analysis))
    };
    worker.rationed()?.answer_about(id, JSON, work).await
}

async fn suggest(
    worker: Worker,
    MatchId(id): MatchId,
    Query(Question { bot, ply }): Query<Question>,
) -> Answer<Response> {
    let bot = matches::house_bot(&bot)?;
    if ply > MAX_BOT_PLIES {
        return Err(Code::BadMessage.because(format!("ply: the server asks bots up to ply {MAX_BOT_PLIES}")).into());
    }
    let work = move |Subject { record, meter, .. }| {
        allow_advice(&record.summary)?;
        let at = analysis::suggest_with(&record, bot, ply, &meter).map_err(|why| Code::BadRules.because(why))?;
        Ok(encode(&Suggestion::new(bot.name(), ply, at)))
    };
    worker.answer_about(id, JSON, work).await
}

async fn reason(
    worker: Worker,
    MatchId(id): MatchId,
    Query(Seat { side }): Query<Seat>,
    Query(moment): Query<Moment>,
) -> Answer<Response> {
    let work = move |subject: Subject| {
        let ply = moment.within(&subject.record.summary)?;
        Ok(encode(&sketch(subject, side, ply)))
    };
    worker.answer_about(id, JSON, work).await
}

fn sketch(Subject { record, seed, meter }: Subject, side: Side, ply: u32) -> Option<Sketch> {
    if ply > MAX_BOT_PLIES {
        return None;
    }
    let bot = matches::bot_in(&record.summary, side)?;
    let position = record.position(ply).ok()?;
    bot.start_from(position.rules(), position.setup(), seed, meter).ok()?.sketch(&position)
}

async fn draw(worker: Worker, MatchId(id): MatchId, Query(moment): Query<Moment>) -> Answer<Response> {
    let work = move |Subject { record, .. }| {
        let ply = moment.within(&record.summary)?;
        let figure = Figure::of_match(&record, ply, &Style::default()).map_err(|why| Code::Damaged.because(why))?;
        Ok(figure.svg().into_bytes())
    };
    worker.answer_about(id, "image/svg+xml", work).await
}

async fn animate(worker: Worker, MatchId(id): MatchId) -> Answer<Response> {
    let work =
        |Subject { record, meter, .. }| picture::animation(&record, &meter).map_err(|why| Code::Damaged.because(why));
    worker.rationed()?.answer_about(id, "image/gif", work).await
}

async fn preview(worker: Worker, MatchId(id): MatchId) -> Answer<Response> {
    let work = |Subject { record, .. }| picture::still(&record).map_err(|why| Code::Damaged.because(why));
    worker.answer_about(id, "image/gif", work).await
}
