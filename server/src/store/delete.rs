//! Deleting matches. The schema's triggers take them out of the tallies and the totals.

use super::log;
use super::sql::{Connection, Sql};

/// Returns how many of them there still were.
pub(super) async fn delete_numbered(db: &mut Connection, numbers: Vec<i64>) -> sqlx::Result<u64> {
    log::delete(db, numbers.clone()).await?;
    db.execute(Sql::new("DELETE FROM rated_matches WHERE match = ANY($1)").bind(numbers.clone())).await?;
    db.execute(Sql::new("DELETE FROM matches WHERE number = ANY($1)").bind(numbers)).await
}
