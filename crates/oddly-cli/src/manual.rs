//! Shell completions and the manual page, both made from the command line's grammar.

use std::io::Write;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::args::{ABOUT, Arguments, EXAMPLES, EXIT_STATUS};
use crate::failure::Failure;

pub fn completions(shell: Shell) -> Result<(), Failure> {
    // The generator panics on a closed pipe, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "oddly", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// One page for all the commands.
pub fn page() -> Result<(), Failure> {
    let command = Arguments::command().about(ABOUT);
    let out = &mut std::io::stdout().lock();
    let man = Man::new(command.clone());
    man.render_title(out)?;
    man.render_name_section(out)?;
    let mut roff = Roff::new();
    roff.control("SH", ["SYNOPSIS"]).text([bold("oddly"), roman(" [OPTIONS] ROLL...")]).control("br", []);
    roff.text([bold("oddly"), roman(" [OPTIONS] COMMAND")]);
    roff.control("SH", ["EXAMPLES"]).control("nf", []).text([roman(EXAMPLES)]).control("fi", []);
    roff.control("SH", ["COMMANDS"]);
    command.get_subcommands().for_each(|command| describe(command.clone(), &mut roff));
    roff.to_writer(out)?;
    man.render_options_section(out)?;
    Roff::new().control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUS)]).to_writer(out)?;
    Ok(out.flush()?)
}

fn describe(command: Command, roff: &mut Roff) {
    let mut command = command.disable_help_flag(true);
    command.build();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    roff.control("TP", []).text([bold(format!("oddly {}", command.get_name()))]).text([roman(about)]).control("RS", []);
    for argument in command.get_arguments() {
        let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let choices: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !choices.is_empty() {
            help += &format!(" ({})", choices.join(", "));
        }
        roff.control("TP", []).text([bold(argument.to_string())]).text([roman(help)]);
    }
    roff.control("RE", []);
}
