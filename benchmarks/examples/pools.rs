//! One measurement for `pools.py`, printed as lines of a name and its values.

mod fingerprint;
mod measure;

use std::error::Error;
use std::hint::black_box;

use eurydice_engine::{Engine, Program};
use oddly::{Options, Precision};

const USAGE: &str = "usage: pools exact|default ROLL EXPLODE_DEPTH | pools eurydice PROGRAM";

fn print_rows(rows: impl Iterator<Item = (i64, f64)>) {
    let (outcomes, chances): (String, String) =
        rows.map(|row| (format!("{} ", row.0), format!("{:e} ", row.1))).unzip();
    println!("outcomes {outcomes}\nprobabilities {chances}");
}

fn ours(precision: Precision, roll: &str, depth: u32) -> Result<(), Box<dyn Error>> {
    let options = Options::new().precision(precision).threads(1).explode_depth(depth);
    let report = measure::report(|| oddly::evaluate(&[black_box(roll)], &options))?;
    let table = report.outputs().first().and_then(|output| output.distribution()).ok_or("there is no table")?;
    print_rows(table.outcomes().zip(table.probabilities()));
    table.counts().into_iter().for_each(fingerprint::print_counts);
    Ok(())
}

fn eurydice(source: &str) -> Result<(), Box<dyn Error>> {
    let program = Program::compile(source).map_err(|errors| format!("{errors:?}"))?;
    let report = measure::report(|| Engine::new().run_program(black_box(&program)));
    let output = report.outputs.first().ok_or_else(|| format!("{:?}", report.diagnostics))?;
    print_rows(output.distribution.entries().map(|(outcome, chance)| (outcome[0].into(), chance)));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["exact", roll, depth] => ours(Precision::Exact, roll, depth.parse()?),
        ["default", roll, depth] => ours(Precision::Auto, roll, depth.parse()?),
        ["eurydice", source] => eurydice(source),
        _ => Err(USAGE.into()),
    }
}
