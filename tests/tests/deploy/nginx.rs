//! The nginx example of the manual, run for real.

use std::process::Command;

use angel_tests::{Server, Socket, User, eventually, free_port, program};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;

use crate::{Daemon, example, output};

/// Runs the example in front of `server`, with its files in the server's folder, and returns its address.
fn nginx(server: &Server, edit: impl Fn(String) -> String) -> (Daemon, String) {
    let folder = server.folder.path().to_str().unwrap();
    let certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem \
        -subj /CN=angel -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    output(Command::new("openssl").args(certify.split(' ')).current_dir(folder));

    let front = format!("127.0.0.1:{}", free_port());
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};"));
    // Only root's nginx may pass the hard limit on open files, and in a container not even that one.
    let most_files = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX).min(65536);
    let config = example("deploy/nginx.conf")
        .replace("listen 443", &format!("listen {front}"))
        .replace("127.0.0.1:8080", &server.address)
        .replace("/etc/ssl/example.org", folder)
        .replace("/var/log/nginx", folder)
        .replace("/run", folder)
        .replace("nofile 65536", &format!("nofile {most_files}"))
        .replace("http {", &format!("http {{ access_log off; {}", scratch.concat()));
    std::fs::write(server.folder.path().join("nginx.conf"), edit(config)).unwrap();

    // This is the limit that systemd starts it with.
    let script = r#"ulimit -Sn 1024; exec "$0" -e stderr -g 'daemon off;' -c nginx.conf -p "$1""#;
    let mut command = Command::new("sh");
    command.args(["-c", script]).arg(program("nginx", vec!["/usr/sbin".into()])).arg(folder);
    (Daemon::start(&mut command, &front), front)
}

#[tokio::test]
#[ignore = "needs nginx and openssl"]
async fn a_match_is_played_and_exported_over_tls_under_a_sub_path() {
    let server = Server::with(&["--trusted-proxy", "127.0.0.1"]);
    let (_nginx, front) = nginx(&server, |config| config);
    let certificate = server.folder.path().join("fullchain.pem");

    let mut user = User::at(&format!("https://{front}/angel?join=owls-at-midnight"));
    user.env.push(("SSL_CERT_FILE", certificate.display().to_string()));
    user.start("bot random-angel --house random-devil --preset king --games 1").succeeds();
    assert_eq!(user.start("export").json()[0]["status"], "ended");
    let read_log = || std::fs::read_to_string(server.folder.path().join("angel.log")).unwrap();
    eventually(|| read_log().contains("/angel/api/v1/export").then_some(()));
    assert!(!read_log().contains("owls"));

    let certificate = reqwest::Certificate::from_pem(&std::fs::read(certificate).unwrap()).unwrap();
    let browser = reqwest::Client::builder().no_proxy().tls_certs_only([certificate]).build().unwrap();
    for (path, status) in [("angel", 200), ("angel/static/main.js", 200), ("angel/metrics", 404)] {
        assert_eq!(browser.get(format!("https://{front}/{path}")).send().await.unwrap().status(), status, "{path}");
    }
}

/// Debian's defaults give a worker 768 connections and 1,024 files, and a socket takes two of each.
#[tokio::test]
#[ignore = "needs nginx and openssl"]
async fn one_worker_holds_more_sockets_than_debians_defaults_allow() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    let server = Server::start();
    let one_plain_worker = |config: String| config.replace("processes auto", "processes 1").replace(" ssl ", " ");
    let (_nginx, front) = nginx(&server, one_plain_worker);
    let mut sockets = Vec::new();
    for _ in 0..1200 {
        sockets.push(Socket::open(&format!("ws://{front}/angel/api/v1/ws")).await);
    }
    for socket in &mut sockets {
        assert_eq!(socket.ask("ping", json!({})).await["type"], "pong");
    }
}
