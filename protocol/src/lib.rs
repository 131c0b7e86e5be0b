//! The rules, messages and records of Angel, a game server for Conway's Angel Problem.
//!
//! This crate is the one referee. It opens no socket or file and reads no clock: it is told what
//! happened and when. [`Rules`] describe a game, a [`Position`] judges its plies, a [`Match`] adds
//! players, clocks and a log of [`Event`]s, and a [`Record`] is a match written down. What travels
//! over a WebSocket is in [`request`] and [`message`], and what HTTP answers is in [`api`].
//!
//! ```
//! use angel_protocol::{Cell, IllegalMove, Position, Rules, Side};
//!
//! let mut position = Position::new(Rules::default());
//! position.play(Cell::new(0, 1))?;
//! assert_eq!(position.turn(), Some(Side::Angel));
//! assert_eq!(position.check(Cell::new(0, 1)), Err(IllegalMove::Blocked(Cell::new(0, 1))));
//! position.play(Cell::new(0, 2))?; // She flies over the block.
//! # Ok::<(), IllegalMove>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm)]

pub mod api;
mod cell;
mod clock;
mod event;
mod game;
pub mod message;
mod nearness;
mod outcome;
mod phrase;
mod position;
mod preset;
mod reach;
mod reader;
mod record;
mod refusal;
pub mod request;
mod rules;
mod setup;
pub mod sheet;
mod side;
mod sketch;
mod timestamp;
mod trail;

pub use cell::Cell;
pub use clock::{BadClock, Clock};
pub use event::{Action, Event, Intervention, Ply, Timing};
pub use game::{Match, Played};
pub use nearness::Nearness;
pub use outcome::{Abort, Failure, Outcome, Reason, Status};
pub use phrase::Phrase;
pub use position::{IllegalMove, Position};
pub use preset::Preset;
pub use reach::Reach;
pub use reader::{ReadError, RecordReader};
pub use record::{BadRecord, Fixture, Player, Record, Summary};
pub use refusal::{Code, Refusal};
pub use rules::{AngelKind, BadRules, DevilKind, Power, Rules, RulesSpec};
pub use setup::{BadSetup, Setup};
pub use side::{BySide, Side};
pub use sketch::{Layer, Role, Sketch};
pub use timestamp::Timestamp;
