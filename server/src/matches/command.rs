//! What a match can be asked. A command is plain data, so that it can travel.

use angel_protocol::{Action, Cell, Failure, Player};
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
    /// The caller's move for this ply has been read, and waits behind its earlier requests.
    MoveComing {
        ply: u32,
    },
    Resign,
    ResignFor(Failure),
    Abort,
    Watch,
    /// The caller has said hello, and is to be shown what it missed.
    Return,
    /// The match has moved to another node, or ended unheard. The caller is to be shown it again.
    Rejoin {
        was_subscribed: bool,
    },
    /// The caller's last connection has closed.
    Left,
    Renamed(Box<Player>),
    Host(Action),
}

impl Command {
    /// Whether it is the server's own, so that nobody would send it again after a refusal.
    pub(super) fn is_internal(&self) -> bool {
        match self {
            Command::Return | Command::Rejoin { .. } | Command::Left | Command::Renamed(_) => true,
            Command::Play { .. } | Command::Join { .. } | Command::Resign | Command::Abort => false,
            Command::ResignFor(_) | Command::MoveComing { .. } | Command::Watch | Command::Host(_) => false,
        }
    }
}
