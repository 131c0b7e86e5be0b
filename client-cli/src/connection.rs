//! The task that keeps a WebSocket open: it dials with backoff, says hello, notices silence and
//! completes long states. It knows nothing of what was asked; `session` does.

use std::convert::Infallible;
use std::time::Duration;

use angel_protocol::message::{Envelope, Message, Refused, Welcome};
use angel_protocol::request::{Hello, Request, RequestId};
use angel_protocol::{Code, Refusal};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message as Frame};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use uuid::Uuid;

use crate::{Address, Error, Http, Identity};

const FIRST_WAIT: Duration = Duration::from_millis(100);
/// Well inside the 30 s for which a restarted server holds a player's clock.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// After this much silence we ping, and after as much again we give the connection up.
const SILENCE: Duration = Duration::from_secs(15);

/// What the task tells the client, in order.
pub(crate) enum Signal {
    /// What is put in the queue goes to this connection or nowhere. It is unbounded, but holds no
    /// more than the session's unanswered requests.
    Up(Option<Welcome>, mpsc::UnboundedSender<String>),
    Heard(Envelope),
    Down(Error),
    /// The last signal: trying again would not help.
    Failed(Error),
}

pub(crate) struct Connection {
    pub(crate) address: Address,
    pub(crate) identity: Option<Identity>,
    /// When it is full, the socket is not read. The server may then close it, and we start afresh.
    pub(crate) signals: mpsc::Sender<Signal>,
}

struct Socket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    address: Address,
}

impl Connection {
    /// Runs until the client aborts it, or something fails for good.
    pub(crate) async fn run(self) {
        let Err(error) = self.keep_open().await;
        self.signal(Signal::Failed(error)).await;
    }

    async fn keep_open(&self) -> Result<Infallible, Error> {
        let http = Http::new(self.address.clone())?;
        let mut wait = FIRST_WAIT;
        loop {
            let began = Instant::now();
            let Err(error) = self.serve_one_connection(&http).await;
            if !error.may_pass() {
                return Err(error);
            }
            self.signal(Signal::Down(error)).await;
            if began.elapsed() > LONGEST_WAIT {
                wait = FIRST_WAIT;
            }
            // Chance keeps a room full of bots from coming back at the same instant.
            tokio::time::sleep(wait.mul_f64(rand::random_range(0.5..1.0))).await;
            wait = LONGEST_WAIT.min(wait * 2);
        }
    }

    /// Connects, and relays messages until the connection is lost.
    async fn serve_one_connection(&self, http: &Http) -> Result<Infallible, Error> {
        let mut socket = Socket::open(&self.address).await?;
        let welcome = match &self.identity {
            Some(identity) => Some(self.sign_in(&mut socket, identity).await?),
            None => None,
        };
        let (sender, mut requests) = mpsc::unbounded_channel();
        self.signal(Signal::Up(welcome, sender)).await;
        let mut deadline = Instant::now() + SILENCE;
        let mut pinged = false;
        loop {
            tokio::select! {
                biased;
                Some(text) = requests.recv() => socket.send(text).await?,
                envelope = socket.next() => {
                    let mut envelope = envelope?;
                    if let Message::State(state) = &mut envelope.message && state.moves.is_none() {
                        state.moves = Some(http.moves(state.id, state.ply).await?);
                    }
                    self.signal(Signal::Heard(envelope)).await;
                    deadline = Instant::now() + SILENCE;
                    pinged = false;
                }
                () = tokio::time::sleep_until(deadline) => {
                    if pinged {
                        return Err(socket.lost("it has fallen silent"));
                    }
                    socket.send(r#"{"type":"ping"}"#.into()).await?;
                    deadline = Instant::now() + SILENCE;
                    pinged = true;
                }
            }
        }
    }

    /// Returns as the kept player, or else makes one: a server may have forgotten a player who never played.
    async fn sign_in(&self, socket: &mut Socket, identity: &Identity) -> Result<Welcome, Error> {
        let mut by_token = Vec::new();
        for token in identity.tokens(&self.address)? {
            let mut hello = Hello::default();
            hello.token = Some(token);
            by_token.push(hello);
        }
        let welcome = match socket.first_welcome(by_token).await {
            Err(Error::Refused(Refusal { code: Code::BadToken, .. })) if identity.can_sign_up() => {
                socket.first_welcome(identity.sign_ups(&self.address)?).await?
            }
            answer => answer?,
        };
        identity.keep(&self.address, &welcome)?;
        Ok(welcome)
    }

    async fn signal(&self, signal: Signal) {
        // A client that is gone has aborted this task.
        let _ = self.signals.send(signal).await;
    }
}

impl Socket {
    async fn open(address: &Address) -> Result<Socket, Error> {
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let dial = tokio_tungstenite::connect_async_with_config(address.socket(), Some(config), true);
        let dialled = timeout(SILENCE, dial).await.map_err(|late| Error::unreachable(address, &late))?;
        match dialled {
            Ok((stream, _)) => Ok(Socket { stream, address: address.clone() }),
            Err(tungstenite::Error::Http(answer)) => {
                let body = answer.body().as_deref().unwrap_or_default();
                Err(Error::from_answer(address, answer.status(), answer.headers(), body))
            }
            Err(error) => Err(Error::unreachable(address, &error)),
        }
    }

    /// Tries each hello in turn, for as long as its token is unknown or its name is taken.
    async fn first_welcome(&mut self, hellos: Vec<Hello>) -> Result<Welcome, Error> {
        let mut answer = Err(Code::BadToken.because("there is no token").into());
        for hello in hellos {
            answer = self.hello(hello).await;
            if !matches!(answer, Err(Error::Refused(Refusal { code: Code::BadToken | Code::NameTaken, .. }))) {
                break;
            }
        }
        answer
    }

    async fn hello(&mut self, hello: Hello) -> Result<Welcome, Error> {
        self.send(serde_json::to_string(&Request::Hello(hello)).expect("a request is JSON")).await?;
        loop {
            let Ok(envelope) = timeout(SILENCE * 2, self.next()).await else {
                return Err(self.lost("it does not answer"));
            };
            let message = envelope?.message;
            if let Message::Welcome(welcome) = message {
                return Ok(welcome);
            }
            if let Message::Error(refused) = message {
                return Err(refused.refusal.into());
            }
        }
    }

    async fn send(&mut self, text: String) -> Result<(), Error> {
        let Ok(sent) = timeout(SILENCE * 2, self.stream.send(Frame::text(text))).await else {
            return Err(self.lost("it does not read"));
        };
        sent.map_err(|error| Error::unreachable(&self.address, &error))
    }

    /// Safe to cancel.
    async fn next(&mut self) -> Result<Envelope, Error> {
        loop {
            match self.stream.next().await {
                Some(Ok(Frame::Text(text))) => return Ok(decode(&text)),
                Some(Ok(Frame::Close(Some(close)))) => {
                    return Err(self.lost(&format!("it closed the connection ({} {})", close.code, close.reason)));
                }
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return Err(self.lost("the connection was lost")),
            }
        }
    }

    fn lost(&self, why: &str) -> Error {
        Error::Unreachable { server: self.address.to_string(), why: why.into() }
    }
}

/// A message that cannot be read, such as one with newer rules, becomes an error about its match alone.
fn decode(text: &str) -> Envelope {
    #[derive(Default, Deserialize)]
    struct Head {
        #[serde(rename = "match")]
        id: Option<Uuid>,
        re: Option<RequestId>,
    }
    serde_json::from_str(text).unwrap_or_else(|error| {
        let Head { id, re } = serde_json::from_str(text).unwrap_or_default();
        let refusal = Code::BadMessage.because(Error::Unreadable(error.to_string()));
        Envelope::new(Message::Error(Refused::new(refusal, id)), re)
    })
}
