//! When the machine departs from listing every roll. None of this changes a result.

#[derive(Clone, Copy)]
pub(super) struct Shortcuts {
    /// Rolls are left partly known from this many combinations on; numbers alone, from fifty times as many.
    pub explore_from: f64,
    /// Exploring is given up when it has cost this share of what listing would, which bounds the loss.
    pub explore_share: f64,
    pub remember_calls: bool,
    /// After this many runs of a listing, what a run costs is known.
    pub trial_runs: u64,
    /// The rest is shared out if it is this much work.
    pub share_from: f64,
}

impl Shortcuts {
    /// Set with `benchmarks/run programs`.
    pub const TUNED: Shortcuts =
        Shortcuts { explore_from: 400.0, explore_share: 0.06, remember_calls: true, trial_runs: 512, share_from: 2e6 };
}
