//! The words around a table or a chart: titles, labels, and how exact it is.
//!
//! Under `(n)d6` over a sweep, the columns are headed `n=1` and `n=2`, and the remarks read `exact`.

use oddly_core::error::printable;

use super::sweeps::Sweeps;
use crate::simulation::in_thousands;
use crate::{Caveat, Output, Report, Simulation};

/// More outputs than this are counted, not named.
const MOST_NAMED: usize = 3;

/// The outputs that something holds for, as in ` for Axe, Bow`. It is empty if that is all of them.
pub(super) fn for_whom(outputs: &[Output], holds: &dyn Fn(&Output) -> bool) -> String {
    let touched: Vec<&Output> = outputs.iter().filter(|output| holds(output)).collect();
    // A roll's label stands for its whole sweep.
    let mut rolls: Vec<&str> = touched.iter().map(|output| output.roll()).collect();
    rolls.dedup();
    let is_of_touched_roll = |output: &&Output| rolls.contains(&output.roll());
    let labels = if touched.len() == outputs.len() {
        return String::new();
    } else if rolls.len() <= MOST_NAMED && outputs.iter().filter(is_of_touched_roll).count() == touched.len() {
        rolls
    } else if touched.len() <= MOST_NAMED {
        touched.iter().map(|output| output.label()).collect()
    } else {
        return format!(" for {} outputs", touched.len());
    };
    format!(" for {}", printable(&labels.join(", ")))
}

/// `exact` is the word for those that are.
fn precision(outputs: &[Output], exact: &str) -> String {
    if are_exact(outputs) {
        return exact.into();
    } else if let Some(simulation) =
        outputs.iter().filter_map(Output::simulation).min_by_key(|simulation| simulation.plays)
    {
        let Simulation { plays, kept, seed, is_stopped, .. } = *simulation;
        let some = for_whom(outputs, &|output| output.simulation.is_some());
        let stopped = if is_stopped { "stopped after " } else { "" };
        let kept =
            if outputs.len() == 1 && kept < plays { format!(", {} kept", in_thousands(kept)) } else { String::new() };
        return format!("simulated{some}: {stopped}{} plays{kept}, seed {seed} · 95% intervals", in_thousands(plays));
    }
    match for_whom(outputs, &|output| !output.exact) {
        all if all.is_empty() => "floating point".into(),
        some => format!("{exact}, but floating point{some}"),
    }
}

pub(crate) fn is_any_simulated(outputs: &[Output]) -> bool {
    outputs.iter().any(|output| output.simulation.is_some())
}

pub fn are_exact(outputs: &[Output]) -> bool {
    outputs.iter().all(|output| output.exact)
}

/// What the outputs say of themselves: how exact they are, and then the worst caveat of each kind.
///
/// Dice that explode are exact only to a depth that was chosen. That depth then comes first.
pub(super) fn status(outputs: &[Output]) -> Vec<String> {
    let mut caveats = Vec::new();
    outputs.iter().flat_map(|output| &output.caveats).for_each(|caveat| caveat.add_to(&mut caveats));
    let text = |caveat: Caveat| {
        let has_its_kind = |output: &Output| output.caveats.iter().any(|own| own.code() == caveat.code());
        format!("{caveat}{}", for_whom(outputs, &has_its_kind))
    };
    let is_depth = |caveat: &Caveat| matches!(caveat, Caveat::ExplosionsCut { .. });
    let has_chosen_depth = outputs.iter().any(|output| output.exact && output.caveats.iter().any(is_depth));
    let depth = caveats.iter().position(is_depth).filter(|_| has_chosen_depth).map(|place| caveats.remove(place));
    let precision = precision(outputs, if has_chosen_depth { "exact for that depth" } else { "exact" });
    depth.map(text).into_iter().chain([precision]).chain(caveats.into_iter().map(text)).collect()
}

/// The same on one line.
pub fn remarks(outputs: &[Output]) -> String {
    status(outputs).join(" · ")
}

/// The same for figures, which say nothing if they are plainly exact.
pub(super) fn remarks_on_figures(outputs: &[Output]) -> Option<String> {
    outputs.iter().any(|output| !output.exact || !output.caveats.is_empty()).then(|| remarks(outputs))
}

/// What is said of an output that ends in `given`, with the chance of its condition.
pub(super) fn condition(chance: &str) -> String {
    format!("given a condition that holds in {chance} of rolls")
}

/// The roll that all of several outputs come from, if they are a sweep of one.
pub(super) fn shared_roll(outputs: &[Output]) -> Option<&str> {
    let [first, _, ..] = outputs else { return None };
    let is_of_first = |output: &Output| output.sweep.is_some() && output.roll() == first.roll();
    outputs.iter().all(is_of_first).then(|| first.roll())
}

/// A label for each output. A sweep of one roll has the roll as its title, and just the swept values as labels.
pub(super) struct ShortLabels {
    pub title: Option<String>,
    pub labels: Vec<String>,
}

impl ShortLabels {
    pub fn of(outputs: &[Output]) -> ShortLabels {
        let title = shared_roll(outputs).map(printable);
        let label = |output: &Output| match &output.sweep {
            Some(sweep) if title.is_some() => printable(&sweep.values_text()),
            _ => printable(&output.label),
        };
        let labels = outputs.iter().map(label).collect();
        ShortLabels { title, labels }
    }
}

/// The same for a line for each output. A sweep of one name has that name as the heading over its values.
pub(super) struct RowLabels {
    pub title: Option<String>,
    pub heading: String,
    pub labels: Vec<String>,
}

impl RowLabels {
    pub fn of(outputs: &[Output]) -> RowLabels {
        let ShortLabels { title, labels } = ShortLabels::of(outputs);
        if title.is_some()
            && let [(name, _)] = outputs[0].set_values()
            && let Some(labels) = outputs.iter().map(|output| only_value(output, name)).collect()
        {
            return RowLabels { title, heading: printable(name), labels };
        }
        RowLabels { title, heading: "output".into(), labels }
    }
}

/// The value of this name, if the output uses no other.
fn only_value(output: &Output, name: &str) -> Option<String> {
    match output.set_values() {
        [(own, value)] if own == name => Some(printable(&value.label)),
        _ => None,
    }
}

/// A report with `Hit` for `Hit (ac=15)`, if `ac` has that value throughout.
pub fn without_constants(whole: &Report) -> Report {
    let swept: Vec<&str> = Sweeps::of(&whole.outputs).axes.iter().map(|axis| axis.name).collect();
    let mut report = whole.clone();
    // The row of a `find` is known by its values, even if it is the only one.
    for output in report.outputs.iter_mut().filter(|output| !output.is_of_statement()) {
        let Some(mut sweep) = output.sweep.take() else { continue };
        let own_label = output.label.strip_suffix(&format!(" ({})", sweep.values_text())).unwrap_or(&output.label);
        sweep.values.retain(|(name, _)| swept.contains(&name.as_str()));
        output.label = match sweep.values.is_empty() {
            true => own_label.into(),
            false => format!("{own_label} ({})", sweep.values_text()),
        };
        output.sweep = Some(sweep).filter(|sweep| !sweep.values.is_empty());
    }
    report
}
