//! `angel draw`.

use angel_tests::{Server, Table, User};
use serde_json::json;

#[tokio::test]
async fn a_match_and_its_file_are_drawn_as_the_server_draws_them() {
    let server = Server::start();
    let (ada, bob) = (server.player("Ada").await, server.player("Bob").await);
    let mut table = Table::between(ada, bob, json!({ "rules": { "rounds": 2 } })).await;
    table.play(json!([[5, 5], [1, 1], [-6, 6], [3, 3]])).await;
    let (_, served) = server.get(&format!("/api/v1/matches/{}/position.svg?ply=3", table.id)).await;
    assert!(served.contains(">Ada<"));
    assert_eq!(User::of(&server).start(&format!("draw {} --ply 3", table.id)).succeeds(), served);

    let user = User::offline();
    user.write("games.jsonl", server.get("/api/v1/export").await.1);
    assert_eq!(user.start("draw games.jsonl --ply 3").succeeds(), served);
    let bare = user.start("draw games.jsonl --no-names --no-caption").succeeds();
    assert!(!bare.contains("Ada") && !bare.contains("<text"));
    user.start("draw games.jsonl --ply 5").fails_with("has only 4 plies");
}

#[test]
fn a_position_is_drawn_in_the_format_that_its_file_is_named_for() {
    let user = User::offline();
    let draw =
        |flags: &str| user.start_with(&format!("draw {flags} --axes --numbers --crop"), &["-3,2 4,7"]).succeeds();
    for name in ["a.svg", "a.PNG", "a.tex"] {
        draw(&format!("--preset sprint --setup a0,4b-1,7r3 --opening 1,7 --out {name}"));
    }
    assert!(user.read("a.svg").contains(">sprint · 3 rounds left · the angel is to move<"));
    assert!(std::fs::read(user.path("a.PNG")).unwrap().starts_with(b"\x89PNG"));
    assert!(user.read("a.tex").starts_with(r"\begin{tikzpicture}"));
    let lesson = user.start("puzzles list").json().remove(0);
    assert!(draw(&format!("--puzzle {} --format tikz", lesson["id"].as_str().unwrap())).contains("2 rounds left"));
}

#[test]
fn a_bad_request_is_refused_by_its_cause_and_leaves_no_file() {
    let user = User::offline();
    for (flags, cause) in [
        ("--out a.svg", "name a match or a file"),
        ("--preset king --out a.pdf", "no format ends in .pdf"),
        ("--preset king --crop 1,2 --out a.svg", "two opposite corners"),
        ("--setup a0,0b0,0 --out a.svg", "which is blocked"),
        ("--preset king --crop 0,0;99,99 --numbers --out a.svg", "too small for move numbers"),
        ("--puzzle none --out a.svg", "there is no puzzle"),
    ] {
        user.start(&format!("draw {flags}")).fails_with(cause);
        assert!(!user.path("a.svg").exists());
    }
}
