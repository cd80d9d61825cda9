//! What can be done to a pool.

use std::sync::Arc;

use super::Keep;

pub(crate) type Test = Arc<dyn Fn(i64) -> bool + Send + Sync>;
/// A new number for a face, or `None` to leave it.
pub(crate) type Change = Arc<dyn Fn(i64) -> Option<i64> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Explode {
    pub test: Test,
    /// The most extra rolls for each die.
    pub depth: u32,
    /// The most extra rolls for the whole pool.
    pub cap: Option<u64>,
    /// The extra rolls are added into the die that began the chain.
    pub compound: bool,
    /// Each extra roll counts 1 less.
    pub penetrate: bool,
    /// The extra rolls go through the rerolls that came before.
    pub rerolled: bool,
}

impl Explode {
    pub fn new(test: Test, depth: u32) -> Explode {
        Explode { test, depth, cap: None, compound: false, penetrate: false, rerolled: true }
    }
}

#[derive(Clone)]
pub(crate) enum Step {
    /// Once, or `again` until there is no match; at most `cap` times in the whole pool.
    Reroll {
        test: Test,
        again: bool,
        cap: Option<u64>,
    },
    Explode(Explode),
    /// Changes faces; `None` is an overflow.
    Change(Change),
    /// Changes what the dice add to the value, while later steps still see their faces.
    Worth(Change),
    /// Keeps the dice that match.
    Filter(Test),
    Keep(Keep),
}

impl Step {
    pub fn rolls_again(&self) -> bool {
        matches!(self, Step::Reroll { .. } | Step::Explode(_))
    }

    /// Whether what happens to a die does not depend on the others.
    pub fn is_for_each_die(&self) -> bool {
        !matches!(self, Step::Keep(_) | Step::Reroll { cap: Some(_), .. } | Step::Explode(Explode { cap: Some(_), .. }))
    }
}
