use std::path::PathBuf;

use angel_protocol::{Code, Refusal};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, LOCATION};

use crate::Address;

/// What can go wrong between a client and a server. No text holds a token or a join code.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Some text is not an address or a link.
    #[error("{0}")]
    Address(String),
    /// The server cannot be reached, or the connection broke. Trying again may help.
    #[error("cannot reach {server}: {why}")]
    #[non_exhaustive]
    Unreachable {
        /// Its address.
        server: String,
        /// The deepest cause.
        why: String,
    },
    /// The server said no.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The answer is not one that this version can read.
    #[error("the server's answer cannot be read: {0}")]
    Unreadable(String),
    /// A token cannot be read or kept.
    #[error("cannot keep a token at {}: {why}; ANGEL_CONFIG_DIR chooses another folder", path.display())]
    #[non_exhaustive]
    Store {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        why: std::io::Error,
    },
    /// A [`Runner`](crate::Runner) stopped, since its brains failed this many times in a row.
    #[error("the bot failed {0} times in a row, so it has stopped before it loses more matches")]
    GaveUp(u32),
    /// Another process holds the [lock](crate::Identity::lock) on this identity.
    #[error("another bot on this machine is playing as the same player, and both would answer every ply")]
    InUse,
}

impl Error {
    /// Only the deepest cause is kept: the outer ones repeat the URL, with its join code.
    pub(crate) fn unreachable(server: &Address, mut cause: &dyn std::error::Error) -> Error {
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let mut why = cause.to_string();
        // This is how rustls takes an answer in plain HTTP.
        if why.contains("InvalidContentType") {
            why = "it does not speak TLS there; begin its address with http://".into();
        }
        Error::Unreachable { server: server.to_string(), why }
    }

    /// An HTTP answer that is not a success: our server's refusal, or the word of something else.
    pub(crate) fn from_answer(server: &Address, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Error {
        if let Ok(refusal) = serde_json::from_slice(body) {
            return Error::Refused(refusal);
        }
        let location = headers.get(LOCATION).and_then(|location| location.to_str().ok());
        let why = match location.and_then(|location| server.redirected_to(location)) {
            Some(target) if status.is_redirection() => format!("it redirects to {target}; use that address"),
            _ => format!("it answers HTTP {status}; is an Angel server running there?"),
        };
        Error::Unreachable { server: server.to_string(), why }
    }

    /// Whether trying again may help.
    pub(crate) fn may_pass(&self) -> bool {
        match self {
            Error::Unreachable { .. } | Error::Unreadable(_) => true,
            Error::Refused(refusal) => {
                matches!(refusal.code, Code::RateLimited | Code::LimitReached | Code::Unavailable)
            }
            Error::Address(_) | Error::Store { .. } | Error::GaveUp(_) | Error::InUse => false,
        }
    }
}
