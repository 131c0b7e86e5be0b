//! `angel contest`.

use std::path::PathBuf;
use std::time::Duration;

use angel_bots::Bot;
use angel_client::{Client, Http, Identity, Link, Method};
use angel_protocol::Clock;
use angel_protocol::api::{
    self, ContestAction, ContestFormat, ContestStage, Contests, Entrant, NewContest, NewVersion, Ruling, ServerInfo,
};
use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::options::{self, RulesFlags};
use crate::output::Output;
use crate::remote::Remote;
use crate::{host, ladder, roster, text};

const POLL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "The host's commands read the host's token from ANGEL_HOST_TOKEN.")]
pub(crate) struct Contest {
    #[command(subcommand)]
    command: Command,
    /// Print the server's answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the contests, unfinished ones first
    List,
    /// Show a contest's standings
    Show {
        #[command(flatten)]
        of: OfContest,
        /// First wait for it to end
        #[arg(long)]
        wait: bool,
        /// In a ladder, the entrants' earlier versions too
        #[arg(long)]
        all_versions: bool,
    },
    /// Enter as --name or --token; the matches then reach that player like any other
    Enter(Enter),
    /// Leave a contest; after the start this is final, except in a ladder
    Withdraw {
        #[command(flatten)]
        of: OfContest,
        /// As the host, take this entrant out, by its name in the standings
        #[arg(long, value_name = "NAME")]
        player: Option<String>,
    },
    /// In a ladder, say that a new program plays for --name or --token; it is rated afresh
    Version {
        #[command(flatten)]
        of: OfContest,
        /// What to call it
        label: String,
    },
    /// Download the standings as CSV; the host's have the roster's columns too
    Export {
        #[command(flatten)]
        of: OfContest,
        /// A row for each pairing instead
        #[arg(long)]
        pairings: bool,
        /// As the host, leave out the roster's columns
        #[arg(long)]
        public: bool,
        /// Write to this file [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// As the host, create a contest and print its link
    Create(Create),
    /// As the host, make the draw and begin the matches
    Start(OfContest),
    /// As the host, pause its matches and start no others
    Pause(OfContest),
    /// As the host, let a paused contest go on
    Resume(OfContest),
    /// As the host, abort its matches and make the standings final
    End(OfContest),
    /// As the host, correct the result of a pairing, also after the end
    Correct(Correct),
    /// As the host, take all the results of one version out of a ladder's ratings, for good
    Strike {
        #[command(flatten)]
        of: OfContest,
        /// The entrant, by its name in the standings
        #[arg(long, value_name = "NAME")]
        player: String,
        /// The version's number in `show --all-versions`
        #[arg(long, value_name = "N")]
        version: u32,
    },
}

#[derive(clap::Args)]
struct Correct {
    #[command(flatten)]
    of: OfContest,
    /// One of the pairing's entrants, by its name in the standings
    one: String,
    /// The other
    other: String,
    #[command(flatten)]
    result: RightResult,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct RightResult {
    /// The one of the two who gets the point
    #[arg(long, value_name = "NAME")]
    winner: Option<String>,
    /// Each gets half a point
    #[arg(long)]
    draw: bool,
    /// Neither scores
    #[arg(long)]
    neither: bool,
    /// Go back to the result that was played
    #[arg(long)]
    as_played: bool,
}

#[derive(clap::Args)]
struct OfContest {
    /// The contest's id or link
    #[arg(value_name = "CONTEST")]
    link: Link,
}

#[derive(clap::Args)]
struct Enter {
    #[command(flatten)]
    of: OfContest,
    /// If --name is new to the server, say that it is a program's
    #[arg(long, conflicts_with_all = ["player", "house", "roster"])]
    bot: bool,
    /// As the host, enter this player, by name or id; may be repeated
    #[arg(long, value_name = "NAME")]
    player: Vec<String>,
    /// As the host, enter everyone on the roster
    #[arg(long)]
    roster: bool,
    /// As the host, enter two house bots as one yardstick
    #[arg(long, num_args = 2, value_names = ["ANGEL", "DEVIL"], value_parser = options::strategy)]
    house: Vec<&'static Bot>,
}

#[derive(clap::Args)]
struct Create {
    /// What it is called
    title: String,
    #[command(flatten)]
    rules: RulesFlags,
    /// Time for each ply (30s), or in all plus an increment (5m+2s) [default: 5m]
    #[arg(long, value_parser = options::clock)]
    clock: Option<Clock>,
    /// Let only those on the roster enter themselves
    #[arg(long)]
    roster: bool,
    /// Pair by the Swiss system, and not everyone with everyone
    #[arg(long)]
    swiss: bool,
    /// Pair and rate whoever is online, from now until the host ends it
    #[arg(long, conflicts_with = "swiss")]
    ladder: bool,
    /// How long an entrant of a ladder rests after each pairing [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = options::duration, requires = "ladder")]
    rest: Option<Duration>,
    /// How many Swiss rounds [default: just enough to leave one entrant unbeaten]
    #[arg(long, value_name = "N", requires = "swiss")]
    rounds: Option<u32>,
    /// Begin both matches of each pairing from this many plies, drawn to leave both sides a chance
    /// [default: none, and in a ladder 2 to 8]
    #[arg(long, value_name = "PLIES")]
    opening: Option<u32>,
    /// How long to wait for a player's first ply before it forfeits [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    wait: Option<Duration>,
    /// Decides the draw, the openings and the house bots' chance [default: at random]
    #[arg(long)]
    seed: Option<u64>,
}

impl Contest {
    pub(crate) async fn run(self, mut remote: Remote) -> Result<()> {
        let all_versions = matches!(self.command, Command::Show { all_versions: true, .. } | Command::Strike { .. });
        let contest = match self.command {
            Command::List => return list(&remote, self.json).await,
            Command::Export { of, pairings, public, output } => {
                return export(&mut remote, of, pairings, public, output).await;
            }
            Command::Create(create) => return create.run(&remote, self.json).await,
            Command::Show { of, wait, .. } => {
                let http = Http::new(remote.follow(&of.link)?)?;
                if wait { of.read_when_ended(&http).await? } else { of.read(&http).await? }
            }
            Command::Enter(enter) => enter.run(&mut remote).await?,
            Command::Withdraw { of, player: None } => of.as_player(&mut remote, Method::DELETE, "entry", &()).await?,
            Command::Withdraw { of, player: Some(name) } => {
                let contest = of.read(&host::http(&remote)?).await?;
                let entrant = entrant_called(&contest, &name)?;
                of.as_host(&remote, ContestAction::Withdraw { entrant }).await?
            }
            Command::Version { of, label } => {
                let mut version = NewVersion::default();
                version.label = label;
                of.as_player(&mut remote, Method::PUT, "version", &version).await?
            }
            Command::Strike { of, player, version } => {
                let entrant = entrant_called(&of.read(&host::http(&remote)?).await?, &player)?;
                of.as_host(&remote, ContestAction::Strike { entrant, version }).await?
            }
            Command::Start(of) => of.as_host(&remote, ContestAction::Start).await?,
            Command::Pause(of) => of.as_host(&remote, ContestAction::Pause).await?,
            Command::Resume(of) => of.as_host(&remote, ContestAction::Resume).await?,
            Command::End(of) => of.as_host(&remote, ContestAction::End).await?,
            Command::Correct(correct) => correct.run(&remote).await?,
        };
        if self.json {
            text::json(&contest)
        } else {
            print_standings(&contest, all_versions)
        }
        Ok(())
    }
}

/// The number of the entrant with this name, or this player's id.
fn entrant_called(contest: &api::Contest, name: &str) -> Result<u32> {
    let wanted = name.trim().to_lowercase();
    let is_meant = |it: &&Entrant| it.name.to_lowercase() == wanted || it.players.angel.id.to_string() == wanted;
    let entrant = contest.entrants.iter().find(is_meant);
    Ok(entrant.with_context(|| format!("the contest has no entrant called {name:?}"))?.number)
}

impl OfContest {
    async fn read(&self, http: &Http) -> Result<api::Contest, angel_client::Error> {
        http.get(&["contests", &self.link.id.to_string()], &[]).await
    }

    async fn read_when_ended(&self, http: &Http) -> Result<api::Contest> {
        let mut seen = false;
        loop {
            match self.read(http).await {
                Ok(contest) if contest.info.stage != ContestStage::Ended => seen = true,
                // A contest goes on after a restart, and so does the wait.
                Err(angel_client::Error::Unreachable { .. }) if seen => {}
                answer => return Ok(answer?),
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn as_host(&self, remote: &Remote, action: ContestAction) -> Result<api::Contest> {
        let http = host::http(remote)?;
        Ok(http.call(Method::POST, &["host", "contests", &self.link.id.to_string()], &action).await?)
    }

    async fn as_player(
        &self,
        remote: &mut Remote,
        method: Method,
        route: &str,
        body: &impl Serialize,
    ) -> Result<api::Contest> {
        let address = remote.follow(&self.link)?;
        remote.warn_of_unused_token();
        let token = remote.identity().unwrap_or_else(Identity::guest).token(&address)?;
        let token = token.context("no token is kept here for that player; give its --name or --token")?;
        let http = Http::new(address)?.with_token(Some(token));
        Ok(http.call(method, &["contests", &self.link.id.to_string(), route], body).await?)
    }
}

impl Enter {
    async fn run(self, remote: &mut Remote) -> Result<api::Contest> {
        let mut actions = Vec::new();
        if self.roster {
            let ids = roster::eligible(&host::http(remote)?).await?;
            actions.extend(ids.into_iter().map(|player| ContestAction::Enter { player }));
        }
        for player in &self.player {
            actions.push(ContestAction::Enter { player: player.clone() });
        }
        for pair in self.house.chunks(2) {
            actions.push(ContestAction::Yardstick { angel: pair[0].name().into(), devil: pair[1].name().into() });
        }
        let Some(last) = actions.pop() else { return self.enter_oneself(remote).await };
        for action in actions {
            self.of.as_host(remote, action).await?;
        }
        self.of.as_host(remote, last).await
    }

    async fn enter_oneself(&self, remote: &mut Remote) -> Result<api::Contest> {
        let address = remote.follow(&self.of.link)?;
        // A guest would do, but a bot's author who forgot the name would then enter a player who never comes.
        let Some(mut identity) = remote.identity() else {
            remote.warn_of_unused_token();
            bail!("say who enters, with --name or --token");
        };
        if self.bot {
            identity = identity.bot();
        }
        // A wrong id is found before a name is spent on it.
        self.of.read(&Http::new(address.clone())?).await?;
        let is_new = identity.token(&address)?.is_none();
        let client = Client::connect(address, Some(identity)).await?;
        let contest = self.of.as_player(remote, Method::PUT, "entry", &()).await?;
        if let Some(player) = client.player() {
            let how = match (player.bot, is_new) {
                (true, true) => "It is a new player: run `angel bot` with the same --name, or nobody will play for it.",
                (true, false) => "Keep the bot running.",
                (false, _) => "`angel play --wait`, with the same --name, plays its next match.",
            };
            note!("{} has entered. {how}", player.name);
        }
        Ok(contest)
    }
}

impl Correct {
    async fn run(self, remote: &Remote) -> Result<api::Contest> {
        let Correct { of, one, other, result } = self;
        let contest = of.read(&host::http(remote)?).await?;
        let (a, b) = (entrant_called(&contest, &one)?, entrant_called(&contest, &other)?);
        let pairing = contest.pairings.iter().find(|it| [(a, Some(b)), (b, Some(a))].contains(&(it.first, it.second)));
        let pairing = pairing.with_context(|| format!("{one:?} and {other:?} have not been paired"))?;
        let ruling = match result.winner {
            Some(name) => match entrant_called(&contest, &name)? {
                winner if winner == pairing.first => Some(Ruling::First),
                winner if Some(winner) == pairing.second => Some(Ruling::Second),
                _ => bail!("the winner is {one:?} or {other:?}, not {name:?}"),
            },
            None if result.draw => Some(Ruling::Draw),
            None if result.neither => Some(Ruling::Neither),
            None => None,
        };
        of.as_host(remote, ContestAction::Correct { round: pairing.round, pairing: pairing.number, ruling }).await
    }
}

impl Create {
    async fn run(self, remote: &Remote, json: bool) -> Result<()> {
        let mut new = NewContest::default();
        new.name = self.title;
        new.rules = self.rules.get();
        new.clock = self.clock;
        if self.swiss {
            new.format = ContestFormat::Swiss;
        } else if self.ladder {
            new.format = ContestFormat::Ladder;
        }
        new.rounds = self.rounds;
        new.roster_only = self.roster;
        new.opening = self.opening.unwrap_or_default();
        new.rest_ms = self.rest.map(|rest| rest.as_millis() as u32);
        new.seed = self.seed;
        new.wait_ms = self.wait.map(|wait| wait.as_millis() as u32);
        let http = host::http(remote)?;
        let server: ServerInfo = http.get(&["server"], &[]).await?;
        let contest: api::Contest = http.call(Method::POST, &["host", "contests"], &new).await?;
        if json {
            text::json(&contest);
        } else {
            let home = remote.address()?.published_as(server.public_url.as_deref());
            say!("{}", home.page(&format!("c/{}", contest.info.id)));
        }
        Ok(())
    }
}

async fn list(remote: &Remote, json: bool) -> Result<()> {
    let list: Contests = Http::new(remote.address()?)?.get(&["contests"], &[]).await?;
    let row = |info: &api::ContestInfo| {
        let game = info.preset.clone().unwrap_or("custom".into());
        [
            info.id.to_string(),
            info.stage.to_string(),
            describe_format(info),
            game,
            info.entered.to_string(),
            info.name.clone(),
        ]
    };
    if json {
        text::json(&list);
    } else if list.contests.is_empty() {
        note!("there are no contests");
    } else {
        text::table(["CONTEST", "STAGE", "FORMAT", "GAME", "ENTRANTS", "NAME"], list.contests.iter().map(row));
    }
    Ok(())
}

async fn export(remote: &mut Remote, of: OfContest, pairings: bool, public: bool, path: Option<PathBuf>) -> Result<()> {
    let file = if pairings { "pairings.csv" } else { "standings.csv" };
    let hosts = match host::http(remote) {
        Ok(http) if !pairings && !public => roster::standings(&http, &of.link).await?,
        _ => None,
    };
    let mut download = match hosts {
        Some(download) => download,
        None => {
            Http::new(remote.follow(&of.link)?)?.download(&["contests", &of.link.id.to_string(), file], &[]).await?
        }
    };
    let mut output = Output::create(path.as_deref())?;
    while let Some(chunk) = download.chunk().await? {
        output.write(&chunk)?;
    }
    output.finish()
}

fn describe_format(info: &api::ContestInfo) -> String {
    let name = match info.format {
        ContestFormat::RoundRobin => "round robin",
        ContestFormat::Swiss => "Swiss",
        ContestFormat::Ladder => "ladder",
        ContestFormat::Unknown | _ => "a newer format",
    };
    match info.rounds {
        Some(rounds) => format!("{name}, {}", text::count(rounds, "round", "rounds")),
        None => name.into(),
    }
}

pub(crate) fn print_standings(contest: &api::Contest, all_versions: bool) {
    let api::Contest { info, entrants, pairings, notice, .. } = contest;
    say!("{} ({}; {})", info.name, describe_format(info), text::rules(&info.rules));
    if let Some(notice) = notice {
        say!("{notice}");
    }
    if info.format == ContestFormat::Ladder {
        return ladder::print_standings(contest, all_versions);
    }
    if info.stage == ContestStage::Open {
        say!("open, with {}", text::count(info.entered, "entrant", "entrants"));
        for entrant in entrants {
            say!("  {}", entrant.name);
        }
        return;
    }
    let without_byes: Vec<_> = pairings.iter().filter(|pairing| pairing.second.is_some()).collect();
    let decided = without_byes.iter().filter(|pairing| pairing.verdict.is_some()).count();
    say!("{}, with {decided} of {} pairings decided", info.stage, without_byes.len());
    let row = |Entrant { name, withdrawn_at, standing, .. }: &Entrant| {
        [
            standing.rank.to_string(),
            format!("{name}{}", if withdrawn_at.is_some() { " (withdrawn)" } else { "" }),
            standing.points.to_string(),
            standing.tiebreak.to_string(),
            standing.legs_won.to_string(),
            format!("{}-{}-{}", standing.won, standing.drawn, standing.lost),
        ]
    };
    text::table(["RANK", "ENTRANT", "POINTS", "TIEBREAK", "LEGS", "W-D-L"], entrants.iter().map(row));
}
