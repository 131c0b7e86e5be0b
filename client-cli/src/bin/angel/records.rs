//! Where a command's records come from: a file, standard input, or a match on a server.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use angel_client::{Http, Link};
use angel_protocol::{Match, ReadError, Record, RecordReader};
use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::ProgressBar;
use uuid::Uuid;

use crate::output::byte_progress;
use crate::remote::Remote;

#[derive(clap::Args)]
pub(crate) struct Source {
    /// A match's id or link, a file of records, or - for standard input
    #[arg(value_name = "MATCH|FILE", default_value = "-", hide_default_value = true)]
    source: PathBuf,
    /// Take only this match of the file: its id, or its place counting from 1
    #[arg(long = "match", value_name = "ID|N", value_parser = pick)]
    pick: Option<Pick>,
}

#[derive(Clone, Copy)]
pub(crate) enum Pick {
    Id(Uuid),
    Place(usize),
}

pub(crate) fn pick(text: &str) -> Result<Pick, String> {
    if let Ok(place @ 1..) = text.parse() {
        return Ok(Pick::Place(place));
    }
    let link = text.parse::<Link>().map_err(|error| error.to_string())?;
    Ok(Pick::Id(link.id))
}

impl Pick {
    fn fits(self, place: usize, item: &Result<(u64, Record), ReadError>) -> bool {
        match (self, item) {
            (Pick::Place(wanted), _) => place == wanted,
            (Pick::Id(wanted), Ok((_, record))) => record.summary.id == wanted,
            (Pick::Id(wanted), Err(error)) => error.id == Some(wanted),
        }
    }
}

/// A record that the referee has accepted.
pub(crate) struct Checked {
    pub(crate) record: Record,
    pub(crate) game: Match,
    /// Whether it is a server's match that is being played for a rating or in a contest.
    pub(crate) bars_advice: bool,
}

/// Records in their order. An error names its file, line and match, and the next record follows it.
pub(crate) struct Records {
    items: Box<dyn Iterator<Item = Result<Checked>>>,
    progress: ProgressBar,
}

impl Source {
    pub(crate) fn new(source: PathBuf) -> Source {
        Source { source, pick: None }
    }

    pub(crate) fn picking(source: PathBuf, pick: Option<Pick>) -> Source {
        Source { source, pick }
    }

    /// The match on a server, unless a file has that name.
    pub(crate) fn link(&self) -> Option<Link> {
        if self.source.exists() {
            return None;
        }
        self.source.to_str()?.parse().ok()
    }

    pub(crate) async fn open(&self, mut remote: Remote) -> Result<Records> {
        let Some(link) = self.link() else {
            return Ok(Records::read(Input::open(&self.source)?, self.pick));
        };
        let http = Http::new(remote.follow(&link)?)?;
        let record: Record = http.get(&["matches", &link.id.to_string()], &[]).await?;
        let bars_advice = record.summary.bars_advice();
        let checked = check(record).map(|checked| Checked { bars_advice, ..checked });
        Ok(Records { items: Box::new([checked].into_iter()), progress: ProgressBar::hidden() })
    }

    /// Like [`Source::open`], but a match that advice could still decide is a fault, as it is to the server.
    pub(crate) async fn open_for_advice(&self, remote: Remote) -> Result<Records> {
        let Records { items, progress } = self.open(remote).await?;
        let allow = |item: Result<Checked>| {
            let checked = item?;
            let id = checked.record.summary.id;
            ensure!(!checked.bars_advice, "match {id} is still being played, and counts; ask again when it has ended");
            Ok(checked)
        };
        Ok(Records { items: Box::new(items.map(allow)), progress })
    }
}

impl Records {
    pub(crate) fn read(Input { name, size, bytes }: Input, pick: Option<Pick>) -> Records {
        let progress = byte_progress(size);
        let numbered = (1..).zip(RecordReader::new(progress.wrap_read(bytes)));
        let picked = numbered.filter(move |(place, item)| pick.is_none_or(|pick| pick.fits(*place, item)));
        let checked = picked.map(move |(_, item)| match item {
            Ok((line, record)) => check(record).map_err(|fault| anyhow!("{name}, line {line}, {fault:#}")),
            Err(error) => Err(anyhow!("{name}, {error}")),
        });
        let most = if pick.is_some() { 1 } else { usize::MAX };
        Records { items: Box::new(checked.take(most)), progress }
    }

    /// Shows each record, and reports each fault without stopping. It fails at the end if there was any.
    pub(crate) fn show<T>(mut self, mut work: impl FnMut(Checked) -> Result<T>, mut show: impl FnMut(T)) -> Result<()> {
        let mut seen = 0;
        let mut faults = 0;
        for item in &mut self.items {
            seen += 1;
            match item.and_then(&mut work) {
                Ok(result) => self.progress.suspend(|| show(result)),
                Err(fault) => {
                    faults += 1;
                    self.progress.suspend(|| note!("{fault:#}"));
                }
            }
        }
        match (seen, faults) {
            (0, _) => bail!(NOTHING),
            (_, 0) => Ok(()),
            (1, _) => bail!("there is nothing to show"),
            _ => bail!("{faults} of {seen} could not be shown"),
        }
    }

    /// The first record.
    pub(crate) fn first(mut self) -> Result<Checked> {
        self.items.next().context(NOTHING)?
    }

    /// Keeps the progress bar out of the way of `print`.
    pub(crate) fn aside(&self, print: impl FnOnce()) {
        self.progress.suspend(print);
    }

    /// Stops showing progress, for a command that takes the screen.
    pub(crate) fn hide_progress(&self) {
        self.progress.finish_and_clear();
        self.progress.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
}

const NOTHING: &str = "there is no such record in the input";

impl Iterator for Records {
    type Item = Result<Checked>;

    fn next(&mut self) -> Option<Result<Checked>> {
        self.items.next()
    }
}

/// A file, or standard input.
pub(crate) struct Input {
    pub(crate) name: String,
    /// A pipe has none.
    pub(crate) size: Option<u64>,
    pub(crate) bytes: Box<dyn Read>,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Input> {
        if path == Path::new("-") {
            ensure!(!io::stdin().is_terminal(), "name a match or a file, or pipe records in");
            return Ok(Input { name: "standard input".into(), size: None, bytes: Box::new(io::stdin()) });
        }
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "{name} is a folder; name the files in it");
        ensure!(path.exists(), "cannot read {name}: it is neither a file, nor a match's whole id or link");
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        let size = match file.metadata() {
            Ok(metadata) if metadata.is_file() => Some(metadata.len()),
            _ => None,
        };
        Ok(Input { name, size, bytes: Box::new(file) })
    }
}

fn check(record: Record) -> Result<Checked> {
    let game = record.replay().with_context(|| format!("match {}", record.summary.id))?;
    Ok(Checked { record, game, bars_advice: false })
}
