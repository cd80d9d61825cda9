//! Numbers, sequences and dice.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::limits::MAX_SEQUENCE;
use crate::meter::{Held, Meter};
use crate::paced;
use crate::sum::Sum;

/// Two values are equal when nothing could tell them apart, except that two dice must be the very same.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) enum Value {
    #[default]
    Unbound,
    Number(i64),
    Sequence(Rc<Sequence>),
    Die(Rc<Die>),
    /// A sorted roll of which only the answers so far are known.
    Roll(Hidden),
    /// A number that is rolled when it is first read.
    Unrolled(Hidden),
    /// What an earlier run of this exploration might have left in a variable. Reading it makes the order matter.
    Carried(u32),
}

impl Clone for Value {
    /// The usual kinds come first, without a jump through a table.
    #[inline(always)]
    fn clone(&self) -> Value {
        #[inline(never)]
        fn other(value: &Value) -> Value {
            match value {
                Value::Die(die) => Value::Die(die.clone()),
                Value::Roll(roll) => Value::Roll(*roll),
                Value::Unrolled(die) => Value::Unrolled(*die),
                Value::Carried(exploring) => Value::Carried(*exploring),
                Value::Unbound | Value::Number(_) | Value::Sequence(_) => value.clone(),
            }
        }
        match self {
            Value::Unbound => Value::Unbound,
            Value::Number(number) => Value::Number(*number),
            Value::Sequence(sequence) => Value::Sequence(sequence.clone()),
            _ => other(self),
        }
    }
}

/// One pool of one of the explorations under way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Hidden {
    pub exploring: u32,
    pub pool: u32,
}

#[derive(Default)]
pub(super) struct Sequence {
    pub items: Vec<i64>,
    held: Held,
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Sequence) -> bool {
        self.items == other.items
    }
}

impl Eq for Sequence {}

impl Hash for Sequence {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}

/// The memory of a sequence up to this long is counted with whatever holds it.
const UNCOUNTED: usize = 16;

pub(super) fn check_length(length: f64) -> Result<()> {
    if length <= MAX_SEQUENCE as f64 {
        return Ok(());
    }
    Err(Error::limit("sequence-limit", "a sequence can have at most ten million elements")
        .with_hint("use a shorter range"))
}

impl Sequence {
    /// Pays for this many more elements.
    #[inline]
    pub fn make_room(&mut self, more: usize, meter: &Meter) -> Result<()> {
        let length = self.items.len().saturating_add(more);
        if length > UNCOUNTED {
            check_length(length as f64)?;
            if length > self.items.capacity() {
                meter.grow(&mut self.held, 8.0 * length.max(2 * self.items.capacity()) as f64)?;
            }
        }
        self.items.reserve(if self.items.capacity() == 0 { more.max(8) } else { more });
        meter.charge(5 + 2 * more)
    }

    pub fn sum(&self, meter: &Meter) -> Result<i64> {
        meter.charge(self.items.len())?;
        i64::try_from(self.items.iter().map(|item| i128::from(*item)).sum::<i128>()).map_err(|_| Error::overflow())
    }
}

/// A die, a pool or the empty die. Its table is built when something first needs it.
pub(super) struct Die {
    /// The total; the empty die has none.
    pub sum: Option<Sum>,
    /// For two dice or more: how many, and one of them.
    pub pool: Option<(u64, Distribution)>,
    /// An empty die that came from expanding over an empty die, whose weight AnyDice would lose.
    pub phantom: bool,
    pub origin: OnceCell<Box<super::outcomes::Origin>>,
    table: OnceCell<Distribution>,
    _held: Held,
}

impl PartialEq for Die {
    fn eq(&self, other: &Die) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Die {}

impl Hash for Die {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Die {
    pub fn table(&self, meter: &Meter) -> Result<&Distribution> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        let table = self.sum.as_ref().map_or(Ok(Distribution::empty()), |sum| sum.table(meter))?;
        Ok(self.table.get_or_init(|| table))
    }

    pub fn has_table(&self) -> bool {
        self.table.get().is_some()
    }

    /// The total as a term of a larger one. Unlike dice that are added up already are not added again.
    pub fn as_term(&self) -> Result<Option<Sum>> {
        match (&self.sum, self.table.get()) {
            (Some(sum), Some(table)) if !sum.is_alike() => Sum::of(table, 1).map(Some),
            (sum, _) => Ok(sum.clone()),
        }
    }

    pub fn count(&self) -> u64 {
        self.pool.as_ref().map_or(u64::from(self.sum.is_some()), |pool| pool.0)
    }

    /// One die of the pool.
    pub fn one(&self, meter: &Meter) -> Result<&Distribution> {
        self.pool.as_ref().map_or_else(|| self.table(meter), |pool| Ok(&pool.1))
    }
}

impl Value {
    pub fn sequence(items: impl ExactSizeIterator<Item = i64>, meter: &Meter) -> Result<Value> {
        let mut sequence = Sequence::default();
        sequence.make_room(items.len(), meter)?;
        sequence.items.extend(items);
        Ok(Value::Sequence(Rc::new(sequence)))
    }

    pub fn sorted(items: &[i64], descending: bool, meter: &Meter) -> Result<Value> {
        let mut sequence = Sequence::default();
        sequence.make_room(items.len(), meter)?;
        sequence.items.extend_from_slice(items);
        paced::sort(&mut sequence.items, |item| if descending { !*item } else { *item }, meter)?;
        Ok(Value::Sequence(Rc::new(sequence)))
    }

    pub fn die(sum: Option<Sum>, pool: Option<(u64, Distribution)>, phantom: bool) -> Value {
        Value::Die(Rc::new(Die {
            sum,
            pool,
            phantom,
            origin: OnceCell::new(),
            table: OnceCell::new(),
            _held: Held::default(),
        }))
    }

    pub fn of_sum(sum: Sum) -> Value {
        Value::die(Some(sum), None, false)
    }

    /// The same for a sum that a loop may have made long. Each step of the loop copies it, and may keep the copy.
    pub fn of_long_sum(sum: Sum, meter: &Meter) -> Result<Value> {
        meter.charge(20 * sum.kinds())?;
        let _held = meter.reserve(32.0 * sum.kinds() as f64)?;
        Ok(Value::Die(Rc::new(Die {
            sum: Some(sum),
            pool: None,
            phantom: false,
            origin: OnceCell::new(),
            table: OnceCell::new(),
            _held,
        })))
    }

    pub fn of_table(table: Distribution) -> Result<Value> {
        let sum = (!table.is_empty()).then(|| Sum::of(&table, 1)).transpose()?;
        Ok(Value::Die(Rc::new(Die {
            sum,
            pool: None,
            phantom: false,
            origin: OnceCell::new(),
            table: OnceCell::from(table),
            _held: Held::default(),
        })))
    }

    pub fn pool(dice: u64, one: Distribution) -> Result<Value> {
        if dice == 1 {
            Value::of_table(one)
        } else {
            Ok(Value::die(Some(Sum::of(&one, dice)?), Some((dice, one)), false))
        }
    }

    /// Whether it is wholly known, and quick to compare.
    pub fn can_be_a_key(&self) -> bool {
        match self {
            Value::Sequence(sequence) => sequence.items.len() <= 1000,
            Value::Roll(_) | Value::Unrolled(_) | Value::Carried(_) => false,
            _ => true,
        }
    }

    pub fn as_die(&self) -> Option<&Rc<Die>> {
        if let Value::Die(die) = self { Some(die) } else { None }
    }

    pub fn is_empty_die(&self) -> bool {
        matches!(self, Value::Die(die) if die.sum.is_none())
    }

    /// A sequence as its total, and anything else as it is.
    pub fn summed(self, meter: &Meter) -> Result<Value> {
        if let Value::Sequence(sequence) = &self { sequence.sum(meter).map(Value::Number) } else { Ok(self) }
    }

    /// The table of its total.
    pub fn table(&self, meter: &Meter) -> Result<Distribution> {
        match self.clone().summed(meter)? {
            Value::Die(die) => die.table(meter).cloned(),
            Value::Number(number) => Ok(Distribution::certain(number)),
            _ => Ok(Distribution::empty()),
        }
    }

    /// How it is written in a label.
    pub fn text(&self, meter: &Meter) -> Result<String> {
        let die = match self {
            Value::Number(number) => return Ok(number.to_string()),
            Value::Die(die) => die,
            _ => return Ok("{?}".into()),
        };
        let (one, count) = (die.one(meter)?, die.pool.as_ref().map(|pool| pool.0.to_string()).unwrap_or_default());
        let even = !one.is_trimmed() && (one.len() < 2 || one.fair_step() == Some(1));
        Ok(match one.lowest().zip(one.highest()) {
            None => "d{}".into(),
            Some(_) if !even => format!("{count}d{{?}}"),
            Some((1, sides)) => format!("{count}d{sides}"),
            Some((lowest, highest)) => format!("{count}d{{{lowest}..{highest}}}"),
        })
    }
}
