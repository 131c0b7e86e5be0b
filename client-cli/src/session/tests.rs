//! Each test breaks the connection at an awkward moment. A real `Match` writes the server's messages.

use angel_protocol::request::Move;
use angel_protocol::{Cell, Clock, Match, Rules, Summary, Timestamp};

use serde_json::{Value, json};

use super::*;

const DEVIL: Option<Side> = Some(Side::Devil);

fn now() -> Timestamp {
    Timestamp::from_unix_ms(0)
}

fn me() -> Player {
    Player::new(Uuid::from_u128(100), "me", true)
}

fn waiting(number: u128, rules: Rules) -> Match {
    let mut game = Match::new(Summary::new(Uuid::from_u128(number), rules, Clock::default(), now()), &[]).unwrap();
    game.seat(Side::Devil, me(), now());
    game
}

fn playing(number: u128) -> Match {
    let mut game = waiting(number, Rules::default());
    game.seat(Side::Angel, Player::new(Uuid::from_u128(101), "other", true), now());
    game
}

impl Session {
    fn welcome(&mut self, games: &[&Match]) {
        self.connected(Some(Welcome::new(me(), "token".into(), games.iter().map(|game| game.summary().id).collect())));
    }

    fn state(&mut self, game: &Match, re: Option<u64>) {
        self.hear(Envelope::new(Message::State(Box::new(game.state(DEVIL, 0))), re.map(Into::into)));
    }

    fn call(&mut self, game: &Match) {
        self.hear(Envelope::new(Message::YourTurn(game.your_turn(0).unwrap()), None));
    }

    fn error(&mut self, code: Code, re: u64) {
        self.hear(Envelope::new(Message::Error(Refused::new(code.because("no"), None)), Some(re.into())));
    }

    /// The types of the requests that go out.
    fn sent(&mut self) -> Vec<String> {
        let kind = |envelope| serde_json::to_value(envelope).unwrap()["type"].as_str().unwrap().to_string();
        self.outgoing().into_iter().map(kind).collect()
    }

    /// The events that call for an answer.
    fn news(&mut self) -> Vec<String> {
        let tell = |event| match event {
            Event::Opened(id) => Some(format!("opened {}", id.as_u128())),
            Event::Turn(game) => Some(format!("turn {}", game.position.ply())),
            Event::Ended(game) => game.outcome.map(|outcome| outcome.reason.to_string()),
            Event::Refused(_, refusal) => Some(refusal.code.to_string()),
            Event::Connected | Event::Disconnected(_) | Event::Changed(_) | Event::Challenge(_) => None,
        };
        self.events.drain(..).filter_map(tell).collect()
    }
}

fn called_to_move() -> (Session, Match) {
    let (mut session, game) = (Session::default(), playing(1));
    session.welcome(&[&game]);
    session.state(&game, None);
    session.call(&game);
    assert_eq!(session.news(), ["turn 0"]);
    session.ask(Request::Move(Move::new(game.summary().id, 0, Cell::new(1, 1))));
    assert_eq!(session.sent(), ["move"]);
    (session, game)
}

#[test]
fn a_lost_move_is_sent_again_and_not_asked_for_again() {
    let (mut session, game) = called_to_move();
    session.welcome(&[&game]);
    session.state(&game, None);
    session.call(&game);
    assert_eq!(session.sent(), ["move"]);
    assert!(session.news().is_empty());
}

#[test]
fn a_move_that_could_not_be_stored_is_asked_for_again() {
    let (mut session, game) = called_to_move();
    session.error(Code::Unavailable, 1);
    session.call(&game);
    assert_eq!(session.news(), ["unavailable", "turn 0"]);
}

#[test]
fn a_result_from_the_time_away_arrives_once() {
    let (mut session, mut game) = called_to_move();
    game.resign(Side::Angel, now()).unwrap();
    session.welcome(&[]);
    assert_eq!(session.sent(), ["move", "watch"]);
    session.error(Code::RateLimited, 2);
    session.retry();
    assert_eq!(session.sent(), ["watch"]);
    session.state(&game, Some(3));
    session.error(Code::NotPlaying, 1);
    session.state(&game, None);
    assert_eq!(session.news(), ["resigned"]);
    assert_eq!(session.match_count(), 0);
}

/// A session whose `request` lost its answer, and has been sent again.
fn repeating(request: Request, unfinished: &[&Match]) -> (Session, Value) {
    let mut session = Session::default();
    session.welcome(&[]);
    session.ask(request);
    let first = json!(session.outgoing());
    session.welcome(unfinished);
    assert_eq!(json!(session.outgoing()), first);
    assert!(first[0]["key"].is_string());
    (session, first[0]["key"].clone())
}

#[test]
fn a_repeated_create_opens_its_own_match_before_its_turn_and_ends_it_once() {
    let (twin, mut own) = (playing(2), playing(1));
    let (mut session, _) = repeating(Request::Create(Box::default()), &[&twin, &own]);
    session.state(&twin, None);
    session.state(&own, None);
    session.call(&own);
    own.resign(Side::Angel, now()).unwrap();
    session.state(&own, None);
    session.state(&own, Some(1));
    assert_eq!(session.news(), ["opened 1", "turn 0", "resigned"]);
    assert_eq!(session.match_count(), 1);
}

#[test]
fn a_repeated_seek_whose_match_was_dropped_is_renewed_with_a_new_key() {
    let mut dropped = waiting(1, Rules::default());
    dropped.expire(now());
    let (mut session, key) = repeating(Request::Seek(Seek::default()), &[]);
    session.state(&dropped, Some(1));
    let renewed = json!(session.outgoing());
    assert!(renewed[0]["type"] == "seek" && renewed[0]["key"].is_string() && renewed[0]["key"] != key);
}

#[test]
fn a_seek_is_renewed_unless_it_was_withdrawn() {
    for (withdrawn, sent, news) in [(false, vec!["seek"], vec![]), (true, vec![], vec!["aborted"])] {
        let (mut session, mut game) = (Session::default(), waiting(1, Rules::default()));
        session.welcome(&[]);
        session.ask(Request::Seek(Seek::default()));
        session.sent();
        session.state(&game, Some(1));
        assert_eq!(session.news(), ["opened 1"]);
        game.expire(now());
        session.welcome(&[]);
        assert_eq!(session.sent(), ["watch"]);
        if withdrawn {
            session.ask(Request::Abort(game.summary().id.into()));
        }
        session.state(&game, Some(2));
        assert_eq!(session.sent(), sent);
        assert_eq!(session.news(), news);
    }
}
