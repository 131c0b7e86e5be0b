//! The older ideas for three dimensions.

mod guardians;
mod kernel;
mod planes;

use angel_protocol::{AngelKind, Rules};

pub(crate) const BOTS: &[crate::Bot] = &[planes::BOT, guardians::BOT];

/// Whether her kind allows every move that goes north, which is the way that both strategies fly.
fn may_fly_north(rules: &Rules) -> bool {
    matches!(rules.angel, AngelKind::Free | AngelKind::Northbound | AngelKind::NeverSouth)
}
