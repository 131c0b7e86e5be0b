//! Where a database is, and what can be done to it without a server.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::str::FromStr;

use sqlx::sqlite::SqliteConnectOptions;

use super::postgres::{DatabaseServer, Role};
use super::sql::Connection;
use super::sqlite::DatabaseFile;
use super::transfer;

/// Where a database is: a path, an `sqlite:` URL or a `postgres://` URL. It is displayed without any password.
#[derive(Clone, Debug)]
pub struct Database {
    pub(super) location: Location,
}

// Callers of 0.1.0 may rely on these. sqlx's options lack them, but a `Database` never changes once it is parsed.
impl UnwindSafe for Database {}
impl RefUnwindSafe for Database {}

#[derive(Clone, Debug)]
pub(super) enum Location {
    Sqlite(DatabaseFile),
    Postgres(DatabaseServer),
}

impl Database {
    /// Writes a consistent copy as an SQLite file, also while servers are running. It appears only once it is whole.
    pub async fn back_up(&self, copy: &Path) -> anyhow::Result<()> {
        match &self.location {
            Location::Sqlite(file) => file.back_up(copy).await,
            Location::Postgres(server) => transfer::back_up(server, copy).await,
        }
    }

    /// Fills this database, which must be empty, from an SQLite file of this or any earlier release.
    /// The file stays as it is, and no server may be running on it.
    pub async fn restore(&self, source: &Path) -> anyhow::Result<()> {
        let source = DatabaseFile::new(source);
        source.require_stopped().await?;
        match &self.location {
            Location::Sqlite(file) => source.back_up(file.path()).await,
            Location::Postgres(server) => transfer::restore(&source, server).await,
        }
    }

    /// Whether several nodes could share it.
    pub(crate) fn has_nodes(&self) -> bool {
        match self.location {
            Location::Sqlite(_) => false,
            Location::Postgres(_) => true,
        }
    }

    pub(super) async fn connect_to_read(&self) -> sqlx::Result<Connection> {
        match &self.location {
            Location::Sqlite(file) => file.connect_to_read().await,
            Location::Postgres(server) => server.connect(Role::Reader).await,
        }
    }

    async fn host_token(&self) -> anyhow::Result<String> {
        match &self.location {
            Location::Sqlite(file) => {
                file.require().await?;
                file.host_token()
            }
            Location::Postgres(server) => {
                let mut db = server.connect(Role::Reader).await.map_err(|error| server.fault(error))?;
                let installation = server.require(&mut db).await;
                db.close().await;
                Ok(installation?.host_token)
            }
        }
    }
}

/// The host's token for an existing database.
pub fn host_token(database: &Database) -> anyhow::Result<String> {
    let read = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(database.host_token());
    // On a thread of its own, because the caller may be inside a runtime or outside any.
    std::thread::scope(|scope| scope.spawn(read).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl FromStr for Database {
    type Err = String;

    /// No error quotes the text, which may hold a password.
    fn from_str(text: &str) -> Result<Database, String> {
        const FAULT: &str = "give a path, an sqlite: URL or a postgres:// URL";
        if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            return Ok(Database { location: Location::Postgres(text.parse()?) });
        }
        if text.contains(":memory:") || text.contains("mode=memory") || text.is_empty() {
            return Err("the database must be a file, since every move is stored".into());
        }
        if text.starts_with("sqlite:") {
            let options = SqliteConnectOptions::from_str(text).map_err(|error| error.to_string())?;
            return Ok(options.get_filename().into());
        }
        // Other ways to name a server would otherwise become the names of new files.
        let names_a_server =
            text.starts_with("postgres:") || ["://", "host=", "dbname="].iter().any(|it| text.contains(it));
        if names_a_server {
            return Err(format!("that kind of address is not supported; {FAULT}"));
        }
        Ok(Path::new(text).into())
    }
}

impl From<&Path> for Database {
    fn from(path: &Path) -> Database {
        Database { location: Location::Sqlite(DatabaseFile::new(path)) }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location::Sqlite(file) => file.fmt(f),
            Location::Postgres(server) => server.fmt(f),
        }
    }
}
