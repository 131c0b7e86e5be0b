//! Loading records.

use angel_tests::{Server, Table};
use serde_json::{Value, json};

use crate::{export, finish, ids};

/// Imports a text into a stopped server, and returns whether that succeeded and all that it said.
pub(crate) fn import(server: &mut Server, text: &str) -> (bool, String) {
    server.kill();
    let file = server.folder.path().join("records.jsonl");
    std::fs::write(&file, text).unwrap();
    let output = server.subcommand("import").arg(file).output().unwrap();
    server.restart();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A list of records as a server that imported them gives them back.
pub(crate) fn as_imported(mut records: Value) -> Value {
    records.as_array_mut().unwrap().iter_mut().for_each(|record| record["imported"] = true.into());
    records
}

#[tokio::test]
async fn an_export_comes_back_the_same_and_twice_is_once() {
    let (source, mut copy) = (Server::start(), Server::stopped(&[]));
    let (ada, bob) = (source.player("ada").await, source.player("bob").await);
    finish(&source, &ada, &bob).await;
    let mut live = Table::between(ada, bob, json!({ "opening": [[1, 1]] })).await;
    live.play(json!([[0, 2]])).await;
    live.angel.ask("create", json!({})).await;
    let same = async |copy: &Server| {
        let records = as_imported(export(&source, "").await);
        assert_eq!(export(copy, "").await, records);
    };

    let text = source.get("/api/v1/export").await.1;
    assert_eq!(import(&mut copy, &text), (true, "3 imported, 0 already there, 0 refused\n".into()));
    assert_eq!(import(&mut copy, &text), (true, "0 imported, 3 already there, 0 refused\n".into()));
    same(&copy).await;

    live.devil.ask("resign", json!({ "match": live.id })).await;
    let later = source.get("/api/v1/export").await.1;
    assert_eq!(import(&mut copy, &later).1, "1 imported, 2 already there, 0 refused\n");
    same(&copy).await;
}

#[tokio::test]
async fn a_bad_record_is_named_and_the_good_ones_are_kept() {
    let (source, mut copy) = (Server::start(), Server::stopped(&[]));
    let (ada, bob) = (source.guest().await, source.guest().await);
    for _ in 0..3 {
        finish(&source, &ada, &bob).await;
    }
    let mut records = export(&source, "").await;
    records[1]["moves"][1] = json!([9, 9]);
    let text = format!("\u{feff}{}\r\n\r\n{}\r\n{{\"format\":1,\r\n{}\r\n", records[0], records[1], records[2]);
    let (succeeded, said) = import(&mut copy, &text);
    let illegal = format!("line 3, match {}: ply 1 is illegal", ids(&records)[1]);
    assert!(!succeeded && said.contains(&illegal) && said.contains("line 4"), "{said}");
    assert_eq!(ids(&export(&copy, "").await), [ids(&records)[0], ids(&records)[2]]);
}

#[tokio::test]
async fn an_imported_match_is_never_a_local_players() {
    let mut server = Server::start();
    let (ada, bob) = (server.player("ada").await, server.player("bob").await);
    let local = finish(&server, &ada, &bob).await;
    let mut forged = export(&server, "").await[0].clone();
    forged["match"] = uuid::Uuid::new_v4().to_string().into();
    assert!(import(&mut server, &forged.to_string()).0);

    assert_eq!(ids(&export(&server, "player=ada").await), [&local.id]);
    assert_eq!(server.json("/api/v1/players/ada").await["results"][0]["won"], 1);
    let mut ada = server.return_as(&ada).await;
    assert_eq!(ada.ask("watch", json!({ "match": forged["match"] })).await["you"], Value::Null);
}

#[tokio::test]
async fn import_waits_for_a_server_on_sqlite_to_be_stopped() {
    let server = Server::on_sqlite();
    let output = server.subcommand("import").arg("-").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("in use"));
}

#[tokio::test]
async fn a_name_finds_every_imported_player_who_had_it() {
    let (source, mut copy) = (Server::start(), Server::stopped(&[]));
    finish(&source, &source.player("ada").await, &source.player("bob").await).await;
    let mut record = export(&source, "").await[0].take();
    let mut text = String::new();
    for _ in 0..20 {
        record["match"] = json!(uuid::Uuid::new_v4());
        record["players"]["angel"]["id"] = json!(uuid::Uuid::new_v4());
        record["players"]["devil"]["id"] = json!(uuid::Uuid::new_v4());
        text += &format!("{record}\n");
    }
    assert!(import(&mut copy, &text).0);
    for filter in ["player=ada", "player=bob&side=devil", "player=ada&opponent=bob"] {
        assert_eq!(ids(&export(&copy, filter).await).len(), 20, "{filter}");
    }
    assert_eq!(copy.json("/api/v1/players/ada").await["results"][0]["won"], 20);
}
