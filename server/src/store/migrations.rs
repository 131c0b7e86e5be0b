//! The migrations that `build.rs` has listed.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

/// A migration's version, description and text.
type Listed = (i64, &'static str, &'static str);

pub(super) fn sqlite() -> Migrator {
    migrator(include!(concat!(env!("OUT_DIR"), "/sqlite_migrations.rs")))
}

pub(super) fn postgres() -> Migrator {
    migrator(include!(concat!(env!("OUT_DIR"), "/postgres_migrations.rs")))
}

fn migrator(list: &[Listed]) -> Migrator {
    let migration = |&(version, description, text): &Listed| {
        Migration::new(version, description.into(), MigrationType::Simple, text.into_sql_str(), false)
    };
    Migrator::with_migrations(list.iter().map(migration).collect())
}
