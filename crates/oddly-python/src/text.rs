//! Text in, and text out.

use oddly::{Error, Layout, Precision, Report, Roller};
use pyo3::prelude::*;

use crate::table::Table;
use crate::work::{Remark, Work, remark};

/// The most text that the rolls of one call may come to.
const MOST_ROLL_BYTES: usize = 64 << 20;

type Results = (Vec<Table>, Vec<Remark>);

fn results(report: Report) -> Results {
    (report.outputs().iter().filter_map(Table::of).collect(), report.notes().iter().map(remark).collect())
}

#[pyfunction]
pub fn evaluate(py: Python, rolls: Vec<String>, work: &Work) -> PyResult<Results> {
    let rolls: Vec<&str> = rolls.iter().map(String::as_str).collect();
    work.run(py, |options| oddly::evaluate(&rolls, options)).map(results)
}

#[pyfunction]
pub fn run(py: Python, program: &[u8], work: &Work) -> PyResult<Results> {
    work.run(py, |options| oddly::run(program, options)).map(results)
}

#[pyfunction]
pub fn sum_probabilities(py: Python, dice: u64, sides: u64, work: &Work) -> PyResult<Vec<f64>> {
    work.run(py, |options| oddly::sum_probabilities_with(dice, sides, options))
}

/// Each roll as a line and as JSON. If they take too much room, there are fewer than `times`.
#[pyfunction]
pub fn roll(py: Python, text: &str, seed: u64, times: u64, work: &Work) -> PyResult<(Vec<[String; 2]>, Vec<Remark>)> {
    work.run(py, |options| {
        let (mut roller, mut rolls, mut bytes) = (Roller::new(text, seed, options)?, Vec::new(), 0);
        while (rolls.len() as u64) < times && bytes < MOST_ROLL_BYTES {
            let roll = roller.roll()?;
            let texts = [roll.to_string(), roll.to_json()];
            bytes += texts[0].len() + texts[1].len();
            rolls.push(texts);
        }
        Ok((rolls, roller.notes().iter().map(remark).collect()))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Showing {
    format: String,
    view: String,
    transpose: bool,
    summary: bool,
    counts: bool,
    all: bool,
    digits: Option<usize>,
}

impl Showing {
    fn layout(&self) -> Result<Layout, Error> {
        let layout = Layout::new().format(self.format.parse()?).view(self.view.parse()?).transpose(self.transpose);
        let layout = layout.summary(self.summary).counts(self.counts).all(self.all);
        Ok(self.digits.into_iter().fold(layout, Layout::digits))
    }
}

#[pyfunction]
pub fn render(py: Python, tables: Vec<(String, Py<Table>)>, showing: Showing, work: &Work) -> PyResult<String> {
    work.run(py, |options| {
        let as_they_are = options.clone().precision(Precision::Auto);
        let outputs = tables.iter().map(|(label, table)| table.get().output(label, &as_they_are));
        outputs.collect::<Result<Report, Error>>()?.render(&showing.layout()?, options)
    })
}
