//! The `oddly` command.

mod args;
mod batch;
mod clock;
mod deadline;
mod failure;
mod manual;
mod memory;
mod plot;
mod program;
mod remarks;
mod request;
mod roll;
mod spelling;
mod sum;
mod terminal;
mod values;
mod words;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use oddly::{Format, Options, Report};

use args::{Arguments, Command, Sum};
use clock::Clock;
use deadline::Stage;
use failure::Failure;

fn main() -> ExitCode {
    oddly::shell::spell_settings(spelling::as_flag);
    let words: Vec<OsString> = std::env::args_os().map(words::protect_negatives).collect();
    let mut arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) if !error.use_stderr() || words.len() == 1 => error.exit(),
        Err(error) => {
            let json =
                words.windows(2).any(|pair| pair[1] == "--format=json" || (pair[0] == "--format" && pair[1] == "json"));
            return Failure::from(error).report(json, None).into();
        }
    };
    let working = &mut arguments.settings.working;
    working.max_memory = working.max_memory.min(memory::allowed());
    let (timeout, json) = (working.timeout, arguments.settings.format() == Format::Json);
    let clock = Clock::start(timeout, true);
    if let Some(timeout) = timeout.filter(|_| !matches!(arguments.command, Some(Command::Batch))) {
        let clock = clock.clone();
        deadline::guard(timeout, move |stage| {
            clock.clear();
            deadline::late().report(json && stage == Stage::Working, None)
        });
    }
    let result = run(&arguments, &clock);
    drop(deadline::enter(Stage::Done));
    clock.clear();
    let Err(failure) = result else { return ExitCode::SUCCESS };
    let status = failure.report(json, arguments.file().as_deref());
    if arguments.rolls.iter().skip(1).any(|word| Path::new(word).exists()) {
        remarks::remark("the shell may have put file names in place of `*`; put the roll in single quotes");
    }
    status.into()
}

fn run(arguments: &Arguments, clock: &Arc<Clock>) -> Result<(), Failure> {
    let settings = &arguments.settings;
    let options = &clock.watch(settings.options()?);
    let report = match &arguments.command {
        Some(_) if !arguments.rolls.is_empty() => {
            return Err(Failure::call("give either rolls or a command, not both"));
        }
        None if arguments.rolls.is_empty() => return Err(Failure::call("there is no roll; try `oddly 3d6`")),
        None => {
            let rolls = words::rolls(&arguments.rolls);
            Some(oddly::evaluate(&rolls.iter().map(String::as_str).collect::<Vec<_>>(), options)?)
        }
        Some(Command::Sum(Sum { steps: true, .. }) | Command::Roll(_) | Command::Batch) if arguments.plot.is_some() => {
            return Err(Failure::call("--plot draws a table of odds, as in `oddly 3d6 --plot odds.svg`"));
        }
        Some(Command::Run { file }) => Some(oddly::run(program::read(file)?, options)?),
        Some(Command::Sum(sum)) => sum::run(sum, settings, options)?,
        Some(Command::Roll(roll)) => return roll::run(roll, settings, options, clock),
        Some(Command::Batch) => return batch::run(settings),
        Some(Command::Completions { shell }) => return manual::completions(*shell),
        Some(Command::Man) => return manual::page(),
    };
    let Some(report) = report else { return Ok(()) };
    if let Some(path) = &arguments.plot {
        let picture = report.render(&settings.layout().format(Format::Svg), options)?;
        let _whole = deadline::enter(Stage::Working);
        plot::save(&picture, path)?;
    }
    show(report, arguments, options, clock)
}

fn show(report: Report, arguments: &Arguments, options: &Options, clock: &Clock) -> Result<(), Failure> {
    let settings = &arguments.settings;
    drop(deadline::enter(Stage::Printing));
    let mut out = std::io::stdout().lock();
    let mut layout = settings.layout();
    if settings.format() == Format::Table {
        layout = layout.width(terminal::width()).colour(terminal::wants_colour());
    }
    if out.is_terminal() {
        clock.clear();
    }
    report.write(&mut out, &layout, options)?;
    drop(deadline::enter(Stage::Done));
    clock.clear();
    remarks::show_notes(report.notes(), arguments.file().as_deref());
    // The system frees a large table faster than we can.
    std::mem::forget(report);
    Ok(())
}
