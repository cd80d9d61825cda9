//! Estimates how much of a game is solved, for the progress bar.
//!
//! Nobody knows how many positions there are until all are found. But random walks from the start give a sample of them, and
//! the share of that sample which is solved is about the share of all.

use oddly_chain::recurrence::Going;
use oddly_core::outcome::{Numbering, Value};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Runner;
use super::run::NodeId;

/// A game that ends within this many rounds shows no progress.
const QUIET_ROUNDS: u64 = 30;
/// The walks take at most one part in this many of all effort.
const EFFORT_PARTS: u64 = 100;
const WALK_WORK: u64 = 1000;
const MOST_STEPS: usize = 200;
const MOST_POSITIONS: usize = 1000;
/// With fewer positions there is no estimate.
const FEWEST_POSITIONS: usize = 30;

#[derive(Default)]
pub(super) struct Sample {
    /// Each is its site, and then its values.
    positions: Numbering<Value>,
    /// The numbers of those that were not solved at the latest look.
    unsolved: Vec<usize>,
    /// The effort of all walks.
    effort: u64,
}

impl Runner<'_, '_> {
    /// There is no estimate for a game with no last position, since that may have to be solved again and again.
    pub(super) fn share_solved(&mut self, sample: &mut Sample, root: NodeId, round: u64) -> Going<Option<f64>> {
        if round < QUIET_ROUNDS || self.horizon.is_reached {
            return Ok(None);
        }
        while sample.positions.len() < MOST_POSITIONS && sample.effort * EFFORT_PARTS < self.circuit.effort {
            let effort_before = self.circuit.effort;
            let search = std::mem::take(&mut self.circuit.search);
            self.walk(sample, root)?;
            self.circuit.search = search;
            self.horizon.is_reached = false;
            sample.effort += WALK_WORK + self.circuit.effort - effort_before;
        }
        for number in std::mem::take(&mut sample.unsolved) {
            let (site, values) = sample.positions.get(number).split_first().expect("it has a site");
            let key = self.circuit.keys.of(site.index(), values, self.evaluator.store, self.evaluator.meter)?;
            if !self.circuit.search.has_solved(key) {
                sample.unsolved.push(number);
            }
        }
        let sampled = sample.positions.len();
        Ok((sampled >= FEWEST_POSITIONS).then(|| 1.0 - sample.unsolved.len() as f64 / sampled as f64))
    }

    /// Each step is run with a new search, which knows no means, so all that it leads to becomes pending.
    fn walk(&mut self, sample: &mut Sample, root: NodeId) -> Going<()> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(sample.effort);
        self.run(root)?;
        for _ in 0..MOST_STEPS {
            let search = std::mem::take(&mut self.circuit.search);
            let mut successors = search.pending();
            let Some(next) = successors.nth(random.random_range(0..successors.len().max(1))) else { break };
            let known = sample.positions.len();
            let position = [&[Value::count(next.site as u64)], next.values].concat();
            if sample.positions.number(&position, self.evaluator.meter)? == known {
                sample.unsolved.push(known);
            }
            self.circuit.terms.set_inputs(next.values);
            self.run_site(next.site)?;
        }
        Ok(())
    }
}
