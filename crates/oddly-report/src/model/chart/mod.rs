//! The chart model: the kind of picture and the numbers in it, which the SVG writer and the web page only draw.
//!
//! | Report | Picture |
//! |---|---|
//! | `3d6`, or `3d6` beside `4d6kh3` | Columns, or lines, along the totals: [`by_total`] |
//! | `d20 >= ac` over a sweep, or a summary | Lines along the swept name, or a bar for each output: [`by_output`] |
//! | `d20 + bonus >= ac`, or `{hits: a, ones: b}` | Heat maps: [`heat`] |
//! | `mean(a) / mean(b)` over a sweep, or a `find` | Lines, heat maps or bars of the figures: [`studies`] |
//!
//! Every point is a figure that a table shows too. A long chart leaves points out, but never averages or moves them.

mod along;
mod by_output;
mod by_total;
mod choose;
mod heat;
mod loops;
mod spread;
mod studies;

pub use choose::{bare_chart, chart};
pub(crate) use heat::HeatMap;
use oddly_core::error::Result;
use oddly_core::meter::Meter;
use oddly_core::number::{Chance, Interval, Need, TinyAs};
use serde::Serialize;
pub(super) use spread::Spread;

use super::figure::Figure;
use super::tables::Cells;
use crate::{Layout, Number, Output, Spelling};

/// The most lines in a chart, or bars in a group.
const MOST_SERIES: usize = 100;
/// The most bars in a chart.
const MOST_BARS: usize = 400;
/// The most totals in a line: about one for every two pixels.
const SLOTS: usize = 360;
/// What must be known of a chance for its text.
const POINT_NEED: Need = Need::Percent(2);

/// In JSON its place is text, since JavaScript's numbers lose digits beyond 2^53.
#[derive(Clone, Debug, Serialize)]
#[serde(into = "(String, f64, Option<Interval>, String)")]
pub struct Point {
    /// A total or a swept value, without its decimal point if the chart has [`decimals`](Chart::decimals); or, if the
    /// chart has [`places`](Chart::places), an index into them.
    pub at: i64,
    pub value: f64,
    /// If it is simulated.
    pub interval: Option<Interval>,
    /// The value as a table prints it.
    pub text: String,
}

impl Point {
    /// Its value, or the top of its interval.
    pub fn highest(&self) -> f64 {
        self.interval.map_or(self.value, |interval| interval.high)
    }

    /// None for a mean that is not finite.
    fn of_figure(at: i64, figure: Figure, meter: &Meter) -> Result<Option<Point>> {
        let Some(value) = figure.value(POINT_NEED, meter)? else { return Ok(None) };
        let interval = figure.interval();
        let cells = Cells { layout: &Layout { tiny_as: TinyAs::Percentage, ..Layout::new() }, meter };
        Ok(Some(Point { at, value, interval, text: cells.figure(Some(figure))?.text }))
    }

    fn of_chance(at: i64, chance: Chance, output: &Output, meter: &Meter) -> Result<Option<Point>> {
        Point::of_figure(at, Figure::Chance(output.as_seen(chance)), meter)
    }
}

impl From<Point> for (String, f64, Option<Interval>, String) {
    fn from(point: Point) -> Self {
        (point.at.to_string(), point.value, point.interval, point.text)
    }
}

/// How a table writes the number at a place: `0.333…` at 333333333, with nine decimals.
#[derive(Clone, Serialize)]
#[serde(into = "(String, String)")]
pub struct PlaceLabel {
    pub at: i64,
    pub text: String,
}

impl From<PlaceLabel> for (String, String) {
    fn from(label: PlaceLabel) -> (String, String) {
        (label.at.to_string(), label.text)
    }
}

/// One line, or the bars of one colour.
#[derive(Default, Serialize)]
pub struct Series {
    pub name: String,
    /// In ascending order.
    pub points: Vec<Point>,
    /// The points, by their index, that are not joined to the one before. `2*d6` cannot give 3, so no line runs from
    /// its 2 to its 4.
    pub breaks: Vec<usize>,
}

impl Series {
    /// The stretches of points that are joined by a line.
    pub fn runs(&self) -> impl Iterator<Item = &[Point]> {
        let starts = [0].into_iter().chain(self.breaks.iter().copied());
        let ends = self.breaks.iter().copied().chain([self.points.len()]);
        starts.zip(ends).map(|(start, end)| &self.points[start..end])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartShape {
    /// Upright bars on a number line, each this many places wide.
    Columns(i128),
    Lines,
    /// Level bars, a group of them for each place.
    #[default]
    Bars,
    /// The [`maps`](Chart::maps), and no series.
    Heat,
}

#[derive(Default, Serialize)]
pub struct Chart {
    pub title: String,
    /// What stands under the title: how exact it is, and what was left out.
    pub remarks: Vec<String>,
    pub shape: ChartShape,
    pub series: Vec<Series>,
    pub maps: Vec<HeatMap>,
    /// Names that stand in place of a number line.
    pub places: Vec<String>,
    /// How many of the last digits of a place are decimals. It is 0 if every total is whole.
    pub decimals: u32,
    /// If some total is not whole, the label of each place that has a point, in ascending order.
    pub labels: Vec<PlaceLabel>,
    /// What the number line counts: `total`, or a swept name.
    pub across: String,
    /// What the values are, such as `mean`.
    pub measure: String,
    /// Whether the values are chances.
    pub percent: bool,
    /// A second chart under this one, for outputs that cannot share its axes: chances under means, or names under totals.
    pub below: Option<Box<Chart>>,
    /// For each of two such charts, the roll that it shows. It is empty if a legend names several.
    pub caption: String,
}

impl Chart {
    /// What a place is called: its name if it has one, or its number.
    pub fn place(&self, at: i64) -> String {
        let name = usize::try_from(at).ok().and_then(|index| self.places.get(index));
        let label = self.labels.binary_search_by_key(&at, |label| label.at).ok().map(|index| &self.labels[index].text);
        name.or(label).cloned().unwrap_or_else(|| Number::new(at, 10i64.pow(self.decimals)).spelled(Spelling::Decimal))
    }

    /// Whether there is nothing to draw, as for a lone figure or a `check`.
    pub fn is_blank(&self) -> bool {
        self.series.is_empty() && self.maps.is_empty()
    }

    pub fn points(&self) -> impl Iterator<Item = &Point> + Clone {
        self.series.iter().flat_map(|series| &series.points)
    }
}
