//! `angel host`.

use angel_tests::{Server, User, json_lines};
use serde_json::json;

use crate::SHORT;

#[tokio::test]
async fn the_host_steers_a_match_and_its_replay_says_so() {
    let server = Server::start();
    let (host, user) = (User::host_of(&server), User::of(&server));
    let player = user.start("play --house random-angel");
    let id = player.says("match ").replace(':', "");
    user.start(&format!("host pause {id}")).fails_with("set ANGEL_HOST_TOKEN");
    host.start(&format!("host pause {id}")).succeeds();
    assert!(host.start("host overview").succeeds().contains(&format!("paused: {id}")));
    let player = player.types("5 5\n5 5\n");
    player.says("the host has paused the match");
    host.start(&format!("host add-time {id} devil 90s")).succeeds();
    host.start(&format!("host resume {id}")).succeeds();
    player.says("1. angel");
    host.start(&format!("host adjudicate {id} devil")).succeeds();
    player.says("the devil wins (adjudicated)");
    host.start(&format!("host abort {id}")).fails_with("over");
    assert!(user.start(&format!("replay {id}")).succeeds().contains("the host added 1:30 to the devil's clock"));
    assert!(!host.start("host --help").succeeds().contains(&server.host_token()));
}

#[tokio::test]
async fn the_host_looks_after_players_and_the_door() {
    let server = Server::start();
    let (host, mut newcomer) = (User::host_of(&server), User::of(&server));
    let play = |user: &User, flags: &str| user.start(&format!("play --house random-devil {flags}"));
    play(&User::of(&server), "--name ada").types("resign\n").succeeds();
    newcomer.env.push(("ANGEL_TOKEN", host.start("host reissue ada").succeeds()));
    play(&newcomer, "").types("resign\n").succeeds();
    newcomer.env.pop();

    let bot = newcomer.start("bot random-angel --name ada --wait");
    bot.says("connected as ada");
    host.start("host ban ada").succeeds();
    bot.fails_with("banned");
    host.start("host unban ada").succeeds();
    host.start("host rename ada eve").succeeds();
    assert_eq!(host.start("list --json --player eve").json().len(), 2);

    host.start("host close sesame").succeeds();
    play(&newcomer, "--name ada").fails_with("--join-code");
    newcomer.start("list --join-code wrong").fails_with("--join-code");
    assert!(play(&newcomer, "--name ada --join-code sesame").types("resign\n").succeeds().contains("angel eve"));
    host.start("host open").succeeds();
    host.start("host erase eve").succeeds();
    assert!(!newcomer.start("list").succeeds().contains("eve"));
}

#[tokio::test]
async fn the_host_imports_records_while_a_match_goes_on() {
    let server = Server::start();
    let (host, user) = (User::host_of(&server), User::of(&server));
    let player = user.start("play --house random-angel");
    player.says("match ");
    host.start_with("arena --angel random-angel --devil random-devil --games 120 -o games.jsonl --rules", &[SHORT])
        .succeeds();
    let mut records = json_lines(&host.read("games.jsonl"));
    records[110]["moves"][1] = json!([9, 9]);
    let lines: String = records.iter().map(|record| format!("{record}\r\n")).collect();
    host.write("games.jsonl", format!("\u{feff}\r\nnot a record\r\n{lines}"));

    let illegal = format!("games.jsonl, line 113, match {}: ply 1 is illegal", records[110]["match"].as_str().unwrap());
    let import = host.start("host import games.jsonl").fails_with(&illegal);
    assert!(import.err().contains("games.jsonl, line 2: "));
    assert_eq!(import.out(), "119 imported, 0 already there, 2 refused\n");
    let again = host.start("host import games.jsonl").fails_with("not every record");
    assert_eq!(again.out(), "0 imported, 119 already there, 2 refused\n");

    let last = server.json(&format!("/api/v1/matches/{}", records[119]["match"].as_str().unwrap())).await;
    assert_eq!((&last["imported"], &last["moves"]), (&json!(true), &records[119]["moves"]));
    player.types("5 5\n").says("1. angel");
}
