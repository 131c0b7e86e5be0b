//! `angel host`. The token comes only from the environment, since other users can read a command line.

use std::time::Duration;

use angel_client::{Http, Link, Method};
use angel_protocol::api::{Account, Deleted, NodeInfo, Overview, PlayerAction, Pruned};
use angel_protocol::{Action, Side, Summary};
use anyhow::{Context, Result};
use indicatif::HumanBytes;
use serde_json::{Map, Value, json};

use crate::remote::Remote;
use crate::{history, import, options, roster, text};

#[derive(clap::Args)]
#[command(after_help = "The host's token is read from ANGEL_HOST_TOKEN; `angel-server host-token` prints it.")]
pub(crate) struct Host {
    #[command(subcommand)]
    control: Control,
    /// Print the server's answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Control {
    /// Show the connections, the storage, any nodes and the unfinished matches
    Overview,
    /// Stop a match and its clocks
    Pause(OfMatch),
    /// Let a paused match go on
    Resume(OfMatch),
    /// Give one side more time
    AddTime {
        #[command(flatten)]
        of: OfMatch,
        /// Angel or devil
        #[arg(value_parser = options::word::<Side>)]
        side: Side,
        /// How much, such as 30s or 5m
        #[arg(value_parser = options::duration)]
        time: Duration,
    },
    /// End a match, and name its winner
    Adjudicate {
        #[command(flatten)]
        of: OfMatch,
        /// Angel or devil
        #[arg(value_parser = options::word::<Side>)]
        winner: Side,
    },
    /// End a match with no winner
    Abort(OfMatch),
    /// Delete a match that has ended, for good
    Delete(OfMatch),
    /// Delete the ended matches that fit some filters, private ones included, for good; --until is required
    Prune {
        /// Only count them
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        filters: Box<history::Filters>,
    },
    /// Verify records and load them, while play goes on
    Import(import::Import),
    /// Add and correct people from a CSV file, and get a sheet with their tokens
    Roster(roster::Upload),
    /// List or search the players, with their rows of the roster
    Players(roster::Search),
    /// Write the roster as CSV, with each person's results beside it
    Grades(roster::Grades),
    /// Print a new token for a player; the old ones and the password stop working
    Reissue(OfPlayer),
    /// Give a player another name, and lock it
    Rename {
        #[command(flatten)]
        of: OfPlayer,
        /// The new name
        new_name: String,
    },
    /// Close a player's connections and refuse new ones
    Ban(OfPlayer),
    /// Lift a ban
    Unban(OfPlayer),
    /// Replace a player's name, in all history, with a made-up one
    Erase(OfPlayer),
    /// Let a player choose a name again, after a rename or an erasure
    UnlockName(OfPlayer),
    /// Close the server to everyone who lacks a join code
    Close {
        /// The join code
        code: String,
    },
    /// Open the server to everyone
    Open,
}

#[derive(clap::Args)]
struct OfMatch {
    /// The match's id or link
    #[arg(value_name = "MATCH")]
    link: Link,
}

#[derive(clap::Args)]
struct OfPlayer {
    /// The player's name or id
    player: String,
}

/// HTTP as the host. It goes to --server and never to a link's server, so that no link can draw the token away.
pub(crate) fn http(remote: &Remote) -> Result<Http> {
    let token = std::env::var("ANGEL_HOST_TOKEN").ok().map(|token| token.trim().to_string());
    let token = token.filter(|token| !token.is_empty());
    let token = token.context("set ANGEL_HOST_TOKEN to the token that `angel-server host-token` prints")?;
    Ok(Http::new(remote.address()?)?.with_token(Some(token)))
}

impl Host {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let http = &http(&remote)?;
        match &self.control {
            Control::Overview => self.print(&http.get(&["host", "overview"], &[]).await?, print_overview),
            Control::Pause(of) => self.act(http, of, Action::Pause).await?,
            Control::Resume(of) => self.act(http, of, Action::Resume).await?,
            Control::AddTime { of, side, time } => {
                self.act(http, of, Action::AddTime { side: *side, ms: time.as_millis() as u64 }).await?;
            }
            Control::Adjudicate { of, winner } => self.act(http, of, Action::Adjudicate { winner: *winner }).await?,
            Control::Abort(of) => self.act(http, of, Action::Abort).await?,
            Control::Delete(of) => self.delete(http, of).await?,
            Control::Prune { dry_run, filters } => self.prune(http, filters, *dry_run).await?,
            Control::Import(import) => import.run(http, self.json).await?,
            Control::Roster(upload) => upload.run(http, remote.address()?, self.json).await?,
            Control::Players(search) => search.run(http, self.json).await?,
            Control::Grades(grades) => grades.run(http, self.json).await?,
            Control::Reissue(of) => self.manage(http, of, PlayerAction::Reissue).await?,
            Control::Rename { of, new_name } => {
                self.manage(http, of, PlayerAction::Rename { name: new_name.clone() }).await?;
            }
            Control::Ban(of) => self.manage(http, of, PlayerAction::Ban).await?,
            Control::Unban(of) => self.manage(http, of, PlayerAction::Unban).await?,
            Control::Erase(of) => self.manage(http, of, PlayerAction::Erase).await?,
            Control::UnlockName(of) => self.manage(http, of, PlayerAction::UnlockName).await?,
            Control::Close { code } => self.set_join_code(http, Some(code)).await?,
            Control::Open => self.set_join_code(http, None).await?,
        }
        Ok(())
    }

    async fn act(&self, http: &Http, of: &OfMatch, action: Action) -> Result<()> {
        let summary: Summary = http.call(Method::POST, &["host", "matches", &of.link.id.to_string()], &action).await?;
        self.print(&summary, |summary| say!("match {}: {}", summary.id, text::action(action)));
        Ok(())
    }

    async fn delete(&self, http: &Http, of: &OfMatch) -> Result<()> {
        let deleted: Deleted = http.call(Method::DELETE, &["host", "matches", &of.link.id.to_string()], &()).await?;
        self.print(&deleted, |deleted| say!("match {}: deleted", deleted.id));
        Ok(())
    }

    async fn prune(&self, http: &Http, filters: &history::Filters, dry_run: bool) -> Result<()> {
        let mut body: Map<String, Value> =
            filters.query().into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        body.insert("dry_run".into(), dry_run.into());
        self.print(&http.call(Method::POST, &["host", "prune"], &body).await?, print_pruned);
        Ok(())
    }

    async fn manage(&self, http: &Http, of: &OfPlayer, action: PlayerAction) -> Result<()> {
        let account: Account = http.call(Method::POST, &["host", "players", &of.player], &action).await?;
        self.print(&account, |Account { player, banned, token, .. }| match token {
            Some(token) => {
                note!("{} plays on by setting ANGEL_TOKEN, once, to this:", player.name);
                say!("{token}");
            }
            None => say!(
                "player {} is called {} and is {}banned",
                player.id,
                player.name,
                if *banned { "" } else { "not " }
            ),
        });
        Ok(())
    }

    async fn set_join_code(&self, http: &Http, code: Option<&str>) -> Result<()> {
        self.print(&http.call(Method::PUT, &["host", "join-code"], &json!({ "code": code })).await?, print_access);
        Ok(())
    }

    fn print<T: serde::Serialize>(&self, answer: &T, in_words: impl FnOnce(&T)) {
        if self.json { text::json(answer) } else { in_words(answer) }
    }
}

fn print_pruned(pruned: &Pruned) {
    let verb = if pruned.dry_run { "would delete" } else { "deleted" };
    let matches = text::count(pruned.matches, "match", "matches");
    say!("{verb} {matches} ({} private) with {}", pruned.private, text::count(pruned.plies, "ply", "plies"));
    if pruned.kept > 0 {
        say!("kept {}: unfinished, in a contest, or damaged", text::count(pruned.kept, "match", "matches"));
    }
}

fn print_access(overview: &Overview) {
    match &overview.join_code {
        Some(code) => say!("access: closed, with the join code {code}"),
        None => say!("access: open to everyone"),
    }
}

fn print_overview(overview: &Overview) {
    let health = if overview.healthy { "healthy" } else { "FAILING: moves cannot be stored" };
    let stored = text::count(overview.stored_matches, "match", "matches");
    say!("storage: {health}, {stored} in {}", HumanBytes(overview.database_bytes));
    say!("connections: {}, of {}", overview.connections, text::count(overview.players_online, "player", "players"));
    say!("matches: {} playing, {} waiting", overview.playing, overview.waiting);
    print_access(overview);
    for id in &overview.paused {
        say!("paused: {id}");
    }
    let mut unplaced = overview.matches.clone();
    for node in &overview.nodes {
        let own: Vec<Summary> = unplaced.extract_if(.., |summary| node.runs.contains(&summary.id)).collect();
        print_node(node, &own);
    }
    if !unplaced.is_empty() {
        if !overview.nodes.is_empty() {
            say!("");
            say!("on no node just now:");
        }
        history::print_matches(&unplaced);
    }
}

fn print_node(node: &NodeInfo, listed: &[Summary]) {
    let name = format!("node {} {}", node.id, node.label);
    let health = if node.alive { "alive" } else { "LOST: its lease has lapsed" };
    let matches = text::count(node.matches, "match", "matches");
    let connections = text::count(node.connections, "connection", "connections");
    say!("");
    say!("{}: {health}, {matches}, {connections}", name.trim_end());
    if !listed.is_empty() {
        history::print_matches(listed);
    }
}
