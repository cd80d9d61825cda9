//! A call whose `:n` or `:s` parameters were given dice: the body runs for each roll, and the results are mixed.

use std::rc::Rc;

use super::results::Results;
use super::{Machine, STEP_WORK};
use crate::anydice::code::{Function, Parameter, Type};
use crate::anydice::context::Warning;
use crate::anydice::outcomes::{too_rare, with_every_outcome};
use crate::anydice::rolls::{Faces, Rolls};
use crate::anydice::value::Value;
use crate::error::{Error, Result};
use crate::limits::MAX_RUNS;
use crate::number::{Ways, Weight};

/// One parameter that runs through the rolls of its argument.
pub(super) struct Wheel {
    pub parameter: usize,
    pub rolls: Rolls,
    /// The weight of this wheel's roll and those of the wheels to its right.
    pub ways: Ways,
}

pub(super) struct Expansion {
    /// The arguments; those that expand hold their current roll.
    pub values: Vec<Value>,
    /// The leftmost turns fastest.
    pub wheels: Vec<Wheel>,
    pub runs_left: u64,
    /// The runs that later shares of the same listing do.
    pub runs_after: u64,
    /// The runs left when the trial ends, and the work and the count of new dice when it began.
    trial_end: Option<u64>,
    pub start: (u64, usize),
    pub results: Results,
    /// Whether binding just the wheels that turned would leave some parameter wrong.
    pub rebind_all: bool,
    /// The caller's count of steps.
    pub steps: u64,
}

impl Machine<'_> {
    /// Sets up the first run. The frame has been pushed.
    pub(super) fn expand(&mut self, function: &Function, values: Vec<Value>) -> Result<()> {
        let (meter, mut wheels) = (self.context.meter, Vec::new());
        let is_ordered = !function.carried.is_empty();
        for (index, (parameter, value)) in function.parameters.iter().zip(&values).enumerate() {
            let pool = match (parameter.kind, value) {
                // A run for a rare outcome counts for as much as any other, if later runs can hear from it.
                (Type::Number | Type::Sequence, Value::Die(die)) if die.pool.is_none() && is_ordered => {
                    Faces::new(&with_every_outcome(die, meter)?, 1, false, meter)?
                }
                (Type::Sequence, Value::Die(die)) if is_ordered && die.one(meter)?.is_trimmed() => {
                    return Err(too_rare());
                }
                (Type::Number, Value::Die(die)) if is_ordered => {
                    Faces::new(&with_every_outcome(die, meter)?, 1, false, meter)?
                }
                (Type::Number, Value::Die(die)) => Faces::new(die.table(meter)?, 1, false, meter)?,
                (Type::Sequence, Value::Die(die)) => Faces::new(
                    die.one(meter)?,
                    die.count(),
                    die.count() > 1 && self.context.settings.highest_first,
                    meter,
                )?,
                _ => continue,
            };
            wheels.push(Wheel { parameter: index, rolls: Rolls::new(pool), ways: Ways::ONE });
        }
        let shares_name =
            |(i, a): (usize, &Parameter)| function.parameters[..i].iter().any(|b| a.register == b.register);
        let rebind_all = function.parameters.iter().any(|parameter| parameter.assigned)
            || function.parameters.iter().enumerate().any(shares_name);
        let mut expansion = self.expansion(values, wheels, rebind_all);
        meter.charge(500)?;
        if !self.explore(function, &mut expansion) {
            self.list(function, &mut expansion)?;
        }
        self.resume(function, expansion);
        Ok(())
    }

    pub(super) fn expansion(&self, values: Vec<Value>, wheels: Vec<Wheel>, rebind_all: bool) -> Box<Expansion> {
        let (results, steps) = (self.no_results(&wheels), self.steps);
        Box::new(Expansion {
            values,
            wheels,
            runs_left: 0,
            runs_after: 0,
            trial_end: None,
            start: (0, 0),
            results,
            rebind_all,
            steps,
        })
    }

    pub(super) fn no_results(&self, wheels: &[Wheel]) -> Results {
        let total = wheels.iter().fold(Ways::ONE, |total, wheel| total.times(&wheel.rolls.pool.total));
        Results::new(&total, wheels.iter().any(|wheel| wheel.rolls.pool.trimmed), self.context.meter)
    }

    /// Begins to list every roll.
    pub(super) fn list(&mut self, function: &Function, expansion: &mut Expansion) -> Result<()> {
        let runs = expansion.runs();
        if runs > MAX_RUNS {
            let about = if runs.is_finite() { format!("{runs:.1e}") } else { "more than 1e30".into() };
            let error = Error::limit(
                "roll-limit",
                format!("this function would have to run for {about} rolls, and the limit is 1e10"),
            );
            return Err(error.with_hint("use fewer dice, or ask the roll only questions such as R >= 7 and 1@R, and keep no count from run to run"));
        }
        self.context.meter.begin(runs * (30 + STEP_WORK * function.length) as f64)?;
        expansion.runs_left = runs as u64 - 1;
        expansion.trial_end = (runs as u64).checked_sub(self.shortcuts.trial_runs);
        expansion.start = (self.context.meter.work(), self.context.computed);
        self.bind(function, expansion, expansion.wheels.len(), true)
    }

    pub(super) fn resume(&mut self, function: &Function, expansion: Box<Expansion>) {
        (self.next, self.steps) = (function.start, 0);
        if let Some(frame) = self.frames.last_mut() {
            frame.expansion = Some(expansion);
        }
    }

    /// Binds the first `turned` wheels to their rolls, and with `all` every other parameter again too.
    #[inline]
    pub(super) fn bind(
        &mut self,
        function: &Function,
        expansion: &mut Expansion,
        turned: usize,
        all: bool,
    ) -> Result<()> {
        for index in (0..turned).rev() {
            let (wheel, right) = expansion.wheels[index..].split_at_mut(1);
            let (parameter, wheel) = (&function.parameters[wheel[0].parameter], &mut wheel[0]);
            wheel.ways =
                right.first().map_or_else(|| wheel.rolls.ways.clone(), |right| right.ways.times(&wheel.rolls.ways));
            let slot = if expansion.rebind_all || all {
                &mut expansion.values[wheel.parameter]
            } else {
                &mut self.registers[parameter.register as usize]
            };
            match (parameter.kind, &mut *slot) {
                (Type::Number, _) => *slot = Value::Number(wheel.rolls.roll[0]),
                (_, Value::Sequence(old)) if Rc::strong_count(old) == 1 => {
                    Rc::get_mut(old).into_iter().for_each(|old| old.items.copy_from_slice(&wheel.rolls.roll))
                }
                _ => *slot = Value::sequence(wheel.rolls.roll.iter().copied(), self.context.meter)?,
            }
        }
        if expansion.rebind_all || all {
            self.bind_all(function, expansion);
        }
        Ok(())
    }

    pub(super) fn bind_all(&mut self, function: &Function, expansion: &Expansion) {
        for (parameter, value) in function.parameters.iter().zip(&expansion.values).rev() {
            self.registers[parameter.register as usize] = value.clone();
        }
    }

    /// Takes one run's result. It sets up the next run, or after the last gives the call's value.
    #[inline]
    pub(super) fn next_run(&mut self, result: Value) -> Result<Option<Value>> {
        let (meter, frame) = (self.context.meter, self.frames.len() - 1);
        let (function, result) =
            (&self.program.functions[self.frames[frame].function], self.revealed(result)?.summed(meter)?);
        let Some(mut expansion) = self.frames[frame].expansion.take() else { return Ok(None) };
        expansion.results.add(result, &expansion.wheels[0].ways, meter)?;
        meter.charge(30 + STEP_WORK * function.length)?;
        if expansion.rebind_all && expansion.runs_left + expansion.runs_after > 0 {
            self.check_leaks(function, &expansion)?;
        }
        if expansion.runs_left == 0 && self.is_share && frame == 0 {
            (self.frames[0].expansion, self.next) = (Some(expansion), self.program.code.len() - 1);
            return Ok(None);
        } else if expansion.runs_left == 0
            || (expansion.trial_end == Some(expansion.runs_left) && self.share_out(function, &mut expansion)?)
        {
            return self.finish(*expansion).map(Some);
        }
        expansion.runs_left -= 1;
        let turned = expansion.wheels.iter_mut().position(|wheel| wheel.rolls.advance()).map_or(0, |last| last + 1);
        self.bind(function, &mut expansion, turned, false)?;
        self.resume(function, expansion);
        Ok(None)
    }

    /// The parameters whose changes AnyDice would carry into the next run.
    pub(super) fn leaky<'f>(
        function: &'f Function,
        expansion: &Expansion,
    ) -> impl Iterator<Item = (usize, &'f Parameter)> + use<'f> {
        let first = expansion.wheels[0].parameter;
        let is_own = move |index: usize, register| {
            function.parameters[..index].iter().all(|earlier| earlier.register != register)
        };
        let parameters = function.parameters.iter().enumerate().skip(first);
        parameters.filter(move |(index, parameter)| {
            parameter.assigned
                && (*index > first || parameter.kind == Type::Sequence)
                && is_own(*index, parameter.register)
        })
    }

    fn check_leaks(&mut self, function: &Function, expansion: &Expansion) -> Result<()> {
        for (index, parameter) in Self::leaky(function, expansion) {
            if self.context.warnings.contains(&(parameter.span, Warning::ParameterLeak)) {
                continue;
            }
            let now = self.read(parameter.register)?;
            if self.differs(now, expansion.values[index].clone())? {
                self.context.warnings.insert((parameter.span, Warning::ParameterLeak));
            }
        }
        Ok(())
    }

    pub(super) fn differs(&mut self, a: Value, b: Value) -> Result<bool> {
        let (meter, a, b) = (self.context.meter, self.revealed(a)?, self.revealed(b)?);
        Ok(match (&a, &b) {
            (Value::Die(x), Value::Die(y)) if a != b => x.count() != y.count() || x.one(meter)? != y.one(meter)?,
            _ => a != b,
        })
    }

    pub(super) fn finish(&mut self, expansion: Expansion) -> Result<Value> {
        self.steps = expansion.steps;
        self.context.span = self.program.spans[self.frames[self.frames.len() - 1].back - 1];
        let has_true_ends = expansion.results.has_true_ends;
        let (phantom, table) = (expansion.results.phantom, expansion.results.finish(self.context.meter)?);
        if table.is_empty() {
            return Ok(self.context.empty.clone());
        } else if phantom {
            // The warning is about this place, so the same call elsewhere must run again.
            self.frames.last_mut().into_iter().for_each(|frame| frame.pending.key = None);
            self.context.warn(Warning::PhantomWeight);
        }
        let mixture = Value::of_table(table)?;
        mixture.as_die().filter(|die| has_true_ends && die.may_lack_outcomes()).inspect(|die| die.vouch_for_ends());
        Ok(mixture)
    }
}

impl Expansion {
    /// How many combinations of rolls there are.
    pub fn runs(&self) -> f64 {
        self.wheels.iter().map(|wheel| wheel.rolls.pool.rolls()).product()
    }
}
