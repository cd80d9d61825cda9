//! Works out an output for each row of its sweep: its odds, whether its `check` holds, or the best rows of its `find`.

mod find;
mod rows;
mod sharing;

use oddly_core::distribution::Distribution;
use oddly_core::error::{ErrorKind, Result};
use oddly_core::limits::{MAX_OUTPUTS, too_many_outputs};
use oddly_core::meter::Meter;
use oddly_core::options::Question;
use oddly_report::{Meaning, Output, SetValue, Simulation, SweepPoint};

pub(crate) use rows::Rows;

use crate::arithmetic::is_true;
use crate::odds::{Certain, Evaluator, Recording};
use crate::ops::{Side, Study};
use crate::outputs::Asked;
use crate::plan::Expr;
use crate::simulate::Simulator;
use crate::tree;
use crate::world::turns::Going;
use sharing::Sweeper;

/// The memory of an output, apart from its table and its texts.
const OUTPUT_BYTES: f64 = 1e3;

/// One output of a sheet, and what is asked about it.
pub(crate) struct Studier<'s> {
    pub output: usize,
    pub rows: Rows,
    pub questions: &'s [Question],
    /// How many more results the report can take.
    pub room: usize,
    /// Without one, it is solved.
    pub simulator: Option<Simulator>,
}

impl Studier<'_> {
    pub fn results(&self, evaluator: &mut Evaluator) -> Result<Vec<Output>> {
        let checked = evaluator.checked;
        let results = match &checked.plan.outputs[self.output].study {
            Study::Odds => self.for_each_row(evaluator, &|evaluator| self.odds(evaluator)),
            Study::Check(sides) => self.for_each_row(evaluator, &|evaluator| self.verdict(sides, evaluator)),
            Study::Find(search) => self.find(search, evaluator).map_err(|error| {
                checked.tree.located(error, checked.tree[checked.tree.outputs[self.output].body].place)
            }),
        };
        evaluator.meter.expect_rows(0);
        evaluator.memory.sharing_rows = 0;
        results
    }

    fn for_each_row(
        &self,
        evaluator: &mut Evaluator,
        result: &(dyn Fn(&mut Evaluator) -> Result<Output> + Sync),
    ) -> Result<Vec<Output>> {
        let written = &evaluator.checked.tree.outputs[self.output];
        let count = self.rows.count(MAX_OUTPUTS, evaluator)?;
        if count > self.room as f64 {
            return Err(too_many_outputs());
        }
        drop(
            evaluator
                .meter
                .reserve(count * (OUTPUT_BYTES + (2 * written.label.len() + written.spelled.len()) as f64))?,
        );
        evaluator.meter.expect_rows(count as u64);
        let sweeper = Sweeper { rows: &self.rows, output: self.output, count };
        let stretches = sweeper.run(evaluator, &|evaluator, row, outputs: &mut Vec<Output>| {
            let values = self.rows.values(row, evaluator)?;
            outputs.push(in_row(result(evaluator)?, written, values));
            Ok(Going::On)
        })?;
        Ok(stretches.into_iter().flatten().collect())
    }

    fn odds(&self, evaluator: &mut Evaluator) -> Result<Output> {
        if let Some(simulator) = self.simulator
            && let Some(output) = simulator.output(self.output, self.questions, evaluator)?
        {
            return Ok(output);
        }
        let asked = Asked { checked: evaluator.checked, index: self.output, questions: self.questions };
        if evaluator.memory.position.is_none() {
            return asked.output(evaluator);
        }
        evaluator.memory.recording = Recording::Nothing;
        let strategy = evaluator.strategy_at_position(self.output)?;
        if strategy.is_none() {
            evaluator.memory.recording = Recording::Strategies;
        }
        let mut output = asked.output(evaluator)?;
        output.strategy = strategy.map(std::sync::Arc::new).or(output.strategy);
        evaluator.memory.recording = Recording::Strategies;
        Ok(output)
    }

    /// The value of a part of the statement, which rolls no dice outside its figures.
    fn certain(&self, part: Expr, evaluator: &mut Evaluator) -> Result<Certain> {
        let Some(simulator) = self.simulator else { return evaluator.certain(part) };
        let planned = &evaluator.checked.plan.outputs[self.output];
        let written = &evaluator.checked.tree.outputs[self.output];
        let place = planned.study.every_part().iter().position(|own| *own == part);
        simulator.estimate(place.map_or(written.body, |place| written.study.every_part()[place]), &[], evaluator)
    }

    fn verdict(&self, sides: &[Side<Expr>], evaluator: &mut Evaluator) -> Result<Output> {
        let checked = evaluator.checked;
        let test = checked.plan.outputs[self.output].body;
        let found = self.certain(test, evaluator)?;
        let holds = is_true(found.value, &checked.store).map_err(|error| checked.plan.about(error, test))?;
        let mut simulation = found.simulation.map(|simulation| Simulation { intervals: Vec::new(), ..simulation });
        let holds = holds && !simulation.as_ref().is_some_and(Simulation::is_undecided);
        let mut shown = Vec::new();
        for Side { value, text, is_percent } in sides.iter().filter(|_| !holds) {
            // After an `and` that has failed, a side may have no value.
            let side = match self.certain(*value, evaluator) {
                Err(error) if error.kind() == ErrorKind::Input => None,
                side => Some(side?),
            };
            if let Some(Certain { value, simulation: of_side, .. }) = side {
                let interval = of_side.and_then(|of_side| of_side.intervals[0]);
                simulation.iter_mut().for_each(|simulation| simulation.intervals.push(interval));
                shown.push(oddly_report::Side {
                    text: text.clone(),
                    value: checked.field_value_of(value),
                    is_percent: *is_percent,
                });
            }
        }
        let mut output = lone_output(holds.into(), Meaning::YesNo, found.is_floating, evaluator.meter)?;
        output.caveats = found.caveats;
        output.simulation = simulation;
        output.study = Some(oddly_report::Study::Checked { holds, sides: shown });
        Ok(output)
    }
}

/// An output with one outcome.
fn lone_output(outcome: i64, meaning: Meaning, is_floating: bool, meter: &Meter) -> Result<Output> {
    let table = Distribution::certain(outcome);
    Output::of_table(String::new(), if is_floating { table.floating(meter)? } else { table }, meaning, &[], meter)
}

/// Labels a result as that of the row with these values.
fn in_row(mut output: Output, written: &tree::Output, values: Vec<(String, SetValue)>) -> Output {
    let sweep = (!values.is_empty()).then(|| SweepPoint { roll: written.label.clone(), values });
    output.label = sweep
        .as_ref()
        .map_or_else(|| written.label.clone(), |sweep| format!("{} ({})", sweep.roll, sweep.values_text()));
    output.spelled = Some(written.spelled.clone());
    output.span = Some(written.span);
    output.sweep = sweep;
    output
}
