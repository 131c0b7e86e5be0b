//! Addresses and links, however people paste them.

use std::fmt;
use std::str::FromStr;

use url::{Host, Url};
use uuid::Uuid;

use crate::Error;

/// Where a server is. It displays as its home page, without the join code.
///
/// ```
/// use angel_client::Address;
///
/// let address: Address = "wss://example.org/games/api/v1/ws".parse()?;
/// assert_eq!(address.to_string(), "https://example.org/games/");
/// # Ok::<(), angel_client::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    /// `http` or `https`, ending with a slash.
    base: Url,
    join_code: Option<String>,
}

/// A match or a contest, given by its id or by the address of its page.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Its id.
    pub id: Uuid,
    /// The server, if the text named one.
    pub server: Option<Address>,
    /// The ply that a match's link points to.
    pub ply: Option<u32>,
}

impl Address {
    /// The address of a server that was started with no flags.
    pub const DEFAULT: &str = "127.0.0.1:8080";

    /// `ANGEL_SERVER`, or the default, with the join code in `ANGEL_JOIN_CODE`.
    pub fn from_env() -> Result<Address, Error> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let address: Address = variable("ANGEL_SERVER").as_deref().unwrap_or(Address::DEFAULT).parse()?;
        Ok(address.with_join_code(variable("ANGEL_JOIN_CODE")))
    }

    /// Adds the code of a closed server, unless the address brought its own.
    pub fn with_join_code(self, code: Option<String>) -> Address {
        Address { join_code: self.join_code.or(code), ..self }
    }

    /// The code of a closed server, if there is one.
    pub fn join_code(&self) -> Option<&str> {
        self.join_code.as_deref()
    }

    /// The link to a page such as `m/ID`, with the join code that its reader will need.
    pub fn page(&self, path: &str) -> String {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path()));
        self.with_code(url).into()
    }

    /// The same server under the address that its host has named for links, if any.
    pub fn published_as(&self, public_url: Option<&str>) -> Address {
        let mut published = self.clone();
        if let Some(Ok(base)) = public_url.map(Url::parse) {
            published.base = base;
        }
        published
    }

    /// Whether two addresses name one server, which may be told the same secrets. Join codes are not compared.
    pub fn is_same_server(&self, other: &Address) -> bool {
        self.key() == other.key()
    }

    /// The server that a redirect of one of this one's routes leads to.
    pub(crate) fn redirected_to(&self, location: &str) -> Option<Address> {
        let target = self.base.join(location).ok()?;
        let home = target.as_str().split("/api/v1/").next()?;
        home.parse().ok()
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.base.scheme() == "https"
    }

    /// The URL of a route under `api/v1`. Each segment is escaped, so a name stays one segment.
    pub(crate) fn api(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .expect("an http URL has a path")
            // The base ends with a slash.
            .pop_if_empty()
            .extend(["api", "v1"])
            .extend(path);
        self.with_code(url)
    }

    fn with_code(&self, mut url: Url) -> Url {
        if let Some(code) = &self.join_code {
            url.query_pairs_mut().append_pair("join", code);
        }
        url
    }

    pub(crate) fn socket(&self) -> String {
        self.api(&["ws"]).as_str().replacen("http", "ws", 1)
    }

    /// Tells servers apart. The scheme is part of it, so that a token given over TLS is never sent in the clear.
    pub(crate) fn key(&self) -> String {
        let host = match self.base.host_str().unwrap_or_default() {
            "localhost" => "127.0.0.1",
            host => host,
        };
        let port = self.base.port_or_known_default().unwrap_or_default();
        let path = self.base.path().trim_end_matches('/');
        format!("{}-{host}-{port}{path}", self.base.scheme())
    }
}

/// Splits a pasted URL into the server and the id of the match or contest that it shows.
fn split(text: &str) -> Result<(Address, Option<Uuid>), Error> {
    let text = unwrapped(text);
    let mut url = http_url(text).map_err(|why| {
        // The query may hold a join code.
        let shown = text.split(['?', '#']).next().unwrap_or_default();
        Error::Address(format!("{shown:?} is not a server's address: {why}"))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::Address("a server's address cannot hold a user name or a password".into()));
    }
    let join_code = url.query_pairs().find(|(name, _)| name == "join").map(|(_, code)| code.into_owned());
    let segments: Vec<_> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
    let (base, id) = match &segments[..] {
        [base @ .., "api", "v1", "matches", id] | [base @ .., "m" | "c", id] if id.parse::<Uuid>().is_ok() => {
            (base, id.parse().ok())
        }
        [base @ .., "api", "v1", "ws"] | [base @ .., "api", "v1"] | base => (base, None),
    };
    let path: String = base.iter().map(|segment| format!("{segment}/")).collect();
    url.set_path(&path);
    url.set_query(None);
    url.set_fragment(None);
    Ok((Address { base: url, join_code }, id))
}

/// The text as an `http` or `https` URL. It may leave out the scheme, and `:9000` is a port of this machine.
fn http_url(text: &str) -> Result<Url, String> {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let missing_host = if rest.starts_with(':') { "127.0.0.1" } else { "" };
    let with_scheme =
        |scheme| Url::parse(&format!("{scheme}://{missing_host}{rest}")).map_err(|error| error.to_string());
    match scheme.to_ascii_lowercase().as_str() {
        "http" | "ws" => with_scheme("http"),
        "https" | "wss" => with_scheme("https"),
        "" => {
            let plain = with_scheme("http")?;
            let secure = with_scheme("https")?;
            let is_public =
                matches!(plain.host(), Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".local"));
            // A public name with no port is behind TLS; anything else is a server on its own.
            let is_behind_tls = plain.port() == Some(443) || (is_public && secure.port().is_none());
            Ok(if is_behind_tls { secure } else { plain })
        }
        _ => Err("it must begin with http://, https://, ws:// or wss://".into()),
    }
}

/// Drops what chat programs and sentences put around a link.
fn unwrapped(text: &str) -> &str {
    text.trim().trim_start_matches(['(', '<', '"', '\'']).trim_end_matches([')', '>', '"', '\'', '.', ','])
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Address, Error> {
        split(text).map(|(address, _)| address)
    }
}

impl FromStr for Link {
    type Err = Error;

    fn from_str(text: &str) -> Result<Link, Error> {
        let text = unwrapped(text);
        if let Ok(id) = text.parse() {
            return Ok(Link { id, server: None, ply: None });
        }
        let Ok((server, Some(id))) = split(text) else {
            return Err(Error::Address("this is neither a whole id (32 hex digits and 4 dashes) nor a link".into()));
        };
        let ply = text.split(['?', '&', '#']).find_map(|part| part.strip_prefix("ply=")?.parse().ok());
        Ok(Link { id, server: Some(server), ply })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.base.fmt(f)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "67e55044-10b1-426f-9247-bb680e5fe0c8";

    #[test]
    fn an_address_is_taken_as_pasted() {
        for (pasted, socket) in [
            ("localhost:8080", "ws://localhost:8080/api/v1/ws"),
            (" HTTP://Box:81/ \n", "ws://box:81/api/v1/ws"),
            (":9000", "ws://127.0.0.1:9000/api/v1/ws"),
            ("[::1]:9000", "ws://[::1]:9000/api/v1/ws"),
            ("10.0.0.7", "ws://10.0.0.7/api/v1/ws"),
            ("example.org", "wss://example.org/api/v1/ws"),
            ("example.org:80", "ws://example.org/api/v1/ws"),
            ("box:443", "wss://box/api/v1/ws"),
            ("ws://box:1/api/v1/ws", "ws://box:1/api/v1/ws"),
            ("<https://example.org/a/b//>", "wss://example.org/a/b/api/v1/ws"),
            (&format!("https://example.org/a/m/{ID}?join=x%20y#3"), "wss://example.org/a/api/v1/ws?join=x+y"),
        ] {
            assert_eq!(pasted.parse::<Address>().unwrap().socket(), socket, "{pasted}");
        }
        for bad in ["", "ftp://box", "box:port", "box:99999?join=secret", "http://me:secret@box"] {
            assert!(!bad.parse::<Address>().unwrap_err().to_string().contains("secret"));
        }
    }

    #[test]
    fn a_match_is_its_id_or_its_link() {
        let id = ID.parse().unwrap();
        assert_eq!(ID.to_uppercase().parse::<Link>().unwrap(), Link { id, server: None, ply: None });
        let link = format!("http://box:1/angel/m/{ID}/.").parse::<Link>().unwrap();
        assert_eq!(link, Link { id, server: "box:1/angel".parse().ok(), ply: None });
        let link = format!("(http://box:1/m/{ID}?join=owls&ply=12)").parse::<Link>().unwrap();
        assert_eq!(link.ply, Some(12));
        let home = link.server.unwrap().published_as(Some("https://example.org/angel/"));
        assert_eq!(home.page("c/1"), "https://example.org/angel/c/1?join=owls");
        assert!(ID[..30].parse::<Link>().is_err() && "http://box:1/".parse::<Link>().is_err());
    }

    #[test]
    fn a_name_stays_one_segment() {
        let url = "box:1".parse::<Address>().unwrap().api(&["players", "a/b?c"]);
        assert_eq!(url.as_str(), "http://box:1/api/v1/players/a%2Fb%3Fc");
    }
}
