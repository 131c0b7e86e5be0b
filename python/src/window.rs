//! A finite view of the endless board, for learners: a square or a cube of cells with the angel at its centre.

use angel_protocol::{Cell, Code, DevilKind, IllegalMove, Position, Rules, Side};
use bytemuck::Pod;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyTuple, PyType};

use crate::errors::{self, bad_rules, bad_value, illegal_move, with_code};
use crate::moves;

const PLANES: usize = 6;
/// The largest radii, which keep a window under 2¹⁸ cells.
const WIDEST_IN_THE_PLANE: i64 = 255;
const WIDEST_IN_SPACE: i64 = 31;
/// With no escape distance, the radius is two of her jumps, and at least this.
const LEAST_DEFAULT_RADIUS: u32 = 8;

/// Its cells are numbered along x, then y, then z. An action is such a number, or the one after the last.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    radius: i32,
    dimensions: u8,
}

impl Window {
    pub(crate) fn new(rules: &Rules, radius: Option<i64>) -> PyResult<Window> {
        let power = i64::from(rules.max_power());
        let widest = if rules.dimensions == 3 { WIDEST_IN_SPACE } else { WIDEST_IN_THE_PLANE };
        let limit = format!("in {} dimensions a window's radius is at most {widest}", rules.dimensions);
        if power > widest {
            return Err(bad_rules(format!("an angel of power {power} fits no window: {limit}")));
        }
        let radius = match radius {
            Some(radius) if radius > widest => return Err(bad_rules(format!("radius is {radius}, but {limit}"))),
            Some(radius) => radius,
            None => default_radius(rules).into(),
        };
        if radius > widest {
            let advice = "pass a smaller radius to see a part of the board";
            return Err(bad_rules(format!("these rules need a radius of {radius}, but {limit}; {advice}")));
        }
        if radius < power {
            return Err(too_narrow(radius, rules));
        }
        Ok(Window { radius: radius as i32, dimensions: rules.dimensions })
    }

    /// A window serves any rules that fit it, so that what was learnt under some can be tried under others.
    fn check(&self, rules: &Rules) -> PyResult<()> {
        if rules.dimensions != self.dimensions {
            let (ours, theirs) = (self.dimensions, rules.dimensions);
            return Err(bad_rules(format!("the window has {ours} dimensions, but the position has {theirs}")));
        }
        if rules.max_power() > self.radius as u32 {
            return Err(too_narrow(self.radius.into(), rules));
        }
        Ok(())
    }

    pub(crate) fn radius(&self) -> i32 {
        self.radius
    }

    fn width(&self) -> usize {
        2 * self.radius as usize + 1
    }

    fn size(&self) -> usize {
        self.width().pow(self.dimensions.into())
    }

    pub(crate) fn actions(&self) -> usize {
        self.size() + 1
    }

    pub(crate) fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let width = self.width();
        PyTuple::new(py, &[PLANES, width, width, width][..=self.dimensions.into()])
    }

    /// The number of a cell, if it is in view of an angel on `centre`.
    fn number(&self, centre: Cell, cell: Cell) -> Option<usize> {
        if centre.distance(cell) > self.radius as u32 || centre.z.is_some() != cell.z.is_some() {
            return None;
        }
        let (centre, cell) = (centre.coordinates(), cell.coordinates());
        let digits = (0..self.dimensions.into()).map(|axis: usize| (cell[axis] - centre[axis] + self.radius) as usize);
        Some(digits.rfold(0, |number, digit| number * self.width() + digit))
    }

    fn cell_at(&self, centre: Cell, number: usize) -> Cell {
        let width = self.width();
        let digits = [number % width, number / width % width, number / (width * width)];
        centre.offset(digits.map(|digit| digit as i32 - self.radius))
    }

    /// Sets the values of those of the cells that are in view.
    fn mark<T: Copy>(&self, plane: &mut [T], centre: Cell, cells: impl Iterator<Item = Cell>, value: T) {
        for number in cells.filter_map(|cell| self.number(centre, cell)) {
            plane[number] = value;
        }
    }

    pub(crate) fn planes<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<Bound<'py, PyAny>> {
        let (rules, angel) = (position.rules(), position.angel());
        self.check(rules)?;
        array(self.shape(py)?, "float32", PLANES * self.size(), |values: &mut [f32]| {
            let mut planes = values.chunks_exact_mut(self.size());
            let [hits, her_moves, distance, spared, rounds_left, blocks_left] =
                [(); PLANES].map(|()| planes.next().expect("there is room for every plane"));
            self.mark(hits, angel, position.blocked(), 1.0);
            for (cell, count) in position.cracked() {
                self.mark(hits, angel, [cell].into_iter(), count as f32 / rules.hits as f32);
            }
            self.mark(her_moves, angel, position.angel_moves(), 1.0);
            self.fill_distance(distance, position);
            self.mark(spared, angel, self.spared(position), 1.0);
            rounds_left.fill(position.rounds_left() as f32 / rules.rounds as f32);
            blocks_left.fill(position.blocks_left() as f32 / rules.blocks as f32);
        })
    }

    /// Each cell's distance from the origin, as a share of the way to the escape line, or else of her longest flight.
    fn fill_distance(&self, plane: &mut [f32], position: &Position) {
        let rules = position.rules();
        let goal = rules.escape.unwrap_or(rules.rounds * rules.max_power()) as i32;
        for (nth, row) in plane.chunks_exact_mut(self.width()).enumerate() {
            let [west, y, z] = self.cell_at(position.angel(), nth * self.width()).coordinates();
            let across = y.abs().max(z.abs());
            for (step, value) in row.iter_mut().enumerate() {
                let distance = (west + step as i32).abs().max(across);
                *value = distance.min(goal) as f32 / goal as f32;
            }
        }
    }

    /// The cells in view that the devil's restriction keeps him from.
    fn spared(&self, position: &Position) -> impl Iterator<Item = Cell> {
        let asked = if position.rules().devil == DevilKind::Free { 0 } else { self.size() };
        let cells = (0..asked).map(|number| self.cell_at(position.angel(), number));
        cells.filter(|&cell| matches!(position.check_for(Side::Devil, cell), Err(IllegalMove::AgainstVariant(..))))
    }

    pub(crate) fn mask<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<Bound<'py, PyAny>> {
        self.check(position.rules())?;
        array((self.actions(),).into_pyobject(py)?, "int8", self.actions(), |mask| self.fill_mask(mask, position))
    }

    /// The mask is all zeros to begin with.
    fn fill_mask(&self, mask: &mut [i8], position: &Position) {
        let angel = position.angel();
        let (cells, elsewhere) = mask.split_at_mut(self.size());
        match position.turn() {
            None => {}
            Some(Side::Angel) => self.mark(cells, angel, position.angel_moves(), 1),
            Some(Side::Devil) => {
                // Few cells are barred to a free devil, so this is much quicker than to ask the referee about each.
                cells.fill(1);
                self.mark(cells, angel, position.blocked().chain([angel]).chain(self.spared(position)), 0);
                elsewhere[0] = i8::from(!cells.contains(&1));
            }
        }
    }

    pub(crate) fn cell(&self, py: Python<'_>, position: &Position, action: i64) -> PyResult<Cell> {
        self.check(position.rules())?;
        match usize::try_from(action) {
            Ok(number) if number < self.size() => Ok(self.cell_at(position.angel(), number)),
            Ok(number) if number == self.size() => self.elsewhere(py, position),
            _ => Err(bad_value(format!("action is {action}, but must be from 0 to {}", self.size()))),
        }
    }

    /// The cell of the last action, which keeps the game going when a restricted devil has nothing in view.
    fn elsewhere(&self, py: Python<'_>, position: &Position) -> PyResult<Cell> {
        if position.turn().is_none() {
            return Err(illegal_move(py, IllegalMove::GameOver));
        }
        let mut mask = vec![0; self.actions()];
        self.fill_mask(&mut mask, position);
        if mask[self.size()] == 0 {
            let error = errors::IllegalMove::new_err("the last action is only for a devil with no legal cell in view");
            return Err(with_code(py, error, Code::OutOfReach));
        }
        Ok(moves::any_block(position))
    }

    pub(crate) fn action(&self, position: &Position, cell: Cell) -> PyResult<usize> {
        self.check(position.rules())?;
        let (angel, radius) = (position.angel(), self.radius);
        let outside = || bad_value(format!("{cell} is not in the window of radius {radius} around {angel}"));
        self.number(angel, cell).ok_or_else(outside)
    }
}

fn default_radius(rules: &Rules) -> u32 {
    match rules.escape {
        // From the origin, this shows every cell that she can ever land on.
        Some(escape) => escape - 1 + rules.max_power(),
        None => LEAST_DEFAULT_RADIUS.max(2 * rules.max_power()),
    }
}

fn too_narrow(radius: i64, rules: &Rules) -> PyErr {
    bad_rules(format!("radius is {radius}, but her moves need at least {}", rules.max_power()))
}

/// A NumPy array of `len` zeros, after `fill` has written to them. NumPy is imported only now.
fn array<'py, T: Pod>(
    shape: Bound<'py, PyTuple>,
    dtype: &str,
    len: usize,
    fill: impl FnOnce(&mut [T]),
) -> PyResult<Bound<'py, PyAny>> {
    static NDARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let py = shape.py();
    let buffer = PyByteArray::new_with(py, len * size_of::<T>(), |bytes| {
        fill(bytemuck::cast_slice_mut(bytes));
        Ok(())
    })?;
    NDARRAY.import(py, "numpy", "ndarray")?.call1((shape, dtype, buffer))
}
