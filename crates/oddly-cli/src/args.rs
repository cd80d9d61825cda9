//! The command line's grammar.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use oddly::{Dialect, Format, Layout, Options, Precision, Question, View};

use crate::failure::Failure;
use crate::values;

pub const ABOUT: &str = "Exact dice probabilities, at any size";
pub const EXIT_STATUS: &str = "0 done, 1 the roll or program is wrong, 2 the call is wrong, 3 a limit was reached.";
pub const EXAMPLES: &str = "  oddly 3d6                                   the odds of every total
  oddly 4d6kh3 3d6                            two rolls side by side
  oddly '2d20kh1+5 >= 15'                     a yes-or-no question
  oddly 'd20+5 >= ac' --set ac=10..20         the same question for each armour class
  oddly run program.txt                       an AnyDice program
  oddly roll 4d6kh3                           roll the dice
  oddly 1000000000d6 --at-least 3500100000    one question, at any size
  oddly sum 2 --format list                   the classic exercise";

const DIALECTS: [&str; 4] = ["default", "roll20", "foundry", "avrae"];
const FORMATS: [&str; 7] = ["table", "json", "csv", "markdown", "list", "scientific", "anydice-csv"];

#[derive(Parser)]
#[command(name = "oddly", version, about = format!("{ABOUT}.\n\nExamples:\n{EXAMPLES}"), max_term_width = 100)]
#[command(args_override_self = true, subcommand_precedence_over_arg = true, disable_help_subcommand = true)]
#[command(after_help = format!("Exit status: {EXIT_STATUS}"), arg_required_else_help = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Rolls such as 3d6; several are shown side by side
    #[arg(value_name = "ROLL")]
    pub rolls: Vec<String>,
    #[command(flatten)]
    pub settings: Settings,
    /// Draw the result in this file too
    #[arg(long, global = true, value_name = "FILE.svg", help_heading = "Showing", value_parser = values::picture)]
    pub plot: Option<PathBuf>,
}

// The options that a request in a batch can give too. A doc comment would become the help text.
#[derive(Args, Clone)]
pub struct Settings {
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub showing: Showing,
    #[command(flatten)]
    pub asking: Asking,
    #[command(flatten)]
    pub working: Working,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run an AnyDice program
    Run {
        /// The program's file, or - for standard input
        #[arg(value_name = "FILE")]
        file: std::path::PathBuf,
    },
    /// The odds of every total of N alike dice
    Sum(Sum),
    /// Roll the dice, and see how lucky the roll was
    Roll(Roll),
    /// Answer one JSON request a line, such as {"expr": "2d6", "id": 1}
    Batch,
    /// Print the completions for a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, for `man -l -`
    Man,
}

#[derive(Args)]
pub struct Roll {
    /// A roll such as 4d6kh3
    #[arg(value_name = "ROLL", required = true)]
    pub words: Vec<String>,
    /// How many times to roll
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::positive)]
    pub times: u64,
    /// The same seed gives the same dice [default: a random one]
    #[arg(long, value_name = "N", value_parser = values::count::<u64>)]
    pub seed: Option<u64>,
}

#[derive(Args)]
pub struct Sum {
    /// How many dice
    #[arg(value_name = "N", value_parser = values::positive)]
    pub dice: u64,
    /// Faces from 1 to S
    #[arg(long, value_name = "S", default_value = "6", value_parser = values::positive)]
    pub sides: u64,
    /// The faces themselves, which may repeat, skip or be negative
    #[arg(long, value_name = "1,1,2", value_delimiter = ',', value_parser = values::whole, conflicts_with = "sides")]
    pub faces: Option<Vec<i64>>,
    /// How to count [default: fast]
    #[arg(long, value_enum)]
    pub method: Option<Method>,
    /// Print the dice-by-total table row by row
    #[arg(long)]
    pub steps: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    Fast,
    Enumerate,
    Recursive,
    Table,
    Rolling,
    Forward,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Give a name a value, or one output for each of several: ac=15, ac=10..20, n=1,2,4
    #[arg(long, global = true, value_name = "NAME=VALUES")]
    pub set: Vec<String>,
    /// Read rolls as this roller does
    #[arg(long, global = true, default_value = "default", ignore_case = true, value_parser = PossibleValuesParser::new(DIALECTS).try_map(|name| name.parse::<Dialect>()))]
    pub dialect: Dialect,
    /// The most extra rolls for an exploding die [default: enough for all but one roll in a billion]
    #[arg(long, global = true, value_name = "N", value_parser = values::count::<u32>)]
    pub explode_depth: Option<u32>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Showing")]
pub struct Showing {
    /// What to print [default: table]
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(FORMATS).try_map(|name| name.parse::<Format>()))]
    pub format: Option<Format>,
    /// Which chance each row shows
    #[arg(long, global = true, default_value = "normal", value_parser = PossibleValuesParser::new(["normal", "at-least", "at-most"]).try_map(|name| name.parse::<View>()))]
    pub view: View,
    /// A row for each output and a column for each outcome
    #[arg(long, global = true)]
    pub transpose: bool,
    /// A row for each output: mean, deviation, lowest, median, highest
    #[arg(long, global = true)]
    pub summary: bool,
    /// Numbers of ways, and fractions; implies --exact
    #[arg(long, global = true, conflicts_with = "float")]
    pub counts: bool,
    /// Decimals to print
    #[arg(long, global = true, value_name = "N", value_parser = values::count::<usize>)]
    pub digits: Option<usize>,
    /// Print every row of a long table
    #[arg(long, global = true)]
    pub all: bool,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Questions, answered in place of the table")]
pub struct Asking {
    /// The chance of X
    #[arg(long, global = true, value_name = "X", value_parser = values::whole)]
    pub exactly: Vec<i64>,
    /// The chance of X or more
    #[arg(long, global = true, value_name = "X", value_parser = values::whole)]
    pub at_least: Vec<i64>,
    /// The chance of X or less
    #[arg(long, global = true, value_name = "X", value_parser = values::whole)]
    pub at_most: Vec<i64>,
    /// The lowest outcome that P percent of rolls do not exceed
    #[arg(long, global = true, value_name = "P", value_parser = values::percent)]
    pub percentile: Vec<f64>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Working")]
pub struct Working {
    /// Whole counts, whatever they cost [default: exact while that takes about a second]
    #[arg(long, global = true, conflicts_with = "float")]
    pub exact: bool,
    /// Floating point
    #[arg(long, global = true)]
    pub float: bool,
    /// Stop after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds)]
    pub timeout: Option<Duration>,
    /// Refuse work that needs more memory than this
    #[arg(long, global = true, value_name = "SIZE", default_value = "2GiB", value_parser = values::size)]
    pub max_memory: u64,
}

impl Settings {
    pub fn format(&self) -> Format {
        self.showing.format.unwrap_or_default()
    }

    /// Whether anything is asked for that only a table of odds can give.
    pub fn shapes_a_table(&self) -> bool {
        let Asking { exactly, at_least, at_most, percentile } = &self.asking;
        let Showing { view, transpose, summary, counts, .. } = self.showing;
        let questions = exactly.len() + at_least.len() + at_most.len() + percentile.len();
        questions > 0 || view != View::Normal || transpose || summary || counts
    }

    pub fn options(&self) -> Result<Options, Failure> {
        let Asking { exactly, at_least, at_most, percentile } = &self.asking;
        let precision = match (self.working.exact || self.showing.counts, self.working.float) {
            (true, _) => Precision::Exact,
            (_, true) => Precision::Float,
            _ => Precision::Auto,
        };
        let questions = (exactly.iter().copied().map(Question::Exactly))
            .chain(at_least.iter().copied().map(Question::AtLeast))
            .chain(at_most.iter().copied().map(Question::AtMost))
            .chain(percentile.iter().copied().map(Question::Percentile));
        let options = Options::new().precision(precision).max_memory(self.working.max_memory);
        let options = questions.fold(options.dialect(self.reading.dialect), Options::ask);
        let options = self.reading.explode_depth.into_iter().fold(options, Options::explode_depth);
        Ok(self.reading.set.iter().try_fold(options, |options, set| options.set(set))?)
    }

    pub fn layout(&self) -> Layout {
        let Showing { view, transpose, summary, counts, digits, all, .. } = self.showing;
        let layout = Layout::new()
            .format(self.format())
            .view(view)
            .transpose(transpose)
            .summary(summary)
            .counts(counts)
            .all(all);
        digits.into_iter().fold(layout, Layout::digits)
    }
}

impl Arguments {
    /// What errors call the program, if there is one.
    pub fn file(&self) -> Option<String> {
        let Some(Command::Run { file }) = &self.command else { return None };
        Some(if file.as_os_str() == "-" {
            "<stdin>".into()
        } else {
            file.to_string_lossy().replace(char::is_control, "?")
        })
    }
}
