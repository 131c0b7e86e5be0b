//! How a token is spoken of without giving it away.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::TokenHash;

const MAX_LABEL_CHARS: usize = 60;

/// Tells one of a player's tokens from the others. It is the start of the token's hash, and no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DeviceId(u32);

impl DeviceId {
    pub(crate) fn of(token: &TokenHash) -> DeviceId {
        DeviceId(u32::from_be_bytes(std::array::from_fn(|index| token[index])))
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

/// What is kept of the label that a device gives itself. Nobody typed it, so a bad one is trimmed and not refused.
pub(crate) fn device_label(text: &str) -> String {
    text.trim().chars().filter(|symbol| !symbol.is_control()).take(MAX_LABEL_CHARS).collect()
}
