//! How players have done at the puzzles.

use angel_protocol::Timestamp;
use uuid::Uuid;

use super::sql::{Row, Sql};
use super::{Result, Store};

const PLAYER: &str = "FROM players WHERE id = $1 AND NOT imported";

/// One player's first try at one puzzle.
pub(crate) struct PuzzleResult {
    pub(crate) puzzle: String,
    pub(crate) solved: bool,
    /// The puzzle's rating, if the try counts towards the player's.
    pub(crate) rating: Option<u32>,
    pub(crate) tried_at: Timestamp,
}

impl Store {
    /// The oldest first.
    pub(crate) async fn puzzle_results(&self, player: Uuid) -> Result<Vec<PuzzleResult>> {
        let query = Sql::new(format!(
            "SELECT puzzle, solved, rating, tried_at FROM puzzle_results
             WHERE player = (SELECT number {PLAYER}) ORDER BY tried_at, puzzle"
        ));
        let read = |row: &Row| {
            Ok(PuzzleResult {
                puzzle: row.get("puzzle")?,
                solved: row.get("solved")?,
                rating: row.optional("rating")?,
                tried_at: row.get("tried_at")?,
            })
        };
        self.select(query.bind(player), read).await
    }

    /// Stores a result, unless the player has one for that puzzle. Returns whether it did.
    pub(crate) async fn add_puzzle_result(&self, player: Uuid, result: &PuzzleResult) -> Result<bool> {
        let insert = Sql::new(format!(
            "INSERT INTO puzzle_results (player, puzzle, solved, rating, tried_at)
             SELECT number, $2, $3, $4, $5 {PLAYER} ON CONFLICT DO NOTHING"
        ))
        .bind(player)
        .bind(result.puzzle.as_str())
        .bind(result.solved)
        .bind(result.rating)
        .bind(result.tried_at);
        Ok(self.execute(insert).await? == 1)
    }

    pub(crate) async fn delete_puzzle_results(&self, player: Uuid) -> Result<()> {
        let delete = Sql::new(format!("DELETE FROM puzzle_results WHERE player = (SELECT number {PLAYER})"));
        self.execute(delete.bind(player)).await?;
        Ok(())
    }
}
