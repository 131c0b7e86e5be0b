use std::collections::HashSet;

use angel_protocol::Setup;
use rand::seq::IndexedRandom;

use super::routes::Routes;
use super::*;
use crate::Meter;
use crate::random::dice;
use crate::solver::{Question, solve};

/// The lessons, and so many mined puzzles.
fn sample(count: usize, seed: u64) -> impl Iterator<Item = &'static Puzzle> {
    lessons().iter().chain(mined().choose_multiple(&mut dice(seed, 0), count))
}

fn id(rules: &str, setup: &str) -> String {
    let setup: Setup = setup.parse().unwrap();
    Routes::new(&Position::set_up(rules.parse().unwrap(), Some(&setup)).unwrap()).id()
}

fn judged(position: &Position, cell: Cell) -> Judgement {
    judge(position, cell, &Meter::default()).unwrap()
}

#[test]
fn over_a_thousand_are_shipped_of_every_kind_and_no_two_are_the_same() {
    assert!(mined().len() >= 1000 && lessons().len() == 12);
    assert!(lessons().iter().all(|puzzle| puzzle.lesson.is_some()));
    let mut ids = HashSet::new();
    for puzzle in all() {
        assert_eq!(Routes::new(&puzzle.position()).id(), puzzle.id);
        assert!(ids.insert(&puzzle.id), "{puzzle}");
        assert!((1..=MOST_WINNING).contains(&puzzle.winning.len()), "{puzzle}");
        assert_eq!(puzzle.to_string().parse().as_ref(), Ok(puzzle));
    }
    for side in Side::BOTH {
        let of_side = || mined().iter().filter(move |puzzle| puzzle.side() == side);
        assert!(of_side().map(|puzzle| &puzzle.preset).collect::<HashSet<_>>().len() >= 10);
        assert!((1..=5).all(|grade| of_side().filter(|puzzle| puzzle.grade() == grade).count() >= 10), "{side}");
    }
}

#[test]
fn a_sample_is_proved_anew() {
    for puzzle in sample(60, 1) {
        assert!(puzzle.prove().is_ok(), "{puzzle}: {:?}", puzzle.prove());
    }
}

#[test]
fn a_false_puzzle_is_not_proved() {
    let (hers, his) = (&lessons()[0], &lessons()[2]);
    let fault = |puzzle: Puzzle| puzzle.prove().unwrap_err().to_string();
    assert_eq!(fault(Puzzle { winning: vec![Cell::new(0, 6)], ..hers.clone() }), "it has 1 winning plies: (1, 6)");
    assert!(fault(Puzzle { winning: his.winning[..2].to_vec(), ..his.clone() }).contains("3 winning plies"));
    assert!(fault(Puzzle { id: his.id.clone(), ..hers.clone() }).contains("its id should be"));
}

#[test]
fn mirrors_shifts_and_idle_blocks_make_no_new_puzzle() {
    let original = id("sprint", "a0,5b-1,7b0,7r2");
    for same in ["a0,5b1,7b0,7r2", "a-5,0b-7,1b-7,0r2", "a2,5b1,7b2,7r2", "a0,5b-1,7b0,7b0,4b6,7r2"] {
        assert_eq!(id("sprint", same), original, "{same}");
    }
    assert_eq!(id("king", "a0,11b-1,13b0,13r2"), original);
    for other in ["a0,5b-1,7b1,7r2", "a0,5b-1,7b0,7r3", "a5,5b4,7b5,7r2"] {
        assert_ne!(id("sprint", other), original, "{other}");
    }
}

/// Any winning ply is taken, and the defence makes her use every move.
#[test]
fn a_puzzle_is_solved_by_any_winning_plies() {
    let mut question = Question { moves: true, ..Question::default() };
    question.limits.work *= 2;
    for puzzle in sample(20, 2) {
        let dice = &mut dice(2, 1);
        let mut position = puzzle.position();
        loop {
            let values = solve(&position, &question, &Meter::default()).moves.unwrap().each;
            let winning: Vec<_> = values.iter().filter(|value| value.winner == Some(puzzle.side())).collect();
            let hinted = hint(&position, &Meter::default()).unwrap().at;
            assert!(winning.is_empty() || winning.iter().any(|value| value.at == hinted), "{puzzle}");
            let cell = winning.choose(dice).map_or(hinted, |value| value.at);
            let Judgement { verdict, line, .. } = judged(&position, cell);
            assert_ne!(verdict, Verdict::Wrong, "{puzzle}");
            [cell].iter().chain(&line).for_each(|&cell| position.play(cell).unwrap());
            if verdict == Verdict::Solved {
                break;
            }
            assert_eq!(position.turn(), Some(puzzle.side()), "{puzzle}");
        }
        if puzzle.side() == Side::Angel {
            assert_eq!(
                (position.outcome().unwrap().winner, position.rounds_left()),
                (Some(Side::Angel), 0),
                "{puzzle}"
            );
        }
    }
}

#[test]
fn a_wrong_ply_is_refuted_to_the_end() {
    for puzzle in sample(40, 3) {
        let mut position = puzzle.position();
        let mut tempting: Vec<Cell> = match puzzle.side() {
            Side::Angel => Routes::new(&position).first_moves().collect(),
            Side::Devil => Routes::new(&position).exits().chain([Cell::new(99, 99)]).collect(),
        };
        tempting.retain(|cell| !puzzle.winning.contains(cell));
        tempting.sort();
        let cell = *tempting.choose(&mut dice(3, 1)).unwrap();
        let Judgement { verdict, line, .. } = judged(&position, cell);
        assert_eq!(verdict, Verdict::Wrong, "{puzzle}");
        [cell].iter().chain(&line).for_each(|&cell| position.play(cell).unwrap());
        match puzzle.side() {
            Side::Angel => assert!(Routes::new(&position).is_empty(), "{puzzle}"),
            Side::Devil => assert_eq!(position.outcome().unwrap().winner, Some(Side::Angel), "{puzzle}"),
        }
    }
}

#[test]
fn a_bad_line_is_refused_by_its_cause() {
    for (line, cause) in [
        ("x sprint 8 900 aa", "six fields"),
        ("x chess 8 900 aa gg", "no preset"),
        ("x sprint 2 900 aa gg", "2 rounds"),
        ("x sprint 8 hard aa gg", "whole number"),
        ("x sprint 8 900 aa ggé", "two letters"),
        ("x sprint 8 900 a gg", "two letters"),
        ("x sprint 8 900 aa gggg", "ply 1 is illegal"),
        ("x sprint 8 900 aa gg | title", "TITLE | TEXT"),
    ] {
        assert!(line.parse::<Puzzle>().unwrap_err().to_string().contains(cause), "{line}");
    }
}
