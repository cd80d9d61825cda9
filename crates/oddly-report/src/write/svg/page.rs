//! What every picture has: a title such as `3d6` with remarks under it, and a legend if there are several series.

use super::axis::AxisValues;
use super::canvas::{CAPTION, Canvas, START, Spot, TITLE, WIDTH, widest, width_of};
use super::colours;
use crate::model::chart::{Chart, Point};

pub(super) const MARGIN: f64 = 24.0;
/// The width between the margins.
pub(super) const ROOM: f64 = WIDTH - 2.0 * MARGIN;
/// From one line of text to the next.
pub(super) const LINE: f64 = 20.0;
/// From the middle of a line of text down to its baseline.
pub(super) const BASELINE: f64 = 4.0;

const TOP: f64 = 16.0;
const BOTTOM: f64 = 18.0;
/// How much wider a title's letters are than a label's.
const TITLE_SCALE: f64 = 1.4;
/// The widths that a title and a line of remarks may be given. They pass [`ROOM`], as widths err on the wide side.
const TITLE_ROOM: f64 = 1.05 * ROOM;
const REMARKS_ROOM: f64 = 1.15 * ROOM;
const MOST_REMARK_LINES: usize = 8;
/// The side of a legend's square of colour, and the width that it takes before its name.
const SWATCH: f64 = 12.0;
const SWATCH_ROOM: f64 = 18.0;

pub(super) struct Page<'a> {
    pub chart: &'a Chart,
    pub values: AxisValues,
    pub canvas: Canvas,
    /// How far down the page is filled.
    filled: f64,
}

impl<'a> Page<'a> {
    pub fn new(chart: &'a Chart) -> Page<'a> {
        Page { chart, values: values_of(chart), canvas: Canvas::default(), filled: TOP }
    }

    /// Goes on with another chart, further down.
    pub fn turn_to(&mut self, chart: &'a Chart) {
        self.chart = chart;
        self.values = values_of(chart);
        self.down(LINE / 2.0);
        self.caption();
        self.remarks();
    }

    /// Moves down the page, and gives the new height.
    pub fn down(&mut self, by: f64) -> f64 {
        self.filled += by;
        self.filled
    }

    pub fn heading(&mut self) {
        let title = &self.chart.title;
        // A long title is set small, and then cut.
        let style = if width_of(title) <= ROOM / TITLE_SCALE { TITLE } else { CAPTION };
        let y = self.down(LINE);
        self.canvas.text(Spot { x: MARGIN, y }, style, title, TITLE_ROOM);
        self.remarks();
        self.caption();
    }

    fn caption(&mut self) {
        if !self.chart.caption.is_empty() {
            let y = self.down(1.5 * LINE);
            self.canvas.text(Spot { x: MARGIN, y }, CAPTION, &self.chart.caption, TITLE_ROOM);
        }
    }

    fn remarks(&mut self) {
        for line in in_lines(&self.chart.remarks) {
            let y = self.down(LINE);
            self.canvas.text(Spot { x: MARGIN, y }, START, &line, REMARKS_ROOM);
        }
    }

    pub fn legend(&mut self) {
        let series = &self.chart.series;
        if series.len() < 2 {
            return;
        }
        let entry_width = (widest(series.iter().map(|series| &series.name)) + 2.0 * SWATCH_ROOM).min(ROOM);
        let entries_in_line = (ROOM / entry_width) as usize;
        self.down(SWATCH / 2.0);
        for (index, one) in series.iter().enumerate() {
            let column = index % entries_in_line;
            let x = MARGIN + column as f64 * entry_width;
            let y = self.down(if column == 0 { LINE } else { 0.0 });
            let corner = Spot { x, y: y - BASELINE - SWATCH / 2.0 };
            self.canvas.bar(corner, corner.moved(SWATCH, SWATCH), &self.colour(index), &one.name);
            self.canvas.text(Spot { x: x + SWATCH_ROOM, y }, START, &one.name, entry_width - SWATCH_ROOM);
        }
    }

    pub fn finish(self, title: &str) -> String {
        self.canvas.finish(title, self.filled + BOTTOM)
    }

    pub fn colour(&self, series: usize) -> String {
        colours::of_series(series, self.chart.series.len())
    }

    /// What the pointer shows over a point.
    pub fn tip(&self, point: &Point) -> String {
        format!("{}: {}", self.chart.place(point.at), point.text)
    }
}

fn values_of(chart: &Chart) -> AxisValues {
    // A lone chance has nothing to be compared with but certainty.
    let certainty = (chart.percent && chart.points().count() == 1).then_some(1.0);
    let ends = chart.points().filter_map(|point| point.interval).flat_map(<[f64; 2]>::from);
    AxisValues::covering(chart.points().map(|point| point.value).chain(ends).chain(certainty), chart.percent)
}

/// The remarks, with as many on each line as fit.
fn in_lines(remarks: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for remark in remarks {
        let is_last_line = lines.len() == MOST_REMARK_LINES;
        let addition = format!(" · {remark}");
        match lines.last_mut() {
            Some(line) if is_last_line || width_of(line) + width_of(&addition) <= REMARKS_ROOM => *line += &addition,
            _ => lines.push(remark.clone()),
        }
    }
    lines
}
