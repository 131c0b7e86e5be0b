//! The log as a plain table, with a row for each event.

use std::ops::Range;

use serde_json::value::RawValue;

use crate::store::log::{RUN_EVENTS, Run};
use crate::store::sql::{Connection, Sql};

/// The most events that one statement writes or deletes, so that it meets its deadline.
const EVENTS_AT_A_TIME: usize = 10_000;

pub(in crate::store) fn select_runs(numbers: &[i64], sequence: Range<i64>) -> Sql {
    let query = Sql::new(format!(
        "SELECT match, min(sequence) AS first, count(*) AS count,
                '[' || string_agg(event, ',' ORDER BY sequence) || ']' AS events
         FROM events WHERE match = ANY($1) AND sequence >= $2 AND sequence < $3
         GROUP BY match, sequence / {RUN_EVENTS} ORDER BY 1, 2"
    ));
    query.bind(numbers.to_vec()).bind(sequence.start).bind(sequence.end)
}

pub(in crate::store) fn select_last_events(numbers: Vec<i64>) -> Sql {
    let query = Sql::new(
        "SELECT number, plies, (SELECT event FROM events WHERE match = number ORDER BY sequence DESC LIMIT 1) AS event
         FROM matches WHERE number = ANY($1)",
    );
    query.bind(numbers)
}

/// Each run comes with the number of its match.
pub(in crate::store) async fn insert_runs(db: &mut Connection, runs: Vec<(i64, Run)>) -> sqlx::Result<()> {
    let mut runs = runs.into_iter().peekable();
    while runs.peek().is_some() {
        let mut matches = Vec::new();
        let mut sequences = Vec::new();
        let mut texts = Vec::new();
        while texts.len() < EVENTS_AT_A_TIME
            && let Some((number, run)) = runs.next()
        {
            for (offset, text) in (0..).zip(events_of(&run)) {
                matches.push(number);
                sequences.push(run.first.saturating_add(offset));
                texts.push(text);
            }
        }
        // Only the runs of a damaged match can overlap.
        let insert = Sql::new("INSERT INTO events SELECT * FROM unnest($1, $2, $3) ON CONFLICT DO NOTHING");
        db.execute(insert.bind(matches).bind(sequences).bind(texts)).await?;
    }
    Ok(())
}

/// A damaged run, which a restore may bring, becomes one row that is no event. So its match stays damaged.
fn events_of(run: &Run) -> Vec<String> {
    match serde_json::from_slice::<Vec<&RawValue>>(&run.events) {
        Ok(events) if events.len() as i64 == run.count => events.iter().map(|event| event.get().into()).collect(),
        _ => vec![format!("damaged: {}", String::from_utf8_lossy(&run.events))],
    }
}

pub(in crate::store) async fn delete_events(db: &mut Connection, numbers: Vec<i64>) -> sqlx::Result<()> {
    for number in numbers {
        let mut from = i64::MIN;
        loop {
            let delete = Sql::new("DELETE FROM events WHERE match = $1 AND sequence >= $2 AND sequence < $3");
            let until = from.max(0) + EVENTS_AT_A_TIME as i64;
            if db.execute(delete.bind(number).bind(from).bind(until)).await? < EVENTS_AT_A_TIME as u64 {
                break;
            }
            from = until;
        }
    }
    Ok(())
}
