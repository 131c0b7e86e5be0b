//! Which server to speak to and as whom, by the rules of the `angel` command, and what is read there over HTTP.

use angel_client::{Address, Error, Http, Identity, Link};
use pyo3::exceptions::PyConnectionError;
use pyo3::prelude::*;

use crate::errors::{bad_record, client_error};
use crate::record::PyRecord;
use crate::waiting::block_on;

/// What the caller gave. An environment variable stands in for each part that is missing.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Remote {
    server: Option<String>,
    join_code: Option<String>,
    name: Option<String>,
    token: Option<String>,
}

/// Compose files and scripts often set a variable to nothing.
fn setting(given: &Option<String>, variable: &str) -> Option<String> {
    let value = given.clone().or_else(|| std::env::var(variable).ok())?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Remote {
    pub(crate) fn address(&self) -> Result<Address, Error> {
        let address: Address = setting(&self.server, "ANGEL_SERVER").as_deref().unwrap_or(Address::DEFAULT).parse()?;
        Ok(address.with_join_code(setting(&self.join_code, "ANGEL_JOIN_CODE")))
    }

    /// The identity that the user named, if any.
    pub(crate) fn identity(&self) -> Option<Identity> {
        match setting(&self.token, "ANGEL_TOKEN") {
            Some(token) => Some(Identity::from_token(&token)),
            None => setting(&self.name, "ANGEL_NAME").as_deref().map(Identity::named),
        }
    }

    /// HTTP as the named player, who also sees their own private matches, or else as nobody.
    fn http(&self, address: Address) -> Result<Http, Error> {
        let token = match self.identity() {
            Some(identity) => identity.token(&address)?,
            None => None,
        };
        Ok(Http::new(address)?.with_token(token))
    }

    /// HTTP to the server that a link names. Anyone can send a link, so secrets go only to the chosen server.
    fn follow(&self, link: &Link) -> Result<Http, Error> {
        let chosen = self.address()?;
        match link.server.clone() {
            None => self.http(chosen),
            Some(linked) if linked.is_same_server(&chosen) => {
                self.http(linked.with_join_code(chosen.join_code().map(String::from)))
            }
            Some(elsewhere) => Http::new(elsewhere),
        }
    }
}

/// The JSON Lines of every match that fits the filters.
#[pyfunction]
pub(crate) fn export(py: Python<'_>, remote: Remote, filters: Vec<(String, String)>) -> PyResult<Vec<u8>> {
    let downloaded = block_on(py, async move {
        let query: Vec<_> = filters.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
        let mut download = remote.http(remote.address()?)?.download(&["export"], &query).await?;
        let mut body = Vec::new();
        while let Some(chunk) = download.chunk().await? {
            body.extend(chunk);
        }
        Ok(body)
    })?;
    let body = downloaded.map_err(|error| client_error(py, error))?;
    // A proxy that speaks HTTP/1.0 passes a broken body on as if it were whole.
    if body.last().is_some_and(|&byte| byte != b'\n') {
        return Err(PyConnectionError::new_err("the export was cut short"));
    }
    Ok(body)
}

#[pyfunction]
pub(crate) fn fetch_record(py: Python<'_>, remote: Remote, link: String) -> PyResult<PyRecord> {
    let fetched = block_on(py, async move {
        let link: Link = link.parse()?;
        remote.follow(&link)?.get(&["matches", &link.id.to_string()], &[]).await
    })?;
    PyRecord::checked(fetched.map_err(|error| client_error(py, error))?).map_err(bad_record)
}
