//! Rooms on invented time. Each `at` is an uptime in milliseconds.

use std::collections::HashSet;

use angel_protocol::{Abort, Action, Cell, Clock, Code, Outcome, Player, Reason, Rules, Summary, Timestamp};
use uuid::Uuid;

use super::*;
use crate::matches::Command;

const ANGEL: Uuid = Uuid::from_u128(1);
const DEVIL: Uuid = Uuid::from_u128(2);
const DAY: Duration = Duration::from_secs(86_400);

fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

fn now(at: u64) -> Now {
    Now { uptime: ms(at), date: Timestamp::from_unix_ms(at as i64) }
}

/// A legal cell for each ply: the devil builds far from where the angel paces.
fn cell(ply: u32) -> Cell {
    if ply.is_multiple_of(2) { Cell::new(ply as i32, 9) } else { Cell::new((ply % 4 == 1).into(), 0) }
}

/// A match that the devil made, with 10 s a move. An angel of no name has not come yet.
fn room_of(rules: Rules, angel: &str, devil: &str, terms: Terms) -> Room {
    let mut summary = Summary::new(Uuid::nil(), rules, Clock::per_move(10_000).unwrap(), now(0).date);
    summary.players.angel = (!angel.is_empty()).then(|| Player::new(ANGEL, angel, false));
    summary.players.devil = Some(Player::new(DEVIL, devil, false));
    let mut room = Room::new(Match::new(summary, &[]).unwrap(), Terms { creator: Some(DEVIL), ..terms }, DAY, now(0));
    room.open(Some(Side::Devil), now(0));
    room.settle(0);
    room
}

/// A match in which both have moved, and the devil's clock has run since 0.
fn under_way() -> Room {
    let mut room = room_of(Rules::default(), "ada", "bob", Terms::default());
    room.play_next(0, 0).unwrap();
    room.play_next(0, 0).unwrap();
    room
}

impl Room {
    /// Has each commit succeed at `at`, and returns the messages.
    fn settle(&mut self, at: u64) -> Vec<Message> {
        let mut messages = Vec::new();
        while let Some(effect) = self.next_effect() {
            if let Effect::Store(commit) = effect {
                self.committed(commit, now(at));
            } else if let Effect::Answer(message) | Effect::Announce { message, .. } = effect {
                messages.push(message);
            }
        }
        messages
    }

    fn command(&mut self, caller: Uuid, command: Command, at: u64) -> Vec<Message> {
        self.obey(Some(caller), command, ms(at), now(at)).unwrap();
        self.settle(at)
    }

    /// Sends the next ply, and leaves its effects.
    fn send_next(&mut self, arrived: u64, at: u64) -> Result<(), Refusal> {
        let ply = self.game.position().ply();
        let mover = if ply.is_multiple_of(2) { DEVIL } else { ANGEL };
        self.obey(Some(mover), Command::Play { ply, at: cell(ply) }, ms(arrived), now(at))
    }

    fn play_next(&mut self, arrived: u64, at: u64) -> Result<(), Refusal> {
        let result = self.send_next(arrived, at);
        self.settle(at);
        result
    }

    fn pending_commit(&mut self) -> PendingCommit {
        let Some(Effect::Store(commit)) = self.next_effect() else { panic!("nothing is to be stored") };
        assert!(self.next_effect().is_none(), "something is told before it is stored");
        commit
    }

    fn outcome_at(&mut self, at: u64) -> Option<Outcome> {
        self.wake(now(at));
        self.settle(at);
        self.game.summary().outcome
    }

    fn last_spent_ms(&self) -> u64 {
        self.game.record().times.last().unwrap().spent_ms
    }
}

#[test]
fn the_wait_for_an_opponent_is_charged_to_nobody() {
    let mut room = room_of(Rules::default(), "", "bob", Terms::default());
    let join = Command::Join { player: Box::new(Player::new(ANGEL, "ada", false)), seek_key: None };
    let messages = room.command(ANGEL, join, 4000);
    let [Message::State(a), Message::State(b), Message::State(c), Message::YourTurn(call)] = &messages[..] else {
        panic!("{messages:?}");
    };
    assert_eq!([a.time_ms.devil, b.time_ms.devil, c.time_ms.devil, call.time_ms.devil], [10_000; 4]);
    assert_eq!(room.deadline(), Some(ms(14_000)));
}

#[test]
fn neither_a_moves_wait_nor_its_commit_is_charged() {
    let mut room = under_way();
    room.send_next(500, 20_000).unwrap();
    let commit = room.pending_commit();
    room.committed(commit, now(23_000));
    assert_eq!(room.last_spent_ms(), 500);
    assert_eq!(room.deadline(), Some(ms(33_000)));
}

#[test]
fn a_late_move_loses_even_if_the_alarm_has_not_rung() {
    let mut room = under_way();
    assert_eq!(room.outcome_at(9999), None);
    assert_eq!(room.play_next(10_001, 10_001).unwrap_err().code, Code::NotPlaying);
    assert_eq!(room.game.summary().outcome, Some(Outcome::won(Side::Angel, Reason::Timeout)));
}

#[test]
fn an_outage_forgets_the_move_and_stops_the_clock_where_it_arrived() {
    let mut room = under_way();
    room.send_next(3000, 3000).unwrap();
    let commit = room.pending_commit();
    room.commit_failed(commit);
    assert_eq!((room.game.position().ply(), room.deadline()), (2, None));
    assert_eq!(room.play_next(50_000, 50_000).unwrap_err().code, Code::Unavailable);
    room.set_storage(true, now(60_000));
    assert!(matches!(&room.settle(60_000)[..], [Message::YourTurn(call)] if call.time_ms.devil == 7000));
    assert_eq!(room.deadline(), Some(ms(67_000)));
}

#[test]
fn a_failed_commit_that_got_there_after_all_is_announced() {
    let mut room = under_way();
    room.send_next(3000, 3000).unwrap();
    let (commit, on_disk) = (room.pending_commit(), room.game.clone());
    room.commit_failed(commit);
    room.reconcile(on_disk, now(60_000));
    let messages = room.settle(60_000);
    assert!(matches!(&messages[..], [Message::Moved(moved), Message::YourTurn(_)] if moved.ply == 2), "{messages:?}");
    assert_eq!(room.deadline(), Some(ms(70_000)));
}

#[test]
fn a_restart_gives_back_the_downtime_and_waits_for_the_player() {
    let resumed = || {
        let mut room = Room::new(under_way().game, Terms::default(), DAY, now(0));
        room.resume(ms(8000), now(0));
        room
    };
    assert_eq!(resumed().deadline(), Some(GRACE + ms(2000)));
    let mut room = resumed();
    room.command(ANGEL, Command::Return, 1000);
    room.command(DEVIL, Command::Return, 5000);
    room.play_next(5500, 5500).unwrap();
    assert_eq!((room.last_spent_ms(), room.deadline()), (8500, Some(ms(15_500))));
}

#[test]
fn a_pause_stops_the_clock() {
    let mut room = under_way();
    room.command(Uuid::nil(), Command::Host(Action::Pause), 4000);
    assert!(room.deadline().is_none() && room.listing(1).paused);
    room.command(Uuid::nil(), Command::Host(Action::Resume), 90_000);
    assert_eq!(room.deadline(), Some(ms(96_000)));
}

#[test]
fn a_house_bot_is_charged_its_thinking_and_not_its_wait() {
    let mut room = room_of(Rules::default(), "house:kloster", "bob", Terms::default());
    room.play_next(0, 0).unwrap();
    assert_eq!(room.outcome_at(60_000), None);
    room.house_plays(cell(1), ms(30), now(60_000));
    room.settle(60_000);
    assert_eq!(room.last_spent_ms(), 30);
    room.play_next(60_000, 60_000).unwrap();
    room.house_plays(cell(3), ms(10_001), now(71_000));
    assert_eq!(room.game.summary().outcome, Some(Outcome::won(Side::Devil, Reason::Timeout)));
}

#[test]
fn a_seek_waits_for_its_creator_only_through_the_grace() {
    let seek = || room_of(Rules::default(), "", "bob", Terms { seek: true, ..Terms::default() });
    let mut left = seek();
    left.command(DEVIL, Command::Left, 5);
    assert_eq!(left.game.summary().outcome, Some(Outcome::ABORTED));
    assert_eq!(left.game.summary().abort, Some(Abort::Left));
    let mut resumed = seek();
    resumed.resume(Duration::ZERO, now(0));
    assert_eq!(resumed.deadline(), Some(GRACE));
    resumed.command(DEVIL, Command::Return, 5);
    assert_eq!(resumed.deadline(), Some(DAY));
}

#[test]
fn a_seek_that_lingers_outlives_its_creators_connection_by_the_grace() {
    let mut room = room_of(Rules::default(), "", "bob", Terms { seek: true, lingers: true, ..Terms::default() });
    room.command(DEVIL, Command::Left, 1000);
    room.command(DEVIL, Command::Return, 2000);
    assert_eq!(room.deadline(), Some(DAY));
    room.command(DEVIL, Command::Left, 5000);
    assert_eq!(room.outcome_at(34_999), None);
    assert_eq!(room.outcome_at(35_000), Some(Outcome::ABORTED));
    assert_eq!(room.game.summary().abort, Some(Abort::Left));
}

#[test]
fn a_challenge_on_a_slow_clock_waits_as_long_as_a_move_may() {
    let three_days_ms = 3 * DAY.as_millis() as u64;
    let mut summary = Summary::new(Uuid::nil(), Rules::default(), Clock::per_move(three_days_ms).unwrap(), now(0).date);
    summary.players.devil = Some(Player::new(DEVIL, "bob", false));
    let terms = Terms { creator: Some(DEVIL), invited: Some(Player::new(ANGEL, "ada", false)), ..Terms::default() };
    let mut room = Room::new(Match::new(summary, &[]).unwrap(), terms, DAY, now(0));
    assert_eq!(room.outcome_at(three_days_ms - 1), None);
    assert_eq!(room.outcome_at(three_days_ms), Some(Outcome::ABORTED));
    assert_eq!(room.game.summary().abort, Some(Abort::NoOpponent));
}

#[test]
fn a_long_exhibition_stops_once_nobody_has_watched_it_for_a_while() {
    let exhibition = |rounds: u32| {
        let rules = format!(r#"{{"rounds":{rounds}}}"#).parse().unwrap();
        room_of(rules, "house:kloster", "house:random-devil", Terms { pace_ms: 10, ..Terms::default() })
    };
    let mut long = exhibition(500_000);
    long.set_watched(false, now(0));
    long.set_watched(true, now(29_000));
    long.set_watched(false, now(40_000));
    long.set_watched(false, now(60_000));
    assert_eq!(long.outcome_at(69_999), None);
    assert_eq!(long.outcome_at(70_000), Some(Outcome::ABORTED));
    assert_eq!(long.game.summary().abort, Some(Abort::Unwatched));
    let mut short = exhibition(200);
    short.set_watched(false, now(0));
    assert_eq!(short.deadline(), None);
}

#[test]
fn a_long_exhibition_runs_flat_out_only_while_it_is_watched() {
    let terms = Terms { pace_ms: 1, ..Terms::default() };
    let mut room = room_of("far-wall".parse().unwrap(), "house:sharp-angel", "house:conway", terms);
    room.set_watched(false, now(0));
    assert_eq!(room.pace(), ms(10));
    room.set_watched(true, now(1));
    assert_eq!(room.pace(), ms(1));
}

#[test]
fn a_player_whose_node_is_silent_is_charged_only_until_it_was_last_heard() {
    let mut room = under_way();
    room.wait_for(DEVIL, ms(9000), now(9900));
    room.wait_for(DEVIL, ms(9000), now(11_000));
    assert_eq!(room.deadline(), Some(ms(11_000) + GRACE + ms(1000)));
    room.stop_waiting_for(DEVIL, now(20_000));
    assert_eq!(room.deadline(), Some(ms(21_000)));
}

#[test]
fn a_move_that_waits_on_its_connection_puts_off_the_timeout_and_gains_no_time() {
    for (arrived, outcome) in [(9950, None), (12_000, Some(Outcome::won(Side::Angel, Reason::Timeout)))] {
        let mut room = under_way();
        room.command(DEVIL, Command::MoveComing { ply: 2 }, 9950);
        assert_eq!((room.outcome_at(15_000), room.deadline()), (None, Some(ms(10_000) + GRACE)));
        let _ = room.play_next(arrived, 15_000);
        assert_eq!(room.game.summary().outcome, outcome);
    }
}

#[test]
fn a_house_bot_does_not_pay_for_a_ply_that_was_not_stored() {
    let mut room = room_of(Rules::default(), "house:kloster", "bob", Terms::default());
    room.play_next(0, 0).unwrap();
    room.house_plays(cell(1), ms(6000), now(6000));
    let commit = room.pending_commit();
    room.commit_failed(commit);
    room.set_storage(true, now(7000));
    room.house_plays(cell(1), ms(6000), now(13_000));
    assert_eq!(room.last_spent_ms(), 6000);
}

#[test]
fn the_clocks_show_the_wait_for_a_first_ply_and_added_time_lengthens_it() {
    let clocks = |messages: Vec<Message>| -> HashSet<(u64, u64)> {
        let shown = messages.iter().map(|message| serde_json::to_value(message).unwrap()["time_ms"].take());
        shown.map(|time_ms| (time_ms["angel"].as_u64().unwrap(), time_ms["devil"].as_u64().unwrap())).collect()
    };
    let mut room = room_of(Rules::default(), "ada", "bob", Terms { wait_ms: Some(2000), ..Terms::default() });
    assert_eq!(clocks(room.command(DEVIL, Command::Return, 500)), [(2000, 1500)].into());
    let add_time = Command::Host(Action::AddTime { side: Side::Devil, ms: 3000 });
    assert_eq!(clocks(room.command(DEVIL, add_time, 1000)), [(2000, 4000)].into());
    assert_eq!(room.deadline(), Some(ms(5000)));
    room.command(DEVIL, Command::Host(Action::Pause), 2000);
    assert_eq!(clocks(room.command(DEVIL, Command::Host(Action::Resume), 60_000)), [(2000, 3000)].into());

    let first_ply = Command::Play { ply: 0, at: cell(0) };
    assert_eq!(clocks(room.command(DEVIL, first_ply.clone(), 63_000)), [(2000, 10_000)].into());
    assert_eq!(room.deadline(), Some(ms(65_000)));
    assert_eq!(clocks(room.command(ANGEL, Command::Play { ply: 1, at: cell(1) }, 65_000)), [(10_000, 10_000)].into());
    assert_eq!(clocks(room.command(DEVIL, first_ply, 65_000)), [(2000, 10_000)].into(), "a repeat reads the same");
}
