//! `angel list` and `angel export`.

use std::io::IsTerminal;
use std::path::PathBuf;

use angel_client::Link;
use angel_protocol::api::MatchPage;
use angel_protocol::{Outcome, Side, Summary};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use indicatif::ProgressBar;

use crate::output::{Output, byte_progress};
use crate::remote::Remote;
use crate::text;

/// The server judges the values, so that a newer one's are not refused here.
#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct Filters {
    /// Matches of this player, by name or id
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// ... against this player
    #[arg(long, value_name = "NAME", requires = "player")]
    opponent: Option<String>,
    /// ... in which --player had this side: angel or devil
    #[arg(long, requires = "player")]
    side: Option<String>,
    /// Under this preset
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Won by this side: angel or devil
    #[arg(long, value_name = "SIDE")]
    winner: Option<String>,
    /// Ended this way: escaped, survived, confined, trapped, resigned, timeout, aborted, forfeit or adjudicated
    #[arg(long)]
    reason: Option<String>,
    /// Waiting, playing or ended
    #[arg(long)]
    status: Option<String>,
    /// From this day (2026-12-31, in UTC) or time (2026-12-31T18:00:00Z) on
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Up to and including this day or time
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// In this contest, by id or link
    #[arg(long)]
    contest: Option<Link>,
}

impl Filters {
    pub(crate) fn query(&self) -> Vec<(&'static str, String)> {
        let word = |value: &Option<String>| value.as_deref().map(str::to_lowercase);
        let filters = [
            ("player", self.player.clone()),
            ("opponent", self.opponent.clone()),
            ("side", word(&self.side)),
            ("preset", word(&self.preset)),
            ("winner", word(&self.winner)),
            ("reason", word(&self.reason)),
            ("status", word(&self.status)),
            ("since", self.since.clone()),
            ("until", self.until.clone()),
            ("contest", self.contest.as_ref().map(|link| link.id.to_string())),
        ];
        filters.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

#[derive(clap::Args)]
pub(crate) struct List {
    /// How many to list
    #[arg(long, short = 'n', default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print one line of JSON for each match
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

impl List {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let http = remote.http()?;
        let mut left = self.limit as usize;
        let mut cursor = None;
        let mut rows = Vec::new();
        loop {
            let mut query = self.filters.query();
            query.push(("limit", left.min(100).to_string()));
            query.extend(cursor.map(|cursor| ("cursor", cursor)));
            let mut page: MatchPage = http.get(&["matches"], &query).await?;
            page.matches.truncate(left);
            left -= page.matches.len();
            cursor = page.next;
            if self.json {
                page.matches.iter().for_each(text::json);
            } else {
                rows.extend(page.matches);
            }
            if left == 0 || cursor.is_none() {
                break;
            }
        }
        if self.json {
            return Ok(());
        }
        if rows.is_empty() {
            note!("no match was found");
        } else {
            print_matches(&rows);
        }
        if cursor.is_some() {
            note!("there are more; --limit lists them");
        }
        Ok(())
    }
}

pub(crate) fn print_matches(matches: &[Summary]) {
    let row = |summary: &Summary| {
        let result = match summary.outcome {
            Some(Outcome { winner: Some(winner), reason, .. }) => match summary.failure {
                Some(failure) => format!("{winner} ({reason}: {failure})"),
                None => format!("{winner} ({reason})"),
            },
            Some(_) => "aborted".into(),
            None => summary.status.to_string(),
        };
        [
            summary.id.to_string(),
            format!("{:.16}", summary.created_at.to_string().replace('T', " ")),
            text::name(&summary.players, Side::Angel).into(),
            text::name(&summary.players, Side::Devil).into(),
            summary.preset.clone().unwrap_or("custom".into()),
            summary.plies.to_string(),
            result,
        ]
    };
    text::table(["MATCH", "CREATED (UTC)", "ANGEL", "DEVIL", "RULES", "PLIES", "RESULT"], matches.iter().map(row));
}

#[derive(clap::Args)]
pub(crate) struct Export {
    /// Write this file, which appears only once it is whole [default: standard output]
    #[arg(long, short, value_name = "FILE", alias = "output")]
    out: Option<PathBuf>,
    /// [default: csv if the file's name ends so, and otherwise jsonl]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A record a line, which replay, analyze, verify and import read
    Jsonl,
    /// A row a match
    Csv,
    /// A row a ply
    PliesCsv,
}

impl Export {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let extension = self.out.as_ref().and_then(|path| path.extension()).unwrap_or_default();
        let implied = if extension.eq_ignore_ascii_case("csv") { Format::Csv } else { Format::Jsonl };
        let format = self.format.unwrap_or(implied).to_possible_value().expect("every format has a name");
        let mut query = self.filters.query();
        query.push(("format", format.get_name().into()));
        let mut output = Output::create(self.out.as_deref())?;
        let mut download = remote.http()?.download(&["export"], &query).await?;
        // A bar would be drawn over the records.
        let writes_to_terminal = self.out.is_none() && std::io::stdout().is_terminal();
        let progress = if writes_to_terminal { ProgressBar::hidden() } else { byte_progress(None) };
        let cut = if self.out.is_some() {
            "the export was cut short, so no file was written"
        } else {
            "the export was cut short"
        };
        let mut last = None;
        while let Some(chunk) = download.chunk().await.context(cut)? {
            output.write(&chunk)?;
            last = chunk.last().copied().or(last);
            progress.inc(chunk.len() as u64);
        }
        drop(progress);
        // A proxy that speaks HTTP/1.0 passes a broken body on as if it were whole.
        ensure!(last.is_none_or(|byte| byte == b'\n'), cut);
        if last.is_none() {
            note!("no match was found");
        }
        output.finish()
    }
}
