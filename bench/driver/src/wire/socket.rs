//! One WebSocket, of any protocol.

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use super::{Endpoint, Protocol, angel, boardgame, colyseus};

pub struct Socket {
    stream: WebSocketStream<TcpStream>,
    protocol: Protocol,
}

impl Socket {
    pub async fn open(endpoint: &Endpoint, path: &str) -> Result<Socket> {
        let protocol = endpoint.protocol;
        let stream = endpoint.connect().await?;
        let address = stream.peer_addr()?;
        // This buffer is zeroed for every read, so it should be small; but boardgame.io sends whole states.
        let size = if protocol == Protocol::Boardgame { 4096 } else { 1024 };
        let config = WebSocketConfig::default().read_buffer_size(size).write_buffer_size(0);
        let (stream, _) = client_async_with_config(format!("ws://{address}{path}"), stream, Some(config)).await?;
        Ok(Socket { stream, protocol })
    }

    pub async fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        Ok(self.stream.send(message.into()).await?)
    }

    /// Reads until `pick` finds something in a message. Heartbeats are answered on the way.
    pub(super) async fn until<T>(&mut self, pick: impl Fn(&Bytes) -> Result<Option<T>>) -> Result<T> {
        loop {
            match self.stream.next().await.context("the server closed a connection")?? {
                Message::Text(text) if self.protocol == Protocol::Boardgame && text == boardgame::PING => {
                    self.send(boardgame::PONG).await?;
                }
                message @ (Message::Text(_) | Message::Binary(_)) => {
                    if let Some(found) = pick(&message.into_data())? {
                        return Ok(found);
                    }
                }
                Message::Close(frame) => bail!("the server closed a connection: {frame:?}"),
                _ => {}
            }
        }
    }

    pub(super) async fn until_prefix(&mut self, prefix: &[u8]) -> Result<()> {
        self.until(|data| Ok(data.starts_with(prefix).then_some(()))).await
    }

    pub(super) async fn until_closed(mut self) {
        while let Some(Ok(_)) = self.stream.next().await {}
    }

    /// Waits for the next move to be announced, which must be `ply`.
    pub async fn moved(&mut self, ply: u32) -> Result<()> {
        let announced = match self.protocol {
            Protocol::Angel => angel::announced,
            Protocol::Boardgame => boardgame::announced,
            Protocol::Colyseus => colyseus::announced,
        };
        let seen = self.until(|data| announced(data)).await?;
        ensure!(seen == ply, "ply {seen} was announced in place of {ply}");
        Ok(())
    }
}
