//! One server on PostgreSQL: starting on it, and moving to it and back.

use std::process::Command;

use angel_tests::{Postgres, Proxy, Server, Table, binary, eventually};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Row;

use crate::releases::{assert_opens_whole, releases};
use crate::{export, finish, sql};

const PASSWORD: &str = "hunter2-s3cret";

/// Runs a command that must fail, and returns its one line.
fn refusal(words: &[&str]) -> String {
    let mut command = Command::new(binary("angel-server"));
    let output = command.args(["--listen", "127.0.0.1:0"]).args(words).output().unwrap();
    let line = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.success(), line.lines().count(), output.stdout.len()), (false, 1, 0), "{line}");
    assert!(!line.contains("s3cret"), "{line}");
    line
}

fn succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn started_at(url: &str) -> Server {
    let mut server = Server::stopped_at(url, &["--no-rate-limits"]);
    server.restart();
    server
}

#[test]
fn flags_that_cannot_work_are_refused_in_one_line_without_their_passwords() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("angel.db");
    let nats = format!("nats://ada:{PASSWORD}@127.0.0.1:4222");
    assert!(refusal(&["--database", file.to_str().unwrap(), "--nats", &nats]).contains("--nats needs"));
    assert!(!file.exists());

    let closed_port = format!("postgres://ada:{PASSWORD}@127.0.0.1:{}/angel", angel_tests::free_port());
    assert!(refusal(&["--database", &closed_port]).contains("cannot use postgres://ada@127.0.0.1:"));
    for (flag, value) in [
        ("--database", "postgres://ada:s3cret@127.0.0.1:1,127.0.0.1:2/angel"),
        ("--database", "postgres://127.0.0.1:1/s3cret@127.0.0.1/angel"),
        ("--database", "mysql://ada:s3cret@127.0.0.1/angel"),
        ("--database", "host=127.0.0.1 password=s3cret"),
        ("--nats", "http://ada:s3cret@127.0.0.1"),
        ("--nats", "nats://ada:s3cret/x@127.0.0.1"),
    ] {
        assert!(refusal(&[flag, value]).contains(&format!("{flag}: ")), "{value}");
    }

    let mut help = Command::new(binary("angel-server"));
    let help = help.arg("--help").env("ANGEL_DATABASE", &closed_port).env("ANGEL_NATS", &nats).output().unwrap();
    assert!(help.status.success() && !String::from_utf8_lossy(&help.stdout).contains(PASSWORD));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_cannot_be_used_is_refused_in_one_line_and_left_alone() {
    let postgres = Postgres::start();
    let url = |name| format!("postgres://angel@{}/{name}", postgres.address);
    assert!(refusal(&["--database", &url("missing")]).contains("does not exist"));
    assert!(refusal(&["host-token", "--database", &postgres.url()]).contains("is empty"));
    postgres.sql("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
    assert!(refusal(&["--database", &url("latin")]).contains("UTF8"));
    postgres.sql("CREATE DATABASE replica");
    postgres.sql("ALTER DATABASE replica SET default_transaction_read_only = on");
    assert!(refusal(&["--database", &url("replica")]).contains("read-only"));

    postgres.sql("CREATE TABLE matches (score INT)");
    assert!(refusal(&["--database", &postgres.url()]).contains("is not an Angel database"));
    assert_eq!(postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"), "matches");
    postgres.sql("DROP TABLE matches");

    let mut server = started_at(&postgres.url());
    assert!(refusal(&["--database", &postgres.url()]).contains("give each of them --nats"));
    server.guest().await;

    // A later version's additions are no obstacle, unless it says that they are.
    postgres.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'future', now(), TRUE, '', 0)");
    server.restart();
    server.kill();
    postgres.sql("UPDATE angel_installation SET oldest_version = 9999");
    assert!(refusal(&["--database", &postgres.url()]).contains("newer version"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn it_connects_with_a_password_over_tls_and_checks_the_certificate() {
    let mut postgres = Postgres::start();
    let folder = tempfile::tempdir().unwrap();
    let [own, other] = ["own", "other"].map(|name| {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_string()]).unwrap();
        std::fs::write(folder.path().join(name), made.cert.pem()).unwrap();
        (made, folder.path().join(name))
    });
    postgres.write("server.crt", &own.0.cert.pem());
    postgres.write("server.key", &own.0.signing_key.serialize_pem());
    postgres.write("pg_hba.conf", "host all angel 127.0.0.1/32 trust\nhostssl all club 127.0.0.1/32 scram-sha-256\n");
    postgres.sql("ALTER SYSTEM SET ssl = on");
    postgres.sql(&format!("CREATE ROLE club LOGIN PASSWORD '{PASSWORD}'"));
    postgres.sql("CREATE DATABASE club OWNER club");
    postgres.restart();

    let url = |password: &str, authority: &std::path::Path| {
        let address = &postgres.address;
        format!("postgres://club:{password}@{address}/club?sslmode=verify-full&sslrootcert={}", authority.display())
    };
    assert!(refusal(&["--database", &url("wrong-s3cret", &own.1)]).contains("password authentication failed"));
    assert!(refusal(&["--database", &url(PASSWORD, &other.1)]).contains("certificate"));
    let mut server = Server::stopped_at(&url(PASSWORD, &own.1), &["--log-level", "debug"]);
    server.restart();
    finish(&server, &server.guest().await, &server.guest().await).await;
    assert!(server.log().contains("postgres://club@127.0.0.1") && !server.log().contains(PASSWORD));
    let (status, _) = server.call(Method::GET, "/api/v1/host/overview", &server.host_token(), Value::Null).await;
    assert_eq!(status, 200);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn older_matches_get_the_presets_that_their_rules_have_become() {
    let postgres = Postgres::start();
    let mut server = started_at(&postgres.url());
    for rules in [json!("far-wall"), json!({ "dimensions": 3, "power": [13, 13, 13], "blocks": 3, "rounds": 120 })] {
        let mut table = Table::new(&server, json!({ "rules": rules })).await;
        table.devil.ask("resign", json!({ "match": table.id })).await;
    }
    server.kill();
    let tallies = "SELECT player, preset, side, won, lost FROM tallies ORDER BY player";
    let named = postgres.sql(tallies);
    postgres.sql("UPDATE matches SET preset = NULL; UPDATE tallies SET preset = ''");
    postgres.sql("DELETE FROM _sqlx_migrations WHERE version = 5");

    server.restart();
    assert_eq!(postgres.sql("SELECT string_agg(preset, ' ' ORDER BY number) FROM matches"), "far-wall highway");
    assert_eq!((named.lines().count(), postgres.sql(tallies)), (4, named.clone()));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_database_of_any_release_is_restored_whole() {
    for release in releases() {
        let postgres = Postgres::start();
        // A server that has only been tried on the database is no obstacle.
        let mut server = started_at(&postgres.url());
        let file = server.folder.path().join("old.db");
        std::fs::copy(release.join("angel.db"), &file).unwrap();
        assert!(refusal(&["restore", "--database", &postgres.url(), file.to_str().unwrap()]).contains("in use"));
        server.stop(rustix::process::Signal::TERM);

        succeeds(server.subcommand("restore").arg(&file));
        assert!(std::fs::read(&file).unwrap() == std::fs::read(release.join("angel.db")).unwrap());
        assert!(refusal(&["restore", "--database", &postgres.url(), file.to_str().unwrap()]).contains("is not empty"));
        server.restart();
        assert_opens_whole(&server, &release).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_club_moves_up_and_back_in_mid_match() {
    let (mut small, postgres) = (Server::on_sqlite(), Postgres::start());
    let mut rated = Table::between(small.player("ada").await, small.player("bob").await, json!({})).await;
    rated.play(json!([[3, 4], [0, 2]])).await;
    rated.devil.ask("resign", json!({ "match": rated.id })).await;
    rated.devil.ask("say", json!({ "match": rated.id, "phrase": "good_game" })).await;
    let (remarks, token) = (format!("/api/v1/matches/{}/remarks", rated.id), rated.angel.token.clone());
    small.call(Method::PUT, "/api/v1/account/password", &token, json!({ "password": PASSWORD })).await;
    let rules = json!({ "first": "angel", "blocks": 2, "dimensions": 3 });
    let mut live = Table::between(rated.angel, rated.devil, json!({ "rules": rules })).await;
    live.play(json!([[0, 0, 1], [5, 5, 5]])).await;
    let seen = async |server: &Server| {
        let mut answers = vec![export(server, "").await];
        for route in ["leaderboard", "players/ada", "players/ada/ratings", "matches?player=bob&winner=angel"] {
            answers.push(server.json(&format!("/api/v1/{route}")).await);
        }
        for path in ["/api/v1/account", &remarks] {
            answers.push(server.call(Method::GET, path, &token, Value::Null).await.1);
        }
        answers
    };
    let before = seen(&small).await;
    let file = small.database();
    assert!(refusal(&["restore", "--database", &postgres.url(), file.to_str().unwrap()]).contains("in use"));
    // The last plies are then only in the WAL, and only in the journal.
    small.kill();

    let mut large = Server::stopped_at(&postgres.url(), &[]);
    succeeds(large.subcommand("restore").arg(&file));
    large.restart();
    assert_eq!((seen(&large).await, large.host_token()), (before, small.host_token()));
    live.reconnect(&large).await;
    live.play(json!([[6, 6, 6], [1, 0, 2]])).await;
    let mut newcomers = Table::new(&large, json!({})).await;
    newcomers.play(json!([[3, 4], [0, 2]])).await;
    newcomers.angel.ask("resign", json!({ "match": newcomers.id })).await;

    let mut back = Server::stopped(&[]);
    succeeds(large.subcommand("backup").arg(back.database()));
    assert_eq!(std::fs::read_dir(back.folder.path()).unwrap().count(), 1, "a backup is one file");
    back.restart();
    assert_eq!(seen(&back).await, seen(&large).await);
    assert_ne!(back.host_token(), large.host_token(), "a copy holds no host token");
    assert_same_views(&back, &postgres).await;
    live.reconnect(&back).await;
    live.play(json!([[7, 7, 7]])).await;
}

/// Both views have the same columns, in the same order, with the same values.
async fn assert_same_views(on_sqlite: &Server, postgres: &Postgres) {
    let mut db = sql(&on_sqlite.database()).await;
    for view in ["match_history", "ply_history"] {
        let query = format!("SELECT * FROM {view} ORDER BY 1, 2");
        let mut lines = Vec::new();
        let rows = sqlx::query(sqlx::AssertSqlSafe(query.as_str())).fetch_all(&mut db).await.unwrap();
        for row in &rows {
            let cell = |index| row.get_unchecked::<Option<String>, _>(index).unwrap_or_default();
            lines.push((0..row.len()).map(cell).collect::<Vec<_>>().join("|"));
        }
        // SQLite has 0 and 1 for false and true.
        assert_eq!(postgres.sql(&query).replace("|f|f|", "|0|0|"), lines.join("\n"));
        let names: Vec<&str> = rows[0].columns().iter().map(sqlx::Column::name).collect();
        let columns = format!("SELECT attname FROM pg_attribute WHERE attrelid = '{view}'::REGCLASS ORDER BY attnum");
        assert_eq!(postgres.sql(&columns), names.join("\n"));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_write_is_refused_once_its_nodes_row_is_gone() {
    let postgres = Postgres::start();
    let server = started_at(&postgres.url());
    let mut table = Table::new(&server, json!({})).await;
    // Another node takes the match over, as it would from a node that is frozen.
    postgres.sql(
        "DELETE FROM nodes;
         INSERT INTO nodes (epoch, label, alone, backend, steady_since, expires_at)
         VALUES (0, '', TRUE, (SELECT min(pid) FROM pg_stat_activity), now(), now() + INTERVAL '1 hour')",
    );
    table.devil.send("move", json!({ "match": table.id, "ply": 0, "at": [3, 4] })).await;
    eventually(|| server.log().contains("lease").then_some(()));
    assert_eq!(server.get("/healthz").await.0, 503);
    assert_eq!(postgres.sql("SELECT count(*) FROM ply_history"), "0");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_stops_answering_is_noticed_with_no_move_and_play_goes_on_after_it() {
    let postgres = Postgres::start();
    let link = Proxy::to(&postgres.address);
    let server = started_at(&Postgres::url_at(&link.address));
    let mut table = Table::new(&server, json!({})).await;
    link.freeze();
    eventually(|| server.log().contains("no answer within").then_some(()));
    let health = server.request(Method::GET, "/healthz").send().await.unwrap();
    assert_eq!((health.status().as_u16(), &health.headers()["retry-after"]), (503, &"1".parse().unwrap()));
    link.restore();
    eventually(|| server.log().contains("storage has recovered").then_some(()));
    table.reconnect(&server).await;
    table.play(json!([[3, 4], [0, 2]])).await;
}
