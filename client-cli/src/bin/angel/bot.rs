//! `angel bot`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use angel_bots::{Bot, Meter, Strategy};
use angel_client::{Address, Brain, Client, Game, Identity, Report, Runner};
use angel_protocol::request::Seat;
use angel_protocol::{Cell, Failure, Rules, Setup, Side};
use anyhow::{Result, bail, ensure};
use serde_json::json;

use crate::options::{self, MatchFlags, ProgramFlags, random_strategy};
use crate::program::{Lease, Program, Turn, command};
use crate::remote::Remote;
use crate::text;

/// After this many in a row, the bot stops.
const MAX_FAILURES: u32 = 3;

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
    #[command(flatten)]
    programs: ProgramFlags,
    /// Decline challenges under other rules than this preset or JSON; repeat it for several
    #[arg(long, value_name = "RULES")]
    accept: Vec<Rules>,
    /// Decline challenges whose clock starts with less time than this
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    min_clock: Option<Duration>,
    /// Decline challenges whose clock starts with more time than this, or adds more
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    max_clock: Option<Duration>,
    /// Decline all challenges
    #[arg(long, conflicts_with_all = ["accept", "min_clock", "max_clock"])]
    no_challenges: bool,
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
        let address = remote.address()?;
        // A program that cannot start is found out before it has a name or a match.
        let program = self.start_program()?;
        let identity = match remote.identity() {
            Some(identity) => identity.bot(),
            None => self.default_identity(&address)?,
        };
        let _lock = identity.lock(&address)?;
        let client = Client::start(address, Some(identity));
        // The brains, on their threads, share it for as long as the process lives.
        let flags: &'static RunBot = Box::leak(Box::new(self));
        let mut failures = 0_u32;
        let report = |report: Report| {
            if let Report::Failed(..) = report {
                failures += 1;
            }
            flags.print(&report);
        };
        if let Some(program) = program {
            let new_brain = || ProgramBrain { flags, program: program.clone(), lease: None, failure: None };
            let result = runner.run(client, new_brain, report).await;
            program.close();
            result?;
        } else {
            runner.run(client, || StrategyBrain { flags, strategy: None }, report).await?;
        }
        ensure!(failures == 0, "the bot failed in {}", text::count(failures, "match", "matches"));
        Ok(())
    }

    /// The program, if there is one, with a copy that is ready for the first match.
    fn start_program(&self) -> Result<Option<Arc<Program>>> {
        let Some(first_word) = self.command.first().map(Path::new) else { return Ok(None) };
        ensure!(
            command::exists(first_word),
            "there is no program called {}; its arguments follow it, with no quotes around the whole",
            first_word.display()
        );
        let words = self.command.clone();
        let program = Program::new(move || Ok(command::from_words(&words)), self.programs.startup());
        program.start()?;
        Ok(Some(program))
    }

    /// A player of its own for each strategy, and for each program: the first `bot.py` is `bot`, and one in another
    /// folder is named after that too.
    fn default_identity(&self, address: &Address) -> Result<Identity> {
        if !self.strategies.is_empty() {
            let names: Vec<_> = self.strategies.iter().map(|bot| bot.name()).collect();
            return Ok(Identity::strategy(&format!("{:.32}", names.join("."))));
        }
        let words: Vec<_> = self.command.iter().map(Path::new).collect();
        let owner = match command::own_file(&words) {
            Some(file) => file.display().to_string(),
            None => format!("{words:?} in {}", std::env::current_dir()?.display()),
        };
        let short_name = command::name(&words);
        let longer_name = command::longer_name(&words).unwrap_or(short_name.clone());
        for name in [short_name].into_iter().chain(command::numbered(longer_name)) {
            let identity = Identity::strategy(&name);
            if identity.claim(address, &owner)? {
                return Ok(identity);
            }
        }
        unreachable!("the numbers have no end")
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
        runner.clock = wanted.clock;
        runner.opponent = wanted.opponent();
        runner.games = self.games;
        runner.max_failures = Some(MAX_FAILURES);
        if self.no_challenges || !self.accept.is_empty() {
            runner.accepted_rules = Some(self.accept.clone());
        }
        runner.accepted_clocks = self.min_clock.unwrap_or_default()..=self.max_clock.unwrap_or(Duration::MAX);
        ensure!(!runner.accepted_clocks.is_empty(), "--min-clock is more than --max-clock");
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

    fn seed(&self, game: &Game) -> u64 {
        let (high, low) = game.id.as_u64_pair();
        self.seed.unwrap_or(high ^ low)
    }

    /// The delay is for show, and must not lose a match on time.
    fn delay(&self, game: &Game) {
        std::thread::sleep(self.delay.min(time_left(game) / 10));
    }
}

fn side_to_move(game: &Game) -> Side {
    game.position.rules().side_of(game.position.ply())
}

fn time_left(game: &Game) -> Duration {
    Duration::from_millis(game.time_ms()[side_to_move(game)])
}

/// Plays one match with a built-in strategy.
struct StrategyBrain {
    flags: &'static RunBot,
    /// It is started by the first ply, which tells the side.
    strategy: Option<Box<dyn Strategy>>,
}

impl Brain for StrategyBrain {
    fn choose(&mut self, game: &Game) -> Result<Cell, String> {
        let flags = self.flags;
        flags.delay(game);
        let strategy = self.strategy.get_or_insert_with(|| {
            let (side, rules, seed) = (side_to_move(game), game.position.rules(), flags.seed(game));
            // A contest swaps the sides and sets the rules, and a match that is given is better played than forfeited.
            flags.strategy(side, rules, game.position.setup(), seed).unwrap_or_else(|why| {
                note!("match {}: {why}, so random-{side} plays this one", game.id);
                random_strategy(side, rules, seed)
            })
        });
        Ok(strategy.choose(&game.position))
    }

    fn accepts(&self, side: Side, rules: &Rules) -> Result<(), String> {
        self.flags.strategy(side, rules, None, 0).map(drop)
    }

    fn accepts_setup(&self, side: Side, rules: &Rules, setup: &Setup) -> Result<(), String> {
        self.flags.strategy(side, rules, Some(setup), 0).map(drop)
    }
}

/// Plays one match with a copy of the program.
struct ProgramBrain {
    flags: &'static RunBot,
    program: Arc<Program>,
    lease: Option<Lease>,
    failure: Option<Failure>,
}

impl Brain for ProgramBrain {
    fn prepare(&mut self) -> Result<(), String> {
        self.lease = Some(self.program.start().map_err(|fault| fault.message)?);
        Ok(())
    }

    fn choose(&mut self, game: &Game) -> Result<Cell, String> {
        self.flags.delay(game);
        let patience = self.flags.programs.timeout.min(time_left(game));
        let turn = Turn { id: game.id, position: &game.position, seed: self.flags.seed(game), patience };
        let lease = self.lease.as_mut().expect("a brain is prepared before it plays");
        lease.choose(turn).map_err(|fault| {
            self.failure = Some(fault.failure);
            fault.message
        })
    }

    fn failure(&self) -> Option<Failure> {
        self.failure
    }

    fn finish(&mut self, game: &Game) {
        if let (Some(lease), Some(side), Some(outcome)) = (&mut self.lease, game.you, game.outcome) {
            lease.finish(game.id, side, &game.position, outcome);
        }
    }

    /// A copy's first line has all the plies.
    fn is_replaceable(&self) -> bool {
        true
    }

    fn accepts_setup(&self, _side: Side, _rules: &Rules, _setup: &Setup) -> Result<(), String> {
        Err("its program may know only the empty board".into())
    }
}
