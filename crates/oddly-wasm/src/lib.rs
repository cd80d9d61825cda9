//! The engine as JavaScript sees it: JSON in, JSON out. The package in `js` makes a `request` for each answer.
//!
//! The page's worker keeps an [`Engine`]. It has `3d6` solved once, and then asks for its table, its chart and its downloads.

mod host;
mod problem;
mod request;
mod spelling;
#[cfg(test)]
mod tests;

use oddly::shell::{self, page};
use oddly::{Distribution, Error, Format, Layout, Report, classic};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use host::options;
use problem::Problem;
pub use request::answer;

/// The controls above the results.
#[derive(Deserialize)]
struct Showing {
    view: String,
    arrangement: String,
    fractions: bool,
    #[serde(default)]
    all: bool,
}

impl Showing {
    fn layout(&self, format: Format) -> Result<Layout, Error> {
        let layout = page::layout().format(format).view(self.view.parse()?).counts(self.fractions);
        // A picture leaves points out, however many rows the table has.
        let layout = layout.all(self.all && format != Format::Svg);
        Ok(layout.transpose(self.arrangement == "transposed").summary(self.arrangement == "summary"))
    }
}

fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

/// Holds the latest report, so that another view or page of it costs no new calculation.
#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    held: Option<Held>,
}

struct Held {
    text: String,
    /// For the downloads.
    report: Report,
    shown: Report,
}

#[wasm_bindgen]
impl Engine {
    /// An engine with no report yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Engine {
        shell::spell_settings(spelling::as_control);
        Engine::default()
    }

    /// Computes a report. The answer has the language that was taken, the notes and the errors.
    pub fn solve(&mut self, problem: &str) -> Result<String, String> {
        let problem: Problem = read(problem)?;
        // The last report's memory is freed before the next is made.
        self.held = None;
        let mut solved = problem.solve(options());
        self.held = solved.report.take().map(|report| Held { text: problem.text, shown: page::shown(&report), report });
        serde_json::to_string(&solved).map_err(|error| error.to_string())
    }

    /// Throws the dice of each output of a sheet. The answer has a line for each, or else an error.
    pub fn roll(&self, problem: &str, seed: u32) -> Result<String, String> {
        Ok(read::<Problem>(problem)?.roll(seed.into(), options()).to_string())
    }

    fn held(&self) -> Result<&Held, String> {
        self.held.as_ref().ok_or_else(|| "there is no result yet".into())
    }

    /// The report as `json`, `csv`, `tidy` or `svg`.
    pub fn render(&self, format: &str, showing: &str) -> Result<String, String> {
        let report = &self.held()?.report;
        let showing: Showing = read(showing)?;
        let rendered = format.parse().and_then(|format| report.render(&showing.layout(format)?, &options()));
        rendered.map_err(|error| error.to_string())
    }

    /// One page of the table model. A panel is a stretch of its columns.
    pub fn table(&self, showing: &str, page: u32, panel: u32) -> Result<String, String> {
        let report = &self.held()?.shown;
        let layout = read::<Showing>(showing)?.layout(Format::Table);
        let table =
            layout.and_then(|layout| page::table_json(report, &layout, page as usize, panel as usize, &options()));
        table.map_err(|error| error.to_string())
    }

    /// The chart model.
    pub fn chart(&self, showing: &str) -> Result<String, String> {
        let report = &self.held()?.shown;
        let layout = read::<Showing>(showing)?.layout(Format::Svg);
        layout.and_then(|layout| page::chart_json(report, &layout, &options())).map_err(|error| error.to_string())
    }

    /// The chief figures of the first outputs. If `total` is a number, they start with its chance in this view.
    pub fn briefs(&self, view: &str, total: &str) -> Result<String, String> {
        let Held { text, shown, .. } = self.held()?;
        let briefs =
            view.parse().and_then(|view| page::briefs_json(shown, text, view, total.trim().parse().ok(), &options()));
        briefs.map_err(|error| error.to_string())
    }
}

/// The dynamic-programming table: for each number of dice, the ways to make each total from the lowest up.
#[wasm_bindgen]
pub fn lesson(dice: u32, sides: u32) -> Result<String, String> {
    let steps = Distribution::die(sides.into()).and_then(|die| classic::steps(&die, dice.into(), &options()));
    let row =
        |step: &Distribution| step.counts().into_iter().flatten().map(|ways| ways.to_string()).collect::<Vec<_>>();
    Ok(json!(steps.map_err(|error| error.to_string())?.iter().map(row).collect::<Vec<_>>()).to_string())
}

/// Every word of the notation with its help. The page is built with this, so that the editor need not wait for it.
#[wasm_bindgen]
pub fn words() -> String {
    page::words_json()
}
