//! The chance of each total: columns for `3d6`, or a line for each of several rolls. Names get level bars.

use std::ops::{Bound, RangeInclusive};

use oddly_core::distribution::View;
use oddly_core::error::Result;
use oddly_core::meter::Meter;
use oddly_core::number::Chance;
use oddly_core::paced::sort_short;

use super::spread::Spread;
use super::{Chart, ChartShape, MOST_SERIES, PlaceLabel, Point, Series};
use super::{MOST_BARS, POINT_NEED, SLOTS};
use crate::model::labels::ShortLabels;
use crate::model::rows::{Length, Rows, TAIL, bulk};
use crate::model::ruler::Ruler;
use crate::{Number, Output, Spelling};

/// Totals that span no more marks than this are drawn whole, however rare the ends are.
const SHORT_SPAN: i128 = 40;
/// A roll with no more totals than this gets level bars, if they are too scattered for columns.
const FEW_TOTALS: usize = 40;

/// An output that is drawn, and its name in the legend.
struct Drawn<'a> {
    output: &'a Output,
    name: String,
}

pub fn chart(outputs: &[Output], view: View, meter: &Meter) -> Result<Chart> {
    let spread = Spread::new(outputs.len(), MOST_SERIES);
    let labelled = outputs.iter().zip(ShortLabels::of(outputs).labels);
    let drawn: Vec<Drawn> = spread.pick(labelled).map(|(output, name)| Drawn { output, name }).collect();
    let line = if outputs.iter().any(Output::is_named) { None } else { NumberLine::under(&drawn, meter)? };
    let mut chart = match line {
        Some(line) => line.chart(drawn, view, meter)?,
        None => level_bars(outputs, drawn, view, meter)?,
    };
    chart.remarks.splice(..0, spread.remark("outputs"));
    Ok(chart)
}

/// A group of bars for each row of the table, with no bar for a blank cell.
fn level_bars(outputs: &[Output], drawn: Vec<Drawn>, view: View, meter: &Meter) -> Result<Chart> {
    let rows = Rows::folded(outputs, Length::TABLE, meter)?;
    let spread = Spread::new(rows.len(), MOST_BARS / drawn.len().max(1));
    let mut chart = Chart {
        shape: ChartShape::Bars,
        places: spread.pick(rows.labels(Spelling::Decimal)).collect(),
        ..Chart::default()
    };
    for Drawn { output, name } in drawn {
        let chances = spread.pick(rows.chances(output, view, POINT_NEED, meter)?);
        let mut points = Vec::new();
        for (at, chance) in (0..).zip(chances) {
            points.extend(chance.map_or(Ok(None), |chance| Point::of_chance(at, chance, output, meter))?);
        }
        chart.series.push(Series { name, points, breaks: Vec::new() });
    }
    chart.remarks.extend(spread.remark("rows"));
    Ok(chart)
}

/// A total, and the chance that is drawn there.
#[derive(Clone)]
struct Dot {
    total: Number,
    chance: Chance,
}

/// The totals that are drawn, cut into slots. Each roll gets at most one point in each slot.
struct NumberLine {
    totals: RangeInclusive<Number>,
    ruler: Ruler,
    /// In marks.
    slot_width: i128,
    are_tails_left_out: bool,
}

impl NumberLine {
    /// None if there are no totals, or a few so scattered that their columns would overlap.
    fn under(drawn: &[Drawn], meter: &Meter) -> Result<Option<NumberLine>> {
        let outputs = drawn.iter().map(|drawn| drawn.output);
        let statistics = outputs.clone().filter_map(|output| output.statistics.as_ref());
        let lowest = statistics.clone().map(|statistics| &statistics.lowest).min();
        let highest = statistics.map(|statistics| &statistics.highest).max();
        let (Some(lowest), Some(highest)) = (lowest, highest) else { return Ok(None) };
        let all = lowest.clone()..=highest.clone();
        let mut totals = all.clone();
        if Ruler::under(outputs.clone(), &all).span(&all) > SHORT_SPAN {
            totals = bulk(outputs.clone(), TAIL, meter)?.unwrap_or(totals);
        }
        let ruler = Ruler::under(outputs.clone(), &totals);
        if !ruler.can_show(&totals) {
            return Ok(None);
        }
        // The columns of `10*d6` are ten totals wide.
        let step = if drawn.len() == 1 { ruler.step_within(outputs, &totals) } else { 1 };
        let steps_in_slot = ruler.span(&totals) / step / SLOTS as i128 + 1;
        if let [only] = drawn
            && steps_in_slot > 1
            && only.output.table.len() <= FEW_TOTALS
        {
            return Ok(None);
        }
        let are_tails_left_out = totals != all;
        Ok(Some(NumberLine { totals, ruler, slot_width: step * steps_in_slot, are_tails_left_out }))
    }

    /// How many marks a total lies beyond the first.
    fn rise_of(&self, total: &Number) -> i128 {
        self.ruler.mark_of(total).abs_diff(self.ruler.mark_of(self.totals.start())).into()
    }

    fn total_at(&self, rise: i128) -> Number {
        self.ruler.number_at((i128::from(self.ruler.mark_of(self.totals.start())) + rise) as i64)
    }

    fn slot_of(&self, total: &Number) -> i128 {
        self.rise_of(total) / self.slot_width
    }

    fn chart(&self, drawn: Vec<Drawn>, view: View, meter: &Meter) -> Result<Chart> {
        // Whoever draws the chart puts ticks at round places, which are round totals only if the places are decimals.
        let places = if self.ruler.is_whole() { self.ruler } else { Ruler::decimal(&self.totals) };
        let column_width = self.slot_width * i128::from(places.denominator) / i128::from(self.ruler.denominator);
        let shape = if drawn.len() == 1 { ChartShape::Columns(column_width.max(1)) } else { ChartShape::Lines };
        let decimals = places.denominator.ilog10();
        let mut chart = Chart { shape, decimals, across: "total".into(), ..Chart::default() };
        let mut is_thinned = false;
        let mut is_sampled = false;
        for Drawn { output, name } in drawn {
            let is_formula = output.table.formula().is_some();
            let mut dots = match is_formula {
                true => self.first_in_each_slot(output, view, meter)?,
                false => self.tallest_in_each_slot(output, view, meter)?,
            };
            let has_more_totals = output.shown_numbers(&self.totals).nth(dots.len()).is_some();
            is_thinned |= has_more_totals;
            is_sampled |= has_more_totals && (is_formula || output.long_tail().is_some());
            let breaks = if view == View::Normal { gaps(output, &dots) } else { Vec::new() };
            if view != View::Normal && shape == ChartShape::Lines {
                dots = self.with_corners(&dots, output, view);
            }
            let point = |dot: &Dot| Point::of_chance(places.mark_of(&dot.total), dot.chance.clone(), output, meter);
            let points = dots.iter().filter_map(|dot| point(dot).transpose()).collect::<Result<_>>()?;
            let label =
                |dot: &Dot| PlaceLabel { at: places.mark_of(&dot.total), text: dot.total.spelled(Spelling::Decimal) };
            chart.labels.extend(dots.iter().filter(|_| !places.is_whole()).map(label));
            chart.series.push(Series { name, points, breaks });
        }
        extend_to_certainty(&mut chart, view);
        sort_short(&mut chart.labels, |label| label.at);
        chart.labels.dedup_by_key(|label| label.at);
        chart.remarks.extend(self.are_tails_left_out.then(|| format!("tails under {TAIL}% left out")));
        chart.remarks.extend(is_thinned.then(|| self.thinning(if is_sampled { "one" } else { "the tallest" })));
        Ok(chart)
    }

    /// Says which total of each slot is drawn.
    fn thinning(&self, which: &str) -> String {
        if self.ruler.is_whole() {
            return format!("{which} of every {} totals", self.slot_width);
        }
        let width = self.slot_width as f64 / self.ruler.denominator as f64;
        let two_digits = (1.0 - width.log10().floor()) as usize;
        format!("{which} total in every stretch of {width:.two_digits$}")
    }

    /// Of the totals that share a slot the tallest stands, so that no peak is lost.
    fn tallest_in_each_slot(&self, output: &Output, view: View, meter: &Meter) -> Result<Vec<Dot>> {
        let outcomes = output.scale().outcomes_within(&self.totals);
        let tail = output.long_tail();
        let rows_read = tail.map_or(usize::MAX, |(head_rows, _)| head_rows + 1);
        let mut dots: Vec<Dot> = Vec::new();
        for row in output.table.each_row(view, POINT_NEED, meter).take(rows_read) {
            let row = row?;
            if !outcomes.contains(&row.outcome) {
                continue;
            }
            let dot = Dot { total: output.scale().number_of(row.outcome), chance: row.chance };
            match dots.last_mut().filter(|last| self.slot_of(&last.total) == self.slot_of(&dot.total)) {
                Some(rival) if dot.chance.to_f64() > rival.chance.to_f64() => *rival = dot,
                Some(_) => {}
                None => dots.push(dot),
            }
        }
        // A long tail is smooth, so its first total in each slot stands for the others.
        if tail.is_some() {
            let last_read = dots.last().map(|dot| self.slot_of(&dot.total));
            let samples = self.first_in_each_slot(output, view, meter)?.into_iter();
            dots.extend(samples.filter(|dot| Some(self.slot_of(&dot.total)) > last_read));
        }
        Ok(dots)
    }

    /// For a smooth sum that has no table, such as `1000000d6`.
    fn first_in_each_slot(&self, output: &Output, view: View, meter: &Meter) -> Result<Vec<Dot>> {
        let mut dots = Vec::new();
        for slot in 0..=self.slot_of(self.totals.end()) {
            let rest = self.total_at(slot * self.slot_width)..=self.totals.end().clone();
            if let Some(total) = output.shown_numbers(&rest).next().filter(|total| self.slot_of(total) == slot) {
                let outcomes = output.scale().outcomes_within(&(&total..=&total));
                let chance = output.table.chance_within(view.covering(outcomes), meter)?;
                dots.push(Dot { total, chance });
            }
        }
        Ok(dots)
    }

    /// A running chance is level across totals that cannot occur: `10*d6` is at least 11 as often as at least 20.
    /// A point at the far end of each such stretch keeps the line from sloping through it.
    fn with_corners(&self, dots: &[Dot], output: &Output, view: View) -> Vec<Dot> {
        let mut stepped = Vec::from_iter(dots.first().cloned());
        for (before, after) in dots.iter().zip(dots.iter().skip(1)) {
            let (from, to) = (self.rise_of(&before.total), self.rise_of(&after.total));
            if to - from > self.slot_width {
                let (corner, level_stretch) = if view == View::AtLeast {
                    let total = self.total_at(from + self.slot_width);
                    let stretch = (Bound::Included(total.clone()), Bound::Excluded(after.total.clone()));
                    (Dot { total, chance: after.chance.clone() }, stretch)
                } else {
                    let total = self.total_at(to - self.slot_width);
                    let stretch = (Bound::Excluded(before.total.clone()), Bound::Included(total.clone()));
                    (Dot { total, chance: before.chance.clone() }, stretch)
                };
                stepped.extend(output.shown_numbers(&level_stretch).next().is_none().then_some(corner));
            }
            stepped.push(after.clone());
        }
        stepped
    }
}

/// `d6 + 3` is at least 2 as surely as at least 4, so its line runs level to where the others start. The same holds at
/// the upper end for "at most".
fn extend_to_certainty(chart: &mut Chart, view: View) {
    let mut places: Vec<i64> = chart.points().map(|point| point.at).collect();
    sort_short(&mut places, |at| *at);
    places.dedup();
    let places: Vec<i64> = Spread::new(places.len(), SLOTS).pick(places).collect();
    for Series { points, .. } in &mut chart.series {
        let (Some(first), Some(last)) = (points.first().cloned(), points.last().cloned()) else { continue };
        let level_with = |end: &Point, at: &i64| Point { at: *at, ..end.clone() };
        match view {
            View::AtLeast => {
                drop(points.splice(..0, places.iter().filter(|at| **at < first.at).map(|at| level_with(&first, at))))
            }
            View::AtMost => points.extend(places.iter().filter(|at| **at > last.at).map(|at| level_with(&last, at))),
            _ => {}
        }
    }
}

/// The dots, by their index, that have a total between them and the one before which cannot occur.
///
/// For whole totals that is any whole number. Others count by their own step, so `2d6 * 1.5` is one line.
fn gaps(output: &Output, dots: &[Dot]) -> Vec<usize> {
    let (table, scale) = (&output.table, output.scale());
    let step = if scale.is_whole() { 1 } else { table.step().max(1) };
    let has_gap = |next: &usize| {
        let outcomes = scale.outcomes_within(&(&dots[next - 1].total..=&dots[*next].total));
        let steps = outcomes.end().abs_diff(*outcomes.start()) / step;
        let tail = output.long_tail().filter(|(_, tail)| tail.first <= *outcomes.start());
        match table.formula().map(|formula| formula.spacing()).or(tail.map(|(_, tail)| tail.spacing())) {
            Some(even) => even.step > step,
            None => scale.denominator().is_none() || table.shown_within(outcomes).count() as u64 <= steps,
        }
    };
    (1..dots.len()).filter(has_gap).collect()
}
