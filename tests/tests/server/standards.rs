//! HTTP as its standards and the usual surroundings expect it.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use angel_tests::schema::{RECORD, SERVER_MESSAGE};
use angel_tests::{Server, Setup, program};
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::finish;

async fn get(server: &Server, path: &str, headers: &[(&str, &str)]) -> Response {
    let request = server.request(Method::GET, path);
    headers.iter().fold(request, |request, &(name, value)| request.header(name, value)).send().await.unwrap()
}

#[tokio::test]
async fn a_misspelt_filter_is_reported_and_refused_only_on_request() {
    let server = Server::start();
    finish(&server, &server.guest().await, &server.guest().await).await;
    let export = get(&server, "/api/v1/export?sinse=2999-01-01&join=x&format=jsonl", &[]).await;
    let warnings: Vec<_> = export.headers().get_all("angel-warning").iter().map(|it| it.to_str().unwrap()).collect();
    assert!(matches!(warnings[..], [only] if only.contains("\"sinse\"") && only.contains(" since ")), "{warnings:?}");
    assert_eq!(export.text().await.unwrap().lines().count(), 1);

    let list = server.json("/api/v1/matches?pl%C3%A4yer%0A=ada").await;
    assert!(list["warnings"][0].as_str().unwrap().contains(r"pl\u{e4}yer\n"), "{list}");
    assert_eq!(server.json("/api/v1/matches?limit=1&player=").await.get("warnings"), None);
    let strict = [("prefer", "wait=5, handling=strict")];
    assert_eq!(get(&server, "/api/v1/export?sinse=2999-01-01", &strict).await.status(), 400);
    assert_eq!(get(&server, "/api/v1/export?since=2999-01-01", &strict).await.status(), 200);
}

#[tokio::test]
async fn public_reads_are_open_to_other_origins_and_the_hosts_routes_are_not() {
    let server = Server::start();
    for path in ["/api/v1/matches", "/api/v1/matches/nonsense", "/api/v1/openapi.json"] {
        assert_eq!(get(&server, path, &[]).await.headers()["access-control-allow-origin"], "*", "{path}");
    }
    let preflight = server.request(Method::OPTIONS, "/api/v1/export").send().await.unwrap();
    assert_eq!(preflight.status(), 204);
    assert!(preflight.headers()["access-control-allow-headers"].to_str().unwrap().contains("authorization"));

    let host = get(&server, "/api/v1/host/overview", &[]).await;
    assert_eq!(host.status(), 401);
    assert_eq!(host.headers()["www-authenticate"], "Bearer realm=\"angel\"");
    assert!(!host.headers().contains_key("access-control-allow-origin"));
}

#[tokio::test]
async fn files_are_compressed_for_those_who_ask() {
    let server = Server::start();
    for path in ["/static/board/board.js", "/api/v1/openapi.json"] {
        let plain = get(&server, path, &[("accept-encoding", "gzip;q=0, br")]).await;
        let packed = get(&server, path, &[("accept-encoding", "br, GZIP;q=0.5")]).await;
        assert_eq!(
            (plain.headers().get("content-encoding"), &packed.headers()["content-encoding"]),
            (None, &"gzip".parse().unwrap())
        );
        assert_ne!(plain.headers()["etag"], packed.headers()["etag"]);
        let known = format!("W/{}, \"other\"", packed.headers()["etag"].to_str().unwrap());
        let again = get(&server, path, &[("accept-encoding", "gzip"), ("if-none-match", &known)]).await;
        assert_eq!((again.status().as_u16(), &again.headers()["vary"]), (304, &"accept-encoding".parse().unwrap()));

        let (plain, packed) = (plain.text().await.unwrap(), packed.bytes().await.unwrap());
        let mut unpacked = String::new();
        flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut unpacked).unwrap();
        assert!(unpacked == plain && 2 * packed.len() < plain.len());
    }
}

#[tokio::test]
async fn a_value_may_end_in_an_equals_sign() {
    let server = Server::on_sqlite();
    server.call(Method::PUT, "/api/v1/host/join-code", &server.host_token(), json!({ "code": "b3dscw==" })).await;
    for (query, status) in [("join=b3dscw==", 200), ("join=b3dscw%3D%3D&rules=", 200), ("join=b3dscw=", 403)] {
        assert_eq!(server.get(&format!("/api/v1/bots?{query}")).await.0, status, "{query}");
    }
}

#[tokio::test]
async fn a_forwarded_address_may_have_a_port() {
    let server = Server::on(Setup::Sqlite, &["--trusted-proxy", "127.0.0.1", "--log-level", "debug"]);
    for (hop, client) in [
        ("192.0.2.1:4711", "192.0.2.1"),
        ("[2001:db8:1::1]:4711", "2001:db8:1::"),
        ("[2001:db8:2::1]", "2001:db8:2::"),
        ("198.51.100.9, 192.0.2.2, , 127.0.0.1:80", "192.0.2.2"),
    ] {
        get(&server, "/api/v1/server", &[("x-forwarded-for", hop)]).await;
        assert!(server.log().contains(&format!("client={client} ")), "{hop}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn with_few_files_allowed_it_refuses_connections_and_stays_healthy() {
    let mut server = Server::stopped(&["--no-rate-limits"]);
    server.wrapper = ["sh", "-c", "ulimit -n 256 && exec \"$0\" \"$@\""].map(Into::into).into();
    server.restart();
    let mut ada = server.player("ada").await;
    let crowd: Vec<_> = (0..400).map(|_| std::net::TcpStream::connect(&server.address).unwrap()).collect();
    // Those who are turned away and send nothing are soon closed.
    for mut stream in &crowd[170..] {
        let _ = stream.read_to_end(&mut Vec::new());
    }
    let refused = get(&server, "/api/v1/presets", &[]).await;
    assert_eq!((refused.status().as_u16(), &refused.headers()["retry-after"]), (429, &"10".parse().unwrap()));
    assert!(refused.text().await.unwrap().contains("open files"));
    assert_eq!(server.get("/healthz").await.0, 200);
    assert_eq!(ada.ask("create", json!({})).await["type"], "state");
    assert!(server.log().contains("open files") && !server.log().contains("cannot accept"));
}

#[cfg(unix)]
#[tokio::test]
async fn an_empty_variable_counts_as_unset() {
    let help = Command::new(angel_tests::binary("angel-server")).arg("--help").output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let names =
        help.split_whitespace().filter(|word| word.starts_with("ANGEL_")).filter_map(|it| it.split(['=', ']']).next());
    let mut server = Server::stopped(&[]);
    server.wrapper = ["env".to_string()].into_iter().chain(names.map(|name| format!("{name}="))).collect();
    assert!(server.wrapper.len() > 12);
    server.restart();
    assert_eq!(server.json("/api/v1/server").await["public_url"], Value::Null);
}

#[tokio::test]
async fn the_schema_takes_what_a_later_version_may_add() {
    let server = Server::start();
    let table = finish(&server, &server.guest().await, &server.guest().await).await;
    let mut record = server.json(&format!("/api/v1/matches/{}", table.id)).await;
    record["status"] = "adjourned".into();
    record["outcome"]["reason"] = "agreed".into();
    record["rules"]["angel"] = "diagonal".into();
    record["rules"]["devil"] = json!({ "lines": 2 });
    assert!(RECORD.allows(&record));
    record["rules"]["devil"] = json!({ "planes": "two" });
    assert!(!RECORD.allows(&record));
    assert!(SERVER_MESSAGE.allows(&json!({ "type": "chat", "text": "hello" })));
    assert!(SERVER_MESSAGE.allows(&json!({ "type": "error", "code": "too_rude", "message": "…" })));
    assert!(!SERVER_MESSAGE.allows(&json!({ "type": "moved" })));
}

#[tokio::test]
#[ignore = "needs promtool"]
async fn promtool_accepts_the_metrics() {
    let server = Server::start();
    finish(&server, &server.guest().await, &server.guest().await).await;
    let metrics = server.get("/metrics").await.1;
    let mut promtool = Command::new(program("promtool", Vec::new()));
    let mut promtool = promtool.args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
    promtool.stdin.take().unwrap().write_all(metrics.as_bytes()).unwrap();
    assert!(promtool.wait().unwrap().success(), "{metrics}");
}
