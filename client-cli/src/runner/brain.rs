//! What a bot's author writes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use angel_protocol::{Cell, Failure, Position, Rules, Setup, Side};

use crate::Game;

const PANICKED: &str = "the strategy panicked";

/// The player of one match. Any `FnMut(&Position) -> Cell` is one. It thinks on a thread of its own.
pub trait Brain: Send + 'static {
    /// A cell for the side to move, or why there is none, which resigns the match.
    fn choose(&mut self, game: &Game) -> Result<Cell, String>;

    /// Whether to take a challenge to play this side under these rules, or why not.
    fn accepts(&self, _side: Side, _rules: &Rules) -> Result<(), String> {
        Ok(())
    }

    /// The same for a challenge from a set-up. A brain that does not say otherwise declines those.
    fn accepts_setup(&self, _side: Side, _rules: &Rules, _setup: &Setup) -> Result<(), String> {
        Err("it plays only from the empty board".into())
    }

    /// Does what is slow and comes before play, on a thread. No match is asked for or accepted until a brain is
    /// prepared for it, so this costs time on a clock only in a match that the player is given.
    fn prepare(&mut self) -> Result<(), String> {
        Ok(())
    }

    /// What the record should say after `choose` has given an error. With none, it shows a plain resignation.
    fn failure(&self) -> Option<Failure> {
        None
    }

    /// Hears the end of a match in which it has chosen a ply and not failed. It must not block.
    fn finish(&mut self, _game: &Game) {}

    /// Whether it may be dropped while an absent opponent is waited for. A new brain then takes over the match.
    fn is_replaceable(&self) -> bool {
        false
    }
}

impl<F: FnMut(&Position) -> Cell + Send + 'static> Brain for F {
    fn choose(&mut self, game: &Game) -> Result<Cell, String> {
        Ok(self(&game.position))
    }
}

/// Why a brain has no cell to play.
pub(super) struct Fault {
    pub(super) failure: Option<Failure>,
    pub(super) why: String,
}

pub(super) fn prepared<B: Brain>(mut brain: B) -> Result<B, String> {
    catch_unwind(AssertUnwindSafe(|| brain.prepare())).unwrap_or_else(|_| Err(PANICKED.into()))?;
    Ok(brain)
}

pub(super) fn legal_choice(brain: &mut impl Brain, game: &Game) -> Result<Cell, Fault> {
    let Ok(choice) = catch_unwind(AssertUnwindSafe(|| brain.choose(game))) else {
        return Err(Fault { failure: Some(Failure::Crashed), why: PANICKED.into() });
    };
    let at = choice.map_err(|why| Fault { failure: brain.failure(), why })?;
    if let Err(fault) = game.position.check(at) {
        return Err(Fault { failure: Some(Failure::IllegalMove), why: format!("it played an illegal move: {fault}") });
    }
    Ok(at)
}
