//! How pairings are decided and corrected, and what a contest says of its rounds.

use angel_tests::{Server, Socket, User};
use serde_json::{Value, json};

use crate::{Contest, next_match, points, refusal, resign_next, tamper};

/// Both legs end `confined` after four plies. Only Bob, as the devil, leaves the rim open.
async fn play_two_confinements(ada: &mut Socket, bob: &mut Socket) {
    for _ in 0..2 {
        let state = next_match(ada).await;
        let (devil, angel, blocks) = match state["you"].as_str() {
            Some("devil") => (&mut *ada, &mut *bob, [[2, 0], [2, 1]]),
            _ => (&mut *bob, &mut *ada, [[9, 9], [8, 8]]),
        };
        for (ply, at) in [blocks[0], [1, 0], blocks[1], [0, 0]].into_iter().enumerate() {
            let mover = if ply % 2 == 0 { &mut *devil } else { &mut *angel };
            assert_eq!(
                mover.ask("move", json!({ "match": state["match"], "ply": ply, "at": at })).await["type"],
                "moved"
            );
        }
    }
}

fn host(server: &Server) -> User {
    let mut host = User::of(server);
    host.env.push(("ANGEL_HOST_TOKEN", server.host_token()));
    host
}

#[tokio::test]
async fn wins_of_equal_length_go_by_nearness_unless_the_contest_is_older_than_that() {
    let server = Server::start();
    let wish = json!({ "rules": { "power": 1, "escape": 2, "rounds": 2 } });
    let (contest, [mut ada, mut bob]) = Contest::between(&server, wish, ["ada", "bob"]).await;
    play_two_confinements(&mut ada, &mut bob).await;
    let ended = contest.ended(&server).await;
    assert_eq!(ended["pairings"][0]["verdict"], json!({ "winner": 1, "by": "nearness" }));
    let (_, sheet) = server.get(&format!("/api/v1/contests/{}/pairings.csv", contest.id)).await;
    assert!(sheet.ends_with(",19,16,\r\n") || sheet.ends_with(",16,19,\r\n"), "{sheet}");

    tamper(&server, "UPDATE contests SET scoring = 'length'").await;
    assert_eq!(points(&contest.ended(&server).await), [("ada", 0.5), ("bob", 0.5)]);
}

#[tokio::test]
async fn the_host_corrects_a_result_after_the_end_and_takes_that_back() {
    let mut server = Server::start();
    let (contest, [mut ada, _bob]) = Contest::between(&server, json!({}), ["ada", "bob"]).await;
    let correction = |pairing, ruling| json!({ "action": "correct", "round": 1, "pairing": pairing, "ruling": ruling });
    assert_eq!(refusal(contest.attempt(&server, correction(1, "first")).await), "409 wrong_stage");
    resign_next(&mut ada).await;
    resign_next(&mut ada).await;
    contest.ended(&server).await;
    assert_eq!(refusal(contest.attempt(&server, correction(2, "first")).await), "400 bad_message");
    assert_eq!(refusal(contest.attempt(&server, correction(1, "ada")).await), "400 bad_message");

    let host = host(&server);
    let correct = |words| host.start(&format!("contest correct {} {words}", contest.id));
    correct("ada ada --draw").fails_with("have not been paired");
    correct("ada bob --winner cy").fails_with("no entrant called");
    correct("bob Ada --winner ada").succeeds();
    server.restart();
    let corrected = contest.ended(&server).await;
    assert_eq!(corrected["pairings"][0]["verdict"], json!({ "winner": 1, "by": "ruling" }));
    assert_eq!(points(&corrected), [("ada", 1.0), ("bob", 0.0)]);
    correct("ada bob --as-played").succeeds();
    let restored = contest.ended(&server).await;
    assert_eq!(
        (points(&restored), &restored["pairings"][0]["ruling"]),
        (vec![("bob", 1.0), ("ada", 0.0)], &Value::Null)
    );
}

#[tokio::test]
async fn a_swiss_that_starts_with_two_keeps_its_rounds_for_latecomers_and_says_what_it_lacks() {
    let server = Server::start();
    let wish = json!({ "format": "swiss", "rounds": 5 });
    let (contest, [mut ada, _bob]) = Contest::between(&server, wish, ["ada", "bob"]).await;
    let show = || User::of(&server).start(&format!("contest show {}", contest.id)).succeeds();
    assert!(
        show().contains("Swiss, 5 rounds") && show().contains("Only 1 of the 5 rounds can be played"),
        "{}",
        show()
    );
    contest.act(&server, json!({ "action": "yardstick", "angel": "random-angel", "devil": "random-devil" })).await;
    assert!(show().contains("Only 3 of the 5 rounds can be played"), "{}", show());
    contest.act(&server, json!({ "action": "withdraw", "entrant": 3 })).await;
    resign_next(&mut ada).await;
    resign_next(&mut ada).await;
    contest.ended(&server).await;
    assert!(show().contains("Only 1 of the 5 rounds could be played"), "{}", show());
}
