//! Chooses the kind of picture, and the numbers in it.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Row;
use super::labels::{ShortLabels, remarks};
use super::rows::{Rows, TAIL, bulk, step_within};
use crate::distribution::{Distribution, View};
use crate::error::{Result, printable};
use crate::meter::Meter;
use crate::number::{Chance, Need};
use crate::paced::sort_short;
use crate::report::{Layout, Meaning, Output};

/// The most points in a line: about one for every two pixels.
const SLOTS: i128 = 360;
/// Totals that span no more than this are drawn whole, however rare the ends are.
const SHORT: i128 = 40;
const MOST_SERIES: usize = 100;
const MOST_BARS: usize = 400;

#[derive(Serialize)]
pub(crate) struct Series {
    pub name: String,
    /// In ascending order. Under [`Shape::Bars`], or with [`Chart::places`], the first number counts the places.
    pub points: Vec<(i64, f64)>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shape {
    /// Upright bars on a number line, each this many totals wide.
    Columns(i128),
    Lines,
    /// Level bars, a group of them for each place.
    #[default]
    Bars,
}

#[derive(Default, Serialize)]
pub(crate) struct Chart {
    pub title: String,
    pub remarks: Vec<String>,
    pub shape: Shape,
    pub series: Vec<Series>,
    /// Names that stand in place of a number line.
    pub places: Vec<String>,
    pub across: String,
    pub measure: String,
    /// Whether the values are chances.
    pub percent: bool,
}

pub(crate) fn chart(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let ShortLabels { title: shared, labels } = ShortLabels::of(outputs);
    let title = shared.or_else(|| (labels.len() == 1).then(|| labels[0].clone())).unwrap_or_default();
    let mut chart = Chart { title, measure: heading(layout.view).into(), percent: true, ..Chart::default() };
    let named = outputs.iter().filter(|output| output.names().is_some()).count();
    let swept = swept_name(outputs);
    let all_questions = outputs.iter().all(|output| output.meaning == Meaning::YesNo);
    if layout.summary || all_questions || (named == outputs.len() && swept.is_some()) {
        chart.percent = outputs.iter().all(|output| output.meaning != Meaning::Number);
        let means = outputs.iter().all(|output| output.meaning == Meaning::Number);
        chart.measure = if chart.percent {
            "chance"
        } else if means {
            "mean"
        } else {
            "mean, or chance"
        }
        .into();
        chart.by_output(outputs, labels, swept, |output| summary(output, meter), meter)?;
    } else if layout.transpose && outputs.len() > 1 {
        let rows = Rows::folded(outputs, meter)?;
        let values = |output: &Output| {
            let chances = chances(output, &rows, layout.view, meter)?;
            Ok(rows.iter().map(|row| printable(&row.label())).zip(chances).collect())
        };
        chart.by_output(outputs, labels, swept, values, meter)?;
        chart.shape = if named == outputs.len() { chart.shape } else { Shape::Lines };
    } else {
        let shown = chart.some_of(outputs.iter().zip(labels).collect(), MOST_SERIES, "outputs");
        if named > 0 || !chart.by_total(&shown, layout.view, meter)? {
            chart.by_row(outputs, &shown, layout.view, meter)?;
            chart.measure = if named == outputs.len() { "chance".into() } else { chart.measure };
        }
    }
    chart.thin();
    chart.remarks.insert(0, remarks(outputs));
    if let [Output { statistics: Some(of), meaning: Meaning::Number, .. }] = outputs {
        chart.remarks.insert(0, format!("mean {:.2} · deviation {:.2}", of.moments.mean, of.moments.deviation()));
    }
    Ok(chart)
}

fn heading(view: View) -> &'static str {
    match view {
        View::Normal => "chance",
        View::AtLeast => "chance of at least this",
        View::AtMost => "chance of at most this",
    }
}

fn set_value(output: &Output, name: &str) -> Option<i64> {
    output.set_values().iter().find(|set| set.0 == name).map(|set| set.1)
}

/// Of the names that every output was given, the one that takes the most values.
fn swept_name(outputs: &[Output]) -> Option<&str> {
    let values = |name| outputs.iter().map(|output| set_value(output, name)).collect::<Option<FxHashSet<_>>>();
    let counted = outputs.first()?.set_values().iter().filter_map(|(name, _)| Some((name, values(name)?.len())));
    counted.filter(|name| name.1 > 1).max_by_key(|name| name.1).map(|name| name.0.as_str())
}

/// The mean, which for a yes-or-no question is its chance; or the chance of each name.
fn summary(output: &Output, meter: &Meter) -> Result<Vec<(String, f64)>> {
    let Some(names) = output.names() else {
        return Ok(output.statistics.iter().map(|of| (String::new(), of.moments.mean)).collect());
    };
    let chance = |(index, name): (i64, &String)| {
        Ok((printable(name), output.table.chance_within(index..=index, meter)?.to_f64()))
    };
    (0..).zip(names).map(chance).collect()
}

fn chances(output: &Output, rows: &Rows, view: View, meter: &Meter) -> Result<Vec<f64>> {
    let chances = rows.chances(output, view, Need::Rough, meter)?;
    Ok(chances.iter().map(|chance| chance.as_ref().map_or(0.0, Chance::to_f64)).collect())
}

/// At most `most` of the items, evenly spread and with both ends.
fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let (last, steps) = (items.len().saturating_sub(1) as u64, most.max(2) as u64 - 1);
    let kept = |i: u64| i == 0 || i * steps / last > (i - 1) * steps / last;
    (0..).zip(items).filter(|item| kept(item.0)).map(|item| item.1).collect()
}

impl Chart {
    fn some_of<T>(&mut self, items: Vec<T>, most: usize, what: &str) -> Vec<T> {
        let (all, some) = (items.len(), spread(items, most));
        self.remarks.extend((some.len() < all).then(|| format!("{} of {all} {what} drawn", some.len())));
        some
    }

    /// Keeps the picture to a size that can be read and opened.
    fn thin(&mut self) {
        let series = std::mem::take(&mut self.series);
        self.series = self.some_of(series, MOST_SERIES, "lines");
        if self.shape == Shape::Lines {
            for series in &mut self.series {
                series.points = spread(std::mem::take(&mut series.points), 2 * SLOTS as usize);
            }
        } else if self.shape == Shape::Bars {
            let places = (0..).zip(std::mem::take(&mut self.places)).collect();
            let kept: Vec<(i64, String)> = self.some_of(places, MOST_BARS / self.series.len().max(1), "rows");
            let moved = |&(place, value): &(i64, f64)| {
                Some((kept.binary_search_by_key(&place, |kept| kept.0).ok()? as i64, value))
            };
            self.series.iter_mut().for_each(|series| series.points = series.points.iter().filter_map(moved).collect());
            self.places = kept.into_iter().map(|kept| kept.1).collect();
        }
    }

    /// Each output's values, against the swept name if there is one.
    fn by_output(
        &mut self,
        outputs: &[Output],
        labels: Vec<String>,
        swept: Option<&str>,
        values: impl Fn(&Output) -> Result<Vec<(String, f64)>>,
        meter: &Meter,
    ) -> Result<()> {
        let (mut known, mut held, mut bytes) = (FxHashMap::default(), meter.reserve(0.0)?, 0);
        for (place, output) in (0..).zip(outputs) {
            let mut parts = Vec::new();
            if let Some((sweep, swept)) = output.sweep.as_ref().zip(swept) {
                parts.extend(self.title.is_empty().then(|| printable(&sweep.roll)));
                parts.extend(
                    sweep.values.iter().filter(|set| set.0 != swept).map(|(name, value)| format!("{name}={value}")),
                );
            }
            let place = swept.and_then(|name| set_value(output, name)).unwrap_or(place);
            for (name, value) in values(output)? {
                let name = parts.iter().cloned().chain((!name.is_empty()).then_some(name));
                let name = name.collect::<Vec<_>>().join(", ");
                meter.charge(200 + name.len())?;
                let index = *known.entry(name).or_insert_with_key(|name| {
                    bytes += 200 + 2 * name.len();
                    self.series.push(Series { name: name.clone(), points: Vec::new() });
                    self.series.len() - 1
                });
                self.series[index].points.push((place, value));
                bytes += 32;
            }
            meter.grow(&mut held, bytes as f64)?;
        }
        self.series.iter_mut().for_each(|series| sort_short(&mut series.points, |point| point.0));
        match swept {
            Some(name) => (self.shape, self.across) = (Shape::Lines, name.into()),
            None => self.places = labels,
        }
        Ok(())
    }

    /// A group of bars for each row of the table.
    fn by_row(&mut self, all: &[Output], shown: &[(&Output, String)], view: View, meter: &Meter) -> Result<()> {
        let rows = Rows::folded(all, meter)?;
        self.places = rows.iter().map(|row: Row| printable(&row.label())).collect();
        for (output, name) in shown {
            let points = (0..).zip(chances(output, &rows, view, meter)?).collect();
            self.series.push(Series { name: name.clone(), points });
        }
        Ok(())
    }

    /// Chances along a number line. Gives `false` for a few totals so scattered that their bars would overlap.
    fn by_total(&mut self, shown: &[(&Output, String)], view: View, meter: &Meter) -> Result<bool> {
        let tables = || shown.iter().map(|(output, _)| &output.table);
        let ends =
            tables().filter_map(Distribution::lowest).min().zip(tables().filter_map(Distribution::highest).max());
        let Some(whole) = ends.map(|(lowest, highest)| lowest..=highest) else { return Ok(false) };
        let span = |range: &RangeInclusive<i64>| i128::from(range.end().abs_diff(*range.start()));
        let drawn = if span(&whole) > SHORT { bulk(tables(), meter)?.unwrap_or(whole.clone()) } else { whole.clone() };
        let mut step = 1;
        if let [(one, _)] = shown {
            step = i128::from(step_within(tables(), &drawn));
            if span(&drawn) / step >= SLOTS && one.table.len() <= SHORT as usize {
                return Ok(false);
            }
        }
        let slots = Slots { width: step * (span(&drawn) / step / SLOTS + 1), totals: drawn };
        let mut thinned = None;
        for (output, name) in shown {
            let table = &output.table;
            let is_sampled = table.formula().is_some();
            let mut points = if is_sampled {
                slots.first_of_each(table, view, meter)?
            } else {
                slots.tallest(table, view, meter)?
            };
            if table.shown_within(slots.totals.clone()).nth(points.len()).is_some() {
                thinned = Some(if is_sampled || thinned == Some("one") { "one" } else { "the tallest" });
            }
            if shown.len() == 1 {
                points.iter_mut().for_each(|point| point.0 = slots.start(slots.index(point.0)));
            }
            self.series.push(Series { name: name.clone(), points });
        }
        self.remarks.extend((slots.totals != whole).then(|| format!("tails under {TAIL}% left out")));
        self.remarks.extend(thinned.map(|which| format!("{which} of every {} totals", slots.width)));
        self.shape = if shown.len() == 1 { Shape::Columns(slots.width) } else { Shape::Lines };
        self.across = "total".into();
        Ok(true)
    }
}

/// A number line, cut into stretches that each get one point.
struct Slots {
    totals: RangeInclusive<i64>,
    width: i128,
}

impl Slots {
    fn index(&self, total: i64) -> i128 {
        i128::from(total.abs_diff(*self.totals.start())) / self.width
    }

    fn start(&self, index: i128) -> i64 {
        (i128::from(*self.totals.start()) + index * self.width) as i64
    }

    /// Of the totals that share a slot the tallest stands, so that no peak is lost.
    fn tallest(&self, table: &Distribution, view: View, meter: &Meter) -> Result<Vec<(i64, f64)>> {
        let mut points = Vec::<(i64, f64)>::new();
        for row in table.each_row(view, Need::Rough, meter) {
            let row = row?;
            let point = (row.outcome, row.chance.to_f64());
            match points.last_mut() {
                _ if !self.totals.contains(&row.outcome) => {}
                Some(last) if self.index(last.0) == self.index(row.outcome) => {
                    *last = if point.1 > last.1 { point } else { *last }
                }
                _ => points.push(point),
            }
        }
        Ok(points)
    }

    /// For a smooth sum that has no table.
    fn first_of_each(&self, table: &Distribution, view: View, meter: &Meter) -> Result<Vec<(i64, f64)>> {
        let mut points = Vec::new();
        for index in 0..=self.index(*self.totals.end()) {
            let first = table.shown_within(self.start(index)..=*self.totals.end()).next();
            if let Some(total) = first.filter(|total| self.index(*total) == index) {
                let chance = table.chance_within(view.covering(total..=total), meter)?;
                points.push((total, chance.settled(Need::Rough, meter)?.to_f64()));
            }
        }
        Ok(points)
    }
}
