//! The rules of the AnyDice language: what programs give.

use oddly::{Options, Report};

fn run(program: impl AsRef<[u8]>) -> Report {
    let shown = String::from_utf8_lossy(program.as_ref()).into_owned();
    oddly::run(program, &Options::new()).unwrap_or_else(|error| panic!("{shown}: {error}"))
}

/// Each line is `program => rows`, where a row is `outcome` or `outcome:weight`, and `;` parts the outputs.
/// A line with no `output` is an expression. `before` goes in front of each program.
fn check(before: &str, table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (program, expected) = line.rsplit_once(" =>").unwrap();
        let output = if program.contains("output") { "" } else { "output " };
        let report = run(format!("{before}\n{output}{program}"));
        let agrees = |(output, rows): (&oddly::Output, &str)| {
            let rows = rows.split_whitespace().map(|row| row.split_once(':').unwrap_or((row, "1")));
            let (outcomes, weights): (Vec<i64>, Vec<f64>) =
                rows.map(|(outcome, weight)| (outcome.parse::<i64>().unwrap(), weight.parse::<f64>().unwrap())).unzip();
            let (table, total) = (output.distribution().unwrap(), weights.iter().sum::<f64>());
            table.outcomes().eq(outcomes)
                && table.probabilities().zip(weights).all(|(chance, weight)| (chance - weight / total).abs() < 1e-12)
        };
        let outputs = report.outputs();
        if outputs.len() != expected.split(';').count() || !outputs.iter().zip(expected.split(';')).all(agrees) {
            let tables = outputs.iter().map(|output| output.distribution().unwrap());
            let got: Vec<Vec<_>> = tables.map(|table| table.outcomes().zip(table.probabilities()).collect()).collect();
            wrong.push(format!("{line}, but got {got:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn tokens_and_precedence() {
    check(
        "",
        r#"
        007 => 7
        _A:2 B:2 output_AdB => 2 3:2 4
        1 \ "a \ + \\ 2 => 3
        {3 . . 4,} => 3 4
        function: A dd B if { result: A - B } output [5dd2if] => 3
        2 + 3 * 2 ^ 2 => 14
        2 ^ 3 ^ 2 => 64
        8 - 2 - 1 => 5
        -3 ^ 2 => 9
        3 > 2 > 1 => 0
        1 | 0 & 0 => 0
        2 = 1 + 1 & 3 => 1
        2 ^ 2 @ {1, 3} => 8
        1 @ 2d2 => 1 2:3
        #25d1 => 2
        d2d2 => 1:2 2:3 3:2 4"#,
    );
}

#[test]
fn sequences_and_dice() {
    check(
        "",
        "
        {1, {2, 2}, 5..4} => 1 2:2
        {2d2} => 2 3 4
        3 @ {5..6:2} => 5
        #{1:0, 1:-1, d{}, 1..{1, 2}:{1, 1}} => 6
        d-2 => -2 -1
        d0 => 0
        0d6 => 0
        #(0d6) => 1
        -2d2 => -4 -3:2 -2
        {1, 1}d{0, 1} => 0 1:2 2
        #(2d(3d4)) => 2
        #(1d(3d4)) => 3
        X: d2 output X - X => -1 0:2 1",
    );
}

#[test]
fn operators() {
    check(
        "",
        r#"
        output -7 / 2 output 7 / 0 => -3; 0
        output 0 ^ 0 output 2 ^ -1 output -1 ^ -3 => 1; 0; -1
        {1, 2} * d2 => 3 6
        output 2 & -1 output d{0, 5} | 0 => 1; 0 1
        output {2, 5, 5} >= 5 output 5 > {2, 5, 5} output {} != 1 => 2; 1; 0
        output {1, 2} < {1, 2, 0} output {2} > {1, 9} output {1, 2} = {3} => 1; 1; 0
        output d4 <= {1, 2} output d4 != 1 output d2 < 3 => 0 1:3; 0 1:3; 1
        output +{1, 2} output -{1, 2} output !{1, -1} output !(2d{0, 1}) => 1 2; -3; 1; 0:3 1
        output #-120 output #0 output #{4, 4} output #-(3d6) => 3; 1; 2; 3
        output 2 @ -85 output {1, 1, 9} @ {4, 5} output 2 @ d8 => -5; 8; 0
        {1, 2} @ 2d2 => 2 3:2 4"#,
    );
}

#[test]
fn the_empty_die() {
    check(
        "",
        "
        output {} output d{} output 0d{} output (d{})d6 => ;;;
        output d{} * 2 output 2 / d{} output d{} ^ 1 output 1 & d{} output d{} = 0 => ;;;;
        output d{} - 4 output 4 + d{} output d{} | 4 output d{} + d{} => -4; 4; 1;
        output #d{} output -d{} output !d{} output 1 @ d{} => 0;;;
        #(3d6 + d{}) => 3",
    );
}

#[test]
fn statements_and_settings() {
    check(
        "",
        r#"
        loop N over {1..3} { if N = 1 { X: 5 } else if N = 2 { X: X * 2 } else { X: X + 1 } } output X output N => 11; 3
        S: {1, 2} loop N over S { S: {S, N} } output #S => 4
        if 0 { output [unknown] } output 1 => 1
        output 1@12 set "position order" to "lowest first" output 1@12 output 1@{2, 1} output 1@2d2 => 1; 2; 2; 1:3 2
        set "position order" to "lowest first" output 1@[sort {2, 1, 3}] output [highest 1 of 2d2] => 1; 1 2:3
        set "explode depth" to 2 - 1 output [explode d2] => 1:2 3 4
        function: f { result: 1 + [f] } output [f] set "maximum function depth" to 3 output [f] => 10; 3"#,
    );
}

#[test]
fn arguments_and_expansion() {
    let functions = "function: n X:n { result: X * X } function: s X:s { result: 10 * #X + 1@X }
        function: die X:d { result: 2dX } function: any X:? { result: X } function: A and A { result: A }
        function: big X:n { if X > 2 { result: X } } function: list X:n { result: {X, 1} }";
    check(
        functions,
        "
        output [n 3] output [n {1, 2}] output [n 2d2] output [n d{}] => 9; 9; 4 9:2 16;
        output [s 3] output [s {1, 2}] output [s 2d2] output [s d2] => 13; 21; 21 22:3; 11 12
        output [die 3] output [die {1, 2}] output [die d2] => 6; 6; 2 3:2 4
        #[any 3d6] => 3
        [any 5 -1] => 4
        [1 and 2] => 1
        output [big d4] output [big 1] => 3 4;
        output [list 3] output [list d2] => 1 3; 2 3
        function: f X:n { result: [big dX] } output [f d{3, 4}] => 3:3 4
        function: f { loop N over {4..9} { result: N } } output [f] => 4
        function: { result: 1 } output [] function: { result: 2 } output [] => 1; 2
        function: absolute X { result: 7 } output [absolute 1] => 7",
    );
}

#[test]
fn scope_and_the_order_of_runs() {
    check(
        "C: 0",
        r#"
        function: g { result: X } function: f X { result: [g] } X: 1 output [f 2] output [g] => 2; 1
        function: f { C: 5 result: C } output [f] output C => 5; 0
        function: f A:n B:n { C: C + 1 result: 100 * C + 10 * A + B } output [f d2 (1d2)] => 111 221 312 422
        function: f S:s { C: C + 1 result: 100 * C + 10 * 1@S + 2@S } output [f 2d2] => 122 221:2 311
        set "position order" to "lowest first" function: f S:s { C: C + 1 result: 10 * C + 1@S } output [f 2d2] => 11 21:2 32
        function: f A:n B:n { B: B + 1 result: B } output [f d2 5] => 6"#,
    );
}

#[test]
fn built_in_functions() {
    check(
        "",
        "
        [absolute d{-2, 1}] => 1 2
        output [{1, 2} contains 2] output [2d2 contains 2] => 1; 0 1:3
        output [count {1, 1, 2} in {1, 2, 3}] output [count 2 in 2d2] => 3; 0 1:2 2
        output [highest of d3 and 2] output [lowest of d3 and 2] => 2:2 3; 1 2:2
        output [highest 2 of 3d2] output [lowest 2 of 3d2] => 2 3:3 4:4; 2:4 3:3 4
        output [middle 1 of 4d2] output [highest 0 of 2d2] output [lowest 9 of 2d2] => 1:5 2:11; 0; 2 3:2 4
        output [maximum of 3d6] output [maximum of d{}] => 18; 0
        output [explode d2] output [explode d{}] => 1:4 3:2 5 6;
        output 1@[reverse {1, 3, 2}] output 1@[sort {1, 3, 2}] output [sort 2d2] => 2; 3; 2 3:2 4
        output [highest 2 of {1, 5} and {4, 2}] output [lowest 1 of d2 and d3] => 9; 1:2 2
        output [highest 2 of 1 and 5 and d2] output [lowest 2 of 1 and 5 and d2] => 6 7; 2 3",
    );
    for (program, mean) in [("output 1000d6", 3500.0), ("output [count {5, 6} in 600d6]", 200.0)] {
        assert!((run(program).outputs()[0].distribution().unwrap().mean().unwrap() - mean).abs() < 1e-6);
    }
}

#[test]
fn legacy_notation() {
    check(
        "N: 2",
        r#"
        legacy "[N]d2 * 2 - (1)" => 3 5:2 7
        legacy "d{1..2, 5=2}" => 1 2 5:2
        output legacy "3d2h2" output legacy "2d2l" output legacy "3d2m" => 2 3:3 4:4; 1:3 2; 1 2
        legacy "2d2>1" => 0 2:2 4
        output legacy "2d3c>=3" output legacy "2d2ch" output legacy "d3c{2=1,3=5}" => 0:4 1:4 2; 0 1:2 2; 0 1 5
        legacy "d2e1h" => 1:2 3 4"#,
    );
}

#[test]
fn labels() {
    for (value, text) in [
        ("-3", "-3"),
        ("{1}", "{?}"),
        ("1d8", "d8"),
        ("d6 + 1", "d{2..7}"),
        ("d{1, 3}", "d{?}"),
        ("3d8", "3d8"),
        ("3d{0..2}", "3d{0..2}"),
        ("d{}", "d{}"),
    ] {
        let report = run(format!("_X: {value} output 1 named \"[_X] [N+1] \\\" output 2"));
        let labels: Vec<_> = report.outputs().iter().map(|output| output.label()).collect();
        assert_eq!(labels, [&format!("{text} [N+1] \\"), "output 2"]);
    }
}

#[test]
fn files_as_editors_save_them() {
    let text = "\\ épée \\\r\noutput\u{a0}2 named \"dégâts – 2€\"\r\n";
    let marked = format!("\u{feff}{text}");
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for file in [
        marked.clone().into_bytes(),
        wide(&marked, u16::to_le_bytes),
        wide(&marked, u16::to_be_bytes),
        b"\\ \xe9p\xe9e \\\r\noutput\xa02 named \"d\xe9g\xe2ts \x96 2\x80\"\r\n".to_vec(),
    ] {
        let report = run(file);
        assert_eq!((report.outputs()[0].label(), report.notes().len()), ("dégâts – 2€", 0));
    }
    let cyrillic = run(b"output 2 named \"\xd1\xe8\xeb\xe0 \xf3\xe4\xe0\xf0\xe0\"");
    assert_eq!(cyrillic.outputs()[0].label(), "Сила удара");

    let cut_off = wide(&marked, u16::to_le_bytes)[..9].to_vec();
    for file in [wide(text, u16::to_le_bytes), wide("output 2", u16::to_be_bytes), cut_off] {
        let error = oddly::run(file, &Options::new()).unwrap_err();
        assert!(error.code() == "not-text" && error.message().contains("UTF-16"), "{error}");
    }
}

#[test]
fn deep_recursion_works() {
    check("", r#"set "maximum function depth" to 1000 function: f { result: 1 + [f] } output [f] => 1000"#);
}

#[test]
fn a_die_fed_back_turns_to_floating_point() {
    let report = run("X: d6 loop N over {1..50} { X: (X + X + d2 - 1) / 2 } output X");
    let table = report.outputs()[0].distribution().unwrap();
    assert!(!table.is_exact() && (table.probabilities().sum::<f64>() - 1.0).abs() < 1e-9);
    assert!((table.mean().unwrap() - 3.5).abs() < 1e-6);
}
