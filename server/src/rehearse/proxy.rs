//! The wire between the bot and the server. It moves bytes and frames; `interceptor` decides what becomes of a message.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message as Frame;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::interceptor::{Fault, Interceptor};

const MAX_HEAD_BYTES: u64 = 64 << 10;

type Stream = BufReader<TcpStream>;
type Socket = WebSocketStream<Stream>;

pub(super) struct Proxy {
    pub(super) address: SocketAddr,
    pub(super) interceptor: watch::Sender<Interceptor>,
    task: JoinHandle<()>,
}

impl Proxy {
    pub(super) fn start(server: SocketAddr) -> io::Result<Proxy> {
        let port = reserve((Ipv4Addr::LOCALHOST, 0).into())?;
        let address = port.local_addr()?;
        let interceptor = watch::Sender::default();
        let task = serve(port, server, interceptor.clone())?;
        Ok(Proxy { address, interceptor, task })
    }

    /// Refuses connections, as a server that is down does. The port is kept for `resume`.
    pub(super) async fn suspend(&mut self) -> io::Result<TcpSocket> {
        self.task.abort();
        let _ = (&mut self.task).await;
        reserve(self.address)
    }

    pub(super) fn resume(&mut self, port: TcpSocket, server: SocketAddr) -> io::Result<()> {
        self.task = serve(port, server, self.interceptor.clone())?;
        Ok(())
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn reserve(address: SocketAddr) -> io::Result<TcpSocket> {
    let port = TcpSocket::new_v4()?;
    port.set_reuseaddr(cfg!(unix))?;
    port.bind(address)?;
    Ok(port)
}

fn serve(port: TcpSocket, server: SocketAddr, interceptor: watch::Sender<Interceptor>) -> io::Result<JoinHandle<()>> {
    let listener = port.listen(128)?;
    Ok(tokio::spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((bot, _)) = listener.accept().await {
            while connections.try_join_next().is_some() {}
            connections.spawn(connect(bot, server, interceptor.clone()));
        }
    }))
}

/// The server itself answers the request, so that a bot can use HTTP too, and a wrong handshake gets its real refusal.
async fn connect(bot: TcpStream, server: SocketAddr, interceptor: watch::Sender<Interceptor>) -> Result<()> {
    let server = TcpStream::connect(server).await?;
    bot.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let mut bot = BufReader::new(bot);
    let mut server = BufReader::new(server);
    let request = head(&mut bot).await?;
    if !request.to_ascii_lowercase().contains("\nupgrade:") {
        // If it were kept alive, a later upgrade on it would slip past us.
        server.write_all(format!("{request}connection: close\r\n\r\n").as_bytes()).await?;
    } else {
        server.write_all(format!("{request}\r\n").as_bytes()).await?;
        let answer = head(&mut server).await?;
        bot.write_all(format!("{answer}\r\n").as_bytes()).await?;
        if answer.starts_with("HTTP/1.1 101") {
            let bot = Socket::from_raw_socket(bot, Role::Server, Some(small_buffer())).await;
            let server = Socket::from_raw_socket(server, Role::Client, Some(small_buffer())).await;
            return relay(bot, server, interceptor).await;
        }
        let [request, answer] = [&request, &answer].map(|head| head.lines().next().unwrap_or_default());
        interceptor.send_modify(|interceptor| interceptor.refusal = Some(format!("{answer}, for {request}")));
    }
    copy_bidirectional(&mut bot, &mut server).await?;
    Ok(())
}

/// The read buffer is cleared for every read, and by default has 128 KiB.
pub(super) fn small_buffer() -> WebSocketConfig {
    WebSocketConfig::default().read_buffer_size(1024)
}

/// The head of an HTTP message, without the blank line that ends it.
async fn head(stream: &mut Stream) -> io::Result<String> {
    let mut lines = stream.take(MAX_HEAD_BYTES).lines();
    let mut head = String::new();
    while let Some(line) = lines.next_line().await?
        && !line.is_empty()
    {
        head += &format!("{line}\r\n");
    }
    Ok(head)
}

/// Returning drops both connections without a close frame, as a broken network does.
async fn relay(mut bot: Socket, mut server: Socket, interceptor: watch::Sender<Interceptor>) -> Result<()> {
    let mut changes = interceptor.subscribe();
    let cuts = interceptor.borrow().cuts;
    let mut claimed_token = None;
    loop {
        // The lock that `wait_for` returns must not be held while the other branches wait.
        let was_cut = async { changes.wait_for(|interceptor| interceptor.cuts != cuts).await.is_ok() };
        let (from_bot, frame) = tokio::select! {
            biased;
            _ = was_cut => return Ok(()),
            frame = server.next() => (false, frame),
            frame = bot.next() => (true, frame),
        };
        let Some(frame) = frame.transpose()? else { return Ok(()) };
        if from_bot {
            changes.wait_for(|interceptor| interceptor.fault != Some(Fault::Delay)).await?;
        }
        let mut frames = Vec::new();
        if let Frame::Text(text) = &frame {
            interceptor.send_modify(|interceptor| {
                if from_bot {
                    frames.push(Frame::text(interceptor.upstream(text, &mut claimed_token)));
                } else {
                    frames.extend(interceptor.downstream(text, claimed_token.as_deref()).into_iter().map(Frame::text));
                }
            });
        } else if !frame.is_pong() {
            // Each hop answers its own pings.
            frames.push(frame);
        }
        let receiver = if from_bot { &mut server } else { &mut bot };
        for frame in frames {
            if interceptor.borrow().cuts != cuts {
                return Ok(());
            }
            receiver.send(frame).await?;
        }
    }
}
