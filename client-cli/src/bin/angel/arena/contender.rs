use std::ffi::OsString;
use std::path::Path;

use angel_bots::Bot;
use angel_protocol::{Player, Position, Rules, Side};
use anyhow::{Result, ensure};
use uuid::Uuid;

use crate::engine::Engine;
use crate::options;
use crate::program::{self, Program};

/// A built-in strategy, or a command for the shell.
#[derive(Clone)]
pub(super) struct Contender {
    /// As the user wrote it.
    pub(super) label: String,
    pub(super) player: Player,
    bot: Option<&'static Bot>,
}

impl Contender {
    pub(super) fn parse(text: &str) -> Result<Contender, String> {
        let words: Vec<_> = text.split_whitespace().map(Path::new).collect();
        let bot = match options::strategy(text.trim()) {
            Ok(bot) => Some(bot),
            Err(_) if words.len() > 1 || words.iter().any(|word| program::exists(word)) => None,
            Err(why) => return Err(format!("no program is found by that name, and {why}")),
        };
        let name = match bot {
            Some(bot) => bot.name().into(),
            None => program::name(&words),
        };
        Ok(Contender { label: text.trim().into(), player: Player::new(Uuid::new_v4(), name, true), bot })
    }

    pub(super) fn check(&self, side: Side, start: &Position) -> Result<()> {
        let Some(bot) = self.bot else { return Ok(()) };
        ensure!(bot.side() == side, "{} plays the {}, not the {side}", bot.name(), bot.side());
        Ok(bot.accepts_from(start.rules(), start.setup())?)
    }

    pub(super) fn start(&self, rules: &Rules, seed: u64) -> Engine {
        if let Some(bot) = self.bot {
            return Engine::Strategy(bot.start(rules, seed).expect("the rules were checked"));
        }
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let command = [shell, flag, &self.label].map(OsString::from);
        Engine::Program(Program::new(command.into(), seed))
    }
}
