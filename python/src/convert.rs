//! Python's values as the crates' types, and back.

use angel_protocol::{Cell, Rules, Side};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyFrozenSet, PyList, PySet, PyString, PyTuple};
use serde::de::DeserializeOwned;

use crate::errors::bad_rules;

/// A cell. Python is given a tuple, and may give any sequence of whole numbers, NumPy's among them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PyCell(pub(crate) Cell);

impl<'py> IntoPyObject<'py> for PyCell {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        match self.0 {
            Cell { x, y, z: None } => pair(py, x, y),
            Cell { x, y, z: Some(z) } => (x, y, z).into_pyobject(py),
        }
    }
}

/// Making and freeing tuples would be much of the cost of a list of moves, so those near the origin are made once.
fn pair(py: Python<'_>, x: i32, y: i32) -> PyResult<Bound<'_, PyTuple>> {
    const RADIUS: i32 = 63;
    const WIDTH: usize = 2 * RADIUS as usize + 1;
    static PAIRS: [[PyOnceLock<Py<PyTuple>>; WIDTH]; WIDTH] = [const { [const { PyOnceLock::new() }; WIDTH] }; WIDTH];

    let make = || (x, y).into_pyobject(py);
    if Cell::new(x, y).radius() > RADIUS as u32 {
        return make();
    }
    let kept = &PAIRS[(y + RADIUS) as usize][(x + RADIUS) as usize];
    Ok(kept.get_or_try_init(py, || make().map(Bound::unbind))?.bind(py).clone())
}

impl<'py> FromPyObject<'_, 'py> for PyCell {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<PyCell> {
        if let Ok(tuple) = object.cast::<PyTuple>()
            && tuple.len() == 2
            && let Ok((x, y)) = tuple.extract()
        {
            return Ok(PyCell(Cell::new(x, y)));
        }
        let numbers: Vec<f64> = object.extract().unwrap_or_default();
        let are_whole = numbers.iter().all(|number| number.fract() == 0.0);
        // A number that is too large saturates, and the referee then finds it off the board.
        match numbers[..] {
            [x, y] if are_whole => Ok(PyCell(Cell::new(x as i32, y as i32))),
            [x, y, z] if are_whole => Ok(PyCell(Cell::in_space(x as i32, y as i32, z as i32))),
            _ => {
                let given = object.repr()?.to_string();
                Err(PyTypeError::new_err(format!("a cell is (x, y) or (x, y, z) in whole numbers, not {given:.80}")))
            }
        }
    }
}

pub(crate) fn cells(cells: impl IntoIterator<Item = Cell>) -> Vec<PyCell> {
    cells.into_iter().map(PyCell).collect()
}

/// Rules, which Python gives as a preset's name or as a dict.
#[derive(Clone, Copy, Default)]
pub(crate) struct PyRules(pub(crate) Rules);

impl<'py> FromPyObject<'_, 'py> for PyRules {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<PyRules> {
        let rules = match object.cast::<PyString>() {
            Ok(name) => name.to_str()?.parse().map_err(bad_rules)?,
            Err(_) => decode(&object).map_err(bad_rules)?,
        };
        Ok(PyRules(rules))
    }
}

pub(crate) fn side_name(py: Python<'_>, side: Side) -> Bound<'_, PyString> {
    match side {
        Side::Angel => intern!(py, "angel").clone(),
        Side::Devil => intern!(py, "devil").clone(),
    }
}

/// Reads a value as the server would read its JSON, or says which field is wrong.
pub(crate) fn decode<T: DeserializeOwned>(object: &Bound<'_, PyAny>) -> Result<T, String> {
    let text = to_json(object).map_err(|error| error.value(object.py()).to_string())?;
    // By way of a value, so that no error speaks of a line and a column that the user never saw.
    let value: serde_json::Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    serde_path_to_error::deserialize(value).map_err(|error| error.to_string())
}

fn to_json(object: &Bound<'_, PyAny>) -> PyResult<String> {
    let py = object.py();
    let keywords = [("default", wrap_pyfunction!(stand_in, py)?)].into_py_dict(py)?;
    keywords.set_item("allow_nan", false)?;
    py.import("json")?.call_method("dumps", (object,), Some(&keywords))?.extract()
}

/// What JSON can hold in place of a set, or of NumPy's arrays and numbers.
#[pyfunction]
fn stand_in<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        return object.py().get_type::<PyList>().call1((object,));
    }
    if object.hasattr("tolist")? {
        return object.call_method0("tolist");
    }
    let kind = object.get_type().name()?;
    Err(PyTypeError::new_err(format!("expected a dict, a list, a string or a number, not an object of type {kind}")))
}
