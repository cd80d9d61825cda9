//! The words around a table or a chart: titles, labels, and how exact it is.

use crate::error::printable;
use crate::report::Output;

fn precision(outputs: &[Output]) -> String {
    let floating = outputs.iter().filter(|output| !output.exact);
    let floating: Vec<String> = floating.map(|output| printable(&output.label)).collect();
    match floating.len() {
        0 => "exact".into(),
        all if all == outputs.len() => "floating point".into(),
        1..=3 => format!("exact, but floating point for {}", floating.join(", ")),
        some => format!("exact, but floating point for {some} outputs"),
    }
}

/// What the outputs say of themselves: how exact they are, and how far their dice exploded.
pub(crate) fn remarks(outputs: &[Output]) -> String {
    let explosions = outputs.iter().filter_map(|output| output.explosion.as_ref());
    match explosions.max_by(|a, b| a.cut_short.total_cmp(&b.cut_short)) {
        Some(most) => {
            let at_most = if most.is_bound { "at most " } else { "" };
            format!(
                "{} · explode depth {} (cut short: {at_most}{:.1e})",
                precision(outputs),
                most.depth,
                most.cut_short
            )
        }
        None => precision(outputs),
    }
}

/// A label for each output. A sweep of one roll has the roll as its title, and just the swept values as labels.
pub(super) struct ShortLabels {
    pub title: Option<String>,
    pub labels: Vec<String>,
}

impl ShortLabels {
    pub fn of(outputs: &[Output]) -> ShortLabels {
        let roll = outputs.first().and_then(|first| first.sweep.as_ref()).map(|sweep| &sweep.roll);
        let title =
            roll.filter(|_| outputs.iter().all(|output| output.sweep.as_ref().map(|sweep| &sweep.roll) == roll));
        let label = |output: &Output| match output.sweep.as_ref().filter(|_| title.is_some()) {
            Some(sweep) => sweep.values_text(),
            None => printable(&output.label),
        };
        ShortLabels { title: title.map(|title| printable(title)), labels: outputs.iter().map(label).collect() }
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
        if let (Some(_), [(name, _)]) = (&title, outputs[0].set_values()) {
            let value = |output: &Output| match output.set_values() {
                [(own, value)] if own == name => Some(value.to_string()),
                _ => None,
            };
            if let Some(labels) = outputs.iter().map(value).collect() {
                return RowLabels { title, heading: name.clone(), labels };
            }
        }
        RowLabels { title, heading: "output".into(), labels }
    }
}
