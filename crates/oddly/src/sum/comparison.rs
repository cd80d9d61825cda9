//! Comparisons of sums, such as `35000d6 >= 123000` or `d1000000000 > 500`, made from their difference with no table.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Sum, exact};
use crate::distribution::{
    Alike, Distribution, Event, FarTails, Formula, Moments, QUICK_LISTING, Spacing, Stored, Stream, Table, View,
};
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::{Chance, Count, Need, Places, Rounding, Weight, Wide};

/// How the left side can stand to the right, and the differences that mean so.
const CASES: [(Ordering, Event); 3] =
    [(Ordering::Less, Event::AtMost(-1)), (Ordering::Equal, Event::Exactly(0)), (Ordering::Greater, Event::AtLeast(1))];

impl Sum {
    /// The odds of `result`, given how this stands to an independent `other`. The results must be 0, 1 and 2,
    /// or other neighbouring numbers.
    pub fn compare(&self, other: &Sum, result: &dyn Fn(Ordering) -> i64, meter: &Meter) -> Result<Distribution> {
        let by_tables = || {
            let signs = self.table(meter)?.compared(&other.table(meter)?, meter)?;
            signs.mapped(|sign| Ok(result(sign.cmp(&0))), meter)
        };
        if self.is_quick_to_list() && other.is_quick_to_list() {
            return by_tables();
        }
        let Ok(lead) = other.scaled(-1, meter).and_then(|negated| self.clone().plus(&negated)) else {
            return by_tables();
        };
        match lead.formula(meter)? {
            Some(lead) if lead.is_exact() => Comparison::distribution(lead, result, meter),
            Some(lead) => floating(&|event| lead.chance(event, meter), result, meter),
            None if self.is_small(meter) && other.is_small(meter) => by_tables(),
            None => floating(&|event| lead.far_chance(event, meter), result, meter),
        }
    }

    /// Whether its table is at hand, or next to free.
    pub fn is_quick_to_list(&self) -> bool {
        let is_at_hand = self.lone_die().is_some_and(|(die, _)| die.formula().is_none());
        is_at_hand || (self.is_exact() && exact::cost(&self.terms).work <= QUICK_LISTING)
    }
}

/// From the chances of the difference.
fn floating(
    chance: &dyn Fn(Event) -> Result<Chance>,
    result: &dyn Fn(Ordering) -> i64,
    meter: &Meter,
) -> Result<Distribution> {
    let mut rows = Vec::new();
    let mut trimmed = false;
    for (order, event) in CASES {
        let chance = chance(event)?.settled(Need::NEAREST, meter)?;
        trimmed |= chance.is_tiny();
        rows.push((order as i64, if chance.is_tiny() { Wide::NEGLIGIBLE } else { chance.wide() }));
    }
    let signs = Wide::store(Table::from_rows(rows.into_iter()).trimmed_if(trimmed), meter)?;
    signs.mapped(|sign| Ok(result(sign.cmp(&0))), meter)
}

/// The results of a comparison whose counts are not made yet.
#[derive(Clone)]
struct Comparison {
    lead: Distribution,
    total: Count,
    spacing: Spacing,
    /// Each way that the difference can fall, in ascending order, with the place of its result.
    cases: Vec<(RangeInclusive<i64>, u64)>,
    moments: Moments,
    ways_work: f64,
}

impl Comparison {
    fn distribution(lead: Distribution, result: &dyn Fn(Ordering) -> i64, meter: &Meter) -> Result<Distribution> {
        let ways_work = lead.formula().map_or(0.0, Formula::ways_work);
        if !meter.affords_exact(Cost::new(ways_work, 0.0)) {
            return floating(&|event| lead.chance(event, meter), result, meter);
        }
        let is_possible = |event: &Event| lead.shown_within(event.outcomes()).next().is_some();
        let possible = CASES.iter().filter(|(_, event)| is_possible(event));
        let cases: Vec<_> = possible.map(|(order, event)| (event.outcomes(), result(*order))).collect();
        let mut results: Vec<i64> = cases.iter().map(|(_, result)| *result).collect();
        results.sort_unstable();
        results.dedup();
        let [lowest, second, ..] = results[..] else { return Ok(Distribution::certain(results[0])) };
        let spacing = Spacing { lowest, step: second.abs_diff(lowest), places: results.len() as u64 };
        let cases = cases.into_iter().map(|(leads, result)| (leads, result.abs_diff(lowest) / spacing.step)).collect();
        let moments = Moments { mean: 0.0, variance: Wide::ZERO };
        let comparison =
            Comparison { total: lead.total().cloned().unwrap_or_default(), lead, spacing, cases, moments, ways_work };
        if ways_work <= QUICK_LISTING {
            return comparison.list(meter);
        }
        let chance = |place: u64| Ok((spacing.outcome(place), comparison.floating_chance(place, meter)?));
        let floats = Table::from_rows(spacing.all().map(chance).collect::<Result<Vec<_>>>()?.into_iter());
        let moments = Wide::store(floats, meter)?.moments(meter)?.unwrap_or(moments);
        Ok(Distribution::of_formula(Arc::new(Comparison { moments, ..comparison })))
    }

    /// The chances of the stretches of differences that give these results: one, or two for "not equal".
    fn parts(&self, places: &Places, meter: &Meter) -> Result<Vec<Chance>> {
        let runs = self.cases.chunk_by(|a, b| places.contains(&a.1) == places.contains(&b.1));
        let leads =
            runs.filter(|run| places.contains(&run[0].1)).map(|run| *run[0].0.start()..=*run[run.len() - 1].0.end());
        leads.map(|leads| self.lead.chance_within(leads, meter)).collect()
    }

    fn floating_chance(&self, place: u64, meter: &Meter) -> Result<Wide> {
        let nearest = |part: Chance| Ok(part.settled(Need::NEAREST, meter)?.wide());
        self.parts(&(place..place + 1), meter)?.into_iter().map(nearest).sum()
    }
}

impl Formula for Comparison {
    fn spacing(&self) -> Spacing {
        self.spacing
    }

    fn moments(&self) -> Moments {
        self.moments
    }

    fn total(&self) -> &Count {
        &self.total
    }

    fn bits(&self) -> f64 {
        self.lead.bits()
    }

    fn dice(&self) -> Option<Vec<Alike>> {
        None
    }

    fn list(&self, meter: &Meter) -> Result<Distribution> {
        let mut counts =
            (1..self.spacing.places).map(|place| self.ways(&(place..place + 1), meter)).collect::<Result<Vec<_>>>()?;
        counts.insert(0, counts.iter().fold(self.total().clone(), |rest, count| rest.minus(count)));
        Count::store(Table::from_rows(self.spacing.all().map(|place| self.spacing.outcome(place)).zip(counts)), meter)
    }

    fn listing_cost(&self) -> Cost {
        Cost::new(self.ways_work, 0.0).with_bits(self.bits())
    }

    fn counts(&self, meter: &Meter) -> Result<Stream<Count>> {
        self.list(meter)?.count_stream(View::Normal, meter)
    }

    fn ways(&self, places: &Places, meter: &Meter) -> Result<Count> {
        let mut ways = Count::ZERO;
        for part in self.parts(places, meter)? {
            part.settled(Need::Fraction, meter)?.fraction().inspect(|(part, _)| ways.add(part));
        }
        Ok(ways)
    }

    fn ways_work(&self) -> f64 {
        self.ways_work
    }

    fn estimate(&self, places: &Places, meter: &Meter) -> Result<Option<Wide>> {
        let rough = |part: Chance| Ok(part.settled(Need::Rough, meter)?.wide());
        self.parts(places, meter)?.into_iter().map(rough).sum::<Result<Wide>>().map(Some)
    }

    fn nearest(&self, places: &Places, rounding: Rounding, meter: &Meter) -> Result<Option<Wide>> {
        let Ok([only]) = <[Chance; 1]>::try_from(self.parts(places, meter)?) else { return Ok(None) };
        Ok(Some(only.settled(Need::Nearest(rounding), meter)?.rounded(rounding)))
    }

    fn all_nearest(&self, view: View, rounding: Rounding, meter: &Meter) -> Result<Option<Stream<Wide>>> {
        let row = |place: u64| {
            let outcome = self.spacing.outcome(place);
            self.nearest(&self.spacing.within(view.covering(outcome..=outcome)), rounding, meter)
        };
        let chances = self.spacing.all().map(row).collect::<Result<Option<Vec<_>>>>()?;
        Ok(chances.map(|chances| Stream::of_all(chances, ())))
    }
}
