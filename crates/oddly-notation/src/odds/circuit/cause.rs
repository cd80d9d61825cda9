//! Says what makes a game too large for the memory limit.

use oddly_core::error::{Code, Error};
use oddly_core::outcome::Value;
use oddly_core::setting::Setting;
use rustc_hash::FxHashSet;

use super::Runner;
use super::nodes::Spot;
use crate::odds::Evaluator;
use crate::ops::Slot;

/// So many positions are looked at to say which arguments have the most values.
const POSITIONS_SAMPLED: usize = 100_000;
const NAMES_SHOWN: usize = 2;

/// An argument, and how many values it has been seen to have.
struct Variety {
    name: Slot,
    values: usize,
}

impl Runner<'_, '_> {
    /// Adds to the error for the memory limit where most positions are, and which of their names have the most values.
    pub(super) fn with_cause(&self, error: Error) -> Error {
        let Evaluator { checked, plan, .. } = *self.evaluator;
        let Some((spot, mut varieties)) = self.busiest_site() else { return error };
        oddly_core::paced::sort_short(&mut varieties, |variety| -(variety.values as i64));
        let text = |Variety { name, values }: &Variety| {
            format!("{values} or more values of `{}`", checked.text_of_name(*name))
        };
        let texts: Vec<String> = varieties.iter().take(NAMES_SHOWN).map(text).collect();
        let place = plan[spot.expr].place;
        let definition = checked.tree.definition_around(place).unwrap_or("this game");
        let positions = self.circuit.search.extent.positions;
        let message = format!(
            "{}; most of the {positions} positions so far are in `{definition}`, with {}",
            error.message(),
            texts.join(" and ")
        );
        let hint = format!("pass only what matters, make the game smaller, or raise {}", Setting::MaxMemory);
        plan.located(Error::limit(Code::MemoryLimit, message).with_hint(hint), place)
    }

    fn busiest_site(&self) -> Option<(&Spot, Vec<Variety>)> {
        let circuit = &self.circuit;
        let mut positions = circuit.search.busiest_keys().map(|key| circuit.keys.parts(key)).peekable();
        let spot = &circuit.sites.get(positions.peek()?.0)?.as_ref()?.spot;
        let mut seen = vec![FxHashSet::<Value>::default(); spot.inputs];
        for (_, values) in positions.take(POSITIONS_SAMPLED) {
            seen.iter_mut().zip(values).for_each(|(seen, value)| seen.extend([value]));
        }
        let inputs = spot.names.iter().filter(|(_, term)| term.is_input());
        Some((spot, inputs.map(|&(name, term)| Variety { name, values: seen[term.0 as usize].len() }).collect()))
    }
}
