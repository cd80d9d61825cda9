//! Runs the engine under a caller's options: without the GIL, against the clock, and open to Ctrl-C.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use oddly::{Error, ErrorKind, Note, Options, Precision};
use pyo3::prelude::*;

/// Looking for a signal takes the GIL, which can mean a wait of 5 ms while other threads run.
const SIGNALS_EVERY: Duration = Duration::from_millis(40);

/// The options of one call.
#[pyclass(frozen, module = "oddly._engine")]
pub struct Work {
    options: Options,
    deadline: Option<Instant>,
}

#[pymethods]
impl Work {
    #[new]
    fn new(
        exact: Option<bool>,
        seconds: Option<f64>,
        max_memory: Option<u64>,
        dialect: &str,
        explode_depth: Option<u32>,
        settings: Vec<String>,
    ) -> PyResult<Work> {
        let precision = exact.map_or(Precision::Auto, |exact| if exact { Precision::Exact } else { Precision::Float });
        let options = Options::new().precision(precision).dialect(dialect.parse().map_err(raised)?);
        let options = max_memory.into_iter().fold(options, Options::max_memory);
        let options = explode_depth.into_iter().fold(options, Options::explode_depth);
        let options = settings.iter().try_fold(options, |options, setting| options.set(setting)).map_err(raised)?;
        let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        Ok(Work { options, deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)) })
    }
}

impl Work {
    pub fn run<T: Send>(&self, py: Python, job: impl FnOnce(&Options) -> Result<T, Error> + Send) -> PyResult<T> {
        let (caller, deadline) = (thread::current().id(), self.deadline);
        // When signals were last looked for, and what their handler raised.
        let signals = Arc::new(Mutex::new((Instant::now(), None::<PyErr>)));
        let seen = signals.clone();
        let options = self.options.clone().on_progress(move |_| {
            let now = Instant::now();
            if thread::current().id() == caller {
                let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
                if seen.1.is_none() && now - seen.0 > SIGNALS_EVERY {
                    *seen = (now, Python::try_attach(|py| py.check_signals().err()).flatten());
                }
                if seen.1.is_some() {
                    return false;
                }
            }
            deadline.is_none_or(|deadline| now < deadline)
        });
        let result = py.detach(|| job(&options));
        let interrupt = signals.lock().unwrap_or_else(PoisonError::into_inner).1.take();
        interrupt.map_or_else(|| result.map_err(raised), Err)
    }
}

/// A note as JSON, and the text that it is about.
pub type Remark = (String, Option<String>);

pub fn remark(note: &Note) -> Remark {
    (note.to_json(), note.text().map(String::from))
}

/// The package's own exception for an error.
pub fn raised(error: Error) -> PyErr {
    let class = if error.kind() == ErrorKind::Limit { "LimitError" } else { "InputError" };
    Python::attach(|py| {
        let errors = py.import("oddly._errors")?;
        let note = errors.call_method1("read_note", remark(&error))?;
        Ok(PyErr::from_value(errors.call_method1(class, (note,))?))
    })
    .unwrap_or_else(|failure| failure)
}
