//! A TCP proxy on loopback that fails on command. With several upstreams it is a load balancer.

use std::io;
use std::sync::{Arc, LazyLock, Mutex};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

/// Proxies have a thread of their own, since a test often blocks its own runtime.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());

/// Passes each connection on to the next upstream that accepts it. Dropping it breaks them all.
pub struct Proxy {
    /// `127.0.0.1:PORT`.
    pub address: String,
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

struct Shared {
    framing: Framing,
    upstreams: Mutex<Vec<String>>,
    link: watch::Sender<Link>,
    trap: Mutex<Option<Trap>>,
    loss: Mutex<Loss>,
}

/// How an upstream's bytes are cut into the pieces that can be dropped.
#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Bytes,
    Nats,
}

#[derive(Clone, Copy, Default)]
struct Link {
    cut: bool,
    frozen: bool,
    /// Raising this breaks every open connection.
    generation: u64,
}

/// Where a connection is to break, once.
enum Trap {
    /// In place of the first answer that holds this.
    Answer(Vec<u8>),
    /// In place of the answer to the first request that holds this.
    Request(Vec<u8>),
}

/// The dropping of NATS messages.
struct Loss {
    share: f64,
    random: Pcg64,
    dropped: u64,
}

impl Proxy {
    /// Starts one in front of `HOST:PORT`.
    pub fn to(upstream: &str) -> Proxy {
        Proxy::start(vec![upstream.into()], Framing::Bytes)
    }

    /// Starts one that can also drop single messages of a NATS server. It cannot pass TLS.
    pub fn to_nats(upstream: &str) -> Proxy {
        Proxy::start(vec![upstream.into()], Framing::Nats)
    }

    /// Starts one that closes every connection until it is given upstreams.
    pub fn balancer() -> Proxy {
        Proxy::start(Vec::new(), Framing::Bytes)
    }

    fn start(upstreams: Vec<String>, framing: Framing) -> Proxy {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let shared = Arc::new(Shared {
            framing,
            upstreams: Mutex::new(upstreams),
            link: watch::Sender::default(),
            trap: Mutex::new(None),
            loss: Mutex::new(Loss { share: 0.0, random: Pcg64::seed_from_u64(0), dropped: 0 }),
        });
        let task = RUNTIME.spawn(accept(listener, shared.clone()));
        Proxy { address, shared, task }
    }

    /// Sends new connections to these, in turn.
    pub fn point_at(&self, upstreams: Vec<String>) {
        *self.shared.upstreams.lock().unwrap() = upstreams;
    }

    /// Breaks every connection, and each new one, until [`Proxy::restore`].
    pub fn cut(&self) {
        self.shared.link.send_modify(|link| {
            link.cut = true;
            link.generation += 1;
        });
    }

    /// Keeps connections open but passes nothing, not even a close, until [`Proxy::restore`].
    pub fn freeze(&self) {
        self.shared.link.send_modify(|link| link.frozen = true);
    }

    /// Drops this share, from 0 to 1, of the messages that NATS delivers, until [`Proxy::restore`].
    pub fn drop_messages(&self, share: f64) {
        assert!(self.shared.framing == Framing::Nats, "only Proxy::to_nats tells messages apart");
        self.shared.loss.lock().unwrap().share = share;
    }

    /// How many messages it has dropped.
    pub fn dropped(&self) -> u64 {
        self.shared.loss.lock().unwrap().dropped
    }

    /// Ends every fault, and any wait for an answer to lose. What a freeze held back is delivered.
    pub fn restore(&self) {
        *self.shared.trap.lock().unwrap() = None;
        self.shared.loss.lock().unwrap().share = 0.0;
        self.shared.link.send_modify(|link| {
            link.cut = false;
            link.frozen = false;
        });
    }

    /// Breaks one connection, in place of the next answer that holds `text`.
    pub fn lose_answer_with(&self, text: impl AsRef<[u8]>) {
        *self.shared.trap.lock().unwrap() = Some(Trap::Answer(text.as_ref().into()));
    }

    /// Delivers the next request that holds `text`, and breaks its connection in place of the answer.
    pub fn lose_answer_to(&self, text: impl AsRef<[u8]>) {
        *self.shared.trap.lock().unwrap() = Some(Trap::Request(text.as_ref().into()));
    }

    /// Whether the text that it was last told to look for has come by.
    pub fn has_lost_answer(&self) -> bool {
        self.shared.trap.lock().unwrap().is_none()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn accept(listener: std::net::TcpListener, shared: Arc<Shared>) {
    let listener = TcpListener::from_std(listener).unwrap();
    let mut connections = JoinSet::new();
    for turn in 0.. {
        let Ok((client, _)) = listener.accept().await else { continue };
        while connections.try_join_next().is_some() {}
        let shared = shared.clone();
        connections.spawn(async move { shared.relay(client, turn).await });
    }
}

impl Shared {
    async fn relay(&self, client: TcpStream, turn: usize) -> io::Result<()> {
        let mut changes = self.link.subscribe();
        let at_start = *changes.borrow();
        if at_start.cut {
            return Ok(());
        }
        let upstream = self.dial(turn).await?;
        client.set_nodelay(true)?;
        upstream.set_nodelay(true)?;
        let (from_client, to_client) = client.into_split();
        let (from_upstream, to_upstream) = upstream.into_split();
        let doomed = watch::Sender::new(false);
        let requests = async {
            // The upstream's last words are still to be passed on, however the client's half ends.
            let _ = self.pass_requests(from_client, to_upstream, &doomed).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            _ = changes.wait_for(|link| link.generation != at_start.generation) => Ok(()),
            result = self.pass_answers(from_upstream, to_client, &doomed) => result,
            result = requests => result,
        }
    }

    async fn dial(&self, turn: usize) -> io::Result<TcpStream> {
        let upstreams = self.upstreams.lock().unwrap().clone();
        for offset in 0..upstreams.len() {
            if let Ok(stream) = TcpStream::connect(&upstreams[(turn + offset) % upstreams.len()]).await {
                return Ok(stream);
            }
        }
        Err(io::ErrorKind::ConnectionRefused.into())
    }

    async fn pass_requests(
        &self,
        from: OwnedReadHalf,
        mut to: OwnedWriteHalf,
        doomed: &watch::Sender<bool>,
    ) -> io::Result<()> {
        let mut from = BufReader::new(from);
        while let Some(piece) = self.next_piece(&mut from, Framing::Bytes).await {
            if self.springs(|trap| matches!(trap, Trap::Request(text) if holds(&piece, text))) {
                doomed.send_replace(true);
            }
            to.write_all(&piece).await?;
        }
        Ok(())
    }

    async fn pass_answers(
        &self,
        from: OwnedReadHalf,
        mut to: OwnedWriteHalf,
        doomed: &watch::Sender<bool>,
    ) -> io::Result<()> {
        let mut from = BufReader::new(from);
        while let Some(piece) = self.next_piece(&mut from, self.framing).await {
            if *doomed.borrow() || self.springs(|trap| matches!(trap, Trap::Answer(text) if holds(&piece, text))) {
                break;
            }
            if !self.drops(&piece) {
                to.write_all(&piece).await?;
            }
        }
        Ok(())
    }

    /// `None` at the end of the stream. A freeze holds back the end as it does the bytes.
    async fn next_piece(&self, from: &mut BufReader<OwnedReadHalf>, framing: Framing) -> Option<Vec<u8>> {
        let piece = match framing {
            Framing::Bytes => read_some(from).await,
            Framing::Nats => read_nats_operation(from).await,
        };
        if self.link.borrow().frozen {
            self.link.subscribe().wait_for(|link| !link.frozen).await.ok()?;
        }
        piece.ok().filter(|piece| !piece.is_empty())
    }

    fn springs(&self, fits: impl FnOnce(&mut Trap) -> bool) -> bool {
        self.trap.lock().unwrap().take_if(fits).is_some()
    }

    fn drops(&self, piece: &[u8]) -> bool {
        let loss = &mut *self.loss.lock().unwrap();
        let dropped = loss.share > 0.0 && is_nats_message(piece) && loss.random.random_bool(loss.share);
        loss.dropped += u64::from(dropped);
        dropped
    }
}

async fn read_some(from: &mut BufReader<OwnedReadHalf>) -> io::Result<Vec<u8>> {
    let piece = from.fill_buf().await?.to_vec();
    from.consume(piece.len());
    Ok(piece)
}

/// An operation is one line. That of a message ends with the length of a body, which follows on a line of its own.
async fn read_nats_operation(from: &mut BufReader<OwnedReadHalf>) -> io::Result<Vec<u8>> {
    let mut piece = Vec::new();
    from.read_until(b'\n', &mut piece).await?;
    if is_nats_message(&piece) {
        let line = String::from_utf8_lossy(&piece);
        let length: u64 = line.split_whitespace().last().unwrap_or_default().parse().map_err(io::Error::other)?;
        from.take(length + 2).read_to_end(&mut piece).await?;
    }
    Ok(piece)
}

fn is_nats_message(piece: &[u8]) -> bool {
    piece.starts_with(b"MSG ") || piece.starts_with(b"HMSG ")
}

fn holds(bytes: &[u8], text: &[u8]) -> bool {
    bytes.windows(text.len()).any(|window| window == text)
}
