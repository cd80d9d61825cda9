//! Dice notation: text in, report out.

mod clean;
mod lex;
mod parse;

use std::sync::Arc;

use crate::distribution::Distribution;
use crate::error::Result;
use crate::meter::Meter;
use crate::options::Options;
use crate::report::{Output, Report};
use crate::sum::Sum;
use parse::Sides;

fn sum(text: &str, meter: &Meter) -> Result<Sum> {
    let dice = parse::parse(text)?;
    let die = match dice.sides {
        Sides::Count(sides) => Distribution::fair(1, sides, meter),
        Sides::Faces(faces) => Distribution::from_faces(faces),
    };
    die.and_then(|die| Sum::of(&die, dice.count)).map_err(|error| error.at(dice.span))
}

/// The odds of one roll.
pub fn odds(roll: &str) -> Result<Distribution> {
    let meter = Meter::default();
    sum(roll, &meter)?.table(&meter)
}

/// The odds of each roll.
pub fn evaluate(rolls: &[&str], options: &Options) -> Result<Report> {
    let meter = Meter::new(options);
    let output = |roll: &&str| {
        let sum = sum(roll, &meter).map_err(|error| error.in_text(&Arc::from(*roll), None))?;
        Output::of_sum(roll.to_string(), &sum, &options.questions, &meter)
    };
    Ok(Report { outputs: rolls.iter().map(output).collect::<Result<_>>()?, notes: Vec::new() })
}
