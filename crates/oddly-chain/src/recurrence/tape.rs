//! What is left to do for a mean that depends on others which are not known yet.
//!
//! `best(3, (a + b) / 2)`, with `a` known to be 4, is two *steps*: `2 + b / 2`, and the greater of 3 and that.

use std::ops::Range;

use oddly_core::outcome::Value;

/// Where a number will come from: a step of the tape, or a pending position.
#[derive(Clone, Copy, PartialEq)]
pub struct Source(u32);

impl Source {
    const PENDING: u32 = 1 << 31;

    #[inline]
    pub(super) fn step(step: u32) -> Source {
        Source(step)
    }

    #[inline]
    pub(super) fn pending(pending: u32) -> Source {
        Source(Source::PENDING | pending)
    }

    #[inline]
    pub(super) fn as_pending(self) -> Option<u32> {
        (self.0 & Source::PENDING != 0).then_some(self.0 & !Source::PENDING)
    }

    #[inline]
    pub(super) fn as_step(self) -> usize {
        self.0 as usize
    }
}

/// A mean, or where it will come from. A source is the payload of a NaN that no arithmetic gives, so either is one word.
#[derive(Clone, Copy, PartialEq)]
pub struct Operand(u64);

impl Operand {
    /// The upper half of that NaN.
    const SOURCE: u64 = 0x7ff8_0001;
    /// These two are neither a mean nor a source. A caller marks with them what it has not worked out.
    pub const UNVISITED: Operand = Operand(0x7ff8_0002 << u32::BITS);
    pub const UNDER_WAY: Operand = Operand(0x7ff8_0003 << u32::BITS);

    #[inline]
    pub fn number(number: f64) -> Operand {
        Operand(number.to_bits())
    }

    #[inline]
    pub(super) fn of(source: Source) -> Operand {
        Operand(Operand::SOURCE << u32::BITS | u64::from(source.0))
    }

    #[inline]
    pub(super) fn source(self) -> Option<Source> {
        (self.0 >> u32::BITS == Operand::SOURCE).then_some(Source(self.0 as u32))
    }

    /// The mean, unless this is a source or a mark.
    #[inline]
    pub fn known(self) -> Option<f64> {
        Some(self.as_number()).filter(|number| !number.is_nan())
    }

    #[inline]
    pub fn is_mark(self) -> bool {
        self == Operand::UNVISITED || self == Operand::UNDER_WAY
    }

    #[inline]
    pub(super) fn as_number(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline]
    pub(super) fn word(self) -> Value {
        self.known().map_or(Value::of_word(self.0 as i64), Value::of_bits)
    }

    #[inline]
    pub(super) fn of_word(word: Value) -> Operand {
        Operand(word.word() as u64)
    }
}

/// How a step makes one number of its terms.
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    /// Each times its weight.
    Sum,
    Greatest,
    Least,
}

impl Combine {
    /// What no terms come to.
    #[inline]
    pub fn start(self) -> f64 {
        match self {
            Combine::Sum => 0.0,
            Combine::Greatest => f64::NEG_INFINITY,
            Combine::Least => f64::INFINITY,
        }
    }

    #[inline(always)]
    pub(super) fn with(self, so_far: f64, weight: f64, number: f64) -> f64 {
        match self {
            Combine::Sum => so_far + weight * number,
            Combine::Greatest if number > so_far => number,
            Combine::Least if number < so_far => number,
            _ => so_far,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub combine: Combine,
    /// What the terms that were known came to. After a replay it is what all of them do.
    pub so_far: f64,
    /// Where its terms end.
    pub end: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub weight: f64,
    pub source: Source,
}

/// A step that is being made.
pub struct Mark {
    combine: Combine,
    so_far: f64,
    first_term: usize,
}

impl Mark {
    /// Adds some terms, each a weight and an operand, up to the first that is not known. Says how many it has added.
    #[inline(always)]
    pub fn add_known<T>(&mut self, terms: &[T], read: impl Fn(&T) -> (f64, Operand)) -> usize {
        let combine = self.combine;
        let mut count = 0;
        // Each addition has to wait for the one before, so pairs are added up first.
        for [first, second] in terms.as_chunks::<2>().0 {
            let [(first_weight, first), (second_weight, second)] = [read(first), read(second)];
            let Some((first, second)) = first.known().zip(second.known()) else { break };
            let first = if combine == Combine::Sum { first_weight * first } else { first };
            self.so_far = combine.with(self.so_far, 1.0, combine.with(first, second_weight, second));
            count += 2;
        }
        if let Some((weight, operand)) = terms.get(count).map(read)
            && let Some(number) = operand.known()
        {
            self.so_far = combine.with(self.so_far, weight, number);
            count += 1;
        }
        count
    }
}

#[derive(Default)]
pub struct Tape {
    pub(super) steps: Vec<Step>,
    terms: Vec<Term>,
    /// The terms of the steps that are being made, each of which is part of the one before.
    unplaced: Vec<Term>,
}

impl Tape {
    #[inline(always)]
    pub fn begin(&self, combine: Combine) -> Mark {
        Mark { combine, so_far: combine.start(), first_term: self.unplaced.len() }
    }

    /// Only a sum uses the weight.
    #[inline(always)]
    pub fn add(&mut self, mark: &mut Mark, weight: f64, operand: Operand) {
        match operand.source() {
            None => mark.so_far = mark.combine.with(mark.so_far, weight, operand.as_number()),
            Some(source) => self.unplaced.push(Term { weight, source }),
        }
    }

    /// Nothing is written if all its terms are known.
    #[inline(always)]
    pub fn end(&mut self, mark: Mark) -> Operand {
        if self.unplaced.len() == mark.first_term { Operand::number(mark.so_far) } else { self.write(mark) }
    }

    fn write(&mut self, Mark { combine, so_far, first_term }: Mark) -> Operand {
        self.terms.extend_from_slice(&self.unplaced[first_term..]);
        self.unplaced.truncate(first_term);
        self.steps.push(Step { combine, so_far, end: self.terms.len() as u32 });
        Operand::of(Source::step(self.len() - 1))
    }

    /// Makes sure that the steps from `first` on end with one that gives `mean`.
    pub(super) fn end_with(&mut self, mean: Operand, first: u32) {
        if self.len() == first || mean.source() != Some(Source::step(self.len() - 1)) {
            let mut mark = self.begin(Combine::Sum);
            self.add(&mut mark, 1.0, mean);
            self.write(mark);
        }
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.steps.len() as u32
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.steps[..]) + size_of_val(&self.terms[..])
    }

    #[inline]
    pub(super) fn first_term(&self, step: u32) -> u32 {
        step.checked_sub(1).map_or(0, |before| self.steps[before as usize].end)
    }

    #[inline]
    pub(super) fn source(&self, term: u32) -> Source {
        self.terms[term as usize].source
    }

    #[inline]
    pub(super) fn terms_of(&self, step: u32) -> &[Term] {
        &self.terms[self.first_term(step) as usize..self.steps[step as usize].end as usize]
    }

    pub(super) fn truncate(&mut self, steps: u32) {
        self.terms.truncate(self.first_term(steps) as usize);
        self.steps.truncate(steps as usize);
    }

    /// Works out some steps, now that their pending positions have means. Gives the value of the last.
    #[inline]
    pub(super) fn replay(&mut self, steps: Range<u32>, mean_of: impl Fn(u32) -> f64) -> f64 {
        for step in steps.clone() {
            let Step { combine, so_far, .. } = self.steps[step as usize];
            let value_of =
                |source: Source| source.as_pending().map_or_else(|| self.steps[source.as_step()].so_far, &mean_of);
            let terms = self.terms_of(step).iter().map(|term| (term.weight, value_of(term.source)));
            self.steps[step as usize].so_far = folded(combine, so_far, terms);
        }
        self.steps[steps.end as usize - 1].so_far
    }
}

/// Combines some numbers, each after its weight. Each way of combining has a loop of its own, which has no branches.
#[inline(always)]
pub(super) fn folded(combine: Combine, start: f64, terms: impl Iterator<Item = (f64, f64)>) -> f64 {
    match combine {
        Combine::Sum => terms.fold(start, |so_far, (weight, number)| Combine::Sum.with(so_far, weight, number)),
        Combine::Greatest => terms.fold(start, |so_far, (_, number)| Combine::Greatest.with(so_far, 1.0, number)),
        Combine::Least => terms.fold(start, |so_far, (_, number)| Combine::Least.with(so_far, 1.0, number)),
    }
}
