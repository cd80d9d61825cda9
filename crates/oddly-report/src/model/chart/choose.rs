//! Chooses the picture that suits a report, and the words above it.
//!
//! It follows the choice of table: `3d6` is drawn by its totals, and two rolls over a sweep by their means.

use oddly_core::distribution::View;
use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::Chance;

use super::by_output::{self, Readout};
use super::{Chart, by_total, heat, loops, studies};
use crate::model::fields::{FieldsApart, fields_under_title};
use crate::model::figure::{Moment, are_percents, caption};
use crate::model::labels::{condition, for_whom, shared_roll, status};
use crate::model::rows::{Length, Rows};
use crate::model::sweeps::Sweeps;
use crate::model::tables::Cells;
use crate::unbounded::{NOT_FINITE, bound_in_words};
use crate::{Layout, Output, Report};

/// The decimals of the chances among a chart's remarks.
const DECIMALS: usize = 2;

fn percent(chance: &Chance) -> String {
    match chance.interval() {
        Some(interval) => interval.text(chance.to_f64(), true, None),
        None => bound_in_words(chance, chance.percent(DECIMALS)),
    }
}

/// The chart with no remarks but those on what it leaves out, for a page that says the rest elsewhere.
pub fn bare_chart(report: &Report, layout: &Layout, meter: &Meter) -> Result<Chart> {
    if report.outputs().iter().any(|output| output.study.is_some()) {
        return studies::chart(report.outputs(), layout, meter);
    }
    let looped = loops::as_sweep(report.outputs());
    picture(looped.as_deref().unwrap_or(report.outputs()), layout, meter)
}

pub fn chart(report: &Report, layout: &Layout, meter: &Meter) -> Result<Chart> {
    let outputs = report.outputs();
    let mut chart = bare_chart(report, layout, meter)?;
    let mut remarks_first = Vec::new();
    if let Some(title) = report.title() {
        let subject = std::mem::replace(&mut chart.title, printable(title));
        remarks_first.extend((!subject.is_empty()).then_some(subject));
    } else if chart.title.is_empty() {
        chart.title = plain_title(&chart);
    }
    remarks_first.extend(conditions(outputs));
    remarks_first.extend(studies::in_words(outputs, meter)?);
    if let [only @ Output { study: None, .. }] = outputs {
        remarks_first.extend(statistics(only, meter)?);
    }
    remarks_first.extend(status(outputs));
    chart.remarks.splice(..0, remarks_first);
    Ok(chart)
}

/// The chart, with its roll as the title if it is of one roll, and with remarks on what it leaves out.
pub(super) fn picture(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let (mapped, others) = heat::mapped_and_others(outputs, layout);
    let Some(mut maps) = heat::of_mapped(&mapped, layout, meter)? else { return without_maps(outputs, layout, meter) };
    if !others.is_empty() {
        let mut below = without_maps(&others, layout, meter)?;
        below.remarks.extend(below.below.take().map(|_| "2 of 3 charts drawn".into()));
        if below.caption.is_empty() {
            below.caption = std::mem::take(&mut below.title);
        }
        maps.caption = std::mem::take(&mut maps.title);
        maps.below = Some(Box::new(below));
    }
    Ok(maps)
}

fn without_maps(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let apart = fields_under_title(outputs, meter)?;
    Ok(Chart { title: title_of(&apart), ..comparison(&apart.outputs, layout, meter)? })
}

pub(super) fn title_of(apart: &FieldsApart) -> String {
    apart.title.iter().cloned().chain(lone_roll(&apart.outputs)).collect::<Vec<_>>().join(": ")
}

/// The label of the roll that these outputs come from, if there is just one.
pub(super) fn lone_roll(outputs: &[Output]) -> Option<String> {
    match outputs {
        [only] => Some(printable(only.label())),
        several => shared_roll(several).map(printable),
    }
}

/// The chart of outputs that are not records.
fn comparison(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let sweeps = Sweeps::of(outputs);
    let is_grid = sweeps.suit_grids(layout);
    let has_totals = outputs.iter().any(Output::has_totals);
    let is_swept = !sweeps.axes.is_empty();
    if layout.summary || is_grid || outputs.iter().all(Output::is_yes_or_no) || (is_swept && !has_totals) {
        return totals_above_others(outputs, |outputs| of_figures(outputs, meter));
    }

    // As in the table, a yes-or-no question among other rolls is no roll of 0 and 1.
    let (questions, rolls): (Vec<Output>, Vec<Output>) = outputs.iter().cloned().partition(Output::is_yes_or_no);
    let mut chart = totals_above_others(&rolls, |rolls| of_outcomes(rolls, layout, meter))?;
    for question in &questions {
        let answer = |yes: Chance| format!("{}: {}", printable(&question.label), percent(&question.as_seen(yes)));
        chart.remarks.extend(question.yes(meter)?.map(answer));
    }
    Ok(chart)
}

/// One chart, or two if only some outputs have totals. A chance would lie flat on an axis of mean damage, and a name has
/// no place on a number line.
fn totals_above_others(outputs: &[Output], draw: impl Fn(&[Output]) -> Result<Chart>) -> Result<Chart> {
    let (totals, others): (Vec<Output>, Vec<Output>) = outputs.iter().cloned().partition(Output::has_totals);
    if totals.is_empty() || others.is_empty() {
        return draw(outputs);
    }
    let captioned =
        |outputs: &[Output]| Ok(Chart { caption: lone_roll(outputs).unwrap_or_default(), ..draw(outputs)? });
    let below = captioned(&others).map(Box::new)?;
    captioned(&totals).map(|above| Chart { below: Some(below), ..above })
}

/// The mean of each output, or the chance of yes, or of each name.
pub(super) fn of_figures(outputs: &[Output], meter: &Meter) -> Result<Chart> {
    let mut chart = by_output::chart(outputs, &Sweeps::of(outputs), Readout::Figures, meter)?;
    chart.remarks.extend(missing_means(outputs));
    Ok(Chart { measure: caption(outputs.iter()).into(), percent: are_percents(outputs.iter()), ..chart })
}

/// Says why a chart of means has nothing for some outputs, if it has not.
pub(super) fn missing_means(outputs: &[Output]) -> Option<String> {
    let lacks_mean = |output: &Output| output.statistics.is_some() && output.mean().is_none();
    outputs.iter().any(lacks_mean).then(|| format!("{}{}", NOT_FINITE[0], for_whom(outputs, &lacks_mean)))
}

/// The chance of each total or name.
fn of_outcomes(rolls: &[Output], layout: &Layout, meter: &Meter) -> Result<Chart> {
    let chart = if layout.transpose && rolls.len() > 1 {
        let rows = Rows::folded(rolls, Length::TABLE, meter)?;
        by_output::chart(rolls, &Sweeps::of(rolls), Readout::Rows(&rows, layout.view), meter)?
    } else {
        by_total::chart(rolls, layout.view, meter)?
    };
    let has_totals = rolls.iter().any(Output::has_totals);
    let measure = match layout.view {
        View::AtLeast if has_totals => "chance of at least this",
        View::AtMost if has_totals => "chance of at most this",
        _ => "chance",
    };
    Ok(Chart { measure: measure.into(), percent: true, ..chart })
}

/// A title for a chart of several rolls, such as `Mean by ac`.
fn plain_title(chart: &Chart) -> String {
    if chart.is_blank() {
        return "Results".into();
    } else if chart.below.is_some() {
        return "Odds".into();
    }
    let (initial, rest) = chart.measure.split_at(1);
    let across = match (chart.across.as_str(), chart.series.len()) {
        ("total", rolls @ 2..) => return format!("{rolls} rolls compared"),
        ("", _) if chart.measure == "value" => return "Figures".into(),
        ("", _) => "roll",
        (name, _) => name,
    };
    format!("{}{rest} by {across}", initial.to_uppercase())
}

/// The mean and deviation of a lone output, or the mean of each of its fields.
fn statistics(output: &Output, meter: &Meter) -> Result<Vec<String>> {
    let cells = Cells { layout: &Layout::new(), meter };
    if let Some(moments) = cells.moments(output).filter(|_| output.has_totals()) {
        return Ok(vec![moments]);
    }
    let mean = |field: &Output| {
        let [mean, _] = field.mean_and_deviation()?;
        Some(match mean.value {
            Ok(_) if field.is_yes_or_no() => {
                format!("{} {}", field.roll(), cells.moment(Moment { is_percent: true, ..mean }))
            }
            Ok(_) => format!("mean {} {}", field.roll(), cells.moment(mean)),
            Err(missing) => format!("{missing} for {}", field.roll()),
        })
    };
    Ok(output.each_field(printable, meter)?.iter().filter_map(mean).collect())
}

/// Says that the odds are those within a condition, if any are.
fn conditions(outputs: &[Output]) -> Option<String> {
    if let [only] = outputs {
        return only.given().map(|given| condition(&percent(given)));
    }
    match outputs.iter().filter(|output| output.given.is_some()).count() {
        0 => None,
        all if all == outputs.len() => Some("each given its condition".into()),
        some => Some(format!("{some} of {} given a condition", outputs.len())),
    }
}
