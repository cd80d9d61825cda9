//! A row of big counts in a few flat blocks, with no allocation for each.

use super::Word;

#[derive(Clone, Copy)]
struct Place {
    block: u32,
    start: u32,
    len: u32,
}

#[derive(Default)]
pub(crate) struct Packed {
    blocks: Vec<Vec<Word>>,
    places: Vec<Place>,
}

impl Packed {
    pub fn with_rows(rows: usize) -> Packed {
        Packed { blocks: Vec::new(), places: Vec::with_capacity(rows) }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn bytes(&self) -> usize {
        let words: usize = self.blocks.iter().map(Vec::len).sum();
        words * size_of::<Word>() + self.places.len() * size_of::<Place>()
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[Word] {
        let Place { block, start, len } = self.places[row];
        &self.blocks[block as usize][start as usize..][..len as usize]
    }

    /// Appends a count, and asks for an empty block if the last one has no room for it.
    #[inline]
    pub fn push(&mut self, count: &[Word], new_block: impl FnOnce() -> Vec<Word>) {
        if self.blocks.last().is_none_or(|block| block.capacity() - block.len() < count.len()) {
            self.blocks.push(new_block());
        }
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        self.places.push(Place { block: last as u32, start: block.len() as u32, len: count.len() as u32 });
        block.extend_from_slice(count);
    }

    /// Appends the counts of `other`, last first, without copying them.
    pub fn append_reversed(&mut self, other: Packed) {
        let before = self.blocks.len() as u32;
        self.blocks.extend(other.blocks);
        self.places.extend(other.places.iter().rev().map(|place| Place { block: place.block + before, ..*place }));
    }

    /// Appends the first `rows` counts again, last first, without copying them.
    pub fn mirror(&mut self, rows: usize) {
        let end = self.places.len();
        self.places.extend_from_within(..rows);
        self.places[end..].reverse();
    }

    /// Removes the zeros, and returns the former rows of the rest if there were any.
    pub fn drop_zeros(&mut self) -> Option<Vec<usize>> {
        if self.places.iter().all(|place| place.len > 0) {
            return None;
        }
        let kept = (0..self.len()).filter(|&row| self.places[row].len > 0).collect();
        self.places.retain(|place| place.len > 0);
        Some(kept)
    }
}
