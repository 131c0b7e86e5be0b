//! A connection's queue of messages to send. Pushing never waits: a connection that falls too far behind is closed,
//! and told to reconnect.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tokio_tungstenite::tungstenite::{Bytes, Utf8Bytes};

use crate::fair::Owner;
use crate::memory::Memory;

const MAX_BYTES: usize = 2 << 20;
const MAX_FRAMES: usize = 8192;
/// A connection's requests are served only below this, which leaves space for the largest answer.
const BACKLOG_BYTES: usize = 64 << 10;
/// Behind this many frames, only the latest of a run of pings is answered.
const MAX_PONGS: usize = 64;
/// The heartbeats that a peer may leave unanswered.
const MAX_SILENCE: u8 = 3;

/// A clone is a handle to the same queue.
#[derive(Clone)]
pub(crate) struct Outbox(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    memory: Arc<Memory>,
    owner: Owner,
}

#[derive(Default)]
struct Queue {
    frames: VecDeque<Frame>,
    /// Of the messages among the frames.
    bytes: usize,
    bytes_so_far: u64,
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
    SignedOut,
    Banned,
    JoinCode,
}

impl Outbox {
    /// Long answers come out of this owner's part of the memory.
    pub(crate) fn new(memory: Arc<Memory>, owner: Owner) -> Outbox {
        Outbox(Arc::new(Shared { queue: Mutex::default(), memory, owner }))
    }

    /// Queues a message whose text other connections share.
    pub(super) fn push(&self, text: Utf8Bytes) {
        self.push_text(text.into());
    }

    /// Queues a message that was made for this connection alone. A long one counts until it is sent.
    pub(super) fn push_answer(&self, text: Utf8Bytes) {
        if text.len() < BACKLOG_BYTES {
            return self.push(text);
        }
        match self.0.memory.for_answer(self.0.owner, text.len()) {
            Some(permit) => self.push_text(permit.cover(text)),
            None => self.close(Closing::Behind),
        }
    }

    fn push_text(&self, text: Bytes) {
        let mut queue = self.0.queue.lock();
        queue.bytes += text.len();
        queue.bytes_so_far += text.len() as u64;
        queue.push(Frame::message(text, OpCode::Data(Data::Text), true));
    }

    pub(crate) fn answer_ping(&self, payload: Bytes) {
        let mut queue = self.0.queue.lock();
        if queue.frames.len() >= MAX_PONGS {
            queue.frames.pop_back_if(|frame| frame.header().opcode == OpCode::Control(Control::Pong));
        }
        queue.push(Frame::pong(payload));
    }

    /// Gives a peer that closes its own code back, and ends the connection.
    pub(crate) fn answer_close(&self, frame: Option<CloseFrame>) {
        let mut queue = self.0.queue.lock();
        queue.push(Frame::close(frame));
        queue.close(Closing::ByPeer);
    }

    /// Ends the connection after what is already queued.
    pub(crate) fn close(&self, closing: Closing) {
        self.0.queue.lock().close(closing);
    }

    pub(crate) fn closing(&self) -> Option<Closing> {
        self.0.queue.lock().closing
    }

    /// How much has ever been queued.
    pub(crate) fn bytes_so_far(&self) -> u64 {
        self.0.queue.lock().bytes_so_far
    }

    /// Pings the peer, or gives up on one that has been silent for too long.
    pub(crate) fn heartbeat(&self) {
        let mut queue = self.0.queue.lock();
        if queue.silence == MAX_SILENCE {
            return queue.close(Closing::Silent);
        }
        queue.silence += 1;
        queue.push(Frame::ping(Bytes::new()));
    }

    /// Notes that the peer has sent something.
    pub(crate) fn heard(&self) {
        self.0.queue.lock().silence = 0;
    }

    /// Waits for frames, and swaps them into the empty `into`. Once none is left of a connection that is closing, it
    /// gives the reason.
    pub(crate) async fn take_frames(&self, into: &mut VecDeque<Frame>) -> Option<Closing> {
        poll_fn(|context| {
            let mut queue = self.0.queue.lock();
            if !queue.frames.is_empty() {
                if queue.bytes >= BACKLOG_BYTES {
                    wake(&mut queue.reader);
                }
                queue.bytes = 0;
                std::mem::swap(&mut queue.frames, into);
                return Poll::Ready(None);
            }
            if queue.closing.is_some() {
                return Poll::Ready(queue.closing);
            }
            queue.writer.get_or_insert_with(|| context.waker().clone());
            Poll::Pending
        })
        .await
    }

    /// Pending while the peer is not taking its answers, and so should not be served either. It gives the reason
    /// if the connection is closing, and wakes the reader when it comes to that.
    pub(crate) fn poll_space(&self, context: &Context) -> Poll<Result<(), Closing>> {
        let mut queue = self.0.queue.lock();
        queue.reader.get_or_insert_with(|| context.waker().clone());
        match queue.closing {
            Some(closing) => Poll::Ready(Err(closing)),
            None if queue.bytes < BACKLOG_BYTES => Poll::Ready(Ok(())),
            None => Poll::Pending,
        }
    }
}

#[cfg(test)]
impl Default for Outbox {
    fn default() -> Outbox {
        Outbox::new(Arc::new(Memory::new(64)), Owner::Server)
    }
}

impl Queue {
    fn push(&mut self, frame: Frame) {
        if self.closing.is_some() {
            return;
        }
        self.frames.push_back(frame);
        if self.bytes > MAX_BYTES || self.frames.len() > MAX_FRAMES {
            self.frames = VecDeque::new();
            self.close(Closing::Behind);
        }
        wake(&mut self.writer);
    }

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

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use uuid::Uuid;

    use super::*;

    #[test]
    fn an_owners_unsent_answers_take_only_its_part_of_the_memory() {
        let memory = Arc::new(Memory::new(64));
        let answer = |owner| {
            let outbox = Outbox::new(memory.clone(), owner);
            outbox.push_answer("x".repeat(400 << 10).into());
            outbox
        };
        let greedy = Owner::Player(Uuid::nil());
        let unread = [answer(greedy), answer(greedy), answer(greedy)];
        assert_eq!(unread.each_ref().map(Outbox::closing), [None, None, Some(Closing::Behind)]);
        assert_eq!(answer(Owner::Server).closing(), None);

        let mut being_sent = VecDeque::new();
        unread[0].take_frames(&mut being_sent).now_or_never().unwrap();
        assert_eq!(answer(greedy).closing(), Some(Closing::Behind));
        drop(being_sent);
        assert_eq!(answer(greedy).closing(), None);
    }
}
