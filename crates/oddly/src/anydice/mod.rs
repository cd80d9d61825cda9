//! AnyDice programs: decode, lex, parse and compile, then run.

mod builtins;
mod code;
mod compile;
mod context;
mod decode;
mod hints;
mod legacy;
mod lex;
mod machine;
mod operators;
mod parse;
mod shortcuts;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

use crate::error::{Note, Result};
use crate::limits;
use crate::meter::Meter;
use crate::options::Options;
use crate::report::Report;
use machine::Machine;
use shortcuts::Shortcuts;

/// Runs an AnyDice program, given as text or as the bytes of a file in any usual encoding.
///
/// ```
/// let report = oddly::run("loop N over {1..2} { output Nd6 named \"[N] dice\" }", &oddly::Options::new())?;
/// assert_eq!(report.outputs()[1].label(), "2 dice");
/// assert_eq!(report.outputs()[1].distribution().unwrap().mean(), Some(7.0));
/// # Ok::<(), oddly::Error>(())
/// ```
pub fn run(program: impl AsRef<[u8]>, options: &Options) -> Result<Report> {
    // A program in UTF-16 takes twice its bytes.
    limits::check_source(program.as_ref().len() / 2)?;
    let text: Arc<str> = decode::decode(program.as_ref())?.into();
    limits::check_source(text.len())?;
    let mut report = execute(&text, options, Shortcuts::TUNED).map_err(|error| error.in_text(&text, None))?;
    report.notes = report.notes.into_iter().map(|note| note.in_text(&text, None)).collect();
    Ok(report)
}

fn execute(text: &str, options: &Options, shortcuts: Shortcuts) -> Result<Report> {
    Meter::attempt(options, |meter| {
        let _held = meter.reserve(100.0 * text.len() as f64)?;
        let (program, mut notes) = parse::compile(text, meter)?;
        let mut machine = Machine::new(&program, &options.questions, shortcuts, meter)?;
        machine.run()?;
        notes.extend(machine.context.notes());
        if machine.outputs.is_empty() {
            notes.push(Note::new("nothing-output", "the program has no output").with_hint("add one, as in output 3d6"));
        }
        Ok(Report { outputs: machine.outputs, notes, title: None }.noting_rare_totals(meter))
    })
}
