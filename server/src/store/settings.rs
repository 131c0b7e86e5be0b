//! What the host has set, and facts about the database as a whole.

use super::sql::{Connection, Sql};
use super::{Result, Store};

/// How much the database holds.
#[derive(Default)]
pub(crate) struct Size {
    pub(crate) matches: u64,
    pub(crate) bytes: u64,
}

impl Store {
    pub(crate) async fn join_code(&self) -> Result<Option<String>> {
        let query = Sql::new("SELECT value FROM settings WHERE name = 'join_code'");
        Ok(self.select(query, |row| row.get("value")).await?.pop())
    }

    pub(crate) async fn set_join_code(&self, code: Option<String>) -> Result<()> {
        let statement = match code {
            Some(code) => {
                Sql::new("INSERT INTO settings VALUES ('join_code', $1) ON CONFLICT (name) DO UPDATE SET value = $1")
                    .bind(code)
            }
            None => Sql::new("DELETE FROM settings WHERE name = 'join_code'"),
        };
        self.execute(statement).await?;
        Ok(())
    }

    pub(crate) async fn size(&self) -> Result<Size> {
        self.read(|db| {
            Box::pin(async move {
                let bytes = match db {
                    Connection::Sqlite(_) => "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
                    Connection::Postgres(_) => "SELECT pg_database_size(current_database())",
                };
                let query = Sql::new(format!("SELECT matches, ({bytes}) AS bytes FROM totals"));
                let sizes =
                    db.decoded(query, |row| Ok(Size { matches: row.get("matches")?, bytes: row.get("bytes")? }));
                Ok(sizes.await?.pop().unwrap_or_default())
            })
        })
        .await
    }
}
