//! What is possible in an AnyDice program does not depend on how rare it is.

use oddly::{Distribution, Options, Precision, run};

fn table(program: &str, precision: Precision) -> Result<Distribution, oddly::Error> {
    let report = run(program, &Options::new().precision(precision))?;
    Ok(report.outputs()[0].distribution().unwrap().clone())
}

#[test]
fn outcomes_that_a_floating_table_leaves_out_still_count() {
    for (program, number) in [
        ("output #{40000d6}", 200_001),
        ("output [{100000d6} contains 200000]", 1),
        ("output [maximum of -[absolute 60000d6-300000]]", 0),
        ("output #{40000d6 / 2}", 100_001),
        ("output #{2 * 40000d6 + d2}", 400_002),
        ("output #{40000d{0, 2, 3}}", 120_000),
        ("output [maximum of 2d(40000d6)]", 480_000),
        ("output [maximum of 1000000000d6 * 2 - 1]", 11_999_999_999),
        ("output [maximum of 1000000000d6 = 1000000007]", 1),
        ("function: f X:n { result: X * 40000d6 } output [maximum of [f d2]]", 480_000),
    ] {
        let table = table(program, Precision::Auto).unwrap_or_else(|error| panic!("{program}: {error}"));
        assert_eq!(table.outcomes().collect::<Vec<_>>(), [number], "{program}");
    }
}

/// The ends of 700d6 are rarer than 1e-500, and its exact table is quick to make.
#[test]
fn floating_point_finds_the_outcomes_that_exact_counts_do() {
    let dice = [
        "X",
        "[absolute X - 710]",
        "X / 7 - d{0, 900}",
        "X = 705",
        "!(X - 4190)",
        "(X < 720) * 5 + 5",
        "1@2d(X / 50)",
        "(X / 1000)d2",
        "[{701, 9000} contains X]",
        "[count {702} in 2dX]",
        "[lowest of X and 720]",
        "[explode (X = 705) + 5]",
    ];
    for die in dice {
        for question in ["#{Y}", "{Y} + 0", "[maximum of Y]", "[maximum of -Y]"] {
            let program = format!("X: 700d6 Y: {die} output {question}");
            let outcome = |precision| table(&program, precision).unwrap_or_else(|error| panic!("{program}: {error}"));
            assert_eq!(outcome(Precision::Float).highest(), outcome(Precision::Exact).highest(), "{program}");
        }
    }
}

#[test]
fn the_likely_results_do_not_change_either() {
    for program in [
        "output [explode (700d6 = 705) + 5]",
        "C: 0 function: nth X:n { C: C + 1 result: C } output [nth 700d6]",
        "output {[absolute 700d6 - 710]}",
    ] {
        let mean = |precision| table(program, precision).unwrap().mean().unwrap();
        assert!((mean(Precision::Float) / mean(Precision::Exact) - 1.0).abs() < 1e-9, "{program}");
    }
}

#[test]
fn outcomes_that_cannot_be_known_are_refused() {
    for program in [
        "function: f X:n { result: X = 705 } output [maximum of [f 700d6]]",
        "function: f X:n { result: X / 2 } output #{[f 700d6] + 1}",
        "output legacy \"d(700d6)ch\"",
    ] {
        assert_eq!(table(program, Precision::Float).unwrap_err().code(), "precision-limit", "{program}");
        assert!(table(program, Precision::Exact).is_ok(), "{program}");
    }
    assert_eq!(table("output #{1000000000d6}", Precision::Auto).unwrap_err().code(), "sequence-limit");
}

#[test]
fn a_label_does_not_call_a_die_certain_that_is_not() {
    let options = Options::new().precision(Precision::Float);
    let report = run("X: [{705} contains 700d6] output 1 named \"[X]\"", &options).unwrap();
    assert_eq!(report.outputs()[0].label(), "d{?}");
}
