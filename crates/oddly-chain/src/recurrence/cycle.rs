//! Solves the tapes of positions that depend on each other, by Gauss-Seidel value iteration.
//!
//! That finds the true means only if every strategy leaves the cycle, since the equations then have one solution. So
//! the greatest chance of staying is iterated first, until it is below 1 everywhere. Most cycles pass through one
//! position, so that the error shrinks by one factor in each sweep, and Aitken's extrapolation removes it.

use std::ops::Range;

use oddly_core::meter::Meter;

use super::tape::{Combine, Operand, Step, Tape, folded};
use super::{Going, Stop};

const MOST_SWEEPS_TO_LEAVE: usize = 16;
const MOST_SWEEPS: usize = 400;
/// A chance of staying has to be this far below 1, so that rounding cannot be why.
const LEAST_LEAVING: f64 = 1e-9;
/// Iteration ends when no value changes by more than this share of its size.
const SETTLED: f64 = 2e-15;
/// Values are extrapolated after this many sweeps in a row, in this many sweeps from the start.
const PLAIN_SWEEPS: usize = 3;
const EXTRAPOLATED_SWEEPS: usize = 60;
/// If the error shrinks more slowly than by this factor, a small change does not show that it is small.
const SLOWEST: f64 = 0.995;
const TERM_WORK: usize = 3;

struct Equation {
    /// Which value it gives.
    unknown: u32,
    combine: Combine,
    constant: f64,
    terms: Range<u32>,
}

struct Term {
    weight: f64,
    unknown: u32,
}

/// There is an unknown for each step of the tape from `first` on. It is kept between cycles for its memory alone.
#[derive(Default)]
pub(super) struct Equations {
    first: u32,
    equations: Vec<Equation>,
    terms: Vec<Term>,
    values: Vec<f64>,
    is_constant: Vec<bool>,
    /// Of each equation's value, in the latest sweep.
    changes: Vec<f64>,
    /// Something is subtracted, so a small value is known only as well as the large ones that it comes from.
    is_signed: bool,
}

/// What a sweep has done.
struct Sweep {
    /// The factor from the changes of the sweep before to those of this one, by least squares.
    ratio: f64,
    is_settled: bool,
}

impl Equations {
    /// Takes the steps of each position, in the order in which they are to be swept. What is known already is folded in.
    pub fn set_up(
        &mut self,
        tape: &Tape,
        first: u32,
        positions: impl Iterator<Item = Range<u32>>,
        input: impl Fn(u32) -> Operand,
    ) {
        let unknowns = (tape.len() - first) as usize;
        self.first = first;
        self.is_signed = false;
        self.equations.clear();
        self.terms.clear();
        self.values.clear();
        self.values.resize(unknowns, 0.0);
        self.is_constant.clear();
        self.is_constant.resize(unknowns, false);
        for step in positions.flatten() {
            let Step { combine, so_far: mut constant, .. } = tape.steps[step as usize];
            let start = self.terms.len() as u32;
            for term in tape.terms_of(step) {
                let operand = term.source.as_pending().map_or(Operand::of(term.source), &input);
                match operand.source().map(|source| source.as_step() - first as usize) {
                    None => constant = combine.with(constant, term.weight, operand.as_number()),
                    Some(unknown) if self.is_constant[unknown] => {
                        constant = combine.with(constant, term.weight, self.values[unknown])
                    }
                    Some(unknown) => self.terms.push(Term { weight: term.weight, unknown: unknown as u32 }),
                }
                self.is_signed |= term.weight < 0.0;
            }
            self.is_signed |= constant < 0.0 && constant.is_finite();
            let unknown = step - first;
            if self.terms.len() as u32 == start {
                self.is_constant[unknown as usize] = true;
                self.values[unknown as usize] = constant;
            } else {
                self.equations.push(Equation { unknown, combine, constant, terms: start..self.terms.len() as u32 });
            }
        }
    }

    pub fn value_of(&self, step: u32) -> f64 {
        self.values[(step - self.first) as usize]
    }

    pub fn solve(&mut self, meter: &Meter) -> Going<()> {
        self.check_is_left(meter)?;
        self.fill(0.0);
        self.changes.clear();
        self.changes.resize(self.equations.len(), 0.0);
        for sweeps in 1..=MOST_SWEEPS {
            meter.charge(TERM_WORK * self.terms.len())?;
            let Sweep { ratio, is_settled } = self.sweep();
            if is_settled {
                return Ok(());
            } else if sweeps % PLAIN_SWEEPS == 0 && sweeps <= EXTRAPOLATED_SWEEPS && ratio.abs() < SLOWEST {
                for (equation, change) in self.equations.iter().zip(&self.changes) {
                    self.values[equation.unknown as usize] += change * ratio / (1.0 - ratio);
                }
            }
        }
        Err(Stop::Unsuited)
    }

    fn fill(&mut self, value: f64) {
        self.equations.iter().for_each(|equation| self.values[equation.unknown as usize] = value);
    }

    #[inline]
    fn terms_of(&self, equation: &Equation) -> impl Iterator<Item = (f64, f64)> {
        let terms = &self.terms[equation.terms.start as usize..equation.terms.end as usize];
        terms.iter().map(|term| (term.weight, self.values[term.unknown as usize]))
    }

    /// Stops unless each strategy has some chance of leaving, from each position.
    fn check_is_left(&mut self, meter: &Meter) -> Going<()> {
        self.fill(1.0);
        for _ in 0..MOST_SWEEPS_TO_LEAVE {
            meter.charge(TERM_WORK * self.terms.len())?;
            let mut highest = 0.0f64;
            for equation in &self.equations {
                let combine = if equation.combine == Combine::Sum { Combine::Sum } else { Combine::Greatest };
                let staying =
                    folded(combine, 0.0, self.terms_of(equation).map(|(weight, staying)| (weight.abs(), staying)));
                self.values[equation.unknown as usize] = staying;
                highest = highest.max(staying);
            }
            if highest < 1.0 - LEAST_LEAVING {
                return Ok(());
            }
        }
        Err(Stop::Unsuited)
    }

    fn sweep(&mut self) -> Sweep {
        let [mut along, mut squared] = [0.0; 2];
        let [mut largest, mut largest_change] = [0.0f64; 2];
        let mut are_all_settled = true;
        for (index, equation) in self.equations.iter().enumerate() {
            let value = folded(equation.combine, equation.constant, self.terms_of(equation));
            let change = value - std::mem::replace(&mut self.values[equation.unknown as usize], value);
            let before = std::mem::replace(&mut self.changes[index], change);
            along += before * change;
            squared += before * before;
            are_all_settled &= change.abs() <= SETTLED * value.abs();
            largest = Combine::Greatest.with(largest, 1.0, value.abs());
            largest_change = Combine::Greatest.with(largest_change, 1.0, change.abs());
        }
        Sweep {
            ratio: along / squared,
            is_settled: are_all_settled || (self.is_signed && largest_change <= SETTLED * largest),
        }
    }
}
