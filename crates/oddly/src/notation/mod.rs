//! Dice notation: text in, report out.

mod atoms;
mod clean;
mod dialect;
mod evaluate;
mod explosions;
mod fraction;
mod known;
mod lex;
mod meaning;
mod modifiers;
mod odds;
mod parse;
mod pools;
mod report;
mod roll;
mod rolled;
mod rolling;
mod scope;
mod spell;
mod steps;
mod syntax;
mod terms;
mod throw;

pub use report::{evaluate, odds};
pub use roll::Roller;
pub use rolled::Roll;

// Temporary, until the new engine is merged: a sheet is lines that are each a roll, perhaps with a label.

use crate::error::Result;
use crate::{Options, Report};

fn labelled(line: &str) -> (&str, &str) {
    let is_label = |label: &str| label.chars().all(|letter| letter.is_alphanumeric() || " \"".contains(letter));
    let split = line.split_once(':').filter(|(label, _)| is_label(label));
    split.map_or((line.trim(), line), |(label, roll)| (label.trim().trim_matches('"'), roll))
}

fn sheet_lines(text: &str) -> Result<Vec<(&str, &str)>> {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let lines: Vec<_> = lines.map(labelled).collect();
    if lines.is_empty() { Err(crate::Error::input("nothing-output", "the sheet has no output")) } else { Ok(lines) }
}

pub(crate) fn run_sheet(text: &str, options: &Options) -> Result<Report> {
    let (labels, rolls): (Vec<_>, Vec<_>) = sheet_lines(text)?.into_iter().unzip();
    let in_place = |roll: &&str| {
        let before = text[..roll.as_ptr() as usize - text.as_ptr() as usize].bytes();
        before.map(|byte| if byte == b'\n' { '\n' } else { ' ' }).chain(roll.chars()).collect::<String>()
    };
    let rolls: Vec<String> = rolls.iter().map(in_place).collect();
    let mut report = evaluate(&rolls.iter().map(String::as_str).collect::<Vec<_>>(), options)?;
    if options.sweeps.is_empty() {
        report.outputs.iter_mut().zip(labels).for_each(|(output, label)| output.label = label.into());
    }
    Ok(report)
}

pub(crate) fn check_sheet(text: &str, options: &Options) -> Result<()> {
    sheet_lines(text)?.iter().try_for_each(|(_, roll)| check_roll(roll, options))
}

pub(crate) fn check_roll(text: &str, options: &Options) -> Result<()> {
    report::Prepared::new(&labelled(text).1.into(), options).map(drop)
}

impl Roller {
    /// A roller for each output of a sheet.
    pub fn of_sheet(text: &str, seed: u64, options: &Options) -> Result<Vec<Roller>> {
        let roller = |(index, (label, roll)): (u64, (&str, &str))| {
            let mut roller = Roller::new(roll, seed.wrapping_add(index), options)?;
            roller.label = Some(label.into());
            Ok(roller)
        };
        (0..).zip(sheet_lines(text)?).map(roller).collect()
    }

    /// The label of the output that it rolls.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }
}
