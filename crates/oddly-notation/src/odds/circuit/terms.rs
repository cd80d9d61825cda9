//! The values in a circuit, as functions of its inputs. In the circuit of `turn(pot)`, `pot + r` with `r` at 4 is a *term*.
//!
//! Equal terms are one, and each is worked out at most once in a run. Whatever depends on no input is worked out when the
//! term is made. Plain arithmetic is done here. Anything else is *opaque*: see [`answers`](super::answers).

use oddly_chain::recurrence::{Going, MOST_VALUES, Stop};
use oddly_core::outcome::{Numbering, Relation, Value};
use oddly_core::stack::deeper;
use smallvec::SmallVec;

use super::Runner;
use super::answers::{Answers, Asked, Opaque};
use super::questions::Question;
use crate::arithmetic::{Operator, is_true};
use crate::checked::Checked;
use crate::ops::{Link, NodeRef, Slot};
use crate::plan::{Expr, Op};
use crate::world::may_differ_elsewhere;

/// Terms are worked out by recursion, so one may be made of at most this many within each other.
const DEEPEST: u32 = 100;
/// A chain or an `if` with more parts than this is opaque.
const MOST_PARTS: usize = 8;
const TERM_BYTES: usize = 150;
/// The inputs, and the accumulator's 0, come before the terms that have keys.
const UNKEYED: usize = MOST_VALUES + 1;
/// The run in which a term that never changes was worked out.
const ALWAYS: u32 = u32::MAX;

/// The first [`MOST_VALUES`] are the inputs.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TermId(pub u32);

/// What some names stand for.
pub(super) type Names = SmallVec<[(Slot, TermId); 8]>;

#[derive(Clone, Copy)]
enum Term {
    /// An input, or a value that is known. Its cell is never out of date.
    Given,
    /// Working it out goes wrong.
    Failure,
    Arithmetic(Operator, TermId, TermId),
    Compare(Relation, TermId, TermId),
    /// A test, and the values for yes and for no.
    If([TermId; 3]),
    /// Where the answers of a group of opaque terms are, for the values in this run. It has the group's number.
    Row(u32),
    Opaque(Opaque),
    /// An opaque term whose answers are not worth keeping. It is an index into what is asked.
    Unkept(u32),
}

#[derive(Clone, Copy)]
struct Cell {
    value: Value,
    run: u32,
}

/// What a term is made from.
#[derive(Clone, Copy, Default)]
struct Origin {
    /// How many terms lie within each other in it.
    depth: u32,
    /// It has one value for each row of this group.
    settled_by: Option<u32>,
}

pub(super) struct Terms {
    terms: Vec<Term>,
    cells: Vec<Cell>,
    origins: Vec<Origin>,
    keys: Numbering<Value>,
    pub answers: Answers,
    /// The number of the run at hand, and how many inputs it has.
    run: u32,
    inputs: usize,
}

impl TermId {
    /// The 0 that stands in for an accumulator. Unlike any other 0, it never becomes an input.
    pub const NOTHING_ACCUMULATED: TermId = TermId(MOST_VALUES as u32);

    pub fn is_input(self) -> bool {
        self.index() < MOST_VALUES
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }

    pub fn word(self) -> Value {
        Value::count(self.0.into())
    }
}

impl Default for Terms {
    fn default() -> Terms {
        Terms {
            terms: vec![Term::Given; UNKEYED],
            cells: vec![Cell { value: Value::ZERO, run: ALWAYS }; UNKEYED],
            origins: vec![Origin::default(); UNKEYED],
            keys: Numbering::default(),
            answers: Answers::default(),
            run: 1,
            inputs: 0,
        }
    }
}

impl Terms {
    pub fn bytes(&self) -> usize {
        self.terms.len() * TERM_BYTES + self.answers.bytes()
    }

    #[inline]
    pub fn set_inputs(&mut self, values: &[Value]) {
        self.cells.iter_mut().zip(values).for_each(|(cell, value)| cell.value = *value);
        self.inputs = values.len();
    }

    /// Puts the values of the last run out of date.
    #[inline]
    pub fn start_run(&mut self) -> Going<()> {
        self.run += 1;
        if self.run < ALWAYS { Ok(()) } else { Err(Stop::Unsuited) }
    }

    #[inline(always)]
    fn update(&mut self, term: TermId, value: Value) -> Value {
        let cell = &mut self.cells[term.index()];
        cell.value = value;
        cell.run = self.run;
        value
    }

    /// A term's value in this run, if that has been worked out or is kept.
    #[inline(always)]
    fn at_hand(&self, term: TermId) -> Option<Value> {
        let current = |term: TermId| Some(&self.cells[term.index()]).filter(|cell| cell.run >= self.run);
        current(term).map(|cell| cell.value).or_else(|| match self.terms[term.index()] {
            Term::Opaque(opaque) => self.answers.kept(opaque, current(opaque.row)?.value),
            _ => None,
        })
    }

    /// The same, or else if it is one step on whole numbers from such terms.
    #[inline(always)]
    fn at_once(&self, term: TermId) -> Option<Value> {
        let whole = |term: TermId| self.at_hand(term)?.whole();
        match self.terms[term.index()] {
            Term::Arithmetic(operator, a, b) => Value::plain(operator.on_wholes(whole(a)?, whole(b)?)?),
            Term::Compare(relation, a, b) => Some(Value::truth(relation.holds(whole(a)?.cmp(&whole(b)?)))),
            _ => self.at_hand(term),
        }
    }

    /// The group whose row settles all these terms, if any of them needs an answer from it.
    fn settling_group(&self, terms: impl Iterator<Item = TermId> + Clone) -> Option<u32> {
        let group_of = |term: TermId| self.origins[term.index()].settled_by;
        let group = terms.clone().find_map(group_of)?;
        let in_key = |term: &TermId| self.answers.varying_in(group).contains(term);
        let is_settled = |term: TermId| {
            let by_its_group = group_of(term).is_some_and(|own| self.answers.varying_in(own).iter().all(in_key));
            by_its_group || in_key(&term) || self.known(term).is_some()
        };
        terms.clone().all(is_settled).then_some(group)
    }

    fn origin_of(&self, parts: impl Iterator<Item = TermId> + Clone) -> Origin {
        let deepest = parts.clone().map(|part| self.origins[part.index()].depth).max();
        Origin { depth: 1 + deepest.unwrap_or(0), settled_by: self.settling_group(parts) }
    }

    /// Whether no two positions of this run's site agree in all these terms.
    fn tell_positions_apart(&self, terms: &Names) -> bool {
        self.inputs > 0 && (0..self.inputs).all(|input| terms.iter().any(|(_, term)| term.index() == input))
    }

    /// Its value when it was last worked out.
    pub fn latest(&self, term: TermId) -> Value {
        self.cells[term.index()].value
    }

    pub fn set(&mut self, term: TermId, value: Value) {
        self.cells[term.index()].value = value;
    }

    /// Its value, if that depends on no input.
    pub fn known(&self, term: TermId) -> Option<Value> {
        (!term.is_input() && matches!(self.terms[term.index()], Term::Given)).then(|| self.cells[term.index()].value)
    }
}

pub(super) fn term_named(names: &Names, name: Slot) -> TermId {
    names.iter().rfind(|(known, _)| *known == name).expect("each name that is read has a term").1
}

/// What tells the kinds of term apart in their keys.
enum Tag {
    Known,
    Failure,
    Arithmetic,
    Compare,
    If,
    Row,
    Opaque,
    Unkept,
    Shortcut,
}

impl Runner<'_, '_> {
    /// The term with this key. If it is new, it is what `make` gives.
    fn term(
        &mut self,
        tag: Tag,
        key: &[Value],
        origin: Origin,
        make: impl FnOnce(&mut Terms) -> Term,
    ) -> Going<TermId> {
        let terms = &mut self.circuit.terms;
        let key: SmallVec<[Value; 12]> = [Value::count(tag as u64)].iter().chain(key).copied().collect();
        let number = UNKEYED + terms.keys.number(&key, self.evaluator.meter)?;
        if number == terms.terms.len() {
            let term = if origin.depth > DEEPEST { Term::Failure } else { make(terms) };
            let run = if matches!(term, Term::Given) { ALWAYS } else { 0 };
            terms.terms.push(term);
            terms.cells.push(Cell { value: key[key.len() - 1], run });
            terms.origins.push(origin);
        }
        Ok(TermId(number as u32))
    }

    fn origin_of(&self, parts: &[TermId]) -> Origin {
        self.circuit.terms.origin_of(parts.iter().copied())
    }

    pub(super) fn constant(&mut self, value: Value) -> Going<TermId> {
        self.term(Tag::Known, &[value], Origin::default(), |_| Term::Given)
    }

    /// A mistake counts only if a run comes to it.
    pub(super) fn constant_or_failure(&mut self, value: Going<Value>) -> Going<TermId> {
        match value {
            Err(Stop::Unsuited) => self.term(Tag::Failure, &[], Origin::default(), |_| Term::Failure),
            value => self.constant(value?),
        }
    }

    fn both_known(&self, a: TermId, b: TermId) -> Option<(Value, Value)> {
        self.circuit.terms.known(a).zip(self.circuit.terms.known(b))
    }

    pub(super) fn arithmetic(&mut self, operator: Operator, a: TermId, b: TermId) -> Going<TermId> {
        if let Some((a, b)) = self.both_known(a, b) {
            return self.constant_or_failure(operator.on_values(a, b, self.evaluator.store).map_err(Stop::from));
        }
        let key = [Value::count(operator as u64), a.word(), b.word()];
        self.term(Tag::Arithmetic, &key, self.origin_of(&[a, b]), |_| Term::Arithmetic(operator, a, b))
    }

    fn comparison(&mut self, relation: Relation, a: TermId, b: TermId) -> Going<TermId> {
        if let Some((a, b)) = self.both_known(a, b) {
            return self.constant_or_failure(
                relation.holds_of(a, b, self.evaluator.store).map(Value::truth).map_err(Stop::from),
            );
        }
        let key = [Value::count(relation as u64), a.word(), b.word()];
        self.term(Tag::Compare, &key, self.origin_of(&[a, b]), |_| Term::Compare(relation, a, b))
    }

    /// Whether a test holds, if that depends on no input.
    pub(super) fn known_truth(&self, test: TermId) -> Option<bool> {
        is_true(self.circuit.terms.known(test)?, self.evaluator.store).ok()
    }

    /// The term that is `way(true)` where a test holds, and `way(false)` where it does not.
    fn either(
        &mut self,
        test: Expr,
        names: &Names,
        way: &mut dyn FnMut(&mut Self, bool) -> Going<TermId>,
    ) -> Going<TermId> {
        let test = self.term_of(test, names)?;
        if let Some(truth) = self.known_truth(test) {
            return way(self, truth);
        }
        let parts = [test, way(self, true)?, way(self, false)?];
        let origin = self.origin_of(&parts);
        let term = self.term(Tag::If, &parts.map(TermId::word), origin, |_| Term::If(parts))?;
        self.shortcut(term, origin)
    }

    /// The term for a part that rolls no dice.
    pub(super) fn term_of(&mut self, expr: Expr, names: &Names) -> Going<TermId> {
        deeper(|| self.term_of_node(expr, names))
    }

    fn term_of_node(&mut self, expr: Expr, names: &Names) -> Going<TermId> {
        let (checked, plan) = (self.evaluator.checked, self.evaluator.plan);
        match &plan[expr].op {
            Op::Const(value) => self.constant(*value),
            Op::Name(name) => Ok(term_named(names, *name)),
            Op::Chain(first, links) if is_plain_chain(links, checked) => {
                links.iter().try_fold(self.term_of(*first, names)?, |so_far, link| {
                    self.term_of(link.operand, names).and_then(|next| self.arithmetic(link.operator, so_far, next))
                })
            }
            Op::Compare(left, relation, right) => {
                let [left, right] = [self.term_of(*left, names)?, self.term_of(*right, names)?];
                self.comparison(*relation, left, right)
            }
            Op::Not(inner) => self.either(*inner, names, &mut |this, truth| this.constant(Value::truth(!truth))),
            Op::All(parts) if parts.len() <= MOST_PARTS => self.until_one_is(parts, false, names),
            Op::Any(parts) if parts.len() <= MOST_PARTS => self.until_one_is(parts, true, names),
            Op::If(branches, otherwise) if branches.len() == 1 => {
                let branch = branches[0];
                self.either(branch.condition, names, &mut |this, truth| {
                    this.term_of(if truth { branch.result } else { *otherwise }, names)
                })
            }
            _ => self.opaque(Question::Value(expr), &plan[expr].facts.free, names),
        }
    }

    fn until_one_is(&mut self, parts: &[Expr], wanted: bool, names: &Names) -> Going<TermId> {
        let Some((first, later)) = parts.split_first() else { return self.constant(Value::truth(!wanted)) };
        self.either(*first, names, &mut |this, truth| match truth == wanted {
            true => this.constant(Value::truth(wanted)),
            false => this.until_one_is(later, wanted, names),
        })
    }

    /// The term for the answer to a question, which depends on the names that are `read`.
    pub(super) fn opaque(&mut self, question: Question, read: &[Slot], names: &Names) -> Going<TermId> {
        let names: Names = read.iter().map(|name| (*name, term_named(names, *name))).collect();
        let terms = || names.iter().map(|(_, term)| *term);
        let key: SmallVec<[Value; 12]> = question.key().into_iter().chain(terms().map(TermId::word)).collect();
        let varying: Names =
            names.iter().copied().filter(|(_, term)| self.circuit.terms.known(*term).is_none()).collect();
        let origin = self.circuit.terms.origin_of(terms());
        let has_one_value = matches!(question, Question::Value(_) | Question::ValueWithCard(..));
        let asked = Asked::Evaluator(question, names);
        if varying.is_empty() || (has_one_value && self.circuit.terms.tell_positions_apart(&varying)) {
            let term = self.term(Tag::Unkept, &key, Origin { settled_by: None, ..origin }, |terms| {
                Term::Unkept(terms.answers.add_unkept(asked))
            })?;
            return if varying.is_empty() { self.folded(term) } else { Ok(term) };
        }
        let group = self.circuit.terms.answers.group_for(&varying, self.evaluator.meter)?;
        let term = self.kept(Tag::Opaque, &key, origin.depth, group, asked)?;
        self.shortcut(term, origin)
    }

    /// A term with the value of another, which is kept in the row that settles it, if one does. `size(without(deck, 7))` is
    /// then kept with the deck, and the smaller deck need not be looked up.
    fn shortcut(&mut self, term: TermId, origin: Origin) -> Going<TermId> {
        let Some(group) = origin.settled_by else { return Ok(term) };
        let group = self.circuit.terms.answers.group_like(group);
        self.kept(Tag::Shortcut, &[term.word()], origin.depth + 1, group, Asked::Term(term))
    }

    /// The known term with the value of one that depends on no input.
    fn folded(&mut self, term: TermId) -> Going<TermId> {
        let value = self.value(term);
        let folded = self.constant_or_failure(value)?;
        if self.circuit.terms.known(folded).is_some() {
            self.circuit.terms.cells[term.index()].run = ALWAYS;
        }
        Ok(folded)
    }

    /// The term with this key. If it is new, it gets a column of a group.
    fn kept(&mut self, tag: Tag, key: &[Value], depth: u32, group: u32, asked: Asked) -> Going<TermId> {
        let origin = Origin { depth, settled_by: Some(group) };
        let row = self.term(Tag::Row, &[Value::count(group.into())], origin, |_| Term::Row(group))?;
        self.term(tag, key, origin, |terms| Term::Opaque(terms.answers.add(asked, group, row)))
    }

    /// The value of a term in this run.
    #[inline(always)]
    pub(super) fn value(&mut self, term: TermId) -> Going<Value> {
        let cell = self.circuit.terms.cells[term.index()];
        if cell.run >= self.circuit.terms.run { Ok(cell.value) } else { self.work_out(term) }
    }

    #[inline(always)]
    pub(super) fn holds(&mut self, test: TermId) -> Going<bool> {
        match self.value(test)? {
            Value::ZERO => Ok(false),
            Value::ONE => Ok(true),
            value => Ok(is_true(value, self.evaluator.store)?),
        }
    }

    /// Most terms are plain arithmetic on parts that are up to date, or answers that are kept. Those take no further call.
    fn work_out(&mut self, term: TermId) -> Going<Value> {
        match self.circuit.terms.at_once(term) {
            Some(value) => Ok(self.circuit.terms.update(term, value)),
            None => self.work_out_parts(term),
        }
    }

    #[inline(never)]
    fn work_out_parts(&mut self, term: TermId) -> Going<Value> {
        let store = self.evaluator.store;
        let value = match self.circuit.terms.terms[term.index()] {
            Term::Arithmetic(operator, a, b) => operator.on_values(self.value(a)?, self.value(b)?, store)?,
            Term::Compare(relation, a, b) => Value::truth(relation.holds_of(self.value(a)?, self.value(b)?, store)?),
            Term::If([test, yes, no]) => self.holds(test).and_then(|holds| self.value(if holds { yes } else { no }))?,
            Term::Row(group) => self.row_of(group as usize)?,
            Term::Opaque(opaque) => self.recall(opaque)?,
            Term::Unkept(asked) => self.ask(asked)?,
            Term::Failure | Term::Given => return Err(Stop::Unsuited),
        };
        Ok(self.circuit.terms.update(term, value))
    }
}

/// A node of the plan as a part of a key.
pub(super) fn word_of(expr: Expr) -> Value {
    Value::count(expr.index() as u64)
}

/// Whether a chain is worked out by terms. The evaluator gives the note on a remainder.
pub(super) fn is_plain_chain(links: &[Link<Expr>], checked: &Checked) -> bool {
    links.len() < MOST_PARTS && !links.iter().any(|link| may_differ_elsewhere(link.operator, checked))
}
