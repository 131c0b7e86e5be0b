//! Loading records that were played elsewhere, from files or from the host's upload.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use angel_protocol::api::Imported;
use angel_protocol::{Match, ReadError, Record, RecordReader, Refusal, Side};
use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::fair::Owner;
use crate::pool::Pool;
use crate::roster::Directory;
use crate::store::{self, Store};
use crate::{Database, ratings};

/// Matches share a commit until they have this many events.
const BATCH_EVENTS: usize = 20_000;
/// Where a server may be running, its matches wait for each commit.
const BATCH_EVENTS_BESIDE_PLAY: usize = 1000;
/// Storing a match's row costs about as much as this many events.
const ROW_EVENTS: usize = 20;
const MAX_NAME_BYTES: usize = 512;
const MAX_FAULTS_LISTED: usize = 100;

/// Verifies the records in some files and stores the good ones. It reports each bad one on standard
/// error and goes on, and fails at the end if there was any. `-` is standard input.
pub async fn import(database: &Database, files: &[PathBuf]) -> anyhow::Result<()> {
    // A mistyped name should not leave a new database behind.
    let size: u64 = files.iter().map(|path| open(path).map(|(_, size)| size)).sum::<anyhow::Result<_>>()?;
    let (store, shutdown) = Store::visit(database, ratings::RULE).await?;
    let batch_events = if database.has_nodes() { BATCH_EVENTS_BESIDE_PLAY } else { BATCH_EVENTS };
    let style = ProgressStyle::with_template("importing {wide_bar} {bytes}/{total_bytes} {eta}")?;
    let progress = ProgressBar::new(size).with_style(style);
    let mut imported = Imported::default();
    let load_all = async {
        let directory = Arc::new(Directory::new(store.roster().await?));
        for path in files {
            let records = RecordReader::new(progress.wrap_read(open(path)?.0));
            for batch in (Batches { records, batch_events, directory: directory.clone() }) {
                for fault in &batch.faults {
                    progress.suspend(|| eprintln!("{}: {fault}", path.display()));
                }
                batch.store(&store, &mut imported).await?;
            }
        }
        anyhow::Ok(())
    };
    let result = load_all.await;
    progress.finish_and_clear();
    shutdown.finish().await;
    let Imported { added, known, refused, .. } = imported;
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

/// Does the same for a server that is running, whose pool does the verifying.
pub(crate) async fn import_upload(store: &Store, pool: &Pool, file: Vec<u8>) -> Result<Imported, Refusal> {
    let roster = store.roster().await?;
    let directory = Arc::new(pool.run(Owner::Server, |_| Directory::new(roster)).await?);
    let records = RecordReader::new(Cursor::new(file));
    let mut batches = Batches { records, batch_events: BATCH_EVENTS_BESIDE_PLAY, directory };
    let mut imported = Imported::default();
    while let (Some(batch), rest) = pool.run(Owner::Server, move |_| (batches.next(), batches)).await? {
        batch.store(store, &mut imported).await?;
        batches = rest;
    }
    Ok(imported)
}

/// A file's records, verified, as many at a time as should share a commit.
struct Batches<R> {
    records: RecordReader<R>,
    batch_events: usize,
    directory: Arc<Directory>,
}

#[derive(Default)]
struct Batch {
    games: Vec<Match>,
    faults: Vec<ReadError>,
}

impl<R: Read> Iterator for Batches<R> {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        let mut batch = Batch::default();
        let mut events = 0;
        while events < self.batch_events
            && let Some(item) = self.records.next()
        {
            events += ROW_EVENTS;
            match item.and_then(|(line, record)| verify(line, record, &self.directory)) {
                Ok(game) => {
                    events += game.events().len();
                    batch.games.push(game);
                }
                Err(fault) => batch.faults.push(fault),
            }
        }
        (events > 0).then_some(batch)
    }
}

impl Batch {
    async fn store(self, store: &Store, imported: &mut Imported) -> store::Result<()> {
        imported.refused += self.faults.len() as u64;
        imported.faults.extend(self.faults);
        imported.faults.truncate(MAX_FAULTS_LISTED);
        let added = store.import(&self.games).await?;
        imported.added += added as u64;
        imported.known += (self.games.len() - added) as u64;
        Ok(())
    }
}

/// Another program's names need not follow our rule, but they must be fit to show.
fn verify(line: u64, mut record: Record, directory: &Directory) -> Result<Match, ReadError> {
    for side in Side::BOTH {
        let Some(player) = &mut record.summary.players[side] else { continue };
        if player.name.len() > MAX_NAME_BYTES || player.name.contains(char::is_control) {
            let fault = format!("a player's name has control characters, or more than {MAX_NAME_BYTES} bytes");
            return Err(ReadError::in_record(line, &record, fault));
        }
        // A final's programs are often called after student numbers, and records are public.
        if let Some(stand_in) = directory.stand_in(player) {
            *player = stand_in;
        }
    }
    record.replay().map_err(|fault| ReadError::in_record(line, &record, fault))
}
