//! `docker-compose.yml`, as Compose reads it. No test needs a Docker engine.

use std::process::Command;

use angel_tests::{program, root};
use serde_json::{Value, json};

use crate::{example, output};

/// The services that `docker compose --profile PROFILE up` would start, and all else in the file.
pub(crate) fn config(profile: Option<&str>, variables: &[(&str, &str)]) -> Value {
    let mut command = Command::new(program("docker-compose", Vec::new()));
    command.current_dir(root()).env_clear().envs(variables.iter().copied()).args(["--env-file", "/dev/null"]);
    if let Some(profile) = profile {
        command.args(["--profile", profile]);
    }
    serde_json::from_str(&output(command.args(["config", "--format", "json"]))).unwrap()
}

pub(crate) fn services(config: &Value) -> Vec<&str> {
    config["services"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
#[ignore = "needs docker-compose"]
fn the_server_is_published_to_this_machine_alone_unless_the_host_says_otherwise() {
    let plain = config(None, &[]);
    assert_eq!(services(&plain), ["server"]);
    assert_eq!(services(&config(Some("demo"), &[])), ["angel", "devil", "server"]);
    let published = |config: &Value| {
        let [port] = &config["services"]["server"]["ports"].as_array().unwrap()[..] else { panic!("{config}") };
        json!([port["host_ip"], port["published"]])
    };
    assert_eq!(published(&plain), json!(["127.0.0.1", "8080"]));
    let open = config(None, &[("ANGEL_INTERFACE", "0.0.0.0"), ("ANGEL_PORT", "80")]);
    assert_eq!(published(&open), json!(["0.0.0.0", "80"]));
}

/// Docker gives the first address of a network to its gateway.
#[test]
#[ignore = "needs docker-compose"]
fn the_proxy_address_in_the_manual_is_the_networks_gateway() {
    let config = config(None, &[]);
    let subnet = config["networks"]["default"]["ipam"]["config"][0]["subnet"].as_str().unwrap();
    let setting = format!("ANGEL_TRUSTED_PROXY={}", subnet.replace(".0/24", ".1"));
    for file in ["docker-compose.yml", "docs/hosting.md"] {
        assert!(example(file).contains(&setting), "{file} does not say {setting}");
    }
}
