//! The database as a file: making sure that it is ours, locking it and copying it.
//!
//! Only SQLite may open the file itself. On Unix, closing any descriptor of a file drops all the locks
//! that the process holds on it, those of a running server included.

use std::fmt;
use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection as _, SqliteConnection};
use tempfile::NamedTempFile;

use super::recovery;
use crate::identity::new_token;
use crate::store::migrations;
use crate::store::sql::Connection;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Angl");
const MARK_AS_OURS: &str = "PRAGMA application_id = 0x416e676c";
/// SQLite's code for a file that is no database.
const NOT_A_DATABASE: &str = "26";
/// How long another program may hold the database before that counts as a storage failure.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
const MIN_TOKEN_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub(in crate::store) struct DatabaseFile {
    path: PathBuf,
}

impl DatabaseFile {
    pub(in crate::store) fn new(path: &Path) -> DatabaseFile {
        DatabaseFile { path: path.into() }
    }

    pub(in crate::store) fn path(&self) -> &Path {
        &self.path
    }

    /// Gives an empty file, which nobody else knows of, the schema.
    pub(in crate::store) async fn create(&self) -> anyhow::Result<Connection> {
        let mut db = self.options().connect().await?;
        migrate(&mut db, true).await?;
        Ok(Connection::Sqlite(db))
    }

    /// The writing connection, migrated and with an empty journal, and the lock to hold while it is used.
    pub(in crate::store) async fn open(&self) -> anyhow::Result<(Connection, File)> {
        if !self.path.is_file() {
            File::create_new(&self.path).with_context(|| format!("cannot write {self}"))?;
        }
        let is_new = self.is_empty().await?;
        let lock = self.lock()?;
        let mut db = self.options().connect().await.map_err(|error| self.fault(error))?;
        let migrated = migrate(&mut db, is_new).await;
        let mut db = Connection::Sqlite(db);
        let prepared = match migrated {
            Ok(()) => prepare_to_serve(&mut db).await.map_err(|error| self.fault(error)),
            Err(MigrateError::VersionMissing(_)) => {
                Err(anyhow!("{self} is from a newer version of Angel; upgrade to open it"))
            }
            Err(error) => Err(self.fault(error)),
        };
        if let Err(error) = prepared {
            db.close().await;
            return Err(error);
        }
        Ok((db, lock))
    }

    pub(in crate::store) async fn connect_to_read(&self) -> sqlx::Result<Connection> {
        Ok(Connection::Sqlite(self.options().read_only(true).connect().await?))
    }

    /// Fails unless the database exists, and is ours.
    pub(in crate::store) async fn require(&self) -> anyhow::Result<()> {
        ensure!(!self.is_empty().await?, "{self} is empty; start the server on it first");
        Ok(())
    }

    /// Fails unless the database exists, is ours, and has no server.
    pub(in crate::store) async fn require_stopped(&self) -> anyhow::Result<()> {
        self.require().await?;
        if self.beside("lock")?.exists() {
            self.lock()?;
        }
        Ok(())
    }

    /// The host's token, if this file has ever been served.
    pub(in crate::store) fn existing_host_token(&self) -> anyhow::Result<Option<String>> {
        if !self.beside("host-token")?.exists() {
            return Ok(None);
        }
        self.host_token().map(Some)
    }

    /// The token is kept in a file that only its owner can read, and so is in no copy of the database.
    pub(in crate::store) fn host_token(&self) -> anyhow::Result<String> {
        let path = self.beside("host-token")?;
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => write_new_token(&path),
            text => text,
        };
        let text = text.with_context(|| format!("cannot use {}", path.display()))?;
        let token = text.trim_start_matches('\u{feff}').trim();
        if token.len() < MIN_TOKEN_BYTES {
            bail!("the token in {} is too short; delete the file to get a new one", path.display());
        }
        Ok(token.into())
    }

    pub(in crate::store) async fn back_up(&self, copy: &Path) -> anyhow::Result<()> {
        self.require().await?;
        ensure!(!copy.exists(), "{} already exists", copy.display());
        let failed = || format!("cannot write {}", copy.display());
        let draft = draft_of(copy).with_context(failed)?;
        let mut db = self.options().connect().await.map_err(|error| self.fault(error))?;
        let copied = sqlx::query("VACUUM INTO ?").bind(draft.path().to_string_lossy()).execute(&mut db).await;
        db.close().await?;
        copied.map_err(|error| anyhow!("{}: {error}", failed()))?;
        publish(draft, copy).with_context(failed)
    }

    fn plain_options(&self) -> SqliteConnectOptions {
        // An absolute path, because SQLite would read one that starts with `file:` as a URL.
        let path = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        SqliteConnectOptions::new().filename(path).disable_statement_logging()
    }

    fn options(&self) -> SqliteConnectOptions {
        // On macOS a plain sync stops at the drive's cache. Elsewhere `fullfsync` does nothing.
        self.plain_options().synchronous(SqliteSynchronous::Full).pragma("fullfsync", "ON").busy_timeout(BUSY_TIMEOUT)
    }

    /// Whether the file is still empty. It fails if the file is another program's.
    async fn is_empty(&self) -> anyhow::Result<bool> {
        let metadata = std::fs::metadata(&self.path).with_context(|| format!("cannot read {self}"))?;
        if metadata.len() == 0 {
            return Ok(true);
        }
        let is_ours = match self.application_id().await {
            Ok(id) => id == APPLICATION_ID,
            Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(NOT_A_DATABASE) => false,
            Err(error) => return Err(self.fault(error)),
        };
        ensure!(is_ours, "{self} is not an Angel database");
        Ok(false)
    }

    /// `immutable` reads the file as it stands, and so can change nothing, even beside it. `writable_schema`
    /// makes SQLite bear with a header that a checkpoint has written ahead of the other pages.
    async fn application_id(&self) -> sqlx::Result<i32> {
        let options = self.plain_options().read_only(true).immutable(true).pragma("writable_schema", "ON");
        let mut db = options.connect().await?;
        let id = sqlx::query_scalar("PRAGMA application_id").fetch_one(&mut db).await;
        db.close().await?;
        id
    }

    fn lock(&self) -> anyhow::Result<File> {
        let path = self.beside("lock")?;
        let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => bail!("{self} is in use by another angel-server"),
            Err(TryLockError::Error(error)) => Err(self.fault(error)),
        }
    }

    /// A file that belongs with the database, by whichever link that is reached.
    fn beside(&self, extension: &str) -> anyhow::Result<PathBuf> {
        Ok(self.path.canonicalize().map_err(|error| self.fault(error))?.with_added_extension(extension))
    }

    fn fault(&self, error: impl fmt::Display) -> anyhow::Error {
        anyhow!("cannot use {self}: {error}")
    }
}

impl fmt::Display for DatabaseFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

async fn migrate(db: &mut SqliteConnection, is_new: bool) -> Result<(), MigrateError> {
    if is_new {
        // Before the switch to WAL, so that the mark is in the file itself.
        sqlx::query(MARK_AS_OURS).execute(&mut *db).await?;
    }
    migrations::sqlite().run_direct(None, db, false).await?;
    Ok(())
}

async fn prepare_to_serve(db: &mut Connection) -> sqlx::Result<()> {
    // `secure_delete` overwrites an erased name where it stood.
    db.script("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864; PRAGMA secure_delete = FAST").await?;
    recovery::empty_journal(db).await
}

fn write_new_token(path: &Path) -> std::io::Result<String> {
    let token = new_token();
    let mut draft = draft_of(path)?;
    writeln!(draft, "{token}")?;
    publish(draft, path)?;
    Ok(token)
}

/// An empty file that only its owner can read, beside the one that it is to become.
pub(in crate::store) fn draft_of(path: &Path) -> std::io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".angel-draft").tempfile_in(std::path::absolute(path)?.with_file_name(""))
}

/// Gives a finished draft its name, for good.
pub(in crate::store) fn publish(draft: NamedTempFile, path: &Path) -> std::io::Result<()> {
    let folder = draft.path().with_file_name("");
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    // Not every system can sync a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
