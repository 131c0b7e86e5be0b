//! Three protocols behind one `Table`: two connections that play one scripted match at a time.

pub mod angel;
mod boardgame;
mod colyseus;
mod endpoint;
mod socket;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
pub use endpoint::Endpoint;
use futures_util::{StreamExt, TryStreamExt, stream};
pub use socket::Socket;

/// The seats, in the order of play: the side of a ply is `ply % 2`.
const DEVIL: usize = 0;
const ANGEL: usize = 1;

/// How many connect at once, which keeps within every server's listen backlog.
pub const AT_ONCE: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Angel,
    Boardgame,
    Colyseus,
}

/// A match in which the devil blocks a cell east of the angel, and she flies north as far as she can.
#[derive(Clone, Copy)]
pub struct Script {
    pub rounds: u32,
    /// The peers know only 2.
    pub power: u32,
    /// How far east of her he blocks.
    pub aside: u32,
}

impl Script {
    pub fn classic(rounds: u32) -> Script {
        Script { rounds, power: 2, aside: 1 }
    }

    pub fn cell(self, ply: u32) -> [u32; 2] {
        [(1 - ply % 2) * self.aside, ply.div_ceil(2) * self.power]
    }
}

pub struct Table {
    pub id: String,
    /// The number of the next ply.
    pub ply: u32,
    script: Script,
    endpoint: Endpoint,
    seats: Vec<Seat>,
}

struct Seat {
    socket: Socket,
    /// A token or credentials.
    secret: String,
}

impl Table {
    pub async fn open(endpoint: &Endpoint, script: Script) -> Result<Table> {
        let endpoint = endpoint.for_one_table();
        let mut table = Table { id: String::new(), ply: 0, script, endpoint, seats: Vec::new() };
        table.start(script).await?;
        Ok(table)
    }

    /// Starts the next match, on the same connections where the protocol allows that.
    pub async fn start(&mut self, script: Script) -> Result<()> {
        (self.script, self.ply) = (script, 0);
        match self.endpoint.protocol {
            Protocol::Angel => angel::start(self).await,
            Protocol::Boardgame => boardgame::start(self).await,
            Protocol::Colyseus => colyseus::start(self).await,
        }
    }

    pub fn is_over(&self) -> bool {
        self.ply == self.script.rounds * 2
    }

    /// Makes the next ply and waits until both have heard of it. Returns how long it took to reach the opponent.
    pub async fn play(&mut self) -> Result<Duration> {
        let (ply, side, at) = (self.ply, self.ply as usize % 2, self.script.cell(self.ply));
        let request = match self.endpoint.protocol {
            Protocol::Angel => angel::request(&self.id, ply, at),
            Protocol::Boardgame => boardgame::request(&self.id, ply, at, &self.seats[side].secret),
            Protocol::Colyseus => colyseus::request(ply, at),
        };
        let [mover, opponent] = self.seats.get_disjoint_mut([side, 1 - side])?;
        let sent = Instant::now();
        mover.socket.send(request).await?;
        let heard = async { opponent.socket.moved(ply).await.map(|()| sent.elapsed()) };
        let (latency, ()) = tokio::try_join!(biased; heard, mover.socket.moved(ply))?;
        self.ply += 1;
        Ok(latency)
    }

    /// Answers heartbeats on both connections until `done` is ready.
    pub async fn wait(&mut self, done: impl Future) -> Result<()> {
        let [devil, angel] = &mut self.seats[..] else { bail!("a seat is empty") };
        tokio::select! {
            _ = done => Ok(()),
            failure = devil.socket.until(|_| Ok(None)) => failure,
            failure = angel.socket.until(|_| Ok(None)) => failure,
        }
    }
}

/// Runs jobs, so many at once, and stops at the first failure. The results come in any order.
pub async fn together<T>(at_once: usize, jobs: impl Iterator<Item: Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(jobs).buffer_unordered(at_once).try_collect().await
}

fn refusal(data: &[u8]) -> anyhow::Error {
    anyhow::anyhow!("refused: {:.300}", String::from_utf8_lossy(data))
}

fn field(object: &serde_json::Value, name: &str) -> Result<String> {
    object[name].as_str().map(String::from).ok_or_else(|| anyhow::anyhow!("there is no {name} in {object}"))
}
