//! The `angel` command, used as a person or a script would.

mod account;
#[cfg(unix)]
mod arena;
mod bots;
mod drawing;
mod files;
mod history;
mod host;
mod network;
mod play;
#[cfg(unix)]
mod programs;
mod puzzles;
mod secrets;
mod solving;
#[cfg(unix)]
mod tournament;

/// Four plies, which the angel survives.
const SHORT: &str = r#"{"rounds":2}"#;
