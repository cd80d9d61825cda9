//! Each output in a few figures, for a headline or a legend: `2d6` is "mean 7.00" and "deviation 2.42".

use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::Need;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fields::{fields_under_title, has_fields};
use super::figure::{Figure, Measure, Moment};
use super::labels::ShortLabels;
use super::sections::{Section, sections};
use super::tables::Cells;
use crate::answer::Answer;
use crate::{ChanceQuestion, Layout, Output, Report};

/// More outputs than this, or more named results of one, are not brief.
const MOST_OUTPUTS: usize = 60;
const MOST_NAMES: usize = 4;

#[derive(Serialize)]
pub struct Briefs {
    briefs: Vec<Brief>,
    /// Whether every output has one.
    is_whole: bool,
    /// Whether a question would have an answer.
    has_totals: bool,
}

#[derive(Serialize)]
struct Brief {
    label: String,
    /// What a chart calls it, which in a sweep of one roll is just `n=3`.
    short_label: String,
    kind: Kind,
    figures: Vec<NamedFigure>,
    /// The figure to show where there is room for only one: the likeliest name, or else the first.
    chief: usize,
    /// The line of the sheet in which its roll ends, counted from 1.
    line: Option<usize>,
}

/// What the briefs are made from, besides the outputs.
#[derive(Clone, Copy)]
pub struct Briefing<'a> {
    pub sheet: &'a str,
    /// It is asked of each roll that has totals, and its answer goes first.
    pub question: Option<&'a ChanceQuestion>,
}

impl Briefing<'_> {
    fn line_of(self, output: &Output) -> Option<usize> {
        Some(self.sheet.get(..output.span?.end)?.split('\n').count())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Roll,
    Figure,
    /// A `find` or a `check`.
    Statement,
}

#[derive(Serialize)]
struct NamedFigure {
    /// Empty for the chance of yes, for an output that rolls no dice, and where the text says it all: `no finite mean`.
    name: String,
    text: String,
    /// Its value if it is the chance of a name or of yes, and else 0.
    #[serde(skip)]
    chance: f64,
}

/// Each field of a record counts as an output. In a sweep the rolls take turns, so that each is among the first.
pub fn briefs(report: &Report, briefing: Briefing, layout: &Layout, meter: &Meter) -> Result<Briefs> {
    let cells = Cells { layout, meter };
    let mut briefs = Vec::new();
    let mut count = 0;
    let mut statements = 0;
    for section in sections(report.outputs()) {
        let (rows, text) = match section {
            Section::Find(rows) => (rows, cells.best_found(rows)),
            Section::Check(rows) => (rows, cells.verdict(rows)),
            Section::Rolls(rolls) => {
                count += add_briefs(&rolls, briefing, &mut briefs, cells)?;
                continue;
            }
            Section::Figures(figures) => {
                count += add_briefs(&figures, briefing, &mut briefs, cells)?;
                continue;
            }
        };
        let label = printable(rows[0].roll());
        let figures = vec![NamedFigure { name: String::new(), text, chance: 0.0 }];
        // A statement's result goes first, since the outputs of a sweep would crowd it out.
        let line = briefing.line_of(&rows[0]);
        let brief = Brief { short_label: label.clone(), label, kind: Kind::Statement, figures, chief: 0, line };
        briefs.insert(statements, brief);
        statements += 1;
    }
    briefs.truncate(MOST_OUTPUTS);
    let is_of_numbers = |output: &Output| output.study.is_none() && (output.has_totals() || has_fields(output));
    let has_totals = report.outputs().iter().any(is_of_numbers);
    Ok(Briefs { briefs, is_whole: count + statements <= MOST_OUTPUTS, has_totals })
}

/// Adds the briefs of the first of some outputs, and says how many outputs there are.
fn add_briefs(outputs: &[Output], briefing: Briefing, briefs: &mut Vec<Brief>, cells: Cells) -> Result<usize> {
    let outputs = fields_under_title(outputs, cells.meter)?.outputs;
    let short_labels = ShortLabels::of(&outputs).labels;
    for index in in_turns(&outputs).into_iter().take(MOST_OUTPUTS) {
        let output = &outputs[index];
        let short_label = short_labels[index].clone();
        let mut figures = figures(output, cells)?;
        let chief = likeliest(&figures);
        if let Some(question) = briefing.question.filter(|_| output.has_totals() && output.study.is_none()) {
            figures.insert(0, answer(question, output, cells)?);
        }
        let line = briefing.line_of(output);
        let kind = if output.study.is_some() { Kind::Figure } else { Kind::Roll };
        briefs.push(Brief { label: printable(output.label()), short_label, kind, figures, chief, line });
    }
    Ok(outputs.len())
}

fn answer(question: &ChanceQuestion, output: &Output, cells: Cells) -> Result<NamedFigure> {
    let chance = question.answer(&output.table, output.scale(), cells.meter)?;
    let name = Answer::Chance(question.clone(), chance.clone()).heading();
    Ok(NamedFigure { name, text: cells.seen_in(output, Some(chance))?.text, chance: 0.0 })
}

/// The index of the figure with the highest chance. Of equals, the first.
fn likeliest(figures: &[NamedFigure]) -> usize {
    let highest = figures.iter().map(|figure| figure.chance).fold(0.0, f64::max);
    figures.iter().position(|figure| figure.chance == highest).unwrap_or(0)
}

/// The indexes of the first output of each roll, then of the second of each, and so on.
fn in_turns(outputs: &[Output]) -> Vec<usize> {
    let mut turns = FxHashMap::<&str, usize>::default();
    let mut rounds: Vec<Vec<usize>> = Vec::new();
    for (index, output) in outputs.iter().enumerate() {
        let turn = *turns.entry(output.roll()).and_modify(|turn| *turn += 1).or_default();
        rounds.resize(rounds.len().max(turn + 1), Vec::new());
        rounds[turn].push(index);
    }
    rounds.concat()
}

fn figures(output: &Output, cells: Cells) -> Result<Vec<NamedFigure>> {
    let named = |name: &str, figure: Option<Figure>| {
        let chance = figure.as_ref().map_or(Ok(None), |figure| figure.value(Need::Rough, cells.meter))?.unwrap_or(0.0);
        Ok(NamedFigure { name: printable(name), text: cells.figure(figure)?.text, chance })
    };
    if output.study.is_some() {
        return Ok(vec![NamedFigure { name: String::new(), text: cells.amount(output), chance: 0.0 }]);
    }
    if let Some(names) = output.names() {
        let chance = |name: &String| named(name, Measure::Name(name).of(output, cells.need(), cells.meter)?);
        return if names.len() <= MOST_NAMES { names.iter().map(chance).collect() } else { Ok(Vec::new()) };
    }
    if let Some(yes) = output.yes(cells.meter)? {
        return Ok(vec![named("", Some(Figure::Chance(output.as_seen(yes))))?]);
    }
    let Some([mean, deviation]) = output.mean_and_deviation() else { return Ok(Vec::new()) };
    let figure = |name: &str, moment: Moment| {
        let name = if moment.value.is_ok() { name } else { "" };
        NamedFigure { name: name.into(), text: cells.moment(moment), chance: 0.0 }
    };
    Ok(vec![figure("mean", mean), figure("deviation", deviation)])
}
