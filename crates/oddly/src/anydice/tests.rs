//! Random programs give the same outputs, warnings and errors with every shortcut as with none.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use super::shortcuts::Shortcut;
use super::*;
use crate::Distribution;
use crate::error::Note;
use crate::testing::seeded;

const NONE: Shortcuts = Shortcuts {
    explore_pools_from: f64::INFINITY,
    explore_numbers_from: f64::INFINITY,
    explore_share: 0.0,
    remember_calls: false,
    trial_runs: u64::MAX,
    share_from: 0.0,
};
const EXPLORING: Shortcuts = Shortcuts {
    explore_pools_from: 0.0,
    explore_numbers_from: 0.0,
    explore_share: f64::INFINITY,
    remember_calls: true,
    ..NONE
};
const GIVING_UP: Shortcuts = Shortcuts { explore_share: 0.5, ..EXPLORING };
const SHARING: Shortcuts = Shortcuts { trial_runs: 2, remember_calls: true, ..NONE };

fn filled(forms: &'static [&'static str], parts: BoxedStrategy<String>) -> BoxedStrategy<String> {
    (select(forms), parts.clone(), parts).prop_map(|(form, a, b)| form.replace('$', &a).replace('%', &b)).boxed()
}

fn numbers() -> BoxedStrategy<String> {
    let leaves = &["0", "1", "2", "3", "4", "N", "X", "X", "Y", "#R", "(1@R)", "(#S@S)", "(R >= 3)", "(S = 2)"][..];
    let forms = &[
        "($ + %)",
        "($ - %)",
        "($ > %)",
        "($@R)",
        "($@S)",
        "({$, %}@R)",
        "(R > $)",
        "(R != $)",
        "($ >= S)",
        "(R < $)",
        "[R contains $]",
        "[S contains $]",
        "[count {$, %, 4} in R]",
        "[count S in {1, 3}]",
        "[count $ in S]",
        "(R + $)",
        "(R > S)",
        "(1@[sort S])",
        "(2@[reverse R])",
        "[peek R at $]",
        "[peek S at $]",
        "[maximum of [nest R by $ + d2]]",
        "[maximum of [again $]]",
        "(0 ^ ($ - 2))",
        "[count S in R]",
    ];
    select(leaves).prop_map(String::from).prop_recursive(3, 8, 2, |inner| filled(forms, inner)).boxed()
}

fn statements() -> impl Strategy<Value = String> {
    let forms = &[
        "Y: $",
        "X: $",
        "if $ { result: % }",
        "if $ > 1 { result: % + d2 }",
        "if $ = 1 { X: % }",
        "if $ = 2 { result: d{} }",
        "if $ = 3 { N: % }",
        "if $ = 4 { R: {%} }",
        "loop I over {1..#R} { Y: Y + (I@R > $) }",
        "if $ = 5 { Y: UNBOUND }",
        "if $ = 2 { result: [again %] }",
        "loop I over S { if I = $ { result: I } }",
        "if $ = 1 { result: S }",
        "if $ = 0 { result: [nest S by d{}] }",
    ];
    prop::collection::vec(filled(forms, numbers()), 0..4).prop_map(|statements| statements.join("\n"))
}

fn programs() -> impl Strategy<Value = String> {
    let pools = || select(&["3d4", "4d3", "2d{1,1,2,5}", "d4", "{3,1}", "3d{0,2,3,4,6}", "5d2"][..]);
    let settings = (select(&["highest first", "lowest first"][..]), select(&[2, 3, 4, 10][..]));
    (statements(), numbers(), pools(), pools(), select(&["2", "d3", "{1,2}"][..]), settings).prop_map(
        |(body, result, r, s, n, (order, depth))| {
            format!(
                "set \"position order\" to \"{order}\" set \"maximum function depth\" to {depth} X: 1
            function: peek T:s at K:n {{ result: (T >= K) + 2@T + X }}
            function: nest T:s by K:n {{ result: K@T + [T contains K] }}
            function: again K:n {{ if K = 1 {{ result: X + [again d2] }} result: K }}
            function: rule N:n R:s with S:s {{ Y: 0\n{body}\nresult: {result} }}
            output [rule {n} ({r}) with {s}] X: 2 output [rule {n} ({r}) with {s}] output [again 1]"
            )
        },
    )
}

/// What a program gives, and the shortcuts that the machine took.
struct Outcome {
    result: Result<(Vec<Option<Distribution>>, Vec<Note>)>,
    taken: Vec<Shortcut>,
}

fn outcome(program: &str, shortcuts: Shortcuts, threads: usize) -> Outcome {
    let options = Options::new().threads(threads);
    let report = execute(program, &options, shortcuts, &Meter::new(&options));
    let tables = |report: &Report| report.outputs.iter().map(|output| output.distribution().cloned()).collect();
    Outcome { result: report.map(|report| (tables(&report), report.notes)), taken: Shortcut::taken() }
}

#[test]
fn shortcuts_change_nothing() {
    const PROGRAMS: u32 = 500;
    let ways = [
        (EXPLORING, 1, Shortcut::Explored),
        (GIVING_UP, 1, Shortcut::GaveUpExploring),
        (SHARING, 1, Shortcut::RecalledCall),
        (SHARING, 3, Shortcut::Shared),
    ];
    let times_taken = ways.map(|_| Cell::new(0));
    let agree = |program: String| {
        let plain = outcome(&program, NONE, 1);
        prop_assert_eq!(plain.taken, []);
        prop_assert!(plain.result.as_ref().err().is_none_or(|error| error.code() != "syntax"), "{program}");
        for ((shortcuts, threads, shortcut), times) in ways.iter().zip(&times_taken) {
            let quick = outcome(&program, *shortcuts, *threads);
            prop_assert_eq!(&quick.result, &plain.result, "{}", program);
            times.set(times.get() + u32::from(quick.taken.contains(shortcut)));
        }
        Ok(())
    };
    TestRunner::new(seeded(PROGRAMS)).run(&programs(), agree).unwrap();
    for ((_, _, shortcut), times) in ways.iter().zip(times_taken) {
        assert!(times.get() > PROGRAMS / 3, "{shortcut:?} was taken in only {} programs", times.get());
    }
}

#[test]
fn ordinary_programs_take_the_shortcuts() {
    let gaps = "function: gaps R:s { T: 0 loop X over R { T: T * 3 / 2 + X } result: T }";
    let climb = "function: climb N:n { if N > 2 { result: 1 + [climb d4] } result: 0 }";
    let first = "function: first A:n or B:n or C:n { if A > 1 { result: A } if B > 1 { result: B } result: C }";
    for (function, call, expected) in [
        (gaps, "gaps 3d6", &[][..]),
        ("function: hits R:s { result: R >= 7 }", "hits 10d10", &[Shortcut::Explored]),
        (first, "first d60 or d60 or d60", &[Shortcut::Explored]),
        (gaps, "gaps 9d10", &[Shortcut::GaveUpExploring, Shortcut::Shared]),
        (climb, "climb d4", &[Shortcut::RecalledCall]),
    ] {
        let program = format!("{function} output [{call}]");
        let tuned = outcome(&program, Shortcuts::TUNED, 2);
        assert_eq!(tuned.taken, expected, "{call}");
        assert_eq!(tuned.result, outcome(&program, NONE, 1).result, "{call}");
    }
}

fn table(program: &str, options: &Options) -> Distribution {
    run(program, options).unwrap().outputs[0].distribution().unwrap().clone()
}

#[test]
fn huge_pools_are_not_listed() {
    for (body, pool, roll) in [
        ("(R > 5) - (R = 1)", "80d12", "80d12cs>5f1"),
        ("{1, 2}@R", "200d20", "200d20kh2"),
        ("#R@R", "90d12", "90d12kl1"),
        ("[count {2, 4, 6, 8} in R]", "300d8", "300d2cs=2"),
        ("[R contains 1] + [R contains 9]", "70d30", "let p = 70d30; (count(p == 1) > 0) + (count(p == 9) > 0)"),
    ] {
        let program = format!("function: rule R:s {{ result: {body} }} output [rule {pool}]");
        let exact = crate::odds(roll).unwrap();
        assert_eq!(table(&program, &Options::new()), exact, "{body}");
        let floats = table(&program, &Options::new().precision(crate::Precision::Float));
        assert!(floats.probabilities().zip(exact.probabilities()).all(|(a, b)| (a / b - 1.0).abs() < 1e-11), "{body}");
    }
}

#[test]
fn recursion_costs_its_depth() {
    let program = "set \"maximum function depth\" to 200 function: climb N:n { if N > 2 { result: 1 + [climb d4] } result: 0 } output [climb d4]";
    assert_eq!(table(program, &Options::new()).highest(), Some(200));
}

#[test]
fn threads_change_nothing() {
    let program =
        "function: gaps R:s { T: 0 loop X over R { T: T * 3 / 2 + X } result: T } output [gaps 9d[explode d4]]";
    for precision in [crate::Precision::Auto, crate::Precision::Float] {
        let on = |threads| table(program, &Options::new().precision(precision).threads(threads));
        assert_eq!(on(1), on(4));
    }
}

#[test]
fn the_outputs_of_a_sweep_fall_into_series() {
    let program = "loop N over {1..2} { output N named \"[N] at [AC]\" output AC named \"same\" } output 1";
    let report = run(program, &Options::new().set("ac=10,11").unwrap()).unwrap();
    let series: Vec<&str> = report.outputs.iter().map(|output| &*output.sweep.as_ref().unwrap().roll).collect();
    assert_eq!(series, ["1 at [AC]", "same", "2 at [AC]", "same #2", "output 5"].map(|name| [name; 2]).concat());
}

#[test]
fn a_text_can_be_checked_without_running_it() {
    let reading = |text| check(text, &Options::new()).map(|reading| (reading.is_mended, reading.has_output));
    assert_eq!(reading("output [undefined]"), Ok((false, true)));
    assert_eq!(reading("X: 3"), Ok((false, false)));
    assert_eq!(reading("Output 2D6"), Ok((true, true)));
    assert_eq!(reading("2d6"), Ok((true, false)));
    assert_eq!(reading("output 4d6kh3").unwrap_err().span(), Some(10..12));
}
