//! One node's end of its link to another. NATS delivers at most once, so the link numbers its bytes, and sends again
//! what is not acknowledged. For as long as both nodes live, each packet then arrives once and in order.
//!
//! It does no I/O. Each `now` is an uptime.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Well under what a NATS message may hold. A longer packet is spread over frames.
const FRAME_BYTES: u64 = 128 << 10;
/// How much is sent ahead of the acknowledgements.
const WINDOW_BYTES: u64 = 4 << 20;
/// How long an acknowledgement is waited for. An idle peer sends one with each heartbeat.
const RESEND_AFTER: Duration = Duration::from_millis(250);

pub(super) struct Link {
    /// The bytes from `acknowledged` on.
    outgoing: VecDeque<u8>,
    acknowledged: u64,
    sent: u64,
    /// Since when the oldest byte that was sent has gone without its acknowledgement.
    waiting_since: Duration,
    received: u64,
    /// The start of a packet whose end has yet to come.
    partial: Vec<u8>,
    /// Whether a frame has come early, since the last that fitted.
    has_gap: bool,
    owes: Owed,
    pub(super) heard_at: Duration,
}

/// Why a frame is due even with no bytes to carry.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Owed {
    Nothing,
    Acknowledgement,
    WordOfGap,
}

/// Where a frame stands in the streams of both ways.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marks {
    /// How many bytes came before its own.
    offset: u64,
    /// How many its sender has received.
    ack: u64,
    /// Whether its sender has missed the bytes after those.
    gap: bool,
}

impl Link {
    pub(super) fn new(now: Duration) -> Link {
        Link {
            outgoing: VecDeque::new(),
            acknowledged: 0,
            sent: 0,
            waiting_since: now,
            received: 0,
            partial: Vec::new(),
            has_gap: false,
            owes: Owed::Acknowledgement,
            heard_at: now,
        }
    }

    /// Queues a packet, which ends with its only newline.
    pub(super) fn push(&mut self, packet: &[u8]) {
        self.outgoing.extend(packet);
    }

    pub(super) fn unacknowledged_bytes(&self) -> usize {
        self.outgoing.len()
    }

    pub(super) fn has_frame(&self) -> bool {
        self.owes != Owed::Nothing || self.sent - self.acknowledged < self.sendable_bytes()
    }

    fn sendable_bytes(&self) -> u64 {
        (self.outgoing.len() as u64).min(WINDOW_BYTES)
    }

    /// The next frame that is due.
    pub(super) fn next_frame(&mut self, now: Duration) -> Option<(Marks, &[u8])> {
        if !self.has_frame() {
            return None;
        }
        let start = self.sent - self.acknowledged;
        let end = self.sendable_bytes().min(start + FRAME_BYTES);
        if start == 0 {
            self.waiting_since = now;
        }
        let marks = Marks { offset: self.sent, ack: self.received, gap: self.owes == Owed::WordOfGap };
        self.sent += end - start;
        self.owes = Owed::Nothing;
        Some((marks, &self.outgoing.make_contiguous()[start as usize..end as usize]))
    }

    /// Makes a heartbeat due, and returns whether bytes are to be sent again. None are while the peer is silent.
    pub(super) fn tick(&mut self, now: Duration) -> bool {
        self.owe(Owed::Acknowledgement);
        let is_overdue = self.sent > self.acknowledged && now > self.waiting_since + RESEND_AFTER;
        let resends = is_overdue && self.heard_at > self.waiting_since;
        if resends {
            self.sent = self.acknowledged;
        }
        resends
    }

    /// Takes a frame, and returns the packets that it completes.
    pub(super) fn receive(&mut self, marks: Marks, bytes: &[u8], now: Duration) -> Vec<u8> {
        self.heard_at = now;
        self.take_acknowledgement(marks, now);
        let Some(known) = self.received.checked_sub(marks.offset) else {
            if !self.has_gap {
                self.owe(Owed::WordOfGap);
            }
            self.has_gap = true;
            return Vec::new();
        };
        let new = bytes.get(known as usize..).unwrap_or_default();
        if new.is_empty() {
            return Vec::new();
        }
        self.has_gap = false;
        self.received += new.len() as u64;
        // A long stream is acknowledged as it comes, so that it does not wait for heartbeats.
        if new.len() as u64 == FRAME_BYTES {
            self.owe(Owed::Acknowledgement);
        }
        let whole = new.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let mut packets = Vec::new();
        if whole > 0 {
            packets = std::mem::take(&mut self.partial);
            packets.extend(&new[..whole]);
        }
        self.partial.extend(&new[whole..]);
        packets
    }

    fn take_acknowledgement(&mut self, marks: Marks, now: Duration) {
        let newly = marks.ack.saturating_sub(self.acknowledged).min(self.outgoing.len() as u64);
        if newly > 0 {
            self.outgoing.drain(..newly as usize);
            self.acknowledged += newly;
            self.sent = self.sent.max(self.acknowledged);
            self.waiting_since = now;
        }
        if marks.gap {
            self.sent = self.acknowledged;
        }
        if self.outgoing.is_empty() {
            self.outgoing.shrink_to(FRAME_BYTES as usize);
        }
    }

    fn owe(&mut self, owed: Owed) {
        if owed > self.owes {
            self.owes = owed;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn packets_arrive_once_and_in_order_whatever_is_lost_doubled_or_late() {
        for seed in 0..20 {
            let mut random = Pcg64::seed_from_u64(seed);
            let mut ends = [Link::new(Duration::ZERO), Link::new(Duration::ZERO)];
            let (mut pushed, mut arrived) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
            let mut under_way: Vec<(usize, Marks, Vec<u8>)> = Vec::new();
            for step in 0..400 {
                let (now, is_stormy) = (Duration::from_millis(100 * step), step < 300);
                for from in 0..2 {
                    if is_stormy && random.random_bool(0.5) {
                        let length = if random.random_bool(0.01) { 300_000 } else { random.random_range(0..50) };
                        let packet = format!("{step}{}\n", "x".repeat(length));
                        ends[from].push(packet.as_bytes());
                        pushed[from].extend(packet.bytes());
                    }
                    ends[from].tick(now);
                    while let Some((marks, bytes)) = ends[from].next_frame(now) {
                        let copies = if is_stormy { random.random_range(0..3) } else { 1 };
                        under_way.extend(vec![(from, marks, bytes.to_vec()); copies]);
                    }
                }
                for (from, marks, bytes) in under_way.extract_if(.., |_| !is_stormy || random.random_bool(0.7)) {
                    let packets = ends[1 - from].receive(marks, &bytes, now + Duration::from_millis(1));
                    assert!(packets.is_empty() || packets.ends_with(b"\n"));
                    arrived[from].extend(packets);
                }
            }
            assert!(arrived == pushed, "seed {seed}");
            assert_eq!(ends.map(|end| end.unacknowledged_bytes()), [0, 0]);
        }
    }
}
