//! House bots at a match. They think on the bots' pool, within the budget of memory, and stop when the match is gone.

use std::collections::HashMap;
use std::time::Duration;

use angel_bots::{Bot, Meter, Strategy};
use angel_protocol::{BySide, Cell, Code, Match, Player, Position, Refusal, Rules, Side, Summary};
use anyhow::Context as _;
use futures_util::future::{BoxFuture, try_join_all};
use uuid::Uuid;

use super::context::Ports;
use crate::fair::{Owner, Permit};
use crate::store::Store;

/// What a strategy that needs space may take on top of what it holds, to choose one move.
const MOVE_BYTES: usize = 64 << 20;
/// What a strategy may come to hold as it goes through a match that is under way.
const REBUILD_BYTES_PER_PLY: usize = 16 << 10;
const MAX_REBUILD_BYTES: usize = 160 << 20;

/// The bot in a seat, if a house bot is in it.
pub(crate) fn bot_in(summary: &Summary, side: Side) -> Option<&'static Bot> {
    let name = summary.players[side].as_ref()?.house_bot()?;
    Bot::named(name).filter(|bot| bot.side() == side)
}

/// Refuses a match with a house bot that cannot start from its set-up.
pub(super) fn check_setup(summary: &Summary) -> Result<(), Refusal> {
    for bot in Side::BOTH.into_iter().filter_map(|side| bot_in(summary, side)) {
        bot.accepts_from(&summary.rules, summary.setup.as_ref())
            .map_err(|declined| Code::BadRules.because(declined))?;
    }
    Ok(())
}

/// The house bot of that name, given with or without `house:`.
pub(crate) fn house_bot(name: &str) -> Result<&'static Bot, Refusal> {
    Bot::named(name.strip_prefix(Player::HOUSE).unwrap_or(name)).ok_or_else(|| {
        let name = format!("{name:.40}");
        let names: Vec<_> = Bot::all().iter().map(Bot::name).collect();
        Code::NoSuchBot.because(format!("no house bot is called {name:?}; there are {}", names.join(", ")))
    })
}

/// Each house bot's player, by the bot's name.
pub(super) struct HousePlayers(HashMap<&'static str, Player>);

impl HousePlayers {
    /// Stores those that are new.
    pub(super) async fn load(store: &Store) -> anyhow::Result<HousePlayers> {
        let load = async |bot: &Bot| {
            let name = format!("{}{}", Player::HOUSE, bot.name());
            store.add_player(&Player::new(Uuid::new_v4(), &name, true), None).await?;
            let row = store.player(&name).await?.context("a house bot was not stored")?;
            anyhow::Ok((bot.name(), row.player))
        };
        Ok(HousePlayers(try_join_all(Bot::all().iter().map(load)).await?.into_iter().collect()))
    }

    pub(super) fn contains(&self, id: Uuid) -> bool {
        self.0.values().any(|player| player.id == id)
    }

    /// A bot's player, if it can play this side of these rules.
    pub(super) fn for_seat(&self, bot: &Bot, side: Side, rules: &Rules) -> Result<Player, Refusal> {
        if bot.side() != side {
            return Err(Code::BadRules.because(format!("{} plays only the {}", bot.name(), bot.side())));
        }
        bot.accepts(rules).map_err(|declined| Code::BadRules.because(declined))?;
        Ok(self.0[bot.name()].clone())
    }
}

/// The house bots of one match. Dropping it calls off their thinking.
#[derive(Default)]
pub(super) struct House {
    /// A brain is built when it is first needed, which is also how it comes back after a restart.
    brains: BySide<Option<Box<Brain>>>,
    thinking: Option<BoxFuture<'static, (Thought, Option<Box<Brain>>)>>,
    meter: Option<Meter>,
}

/// A bot with its own copy of the board, so that it can think while the room goes on.
struct Brain {
    bot: &'static Bot,
    seed: u64,
    meter: Meter,
    position: Position,
    /// It is only a cache, so it is dropped when the budget has no space for it, and built again for the next move.
    strategy: Option<(Box<dyn Strategy>, Permit)>,
}

pub(super) struct Thought {
    pub(super) side: Side,
    /// The move, or what went wrong with the bot.
    pub(super) choice: Result<Cell, String>,
    /// The processor time that the bot is charged.
    pub(super) spent: Duration,
}

impl House {
    /// Sets the bot that is to move thinking, unless it is. Its thought does not come before the uptime `earliest`.
    pub(super) fn ask(&mut self, ports: &Ports, owner: Owner, game: &Match, seed: u64, earliest: Duration) {
        let Some(side) = game.turn() else { return };
        if self.thinking.is_some() {
            return;
        }
        let meter = self.meter.get_or_insert_default();
        let brain = self.brains[side].take().or_else(|| {
            let bot = bot_in(game.summary(), side)?;
            let position = game.position().start();
            Some(Box::new(Brain { bot, seed, meter: meter.clone(), position, strategy: None }))
        });
        let known = brain.as_ref().map_or(0, |brain| brain.position.ply());
        let news = game.position().moves()[known as usize..].to_vec();
        let ports = ports.clone();
        self.thinking = Some(Box::pin(async move {
            let result = match brain {
                Some(brain) => brain.think_on_pool(&ports, owner, news).await,
                None => Err("this version has no such bot".into()),
            };
            let early_by = earliest.saturating_sub(ports.uptime.get());
            if !early_by.is_zero() {
                tokio::time::sleep(early_by).await;
            }
            match result {
                Ok((brain, at, spent)) => (Thought { side, choice: Ok(at), spent }, Some(brain)),
                Err(fault) => (Thought { side, choice: Err(fault), spent: Duration::ZERO }, None),
            }
        }));
    }

    /// Waits for the bot that is thinking; for ever, if none is. Dropping the wait loses nothing.
    pub(super) async fn thought(&mut self) -> Thought {
        let Some(thinking) = &mut self.thinking else { return std::future::pending().await };
        let (thought, brain) = thinking.await;
        self.thinking = None;
        self.brains[thought.side] = brain;
        thought
    }
}

impl Drop for House {
    fn drop(&mut self) {
        if let Some(meter) = &self.meter {
            meter.call_off();
        }
    }
}

impl Brain {
    /// Waits for memory and a thread, catches up with the plies in `news`, and chooses the next.
    async fn think_on_pool(
        mut self: Box<Brain>,
        ports: &Ports,
        owner: Owner,
        news: Vec<Cell>,
    ) -> Result<(Box<Brain>, Cell, Duration), String> {
        let mut rebuild_bytes = 0;
        if self.strategy.is_none() {
            let plies = self.position.ply() as usize + news.len();
            rebuild_bytes = plies.saturating_mul(REBUILD_BYTES_PER_PLY).min(MAX_REBUILD_BYTES);
        }
        let to_rebuild = ports.memory.for_rebuilding(owner, rebuild_bytes).await;
        let move_bytes = if self.bot.needs_space() { MOVE_BYTES } else { 0 };
        let to_think = ports.memory.for_thinking(owner, move_bytes).await;
        let memory = ports.memory.clone();
        // Even starting a bot is its own code, and so runs where a panic is survived.
        let job = move |_: &_| {
            let _space = (to_rebuild, to_think);
            let (strategy, at, spent) = self.think(news)?;
            self.strategy = memory.for_strategy(owner, strategy.memory()).map(|permit| (strategy, permit));
            Ok((self, at, spent))
        };
        ports.pools.bots.run(owner, job).await.unwrap_or_else(|_| Err("it panicked".into()))
    }

    fn think(&mut self, news: Vec<Cell>) -> Result<(Box<dyn Strategy>, Cell, Duration), String> {
        for cell in news {
            self.position.play(cell).map_err(|fault| fault.to_string())?;
        }
        let is_rebuilt = self.strategy.is_none();
        // What it holds stays counted while it thinks.
        let (kept, _permit) = self.strategy.take().unzip();
        let mut strategy = match kept {
            Some(strategy) => strategy,
            None => {
                let (rules, setup) = (self.position.rules(), self.position.setup());
                let started = self.bot.start_from(rules, setup, self.seed, self.meter.clone());
                started.map_err(|declined| declined.to_string())?
            }
        };
        let (at, spent) = measure(|| strategy.choose(&self.position));
        self.position.check(at).map_err(|fault| format!("its move is illegal: {fault}"))?;
        // A new strategy first goes through the plies so far, and that is the server's work.
        Ok((strategy, at, if is_rebuilt { Duration::ZERO } else { spent }))
    }
}

/// The processor time of some work, which leaves out the time that its thread waited for a core.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn measure<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    use rustix::time::{ClockId, clock_gettime};
    let read = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let before = read();
    let result = work();
    (result, read().saturating_sub(before))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn measure<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let before = std::time::Instant::now();
    let result = work();
    (result, before.elapsed())
}

#[cfg(test)]
impl House {
    /// One in which a side's strategy is swapped for a test's own.
    pub(super) fn with_strategy(ports: &Ports, summary: &Summary, side: Side, strategy: Box<dyn Strategy>) -> House {
        let brain = Brain {
            bot: bot_in(summary, side).unwrap(),
            seed: 0,
            meter: Meter::default(),
            position: Position::new(summary.rules),
            strategy: Some((strategy, ports.memory.for_strategy(Owner::Server, 0).unwrap())),
        };
        let mut house = House::default();
        house.brains[side] = Some(Box::new(brain));
        house
    }
}
