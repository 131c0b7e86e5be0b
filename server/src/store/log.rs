//! A match's log: writing a whole one, and reading one back, whether the match has ended or not.

use std::collections::HashMap;
use std::ops::Range;

use angel_protocol::{Event, Match, Ply, Status};
use uuid::Uuid;

use super::matches::{MatchRow, rows_numbered};
use super::sql::{Connection, Row, Sql};
use super::sqlite::{self, Tails};
use super::writer::Change;
use super::{Result, Store, StoreError, postgres};

/// The most events in one run.
pub(super) const RUN_EVENTS: usize = 1000;
/// Every sequence number, and whatever a damaged row has in place of one.
pub(super) const WHOLE: Range<i64> = i64::MIN..i64::MAX;

/// A match's row and its events, not yet decoded: that is work for another thread.
pub(crate) struct Log {
    pub(crate) row: MatchRow,
    runs: Vec<Run>,
}

/// Consecutive events of one match. Its types take any damage, so that the damage stays with its own match.
#[derive(Clone)]
pub(super) struct Run {
    /// The sequence number of the first event.
    pub(super) first: i64,
    pub(super) count: i64,
    /// A JSON list.
    pub(super) events: Vec<u8>,
}

impl Log {
    /// The match, folded through the referee.
    pub(crate) fn replay(&self) -> Result<Match> {
        let summary = &self.row.summary;
        let damaged = |fault: String| StoreError::damaged(summary.id, fault);
        if self.runs.first().is_some_and(|run| run.first != 0) {
            return Err(damaged("the start of its log is missing".into()));
        }
        let events = decode(summary.id, &self.runs)?;
        let game = Match::replay(summary.clone(), events).map_err(|fault| damaged(fault.to_string()))?;
        if game.summary().status != summary.status {
            return Err(damaged(format!("its log leaves it {}", game.summary().status)));
        }
        Ok(game)
    }
}

impl Run {
    pub(super) fn empty(first: i64) -> Run {
        Run { first, count: 0, events: b"[]".into() }
    }

    /// A whole log, in runs.
    pub(super) fn split(events: &[Event]) -> Vec<Run> {
        let run = |(index, events): (usize, &[Event])| Run {
            first: (index * RUN_EVENTS) as i64,
            count: events.len() as i64,
            events: serde_json::to_vec(events).expect("an event is plain data"),
        };
        events.chunks(RUN_EVENTS).enumerate().map(run).collect()
    }

    /// Adds an event, given as JSON.
    pub(super) fn push(&mut self, event: &[u8]) {
        self.events.pop();
        if self.count > 0 {
            self.events.push(b',');
        }
        self.events.extend_from_slice(event);
        self.events.push(b']');
        self.count += 1;
    }

    /// The sequence number after the last event.
    pub(super) fn end(&self) -> i64 {
        self.first.saturating_add(self.count)
    }

    /// With the number of its match.
    pub(super) fn read(row: &Row) -> sqlx::Result<(i64, Run)> {
        let run = Run { first: row.get("first")?, count: row.get("count")?, events: row.text_bytes("events")? };
        Ok((row.get("match")?, run))
    }
}

fn decode(id: Uuid, runs: &[Run]) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    let mut expected = runs.first().map_or(0, |run| run.first);
    for run in runs {
        let decoded: Vec<Event> =
            serde_json::from_slice(&run.events).map_err(|error| StoreError::damaged(id, error))?;
        if run.first != expected || run.count != decoded.len() as i64 {
            return Err(StoreError::damaged(id, format!("its log does not add up at event {}", run.first)));
        }
        expected = run.end();
        events.extend(decoded);
    }
    Ok(events)
}

impl Store {
    /// The whole log of one match, with its row as it is now.
    pub(crate) async fn log(&self, row: MatchRow) -> Result<Log> {
        let id = row.summary.id;
        self.logs(vec![row]).await?.pop().ok_or(StoreError::Deleted(id))
    }

    /// The whole logs of some matches, in the same order. One that has been deleted is left out.
    pub(crate) async fn logs(&self, rows: Vec<MatchRow>) -> Result<Vec<Log>> {
        let numbers: Vec<i64> = rows.iter().map(|row| row.number).collect();
        let tails = self.shared.tails.clone();
        self.read(move |db| {
            Box::pin(async move {
                // The tails come first: one that becomes a chunk meanwhile is then found as a chunk.
                let tails = tails.runs(&numbers);
                db.begin_snapshot().await?;
                let rows = rows_numbered(db, &numbers).await?;
                let mut runs = read_runs(db, &numbers, WHOLE, tails).await?;
                db.commit().await?;
                let log = |row: MatchRow| Log { runs: runs.remove(&row.number).unwrap_or_default(), row };
                Ok(rows.into_iter().collect::<Result<Vec<_>>>()?.into_iter().map(log).collect())
            })
        })
        .await
    }

    /// A match's log once every write that was queued before has been settled, one way or the other.
    pub(crate) async fn reload(&self, id: Uuid) -> Result<Option<Log>> {
        self.submit(Change { job: None, append: None }).await?;
        let Some(row) = self.find_match(id).await? else { return Ok(None) };
        Ok(self.logs(vec![row]).await?.pop())
    }

    /// Those of the wanted plies that the row counts. It costs the same however long the match is.
    pub(crate) async fn plies(&self, row: &MatchRow, wanted: Range<u32>) -> Result<Vec<Ply>> {
        let wanted = wanted.start..wanted.end.min(row.summary.plies);
        let (id, number) = (row.summary.id, row.number);
        let tails = self.shared.tails.clone();
        let plies = self.read(move |db| Box::pin(read_plies(db, tails, id, number, wanted))).await;
        if matches!(plies, Err(StoreError::Damaged { .. })) && self.find_match(id).await?.is_none() {
            return Err(StoreError::Deleted(id));
        }
        plies
    }
}

/// A ply's sequence number is its own number plus the count of the other events before it, which is usually one.
async fn read_plies(db: &mut Connection, tails: Tails, id: Uuid, number: i64, wanted: Range<u32>) -> Result<Vec<Ply>> {
    let mut plies = Vec::with_capacity(wanted.len());
    let mut from = i64::from(wanted.start);
    while plies.len() < wanted.len() {
        let until = from + (wanted.len() - plies.len()) as i64 + 16;
        let mut runs = read_runs(db, &[number], from..until, tails.runs(&[number])).await?;
        let runs = runs.remove(&number).unwrap_or_default();
        for event in decode(id, &runs)? {
            if let Event::Ply(ply) = event
                && wanted.contains(&ply.number)
                && ply.number == wanted.start + plies.len() as u32
            {
                plies.push(ply);
            }
        }
        match runs.last() {
            Some(last) if last.end() > from => from = last.end(),
            _ => return Err(StoreError::damaged(id, "some of its plies are missing")),
        }
    }
    Ok(plies)
}

/// For each match, the runs that hold some sequence numbers. `tails` must have been copied before the call.
async fn read_runs(
    db: &mut Connection,
    numbers: &[i64],
    sequence: Range<i64>,
    tails: Vec<(i64, Run)>,
) -> sqlx::Result<HashMap<i64, Vec<Run>>> {
    let query = select_runs(db, numbers, sequence);
    let mut runs = HashMap::<i64, Vec<Run>>::new();
    for (number, run) in db.decoded(query, Run::read).await? {
        runs.entry(number).or_default().push(run);
    }
    for (number, tail) in tails {
        let runs = runs.entry(number).or_default();
        if runs.last().map_or(0, Run::end) == tail.first {
            runs.push(tail);
        }
    }
    Ok(runs)
}

/// A query for rows that [`Run::read`] takes, in order.
pub(super) fn select_runs(db: &Connection, numbers: &[i64], sequence: Range<i64>) -> Sql {
    match db {
        Connection::Sqlite(_) => sqlite::select_runs(numbers, sequence),
        Connection::Postgres(_) => postgres::select_runs(numbers, sequence),
    }
}

/// Writes the logs of matches that no room has yet. Each run comes with the number of its match.
pub(super) async fn insert(db: &mut Connection, runs: Vec<(i64, Run)>) -> sqlx::Result<()> {
    match db {
        Connection::Sqlite(_) => sqlite::insert_runs(db, runs).await,
        Connection::Postgres(_) => postgres::insert_runs(db, runs).await,
    }
}

/// A row is not written for each ply, so the plies of a match under way are counted from its last event.
pub(super) async fn count_plies(db: &mut Connection, tails: &Tails, rows: &mut [MatchRow]) -> sqlx::Result<()> {
    let mut unknown = HashMap::new();
    for row in rows.iter_mut().filter(|row| row.summary.status == Status::Playing && !row.summary.imported) {
        match tails.last_event(row.number) {
            Some(event) => row.summary.plies = plies_after(event).unwrap_or(row.summary.plies),
            None => {
                unknown.insert(row.number, row);
            }
        }
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let numbers = unknown.keys().copied().collect();
    let query = match db {
        Connection::Sqlite(_) => sqlite::select_last_events(numbers),
        Connection::Postgres(_) => postgres::select_last_events(numbers),
    };
    for found in db.rows(query).await? {
        if let Some(row) = unknown.get_mut(&found.get("number")?) {
            // The row has the count if the match has just ended. Damage is reported when the log is read.
            row.summary.plies = found.json("event").ok().and_then(plies_after).unwrap_or(found.get("plies")?);
        }
    }
    Ok(())
}

fn plies_after(event: Event) -> Option<u32> {
    match event {
        Event::Ply(ply) => Some(ply.number + 1),
        Event::Host(intervention) => Some(intervention.ply),
        Event::Started { .. } | Event::Ended { .. } | _ => None,
    }
}

/// How many events are stored of a match that is not being played.
pub(super) async fn length(db: &mut Connection, number: i64) -> sqlx::Result<i64> {
    let query = match db {
        Connection::Sqlite(_) => "SELECT coalesce(sum(count), 0) AS number FROM chunks WHERE match = $1",
        Connection::Postgres(_) => "SELECT count(*) AS number FROM events WHERE match = $1",
    };
    Ok(db.number(Sql::new(query).bind(number)).await?.unwrap_or(0))
}

pub(super) async fn delete(db: &mut Connection, numbers: Vec<i64>) -> sqlx::Result<()> {
    match db {
        Connection::Sqlite(_) => sqlite::delete_chunks(db, numbers).await,
        Connection::Postgres(_) => postgres::delete_events(db, numbers).await,
    }
}
