//! Taking connections. The loop is our own because axum's has no cap on connections and no timeout on headers.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::Refusal;
use anyhow::Context;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tower::ServiceExt;

use crate::app::App;
use crate::limits::{Place, address_key};

const BACKLOG: u32 = 8192;
const MAX_HEADER_BYTES: usize = 32 << 10;
const HEADER_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a connection that is turned away has to send its request.
const BRIEF_HEARING: Duration = Duration::from_secs(2);

/// The other end of a TCP connection. It counts towards the limits for as long as a clone of it lives.
#[derive(Clone)]
pub(crate) struct Peer {
    pub(crate) address: IpAddr,
    _places: Arc<(Place<()>, Option<Place<IpAddr>>)>,
}

pub(crate) async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    anyhow::ensure!(
        address.contains(':'),
        "cannot listen on {address}: give a host and a port, such as 127.0.0.1:8080"
    );
    let bind = async {
        let mut addresses: Vec<SocketAddr> = tokio::net::lookup_host(address).await?.collect();
        addresses.sort_by_key(SocketAddr::is_ipv6);
        let address = *addresses.first().ok_or(std::io::ErrorKind::AddrNotAvailable)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // So that a restart finds its port free. On Windows this would let two servers share one.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    bind.await.with_context(|| format!("cannot listen on {address}"))
}

/// Never returns; drop it to stop accepting.
pub(crate) async fn accept(app: &Arc<App>, listener: TcpListener, router: Router) {
    loop {
        match listener.accept().await {
            Ok((stream, from)) => match admit(app, from.ip()) {
                Ok(peer) => drop(app.tasks.tracker.spawn(serve(app.clone(), stream, peer, router.clone()))),
                Err(refusal) => {
                    drop(app.tasks.tracker.spawn(turn_away(stream, refusal, app.limits.turned_away.enter(()).ok())))
                }
            },
            Err(error) => {
                // Most likely the process is out of file descriptors, and some will be freed.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

fn admit(app: &App, address: IpAddr) -> Result<Peer, Refusal> {
    let own = (!app.config.trusts(address)).then(|| app.limits.connections_per_address.enter(address_key(address)));
    Ok(Peer { address, _places: Arc::new((app.limits.connections.enter(())?, own.transpose()?)) })
}

/// A client takes an answer that comes before its request for a broken connection, so the request is
/// awaited, if there is a place to wait in. The answer fits any socket's buffer.
async fn turn_away(mut stream: TcpStream, refusal: Refusal, place: Option<Place<()>>) {
    if place.is_some() {
        let _ = tokio::time::timeout(BRIEF_HEARING, stream.read(&mut [0; 4096])).await;
    }
    let body = serde_json::json!(refusal).to_string();
    let head = "HTTP/1.1 429 Too Many Requests\r\nconnection: close\r\ncontent-type: application/json";
    let _ = stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await;
    let _ = stream.shutdown().await;
}

async fn serve(app: Arc<App>, stream: TcpStream, peer: Peer, router: Router) {
    let _ = stream.set_nodelay(true);
    // The kernel gives up on a peer that takes none of a response, such as an export.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, 180_000);
    let service = hyper::service::service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer.clone());
        router.clone().oneshot(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if app.tasks.stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
