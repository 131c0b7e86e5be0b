//! The solver, for a position of a match or for any other.

use angel_bots::solver::{self, Certificate, Question, Solution, WORK_PER_SECOND};
use angel_protocol::{Cell, Code, Position, Preset, Refusal, Rules, Status};
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{MatchId, Query};
use super::study::{JSON, Moment, Study, allow_advice, encode};
use super::{Answer, Route, Routes};
use crate::archive::Archive;
use crate::store::{Direction, Search};

/// The budget of one request, which has one thread.
const WORK: u64 = 2 * WORK_PER_SECOND;
const MEMORY: usize = 32 << 20;
const MAX_PLIES: u32 = 20_000;
/// A position is compared with this many of the newest matches that are being played under its rules.
const COMPARED_MATCHES: u32 = 200;

pub(super) fn routes(api: &mut Routes) {
    let any = Route::get("/solution", "Who wins a position with best play");
    api.add(any.query::<Setup>().query::<Extras>().answers::<Solved>(), solve_setup);
    let of_match = Route::get("/matches/{id}/solution", "Who wins a position of a match with best play");
    api.add(of_match.query::<Moment>().query::<Extras>().answers::<Solved>(), solve_match);
}

#[derive(Deserialize, JsonSchema)]
struct Setup {
    /// A preset's name, or rules as JSON.
    rules: String,
    /// The plies made so far, as JSON such as `[[7,7],[1,1]]`; by default none.
    plies: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Extras {
    /// Whether to say who wins after each ply of the side to move.
    #[serde(default)]
    moves: bool,
    /// Whether to find the fewest moves that she needs.
    #[serde(default)]
    least_rounds: bool,
    /// Whether to give a certificate.
    #[serde(default)]
    proof: bool,
}

/// What the solver found within the server's budget.
#[derive(Serialize, JsonSchema)]
struct Solved {
    #[serde(flatten)]
    solution: Solution,
    /// A certificate for `angel verify`, if one was asked for and found.
    proof: Option<Certificate>,
}

impl Setup {
    fn position(&self) -> Result<Position, Refusal> {
        let rules: Rules = self.rules.parse().map_err(|why| Code::BadRules.because(why))?;
        let plies: Vec<Cell> = serde_json::from_str(self.plies.as_deref().unwrap_or("[]"))
            .map_err(|_| Code::BadMessage.because("plies: give a list of cells, such as [[7,7],[1,1]]"))?;
        Position::after(rules, &plies).map_err(|why| Code::BadMessage.because(format!("plies: {why}")))
    }
}

async fn solve_setup(study: Study, Query(setup): Query<Setup>, Query(extras): Query<Extras>) -> Answer<Response> {
    let study = study.rationed()?;
    let position = study.archive.run(move |_| setup.position()).await??;
    refuse_if_in_play(&study.archive, &position).await?;
    solve(study, position, extras).await
}

async fn solve_match(
    study: Study,
    MatchId(id): MatchId,
    Query(moment): Query<Moment>,
    Query(extras): Query<Extras>,
) -> Answer<Response> {
    let study = study.rationed()?;
    let row = study.archive.find(id).await?;
    allow_advice(&row.summary)?;
    let ply = moment.within(&row.summary)?;
    if ply > MAX_PLIES {
        return Err(Code::BadMessage.because(format!("ply: the server solves positions up to ply {MAX_PLIES}")).into());
    }
    let rules = row.summary.rules;
    let plies: Vec<Cell> = study.archive.plies(row, 0..ply).await?.iter().map(|ply| ply.at).collect();
    let position = study.archive.run(move |_| Position::after(rules, &plies)).await?;
    solve(study, position.map_err(|why| Code::Damaged.because(why))?, extras).await
}

async fn solve(study: Study, position: Position, extras: Extras) -> Answer<Response> {
    let mut question = Question::default();
    question.limits.work = WORK;
    question.limits.memory = MEMORY;
    question.moves = extras.moves;
    question.least_rounds = extras.least_rounds;
    question.proof = extras.proof;
    let work = move |meter| {
        let mut solution = solver::solve(&position, &question, &meter);
        let proof = solution.certificate.take();
        encode(&Solved { solution, proof })
    };
    study.answer(JSON, MEMORY, work).await
}

/// Refuses the present position of a rated match, and those up to a round beyond it.
///
/// Until both sides have moved, a match bars nothing: its position is everybody's.
async fn refuse_if_in_play(archive: &Archive, position: &Position) -> Result<(), Refusal> {
    let Some(preset) = Preset::of(position.rules()) else { return Ok(()) };
    let round = position.rules().blocks + 1;
    let lengths = position.ply().saturating_sub(round).max(round)..=position.ply();
    if lengths.is_empty() {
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
