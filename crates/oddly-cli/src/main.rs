//! The `oddly` command.

mod args;
mod clock;
mod failure;
mod sum;
mod terminal;
mod values;
mod words;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use oddly::{Format, Options, Report};

use args::{Arguments, Command};
use clock::Clock;
use failure::Failure;

fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().map(words::protect_negatives).collect();
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) if !error.use_stderr() || words.len() == 1 => error.exit(),
        Err(error) => {
            let json =
                words.windows(2).any(|pair| pair[1] == "--format=json" || (pair[0] == "--format" && pair[1] == "json"));
            return Failure::from(error).report(json, None);
        }
    };
    let clock = Clock::start(arguments.working.timeout, true);
    let result = run(&arguments, &clock.watch(arguments.options()), &clock);
    clock.clear();
    result.map_or_else(|failure| failure.report(arguments.showing.format == Format::Json, None), |()| ExitCode::SUCCESS)
}

fn run(arguments: &Arguments, options: &Options, clock: &Clock) -> Result<(), Failure> {
    let report = match &arguments.command {
        Some(_) if !arguments.rolls.is_empty() => {
            return Err(Failure::Call("give either rolls or a command, not both".into()));
        }
        None if arguments.rolls.is_empty() => return Err(Failure::Call("there is no roll; try `oddly 3d6`".into())),
        None => Some(oddly::evaluate(&arguments.rolls.iter().map(String::as_str).collect::<Vec<_>>(), options)?),
        Some(Command::Sum(sum)) => sum::run(sum, arguments, options)?,
    };
    report.map_or(Ok(()), |report| show(report, arguments, options, clock))
}

fn show(report: Report, arguments: &Arguments, options: &Options, clock: &Clock) -> Result<(), Failure> {
    let mut out = std::io::stdout().lock();
    let mut layout = arguments.layout();
    if arguments.showing.format == Format::Table {
        layout = layout.width(terminal::width()).colour(terminal::wants_colour());
    }
    if out.is_terminal() {
        clock.clear();
    }
    report.write(&mut out, &layout, options)?;
    clock.clear();
    failure::show_notes(report.notes(), None);
    // The system frees a large table faster than we can.
    std::mem::forget(report);
    Ok(())
}
