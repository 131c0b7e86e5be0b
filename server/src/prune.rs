//! Deleting matches for the host, while play goes on.

use angel_protocol::api::Pruned;
use angel_protocol::{Code, Refusal, Status, Summary};
use uuid::Uuid;

use crate::matches;
use crate::store::{Direction, Search, Store};

/// Moves share each commit with a deletion, so one deletes at most this many matches,
const BATCH_MATCHES: u32 = 50;
/// and no more once they have this many plies.
const BATCH_PLIES: u32 = 20_000;

/// Deletes one match, even a damaged one.
pub(crate) async fn delete(store: &Store, id: Uuid) -> Result<(), Refusal> {
    if store.delete_matches(vec![id]).await? == 1 {
        return Ok(());
    }
    let row = store.find_match(id).await?.ok_or_else(|| matches::unknown(id))?;
    Err(Code::WrongStage.because(reason_to_keep(&row.summary)))
}

/// Deletes the matches that a search finds, oldest first. A dry run only counts them.
pub(crate) async fn prune(store: &Store, search: &Search, dry_run: bool) -> Result<Pruned, Refusal> {
    let mut pruned = Pruned::default();
    pruned.dry_run = dry_run;
    let mut after = None;
    loop {
        let page = store.search(search, Direction::OldestFirst, after, BATCH_MATCHES).await?;
        let ids: Vec<Uuid> = page.matches.iter().map(|row| row.summary.id).collect();
        let deletable = store.deletable_matches(&ids).await?;
        let (doomed, kept): (Vec<Summary>, Vec<Summary>) =
            page.matches.into_iter().map(|row| row.summary).partition(|summary| deletable.contains(&summary.id));
        pruned.kept += (kept.len() + page.damaged) as u64;
        for summary in &doomed {
            pruned.matches += 1;
            pruned.plies += u64::from(summary.plies);
            pruned.private += u64::from(summary.private);
        }
        if !dry_run {
            delete_in_batches(store, &doomed).await?;
        }
        after = page.next;
        if after.is_none() {
            return Ok(pruned);
        }
    }
}

async fn delete_in_batches(store: &Store, doomed: &[Summary]) -> Result<(), Refusal> {
    let mut ids = Vec::new();
    let mut plies = 0;
    for (index, summary) in doomed.iter().enumerate() {
        ids.push(summary.id);
        plies += summary.plies;
        if plies >= BATCH_PLIES || index + 1 == doomed.len() {
            store.delete_matches(std::mem::take(&mut ids)).await?;
            plies = 0;
        }
    }
    Ok(())
}

/// Why [`Store::delete_matches`] has left a match alone.
fn reason_to_keep(summary: &Summary) -> &'static str {
    if summary.status != Status::Ended {
        "the match has not ended; abort it first"
    } else if summary.contest.is_some() {
        "the match is a leg of a contest, whose standings follow from it"
    } else {
        "the match has only just ended; try again"
    }
}
