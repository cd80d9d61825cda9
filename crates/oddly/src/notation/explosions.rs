//! The one depth to which all the exploding dice of a roll are followed.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::error::{Result, Span};
use crate::pool::{Chain, cut_short, enough_depth};
use crate::report::Explosion;

/// The exploding terms met so far. One depth serves a whole roll, but is known only once they have all been met,
/// so at first each takes the depth that it would need alone.
#[derive(Default)]
pub(super) struct Explosions {
    pub depth: Option<u32>,
    /// For each term: its chain, the most dice that start one, and the depth that it was given.
    terms: RefCell<FxHashMap<Span, (Chain, f64, u32)>>,
}

impl Explosions {
    pub fn at_depth(depth: Option<u32>) -> Explosions {
        Explosions { depth, ..Explosions::default() }
    }

    pub fn meet(&self, span: Span, chain: Chain, dice: f64) -> Result<u32> {
        let depth = self.depth.map_or_else(|| enough_depth(&[(chain, dice)]), Ok)?;
        let mut terms = self.terms.borrow_mut();
        let seen = terms.entry(span).or_insert((chain, dice, depth));
        *seen = (if chain.again > seen.0.again { chain } else { seen.0 }, dice.max(seen.1), depth.min(seen.2));
        Ok(depth)
    }

    /// The terms in this part turn out to be rolled this many times over.
    pub fn multiply_within(&self, part: Span, times: f64) {
        let mut terms = self.terms.borrow_mut();
        let inside: Vec<_> = terms
            .iter()
            .filter(|term| part.start <= term.0.start && term.0.end <= part.end && term.0.start < term.0.end)
            .collect();
        // The further rolls stand as a term of their own, under an empty span, so that meeting them again adds nothing.
        let further: Vec<_> = inside
            .into_iter()
            .map(|(span, seen)| (Span::new(span.start, span.start), (seen.0, seen.1 * (times - 1.0).max(0.0), seen.2)))
            .collect();
        for (span, more) in further {
            let seen = terms.entry(span).or_insert(more);
            seen.1 = seen.1.max(more.1);
        }
    }

    /// The depth that the roll needs, and whether every term had it.
    pub fn needed(&self) -> Result<Option<(Explosion, bool)>> {
        let terms = self.terms.borrow();
        let chains: Vec<_> = terms.values().map(|term| (term.0, term.1)).collect();
        if chains.is_empty() {
            return Ok(None);
        }
        let depth = self.depth.map_or_else(|| enough_depth(&chains), Ok)?;
        Ok(Some((
            Explosion { depth, cut_short: cut_short(&chains, depth), is_bound: false },
            terms.values().all(|term| term.2 == depth),
        )))
    }
}
