//! The phrases that the players of a match have said. They go when the match is deleted.

use angel_protocol::{Phrase, Side};

use super::sql::Sql;
use super::{MatchRow, Result, Store};

impl Store {
    /// Stores a phrase, unless this side has said it before. Returns whether it did.
    pub(crate) async fn add_remark(&self, row: &MatchRow, side: Side, phrase: Phrase) -> Result<bool> {
        let insert = Sql::new(
            "INSERT INTO remarks (match, side, phrase, number)
             SELECT $1, $2, $3, (SELECT count(*) FROM remarks WHERE match = $1) FROM matches WHERE number = $1
             ON CONFLICT DO NOTHING",
        );
        Ok(self.execute(insert.bind(row.number).bind(side.to_string()).bind(phrase.to_string())).await? == 1)
    }

    /// Oldest first.
    pub(crate) async fn remarks(&self, row: &MatchRow) -> Result<Vec<(Side, Phrase)>> {
        let query = Sql::new("SELECT side, phrase FROM remarks WHERE match = $1 ORDER BY number");
        self.select(query.bind(row.number), |row| Ok((row.word("side")?, row.word("phrase")?))).await
    }
}
