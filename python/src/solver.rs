//! The solver and the analysis. They answer in plain data, which `solver.py` gives its classes.

use angel_bots::solver::{self, Certificate, Limits, Question};
use angel_bots::{Meter, analysis};
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::convert::decode;
use crate::errors::{BadCertificate, bad_record, bad_value};
use crate::position::PyPosition;
use crate::record::PyRecord;
use crate::waiting::think;

const MOST_THREADS: usize = 256;

/// The solution, and its certificate or None.
#[pyfunction]
pub(crate) fn solve<'py>(
    position: &Bound<'py, PyPosition>,
    question: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = position.py();
    let position = position.borrow().0.clone();
    let question: Question = decode(question).map_err(bad_value)?;
    let threads = question.limits.threads;
    if !(1..=MOST_THREADS).contains(&threads) {
        return Err(bad_value(format!("threads is {threads}, but must be from 1 to {MOST_THREADS}")));
    }
    let meter = Meter::default();
    let solution = think(py, &meter.clone(), move || solver::solve(&position, &question, &meter))?;
    Ok(pythonize(py, &(&solution, &solution.certificate))?)
}

#[pyfunction]
pub(crate) fn verify<'py>(certificate: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = certificate.py();
    let certificate: Certificate = decode(certificate).map_err(BadCertificate::new_err)?;
    let checked = think(py, &Meter::default(), move || certificate.check())?;
    let claim = checked.map_err(|flaw| BadCertificate::new_err(flaw.to_string()))?;
    Ok(pythonize(py, &claim)?)
}

#[pyfunction]
pub(crate) fn analyze<'py>(py: Python<'py>, record: &PyRecord, work: u64) -> PyResult<Bound<'py, PyAny>> {
    let record = record.0.clone();
    let mut limits = Limits::default();
    limits.work = work;
    let meter = Meter::default();
    let analysis = think(py, &meter.clone(), move || analysis::analyze_within(&record, limits, &meter))?;
    Ok(pythonize(py, &analysis.map_err(bad_record)?)?)
}
