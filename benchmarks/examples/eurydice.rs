//! Runs the program on standard input in Eurydice and prints JSON in the shape of `oddly run --format json`.

use std::error::Error;
use std::io::{BufWriter, Write, read_to_string, stdin, stdout};

use eurydice_engine::{Engine, Program};

fn main() -> Result<(), Box<dyn Error>> {
    let program = Program::compile(read_to_string(stdin())?).map_err(|errors| format!("{errors:?}"))?;
    let report = Engine::new().run_program(&program);
    if let Some(error) = report.diagnostics.first_error() {
        return Err(format!("{error:?}").into());
    }
    let mut out = BufWriter::new(stdout().lock());
    write!(out, r#"{{"outputs":["#)?;
    for (index, output) in report.outputs.iter().enumerate() {
        let (comma, table) = (if index == 0 { "" } else { "," }, &output.distribution);
        // A list of finite numbers prints as JSON.
        write!(out, r#"{comma}{{"outcomes":{:?},"probabilities":{:?}}}"#, table.values, table.probabilities)?;
    }
    writeln!(out, "]}}")?;
    Ok(out.flush()?)
}
