//! A map from keys of some fixed number of words to one word, such as the positions at one site and the mean of each.
//!
//! It is a hash table with linear probing. A key and its entry lie side by side, so a lookup touches one cache line. That is
//! most of the time of a large game, and a library's map cannot hold keys whose length is not a constant.

use oddly_core::error::Result;
use oddly_core::meter::{Held, Meter};
use oddly_core::outcome::Value;

const FIRST_SLOTS: usize = 16;
/// A table that is emptied shrinks if it was this many times as large as it had to be.
const SPARE_ROOM: usize = 8;
/// An odd number near 2^64 over the golden ratio, which spreads a product's bits upward.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
const EMPTY: Value = Value::UNSET;

/// No entry may be [`Value::UNSET`].
pub struct Table {
    /// How many values a key has.
    width: usize,
    len: usize,
    /// A power of two.
    slots: usize,
    /// For each slot, its values and then its entry.
    words: Vec<Value>,
    _held: Held,
}

/// A table is at most seven tenths full.
#[inline]
fn has_room(slots: usize, entries: usize) -> bool {
    10 * entries <= 7 * slots
}

impl Table {
    pub fn new(width: usize) -> Table {
        Table {
            width,
            len: 0,
            slots: FIRST_SLOTS,
            words: vec![EMPTY; FIRST_SLOTS * (width + 1)],
            _held: Held::default(),
        }
    }

    fn with_room(width: usize, entries: usize, meter: &Meter) -> Result<Table> {
        let mut slots = FIRST_SLOTS;
        while !has_room(slots, entries) {
            slots *= 2;
        }
        let words = slots * (width + 1);
        let _held = meter.reserve((words * size_of::<Value>()) as f64)?;
        meter.charge(words)?;
        Ok(Table { width, len: 0, slots, words: vec![EMPTY; words], _held })
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Where the entry of a key is in `words`, or would be.
    #[inline(always)]
    fn place_of(&self, values: &[Value]) -> usize {
        // In these arms the compiler knows the width, and unrolls the loops over it.
        match values {
            [_] => self.probe(&values[..1]),
            [_, _] => self.probe(&values[..2]),
            _ => self.probe(values),
        }
    }

    #[inline(always)]
    fn probe(&self, values: &[Value]) -> usize {
        let hash =
            values.iter().fold(0u64, |hash, value| (hash.rotate_left(29) ^ value.word() as u64).wrapping_mul(SPREAD));
        let mut slot = (hash >> (u64::BITS - self.slots.trailing_zeros())) as usize;
        loop {
            let start = slot * (values.len() + 1);
            let (stored, entry) = self.words[start..=start + values.len()].split_at(values.len());
            if stored.iter().zip(values).all(|(stored, value)| stored == value) || entry[0] == EMPTY {
                return start + values.len();
            }
            slot = (slot + 1) & (self.slots - 1);
        }
    }

    #[inline(always)]
    pub fn get(&self, values: &[Value]) -> Option<Value> {
        Some(self.words[self.place_of(values)]).filter(|entry| *entry != EMPTY)
    }

    #[inline]
    pub fn set(&mut self, values: &[Value], entry: Value, meter: &Meter) -> Result<()> {
        self.reserve(1, meter)?;
        let place = self.place_of(values);
        self.put(place, values, entry);
        Ok(())
    }

    #[inline(always)]
    fn put(&mut self, place: usize, values: &[Value], entry: Value) {
        self.len += usize::from(self.words[place] == EMPTY);
        self.words[place] = entry;
        match values {
            [value] => self.words[place - 1] = *value,
            _ => self.words[place - values.len()..place].copy_from_slice(values),
        }
    }

    #[inline]
    fn reserve(&mut self, more: usize, meter: &Meter) -> Result<()> {
        if has_room(self.slots, self.len + more) { Ok(()) } else { self.grow(self.len + more, meter) }
    }

    #[inline(never)]
    fn grow(&mut self, entries: usize, meter: &Meter) -> Result<()> {
        let old = std::mem::replace(self, Table::with_room(self.width, entries, meter)?);
        self.add_from(&old, |_| true, meter).map(drop)
    }

    /// Adds the wanted entries of another table. Those whose keys are here already are left out, and counted.
    pub(super) fn add_from(&mut self, other: &Table, is_wanted: fn(Value) -> bool, meter: &Meter) -> Result<usize> {
        // Keys come in the order of their hashes, so they would pile up in a table that grew meanwhile.
        self.reserve(other.len, meter)?;
        let mut repeated = 0;
        for slot in other.full_slots().filter(|slot| is_wanted(slot[other.width])) {
            let values = &slot[..other.width];
            let place = self.place_of(values);
            match self.words[place] {
                EMPTY => self.put(place, values, slot[other.width]),
                _ => repeated += 1,
            }
        }
        Ok(repeated)
    }

    /// Empties it, and leaves room for about as many entries as it had.
    pub(super) fn clear(&mut self, meter: &Meter) -> Result<()> {
        if has_room(self.slots / SPARE_ROOM, self.len) {
            *self = Table::with_room(self.width, self.len, meter)?;
        }
        self.words.fill(EMPTY);
        self.len = 0;
        Ok(())
    }

    fn full_slots(&self) -> impl Iterator<Item = &[Value]> {
        self.words.chunks_exact(self.width + 1).filter(|slot| slot[self.width] != EMPTY)
    }

    /// In no order.
    pub(super) fn keys(&self) -> impl Iterator<Item = &[Value]> {
        self.full_slots().map(|slot| &slot[..self.width])
    }
}
