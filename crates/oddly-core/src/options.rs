//! What the host decides: precision, limits, and the questions to answer.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::error::{Code, Error, Result};
pub use crate::sweep::Sweep;

/// Looks up `name` in `choices`. The error calls it a `what`, and lists the valid names.
pub fn named<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name.trim())).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Error::call(Code::BadOption, format!("there is no {what} `{name}`"))
            .with_hint(format!("use {}", names.join(", ")))
    })
}

/// Whether results are whole counts or floating point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Exact while that takes about a second, floating point beyond.
    #[default]
    Auto,
    /// Exact, or an error.
    Exact,
    /// Floating point.
    Float,
}

/// Whose reading wins where dice rollers disagree. It parses from `default`, `roll20`, `foundry` and `avrae`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// The usual reading, with a note; or a refusal that names both, where both are common.
    #[default]
    Default,
    /// Roll20.
    Roll20,
    /// Foundry VTT.
    Foundry,
    /// Avrae, and the d20 library.
    Avrae,
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Dialect> {
        use Dialect::*;
        named("dialect", name, &[("default", Default), ("roll20", Roll20), ("foundry", Foundry), ("avrae", Avrae)])
    }
}

/// A question about one result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// The chance of this outcome.
    Exactly(i64),
    /// The chance of this outcome or a higher one.
    AtLeast(i64),
    /// The chance of this outcome or a lower one.
    AtMost(i64),
    /// The lowest outcome that this percentage of rolls does not exceed.
    Percentile(f64),
    /// [`Exactly`](Self::Exactly), for a numerator and a denominator above 0. So 2.5 is `(5, 2)`.
    ExactlyFraction(i64, i64),
    /// [`AtLeast`](Self::AtLeast), for the same.
    AtLeastFraction(i64, i64),
    /// [`AtMost`](Self::AtMost), for the same.
    AtMostFraction(i64, i64),
}

/// How often a simulation plays, and with which dice.
#[derive(Clone, Copy, Debug)]
pub struct Plays {
    pub count: u64,
    pub seed: u64,
}

/// How far the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(crate) fraction: Option<f64>,
    pub(crate) positions: Option<u64>,
}

impl Progress {
    /// The finished share of the current step, from 0 to 1, if its size is known. For a game it is an estimate.
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
    }

    /// How many positions of a game have been found, while one is being explored.
    pub fn positions(&self) -> Option<u64> {
        self.positions
    }
}

#[derive(Clone)]
pub(crate) struct Watcher(pub Arc<dyn Fn(Progress) -> bool + Send + Sync>);

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}

/// Settings for a calculation.
///
/// ```
/// use oddly::{Distribution, Options, Precision};
///
/// let options = Options::new().precision(Precision::Float).max_memory(64 << 20);
/// let total = Distribution::die(6)?.sum(1000, &options)?;
/// assert!(!total.is_exact());
/// # Ok::<(), oddly::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) precision: Precision,
    #[doc(hidden)]
    pub max_memory: u64,
    pub(crate) threads: Option<usize>,
    pub(crate) watcher: Option<Watcher>,
    #[doc(hidden)]
    pub questions: Vec<Question>,
    #[doc(hidden)]
    pub dialect: Dialect,
    #[doc(hidden)]
    pub explode_depth: Option<u32>,
    #[doc(hidden)]
    pub sweeps: Vec<Sweep>,
    #[doc(hidden)]
    pub wants_choices: bool,
    #[doc(hidden)]
    pub position: Option<String>,
    #[doc(hidden)]
    pub only: Vec<String>,
    #[doc(hidden)]
    pub simulation: Option<Plays>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            precision: Precision::Auto,
            max_memory: 2 << 30,
            threads: None,
            watcher: None,
            questions: Vec::new(),
            dialect: Dialect::Default,
            explode_depth: None,
            sweeps: Vec::new(),
            wants_choices: false,
            position: None,
            only: Vec::new(),
            simulation: None,
        }
    }
}

impl Options {
    /// Automatic precision, 2 GiB of memory, every core, and no time limit.
    pub fn new() -> Self {
        Options::default()
    }

    /// Forces exact or floating-point results.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Work that would need more bytes than this is refused before it takes them. In a container with less, that counts.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.max_memory = bytes;
        self
    }

    /// The most threads to use. Results do not depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    /// Calls `go_on` about once a millisecond of work, from any of the working threads.
    /// When it returns `false`, the work ends with the error `time-limit`: the host owns the clock.
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    ///
    /// let deadline = Instant::now() + Duration::from_millis(20);
    /// let options = oddly::Options::new().on_progress(move |_| Instant::now() < deadline);
    /// assert_eq!(oddly::evaluate(&["3000d100kh1500"], &options).unwrap_err().code(), "time-limit");
    /// ```
    pub fn on_progress(mut self, go_on: impl Fn(Progress) -> bool + Send + Sync + 'static) -> Self {
        self.watcher = Some(Watcher(Arc::new(go_on)));
        self
    }

    /// Reads dice notation as this roller does.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
        self
    }

    /// The most extra rolls for each exploding die in dice notation. By default there is no limit.
    pub fn explode_depth(mut self, depth: u32) -> Self {
        self.explode_depth = Some(depth);
        self
    }

    /// Gives a name a value, as in `ac=15`; or several, as in `ac=10..20` and `weapon=d8,2d6`, which makes an output for
    /// each. The values are those of a sheet's `set`, and are checked when a text is read. Setting a name again replaces its values.
    pub fn set(mut self, setting: &str) -> Result<Self> {
        let wrong = || {
            let error = Error::call(Code::BadOption, format!("`{setting}` does not set a name to any values"));
            error.with_hint("write ac=15, ac=10..20 or n=1,2,4")
        };
        let (name, values) =
            setting.split_once('=').filter(|(_, values)| !values.trim().is_empty()).ok_or_else(wrong)?;
        let name = name.trim().to_ascii_lowercase();
        let is_letter = |letter: char| letter.is_alphabetic() || letter == '_';
        if !name.starts_with(is_letter) || !name.chars().all(|letter| is_letter(letter) || letter.is_ascii_digit()) {
            return Err(wrong().with_hint("a name is a letter, and then letters, digits and underscores"));
        }
        self.sweeps.retain(|sweep| sweep.name != name);
        Sweep::check_room(self.sweeps.len())?;
        self.sweeps.push(Sweep { name, values: values.into() });
        Ok(self)
    }

    /// [`set`](Self::set) for each of the settings that a user gave together. Two for one name are refused, since one
    /// would be lost.
    #[doc(hidden)]
    pub fn set_each<'a>(mut self, settings: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        for setting in settings {
            let names_before = self.sweeps.len();
            self = self.set(setting)?;
            if let Some(Sweep { name, .. }) = self.sweeps.last().filter(|_| self.sweeps.len() == names_before) {
                let error = Error::call(Code::BadOption, format!("`{name}` is set twice"));
                return Err(error.with_hint(format!("list all its values in one place, as in {name}=1,2")));
            }
        }
        Ok(self)
    }

    /// Makes each output keep its strategy: what every `best` and `worst` takes, in each position that best play can
    /// reach. A report then shows it as a table, and in CSV and JSON.
    pub fn choices(mut self, wanted: bool) -> Self {
        self.wants_choices = wanted;
        self
    }

    /// Like [`choices`](Self::choices), for just the positions with these values: `dice = [6, 6, 3, 2, 1], rerolls = 2`.
    /// If that is all that a choice knows, it serves even for a game whose whole strategy would not fit in memory.
    pub fn choices_at(mut self, position: &str) -> Self {
        self.position = Some(position.trim().to_owned()).filter(|position| !position.is_empty());
        self.choices(true)
    }

    /// Keeps only the outputs with this label, and with any other that is given this way. Capitals do not matter, and a
    /// roll's label stands for its whole sweep. A label that no output has is an error.
    pub fn only(mut self, label: &str) -> Self {
        self.only.push(label.trim().into());
        self
    }

    /// Estimates each output of a roll or a sheet from so many plays, in place of solving it. That is for games too large
    /// to solve. A seed gives the same result on any number of threads.
    ///
    /// If [`on_progress`](Self::on_progress) stops the work, the report has the plays that were made by then.
    pub fn simulate(mut self, plays: u64, seed: u64) -> Self {
        self.simulation = Some(Plays { count: plays, seed });
        self
    }

    #[doc(hidden)]
    pub fn unwatched(&self) -> Options {
        Options { watcher: None, ..self.clone() }
    }

    /// Makes a report answer this question for each output, in place of listing its table.
    pub fn ask(mut self, question: Question) -> Self {
        self.questions.push(question);
        self
    }
}
