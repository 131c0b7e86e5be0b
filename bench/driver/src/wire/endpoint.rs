//! Where a server listens. The host is always 127.0.0.1.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response};
use serde_json::Value;
use tokio::net::{TcpSocket, TcpStream};

use super::{Protocol, refusal};

#[derive(Clone)]
pub struct Endpoint {
    pub protocol: Protocol,
    /// Several are a cluster's nodes, which get new connections in turn.
    addresses: Vec<SocketAddr>,
    turn: Arc<AtomicUsize>,
    /// The loopback address that connections come from, if not the usual one.
    source: Option<IpAddr>,
    http: Client,
}

impl Endpoint {
    pub fn new(protocol: Protocol, port: u16) -> Result<Endpoint> {
        let addresses = vec![(Ipv4Addr::LOCALHOST, port).into()];
        Ok(Endpoint { protocol, addresses, turn: Arc::default(), source: None, http: http(None)? })
    }

    /// The nodes of a cluster as one server.
    pub fn balanced(nodes: &[&Endpoint]) -> Endpoint {
        let addresses = nodes.iter().flat_map(|node| node.addresses.clone()).collect();
        Endpoint { addresses, ..nodes[0].clone() }
    }

    /// The same nodes with a turn of their own, so that two connections in a row never go to the same one.
    pub fn for_one_table(&self) -> Endpoint {
        Endpoint { turn: Arc::new(self.turn.fetch_add(1, Ordering::Relaxed).into()), ..self.clone() }
    }

    pub fn next_address(&self) -> SocketAddr {
        self.addresses[self.turn.fetch_add(1, Ordering::Relaxed) % self.addresses.len()]
    }

    /// The same server, to which connections seem to come from another machine.
    pub fn as_another_client(&self) -> Result<Endpoint> {
        let source = Some(Ipv4Addr::new(127, 0, 0, 2).into());
        Ok(Endpoint { source, http: http(source)?, ..self.clone() })
    }

    pub async fn connect(&self) -> Result<TcpStream> {
        let socket = TcpSocket::new_v4()?;
        if let Some(source) = self.source {
            socket.bind((source, 0).into())?;
        }
        let stream = socket.connect(self.next_address()).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    pub async fn get(&self, path: &str) -> Result<Response> {
        accepted(self.request(Method::GET, path).send().await?).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        let response = self.request(Method::POST, path).json(&body).send().await?;
        Ok(accepted(response).await?.json().await?)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://{}{path}", self.next_address()))
    }
}

fn http(source: Option<IpAddr>) -> Result<Client> {
    let builder = Client::builder().no_proxy().redirect(Policy::none()).local_address(source);
    // Node closes an idle connection after 5 s, and a request must not race with that.
    Ok(builder.pool_idle_timeout(Duration::from_secs(2)).build()?)
}

async fn accepted(response: Response) -> Result<Response> {
    if response.status().is_success() { Ok(response) } else { Err(refusal(&response.bytes().await?)) }
}
