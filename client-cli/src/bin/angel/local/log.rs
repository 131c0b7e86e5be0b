//! A file of records that gains each game as it ends, so that an interrupted run can go on.
//!
//! While a run is unfinished, `FILE.resume` holds its plan, which is whatever decides which game has which number, and
//! then a line of notes on each game. The notes are written first, so every record has them.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use angel_protocol::Record;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::Finished;
use crate::output::Output;

pub(crate) struct GameLog {
    path: PathBuf,
    /// A device or a pipe cannot be read back, so its games wait in a temporary file.
    is_device: bool,
    contents: Mutex<Contents>,
}

struct Contents {
    records: File,
    notes: File,
    length: u64,
    /// Where each game's record lies, by its number.
    lines: BTreeMap<u64, Range<u64>>,
}

/// What a record does not say of its game.
#[derive(Serialize, Deserialize)]
struct Notes {
    #[serde(rename = "match")]
    id: Uuid,
    game: u64,
    fault: Option<String>,
}

impl GameLog {
    /// Goes on with an unfinished run of this plan, and hands its games to `kept`. An unfinished run of another plan
    /// is set aside, and any other file is replaced.
    pub(crate) fn open(path: &Path, plan: &Value, kept: impl FnMut(u64, Finished)) -> Result<GameLog> {
        ensure!(path != Path::new("-"), "the records need a file");
        ensure!(!path.is_dir(), "{} is a folder; name a file in it", path.display());
        let is_device = path.exists() && !path.is_file();
        let contents = if is_device { Contents::temporary() } else { open(path, plan, kept) };
        let contents = contents.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(GameLog { path: path.into(), is_device, contents: Mutex::new(contents) })
    }

    /// Keeps a game. Games may come in any order.
    pub(crate) fn append(&self, game: u64, finished: &Finished) -> Result<()> {
        let notes = Notes { id: finished.record.summary.id, game, fault: finished.fault.clone() };
        let line = serde_json::to_string(&finished.record).expect("a record is JSON") + "\n";
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        contents.append(&notes, &line).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Ends the run, and leaves the games whose numbers are below `count`, in order.
    pub(crate) fn finish(self, count: u64) -> Result<()> {
        let Contents { mut records, lines, .. } = self.contents.into_inner().unwrap_or_else(PoisonError::into_inner);
        let is_in_order = lines.values().is_sorted_by_key(|place| place.start);
        let has_surplus = lines.range(count..).next().is_some();
        if self.is_device || !is_in_order || has_surplus {
            let mut output = Output::create(Some(&self.path))?;
            for (_, place) in lines.range(..count) {
                let mut line = vec![0; (place.end - place.start) as usize];
                records.seek(SeekFrom::Start(place.start))?;
                records.read_exact(&mut line)?;
                output.write(&line)?;
            }
            output.finish()?;
        }
        if !self.is_device {
            // Someone may have removed it already.
            let _ = fs::remove_file(plan_path(&self.path));
        }
        Ok(())
    }
}

fn open(path: &Path, plan: &Value, kept: impl FnMut(u64, Finished)) -> Result<Contents> {
    let mut records = open_locked(path)?;
    if let Ok(earlier) = fs::read(plan_path(path))
        && records.metadata()?.len() > 0
    {
        let mut lines = earlier.split(|&byte| byte == b'\n');
        let earlier_plan = lines.next().and_then(|line| serde_json::from_slice::<Value>(line).ok());
        if earlier_plan.as_ref() == Some(plan) {
            // Notes that were cut short have no record.
            let notes = lines.filter_map(|line| serde_json::from_slice::<Notes>(line).ok());
            let mut contents = Contents::new(records, File::options().append(true).open(plan_path(path))?);
            contents.read(notes.map(|notes| (notes.id, notes)).collect(), kept)?;
            return Ok(contents);
        }
        set_aside(path)?;
        records = open_locked(path)?;
    }
    records.set_len(0)?;
    let mut notes = File::create(plan_path(path))?;
    notes.write_all(plan.to_string().as_bytes())?;
    Ok(Contents::new(records, notes))
}

fn open_locked(path: &Path) -> Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // Some file systems have no locks, and must do without.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!("another run is writing to it");
    }
    Ok(file)
}

/// Renames an unfinished run to `FILE.1`, or the next number that is free.
fn set_aside(path: &Path) -> io::Result<()> {
    let mut names = (1..).map(|number: u64| with_suffix(path, &number.to_string()));
    let aside = names.find(|name| !name.exists()).expect("the numbers have no end");
    fs::rename(path, &aside)?;
    fs::rename(plan_path(path), plan_path(&aside))?;
    note!("{} held an unfinished run with other settings or programs; it is now {}", path.display(), aside.display());
    Ok(())
}

fn plan_path(path: &Path) -> PathBuf {
    with_suffix(path, "resume")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{suffix}"));
    name.into()
}

impl Contents {
    fn new(records: File, notes: File) -> Contents {
        Contents { records, notes, length: 0, lines: BTreeMap::new() }
    }

    fn temporary() -> Result<Contents> {
        Ok(Contents::new(tempfile::tempfile()?, tempfile::tempfile()?))
    }

    fn read(&mut self, notes: HashMap<Uuid, Notes>, mut kept: impl FnMut(u64, Finished)) -> Result<()> {
        let mut reader = BufReader::new(&self.records);
        let mut bytes = Vec::new();
        for line_number in 1.. {
            bytes.clear();
            reader.read_until(b'\n', &mut bytes)?;
            // A last line without its end was cut short, and its game is played again.
            if !bytes.ends_with(b"\n") {
                break;
            }
            self.length += bytes.len() as u64;
            let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            if text.trim_ascii().is_empty() {
                continue;
            }
            let stray = || format!("line {line_number} is not a game of this run; delete that line, or the file");
            let record: Record = serde_json::from_slice(text).with_context(stray)?;
            let Notes { game, fault, .. } = notes.get(&record.summary.id).with_context(stray)?;
            if self.lines.insert(*game, self.length - text.len() as u64..self.length).is_none() {
                kept(*game, Finished::recalled(record, fault.clone()));
            }
        }
        Ok(self.records.set_len(self.length)?)
    }

    fn append(&mut self, notes: &Notes, line: &str) -> io::Result<()> {
        // Beginning with the line's end keeps these apart from any that were cut short.
        self.notes.write_all(format!("\n{}", serde_json::to_string(notes)?).as_bytes())?;
        let start = self.length;
        // After a write that failed halfway, the next begins where that one did.
        self.records.seek(SeekFrom::Start(start))?;
        self.records.write_all(line.as_bytes())?;
        self.length += line.len() as u64;
        self.lines.insert(notes.game, start..self.length);
        Ok(())
    }
}
