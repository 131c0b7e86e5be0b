//! The host's token, and the join code that closes a server.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use angel_protocol::{Code, Refusal};
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;
use uuid::Uuid;

use crate::bus::{Bus, Closing, ConnectionId, Packet};
use crate::identity::{TokenHash, hash_token, lock_key};
use crate::registry::Registry;
use crate::store::{self, Store};

/// How many different wrong codes one address may try within [`GUESS_WINDOW`].
const MAX_GUESSES: usize = 20;
const GUESS_WINDOW: Duration = Duration::from_secs(600);
/// How often a connection that outlived its code is looked at.
const SPARED_INTERVAL: Duration = Duration::from_millis(250);

pub(crate) struct Access {
    store: Store,
    bus: Arc<Bus>,
    registry: Arc<Registry>,
    host_token: TokenHash,
    join_code: RwLock<Option<String>>,
    /// `None` where limits are lifted.
    guesses: Option<Mutex<Guesses>>,
    /// Held from storing a join code until it is in force.
    changing: tokio::sync::Mutex<()>,
    /// The connections that came in by an earlier code, each with the matches that it may play to their end.
    spared: Mutex<HashMap<ConnectionId, Vec<Uuid>>>,
}

/// The code that closes the server, or none.
#[derive(Serialize, Deserialize)]
pub(crate) struct JoinCode(Option<String>);

impl Packet for JoinCode {
    const KIND: &str = "join_code";
}

impl Access {
    pub(crate) async fn new(
        store: Store,
        bus: Arc<Bus>,
        registry: Arc<Registry>,
        limit_guesses: bool,
    ) -> store::Result<Access> {
        Ok(Access {
            host_token: hash_token(store.host_token()),
            join_code: RwLock::new(store.join_code().await?),
            guesses: limit_guesses.then(Mutex::default),
            changing: tokio::sync::Mutex::default(),
            spared: Mutex::default(),
            store,
            bus,
            registry,
        })
    }

    pub(crate) fn is_host(&self, token: &str) -> bool {
        hash_token(token) == self.host_token
    }

    pub(crate) fn join_code(&self) -> Option<String> {
        self.join_code.read().clone()
    }

    /// Whether someone at `address` who gives this join code, or none, may come in.
    pub(crate) fn admit(&self, given: Option<&str>, address: IpAddr) -> Result<(), Refusal> {
        let Some(code) = self.join_code.read().as_deref().map(hash_token) else { return Ok(()) };
        let Some(given) = given.map(hash_token) else {
            return Err(Code::BadJoinCode.because("this server needs its join code; ask the host"));
        };
        if let Some(guesses) = &self.guesses {
            guesses.lock().note(address, given, given == code, Instant::now())?;
        }
        if given != code {
            return Err(Code::BadJoinCode.because("that is not this server's join code"));
        }
        Ok(())
    }

    /// Closes the server with a code, or opens it. Those who are connected must come in again by the new code,
    /// but may first finish the matches that they are playing.
    pub(crate) async fn set_join_code(&self, code: Option<String>) -> Result<(), Refusal> {
        let code = code.map(|code| code.trim().to_string());
        if let Some(code) = &code
            && (!(4..=64).contains(&code.chars().count()) || code.contains(char::is_control))
        {
            return Err(Code::BadMessage.because("a join code has 4 to 64 characters"));
        }
        let _changing = self.changing.lock().await;
        // Nodes take turns too, so that all hear the codes in the order of the store.
        let _permit = self.store.lock(lock_key("join code")).await?;
        self.store.set_join_code(code.clone()).await?;
        let code = JoinCode(code);
        self.bus.peers.broadcast(&code);
        self.enforce(code);
        self.bus.peers.sync().await;
        Ok(())
    }

    /// Takes the join code from the store, unless word of a newer one comes meanwhile.
    pub(crate) async fn reload(&self) -> store::Result<()> {
        let before = self.join_code();
        let stored = self.store.join_code().await?;
        if self.join_code() == before {
            self.enforce(JoinCode(stored));
        }
        Ok(())
    }

    /// Puts a stored code in force on this node.
    pub(crate) fn enforce(&self, JoinCode(code): JoinCode) {
        let old = std::mem::replace(&mut *self.join_code.write(), code.clone());
        if code.is_none() {
            self.registry.end_lockout();
            self.spared.lock().clear();
            return;
        }
        if code == old {
            return;
        }
        // A new code is also how a host lets a class back in that mistyped too often.
        if let Some(guesses) = &self.guesses {
            *guesses.lock() = Guesses::default();
        }
        self.registry.lock_out_all();
        let spared = self.registry.connections_in_play();
        for connection in self.bus.connections() {
            if !spared.contains_key(&connection) {
                self.bus.close(connection, Closing::JoinCode);
            }
        }
        *self.spared.lock() = spared;
    }

    /// Closes each connection that outlived its code, once its matches have ended.
    pub(crate) async fn close_spared(self: Arc<Self>) {
        loop {
            sleep(SPARED_INTERVAL).await;
            let is_done = |_: &_, matches: &mut Vec<Uuid>| !matches.iter().any(|&id| self.registry.is_listed(id));
            for (connection, _) in self.spared.lock().extract_if(is_done) {
                self.bus.close(connection, Closing::JoinCode);
            }
        }
    }
}

/// The wrong codes that each address has lately tried. Trying one again is no new guess, so a client that keeps
/// reconnecting with an old code locks nobody out.
#[derive(Default)]
struct Guesses(HashMap<IpAddr, Vec<(TokenHash, Instant)>>);

impl Guesses {
    /// Past the limit even the right code is refused, or the answer would still tell it from a wrong one.
    fn note(&mut self, address: IpAddr, code: TokenHash, is_right: bool, now: Instant) -> Result<(), Refusal> {
        let is_recent = |&(_, when): &(TokenHash, Instant)| now - when < GUESS_WINDOW;
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, tried| tried.iter().any(is_recent));
        }
        let tried = self.0.entry(address).or_default();
        tried.retain(is_recent);
        if tried.len() >= MAX_GUESSES {
            return Err(Code::RateLimited.because("too many wrong join codes from this address; try again later"));
        }
        if !is_right && tried.iter().all(|&(earlier, _)| earlier != code) {
            tried.push((code, now));
            if tried.len() == MAX_GUESSES {
                tracing::warn!("{address} has tried {MAX_GUESSES} wrong join codes, and must wait");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_wrong_codes_count_and_only_for_a_while() {
        let mut guesses = Guesses::default();
        let (here, elsewhere) = (IpAddr::from([192, 0, 2, 1]), IpAddr::from([192, 0, 2, 2]));
        let start = Instant::now();
        for _ in 0..100 {
            assert!(guesses.note(here, hash_token("old"), false, start).is_ok());
        }
        for guess in 1..MAX_GUESSES {
            assert!(guesses.note(here, hash_token(&guess.to_string()), false, start).is_ok());
        }
        let right = hash_token("right");
        assert!(guesses.note(here, right, true, start).is_err());
        assert!(guesses.note(elsewhere, right, true, start).is_ok());
        assert!(guesses.note(here, right, true, start + GUESS_WINDOW).is_ok());
    }
}
