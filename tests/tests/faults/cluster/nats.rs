//! The ways to reach NATS: a password, TLS, several servers, and one that another installation uses too.

use std::process::Command;

use angel_tests::{Nats, Postgres, Proxy, Server, Table, binary, free_port};
use serde_json::json;

use crate::ledger::Ledger;
use crate::steps::{metric, play};

fn node(postgres: &Postgres, flags: &[&str]) -> Server {
    let mut node = Server::stopped_at(&postgres.url(), flags);
    node.restart();
    node
}

/// Starts a node that must fail, and returns its one line.
fn refusal(postgres: &Postgres, flags: &[&str]) -> String {
    let mut command = Command::new(binary("angel-server"));
    command.args(["--listen", "127.0.0.1:0", "--log-level", "error", "--database", &postgres.url()]);
    let output = command.args(flags).output().unwrap();
    let line = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && line.lines().count() == 1, "{line}");
    line
}

/// A match with one player on each node.
async fn across([first, second]: &[Server; 2]) -> Table {
    Table::between(first.guest().await, second.guest().await, json!({})).await
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_nats_that_cannot_be_used_is_refused_in_one_line_without_its_password() {
    let (postgres, nats) = (Postgres::start(), Nats::with(&["--user", "angel", "--pass", "right/one"]));
    let right = node(&postgres, &["--nats", &format!("nats://angel:right%2Fone@{}", nats.address)]);
    assert_eq!(right.get("/healthz").await.0, 200);

    let (other_nats, closed) = (Nats::start(), Proxy::balancer());
    for (url, words) in [
        (format!("nats://angel:wrong-one@{}", nats.address), "authorization"),
        (format!("nats://angel:wrong-one@{}", closed.address), "cannot use NATS"),
        (other_nats.url(), "the same one"),
    ] {
        let line = refusal(&postgres, &["--nats", &url]);
        assert!(line.contains(words) && !line.contains("wrong-one"), "{line}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn nodes_reach_nats_over_tls_and_check_its_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: String| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_string()
    };
    let [made, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_string()]).unwrap());
    let (own, other) = (save("own", made.cert.pem()), save("other", other.cert.pem()));
    let key = save("key", made.signing_key.serialize_pem());
    let nats = Nats::with(&["--tls", "--tlscert", &own, "--tlskey", &key, "--user", "angel", "--pass", "s3cret"]);
    let (postgres, url) = (Postgres::start(), format!("tls://angel:s3cret@{}", nats.address));

    assert!(refusal(&postgres, &["--nats", &url, "--nats-ca", &other]).contains("certificate"));
    assert!(refusal(&postgres, &["--nats", &url]).contains("certificate"));
    assert!(refusal(&postgres, &["--nats", &url, "--nats-ca", "missing.pem"]).contains("missing.pem"));
    let plain = Nats::start();
    assert!(refusal(&postgres, &["--nats", &format!("tls://{}", plain.address)]).contains("cannot use NATS"));

    let nodes = [(); 2].map(|()| node(&postgres, &["--nats", &url, "--nats-ca", &own, "--log-level", "debug"]));
    play(&mut across(&nodes).await, 0..4, &Ledger::default()).await;
    assert!(nodes.iter().all(|node| !node.log().contains("s3cret")));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn with_several_urls_play_goes_on_while_each_nats_is_down_in_turn() {
    let routes = [(); 2].map(|()| format!("nats://127.0.0.1:{}", free_port()));
    // The servers do not tell of each other, so a node has only its URLs to go by.
    let start = |own: &str, other: &str| {
        Nats::with(&["--cluster_name", "angel", "--cluster", own, "--routes", other, "--no_advertise"])
    };
    let mut servers = [start(&routes[0], &routes[1]), start(&routes[1], &routes[0])];
    let (postgres, ledger) = (Postgres::start(), Ledger::default());
    let urls = format!("{},{}", servers[0].url(), servers[1].url());
    let nodes = [(); 2].map(|()| node(&postgres, &["--nats", &urls]));
    let mut table = across(&nodes).await;
    for (turn, nats) in (0..).zip(&mut servers) {
        nats.crash();
        play(&mut table, 4 * turn..4 * turn + 4, &ledger).await;
        nats.restart();
    }
    // A node can also start while one of them is down.
    servers[0].crash();
    assert_eq!(metric(&node(&postgres, &["--nats", &urls]), "angel_matches_playing").await, 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn two_installations_share_one_nats() {
    let (nats, databases) = (Nats::start(), [Postgres::start(), Postgres::start()]);
    let clusters = databases.each_ref().map(|postgres| [(); 2].map(|()| node(postgres, &["--nats", &nats.url()])));
    let mut tables = [across(&clusters[0]).await, across(&clusters[1]).await];
    for (table, nodes) in tables.iter_mut().zip(&clusters) {
        play(table, 0..4, &Ledger::default()).await;
        assert_eq!(metric(&nodes[1], "angel_players_online").await, 2);
    }
}
