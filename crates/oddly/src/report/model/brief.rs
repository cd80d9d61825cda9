//! Each output in a few figures, for a headline or a legend: `2d6` is "mean 7.00" and "deviation 2.42".

use serde::Serialize;

use super::fields::fields_under_title;
use super::figure::{Figure, Measure};
use super::labels::ShortLabels;
use super::tables::Cells;
use crate::error::{Result, printable};
use crate::meter::Meter;
use crate::report::{Layout, Output, Report};

/// More outputs than this, or more named results of one, are not brief.
const MOST_OUTPUTS: usize = 12;
const MOST_NAMES: usize = 4;

#[derive(Serialize)]
pub(crate) struct Briefs {
    briefs: Vec<Brief>,
    /// Whether every output has one.
    is_whole: bool,
}

#[derive(Serialize)]
struct Brief {
    label: String,
    /// What a chart calls it, which in a sweep of one roll is just `n=3`.
    short_label: String,
    figures: Vec<NamedFigure>,
}

#[derive(Serialize)]
struct NamedFigure {
    /// Empty for the chance of yes.
    name: String,
    text: String,
}

/// Each field of a record counts as an output.
pub(crate) fn briefs(report: &Report, layout: &Layout, meter: &Meter) -> Result<Briefs> {
    let cells = Cells { layout, meter };
    let outputs = fields_under_title(report.outputs(), meter)?.outputs;
    let mut briefs = Vec::new();
    for (output, short_label) in outputs.iter().zip(ShortLabels::of(&outputs).labels).take(MOST_OUTPUTS) {
        briefs.push(Brief { label: printable(output.label()), short_label, figures: figures(output, cells)? });
    }
    Ok(Briefs { briefs, is_whole: outputs.len() <= MOST_OUTPUTS })
}

fn figures(output: &Output, cells: Cells) -> Result<Vec<NamedFigure>> {
    let named = |name: &str, figure: Option<Figure>| {
        Ok(NamedFigure { name: printable(name), text: cells.figure(figure)?.text })
    };
    if let Some(names) = output.names() {
        let chance = |name: &String| named(name, Measure::Name(name).of(output, cells.need(), cells.meter)?);
        return if names.len() <= MOST_NAMES { names.iter().map(chance).collect() } else { Ok(Vec::new()) };
    }
    if let Some(yes) = output.yes(cells.meter)? {
        return Ok(vec![named("", Some(Figure::Chance(yes)))?]);
    }
    let Some(moments) = output.statistics.map(|statistics| statistics.moments) else { return Ok(Vec::new()) };
    let decimal = |name: &str, number: f64| NamedFigure { name: name.into(), text: cells.decimal(number) };
    Ok(vec![decimal("mean", moments.mean), decimal("deviation", moments.deviation())])
}
