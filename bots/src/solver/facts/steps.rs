//! The log of how each of her escapes was put together, kept only if a certificate is wanted.

use super::mirror::Mirror;
use super::set::Id;

/// Names an escape in the log, seen through a mirror.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Citation {
    /// The move of hers that leads to it, if one does.
    pub(super) to: Option<Id>,
    /// None for a move onto the rim, and when no log is kept.
    pub(super) step: Option<u32>,
    pub(super) mirror: Mirror,
}

/// She escapes from a cell though he has `plies` first, because no one block spoils all of the parts.
pub(super) struct Step {
    pub(super) at: Id,
    pub(super) plies: usize,
    pub(super) parts: Vec<Citation>,
}

impl Step {
    pub(super) fn memory(&self) -> usize {
        size_of::<Step>() + size_of_val(&self.parts[..])
    }
}
