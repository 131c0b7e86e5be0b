//! Starting, stopping, and refusing to start.

use std::path::Path;
use std::process::Command;

use angel_tests::{Server, Table, binary};
#[cfg(unix)]
use rustix::process::Signal;
use serde_json::json;
use sqlx::Connection;

use crate::sql;

/// Starts a server that must refuse to, and returns its one line.
fn refusal(listen: &str, database: &Path) -> String {
    let before = std::fs::read(database).ok();
    let output =
        Command::new(binary("angel-server")).args(["--listen", listen, "--database"]).arg(database).output().unwrap();
    let line = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), line.lines().count(), output.stdout.len()), (Some(1), 1, 0), "{line}");
    assert_eq!(std::fs::read(database).ok(), before, "the file was changed");
    line
}

#[tokio::test]
async fn a_busy_port_leaves_no_database() {
    let server = Server::start();
    let line = refusal(&server.address, &server.folder.path().join("other.db"));
    assert!(line.contains(&format!("cannot listen on {}", server.address)), "{line}");
}

#[tokio::test]
async fn a_path_that_cannot_be_written_is_named() {
    let folder = tempfile::tempdir().unwrap();
    assert!(refusal("127.0.0.1:0", &folder.path().join("missing/angel.db")).contains("missing/angel.db"));
    assert!(refusal("127.0.0.1:0", folder.path()).contains("cannot write"));
}

#[tokio::test]
async fn a_file_of_another_program_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (text, other) = (folder.path().join("notes.txt"), folder.path().join("other.db"));
    std::fs::write(&text, "dear diary").unwrap();
    let mut db = sql(&other).await;
    sqlx::query("PRAGMA journal_mode = WAL; CREATE TABLE matches (x)").execute(&mut db).await.unwrap();
    db.close().await.unwrap();
    for path in [text, other] {
        assert!(refusal("127.0.0.1:0", &path).contains("is not an Angel database"));
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[tokio::test]
async fn a_database_from_a_newer_version_is_left_alone() {
    let mut server = Server::on_sqlite();
    server.stop(Signal::TERM);
    let mut db = sql(&server.database()).await;
    let future = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
        VALUES (9999, 'future', 1, x'00', 0)";
    sqlx::query(future).execute(&mut db).await.unwrap();
    db.close().await.unwrap();
    assert!(refusal("127.0.0.1:0", &server.database()).contains("newer version"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_second_server_is_kept_off_the_file_by_any_of_its_names() {
    let server = Server::on_sqlite();
    let link = server.folder.path().join("link.db");
    std::os::unix::fs::symlink(server.database(), &link).unwrap();
    for path in [server.database(), link] {
        assert!(refusal("127.0.0.1:0", &path).contains("in use by another angel-server"));
    }
    server.guest().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_signal_stops_it_cleanly_and_the_match_goes_on_afterwards() {
    for signal in [Signal::INT, Signal::TERM] {
        let mut server = Server::on_sqlite();
        let mut table = Table::new(&server, json!({})).await;
        table.play(json!([[3, 4], [0, 2]])).await;
        assert!(server.stop(signal).success());
        assert_eq!(table.angel.closed().await, Some(1001));
        assert!(!server.database().with_extension("db-wal").exists(), "the database is left as one file");
        assert!(server.log().lines().all(|line| line.contains(" INFO ")), "{}", server.log());
        server.restart();
        table.reconnect(&server).await;
        table.play(json!([[1, 4], [2, 4]])).await;
    }
}

#[tokio::test]
async fn flags_come_from_the_environment_and_the_database_can_be_a_url() {
    let mut server = Server::on_sqlite();
    let token = server.host_token();
    server.kill();
    let mut command = Command::new(binary("angel-server"));
    command.env("ANGEL_DATABASE", format!("sqlite://{}?mode=rwc", server.database().display()));
    let output = command.env("ANGEL_NO_RATE_LIMITS", "1").arg("host-token").output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), token);
}

#[tokio::test]
async fn a_backup_taken_in_mid_match_restores_it() {
    let (server, mut restored) = (Server::start(), Server::stopped(&[]));
    let mut table = Table::new(&server, json!({})).await;
    table.play(json!([[3, 4], [0, 2]])).await;
    assert!(server.subcommand("backup").arg(restored.database()).status().unwrap().success());
    let again = server.subcommand("backup").arg(restored.database()).output().unwrap();
    assert!(String::from_utf8_lossy(&again.stderr).contains("already exists"));

    restored.restart();
    table.reconnect(&restored).await;
    assert_eq!(table.angel.expect(json!({ "type": "state" })).await["moves"], json!([[3, 4], [0, 2]]));
    table.play(json!([[1, 4]])).await;
    assert_ne!(restored.host_token(), server.host_token(), "a copy holds no host token");
}
