//! The real server under faults and at its limits. Every fault strikes the server's process alone.
//!
//! A test writes what it was told into a [`ledger::Ledger`], and ends by holding that against the store.

mod caps;
mod closing;
#[cfg(unix)]
mod cluster;
mod crowd;
mod damage;
mod kills;
mod ledger;
mod listeners;
mod outages;
#[cfg(target_os = "linux")]
mod power_loss;
mod privacy;
mod rates;
mod repeats;
mod shares;
mod sizes;
mod steps;
mod time;
mod walk;
#[cfg(target_os = "linux")]
mod wall_clock;
