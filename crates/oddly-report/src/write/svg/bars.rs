//! Level bars, which leave room for long names: `win`, `tie` and `lose` for `d20 vs d12`.

use super::canvas::{AXIS, CAPTION, END, GRID, MIDDLE, MIDDLE_CAPTION, START, Spot, WIDTH, widest};
use super::page::{BASELINE, LINE, MARGIN, Page, ROOM};

const WIDEST_NAME: f64 = 280.0;
/// The space between a bar and its name, and between a bar and its figure.
const NAME_GAP: f64 = 10.0;
const FIGURE_GAP: f64 = 6.0;
/// Up to this many bars are thick, and more are thin. Each thickness includes a pixel of space on either side.
const FEW_BARS: usize = 12;
const THICK: f64 = 26.0;
const THIN: f64 = 16.0;
/// The space between two groups of bars, and between two lone bars.
const GROUP_GAP: f64 = 14.0;
const BAR_GAP: f64 = 4.0;

impl Page<'_> {
    pub(super) fn bars(&mut self) {
        let chart = self.chart;
        // The name of a lone output is the title already.
        let has_names = chart.places != [chart.title.as_str()];
        let name_width = if has_names { widest(&chart.places).min(WIDEST_NAME) } else { 0.0 };
        let figure_width = widest(chart.points().map(|point| self.values.figure(point.value)));
        let left = MARGIN + name_width + NAME_GAP;
        let right = WIDTH - MARGIN - figure_width - FIGURE_GAP;
        let thickness = if chart.points().count() <= FEW_BARS { THICK } else { THIN };
        let bars_in_group = chart.series.len() as f64;
        let group_height = thickness * bars_in_group + if chart.series.len() > 1 { GROUP_GAP } else { BAR_GAP };
        if !chart.across.is_empty() {
            let y = self.down(1.5 * LINE);
            self.canvas.text(Spot { x: MARGIN, y }, CAPTION, &chart.across, ROOM);
        }
        let top = self.down(if chart.across.is_empty() { LINE } else { LINE / 2.0 });
        let bottom = self.down(group_height * chart.places.len() as f64);
        let x = |value| left + (right - left) * self.values.share(value);
        let middle_of_group = |at: i64| top + group_height * (at as f64 + 0.5);

        for tick in self.values.ticks() {
            let foot = Spot { x: x(tick.value), y: bottom };
            self.canvas.rule(Spot { y: top, ..foot }, foot, if tick.value == 0.0 { AXIS } else { GRID });
            self.canvas.text(foot.moved(0.0, 0.8 * LINE), MIDDLE, &tick.label, ROOM);
        }
        for (at, name) in (0..).zip(&chart.places).filter(|_| has_names) {
            self.canvas.text(Spot { x: left - NAME_GAP, y: middle_of_group(at) + BASELINE }, END, name, name_width);
        }
        for (index, series) in chart.series.iter().enumerate() {
            let colour = self.colour(index);
            let below_middle = thickness * (index as f64 - (bars_in_group - 1.0) / 2.0);
            let half = thickness / 2.0 - 1.0;
            for point in &series.points {
                let y = middle_of_group(point.at) + below_middle;
                let corner = Spot { x: x(0.0), y: y - half };
                self.canvas.bar(corner, Spot { x: x(point.value), y: y + half }, &colour, &self.tip(point));
                if let Some(interval) = point.interval {
                    self.canvas.whisker(Spot { x: x(interval.low), y }, Spot { x: x(interval.high), y });
                }
                let figure = Spot { x: x(point.highest().max(0.0)) + FIGURE_GAP, y: y + BASELINE };
                self.canvas.text(figure, START, &self.values.figure(point.value), ROOM);
            }
        }
        let y = self.down(1.8 * LINE);
        self.canvas.text(Spot { x: (left + right) / 2.0, y }, MIDDLE_CAPTION, &chart.measure, ROOM);
    }
}
