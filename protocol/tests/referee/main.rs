//! The referee, through its public face.

mod decoding;
mod endings;
mod fuzz;
mod hosting;
mod matches;
mod model;
mod moves;
mod nearness;
mod properties;
mod records;
mod rules;
mod setups;
mod wire;

use angel_protocol::*;
use uuid::Uuid;

/// Rules from their JSON fields.
fn rules(fields: &str) -> Rules {
    format!("{{{fields}}}").parse().unwrap()
}

fn cells(list: &[(i32, i32)]) -> Vec<Cell> {
    list.iter().map(|&(x, y)| Cell::new(x, y)).collect()
}

/// So many milliseconds after the match was created.
fn at(ms: i64) -> Timestamp {
    Timestamp::from_unix_ms(1_800_000_000_000 + ms)
}

fn player(side: Side) -> Player {
    match side {
        Side::Angel => Player::new(Uuid::from_u128(0xa), "ada", false),
        Side::Devil => Player::new(Uuid::from_u128(0xd), "house:random-devil", true),
    }
}

/// Both seats are empty, and a ply may take ten seconds.
fn waiting(rules: Rules) -> Summary {
    Summary::new(Uuid::from_u128(1), rules, Clock::per_move(10_000).unwrap(), at(0))
}

fn seated(rules: Rules) -> Summary {
    let mut summary = waiting(rules);
    summary.players = BySide::from_fn(|side| Some(player(side)));
    summary
}

/// A match after these plies, each of which took a second.
fn played(summary: Summary, moves: &[(i32, i32)]) -> Match {
    let mut game = Match::new(summary, &[]).unwrap();
    for (ply, cell) in (0..).zip(cells(moves)) {
        game.play(game.turn().unwrap(), ply, cell, 1000, at(1000 + 1000 * i64::from(ply))).unwrap();
    }
    game
}

/// A classic match in which both sides have moved, and the devil is to make ply 2.
fn begun() -> Match {
    played(seated(Rules::default()), &[(1, 1), (0, 2)])
}

fn code<T: std::fmt::Debug>(result: Result<T, Refusal>) -> Code {
    result.unwrap_err().code
}

/// Checks how a match ended, and that its record says the same to whoever replays it.
#[track_caller]
fn check_end(game: &Match, winner: Option<Side>, reason: Reason) {
    let outcome = game.summary().outcome.unwrap();
    assert_eq!((outcome.winner, outcome.reason, game.summary().status), (winner, reason, Status::Ended));
    assert_eq!(game.turn(), None);
    assert_eq!(game.record().replay().unwrap().summary(), game.summary());
}
