//! Timing and memory for every example. `measure.py` times the peers by the same rule.

use std::hint::black_box;
use std::time::Instant;

const BUDGET_SECONDS: f64 = 0.5;
/// Quick work is timed in batches of about this long, so that reading the clock does not count.
const BATCH_SECONDS: f64 = 1e-3;

/// The process's peak resident bytes so far; 0 where the system does not say.
fn peak_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    1024 * kib.unwrap_or(0u64)
}

/// Prints the best time of `work` and the peak memory of its first run, and returns the first answer.
pub fn report<T>(work: impl Fn() -> T) -> T {
    let start = Instant::now();
    let answer = black_box(work());
    let mut best = start.elapsed().as_secs_f64();
    let peak = peak_bytes();
    while start.elapsed().as_secs_f64() < BUDGET_SECONDS {
        let runs = (BATCH_SECONDS / best.max(1e-8)).ceil();
        let batch = Instant::now();
        for _ in 1..runs as u64 {
            black_box(work());
        }
        let _last = black_box(work());
        best = best.min(batch.elapsed().as_secs_f64() / runs);
    }
    println!("seconds {best:e}\npeak {peak}");
    answer
}
