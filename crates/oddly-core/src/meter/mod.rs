//! The meter that all work goes through: it counts work, reserves memory and lets the host stop us.
//!
//! A unit of work is about a nanosecond. Costs are estimates from sizes alone, so every choice
//! that rests on them is the same on every machine.

mod threads;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::error::{Code, Error, Result};
use crate::options::{Options, Precision, Progress, Watcher};
use crate::setting::Setting;

/// Work between two calls to the host.
const CHECK_EVERY: u64 = 1 << 20;
/// What one calculation may spend on exactness before it moves to floating point.
const EXACT_BUDGET: f64 = 1e9;
/// A step with less work than this stays exact even when the budget is spent.
const ALWAYS_EXACT: f64 = 1e5;
/// The most bits in an exact total. One operation on numbers of this size is over before the host would notice a delay.
pub(crate) const MAX_BITS: f64 = 1_048_576.0;
/// Unless exactness is demanded, totals stop here: 50,000 d6, or a die fed back into itself 15 times.
const AUTO_BITS: f64 = 131_072.0;
const MOST_CACHE_BYTES: u64 = 48 << 20;
const FITS_ANY_CONTAINER: f64 = (16 << 20) as f64;
const TRIAL_WORK: f64 = 1e8;
/// The most work in one step: an hour.
const MAX_STEP: f64 = 3.6e12;
/// A list or hash table that grows by doubling can take this many times the memory of its items.
pub const GROWTH_ROOM: f64 = 2.0;

/// The estimated price of a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub work: f64,
    pub bytes: f64,
    /// The bits in the total number of ways, if the step is done exactly.
    pub bits: f64,
}

impl Cost {
    pub const IMPOSSIBLE: Cost = Cost { work: f64::INFINITY, bytes: f64::INFINITY, bits: 0.0 };

    pub fn new(work: f64, bytes: f64) -> Self {
        Cost { work, bytes, bits: 0.0 }
    }

    pub fn with_bits(self, bits: f64) -> Self {
        Cost { bits, ..self }
    }

    pub fn and(self, other: Cost) -> Self {
        Cost { work: self.work + other.work, bytes: self.bytes + other.bytes, bits: self.bits + other.bits }
    }
}

#[derive(Debug, Default)]
struct SharedState {
    bytes: AtomicU64,
    stopped: AtomicBool,
    /// Some function was applied to a trimmed table, and so never saw its rarest outcomes.
    missed_rows: AtomicBool,
    /// The positions found so far in the game that is being explored, or 0.
    positions: AtomicU64,
    /// The bits of an estimate of the share of that game which is solved, or 0.
    share_solved: AtomicU64,
    /// How many rows the sweep at hand has, or 0; and how many of them are done.
    rows: AtomicU64,
    rows_done: AtomicU64,
}

/// Memory that counts against the limit until this is dropped.
#[derive(Debug, Default)]
pub struct Held {
    shared: Option<Arc<SharedState>>,
    bytes: u64,
}

impl Drop for Held {
    #[inline(never)]
    fn drop(&mut self) {
        if let Some(shared) = &self.shared {
            shared.bytes.fetch_sub(self.bytes, Relaxed);
        }
    }
}

pub struct Meter {
    pub precision: Precision,
    max_memory: u64,
    /// Work stops with an error beyond this. It is infinite unless the calculation is only worth having if it is quick.
    pub max_work: f64,
    threads: Option<usize>,
    watcher: Option<Watcher>,
    shared: Arc<SharedState>,
    work: Cell<u64>,
    next_check: Cell<u64>,
    exact_budget: Cell<f64>,
    step: Cell<ProgressStep>,
}

/// The step that the progress bar shows.
#[derive(Clone, Copy, Default)]
struct ProgressStep {
    /// The work that was done before it.
    start: u64,
    expected_work: f64,
}

impl Default for Meter {
    fn default() -> Self {
        Meter::new(&Options::default())
    }
}

impl Meter {
    #[inline(never)]
    pub fn new(options: &Options) -> Self {
        Meter {
            precision: options.precision,
            // No allocation may pass isize::MAX, which is 2 GiB in a browser.
            max_memory: options.max_memory.min(isize::MAX as u64),
            max_work: f64::INFINITY,
            threads: options.threads,
            watcher: options.watcher.clone(),
            shared: Arc::default(),
            work: Cell::new(0),
            next_check: Cell::new(CHECK_EVERY),
            exact_budget: Cell::new(EXACT_BUDGET),
            step: Cell::default(),
        }
    }

    /// Runs `job` with a new meter. If it runs out of memory on exact tables that were not demanded, runs it again with
    /// only the smallest steps exact.
    pub fn attempt<T>(options: &Options, job: impl Fn(&Meter) -> Result<T>) -> Result<T> {
        let meter = Meter::new(options);
        let result = job(&meter);
        let spent = meter.precision == Precision::Auto && meter.exact_budget.get() < EXACT_BUDGET;
        match result {
            Err(error) if spent && error.is(Code::MemoryLimit) => {
                job(&Meter { exact_budget: Cell::new(0.0), ..Meter::new(options) })
            }
            result => result,
        }
    }

    /// A meter for testing whether a suggested rewrite runs. It allows about a tenth of a second.
    pub fn for_trial(options: &Options) -> Self {
        Meter { max_work: TRIAL_WORK, ..Meter::new(options) }
    }

    /// Runs a `job` that the caller can do without. Returns `None` if it takes more than `work`, or too much memory.
    pub fn within<T>(&self, work: f64, job: impl FnOnce(&Meter) -> Result<T>) -> Result<Option<T>> {
        let trial =
            Meter { max_work: self.max_work.min(self.work() as f64 + work), threads: self.threads, ..self.fork() };
        let result = job(&trial);
        self.exact_budget.set(trial.exact_budget.get());
        self.charge((trial.work() - self.work()) as usize)?;
        match result {
            Err(error) if matches!(error.id(), Code::WorkLimit | Code::MemoryLimit | Code::DigitLimit) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Records that a function was applied to a table. If the table is `trimmed`, the function never saw its rarest
    /// outcomes.
    pub fn miss_rows_if(&self, trimmed: bool) {
        if trimmed {
            self.shared.missed_rows.store(true, Relaxed);
        }
    }

    pub fn missed_rows(&self) -> bool {
        self.shared.missed_rows.load(Relaxed)
    }

    /// Tells the host, at its next call, how many positions of a game have been found, and about what share of all they are
    /// if that can be told. 0 ends the count.
    pub fn count_positions(&self, found: u64, share: Option<f64>) {
        self.shared.positions.store(found, Relaxed);
        self.shared.share_solved.store(share.map_or(0, f64::to_bits), Relaxed);
    }

    /// Has the progress bar count the rows of a sweep, in place of steps. 0 ends that.
    pub fn expect_rows(&self, rows: u64) {
        self.shared.rows.store(rows, Relaxed);
        self.shared.rows_done.store(0, Relaxed);
    }

    pub fn count_row(&self) {
        self.shared.rows_done.fetch_add(1, Relaxed);
    }

    /// A meter with no limits, for reading an existing table where the caller cannot return an error.
    pub fn unlimited() -> Self {
        Meter::new(&Options::new().max_memory(u64::MAX))
    }

    /// A meter for another thread. It shares the memory limit and the order to stop.
    pub fn fork(&self) -> Self {
        Meter {
            threads: Some(1),
            watcher: self.watcher.clone(),
            shared: self.shared.clone(),
            work: self.work.clone(),
            next_check: self.next_check.clone(),
            exact_budget: self.exact_budget.clone(),
            step: self.step.clone(),
            ..*self
        }
    }

    /// Like [`fork`](Self::fork), for share number `share` of `shares` equal shares of `work`. The earlier shares count
    /// as done on the progress bar.
    pub fn for_share(&self, share: u64, shares: u64, work: f64) -> Self {
        let fork = self.fork();
        let earlier_shares = (work * share as f64 / shares as f64) as u64;
        fork.start_step(work);
        fork.work.set(self.work() + earlier_shares);
        fork
    }

    fn start_step(&self, expected_work: f64) {
        self.step.set(ProgressStep { start: self.work(), expected_work });
    }

    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Counts work that is about to be done. It fails if the host says to stop.
    #[inline]
    pub fn charge(&self, work: usize) -> Result<()> {
        let work = self.work.get() + work as u64;
        self.work.set(work);
        if work >= self.next_check.get() { self.ask_host() } else { Ok(()) }
    }

    /// Fails if more than the most work has been done.
    pub fn check_work(&self) -> Result<()> {
        self.begin(if self.work() as f64 > self.max_work { f64::INFINITY } else { 0.0 })
    }

    #[cold]
    fn ask_host(&self) -> Result<()> {
        self.next_check.set(self.work() + CHECK_EVERY);
        self.check_work()?;
        let says_stop = |Watcher(goes_on): &Watcher| !goes_on(self.progress());
        if self.shared.stopped.load(Relaxed) || self.watcher.as_ref().is_some_and(says_stop) {
            self.shared.stopped.store(true, Relaxed);
            let hint = format!("allow more time, or {}", self.way_to_do_less());
            return Err(Error::limit(Code::TimeLimit, "the time limit was reached").with_hint(hint));
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        let step = self.step.get();
        let positions = Some(self.shared.positions.load(Relaxed)).filter(|found| *found > 0);
        let share_solved = Some(f64::from_bits(self.shared.share_solved.load(Relaxed))).filter(|share| *share > 0.0);
        let fraction = match self.shared.rows.load(Relaxed) {
            0 | 1 if positions.is_some() => share_solved,
            0 | 1 => Some((self.work() - step.start) as f64 / step.expected_work),
            rows => Some(self.shared.rows_done.load(Relaxed) as f64 / rows as f64),
        };
        Progress { fraction: fraction.filter(|share| *share <= 1.0), positions }
    }

    /// Announces a step of known size for the progress bar, unless it is part of one that is under way.
    /// A step that would take hours is refused.
    #[inline(never)]
    pub fn begin(&self, work: f64) -> Result<()> {
        if work > MAX_STEP.min(self.max_work) {
            let error = Error::limit(Code::WorkLimit, "one step of this would take more than an hour");
            return Err(error.with_hint(self.way_to_do_less()));
        }
        let step = self.step.get();
        let is_part_of_step = self.work() as f64 + work / 2.0 <= step.start as f64 + step.expected_work;
        if !is_part_of_step {
            self.start_step(work);
        }
        Ok(())
    }

    /// Reserves a step's memory and announces its work.
    #[inline(never)]
    pub fn admit(&self, cost: Cost) -> Result<Held> {
        let held = self.reserve(cost.bytes)?;
        if cost.bits > MAX_BITS {
            let message =
                format!("the exact counts would have some {:.0} digits, and the limit is 315,000", cost.bits * 0.301);
            return Err(Error::limit(Code::DigitLimit, message).with_hint(format!("try {}", Setting::Float)));
        }
        self.begin(cost.work).map(|()| held)
    }

    fn way_to_do_less(&self) -> String {
        if self.precision == Precision::Exact {
            format!("try {}", Setting::Float)
        } else {
            "use fewer or smaller dice".into()
        }
    }

    pub fn has_room(&self, bytes: f64) -> bool {
        let needed = bytes + self.shared.bytes.load(Relaxed) as f64;
        needed <= self.limit_for(needed) as f64
    }

    /// The memory limit. Asking the system for a container's takes longer than most rolls do, so small needs go without.
    fn limit_for(&self, needed: f64) -> u64 {
        let may_ask = needed > FITS_ANY_CONTAINER && self.max_memory < isize::MAX as u64;
        if may_ask { self.max_memory.min(memory_of_container()) } else { self.max_memory }
    }

    pub fn used_memory(&self) -> u64 {
        self.shared.bytes.load(Relaxed)
    }

    /// How much memory may go to results that are only kept in case they are needed again.
    pub fn cache_bytes(&self) -> u64 {
        MOST_CACHE_BYTES.min(self.max_memory / 8)
    }

    pub fn max_memory(&self) -> u64 {
        self.max_memory
    }

    #[inline(never)]
    pub fn reserve(&self, bytes: f64) -> Result<Held> {
        let mut held = Held::default();
        self.grow(&mut held, bytes)?;
        Ok(held)
    }

    /// Raises a reservation to `bytes`.
    #[inline(never)]
    pub fn grow(&self, held: &mut Held, bytes: f64) -> Result<()> {
        let more = bytes - held.bytes as f64;
        if more <= 0.0 {
            return Ok(());
        }
        if !self.has_room(more) {
            return Err(self.out_of_memory(more));
        }
        self.shared.bytes.fetch_add(more as u64, Relaxed);
        held.bytes += more as u64;
        held.shared.get_or_insert_with(|| self.shared.clone());
        Ok(())
    }

    #[cold]
    fn out_of_memory(&self, more: f64) -> Error {
        let needed = more + self.shared.bytes.load(Relaxed) as f64;
        let limit = size(self.limit_for(needed) as f64);
        let message = match size(needed) {
            size if size == limit || needed > 1e21 => format!("this needs more memory than the limit of {limit}"),
            size => format!("this needs about {size} of memory, and the limit is {limit}"),
        };
        Error::limit(Code::MemoryLimit, message).with_hint(format!(
            "{}, or raise {}",
            self.way_to_do_less(),
            Setting::MaxMemory
        ))
    }

    /// Decides whether a step of this cost is done exactly, and takes it from the budget if so.
    pub fn affords_exact(&self, cost: Cost) -> bool {
        let affords = self.would_afford_exact(cost);
        if affords && cost.work > ALWAYS_EXACT {
            self.exact_budget.set(self.exact_budget.get() - cost.work);
        }
        affords
    }

    /// Decides whether a step is done exactly, and admits it if so. It cannot be unless `inputs_exact`.
    pub fn goes_exact(&self, inputs_exact: bool, cost: Cost) -> Result<bool> {
        if !inputs_exact || !self.affords_exact(cost) {
            return Ok(false);
        }
        self.admit(cost).map(|_| true)
    }

    /// Like [`affords_exact`](Self::affords_exact), but takes nothing from the budget.
    pub fn would_afford_exact(&self, cost: Cost) -> bool {
        match self.precision {
            Precision::Exact => true,
            Precision::Float => false,
            Precision::Auto => {
                cost.work <= self.exact_budget.get().max(ALWAYS_EXACT)
                    && cost.bits <= AUTO_BITS
                    && self.has_room(cost.bytes)
            }
        }
    }

    /// Whether a result may be called exact while its counts are left until they are asked for. `work` and `bits`
    /// describe one count. They must be modest, since whoever asks later may have no way to stop the work.
    pub fn allows_deferred(&self, work: f64, bits: f64) -> bool {
        let most_bits = match self.precision {
            Precision::Exact => MAX_BITS,
            Precision::Auto => AUTO_BITS,
            Precision::Float => return false,
        };
        work <= EXACT_BUDGET && bits <= most_bits
    }
}

/// What work may take of a container's memory. The rest is for what is not counted, and for other processes.
#[cfg(target_os = "linux")]
fn memory_of_container() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory / 4 * 3)
    })
}

#[cfg(not(target_os = "linux"))]
fn memory_of_container() -> u64 {
    u64::MAX
}

fn size(bytes: f64) -> String {
    let units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let step = ((bytes.max(1.0).log2() / 10.0) as usize).min(units.len() - 1);
    let number = format!("{:.1}", bytes / 1024f64.powi(step as i32));
    format!("{} {}", number.trim_end_matches(".0"), units[step])
}

/// The value in `cell`, made now if it is not there yet. A failure, such as the time limit, leaves the cell empty.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
