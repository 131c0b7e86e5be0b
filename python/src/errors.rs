//! The package's exceptions, and which of them each of the crates' errors becomes.

use std::fmt::Display;

use angel_client::Error;
use angel_protocol::Code;
use pyo3::create_exception;
use pyo3::exceptions::{PyConnectionError, PyException, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pythonize::pythonize;

create_exception!(angel_problem, IllegalMove, PyValueError, "A cell cannot be played. `code` is the server's word.");
create_exception!(angel_problem, BadRules, PyValueError, "Rules are invalid, or do not suit a set-up, bot or window.");
create_exception!(angel_problem, BadRecord, PyValueError, "A record is not a match that could have been played.");
create_exception!(angel_problem, BadCertificate, PyValueError, "A certificate proves nothing.");
create_exception!(angel_problem, Refused, PyException, "The server said no. `code` is its word for why.");

pub(crate) fn illegal_move(py: Python<'_>, fault: angel_protocol::IllegalMove) -> PyErr {
    with_code(py, IllegalMove::new_err(fault.to_string()), fault.code())
}

pub(crate) fn bad_rules(fault: impl Display) -> PyErr {
    BadRules::new_err(fault.to_string())
}

pub(crate) fn bad_record(fault: impl Display) -> PyErr {
    BadRecord::new_err(fault.to_string())
}

pub(crate) fn bad_value(fault: impl Display) -> PyErr {
    PyValueError::new_err(fault.to_string())
}

pub(crate) fn client_error(py: Python<'_>, error: Error) -> PyErr {
    let text = error.to_string();
    match error {
        Error::Address(_) => PyValueError::new_err(text),
        Error::Refused(refusal) => with_code(py, Refused::new_err(text), refusal.code),
        Error::Store { .. } => PyOSError::new_err(text),
        Error::InUse => PyRuntimeError::new_err(text),
        _ => PyConnectionError::new_err(text),
    }
}

pub(crate) fn with_code(py: Python<'_>, error: PyErr, code: Code) -> PyErr {
    let set_code = || error.value(py).setattr("code", pythonize(py, &code)?);
    match set_code() {
        Ok(()) => error,
        Err(failure) => failure,
    }
}
