//! `program TEXT [--exact | --float] [THREADS]` times a sheet or an AnyDice program in process, by default on one thread
//! as in a browser, and prints its report. With `--exact` the report has counts.

mod measure;

use std::error::Error;

use oddly::{Format, Layout, Options, Precision};

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::env::args().nth(1).unwrap_or_default();
    let precision = match std::env::args().nth(2).as_deref() {
        None => Precision::Auto,
        Some("--exact") => Precision::Exact,
        Some("--float") => Precision::Float,
        Some(_) => return Err("usage: program TEXT [--exact | --float] [THREADS]".into()),
    };
    let threads = std::env::args().nth(3).map_or(Ok(1), |threads| threads.parse())?;
    let options = Options::new().precision(precision).threads(threads);
    let report = measure::report(|| oddly::run(&text, &options))?;
    let layout = Layout::new().format(Format::Json).counts(precision == Precision::Exact);
    print!("json {}", report.render(&layout, &options)?);
    Ok(())
}
