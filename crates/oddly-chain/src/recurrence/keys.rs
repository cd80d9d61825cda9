//! Gives each position a key that is the same for all searches of a game, and that is one word if it can be.
//!
//! Each search has its own store, so one deck may be a different word in each. A registry that they share numbers the stored
//! values, and each search remembers the numbers that it has been told. Which search comes first changes those numbers, and
//! so where a position lies in a table, but never a mean.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use oddly_core::error::Result;
use oddly_core::meter::{GROWTH_ROOM, Held, Meter};
use oddly_core::outcome::{Numbering, Sort, Store, Value};

/// The most values that a position can have.
pub const MOST_VALUES: usize = 32;
/// A packed key has no sign bit.
const PACKED_BITS: u32 = 63;
/// Each site has a table for packed keys, and one for the others.
const TABLES_PER_SITE: usize = 2;
const UNNUMBERED: u32 = u32::MAX;

/// Where the mean of a position is kept.
#[derive(Clone, Copy)]
pub struct Key<'k> {
    pub(super) table: usize,
    pub(super) words: &'k [Value],
}

struct Registry {
    store: Store,
    /// Of values in that store.
    values: Numbering<Value>,
    sites: Numbering<Value>,
    /// For each site, how many values its positions have.
    widths: Vec<usize>,
}

pub struct Keys {
    registry: Arc<Mutex<Registry>>,
    /// For each sort of stored value, and each index in this search's store, the registry's number.
    numbers: [Vec<u32>; Sort::Whole as usize],
    /// Of the latest key.
    words: [Value; MOST_VALUES],
    held: Held,
}

/// How the values of one site's positions share a word. Each has a field, whose lower half is for the whole numbers around
/// 0, and whose upper half is for stored values.
#[derive(Clone, Copy)]
struct Packing {
    bits: u32,
}

impl Packing {
    #[inline]
    fn of_width(values: usize) -> Packing {
        /// Looked up, since dividing would take as long as the packing.
        const BITS: [u32; MOST_VALUES + 1] = {
            let mut bits = [PACKED_BITS; MOST_VALUES + 1];
            let mut values = 1;
            while values <= MOST_VALUES {
                bits[values] /= values as u32;
                values += 1;
            }
            bits
        };
        Packing { bits: BITS[values] }
    }

    #[inline]
    fn half(self) -> u64 {
        1 << (self.bits - 1)
    }

    /// Few numbers in a game are negative, so most of the room goes to the others.
    #[inline]
    fn field_of_whole(self, value: Value) -> Option<u64> {
        let negatives = self.half() / 4;
        Some((value.word() as u64).wrapping_add(negatives)).filter(|field| *field < self.half())
    }

    #[inline]
    fn field_of_stored(self, number: u32) -> Option<u64> {
        (u64::from(number) < self.half()).then(|| self.half() + u64::from(number))
    }
}

impl Keys {
    pub fn new(meter: &Meter) -> Keys {
        let registry = Registry {
            store: Store::new(meter),
            values: Numbering::default(),
            sites: Numbering::default(),
            widths: Vec::new(),
        };
        Keys::in_registry(Arc::new(Mutex::new(registry)))
    }

    /// The same keys, for a search with another store.
    pub fn fork(&self) -> Keys {
        Keys::in_registry(self.registry.clone())
    }

    fn in_registry(registry: Arc<Mutex<Registry>>) -> Keys {
        Keys { registry, numbers: Default::default(), words: [Value::ZERO; MOST_VALUES], held: Held::default() }
    }

    fn registry(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of a *site*, which is a place in the rules whose positions each have `width` values. The `description`
    /// tells it from all others.
    pub fn site(&self, description: &[Value], width: usize, store: &Store, meter: &Meter) -> Result<usize> {
        let mut registry = self.registry();
        let imported = description.iter().map(|value| registry.store.imported(*value, store));
        let description = imported.collect::<Result<Vec<_>>>()?;
        let site = registry.sites.number(&description, meter)?;
        if site == registry.widths.len() {
            registry.widths.push(width);
        }
        Ok(site)
    }

    /// The key of the position with these values.
    #[inline(always)]
    pub fn of(&mut self, site: usize, values: &[Value], store: &Store, meter: &Meter) -> Result<Key<'_>> {
        let packing = Packing::of_width(values.len());
        let mut word = 0;
        for &value in values {
            let field = match packing.field_of_whole(value) {
                None if value.whole().is_none() => packing.field_of_stored(self.number(value, store, meter)?),
                field => field,
            };
            let Some(field) = field else { return self.unpacked(site, values, store, meter) };
            word = word << packing.bits | field;
        }
        self.words[0] = Value::of_word(word as i64);
        Ok(Key { table: TABLES_PER_SITE * site, words: &self.words[..1] })
    }

    #[inline(never)]
    fn unpacked(&mut self, site: usize, values: &[Value], store: &Store, meter: &Meter) -> Result<Key<'_>> {
        for (place, &value) in values.iter().enumerate() {
            self.words[place] = match value.sort() {
                Sort::Whole => value,
                sort => Value::stored(sort, self.number(value, store, meter)? as usize),
            };
        }
        Ok(Key { table: TABLES_PER_SITE * site + 1, words: &self.words[..values.len()] })
    }

    #[inline(always)]
    fn number(&mut self, stored: Value, store: &Store, meter: &Meter) -> Result<u32> {
        match self.numbers[stored.sort() as usize].get(stored.index()) {
            None | Some(&UNNUMBERED) => self.ask_registry(stored, store, meter),
            Some(&number) => Ok(number),
        }
    }

    #[cold]
    fn ask_registry(&mut self, stored: Value, store: &Store, meter: &Meter) -> Result<u32> {
        let mut registry = self.registry();
        let imported = registry.store.imported(stored, store)?;
        let number = registry.values.number(&[imported], meter)? as u32;
        drop(registry);
        let numbers = &mut self.numbers[stored.sort() as usize];
        numbers.resize(numbers.len().max(stored.index() + 1), UNNUMBERED);
        numbers[stored.index()] = number;
        let bytes: usize = self.numbers.iter().map(|numbers| size_of_val(&numbers[..])).sum();
        meter.grow(&mut self.held, GROWTH_ROOM * bytes as f64).map(|()| number)
    }

    /// The site of a key, and for each of its values a word that tells it from other values in that place.
    pub fn parts(&self, key: Key) -> (usize, Vec<Value>) {
        let site = key.table / TABLES_PER_SITE;
        if !key.table.is_multiple_of(TABLES_PER_SITE) {
            return (site, key.words.to_vec());
        }
        let width = self.registry().widths[site];
        let bits = Packing::of_width(width).bits;
        let field = |place: usize| (key.words[0].word() as u64 >> (place as u32 * bits)) & ((1 << bits) - 1);
        (site, (0..width).rev().map(field).map(Value::count).collect())
    }
}

#[test]
fn positions_have_one_key_in_all_stores_and_no_two_share_one() {
    let meter = Meter::default();
    let mut keys = [Keys::new(&meter)].into_iter().flat_map(|keys| [keys.fork(), keys]).collect::<Vec<_>>();
    let stores = [Store::new(&meter), Store::new(&meter)];
    stores[1].list(&[Value::count(99)]).unwrap();
    let wholes = [i64::MIN / 2, -5000, -9, -8, -1, 0, 1, 23, 24, 32, 5000, 1 << 20, i64::MAX];
    let value = |number: usize, store: &Store| match wholes.get(number) {
        Some(whole) => Value::of_word(*whole),
        None => store.list(&[Value::count(number as u64)]).unwrap(),
    };
    for width in [2, 3, 10, MOST_VALUES] {
        let mut seen = std::collections::HashSet::new();
        for (first, last) in (0..60).flat_map(|first| (0..60).map(move |last| (first, last))) {
            let [key, same] = [0, 1].map(|search| {
                let store = &stores[search];
                let mut values = vec![value(first, store); width];
                values[width - 1] = value(last, store);
                let key = keys[search].of(0, &values, store, &meter).unwrap();
                (key.table, key.words.to_vec())
            });
            assert_eq!(key, same);
            assert!(seen.insert(key), "{first} and {last} of {width}");
        }
    }
}
