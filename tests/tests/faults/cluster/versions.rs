//! A node beside one of a later version, which the test plays: it adds to the tables, and to the packets.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use angel_tests::{PATIENCE, Server, Setup, Table};
use reqwest::Method;
use serde_json::json;

use crate::ledger::Ledger;
use crate::steps::play;

/// Writes and reads a little of everything, often enough that each connection has prepared its statements.
async fn use_everything(server: &Server) {
    let token = server.host_token();
    for _ in 0..3 {
        let mut table = Table::new(server, json!({})).await;
        play(&mut table, 0..2, &Ledger::default()).await;
        table.angel.ask("resign", json!({ "match": table.id })).await;
        let wish = json!({ "name": "Club night", "rules": "king" });
        let (status, contest) = server.call(Method::POST, "/api/v1/host/contests", &token, wish).await;
        assert_eq!(status, 200, "{contest}");
        for route in [
            format!("contests/{}", contest["id"].as_str().unwrap()),
            format!("matches/{}", table.id),
            format!("players/{}", table.angel.player["id"].as_str().unwrap()),
            "contests".into(),
            "leaderboard".into(),
            "matches".into(),
        ] {
            server.json(&format!("/api/v1/{route}")).await;
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_migration_that_adds_to_every_table_disturbs_no_running_node() {
    let server = Server::on(Setup::Cluster(1), &["--no-rate-limits"]);
    let postgres = server.postgres().unwrap();
    use_everything(&server).await;
    for table in postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").lines() {
        postgres.sql(&format!("ALTER TABLE {table} ADD COLUMN novelty BIGINT NOT NULL DEFAULT 0"));
    }
    use_everything(&server).await;
    assert!(!server.log().contains("ERROR"), "{}", server.log());
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_node_passes_over_the_fields_and_packets_that_it_does_not_know() {
    let mut server = Server::on(Setup::Cluster(1), &[]);
    let cluster = server.cluster();
    let installation = cluster.postgres.sql("SELECT replace(id, '-', '') FROM angel_installation");
    let older = cluster.postgres.sql("SELECT id FROM nodes");
    let newer = cluster.postgres.sql(
        "INSERT INTO nodes (epoch, label, alone, backend, steady_since, expires_at)
         VALUES (0, '', FALSE, 0, now(), now() + INTERVAL '1 hour') RETURNING id",
    );
    let header = format!(r#"{{"from":{newer},"marks":{{"offset":0,"ack":0,"gap":false,"novelty":1}},"novelty":1}}"#);
    let frame = [&header, "novelty {}", r#"registry {"Novelty":1}"#, r#"sync {"Ask":7}"#, ""].join("\n");
    let mut nats = TcpStream::connect(&cluster.nats.address).unwrap();
    nats.set_read_timeout(Some(PATIENCE)).unwrap();
    write!(nats, "CONNECT {{}}\r\nSUB angel.{installation}.{newer} 1\r\n").unwrap();
    write!(nats, "PUB angel.{installation}.{older} {}\r\n{frame}\r\n", frame.len()).unwrap();

    // The node's heartbeats keep coming, ten a second, whether it answers or not.
    let mut lines = BufReader::new(nats).lines().map(Result::unwrap).take(1000);
    assert!(lines.any(|line| line == r#"sync {"Answer":7}"#));
    assert_eq!(server.log().matches("may be of a newer version").count(), 2);
}
