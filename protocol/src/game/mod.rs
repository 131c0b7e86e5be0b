//! A match: a position with players, clocks and a log. The commands here turn into events, `fold`
//! applies every event, live or stored, and `view` writes the messages that tell of them.

mod fold;
mod view;

use crate::{
    Abort, Action, BadRecord, BySide, Cell, Clock, Code, Event, Failure, Intervention, Outcome, Player, Ply, Position,
    Reason, Record, Refusal, Side, Status, Summary, Timestamp, Timing,
};

/// One match. It has no clock of its own: each command says when it happened, and how long the side
/// to move had been thinking since the last event, be that a ply or the host's action. A command that
/// is accepted appends to [`Match::events`].
///
/// ```
/// use angel_protocol::*;
/// use uuid::Uuid;
///
/// let now = Timestamp::from_unix_ms(0);
/// let mut game = Match::new(Summary::new(Uuid::nil(), Rules::default(), Clock::default(), now), &[])?;
/// game.seat(Side::Angel, Player::new(Uuid::from_u128(1), "angel", true), now);
/// game.seat(Side::Devil, Player::new(Uuid::from_u128(2), "devil", true), now);
/// game.play(Side::Devil, 0, Cell::new(3, 4), 1500, now)?;
/// game.resign(Side::Angel, now)?;
/// assert_eq!(game.summary().outcome, Some(Outcome::won(Side::Devil, Reason::Resigned)));
/// # Ok::<(), Refusal>(())
/// ```
#[derive(Clone, Debug)]
pub struct Match {
    summary: Summary,
    position: Position,
    events: Vec<Event>,
    /// The clocks as the last event left them.
    time_ms: BySide<u64>,
    /// The time of the last event. The wall clock may jump back; the log does not.
    elapsed_ms: u64,
    /// The thinking on the present ply that came before the host last stepped in.
    thought_ms: u64,
    has_moved: BySide<bool>,
    paused: bool,
}

/// What an accepted `move` did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Played {
    /// It was added to the log.
    New,
    /// The player had already made that very ply, so nothing changed.
    Repeat,
}

impl Match {
    /// A new match, after the plies of an opening. It starts at once if `summary` fills both seats.
    pub fn new(mut summary: Summary, opening: &[Cell]) -> Result<Match, Refusal> {
        summary.given = opening.len() as u32;
        let mut game = Match::blank(summary)?;
        let timing = Timing::new(0, 0, game.time_ms);
        for (number, &at) in (0..).zip(opening) {
            game.apply(Event::Ply(Ply { number, at, timing }))
                .map_err(|fault| Code::BadRules.because(format!("opening: {fault}")))?;
        }
        if let Some(outcome) = game.position.outcome() {
            return Err(Code::BadRules.because(format!("opening: it leaves nothing to play, since {outcome}")));
        }
        game.start_if_seated(game.summary.created_at);
        Ok(game)
    }

    /// Folds a log. The fields of `summary` that follow from the log are worked out anew.
    pub fn replay(summary: Summary, events: impl IntoIterator<Item = Event>) -> Result<Match, BadRecord> {
        let abort = summary.abort;
        let failure = summary.failure;
        let mut game = Match::blank(summary)?;
        events.into_iter().try_for_each(|event| game.apply(event))?;
        if let Some(abort) = abort {
            game.explain_abort(abort);
        }
        if let Some(failure) = failure {
            game.explain_resignation(failure);
        }
        match game.position.outcome() {
            Some(outcome) if game.summary.outcome.is_none() => {
                Err(BadRecord::Inconsistent(game.position.ply(), format!("{outcome}, but no outcome is recorded")))
            }
            _ => Ok(game),
        }
    }

    /// Puts a player in a seat, or renames the one there. A waiting match starts once both seats are filled.
    pub fn seat(&mut self, side: Side, player: Player, now: Timestamp) {
        self.summary.players[side] = Some(player);
        self.start_if_seated(now);
    }

    fn start_if_seated(&mut self, now: Timestamp) {
        if self.summary.status == Status::Waiting && self.is_seated() {
            self.append(Event::Started { elapsed_ms: self.elapsed(now) });
        }
    }

    /// Plays ply number `ply`, after `spent_ms` of thought. Call [`Match::expire_if_late`] first.
    pub fn play(&mut self, side: Side, ply: u32, at: Cell, spent_ms: u64, now: Timestamp) -> Result<Played, Refusal> {
        let is_own_ply = ply >= self.summary.given && self.summary.rules.side_of(ply) == side;
        if is_own_ply && self.position.moves().get(ply as usize) == Some(&at) {
            return Ok(Played::Repeat);
        }
        let turn = self.turn().ok_or_else(|| self.not_playing())?;
        if ply != self.position.ply() {
            return Err(Code::WrongPly.because(format!("the next ply is {}, not {ply}", self.position.ply())));
        }
        if side != turn {
            return Err(Code::NotYourTurn.because(format!("it is the {turn}'s turn")));
        }
        self.position.check(at)?;
        let mut time_ms = self.time_ms(spent_ms);
        time_ms[side] = self.summary.clock.after_ply(time_ms[side]);
        let timing = Timing::new(self.elapsed(now), self.thought_ms.saturating_add(spent_ms), time_ms);
        self.append(Event::Ply(Ply { number: ply, at, timing }));
        if let Some(outcome) = self.position.outcome() {
            self.end(outcome, now);
        }
        Ok(Played::New)
    }

    /// Gives the match to the other side.
    pub fn resign(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        if self.summary.status != Status::Playing {
            return Err(self.not_playing());
        }
        self.end(Outcome::won(side.other(), Reason::Resigned), now);
        Ok(())
    }

    /// Notes that the loser resigned because its program failed. It does nothing to a match that was not resigned.
    pub fn explain_resignation(&mut self, failure: Failure) {
        if self.summary.outcome.is_some_and(|outcome| outcome.reason == Reason::Resigned) {
            self.summary.failure = Some(failure);
        }
    }

    /// Withdraws a side from a match in which both have not yet moved.
    pub fn abort(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        if self.summary.status == Status::Ended {
            return Err(self.not_playing());
        }
        if self.has_begun() {
            return Err(Code::CannotAbort.because("both sides have moved, so the match can only be resigned"));
        }
        let is_seated = self.summary.players[side].is_some();
        self.withdraw(side, if is_seated { Abort::Withdrawn { side } } else { Abort::Declined { side } }, now);
        Ok(())
    }

    /// Notes why the match was aborted, in place of any cause that it has. It does nothing to any other match.
    pub fn explain_abort(&mut self, abort: Abort) {
        if self.summary.outcome == Some(Outcome::ABORTED) {
            self.summary.abort = Some(abort);
        }
    }

    /// How long the side to move may think after the last event; `None` while nobody is to move. Its first ply may
    /// take at most `first_ply_ms`, if that is given, and whatever the host adds.
    pub fn allowed_ms(&self, first_ply_ms: Option<u64>) -> Option<u64> {
        Some(self.usable_ms(self.time_ms, self.position.ply(), first_ply_ms)[self.turn()?])
    }

    /// The time that each side really has, when the clocks read `time_ms` before the ply of that number. What its
    /// clock began with beyond `first_ply_ms` is held back until it has made a ply.
    pub fn usable_ms(&self, mut time_ms: BySide<u64>, ply: u32, first_ply_ms: Option<u64>) -> BySide<u64> {
        let Some(first_ply_ms) = first_ply_ms else { return time_ms };
        let Summary { rules, clock, given, .. } = &self.summary;
        let held_back_ms = clock.initial_ms().saturating_sub(first_ply_ms);
        for side in Side::BOTH {
            let has_moved = (*given..ply).any(|earlier| rules.side_of(earlier) == side);
            if !has_moved {
                time_ms[side] = time_ms[side].saturating_sub(held_back_ms);
            }
        }
        time_ms
    }

    /// Ends the match if a ply after `spent_ms` of thought comes too late, and returns whether it did.
    pub fn expire_if_late(&mut self, spent_ms: u64, first_ply_ms: Option<u64>, now: Timestamp) -> bool {
        let is_late = self.allowed_ms(first_ply_ms).is_some_and(|allowed_ms| spent_ms > allowed_ms);
        if is_late {
            self.expire(now);
        }
        is_late
    }

    /// Ends the match because the side to move has run out of time, or nobody came to a waiting one.
    pub fn expire(&mut self, now: Timestamp) {
        match self.turn() {
            Some(side) if self.has_begun() => self.end(Outcome::won(side.other(), Reason::Timeout), now),
            Some(side) => self.withdraw(side, Abort::NoFirstMove { side }, now),
            None if self.summary.status == Status::Waiting => self.call_off(Abort::NoOpponent, now),
            None => {}
        }
    }

    fn withdraw(&mut self, side: Side, abort: Abort, now: Timestamp) {
        if self.can_be_forfeited() {
            self.end(Outcome::won(side.other(), Reason::Forfeit), now);
        } else {
            self.call_off(abort, now);
        }
    }

    fn call_off(&mut self, abort: Abort, now: Timestamp) {
        self.end(Outcome::ABORTED, now);
        self.explain_abort(abort);
    }

    fn can_be_forfeited(&self) -> bool {
        self.summary.contest.is_some() && self.summary.status == Status::Playing
    }

    /// Carries out the host's decision, `spent_ms` after the last event.
    pub fn intervene(&mut self, action: Action, spent_ms: u64, now: Timestamp) -> Result<(), Refusal> {
        self.check_action(action)?;
        let mut time_ms = self.time_ms(spent_ms);
        if let Action::AddTime { side, ms } = action {
            time_ms[side] = time_ms[side].saturating_add(ms);
        }
        let (ply, elapsed_ms) = (self.position.ply(), self.elapsed(now));
        self.append(Event::Host(Intervention { ply, elapsed_ms, action, time_ms }));
        match action {
            Action::Adjudicate { winner } => self.end(Outcome::won(winner, Reason::Adjudicated), now),
            Action::Abort => self.call_off(Abort::Host, now),
            Action::Pause | Action::Resume | Action::AddTime { .. } | Action::Unknown => {}
        }
        Ok(())
    }

    fn check_action(&self, action: Action) -> Result<(), Refusal> {
        let status = self.summary.status;
        let fits_status = match action {
            Action::Unknown => {
                let actions = "pause, resume, add_time, adjudicate and abort";
                return Err(Code::BadMessage.because(format!("the action is not one of {actions}")));
            }
            Action::AddTime { ms, .. } if !Clock::ADDED_MS.contains(&ms) => {
                return Err(Code::BadMessage.because("the time to add must be from 1 ms to 7 days"));
            }
            Action::Resume if status == Status::Playing && !self.paused => {
                return Err(Code::WrongStage.because("the match is not paused"));
            }
            Action::Pause => status == Status::Playing && !self.paused,
            Action::Resume | Action::AddTime { .. } | Action::Adjudicate { .. } => status == Status::Playing,
            Action::Abort => status == Status::Playing || status == Status::Waiting,
        };
        if fits_status { Ok(()) } else { Err(self.not_playing()) }
    }

    fn end(&mut self, outcome: Outcome, now: Timestamp) {
        self.append(Event::Ended { elapsed_ms: self.elapsed(now), outcome });
    }

    fn append(&mut self, event: Event) {
        self.apply(event).expect("a command makes only events that follow from the log");
    }

    fn elapsed(&self, now: Timestamp) -> u64 {
        now.ms_since(self.summary.created_at).max(self.elapsed_ms)
    }

    fn not_playing(&self) -> Refusal {
        Code::NotPlaying.because(match self.summary.status {
            Status::Waiting => "the match has not started",
            Status::Playing => "the host has paused the match",
            Status::Ended | Status::Unknown => "the match is over",
        })
    }

    fn is_seated(&self) -> bool {
        Side::BOTH.iter().all(|&side| self.summary.players[side].is_some())
    }

    fn has_begun(&self) -> bool {
        self.has_moved.angel && self.has_moved.devil
    }

    /// Whether a side has made a ply of its own.
    pub fn has_moved(&self, side: Side) -> bool {
        self.has_moved[side]
    }

    /// The side to move; `None` while the match is waiting, paused or over.
    pub fn turn(&self) -> Option<Side> {
        if self.summary.status != Status::Playing || self.paused {
            return None;
        }
        self.position.turn()
    }

    /// Both clocks, `spent_ms` after the last event.
    pub fn time_ms(&self, spent_ms: u64) -> BySide<u64> {
        let mut time_ms = self.time_ms;
        if let Some(side) = self.turn() {
            time_ms[side] = time_ms[side].saturating_sub(spent_ms);
        }
        time_ms
    }

    /// Everything but the plies.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The board.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The log. An event's index is its sequence number.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The match, written down.
    pub fn record(&self) -> Record {
        Record::new(self.summary.clone(), &self.events)
    }
}
