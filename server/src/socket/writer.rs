//! The half of a connection that sends.
//!
//! It writes the frames itself. The library would copy each message into a buffer of the connection's own, which
//! never shrinks, and would share a lock with the reader.

use std::collections::VecDeque;
use std::io;

use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::net::tcp::OwnedWriteHalf;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;

use crate::bus::{Closing, Outbox};

/// Frames are gathered up to this size, so that `moved` and `your_turn` take one system call.
const BUFFER_BYTES: usize = 1024;
/// The longest header of a frame that is not masked.
const HEADER_BYTES: usize = 10;

/// Sends what comes into the outbox, until that is closed or the peer is gone.
pub(super) async fn write(mut socket: OwnedWriteHalf, outbox: Outbox) {
    if write_until_closed(&mut socket, &outbox).await.is_err() {
        outbox.close(Closing::ByPeer);
    }
    // The connection stays open for the peer's close frame, until the reader drops it.
    socket.forget();
}

async fn write_until_closed(socket: &mut OwnedWriteHalf, outbox: &Outbox) -> io::Result<()> {
    let mut frames = VecDeque::new();
    loop {
        let closing = outbox.take_frames(&mut frames).await;
        frames.extend(closing.and_then(close_frame));
        // It lives for one batch, so that an idle connection has none.
        let mut buffer = BufWriter::with_capacity(BUFFER_BYTES, &mut *socket);
        while let Some(frame) = frames.pop_front() {
            write_frame(&mut buffer, &frame).await?;
        }
        buffer.flush().await?;
        if closing.is_some() {
            return Ok(());
        }
        frames.shrink_to(4);
    }
}

async fn write_frame(socket: &mut (impl AsyncWrite + Unpin), frame: &Frame) -> io::Result<()> {
    let length = frame.payload().len() as u64;
    let mut header = [0; HEADER_BYTES];
    frame.header().format(length, &mut header.as_mut_slice()).expect("any header fits");
    socket.write_all(&header[..frame.header().len(length)]).await?;
    socket.write_all(frame.payload()).await
}

/// A peer that closes first has had its answer from the reader.
fn close_frame(closing: Closing) -> Option<Frame> {
    let (code, reason): (u16, _) = match closing {
        Closing::ByPeer => return None,
        Closing::Silent => (1001, "no answer to pings; reconnect"),
        Closing::Stopping => (1001, "the server is stopping; reconnect"),
        Closing::BadFrame => (1002, "a frame breaks the WebSocket protocol"),
        Closing::BadText => (1007, "a text message must be UTF-8"),
        Closing::TooBig => (1009, "a message may be up to 64 KiB"),
        Closing::Fault => (1011, "the server met a fault of its own; reconnect"),
        Closing::Behind => (1013, "too far behind; reconnect"),
        Closing::Reissued => (4001, "the host has replaced this token"),
        Closing::SignedOut => (4001, "this device has been signed out"),
        Closing::Banned => (4001, "the host has banned this player"),
        Closing::JoinCode => (4001, "the host has changed the join code"),
    };
    Some(Frame::close(Some(CloseFrame { code: code.into(), reason: reason.into() })))
}
