//! The three nested tubes: a highway, a road inside it, and the window, which is the road's next layer.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use angel_protocol::Cell;

use super::tube::{Block, Pair, Size, Tube};

/// The rows in a layer. Her move number t lands in layer t, which is centred on the row 7t.
pub(super) const LAYER: i32 = 7;

pub(super) static HIGHWAY: Size =
    Size { side: 144, moves: 1088, shifts: -15..=15, safe_leg: 8378, safe_junction: 2559, start: -72, leeway: None };

pub(super) static ROAD: Size =
    Size { side: 8, moves: 34, shifts: -16..=17, safe_leg: 335, safe_junction: 118, start: 68, leeway: Some(144 - 8) };

/// Her way north from some cell.
pub(super) struct Flight {
    base: Cell,
    /// The layer that she is in.
    pub(super) layer: i32,
    pub(super) highway: Tube,
    pub(super) road: Tube,
    /// The cells that he has hit since she was at the base, as `[y, x, z]` from there. A cracked one counts as blocked.
    blocks: BTreeSet<[i32; 3]>,
}

impl Flight {
    pub(super) fn new(base: Cell) -> Flight {
        Flight { base, layer: 0, highway: Tube::new(&HIGHWAY), road: Tube::new(&ROAD), blocks: BTreeSet::new() }
    }

    pub(super) fn hit(&mut self, cell: Cell) {
        let (at, base) = (cell.coordinates(), self.base.coordinates());
        self.blocks.insert([1, 0, 2].map(|axis| at[axis] - base[axis]));
    }

    /// Plans what her next move needs. The highway stays one leg of road ahead, since the road looks that far.
    pub(super) fn plan(&mut self) {
        let next = self.layer + 1;
        if self.highway.end() < next + ROAD.moves {
            self.highway.plan(&self.blocks(self.highway.outlook()));
        }
        if self.road.end() < next {
            self.road.plan(&self.blocks_on_highway(self.road.outlook()));
        }
    }

    /// The blocks in some layers, as the highway sees them.
    pub(super) fn blocks(&self, layers: RangeInclusive<i32>) -> Vec<Block> {
        let floor = |layer: i32| [layer * LAYER - LAYER / 2, i32::MIN, i32::MIN];
        let blocks = self.blocks.range(floor(*layers.start())..floor(layers.end() + 1));
        blocks.map(|&[y, x, z]| Block { layer: (y + LAYER / 2).div_euclid(LAYER), at: [x, z] }).collect()
    }

    /// The blocks in some planned layers of the highway, as the road sees them.
    pub(super) fn blocks_on_highway(&self, layers: RangeInclusive<i32>) -> Vec<Block> {
        self.blocks(layers).into_iter().filter_map(|block| self.highway.inside(block)).collect()
    }

    /// The lowest and the highest cell of the road in a planned layer.
    pub(super) fn window(&self, layer: i32) -> [Cell; 2] {
        let (highway, road) = (self.highway.corner(layer), self.road.corner(layer));
        self.slice(layer, [highway[0] + road[0], highway[1] + road[1]], ROAD.side)
    }

    /// The same for the highway.
    pub(super) fn highway_at(&self, layer: i32) -> [Cell; 2] {
        self.slice(layer, self.highway.corner(layer), HIGHWAY.side)
    }

    fn slice(&self, layer: i32, [x, z]: Pair, side: i32) -> [Cell; 2] {
        let low = self.base.offset([x, layer * LAYER - LAYER / 2, z]);
        [low, low.offset([side - 1, LAYER - 1, side - 1])]
    }
}
