//! Charts tell the truth: whatever is drawn is compared with the table that a person would read.

use std::collections::BTreeMap;

use oddly_core::distribution::View;
use oddly_core::meter::Meter;
use oddly_core::options::Options;
use oddly_report::model::chart::*;
use oddly_report::model::{TableModel, tables};
use oddly_report::{Layout, Report};

use crate::formats::{hits_and_ones, of_dice, swept};

fn report(rolls: &[&str], sweeps: &[&str]) -> Report {
    let options = sweeps.iter().try_fold(Options::new(), |options, sweep| options.set(sweep)).unwrap();
    oddly::evaluate(rolls, &options).unwrap()
}

fn chart_of(report: &Report, layout: &Layout) -> Chart {
    chart(report, layout, &Meter::unlimited()).unwrap()
}

/// The texts of a table's cells, by the label of their line.
struct Printed {
    headings: Vec<String>,
    lines: BTreeMap<String, Vec<String>>,
}

impl Printed {
    fn all_of(report: &Report, layout: &Layout) -> Vec<Printed> {
        let read = |table: &TableModel| {
            let mut lines = BTreeMap::new();
            let each = table.each_line(|line| {
                lines.insert(line.label.clone(), line.cells.iter().map(|cell| cell.text.clone()).collect());
                Ok(())
            });
            each.map(|()| Printed { headings: table.head.iter().skip(1).cloned().collect(), lines }).unwrap()
        };
        tables(report, layout, &Meter::unlimited()).unwrap().tables.iter().map(read).collect()
    }

    /// The only table, to enough digits to compare with what is drawn.
    fn of(report: &Report, layout: &Layout) -> Printed {
        Printed::all_of(report, &layout.clone().digits(10)).remove(0)
    }

    fn cell(&self, label: &str, heading: &str) -> &str {
        &self.lines[label][self.headings.iter().position(|own| own == heading).expect(heading)]
    }
}

/// A blank cell is a chance of 0.
fn number(text: &str) -> f64 {
    match text.trim_start_matches('>').strip_suffix('%') {
        Some(percentage) => percentage.parse::<f64>().unwrap() / 100.0,
        None if text.is_empty() => 0.0,
        None => text.parse().unwrap(),
    }
}

#[track_caller]
fn assert_near(drawn: f64, printed: &str) {
    assert!((drawn - number(printed)).abs() < 1e-9, "{drawn} is drawn, and {printed} is printed");
}

const VIEWS: [View; 3] = [View::Normal, View::AtLeast, View::AtMost];
const ROLLS: [&str; 9] =
    ["2*d6", "d12", "d{1,2,3,10}", "4d6kh3-20", "d30*d30", "300d6", "7*20d6", "d1000+d2*d50", "d4*500+d20"];

#[test]
fn each_total_is_drawn_at_the_chance_in_its_table() {
    for view in VIEWS {
        let layout = Layout::new().view(view).all(true);
        for (index, roll) in ROLLS.into_iter().enumerate() {
            let alone = report(&[roll], &[]);
            let printed = Printed::of(&alone, &layout);
            let chart = chart_of(&alone, &layout);
            assert!(chart.points().count() >= 4 && matches!(chart.shape, ChartShape::Columns(_)), "{roll}");
            let heading = if view == View::Normal { "chance" } else { view.heading() };
            chart.points().for_each(|point| assert_near(point.value, printed.cell(&point.at.to_string(), heading)));

            // A fair die that spans both gives the table a line for every total.
            let other = ROLLS[(index + 1) % ROLLS.len()];
            let printed = Printed::of(&report(&[roll, other, "d2100-21"], &[]), &layout);
            for series in chart_of(&report(&[roll, other], &[]), &layout).series {
                for point in &series.points {
                    assert_near(point.value, printed.cell(&point.at.to_string(), &series.name));
                }
            }
        }
    }
}

#[test]
fn no_line_crosses_a_total_that_cannot_occur() {
    for roll in ROLLS {
        let report = report(&[roll, "d12"], &[]);
        let table = report.outputs[0].distribution().unwrap();
        for run in chart_of(&report, &Layout::new()).series[0].runs() {
            assert!((run[0].at..=run[run.len() - 1].at).all(|total| !table.exactly(total).is_impossible()), "{roll}");
        }
    }
    let chart = chart_of(&report(&["2*d6", "d{1,2,3,10}", "300d6"], &[]), &Layout::new());
    assert!(chart.series[2].breaks.is_empty());
    let chart = chart_of(&report(&["2*d6", "d{1,2,3,10}"], &[]), &Layout::new());
    assert_eq!(chart.series[0].breaks, [1, 2, 3, 4, 5]);
    assert_eq!(chart.series[1].breaks, [3]);
}

#[test]
fn a_running_chance_is_level_across_totals_that_cannot_occur() {
    let drawn = |view| {
        let chart = chart_of(&report(&["10*d2", "d12"], &[]), &Layout::new().view(view));
        chart.series[0].points.iter().map(|point| (point.at, point.value)).collect::<Vec<(i64, f64)>>()
    };
    assert_eq!(
        drawn(View::AtLeast),
        (1..=10).map(|total| (total, 1.0)).chain([(11, 0.5), (20, 0.5)]).collect::<Vec<_>>()
    );
    assert_eq!(drawn(View::AtMost), [(10, 0.5), (19, 0.5), (20, 1.0)]);
}

#[test]
fn named_results_and_transposed_tables_are_drawn_as_printed() {
    let named = report(&["d6 vs d4", "d6 vs 7", "d3"], &[]);
    let printed = Printed::of(&named, &Layout::new());
    let chart = chart_of(&named, &Layout::new());
    let (totals, chart) = (&chart, chart.below.as_ref().unwrap());
    assert_eq!((totals.caption.as_str(), totals.shape, totals.points().count()), ("d3", ChartShape::Columns(1), 3));
    assert!(chart.points().count() > 3);
    for series in &chart.series {
        series
            .points
            .iter()
            .for_each(|point| assert_near(point.value, printed.cell(&chart.places[point.at as usize], &series.name)));
    }
    let layout = Layout::new().transpose(true).view(View::AtLeast);
    let totals = report(&["2*d3", "d4", "d4 > 1"], &[]);
    let printed = Printed::of(&totals, &layout);
    let chart = chart_of(&totals, &layout);
    assert_eq!(chart.points().count(), 2 * 5);
    for series in &chart.series {
        series
            .points
            .iter()
            .for_each(|point| assert_near(point.value, printed.cell(&chart.places[point.at as usize], &series.name)));
    }
}

#[test]
fn rolls_over_a_sweep_are_drawn_as_their_grid_and_an_unswept_roll_is_level() {
    let report = report(&["d20+b >= ac", "(ac)d4", "d20 >= 11", "d6 vs ac"], &["b=5", "ac=8,2,5"]);
    let printed = Printed::of(&report, &Layout::new());
    let chart = chart_of(&report, &Layout::new());
    let chances = chart.below.as_ref().unwrap();
    assert_eq!([&chart.across, &chart.caption, &chart.measure, &chances.measure], ["ac", "(ac)d4", "mean", "chance"]);
    let in_table_order = [&chances.series[..1], &chart.series, &chances.series[1..]];
    assert_eq!(chart.series.len() + chances.series.len(), printed.headings.len());
    for (series, heading) in in_table_order.into_iter().flatten().zip(&printed.headings) {
        assert_eq!(Vec::from_iter(series.points.iter().map(|point| point.at)), [2, 5, 8]);
        series.points.iter().for_each(|point| assert_near(point.value, printed.cell(&point.at.to_string(), heading)));
    }
    assert!(chances.series[1].points.iter().all(|point| point.value == 0.5));

    let records = Report::from_iter([2, 3].map(|dice| swept(hits_and_ones(dice), dice.into())));
    let printed = Printed::of(&records, &Layout::new());
    let chart = chart_of(&records, &Layout::new());
    assert_eq!(Vec::from_iter(chart.series.iter().map(|series| &series.name)), ["hits", "ones"]);
    assert_near(chart.series[1].points[0].value, printed.cell("2", "ones"));
}

#[test]
fn a_name_with_one_value_is_no_axis() {
    let chart = chart_of(&report(&["d20 >= ac", "d12 >= ac"], &["ac=10"]), &Layout::new());
    assert_eq!((chart.shape, chart.across.as_str()), (ChartShape::Bars, ""));
    assert_eq!(chart.places, ["d20 >= ac (ac=10)", "d12 >= ac (ac=10)"]);
}

#[test]
fn a_heat_map_holds_the_cells_of_its_grid() {
    let reports = [
        report(&["d20+b >= ac"], &["b=0..3", "ac=10..20"]),
        report(&["(n)d(s)"], &["n=1..100", "s=4,6"]),
        Report::from_iter([hits_and_ones(5)]),
        Report::from_iter([of_dice(2, 40, &["sum", "low"], |faces| vec![faces[0] + faces[1], faces[0].min(faces[1])])]),
    ];
    for (report, transpose) in reports.iter().flat_map(|report| [(report, false), (report, true)]) {
        let layout = Layout::new().transpose(transpose).summary(report.outputs.len() > 1);
        let printed = Printed::all_of(report, &layout).pop().unwrap();
        let precise = Printed::all_of(report, &layout.clone().digits(10)).pop().unwrap();
        let map = chart_of(report, &layout).maps.remove(0);
        assert!(map.each_cell().count() > 20);
        for (label, cells) in map.down.labels.iter().zip(&map.cells) {
            for (heading, cell) in map.across.labels.iter().zip(cells) {
                assert_eq!(cell.as_ref().map_or("", |cell| &cell.text), printed.cell(label, heading));
                assert_near(cell.as_ref().map_or(0.0, |cell| cell.value), precise.cell(label, heading));
            }
        }
        assert!(map.each_cell().all(|a| map.each_cell().all(|b| a.value <= b.value || a.shade >= b.shade)));
    }
}

#[test]
fn a_loop_of_yes_or_no_is_drawn_as_lines() {
    let chart = |program: &str| chart_of(&oddly::run(program, &Options::new()).unwrap(), &Layout::new());
    let lines = chart(r#"loop N over {-1..9} { output d4 > N named "AC [N]: d4" output d8 > N named "AC [N]: d8" }"#);
    assert_eq!(lines.shape, ChartShape::Lines);
    assert_eq!(lines.series.iter().map(|series| &series.name).collect::<Vec<_>>(), ["AC N: d4", "AC N: d8"]);
    for (series, sides) in lines.series.iter().zip([4, 8]) {
        let expected = (-1..=9).map(|at: i64| (at, (sides - at).clamp(0, sides) as f64 / sides as f64));
        assert!(series.points.iter().map(|point| (point.at, point.value)).eq(expected));
    }
    assert_eq!(chart("loop N over {1..5} { output d4 + N }").across, "total");
}

#[test]
fn a_point_reads_as_its_cell_does() {
    // Each chance of a d160 is 0.625%, where floating point could round either way.
    let report = report(&["d160", "5d2"], &[]);
    let printed = Printed::all_of(&report, &Layout::new().all(true)).remove(0);
    for series in chart_of(&report, &Layout::new()).series {
        series
            .points
            .iter()
            .for_each(|point| assert_eq!(point.text, printed.cell(&point.at.to_string(), &series.name)));
    }
}
