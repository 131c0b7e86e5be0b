//! Sets of cells, as bits.
//!
//! The eight images of a cell share a byte, a bit for each mirror, so mirroring a set shuffles every byte alike. A cell
//! on an axis or a diagonal is its own image under some mirror, and has two bits. The origin has all eight.

use smallvec::{SmallVec, smallvec};

use super::mirror::Mirror;

/// A cell's number: that of its lowest bit.
pub(super) type Id = u16;

/// Boards of up to 15 cells from the origin fit without an allocation.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Set(SmallVec<[u64; 17]>);

impl Set {
    pub(super) fn empty(words: usize) -> Set {
        Set(smallvec![0; words])
    }

    pub(super) fn from_words(words: &[u64]) -> Set {
        Set(SmallVec::from_slice(words))
    }

    pub(super) fn words(&self) -> &[u64] {
        &self.0
    }

    pub(super) fn has(&self, id: Id) -> bool {
        self.0[usize::from(id / 64)] >> (id % 64) & 1 == 1
    }

    /// `bits` are the cell's bits in the word that holds it.
    pub(super) fn insert(&mut self, id: Id, bits: u64) {
        self.0[usize::from(id / 64)] |= bits;
    }

    pub(super) fn remove(&mut self, id: Id, bits: u64) {
        self.0[usize::from(id / 64)] &= !bits;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(super) fn unite(&mut self, other: &Set) {
        self.0.iter_mut().zip(other.words()).for_each(|(word, other)| *word |= other);
    }

    pub(super) fn intersect(&mut self, other: &Set) {
        self.0.iter_mut().zip(other.words()).for_each(|(word, other)| *word &= other);
    }

    pub(super) fn subtract(&mut self, other: &Set) {
        self.0.iter_mut().zip(other.words()).for_each(|(word, other)| *word &= !other);
    }

    /// The number of each bit that is also in `other`.
    pub(super) fn bits_in<'a>(&'a self, other: &'a Set) -> impl Iterator<Item = Id> + 'a {
        let shared = self.0.iter().zip(other.words()).map(|(word, other)| word & other);
        (0..).zip(shared).flat_map(|(nth, word)| ones(word).map(move |bit| nth * 64 + bit as Id))
    }

    pub(super) fn mirrored(mut self, mirror: Mirror) -> Set {
        self.reflect(mirror);
        self
    }

    pub(super) fn reflect(&mut self, mirror: Mirror) {
        if mirror.exchanges() {
            self.swap_bits(0x22, 1);
            self.swap_bits(0x0f, 4);
        }
        if mirror.negates_x() {
            self.swap_bits(0x55, 1);
        }
        if mirror.negates_y() {
            self.swap_bits(0x33, 2);
        }
    }

    /// In every byte, exchanges the bits of `mask` with those that lie `gap` higher.
    #[inline]
    fn swap_bits(&mut self, mask: u8, gap: u32) {
        let mask = u64::from_ne_bytes([mask; 8]);
        for word in &mut self.0 {
            let differing = (*word ^ *word >> gap) & mask;
            *word ^= differing | differing << gap;
        }
    }
}

impl Clone for Set {
    /// A derived clone would copy a word at a time.
    fn clone(&self) -> Set {
        Set::from_words(&self.0)
    }
}

/// How many bits are set: nearly the number of cells, and quicker to count.
pub(super) fn weight(set: &[u64]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

/// The weight of what is in `set` but not in `other`.
pub(super) fn weight_outside(set: &[u64], other: &[u64]) -> u32 {
    set.iter().zip(other).map(|(word, other)| (word & !other).count_ones()).sum()
}

fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}
