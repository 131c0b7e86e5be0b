//! Whom a search's `player` and `opponent` stand for.

use crate::identity::name_key;
use crate::store::sql::{Connection, Sql};
use crate::store::{Result, StoreError, players};

/// Each player has runs of their own to walk, so a part of a name may stand for only so many.
const MAX_PLAYERS: usize = 64;

/// The numbers of the players with this name or id. If there are none and `partial` is set, of all whose name has it.
/// `None` stands for anyone.
pub(super) async fn numbers_of(
    db: &mut Connection,
    name_or_id: Option<&str>,
    partial: bool,
) -> Result<Option<Vec<i64>>> {
    let Some(name_or_id) = name_or_id else { return Ok(None) };
    let namesakes = players::namesakes(db, name_or_id).await?;
    if !namesakes.is_empty() || !partial {
        return Ok(Some(namesakes.iter().map(|row| row.number).collect()));
    }
    // Unlike LIKE, `replace` gives no character a meaning of its own.
    let query = Sql::new("SELECT number FROM players WHERE replace(name_key, $1, '') <> name_key LIMIT $2")
        .bind(name_key(name_or_id))
        .bind(MAX_PLAYERS as i64 + 1);
    let numbers: Vec<i64> = db.decoded(query, |row| row.get("number")).await?;
    if numbers.len() > MAX_PLAYERS {
        return Err(StoreError::TooManyNames { part: format!("{name_or_id:.40}"), most: MAX_PLAYERS });
    }
    Ok(Some(numbers))
}
