//! A position that belongs to no match: what the referee says of it, and what a house bot would play.

use angel_protocol::{Cell, Code, Outcome, Position, Preset, Refusal, Rules, Setup, Side, Sketch, Status};
use axum::Json;
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::Query;
use super::worker::{JSON, Worker, allow_advice, encode};
use super::{Answer, Route, Routes};
use crate::archive::Archive;
use crate::matches;
use crate::store::{Direction, Search};

/// A position is compared with this many of the newest matches that are being played under its rules.
const COMPARED_MATCHES: u32 = 200;
/// What a bot may take to go through the plies that fit a request, and choose the next.
const BOT_MEMORY: usize = 64 << 20;

pub(super) fn routes(api: &mut Routes) {
    let position = Route::get("/position", "Whether a position is legal, and how it stands");
    api.add(position.query::<AnyPosition>().answers::<Judged>(), judge);
    let suggestion = Route::get("/suggestion", "What a house bot would play in a position, and why");
    api.add(suggestion.query::<AnyPosition>().query::<Adviser>().answers::<Advice>(), suggest);
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AnyPosition {
    /// A preset's name, or rules as JSON.
    rules: String,
    /// What the plies start from, such as `a3,0b4,0`, or as JSON; by default the empty board.
    setup: Option<String>,
    /// The plies made so far, as JSON such as `[[7,7],[1,1]]`; by default none.
    plies: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Adviser {
    /// A house bot's name.
    bot: String,
}

/// A legal position.
#[derive(Serialize, JsonSchema)]
struct Judged {
    /// The game, in full.
    rules: Rules,
    /// The name of the preset whose rules equal these.
    preset: Option<String>,
    /// What it starts from, unless that is the empty board.
    setup: Option<Setup>,
    /// The side to move, unless the game is over.
    turn: Option<Side>,
    /// How the rules ended the game, if they have.
    outcome: Option<Outcome>,
}

/// A house bot's choice.
#[derive(Serialize, JsonSchema)]
struct Advice {
    /// Its ply.
    at: Cell,
    /// Its reasoning, if it shows any.
    sketch: Option<Sketch>,
}

impl AnyPosition {
    async fn read(self, archive: &Archive) -> Result<Position, Refusal> {
        archive.run(move |_| self.play()).await?
    }

    /// The position, unless advice on it could decide a match that counts.
    pub(super) async fn for_advice(self, archive: &Archive) -> Result<Position, Refusal> {
        let position = self.read(archive).await?;
        refuse_if_in_play(archive, &position).await?;
        Ok(position)
    }

    fn play(&self) -> Result<Position, Refusal> {
        let rules: Rules = self.rules.parse().map_err(|why| Code::BadRules.because(why))?;
        let setup: Option<Setup> = self.setup.as_deref().map(str::parse).transpose()?;
        let plies: Vec<Cell> = serde_json::from_str(self.plies.as_deref().unwrap_or("[]"))
            .map_err(|_| Code::BadMessage.because("plies: give a list of cells, such as [[7,7],[1,1]]"))?;
        let start = Position::set_up(rules, setup.as_ref())?;
        Position::after_setup(rules, start.setup(), &plies)
            .map_err(|why| Code::BadMessage.because(format!("plies: {why}")))
    }
}

async fn judge(archive: Archive, Query(asked): Query<AnyPosition>) -> Answer<Json<Judged>> {
    let position = asked.read(&archive).await?;
    Ok(Json(Judged {
        rules: *position.rules(),
        preset: Preset::of(position.rules()).map(|preset| preset.name.clone()),
        setup: position.setup().cloned(),
        turn: position.turn(),
        outcome: position.outcome(),
    }))
}

async fn suggest(worker: Worker, Query(asked): Query<AnyPosition>, Query(adviser): Query<Adviser>) -> Answer<Response> {
    let worker = worker.rationed()?;
    let bot = matches::house_bot(&adviser.bot)?;
    let position = asked.for_advice(&worker.archive).await?;
    bot.accepts_from(position.rules(), position.setup()).map_err(|declined| Code::BadRules.because(declined))?;
    let turn = position.turn().ok_or_else(|| Code::BadRules.because("the game is over"))?;
    if turn != bot.side() {
        return Err(Code::BadRules
            .because(format!("it is the {turn}'s turn, but {} plays the {}", bot.name(), bot.side()))
            .into());
    }
    let work = move |meter| {
        let mut strategy = bot.start_with(position.rules(), 0, meter).expect("the bot has accepted the rules");
        let sketch = strategy.sketch(&position);
        encode(&Advice { at: strategy.choose(&position), sketch })
    };
    worker.answer(JSON, BOT_MEMORY, work).await
}

/// Refuses the present position of a rated match, and those up to a round beyond it.
///
/// Until both sides have moved, a match bars nothing: its position is everybody's.
pub(super) async fn refuse_if_in_play(archive: &Archive, position: &Position) -> Result<(), Refusal> {
    let Some(preset) = Preset::of(position.rules()) else { return Ok(()) };
    let round = position.rules().blocks + 1;
    let lengths = position.ply().saturating_sub(round).max(round)..=position.ply();
    if lengths.is_empty() || position.setup().is_some() {
        return Ok(());
    }
    let search = Search { preset: Some(preset.name.clone()), status: Some(Status::Playing), ..Search::default() };
    for row in archive.store.search(&search, Direction::NewestFirst, None, COMPARED_MATCHES).await?.matches {
        if !lengths.contains(&row.summary.plies) {
            continue;
        }
        let made = archive.store.plies(&row, 0..row.summary.plies).await?;
        if made.iter().zip(position.moves()).all(|(ply, &at)| ply.at == at) {
            allow_advice(&row.summary)?;
        }
    }
    Ok(())
}
