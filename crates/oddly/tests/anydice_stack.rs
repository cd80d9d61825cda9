//! Any AnyDice program within the limits works on a thread with a small stack.

use oddly::{Format, Layout, Options, Precision};

const STACK_BYTES: usize = 256 << 10;

/// The highest outcome of the first output, or the code of the error.
fn on_a_small_stack(program: String, options: Options) -> Result<i64, &'static str> {
    let work = move || {
        let report = oddly::run(&program, &options).map_err(|error| error.code())?;
        report.render(&Layout::new().format(Format::Json), &options).unwrap();
        Ok(report.outputs()[0].distribution().unwrap().highest().unwrap())
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn the_deepest_nesting() {
    let every_binding = "0 | 0 < 1 + 1 * 1 ^ 1 @ 1 d (";
    for (depth, expected) in [(195, Ok(1)), (5000, Err("nesting-limit"))] {
        for program in [
            format!("output {}", nested("(", "1", ")", depth)),
            format!("output {}", nested("{", "1", "}", depth)),
            format!("output {}", nested("[absolute ", "1", "]", depth)),
            format!("output {}", nested(every_binding, "1", ")", depth)),
            nested("if 1 { ", "output 1", " }", depth),
            nested("loop N over {1} { ", "output 1", " }", depth),
            format!("output legacy \"{}\"", nested("(", "1", ")", depth)),
            format!("output legacy \"{}\"", nested("d(", "1", ")", depth / 2)),
            format!("output legacy \"{}\"", nested("--", "1", "", depth / 2)),
        ] {
            assert_eq!(on_a_small_stack(program.clone(), Options::new()), expected, "{}", &program[..40]);
        }
    }
    let unfinished = format!("output {}", nested(every_binding, "", "", 195));
    assert_eq!(on_a_small_stack(unfinished, Options::new()), Err("syntax"));
}

#[test]
fn the_longest_chains() {
    let deep = "set \"maximum function depth\" to 99999";
    let in_legacy = nested("(", "[N]", ")", 195);
    for (program, highest) in [
        (format!("output {}1", "-".repeat(100_000)), 1),
        (format!("output 0{}", " + 1".repeat(100_000)), 100_000),
        (format!("{} output 2", "if 0 {} else ".repeat(20_000) + "{}"), 2),
        (format!("{deep} function: f {{ result: 1 + [f] }} output [f]"), 99_999),
        (format!("{deep} function: f N:n {{ if N = 0 {{ result: 0 }} result: [f N - d1] }} output [f 20000]"), 0),
        ("function: f A:s B:s { result: A > B } output [f 1500d2 1d2]".into(), 1),
        (format!("function: f A:n B:n {{ N: A > B result: legacy \"{in_legacy}\" }} output [f d40 (d40)]"), 1),
    ] {
        assert_eq!(on_a_small_stack(program.clone(), Options::new().threads(2)), Ok(highest), "{}", &program[..40]);
    }
    for (times, expected) in [(15, Ok(4185)), (1000, Err("precision-limit"))] {
        let fed_back = format!("X: 700d6 loop N over {{1..{times}}} {{ X: [absolute X - 1] }} output [maximum of X]");
        assert_eq!(on_a_small_stack(fed_back, Options::new().precision(Precision::Float)), expected);
    }
}
