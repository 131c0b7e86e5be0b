//! Flags whose values may hold a password, which no message shows.

use std::ffi::OsStr;
use std::fmt;
use std::str::FromStr;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Arg, Command};

/// Parses a value with a function. Unlike clap's own parsers, it does not quote a value that it refuses.
#[derive(Clone)]
pub(super) struct Secret<T>(pub(super) fn(&str) -> Result<T, String>);

/// The address of a NATS server. It is displayed without its user, password or token.
#[derive(Clone)]
pub(crate) struct NatsUrl(String);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Secret<T> {
    type Value = T;

    fn parse_ref(&self, _: &Command, flag: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        let text = value.to_str().ok_or_else(|| "it is not UTF-8".to_string());
        text.and_then(self.0).map_err(|why| {
            let name = flag.and_then(Arg::get_long).unwrap_or_default();
            clap::Error::raw(ErrorKind::ValueValidation, format!("--{name}: {why}\n"))
        })
    }
}

impl NatsUrl {
    /// The whole URL, for connecting.
    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    fn scheme_and_host(&self) -> Option<(&str, &str)> {
        let (scheme, rest) = self.0.split_once("://")?;
        Some((scheme, rest.rsplit('@').next()?.trim_end_matches('/')))
    }
}

impl FromStr for NatsUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<NatsUrl, String> {
        let url = NatsUrl(text.trim().into());
        // A character that should have been escaped would make part of the password pass for the host.
        let is_plain = text.trim().trim_end_matches('/').matches(['/', '?', '#']).count() == 2;
        match url.scheme_and_host() {
            Some(("nats" | "tls", host)) if is_plain && host.parse::<axum::http::uri::Authority>().is_ok() => Ok(url),
            _ => Err("give URLs such as nats://user:password@host:4222 or tls://host:4222, \
                with any / ? # or comma in the password written as %2F %3F %23 or %2C"
                .into()),
        }
    }
}

impl fmt::Display for NatsUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, host) = self.scheme_and_host().unwrap_or_default();
        write!(f, "{scheme}://{host}")
    }
}

impl fmt::Debug for NatsUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
