//! `angel arena`: many games on all cores, with no server. Game `n` has the same seeds for every
//! pair, and results are taken in order, so neither depends on the number of cores.

mod contender;
mod score;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use angel_protocol::{BySide, Clock, Match, Outcome, Position, Setup, Side, Summary, Timestamp};
use anyhow::{Context, Result, ensure};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use uuid::Uuid;

use crate::options::{self, RulesFlags};
use crate::output::{Output, game_progress};
use crate::text;
use contender::Contender;
use score::{Score, Thinking};

/// After this many, a program's failures are only counted.
const FAILURES_SHOWN: u64 = 10;

#[derive(clap::Args)]
pub(crate) struct Arena {
    /// A strategy from `angel bots`, or a command as for `angel bot --`; repeat it for a table of all pairs
    #[arg(long, required = true, value_name = "STRATEGY|COMMAND", value_parser = Contender::parse)]
    angel: Vec<Contender>,
    /// Likewise
    #[arg(long, required = true, value_name = "STRATEGY|COMMAND", value_parser = Contender::parse)]
    devil: Vec<Contender>,
    /// Games for each pair
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// The same seed gives the same games
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rules: RulesFlags,
    /// Begin each game from this position, such as a3,0b4,0b4,1r5: the angel, each block, and the rounds left
    #[arg(long, value_name = "POSITION")]
    setup: Option<Setup>,
    /// Begin each game with this many random plies, so that bots without chance play different games
    #[arg(long, value_name = "PLIES", default_value_t = 0)]
    opening: u32,
    /// Write every game's record to this file, as JSON Lines
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many games to play at once [default: one for each core]
    #[arg(long, short, value_name = "N", visible_alias = "threads", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How long a program may take for a ply
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = options::duration)]
    timeout: Duration,
    /// Print the table as JSON
    #[arg(long)]
    json: bool,
}

/// What is kept of one game.
struct Played {
    outcome: Outcome,
    plies: u32,
    thinking: BySide<Thinking>,
    /// The side that resigned because it failed, and what it did.
    failure: Option<(Side, String)>,
    /// Its line for `--out`.
    record: Vec<u8>,
}

impl Arena {
    pub(crate) fn run(self) -> Result<()> {
        let rules = self.rules.get().unwrap_or_default();
        let start = Position::set_up(rules, self.setup.as_ref()).context("in the set-up")?;
        let pairs = self.pairs(&start)?;
        let mut output = None;
        if let Some(path) = &self.out {
            ensure!(path.as_os_str() != "-", "--out needs a file");
            output = Some(Output::create(Some(path))?);
        }
        let mut scores: Vec<_> = pairs.iter().map(|pair| Score::new(&pair.angel.label, &pair.devil.label)).collect();
        let games = u64::from(self.games);
        let total = games * pairs.len() as u64;
        let mut failures = 0;
        let began = Instant::now();
        let progress = game_progress(total);
        let play = |number: u64| self.play(&pairs[(number / games) as usize], &start, number % games);
        let take = |number: u64, played: Played| {
            scores[(number / games) as usize].add(&played);
            if let Some((_, why)) = &played.failure {
                failures += 1;
                if failures <= FAILURES_SHOWN {
                    progress.suspend(|| note!("game {}, {why}", number + 1));
                }
            }
            progress.inc(1);
            if let Some(output) = &mut output {
                output.write(&played.record)?;
            }
            Ok(())
        };
        in_order(total, self.jobs(), play, take)?;
        progress.finish_and_clear();
        if let Some(output) = output {
            output.finish()?;
        }
        if self.json {
            text::json(&score::to_json(&scores, &start, self.seed, began.elapsed()));
        } else {
            score::print(&scores, &start, began.elapsed());
        }
        ensure!(failures == 0, "a player failed in {}, and lost by resigning", text::count(failures, "game", "games"));
        Ok(())
    }

    /// Every angel with every devil, if all can play from there.
    fn pairs(&self, start: &Position) -> Result<Vec<BySide<&Contender>>> {
        let mut pairs = Vec::new();
        for angel in &self.angel {
            angel.check(Side::Angel, start)?;
            for devil in &self.devil {
                devil.check(Side::Devil, start)?;
                pairs.push(BySide { angel, devil });
            }
        }
        Ok(pairs)
    }

    fn jobs(&self) -> usize {
        match self.jobs {
            Some(jobs) => jobs.into(),
            None => std::thread::available_parallelism().map_or(1, NonZero::get),
        }
    }

    fn play(&self, pair: &BySide<&Contender>, start: &Position, number: u64) -> Played {
        let rules = *start.rules();
        // Mixing the seed first keeps neighbouring seeds from sharing games.
        let mixed_seed: u64 = Pcg64Mcg::seed_from_u64(self.seed).random();
        let mut rng = Pcg64Mcg::seed_from_u64(mixed_seed ^ number);
        let opening = angel_bots::random_plies(start.clone(), self.opening, rng.random());
        let mut engines = BySide::from_fn(|side| pair[side].start(&rules, rng.random()));

        let id = Uuid::new_v4();
        let created = Timestamp::from(SystemTime::now());
        let began = Instant::now();
        let mut summary = Summary::new(id, rules, Clock::default(), created).with_setup(start.setup().cloned());
        summary.players = BySide::from_fn(|side| Some(pair[side].player.clone()));
        let mut game = Match::new(summary, &opening).expect("a random opening is legal and leaves something to play");

        let mut thinking = BySide::<Thinking>::default();
        let mut failure = None;
        while let Some(side) = game.turn() {
            let ply = game.position().ply();
            let asked = Instant::now();
            let choice = engines[side].choose(id, game.position(), self.timeout);
            let answered = Instant::now();
            let spent = answered - asked;
            thinking[side].add(spent);
            let now = created.plus_ms((answered - began).as_millis() as u64);
            let play = |at| game.play(side, ply, at, spent.as_millis() as u64, now).map_err(|refusal| refusal.message);
            if let Err(why) = choice.and_then(play) {
                failure = Some((side, format!("match {id}, ply {ply}, {}: {why}", pair[side].label)));
                game.resign(side, now).expect("the game is under way");
            }
        }

        let mut record = Vec::new();
        if self.out.is_some() {
            serde_json::to_writer(&mut record, &game.record()).expect("a record is JSON");
            record.push(b'\n');
        }
        let outcome = game.summary().outcome.expect("a game with no side to move is over");
        Played { outcome, plies: game.position().ply(), thinking, failure, record }
    }
}

/// Works on the numbers below `total` with several threads, and takes the results in order.
fn in_order<T: Send>(
    total: u64,
    jobs: usize,
    work: impl Fn(u64) -> T + Sync,
    mut take: impl FnMut(u64, T) -> Result<()>,
) -> Result<()> {
    let next = &AtomicU64::new(0);
    let work = &work;
    std::thread::scope(|scope| {
        // Workers wait while it is full, and stop when it is gone.
        let (sender, results) = mpsc::sync_channel(4 * jobs);
        for sender in vec![sender; jobs] {
            scope.spawn(move || {
                loop {
                    let number = next.fetch_add(1, Ordering::Relaxed);
                    if number >= total || sender.send((number, work(number))).is_err() {
                        break;
                    }
                }
            });
        }
        let mut early = BTreeMap::new();
        let mut due = 0;
        for (number, result) in results {
            early.insert(number, result);
            while let Some(result) = early.remove(&due) {
                take(due, result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
