//! The engine as the web page's worker sees it: JSON in, JSON out.

mod editor;
mod spelling;

use oddly::{Distribution, Error, Format, Layout, Options, Output, Precision, Report, classic, shell};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use editor::Editor;

/// Phones end a page that takes much more.
const MAX_MEMORY: u64 = 512 << 20;
const LEGEND_LINES: usize = 12;

#[wasm_bindgen]
extern "C" {
    /// The worker's hook for progress: a share from 0 to 1, or -1 if the size of the work is not known.
    #[wasm_bindgen(js_name = oddlyProgress)]
    fn progress(fraction: f64);
}

#[derive(Deserialize)]
struct Problem {
    text: String,
    language: String,
    dialect: String,
    sweep: String,
    fractions: bool,
}

#[derive(Deserialize)]
struct Showing {
    view: String,
    arrangement: String,
    fractions: bool,
}

impl Showing {
    fn layout(&self, format: Format) -> Result<Layout, Error> {
        let layout = Layout::new().format(format).view(self.view.parse()?).counts(self.fractions);
        Ok(layout.transpose(self.arrangement == "transposed").summary(self.arrangement == "summary"))
    }
}

fn options() -> Options {
    Options::new().max_memory(MAX_MEMORY).on_progress(|so_far| {
        progress(so_far.fraction().unwrap_or(-1.0));
        true
    })
}

fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

/// Holds the latest report, so that another view or page of it costs no new calculation.
#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    report: Option<Report>,
}

#[wasm_bindgen]
impl Engine {
    /// An engine with no report yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Engine {
        shell::spell_settings(spelling::as_control);
        Engine::default()
    }

    /// Computes a report. The answer has the language that was taken, the notes, and the error if there is one.
    pub fn solve(&mut self, problem: &str) -> Result<String, String> {
        let problem: Problem = read(problem)?;
        let editor = Editor::new(&problem.text, &problem.language);
        self.report = None;
        let solved = (|| {
            let options = options().precision(if problem.fractions { Precision::Exact } else { Precision::Auto });
            if editor.is_program {
                return oddly::run(&problem.text, &options);
            }
            let mut sweeps = problem.sweep.split(';').filter(|sweep| !sweep.trim().is_empty());
            oddly::evaluate(&editor.rolls(), &sweeps.try_fold(options.dialect(problem.dialect.parse()?), Options::set)?)
        })();
        let (notes, error): (Vec<Value>, _) = match &solved {
            Ok(report) => (report.notes().iter().map(|note| editor.remark(note)).collect(), None),
            Err(error) => (Vec::new(), Some(editor.remark(error))),
        };
        let limit = solved.as_ref().is_err_and(|error| error.kind() == oddly::ErrorKind::Limit);
        self.report = solved.ok();
        let language = if editor.is_program { "anydice" } else { "rolls" };
        Ok(json!({"language": language, "notes": notes, "error": error, "limit": limit}).to_string())
    }

    fn report(&self) -> Result<&Report, String> {
        self.report.as_ref().ok_or_else(|| "there is no result yet".into())
    }

    /// The report as `json`, `csv` or `svg`, just as the command line writes it.
    pub fn render(&self, format: &str, showing: &str) -> Result<String, String> {
        let (report, showing) = (self.report()?, read::<Showing>(showing)?);
        let rendered = format.parse().and_then(|format| report.render(&showing.layout(format)?, &options()));
        rendered.map_err(|error| error.to_string())
    }

    /// One page of the table model. A panel is a stretch of its columns.
    pub fn table(&self, showing: &str, page: u32, panel: u32) -> Result<String, String> {
        let report = self.report()?;
        let layout = read::<Showing>(showing)?.layout(Format::Table);
        let table =
            layout.and_then(|layout| shell::table_json(report, &layout, page as usize, panel as usize, &options()));
        table.map_err(|error| error.to_string())
    }

    /// The chart model.
    pub fn chart(&self, showing: &str) -> Result<String, String> {
        let report = self.report()?;
        let layout = read::<Showing>(showing)?.layout(Format::Svg);
        layout.and_then(|layout| shell::chart_json(report, &layout, &options())).map_err(|error| error.to_string())
    }

    /// For each of the first outputs, what its legend says: the mean and deviation, or the chance of yes.
    pub fn figures(&self) -> Result<String, String> {
        let figures = |output: &Output| {
            let table = output.distribution().filter(|_| output.names().is_none());
            let yes = table.filter(|_| output.is_yes_or_no()).map(|table| table.exactly(1).percent(2));
            let decimal = |number: Option<f64>| number.map(|number| format!("{number:.2}"));
            let mean = decimal(table.and_then(Distribution::mean));
            let deviation = decimal(table.and_then(Distribution::deviation));
            json!({"label": output.label(), "mean": mean, "deviation": deviation, "yes": yes})
        };
        Ok(Value::from_iter(self.report()?.outputs().iter().take(LEGEND_LINES).map(figures)).to_string())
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
