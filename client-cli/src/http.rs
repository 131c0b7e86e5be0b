use std::time::Duration;

use angel_protocol::Cell;
use angel_protocol::api::MovePage;
pub use reqwest::Method;
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::{Address, Error};

const MAX_REDIRECTS: usize = 10;
/// How much of the body of an HTTP error is read.
const MAX_ERROR_BYTES: usize = 1 << 16;

/// A server's HTTP routes. A path is the segments after `api/v1`, such as `["players", name]`.
#[derive(Clone)]
pub struct Http {
    address: Address,
    client: reqwest::Client,
    token: Option<String>,
}

/// A body that is read piece by piece.
pub struct Download {
    address: Address,
    response: Response,
}

impl Http {
    /// Connects to nothing until it is asked something.
    pub fn new(address: Address) -> Result<Http, Error> {
        // rustls panics with no provider. If the program has chosen one, that one stays.
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with only Rust installed")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            // WebSockets pass no proxy, so neither do these.
            .no_proxy()
            .redirect(Policy::custom(follow_within_scheme))
            // It would tell the join code to wherever a redirect leads.
            .referer(false)
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(120));
        if !address.is_secure() {
            // A machine with no certificates can still speak plain HTTP.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| Error::unreachable(&address, &error))?;
        Ok(Http { address, client, token: None })
    }

    /// Sends a player's or the host's token with every request, in a header.
    pub fn with_token(self, token: Option<String>) -> Http {
        Http { token, ..self }
    }

    /// Reads a JSON answer.
    pub async fn get<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, String)]) -> Result<T, Error> {
        self.download(path, query).await?.json().await
    }

    /// Sends a JSON body, and reads a JSON answer.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let request = self.client.request(method, self.address.api(path)).json(body);
        self.send(request).await?.json().await
    }

    /// Posts a file as it is, and reads a JSON answer.
    pub async fn upload<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, String)],
        file: Vec<u8>,
    ) -> Result<T, Error> {
        self.send(self.client.post(self.address.api(path)).query(query).body(file)).await?.json().await
    }

    /// Begins to read an answer of any size.
    pub async fn download(&self, path: &[&str], query: &[(&str, String)]) -> Result<Download, Error> {
        self.send(self.client.get(self.address.api(path)).query(query)).await
    }

    /// The first plies of a match that is too long for its `state` to list them.
    pub(crate) async fn moves(&self, id: Uuid, plies: u32) -> Result<Vec<Cell>, Error> {
        let mut moves = Vec::new();
        while moves.len() < plies as usize {
            let query = [("from", moves.len().to_string()), ("limit", "10000".into())];
            let page: MovePage = self.get(&["matches", &id.to_string(), "moves"], &query).await?;
            if page.moves.is_empty() {
                return Err(Error::Unreadable(format!("match {id} has {} of its {plies} plies", moves.len())));
            }
            moves.extend(page.moves);
        }
        // The match may have gone on; those plies are on their way over the socket.
        moves.truncate(plies as usize);
        Ok(moves)
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Download, Error> {
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let response = request.send().await.map_err(|error| Error::unreachable(&self.address, &error.without_url()))?;
        let status = response.status();
        let mut download = Download { address: self.address.clone(), response };
        if status.is_success() {
            return Ok(download);
        }
        let mut body = Vec::new();
        while let Ok(Some(chunk)) = download.chunk().await
            && body.len() < MAX_ERROR_BYTES
        {
            body.extend(chunk);
        }
        Err(Error::from_answer(&self.address, status, download.response.headers(), &body))
    }
}

/// A redirect to or from TLS is reported instead, so that the user names the right address and tokens stay off
/// the plain one.
fn follow_within_scheme(attempt: Attempt) -> Action {
    let same_scheme = attempt.previous().iter().all(|url| url.scheme() == attempt.url().scheme());
    if same_scheme && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
}

impl Download {
    /// The next piece, or `None` at the true end. A body that is broken off is an error.
    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        match self.response.chunk().await {
            Ok(chunk) => Ok(chunk.map(Vec::from)),
            Err(error) => Err(Error::unreachable(&self.address, &error.without_url())),
        }
    }

    async fn json<T: DeserializeOwned>(mut self) -> Result<T, Error> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend(chunk);
        }
        serde_json::from_slice(&body).map_err(|error| Error::Unreadable(error.to_string()))
    }
}
