//! Results that are worth keeping: those of operations on dice, and those of calls.
//!
//! In `loop N over {1..20} { output [highest 3 of 4d6] + N }`, `4d6` and its best three are each made once. The two
//! kinds of entry share the same dice, so they are let go together when memory runs short.

use rustc_hash::FxHashMap;

use crate::anydice::compile::Operation;
use crate::anydice::values::Value;
use crate::meter::{Held, Meter};

/// The size of an entry, with the share of its table that is empty.
const RESULT_BYTES: f64 = 500.0;
const CALL_BYTES: f64 = 300.0;
const KEY_VALUE_BYTES: f64 = 100.0;
/// `[highest N of A and B and C]` has the most operands.
const MOST_OPERANDS: usize = 4;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    operation: Operation,
    operands: [Value; MOST_OPERANDS],
}

impl Key {
    pub fn new(operation: Operation, operands: &[Value]) -> Key {
        Key { operation, operands: std::array::from_fn(|index| operands.get(index).cloned().unwrap_or_default()) }
    }
}

pub(in crate::anydice) struct RememberedCall {
    pub result: Value,
    /// How many calls it had under way at once, itself included.
    pub depth: usize,
    pub work: u64,
}

#[derive(Default)]
pub(in crate::anydice) struct Cache {
    results: FxHashMap<Key, Value>,
    /// For each function, its calls by their keys.
    calls: Vec<FxHashMap<Vec<Value>, RememberedCall>>,
    bytes: f64,
    held: Held,
    /// The memory that was in use when the cache was last empty.
    baseline: u64,
}

impl Cache {
    pub(super) fn new(meter: &Meter) -> Cache {
        Cache { baseline: meter.used_memory(), ..Cache::default() }
    }

    pub fn clear(&mut self, meter: &Meter) {
        *self = Cache::default();
        self.baseline = meter.used_memory();
    }

    pub(super) fn result(&self, key: &Key) -> Option<&Value> {
        self.results.get(key)
    }

    pub(super) fn keep_result(&mut self, key: Key, result: Value, meter: &Meter) {
        if self.make_room(RESULT_BYTES, meter) {
            self.results.insert(key, result);
        }
    }

    pub fn call(&self, function: usize, key: &[Value]) -> Option<&RememberedCall> {
        self.calls.get(function)?.get(key)
    }

    pub fn keep_call(&mut self, function: usize, key: Vec<Value>, call: RememberedCall, meter: &Meter) {
        if self.make_room(CALL_BYTES + KEY_VALUE_BYTES * key.len() as f64, meter) {
            self.calls.resize_with(self.calls.len().max(function + 1), FxHashMap::default);
            self.calls[function].insert(key, call);
        }
    }

    /// Says whether an entry of this size fits, after letting all the others go if need be.
    fn make_room(&mut self, bytes: f64, meter: &Meter) -> bool {
        if meter.used_memory() > self.baseline + meter.cache_bytes() {
            self.clear(meter);
        }
        self.bytes += bytes;
        meter.grow(&mut self.held, self.bytes).is_ok()
    }
}
