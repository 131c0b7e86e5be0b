//! `Record`: a match written down, as a Python class.

use std::time::{SystemTime, UNIX_EPOCH};

use angel_bots::Meter;
use angel_bots::picture::{Figure, Style};
use angel_protocol::{Clock, Match, Player, Record, RecordReader, Side, Summary, Timestamp};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pythonize::pythonize;
use uuid::Uuid;

use crate::convert::{PyCell, cells, decode, side_name};
use crate::errors::{bad_record, bad_value};
use crate::position::PyPosition;
use crate::waiting::think;

/// A whole match, which the referee has checked. `data` is a record's JSON, as a dict.
#[pyclass(name = "Record", module = "angel_problem", frozen, eq)]
#[derive(PartialEq)]
pub(crate) struct PyRecord(pub(crate) Record);

#[pymethods]
impl PyRecord {
    #[new]
    fn new(data: &Bound<'_, PyAny>) -> PyResult<Self> {
        PyRecord::checked(decode(data).map_err(bad_record)?).map_err(bad_record)
    }

    /// The record of the plies that led to a position, under two names.
    #[staticmethod]
    #[pyo3(signature = (position, angel = "angel", devil = "devil"))]
    fn of(position: &PyPosition, angel: &str, devil: &str) -> PyResult<Self> {
        let (position, rules) = (&position.0, *position.0.rules());
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let now = Timestamp::from_unix_ms(since_epoch.as_millis() as i64);
        let summary = Summary::new(Uuid::new_v4(), rules, Clock::default(), now).with_setup(position.setup().cloned());
        let mut game = Match::new(summary, &[]).map_err(bad_record)?;
        game.seat(Side::Angel, Player::new(Uuid::new_v4(), angel, true), now);
        game.seat(Side::Devil, Player::new(Uuid::new_v4(), devil, true), now);
        for (ply, &cell) in (0..).zip(position.moves()) {
            game.play(rules.side_of(ply), ply, cell, 0, now).map_err(bad_record)?;
        }
        Ok(PyRecord(game.record()))
    }

    /// The match's id.
    #[getter]
    fn id(&self) -> String {
        self.0.summary.id.to_string()
    }

    /// The name of the angel's player, or None for an empty seat.
    #[getter]
    fn angel(&self) -> Option<&str> {
        self.name(Side::Angel)
    }

    /// The name of the devil's player, or None for an empty seat.
    #[getter]
    fn devil(&self) -> Option<&str> {
        self.name(Side::Devil)
    }

    /// "angel" or "devil", or None if the match is unfinished or was aborted.
    #[getter]
    fn winner<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyString>> {
        self.0.summary.outcome?.winner.map(|side| side_name(py, side))
    }

    /// Why the match ended, such as "trapped" or "resigned", or None if it has not.
    #[getter]
    fn reason(&self) -> Option<String> {
        self.0.summary.outcome.map(|outcome| outcome.reason.to_string())
    }

    /// A new list of every ply.
    #[getter]
    fn moves(&self) -> Vec<PyCell> {
        cells(self.0.moves.iter().copied())
    }

    /// The position before a ply, or by default the last one.
    #[pyo3(signature = (ply = None))]
    fn position(&self, ply: Option<i64>) -> PyResult<PyPosition> {
        let plies = self.0.moves.len() as i64;
        let ply = ply.unwrap_or(plies);
        if !(0..=plies).contains(&ply) {
            return Err(PyIndexError::new_err(format!("ply is {ply}, but must be from 0 to {plies}")));
        }
        self.0.position(ply as u32).map(PyPosition).map_err(bad_record)
    }

    /// Every field, as in the record's JSON.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0)?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (self.to_dict(py)?,)).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let summary = &self.0.summary;
        let [angel, devil] = Side::BOTH.map(|side| self.name(side).unwrap_or("nobody"));
        let state = summary.outcome.map_or(summary.status.to_string(), |outcome| outcome.to_string());
        format!("<Record {}: {angel:?} against {devil:?}, {state}>", summary.id)
    }

    fn _repr_svg_(&self) -> PyResult<String> {
        Ok(Figure::of_match(&self.0, u32::MAX, &Style::default()).map_err(bad_value)?.svg())
    }
}

impl PyRecord {
    pub(crate) fn checked(record: Record) -> Result<PyRecord, angel_protocol::BadRecord> {
        record.replay()?;
        Ok(PyRecord(record))
    }

    fn name(&self, side: Side) -> Option<&str> {
        self.0.summary.players[side].as_ref().map(|player| player.name.as_str())
    }
}

/// The records in the contents of a file. An error begins with `source`.
#[pyfunction]
pub(crate) fn read_records(py: Python<'_>, contents: &[u8], source: &str) -> PyResult<Vec<PyRecord>> {
    let contents = contents.to_vec();
    let meter = Meter::default();
    let records: Result<_, String> = think(py, &meter.clone(), move || {
        let mut records = Vec::new();
        for read in RecordReader::new(&contents[..]).take_while(|_| !meter.is_called_off()) {
            let (line, record) = read.map_err(|error| error.to_string())?;
            let id = record.summary.id;
            records.push(PyRecord::checked(record).map_err(|fault| format!("line {line}, match {id}: {fault}"))?);
        }
        Ok(records)
    })?;
    records.map_err(|fault| bad_record(format!("{source}: {fault}")))
}
