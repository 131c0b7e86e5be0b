//! The older ideas for three dimensions.

mod guardians;
mod kernel;
mod planes;

pub(crate) const BOTS: &[crate::Bot] = &[planes::BOT, guardians::BOT];
