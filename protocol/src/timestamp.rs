use std::fmt;
use std::str::FromStr;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A moment, to the millisecond, written as in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("format" = "date-time"))]
pub struct Timestamp(i64);

impl Timestamp {
    /// The moment that many milliseconds after 1970 began, held within the years 1970 to 9999.
    pub fn from_unix_ms(ms: i64) -> Timestamp {
        Timestamp(ms.clamp(0, jiff::Timestamp::MAX.as_second() * 1000))
    }

    /// Milliseconds since 1970 began.
    pub fn unix_ms(self) -> i64 {
        self.0
    }

    /// The moment `ms` later.
    pub fn plus_ms(self, ms: u64) -> Timestamp {
        Timestamp::from_unix_ms(self.0.saturating_add_unsigned(ms))
    }

    /// Milliseconds since `earlier`, or 0 if that is later.
    pub fn ms_since(self, earlier: Timestamp) -> u64 {
        u64::try_from(self.0 - earlier.0).unwrap_or(0)
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Timestamp {
        let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Timestamp(0).plus_ms(since_1970.as_millis() as u64)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = jiff::Timestamp::from_millisecond(self.0).map_err(|_| fmt::Error)?;
        write!(f, "{time:.3}")
    }
}

impl FromStr for Timestamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Timestamp, String> {
        match text.parse::<jiff::Timestamp>() {
            Ok(time) => Ok(Timestamp::from_unix_ms(time.as_millisecond())),
            Err(_) => Err(format!("{text:?} is not a time such as 2026-12-31T18:00:00Z")),
        }
    }
}

impl TryFrom<String> for Timestamp {
    type Error = String;

    fn try_from(text: String) -> Result<Timestamp, String> {
        text.parse()
    }
}

impl From<Timestamp> for String {
    fn from(time: Timestamp) -> String {
        time.to_string()
    }
}
