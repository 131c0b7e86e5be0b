use std::borrow::Cow;
use std::ops::RangeInclusive;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

const HOUR_MS: u64 = 60 * 60 * 1000;
const WEEK_MS: u64 = 7 * 24 * HOUR_MS;

/// How much time the players have. Holding one proves that it is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Clock(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
enum Kind {
    /// Each side starts with `initial_ms` and gains `increment_ms` after each of its plies.
    Increment { initial_ms: u64, increment_ms: u64 },
    /// Each ply may take `per_move_ms`.
    PerMove { per_move_ms: u64 },
}

/// Why a clock was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} is {value}, but must be from {least} to {WEEK_MS} (7 days)")]
pub struct BadClock {
    field: &'static str,
    value: u64,
    least: u64,
}

impl Clock {
    /// What the host may add to a clock at a time, in milliseconds.
    pub(crate) const ADDED_MS: RangeInclusive<u64> = 1..=WEEK_MS;

    /// The same time for every ply.
    pub fn per_move(ms: u64) -> Result<Clock, BadClock> {
        Ok(Clock(Kind::PerMove { per_move_ms: within_a_week("per_move_ms", ms, 100)? }))
    }

    /// A store of time that grows after each ply.
    pub fn with_increment(initial_ms: u64, increment_ms: u64) -> Result<Clock, BadClock> {
        Ok(Clock(Kind::Increment {
            initial_ms: within_a_week("initial_ms", initial_ms, 100)?,
            increment_ms: within_a_week("increment_ms", increment_ms, 0)?,
        }))
    }

    /// Each side's time at the start.
    pub fn initial_ms(self) -> u64 {
        match self.0 {
            Kind::Increment { initial_ms, .. } => initial_ms,
            Kind::PerMove { per_move_ms } => per_move_ms,
        }
    }

    /// What a side gains after each ply; `None` if its time is renewed instead.
    pub fn increment_ms(self) -> Option<u64> {
        match self.0 {
            Kind::Increment { increment_ms, .. } => Some(increment_ms),
            Kind::PerMove { .. } => None,
        }
    }

    /// Whether a move may take an hour or more, so that the players need not be there at the same time.
    pub fn is_slow(self) -> bool {
        self.initial_ms() >= HOUR_MS
    }

    /// The time of a side that made its ply with `left_ms` to spare.
    pub(crate) fn after_ply(self, left_ms: u64) -> u64 {
        self.increment_ms().map_or(self.initial_ms(), |increment| left_ms.saturating_add(increment))
    }
}

fn within_a_week(field: &'static str, value: u64, least: u64) -> Result<u64, BadClock> {
    if (least..=WEEK_MS).contains(&value) { Ok(value) } else { Err(BadClock { field, value, least }) }
}

impl Default for Clock {
    fn default() -> Clock {
        Clock(Kind::PerMove { per_move_ms: 300_000 })
    }
}

impl<'de> Deserialize<'de> for Clock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Clock, D::Error> {
        let fields = std::collections::BTreeMap::<String, u64>::deserialize(deserializer)?;
        let fields: Vec<_> = fields.iter().map(|(name, &ms)| (name.as_str(), ms)).collect();
        match fields[..] {
            [("per_move_ms", ms)] => Clock::per_move(ms).map_err(Error::custom),
            [("increment_ms", increment), ("initial_ms", initial)] => {
                Clock::with_increment(initial, increment).map_err(Error::custom)
            }
            _ => Err(Error::custom(format!(
                "a clock has either per_move_ms, or initial_ms and increment_ms, but this one has {:?}",
                fields.iter().map(|(name, _)| name).collect::<Vec<_>>()
            ))),
        }
    }
}

impl Clock {
    /// Reads a clock that a server wrote. Unlike a request's, it may have fields that a newer version added.
    pub(crate) fn read_known_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Clock, D::Error> {
        let mut fields = serde_json::Map::deserialize(deserializer)?;
        fields.retain(|name, _| ["per_move_ms", "initial_ms", "increment_ms"].contains(&name.as_str()));
        Clock::deserialize(fields).map_err(Error::custom)
    }
}

impl JsonSchema for Clock {
    fn schema_name() -> Cow<'static, str> {
        "Clock".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Kind::json_schema(generator)
    }
}
