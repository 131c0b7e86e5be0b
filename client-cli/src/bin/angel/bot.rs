//! `angel bot`.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use angel_bots::{Bot, Meter, Strategy};
use angel_client::{Brain, Client, Game, Identity, Report, Runner};
use angel_protocol::request::Seat;
use angel_protocol::{Cell, Rules, Setup, Side};
use anyhow::{Result, bail, ensure};
use serde_json::json;

use crate::engine::{Engine, random_strategy};

use crate::options::{self, MatchFlags};
use crate::program::{self, Program};
use crate::remote::Remote;
use crate::text;

#[derive(clap::Args)]
#[command(
    after_help = "It seeks matches and accepts challenges until it is stopped, and waits for a server that is away."
)]
pub(crate) struct RunBot {
    /// A strategy from `angel bots`, or two: one for each side
    #[arg(value_name = "STRATEGY", num_args = 1..=2, value_parser = options::strategy, required_unless_present = "command")]
    strategies: Vec<&'static Bot>,
    /// A program that reads a line of JSON for each of its plies, and prints a cell
    #[arg(last = true, conflicts_with = "strategies")]
    command: Vec<OsString>,
    #[command(flatten)]
    match_flags: MatchFlags,
    /// Seek nothing: play only challenges and contests
    #[arg(long, conflicts_with_all = MatchFlags::FLAGS)]
    wait: bool,
    /// Stop after this many matches have been won or lost
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    games: Option<u32>,
    /// How many matches to play at once [default: it seeks 1, and takes challenges up to 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: Option<u16>,
    /// Wait this long before each ply, so that people can follow
    #[arg(long, value_name = "TIME", default_value = "0", value_parser = options::duration)]
    delay: Duration,
    /// How long a program may take for a ply, if its clock allows
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = options::duration)]
    timeout: Duration,
    /// Use this seed in every match [default: one from each match's id]
    #[arg(long)]
    seed: Option<u64>,
    /// Print each result as a line of JSON
    #[arg(long)]
    json: bool,
}

impl RunBot {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let runner = self.runner()?;
        let identity = match remote.identity() {
            Some(identity) => identity.bot(),
            None => Identity::strategy(&format!("{:.32}", self.default_name())),
        };
        let client = Client::start(remote.address()?, Some(identity));
        // The brains, on their threads, share it for as long as the process lives.
        let flags: &'static RunBot = Box::leak(Box::new(self));
        let mut failures = 0_u32;
        let report = |report: Report| {
            if let Report::Failed(..) = report {
                failures += 1;
            }
            flags.print(&report);
        };
        runner.run(client, || BotBrain { flags, engine: None }, report).await?;
        ensure!(failures == 0, "the bot failed in {}", text::count(failures, "match", "matches"));
        Ok(())
    }

    fn default_name(&self) -> String {
        if self.strategies.is_empty() {
            let words: Vec<_> = self.command.iter().map(Path::new).collect();
            return program::name(&words);
        }
        let names: Vec<_> = self.strategies.iter().map(|bot| bot.name()).collect();
        names.join(".")
    }

    /// Results go to standard output, and the rest to standard error.
    fn print(&self, report: &Report) {
        let Report::Ended(game) = report else { return note!("{report}") };
        if !self.json {
            return say!("{report}");
        }
        text::json(&json!({
            "match": game.id, "you": game.you, "players": game.players,
            "outcome": game.outcome, "plies": game.position.ply(),
        }));
    }

    fn side(&self) -> Result<Seat> {
        let asked = self.match_flags.side.unwrap_or_default();
        match (&self.strategies[..], asked.side()) {
            ([one, other], _) if one.side() == other.side() => bail!("both strategies play the {}", one.side()),
            ([only], Some(side)) if side != only.side() => bail!("{} plays only the {}", only.name(), only.side()),
            ([only], _) => Ok(only.side().into()),
            _ => Ok(asked),
        }
    }

    fn runner(&self) -> Result<Runner> {
        let wanted = &self.match_flags;
        let mut runner = Runner::default();
        runner.side = self.side()?;
        runner.rules = wanted.rules.suiting(self.strategies.iter().copied().chain(wanted.house()));
        if !self.wait {
            for bot in &self.strategies {
                bot.accepts(&runner.rules.unwrap_or_default())?;
            }
        }
        if let Some(program) = self.command.first().map(Path::new) {
            ensure!(
                program::exists(program),
                "there is no program called {}; its arguments follow it, with no quotes around the whole",
                program.display()
            );
        }
        runner.clock = wanted.clock;
        runner.opponent = wanted.opponent();
        runner.games = self.games;
        if let Some(matches) = self.concurrency {
            runner.wanted = matches.into();
            runner.capacity = matches.into();
        }
        if self.wait {
            runner.wanted = 0;
        }
        Ok(runner)
    }

    fn strategy(
        &self,
        side: Side,
        rules: &Rules,
        setup: Option<&Setup>,
        seed: u64,
    ) -> Result<Box<dyn Strategy>, String> {
        let bot = self.strategies.iter().find(|bot| bot.side() == side);
        let bot = bot.ok_or_else(|| format!("it has no strategy for the {side}"))?;
        bot.start_from(rules, setup, seed, Meter::default()).map_err(|declined| declined.to_string())
    }

    fn engine(&self, game: &Game, side: Side) -> Engine {
        let (high, low) = game.id.as_u64_pair();
        let seed = self.seed.unwrap_or(high ^ low);
        if !self.command.is_empty() {
            return Engine::Program(Program::new(self.command.clone(), seed));
        }
        let rules = game.position.rules();
        // A contest swaps the sides and sets the rules, and a match that is given is better played than forfeited.
        let strategy = self.strategy(side, rules, game.position.setup(), seed).unwrap_or_else(|why| {
            note!("match {}: {why}, so random-{side} plays this one", game.id);
            random_strategy(side, rules, seed)
        });
        Engine::Strategy(strategy)
    }
}

/// Plays one match as the flags say.
struct BotBrain {
    flags: &'static RunBot,
    /// It is started by the first ply, which tells the side.
    engine: Option<Engine>,
}

impl Brain for BotBrain {
    fn choose(&mut self, game: &Game) -> Result<Cell, String> {
        let side = game.position.rules().side_of(game.position.ply());
        let left = || Duration::from_millis(game.time_ms()[side]);
        // The delay is for show, and must not lose a match on time.
        std::thread::sleep(self.flags.delay.min(left() / 10));
        let engine = self.engine.get_or_insert_with(|| self.flags.engine(game, side));
        engine.choose(game.id, &game.position, self.flags.timeout.min(left()))
    }

    fn accepts(&self, side: Side, rules: &Rules) -> Result<(), String> {
        // A program cannot be asked, so it takes every challenge.
        if self.flags.command.is_empty() {
            self.flags.strategy(side, rules, None, 0)?;
        }
        Ok(())
    }

    fn accepts_setup(&self, side: Side, rules: &Rules, setup: &Setup) -> Result<(), String> {
        if !self.flags.command.is_empty() {
            return Err("its program may know only the empty board".into());
        }
        self.flags.strategy(side, rules, Some(setup), 0)?;
        Ok(())
    }
}
