//! Emptying the journal into chunks, at a start and after a failed write.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::{UNFINISHED, insert_runs};
use crate::store::log::Run;
use crate::store::sql::{Connection, Sql};

const ROWS_AT_A_TIME: u32 = 1000;

/// It always writes, so success shows that storage works.
pub(super) async fn empty_journal(db: &mut Connection) -> sqlx::Result<()> {
    db.script("BEGIN IMMEDIATE").await?;
    let runs = runs_only_in_journal(db).await?;
    insert_runs(db, runs).await?;
    db.script("DELETE FROM journal; INSERT INTO journal VALUES (-1, '[]'); COMMIT").await
}

/// The events that the journal has and no chunk has, with the numbers of their matches.
async fn runs_only_in_journal(db: &mut Connection) -> sqlx::Result<Vec<(i64, Run)>> {
    let mut tails = empty_tails(db).await?;
    let mut runs = Vec::new();
    let mut after = i64::MIN;
    loop {
        let query = Sql::new("SELECT id, events FROM journal WHERE id > $1 ORDER BY id LIMIT $2");
        let rows = db.rows(query.bind(after).bind(ROWS_AT_A_TIME)).await?;
        let Some(last) = rows.last() else { break };
        after = last.get("id")?;
        for row in rows {
            let text = row.text_bytes("events")?;
            for (number, sequence, event) in parse(&text) {
                let Some(tail) = tails.get_mut(&number) else { continue };
                // After a damaged row there is a gap. What follows is kept, and the match is reported when it is read.
                if sequence > tail.end() {
                    runs.push((number, std::mem::replace(tail, Run::empty(sequence))));
                }
                if sequence == tail.end() {
                    tail.push(event.get().as_bytes());
                }
            }
        }
    }
    runs.extend(tails);
    runs.retain(|(_, run)| run.count > 0);
    Ok(runs)
}

/// For each unfinished match, an empty run where its chunks end.
async fn empty_tails(db: &mut Connection) -> sqlx::Result<HashMap<i64, Run>> {
    // Whatever a damaged chunk claims, what follows it gets a key of its own.
    let query = Sql::new(format!(
        "SELECT number, (
             SELECT CAST(coalesce(max(first + max(count, 1)), 0) AS INTEGER) FROM chunks WHERE match = number
         ) AS length
         FROM matches WHERE {UNFINISHED}",
    ));
    let tails = db.decoded(query, |row| Ok((row.get("number")?, Run::empty(row.get("length")?)))).await?;
    Ok(tails.into_iter().collect())
}

fn parse(row: &[u8]) -> Vec<(i64, i64, &RawValue)> {
    serde_json::from_slice(row).unwrap_or_else(|error| {
        tracing::error!("a row of the journal is damaged ({error}): {:?}", String::from_utf8_lossy(row));
        Vec::new()
    })
}
