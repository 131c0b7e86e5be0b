//! `angel tournament`: a round robin of submitted programs, drawn and scored as a server's contest is.
//!
//! A [`submission`] is a file or a folder, and the [`launcher`] runs it for one game of the [`schedule`], under
//! [`limits`]. The [`results`] are gathered from the games as they end, or from the records of an interrupted run.

mod launcher;
mod limits;
mod results;
mod schedule;
mod submission;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use angel_bots::Bot;
use angel_protocol::api::ContestInfo;
use angel_protocol::{BySide, Clock};
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::local::{self, GameLog};
use crate::options::{self, RulesFlags};
use crate::output::game_progress;
use crate::{cleanup, text};
use launcher::Launcher;
use limits::Limits;
pub(crate) use limits::Supervise;
use results::{Results, STANDINGS};
use schedule::{Entry, Place, Schedule};
use submission::{Interpreter, Submission};

const RECORDS: &str = "games.jsonl";

#[derive(clap::Args)]
#[command(after_help = "This is no sandbox: a program can do whatever you can. See --wrap.")]
pub(crate) struct Tournament {
    /// Programs that speak as for `angel bot --`: files, or folders that hold a run.*, bot.* or main.*
    #[arg(required = true, value_name = "FILE|FOLDER")]
    submissions: Vec<PathBuf>,
    /// The folder for the standings, the records and the error output. The same command resumes an interrupted run
    #[arg(long, short, value_name = "FOLDER", default_value = "tournament")]
    out: PathBuf,
    #[command(flatten)]
    rules: RulesFlags,
    /// Time for each ply (1s), or in all plus an increment (1m+1s)
    #[arg(long, default_value = "1s", value_parser = options::clock)]
    clock: Clock,
    /// Begin both matches of each pairing from this many random plies
    #[arg(long, value_name = "PLIES", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=100))]
    opening: u32,
    /// Decides the draw, the openings and the seeds that programs are given
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Enter two built-in strategies as one yardstick; may be repeated
    #[arg(long, num_args = 2, value_names = ["ANGEL", "DEVIL"], value_parser = options::strategy)]
    house: Vec<&'static Bot>,
    #[command(flatten)]
    limits: Limits,
    /// The most that a program may take to start, before any clock runs
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = options::duration)]
    startup: Duration,
    /// How to run the files with an extension, as in 'py=/opt/venv/bin/python -O'; may be repeated
    #[arg(long, value_name = "EXTENSION=COMMAND", value_parser = Interpreter::parse)]
    run: Vec<Interpreter>,
    /// Put this shell command before each program's, such as a sandbox. $SUBMISSION is the file or the folder
    #[arg(long, value_name = "COMMAND")]
    wrap: Option<String>,
    /// How many games to play at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print the result as JSON, as `angel contest show` does
    #[arg(long)]
    json: bool,
}

impl Tournament {
    pub(crate) fn run(self) -> Result<()> {
        let mut schedule = self.schedule()?;
        let folder = self.out.display();
        ensure!(
            !self.out.join(STANDINGS).exists(),
            "{folder} holds a finished tournament; remove it, or give another --out"
        );
        schedule.launcher.prepare()?;
        let mut results = Results::new(&schedule.contest);
        let log = GameLog::open(&self.out.join(RECORDS), &self.plan(&schedule.entries), |number, finished| {
            if let Some(fixture) = finished.record.summary.contest {
                schedule.contest.info.id = fixture.id;
            }
            if let Err(fault) = results.add(number, &finished) {
                note!("a game that was kept is played again, since {fault}");
            }
        })?;

        let total = schedule.games().count() as u64;
        let to_play: Vec<u64> = schedule.games().filter(|&number| !results.has(number)).collect();
        let kept = total - to_play.len() as u64;
        if kept > 0 {
            note!("going on after {kept} of {total} games");
        }
        let progress = game_progress(total).with_position(kept);
        let bar = progress.clone();
        cleanup::on_interrupt(move || {
            bar.finish_and_clear();
            note!("interrupted after {} of {total} games; the same command goes on from there", bar.position());
        });
        let results = Mutex::new(results);
        local::in_parallel(to_play.into_iter(), self.jobs, |number| {
            let finished = schedule.play(Place::of(number))?;
            log.append(number, &finished)?;
            results.lock().unwrap_or_else(PoisonError::into_inner).add(number, &finished)?;
            progress.inc(1);
            Ok(ControlFlow::Continue(()))
        })?;
        progress.finish_and_clear();

        let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        let standings = results.score(schedule.contest);
        standings.write(&self.out, &schedule.entries)?;
        log.finish(u64::MAX)?;
        if self.json {
            text::json(&standings.contest)
        } else {
            standings.print()
        }
        note!("{folder} has the standings, the pairings, the records in {RECORDS}, and each program's error output");
        Ok(())
    }

    fn schedule(&self) -> Result<Schedule> {
        let title = self.out.file_name().unwrap_or_default().to_string_lossy();
        let mut info = ContestInfo::new(Uuid::new_v4(), title.into(), SystemTime::now().into());
        info.rules = self.rules.get().unwrap_or_default();
        info.clock = self.clock;
        info.opening = self.opening;
        info.seed = Some(self.seed);

        let submissions = Submission::gather(&self.submissions, &self.out, &self.run)?;
        let mut entries: Vec<Entry> = submissions.into_iter().map(Entry::Submitted).collect();
        for pair in self.house.chunks(2) {
            entries.push(Entry::yardstick(BySide { angel: pair[0], devil: pair[1] }, info.rules)?);
        }
        ensure!(entries.len() >= 2, "a tournament needs two entries; to enter all in a folder, give FOLDER/*");
        let launcher = Launcher::new(self.limits, self.wrap.clone(), self.startup, self.out.join("errors"))?;
        Ok(Schedule::draw(info, entries, launcher))
    }

    /// What must stay the same for a run to be resumed.
    fn plan(&self, entries: &[Entry]) -> Value {
        let describe = |entry: &Entry| match entry {
            Entry::Submitted(submission) => json!([submission.name, submission.fingerprint()]),
            Entry::Yardstick(bots) => json!([bots.angel.name(), bots.devil.name()]),
        };
        json!({
            "tournament": entries.iter().map(describe).collect::<Vec<_>>(),
            "rules": self.rules.get().unwrap_or_default(),
            "clock": self.clock,
            "opening": self.opening,
            "seed": self.seed,
            "limits": self.limits.flags(),
        })
    }
}
