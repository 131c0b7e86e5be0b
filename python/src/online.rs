//! Playing on a server. The client's runner keeps the connection on a thread of its own, and sends each turn to the
//! thread that called. So the bot's function is ordinary Python: it can be debugged and interrupted, and needs no lock.

use std::sync::mpsc::{self, Receiver, Sender};

use angel_client::{Address, Brain, Client, Error, Game, Identity, Report, Runner};
use angel_protocol::request::{Opponent, Seat};
use angel_protocol::{Cell, Clock, Rules, Setup, Side};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use serde::Deserialize;

use crate::convert::{PyCell, PyRules, decode};
use crate::errors::{bad_value, client_error, illegal_move};
use crate::position::PyPosition;
use crate::remote::Remote;
use crate::waiting::{Task, receive};

/// The arguments of `run` that say which matches to play.
#[derive(Deserialize)]
struct Wanted {
    side: Seat,
    clock: Option<Clock>,
    opponent: Option<Opponent>,
    games: Option<u32>,
    seek: bool,
    script: Script,
}

/// The program that is playing.
#[derive(Deserialize)]
struct Script {
    name: String,
    /// Its file, or other words that tell it from another script of the same name.
    owner: String,
}

impl Script {
    /// Named after it, with a number if another script on this machine has that name.
    fn identity(&self, server: &Address) -> Result<Identity, Error> {
        let mut identity = Identity::strategy(&format!("{:.32}", self.name));
        let mut number = 1;
        while !identity.claim(server, &self.owner)? {
            number += 1;
            identity = Identity::strategy(&format!("{:.26}-{number}", self.name));
        }
        Ok(identity)
    }
}

/// What the runner's thread tells Python's. The queue holds at most a turn for each match, and the reports.
enum Message {
    Turn(Box<Game>, Sender<Cell>),
    Report(Box<Report>),
    Done(Result<(), Error>),
}

/// Calls `choose(position, time_ms)` for each ply, and `report(text, ending)` for each thing that happens.
#[pyfunction]
pub(crate) fn play_online(
    remote: Remote,
    rules: Option<PyRules>,
    wanted: &Bound<'_, PyAny>,
    choose: &Bound<'_, PyAny>,
    report: &Bound<'_, PyAny>,
) -> PyResult<()> {
    let py = choose.py();
    let wanted: Wanted = decode(wanted).map_err(bad_value)?;
    let address = remote.address().map_err(|error| client_error(py, error))?;
    let identity = match remote.identity() {
        Some(identity) => identity.bot(),
        None => wanted.script.identity(&address).map_err(|error| client_error(py, error))?,
    };
    let _lock = identity.lock(&address).map_err(|error| client_error(py, error))?;
    let mut runner = Runner::default();
    runner.side = wanted.side;
    runner.rules = rules.map(|rules| rules.0);
    runner.accepted_rules = runner.rules.map(|rules| vec![rules]);
    runner.clock = wanted.clock;
    runner.opponent = wanted.opponent;
    runner.games = wanted.games;
    runner.wanted = wanted.seek.into();

    let (messages, receiver) = mpsc::channel();
    let task = Task::spawn(async move {
        let client = Client::start(address, Some(identity));
        let new_brain = || Relay { messages: messages.clone() };
        // Python listens for as long as this task runs.
        let tell = |message| drop(messages.send(message));
        let result = runner.run(client, new_brain, |report| tell(Message::Report(Box::new(report)))).await;
        tell(Message::Done(result));
    })?;
    let mut inbox = Inbox { receiver, unanswered: None };
    let result = inbox.serve(choose, report);
    // The runner resigns a match whose turn is dropped. It stops first, so that a mended bot can play on.
    task.stop(py);
    drop(inbox);
    result
}

/// A brain that asks Python.
struct Relay {
    messages: Sender<Message>,
}

impl Brain for Relay {
    fn choose(&mut self, game: &Game) -> Result<Cell, String> {
        let (answer, answered) = mpsc::channel();
        // If this fails, then so does the wait.
        let _ = self.messages.send(Message::Turn(Box::new(game.clone()), answer));
        answered.recv().map_err(|_| "Python has stopped".into())
    }

    fn accepts_setup(&self, _side: Side, _rules: &Rules, _setup: &Setup) -> Result<(), String> {
        Ok(())
    }
}

/// Python's end of the queue.
struct Inbox {
    receiver: Receiver<Message>,
    /// The turn on which the bot failed.
    unanswered: Option<Sender<Cell>>,
}

impl Inbox {
    fn serve(&mut self, choose: &Bound<'_, PyAny>, report: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = choose.py();
        loop {
            match receive(py, &mut self.receiver)? {
                Message::Turn(game, answer) => match ask(choose, *game) {
                    Ok(cell) => answer.send(cell).unwrap_or_default(),
                    Err(error) => {
                        self.unanswered = Some(answer);
                        return Err(error);
                    }
                },
                Message::Report(happened) => {
                    report.call1((happened.to_string(), ending(py, &happened)?))?;
                }
                Message::Done(result) => return result.map_err(|error| client_error(py, error)),
            }
        }
    }
}

/// The bot gets a position of its own, which it may leave in any state.
fn ask(choose: &Bound<'_, PyAny>, game: Game) -> PyResult<Cell> {
    let position = &game.position;
    let time_ms = game.time_ms()[position.rules().side_of(position.ply())];
    let PyCell(cell) = choose.call1((PyPosition(position.clone()), time_ms))?.extract()?;
    position.check(cell).map_err(|fault| illegal_move(choose.py(), fault))?;
    Ok(cell)
}

/// The fields of a `Result`, if the report is of a match that has ended.
fn ending<'py>(py: Python<'py>, report: &Report) -> PyResult<Option<Bound<'py, PyDict>>> {
    let Report::Ended(game) = report else { return Ok(None) };
    let (Some(side), Some(outcome)) = (game.you, game.outcome) else { return Ok(None) };
    let fields = PyDict::new(py);
    fields.set_item("id", game.id.to_string())?;
    fields.set_item("side", pythonize(py, &side)?)?;
    fields.set_item("opponent", game.players[side.other()].as_ref().map(|player| &player.name))?;
    fields.set_item("winner", pythonize(py, &outcome.winner)?)?;
    fields.set_item("reason", outcome.reason.to_string())?;
    fields.set_item("plies", game.position.ply())?;
    Ok(Some(fields))
}
