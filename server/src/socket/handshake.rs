//! Turning an HTTP connection into the two halves of a WebSocket.

use angel_protocol::{Code, Refusal};
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{Join, Sink, join, sink};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// It is resident in every idle connection, so it is small.
const READ_BUFFER_BYTES: usize = 1024;

/// A peer's messages. The library's own answers to pings and closes go nowhere, since only the writer may write.
pub(super) type Incoming = WebSocketStream<Join<OwnedReadHalf, Sink>>;

/// A request for a WebSocket that is in order.
pub(crate) struct Handshake {
    pub(super) response: Response,
    pub(super) upgrade: OnUpgrade,
}

impl Handshake {
    pub(crate) fn check(mut request: Request) -> Result<Handshake, Refusal> {
        let response = create_response_with_body(&request, Body::empty)
            .map_err(|why| Code::BadMessage.because(format!("this route is a WebSocket: {why}")))?;
        Ok(Handshake { response, upgrade: hyper::upgrade::on(&mut request) })
    }
}

/// Waits until the response is sent, and takes the connection over. It gives `None` if the peer has gone.
pub(super) async fn complete(upgrade: OnUpgrade) -> Option<(Incoming, OwnedWriteHalf)> {
    let upgraded = upgrade.await.ok()?;
    let parts = upgraded.downcast::<TokioIo<TcpStream>>().expect("`accept` serves only TCP");
    let (read_half, write_half) = parts.io.into_inner().into_split();
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(MAX_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_MESSAGE_BYTES));
    let read_only = join(read_half, sink());
    let incoming = WebSocketStream::from_partially_read(read_only, parts.read_buf.to_vec(), Role::Server, Some(config));
    Some((incoming.await, write_half))
}
