//! The wall across the way of an angel who cannot fly south.

use angel_protocol::{Cell, Layer, Position, Role, Side, Sketch};

use super::fences::Fences;
use super::sizes::WallSize;
use super::stages::{Barrier, Builder, Cone, Stages};
use crate::Strategy;
use crate::board::{catch_up, close_in, first_open};
use crate::cone;

/// As many rows as she can rise in a move. A cell's number is its column, counted from the base.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wall {
    pub(super) size: WallSize,
    /// Where she stood at his first ply.
    pub(super) base: Cell,
}

impl Barrier for Wall {
    fn stages(&self) -> Stages {
        let period = self.size.period.into();
        Stages { period, count: period * i64::from(self.size.rise) }
    }

    fn cone(&self, angel: Cell) -> Option<Cone> {
        let rows_left = i64::from(self.size.distance) - i64::from(angel.y - self.base.y);
        let spread = i64::from(self.size.drift) * rows_left;
        (rows_left > 0).then(|| Cone { bearing: (angel.x - self.base.x).into(), low: -spread, high: spread })
    }

    fn offset(&self, from: i64, to: i64) -> i64 {
        to - from
    }

    fn cell(&self, stage: i64, number: i64) -> Option<Cell> {
        let row = i64::from(self.size.distance) + stage / i64::from(self.size.period);
        Some(self.base.offset([number as i32, row as i32, 0]))
    }
}

pub(super) struct WallDevil {
    size: WallSize,
    promise: String,
    builder: Builder,
    seen: u32,
    /// Once she has moved: her row, and the columns of it that she has stood on, in order.
    row: Option<(i32, Vec<i32>)>,
}

impl WallDevil {
    pub(super) fn new(size: WallSize, promise: String) -> WallDevil {
        WallDevil { size, promise, builder: Builder::default(), seen: 0, row: None }
    }

    fn wall(&self, position: &Position) -> Wall {
        let head_start = position.moves().first().filter(|_| position.rules().first == Side::Angel);
        Wall { size: self.size, base: head_start.copied().unwrap_or(position.rules().origin()) }
    }

    /// Where she entered her row, and the cells of the fences on it, in order.
    fn row(&mut self, position: &Position) -> (Cell, Vec<Cell>) {
        let base = self.wall(position).base;
        let moves = catch_up(position, &mut self.seen).filter(|&(side, _)| side == Side::Angel);
        for (_, cell) in moves {
            let (y, visited) = self.row.get_or_insert_with(|| (base.y, vec![base.x]));
            if cell.y != *y {
                *y = cell.y;
                visited.clear();
            }
            // If she starts, her first move is to the base itself.
            if visited.last() != Some(&cell.x) {
                visited.push(cell.x);
            }
        }
        let Some((y, visited)) = &self.row else { return (base, Vec::new()) };
        let columns = Fences::new(position.rules()).columns(visited);
        (Cell::new(visited[0], *y), columns.into_iter().map(|x| Cell::new(x, *y)).collect())
    }
}

impl Strategy for WallDevil {
    fn choose(&mut self, position: &Position) -> Cell {
        let wall = self.wall(position);
        let (entry, fences) = self.row(position);
        let on_wall = wall.cone(entry).and_then(|cone| self.builder.next(&wall, cone, position));
        let wanted = fences.into_iter().chain(on_wall.map(|(_, cell)| cell));
        first_open(position, wanted).unwrap_or_else(|| close_in(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        let wall = self.wall(position);
        let (entry, mut fences) = self.row(position);
        let Some(cone) = wall.cone(entry) else {
            return Some(Sketch::new("She has reached the wall, and he has no plan left.", Vec::new()));
        };
        let stages = wall.stages();
        let low = wall.cell(0, cone.bearing + cone.low)?;
        let high = wall.cell(stages.count - 1, cone.bearing + cone.high)?;
        let mut layers = cone::layers(entry, [low, high], Role::Plan);

        let fence = first_open(position, fences.iter().copied());
        let on_wall = Builder::default().next(&wall, cone, position);
        let (next, doing) = match (fence, on_wall) {
            (Some(cell), _) => {
                (Some(cell), "She slid along her row, so he fences it until she has to fly north.".into())
            }
            (None, Some((stage, cell))) => {
                let rows = cell.y - entry.y;
                (Some(cell), format!("{} row {}, now {rows} ahead of her.", stages.describe(stage), cell.y))
            }
            (None, None) => (None, "All that she can reach of the wall is blocked, so he closes in.".into()),
        };
        fences.sort_unstable();
        fences.dedup();
        layers.push(Layer::cells("The fences on her row", Role::Plan, fences));
        layers.push(Layer::cells("His next block", Role::Urgent, next));
        Some(Sketch::new(format!("{doing} {}", self.promise), layers))
    }
}
