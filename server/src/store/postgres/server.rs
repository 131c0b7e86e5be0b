//! The database as a PostgreSQL server: reaching it, making sure that it is ours, and migrating it.

use std::fmt;
use std::str::FromStr;

use anyhow::{anyhow, bail, ensure};
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use uuid::Uuid;

use super::link::{Link, Role};
use crate::store::migrations;
use crate::store::sql::{Connection, Row, Sql};

/// It is displayed without its password.
#[derive(Clone)]
pub(in crate::store) struct DatabaseServer {
    options: Box<PgConnectOptions>,
}

/// The row that marks a database as ours.
pub(in crate::store) struct Installation {
    pub(in crate::store) id: Uuid,
    pub(in crate::store) host_token: String,
    /// The migration that a server must know.
    oldest_version: i64,
    /// The last migration that has been run.
    version: i64,
}

impl DatabaseServer {
    pub(in crate::store) async fn connect(&self, role: Role) -> sqlx::Result<Connection> {
        Ok(Connection::Postgres(Link::open(&self.options, role).await?))
    }

    /// Sets an empty database up, or brings ours up to date. Nodes that start together take turns.
    pub(in crate::store) async fn migrate(&self) -> anyhow::Result<Installation> {
        let mut db = self.connect(Role::Maintenance).await.map_err(|error| self.fault(error))?;
        self.find_installation(&mut db).await?;
        self.check_settings(&mut db).await?;
        if let Connection::Postgres(link) = &mut db {
            let mut migrator = migrations::postgres();
            // During an upgrade, an older node may start on a database that a newer one has added to.
            migrator.set_ignore_missing(true);
            migrator.run_direct(None, link.native(), false).await.map_err(|error| self.fault(error))?;
        }
        let installation = self.require(&mut db).await;
        db.close().await;
        installation
    }

    /// Fails unless the database has been set up, and is ours.
    pub(in crate::store) async fn require(&self, db: &mut Connection) -> anyhow::Result<Installation> {
        self.find_installation(db).await?.ok_or_else(|| anyhow!("{self} is empty; start the server on it first"))
    }

    /// Fails unless this version knows exactly the database's tables, as copying all of them needs.
    pub(in crate::store) fn require_same_version(&self, installation: &Installation) -> anyhow::Result<()> {
        ensure!(installation.version == known_version(), "{self} is from another version of Angel; use that one");
        Ok(())
    }

    pub(in crate::store) fn fault(&self, error: impl fmt::Display) -> anyhow::Error {
        let why = error.to_string().replace('\n', " ");
        let why = why.trim_start_matches("error returned from database: ");
        anyhow!("cannot use {self}: {}", why.trim_start_matches("error communicating with database: "))
    }

    /// `None` if the database is empty. It fails if the database is another program's, or too new.
    async fn find_installation(&self, db: &mut Connection) -> anyhow::Result<Option<Installation>> {
        let query = Sql::new(
            "SELECT relname::TEXT FROM pg_class c
             WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
               AND relkind IN ('r', 'p') AND relname <> '_sqlx_migrations'
               AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')",
        );
        let tables: Vec<String> =
            db.decoded(query, |row| row.get("relname")).await.map_err(|error| self.fault(error))?;
        let Some(first) = tables.first() else { return Ok(None) };
        if !tables.iter().any(|table| table == "angel_installation") {
            bail!("{self} is not an Angel database: it has other tables, such as {first:?}");
        }
        let query =
            Sql::new("SELECT *, (SELECT max(version) FROM _sqlx_migrations) AS version FROM angel_installation");
        let installation = db.decoded(query, Installation::read).await.map_err(|error| self.fault(error))?.pop();
        if installation.as_ref().is_some_and(|found| found.oldest_version > known_version()) {
            bail!("{self} is from a newer version of Angel; upgrade to open it");
        }
        Ok(installation)
    }

    async fn check_settings(&self, db: &mut Connection) -> anyhow::Result<()> {
        let query = Sql::new(
            "SELECT current_setting('transaction_read_only') = 'off' AS writable,
                    current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII') AS takes_any_name,
                    current_setting('fsync') = 'on' AS syncs",
        );
        for settings in db.rows(query).await.map_err(|error| self.fault(error))? {
            ensure!(settings.get::<bool>("writable")?, "{self} is read-only; give the address of the primary");
            ensure!(
                settings.get::<bool>("takes_any_name")?,
                "{self} cannot hold every name; create it with ENCODING 'UTF8'"
            );
            if !settings.get::<bool>("syncs")? {
                tracing::warn!("PostgreSQL has fsync off, so a power loss can lose moves that were announced");
            }
        }
        Ok(())
    }
}

fn known_version() -> i64 {
    migrations::postgres().iter().map(|migration| migration.version).max().unwrap_or(0)
}

impl Installation {
    fn read(row: &Row) -> sqlx::Result<Installation> {
        Ok(Installation {
            id: row.get("id")?,
            host_token: row.get("host_token")?,
            oldest_version: row.get("oldest_version")?,
            version: row.get("version")?,
        })
    }
}

impl FromStr for DatabaseServer {
    type Err = String;

    /// The error quotes no part of the URL, in which a stray character can put the password anywhere.
    fn from_str(url: &str) -> Result<DatabaseServer, String> {
        const FAULT: &str = "give a URL such as postgres://user:password@host:5432/name?sslmode=verify-full, \
            with one host, and with any / ? # or @ in the password written as %2F %3F %23 or %40";
        let address = url.split_once("://").map_or(url, |(_, rest)| rest);
        let after_host = address.find(['/', '?', '#']).map_or("", |start| &address[start..]);
        if after_host.contains('@') {
            return Err(FAULT.into());
        }
        let mut options = PgConnectOptions::from_str(url).or(Err(FAULT))?.disable_statement_logging();
        if options.get_application_name().is_none() {
            options = options.application_name("angel-server");
        }
        Ok(DatabaseServer { options: Box::new(options) })
    }
}

impl fmt::Display for DatabaseServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = &self.options;
        let user = options.get_username();
        write!(
            f,
            "postgres://{user}@{}:{}/{}",
            options.get_host(),
            options.get_port(),
            options.get_database().unwrap_or(user)
        )
    }
}

impl fmt::Debug for DatabaseServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
