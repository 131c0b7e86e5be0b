//! Lists the migrations, and has a new one or a new web file trigger a rebuild.
//!
//! sqlx's `migrate!` would do the listing, but its macros build sqlx and SQLite a second time.

use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() -> std::io::Result<()> {
    // `migrations` is a link to the workspace's folder, so that `cargo package` packs it. Where Git
    // checks links out as text files, as it does on Windows, the folder is read in place.
    let folder = Path::new(if Path::new("migrations").is_dir() { "migrations" } else { "../migrations" });
    println!("cargo::rerun-if-changed={}", folder.display());
    if std::env::var("PROFILE").as_deref() == Ok("release") {
        println!("cargo::rerun-if-changed=web");
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    std::fs::write(out.join("sqlite_migrations.rs"), list(folder)?)?;
    std::fs::write(out.join("postgres_migrations.rs"), list(&folder.join("postgres"))?)
}

/// The `.sql` files in a folder, as Rust for a slice of versions, descriptions and texts.
fn list(folder: &Path) -> std::io::Result<String> {
    let mut items = String::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some(stem) = name.strip_suffix(".sql") else { continue };
        let (version, description) = stem.split_once('_').expect("a migration is named like 0001_matches.sql");
        let version: i64 = version.parse().expect("a migration's name begins with its number");
        let text = std::fs::read_to_string(entry.path())?;
        let _ = writeln!(items, "({version}, {description:?}, {text:?}),");
    }
    Ok(format!("&[\n{items}]"))
}
