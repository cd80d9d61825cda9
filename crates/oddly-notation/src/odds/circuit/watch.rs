//! Watches for the choices that fit a position which a user asks about, such as `hand = [10, 6]`.
//!
//! A circuit keeps no strategy. So it only notes where such a choice comes up, and its options are weighed afterwards.

use oddly_chain::recurrence::{Going, Operand, Stop};
use oddly_core::error::{Code, Error};

use super::Runner;
use super::nodes::Spot;
use super::run::{Kind, NodeId};
use super::terms::{term_named, word_of};

const MOST_WATCHED: usize = 2000;

impl Runner<'_, '_> {
    /// What the node of a choice does, given what it does if nothing is watched for.
    pub(super) fn watched(&mut self, spot: &Spot, kind: Kind) -> Going<Kind> {
        let Some(position) = self.evaluator.memory.position.clone().filter(|_| self.evaluator.is_watching()) else {
            return Ok(kind);
        };
        let checked = self.evaluator.checked;
        let mut asked = 0;
        for (name, term) in &spot.names {
            asked += usize::from(position.place_of(*name, checked).is_some());
            if let Some(value) = self.circuit.terms.known(*term)
                && position.rules_out(*name, value, checked).map_err(Stop::Limit)?
            {
                return Ok(kind);
            }
        }
        if asked < position.len() { Ok(kind) } else { self.add_node(kind).map(Kind::Watched) }
    }

    /// Notes the `choice` of a watched node if it fits in this run, and gives its mean.
    pub(super) fn watch(&mut self, node: NodeId, choice: NodeId) -> Going<Operand> {
        let spot = self.circuit.nodes.spots[&node].clone();
        self.circuit.nodes.spots.entry(choice).or_insert_with(|| spot.clone());
        let names = &self.evaluator.plan[spot.expr].facts.free;
        let mut key = vec![word_of(spot.expr)];
        for name in names {
            key.push(self.value(term_named(&spot.names, *name))?);
        }
        let Some(position) = &self.evaluator.memory.position else { return self.mean(choice) };
        if position.fits(names, &key[1..], self.evaluator.checked).map_err(Stop::Limit)? {
            self.circuit.watched.number(&key, self.evaluator.meter)?;
        }
        if self.circuit.watched.len() > MOST_WATCHED {
            let error = Error::limit(
                Code::StateLimit,
                format!("this position stands for more than {MOST_WATCHED} of a large game"),
            );
            let names: Vec<String> = names.iter().map(|name| self.evaluator.checked.text_of_name(*name)).collect();
            return Err(Stop::Limit(error.with_hint(format!("give more of its names: {}", names.join(", ")))));
        }
        self.mean(choice)
    }
}
