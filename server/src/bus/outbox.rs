//! A connection's queue of messages to send. Pushing never waits: a connection that falls too far behind is closed,
//! and told to reconnect.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use axum::extract::ws::Utf8Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub(crate) const MAX_BYTES: usize = 2 << 20;
const MAX_MESSAGES: usize = 8192;
/// A connection's requests are served only below this, which leaves space for the largest answer.
const BACKLOG_BYTES: usize = 64 << 10;
/// The heartbeats that a peer may leave unanswered.
const MAX_SILENCE: u8 = 3;

/// A clone is a handle to the same queue.
#[derive(Clone, Default)]
pub(crate) struct Outbox(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    messages: VecDeque<Utf8Bytes>,
    bytes: usize,
    bytes_so_far: u64,
    ping_due: bool,
    silence: u8,
    closing: Option<Closing>,
    reader: Option<Waker>,
    writer: Option<Waker>,
}

/// Why a connection ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Closing {
    ByPeer,
    Silent,
    Stopping,
    BadFrame,
    BadText,
    TooBig,
    Fault,
    Behind,
    Reissued,
    Banned,
    JoinCode,
}

/// What the connection's writer should do next.
pub(crate) enum Due {
    Messages,
    Ping,
    Close(Closing),
}

impl Outbox {
    pub(super) fn push(&self, text: Utf8Bytes) {
        let mut queue = self.0.lock();
        if queue.closing.is_some() {
            return;
        }
        queue.bytes += text.len();
        queue.bytes_so_far += text.len() as u64;
        queue.messages.push_back(text);
        if queue.bytes > MAX_BYTES || queue.messages.len() > MAX_MESSAGES {
            queue.messages = VecDeque::new();
            queue.close(Closing::Behind);
        }
        wake(&mut queue.writer);
    }

    /// Ends the connection after what is already queued.
    pub(crate) fn close(&self, closing: Closing) {
        self.0.lock().close(closing);
    }

    pub(crate) fn closing(&self) -> Option<Closing> {
        self.0.lock().closing
    }

    /// How much has ever been queued.
    pub(crate) fn bytes_so_far(&self) -> u64 {
        self.0.lock().bytes_so_far
    }

    /// Pings the peer, or gives up on one that has been silent for too long.
    pub(crate) fn heartbeat(&self) {
        let mut queue = self.0.lock();
        if queue.silence == MAX_SILENCE {
            return queue.close(Closing::Silent);
        }
        queue.silence += 1;
        queue.ping_due = true;
        wake(&mut queue.writer);
    }

    /// Notes that the peer has sent something.
    pub(crate) fn heard(&self) {
        self.0.lock().silence = 0;
    }

    /// Waits for something to send. Messages are swapped into the empty `into`.
    pub(crate) async fn due(&self, into: &mut VecDeque<Utf8Bytes>) -> Due {
        poll_fn(|context| {
            let mut queue = self.0.lock();
            if queue.ping_due {
                queue.ping_due = false;
                return Poll::Ready(Due::Ping);
            }
            if !queue.messages.is_empty() {
                if queue.bytes >= BACKLOG_BYTES {
                    wake(&mut queue.reader);
                }
                queue.bytes = 0;
                std::mem::swap(&mut queue.messages, into);
                return Poll::Ready(Due::Messages);
            }
            if let Some(closing) = queue.closing {
                return Poll::Ready(Due::Close(closing));
            }
            queue.writer.get_or_insert_with(|| context.waker().clone());
            Poll::Pending
        })
        .await
    }

    /// Pending while the peer is not taking its answers, and so should not be served either. It gives the reason
    /// if the connection is closing, and wakes the reader when it comes to that.
    pub(crate) fn poll_space(&self, context: &Context) -> Poll<Result<(), Closing>> {
        let mut queue = self.0.lock();
        queue.reader.get_or_insert_with(|| context.waker().clone());
        match queue.closing {
            Some(closing) => Poll::Ready(Err(closing)),
            None if queue.bytes < BACKLOG_BYTES => Poll::Ready(Ok(())),
            None => Poll::Pending,
        }
    }
}

impl Queue {
    fn close(&mut self, closing: Closing) {
        self.closing.get_or_insert(closing);
        wake(&mut self.reader);
        wake(&mut self.writer);
    }
}

fn wake(waker: &mut Option<Waker>) {
    if let Some(waker) = waker.take() {
        waker.wake();
    }
}
