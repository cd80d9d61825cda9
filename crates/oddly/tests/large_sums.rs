//! Sums that are too large to list, or whose counts are left until they are read. Work is counted, never timed.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use oddly::{Distribution, Format, Layout, Options, Output, Precision, Question, Report, View, classic};

/// Options that allow about so many milliseconds of work, and little memory.
fn within(milliseconds: u64) -> Options {
    let checks = Arc::new(AtomicU64::new(0));
    Options::new().max_memory(32 << 20).on_progress(move |_| checks.fetch_add(1, Relaxed) < milliseconds)
}

fn compute(text: &str, options: &Options) -> Report {
    let report = if text.starts_with("output") { oddly::run(text, options) } else { oddly::evaluate(&[text], options) };
    report.unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn table(text: &str) -> Distribution {
    compute(text, &within(50)).outputs()[0].distribution().unwrap().clone()
}

#[test]
fn any_sum_is_shown_after_little_work() {
    let exact = "35000d6|1000d1000|1d68000000|2d56749380|100d150000|3d100000000|d1000000000 > 500|35000d6 >= 123000|\
        5*(3d100000000)+7|d1000000000-d999999999|1000d6+1000d8|9000d6ro1|30000d10cs>=8|2d1000000000 vs 3d700000000|\
        output 2d56749380|output 3*1000d1000+1|output d1000000000>500|output -(2d100000000)";
    let floating = "30000d30000|500000000d2|166666666d6|30000d30000 > 450000000|output 1000000d1000";
    for (texts, is_exact) in [(exact, true), (floating, false)] {
        for text in texts.split('|') {
            assert_eq!(table(text).is_exact(), is_exact, "{text}");
            for layout in [Layout::new(), Layout::new().summary(true), Layout::new().format(Format::Svg)] {
                let options = within(50);
                compute(text, &options).render(&layout, &options).unwrap_or_else(|error| panic!("{text}: {error}"));
            }
        }
    }
}

#[test]
fn a_few_dice_with_many_sides_have_their_textbook_answers() {
    assert_eq!(table("d1000000000 > 500").exactly(1).to_string(), "1999999/2000000");
    let three = table("3d100000000");
    assert_eq!(three.exactly(5).to_string(), "3/500000000000000000000000");
    assert_eq!(three.at_most(150_000_001).to_string(), "1/2");
    assert_eq!(
        (three.percentile(50.0), three.mean(), three.len()),
        (Some(150_000_001), Some(150_000_001.5), 299_999_998)
    );
    assert_eq!(three.counts().unwrap().rev().take(3).map(|ways| ways.to_u64().unwrap()).collect::<Vec<_>>(), [1, 3, 6]);
    assert_eq!(three.times(-2, &Options::new()).unwrap().at_least(-8).to_string(), three.at_most(4).to_string());
    assert_eq!(table("d9223372036854775807").percentile(100.0), Some(i64::MAX));
    assert_eq!(table("d1000000000 != d1000000000").exactly(0).to_string(), "1/1000000000");
}

/// The same roll as a formula, and as a table from the textbook method.
fn both_forms(faces: &[i64], dice: u64) -> [Report; 2] {
    let options = Options::new();
    let die = Distribution::from_faces(faces.iter().copied()).unwrap();
    let sums = [die.sum(dice, &options).unwrap(), classic::rolling(&die, dice, &options).unwrap()];
    sums.map(|sum| Report::new([("roll".to_owned(), sum), ("other".to_owned(), die.clone())], &options).unwrap())
}

#[test]
fn a_formula_prints_as_its_table_does() {
    let options = Options::new();
    let formats = [Format::Table, Format::Json, Format::Csv, Format::List, Format::Scientific, Format::AnydiceCsv];
    for (faces, dice) in [(&[1, 2, 3, 4, 5, 6][..], 500), (&[0, 10], 1500), (&[1, 2, 2, 3, 4], 700)] {
        let reports = both_forms(faces, dice);
        let alone = reports.clone().map(|report| report.outputs()[..1].iter().cloned().collect::<Report>());
        let views = [View::Normal, View::AtLeast, View::AtMost].map(|view| Layout::new().view(view));
        let layouts = views.iter().flat_map(|layout| formats.map(|format| layout.clone().format(format)));
        let others =
            [Layout::new().all(true), Layout::new().digits(9), Layout::new().digits(30), Layout::new().counts(true)];
        for layout in layouts.chain(others).chain([Layout::new().summary(true)]) {
            for [formula, listed] in [&reports, &alone] {
                assert!(
                    formula.render(&layout, &options).unwrap() == listed.render(&layout, &options).unwrap(),
                    "{layout:?}"
                );
            }
        }
    }
}

#[test]
fn questions_and_later_steps_agree_with_the_table() {
    let options = Options::new();
    let [formula, listed] =
        both_forms(&[1, 2, 3, 4], 901).map(|report| report.outputs()[0].distribution().unwrap().clone());
    for percent in [0.0, 1e-30, 0.1, 25.0, 50.0, 50.0001, 99.9, 100.0] {
        assert_eq!(formula.percentile(percent), listed.percentile(percent), "{percent}");
    }
    for total in [0, 901, 902, 1500, 2252, 2253, 3000, 3604, 9999] {
        for ask in [Distribution::exactly, Distribution::at_least, Distribution::at_most] {
            let [got, truth] = [ask(&formula, total), ask(&listed, total)];
            assert_eq!(
                (got.to_f64(), got.percent(3), got.fraction()),
                (truth.to_f64(), truth.percent(3), truth.fraction())
            );
        }
        let signs = [&formula, &listed].map(|sum| sum.compare(&Distribution::certain(total), &options).unwrap());
        assert_eq!(signs[0], signs[1]);
    }
    assert!(formula.probabilities().rev().eq(listed.probabilities().rev()));
    assert_eq!(formula.map(|total| total % 7, &options).unwrap(), listed.map(|total| total % 7, &options).unwrap());
    assert_eq!(formula.minus(&formula, &options).unwrap(), listed.minus(&listed, &options).unwrap());
    assert_eq!(formula, listed);
}

/// Takes so many bytes, and then hangs up.
struct Head(usize);

impl io::Write for Head {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(text.len()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn every_row_streams_in_little_memory_and_can_be_stopped() {
    for text in ["3d100000000", "100d150000", "30000d30000", "d1000000000"] {
        for layout in [Format::Json, Format::Csv, Format::Table, Format::Markdown]
            .map(|format| Layout::new().format(format).all(true))
        {
            let report = compute(text, &within(50));
            assert_eq!(
                report.write(&mut Head(1 << 18), &layout, &within(500)).unwrap_err().code(),
                "closed-pipe",
                "{text}"
            );
            assert_eq!(report.write(&mut io::sink(), &layout, &within(5)).unwrap_err().code(), "time-limit", "{text}");
        }
    }
}

#[test]
fn counts_are_made_under_the_limits() {
    let counts = Layout::new().counts(true);
    let asked = within(5).precision(Precision::Exact).ask(Question::AtLeast(123_000));
    assert_eq!(compute("35000d6", &asked).render(&counts, &within(5)).unwrap_err().code(), "time-limit");
    assert_eq!(table("3d100000000").map(|total| total % 2, &within(5)).unwrap_err().code(), "memory-limit");
}

#[test]
fn a_formula_is_stored_as_its_dice() {
    for text in ["3d100000000", "7*d1000000000-4", "30000d30000", "9000d6ro1", "1000d6-1000d8"] {
        let report = compute(text, &within(50));
        let bytes = report.outputs()[0].to_bytes().unwrap();
        assert!(bytes.len() < 1000, "{text}");
        assert!(Output::from_bytes(&bytes).unwrap().distribution() == report.outputs()[0].distribution(), "{text}");
    }
}
