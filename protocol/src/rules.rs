use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, RangeInclusive};
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Cell, Preset, Side};

const MAX_PLIES: u32 = 1_000_000;

/// The rules of one game. Holding them proves that they are valid; the fields are read through [`RulesSpec`].
///
/// ```
/// use angel_protocol::Rules;
///
/// let narrow: Rules = r#"{"power": [1, 2], "escape": 16}"#.parse()?;
/// assert_eq!((narrow.reach(), narrow.escape, narrow.blocks), ([1, 2, 0], Some(16), 1));
/// assert_eq!("classic".parse::<Rules>()?, Rules::default());
/// # Ok::<(), angel_protocol::BadRules>(())
/// ```
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Rules(RulesSpec);

/// The fields of a game's rules, before they are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RulesSpec {
    /// How far the angel jumps.
    pub power: Power,
    /// The devil's plies in a turn.
    pub blocks: u32,
    /// The devil's plies that it takes to block one cell.
    pub hits: u32,
    /// The side that starts.
    pub first: Side,
    /// The angel's moves in the match.
    pub rounds: u32,
    /// The distance from the origin that the angel must reach. Without it she need only last.
    pub escape: Option<u32>,
    /// 2 or 3.
    pub dimensions: u8,
    /// A restriction on the angel.
    pub angel: AngelKind,
    /// A restriction on the devil.
    pub devil: DevilKind,
}

/// How far the angel jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "power is a whole number from 1 to 1000, or a list with one for each axis")]
#[non_exhaustive]
pub enum Power {
    /// The same along every axis.
    Even(u32),
    /// Along x and y.
    Plane([u32; 2]),
    /// Along x, y and z.
    Space([u32; 3]),
}

/// A restriction on the angel's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AngelKind {
    /// None.
    Free,
    /// Her y must grow.
    Northbound,
    /// Her y may not shrink.
    NeverSouth,
    /// Her straight-line distance from the origin must grow.
    Outward,
    /// Exactly one of her coordinates changes.
    Orthogonal,
}

/// A restriction on the devil's plies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DevilKind {
    /// None.
    Free,
    /// Never a cell within her power of a position that she has left.
    Nice,
    /// Never a cell that she has stood on.
    Gentle,
    /// All his plies lie in at most this many planes of constant y.
    Planes(u32),
}

/// Why rules were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadRules(String);

impl Default for RulesSpec {
    fn default() -> RulesSpec {
        RulesSpec {
            power: Power::Even(2),
            blocks: 1,
            hits: 1,
            first: Side::Devil,
            rounds: 200,
            escape: None,
            dimensions: 2,
            angel: AngelKind::Free,
            devil: DevilKind::Free,
        }
    }
}

impl Rules {
    /// The angel's power along x, y and z. In the plane the last is 0.
    #[inline]
    pub fn reach(&self) -> [u32; 3] {
        match self.power {
            Power::Even(power) if self.dimensions == 3 => [power, power, power],
            Power::Even(power) => [power, power, 0],
            Power::Plane([x, y]) => [x, y, 0],
            Power::Space(reach) => reach,
        }
    }

    /// The angel's power along her best axis.
    pub fn max_power(&self) -> u32 {
        let [x, y, z] = self.reach();
        x.max(y).max(z)
    }

    /// Whether one jump spans the gap between two cells, whatever the angel's restriction.
    #[inline]
    pub fn within_power(&self, from: Cell, to: Cell) -> bool {
        from.gaps(to).into_iter().zip(self.reach()).all(|(gap, power)| gap <= power)
    }

    /// Whether the angel's restriction lets her move in that direction, whatever the distance.
    #[inline]
    pub fn allows_heading(&self, from: Cell, to: Cell) -> bool {
        match self.angel {
            AngelKind::Free => true,
            AngelKind::Northbound => to.y > from.y,
            AngelKind::NeverSouth => to.y >= from.y,
            AngelKind::Outward => squared_distance_from_origin(to) > squared_distance_from_origin(from),
            AngelKind::Orthogonal => from.gaps(to).iter().filter(|&&gap| gap > 0).count() == 1,
        }
    }

    /// Whether the angel could move from one cell to another on an empty board.
    pub fn allows_jump(&self, from: Cell, to: Cell) -> bool {
        from != to && self.within_power(from, to) && self.allows_heading(from, to)
    }

    /// The cell with these coordinates on this game's board; in the plane, z is dropped.
    pub fn cell(&self, [x, y, z]: [i32; 3]) -> Cell {
        Cell { x, y, z: (self.dimensions == 3).then_some(z) }
    }

    /// Where the angel starts.
    pub fn origin(&self) -> Cell {
        self.cell([0; 3])
    }

    /// The side that plays a ply.
    pub fn side_of(&self, ply: u32) -> Side {
        let angel_ply = if self.first == Side::Angel { 0 } else { self.blocks };
        if ply % (self.blocks + 1) == angel_ply { Side::Angel } else { Side::Devil }
    }

    /// No match under these rules has more plies than this.
    pub fn max_plies(&self) -> u32 {
        self.rounds * (self.blocks + 1)
    }
}

/// In a straight line.
fn squared_distance_from_origin(cell: Cell) -> u64 {
    cell.coordinates().into_iter().map(|coordinate| u64::from(coordinate.unsigned_abs()).pow(2)).sum()
}

impl Deref for Rules {
    type Target = RulesSpec;

    fn deref(&self) -> &RulesSpec {
        &self.0
    }
}

/// Rules are equal when they describe the same game: a power of `2` equals `[2, 2]`.
impl PartialEq for Rules {
    fn eq(&self, other: &Rules) -> bool {
        let other_with_our_power = RulesSpec { power: self.power, ..other.0 };
        self.reach() == other.reach() && self.0 == other_with_our_power
    }
}

impl Eq for Rules {}

impl TryFrom<RulesSpec> for Rules {
    type Error = BadRules;

    fn try_from(spec: RulesSpec) -> Result<Rules, BadRules> {
        let rules = Rules(spec);
        check_range("dimensions", spec.dimensions.into(), 2..=3, "")?;
        check_power(&rules)?;
        check_range("blocks", spec.blocks, 1..=1000, "")?;
        check_range("hits", spec.hits, 1..=1000, "")?;
        let most_rounds = MAX_PLIES / (spec.blocks + 1);
        check_range("rounds", spec.rounds, 1..=most_rounds, ": a match has at most 1000000 plies")?;
        if let Some(escape) = spec.escape {
            let furthest = spec.rounds * rules.max_power();
            check_range("escape", escape, 1..=furthest, ", as far as she can fly in her rounds")?;
        }
        check_devil(&spec)?;
        Ok(rules)
    }
}

fn check_power(rules: &Rules) -> Result<(), BadRules> {
    let axes = match rules.power {
        Power::Even(_) => rules.dimensions,
        Power::Plane(_) => 2,
        Power::Space(_) => 3,
    };
    if axes != rules.dimensions {
        return Err(BadRules(format!("power must list one number for each of the {} axes", rules.dimensions)));
    }
    for &power in &rules.reach()[..axes.into()] {
        check_range("power", power, 1..=1000, "")?;
    }
    Ok(())
}

fn check_devil(spec: &RulesSpec) -> Result<(), BadRules> {
    let fault = match spec.devil {
        DevilKind::Nice | DevilKind::Gentle if spec.escape.is_none() => {
            "a nice or gentle devil needs an escape distance"
        }
        DevilKind::Planes(_) if spec.dimensions != 3 => "a devil confined to planes needs 3 dimensions",
        DevilKind::Planes(0) => "planes is 0, but must be at least 1",
        DevilKind::Free | DevilKind::Nice | DevilKind::Gentle | DevilKind::Planes(_) => return Ok(()),
    };
    Err(BadRules(fault.into()))
}

/// `reason` ends the sentence of a refusal.
fn check_range(field: &str, value: u32, range: RangeInclusive<u32>, reason: &str) -> Result<(), BadRules> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(BadRules(format!("{field} is {value}, but must be from {} to {}{reason}", range.start(), range.end())))
}

/// Reads a preset's name or a JSON object.
impl FromStr for Rules {
    type Err = BadRules;

    fn from_str(text: &str) -> Result<Rules, BadRules> {
        let text = text.trim();
        if text.starts_with('{') {
            return serde_json::from_str(text).map_err(|error| BadRules(error.to_string()));
        }
        if let Some(preset) = Preset::named(text) {
            return Ok(preset.rules);
        }
        let names: Vec<_> = Preset::all().iter().map(|preset| preset.name.as_str()).collect();
        Err(BadRules(format!("no preset is called {text:?}; there are {}", names.join(", "))))
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Rules, D::Error> {
        deserializer.deserialize_any(RulesVisitor)
    }
}

struct RulesVisitor;

impl<'de> Visitor<'de> for RulesVisitor {
    type Value = Rules;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of rules, or a preset's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Rules, E> {
        name.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Rules, A::Error> {
        let spec = RulesSpec::deserialize(MapAccessDeserializer::new(map)).map_err(|error| {
            if error.to_string().starts_with("unknown ") {
                return Error::custom(format!("a typo, or rules that need a newer version of Angel: {error}"));
            }
            error
        })?;
        spec.try_into().map_err(Error::custom)
    }
}

impl JsonSchema for Rules {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A client sends the fields that it cares about, or a preset's name. The server sends all.",
            "anyOf": [generator.subschema_for::<RulesSpec>(), { "type": "string" }],
        })
    }
}
