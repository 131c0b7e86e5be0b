//! A client for Angel, a game server for Conway's Angel Problem.
//!
//! A bot is a function from a position to a cell, and a [`Runner`] does the rest:
//!
//! ```no_run
//! use angel_client::protocol::{Cell, Position, Side};
//! use angel_client::{Client, Identity, Runner};
//!
//! fn choose(position: &Position) -> Cell {
//!     position.angel_moves().max_by_key(|cell| cell.y).expect("she has a move, or the match would be over")
//! }
//!
//! # async fn run() -> Result<(), angel_client::Error> {
//! let client = Client::start("localhost:8080".parse()?, Some(Identity::strategy("northward")));
//! let mut runner = Runner::default();
//! runner.side = Side::Angel.into();
//! runner.run(client, || choose, |report| println!("{report}")).await
//! # }
//! ```
//!
//! Beneath it, a [`Client`] is one WebSocket that heals itself, and [`Http`] reads history.

#![deny(clippy::wildcard_enum_match_arm)]

mod address;
mod client;
mod connection;
mod error;
mod game;
mod http;
mod identity;
mod report;
mod runner;
mod session;

pub use address::{Address, Link};
pub use angel_protocol as protocol;
pub use client::{Client, Event};
pub use error::Error;
pub use game::Game;
pub use http::{Download, Http, Method};
pub use identity::Identity;
pub use report::Report;
pub use runner::{Brain, Runner};
