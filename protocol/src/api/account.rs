//! A player's own account: the password, and the devices that are signed in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Player, Timestamp};

/// What a player is shown of their own account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Profile {
    /// The player.
    pub player: Player,
    /// Whether the player can sign in with a password.
    pub has_password: bool,
    /// Whether the host chose the name, which the player then cannot change.
    pub name_locked: bool,
    /// The most recently used first.
    pub devices: Vec<Device>,
}

impl Profile {
    /// A profile from its parts.
    pub fn new(player: Player, has_password: bool, name_locked: bool, devices: Vec<Device>) -> Profile {
        Profile { player, has_password, name_locked, devices }
    }
}

/// The holder of one of a player's tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Device {
    /// Names it to the route that ends it. It is no secret.
    pub id: String,
    /// What it called itself; empty if nothing.
    pub label: String,
    /// When it last connected, to within a day; none if that is not known.
    pub used_at: Option<Timestamp>,
    /// Whether its token is the one that came with the request.
    pub current: bool,
}

/// Asks for a token of one's own player.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SignIn {
    /// The player's name or id.
    pub name: String,
    /// The player's password.
    pub password: String,
    /// What the list of devices is to call this one.
    #[serde(default)]
    pub device: String,
}

/// A new device.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SignedIn {
    /// The player.
    pub player: Player,
    /// The device's own token, for `hello`. It is shown only this once.
    pub token: String,
}

impl SignedIn {
    /// An answer from its parts.
    pub fn new(player: Player, token: String) -> SignedIn {
        SignedIn { player, token }
    }
}

/// Sets a password, or changes it.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewPassword {
    /// 8 to 128 characters.
    pub password: String,
    /// The present password, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub current: Option<String>,
}
