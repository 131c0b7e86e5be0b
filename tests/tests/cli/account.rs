//! `angel account`.

use angel_tests::{Server, User};

/// Plays as whoever the flags say, and resigns at once.
fn play(user: &User, flags: &str) -> angel_tests::Run {
    user.start(&format!("play --house random-devil {flags}")).types("resign\n")
}

#[tokio::test]
async fn a_password_takes_a_name_to_another_terminal_and_signing_out_leaves_no_token() {
    let server = Server::start();
    let (home, away) = (User::of(&server), User::of(&server));
    play(&home, "--name ada").succeeds();
    home.start("account sign-out --name ada").fails_with("set a password first");
    home.start("account password --name ada").types("short\n").fails_with("8 to 128");
    home.start("account password --name ada").types("\u{feff}flies north\r\n").succeeds();

    play(&away, "--name ada").fails_with("angel account sign-in");
    away.start("account sign-in ada").types("a guess\n").fails_with("that password is wrong");
    assert_eq!(away.start("account sign-in ADA").types("flies north\n").succeeds(), "signed in as ada\n");
    play(&away, "").succeeds();
    assert_eq!(server.json("/api/v1/matches?player=ada").await["matches"].as_array().unwrap().len(), 2);

    let listing = away.start("account").succeeds();
    assert!(listing.contains("The angel command (this one)"), "{listing}");
    let other = listing.lines().find(|line| line.contains("unnamed")).unwrap().split(' ').next().unwrap();
    away.start(&format!("account end {other}")).succeeds();
    home.start("account --name ada").fails_with("knows no player with that token");

    away.start("account sign-out").succeeds();
    for flags in ["", "--name ada"] {
        away.start(&format!("account {flags}")).fails_with("you have no player here");
    }
}
