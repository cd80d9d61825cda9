//! How a report is to be shown: `3d6` as a table or as JSON, by its plain or its running chances.

use std::str::FromStr;

use oddly_core::distribution::View;
use oddly_core::error::{Code, Error, Result};
use oddly_core::number::{Need, TinyAs};
use oddly_core::options::named;

use super::answer::Answer;
use super::number::Spelling;
use super::output::Output;

/// The most decimals that can be asked for.
const MAX_DIGITS: usize = 1000;

/// What kind of text to write. It parses from the names that `--format` takes, and from `svg` and `html`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A table for people to read.
    #[default]
    Table,
    /// One JSON object.
    Json,
    /// Comma-separated values.
    Csv,
    /// A long CSV for data frames: a column for the label and for each swept name, and a line for each outcome.
    Tidy,
    /// The table in Markdown.
    Markdown,
    /// The table as a fragment of HTML.
    Html,
    /// `[0.25000,0.50000,0.25000]`
    List,
    /// A line for each outcome, as in `2: 2.777778e-02`.
    Scientific,
    /// The layout of AnyDice's export.
    AnydiceCsv,
    /// A picture: bars for one output, lines for several, and a heat map for two fields or two swept names.
    Svg,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Format> {
        use Format::*;
        let plain =
            [("table", Table), ("json", Json), ("csv", Csv), ("tidy", Tidy), ("markdown", Markdown), ("list", List)];
        let special = [("scientific", Scientific), ("anydice-csv", AnydiceCsv), ("svg", Svg), ("html", Html)];
        named("format", name, &[&plain[..], &special].concat())
    }
}

/// How to show a [`Report`](super::Report). The default is a plain table, 80 columns wide.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(super) format: Format,
    pub(super) view: View,
    pub(super) transpose: bool,
    pub(super) summary: bool,
    pub(super) percentiles: Vec<f64>,
    pub(super) counts: bool,
    pub(super) all: bool,
    pub(super) colour: bool,
    pub(super) digits: Option<usize>,
    pub(super) width: Option<usize>,
    #[doc(hidden)]
    pub tiny_as: TinyAs,
    /// On the web page, tables can scroll, and a CSV holds what they show: a grid, or `3d6 (at least)`.
    #[doc(hidden)]
    pub is_for_page: bool,
}

impl Layout {
    /// The default layout.
    pub fn new() -> Layout {
        Layout::default()
    }

    /// What kind of text to write.
    pub fn format(self, format: Format) -> Layout {
        Layout { format, ..self }
    }

    /// Which chance a row shows.
    pub fn view(self, view: View) -> Layout {
        Layout { view, ..self }
    }

    /// A row for each output and a column for each outcome.
    pub fn transpose(self, transpose: bool) -> Layout {
        Layout { transpose, ..self }
    }

    /// A row of statistics for each output.
    pub fn summary(self, summary: bool) -> Layout {
        Layout { summary, ..self }
    }

    /// A summary, with one more column: the lowest outcome that this percentage of rolls does not exceed.
    pub fn percentile(mut self, percent: f64) -> Layout {
        self.percentiles.push(percent);
        self.summary(true)
    }

    /// Numbers of ways, and fractions, for exact outputs.
    pub fn counts(self, counts: bool) -> Layout {
        Layout { counts, ..self }
    }

    /// Every row of a long table, which is otherwise folded and grouped; and every output of a sweep, in place of a grid.
    pub fn all(self, all: bool) -> Layout {
        Layout { all, ..self }
    }

    /// Terminal colours in a table.
    pub fn colour(self, colour: bool) -> Layout {
        Layout { colour, ..self }
    }

    /// Decimals, up to 1,000: two in a table, five in a list and six in scientific form unless set.
    pub fn digits(self, digits: usize) -> Layout {
        Layout { digits: Some(digits), ..self }
    }

    /// The columns that a table may take.
    pub fn width(self, width: usize) -> Layout {
        Layout { width: Some(width), ..self }
    }

    /// What must be known of a chance: its fraction if counts are shown, and `otherwise` if not.
    pub(super) fn need(&self, otherwise: Need) -> Need {
        if self.counts { Need::Fraction } else { otherwise }
    }

    /// How a table for people writes an outcome that is not whole.
    pub(super) fn spelling(&self) -> Spelling {
        if self.counts { Spelling::Fraction } else { Spelling::Decimal }
    }

    /// Whether its format has a status line, with each output's caveats.
    #[doc(hidden)]
    pub fn shows_status(&self) -> bool {
        matches!(self.format, Format::Table | Format::Markdown | Format::Html | Format::Svg)
    }

    pub(crate) fn check(&self, outputs: &[Output]) -> Result<()> {
        if self.digits.is_some_and(|digits| digits > MAX_DIGITS) {
            return Err(Error::call(Code::BadOption, format!("at most {MAX_DIGITS} digits can be shown")));
        }
        let asked_of = |output: &Output| output.answers.iter().map(Answer::heading).collect::<Vec<_>>();
        let mut questions = outputs.iter().filter(|output| !output.is_of_statement()).map(asked_of);
        if questions.next().is_some_and(|first| questions.any(|other| other != first)) {
            return Err(Error::call(
                Code::BadOption,
                "these outputs answer different questions, so they share no table",
            ));
        }
        let asked = outputs.iter().any(|output| !output.answers.is_empty());
        if asked && (self.summary || matches!(self.format, Format::AnydiceCsv | Format::Svg)) {
            let error =
                Error::call(Code::BadOption, "a question replaces the table, and a summary, plot or export needs it");
            return Err(error.with_hint("leave the question out, or write it in the roll, as in `3d6 >= 15`"));
        }
        Ok(())
    }
}
