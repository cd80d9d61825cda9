//! Simulation against the exact answers, and the logs of rolls.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use oddly::{Format, Layout, Options, Output, Report, Roller};
use serde_json::Value;

fn simulated(sheet: &str, plays: u64, seed: u64) -> Report {
    oddly::run(sheet, &Options::new().simulate(plays, seed)).unwrap_or_else(|error| panic!("{sheet}: {error}"))
}

fn shown(report: &Report, format: Format) -> String {
    report.render(&Layout::new().format(format), &Options::new()).unwrap()
}

#[test]
fn about_95_percent_of_intervals_hold_the_exact_answer() {
    const SEEDS: u64 = 400;
    let sheet = "def walk(n) = if n <= 0 then 0 else 1 + walk(n - d4)
        3d6
        walk(9)
        if d100 == 1 then 500 else d4
        d20 >= 12
        d200 == 1
        let r = d20; r given r > 15
        mean(2d6) / mean(d4)
        chance(d20 == 1) / chance(d6 == 1)
        mean(d8) - mean(d6)
        deviation(2d6)
        long_run((at + d2) % 5 for at from 0)";
    let exact: Vec<f64> =
        oddly::run(sheet, &Options::new()).unwrap().outputs().iter().map(|output| output.mean().unwrap()).collect();
    let mut covered = vec![0; exact.len()];
    for seed in 0..SEEDS {
        for (index, output) in simulated(sheet, 400, seed).outputs().iter().enumerate() {
            covered[index] += u32::from(output.mean_interval().unwrap().contains(&exact[index]));
        }
    }
    // Three deviations of such a count are 13. An interval may be too wide for a thing that is hardly ever seen.
    assert!(covered.iter().all(|count| *count >= 367), "{covered:?}");
    assert!(covered.iter().filter(|count| **count <= 393).count() >= exact.len() - 2, "{covered:?}");
}

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads() {
    let sheet = "{half: d6 / 2, high: highest(3d6), kind: if d2 == 1 then \"a\" else \"b\"}\nmedian(d20) + mean(d6!)";
    let json = |threads, seed| {
        shown(&oddly::run(sheet, &Options::new().threads(threads).simulate(9000, seed)).unwrap(), Format::Json)
    };
    assert_eq!(json(1, 7), json(3, 7));
    assert_ne!(json(1, 7), json(1, 8));
}

#[test]
fn rows_share_their_dice() {
    let report = simulated("set bonus = 0..3\n3d6 + bonus", 500, 1);
    let means: Vec<f64> = report.outputs().iter().map(|output| output.mean().unwrap()).collect();
    assert!(means.windows(2).all(|pair| (pair[1] - pair[0] - 1.0).abs() < 1e-12), "{means:?}");
}

#[test]
fn what_was_never_seen_gets_a_bound() {
    for sheet in ["d1000000 == 1", "chance(d1000000 == 1)", "if d1000000 == 1 then \"rare\" else \"usual\""] {
        let text = shown(&simulated(sheet, 1000, 1), Format::Table);
        assert!(text.contains("under 0.4%") && text.contains("simulated: 1,000 plays"), "{text}");
    }
}

#[test]
fn every_format_says_that_it_is_simulated() {
    let sheets = [
        "2d6",
        "2d6\nd20 > 3",
        "{a: d2, b: d3}",
        "set n = 1..3\n(n)d6\nd(n + 1)",
        "set n = 1..3\n{a: mean((n)d6), b: chance(d6 > n)}",
    ];
    for report in sheets.map(|sheet| simulated(sheet, 1000, 1)) {
        for format in "table markdown html svg csv tidy json list scientific".split(' ') {
            let format = format.parse().unwrap();
            assert!(shown(&report, format).contains("simulated"), "{}", shown(&report, format));
        }
        let csv = shown(&report, Format::Tidy);
        assert!(csv.contains(",low,high,") && shown(&report, Format::Table).contains(" ± "), "{csv}");
    }
    assert_eq!(shown(&simulated("2d6", 1000, 1), Format::Svg).matches(r#"class="interval""#).count(), 11);
}

#[test]
fn the_bare_formats_give_the_intervals_that_csv_does() {
    let report = simulated("d2", 1000, 1);
    let csv = shown(&report, Format::Csv);
    let first: Vec<f64> = csv.lines().nth(1).unwrap().split(',').map(|field| field.parse().unwrap()).collect();
    let [_, chance, low, high, ..] = first[..] else { panic!("{csv}") };
    let list = shown(&report, Format::List);
    assert!(
        list.starts_with(&format!("[{chance:.5},")) && list.contains(&format!("\n# 1: {low:.5} to {high:.5}\n")),
        "{list}"
    );
    assert!(shown(&report, Format::Scientific).contains(&format!("\n# 1: {low:.6e} to {high:.6e}\n")));

    let export = shown(&report, Format::AnydiceCsv);
    assert!(export.starts_with("\"simulated: 1,000 plays"), "{export}");
    let row = export.split("#,%,low,high\n1,").nth(1).unwrap().lines().next().unwrap();
    let percents: Vec<f64> = row.split(',').map(|field| field.parse().unwrap()).collect();
    assert!((0..3).all(|place| (percents[place] - 100.0 * first[1 + place]).abs() < 1e-9), "{export}");
}

#[test]
fn a_heat_map_shades_the_ends_of_each_interval() {
    let sheet = "{a: d2, b: d3}";
    let boxes = |report: &Report| shown(report, Format::Svg).matches("<title>a 1, b 1: ").count();
    assert_eq!(boxes(&simulated(sheet, 1000, 1)), 3);
    assert_eq!(boxes(&oddly::run(sheet, &Options::new()).unwrap()), 1);
}

#[test]
fn it_is_stored_whole() {
    let report = simulated("let r = d20; r given r > 10", 1000, 3);
    let again = Output::from_bytes(&report.outputs()[0].to_bytes().unwrap()).unwrap();
    assert_eq!(again.simulation(), report.outputs()[0].simulation());
    assert_eq!(shown(&Report::from_iter([again]), Format::Table), shown(&report, Format::Table));
}

#[test]
fn what_the_plays_cannot_settle_is_undecided() {
    let undecided = |sheet| {
        Vec::from_iter(simulated(sheet, 2000, 1).outputs().iter().map(|row| row.simulation().unwrap().is_undecided()))
    };
    assert_eq!(undecided("check mean(d6) < mean(d8)\ncheck mean(d7) <= mean(d4 + d2) + 1 / 1000"), [false, true]);
    assert!(simulated("check mean(d6) < mean(d8)", 2000, 1).passes());
    assert!((0..100).filter(|seed| simulated("check mean(d7) <= 4.001", 300, *seed).passes()).count() < 9);
    assert_eq!(undecided("set x = 10, 10.001, 20\nfind most mean(d6 + x) top 2"), [false, true]);
}

#[test]
fn it_gives_the_plays_that_it_has_when_time_is_up() {
    let looks = AtomicU32::new(0);
    let options = Options::new().simulate(u64::MAX, 1).on_progress(move |_| looks.fetch_add(1, Relaxed) < 30);
    let report = oddly::run("set n = 1..2\n(n)d6", &options).unwrap();
    let json: Value =
        serde_json::from_str(&report.render(&Layout::new().format(Format::Json), &options).unwrap()).unwrap();
    let plays = json["outputs"][1]["simulated"]["plays"].as_u64().unwrap();
    assert!(plays > 1000 && report.outputs()[0].simulation().unwrap().plays() == plays);
    assert_eq!(report.outputs()[1].mean(), simulated("set n = 1..2\n(n)d6", plays, 1).outputs()[1].mean());
}

#[test]
fn memory_does_not_grow_with_the_plays() {
    let sheet =
        "def go(hand, n) = if n == 0 then highest(hand) > 990 else go(join(hand, d1000), n - 1)\ngo(cards{}, 6)";
    assert!(oddly::run(sheet, &Options::new().threads(1).max_memory(24 << 20).simulate(150_000, 1)).is_ok());
}

#[test]
fn refusals_say_what_to_try() {
    let hint = |sheet: &str, options: Options| oddly::run(sheet, &options.max_memory(4 << 20)).unwrap_err().to_string();
    let wide = "def go(a, b, n) = if n == 0 then a * b else go(a + d1000, b + d1000, n - 1)\n";
    assert!(hint(&format!("{wide}go(0, 0, 9)"), Options::new()).contains("estimate it with `Options::simulate`"));
    assert!(
        hint(&format!("{wide}best(go(0, 0, 9), 7)"), Options::new().simulate(10, 1))
            .contains("write this choice with `if`")
    );
    let endless = oddly::run("def f(n) = f(n + d2)\nf(0)", &Options::new().simulate(10, 1)).unwrap_err();
    assert!(endless.message().contains("has not ended"), "{endless}");
}

fn rolled(sheet: &str) -> oddly::Roll {
    Roller::of_sheet(sheet, 1, &Options::new()).unwrap()[0].roll().unwrap()
}

#[test]
fn a_game_has_a_line_for_each_call() {
    let sheet = "def mark = d{\"hit\"}\ndef fight(n) = if n == 0 then mark == \"hit\" else best((min(n, 2))d1 + fight(n - 1), 0)\nF: fight(2)";
    let lines = [
        "F:",
        "fight(2): (takes (min(n, 2))d1 + fight(n - 1)) 2d1 [1, 1]",
        "fight(1): (takes (min(n, 2))d1 + fight(n - 1)) 1d1 [1]",
        "fight(0): mark [hit]",
        "= 4",
    ];
    assert!(rolled(sheet).to_string().starts_with(&lines.join("\n  ")), "{}", rolled(sheet));
    let long = rolled("def down(n) = if n == 0 then 0 else d1 + down(n - 1)\ndown(100)");
    assert!(long.to_string().contains("\n  … 82 more lines\n") && long.to_text(usize::MAX).lines().count() == 103);
}

#[test]
fn a_million_dice_can_be_rolled_and_a_rare_condition_says_so() {
    assert!((3_400_000..3_600_000).contains(&rolled("1000000d6").total().unwrap()));
    let error = Roller::new("let r = 100d6; r given r == 600", 1, &Options::new()).unwrap().roll().unwrap_err();
    assert!(error.message().starts_with("this condition has not held"), "{error}");
}
