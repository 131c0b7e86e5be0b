//! A match from its first move to its end.

use angel_tests::{Server, Socket, Table};
use serde_json::{Value, json};

use crate::short_game;

#[tokio::test]
async fn a_crash_in_mid_match_loses_nothing() {
    let mut server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": { "rounds": 2 } })).await;
    table.play(json!([[5, 5], [1, 1]])).await;
    server.restart();
    table.reconnect(&server).await;
    let state = table.devil.expect(json!({ "type": "state" })).await;
    assert_eq!(
        (&state["moves"], &state["turn"], &state["you"]),
        (&json!([[5, 5], [1, 1]]), &json!("devil"), &json!("devil"))
    );
    table.play(json!([[-6, 6], [3, 3]])).await;
    assert_eq!(table.outcome().await, json!({ "winner": "angel", "reason": "survived" }));
    server.restart();
    assert_eq!(server.json(&format!("/api/v1/matches/{}", table.id)).await["moves"], short_game());
}

/// Blocks far away until a ply is due or the match ends.
async fn block_until(devil: &mut Socket, id: &Value, last: u64) {
    loop {
        let message = devil.next().await.unwrap();
        match message["type"].as_str().unwrap() {
            "ended" => return,
            "your_turn" if message["ply"] == last => return,
            "your_turn" => {
                devil.send("move", json!({ "match": id, "ply": message["ply"], "at": [999, message["ply"]] })).await
            }
            kind => assert_ne!(kind, "error", "{message}"),
        }
    }
}

#[tokio::test]
async fn a_house_bot_plays_the_same_moves_after_a_restart() {
    let (mut server, mut twin) = (Server::start(), Server::stopped(&[]));
    let mut devil = server.guest().await;
    let id = &devil.ask("create", json!({ "rules": { "rounds": 20 }, "opponent": { "house": "random-angel" } })).await
        ["match"];
    block_until(&mut devil, id, 10).await;
    assert!(server.subcommand("backup").arg(twin.database()).status().unwrap().success());
    block_until(&mut server.return_as(&devil).await, id, u64::MAX).await;
    server.restart();
    twin.restart();
    block_until(&mut twin.return_as(&devil).await, id, u64::MAX).await;
    let path = format!("/api/v1/matches/{}", id.as_str().unwrap());
    let record = server.json(&path).await;
    assert_eq!(record["plies"], 40);
    assert_eq!(twin.json(&path).await["moves"], record["moves"]);
}

#[tokio::test]
async fn a_move_gets_the_first_refusal_that_applies() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    let ply = |id: &str, ply: u32, at: Value| json!({ "match": id, "ply": ply, "at": at });
    let (id, elsewhere) = (&table.id.clone(), &uuid::Uuid::nil().to_string());
    assert_eq!(server.connect().await.ask("move", ply(id, 0, json!("a1"))).await["code"], "bad_message");
    assert_eq!(server.connect().await.ask("move", ply(elsewhere, 9, json!([]))).await["code"], "hello_first");
    assert_eq!(table.angel.ask("move", ply(elsewhere, 9, json!([]))).await["code"], "no_such_match");
    assert_eq!(server.guest().await.ask("move", ply(id, 9, json!([]))).await["code"], "not_a_player");
    assert_eq!(table.angel.ask("move", ply(id, 9, json!([]))).await["code"], "wrong_ply");
    assert_eq!(table.angel.ask("move", ply(id, 0, json!([]))).await["code"], "not_your_turn");
    for at in [json!([]), json!([1, 2, 3]), json!([1e30, 0]), json!([0, -4_000_000_000_i64])] {
        let refusal = table.attempt(at).await;
        assert_eq!((&refusal["code"], &refusal["match"]), (&json!("off_board"), &json!(id)));
    }
    table.angel.ask("resign", json!({ "match": id })).await;
    assert_eq!(table.angel.ask("move", ply(id, 9, json!([]))).await["code"], "not_playing");
}

#[tokio::test]
async fn a_repeat_gets_the_same_answer_also_after_the_end_and_a_restart() {
    let mut server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": { "rounds": 1 } })).await;
    let mut first = table.attempt(json!([5, 5])).await;
    table.play(json!([[1, 1]])).await;
    server.restart();
    table.reconnect(&server).await;
    let again = table.devil.ask("move", json!({ "match": table.id, "ply": 0, "at": [5, 5] })).await;
    (first["repeat"], first["re"]) = (true.into(), again["re"].clone());
    assert_eq!(again, first);
}

#[tokio::test]
async fn each_connection_of_a_player_hears_each_event_once_and_in_order() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": { "rounds": 1 } })).await;
    let mut second = server.return_as(&table.angel).await;
    second.expect(json!({ "type": "state" })).await;
    assert_eq!(second.ask("watch", json!({ "match": table.id })).await["you"], "angel");
    second.ask("unwatch", json!({ "match": table.id })).await;
    table.play(json!([[5, 5], [1, 1]])).await;
    second.ask("ping", json!({})).await;
    let kinds: Vec<_> = second.unread.iter().map(|message| message["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["moved", "your_turn", "moved", "ended"]);
    assert!(second.unread.iter().all(|message| message.get("re").is_none()));
}

#[tokio::test]
async fn a_watcher_who_leaves_hears_no_more() {
    let server = Server::start();
    let (mut table, mut watcher) = (Table::new(&server, json!({})).await, server.connect().await);
    watcher.ask("watch", json!({ "match": table.id })).await;
    table.play(json!([[5, 5]])).await;
    watcher.ask("unwatch", json!({ "match": table.id })).await;
    table.play(json!([[1, 1]])).await;
    watcher.ask("ping", json!({})).await;
    assert_eq!(watcher.unread.iter().map(|message| &message["ply"]).collect::<Vec<_>>(), [0]);
}

#[tokio::test]
async fn the_clock_ends_a_match_and_aborts_one_that_never_began() {
    let server = Server::start();
    let mut silent = Table::new(&server, json!({ "clock": { "per_move_ms": 100 } })).await;
    assert_eq!(silent.outcome().await, json!({ "winner": null, "reason": "aborted" }));
    let mut slow = Table::new(&server, json!({ "clock": { "initial_ms": 3000, "increment_ms": 0 } })).await;
    slow.play(json!([[5, 5], [1, 1]])).await;
    assert_eq!(slow.angel.ask("abort", json!({ "match": slow.id })).await["code"], "cannot_abort");
    assert_eq!(slow.outcome().await, json!({ "winner": "angel", "reason": "timeout" }));
}

#[tokio::test]
async fn a_long_match_is_paged_over_http() {
    let server = Server::start();
    let mut table = Table::new(&server, json!({ "rules": { "blocks": 1000, "rounds": 11 } })).await;
    let cell = |ply: i64| if ply % 1001 == 1000 { json!([0, ply / 1001 + 1]) } else { json!([100, ply]) };
    let path = format!("/api/v1/matches/{}/moves", table.id);
    let check_pages = async |plies: i64| {
        let pages = [server.json(&path).await, server.json(&format!("{path}?from=10000")).await];
        assert_eq!(pages[0], json!({ "moves": (0..10_000).map(cell).collect::<Value>(), "next": 10_000 }));
        assert_eq!(pages[1], json!({ "moves": (10_000..plies).map(cell).collect::<Value>(), "next": null }));
        assert_eq!(server.json(&format!("{path}?from=999&limit=1")).await["moves"], json!([cell(999)]));
        assert_eq!(server.json(&format!("{path}?from=99999")).await, json!({ "moves": [], "next": null }));
    };
    for round in 0..10 {
        for ply in round * 1001..round * 1001 + 1000 {
            table.devil.send("move", json!({ "match": table.id, "ply": ply, "at": cell(ply) })).await;
        }
        let ply = round * 1001 + 1000;
        table.angel.expect(json!({ "type": "your_turn", "ply": ply })).await;
        table.angel.send("move", json!({ "match": table.id, "ply": ply, "at": cell(ply) })).await;
        table.devil.expect(json!({ "type": "your_turn", "ply": ply + 1 })).await;
    }
    let state = server.connect().await.ask("watch", json!({ "match": table.id })).await;
    assert_eq!((&state["ply"], &state["moves"], &state["blocked"]), (&json!(10_010), &Value::Null, &Value::Null));
    check_pages(10_010).await;
    table.angel.ask("resign", json!({ "match": table.id })).await;
    check_pages(10_010).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_token_is_stored_only_as_its_hash() {
    let mut server = Server::on_sqlite();
    let player = server.player("ada").await;
    server.stop(rustix::process::Signal::TERM);
    let file = String::from_utf8_lossy(&std::fs::read(server.database()).unwrap()).into_owned();
    assert!(file.contains(player.player["id"].as_str().unwrap()) && !file.contains(&player.token));
}

#[tokio::test]
async fn after_a_restart_each_clock_waits_for_its_own_player() {
    let mut server = Server::start();
    let mut table = Table::new(&server, json!({})).await;
    server.restart();
    let mut devil = server.return_as(&table.devil).await;
    devil.ask("move", json!({ "match": table.id, "ply": 0, "at": [5, 5] })).await;
    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    assert_eq!(devil.ask("watch", json!({ "match": table.id })).await["time_ms"]["angel"], 300_000);
    table.reconnect(&server).await;
    table.angel.expect(json!({ "type": "your_turn" })).await;
    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    assert_ne!(devil.ask("watch", json!({ "match": table.id })).await["time_ms"]["angel"], 300_000);
}
