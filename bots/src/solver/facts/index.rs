//! A table of bits with a column for each fact and a row for each key, so that one operation tests many facts.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, ControlFlow, Not};

use smallvec::{SmallVec, smallvec};

use super::set::Id;

const WORDS: usize = 4;
/// The facts on a page.
const WIDTH: usize = 64 * WORDS;

pub(super) struct Index {
    /// By key. Row 0 is blank, and stands for every key that no fact has.
    rows: Vec<u16>,
    height: usize,
    pages: Vec<Vec<Row>>,
    len: usize,
}

/// A bit for each fact on a page.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Row([u64; WORDS]);

impl Index {
    pub(super) fn new(keys: usize) -> Index {
        Index { rows: vec![0; keys], height: 1, pages: Vec::new(), len: 0 }
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.rows[..]) + self.pages.len() * self.height * size_of::<Row>()
    }

    /// Adds a fact that has these keys.
    pub(super) fn push(&mut self, keys: impl Iterator<Item = usize>) {
        let (page, column) = (self.len / WIDTH, self.len % WIDTH);
        if column == 0 {
            self.pages.push(vec![Row::default(); self.height]);
        }
        keys.for_each(|key| {
            if self.rows[key] == 0 {
                self.add_row(key);
            }
            self.pages[page][usize::from(self.rows[key])].0[column / 64] |= 1 << (column % 64);
        });
        self.len += 1;
    }

    fn add_row(&mut self, key: usize) {
        self.rows[key] = self.height as u16;
        self.height += 1;
        for page in &mut self.pages {
            // Doubling would leave half of the memory unused.
            if page.len() == page.capacity() {
                page.reserve_exact(8);
            }
            page.push(Row::default());
        }
    }

    /// A key's row on every page, which is 0 if no fact has the key.
    pub(super) fn row(&self, key: usize) -> usize {
        self.rows[key].into()
    }

    /// The rows of those cells that some fact has.
    #[inline]
    pub(super) fn rows(&self, cells: impl ExactSizeIterator<Item = Id>) -> SmallVec<[u16; 64]> {
        let mut rows = smallvec![0; cells.len()];
        let slots = &mut rows[..];
        let mut count = 0;
        // A branch here could not be predicted.
        for id in cells {
            slots[count] = self.rows[usize::from(id)];
            count += usize::from(slots[count] != 0);
        }
        rows.truncate(count);
        rows
    }

    /// Visits the facts from number `since` on that `select` picks on their page, newest first.
    /// It returns how many pages it read.
    pub(super) fn scan(
        &self,
        since: usize,
        select: impl Fn(&[Row]) -> Row,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> usize {
        for page in (since / WIDTH..self.pages.len()).rev() {
            let picked = select(&self.pages[page]);
            if picked.is_blank() {
                continue;
            }
            for (nth, word) in picked.0.into_iter().enumerate().rev() {
                let first = page * WIDTH + nth * 64;
                let mut word = word & columns_below(self.len, first) & !columns_below(since, first);
                while let Some(column) = word.checked_ilog2() {
                    word ^= 1 << column;
                    if visit(first + column as usize).is_break() {
                        return self.pages.len() - page;
                    }
                }
            }
        }
        self.pages.len() - since / WIDTH
    }
}

/// In the word that begins with fact `first`, the bits of the facts before `end`.
fn columns_below(end: usize, first: usize) -> u64 {
    match end.saturating_sub(first) {
        count @ ..64 => (1 << count) - 1,
        _ => u64::MAX,
    }
}

impl Row {
    #[inline]
    pub(super) fn is_blank(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) == 0
    }

    /// Adds two rows to this one, column by column, and returns the carry.
    #[inline]
    pub(super) fn add(&mut self, a: Row, b: Row) -> Row {
        let odd = *self ^ a;
        let carry = (*self & a) | (odd & b);
        *self = odd ^ b;
        carry
    }
}

impl BitAnd for Row {
    type Output = Row;

    #[inline]
    fn bitand(self, other: Row) -> Row {
        Row(from_fn(|nth| self.0[nth] & other.0[nth]))
    }
}

impl BitOr for Row {
    type Output = Row;

    #[inline]
    fn bitor(self, other: Row) -> Row {
        Row(from_fn(|nth| self.0[nth] | other.0[nth]))
    }
}

impl BitXor for Row {
    type Output = Row;

    #[inline]
    fn bitxor(self, other: Row) -> Row {
        Row(from_fn(|nth| self.0[nth] ^ other.0[nth]))
    }
}

impl Not for Row {
    type Output = Row;

    #[inline]
    fn not(self) -> Row {
        Row(from_fn(|nth| !self.0[nth]))
    }
}
