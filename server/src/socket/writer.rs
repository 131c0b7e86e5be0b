//! The half of a connection that sends.

use std::collections::VecDeque;

use axum::extract::ws::{CloseFrame, Message as Frame, WebSocket};
use futures_util::SinkExt;
use futures_util::stream::SplitSink;

use crate::bus::{Closing, Due, Outbox};

type Sink = SplitSink<WebSocket, Frame>;

/// Sends what comes into the outbox, until that is closed or the peer is gone.
pub(super) async fn write(mut sink: Sink, outbox: Outbox) {
    if write_until_closed(&mut sink, &outbox).await.is_err() {
        outbox.close(Closing::ByPeer);
    }
}

async fn write_until_closed(sink: &mut Sink, outbox: &Outbox) -> Result<(), axum::Error> {
    let mut messages = VecDeque::new();
    loop {
        match outbox.due(&mut messages).await {
            Due::Messages => {
                while let Some(text) = messages.pop_front() {
                    sink.feed(Frame::Text(text)).await?;
                }
                messages.shrink_to(16);
            }
            Due::Ping => sink.feed(Frame::Ping(Default::default())).await?,
            Due::Close(closing) => {
                if let Some(frame) = close_frame(closing) {
                    sink.feed(Frame::Close(Some(frame))).await?;
                }
                return sink.close().await;
            }
        }
        sink.flush().await?;
    }
}

/// A peer that closes first gets its own code back, which the library sees to.
fn close_frame(closing: Closing) -> Option<CloseFrame> {
    let (code, reason) = match closing {
        Closing::ByPeer => return None,
        Closing::Silent => (1001, "no answer to pings; reconnect"),
        Closing::Stopping => (1001, "the server is stopping; reconnect"),
        Closing::BadFrame => (1002, "a frame breaks the WebSocket protocol"),
        Closing::BadText => (1007, "a text message must be UTF-8"),
        Closing::TooBig => (1009, "a message may be up to 64 KiB"),
        Closing::Fault => (1011, "the server met a fault of its own; reconnect"),
        Closing::Behind => (1013, "too far behind; reconnect"),
        Closing::Reissued => (4001, "the host has replaced this token"),
        Closing::Banned => (4001, "the host has banned this player"),
        Closing::JoinCode => (4001, "the host has changed the join code"),
    };
    Some(CloseFrame { code, reason: reason.into() })
}
