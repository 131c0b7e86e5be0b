//! The house bots.

use std::sync::{Mutex, PoisonError};

use angel_bots::{Bot, Meter, Strategy};
use angel_protocol::{Cell, Player, Position};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pythonize::pythonize;

use crate::convert::{PyCell, PyRules, side_name};
use crate::errors::{bad_rules, bad_value};
use crate::position::PyPosition;
use crate::waiting::think;

/// A built-in strategy. Its move depends only on its seed and on the plies so far, so one bot serves many games.
#[pyclass(module = "angel_problem", frozen)]
pub(crate) struct HouseBot {
    bot: &'static Bot,
    /// What its chance is drawn from.
    #[pyo3(get)]
    seed: u64,
    /// The game that it was last asked about, unless it is thinking.
    latest: Mutex<Option<Game>>,
}

/// A strategy, which keeps its plans for as long as each position continues the one before.
struct Game {
    strategy: Box<dyn Strategy>,
    meter: Meter,
    position: Position,
}

#[pymethods]
impl HouseBot {
    #[new]
    #[pyo3(signature = (name, seed = None))]
    fn new(name: &str, seed: Option<i128>) -> PyResult<Self> {
        let Some(bot) = Bot::named(name.trim_start_matches(Player::HOUSE)) else {
            let names: Vec<_> = Bot::all().iter().map(Bot::name).collect();
            return Err(bad_value(format!("no house bot is called {name:?}; there are {}", names.join(", "))));
        };
        let seed = seed.map_or_else(rand::random, |seed| seed as u64);
        Ok(HouseBot { bot, seed, latest: Mutex::default() })
    }

    /// Its name, without "house:".
    #[getter]
    fn name(&self) -> &'static str {
        self.bot.name()
    }

    /// The side that it plays.
    #[getter]
    fn side<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        side_name(py, self.bot.side())
    }

    /// Raises BadRules, with the reason, if it cannot play the position's rules or set-up.
    fn check(&self, position: &PyPosition) -> PyResult<()> {
        self.bot.accepts_from(position.0.rules(), position.0.setup()).map_err(bad_rules)
    }

    /// Its cell in a position where its side is to move. The position is left as it is.
    fn choose(&self, position: &Bound<'_, PyPosition>) -> PyResult<PyCell> {
        let py = position.py();
        let position = position.borrow().0.clone();
        self.check_turn(&position)?;
        let game = self.game_at(position)?;
        // The bots that need space are those that search. The others would be done before a thread had started.
        let (game, cell) = if self.bot.needs_space() {
            think(py, &game.meter.clone(), || game.choose())?
        } else {
            py.detach(|| game.choose())
        };
        self.replace_latest(Some(game));
        Ok(PyCell(cell))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (self.name(), self.seed)).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("house('{}', seed={})", self.name(), self.seed)
    }
}

impl HouseBot {
    fn check_turn(&self, position: &Position) -> PyResult<()> {
        match position.turn() {
            None => Err(bad_value("the game is over")),
            Some(turn) if turn == self.bot.side() => Ok(()),
            Some(turn) => {
                Err(bad_value(format!("it is the {turn}'s turn, but {} plays the {}", self.name(), turn.other())))
            }
        }
    }

    /// The latest game if the position continues it, and otherwise a new one.
    fn game_at(&self, position: Position) -> PyResult<Game> {
        if let Some(game) = self.replace_latest(None)
            && continues(&position, &game.position)
        {
            return Ok(Game { position, ..game });
        }
        let meter = Meter::default();
        let strategy = self.bot.start_from(position.rules(), position.setup(), self.seed, meter.clone());
        Ok(Game { strategy: strategy.map_err(bad_rules)?, meter, position })
    }

    fn replace_latest(&self, game: Option<Game>) -> Option<Game> {
        std::mem::replace(&mut self.latest.lock().unwrap_or_else(PoisonError::into_inner), game)
    }
}

impl Game {
    fn choose(mut self) -> (Game, Cell) {
        let cell = self.strategy.choose(&self.position);
        (self, cell)
    }
}

fn continues(later: &Position, earlier: &Position) -> bool {
    let is_same_game = later.rules() == earlier.rules() && later.setup() == earlier.setup();
    is_same_game && later.ply() > earlier.ply() && later.moves().starts_with(earlier.moves())
}

#[pyfunction]
pub(crate) fn house_bots(py: Python<'_>, rules: Option<PyRules>) -> PyResult<Bound<'_, PyAny>> {
    let rules = rules.map(|rules| rules.0);
    let able = Bot::all().iter().filter(|bot| rules.is_none_or(|rules| bot.accepts(&rules).is_ok()));
    let labels: Vec<_> = able.map(|bot| bot.info(rules.as_ref())).collect();
    Ok(pythonize(py, &labels)?)
}
