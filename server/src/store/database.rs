//! Where a database is, and what can be done to it without a server.

use std::path::Path;
use std::str::FromStr;

use sqlx::sqlite::SqliteConnectOptions;

use super::sql::Connection;
use super::sqlite::DatabaseFile;

/// Where a database is: a path, or an `sqlite:` URL.
#[derive(Clone, Debug)]
pub struct Database {
    file: DatabaseFile,
}

impl Database {
    /// Writes a consistent copy, also while a server is running. The copy appears only once it is whole.
    pub async fn back_up(&self, copy: &Path) -> anyhow::Result<()> {
        self.file.back_up(copy).await
    }

    pub(super) fn file(&self) -> &DatabaseFile {
        &self.file
    }

    pub(super) async fn connect_to_read(&self) -> sqlx::Result<Connection> {
        self.file.connect_to_read().await
    }
}

/// The host's token for an existing database.
pub fn host_token(database: &Database) -> anyhow::Result<String> {
    let read = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(database.file.require())?;
        database.file.host_token()
    };
    // On a thread of its own, because the caller may be inside a runtime or outside any.
    std::thread::scope(|scope| scope.spawn(read).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl FromStr for Database {
    type Err = String;

    fn from_str(text: &str) -> Result<Database, String> {
        if text.contains(":memory:") || text.contains("mode=memory") || text.is_empty() {
            return Err("the database must be a file, since every move is stored".into());
        }
        if text.starts_with("sqlite:") {
            let options = SqliteConnectOptions::from_str(text).map_err(|error| error.to_string())?;
            return Ok(options.get_filename().into());
        }
        match text.split_once("://") {
            Some((scheme, _)) => Err(format!("{scheme} is not supported; give a path or an sqlite: URL")),
            None => Ok(Path::new(text).into()),
        }
    }
}

impl From<&Path> for Database {
    fn from(path: &Path) -> Database {
        Database { file: DatabaseFile::new(path) }
    }
}

impl std::fmt::Display for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file.fmt(f)
    }
}
