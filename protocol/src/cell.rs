use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A cell of the plane or of space, written `[x, y]` or `[x, y, z]`. North is `+y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Grows to the east.
    pub x: i32,
    /// Grows to the north.
    pub y: i32,
    /// Grows upwards; `None` in the plane.
    pub z: Option<i32>,
}

impl Cell {
    /// The largest coordinate on the board, in either direction.
    pub const LIMIT: i32 = 1_000_000_000;

    /// A cell of the plane.
    pub const fn new(x: i32, y: i32) -> Cell {
        Cell { x, y, z: None }
    }

    /// A cell of space.
    pub const fn in_space(x: i32, y: i32, z: i32) -> Cell {
        Cell { x, y, z: Some(z) }
    }

    /// All three coordinates; the plane lies at `z = 0`.
    pub fn coordinates(self) -> [i32; 3] {
        [self.x, self.y, self.z.unwrap_or(0)]
    }

    /// The cell that lies `step` away. A cell of the plane stays in the plane.
    #[inline]
    pub fn offset(self, [dx, dy, dz]: [i32; 3]) -> Cell {
        Cell { x: self.x.saturating_add(dx), y: self.y.saturating_add(dy), z: self.z.map(|z| z.saturating_add(dz)) }
    }

    /// How far apart two cells are along each axis.
    #[inline]
    pub fn gaps(self, other: Cell) -> [u32; 3] {
        let here = self.coordinates();
        let there = other.coordinates();
        [0, 1, 2].map(|axis| here[axis].abs_diff(there[axis]))
    }

    /// King moves between two cells.
    #[inline]
    pub fn distance(self, other: Cell) -> u32 {
        let [x, y, z] = self.gaps(other);
        x.max(y).max(z)
    }

    /// King moves from the origin.
    #[inline]
    pub fn radius(self) -> u32 {
        self.distance(Cell::new(0, 0))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.z {
            None => write!(f, "({}, {})", self.x, self.y),
            Some(z) => write!(f, "({}, {}, {z})", self.x, self.y),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.z {
            None => (self.x, self.y).serialize(serializer),
            Some(z) => (self.x, self.y, z).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Cell, D::Error> {
        deserializer.deserialize_seq(CellVisitor)
    }
}

struct CellVisitor;

impl<'de> Visitor<'de> for CellVisitor {
    type Value = Cell;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a cell, [x, y] or [x, y, z]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Cell, A::Error> {
        let x = list.next_element()?.ok_or_else(|| Error::invalid_length(0, &self))?;
        let y = list.next_element()?.ok_or_else(|| Error::invalid_length(1, &self))?;
        let z = list.next_element()?;
        if z.is_some() && list.next_element::<IgnoredAny>()?.is_some() {
            return Err(Error::invalid_length(4, &self));
        }
        Ok(Cell { x, y, z })
    }
}

impl JsonSchema for Cell {
    fn schema_name() -> Cow<'static, str> {
        "Cell".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "[x, y], or [x, y, z] in three dimensions. North is +y.",
            "type": "array",
            "items": { "type": "integer", "minimum": -Cell::LIMIT, "maximum": Cell::LIMIT },
            "minItems": 2,
            "maxItems": 3,
        })
    }
}
