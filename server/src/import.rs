//! Loading records that were played elsewhere.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use angel_protocol::{Match, Record, RecordReader, Side};
use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::store::Store;
use crate::{Database, ratings};

/// Matches share a commit until they have this many events.
const BATCH_EVENTS: usize = 20_000;
/// Where nodes may be serving, their new and ending matches wait for each commit.
const BATCH_EVENTS_BESIDE_PLAY: usize = 1000;
/// Storing a match's row costs about as much as this many events.
const ROW_EVENTS: usize = 20;
const MAX_NAME_BYTES: usize = 512;

/// Verifies the records in some files and stores the good ones. It reports each bad one on standard
/// error and goes on, and fails at the end if there was any. `-` is standard input.
pub async fn import(database: &Database, files: &[PathBuf]) -> anyhow::Result<()> {
    // A mistyped name should not leave a new database behind.
    let size: u64 = files.iter().map(|path| open(path).map(|(_, size)| size)).sum::<anyhow::Result<_>>()?;
    let (store, shutdown) = Store::visit(database, ratings::RULE).await?;
    let batch_events = if database.has_nodes() { BATCH_EVENTS_BESIDE_PLAY } else { BATCH_EVENTS };
    let style = ProgressStyle::with_template("importing {wide_bar} {bytes}/{total_bytes} {eta}")?;
    let progress = ProgressBar::new(size).with_style(style);
    let mut import = Import { store: &store, batch_events, progress, added: 0, known: 0, refused: 0 };
    let mut result = Ok(());
    for path in files {
        result = import.file(path).await;
        if result.is_err() {
            break;
        }
    }
    let Import { progress, added, known, refused, .. } = import;
    progress.finish_and_clear();
    shutdown.finish().await;
    println!("{added} imported, {known} already there, {refused} refused");
    result?;
    ensure!(refused == 0, "not every record could be imported");
    Ok(())
}

fn open(path: &Path) -> anyhow::Result<(Box<dyn Read + Send>, u64)> {
    if path == Path::new("-") {
        return Ok((Box::new(std::io::stdin()), 0));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let size = file.metadata()?.len();
    Ok((Box::new(file), size))
}

struct Import<'a> {
    store: &'a Store,
    batch_events: usize,
    progress: ProgressBar,
    added: usize,
    known: usize,
    refused: usize,
}

impl Import<'_> {
    async fn file(&mut self, path: &Path) -> anyhow::Result<()> {
        let mut batch = Vec::new();
        let mut events = 0;
        for item in RecordReader::new(self.progress.wrap_read(open(path)?.0)) {
            let verified = item.map_err(|error| error.to_string()).and_then(|(line, record)| {
                verify(&record).map_err(|fault| format!("line {line}, match {}: {fault}", record.summary.id))
            });
            match verified {
                Ok(game) => {
                    events += game.events().len() + ROW_EVENTS;
                    batch.push(game);
                }
                Err(fault) => {
                    self.refused += 1;
                    self.progress.suspend(|| eprintln!("{}: {fault}", path.display()));
                }
            }
            if events >= self.batch_events {
                events = 0;
                self.store_all(std::mem::take(&mut batch)).await?;
            }
        }
        self.store_all(batch).await
    }

    async fn store_all(&mut self, batch: Vec<Match>) -> anyhow::Result<()> {
        let added = self.store.import(&batch).await?;
        self.added += added;
        self.known += batch.len() - added;
        Ok(())
    }
}

/// Another program's names need not follow our rule, but they must be fit to show.
fn verify(record: &Record) -> Result<Match, String> {
    for player in Side::BOTH.into_iter().filter_map(|side| record.summary.players[side].as_ref()) {
        if player.name.len() > MAX_NAME_BYTES || player.name.contains(char::is_control) {
            return Err(format!("a player's name has control characters, or more than {MAX_NAME_BYTES} bytes"));
        }
    }
    record.replay().map_err(|fault| fault.to_string())
}
