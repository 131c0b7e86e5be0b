//! One game under a clock.

use std::time::{Duration, Instant, SystemTime};

use angel_protocol::{BySide, Clock, Failure, Fixture, Match, Position, Record, Side, Summary, Timestamp};
use uuid::Uuid;

use super::contender::{Contender, Engine};
use crate::program::{Fault, Turn};
use crate::text;

pub(crate) struct Game<'a> {
    pub(crate) id: Uuid,
    pub(crate) contenders: BySide<&'a Contender>,
    /// The rules and the set-up. Its plies are the given opening, and must leave something to play.
    pub(crate) start: &'a Position,
    pub(crate) clock: Clock,
    pub(crate) seeds: BySide<u64>,
    /// Whether a built-in strategy can lose on time, as a program always can.
    pub(crate) times_strategies: bool,
    pub(crate) contest: Option<Fixture>,
}

pub(crate) struct Finished {
    pub(crate) record: Record,
    /// What the loser did, if it failed or ran out of time.
    pub(crate) fault: Option<String>,
    pub(crate) thinking: BySide<Thinking>,
}

/// The time that some plies took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Thinking {
    pub(crate) plies: u64,
    total: Duration,
    pub(crate) longest: Duration,
}

impl Game<'_> {
    /// Starts both sides, and only then the clock. Whatever a program does, the game ends with a winner.
    pub(crate) fn play(self) -> Finished {
        let mut engines = BySide::from_fn(|side| self.contenders[side].start(self.start, self.seeds[side]));
        let created = Timestamp::from(SystemTime::now());
        let began = Instant::now();
        let mut game = Match::new(self.summary(created), self.start.moves()).expect("the opening leaves a game");

        let mut thinking = BySide::<Thinking>::default();
        let mut lost_by = None;
        while let Some(side) = game.turn() {
            let patience = Duration::from_millis(game.time_ms(0)[side]);
            let turn = Turn { id: self.id, position: game.position(), seed: self.seeds[side], patience };
            let asked = Instant::now();
            let mut choice = engines[side].choose(turn);
            let answered = Instant::now();
            let spent = answered - asked;
            thinking[side].add(spent);

            let is_timed = self.times_strategies || !matches!(engines[side], Engine::Strategy(_));
            if choice.is_ok() && is_timed && spent > patience {
                choice = Err(too_slow(spent, patience));
            }
            let now = created.plus_ms((answered - began).as_millis() as u64);
            let ply = game.position().ply();
            let played = choice.and_then(|at| {
                let played = game.play(side, ply, at, spent.as_millis() as u64, now);
                played.map_err(|refusal| Fault::new(Failure::IllegalMove, refusal.message))
            });
            if let Err(fault) = played {
                lose(&mut game, side, fault.failure, now);
                lost_by = Some(fault.message);
            }
        }

        let outcome = game.summary().outcome.expect("a game with no side to move is over");
        for side in Side::BOTH {
            engines[side].finish(self.id, side, game.position(), outcome);
        }
        Finished { record: game.record(), fault: lost_by, thinking }
    }

    fn summary(&self, created: Timestamp) -> Summary {
        let summary = Summary::new(self.id, *self.start.rules(), self.clock, created);
        let mut summary = summary.with_setup(self.start.setup().cloned());
        summary.players = BySide::from_fn(|side| Some(self.contenders[side].player.clone()));
        summary.contest = self.contest;
        summary
    }
}

fn too_slow(spent: Duration, allowed: Duration) -> Fault {
    let [spent, allowed] = [spent, allowed].map(text::duration);
    Fault::new(Failure::NoAnswer, format!("it took {spent}, with {allowed} on its clock"))
}

/// Before both sides have moved, the referee would take a clock that runs out for an abort, so that side resigns.
fn lose(game: &mut Match, side: Side, failure: Failure, now: Timestamp) {
    let both_have_moved = Side::BOTH.into_iter().all(|side| game.has_moved(side));
    if failure == Failure::NoAnswer && both_have_moved {
        return game.expire(now);
    }
    game.resign(side, now).expect("the game is under way");
    game.explain_resignation(failure);
}

impl Finished {
    /// A game that was played earlier. Its times are only as fine as the record's.
    pub(super) fn recalled(record: Record, fault: Option<String>) -> Finished {
        let mut thinking = BySide::<Thinking>::default();
        for (ply, timing) in (0..).zip(&record.times).skip(record.summary.given as usize) {
            thinking[record.summary.rules.side_of(ply)].add(Duration::from_millis(timing.spent_ms));
        }
        Finished { record, fault, thinking }
    }
}

impl Thinking {
    fn add(&mut self, spent: Duration) {
        self.merge(Thinking { plies: 1, total: spent, longest: spent });
    }

    pub(crate) fn merge(&mut self, other: Thinking) {
        self.plies += other.plies;
        self.total += other.total;
        self.longest = self.longest.max(other.longest);
    }

    pub(crate) fn mean(&self) -> Duration {
        self.total.div_f64(self.plies.max(1) as f64)
    }
}
