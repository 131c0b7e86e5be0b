//! What bot authors are given: the starters, the rehearsal, the guide and the reference.
//!
//! The tests that need Python or Node are ignored here, and run by `.ci/examples`.

#[cfg(unix)]
mod guide;
#[cfg(unix)]
mod process;
mod reference;
#[cfg(unix)]
mod rehearsal;
#[cfg(unix)]
mod starters;
