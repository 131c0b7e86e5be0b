//! Deleting matches. The schema's triggers take them out of the tallies and the totals.

use uuid::Uuid;

use super::sql::{Connection, Sql};
use super::{Result, Store, log};

impl Store {
    /// Those of the matches that nothing needs any more: neither a room, nor a contest's pairing.
    pub(crate) async fn deletable_matches(&self, ids: &[Uuid]) -> Result<Vec<Uuid>> {
        self.select(select_deletable(ids), |row| row.get("id")).await
    }

    /// Deletes the [`Store::deletable_matches`], and returns how many those were.
    pub(crate) async fn delete_matches(&self, ids: Vec<Uuid>) -> Result<u64> {
        let query = select_deletable(&ids);
        self.write(|db| {
            Box::pin(async move {
                let numbers = db.decoded(query, |row| row.get("number")).await?;
                delete_numbered(db, numbers).await
            })
        })
        .await
    }
}

/// A ladder needs a leg only until it has tallied the pairing.
fn select_deletable(ids: &[Uuid]) -> Sql {
    let query = Sql::new(
        "SELECT number, id FROM matches m
         WHERE id = ANY($1) AND (imported OR status = 'ended' AND (
             contest IS NULL OR winner IS NULL
             OR (SELECT format FROM contests c WHERE c.id = m.contest) = 'ladder' AND NOT EXISTS (
                 SELECT 1 FROM ladder_open_pairings p
                 WHERE p.contest = m.contest AND p.round = m.round AND p.number = m.pairing
             )
         ))",
    );
    query.bind(ids.iter().map(Uuid::to_string).collect::<Vec<_>>())
}

pub(super) async fn delete_numbered(db: &mut Connection, numbers: Vec<i64>) -> sqlx::Result<u64> {
    log::delete(db, numbers.clone()).await?;
    db.execute(Sql::new("DELETE FROM rated_matches WHERE match = ANY($1)").bind(numbers.clone())).await?;
    db.execute(Sql::new("DELETE FROM matches WHERE number = ANY($1)").bind(numbers)).await
}
