//! The `cluster` profile of `docker-compose.yml`, with its commands and its balancer run natively.

use std::process::Command;

use angel_tests::{Nats, Postgres, Server, Socket, Table, free_port, program};
use serde_json::{Value, json};

use crate::Daemon;
use crate::compose::{config, services};

const NODES: [&str; 3] = ["node1", "node2", "node3"];

/// A PostgreSQL as its image would set it up: with a password, and a database named after the user.
fn postgres(environment: &Value) -> Postgres {
    let [user, password] = ["POSTGRES_USER", "POSTGRES_PASSWORD"].map(|name| environment[name].as_str().unwrap());
    let mut postgres = Postgres::start();
    postgres.sql(&format!("ALTER ROLE {user} PASSWORD '{password}'"));
    postgres.sql(&format!("CREATE DATABASE {user}"));
    postgres.write("pg_hba.conf", "host all all 127.0.0.1/32 scram-sha-256");
    postgres.restart();
    postgres
}

/// Launches a node with its service's variables, in which only the addresses are changed.
fn node(service: &Value, postgres: &Postgres, nats: &Nats) -> Server {
    assert!(service["command"].is_null(), "a node runs the image's plain angel-server");
    let local = |value: &Value| {
        let value = value.as_str().unwrap();
        value.replace("@postgres:5432", &format!("@{}", postgres.address)).replace("nats:4222", &nats.address)
    };
    let environment = service["environment"].as_object().unwrap();
    assert!(local(&environment["ANGEL_DATABASE"]).contains(&postgres.address));
    assert_eq!(local(&environment["ANGEL_NATS"]), nats.url());
    let mut node = Server::stopped_at(&local(&environment["ANGEL_DATABASE"]), &["--log-level", "debug"]);
    node.wrapper.push("env".into());
    node.wrapper.extend(environment.iter().map(|(name, value)| format!("{name}={}", local(value))));
    node.launch();
    node
}

#[tokio::test]
#[ignore = "needs docker-compose, haproxy, PostgreSQL and nats-server"]
async fn the_cluster_profile_plays_on_while_each_node_is_lost_in_turn() {
    let config = config(Some("cluster"), &[("ANGEL_SUBNET", "127.0.0.0/24")]);
    assert_eq!(services(&config), ["balancer", "nats", "node1", "node2", "node3", "postgres"]);
    let services = &config["services"];
    for (name, service) in services.as_object().unwrap() {
        assert_eq!(service["ports"].is_array(), name == "balancer", "only the balancer is published");
    }

    let (postgres, nats) = (postgres(&services["postgres"]["environment"]), Nats::start());
    let mut nodes = NODES.map(|name| node(&services[name], &postgres, &nats));
    nodes.iter_mut().for_each(Server::await_ready);
    let front = format!("127.0.0.1:{}", free_port());
    let Value::Object(volume) = &services["balancer"]["volumes"][0] else { panic!("the balancer has no file") };
    assert_eq!(volume["target"], "/usr/local/etc/haproxy/haproxy.cfg", "that is where its image reads it");
    let mut haproxy = Command::new(program("haproxy", vec!["/usr/sbin".into()]));
    haproxy.args(["-q", "-f", volume["source"].as_str().unwrap()]).env("BALANCER", &front);
    for (name, value) in services["balancer"]["environment"].as_object().unwrap() {
        haproxy.env(name, value.as_str().unwrap());
    }
    for (name, node) in NODES.iter().zip(&nodes) {
        haproxy.env(name.to_uppercase(), &node.address);
    }
    let _balancer = Daemon::start(&mut haproxy, &front);

    let url = format!("ws://{front}/api/v1/ws");
    let hello = async |token: Option<&str>| Socket::open(&url).await.hello(json!({ "token": token })).await;
    let mut table = Table::between(hello(None).await, hello(None).await, json!({})).await;
    for (turn, node) in nodes.iter_mut().enumerate() {
        node.kill();
        table.angel = hello(Some(&table.angel.token)).await;
        table.devil = hello(Some(&table.devil.token)).await;
        // A ply that is made before she has been shown the match would come as part of its `state`.
        table.angel.expect(json!({ "type": "state" })).await;
        let your_turn = table.devil.expect(json!({ "type": "your_turn" })).await;
        table.devil.unread.push(your_turn);
        table.play(json!([[9, turn], [turn + 1, 0]])).await;
        node.restart();
    }

    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let get = async |path: &str| {
        http.get(format!("http://{front}{path}")).header("x-forwarded-for", "192.0.2.1").send().await.unwrap()
    };
    assert_eq!(get(&format!("/api/v1/matches/{}", table.id)).await.json::<Value>().await.unwrap()["plies"], 6);
    assert_eq!(get("/metrics").await.status(), 404);
    let logs: String = nodes.iter().map(Server::log).collect();
    assert!(logs.contains("client=127.0.0.1") && !logs.contains("192.0.2.1"), "a client's word on its address counts");
}
