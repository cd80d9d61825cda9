//! An amount for each of some keys. A game may have a million of these, most with one or two keys.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::chain::amount::Amount;

/// Up to this many keys are searched one by one.
const FEW: usize = 8;

#[derive(Clone)]
pub(super) struct Tally<K, A> {
    /// In the order first added.
    rows: Vec<(K, A)>,
    #[allow(clippy::box_collection, reason = "it keeps a tally with no index small")]
    index: Option<Box<FxHashMap<K, u32>>>,
}

impl<K, A> Default for Tally<K, A> {
    fn default() -> Self {
        Tally { rows: Vec::new(), index: None }
    }
}

impl<K: Copy + Eq + Hash, A: Amount> Tally<K, A> {
    pub fn rows(&self) -> &[(K, A)] {
        &self.rows
    }

    pub fn into_rows(self) -> Vec<(K, A)> {
        self.rows
    }

    /// The memory of a row with this amount.
    pub fn row_bytes(amount: &A) -> usize {
        2 * (2 * size_of::<K>() + amount.bytes())
    }

    pub fn get(&self, key: K) -> Option<&A> {
        self.row_of(key).map(|row| &self.rows[row].1)
    }

    #[inline]
    fn row_of(&self, key: K) -> Option<usize> {
        match &self.index {
            Some(index) => index.get(&key).map(|row| *row as usize),
            None => self.rows.iter().position(|(known, _)| *known == key),
        }
    }

    /// Says whether the key is new.
    #[inline]
    pub fn add(&mut self, key: K, amount: A) -> bool {
        if let Some(row) = self.row_of(key) {
            self.rows[row].1.add(&amount);
            return false;
        }
        if self.rows.len() >= FEW {
            let rows = &self.rows;
            let index = self.index.get_or_insert_with(|| Box::new(rows.iter().map(|(key, _)| *key).zip(0..).collect()));
            index.insert(key, rows.len() as u32);
        } else if self.rows.is_empty() {
            self.rows.reserve_exact(2);
        }
        self.rows.push((key, amount));
        true
    }
}
