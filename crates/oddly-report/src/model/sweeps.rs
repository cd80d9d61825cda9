//! The outputs of a report, sorted by roll and by the values of the swept names.
//!
//! `d20 + 5 >= ac` and `d20 >= 11` with `ac=10..20` make twelve outputs. Here they are one axis, `ac`, and two rolls:
//! one with an output for each value, and one with a single output that holds for them all.

use oddly_core::distribution::View;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Layout, Output, SetValue};

/// A name that takes several values. One with a single value is never an axis.
pub(super) struct Axis<'a> {
    pub name: &'a str,
    /// In the order first given; or ascending, if they are numbers that another name's value limits.
    pub values: Vec<&'a SetValue>,
}

/// The outputs of one roll.
pub(super) struct SweptRoll<'a> {
    pub label: &'a str,
    /// The axes that it uses, as ascending indexes into [`Sweeps::axes`].
    pub axes: Vec<usize>,
    pub outputs: Vec<&'a Output>,
}

pub(super) struct Sweeps<'a> {
    pub axes: Vec<Axis<'a>>,
    /// The names that have one value throughout, each as in `bonus=2`.
    pub constants: Vec<String>,
    /// Empty if there is no axis.
    pub rolls: Vec<SweptRoll<'a>>,
}

impl Axis<'_> {
    /// The value that an output was computed with, if its roll uses this name.
    pub fn value_in<'o>(&self, output: &'o Output) -> Option<&'o SetValue> {
        output.set_values().iter().find(|(name, _)| name == self.name).map(|(_, value)| value)
    }

    /// Whether its values have places on a number line.
    pub fn is_numeric(&self) -> bool {
        self.values.iter().all(|value| value.number.is_some())
    }

    fn sort_numbers(&mut self) {
        if self.is_numeric() {
            let mut ascending: Vec<&SetValue> = Vec::new();
            for &value in &self.values {
                ascending.insert(ascending.partition_point(|known| known.number <= value.number), value);
            }
            self.values = ascending;
        }
    }

    /// The index of each of its values.
    pub fn places(&self) -> FxHashMap<&SetValue, usize> {
        self.values.iter().copied().zip(0..).collect()
    }
}

/// Every name that any output was given, with its different values.
fn names_in(outputs: &[Output]) -> Vec<Axis<'_>> {
    let mut names: Vec<Axis> = Vec::new();
    let mut places = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for (name, value) in outputs.iter().flat_map(Output::set_values) {
        let place = *places.entry(name).or_insert_with(|| {
            names.push(Axis { name, values: Vec::new() });
            names.len() - 1
        });
        if seen.insert((place, value)) {
            names[place].values.push(value);
        }
    }
    names
}

fn used_by(output: &Output, axes: &[Axis]) -> Vec<usize> {
    (0..axes.len()).filter(|&axis| axes[axis].value_in(output).is_some()).collect()
}

/// Two rolls may have one label. So the second output with some label and values belongs to a second roll.
fn rolls_in<'a>(outputs: &'a [Output], axes: &[Axis]) -> Vec<SweptRoll<'a>> {
    let mut rolls: Vec<SweptRoll> = Vec::new();
    let mut places = FxHashMap::default();
    let mut times_seen = FxHashMap::default();
    for output in outputs {
        let label = output.roll();
        let used = used_by(output, axes);
        let namesake: &mut usize = times_seen.entry((label, output.set_values())).or_default();
        *namesake += 1;
        let place = *places.entry((label, used.clone(), *namesake)).or_insert_with(|| {
            rolls.push(SweptRoll { label, axes: used, outputs: Vec::new() });
            rolls.len() - 1
        });
        rolls[place].outputs.push(output);
    }
    rolls
}

impl<'a> Sweeps<'a> {
    pub fn of(outputs: &'a [Output]) -> Sweeps<'a> {
        let (mut axes, constants): (Vec<Axis>, Vec<Axis>) =
            names_in(outputs).into_iter().partition(|name| name.values.len() > 1);
        let constants = constants.iter().map(|constant| format!("{}={}", constant.name, constant.values[0])).collect();
        let rolls = if axes.is_empty() { Vec::new() } else { rolls_in(outputs, &axes) };
        // In `set b = 5 - a..6`, the lower values of `b` are given last.
        for roll in &rolls {
            let cells: f64 = roll.axes.iter().map(|&axis| axes[axis].values.len() as f64).product();
            for &axis in roll.axes.iter().filter(|_| (roll.outputs.len() as f64) < cells) {
                axes[axis].sort_numbers();
            }
        }
        Sweeps { axes, constants, rolls }
    }

    /// Whether the output is one of several that its roll has.
    pub fn is_swept(&self, output: &Output) -> bool {
        self.axes.iter().any(|axis| axis.value_in(output).is_some())
    }

    /// The [axes](SweptRoll::axes) of an output's roll.
    pub fn axes_of(&self, output: &Output) -> Vec<usize> {
        used_by(output, &self.axes)
    }

    /// The axis with the most values, or the last of those. One of numbers goes before any of names.
    pub fn longest_axis(&self) -> Option<usize> {
        (0..self.axes.len()).max_by_key(|&axis| (self.axes[axis].is_numeric(), self.axes[axis].values.len()))
    }

    /// The values that an output has on these axes, each as in `ac=15`.
    pub fn settings(&self, axes: &[usize], output: &Output) -> Vec<String> {
        let setting = |axis: &Axis| Some(format!("{}={}", axis.name, axis.value_in(output)?));
        axes.iter().filter_map(|&axis| setting(&self.axes[axis])).collect()
    }

    /// Whether each output is shown as a figure in a grid, not by its totals.
    ///
    /// That is for several rolls over a sweep, or several swept names, unless the layout asks about totals.
    pub fn suit_grids(&self, layout: &Layout) -> bool {
        let has_two_directions = self.rolls.len() > 1 || self.axes.len() > 1;
        let mut outputs = self.rolls.iter().flat_map(|roll| &roll.outputs);
        let has_totals = outputs.any(|output| output.has_totals() && output.answers.is_empty());
        let asks_about_totals = !layout.summary && (layout.transpose || layout.view != View::Normal);
        has_two_directions && !layout.all && layout.percentiles.is_empty() && !(has_totals && asks_about_totals)
    }
}
