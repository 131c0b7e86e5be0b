//! Where events go. A commit appends one row to the journal, however many matches moved, and so
//! dirties a page or two. Each match's recent events are also kept in memory, as its *tail*, which
//! becomes a chunk when it fills, when the match starts or ends, or when its journal rows are trimmed.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use ahash::HashMap;
use angel_protocol::Event;
use parking_lot::Mutex;

use super::insert_run;
use crate::store::log::{RUN_EVENTS, Run};
use crate::store::matches::changes_status;
use crate::store::sql::{Connection, Sql, Value};
use crate::store::writer::Append;

/// How many events the journal holds, which bounds the work of a restart.
const KEPT_EVENTS: i64 = 100_000;
const TRIM_STEP: i64 = 512;

/// The committed events that no chunk has yet, by match number. A log is its chunks and then its tail.
#[derive(Clone, Default)]
pub(in crate::store) struct Tails(Arc<Mutex<HashMap<i64, Tail>>>);

struct Tail {
    run: Run,
    last_event: Event,
}

pub(super) struct Journal {
    tails: Tails,
    /// How many events have been committed. A row's id is this count at its start, so ids measure age.
    committed: i64,
    /// The id below which rows have been deleted.
    trimmed: i64,
    /// Oldest first. Some of these tails have since become chunks.
    births: VecDeque<Birth>,
}

/// Where a tail began.
struct Birth {
    row_id: i64,
    number: i64,
    first: i64,
}

/// What one commit writes.
pub(super) struct Entry {
    row_id: i64,
    /// A JSON list of `[match, sequence number, event]`.
    row: Vec<u8>,
    /// The row's events, one by one.
    items: Vec<Item>,
    /// By match number.
    chunks: HashMap<i64, Run>,
    trim_below: Option<i64>,
}

struct Item {
    number: i64,
    sequence: i64,
    event: Event,
    /// Where the event's JSON is in the row.
    text: Range<usize>,
}

impl Tails {
    pub(in crate::store) fn runs(&self, numbers: &[i64]) -> Vec<(i64, Run)> {
        let tails = self.0.lock();
        numbers.iter().filter_map(|&number| Some((number, tails.get(&number)?.run.clone()))).collect()
    }

    pub(in crate::store) fn last_event(&self, number: i64) -> Option<Event> {
        self.0.lock().get(&number).map(|tail| tail.last_event)
    }
}

impl Journal {
    pub(super) fn new(tails: Tails) -> Journal {
        Journal { tails, committed: 0, trimmed: 0, births: VecDeque::new() }
    }

    /// What must be written for a batch. Nothing changes here until [`Journal::remember`].
    pub(super) fn plan(&self, appends: Vec<Append>) -> Entry {
        let tails = self.tails.0.lock();
        let mut entry = Entry {
            row_id: self.committed,
            row: Vec::with_capacity(64 * appends.len()),
            items: Vec::with_capacity(appends.len()),
            chunks: HashMap::default(),
            trim_below: None,
        };
        for Append { number, first, events } in appends {
            let tail = tails.get(&number).map(|tail| &tail.run);
            let is_full = tail.map_or(0, |run| run.count as usize) + events.len() >= RUN_EVENTS;
            // A reader that sees the match's row change must find the event behind that on disk too.
            if is_full || events.iter().any(changes_status) {
                let mut chunk = tail.cloned().unwrap_or_else(|| Run::empty(first.into()));
                for event in events {
                    chunk.push(&serde_json::to_vec(&event).expect("an event is plain data"));
                }
                entry.chunks.insert(number, chunk);
            } else {
                for (sequence, event) in (i64::from(first)..).zip(events) {
                    entry.add_to_row(number, sequence, event);
                }
            }
        }

        let cutoff = self.committed - KEPT_EVENTS;
        if cutoff >= self.trimmed + TRIM_STEP {
            entry.trim_below = Some(cutoff);
            for birth in self.births.iter().take_while(|birth| birth.row_id < cutoff) {
                if let Some(tail) = tails.get(&birth.number)
                    && tail.run.first == birth.first
                {
                    entry.chunks.entry(birth.number).or_insert_with(|| tail.run.clone());
                }
            }
        }
        entry
    }

    /// Takes note of an entry that has been committed.
    pub(super) fn remember(&mut self, entry: Entry) {
        let mut tails = self.tails.0.lock();
        for number in entry.chunks.keys() {
            tails.remove(number);
        }
        if let Some(cutoff) = entry.trim_below {
            self.trimmed = cutoff;
            while self.births.pop_front_if(|birth| birth.row_id < cutoff).is_some() {}
        }
        self.committed += entry.items.len() as i64;
        for Item { number, sequence, event, text } in entry.items {
            let tail = tails.entry(number).or_insert_with(|| {
                self.births.push_back(Birth { row_id: entry.row_id, number, first: sequence });
                Tail { run: Run::empty(sequence), last_event: event }
            });
            tail.run.push(&entry.row[text]);
            tail.last_event = event;
        }
    }

    /// Takes note that the journal on disk has been emptied into chunks.
    pub(super) fn reset(&mut self) {
        self.tails.0.lock().clear();
        *self = Journal::new(self.tails.clone());
    }
}

impl Entry {
    fn add_to_row(&mut self, number: i64, sequence: i64, event: Event) {
        let separator = if self.row.pop().is_some() { ',' } else { '[' };
        let _ = write!(self.row, "{separator}[{number},{sequence},");
        let start = self.row.len();
        serde_json::to_writer(&mut self.row, &event).expect("an event is plain data");
        self.items.push(Item { number, sequence, event, text: start..self.row.len() });
        self.row.extend_from_slice(b"]]");
    }

    pub(super) fn is_one_statement(&self) -> bool {
        self.chunks.is_empty() && self.trim_below.is_none()
    }

    pub(super) async fn write(&self, db: &mut Connection) -> sqlx::Result<()> {
        if !self.row.is_empty() {
            let insert = Sql::new("INSERT INTO journal VALUES ($1, CAST($2 AS TEXT))");
            db.execute(insert.bind(self.row_id).bind(Value::Bytes(Some(self.row.clone())))).await?;
        }
        for (&number, chunk) in &self.chunks {
            db.execute(insert_run(number, chunk.clone())).await?;
        }
        if let Some(cutoff) = self.trim_below {
            db.execute(Sql::new("DELETE FROM journal WHERE id < $1").bind(cutoff)).await?;
        }
        Ok(())
    }
}
