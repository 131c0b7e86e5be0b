use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Challenge;
use angel_protocol::request::{Move, Request};
use angel_protocol::{Cell, Code, Player, Refusal};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use uuid::Uuid;

use crate::connection::{Connection, Signal};
use crate::session::Session;
use crate::{Address, Error, Game, Identity};

/// The wait before a request that the server was too busy for is sent again.
const RETRY: Duration = Duration::from_secs(1);

/// A connection to a server that outlives the network and the server's restarts.
///
/// Whatever happens to the socket, each request takes effect once, a seek stays open, each of the
/// player's plies brings one [`Event::Turn`], and each match that was seen brings one [`Event::Ended`].
/// A `create` or `seek` that has no `key` is given one, which is what makes it safe to send again.
pub struct Client {
    address: Address,
    session: Session,
    signals: mpsc::Receiver<Signal>,
    socket: Option<mpsc::UnboundedSender<String>>,
    retry_at: Option<Instant>,
    task: JoinHandle<()>,
}

/// Something that happened. A game in it is a snapshot; one that is kept makes the next ply cost a copy.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The connection is up, for the first time or again.
    Connected,
    /// The connection is down, or another attempt failed. The client keeps trying.
    Disconnected(Error),
    /// This match answers a `create`, `seek` or `join`. It comes again, with another match, when a seek is renewed.
    Opened(Uuid),
    /// A match is new to the client, or has changed.
    Changed(Arc<Game>),
    /// The player is to move: answer with [`Client::play`].
    Turn(Arc<Game>),
    /// A match is over, and the client has let go of it.
    Ended(Arc<Game>),
    /// A seat is offered: send `join` to take it or `abort` to decline.
    Challenge(Challenge),
    /// The server refused this request, or, with none, sent something that this version cannot read.
    Refused(Option<Request>, Refusal),
}

impl Client {
    /// Starts to connect, and waits for as long as the server is away. Without an identity it can only watch.
    /// It must be called within a tokio runtime.
    pub fn start(address: Address, identity: Option<Identity>) -> Client {
        let (sender, signals) = mpsc::channel(256);
        let connection = Connection { address: address.clone(), identity, signals: sender };
        let task = tokio::spawn(connection.run());
        Client { address, session: Session::default(), signals, socket: None, retry_at: None, task }
    }

    /// Like [`Client::start`], but fails if the first attempt does.
    pub async fn connect(address: Address, identity: Option<Identity>) -> Result<Client, Error> {
        let mut client = Client::start(address, identity);
        if let Event::Disconnected(error) = client.next().await? {
            return Err(error);
        }
        Ok(client)
    }

    /// The next event. It is safe to cancel. An error is final: a ban, a taken name, a wrong join code.
    pub async fn next(&mut self) -> Result<Event, Error> {
        loop {
            if let Some(event) = self.session.next_event() {
                return Ok(event);
            }
            if self.session.has_deferred() {
                self.retry_at.get_or_insert_with(|| Instant::now() + RETRY);
            }
            tokio::select! {
                signal = self.signals.recv() => match signal {
                    Some(Signal::Up(welcome, socket)) => {
                        self.socket = Some(socket);
                        self.session.connected(welcome);
                    }
                    Some(Signal::Heard(envelope)) => self.session.hear(envelope),
                    Some(Signal::Down(error)) => {
                        self.socket = None;
                        return Ok(Event::Disconnected(error));
                    }
                    Some(Signal::Failed(error)) => return Err(error),
                    None => return Err(Error::Unreachable { server: self.address.to_string(), why: "gave up".into() }),
                },
                () = sleep_until(self.retry_at) => {
                    self.retry_at = None;
                    self.session.retry();
                }
            }
            self.flush();
        }
    }

    /// Sends a request, now or as soon as there is a connection.
    pub fn send(&mut self, request: Request) {
        self.session.ask(request);
        self.flush();
    }

    /// Makes the player's next ply in a match, unless the referee can already tell that it is illegal.
    pub fn play(&mut self, id: Uuid, at: Cell) -> Result<(), Refusal> {
        let game = self.game(id).ok_or_else(|| Code::NotPlaying.because("the match is over"))?;
        let is_our_turn = game.you.is_some() && game.position.turn() == game.you;
        if !is_our_turn || self.session.is_moving(id) {
            return Err(Code::NotYourTurn.because("it is not your turn"));
        }
        game.position.check(at)?;
        self.send(Request::Move(Move::new(id, game.position.ply(), at)));
        Ok(())
    }

    /// The server.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Who it plays as, once it has connected.
    pub fn player(&self) -> Option<&Player> {
        self.session.player()
    }

    /// An unfinished match that it plays or watches.
    pub fn game(&self, id: Uuid) -> Option<&Game> {
        self.session.game(id)
    }

    /// The player's unfinished matches, with those that are asked for and not yet answered.
    pub(crate) fn match_count(&self) -> usize {
        self.session.match_count()
    }

    /// How many of [`Client::match_count`] are seeks that nobody has taken.
    pub(crate) fn seek_count(&self) -> usize {
        self.session.seek_count()
    }

    /// The match of one of its seeks that nobody has taken.
    pub(crate) fn open_seek(&self) -> Option<Uuid> {
        self.session.open_seek()
    }

    /// [`Client::game`], to take to another thread.
    pub(crate) fn snapshot(&self, id: Uuid) -> Option<Arc<Game>> {
        self.session.snapshot(id)
    }

    fn flush(&mut self) {
        let Some(socket) = &self.socket else { return };
        for envelope in self.session.outgoing() {
            // If the connection has just broken, the request stays unanswered and goes out on the next.
            let _ = socket.send(serde_json::to_string(&envelope).expect("a request is JSON"));
        }
    }
}

/// Sleeps for ever if there is no deadline.
pub(crate) async fn sleep_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.task.abort();
    }
}
