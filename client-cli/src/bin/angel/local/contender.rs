use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use angel_bots::{Bot, Meter, Strategy};
use angel_protocol::{Cell, Outcome, Player, Position, Side};
use anyhow::{Result, ensure};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use uuid::Uuid;

use crate::program::{Fault, Lease, Program, Turn};

/// A built-in strategy or a program, under a name.
#[derive(Clone)]
pub(crate) struct Contender {
    /// Its id follows from its name, so it is the same player when a run is resumed.
    pub(crate) player: Player,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Strategy(&'static Bot),
    Program(Arc<Program>),
}

/// What chooses one side's plies in one game.
pub(super) enum Engine {
    Strategy(Box<dyn Strategy>),
    Program(Lease),
    /// A program that did not start. It loses when its first ply is due.
    Unstarted(Fault),
}

impl Contender {
    pub(crate) fn strategy(name: &str, bot: &'static Bot) -> Contender {
        Contender { player: player(name), kind: Kind::Strategy(bot) }
    }

    pub(crate) fn program(name: &str, program: Arc<Program>) -> Contender {
        Contender { player: player(name), kind: Kind::Program(program) }
    }

    /// Whether it can play this side from there. A program cannot be asked.
    pub(crate) fn check(&self, side: Side, start: &Position) -> Result<()> {
        let Kind::Strategy(bot) = self.kind else { return Ok(()) };
        ensure!(bot.side() == side, "{} plays the {}, not the {side}", bot.name(), bot.side());
        Ok(bot.accepts_from(start.rules(), start.setup())?)
    }

    /// Waits until it is ready to play a game that has passed [`Contender::check`].
    pub(super) fn start(&self, start: &Position, seed: u64) -> Engine {
        match &self.kind {
            Kind::Strategy(bot) => {
                let strategy = bot.start_from(start.rules(), start.setup(), seed, Meter::default());
                Engine::Strategy(strategy.expect("the rules were checked"))
            }
            Kind::Program(program) => program.start().map_or_else(Engine::Unstarted, Engine::Program),
        }
    }
}

/// The player of whichever contender has this name.
pub(crate) fn player(name: &str) -> Player {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    let bytes = Pcg64Mcg::seed_from_u64(hasher.finish()).random();
    Player::new(uuid::Builder::from_random_bytes(bytes).into_uuid(), name, true)
}

impl Engine {
    /// A cell, or what a program did instead of naming one in time. A strategy cannot be cut short.
    pub(super) fn choose(&mut self, turn: Turn) -> Result<Cell, Fault> {
        match self {
            Engine::Strategy(strategy) => Ok(strategy.choose(turn.position)),
            Engine::Program(lease) => lease.choose(turn),
            Engine::Unstarted(fault) => Err(fault.clone()),
        }
    }

    pub(super) fn finish(&mut self, id: Uuid, side: Side, position: &Position, outcome: Outcome) {
        if let Engine::Program(lease) = self {
            lease.finish(id, side, position, outcome);
        }
    }
}
