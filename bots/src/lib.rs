//! Players for Conway's Angel Problem: the strategies from the proofs, and a few that are just good company.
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

pub mod analysis;
mod berlekamp;
mod board;
mod bot;
mod catalog;
mod general;
mod halving;
mod horseshoes;
mod meter;
mod random;
mod space;
#[cfg(test)]
mod testing;
mod walkers;
mod wall;

pub use bot::{Bot, Declined, Strategy};
pub use meter::Meter;
pub use random::random_opening;
