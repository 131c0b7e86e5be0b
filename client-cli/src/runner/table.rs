//! A runner's view of one match under way: where its brain is, and whether the match needs the bot at all.

use std::time::Duration;

use angel_protocol::Side;
use tokio::time::Instant;

use crate::Game;

/// A player with this much time need not be at the board.
const SLOW: Duration = Duration::from_secs(60 * 60);
/// A match falls asleep once it has waited this long for an opponent who has that much time,
const SLOW_PATIENCE: Duration = Duration::from_secs(5);
/// or this long for any other.
const PATIENCE: Duration = Duration::from_secs(5 * 60);
/// The time that the bot must have in hand before its brain is let go, since the next is prepared on its clock.
const TIME_TO_PREPARE: Duration = Duration::from_secs(60);

pub(super) struct Table<B> {
    pub(super) brain: Place<B>,
    /// Whether a ply is due that no brain has been asked for yet.
    pub(super) is_due: bool,
    /// Whether someone else set its terms, in a challenge.
    pub(super) is_challenge: bool,
    /// Whether it has the clock that the runner itself asks for.
    pub(super) has_own_clock: bool,
    /// A sleeping match takes up no room.
    pub(super) is_asleep: bool,
    pub(super) sleeps_at: Option<Instant>,
    /// The bot's time, as last heard.
    own_time: Duration,
}

/// Where a match's brain is.
pub(super) enum Place<B> {
    /// It has none, and takes a prepared one when a ply is due.
    Wanted,
    Idle(B),
    Thinking,
    /// The match is being resigned.
    Failed,
}

impl<B> Table<B> {
    pub(super) fn new(is_challenge: bool, has_own_clock: bool) -> Table<B> {
        Table {
            brain: Place::Wanted,
            is_due: false,
            is_challenge,
            has_own_clock,
            is_asleep: false,
            sleeps_at: None,
            own_time: Duration::ZERO,
        }
    }

    /// Any news wakes the match. It falls asleep if no more comes while the bot is not to move.
    pub(super) fn hear(&mut self, game: &Game, you: Side) {
        let time = |side: Side| Duration::from_millis(game.time_ms()[side]);
        let patience = if time(you.other()) >= SLOW { SLOW_PATIENCE } else { PATIENCE };
        self.own_time = time(you);
        self.is_asleep = false;
        self.sleeps_at = (game.turn() != Some(you)).then(|| Instant::now() + patience);
    }

    /// Returns the brain, if the match can do without it meanwhile.
    pub(super) fn fall_asleep(&mut self, is_replaceable: impl Fn(&B) -> bool) -> Option<B> {
        self.is_asleep = true;
        self.sleeps_at = None;
        match &self.brain {
            Place::Idle(brain) if is_replaceable(brain) && self.own_time >= TIME_TO_PREPARE => self.take_brain(),
            Place::Idle(_) | Place::Wanted | Place::Thinking | Place::Failed => None,
        }
    }

    /// Takes out a brain that is idle, and leaves any other where it is.
    pub(super) fn take_brain(&mut self) -> Option<B> {
        match std::mem::replace(&mut self.brain, Place::Wanted) {
            Place::Idle(brain) => Some(brain),
            elsewhere @ (Place::Wanted | Place::Thinking | Place::Failed) => {
                self.brain = elsewhere;
                None
            }
        }
    }

    pub(super) fn wants_brain(&self) -> bool {
        matches!(self.brain, Place::Wanted) && !self.is_asleep
    }

    /// Whether the bot has so much time that a ply can wait for other matches.
    pub(super) fn can_wait(&self) -> bool {
        self.own_time >= SLOW
    }
}
