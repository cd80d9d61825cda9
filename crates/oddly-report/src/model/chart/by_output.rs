//! A few values of each output, drawn from one output to the next.
//!
//! `d20 + 5 >= ac` over a sweep is a line along `ac`, and `d20 >= 11` beside it is a level line. With no sweep, each
//! output gets a level bar.

use oddly_core::distribution::View;
use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::{Chance, Count};
use oddly_core::paced::sort_short;
use rustc_hash::FxHashMap;

use super::spread::Spread;
use super::{Chart, ChartShape, MOST_SERIES, Point, Series};
use super::{MOST_BARS, POINT_NEED, SLOTS};
use crate::model::figure::{Figure, Measure};
use crate::model::labels::{ShortLabels, shared_roll};
use crate::model::rows::Rows;
use crate::model::sweeps::Sweeps;
use crate::{Output, Spelling};

/// The most points in a line: about one for each pixel.
const MOST_POINTS: usize = 2 * SLOTS;
/// The work of finding one point's value.
const POINT_WORK: usize = 200;

/// Which values are read from each output.
#[derive(Clone, Copy)]
pub(super) enum Readout<'a> {
    /// Its mean, or the chance of yes, or of each name.
    Figures,
    /// Its chance in each of these rows, as in a transposed table.
    Rows(&'a Rows<'a>, View),
}

/// An output, and where along the chart it is drawn.
#[derive(Clone, Copy)]
struct ChartStop<'a> {
    at: i64,
    output: &'a Output,
}

/// Outputs that are drawn one after another. Each value that is read from them makes one series.
struct ChartTrack<'a> {
    /// What tells it from the other tracks, such as `Greatsword` and `bonus=2`.
    name: Vec<String>,
    /// In ascending order.
    stops: Vec<ChartStop<'a>>,
    /// Its roll does not use the swept name, so its one output holds for every value.
    is_level: bool,
}

pub fn chart(outputs: &[Output], sweeps: &Sweeps, readout: Readout, meter: &Meter) -> Result<Chart> {
    let mut chart = Chart::default();
    let along = sweeps.longest_axis();
    let places = along.map(|axis| chart.lay_along(&sweeps.axes[axis])).unwrap_or_default();
    let tracks = match along {
        Some(axis) => {
            chart.remarks.extend(sweeps.constants.iter().map(|constant| printable(constant)));
            tracks_along(axis, &places, sweeps, shared_roll(outputs).is_none())
        }
        None => vec![chart.track_of_places(outputs, readout)],
    };
    let series_count = tracks.iter().map(|track| readout.series_count(&track.outputs())).sum();
    if along.is_some() && (chart.places.is_empty() || series_count * places.len() > MOST_BARS) {
        chart.shape = ChartShape::Lines;
    }
    let spread = Spread::new(series_count, MOST_SERIES);
    let mut series_before = 0;
    for mut track in tracks {
        let own_count = readout.series_count(&track.outputs());
        let kept: Vec<usize> = (0..own_count).filter(|own| spread.keeps(series_before + own)).collect();
        series_before += own_count;
        if !kept.is_empty() {
            if track.is_level {
                track.repeat_at(&places);
            }
            chart.series.extend(track.series(readout, &kept, meter)?);
        }
    }
    chart.remarks.extend(spread.remark("lines"));
    Ok(chart)
}

/// A track for each roll, and for each choice of the other names that it uses.
fn tracks_along<'a>(along: usize, places_along: &[i64], sweeps: &Sweeps<'a>, names_rolls: bool) -> Vec<ChartTrack<'a>> {
    let axis = &sweeps.axes[along];
    let indexes = axis.places();
    let mut tracks: Vec<ChartTrack> = Vec::new();
    for roll in &sweeps.rolls {
        let other_axes: Vec<usize> = roll.axes.iter().copied().filter(|&other| other != along).collect();
        let mut places = FxHashMap::default();
        for &output in &roll.outputs {
            let place = *places.entry(sweeps.settings(&other_axes, output)).or_insert_with_key(|settings| {
                let parts = names_rolls.then_some(roll.label).into_iter().chain(settings.iter().map(String::as_str));
                tracks.push(ChartTrack {
                    name: parts.map(printable).collect(),
                    stops: Vec::new(),
                    is_level: !roll.axes.contains(&along),
                });
                tracks.len() - 1
            });
            let at = axis.value_in(output).map_or(0, |value| places_along[indexes[value]]);
            tracks[place].stops.push(ChartStop { at, output });
        }
    }
    for track in &mut tracks {
        sort_short(&mut track.stops, |stop| stop.at);
    }
    tracks
}

impl Chart {
    /// With no sweep, each output is a place of its own.
    fn track_of_places<'a>(&mut self, outputs: &'a [Output], readout: Readout) -> ChartTrack<'a> {
        let is_lines = matches!(readout, Readout::Rows(..)) && !outputs.iter().all(Output::is_named);
        let bars_in_group = readout.series_count(&Vec::from_iter(outputs)).clamp(1, MOST_SERIES);
        let spread = Spread::new(outputs.len(), if is_lines { MOST_POINTS } else { MOST_BARS / bars_in_group });
        self.shape = if is_lines { ChartShape::Lines } else { ChartShape::Bars };
        self.places = spread.pick(ShortLabels::of(outputs).labels).collect();
        self.remarks.extend(spread.remark("rows"));
        let stops = (0..).zip(spread.pick(outputs)).map(|(at, output)| ChartStop { at, output }).collect();
        ChartTrack { name: Vec::new(), stops, is_level: false }
    }
}

impl Readout<'_> {
    fn series_count(self, outputs: &[&Output]) -> usize {
        match self {
            Readout::Figures => Measure::all_of(outputs).len(),
            Readout::Rows(rows, _) => rows.len(),
        }
    }
}

impl<'a> ChartTrack<'a> {
    fn outputs(&self) -> Vec<&'a Output> {
        self.stops.iter().map(|stop| stop.output).collect()
    }

    /// Gives a level track a stop at each of these values.
    fn repeat_at(&mut self, values: &[i64]) {
        let output = self.stops[0].output;
        self.stops = values.iter().map(|&at| ChartStop { at, output }).collect();
        sort_short(&mut self.stops, |stop| stop.at);
    }

    /// The series with these indexes, of all that the readout gives.
    fn series(&self, readout: Readout, kept: &[usize], meter: &Meter) -> Result<Vec<Series>> {
        let measures = Measure::all_of(&self.outputs());
        let names: Vec<Option<String>> = match readout {
            Readout::Figures => measures.iter().map(Measure::name).collect(),
            Readout::Rows(rows, _) => rows.labels(Spelling::Decimal).into_iter().map(Some).collect(),
        };
        let named = |&index: &usize| {
            let parts: Vec<&str> = self.name.iter().chain(&names[index]).map(String::as_str).collect();
            Series { name: parts.join(", "), ..Series::default() }
        };
        let mut all_series: Vec<Series> = kept.iter().map(named).collect();
        let spread = Spread::new(self.stops.len(), MOST_POINTS);
        meter.charge(POINT_WORK * spread.len() * kept.len())?;
        for &ChartStop { at, output } in spread.pick(&self.stops) {
            let chances = match readout {
                Readout::Figures => Vec::new(),
                Readout::Rows(rows, view) => rows.chances(output, view, POINT_NEED, meter)?,
            };
            for (series, &index) in all_series.iter_mut().zip(kept) {
                let figure = match readout {
                    Readout::Figures => measures[index].of(output, POINT_NEED, meter)?,
                    Readout::Rows(..) => {
                        let never = || Chance::exact(Count::ZERO, Count::ONE);
                        Some(Figure::Chance(output.as_seen(chances[index].clone().unwrap_or_else(never))))
                    }
                };
                series.points.extend(figure.map_or(Ok(None), |figure| Point::of_figure(at, figure, meter))?);
            }
        }
        Ok(all_series)
    }
}
