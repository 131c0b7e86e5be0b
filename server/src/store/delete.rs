//! Deleting matches. The schema's triggers take them out of the tallies and the totals.

use uuid::Uuid;

use super::sql::{Connection, Sql};
use super::{Result, Store, log};

impl Store {
    /// Returns how many it deleted. It leaves those that something still needs: a room, or a contest's pairing.
    pub(crate) async fn delete_matches(&self, ids: Vec<Uuid>) -> Result<u64> {
        let query = Sql::new(
            "SELECT number FROM matches
             WHERE id = ANY($1) AND (imported OR (status = 'ended' AND (contest IS NULL OR winner IS NULL)))",
        );
        let query = query.bind(ids.iter().map(Uuid::to_string).collect::<Vec<_>>());
        self.write(|db| {
            Box::pin(async move {
                let numbers = db.decoded(query, |row| row.get("number")).await?;
                delete_numbered(db, numbers).await
            })
        })
        .await
    }
}

pub(super) async fn delete_numbered(db: &mut Connection, numbers: Vec<i64>) -> sqlx::Result<u64> {
    log::delete(db, numbers.clone()).await?;
    db.execute(Sql::new("DELETE FROM rated_matches WHERE match = ANY($1)").bind(numbers.clone())).await?;
    db.execute(Sql::new("DELETE FROM matches WHERE number = ANY($1)").bind(numbers)).await
}
