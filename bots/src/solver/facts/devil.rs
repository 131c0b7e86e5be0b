//! The devils whom the search plays.
//!
//! A *hasty* devil blocks only within a move of the rim, and gives up after a few tries in a turn. He is quick to
//! search, and when he holds her he really does. Her escapes from him are only guesses.

/// The tries in a turn after which each devil gives up; the last is the real one. To try a number again pays better
/// than to raise it: the next devil ignores the guesses that beat the last, and is guided by the holds that he found.
const TRIES: [u32; 8] = [1, 1, 2, 2, 2, 3, 6, u32::MAX];

/// A greater one can do all that a lesser one can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Devil(u8);

impl Devil {
    pub(super) const COUNT: usize = TRIES.len();
    pub(super) const REAL: Devil = Devil(Devil::COUNT as u8 - 1);
    pub(super) const LEAST_HASTY: Devil = Devil(Devil::REAL.0 - 1);

    /// From the hastiest.
    pub(super) fn hasty() -> impl Iterator<Item = Devil> {
        (0..Devil::REAL.0).map(Devil)
    }

    pub(super) fn number(self) -> usize {
        self.0.into()
    }

    pub(super) fn tries(self) -> u32 {
        TRIES[self.number()]
    }
}
