//! Which dice of a sorted roll are kept.

use std::ops::Range;

/// Which dice of a pool to keep, by rank. With too few dice, a keep takes them all and a drop leaves none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// This many of the highest.
    Highest(u64),
    /// This many of the lowest.
    Lowest(u64),
    /// All but this many of the highest.
    DropHighest(u64),
    /// All but this many of the lowest.
    DropLowest(u64),
    /// This many of the highest, and this many of the lowest.
    Ends(u64, u64),
    /// The dice at these ranks, where 1 is the highest.
    Ranks(Vec<u64>),
}

/// Runs of ranks, in order, where 0 is the highest die.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ranks(pub Vec<Range<u64>>);

impl Ranks {
    pub fn all(dice: u64) -> Ranks {
        Ranks(std::iter::once(0..dice).collect())
    }

    pub fn len(&self) -> u64 {
        self.0.iter().map(|run| run.end - run.start).sum()
    }

    /// Those of these ranks that `keep` keeps, judged among themselves.
    pub fn then(&self, keep: &Keep) -> Ranks {
        let dice = self.len();
        let (first, all_but) = (|count: &u64| dice.min(*count), |count: &u64| dice.saturating_sub(*count));
        let one = |run: Range<u64>| std::iter::once(run).collect();
        let wanted: Vec<Range<u64>> = match keep {
            Keep::Highest(count) => one(0..first(count)),
            Keep::Lowest(count) => one(all_but(count)..dice),
            Keep::DropHighest(count) => one(first(count)..dice),
            Keep::DropLowest(count) => one(0..all_but(count)),
            Keep::Ends(high, low) => vec![0..first(high), all_but(low).max(first(high))..dice],
            Keep::Ranks(ranks) => {
                let ranks: std::collections::BTreeSet<_> =
                    ranks.iter().filter(|rank| (1..=dice).contains(*rank)).collect();
                ranks.into_iter().map(|rank| rank - 1..*rank).collect()
            }
        };
        let (mut kept, mut before) = (Vec::new(), 0);
        for run in &self.0 {
            let after = before + (run.end - run.start);
            let within =
                wanted.iter().map(|want| want.start.max(before)..want.end.min(after)).filter(|part| !part.is_empty());
            kept.extend(within.map(|part| part.start - before + run.start..part.end - before + run.start));
            before = after;
        }
        Ranks(kept)
    }
}
