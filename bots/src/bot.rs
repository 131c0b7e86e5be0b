use angel_protocol::api::{BotInfo, Evidence, Fit};
use angel_protocol::{Cell, Position, Preset, Rules, Setup, Side, Sketch};

use crate::{Meter, general, random};

/// One side's player in one match.
///
/// Its move is a function of the rules, the set-up, the plies so far and its seed, and of nothing else: not of
/// the time, nor of which earlier plies it was asked about. Whatever it remembers is only a cache,
/// so a strategy that is started afresh in mid-match plays on as the old one would have.
pub trait Strategy: Send {
    /// A legal cell for its side, which is to move. Each position continues the one before.
    fn choose(&mut self, position: &Position) -> Cell;

    /// Its reasoning at a position, whoever is to move. Each position continues the one before.
    fn sketch(&mut self, _position: &Position) -> Option<Sketch> {
        None
    }

    /// Gives it a meter to obey. Once that is called off, a strategy that can think for long soon answers with
    /// just any legal cell, and is of no further use.
    fn obey(&mut self, _meter: Meter) {}

    /// Roughly how many bytes it keeps between moves, beyond a few for each ply.
    fn memory(&self) -> usize {
        0
    }
}

/// A strategy with its name and its honest label.
#[derive(Clone, Copy, Debug)]
pub struct Bot {
    pub(crate) name: &'static str,
    pub(crate) side: Side,
    pub(crate) description: &'static str,
    pub(crate) source: &'static str,
    /// The preset that shows it best.
    pub(crate) preset: &'static str,
    pub(crate) guarantee: Option<Guarantee>,
    pub(crate) sketches: bool,
    pub(crate) level: Option<u8>,
    pub(crate) needs_space: bool,
    /// What it needs that these rules lack, to follow the words "it needs".
    pub(crate) needs: fn(&Rules) -> Option<&'static str>,
    pub(crate) start: fn(&Rules, u64) -> Box<dyn Strategy>,
}

/// The rules under which a bot is sure to win from the empty board, within the time and memory that it is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guarantee {
    pub(crate) words: &'static str,
    /// How that is known, for rules under which it holds.
    pub(crate) evidence: fn(&Rules) -> Evidence,
    pub(crate) holds: fn(&Rules) -> bool,
}

/// A bot cannot play some rules, or from a set-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bot} cannot play these rules: it needs {needs}")]
pub struct Declined {
    bot: &'static str,
    needs: &'static str,
}

impl Bot {
    /// Every bot, in the order in which to show them.
    pub fn all() -> &'static [Bot] {
        &crate::catalog::BOTS
    }

    /// The bot of that name.
    pub fn named(name: &str) -> Option<&'static Bot> {
        Bot::all().iter().find(|bot| bot.name == name)
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The side that it plays.
    pub fn side(&self) -> Side {
        self.side
    }

    /// Whether choosing one move can take it tens of megabytes.
    pub fn needs_space(&self) -> bool {
        self.needs_space
    }

    /// Whether it can play these rules at all.
    pub fn accepts(&self, rules: &Rules) -> Result<(), Declined> {
        (self.needs)(rules).map_or(Ok(()), |needs| Err(Declined { bot: self.name, needs }))
    }

    /// Whether it can play these rules from a set-up, if there is one.
    pub fn accepts_from(&self, rules: &Rules, setup: Option<&Setup>) -> Result<(), Declined> {
        self.accepts(rules)?;
        if setup.is_some() && !self.plays_any_position() {
            return Err(Declined {
                bot: self.name,
                needs: "the empty board, since its plan cannot start from a set-up",
            });
        }
        Ok(())
    }

    /// These look at the board as it is. Every other bot follows a plan that it has built up from the empty board.
    fn plays_any_position(&self) -> bool {
        let general = [general::CASUAL_ANGEL, general::CASUAL_DEVIL, general::SHARP_ANGEL, general::SHARP_DEVIL];
        let baselines = [random::ANGEL, random::DEVIL];
        self.level.is_some() || general.iter().chain(&baselines).any(|bot| bot.name == self.name)
    }

    /// A player for one match from the empty board. This is quick; the work is in [`Strategy::choose`].
    pub fn start(&self, rules: &Rules, seed: u64) -> Result<Box<dyn Strategy>, Declined> {
        self.accepts(rules).map(|()| (self.start)(rules, seed))
    }

    /// A player whose thinking can be called off. See [`Strategy::obey`].
    pub fn start_with(&self, rules: &Rules, seed: u64, meter: Meter) -> Result<Box<dyn Strategy>, Declined> {
        let mut strategy = self.start(rules, seed)?;
        strategy.obey(meter);
        Ok(strategy)
    }

    /// [`Bot::start_with`], for a match that may have a set-up.
    pub fn start_from(
        &self,
        rules: &Rules,
        setup: Option<&Setup>,
        seed: u64,
        meter: Meter,
    ) -> Result<Box<dyn Strategy>, Declined> {
        self.accepts_from(rules, setup)?;
        self.start_with(rules, seed, meter)
    }

    /// How it stands to some rules.
    pub fn fit(&self, rules: &Rules) -> Fit {
        match self.accepts(rules) {
            Err(_) => Fit::Declines,
            Ok(()) if self.guarantee.is_some_and(|guarantee| (guarantee.holds)(rules)) => Fit::Proved,
            Ok(()) => Fit::Plays,
        }
    }

    /// Its label, and how it stands to some rules from a set-up. No guarantee holds from one.
    pub fn info_from(&self, rules: &Rules, setup: Option<&Setup>) -> BotInfo {
        let mut info = self.info(Some(rules));
        if setup.is_some() {
            let declined = self.accepts_from(rules, setup).err();
            info.fit = Some(if declined.is_some() { Fit::Declines } else { Fit::Plays });
            info.needs = declined.map(|declined| declined.needs.into());
        }
        info
    }

    /// Its label, and how it stands to `rules` if they are given.
    pub fn info(&self, rules: Option<&Rules>) -> BotInfo {
        let mut info = BotInfo::new(self.name, self.side);
        info.description = self.description.into();
        info.source = self.source.into();
        info.guarantee = self.guarantee.map(|guarantee| guarantee.words.into());
        info.evidence = self.evidence(rules);
        info.preset = self.preset.into();
        info.sketches = self.sketches;
        info.level = self.level;
        info.fit = rules.map(|rules| self.fit(rules));
        info.needs = rules.and_then(self.needs).map(String::from);
        info
    }

    /// How its guarantee is known: for these rules if it covers them, and otherwise for its preset.
    fn evidence(&self, rules: Option<&Rules>) -> Option<Evidence> {
        let covered = rules.filter(|rules| self.fit(rules) == Fit::Proved);
        let rules = covered.or_else(|| Preset::named(self.preset).map(|preset| &preset.rules))?;
        Some((self.guarantee?.evidence)(rules))
    }
}
