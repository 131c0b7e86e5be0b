//! A match's kind, a column that the schema generates from its status, outcome, preset and flags.

use super::Search;
use crate::store::sql::{Connection, Sql};

/// Seven words with a space between each two: status, reason, winner, `private`, `imported`, `reserved` and preset.
/// Each but the first may be empty.
#[derive(Clone)]
pub(super) struct Kind(pub(super) String);

impl Kind {
    /// Every kind that some match has, by one hop through the index for each.
    pub(super) async fn all(db: &mut Connection) -> sqlx::Result<Vec<Kind>> {
        let query = Sql::new(
            "WITH RECURSIVE kinds (name) AS (
                 SELECT min(kind) FROM matches
                 UNION ALL
                 SELECT (SELECT min(kind) FROM matches WHERE kind > name) FROM kinds WHERE name IS NOT NULL
             )
             SELECT name FROM kinds WHERE name IS NOT NULL",
        );
        db.decoded(query, |row| Ok(Kind(String::from_utf8_lossy(&row.text_bytes("name")?).into()))).await
    }

    pub(super) fn is_private(&self) -> bool {
        let [_, _, _, private, ..] = self.words();
        !private.is_empty()
    }

    /// Whether a search wants such matches, if its viewer may see them.
    pub(super) fn fits(&self, search: &Search) -> bool {
        let [status, reason, winner, _, imported, reserved, preset] = self.words();
        let is_left_out = (search.local && !imported.is_empty())
            || (search.unreserved && !reserved.is_empty())
            || (search.decided && winner.is_empty());
        !is_left_out
            && allows(search.status, status)
            && allows(search.reason, reason)
            && allows(search.winner, winner)
            && allows(search.preset.as_ref(), preset)
    }

    fn words(&self) -> [&str; 7] {
        let mut words = self.0.splitn(7, ' ');
        std::array::from_fn(|_| words.next().unwrap_or_default())
    }
}

fn allows(filter: Option<impl ToString>, word: &str) -> bool {
    filter.is_none_or(|wanted| wanted.to_string() == word)
}
