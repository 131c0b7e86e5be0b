//! The puzzles. No try is kept between requests: each brings all its plies, and the last of them is judged.

use angel_bots::Meter;
use angel_bots::puzzles::{self, CannotJudge, Hint, Judgement, Lesson, Puzzle, Verdict};
use angel_bots::solver::Limits;
use angel_protocol::{Cell, Code, Player, Position, Refusal, Rules, Setup, Side};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::extract::{Body, Segment, Viewer};
use super::position::refuse_if_in_play;
use super::solve::position_in_match;
use super::worker::{Moment, Worker};
use super::{Answer, Route, Routes};
use crate::archive::Archive;
use crate::puzzles::{Ending, Progress, of_the_day};
use crate::time;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/puzzles", "A player's progress, and the puzzles to try next").answers::<Overview>(), overview);
    let one = Route::get("/puzzles/{id}", "A puzzle, or as MATCH.PLY, a position of a match to practise");
    api.add(one.answers::<Task>(), task);
    let attempt = Route::new(Method::POST, "/puzzles/{id}/attempt", "Judge the last ply of a try at a puzzle");
    api.add(attempt.body::<Plies>().answers::<Judged>(), judge);
    let help = Route::new(Method::POST, "/puzzles/{id}/hint", "A hint, after which the puzzle is not rated");
    api.add(help.body::<Plies>().answers::<Hint>(), hint);
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PuzzleOverview")]
struct Overview {
    /// The player's rating at puzzles.
    rating: i32,
    /// How many rated puzzles were solved at the first try.
    solved: usize,
    /// How many were not.
    failed: usize,
    /// The id of a new puzzle near that rating.
    next: &'static str,
    /// The id of the puzzle of the day.
    daily: &'static str,
    /// The puzzles that teach, in their order.
    lessons: Vec<LessonEntry>,
}

#[derive(Serialize, JsonSchema)]
struct LessonEntry {
    id: &'static str,
    title: &'static str,
    solved: bool,
}

/// A position to win, without its answer.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Puzzle")]
struct Task {
    id: String,
    rules: Rules,
    /// What the plies start from, unless that is the empty board.
    setup: Option<Setup>,
    /// The plies that lead to the position.
    moves: Vec<Cell>,
    /// The side to play.
    side: Side,
    /// The moves that she has left.
    rounds_left: u32,
    /// The game that it was mined from. This and the rest are null for a position of a match.
    preset: Option<&'static str>,
    /// How many first plies win.
    answers: Option<usize>,
    /// An estimate of its difficulty.
    rating: Option<u32>,
    lesson: Option<&'static Lesson>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "PuzzlePlies")]
struct Plies {
    /// Both sides' plies since the puzzle's position.
    plies: Vec<Cell>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PuzzleJudgement")]
struct Judged {
    #[serde(flatten)]
    judgement: Judgement,
    /// The player's rating, if this ply has ended a try at a shipped puzzle.
    rating: Option<i32>,
}

/// What a path names.
struct Subject {
    position: Position,
    /// None for a position of a match.
    puzzle: Option<&'static Puzzle>,
}

impl Subject {
    async fn find(archive: &Archive, id: &str) -> Result<Subject, Refusal> {
        if let Some(puzzle) = puzzles::named(id) {
            return Ok(Subject { position: puzzle.position(), puzzle: Some(puzzle) });
        }
        let of_match = id.split_once('.').and_then(|(id, ply)| Some((id.parse::<Uuid>().ok()?, ply.parse().ok()?)));
        let (id, ply) = of_match.ok_or_else(|| Code::NoSuchRoute.because(format!("there is no puzzle {id:.50}")))?;
        let position = position_in_match(archive, id, Moment { ply: Some(ply) }).await?;
        puzzles::can_judge(position.rules()).map_err(refusal)?;
        Ok(Subject { position, puzzle: None })
    }

    /// Works on the position after some more plies, in which the puzzle's side must be to move.
    async fn examine<T: Send + 'static>(
        &self,
        mut worker: Worker,
        plies: &[Cell],
        work: impl FnOnce(&Position, &Meter) -> Result<T, CannotJudge> + Send + 'static,
    ) -> Result<T, Refusal> {
        let mut position = self.position.clone();
        for &cell in plies {
            position.play(cell)?;
        }
        if position.outcome().is_none() && position.turn() != self.position.turn() {
            return Err(Code::NotYourTurn.because("plies: it is the other side's turn there; add its reply"));
        }
        if self.puzzle.is_none() {
            worker = worker.rationed()?;
            refuse_if_in_play(&worker.archive, &position).await?;
        }
        let (answer, _memory) = worker.compute(Limits::default().memory, move |meter| work(&position, &meter)).await?;
        answer.map_err(refusal)
    }

    /// Notes how a try ended, and gives the rating after it. Nothing is noted for a visitor, or of a match.
    async fn record(&self, archive: &Archive, player: Option<Player>, ending: Ending) -> Result<Option<i32>, Refusal> {
        let (Some(puzzle), Some(player)) = (self.puzzle, player) else { return Ok(None) };
        let mut progress = Progress::of(&archive.store, player.id).await?;
        progress.record(&archive.store, player.id, puzzle, ending).await?;
        Ok(Some(progress.rating()))
    }
}

fn refusal(fault: CannotJudge) -> Refusal {
    match fault {
        CannotJudge::Illegal(fault) => fault.into(),
        CannotJudge::Uncovered(_) => Code::BadRules.because(fault),
        CannotJudge::Lost | CannotJudge::TooHard | _ => Code::WrongStage.because(fault),
    }
}

async fn overview(archive: Archive, Viewer(player): Viewer) -> Answer<Json<Overview>> {
    let progress = match player {
        Some(player) => Progress::of(&archive.store, player.id).await?,
        None => Progress::default(),
    };
    Ok(Json(archive.run(move |_| summarise(&progress)).await?))
}

fn summarise(progress: &Progress) -> Overview {
    let entry = |puzzle: &'static Puzzle| {
        Some(LessonEntry { id: &puzzle.id, title: &puzzle.lesson.as_ref()?.title, solved: progress.has_tried(puzzle) })
    };
    Overview {
        rating: progress.rating(),
        solved: progress.count(true),
        failed: progress.count(false),
        next: &progress.next(&mut rand::rng()).id,
        daily: &of_the_day(time::date()).id,
        lessons: puzzles::lessons().iter().filter_map(entry).collect(),
    }
}

async fn task(archive: Archive, Segment(id): Segment) -> Answer<Json<Task>> {
    let Subject { position, puzzle } = Subject::find(&archive, &id).await?;
    Ok(Json(Task {
        id,
        rules: *position.rules(),
        setup: position.setup().cloned(),
        moves: position.moves().to_vec(),
        side: position.turn().ok_or_else(|| Code::NotPlaying.because("the match is over at that ply"))?,
        rounds_left: position.rounds_left(),
        preset: puzzle.map(|puzzle| puzzle.preset.as_str()),
        answers: puzzle.map(|puzzle| puzzle.winning.len()),
        rating: puzzle.map(|puzzle| puzzle.rating),
        lesson: puzzle.and_then(|puzzle| puzzle.lesson.as_ref()),
    }))
}

async fn judge(
    worker: Worker,
    Viewer(player): Viewer,
    Segment(id): Segment,
    Body(Plies { plies }): Body<Plies>,
) -> Answer<Json<Judged>> {
    let archive = worker.archive.clone();
    let subject = Subject::find(&archive, &id).await?;
    let (&last, earlier) = plies.split_last().ok_or_else(|| Code::BadMessage.because("plies: give at least one"))?;
    let judgement =
        subject.examine(worker, earlier, move |position, meter| puzzles::judge(position, last, meter)).await?;
    let rating = match judgement.verdict {
        Verdict::Solved => subject.record(&archive, player, Ending::Solved).await?,
        Verdict::Wrong => subject.record(&archive, player, Ending::Failed).await?,
        Verdict::Right | _ => None,
    };
    Ok(Json(Judged { judgement, rating }))
}

async fn hint(
    worker: Worker,
    Viewer(player): Viewer,
    Segment(id): Segment,
    Body(Plies { plies }): Body<Plies>,
) -> Answer<Json<Hint>> {
    let archive = worker.archive.clone();
    let subject = Subject::find(&archive, &id).await?;
    let hint = subject.examine(worker, &plies, puzzles::hint).await?;
    subject.record(&archive, player, Ending::Hinted).await?;
    Ok(Json(hint))
}
