//! The devils whom the search plays.
//!
//! A *hasty* devil blocks only within a move of the rim, and gives up after a few tries in a turn. He is quick to
//! search, and when he holds her he really does. Her escapes from him are only guesses.

/// The tries in a turn after which each devil gives up.
const TRIES: [u32; 5] = [2, 4, 8, 32, u32::MAX];

/// A greater one can do all that a lesser one can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Devil(u8);

impl Devil {
    pub(super) const HASTY: [Devil; 4] = [Devil(0), Devil(1), Devil(2), Devil(3)];
    pub(super) const CAREFUL: Devil = Devil(2);
    pub(super) const LEAST_HASTY: Devil = Devil(3);
    pub(super) const REAL: Devil = Devil(4);

    pub(super) fn number(self) -> usize {
        self.0.into()
    }

    pub(super) fn tries(self) -> u32 {
        TRIES[self.number()]
    }
}
