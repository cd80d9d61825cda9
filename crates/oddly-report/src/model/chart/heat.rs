//! Heat maps: the grids of the tables, with a shade for each cell.
//!
//! `d20 + bonus >= ac` is darkest where the bonus is high and the armour low.

use oddly_core::distribution::View;
use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::{Interval, Need};
use serde::Serialize;

use super::choose::{lone_roll, missing_means, title_of};
use super::spread::Spread;
use super::{Chart, ChartShape};
use crate::model::fields::fields_under_title;
use crate::model::figure::{Figure, Measure, are_percents, caption};
use crate::model::grid::{FigureGrid, Quantity, Side};
use crate::model::sweeps::Sweeps;
use crate::model::tables::Cells;
use crate::{Layout, Output};

/// A sweep that needs more maps than this is drawn as lines.
const MOST_MAPS: usize = 6;
/// The most rows, and the most columns.
const MOST_ON_A_SIDE: usize = 40;
/// The relative difference that rounding may make between equal values.
const ALIKE: f64 = 1e-12;

#[derive(Serialize)]
pub struct HeatCell {
    /// The figure as a table prints it.
    pub text: String,
    pub value: f64,
    /// From 0 for the lowest value in the map to 1 for the highest.
    pub shade: f64,
    #[serde(skip)]
    interval: Option<Interval>,
    /// If it is simulated, the shades of the two ends of its interval.
    pub ends: Option<[f64; 2]>,
}

/// The rows of a heat map, or its columns.
#[derive(Serialize)]
pub struct HeatSide {
    pub name: String,
    pub labels: Vec<String>,
}

#[derive(Serialize)]
pub struct HeatMap {
    /// Empty if the chart's title says it all.
    pub title: String,
    pub down: HeatSide,
    pub across: HeatSide,
    /// Row by row. There is no cell for what cannot occur.
    pub cells: Vec<Vec<Option<HeatCell>>>,
}

/// Parts the outputs that make heat maps from the others. Those are records of two fields, or else the rolls over the first
/// two names that any roll uses together.
pub(super) fn mapped_and_others(outputs: &[Output], layout: &Layout) -> (Vec<Output>, Vec<Output>) {
    let sweeps = Sweeps::of(outputs);
    let shows_pairs = layout.view == View::Normal && !layout.summary;
    let is_pair = |output: &Output| shows_pairs && has_two_fields(output) && !sweeps.is_swept(output);
    if (1..=MOST_MAPS).contains(&outputs.iter().filter(|output| is_pair(output)).count()) {
        return outputs.iter().cloned().partition(is_pair);
    }
    let two_axes = sweeps.rolls.iter().map(|roll| &roll.axes).find(|axes| axes.len() == 2);
    outputs.iter().cloned().partition(|output| Some(&sweeps.axes_of(output)) == two_axes)
}

fn has_two_fields(output: &Output) -> bool {
    output.fields().is_some_and(|fields| fields.len() == 2)
}

/// The maps of such outputs. None if they turn out to need too many, or the layout asks about totals.
pub(super) fn of_mapped(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Option<Chart>> {
    if outputs.is_empty() {
        return Ok(None);
    } else if Sweeps::of(outputs).axes.is_empty() {
        return of_two_fields(outputs, layout, meter).map(Some);
    }
    let apart = fields_under_title(outputs, meter)?;
    let sweeps = Sweeps::of(&apart.outputs);
    let chart = if sweeps.suit_grids(layout) { of_two_names(&sweeps, layout, meter)? } else { None };
    Ok(chart.map(|mut chart| {
        chart.title = title_of(&apart);
        chart.remarks.extend(missing_means(&apart.outputs));
        chart
    }))
}

/// The chance of each pair of values.
fn of_two_fields(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let cells = Cells { layout: &plain(layout), meter };
    let title = lone_roll(outputs).unwrap_or_default();
    let mut chart =
        Chart { title, shape: ChartShape::Heat, measure: "chance".into(), percent: true, ..Chart::default() };
    for (output, records) in outputs.iter().filter_map(|output| Some((output, output.records()?))) {
        let grid = FigureGrid::of_two_fields(output, records, cells.layout, cells.need(), meter)?;
        chart.add_map(if outputs.len() > 1 { printable(&output.label) } else { String::new() }, grid, cells)?;
    }
    Ok(chart)
}

/// A map for each figure of each roll. None unless every roll uses both of two swept names.
pub(super) fn of_two_names(sweeps: &Sweeps, layout: &Layout, meter: &Meter) -> Result<Option<Chart>> {
    let [first, second] = &sweeps.axes[..] else { return Ok(None) };
    let is_result = |quantity: &Quantity| !matches!(quantity.measure, Measure::Given);
    let quantities: Vec<Quantity> = sweeps.rolls.iter().flat_map(Quantity::all_of).filter(is_result).collect();
    if quantities.len() > MOST_MAPS || sweeps.rolls.iter().any(|roll| roll.axes.len() < 2) {
        return Ok(None);
    }
    let outputs = sweeps.rolls.iter().flat_map(|roll| &roll.outputs).copied();
    let mut chart = Chart {
        shape: ChartShape::Heat,
        across: printable(&format!("{} and {}", first.name, second.name)),
        measure: caption(outputs.clone()).into(),
        percent: are_percents(outputs.clone()),
        remarks: sweeps.constants.iter().map(|constant| printable(constant)).collect(),
        ..Chart::default()
    };
    let cells = Cells { layout: &plain(layout), meter };
    for quantity in &quantities {
        let title = if sweeps.rolls.len() > 1 { Some(quantity.label()) } else { quantity.measure.name() };
        let grid = FigureGrid::of_several_names(sweeps, quantity, cells.need(), meter)?;
        chart.add_map(title.unwrap_or_default(), grid, cells)?;
    }
    Ok(Some(chart))
}

/// A cell has no room for a fraction, or for many digits.
fn plain(layout: &Layout) -> Layout {
    Layout { tiny_as: layout.tiny_as, transpose: layout.transpose, ..Layout::new() }
}

impl Chart {
    fn add_map(&mut self, title: String, grid: FigureGrid, cells: Cells) -> Result<()> {
        let rows = Spread::new(grid.down.labels.len(), MOST_ON_A_SIDE);
        let columns = Spread::new(grid.across.labels.len(), MOST_ON_A_SIDE);
        let side = |side: &Side, spread: Spread| HeatSide {
            name: side.name.clone(),
            labels: spread.pick(&side.labels).cloned().collect(),
        };
        let mut map =
            HeatMap { title, down: side(&grid.down, rows), across: side(&grid.across, columns), cells: vec![] };
        for row in rows.pick(0..grid.down.labels.len()) {
            let cell = |figure: &Option<Figure>| figure.as_ref().map_or(Ok(None), |figure| unshaded(figure, cells));
            map.cells.push(columns.pick(grid.row(row)).map(cell).collect::<Result<_>>()?);
        }
        map.shade();
        if self.maps.is_empty() {
            self.remarks.extend(rows.remark(&format!("values of {}", grid.down.name)));
            self.remarks.extend(columns.remark(&format!("values of {}", grid.across.name)));
            self.remarks.extend(grid.down.folding.into_iter().chain(grid.across.folding));
            let has_intervals = map.each_cell().any(|cell| cell.ends.is_some());
            self.remarks
                .extend(has_intervals.then(|| "a cell's two edges are shaded as the ends of its interval".into()));
        }
        self.maps.push(if cells.layout.transpose { map.transposed() } else { map });
        Ok(())
    }
}

/// A mean that is not finite has no shade, and so no cell.
fn unshaded(figure: &Figure, cells: Cells) -> Result<Option<HeatCell>> {
    let Some(value) = figure.value(Need::Rough, cells.meter)? else { return Ok(None) };
    let text = cells.figure(Some(figure.clone()))?.text;
    Ok(Some(HeatCell { text, value, shade: 0.0, interval: figure.interval(), ends: None }))
}

impl HeatMap {
    pub fn each_cell(&self) -> impl Iterator<Item = &HeatCell> {
        self.cells.iter().flatten().flatten()
    }

    fn shade(&mut self) {
        let lowest = self.each_cell().map(|cell| cell.value).fold(f64::INFINITY, f64::min);
        let highest = self.each_cell().map(|cell| cell.value).fold(f64::NEG_INFINITY, f64::max);
        // Values that differ only by rounding are alike, and get the middle shade.
        let are_alike = highest - lowest <= ALIKE * highest.abs();
        let shade_of =
            |value: f64| if are_alike { 0.5 } else { ((value - lowest) / (highest - lowest)).clamp(0.0, 1.0) };
        for cell in self.cells.iter_mut().flatten().flatten() {
            cell.shade = shade_of(cell.value);
            cell.ends = cell.interval.map(|Interval { low, high }| [low, high].map(shade_of));
        }
    }

    fn transposed(self) -> HeatMap {
        let mut columns: Vec<Vec<_>> = self.across.labels.iter().map(|_| Vec::new()).collect();
        for row in self.cells {
            columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        }
        HeatMap { title: self.title, down: self.across, across: self.down, cells: columns }
    }
}
