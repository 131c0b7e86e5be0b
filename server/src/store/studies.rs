//! Saved studies.

use angel_protocol::{Player, Timestamp};
use uuid::Uuid;

use super::sql::{Row, Sql};
use super::{Result, Store};

const OWNER: &str = "(SELECT number FROM players WHERE id = $1 AND NOT imported)";
const HEADING: &str = "s.id, s.title, s.saved_at, p.id AS owner_id, p.name, p.bot";
const FROM: &str = "FROM studies s JOIN players p ON p.number = s.owner";

/// A study without its document.
pub(crate) struct StudyRow {
    pub(crate) id: Uuid,
    pub(crate) owner: Player,
    pub(crate) title: String,
    pub(crate) saved_at: Timestamp,
}

/// What came of saving a study.
pub(crate) enum Saved {
    Done,
    /// The id belongs to another player's.
    NotOwner,
    /// It is new, and its owner has no room for another.
    TooMany,
}

impl Store {
    /// Adds a study, or replaces its owner's of that id.
    pub(crate) async fn save_study(&self, row: &StudyRow, document: String, most_per_player: i64) -> Result<Saved> {
        let others = Sql::new(format!("SELECT count(*) AS number FROM studies WHERE owner = {OWNER} AND id <> $2"));
        let others = others.bind(row.owner.id).bind(row.id);
        let upsert = Sql::new(format!(
            "INSERT INTO studies (owner, id, title, saved_at, document) VALUES ({OWNER}, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET title = $3, saved_at = $4, document = $5
             WHERE studies.owner = excluded.owner"
        ));
        let upsert = upsert.bind(row.owner.id).bind(row.id).bind(row.title.clone()).bind(row.saved_at).bind(document);
        self.write(move |db| {
            Box::pin(async move {
                if db.number(others).await? >= Some(most_per_player) {
                    return Ok(Saved::TooMany);
                }
                Ok(if db.execute(upsert).await? == 0 { Saved::NotOwner } else { Saved::Done })
            })
        })
        .await
    }

    /// A study, with its document.
    pub(crate) async fn study(&self, id: Uuid) -> Result<Option<(StudyRow, String)>> {
        let query = Sql::new(format!("SELECT {HEADING}, s.document {FROM} WHERE s.id = $1")).bind(id);
        Ok(self.select(query, |row| Ok((read(row)?, row.get("document")?))).await?.pop())
    }

    /// A player's studies, the last saved first.
    pub(crate) async fn studies_of(&self, player: Uuid) -> Result<Vec<StudyRow>> {
        let query = Sql::new(format!("SELECT {HEADING} {FROM} WHERE s.owner = {OWNER} ORDER BY s.saved_at DESC, s.id"));
        self.select(query.bind(player), read).await
    }

    pub(crate) async fn delete_study(&self, id: Uuid) -> Result<()> {
        self.execute(Sql::new("DELETE FROM studies WHERE id = $1").bind(id)).await?;
        Ok(())
    }

    pub(crate) async fn delete_studies_of(&self, player: Uuid) -> Result<()> {
        self.execute(Sql::new(format!("DELETE FROM studies WHERE owner = {OWNER}")).bind(player)).await?;
        Ok(())
    }
}

fn read(row: &Row) -> sqlx::Result<StudyRow> {
    let owner = Player::new(row.get("owner_id")?, row.get::<String>("name")?, row.get("bot")?);
    Ok(StudyRow { id: row.get("id")?, owner, title: row.get("title")?, saved_at: row.get("saved_at")? })
}
