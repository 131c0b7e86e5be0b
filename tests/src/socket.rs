use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::PATIENCE;
use crate::schema::{CLIENT_MESSAGE, SERVER_MESSAGE};

/// A WebSocket that speaks plain JSON, so that tests see the wire and not our own types.
/// What it hears, and what it asks without being refused, must fit the published schema.
pub struct Socket {
    /// Messages that arrived while another was awaited, oldest first.
    pub unread: Vec<Value>,
    /// The `player` of the welcome.
    pub player: Value,
    /// The `token` of the welcome.
    pub token: String,
    /// The connection itself.
    pub stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    last_id: u64,
}

impl Socket {
    /// Connects.
    pub async fn open(url: &str) -> Socket {
        Socket::try_open(url).await.unwrap()
    }

    /// Connects to a server that may be down.
    pub async fn try_open(url: &str) -> Result<Socket, Error> {
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let (stream, _) = tokio_tungstenite::connect_async_with_config(url, Some(config), true).await?;
        Ok(Socket { unread: Vec::new(), player: Value::Null, token: String::new(), stream, last_id: 0 })
    }

    /// Says a hello that must be welcomed.
    pub async fn hello(mut self, fields: Value) -> Socket {
        let welcome = self.ask("hello", fields).await;
        assert_eq!(welcome["type"], "welcome", "{welcome}");
        self.player = welcome["player"].clone();
        self.token = welcome["token"].as_str().unwrap().into();
        self
    }

    /// Sends any text.
    pub async fn send_text(&mut self, text: &str) {
        self.stream.send(Message::text(text)).await.unwrap();
    }

    /// Sends a message.
    pub async fn send(&mut self, kind: &str, mut fields: Value) {
        fields["type"] = kind.into();
        self.send_text(&fields.to_string()).await;
    }

    /// Sends a message and returns its direct answer.
    pub async fn ask(&mut self, kind: &str, mut fields: Value) -> Value {
        self.last_id += 1;
        fields["id"] = self.last_id.into();
        fields["type"] = kind.into();
        self.send_text(&fields.to_string()).await;
        let answer = self.expect(json!({ "re": self.last_id })).await;
        if answer["type"] != "error" {
            CLIENT_MESSAGE.sample(&fields);
        }
        answer
    }

    /// The oldest message that has all these fields. The others stay in `unread`.
    pub async fn expect(&mut self, fields: Value) -> Value {
        let fits = |message: &Value| fields.as_object().unwrap().iter().all(|(name, value)| message[name] == *value);
        if let Some(index) = self.unread.iter().position(fits) {
            return self.unread.remove(index);
        }
        loop {
            match self.next().await {
                Ok(message) if fits(&message) => return message,
                Ok(message) => self.unread.push(message),
                Err(code) => panic!("closed with {code:?} while waiting for {fields}; unread: {:?}", self.unread),
            }
        }
    }

    /// The next message from the wire, or the close code, if any, once it is closed.
    pub async fn next(&mut self) -> Result<Value, Option<u16>> {
        // The server's pings do not put it off.
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let Ok(frame) = tokio::time::timeout_at(deadline, self.stream.next()).await else {
                panic!("the server fell silent; unread: {:?}", self.unread);
            };
            match frame {
                Some(Ok(Message::Text(text))) => {
                    let message = serde_json::from_str(&text).unwrap();
                    SERVER_MESSAGE.sample(&message);
                    return Ok(message);
                }
                Some(Ok(Message::Close(frame))) => return Err(frame.map(|frame| frame.code.into())),
                Some(Ok(_)) => {}
                None | Some(Err(_)) => return Err(None),
            }
        }
    }

    /// Reads until the connection closes, and returns the close code.
    pub async fn closed(&mut self) -> Option<u16> {
        loop {
            match self.next().await {
                Ok(message) => self.unread.push(message),
                Err(code) => return code,
            }
        }
    }
}
