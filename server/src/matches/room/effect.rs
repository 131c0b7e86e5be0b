//! What a room asks to have done.

use std::time::Duration;

use angel_protocol::Side;
use angel_protocol::message::Message;
use uuid::Uuid;

use crate::bus::Audience;

/// They are carried out in order.
#[derive(Debug)]
pub(crate) enum Effect {
    /// Store the new events. The room hears nothing else until [`committed`](super::Room::committed) or
    /// [`commit_failed`](super::Room::commit_failed).
    Store(PendingCommit),
    /// Send the caller its direct answer.
    Answer(Message),
    /// Send a message to some of the match's subscribers. If it `is_answer`, the caller's copy is its direct answer.
    Announce { to: Audience, message: Message, is_answer: bool },
    /// Send a message to each of a player's connections.
    Tell { player: Uuid, message: Message },
    /// Have the caller's connection follow the match.
    SubscribeCaller { seat: Option<Side> },
    /// Have each of a player's connections follow the match.
    SubscribePlayer { player: Uuid, seat: Option<Side> },
    /// Ask the house bot that is to move for its ply, which is not made before this uptime.
    AskHouse { earliest: Duration },
    /// The match's [`listing`](super::Room::listing) has changed.
    Relist,
    /// The match is over, and that is stored.
    Unlist,
}

/// A change that is being stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PendingCommit {
    /// The uptime at which the clock stops, should it fail.
    pub(super) began: Duration,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    /// The caller asked for the change, so its announcement is the direct answer.
    Caller,
    /// Time brought it about, so it answers nobody.
    Clock,
}
