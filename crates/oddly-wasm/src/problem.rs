//! What the page asks: the editor's text, such as `d20+5 >= ac`, and the controls around it.

use oddly::shell::{self, Code, Language};
use oddly::{Error, ErrorKind, Note, Options, Precision, Report};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A simulation on the page always has the same dice, so that a link shows the same numbers to everyone.
const PLAYS: u64 = 100_000;
const SEED: u64 = 1;
const LONGEST_LOG: usize = 2000;

#[derive(Deserialize)]
pub struct Problem {
    pub text: String,
    /// `auto`, `rolls` or `anydice`.
    language: String,
    dialect: String,
    /// As in `ac=10..20; n=1,2`.
    sweep: String,
    fractions: bool,
    /// Whether to keep the strategy.
    #[serde(default)]
    choices: bool,
    /// The position that it is kept for, or nothing for all.
    #[serde(default)]
    position: String,
    #[serde(default)]
    simulate: bool,
}

/// What the page shows around the editor.
#[derive(Default, Serialize)]
pub struct Solved {
    /// The language that the text was read in.
    language: &'static str,
    notes: Vec<Value>,
    /// Every mistake, in the order of the text.
    errors: Vec<Value>,
    /// A limit was reached.
    limit: bool,
    /// There are odds to show.
    has_outputs: bool,
    /// They are all exact.
    is_exact: bool,
    /// There is none after an error, or for a blank text.
    #[serde(skip)]
    pub report: Option<Report>,
}

impl Problem {
    pub fn solve(&self, limits: Options) -> Solved {
        let options = self.options(limits.clone());
        let language = self.language(options.as_ref().unwrap_or(&limits));
        let mut solved = Solved { language: name_of(language), ..Solved::default() };
        match options.and_then(|options| self.report(language, options)) {
            Ok(report) => {
                solved.notes = report.notes().iter().map(|note| self.remark(note)).collect();
                solved.has_outputs = !report.outputs().is_empty();
                solved.is_exact = shell::page::is_exact(&report);
                solved.report = Some(report);
            }
            Err(_) if self.is_blank() => {}
            Err(error) => {
                solved.errors = error.all().map(|mistake| self.remark(mistake)).collect();
                solved.limit = error.kind() == ErrorKind::Limit;
            }
        }
        solved
    }

    /// Fractions stay ticked from one roll to the next. A roll that can have none, such as `d6!`, is shown without them, and a note says why.
    fn report(&self, language: Language, options: Options) -> Result<Report, Error> {
        match shell::run_text(&self.text, language, &options) {
            Err(error) if error.is(Code::NeverExact) => {
                let mut report = shell::run_text(&self.text, language, &options.precision(Precision::Auto))?;
                report.notes.push(Note::clone(&error));
                Ok(report)
            }
            report => report,
        }
    }

    pub fn roll(&self, seed: u64, limits: Options) -> Value {
        let lines = self.options(limits).and_then(|options| {
            let rollers = shell::page::rollers(&self.text, seed, &options)?;
            rollers
                .into_iter()
                .map(|mut roller| Ok(roller.roll()?.to_text(LONGEST_LOG)))
                .collect::<Result<Vec<_>, Error>>()
        });
        match lines {
            Ok(lines) => json!({"lines": lines, "error": null}),
            Err(error) => json!({"lines": [], "error": self.remark(&error)}),
        }
    }

    fn options(&self, limits: Options) -> Result<Options, Error> {
        let limits = if self.simulate { limits.simulate(PLAYS, SEED) } else { limits };
        let precision = if self.fractions && !self.simulate { Precision::Exact } else { Precision::Auto };
        let options = limits.precision(precision).dialect(self.dialect.parse()?);
        let options = if self.choices && !self.simulate { options.choices_at(&self.position) } else { options };
        options.set_each(self.sweep.split(';').filter(|sweep| !sweep.trim().is_empty()))
    }

    fn language(&self, options: &Options) -> Language {
        self.language.parse().unwrap_or_else(|_| shell::language_of(&self.text, options))
    }

    /// Whether nothing but comments has been typed yet, which is no mistake.
    fn is_blank(&self) -> bool {
        self.text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
    }

    /// A note as in the JSON results, with `from` and `to` in UTF-16 units, as JavaScript counts them.
    fn remark(&self, note: &Note) -> Value {
        let mut remark: Value = serde_json::from_str(&note.to_json()).unwrap_or_default();
        let units_before = |byte: usize| self.text.get(..byte).map(|text| text.encode_utf16().count());
        if let Some(span) = note.span() {
            remark["from"] = json!(units_before(span.start));
            remark["to"] = json!(units_before(span.end));
        }
        remark
    }
}

fn name_of(language: Language) -> &'static str {
    match language {
        Language::Rolls => "rolls",
        Language::AnyDice => "anydice",
    }
}
