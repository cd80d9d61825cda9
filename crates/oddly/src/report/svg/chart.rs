//! Chooses the kind of picture, and the numbers in it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::distribution::{Share, stride};
use crate::error::{Result, printable};
use crate::meter::Meter;
use crate::number::Chance;
use crate::report::labels::{remarks, short_labels};
use crate::report::rows::{Column, Row, Rows};
use crate::report::{Layout, Meaning, Output, View};

/// The most points in a line: about one for every two pixels.
const SLOTS: i128 = 360;
/// Totals that span no more than this are drawn whole, however rare the ends are.
const SHORT: i128 = 40;
/// The percentage cut from each tail of a longer table.
const TAIL: f64 = 0.005;
const MOST_SERIES: usize = 100;
const MOST_BARS: usize = 400;

pub(super) struct Series {
    pub name: String,
    /// In ascending order. Under [`Shape::Bars`], or with [`Chart::places`], the first number counts the places.
    pub points: Vec<(i64, f64)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shape {
    /// Upright bars on a number line, each this many totals wide.
    Columns(i128),
    Lines,
    /// Level bars, a group of them for each place.
    #[default]
    Bars,
}

#[derive(Default)]
pub(super) struct Chart {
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

pub(super) fn chart(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let (shared, labels) = short_labels(outputs);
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
    if let [Output { moments: Some(of), meaning: Meaning::Number, .. }] = outputs {
        chart.remarks.insert(0, format!("mean {:.2} · deviation {:.2}", of.mean, of.deviation()));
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

fn set_values(output: &Output) -> &[(String, i64)] {
    output.sweep.as_ref().map_or(&[], |sweep| &sweep.1)
}

fn set_value(output: &Output, name: &str) -> Option<i64> {
    set_values(output).iter().find(|set| set.0 == name).map(|set| set.1)
}

/// Of the names that every output was given, the one that takes the most values.
fn swept_name(outputs: &[Output]) -> Option<&str> {
    let values = |name| outputs.iter().map(|output| set_value(output, name)).collect::<Option<FxHashSet<_>>>();
    let counted = set_values(outputs.first()?).iter().filter_map(|(name, _)| Some((name, values(name)?.len())));
    counted.filter(|name| name.1 > 1).max_by_key(|name| name.1).map(|name| name.0.as_str())
}

/// The mean, which for a yes-or-no question is its chance; or the chance of each name.
fn summary(output: &Output, meter: &Meter) -> Result<Vec<(String, f64)>> {
    let Some(names) = output.names() else {
        return Ok(output.moments.iter().map(|of| (String::new(), of.mean)).collect());
    };
    let chance = |(index, name): (i64, &String)| {
        Ok((printable(name), output.table.chance_within(index..=index, meter)?.to_f64()))
    };
    (0..).zip(names).map(chance).collect()
}

fn chances(output: &Output, rows: &Rows, view: View, meter: &Meter) -> Result<Vec<f64>> {
    let mut column = Column::new(output, view, meter)?;
    rows.iter().map(|row| Ok(column.chance(row, meter)?.as_ref().map_or(0.0, Chance::to_f64))).collect()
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
            if let Some(((roll, set), swept)) = output.sweep.as_ref().zip(swept) {
                parts.extend(self.title.is_empty().then(|| printable(roll)));
                parts.extend(set.iter().filter(|set| set.0 != swept).map(|(name, value)| format!("{name}={value}")));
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
        self.series.iter_mut().for_each(|series| series.points.sort_by_key(|point| point.0));
        match swept {
            Some(name) => (self.shape, self.across) = (Shape::Lines, name.into()),
            None => self.places = labels,
        }
        Ok(())
    }

    /// A group of bars for each row of the table.
    fn by_row(&mut self, all: &[Output], shown: &[(&Output, String)], view: View, meter: &Meter) -> Result<()> {
        let rows = Rows::folded(all, meter)?;
        self.places = rows.iter().map(Row::label).map(|label| printable(&label)).collect();
        for (output, name) in shown {
            let points = (0..).zip(chances(output, &rows, view, meter)?).collect();
            self.series.push(Series { name: name.clone(), points });
        }
        Ok(())
    }

    /// Chances along a number line. Gives `false` for a few totals so scattered that their bars would overlap.
    fn by_total(&mut self, shown: &[(&Output, String)], view: View, meter: &Meter) -> Result<bool> {
        let ends = shown.iter().filter_map(|(output, _)| output.ends);
        let Some(whole) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return Ok(false) };
        let span = |(low, high): (i64, i64)| i128::from(high) - i128::from(low);
        let (mut low, mut high) = whole;
        if span(whole) > SHORT {
            (low, high) = (high, low);
            for (output, _) in shown {
                low = low.min(output.table.outcome_at_share(Share::new(TAIL)?, meter)?.unwrap_or(low));
                high = high.max(output.table.outcome_at_share(Share::new(100.0 - TAIL)?, meter)?.unwrap_or(high));
            }
        }
        let mut step = 1;
        if let [(one, _)] = shown {
            let _held = meter.reserve(8.0 * one.table.len() as f64)?;
            let totals: Vec<i64> = one.table.rows_within(low..=high).map(|row| one.table.outcome(row)).collect();
            step = i128::from(stride(&totals).max(1));
            if span((low, high)) / step >= SLOTS && one.table.len() <= SHORT as usize {
                return Ok(false);
            }
        }
        let width = step * (span((low, high)) / step / SLOTS + 1);
        let slot = |total: i64| span((low, total)) / width;
        let mut thinned = false;
        for (output, name) in shown {
            meter.charge(40 * output.table.len())?;
            let (mut points, mut below) = (Vec::<(i64, f64)>::new(), 0.0);
            for (total, chance) in output.table.outcomes().zip(output.table.probabilities()) {
                let value = match view {
                    View::Normal => chance,
                    View::AtLeast => (1.0f64 - below).max(0.0),
                    View::AtMost => (below + chance).min(1.0),
                };
                below += chance;
                match points.last_mut() {
                    _ if total < low || total > high => {}
                    // Of the totals that share a slot the tallest stands, so that no peak is lost.
                    Some(last) if slot(last.0) == slot(total) => {
                        thinned = true;
                        *last = if value > last.1 { (total, value) } else { *last };
                    }
                    _ => points.push((total, value)),
                }
            }
            if shown.len() == 1 {
                points.iter_mut().for_each(|point| point.0 = (i128::from(low) + slot(point.0) * width) as i64);
            }
            self.series.push(Series { name: name.clone(), points });
        }
        self.remarks.extend(((low, high) != whole).then(|| format!("tails under {TAIL}% left out")));
        self.remarks.extend(thinned.then(|| format!("the tallest of every {width} totals")));
        self.shape = if shown.len() == 1 { Shape::Columns(width) } else { Shape::Lines };
        self.across = "total".into();
        Ok(true)
    }
}
