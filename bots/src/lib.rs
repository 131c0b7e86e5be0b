//! Players for Conway's Angel Problem: the strategies from the proofs, and a few that are just good company.
//! The [`solver`] tells who wins a position, and the [`analysis`] where a match was lost.
//!
//! ```
//! use angel_bots::Bot;
//! use angel_protocol::{BySide, Position, Rules};
//!
//! let mut position = Position::new(Rules::default());
//! let start = |name| Bot::named(name).unwrap().start(position.rules(), 7).unwrap();
//! let mut players = BySide { angel: start("random-angel"), devil: start("random-devil") };
//! while let Some(side) = position.turn() {
//!     position.play(players[side].choose(&position))?;
//! }
//! # Ok::<(), angel_protocol::IllegalMove>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm)]

pub mod analysis;
mod berlekamp;
mod board;
mod bot;
mod catalog;
mod cone;
mod conway;
pub mod draw;
mod general;
mod halving;
mod horseshoes;
mod levels;
mod master;
mod meter;
mod opening;
#[cfg(feature = "picture")]
pub mod picture;
pub mod puzzles;
mod random;
pub mod solver;
mod space;
#[cfg(test)]
mod testing;
mod walkers;
mod wall;

pub use bot::{Bot, Declined, Strategy};
pub use meter::Meter;
pub use random::{random_opening, random_plies};
