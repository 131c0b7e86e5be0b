//! The devil who builds a ring round an `outward` angel.

use angel_protocol::{Cell, Layer, Position, Role, Sketch};

use super::ring::Ring;
use super::sizes::RingSize;
use super::stages::{Barrier, Builder};
use crate::Strategy;
use crate::board::{close_in, first_open};

pub(super) struct RingDevil {
    size: RingSize,
    promise: String,
    builder: Builder,
    /// It is made when first needed, since starting a bot must be quick.
    ring: Option<Ring>,
}

impl RingDevil {
    pub(super) fn new(size: RingSize, promise: String) -> RingDevil {
        RingDevil { size, promise, builder: Builder::default(), ring: None }
    }
}

impl Strategy for RingDevil {
    fn choose(&mut self, position: &Position) -> Cell {
        let ring = self.ring.get_or_insert_with(|| Ring::new(self.size));
        let next = ring.cone(position.angel()).and_then(|cone| self.builder.next(ring, cone, position));
        first_open(position, next.map(|(_, cell)| cell)).unwrap_or_else(|| close_in(position))
    }

    fn sketch(&mut self, position: &Position) -> Option<Sketch> {
        /// Of a longer arc, only evenly spread cells are drawn.
        const MOST_CELLS: usize = 1000;

        let ring = self.ring.get_or_insert_with(|| Ring::new(self.size));
        let pen = Layer::lines("Her pen", Role::Plan, vec![ring.outline()]);
        let Some(cone) = ring.cone(position.angel()) else {
            return Some(Sketch::new("She has reached the ring, and he has no plan left.", vec![pen]));
        };
        let arc: Vec<_> = (cone.low..=cone.high).filter_map(|offset| ring.cell(0, cone.bearing + offset)).collect();
        let drawn = arc.iter().copied().step_by(arc.len().div_ceil(MOST_CELLS));
        let next = self.builder.next(ring, cone, position);
        let doing = match next {
            Some((stage, _)) => {
                format!("{} the ring: {} of its {} cells.", ring.stages().describe(stage), arc.len(), ring.length())
            }
            None => "All that she can reach of the ring is blocked, so he closes in.".into(),
        };
        let layers = vec![
            pen,
            Layer::cells("The ring that she can still reach", Role::Plan, drawn),
            Layer::cells("His next block", Role::Urgent, next.map(|(_, cell)| cell)),
        ];
        Some(Sketch::new(format!("{doing} {}", self.promise), layers))
    }

    fn memory(&self) -> usize {
        self.ring.as_ref().map_or(0, Ring::memory)
    }
}
