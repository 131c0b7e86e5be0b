use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a player can say to an opponent. There is no free text, so there is nothing to moderate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phrase {
    /// "Hello"
    Hello,
    /// "Good luck"
    GoodLuck,
    /// "Nice move"
    NiceMove,
    /// "Oops"
    Oops,
    /// "Back later"
    BackLater,
    /// "Good game"
    GoodGame,
    /// "Well played"
    WellPlayed,
    /// "Thanks"
    Thanks,
    /// Stands for any phrase that a newer version added.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
