//! `angel solve`. The search runs here, wherever the position came from.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use angel_bots::Meter;
use angel_bots::solver::{self, Question, Solution};
use angel_protocol::{Cell, Position, Rules, Setup};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::output::{self, Output};
use crate::remote::Remote;
use crate::start::StartFlags;
use crate::{solution, text, typed};

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const PROGRESS_PACE: Duration = Duration::from_millis(200);

/// To clap, a `Vec` would mean a flag that is given many times.
type Cells = Vec<Cell>;

#[derive(clap::Args)]
pub(crate) struct Solve {
    #[command(flatten)]
    start: StartFlags,
    /// Solve the position after these plies, such as "0,1 1,1"
    #[arg(long, value_name = "CELLS", value_parser = typed::cells, allow_hyphen_values = true, conflicts_with = "from")]
    opening: Option<Cells>,
    /// Also say who wins after each move
    #[arg(long)]
    moves: bool,
    /// Also find the least rounds in which she escapes, whatever the rules allow her
    #[arg(long)]
    least_rounds: bool,
    /// Write a certificate for `angel verify` here; - prints it in place of the answer
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// Stop after this long, and say what is known [default: 60, or no limit with --work]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    seconds: Option<Duration>,
    /// Stop after this many units of work; on one thread the answer is then the same on every machine
    #[arg(long, value_name = "UNITS")]
    work: Option<u64>,
    /// Search on this many threads [default: every core, or 1 with --work]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most memory for the search, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

/// A solution, with the position that it is for.
#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    solution: &'a Solution,
    rules: &'a Rules,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<&'a Setup>,
    plies: &'a [Cell],
}

impl Solve {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let prints_proof = self.proof.as_deref() == Some(Path::new("-"));
        ensure!(
            !(prints_proof && self.json),
            "--json and --proof - cannot share the output; name a file for the proof"
        );
        let mut start = self.start.get(remote).await?;
        start.plies.extend(self.opening.iter().flatten());
        let position = start.position()?;
        // A path that cannot be written should be known before the search, and not after it.
        let proof = self.proof.as_deref().map(|path| Output::create(Some(path))).transpose()?;

        let began = Instant::now();
        let solution = search(position.clone(), self.question(), self.time_limit()).await?;
        let time = began.elapsed();
        // The proof goes first, since a reader that closes the pipe ends the command.
        let written = proof.map(|output| write_proof(&solution, output));
        if self.json {
            let (rules, setup) = (position.rules(), position.setup());
            text::json(&Answer { solution: &solution, rules, setup, plies: position.moves() });
        } else if !prints_proof {
            solution::print(&position, &solution, time);
        }
        written.unwrap_or(Ok(()))
    }

    fn question(&self) -> Question {
        let mut question = Question::default();
        question.moves = self.moves;
        question.least_rounds = self.least_rounds;
        question.proof = self.proof.is_some();
        question.limits.work = self.work.unwrap_or(u64::MAX);
        question.limits.memory = (self.memory as usize).saturating_mul(1 << 20);
        question.limits.threads = match self.threads {
            Some(threads) => threads.into(),
            None if self.work.is_some() => 1,
            None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        };
        question
    }

    fn time_limit(&self) -> Duration {
        let default = if self.work.is_some() { Duration::MAX } else { DEFAULT_TIME };
        self.seconds.unwrap_or(default)
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let bad = || format!("{text:?} is not a number of seconds, such as 30 or 0.5");
    let number = text.trim().trim_end_matches('s').parse().map_err(|_| bad())?;
    Duration::try_from_secs_f64(number).map_err(|_| bad())
}

/// Solves on another thread, while this one shows the progress and watches the time.
async fn search(position: Position, question: Question, time_limit: Duration) -> Result<Solution> {
    let meter = Meter::default();
    let mut searching = tokio::task::spawn_blocking({
        let meter = meter.clone();
        move || solver::solve(&position, &question, &meter)
    });
    let progress = output::work_progress();
    let mut time_up = std::pin::pin!(tokio::time::sleep(time_limit));
    loop {
        tokio::select! {
            solution = &mut searching => return solution.context("the search failed"),
            () = &mut time_up, if !meter.is_called_off() => meter.call_off(),
            () = tokio::time::sleep(PROGRESS_PACE) => progress.set_position(meter.work()),
        }
    }
}

fn write_proof(solution: &Solution, mut output: Output) -> Result<()> {
    let Some(certificate) = &solution.certificate else {
        bail!("no proof was written: {}", solution::why_no_proof(solution));
    };
    output.write(&serde_json::to_vec(certificate)?)?;
    output.write(b"\n")?;
    output.finish()
}
