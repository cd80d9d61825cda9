//! The ways for a roll to fit what is known of it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Faces;
use super::knowledge::{Cut, Group, Knowledge};
use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::{Count, Ways, Weight};
use crate::pool::tail::at_least;

/// Powers and binomials are let go when they hold this many bytes.
const TABLE_BYTES: f64 = 16e6;

pub(super) struct Scales {
    pub pool: Arc<Faces>,
    /// In exact form, the weight of the faces before each.
    before: Vec<Ways>,
    powers: FxHashMap<(u64, u64), Ways>,
    /// For each number of dice, the start of its row of Pascal's triangle.
    choices: FxHashMap<u64, Vec<Ways>>,
    bytes: f64,
    held: Held,
}

impl Scales {
    pub fn new(pool: Arc<Faces>) -> Scales {
        let mut before = vec![Ways::ZERO];
        for weight in pool.weights.iter().filter(|_| pool.total.is_exact()) {
            let mut sum = weight.clone();
            sum.add(&before[before.len() - 1]);
            before.push(sum);
        }
        Scales {
            pool,
            before,
            powers: FxHashMap::default(),
            choices: FxHashMap::default(),
            bytes: 0.0,
            held: Held::default(),
        }
    }

    fn weight(&self, faces: &[Range<usize>]) -> Ways {
        faces.iter().fold(Ways::ZERO, |mut sum, range| {
            match self.before.get(range.end) {
                Some(end) => sum.add(&end.less(&self.before[range.start])),
                None => self.pool.weights[range.clone()].iter().for_each(|weight| sum.add(weight)),
            }
            sum
        })
    }

    fn power(&mut self, weight: &Ways, dice: u64) -> Ways {
        let &Ways::Word(word @ 2..) = weight else { return weight.pow(dice) };
        let power = self.powers.entry((word, dice)).or_insert_with(|| {
            self.bytes += 100.0 + (dice * u64::from(word.ilog2() + 1) / 8) as f64;
            weight.pow(dice)
        });
        power.clone()
    }

    /// `so_far` times the ways to choose `dice` of those `left`.
    fn choose(&mut self, so_far: &Ways, left: u64, dice: u64, meter: &Meter) -> Result<Ways> {
        let few = dice.min(left - dice);
        if few == 0 {
            return Ok(so_far.clone());
        }
        let row = self.choices.entry(left).or_insert_with(|| vec![self.pool.one()]);
        for next in row.len() as u64..=few {
            let choices = row[row.len() - 1].times(&Ways::of(left - next + 1)).divided_by(&Ways::of(next));
            meter.charge(100 + 10 * choices.size())?;
            self.bytes += choices.row_bytes();
            meter.grow(&mut self.held, self.bytes)?;
            row.push(choices);
        }
        Ok(so_far.times(&row[few as usize]))
    }

    pub fn ways(&mut self, knowledge: &Knowledge, meter: &Meter) -> Result<Ways> {
        if self.bytes > TABLE_BYTES {
            (self.powers, self.choices, self.bytes, self.held) = Default::default();
        }
        let groups = match knowledge {
            Knowledge::Groups(groups) => groups,
            Knowledge::Bounds(cuts) => return self.within(cuts, meter),
        };
        let (mut ways, mut left) = (Ways::ONE, self.pool.dice);
        for group in groups {
            meter.charge(2 * self.pool.total.product_work(&ways))?;
            ways = self.choose(&ways, left, group.dice, meter)?.times(&self.of_group(group, meter)?);
            left -= group.dice;
        }
        Ok(ways)
    }

    /// Inclusion and exclusion over the faces that must show. It subtracts, so floating dice are never asked that.
    fn of_group(&mut self, group: &Group, meter: &Meter) -> Result<Ways> {
        let all = self.weight(&group.faces);
        let Some(all) = all.count().filter(|_| !group.shown.is_empty()) else {
            return Ok(self.power(&all, group.dice));
        };
        // For each weight that remains, how many even and odd sets of faces leave it.
        let mut sets: FxHashMap<Count, [Count; 2]> =
            [(all.into_owned(), [Count::ONE, Count::ZERO])].into_iter().collect();
        for weight in group.shown.iter().filter_map(|face| self.pool.weights[*face].count()) {
            meter.charge(150 * sets.len())?;
            for (rest, [even, odd]) in sets.clone() {
                let without = sets.entry(rest.minus(&weight)).or_default();
                *without = [without[0].plus(&odd), without[1].plus(&even)];
            }
        }
        let mut sums = [Ways::ZERO, Ways::ZERO];
        for (rest, counts) in sets {
            let power = self.power(&Ways::exact(rest), group.dice);
            sums.iter_mut().zip(counts).for_each(|(sum, count)| sum.add(&power.times(&Ways::exact(count))));
        }
        Ok(sums[0].less(&sums[1]))
    }

    /// Adds up the paths through the bounds, a cut at a time.
    fn within(&mut self, cuts: &[Cut], meter: &Meter) -> Result<Ways> {
        let (dice, last, work) =
            (self.pool.dice, cuts[cuts.len() - 1].at, 2 * self.pool.total.product_work(&self.pool.total));
        let (mut paths, mut next) = (vec![(0, Ways::ONE)], Vec::new());
        for (index, pair) in cuts.windows(2).enumerate() {
            let (weight, Cut { at, low, high }) =
                (self.weight(std::slice::from_ref(&(pair[0].at..pair[1].at))), pair[1]);
            if high == dice && low < high && index + 3 == cuts.len() {
                // Any number from `low` up will do, which is a binomial tail.
                let (rest, mut sum) = (self.weight(std::slice::from_ref(&(at..last))), Ways::ZERO);
                for (placed, ways) in paths {
                    sum.add(&ways.times(&at_least(dice - placed, low.saturating_sub(placed), &weight, &rest, meter)?));
                }
                return Ok(sum);
            }
            drop(meter.reserve((high - low) as f64 * 2.0 * self.pool.total.row_bytes())?);
            for count in low..=high {
                let mut sum = Ways::ZERO;
                for (placed, ways) in paths.iter().take_while(|path| path.0 <= count) {
                    meter.charge(work)?;
                    sum.add(
                        &self
                            .choose(ways, dice - placed, count - placed, meter)?
                            .times(&self.power(&weight, count - placed)),
                    );
                }
                next.push((count, sum));
            }
            paths = std::mem::take(&mut next);
        }
        Ok(paths.pop().map_or(Ways::ZERO, |path| path.1))
    }
}
