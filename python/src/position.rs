//! `Position`: the referee, as a Python class.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use angel_bots::picture::{Figure, Style};
use angel_protocol::{Cell, DevilKind, Position, Preset, Setup, Side};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pythonize::pythonize;

use crate::convert::{PyCell, PyRules, cells, decode, side_name};
use crate::errors::{IllegalMove, bad_rules, bad_value, illegal_move, with_code};
use crate::moves::{self, TooMany};
use crate::text;
use crate::window::Window;

/// The board after some plies, judged by the server's own referee.
///
/// `rules` is a preset's name or a dict. `moves` are played at once, from `setup` if there is one.
/// Positions are equal when the same game is left to play, by whatever plies they were reached.
#[pyclass(name = "Position", module = "angel_problem")]
#[derive(Clone)]
pub(crate) struct PyPosition(pub(crate) Position);

#[pymethods]
impl PyPosition {
    #[new]
    #[pyo3(signature = (rules = PyRules::default(), moves = Vec::new(), setup = None))]
    #[pyo3(text_signature = "(rules='classic', moves=(), setup=None)")]
    fn new(py: Python<'_>, rules: PyRules, moves: Vec<PyCell>, setup: Option<Bound<'_, PyAny>>) -> PyResult<Self> {
        let setup: Option<Setup> = setup.as_ref().map(decode).transpose().map_err(bad_setup)?;
        let mut position = Position::set_up(rules.0, setup.as_ref()).map_err(bad_setup)?;
        for PyCell(cell) in moves {
            if let Err(fault) = position.play(cell) {
                let error = IllegalMove::new_err(format!("ply {}: {fault}", position.ply()));
                return Err(with_code(py, error, fault.code()));
            }
        }
        Ok(PyPosition(position))
    }

    /// Plays a cell for the side to move. An illegal one raises IllegalMove and changes nothing.
    fn play(&mut self, py: Python<'_>, cell: PyCell) -> PyResult<()> {
        self.0.play(cell.0).map_err(|fault| illegal_move(py, fault))
    }

    /// Takes back the latest ply, and returns its cell.
    fn undo(&mut self) -> PyResult<PyCell> {
        self.0.undo().map(PyCell).ok_or_else(|| PyIndexError::new_err("there is no ply to undo"))
    }

    /// A new position in which the cell has been played.
    fn after(&self, py: Python<'_>, cell: PyCell) -> PyResult<Self> {
        let mut next = self.clone();
        next.play(py, cell)?;
        Ok(next)
    }

    /// Whether the side to move may play the cell.
    fn is_legal(&self, cell: PyCell) -> bool {
        self.0.check(cell.0).is_ok()
    }

    /// Whether the cell has taken all its hits.
    fn is_blocked(&self, cell: PyCell) -> bool {
        self.0.is_blocked(cell.0)
    }

    /// Legal cells for the side to move: her moves, or those of them that he may block. Never empty before the end.
    fn options(&self) -> Vec<PyCell> {
        cells(moves::options(&self.0))
    }

    /// Her legal moves, whoever is to move.
    fn angel_moves(&self) -> PyResult<Vec<PyCell>> {
        moves::angel_moves(&self.0).map(cells).map_err(|many| too_many(many, "options() gives a sample"))
    }

    /// His legal cells that lie `within` so many of her moves, nearest first. With None, every cell that can matter.
    #[pyo3(signature = (within = Some(2)), text_signature = "($self, within=2)")]
    fn devil_moves(&self, within: Option<i64>) -> PyResult<Vec<PyCell>> {
        let within = match within {
            Some(within @ ..=0) => return Err(bad_value(format!("within is {within}, but must be at least 1"))),
            Some(within) => within.try_into().unwrap_or(u32::MAX),
            None => u32::MAX,
        };
        let listed = moves::devil_moves(&self.0, within);
        listed.map(cells).map_err(|many| too_many(many, "pass a smaller `within`, or use options()"))
    }

    /// The board around her as a NumPy array. See Window.
    #[pyo3(signature = (radius = None))]
    fn planes<'py>(&self, py: Python<'py>, radius: Option<i64>) -> PyResult<Bound<'py, PyAny>> {
        Window::new(self.0.rules(), radius)?.planes(py, &self.0)
    }

    /// "angel" or "devil", or None once the game is over.
    #[getter]
    fn turn<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyString>> {
        self.0.turn().map(|side| side_name(py, side))
    }

    /// "angel" or "devil", or None until the game is over.
    #[getter]
    fn winner<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyString>> {
        self.0.outcome()?.winner.map(|side| side_name(py, side))
    }

    /// "escaped", "survived", "confined" or "trapped", or None until the game is over.
    #[getter]
    fn reason(&self) -> Option<String> {
        self.0.outcome().map(|outcome| outcome.reason.to_string())
    }

    /// Where the angel stands.
    #[getter]
    fn angel(&self) -> PyCell {
        PyCell(self.0.angel())
    }

    /// A new set of the blocked cells.
    #[getter]
    fn blocked(&self) -> HashSet<PyCell> {
        self.0.blocked().map(PyCell).collect()
    }

    /// A new dict of the cells that are hit but not yet blocked, with their hits.
    #[getter]
    fn cracked(&self) -> HashMap<PyCell, u32> {
        self.0.cracked().map(|(cell, hits)| (PyCell(cell), hits)).collect()
    }

    /// A new list of every ply so far.
    #[getter]
    fn moves(&self) -> Vec<PyCell> {
        cells(self.0.moves().iter().copied())
    }

    /// The number of the next ply, from 0.
    #[getter]
    fn ply(&self) -> u32 {
        self.0.ply()
    }

    /// How many moves the angel has yet to make.
    #[getter]
    fn rounds_left(&self) -> u32 {
        self.0.rounds_left()
    }

    /// How many plies the devil makes before the angel's next.
    #[getter]
    fn blocks_left(&self) -> u32 {
        self.0.blocks_left()
    }

    /// A new dict with every field of the rules.
    #[getter]
    fn rules<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, self.0.rules())?)
    }

    /// The name of the preset that has these rules, if any does.
    #[getter]
    fn preset(&self) -> Option<&'static str> {
        Preset::of(self.0.rules()).map(|preset| preset.name.as_str())
    }

    /// The text of the set-up that it started from, if any.
    #[getter]
    fn setup(&self) -> Option<String> {
        self.0.setup().map(Setup::to_string)
    }

    /// A picture, as SVG. `numbers` shows the round of each ply, and `crop` is two opposite corners of the view.
    #[pyo3(signature = (*, axes = true, numbers = false, crop = None))]
    fn svg(&self, axes: bool, numbers: bool, crop: Option<[PyCell; 2]>) -> PyResult<String> {
        Ok(self.figure(axes, numbers, crop)?.svg())
    }

    /// The same picture for LaTeX.
    #[pyo3(signature = (*, axes = true, numbers = false, crop = None))]
    fn tikz(&self, axes: bool, numbers: bool, crop: Option<[PyCell; 2]>) -> PyResult<String> {
        Ok(self.figure(axes, numbers, crop)?.tikz())
    }

    /// An independent position with the same plies.
    fn copy(&self) -> Self {
        self.clone()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (self.rules(py)?, self.moves(), self.setup())).into_pyobject(py)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.rules() == other.0.rules() && State::of(&self.0) == State::of(&other.0)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        State::of(&self.0).hash(&mut hasher);
        hasher.finish()
    }

    fn __repr__(&self) -> String {
        format!("<Position: {}>", text::standing(&self.0))
    }

    fn __str__(&self) -> String {
        format!("{}\n{}", text::board(&self.0), text::standing(&self.0))
    }

    fn _repr_svg_(&self) -> PyResult<String> {
        self.svg(true, false, None)
    }
}

impl PyPosition {
    fn figure(&self, axes: bool, numbers: bool, crop: Option<[PyCell; 2]>) -> PyResult<Figure> {
        let mut style = Style::default();
        style.axes = axes;
        style.numbers = numbers;
        style.crop = crop.map(|corners| corners.map(|corner| corner.0));
        Figure::of_position(&self.0, &style).map_err(bad_value)
    }
}

fn bad_setup(fault: impl std::fmt::Display) -> PyErr {
    bad_rules(format!("setup: {fault}"))
}

fn too_many(TooMany { cells, most }: TooMany, advice: &str) -> PyErr {
    bad_value(format!("that takes in {cells} cells, and at most {most} are listed; {advice}"))
}

/// All that the rest of a game depends on, beside its rules.
#[derive(PartialEq, Eq, Hash)]
struct State {
    angel: Cell,
    rounds_left: u32,
    blocks_left: u32,
    hits: Vec<(Cell, u32)>,
    /// The cells that she has left, if the devil must spare her trail.
    trail: BTreeSet<Cell>,
    planes: Vec<i32>,
}

impl State {
    fn of(position: &Position) -> State {
        let blocked = position.blocked().map(|cell| (cell, position.rules().hits));
        let mut hits: Vec<_> = blocked.chain(position.cracked()).collect();
        hits.sort_unstable();
        let spares_trail = matches!(position.rules().devil, DevilKind::Nice | DevilKind::Gentle);
        State {
            angel: position.angel(),
            rounds_left: position.rounds_left(),
            blocks_left: position.blocks_left(),
            hits,
            trail: if spares_trail { cells_left(position) } else { BTreeSet::new() },
            planes: position.planes().collect(),
        }
    }
}

fn cells_left(position: &Position) -> BTreeSet<Cell> {
    let rules = position.rules();
    let mut stops = vec![position.setup().map_or(rules.origin(), Setup::angel)];
    let her_plies = (0..).zip(position.moves()).filter(|&(ply, _)| rules.side_of(ply) == Side::Angel);
    stops.extend(her_plies.map(|(_, &cell)| cell));
    stops.pop();
    stops.into_iter().collect()
}

#[pyfunction]
pub(crate) fn presets(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    Ok(pythonize(py, Preset::all())?)
}
