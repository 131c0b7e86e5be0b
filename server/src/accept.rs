//! Taking connections. The loop is our own because axum's has no cap on connections and no timeout on headers.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::{Code, Refusal};
use anyhow::{Context, ensure};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::config::Config;
use crate::limits::{Limits, Place, address_key};
use crate::tasks::Tasks;

const BACKLOG: u32 = 8192;
const MAX_HEADER_BYTES: usize = 32 << 10;
const HEADER_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a connection that is turned away has to send its request and take the answer.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_BEING_REFUSED: usize = 256;
/// The open files that are left to the database, the runtimes and the log.
const RESERVED_FILES: usize = 64;

/// The other end of a TCP connection. It counts towards the limits for as long as a clone of it lives.
#[derive(Clone)]
pub(crate) struct Peer {
    pub(crate) address: IpAddr,
    pub(crate) admission: Result<Arc<Admitted>, Refusal>,
}

pub(crate) struct Admitted {
    _file: OwnedSemaphorePermit,
    _place: Place<()>,
    /// A proxy has none.
    _place_of_address: Option<Place<IpAddr>>,
}

pub(crate) struct Acceptor {
    config: Arc<Config>,
    limits: Arc<Limits>,
    tasks: Tasks,
    /// Each connection is an open file. A process that runs out of them can answer nobody.
    files: Arc<Semaphore>,
    max_files: usize,
    /// Past this many refusals at once, a connection is closed unanswered.
    refusals: Arc<Semaphore>,
}

pub(crate) async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    ensure!(address.contains(':'), "cannot listen on {address}: give a host and a port, such as 127.0.0.1:8080");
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

impl Acceptor {
    pub(crate) fn new(config: Arc<Config>, limits: Arc<Limits>, tasks: Tasks) -> Acceptor {
        let spare = open_file_limit().saturating_sub(RESERVED_FILES).max(8);
        let max_refusals = MAX_BEING_REFUSED.min(spare / 8);
        let max_files = spare - max_refusals;
        // The default is not always reached under a common hard limit, and that is not worth a warning.
        if max_files < config.max_connections * 9 / 10 {
            tracing::warn!("the limit on open files leaves room for {max_files} connections; `ulimit -n` raises it");
        }
        let files = Arc::new(Semaphore::new(max_files));
        Acceptor { config, limits, tasks, files, max_files, refusals: Arc::new(Semaphore::new(max_refusals)) }
    }

    /// Never returns; drop it to stop accepting.
    pub(crate) async fn run(self, listener: &TcpListener, router: Router) {
        loop {
            match listener.accept().await {
                Ok((stream, from)) => self.take(stream, from.ip(), router.clone()),
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    fn take(&self, stream: TcpStream, address: IpAddr, router: Router) {
        let peer = Peer { address, admission: self.admit(address).map(Arc::new) };
        let stop = self.tasks.stop.clone();
        if peer.admission.is_ok() {
            self.tasks.tracker.spawn(serve(stream, peer, router, stop));
        } else if let Ok(turn) = self.refusals.clone().try_acquire_owned() {
            // The router gives the refusal, once the request has come. A client takes an earlier answer for a fault.
            self.tasks.tracker.spawn(async move {
                let _ = tokio::time::timeout(REFUSAL_TIMEOUT, serve(stream, peer, router, stop)).await;
                drop(turn);
            });
        }
    }

    fn admit(&self, address: IpAddr) -> Result<Admitted, Refusal> {
        let place = self.limits.connections.enter(())?;
        let file = self.files.clone().try_acquire_owned().map_err(|_| {
            Code::LimitReached.because(format!("the limit of {} open files on this server is reached", self.max_files))
        })?;
        let mut place_of_address = None;
        if !self.config.trusts(address) {
            place_of_address = Some(self.limits.connections_per_address.enter(address_key(address))?);
        }
        Ok(Admitted { _file: file, _place: place, _place_of_address: place_of_address })
    }
}

async fn serve(stream: TcpStream, peer: Peer, router: Router, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    // The kernel gives up on a peer that takes none of a response, such as an export.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, 180_000);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_HEADER_BYTES);
    http.keep_alive(peer.admission.is_ok());
    let service = hyper::service::service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer.clone());
        router.clone().oneshot(request)
    });
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

fn open_file_limit() -> usize {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return limit.min(Semaphore::MAX_PERMITS as u64) as usize;
    }
    Semaphore::MAX_PERMITS
}
