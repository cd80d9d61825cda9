//! Lays a chart out, from the top down.

use super::axis::{Values, whole_ticks};
use super::canvas::{AXIS, CAPTION, Canvas, END, FIGURE, GRID, MIDDLE, MIDDLE_CAPTION, START, TITLE, WIDTH, width_of};
use crate::report::model::chart::{Chart, Shape};

const MARGIN: f64 = 24.0;
const ROOM: f64 = WIDTH - 2.0 * MARGIN;
const PLOT_HEIGHT: f64 = 320.0;
/// Lines of up to this many points have a dot on each.
const DOTTED: usize = 40;
/// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#3e4c59"];
/// More series than that are usually in order, so they run along a ramp from dark to light.
const RAMP: [[f64; 3]; 5] =
    [[60., 20., 110.], [40., 90., 180.], [20., 160., 150.], [130., 190., 60.], [240., 170., 20.]];

fn colour(index: usize, count: usize) -> String {
    if count <= COLOURS.len() {
        return COLOURS[index].into();
    }
    let along = (index * (RAMP.len() - 1)) as f64 / (count - 1) as f64;
    let stop = (along as usize).min(RAMP.len() - 2);
    let mixed = |i: usize| (RAMP[stop][i] + (along - stop as f64) * (RAMP[stop + 1][i] - RAMP[stop][i])) as u8;
    format!("#{:02x}{:02x}{:02x}", mixed(0), mixed(1), mixed(2))
}

fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> f64 {
    texts.into_iter().map(|text| width_of(text.as_ref())).fold(0.0, f64::max)
}

struct Page<'a> {
    chart: &'a Chart,
    values: Values,
    canvas: Canvas,
    /// How far down the page is filled.
    y: f64,
}

pub(crate) fn picture(chart: &Chart) -> String {
    let values = chart.series.iter().flat_map(|series| &series.points).map(|point| point.1);
    // A lone chance has nothing to be compared with but certainty.
    let lone = chart.percent && values.clone().count() == 1;
    let values = values.chain(lone.then_some(1.0));
    let mut page = Page { chart, values: Values::covering(values, chart.percent), canvas: Canvas::default(), y: 14.0 };
    let title = page.heading();
    if chart.shape == Shape::Bars {
        page.bars()
    } else {
        page.plot()
    }
    page.legend();
    page.canvas.finish(&title, page.y + 18.0)
}

impl Page<'_> {
    fn down(&mut self, by: f64) -> f64 {
        self.y += by;
        self.y
    }

    fn heading(&mut self) -> String {
        let Chart { title, measure, across, series, remarks, .. } = self.chart;
        let title = match series.len() {
            _ if !title.is_empty() => title.clone(),
            2.. if across == "total" => format!("{} rolls compared", series.len()),
            _ => measure[..1].to_uppercase() + &measure[1..] + " by " + if across.is_empty() { "roll" } else { across },
        };
        // A long title is set small, and then cut.
        let style = if width_of(&title) <= ROOM / 1.4 { TITLE } else { CAPTION };
        let y = self.down(22.0);
        self.canvas.text((MARGIN, y), style, &title, 1.05 * ROOM);
        let y = self.down(20.0);
        self.canvas.text((MARGIN, y), START, &remarks.join(" · "), 1.15 * ROOM);
        title
    }

    fn legend(&mut self) {
        let series = &self.chart.series;
        if series.len() < 2 {
            return;
        }
        let cell = (widest(series.iter().map(|series| &series.name)) + 36.0).min(ROOM);
        self.down(6.0);
        for (index, one) in series.iter().enumerate() {
            let column = index % (ROOM / cell) as usize;
            let (x, y) = (MARGIN + column as f64 * cell, self.down(if column == 0 { 20.0 } else { 0.0 }));
            self.canvas.bar((x, y - 10.0), (x + 12.0, y + 2.0), &colour(index, series.len()), &one.name);
            self.canvas.text((x + 18.0, y), START, &one.name, cell - 18.0);
        }
    }

    fn place(&self, at: i64) -> String {
        self.chart.places.get(at as usize).cloned().unwrap_or_else(|| at.to_string())
    }

    fn tip(&self, at: i64, value: f64) -> String {
        format!("{}: {}", self.place(at), self.values.label(value, 2))
    }

    /// Columns or lines over a number line.
    fn plot(&mut self) {
        let chart = self.chart;
        let y = self.down(30.0);
        self.canvas.text((MARGIN, y), CAPTION, &chart.measure, ROOM);
        let (top, bottom) = (self.down(20.0), self.down(PLOT_HEIGHT));
        let (left, right) = (MARGIN + widest(self.values.ticks().map(|tick| tick.1)) + 12.0, WIDTH - MARGIN);
        let height = |value| bottom + (top - bottom) * self.values.share(value);
        for (value, label) in self.values.ticks() {
            self.canvas.rule((left, height(value)), (right, height(value)), if value == 0.0 { AXIS } else { GRID });
            self.canvas.text((left - 8.0, height(value) + 4.0), END, &label, ROOM);
        }

        let places = || chart.series.iter().flat_map(|series| &series.points).map(|point| point.0);
        let (low, high) = (places().min().unwrap_or(0), places().max().unwrap_or(0));
        // Totals can be too large for an f64 to tell apart, so the lowest is taken off first.
        let from_low = |at: i64| (i128::from(at) - i128::from(low)) as f64;
        let label_width = widest([self.place(low), self.place(high)].iter().chain(&chart.places)).min(140.0);
        let slot = if let Shape::Columns(width) = chart.shape { width as f64 } else { 0.0 };
        let inset = (label_width / 2.0 - 12.0).max(8.0);
        let unit = (right - left - 2.0 * inset) / (from_low(high) + slot).max(1e-9);
        let x = |at: i64| (left + right) / 2.0 + (from_low(at) - from_low(high) / 2.0) * unit;
        let most = ((right - left) / (label_width + 14.0)) as usize;
        let ticks: Vec<i64> = match slot > 1.0 && slot * unit >= label_width + 14.0 {
            true => places().collect(),
            false => whole_ticks(low, high, most).collect(),
        };
        for at in ticks {
            let label = self.place(at);
            self.canvas.rule((x(at), bottom), (x(at), bottom + 4.0), AXIS);
            self.canvas.text((x(at), bottom + 18.0), MIDDLE, &label, label_width);
        }

        for (index, series) in chart.series.iter().enumerate() {
            let colour = colour(index, chart.series.len());
            let points: Vec<_> = series.points.iter().map(|&(at, value)| (x(at), height(value))).collect();
            let crowded = chart.series.len() > 2 * COLOURS.len();
            if chart.shape == Shape::Lines {
                self.canvas.line(&points, &colour, if crowded { 1.2 } else { 2.0 }, &series.name);
            }
            for (&(at, value), &(x, y)) in series.points.iter().zip(&points) {
                let (tip, width) = (self.tip(at, value), slot * unit);
                if chart.shape != Shape::Lines {
                    let half = if width < 4.0 { width / 2.0 + 0.01 } else { (0.42 * width).min(48.0) };
                    self.canvas.bar((x - half, y.min(bottom - 0.5)), (x + half, bottom), &colour, &tip);
                    if width >= 34.0 {
                        self.canvas.text((x, y - 5.0), FIGURE, &self.values.label(value, 1), ROOM);
                    }
                } else if points.len() == 1 || (points.len() <= DOTTED && !crowded) {
                    self.canvas.dot((x, y), &colour, &tip);
                }
            }
        }
        let y = self.down(if chart.across.is_empty() { 20.0 } else { 38.0 });
        self.canvas.text(((left + right) / 2.0, y), MIDDLE_CAPTION, &chart.across, ROOM);
    }

    /// Level bars, which leave room for long names.
    fn bars(&mut self) {
        let chart = self.chart;
        let points = || chart.series.iter().flat_map(|series| &series.points);
        // The name of a lone output is the title already.
        let names = if chart.places == [chart.title.as_str()] { 0.0 } else { widest(&chart.places).min(280.0) };
        let left = MARGIN + names + 12.0;
        let right = WIDTH - MARGIN - widest(points().map(|point| self.values.label(point.1, 2))) - 8.0;
        let thickness = if points().count() <= 12 { 26.0 } else { 16.0 };
        let group = thickness * chart.series.len() as f64 + if chart.series.len() > 1 { 14.0 } else { 4.0 };
        let (top, bottom) = (self.down(20.0), self.down(group * chart.places.len() as f64));
        let x = |value| left + (right - left) * self.values.share(value);
        for (value, label) in self.values.ticks() {
            self.canvas.rule((x(value), top), (x(value), bottom), if value == 0.0 { AXIS } else { GRID });
            self.canvas.text((x(value), bottom + 16.0), MIDDLE, &label, ROOM);
        }
        let middle = |at: i64| top + group * (at as f64 + 0.5);
        for (at, place) in (0..).zip(&chart.places).filter(|_| names > 0.0) {
            self.canvas.text((left - 10.0, middle(at) + 4.0), END, place, names);
        }
        for (index, series) in chart.series.iter().enumerate() {
            let colour = colour(index, chart.series.len());
            for &(at, value) in &series.points {
                let y = middle(at) + thickness * (index as f64 - (chart.series.len() - 1) as f64 / 2.0);
                let (half, tip) = (thickness / 2.0 - 1.0, self.tip(at, value));
                self.canvas.bar((x(0.0), y - half), (x(value), y + half), &colour, &tip);
                self.canvas.text((x(value.max(0.0)) + 6.0, y + 4.0), START, &self.values.label(value, 2), ROOM);
            }
        }
        let y = self.down(36.0);
        self.canvas.text(((left + right) / 2.0, y), MIDDLE_CAPTION, &chart.measure, ROOM);
    }
}
