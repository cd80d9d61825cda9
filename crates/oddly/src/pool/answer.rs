//! Answers questions about a pool from its handfuls, each of which is a plain mixed pool.

use super::handfuls::{Handfuls, Kind};
use super::{Ask, Keep, Kinds, Ranks, Scoring, cannot_compute};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::sum::Sum;

impl Handfuls {
    /// Before a step that must see the kept dice one by one, they are asked for their faces.
    pub fn apply_keeps(&mut self, meter: &Meter) -> Result<()> {
        if self.keeps.is_empty() {
            return Ok(());
        }
        let case = |case| {
            let (kinds, worth, ranks) = self.case(case)?;
            let mut faces: Vec<i64> = kinds.iter().flat_map(|kind| kind.0.outcomes()).collect();
            faces.sort_unstable();
            faces.dedup();
            let radix = faces.len().max(2) as i64;
            radix
                .checked_pow(ranks.len().min(64) as u32)
                .ok_or_else(|| cannot_compute("this step on so many kept dice"))?;
            let asks: Vec<_> =
                (0..ranks.len()).map(|rank| (Keep::Ranks(vec![rank + 1]), radix.pow(rank as u32))).collect();
            let digits =
                scored(&kinds, &ranks, &asks, |_, face| faces.partition_point(|lower| *lower < face) as i64, meter)?;
            let handful = |code: i64| {
                let face = |place: &i64| Distribution::certain(faces[(code / place % radix) as usize]);
                self.number(
                    asks.iter().map(|ask| (self.kind(Kind { die: face(&ask.1), ..worth.clone() }), 1)).collect(),
                    meter,
                )
            };
            digits.table(meter)?.mapped(handful, meter)
        };
        self.cases = self.cases.mixed(case, meter)?;
        self.keeps.clear();
        Ok(())
    }

    /// A handful's dice, what they are all worth, and the ranks that are kept.
    fn case(&self, case: i64) -> Result<(Kinds, Kind, Ranks)> {
        let index = self.index.borrow();
        let handful = &index.handfuls[case as usize];
        let worth = handful.first().map_or(Kind::plain(Distribution::certain(0)), |part| index.kinds[part.0].clone());
        if handful.iter().any(|part| !index.kinds[part.0].is_worth_as(&worth)) {
            return Err(cannot_compute("ranks among dice of which only some were counted or clamped"));
        }
        let all = Ranks::all(handful.iter().fold(0, |sum, part| part.1.saturating_add(sum)));
        let kinds = handful.iter().map(|&(kind, dice)| (index.kinds[kind].die.clone(), dice)).collect();
        Ok((kinds, worth, self.keeps.iter().fold(all, |ranks, keep| ranks.then(keep))))
    }

    /// The sum of the answers to these questions, each times its factor.
    pub fn ask(&mut self, asks: &[(Ask, i64)], meter: &Meter) -> Result<Sum> {
        if !self.keeps.is_empty() || asks.iter().any(|ask| matches!(ask.0, Ask::Ranked(_))) {
            self.gather(meter)?;
        }
        let ranks: Vec<_> = asks
            .iter()
            .map(|(ask, factor)| {
                (if let Ask::Ranked(keep) = ask { keep.clone() } else { Keep::DropLowest(0) }, *factor)
            })
            .collect();
        let answer = |worth: &Kind, ask: usize, face: i64| match &asks[ask].0 {
            Ask::Value => worth.value(face),
            Ask::Ranked(_) => face,
            Ask::Count(matches) => i64::from(matches.contains(&face)),
        };
        let case = |case| {
            if self.keeps.is_empty() && !asks.iter().any(|ask| matches!(ask.0, Ask::Ranked(_))) {
                return self.handful(case).into_iter().try_fold(Sum::constant(0), |sum, (kind, dice)| {
                    let kind = self.index.borrow().kinds[kind].clone();
                    let one = scored(
                        &vec![(kind.die.clone(), 1)],
                        &Ranks::all(1),
                        &ranks,
                        |ask, face| answer(&kind, ask, face),
                        meter,
                    )?;
                    sum.plus(&one.times(dice)?)
                });
            }
            let (kinds, worth, kept) = self.case(case)?;
            scored(&kinds, &kept, &ranks, |ask, face| answer(&worth, ask, face), meter)
        };
        match self.cases.only_outcome() {
            Some(only) => case(only)?.times(self.copies),
            None => Sum::of(&self.cases.mixed(|one| case(one)?.table(meter), meter)?, self.copies),
        }
    }

    /// The least and the most that `value` gives for a face and its worth, or 0.
    pub fn extremes(&self, value: impl Fn(i64, i64) -> i64) -> (i64, i64) {
        let index = self.index.borrow();
        let values = index.kinds.iter().flat_map(|kind| kind.die.outcomes().map(|face| value(face, kind.value(face))));
        values.fold((0, 0), |(lowest, highest), value| (lowest.min(value), highest.max(value)))
    }

    /// The most dice that the pool can keep.
    pub fn most_dice(&self) -> u64 {
        let dice = |case| self.handful(case).iter().fold(0, |sum, part| part.1.saturating_add(sum));
        let most = self.cases.outcomes().map(dice).max().unwrap_or(0).saturating_mul(self.copies);
        self.keeps.iter().fold(Ranks::all(most), |ranks, keep| ranks.then(keep)).len()
    }
}

/// The sum over some questions, each about some of the kept ranks, of its factor times its answer for each such die.
fn scored(
    kinds: &Kinds,
    kept: &Ranks,
    asks: &[(Keep, i64)],
    answer: impl Fn(usize, i64) -> i64,
    meter: &Meter,
) -> Result<Sum> {
    let ranks: Vec<Ranks> = asks.iter().map(|ask| kept.then(&ask.0)).collect();
    let mut cuts: Vec<u64> = ranks.iter().flat_map(|ranks| &ranks.0).flat_map(|run| [run.start, run.end]).collect();
    cuts.extend([0, kinds.iter().map(|kind| kind.1).sum()]);
    cuts.sort_unstable();
    cuts.dedup();
    let score = |run: usize, face: i64| {
        let mut about = (0..asks.len()).filter(|&ask| ranks[ask].0.iter().any(|ranks| ranks.contains(&cuts[run])));
        about
            .try_fold(0i64, |sum, ask| sum.checked_add(answer(ask, face).checked_mul(asks[ask].1)?))
            .ok_or_else(Error::overflow)
    };
    Scoring::new(kinds, &cuts.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(), score, meter)?
        .total(kinds, meter)
}
