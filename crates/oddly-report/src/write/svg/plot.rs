//! Columns or lines over a number line, as for `3d6` alone or beside `4d6kh3`.

use super::axis::whole_ticks;
use super::canvas::{AXIS, CAPTION, END, FIGURE, GRID, MIDDLE, MIDDLE_CAPTION, Spot, THIN_BAR, WIDTH, widest};
use super::colours::PALETTE;
use super::page::{BASELINE, LINE, MARGIN, Page, ROOM};
use crate::model::chart::{ChartShape, Point, Series};

const HEIGHT: f64 = 320.0;
/// The space between the axis of values and its labels.
const LABEL_GAP: f64 = 8.0;
const TICK: f64 = 4.0;
/// The widest label under a tick, and the least space between two.
const WIDEST_LABEL: f64 = 140.0;
const LABEL_SPACING: f64 = 14.0;

/// A column fills this share of its slot, up to a width.
const COLUMN_SHARE: f64 = 0.84;
const WIDEST_COLUMN: f64 = 96.0;
/// Even the rarest total has a column this high, to show that it can occur.
const LOWEST_COLUMN: f64 = 0.5;
/// A column in a slot this wide has its figure above it.
const SLOT_WITH_FIGURE: f64 = 34.0;

/// Lines of up to this many points have a dot on each.
const DOTTED: usize = 40;
/// With more lines than this, they are drawn thin.
const CROWD: usize = 2 * PALETTE.len();

/// The sizes in which a series is drawn.
#[derive(Clone, Copy)]
struct Pen {
    line: f64,
    dot: f64,
}

const BOLD: Pen = Pen { line: 2.0, dot: 3.0 };
const FINE: Pen = Pen { line: 1.2, dot: 1.6 };

/// The box that the points are drawn in.
struct PlotArea {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

/// Where along the frame each place lies.
struct NumberAxis {
    lowest: i64,
    highest: i64,
    middle: f64,
    /// The width of one total.
    unit: f64,
    /// The totals that a column stands for; none for lines.
    slot: i128,
    label_width: f64,
}

impl NumberAxis {
    /// Totals can be too large for an `f64` to tell apart, so the lowest is taken off first.
    fn x(&self, at: i64) -> f64 {
        let from_lowest = |at: i64| at.abs_diff(self.lowest) as f64;
        self.middle + (from_lowest(at) - from_lowest(self.highest) / 2.0) * self.unit
    }

    fn slot_width(&self) -> f64 {
        self.slot as f64 * self.unit
    }

    /// Where the column for a total stands. A slot that holds several totals is about two pixels wide.
    fn x_of_column(&self, at: i64) -> f64 {
        let into_slot = i128::from(at.abs_diff(self.lowest)) % self.slot;
        let nearest_slot = if 2 * into_slot > self.slot { into_slot - self.slot } else { into_slot };
        self.x(at) - nearest_slot as f64 * self.unit
    }
}

impl Page<'_> {
    pub(super) fn plot(&mut self) {
        let chart = self.chart;
        let y = self.down(1.5 * LINE);
        self.canvas.text(Spot { x: MARGIN, y }, CAPTION, &chart.measure, ROOM);
        let frame = PlotArea {
            left: MARGIN + widest(self.values.ticks().map(|tick| tick.label)) + LABEL_GAP + TICK,
            right: WIDTH - MARGIN,
            top: self.down(LINE),
            bottom: self.down(HEIGHT),
        };
        let line = self.number_line(&frame);
        self.value_rules(&frame);
        self.place_ticks(&frame, &line);
        for (index, series) in chart.series.iter().enumerate() {
            let colour = self.colour(index);
            match chart.shape {
                ChartShape::Lines => self.line(series, &colour, &frame, &line),
                _ => self.columns(series, &colour, &frame, &line),
            }
            for (point, interval) in series.points.iter().filter_map(|point| Some((point, point.interval?))) {
                let x = if chart.shape == ChartShape::Lines { line.x(point.at) } else { line.x_of_column(point.at) };
                let [low, high] = [interval.low, interval.high].map(|end| Spot { x, y: self.height_of(end, &frame) });
                self.canvas.whisker(low, high);
            }
        }
        let y = self.down(1.9 * LINE);
        let across = if chart.across.is_empty() { "output" } else { &chart.across };
        self.canvas.text(Spot { x: line.middle, y }, MIDDLE_CAPTION, across, ROOM);
    }

    fn height_of(&self, value: f64, frame: &PlotArea) -> f64 {
        frame.bottom + (frame.top - frame.bottom) * self.values.share(value)
    }

    fn number_line(&self, frame: &PlotArea) -> NumberAxis {
        let places = self.chart.points().map(|point| point.at);
        let lowest = places.clone().min().unwrap_or(0);
        let highest = places.max().unwrap_or(0);
        let end_labels = [self.chart.place(lowest), self.chart.place(highest)];
        let fractions = self.chart.labels.iter().map(|label| &label.text);
        let label_width = widest(end_labels.iter().chain(&self.chart.places).chain(fractions)).min(WIDEST_LABEL);
        let slot = if let ChartShape::Columns(totals) = self.chart.shape { totals } else { 0 };
        // The labels at the ends may reach halfway into the margin.
        let inset = (label_width / 2.0 - MARGIN / 2.0).max(LABEL_GAP);
        let totals = (highest.abs_diff(lowest) as f64 + slot as f64).max(1.0);
        let unit = (frame.right - frame.left - 2.0 * inset) / totals;
        NumberAxis { lowest, highest, middle: (frame.left + frame.right) / 2.0, unit, slot, label_width }
    }

    fn value_rules(&mut self, frame: &PlotArea) {
        for tick in self.values.ticks() {
            let start = Spot { x: frame.left, y: self.height_of(tick.value, frame) };
            self.canvas.rule(start, Spot { x: frame.right, ..start }, if tick.value == 0.0 { AXIS } else { GRID });
            self.canvas.text(start.moved(-LABEL_GAP, BASELINE), END, &tick.label, ROOM);
        }
    }

    fn place_ticks(&mut self, frame: &PlotArea, line: &NumberAxis) {
        let label_room = line.label_width + LABEL_SPACING;
        // The columns of `7*d6` each get a tick, where round numbers would fall between them.
        let ticks: Vec<i64> = if line.slot > 1 && line.slot_width() >= label_room {
            self.chart.points().map(|point| point.at).collect()
        } else {
            whole_ticks(line.lowest, line.highest, ((frame.right - frame.left) / label_room) as usize).collect()
        };
        // A tick between two fractions may have a decimal more than either.
        let text_room = if self.chart.decimals > 0 { label_room } else { line.label_width };
        for at in ticks {
            let foot = Spot { x: line.x(at), y: frame.bottom };
            self.canvas.rule(foot, foot.moved(0.0, TICK), AXIS);
            self.canvas.text(foot.moved(0.0, 0.9 * LINE), MIDDLE, &self.chart.place(at), text_room);
        }
    }

    fn columns(&mut self, series: &Series, colour: &str, frame: &PlotArea, line: &NumberAxis) {
        let slot = line.slot_width();
        // Thin columns overlap by a hair, so that no seam shows between them.
        let width = if slot < THIN_BAR { slot + 0.02 } else { (COLUMN_SHARE * slot).min(WIDEST_COLUMN) };
        for point in &series.points {
            let top = Spot { x: line.x_of_column(point.at), y: self.height_of(point.value, frame) };
            let corner = Spot { x: top.x - width / 2.0, y: top.y.min(frame.bottom - LOWEST_COLUMN) };
            self.canvas.bar(corner, Spot { x: top.x + width / 2.0, y: frame.bottom }, colour, &self.tip(point));
            if slot >= SLOT_WITH_FIGURE {
                let top = Spot { y: self.height_of(point.highest(), frame), ..top };
                self.canvas.text(top.moved(0.0, -LINE / 4.0), FIGURE, &self.values.label(point.value, 1), ROOM);
            }
        }
    }

    /// A point that is joined to no other always gets a dot.
    fn line(&mut self, series: &Series, colour: &str, frame: &PlotArea, line: &NumberAxis) {
        let is_crowded = self.chart.series.len() > CROWD;
        let is_dotted = series.points.len() <= DOTTED && !is_crowded;
        let weight = if is_crowded { FINE.line } else { BOLD.line };
        let radius = if is_dotted || series.points.len() == 1 { BOLD.dot } else { FINE.dot };
        for run in series.runs() {
            let spot = |point: &Point| Spot { x: line.x(point.at), y: self.height_of(point.value, frame) };
            let spots: Vec<Spot> = run.iter().map(spot).collect();
            if run.len() > 1 || series.points.len() == 1 {
                self.canvas.line(&spots, colour, weight, &series.name);
            }
            if is_dotted || run.len() == 1 {
                for (point, spot) in run.iter().zip(spots) {
                    self.canvas.dot(spot, radius, colour, &self.tip(point));
                }
            }
        }
    }
}
