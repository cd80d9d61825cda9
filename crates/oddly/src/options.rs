//! What the host decides: precision, limits, and the questions to answer.

use std::fmt;
use std::sync::Arc;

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
}

/// How far the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(crate) fraction: Option<f64>,
}

impl Progress {
    /// The finished share of the current step, from 0 to 1, if its size is known.
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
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
    pub(crate) max_memory: u64,
    pub(crate) threads: Option<usize>,
    pub(crate) watcher: Option<Watcher>,
    pub(crate) questions: Vec<Question>,
}

impl Default for Options {
    fn default() -> Self {
        Options { precision: Precision::Auto, max_memory: 2 << 30, threads: None, watcher: None, questions: Vec::new() }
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

    /// Work that would need more bytes than this is refused before it takes them.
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
    pub fn on_progress(mut self, go_on: impl Fn(Progress) -> bool + Send + Sync + 'static) -> Self {
        self.watcher = Some(Watcher(Arc::new(go_on)));
        self
    }

    /// Makes a report answer this question for each output, in place of listing its table.
    pub fn ask(mut self, question: Question) -> Self {
        self.questions.push(question);
        self
    }
}
