//! What each release stored opens whole in this version.

use std::path::{Path, PathBuf};

use angel_tests::{Server, User, json_lines, root};
use reqwest::Method;
use serde_json::{Value, json};

use crate::export;
use crate::import::{as_imported, import};

pub(crate) fn releases() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join("tests/fixtures")).unwrap();
    let folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

/// The first release had no passwords, roster or solver.
fn is_first(release: &Path) -> bool {
    release.ends_with("0.1.0")
}

fn exported(release: &Path) -> String {
    std::fs::read_to_string(release.join("export.jsonl")).unwrap()
}

fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// A later version may add fields, and nothing else.
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(name, then)| assert_keeps(&now[name], then, &format!("{place}.{name}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then, &format!("{place}[]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[tokio::test]
async fn a_database_opens_whole_and_its_player_plays_on_with_the_kept_identity() {
    for release in releases() {
        let mut server = Server::stopped(&[]);
        std::fs::copy(release.join("angel.db"), server.database()).unwrap();
        server.restart();
        assert_opens_whole(&server, &release).await;
    }
}

pub(crate) async fn assert_opens_whole(server: &Server, release: &Path) {
    assert_keeps(&export(server, "").await, &json_lines(&exported(release)).into(), "export");
    for (path, then) in read_json(&release.join("answers.json")).as_object().unwrap() {
        assert_keeps(&server.json(path).await, then, path);
    }
    if !is_first(release) {
        assert_keeps_private_answers(server, &read_json(&release.join("private-answers.json"))).await;
    }

    let user = User::of(server);
    let kept = user.path(&format!("config/identities/http-{}", server.address.replace(':', "-")));
    std::fs::create_dir_all(&kept).unwrap();
    std::fs::copy(release.join("name-ada.token"), kept.join("name-ada.token")).unwrap();
    user.start("play --wait --name ada").types("77 77\nresign\n").succeeds();
    let played = export(server, "player=ada&reason=resigned").await;
    let latest = played.as_array().unwrap().last().unwrap();
    assert!(latest["moves"].as_array().unwrap().contains(&json!([77, 77])), "{played}");
}

async fn assert_keeps_private_answers(server: &Server, answers: &Value) {
    let password = json!({ "name": "ada", "password": "a password for tests" });
    let signed_in = server.request(Method::POST, "/api/v1/sign-in").json(&password).send().await.unwrap();
    let ada: Value = signed_in.json().await.unwrap();
    for (asker, token) in [("ada", ada["token"].as_str().unwrap()), ("host", &server.host_token())] {
        for (path, then) in answers[asker].as_object().unwrap() {
            assert_keeps(&server.call(Method::GET, path, token, Value::Null).await.1, then, path);
        }
    }
}

#[test]
fn a_certificate_still_verifies() {
    for release in releases().iter().filter(|release| !is_first(release)) {
        let user = User::offline();
        user.write("proof.json", std::fs::read(release.join("proof.json")).unwrap());
        assert!(user.start("verify proof.json").succeeds().contains("angel wins"));
    }
}

#[tokio::test]
async fn an_export_imports_whole() {
    for release in releases() {
        let (mut server, text) = (Server::stopped(&[]), exported(&release));
        let (succeeded, said) = import(&mut server, &text);
        assert!(succeeded, "{said}");
        assert_keeps(&export(&server, "").await, &as_imported(json_lines(&text).into()), "export");
    }
}

#[tokio::test]
async fn older_matches_get_the_presets_that_their_rules_have_become() {
    let mut server = Server::stopped(&[]);
    std::fs::copy(root().join("tests/fixtures/0.1.0/angel.db"), server.database()).unwrap();
    let mut db = crate::sql(&server.database()).await;
    let players = "INSERT INTO players (number, id, name, name_key, bot) VALUES
        (901, '00000000-0000-4000-8000-000000000901', 'old', 'old', 0),
        (902, '00000000-0000-4000-8000-000000000902', 'foe', 'foe', 0)";
    sqlx::query(players).execute(&mut db).await.unwrap();
    let fair = ["duel", "guard", "sidestep", "sprint", "vigil"];
    let mut names = [fair, ["far-wall", "fool-trapped", "highway", "lax-fool-trapped", "outward-trapped"]].concat();
    names.sort_unstable();
    let rules_of = |name: &&str| json!(angel_protocol::Preset::named(name).unwrap().rules);
    let mut all_rules: Vec<_> = names.iter().map(rules_of).collect();
    all_rules[0]["power"] = json!([1, 1]);
    all_rules[1]["power"] = json!([2, 2]);
    let mut unnamed = all_rules[1].clone();
    unnamed["hits"] = 2.into();
    all_rules.push(unnamed);
    for (number, rules) in (900..).zip(all_rules) {
        let add = sqlx::query(
            "INSERT INTO matches (number, id, rules, clock, given, private, imported, created_at, angel, devil,
                                  seek, seed, pace_ms, status)
             VALUES (?1, ?2, ?3, '{\"per_move_ms\":1000}', 0, 0, 0, 0, 901, 902, 0, 0, 0, 'playing');
             UPDATE matches SET status = 'ended', winner = 'angel', reason = 'resigned' WHERE number = ?1",
        );
        add.bind(number).bind(uuid::Uuid::new_v4().to_string()).bind(rules.to_string()).execute(&mut db).await.unwrap();
    }
    sqlx::Connection::close(db).await.unwrap();
    server.restart();

    let presets = names.iter().map(Some).chain([None]);
    let results: Value = presets.map(|name| json!({ "preset": name, "side": "angel", "won": 1, "lost": 0 })).collect();
    assert_eq!(server.json("/api/v1/players/old").await["results"], results);
    for name in names {
        assert_eq!(
            server.json(&format!("/api/v1/matches?player=old&preset={name}")).await["matches"][0]["preset"],
            name
        );
    }
}

#[tokio::test]
async fn a_contest_that_was_left_paused_keeps_its_scoring_and_resumes_its_match() {
    let mut server = Server::stopped(&[]);
    std::fs::copy(root().join("tests/fixtures/0.1.0/angel.db"), server.database()).unwrap();
    let mut db = crate::sql(&server.database()).await;
    let pause = "UPDATE contests SET stage = 'paused';
        UPDATE matches SET contest = (SELECT min(id) FROM contests), round = 99, pairing = number, leg = 1
        WHERE status = 'playing' AND NOT imported";
    sqlx::query(pause).execute(&mut db).await.unwrap();
    sqlx::Connection::close(db).await.unwrap();
    server.restart();

    let token = server.host_token();
    let act =
        async |path: String, action| server.call(Method::POST, &path, &token, json!({ "action": action })).await.1;
    let live = server.json("/api/v1/matches?status=playing").await["matches"][0].take();
    act(format!("/api/v1/host/matches/{}", live["match"].as_str().unwrap()), "pause").await;
    let contest = act(format!("/api/v1/host/contests/{}", live["contest"]["id"].as_str().unwrap()), "resume").await;
    assert_eq!(contest["scoring"], "length");
    assert_eq!(server.connect().await.ask("watch", json!({ "match": live["match"] })).await["paused"], false);
}
