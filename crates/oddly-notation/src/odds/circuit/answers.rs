//! Remembers what the evaluator has answered for the *opaque* terms, such as `without(deck, 7)`.
//!
//! A position asks many such things of one deck. So terms that depend on the same inputs form a *group*, and their answers
//! for one deck lie in one *row*, which is looked up once.

use oddly_chain::recurrence::{Going, Table};
use oddly_core::error::Result;
use oddly_core::meter::Meter;
use oddly_core::outcome::{Numbering, Value};
use smallvec::SmallVec;

use super::Runner;
use super::questions::Question;
use super::terms::{Names, TermId};
use crate::ops::Slot;
use crate::world::World;

/// A row may be mostly empty, so a group has at most this many terms.
const MOST_COLUMNS: u32 = 64;
const ASKED_BYTES: usize = 150;
/// About what the evaluator takes for one answer.
const ASK_WORK: u64 = 300;

/// An opaque term, as a run needs it.
#[derive(Clone, Copy)]
pub(super) struct Opaque {
    pub row: TermId,
    column: u32,
    /// An index into what is asked.
    number: u32,
    group: u32,
}

/// Where an answer comes from.
pub(super) enum Asked {
    /// The question's names stand for these terms.
    Evaluator(Question, Names),
    Term(TermId),
}

struct Group {
    /// The number of its list of names and terms.
    key: usize,
    varying: SmallVec<[TermId; 4]>,
    columns: u32,
    /// For the values of those terms.
    rows: Table,
    /// The values that were last looked up, and their row. Most often only other inputs have changed since.
    latest_key: SmallVec<[Value; 4]>,
    latest_row: Option<Row>,
}

/// Some of the answers. It has the columns that its group had when it was made.
#[derive(Clone, Copy)]
struct Row {
    start: usize,
    columns: u32,
}

#[derive(Default)]
pub(super) struct Answers {
    asked: Vec<Asked>,
    groups: Vec<Group>,
    /// For each list of varying names and their terms, its newest group.
    keys: Numbering<Value>,
    newest_groups: Vec<u32>,
    /// [`Value::UNSET`] for one that has not been asked for.
    values: Vec<Value>,
}

impl Row {
    const COLUMN_BITS: u32 = 8;

    fn word(self) -> Value {
        Value::count((self.start as u64) << Row::COLUMN_BITS | u64::from(self.columns))
    }

    #[inline]
    fn of_word(word: Value) -> Row {
        Row { start: (word.word() >> Row::COLUMN_BITS) as usize, columns: u32::from(word.word() as u8) }
    }
}

impl Answers {
    pub fn bytes(&self) -> usize {
        self.asked.len() * ASKED_BYTES + self.values.capacity() * size_of::<Value>()
    }

    /// A group that has room for a term in which these names vary.
    pub fn group_for(&mut self, varying: &Names, meter: &Meter) -> Result<u32> {
        let words = |(name, term): &(Slot, TermId)| [Value::count(name.0.into()), term.word()];
        let key = self.keys.number(&varying.iter().flat_map(words).collect::<SmallVec<[Value; 8]>>(), meter)?;
        if key == self.newest_groups.len() {
            self.newest_groups.push(0);
            return Ok(self.new_group(key, varying.iter().map(|(_, term)| *term).collect()));
        }
        Ok(self.group_like(self.newest_groups[key]))
    }

    /// A group that has room for a term, and the same rows as another.
    pub fn group_like(&mut self, other: u32) -> u32 {
        let newest = self.newest_groups[self.groups[other as usize].key];
        let Group { key, ref varying, columns, .. } = self.groups[newest as usize];
        if columns < MOST_COLUMNS { newest } else { self.new_group(key, varying.clone()) }
    }

    fn new_group(&mut self, key: usize, varying: SmallVec<[TermId; 4]>) -> u32 {
        self.newest_groups[key] = self.groups.len() as u32;
        self.groups.push(Group {
            key,
            columns: 0,
            rows: Table::new(varying.len()),
            latest_key: smallvec::smallvec![Value::UNSET; varying.len()],
            latest_row: None,
            varying,
        });
        self.newest_groups[key]
    }

    /// The answer in this row, unless it has not been asked for.
    #[inline(always)]
    pub fn kept(&self, opaque: Opaque, row: Value) -> Option<Value> {
        let row = Row::of_word(row);
        let answer = (opaque.column < row.columns).then(|| self.values[row.start + opaque.column as usize]);
        answer.filter(|answer| *answer != Value::UNSET)
    }

    /// The terms whose values pick a row of a group.
    pub fn varying_in(&self, group: u32) -> &[TermId] {
        &self.groups[group as usize].varying
    }

    /// Adds a term to a group, whose row is given by the term `row`.
    pub fn add(&mut self, asked: Asked, group: u32, row: TermId) -> Opaque {
        let column = self.groups[group as usize].columns;
        self.groups[group as usize].columns += 1;
        Opaque { row, column, number: self.add_unkept(asked), group }
    }

    pub fn add_unkept(&mut self, asked: Asked) -> u32 {
        self.asked.push(asked);
        self.asked.len() as u32 - 1
    }

    /// Gives a group's latest values a row with all its columns.
    fn widened_row(&mut self, group: usize, meter: &Meter) -> Result<Row> {
        let Group { columns, ref mut rows, ref latest_key, ref mut latest_row, .. } = self.groups[group];
        let row = Row { start: self.values.len(), columns };
        if let Some(old) = latest_row.replace(row) {
            self.values.extend_from_within(old.start..old.start + old.columns as usize);
        }
        rows.set(latest_key, row.word(), meter)?;
        self.values.resize(row.start + columns as usize, Value::UNSET);
        Ok(row)
    }
}

impl Runner<'_, '_> {
    /// The value of the term for a group's row. A row that is not there has no columns.
    #[inline(never)]
    pub(super) fn row_of(&mut self, group: usize) -> Going<Value> {
        let mut has_changed = false;
        for index in 0..self.circuit.terms.answers.groups[group].varying.len() {
            let value = self.value(self.circuit.terms.answers.groups[group].varying[index])?;
            has_changed |=
                std::mem::replace(&mut self.circuit.terms.answers.groups[group].latest_key[index], value) != value;
        }
        let group = &mut self.circuit.terms.answers.groups[group];
        if has_changed {
            group.latest_row = group.rows.get(&group.latest_key).map(Row::of_word);
        }
        Ok(group.latest_row.map_or(Value::ZERO, Row::word))
    }

    #[inline]
    pub(super) fn recall(&mut self, opaque: Opaque) -> Going<Value> {
        let row = self.value(opaque.row)?;
        self.circuit.terms.answers.kept(opaque, row).map_or_else(|| self.ask_and_keep(opaque), Ok)
    }

    #[inline(never)]
    pub(super) fn ask(&mut self, asked: u32) -> Going<Value> {
        let (question, names) = match &self.circuit.terms.answers.asked[asked as usize] {
            Asked::Term(term) => return self.value(*term),
            Asked::Evaluator(question, names) => (*question, Names::from_slice(names)),
        };
        // Working out one term may bind the names of another, so all have their values first.
        names.iter().try_for_each(|(_, term)| self.value(*term).map(drop))?;
        names.iter().for_each(|(name, term)| self.evaluator.bind(*name, self.circuit.terms.latest(*term)));
        self.circuit.effort += ASK_WORK;
        self.answer(question)
    }

    #[inline(never)]
    fn ask_and_keep(&mut self, opaque: Opaque) -> Going<Value> {
        let answer = self.ask(opaque.number)?;
        let mut row = Row::of_word(self.circuit.terms.latest(opaque.row));
        if opaque.column >= row.columns {
            row = self.circuit.terms.answers.widened_row(opaque.group as usize, self.evaluator.meter)?;
            self.circuit.terms.set(opaque.row, row.word());
            self.count_memory()?;
        }
        self.circuit.terms.answers.values[row.start + opaque.column as usize] = answer;
        Ok(answer)
    }
}
