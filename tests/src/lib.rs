//! What the end-to-end tests share: the real binaries, a server on a temporary database, a plain socket and a terminal user.
//!
//! `ANGEL_TEST_SETUP=postgres` or `cluster` runs the same tests on a real PostgreSQL, or on two nodes with NATS.

mod binaries;
mod cluster;
pub mod programs;
mod proxy;
pub mod schema;
mod server;
mod sheet;
mod socket;
mod table;
mod user;

pub use angel_test_services::{Nats, PATIENCE, Postgres, eventually, free_port, program};
pub use binaries::{binary, root};
pub use cluster::{Cluster, Node};
pub use proxy::Proxy;
pub use server::{Server, Setup};
pub use sheet::{Row, column, rows};
pub use socket::Socket;
pub use table::Table;
pub use user::{Run, User};

/// The values of a text in JSON Lines.
pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
