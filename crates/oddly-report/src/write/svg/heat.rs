//! A heat map, laid out as its table is: for `{hits: a, ones: b}`, `hits` runs down and `ones` across.

use super::canvas::{
    CAPTION, END, MIDDLE, MIDDLE_CAPTION, ON_DARK, ON_LIGHT, START, SUBTITLE, Spot, WIDTH, widest, width_of,
};
use super::colours;
use super::page::{BASELINE, LINE, MARGIN, Page, ROOM};
use crate::model::chart::HeatMap;

const WIDEST_ROW_LABEL: f64 = 160.0;
const LABEL_GAP: f64 = 8.0;
const WIDEST_CELL: f64 = 120.0;
/// The rows share this height, within these bounds for each.
const MAP_HEIGHT: f64 = 380.0;
const LOWEST_CELL: f64 = 18.0;
const TALLEST_CELL: f64 = 44.0;
/// The space between two cells.
const SEAM: f64 = 1.0;
/// The share of a cell's width that shows each end of its interval.
const EDGE: f64 = 0.15;
/// How much narrower a cell's figure is than a label.
const FIGURE_SCALE: f64 = 0.9;
/// The key is a row of small squares, from the lightest shade to the darkest.
const KEY_STEPS: u32 = 12;
const KEY_SQUARE: f64 = 12.0;

/// Where the cells lie.
struct CellLayout {
    corner: Spot,
    cell_width: f64,
    cell_height: f64,
}

impl CellLayout {
    fn middle_of(&self, row: usize, column: usize) -> Spot {
        self.corner.moved(self.cell_width * (column as f64 + 0.5), self.cell_height * (row as f64 + 0.5))
    }
}

impl Page<'_> {
    pub(super) fn heat_map(&mut self, map: &HeatMap) {
        if !map.title.is_empty() {
            let y = self.down(1.8 * LINE);
            self.canvas.text(Spot { x: MARGIN, y }, SUBTITLE, &map.title, ROOM);
        }
        let rows = map.down.labels.len() as f64;
        let columns = map.across.labels.len() as f64;
        let label_width = widest(map.down.labels.iter().chain([&map.down.name])).min(WIDEST_ROW_LABEL);
        let left = MARGIN + label_width + LABEL_GAP;
        let lattice = CellLayout {
            corner: Spot { x: left, y: self.down(2.8 * LINE) },
            cell_width: ((WIDTH - MARGIN - left) / columns).min(WIDEST_CELL),
            cell_height: (MAP_HEIGHT / rows).clamp(LOWEST_CELL, TALLEST_CELL),
        };
        self.down(lattice.cell_height * rows);
        self.column_labels(map, &lattice);
        self.row_labels(map, &lattice, label_width);
        self.cells(map, &lattice);
        self.key(map, left);
    }

    /// Where there is no room for every label, every second or third column has one.
    fn column_labels(&mut self, map: &HeatMap, lattice: &CellLayout) {
        let labels = &map.across.labels;
        let above_middle = lattice.corner.moved(lattice.cell_width * labels.len() as f64 / 2.0, -1.3 * LINE);
        self.canvas.text(above_middle, MIDDLE_CAPTION, &map.across.name, ROOM);
        let label_width = widest(labels).min(WIDEST_CELL - LABEL_GAP);
        let stride = ((label_width + LABEL_GAP) / lattice.cell_width).ceil().max(1.0);
        for (column, label) in labels.iter().enumerate().step_by(stride as usize) {
            let spot = Spot { y: lattice.corner.y - LABEL_GAP, ..lattice.middle_of(0, column) };
            self.canvas.text(spot, MIDDLE, label, label_width);
        }
    }

    fn row_labels(&mut self, map: &HeatMap, lattice: &CellLayout, label_width: f64) {
        self.canvas.text(Spot { x: MARGIN, y: lattice.corner.y - LABEL_GAP }, CAPTION, &map.down.name, label_width);
        for (row, label) in map.down.labels.iter().enumerate() {
            let spot = Spot { x: lattice.corner.x - LABEL_GAP, y: lattice.middle_of(row, 0).y + BASELINE };
            self.canvas.text(spot, END, label, label_width);
        }
    }

    fn cells(&mut self, map: &HeatMap, lattice: &CellLayout) {
        let figure_width = FIGURE_SCALE * widest(map.each_cell().map(|cell| &cell.text));
        let half_width = (lattice.cell_width - SEAM) / 2.0;
        let half_height = (lattice.cell_height - SEAM) / 2.0;
        for (row, cells) in map.cells.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                let Some(cell) = cell else { continue };
                let middle = lattice.middle_of(row, column);
                let down = format!("{} {}", map.down.name, map.down.labels[row]);
                let tip = format!("{down}, {} {}: {}", map.across.name, map.across.labels[column], cell.text);
                let corner = middle.moved(-half_width, -half_height);
                self.canvas.bar(corner, middle.moved(half_width, half_height), &colours::of_shade(cell.shade), &tip);
                for (side, shade) in [-half_width, half_width].into_iter().zip(cell.ends.into_iter().flatten()) {
                    let [outer, inner] =
                        [middle.moved(side, -half_height), middle.moved(side * (1.0 - 2.0 * EDGE), half_height)];
                    self.canvas.bar(outer, inner, &colours::of_shade(shade), &tip);
                }
                if figure_width <= lattice.cell_width {
                    let style = if colours::is_dark(cell.shade) { ON_DARK } else { ON_LIGHT };
                    self.canvas.text(middle.moved(0.0, BASELINE), style, &cell.text, ROOM);
                }
            }
        }
    }

    /// The shades, between the lowest figure and the highest.
    fn key(&mut self, map: &HeatMap, left: f64) {
        let lightest = map.each_cell().min_by(|a, b| a.shade.total_cmp(&b.shade));
        let darkest = map.each_cell().max_by(|a, b| a.shade.total_cmp(&b.shade));
        let Some((lightest, darkest)) = lightest.zip(darkest).filter(|(a, b)| a.shade < b.shade) else { return };
        let y = self.down(1.3 * LINE);
        let start = format!("{} from {}", self.chart.measure, lightest.text);
        let mut corner = Spot { x: left + width_of(&start), y: y - BASELINE - KEY_SQUARE / 2.0 };
        self.canvas.text(Spot { x: corner.x - LABEL_GAP, y }, END, &start, ROOM);
        for step in 0..=KEY_STEPS {
            let colour = colours::of_shade(f64::from(step) / f64::from(KEY_STEPS));
            self.canvas.bar(corner, corner.moved(KEY_SQUARE, KEY_SQUARE), &colour, &self.chart.measure);
            corner.x += KEY_SQUARE;
        }
        self.canvas.text(Spot { x: corner.x + LABEL_GAP, y }, START, &format!("to {}", darkest.text), ROOM);
    }
}
