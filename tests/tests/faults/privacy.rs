//! What must not show.

use angel_tests::{Server, Setup, Table};
use reqwest::Method;
#[cfg(unix)]
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::ledger::Ledger;
use crate::steps::{granted, id_of, play};

#[tokio::test]
async fn a_private_match_shows_in_no_public_list_export_lobby_or_statistic() {
    let (mut server, ledger) = (Server::with(&[]), Ledger::default());
    let (ada, bob, private) = (server.player("ada").await, server.player("bob").await, json!({ "private": true }));
    let mut ended = Table::between(ada, bob, private.clone()).await;
    play(&mut ended, 0..2, &ledger).await;
    ended.devil.ask("resign", json!({ "match": ended.id })).await;
    let mut playing = Table::between(ended.angel, ended.devil, private.clone()).await;
    let ids = [ended.id, playing.id, id_of(&granted(&mut playing.angel, "create", private).await)];

    let mut stranger = server.guest().await;
    let lobby = stranger.ask("lobby", json!({})).await;
    assert_eq!([&lobby["open"], &lobby["live"], &lobby["recent"]], [&json!([]); 3]);
    let mut seen = Vec::new();
    for filter in ["", "player=ada", "player=ada&opponent=bob", "status=waiting", "status=playing", "winner=angel"] {
        for route in ["matches?", "export?", "export?format=csv&", "export?format=plies-csv&"] {
            let request = || server.request(Method::GET, &format!("/api/v1/{route}{filter}"));
            for request in [request(), request().bearer_auth(&stranger.token)] {
                seen.push(request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap());
            }
        }
    }
    assert!(seen.iter().all(|text| ids.iter().all(|id| !text.contains(id))), "{seen:#?}");
    assert_eq!(server.json("/api/v1/players/ada").await["results"], json!([]));
    assert_eq!(granted(&mut stranger, "seek", json!({})).await["status"], "waiting");

    let (_, own) = server.call(Method::GET, "/api/v1/matches?player=ada", &playing.angel.token, Value::Null).await;
    assert_eq!(own["matches"].as_array().unwrap().len(), 3);
    ledger.verify(&mut server).await;
}

#[cfg(unix)]
#[tokio::test]
async fn metrics_name_no_match_or_player_and_logs_and_the_database_hold_no_token() {
    let (mut server, ledger) = (Server::on(Setup::Sqlite, &[]), Ledger::default());
    let mut table = Table::between(server.player("Hypatia").await, server.player("Theon").await, json!({})).await;
    play(&mut table, 0..2, &ledger).await;
    let (_, metrics) = server.get("/metrics").await;
    for name in ["Hypatia", "Theon", &table.id, table.angel.player["id"].as_str().unwrap()] {
        assert!(!metrics.contains(name));
    }
    assert!(metrics.lines().all(|line| !line.contains('{') || line.contains("_bucket{le=")), "{metrics}");

    // Tokens are used rightly, wrongly, in the wrong place and in broken requests.
    let host = server.host_token();
    let (_, account) =
        server.call(Method::POST, "/api/v1/host/players/Theon", &host, json!({ "action": "reissue" })).await;
    let tokens = [&host, &table.angel.token, &table.devil.token, account["token"].as_str().unwrap()];
    for token in tokens {
        let mut socket = server.connect().await;
        socket.send_text(&format!(r#"{{"type":"hello","token":"{token}""#)).await;
        socket.ask("hello", json!({ "token": token })).await;
        for path in ["/api/v1/matches", "/api/v1/host/overview", &format!("/api/v1/matches/{token}?join={token}")] {
            server.call(Method::GET, path, token, Value::Null).await;
        }
    }
    let credentials = json!({ "name": "Hypatia", "password": "conic sections" });
    for (method, path) in [(Method::PUT, "/api/v1/account/password"), (Method::POST, "/api/v1/sign-in")] {
        assert_eq!(server.call(method, path, &table.angel.token, credentials.clone()).await.0, 200);
    }
    ledger.verify(&mut server).await;
    assert!(server.stop(Signal::TERM).success());
    let written = server.log() + &String::from_utf8_lossy(&std::fs::read(server.database()).unwrap());
    assert!(written.contains("Hypatia") && tokens.iter().all(|token| !written.contains(token)));
    assert!(written.contains("$argon2id$v=19$m=19456,t=2,p=1$") && !written.contains("conic sections"));
}
