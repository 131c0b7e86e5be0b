//! `angel play` and `angel watch`, by lines.

use angel_tests::{Server, User};
use serde_json::json;

use crate::SHORT;

#[tokio::test]
async fn two_terminals_on_one_account_play_by_invitation_while_a_third_watches() {
    let server = Server::start();
    let user = User::of(&server);
    let devil = user.start(&format!("play --name ada --side devil --invite --rules {SHORT}"));
    let link = devil.says("waiting for an opponent at ");
    let watcher = User::offline().start(&format!("watch --json {link}"));
    watcher.says("waiting");
    let angel = user.start(&format!("play --name Zoë {link}")).types("\u{feff}9 9\r\nnorth\n\n(0, 1)\n[0,2]\n");
    let devil = devil.types("3 4\n3,5\n");
    angel.says("(9, 9) is 9 away");
    angel.says("`north` is not a cell");
    for output in [angel.succeeds(), devil.succeeds()] {
        assert!(output.contains("angel Zoë, devil ada"), "{output}");
        assert!(output.ends_with("3. angel (0, 2)\nthe angel wins (survived)\n"), "{output}");
    }
    let seen: Vec<_> = watcher.json().iter().filter_map(|event| event.get("at").cloned()).collect();
    assert_eq!(json!(seen), json!([[3, 4], [0, 1], [3, 5], [0, 2]]));

    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let folder = user.path("config/identities").read_dir().unwrap().next().unwrap().unwrap().path();
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&folder), mode(&folder.join("name-ada.token"))), (0o700, 0o600));
    }
    assert_eq!(user.start("list --json").json().len(), 0);
    assert_eq!(user.start("list --json --name ada").json().len(), 1);
    User::of(&server).start("play --name ADA").fails_with("choose another");
}

#[tokio::test]
async fn a_match_that_was_left_is_resumed_and_can_be_played_again_from_any_ply() {
    let server = Server::start();
    let user = User::of(&server);
    let left = user.start("play --house random-angel --preset king").types("5 5\n").fails_with("the match goes on");
    let link = left.says("return with: angel play ");
    let output = user.start(&format!("play {link}")).types("6 6\nresign\n").succeeds();
    assert!(output.contains("0. devil (5, 5)") && output.ends_with("the angel wins (resigned)\n"), "{output}");

    user.write("old.jsonl", user.start(&format!("replay --json {link}")).succeeds());
    for from in [&link, "old.jsonl"] {
        let again = user.start(&format!("play --house random-angel --from {from} --ply 2")).types("7 7\nresign\n");
        let output = again.succeeds();
        assert!(["king: ", "0. devil (5, 5)", "2. devil (7, 7)"].iter().all(|line| output.contains(line)), "{output}");
    }
    let output = user.start_with("play --house random-devil --opening", &["-1,0"]).types("resign\n").succeeds();
    assert!(output.contains("0. devil (-1, 0)\nyour move as the angel"), "{output}");
    user.start("play --house random-devil --opening 0,0").fails_with("the angel is standing on");
    user.start("play --house nobody").fails_with("`angel bots` lists them");
}

#[tokio::test]
async fn one_guest_in_two_terminals_is_told_why_nobody_comes() {
    let server = Server::start();
    let user = User::of(&server);
    let first = user.start("play");
    let link = first.says("waiting for an opponent at ");
    user.start(&format!("play {link}")).says("this match is your own; to play yourself,");
    user.start("play").says("you are also waiting in match ");
}

#[tokio::test]
async fn a_person_who_waits_takes_a_challenge() {
    let server = Server::start();
    let user = User::of(&server);
    user.start("play --name bob --house random-devil").types("resign\n").succeeds();
    let bob = user.start("play --name bob --wait").types("resign\n");
    let output = user.start("play --player bob --side angel").succeeds();
    assert!(output.ends_with("the angel wins (resigned)\n"), "{output}");
    bob.succeeds();
}

#[tokio::test]
async fn a_match_too_long_for_a_state_is_paged() {
    let server = Server::start();
    let mut opening = Vec::new();
    for round in 0..10 {
        opening.extend(vec![[round, 5]; 1000]);
        opening.push([(round + 1) % 2, 0]);
    }
    let mut host = server.guest().await;
    let create = json!({ "side": "angel", "rules": { "blocks": 1000, "hits": 1000 }, "opening": opening });
    let state = host.ask("create", create).await;
    assert_eq!((&state["ply"], &state["moves"]), (&json!(10_010), &json!(null)), "{state}");
    let run =
        User::of(&server).start(&format!("play {}", state["match"].as_str().unwrap())).types("9 5\n9 6\nresign\n");
    run.says("(9, 5) is blocked");
    assert!(run.succeeds().contains("10009. angel (0, 0)\nyour move"));
    assert_eq!(host.expect(json!({ "type": "moved" })).await["ply"], 10_010);
}
