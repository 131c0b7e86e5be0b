//! `angel host roster`, `players` and `grades`: the people of a course.

use std::path::{Path, PathBuf};

use angel_client::{Address, Download, Error, Http, Link, Method};
use angel_protocol::Code;
use angel_protocol::api::{
    GradeSheet, ListedPlayer, NewGradeSheet, PlayerList, ResultTable, RosterChange, RosterReport,
};
use anyhow::{Context, Result, bail, ensure};

use crate::output::Output;
use crate::text;

const MAX_LISTED: u32 = 10_000;

#[derive(clap::Args)]
pub(crate) struct Upload {
    /// A CSV file with a row for each person, a column of names, and any columns of your own
    file: PathBuf,
    /// Write the sheet of tokens to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The heading of a column that makes up the name; may be repeated [default: the usual headings]
    #[arg(long, value_name = "HEADING")]
    name_column: Vec<String>,
    /// The heading of a column that tells people apart, such as a student number; may be repeated
    #[arg(long, value_name = "HEADING")]
    id_column: Vec<String>,
    /// Give new players made-up names, and not the people's own
    #[arg(long)]
    anonymous: bool,
    /// Mark new players as programs
    #[arg(long)]
    bots: bool,
    /// Drop whomever the file leaves out; their players and matches stay
    #[arg(long)]
    drop_missing: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub(crate) struct Search {
    /// A player's id, or a part of a name or of any value in the roster
    text: Option<String>,
    /// Only those on the roster
    #[arg(long)]
    roster: bool,
    /// How many at most
    #[arg(long, value_name = "N", default_value_t = 200)]
    limit: u32,
}

#[derive(clap::Args)]
pub(crate) struct Grades {
    /// Contests, by id or link, and the folders that `angel tournament` wrote, or CSV files with a column "name"
    #[arg(value_name = "CONTEST|FOLDER|FILE")]
    results: Vec<PathBuf>,
    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Upload {
    pub(crate) async fn run(&self, http: &Http, server: Address, json: bool) -> Result<()> {
        let file = std::fs::read(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        // Before any token is made, so that none is lost to a mistyped folder.
        let mut output = Output::create_private(self.output.as_deref())?;
        let query = [
            ("name_columns", list(&self.name_column)),
            ("id_columns", list(&self.id_column)),
            ("anonymous", self.anonymous.to_string()),
            ("bots", self.bots.to_string()),
            ("drop_missing", self.drop_missing.to_string()),
            ("dry_run", self.dry_run.to_string()),
            ("home", server.to_string()),
        ];
        let report = http.upload(&["host", "roster"], &query, file).await;
        let report: RosterReport = report.with_context(|| format!("cannot upload {}", self.file.display()))?;
        if let Some(sheet) = report.sheet.as_ref().filter(|_| !json || self.output.is_some()) {
            output.write(sheet.as_bytes())?;
            output.finish()?;
        }
        if json {
            text::json(&report)
        } else {
            print_report(&report)
        }
        Ok(())
    }
}

/// Headings are compared without their punctuation, so their own commas can go.
fn list(headings: &[String]) -> String {
    headings.iter().map(|heading| heading.replace(',', " ")).collect::<Vec<_>>().join(",")
}

fn print_report(report: &RosterReport) {
    let RosterReport { name_columns, id_columns, added, changed, unchanged, missing, dropped, tokens, .. } = report;
    note!("names are read from: {}", name_columns.join(", "));
    note!("people are told apart by: {}", [id_columns.as_slice(), name_columns].concat().join(", "));
    for (what, changes) in [("added", added), ("changed", changed), ("not in the file", missing), ("dropped", dropped)]
    {
        for RosterChange { name, player, notes, .. } in changes {
            let player = if player == name { String::new() } else { format!(", as {player}") };
            let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
            note!("{what}: {name}{player}{notes}");
        }
    }
    note!("{} added, {} changed, {unchanged} unchanged, {} dropped", added.len(), changed.len(), dropped.len());
    if !missing.is_empty() {
        note!("those not in the file stay on the roster, unless you give --drop-missing");
    }
    if report.sheet.is_none() {
        note!("nothing was stored, since this is a dry run");
    } else {
        let tokens = text::count(*tokens, "token", "tokens");
        note!("the sheet has {tokens}, for those who have yet to sign in; any earlier token still works");
    }
}

impl Search {
    pub(crate) async fn run(&self, http: &Http, json: bool) -> Result<()> {
        let list = players(http, self.text.as_deref().unwrap_or(""), self.roster, self.limit).await?;
        if json {
            text::json(&list);
        } else if list.players.is_empty() {
            note!("no player fits");
        } else {
            let rows = list.players.iter().map(|listed| player_row(listed, &list.columns));
            text::table(["PLAYER", "ID", "STATE", &text::safe(&list.columns.join(" | "))], rows);
        }
        if list.more {
            note!("there are more; search for some, or raise --limit");
        }
        Ok(())
    }
}

/// The ids of those on the roster who are not banned.
pub(crate) async fn eligible(http: &Http) -> Result<Vec<String>> {
    let mut listed = players(http, "", true, MAX_LISTED).await?.players;
    listed.retain(|listed| !listed.banned);
    ensure!(!listed.is_empty(), "the roster is empty; `angel host roster` uploads one");
    Ok(listed.iter().map(|listed| listed.player.id.to_string()).collect())
}

/// A contest's standings with the roster's columns, if the host's server has both the contest and a roster.
pub(crate) async fn standings(http: &Http, link: &Link) -> Result<Option<Download>> {
    // The server may be too old to have one, and the public standings need no token that works.
    if !players(http, "", true, 1).await.is_ok_and(|list| !list.players.is_empty()) {
        return Ok(None);
    }
    match http.download(&["host", "contests", &link.id.to_string(), "standings.csv"], &[]).await {
        Err(Error::Refused(refusal)) if refusal.code == Code::NoSuchContest => Ok(None),
        answer => {
            note!("these standings have the roster's columns; --public leaves them out");
            Ok(Some(answer?))
        }
    }
}

async fn players(http: &Http, text: &str, roster_only: bool, limit: u32) -> Result<PlayerList> {
    let query = [("search", text.to_string()), ("roster", roster_only.to_string()), ("limit", limit.to_string())];
    Ok(http.get(&["host", "players"], &query).await?)
}

fn player_row(listed: &ListedPlayer, columns: &[String]) -> [String; 4] {
    let state = match listed {
        ListedPlayer { banned: true, .. } => "banned",
        ListedPlayer { online: true, .. } => "online",
        ListedPlayer { signed_in: true, .. } => "offline",
        _ => "not yet seen",
    };
    let cell = |heading| Some(listed.cells.as_ref()?.get(heading).map_or("", String::as_str));
    let cells: Vec<&str> = columns.iter().filter_map(cell).collect();
    [listed.player.name.clone(), listed.player.id.to_string(), state.into(), cells.join(" | ")]
}

impl Grades {
    pub(crate) async fn run(&self, http: &Http, json: bool) -> Result<()> {
        let mut new = NewGradeSheet::default();
        for source in &self.results {
            if source.exists() {
                new.results.push(read_results(source)?);
                continue;
            }
            let Ok(link) = source.to_string_lossy().parse::<Link>() else {
                bail!("{} is no file or folder, nor a contest's whole id or link", source.display());
            };
            new.contests.push(link.id);
        }
        let grades: GradeSheet = http.call(Method::POST, &["host", "grades"], &new).await?;
        if !json || self.output.is_some() {
            let mut output = Output::create_private(self.output.as_deref())?;
            output.write(grades.sheet.as_bytes())?;
            output.finish()?;
        }
        if json {
            text::json(&grades);
        } else if !grades.notes.is_empty() {
            note!("these results have rows of their own, at the end:");
            grades.notes.iter().for_each(|why| note!("  {why}"));
        }
        Ok(())
    }
}

fn read_results(path: &Path) -> Result<ResultTable> {
    let file = if path.is_dir() { path.join("standings.csv") } else { path.into() };
    let csv = std::fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(ResultTable::new(path.file_stem().unwrap_or_default().to_string_lossy().into(), csv))
}
