//! WebSockets. Each connection has a [`reader`], which has its requests served by a [`session`], and a [`writer`],
//! which sends what the bus puts in its outbox. They are a task each, so that a message to send does not wake the reader.

mod handshake;
mod queue;
mod reader;
mod session;
mod throttle;
mod writer;

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use axum::response::Response;
use futures_util::{FutureExt, StreamExt};
use tokio::net::tcp::OwnedWriteHalf;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::access::Access;
use crate::bus::{Closing, Outbox};
use crate::memory::Memory;
use crate::tasks::Tasks;
pub(crate) use handshake::Handshake;
use handshake::Incoming;
use reader::Reader;
pub(crate) use session::Services;
use session::Session;
pub(crate) use throttle::Throttle;

/// How long a peer that is not reading has to collect the reason for its closing.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the closing handshake may take after that.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Sockets {
    pub(crate) services: Arc<Services>,
    pub(crate) access: Arc<Access>,
    pub(crate) memory: Arc<Memory>,
    pub(crate) tasks: Tasks,
    pub(crate) ping_interval: Duration,
}

impl Sockets {
    /// Answers a handshake that was admitted, and serves the connection to its end. It keeps `held` until then.
    pub(crate) fn accept(
        self: Arc<Self>,
        handshake: Handshake,
        address: IpAddr,
        held: impl Send + 'static,
    ) -> Response {
        let admitted_by = self.access.join_code();
        tokio::spawn(async move {
            let Some((stream, socket)) = handshake::complete(handshake.upgrade).await else { return };
            let session = Session::connect(self.services.clone(), address, self.memory.clone());
            // What closed the other sockets during the handshake closes this one too.
            if self.tasks.stop.is_cancelled() {
                session.outbox.close(Closing::Stopping);
            } else if self.access.join_code().is_some_and(|code| Some(code) != admitted_by) {
                session.outbox.close(Closing::JoinCode);
            }
            self.serve(stream, socket, session, held);
        });
        handshake.response
    }

    fn serve(&self, mut stream: Incoming, socket: OwnedWriteHalf, session: Session, held: impl Send + 'static) {
        let writer = tokio::spawn(writer::write(socket, session.outbox.clone()));
        self.tasks.tracker.spawn(async move {
            if AssertUnwindSafe(Reader::new(&session).read(&mut stream)).catch_unwind().await.is_err() {
                tracing::error!("a connection's task panicked, and the connection is closed");
                session.outbox.close(Closing::Fault);
            }
            // Boxed, so that an open connection holds no space for it.
            Box::pin(async { tokio::join!(session.leave(), hang_up(writer, stream, &session.outbox)) }).await;
            drop(held);
        });
    }

    /// Pings every connection at each beat, which keeps proxies from closing it and finds peers that vanished.
    pub(crate) async fn heartbeat(self: Arc<Self>) {
        loop {
            sleep(self.ping_interval).await;
            self.services.bus.each_outbox(Outbox::heartbeat);
        }
    }

    pub(crate) fn close_all(&self) {
        self.services.bus.each_outbox(|outbox| outbox.close(Closing::Stopping));
    }

    pub(crate) fn count(&self) -> usize {
        self.services.bus.connection_count()
    }
}

/// Finishes the closing handshake. Closing over unread bytes resets the connection, which could lose the close frame.
async fn hang_up(mut writer: JoinHandle<()>, mut stream: Incoming, outbox: &Outbox) {
    if timeout(WRITE_TIMEOUT, &mut writer).await.is_err() {
        return writer.abort();
    }
    if matches!(outbox.closing(), Some(Closing::TooBig | Closing::BadFrame | Closing::BadText)) {
        // Nothing can be read after an error.
        return sleep(CLOSE_TIMEOUT).await;
    }
    // The stream ends with the peer's close frame.
    let drain = async { while let Some(Ok(_)) = stream.next().await {} };
    let _ = timeout(CLOSE_TIMEOUT, drain).await;
}
