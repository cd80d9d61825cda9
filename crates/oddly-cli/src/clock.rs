//! The time limit and the progress bar. The library has no clock, so both hang on its callback.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use oddly::{Options, Progress};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// Work that is done sooner than this shows no bar.
const QUIET_FOR: Duration = Duration::from_secs(1);
/// The positions that the bar can have.
const STEPS: u64 = 1000;
const BAR_TEMPLATE: &str = "{spinner} working {elapsed} {bar:30.cyan} {msg}";

/// The time that one piece of work has taken, and may take.
pub struct Clock {
    start: Instant,
    timeout: Option<Duration>,
    may_draw: AtomicBool,
    is_interrupted: Arc<AtomicBool>,
    bar: OnceLock<ProgressBar>,
}

impl Clock {
    pub fn with_progress_bar(timeout: Option<Duration>) -> Arc<Clock> {
        Arc::new(Clock {
            start: Instant::now(),
            timeout,
            may_draw: AtomicBool::new(true),
            is_interrupted: Arc::default(),
            bar: OnceLock::new(),
        })
    }

    pub fn silent(timeout: Option<Duration>) -> Arc<Clock> {
        let clock = Clock::with_progress_bar(timeout);
        clock.clear();
        clock
    }

    /// Options under which the work keeps to this clock.
    pub fn watch(self: &Arc<Clock>, options: Options) -> Options {
        let clock = self.clone();
        options.on_progress(move |progress| clock.go_on(progress))
    }

    /// Shows how far the work has come, and says whether it may go on.
    pub fn go_on(&self, progress: Progress) -> bool {
        if self.start.elapsed() > QUIET_FOR && self.may_draw.load(Relaxed) && std::io::stderr().is_terminal() {
            self.draw(progress);
        }
        self.has_time()
    }

    fn draw(&self, progress: Progress) {
        let share_done = progress.fraction();
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template(BAR_TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(STEPS).with_style(style).with_elapsed(self.start.elapsed())
        });
        bar.set_position((share_done.unwrap_or(0.0) * STEPS as f64) as u64);
        let percent = share_done.map(|share| format!("{:.0}%", 100.0 * share));
        bar.set_message(match (progress.positions().map(HumanCount), percent) {
            (Some(found), Some(percent)) => format!("about {percent}, {found} positions"),
            (Some(found), None) => format!("{found} positions"),
            (None, percent) => percent.unwrap_or_default(),
        });
    }

    /// Has Ctrl-C end the time. A second one ends the process.
    pub fn end_at_interrupt(&self) -> std::io::Result<()> {
        flag::register_conditional_default(SIGINT, self.is_interrupted.clone())?;
        flag::register(SIGINT, self.is_interrupted.clone()).map(drop)
    }

    pub fn has_time(&self) -> bool {
        !self.is_interrupted.load(Relaxed) && self.timeout.is_none_or(|timeout| self.start.elapsed() < timeout)
    }

    /// Takes the bar off the screen for good.
    pub fn clear(&self) {
        self.may_draw.store(false, Relaxed);
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}
