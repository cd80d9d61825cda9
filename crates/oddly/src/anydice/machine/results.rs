//! Folds the results of a function's runs into one die.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::anydice::value::{Die, Value};
use crate::distribution::{Distribution, Mixer};
use crate::error::Result;
use crate::meter::Meter;
use crate::number::{Ways, Weight};

/// Dice wait to be mixed in, so that one that many runs give is mixed in once. At most this many wait.
const WAITING: usize = 2048;

pub(super) struct Results {
    pub mixer: Mixer,
    waiting: Vec<(Rc<Die>, Ways)>,
    places: FxHashMap<Rc<Die>, usize>,
    /// Memory in use when the waiting dice were last mixed in.
    baseline: u64,
    /// Some run gave an empty die whose weight AnyDice would lose.
    pub phantom: bool,
    /// No rare roll was left out, and every die so far has its true lowest and highest outcomes.
    pub has_true_ends: bool,
}

impl Results {
    pub fn new(total: &Ways, trimmed: bool, meter: &Meter) -> Results {
        let mut mixer = Mixer::new(total);
        mixer.trimmed = trimmed;
        Results {
            mixer,
            waiting: Vec::new(),
            places: FxHashMap::default(),
            baseline: meter.used_memory(),
            phantom: false,
            has_true_ends: !trimmed,
        }
    }

    /// A number, or a die. An empty die is dropped, so the other runs share its weight.
    #[inline]
    pub fn add(&mut self, result: Value, ways: &Ways, meter: &Meter) -> Result<()> {
        match result {
            Value::Number(number) => self.mixer.add_outcome(number, ways, meter),
            Value::Die(die) => self.add_die(die, ways, meter),
            _ => Ok(()),
        }
    }

    fn add_die(&mut self, die: Rc<Die>, ways: &Ways, meter: &Meter) -> Result<()> {
        let Some(sum) = &die.sum else {
            self.phantom |= die.phantom;
            return Ok(());
        };
        self.has_true_ends &= die.has_true_ends();
        if let Some(outcome) = sum.only_outcome() {
            return self.mixer.add_outcome(outcome, ways, meter);
        } else if let Some(&place) = self.places.get(&die) {
            self.waiting[place].1.add(ways);
            return Ok(());
        }
        self.places.insert(die.clone(), self.waiting.len());
        self.waiting.push((die, ways.clone()));
        let crowded = meter.used_memory() > self.baseline + (meter.max_memory() / 8).min(48 << 20);
        if self.waiting.len() == WAITING || crowded { self.mix_in(meter) } else { Ok(()) }
    }

    pub fn mix_in(&mut self, meter: &Meter) -> Result<()> {
        self.places.clear();
        for (die, ways) in self.waiting.drain(..) {
            match die.sum.as_ref().and_then(|sum| sum.lone_die()) {
                Some((table, shift)) => self.mixer.add(table, shift, ways, meter)?,
                None => self.mixer.add(die.table(meter)?, 0, ways, meter)?,
            }
        }
        self.baseline = meter.used_memory();
        Ok(())
    }

    pub fn finish(mut self, meter: &Meter) -> Result<Distribution> {
        self.mix_in(meter)?;
        self.mixer.finish(meter)
    }
}
