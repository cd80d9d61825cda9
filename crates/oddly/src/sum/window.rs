//! What both recurrences share: the last few counts in a ring that stays in the cache, and all of them packed.

use crate::number::{Packed, Word, limbs};

/// Counts are packed into blocks of this many words, a mebibyte.
const BLOCK_WORDS: usize = 1 << 17;

pub(super) struct Window {
    /// Slots of `width` words, each padded with zeros.
    ring: Vec<Word>,
    width: usize,
    slots: usize,
    newest: usize,
    /// Words that the next step must cover: one more than the longest count so far.
    live: usize,
    pub counts: Packed,
}

/// The size of the blocks for `rows` counts of at most `width` words.
pub(super) fn block_words(rows: usize, width: usize) -> usize {
    rows.saturating_mul(width).min(BLOCK_WORDS.max(8 * width))
}

impl Window {
    /// For `rows` counts of at most `longest` words, each made from the `reach` before it.
    pub fn new(rows: usize, reach: usize, longest: usize) -> Window {
        let (width, slots) = (longest + 1, reach + 1);
        Window { ring: vec![0; slots * width], width, slots, newest: 0, live: 1, counts: Packed::with_rows(rows) }
    }

    pub fn live(&self) -> usize {
        self.live
    }

    /// The count that came `back` rows before the next one; zero if that is before the first.
    #[inline(always)]
    pub fn before(&self, back: usize) -> &[Word] {
        let slot = if back <= self.newest + 1 { self.newest + 1 - back } else { self.newest + 1 + self.slots - back };
        &self.ring[slot * self.width..][..self.width]
    }

    /// Records the next count, which is `number` shifted down by `bits`.
    #[inline(always)]
    pub fn push(&mut self, number: &[Word], bits: u32, new_block: impl FnOnce() -> Vec<Word>) {
        self.newest = if self.newest + 1 == self.slots { 0 } else { self.newest + 1 };
        let slot = &mut self.ring[self.newest * self.width..][..number.len()];
        limbs::shift_down(slot, number, bits);
        let count = limbs::trimmed(slot);
        self.live = self.live.max(count.len() + 1);
        self.counts.push(count, new_block);
    }
}
