//! What one NATS message holds: a line of JSON, and then some bytes of a link.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::bus::{Marks, NodeId};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Header {
    pub(super) from: NodeId,
    pub(super) marks: Marks,
    /// The sender's uptime.
    pub(super) sent_at: Duration,
    /// How many WebSockets the sender has.
    pub(super) connections: u64,
    /// Whether the sender has seen that the receiver's lease is gone.
    pub(super) evicted: bool,
}

impl Header {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut frame = Vec::with_capacity(1024);
        serde_json::to_writer(&mut frame, self).expect("a header is plain data");
        frame.push(b'\n');
        frame
    }

    /// A frame's header, and the bytes behind it.
    pub(super) fn decode(frame: &[u8]) -> Option<(Header, &[u8])> {
        let end = frame.iter().position(|&byte| byte == b'\n')?;
        Some((serde_json::from_slice(&frame[..end]).ok()?, &frame[end + 1..]))
    }
}
