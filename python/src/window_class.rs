//! `Window`, as a Python class.

use angel_protocol::Rules;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pythonize::pythonize;

use crate::convert::{PyCell, PyRules};
use crate::position::PyPosition;
use crate::window::Window;

/// A view of the cells within `radius` of the angel, as planes and as numbered actions. It moves with her.
#[pyclass(name = "Window", module = "angel_problem", frozen)]
pub(crate) struct PyWindow {
    rules: Rules,
    window: Window,
}

#[pymethods]
impl PyWindow {
    #[new]
    #[pyo3(signature = (rules, radius = None))]
    fn new(rules: PyRules, radius: Option<i64>) -> PyResult<Self> {
        Ok(PyWindow { rules: rules.0, window: Window::new(&rules.0, radius)? })
    }

    /// How far it sees along each axis.
    #[getter]
    fn radius(&self) -> i32 {
        self.window.radius()
    }

    /// The shape of the planes: (6, y, x), or (6, z, y, x) in space.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.window.shape(py)
    }

    /// How many actions there are: one for each cell, and a last one for a devil with no legal cell in view.
    #[getter]
    fn actions(&self) -> usize {
        self.window.actions()
    }

    /// Hits, her moves, distance from the origin, spared cells, rounds left and blocks left, each from 0 to 1.
    fn planes<'py>(&self, py: Python<'py>, position: &PyPosition) -> PyResult<Bound<'py, PyAny>> {
        self.window.planes(py, &position.0)
    }

    /// 1 for each action that is legal for the side to move, and 0 for the others.
    fn mask<'py>(&self, py: Python<'py>, position: &PyPosition) -> PyResult<Bound<'py, PyAny>> {
        self.window.mask(py, &position.0)
    }

    /// The cell that an action stands for.
    fn cell(&self, py: Python<'_>, position: &PyPosition, action: i64) -> PyResult<PyCell> {
        self.window.cell(py, &position.0, action).map(PyCell)
    }

    /// The action that stands for a cell in view.
    fn action(&self, position: &PyPosition, cell: PyCell) -> PyResult<usize> {
        self.window.action(&position.0, cell.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (pythonize(py, &self.rules)?, self.radius())).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("<Window: radius {}, {} actions>", self.radius(), self.actions())
    }
}
