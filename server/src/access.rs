//! The host's token, and the join code that closes a server.

use angel_protocol::{Code, Refusal};
use parking_lot::RwLock;

use crate::app::App;
use crate::identity::{TokenHash, hash_token};
use crate::outbox::Closing;

pub(crate) struct Access {
    host_token: TokenHash,
    join_code: RwLock<Option<String>>,
}

impl Access {
    pub(crate) fn new(host_token: &str, join_code: Option<String>) -> Access {
        Access { host_token: hash_token(host_token), join_code: RwLock::new(join_code) }
    }

    pub(crate) fn is_host(&self, token: &str) -> bool {
        hash_token(token) == self.host_token
    }

    pub(crate) fn join_code(&self) -> Option<String> {
        self.join_code.read().clone()
    }

    /// Whether someone who gives this join code, or none, may come in.
    pub(crate) fn admit(&self, given: Option<&str>) -> Result<(), Refusal> {
        match (self.join_code.read().as_deref(), given) {
            (None, _) => Ok(()),
            (Some(code), Some(given)) if hash_token(code) == hash_token(given) => Ok(()),
            (Some(_), Some(_)) => Err(Code::BadJoinCode.because("that is not this server's join code")),
            (Some(_), None) => Err(Code::BadJoinCode.because("this server needs its join code; ask the host")),
        }
    }
}

/// Closes the server with a code, or opens it. Those who are connected must come in again by the new code.
pub(crate) async fn set_join_code(app: &App, code: Option<String>) -> Result<(), Refusal> {
    let code = code.map(|code| code.trim().to_string());
    if code.as_ref().is_some_and(|code| !(4..=64).contains(&code.chars().count()) || code.contains(char::is_control)) {
        return Err(Code::BadMessage.because("a join code has 4 to 64 characters"));
    }
    app.store.set_join_code(code.clone()).await?;
    let old = std::mem::replace(&mut *app.access.join_code.write(), code.clone());
    if code.is_some() && code != old {
        app.presence.each_socket(|outbox| outbox.close(Closing::JoinCode));
    }
    Ok(())
}
