//! `angel puzzles`.

use angel_tests::{User, root};

#[test]
fn mining_gives_the_shipped_puzzles_and_another_seed_gives_others() {
    let user = User::offline();
    let shipped = std::fs::read_to_string(root().join("bots/src/puzzles/mined.txt")).unwrap();
    let mined = user.start("puzzles mine --preset sprint --games 8").succeeds();
    assert!(mined.lines().count() >= 5);
    assert!(shipped.starts_with(&mined), "mine them anew: angel puzzles mine --out bots/src/puzzles/mined.txt");
    user.start("puzzles mine --preset sprint --games 4 --seed 5000 --out other.txt").succeeds();
    assert!(!shipped.starts_with(&user.read("other.txt")));
    assert!(user.start("puzzles prove other.txt").succeeds().contains("proved"));
    user.start("puzzles mine --preset classic").fails_with("a puzzle needs an escape distance");
}

#[test]
fn a_file_is_proved_however_it_was_saved_and_its_faults_are_named() {
    let user = User::offline();
    let lessons = std::fs::read_to_string(root().join("bots/src/puzzles/lessons.txt")).unwrap();
    let saved = format!("\u{feff}{}", lessons.replace('\n', "\r\n\r\n"));
    assert!(user.start("puzzles prove -").types(&saved).succeeds().starts_with("12 puzzles proved"));
    assert_eq!(user.start("puzzles list -").types(&saved).json(), user.start("puzzles list").json()[..12]);

    user.start("puzzles prove -").types(lessons.repeat(2)).fails_with("the same as an earlier one");
    user.start("puzzles prove -").types(lessons.replacen(" af ", " 0f ", 1)).fails_with("1 of 12 are not sound");
    user.start("puzzles prove -").types(lessons + "nonsense").fails_with("line 13: a puzzle has six fields");
}
