//! The solver, for a position of a match or for any other.

use angel_bots::solver::{self, Certificate, Question, Solution, WORK_PER_SECOND};
use angel_protocol::{Cell, Code, Position, Refusal};
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::extract::{MatchId, Query};
use super::position::AnyPosition;
use super::worker::{JSON, Moment, Worker, allow_advice, encode};
use super::{Answer, Route, Routes};
use crate::archive::Archive;

/// The budget of one request, which has one thread.
const WORK: u64 = 2 * WORK_PER_SECOND;
const MEMORY: usize = 32 << 20;
const MAX_PLIES: u32 = 20_000;

pub(super) fn routes(api: &mut Routes) {
    let any = Route::get("/solution", "Who wins a position with best play");
    api.add(any.query::<AnyPosition>().query::<Extras>().answers::<Solved>(), solve_any);
    let of_match = Route::get("/matches/{id}/solution", "Who wins a position of a match with best play");
    api.add(of_match.query::<Moment>().query::<Extras>().answers::<Solved>(), solve_match);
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

async fn solve_any(worker: Worker, Query(asked): Query<AnyPosition>, Query(extras): Query<Extras>) -> Answer<Response> {
    let worker = worker.rationed()?;
    let position = asked.for_advice(&worker.archive).await?;
    solve(worker, position, extras).await
}

async fn solve_match(
    worker: Worker,
    MatchId(id): MatchId,
    Query(moment): Query<Moment>,
    Query(extras): Query<Extras>,
) -> Answer<Response> {
    let worker = worker.rationed()?;
    let position = position_in_match(&worker.archive, id, moment).await?;
    solve(worker, position, extras).await
}

/// A position of a match that may be given advice.
pub(super) async fn position_in_match(archive: &Archive, id: Uuid, moment: Moment) -> Result<Position, Refusal> {
    let row = archive.find(id).await?;
    allow_advice(&row.summary)?;
    let ply = moment.within(&row.summary)?;
    if ply > MAX_PLIES {
        return Err(Code::BadMessage.because(format!("ply: the server solves positions up to ply {MAX_PLIES}")));
    }
    let (rules, setup) = (row.summary.rules, row.summary.setup.clone());
    let plies: Vec<Cell> = archive.plies(row, 0..ply).await?.iter().map(|ply| ply.at).collect();
    let position = archive.run(move |_| Position::after_setup(rules, setup.as_ref(), &plies)).await?;
    position.map_err(|why| Code::Damaged.because(why))
}

async fn solve(worker: Worker, position: Position, extras: Extras) -> Answer<Response> {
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
    worker.answer(JSON, MEMORY, work).await
}
