//! One call to [`Runner::run`].

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Challenge;
use angel_protocol::request::Request;
use angel_protocol::{Abort, Cell, Code, Failure, Refusal, Status};
use tokio::task::JoinSet;
use tokio::time::Instant;
use uuid::Uuid;

use super::Runner;
use super::brain::{self, Brain, Fault};
use super::load::Load;
use super::table::{Place, Table};
use crate::client::sleep_until;
use crate::{Client, Error, Event, Game, Report};

/// The wait before asking for another match after something went wrong, so that a broken bot does not spin.
const REST: Duration = Duration::from_secs(3);
/// Each declined challenge is stored as an aborted match, so the wait doubles with each, up to this.
const LONGEST_REST: Duration = Duration::from_secs(300);
/// Our copy of a clock runs a little behind the server's.
const OUT_OF_TIME_MS: u64 = 1000;

pub(super) struct Run<'a, B, N, R> {
    runner: &'a Runner,
    client: Client,
    new_brain: N,
    report: R,
    /// One for each match under way.
    tables: HashMap<Uuid, Table<B>>,
    preparing: JoinSet<Result<B, String>>,
    /// Prepared brains that have no match yet.
    spares: Vec<B>,
    thinking: JoinSet<Thought<B>>,
    /// Matches that have ended while their brains think.
    ended: HashMap<Uuid, Arc<Game>>,
    /// Brains that are being dropped.
    stopping: JoinSet<()>,
    /// Those that wait for room. The server caps how many a player can be sent.
    challenges: VecDeque<Uuid>,
    /// Challenges that it has accepted, until they start.
    joining: HashSet<Uuid>,
    /// The seek that it is taking back.
    withdrawing: Option<Uuid>,
    /// How many matches have ended with a winner.
    finished: usize,
    /// Whether any brain has played a match through.
    has_played: bool,
    failures_in_a_row: u32,
    /// How many of its challenges have been declined since a match last began.
    times_declined: u32,
    online: bool,
    /// The latest reason reported for having no connection.
    reported_outage: Option<String>,
    rest_until: Option<Instant>,
}

/// A brain back from its thread, with its choice for one ply.
struct Thought<B> {
    id: Uuid,
    ply: u32,
    is_challenge: bool,
    brain: B,
    choice: Result<Cell, Fault>,
}

impl<'a, B: Brain, N: FnMut() -> B, R: FnMut(Report)> Run<'a, B, N, R> {
    pub(super) fn new(runner: &'a Runner, client: Client, new_brain: N, report: R) -> Self {
        Run {
            runner,
            client,
            new_brain,
            report,
            tables: HashMap::new(),
            preparing: JoinSet::new(),
            spares: Vec::new(),
            thinking: JoinSet::new(),
            ended: HashMap::new(),
            stopping: JoinSet::new(),
            challenges: VecDeque::new(),
            joining: HashSet::new(),
            withdrawing: None,
            finished: 0,
            has_played: false,
            failures_in_a_row: 0,
            times_declined: 0,
            online: false,
            reported_outage: None,
            rest_until: None,
        }
    }

    pub(super) async fn play_on(mut self) -> Result<(), Error> {
        const CAUGHT: &str = "a brain's panic is caught";
        while !self.is_done() {
            self.think_where_due();
            let hoped_for = self.take_on_matches();
            self.prepare_brains(hoped_for);
            let next_sleep = self.tables.values().filter_map(|table| table.sleeps_at).min();
            tokio::select! {
                event = self.client.next() => self.hear(event?)?,
                Some(thought) = self.thinking.join_next() => self.act(thought.expect(CAUGHT)),
                Some(prepared) = self.preparing.join_next() => self.take_prepared(prepared.expect(CAUGHT)),
                Some(_) = self.stopping.join_next() => {}
                () = sleep_until(next_sleep) => self.let_matches_sleep(),
                () = sleep_until(self.rest_until) => self.rest_until = None,
            }
        }
        if self.has_given_up() { Err(Error::GaveUp(self.failures_in_a_row)) } else { Ok(()) }
    }

    fn is_done(&self) -> bool {
        let needs_no_more = |table: &Table<B>| table.is_asleep && self.has_given_up();
        let brains_are_done = self.thinking.is_empty() && self.stopping.is_empty();
        self.matches_left() == 0 && brains_are_done && self.tables.values().all(needs_no_more)
    }

    fn has_given_up(&self) -> bool {
        self.runner.max_failures.is_some_and(|most| self.failures_in_a_row >= most.max(1))
    }

    fn matches_left(&self) -> usize {
        if self.has_given_up() {
            return 0;
        }
        match self.runner.games {
            Some(games) => (games as usize).saturating_sub(self.finished),
            None => usize::MAX,
        }
    }

    fn load(&self) -> Load {
        // The client lets go of a match before we hear of its end.
        let ending = self.tables.keys().filter(|&&id| self.client.game(id).is_none()).count();
        let asleep = || self.tables.values().filter(|table| table.is_asleep);
        Load {
            matches: self.client.match_count() + ending,
            seeks: self.client.seek_count(),
            asleep: asleep().count(),
            asleep_by_choice: asleep().filter(|table| table.has_own_clock).count(),
            left: self.matches_left(),
        }
    }

    /// How many matches, under way or asked for, have yet to take a brain.
    fn brains_owed(&self) -> usize {
        let unstarted = self.load().matches.saturating_sub(self.tables.len());
        unstarted + self.tables.values().filter(|table| table.wants_brain()).count()
    }

    fn has_free_spare(&self) -> bool {
        self.spares.len() > self.brains_owed()
    }

    /// Accepts challenges and asks for matches, while there is room. Returns how many more it would take with
    /// brains for them.
    fn take_on_matches(&mut self) -> usize {
        let runner = self.runner;
        while let Some(&id) = self.challenges.front()
            && let room @ 1.. = self.load().room_for_challenges(runner)
        {
            if self.load().is_over_with(1, runner) {
                self.withdraw_a_seek();
                return 0;
            }
            if !self.has_free_spare() {
                return room.min(self.challenges.len());
            }
            self.challenges.pop_front();
            self.joining.insert(id);
            self.client.send(Request::Join(id.into()));
        }
        if self.load().is_over_with(0, runner) {
            self.withdraw_a_seek();
        }
        let may_ask = self.online && self.rest_until.is_none();
        while may_ask && self.load().room_for_requests(runner) > 0 && self.has_free_spare() {
            self.client.send(runner.request());
        }
        let load = self.load();
        if runner.wanted > 0 {
            return load.room_for_requests(runner);
        }
        // A bot that only waits may be given a match at any moment, and a pairing's second leg follows its first.
        let expected = if load.awake() == 0 { 2 } else { 1 };
        load.left.saturating_sub(load.matches).min(expected)
    }

    fn withdraw_a_seek(&mut self) {
        if self.withdrawing.is_none()
            && let Some(id) = self.client.open_seek()
        {
            self.withdrawing = Some(id);
            self.client.send(Request::Abort(id.into()));
        }
    }

    fn prepare_brains(&mut self, hoped_for: usize) {
        let is_recovering = self.rest_until.is_some() && self.failures_in_a_row > 0;
        if is_recovering && self.awaiting_a_brain().is_none() {
            return;
        }
        let needed = (self.brains_owed() + hoped_for).min(self.runner.most_at_once().saturating_add(1));
        while self.spares.len() + self.preparing.len() < needed {
            let brain = (self.new_brain)();
            self.preparing.spawn_blocking(move || brain::prepared(brain));
        }
    }

    /// A match whose ply is due, and which has no brain.
    fn awaiting_a_brain(&self) -> Option<Uuid> {
        self.tables.iter().find(|(_, table)| table.is_due && table.wants_brain()).map(|(&id, _)| id)
    }

    fn take_prepared(&mut self, prepared: Result<B, String>) {
        match prepared {
            Ok(brain) => self.spares.push(brain),
            Err(why) => {
                self.failures_in_a_row += 1;
                self.rest();
                if let Some(id) = self.awaiting_a_brain() {
                    self.resign(id, Some(Failure::NotStarted));
                }
                (self.report)(Report::Unprepared(why));
            }
        }
    }

    fn let_matches_sleep(&mut self) {
        let now = Instant::now();
        let sleepy = self.tables.values_mut().filter(|table| table.sleeps_at.is_some_and(|time| time <= now));
        let released: Vec<_> = sleepy.filter_map(|table| table.fall_asleep(B::is_replaceable)).collect();
        for brain in released {
            self.stop(brain);
        }
    }

    fn hear(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Connected => self.hear_connected(),
            Event::Disconnected(error) => self.hear_disconnected(error),
            Event::Opened(_) => {}
            Event::Changed(game) => self.hear_change(game),
            Event::Turn(game) => self.hear_turn(&game),
            Event::Ended(game) => self.hear_end(game),
            Event::Challenge(challenge) => self.hear_challenge(challenge),
            Event::Refused(request, refusal) => return self.hear_refusal(request, refusal),
        }
        Ok(())
    }

    fn hear_connected(&mut self) {
        self.online = true;
        self.reported_outage = None;
        // The server sends those that still stand again.
        self.challenges.clear();
        if let Some(player) = self.client.player() {
            (self.report)(Report::Connected(player.clone()));
        }
    }

    fn hear_disconnected(&mut self, error: Error) {
        self.online = false;
        let reason = Some(error.to_string());
        if reason != self.reported_outage {
            self.reported_outage = reason;
            (self.report)(Report::Disconnected(error));
        }
    }

    fn hear_change(&mut self, game: Arc<Game>) {
        let (Status::Playing, Some(you)) = (game.status, game.you) else { return };
        if let Some(table) = self.tables.get_mut(&game.id) {
            return table.hear(&game, you);
        }
        // Someone may take a seek while we take it back.
        self.withdrawing.take_if(|id| *id == game.id);
        let has_own_clock = game.clock == self.runner.clock.unwrap_or_default();
        let mut table = Table::new(self.joining.remove(&game.id), has_own_clock);
        table.hear(&game, you);
        self.tables.insert(game.id, table);
        self.times_declined = 0;
        (self.report)(Report::Started(game));
    }

    fn hear_turn(&mut self, game: &Game) {
        if let (Some(table), Some(you)) = (self.tables.get_mut(&game.id), game.you) {
            table.hear(game, you);
            table.is_due = true;
        }
    }

    fn hear_end(&mut self, game: Arc<Game>) {
        self.joining.remove(&game.id);
        let winner = game.outcome.and_then(|outcome| outcome.winner);
        let was_withdrawn = self.withdrawing.take_if(|id| *id == game.id).is_some();
        if was_withdrawn && winner.is_none() {
            return;
        }
        if let Some(table) = self.tables.remove(&game.id) {
            self.clear_table(table, &game, winner.is_some());
        }
        if winner.is_some() {
            self.finished += 1;
        } else {
            self.rest();
        }
        let was_declined = matches!(game.abort, Some(Abort::Declined { side }) if Some(side.other()) == game.you);
        (self.report)(Report::Ended(game));
        if was_declined {
            self.hear_declined();
        }
    }

    fn hear_declined(&mut self) {
        let wait = rest_when_declined(self.times_declined);
        self.times_declined += 1;
        self.rest_until = Some(Instant::now() + wait);
        (self.report)(Report::TurnedDown(wait));
    }

    fn clear_table(&mut self, table: Table<B>, game: &Arc<Game>, has_winner: bool) {
        match table.brain {
            Place::Idle(mut brain) => {
                if has_winner {
                    self.has_played = true;
                    self.failures_in_a_row = 0;
                }
                brain.finish(game);
                self.stop(brain);
            }
            Place::Thinking => {
                self.ended.insert(game.id, game.clone());
            }
            Place::Wanted if table.is_due && game.you.is_some_and(|you| game.time_ms()[you] < OUT_OF_TIME_MS) => {
                let why = "its time ran out while it was still starting".into();
                (self.report)(Report::Failed(game.id, game.position.ply(), why));
            }
            Place::Wanted | Place::Failed => {}
        }
    }

    fn hear_challenge(&mut self, challenge: Challenge) {
        let verdict = self.runner.accepts(&challenge).and_then(|()| match &challenge.setup {
            Some(setup) => (self.new_brain)().accepts_setup(challenge.side, &challenge.rules, setup),
            None => (self.new_brain)().accepts(challenge.side, &challenge.rules),
        });
        match verdict {
            Ok(()) => self.challenges.push_back(challenge.id),
            Err(why) => {
                self.client.send(Request::Abort(challenge.id.into()));
                (self.report)(Report::Declined(challenge, why));
            }
        }
    }

    fn hear_refusal(&mut self, request: Option<Request>, refusal: Refusal) -> Result<(), Error> {
        if let Some(id) = request.as_ref().and_then(Request::match_id) {
            self.joining.remove(&id);
        }
        match (request, refusal.code) {
            // Asking for the same match again would get the same answer.
            (Some(Request::Seek(_) | Request::Create(_)), code) if code != Code::LimitReached => {
                return Err(refusal.into());
            }
            // The server asks for the ply again if it is still wanted, and a challenger may have left.
            (Some(Request::Move(_) | Request::Join(_)), Code::NotPlaying | Code::WrongPly) => return Ok(()),
            // The seek was gone already, which its end will tell.
            (Some(Request::Abort(seek)), _) if self.withdrawing == Some(seek.id) => return Ok(()),
            (Some(Request::Watch(lost)), _) => self.leave_match(lost.id),
            _ => {}
        }
        self.rest();
        (self.report)(Report::Refused(refusal));
        Ok(())
    }

    fn think_where_due(&mut self) {
        for (&id, table) in self.tables.iter_mut().filter(|(_, table)| table.is_due) {
            if table.can_wait() && self.thinking.len() >= self.runner.most_at_once() {
                continue;
            }
            // Another connection of this player may have moved meanwhile.
            let Some(game) = self.client.snapshot(id).filter(|game| game.position.turn() == game.you) else {
                table.is_due = false;
                continue;
            };
            let brain = if table.wants_brain() { self.spares.pop() } else { table.take_brain() };
            let Some(mut brain) = brain else { continue };
            table.brain = Place::Thinking;
            table.is_due = false;
            let is_challenge = table.is_challenge;
            self.thinking.spawn_blocking(move || {
                let choice = brain::legal_choice(&mut brain, &game);
                Thought { id, ply: game.position.ply(), is_challenge, brain, choice }
            });
        }
    }

    fn act(&mut self, Thought { id, ply, is_challenge, mut brain, choice }: Thought<B>) {
        let ended = self.ended.remove(&id);
        match (choice, self.tables.get_mut(&id)) {
            (Ok(at), Some(table)) => {
                table.brain = Place::Idle(brain);
                if self.client.game(id).is_some_and(|game| game.position.ply() == ply) {
                    table.is_due = false;
                    // This is refused only if the ply has been sent already.
                    let _ = self.client.play(id, at);
                }
            }
            (Ok(_), None) => {
                if let Some(game) = ended {
                    brain.finish(&game);
                }
                self.stop(brain);
            }
            (Err(Fault { failure, why }), _) => {
                if !(is_challenge && self.has_played) {
                    self.failures_in_a_row += 1;
                }
                self.resign(id, failure);
                self.stop(brain);
                self.rest();
                (self.report)(Report::Failed(id, ply, why));
            }
        }
    }

    fn resign(&mut self, id: Uuid, failure: Option<Failure>) {
        if let Some(table) = self.tables.get_mut(&id) {
            table.brain = Place::Failed;
            self.client.send(Request::resign(id, failure));
        }
    }

    /// Lets go of a match that the server no longer has.
    fn leave_match(&mut self, id: Uuid) {
        self.withdrawing.take_if(|seek| *seek == id);
        if let Some(brain) = self.tables.remove(&id).and_then(|mut table| table.take_brain()) {
            self.stop(brain);
        }
    }

    /// A brain may take a while to stop, and other matches must not wait for it.
    fn stop(&mut self, brain: B) {
        self.stopping.spawn_blocking(move || drop(brain));
    }

    fn rest(&mut self) {
        self.rest_until = Some(Instant::now() + REST);
    }
}

fn rest_when_declined(times_before: u32) -> Duration {
    REST.saturating_mul(2u32.saturating_pow(times_before)).min(LONGEST_REST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_after_a_declined_challenge_doubles_up_to_five_minutes() {
        let waits = [0, 1, 2, 6, 7, 1000].map(|times| rest_when_declined(times).as_secs());
        assert_eq!(waits, [3, 6, 12, 192, 300, 300]);
    }
}
