//! What chooses one side's plies in one match, for `angel bot` and `angel arena`.

use std::time::Duration;

use angel_bots::{Bot, Strategy};
use angel_protocol::{Cell, Position, Rules, Side};
use uuid::Uuid;

use crate::program::Program;

pub(crate) enum Engine {
    Strategy(Box<dyn Strategy>),
    Program(Program),
}

impl Engine {
    /// A cell, or what a program did instead of naming one within `patience`.
    pub(crate) fn choose(&mut self, id: Uuid, position: &Position, patience: Duration) -> Result<Cell, String> {
        match self {
            Engine::Strategy(strategy) => Ok(strategy.choose(position)),
            Engine::Program(program) => program.choose(id, position, patience),
        }
    }
}

/// The strategy that has a legal cell under any rules.
pub(crate) fn random_strategy(side: Side, rules: &Rules, seed: u64) -> Box<dyn Strategy> {
    let bot = Bot::named(&format!("random-{side}")).expect("each side has a random bot");
    bot.start(rules, seed).expect("the random bots play all rules")
}
