//! From the texts of some rolls to their report, with an output for each value of a sweep.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::evaluate::Evaluator;
use super::explosions::Explosions;
use super::known::Known;
use super::meaning::meaning;
use super::odds::{Arithmetic, Odds};
use super::parse::{Parsed, parse};
use super::spell::Speller;
use crate::distribution::Distribution;
use crate::error::{Error, Note, Result};
use crate::limits::{self, MAX_OUTPUTS};
use crate::meter::Meter;
use crate::options::Options;
use crate::report::{Explosion, Meaning, Output, Report, Sweep};

/// A roll that has been read.
pub(super) struct Prepared {
    pub text: Arc<str>,
    pub parsed: Parsed,
    pub meaning: Meaning,
}

impl Prepared {
    pub fn new(text: &Arc<str>, options: &Options) -> Result<Prepared> {
        let parsed = parse(text, options)?;
        Ok(Prepared { text: text.clone(), meaning: meaning(&parsed.root, &parsed.texts)?, parsed })
    }

    /// How many values each name from `--set` takes; one, if this roll does not use it.
    pub fn sweep_sizes(&self, options: &Options) -> Vec<f64> {
        options
            .sweeps
            .iter()
            .zip(&self.parsed.names)
            .map(|(sweep, name)| if name.used { sweep.len() } else { 1.0 })
            .collect()
    }

    /// The odds with these values for the names from `--set`. New notes are added to `notes`.
    pub fn odds(
        &self,
        values: &[i64],
        options: &Options,
        notes: &mut Vec<Note>,
        meter: &Meter,
    ) -> Result<(Odds, Option<Explosion>)> {
        let mut depth = options.explode_depth;
        loop {
            let mut known: Vec<Known> = values.iter().copied().map(Known::number).collect();
            known.resize(self.parsed.names.len(), Known::default());
            let evaluator = Evaluator {
                text: &self.text,
                dialect: options.dialect,
                maths: Arithmetic::new(meter),
                known: RefCell::new(known),
                explosions: Explosions::at_depth(depth),
                repeats: Cell::new(1.0),
                fixed_terms: RefCell::default(),
                notes: RefCell::new(std::mem::take(notes)),
            };
            let odds = evaluator.result(&self.parsed.root)?;
            *notes = evaluator.notes.take();
            match evaluator.explosions.needed()? {
                Some((explosion, false)) => depth = Some(explosion.depth),
                needed => return Ok((odds, needed.map(|needed| needed.0))),
            }
        }
    }

    fn outputs(&self, options: &Options, report: &mut Report, notes: &mut Vec<Note>, meter: &Meter) -> Result<()> {
        let sizes = self.sweep_sizes(options);
        let count = sizes.iter().product::<f64>();
        if count + report.outputs.len() as f64 > MAX_OUTPUTS as f64 {
            return Err(limits::too_many_outputs());
        }
        let spelled = Speller { parsed: &self.parsed, dialect: options.dialect }.expr(&self.parsed.root);
        drop(meter.reserve(count * (1e3 + 2.0 * self.text.len() as f64 + spelled.len() as f64))?);
        let choices: Vec<Vec<i64>> = options
            .sweeps
            .iter()
            .zip(&sizes)
            .map(|(sweep, size)| sweep.values().take(*size as usize).collect())
            .collect();
        for mut case in 0..count as usize {
            let mut values = vec![0; choices.len()];
            for (value, choices) in values.iter_mut().zip(&choices).rev() {
                (*value, case) = (choices[case % choices.len()], case / choices.len());
            }
            let set: Vec<_> = self
                .parsed
                .names
                .iter()
                .zip(&values)
                .filter(|set| set.0.used)
                .map(|(name, value)| (name.text.clone(), *value))
                .collect();
            let shown = set.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ");
            let label =
                if set.is_empty() { self.text.trim().into() } else { format!("{} ({shown})", self.text.trim()) };
            let (odds, explosion) = self.odds(&values, options, notes, meter)?;
            let mut output = match odds {
                Odds::Sum(sum) if self.meaning == Meaning::Number => {
                    Output::of_sum(label, &sum, &options.questions, meter)?
                }
                odds => Output::of_table(
                    label,
                    Arithmetic::new(meter).table(&odds)?,
                    self.meaning.clone(),
                    &options.questions,
                    meter,
                )?,
            };
            (output.spelled, output.explosion) = (Some(spelled.clone()), explosion);
            output.sweep = (!set.is_empty()).then(|| Sweep { roll: self.text.trim().into(), values: set });
            report.outputs.push(output);
        }
        Ok(())
    }
}

/// The odds of each roll, written in dice notation, with notes on how they were read.
///
/// ```
/// let options = oddly::Options::new().set("ac=14..15")?;
/// let report = oddly::evaluate(&["d20+5 >= ac"], &options)?;
/// assert_eq!(report.outputs()[1].label(), "d20+5 >= ac (ac=15)");
/// assert_eq!(report.outputs()[1].distribution().unwrap().exactly(1).percent(0), "55%");
/// # Ok::<(), oddly::Error>(())
/// ```
pub fn evaluate(rolls: &[&str], options: &Options) -> Result<Report> {
    Meter::attempt(options, |meter| report(rolls, options, meter))
}

fn report(rolls: &[&str], options: &Options, meter: &Meter) -> Result<Report> {
    let mut report = Report::empty();
    let mut used = vec![false; options.sweeps.len()];
    for (index, roll) in rolls.iter().enumerate() {
        let (text, which) = (Arc::from(*roll), (rolls.len() > 1).then_some(index));
        let mut prepared = Prepared::new(&text, options).map_err(|error| error.in_text(&text, which))?;
        let mut notes = std::mem::take(&mut prepared.parsed.notes);
        prepared.outputs(options, &mut report, &mut notes, meter).map_err(|error| error.in_text(&text, which))?;
        report.notes.extend(notes.into_iter().map(|note| note.in_text(&text, which)));
        used.iter_mut().zip(&prepared.parsed.names).for_each(|(used, name)| *used |= name.used);
    }
    let unused = options.sweeps.iter().zip(used).filter(|sweep| !sweep.1);
    report.notes.extend(unused.map(|(sweep, _)| sweep.unused_note()));
    Ok(report.noting_rare_totals(meter))
}

/// The odds of one roll, written in dice notation, with the default [`Options`].
/// A yes-or-no question gives 1 for yes. For notes and named results, use [`evaluate`].
///
/// ```
/// assert_eq!(oddly::odds("2d20kh1")?.at_least(11).percent(0), "75%");
/// # Ok::<(), oddly::Error>(())
/// ```
pub fn odds(roll: &str) -> Result<Distribution> {
    let report = evaluate(&[roll], &Options::new())?;
    let table = report.outputs().iter().find(|output| output.names().is_none()).and_then(Output::distribution);
    table
        .cloned()
        .ok_or_else(|| Error::call("named-result", "this roll gives names, not numbers").with_hint("use `evaluate`"))
}
