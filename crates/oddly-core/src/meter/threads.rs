//! Shares work among threads. Each has a fork of the meter, and no result depends on how many there are.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Meter;
use crate::error::Result;

/// Below this much work, starting a thread costs more than it saves (`benchmarks/run cutoffs`).
const WORTH_A_THREAD: f64 = 6e5;

impl Meter {
    /// How many threads a step of this much work should use.
    pub fn threads_for(&self, work: f64) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        if work < WORTH_A_THREAD {
            return 1;
        }
        let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
        if cfg!(target_family = "wasm") { 1 } else { self.threads.unwrap_or(cores) }
    }

    /// Runs `job` for each of so many shares, on as many threads as there are. After a failure no more are started.
    ///
    /// Each share has its own part of the budget for exactness, so results do not depend on which thread came first.
    pub fn each_share(&self, shares: usize, job: &(dyn Fn(usize, &Meter) -> bool + Sync)) -> Result<()> {
        let budget = self.exact_budget.get() * (2.0 / shares as f64).min(1.0);
        let next = AtomicU64::new(0);
        let work = AtomicU64::new(0);
        let spent = AtomicU64::new(0);
        let take_shares = |start: Meter| {
            while let Some(share) = Some(next.fetch_add(1, Relaxed) as usize).filter(|share| *share < shares) {
                let meter = Meter { exact_budget: Cell::new(budget), ..start.fork() };
                if !job(share, &meter) {
                    next.store(shares as u64, Relaxed);
                }
                work.fetch_add(meter.work() - start.work(), Relaxed);
                spent.fetch_add((budget - meter.exact_budget.get()) as u64, Relaxed);
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.threads_for(f64::INFINITY).min(shares) {
                let fork = self.fork();
                // If no thread can be had, this one does all the shares.
                drop(std::thread::Builder::new().spawn_scoped(scope, || take_shares(fork)));
            }
            take_shares(self.fork());
        });
        self.exact_budget.set(self.exact_budget.get() - spent.into_inner() as f64);
        self.charge(work.into_inner() as usize)
    }

    /// Runs two halves of a step, side by side if `work` is worth a thread and one can be had.
    pub fn both<T: Send>(&self, work: f64, half: impl Fn(bool, &Meter) -> Result<T> + Sync) -> Result<(T, T)> {
        if self.threads_for(work) < 2 {
            return Ok((half(false, self)?, half(true, self)?));
        }
        self.start_step(work / 2.0);
        let fork = self.fork();
        let half = &half;
        let (first, second) = self.beside(work, || half(false, self), move || half(true, &fork));
        Ok((first?, second?))
    }

    /// Runs `own` on this thread, and `other` on another if `work` is worth one and one can be had. Otherwise it runs after.
    pub fn beside<A, B: Send>(&self, work: f64, own: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
        let mut other = Some(other);
        let mut second = None;
        let mut run_other = || second = other.take().map(|other| other()).or(second.take());
        let first = std::thread::scope(|scope| {
            if self.threads_for(work) > 1 {
                drop(std::thread::Builder::new().spawn_scoped(scope, &mut run_other));
            }
            own()
        });
        run_other();
        (first, second.expect("it has run on one thread or the other"))
    }
}
