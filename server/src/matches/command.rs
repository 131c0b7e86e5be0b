//! What a match can be asked. A command is plain data, so that it can travel.

use angel_protocol::{Action, Cell, Player};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Command {
    Play {
        ply: u32,
        at: Cell,
    },
    /// `seek_key` is there when a seek that may be repeated found the seat.
    Join {
        player: Box<Player>,
        seek_key: Option<Uuid>,
    },
    Resign,
    Abort,
    Watch,
    /// The caller has said hello, and is to be shown what it missed.
    Return,
    /// The caller's last connection has closed.
    Left,
    Renamed(Box<Player>),
    Host(Action),
}
