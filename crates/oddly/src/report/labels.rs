//! The words around a table or a chart: titles, labels, and how exact it is.

use super::Output;
use crate::error::printable;

fn precision(outputs: &[Output]) -> String {
    let floating: Vec<_> =
        outputs.iter().filter(|output| !output.exact).map(|output| printable(&output.label)).collect();
    match floating.len() {
        0 => "exact".into(),
        all if all == outputs.len() => "floating point".into(),
        1..=3 => format!("exact, but floating point for {}", floating.join(", ")),
        some => format!("exact, but floating point for {some} outputs"),
    }
}

/// The last line of a table with several outputs.
pub(super) fn remarks(outputs: &[Output]) -> String {
    let deepest = outputs.iter().filter_map(|output| output.explosion.as_ref());
    match deepest.max_by(|a, b| a.cut_short.total_cmp(&b.cut_short)) {
        Some(most) => {
            format!("{} · explode depth {} (cut short: {:.1e})", precision(outputs), most.depth, most.cut_short)
        }
        None => precision(outputs),
    }
}

/// For a sweep of one roll: the roll as a title, and just the swept values as labels.
pub(super) fn short_labels(outputs: &[Output]) -> (Option<String>, Vec<String>) {
    let roll = |output: &Output| output.sweep.as_ref().map(|sweep| sweep.0.clone());
    let shared = outputs
        .first()
        .and_then(roll)
        .filter(|first| outputs.iter().all(|output| roll(output).as_ref() == Some(first)));
    let label = |output: &Output| match output.sweep.as_ref().filter(|_| shared.is_some()) {
        Some((_, values)) => {
            values.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
        }
        None => printable(&output.label),
    };
    (shared.as_deref().map(printable), outputs.iter().map(label).collect())
}

/// A title, and a heading and labels for a row an output. A sweep of one name has that name over its values.
pub(super) fn row_labels(outputs: &[Output]) -> (Option<String>, String, Vec<String>) {
    let (title, labels) = short_labels(outputs);
    let sets = || outputs.iter().filter_map(|output| output.sweep.as_ref()).map(|sweep| &sweep.1[..]);
    match sets().next() {
        Some([(name, _)]) if title.is_some() && sets().all(|set| matches!(set, [one] if one.0 == *name)) => {
            (title, name.clone(), sets().map(|set| set[0].1.to_string()).collect())
        }
        _ => (title, "output".into(), labels),
    }
}
