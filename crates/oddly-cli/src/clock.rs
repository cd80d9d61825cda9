//! The time limit and the progress bar. The library has no clock, so both hang on its callback.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use oddly::{Options, Progress};

const QUIET_FOR: Duration = Duration::from_secs(1);
const STEPS: u64 = 1000;

pub struct Clock {
    start: Instant,
    timeout: Option<Duration>,
    may_draw: AtomicBool,
    bar: OnceLock<ProgressBar>,
}

impl Clock {
    pub fn start(timeout: Option<Duration>, may_draw: bool) -> Arc<Clock> {
        Arc::new(Clock { start: Instant::now(), timeout, may_draw: AtomicBool::new(may_draw), bar: OnceLock::new() })
    }

    pub fn watch(self: &Arc<Clock>, options: Options) -> Options {
        let clock = self.clone();
        options.on_progress(move |progress| clock.go_on(progress))
    }

    fn go_on(&self, progress: Progress) -> bool {
        let elapsed = self.start.elapsed();
        if elapsed > QUIET_FOR && self.may_draw.load(Relaxed) && std::io::stderr().is_terminal() {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template("{spinner} working {elapsed} {bar:30.cyan} {msg}");
                ProgressBar::new(STEPS)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                    .with_elapsed(elapsed)
            });
            bar.set_position((progress.fraction().unwrap_or(0.0) * STEPS as f64) as u64);
            bar.set_message(progress.fraction().map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default());
        }
        self.has_time()
    }

    pub fn has_time(&self) -> bool {
        self.timeout.is_none_or(|timeout| self.start.elapsed() < timeout)
    }

    /// Takes the bar off the screen for good.
    pub fn clear(&self) {
        self.may_draw.store(false, Relaxed);
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}
