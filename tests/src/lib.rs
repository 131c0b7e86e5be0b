//! What the end-to-end tests share: the real binaries, a server on a temporary database, a plain socket and a terminal user.
//!
//! `ANGEL_TEST_SETUP=postgres` or `cluster` runs the same tests on a real PostgreSQL, or on two nodes with NATS.

mod binaries;
mod cluster;
mod nats;
mod postgres;
mod programs;
mod proxy;
pub mod schema;
mod server;
mod socket;
mod table;
mod user;

pub use binaries::{binary, root};
pub use cluster::{Cluster, Node};
pub use nats::Nats;
pub use postgres::Postgres;
pub use programs::{free_port, program};
pub use proxy::Proxy;
pub use server::{Server, Setup};
pub use socket::Socket;
pub use table::Table;
pub use user::{Run, User, eventually};

/// How long a test waits for something that must happen.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

/// The values of a text in JSON Lines.
pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
