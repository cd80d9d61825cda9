//! `program TEXT` times an AnyDice program in process, on one thread as in a browser, and prints its report.

mod measure;

use oddly::{Format, Layout, Options};

fn main() -> Result<(), oddly::Error> {
    let (text, options) = (std::env::args().nth(1).unwrap_or_default(), Options::new().threads(1));
    let report = measure::report(|| oddly::run(&text, &options))?;
    print!("json {}", report.render(&Layout::new().format(Format::Json), &options)?);
    Ok(())
}
