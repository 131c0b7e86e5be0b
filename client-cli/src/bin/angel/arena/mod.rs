//! `angel arena`: many games on all cores, with no server. Game `n` has the same seeds for every
//! pair, and no result depends on the number of cores or on an interruption.

mod entry;
mod grid;
mod schedule;
mod score;
mod sprt;
mod tally;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use angel_protocol::{BySide, Cell, Clock};
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::local::{self, Finished, Game, GameLog};
use crate::options::{self, ProgramFlags};
use crate::output::game_progress;
use crate::remote::Remote;
use crate::start::StartFlags;
use crate::{cleanup, text, typed};
use entry::Entry;
use grid::Change;
use schedule::{Row, Schedule};
use score::Played;
use tally::Tally;

/// After this many, failures are only counted.
const FAILURES_SHOWN: u64 = 10;
const DEFAULT_GAMES: u32 = 100;
const DEFAULT_SPRT_GAMES: u32 = 1000;

#[derive(clap::Args)]
pub(crate) struct Arena {
    /// A strategy from `angel bots`, or a command as for `angel bot --`. 'NAME: …' names it. Repeat it for a table
    /// of all pairs
    #[arg(long, required = true, value_name = "STRATEGY|COMMAND", value_parser = Entry::parse)]
    angel: Vec<Entry>,
    /// Likewise
    #[arg(long, required = true, value_name = "STRATEGY|COMMAND", value_parser = Entry::parse)]
    devil: Vec<Entry>,
    /// Games for each pair [default: 100, or at most 1000 with --sprt]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    games: Option<u32>,
    /// Compare two angels or two devils, and stop as soon as one is shown to be the stronger
    #[arg(long)]
    sprt: bool,
    /// The same seed gives the same games
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    start: StartFlags,
    /// Change a field of the rules, as in rounds=30. Several values, as in power=1,2 or escape=5..9, make a grid
    #[arg(long, value_name = "FIELD=VALUES", value_parser = Change::parse)]
    set: Vec<Change>,
    /// Begin each game with this many random plies, so that bots without chance play different games; or with these
    /// plies, such as "0,1 1,1". Give it twice for both
    #[arg(long, value_name = "PLIES|CELLS", value_parser = opening, allow_hyphen_values = true)]
    opening: Vec<Opening>,
    /// Time for each ply (1s), or in all plus an increment (1m+1s) [default: --timeout, and only for programs]
    #[arg(long, value_parser = options::clock, conflicts_with = "timeout")]
    clock: Option<Clock>,
    #[command(flatten)]
    programs: ProgramFlags,
    /// Keep each game's record in this file, as JSON Lines. The same command goes on with an interrupted run
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many games to play at once [default: one for each core]
    #[arg(long, short, value_name = "N", visible_alias = "threads", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print the table as JSON, a line for each set of rules
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
enum Opening {
    Random(u32),
    Given(Vec<Cell>),
}

fn opening(text: &str) -> Result<Opening, String> {
    match text.trim().parse() {
        Ok(plies) => Ok(Opening::Random(plies)),
        Err(_) => typed::cells(text).map(Opening::Given),
    }
}

/// What the workers share with whoever prints it, at the end or on a signal.
struct Results {
    tally: Mutex<Tally>,
    progress: ProgressBar,
    failures_seen: AtomicU64,
    seed: u64,
    json: bool,
}

impl Arena {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let schedule = self.schedule(remote).await?;
        let mut tally = Tally::new(&schedule);
        let (log, kept) = self.open_log(&schedule, &mut tally)?;
        let results = Arc::new(Results {
            tally: Mutex::new(tally),
            progress: game_progress(schedule.total()).with_position(kept.len() as u64),
            failures_seen: AtomicU64::new(0),
            seed: self.seed,
            json: self.json,
        });
        self.report_on_interrupt(results.clone());

        let to_play = (0..schedule.total()).filter(|number| !kept.contains(number));
        local::in_parallel(to_play, self.jobs, |number| {
            if results.tally().is_decided() {
                return Ok(ControlFlow::Break(()));
            }
            let finished = self.play(&schedule, number);
            if let Some(log) = &log {
                log.append(number, &finished)?;
            }
            results.add(&schedule, number, &finished);
            Ok(ControlFlow::Continue(()))
        })?;

        if let Some(log) = log {
            let games = results.tally().games();
            log.finish(games)?;
        }
        cleanup::on_interrupt(|| ());
        results.print();
        let failures = results.tally().failures();
        ensure!(failures == 0, "a player failed in {}, and so lost", text::count(failures, "game", "games"));
        Ok(())
    }

    async fn schedule(&self, remote: Remote) -> Result<Schedule> {
        let mut start = self.start.get(remote).await?;
        for opening in &self.opening {
            if let Opening::Given(plies) = opening {
                start.plies.extend(plies);
            }
        }
        let boards = schedule::boards(&start, &self.set)?;
        let entrants = entry::enter(BySide { angel: &self.angel, devil: &self.devil }, self.programs.startup())?;
        let games = self.games.unwrap_or(if self.sprt { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES });
        Schedule::new(boards, &entrants, games, self.sprt)
    }

    fn random_plies(&self) -> u32 {
        let plies = |opening: &Opening| if let Opening::Random(plies) = opening { *plies } else { 0 };
        self.opening.iter().map(plies).fold(0, u32::saturating_add)
    }

    /// Without `--clock`, it is the time that programs are held to, as far as a clock can be that short.
    fn clock(&self) -> Clock {
        let timeout_ms = self.programs.timeout.as_millis() as u64;
        self.clock.unwrap_or_else(|| Clock::per_move(timeout_ms.max(100)).expect("a time is at most 7 days"))
    }

    /// Opens `--out`, and counts the games that an interrupted run left there. Returns their numbers too.
    fn open_log(&self, schedule: &Schedule, tally: &mut Tally) -> Result<(Option<GameLog>, HashSet<u64>)> {
        let mut kept = HashSet::new();
        let Some(path) = &self.out else { return Ok((None, kept)) };
        let log = GameLog::open(path, &self.plan(schedule), |number, finished| {
            if number < schedule.total() {
                let (row, _) = schedule.locate(number);
                tally.add_earlier(number, row, Played::new(row, &finished));
                kept.insert(number);
            }
        })?;
        if !kept.is_empty() {
            let games = text::count(kept.len() as u64, "game", "games");
            note!("going on from the {games} in {}; delete it to start afresh", path.display());
        }
        Ok((Some(log), kept))
    }

    /// All that decides the games.
    fn plan(&self, schedule: &Schedule) -> Value {
        let fingerprints = |entries: &[Entry]| entries.iter().map(Entry::fingerprint).collect::<Vec<_>>();
        let starts = schedule.boards.iter().map(|board| &board.start);
        let starts: Vec<_> = starts.map(|start| json!([start.rules(), start.setup(), start.moves()])).collect();
        json!({
            "angels": fingerprints(&self.angel),
            "devils": fingerprints(&self.devil),
            "starts": starts,
            "games": schedule.total(),
            "sprt": self.sprt,
            "seed": self.seed,
            "random_plies": self.random_plies(),
            "clock": self.clock(),
            "times_strategies": self.clock.is_some(),
        })
    }

    fn report_on_interrupt(&self, results: Arc<Results>) {
        let advice = match &self.out {
            Some(path) if path.is_file() => format!("the same command goes on from the games in {}", path.display()),
            _ => "with --out FILE, the games are kept and a run can go on from them".into(),
        };
        cleanup::on_interrupt(move || {
            results.print();
            note!("interrupted: {advice}");
        });
    }

    fn play(&self, schedule: &Schedule, number: u64) -> Finished {
        let (row, place) = schedule.locate(number);
        let Row { board, entrants } = &schedule.rows[row];
        // Mixing the seed first keeps neighbouring seeds from sharing games.
        let mixed_seed: u64 = Pcg64Mcg::seed_from_u64(self.seed).random();
        let mut rng = Pcg64Mcg::seed_from_u64(mixed_seed ^ place);
        let mut start = schedule.boards[*board].start.clone();
        for at in angel_bots::random_plies(start.clone(), self.random_plies(), rng.random()) {
            start.play(at).expect("a random opening is legal");
        }
        let game = Game {
            id: Uuid::new_v4(),
            contenders: BySide::from_fn(|side| &entrants[side].contender),
            start: &start,
            clock: self.clock(),
            seeds: BySide::from_fn(|_| rng.random()),
            times_strategies: self.clock.is_some(),
            contest: None,
        };
        game.play()
    }
}

impl Results {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, schedule: &Schedule, number: u64, finished: &Finished) {
        let (row, _) = schedule.locate(number);
        let played = Played::new(row, finished);
        if let (Some(fault), Some(winner)) = (&finished.fault, played.winner)
            && self.failures_seen.fetch_add(1, Ordering::Relaxed) < FAILURES_SHOWN
        {
            let summary = &finished.record.summary;
            let loser = &schedule.rows[row].entrants[winner.other()].label;
            let place = format!("game {}, match {}, ply {}", number + 1, summary.id, summary.plies);
            self.progress.suspend(|| note!("{place}, {loser}: {fault}"));
        }
        self.tally().add(number, row, played);
        self.progress.inc(1);
    }

    fn print(&self) {
        self.progress.finish_and_clear();
        if self.json {
            self.tally().print_json(self.seed);
        } else {
            self.tally().print();
        }
    }
}
