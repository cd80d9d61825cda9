//! Compiles the plan into the nodes of a circuit. A node is a part of the plan, with a term for each name that it reads.
//!
//! A node is made when something leads to it, and *expanded* when a run first comes to it, so only what play reaches is
//! compiled. Tests that are known and calls need no node: the compiler skips ahead through them.

use oddly_chain::recurrence::{Going, MOST_VALUES, Stop};
use oddly_core::outcome::Value;
use smallvec::SmallVec;

use super::run::{Kind, NodeId};
use super::terms::{Names, TermId, term_named, word_of};
use super::{Circuit, Runner, Site};
use crate::arithmetic::Operator;
use crate::odds::play::{Onward, live_names};
use crate::ops::{Call, Slot};
use crate::plan::{Binding, Expr, Op, StepRoll};

/// After this many calls within one circuit, play goes on in another. That ends a recursion on known values.
const MOST_CALLS: u32 = 12;
const NODE_WORK: usize = 300;

/// A place in the rules, as a circuit sees it.
#[derive(Clone)]
pub(super) struct Spot {
    pub expr: Expr,
    /// How many steps of a block, or conditions of an `if`, have been done.
    pub stage: usize,
    pub names: Names,
    /// How many inputs the circuit has.
    pub inputs: usize,
    pub calls: u32,
    /// A call has passed on something that was worked out from an input. The next roll or choice is then a position.
    pub has_moved: bool,
}

impl Spot {
    /// The start of a part of this spot's node.
    pub fn at(&self, expr: Expr) -> Spot {
        Spot { expr, stage: 0, ..self.clone() }
    }

    pub fn next_stage(&self) -> Spot {
        Spot { stage: self.stage + 1, ..self.clone() }
    }

    /// Whether only one position can come here. If so, its mean need not be kept.
    fn is_within_turn(&self) -> bool {
        !self.has_moved
            && (0..self.inputs as u32).all(|input| self.names.iter().any(|(_, term)| *term == TermId(input)))
    }
}

/// Where skipping ahead has got to.
enum Reached {
    Spot(Spot),
    Node(NodeId),
}

/// What tells the kinds of node apart in their keys.
enum Tag {
    Spot,
    Position,
    Number,
    Mean,
    Unsuited,
}

impl Runner<'_, '_> {
    /// The node for a spot.
    pub(super) fn node_for(&mut self, mut spot: Spot) -> Going<NodeId> {
        loop {
            self.evaluator.meter.charge(NODE_WORK)?;
            self.circuit.effort += NODE_WORK as u64;
            match self.skip_ahead(spot)? {
                Reached::Spot(next) => spot = next,
                Reached::Node(node) => return Ok(node),
            }
        }
    }

    fn skip_ahead(&mut self, mut spot: Spot) -> Going<Reached> {
        let plan = self.evaluator.plan;
        let facts = &plan[spot.expr].facts;
        let node = match &plan[spot.expr].op {
            _ if !facts.ends_in_play && !facts.is_recursive => self.ending(&spot)?,
            Op::Call(call) => return self.call(call, &spot),
            Op::If(..) | Op::All(_) | Op::Any(_) => match self.evaluator.test(spot.expr, spot.stage) {
                Err(onward) => return self.onward(onward, &spot),
                Ok(test) if plan[test.condition].facts.is_recursive => self.unsuited()?,
                Ok(test) if plan[test.condition].facts.rolls => self.roll_or_choice(spot)?,
                Ok(test) => match self.term_of(test.condition, &spot.names).map(|term| self.known_truth(term))? {
                    Some(truth) if truth == test.taken => return self.onward(test.result, &spot),
                    Some(_) => return Ok(Reached::Spot(spot.next_stage())),
                    None => self.unexpanded(spot)?,
                },
            },
            Op::Bind(block) => match block.steps.get(spot.stage) {
                None => return Ok(Reached::Spot(spot.at(block.result))),
                Some(step) if step.bound().any(|binding| plan[binding.value].facts.is_recursive) => self.unsuited()?,
                Some(step) if matches!(step.roll, StepRoll::Nothing) => {
                    self.derive(&step.derived, &mut spot.names)?;
                    return Ok(Reached::Spot(spot.next_stage()));
                }
                Some(_) => self.roll_or_choice(spot)?,
            },
            Op::Best(_) => self.roll_or_choice(spot)?,
            Op::Not(part) if !self.evaluator.is_zero_or_one(*part) => self.unsuited()?,
            Op::Chain(..) | Op::Negate(_) | Op::Not(_) => self.unexpanded(spot)?,
            _ => self.unsuited()?,
        };
        Ok(Reached::Node(node))
    }

    fn onward(&mut self, onward: Onward, spot: &Spot) -> Going<Reached> {
        match onward {
            Onward::Part(part) => Ok(Reached::Spot(spot.at(part))),
            Onward::Truth(truth) => {
                self.constant(Value::truth(truth)).and_then(|term| self.result(term)).map(Reached::Node)
            }
        }
    }

    /// The node that an `if`, an `and` or an `or` goes on to, when the test at its stage has this truth.
    pub(super) fn after_test(&mut self, spot: &Spot, truth: bool) -> Going<NodeId> {
        let test = self.evaluator.test(spot.expr, spot.stage).ok().expect("a test is made here");
        match if truth == test.taken { self.onward(test.result, spot)? } else { Reached::Spot(spot.next_stage()) } {
            Reached::Spot(next) => self.node_for(next),
            Reached::Node(node) => Ok(node),
        }
    }

    pub(super) fn derive(&mut self, derived: &[Binding], names: &mut Names) -> Going<()> {
        for binding in derived {
            let term = self.term_of(binding.value, names)?;
            names.push((binding.name, term));
        }
        Ok(())
    }

    /// Goes into the body of a function. An accumulator is added to the result, and 0 is passed in its place.
    fn call(&mut self, call: &Call<Expr>, spot: &Spot) -> Going<Reached> {
        let tree = &self.evaluator.checked.tree;
        let function = &self.evaluator.plan.functions[call.function];
        let mut inside =
            Spot { calls: spot.calls + 1, has_moved: spot.has_moved || spot.inputs == 0, ..spot.at(function.body) };
        inside.names.retain(|(name, _)| tree.is_set_name(*name));
        let mut added = Vec::new();
        for (place, (parameter, argument)) in
            tree.functions[call.function].parameters.iter().zip(&call.arguments).enumerate()
        {
            let mut term = self.term_of(*argument, &spot.names)?;
            if let Some(factor) = function.accumulators[place].filter(|_| !self.evaluator.is_watching()) {
                let accumulated = std::mem::replace(&mut term, TermId::NOTHING_ACCUMULATED);
                if factor != 0 && self.circuit.terms.known(accumulated) != Some(Value::ZERO) {
                    added.push((factor as f64, self.number(accumulated)?));
                }
            }
            inside.has_moved |= !term.is_input() && self.circuit.terms.known(term).is_none();
            inside.names.push((*parameter, term));
        }
        let body = match inside.calls > MOST_CALLS {
            true => self.position(inside)?,
            false if added.is_empty() => return Ok(Reached::Spot(inside)),
            false => oddly_core::stack::deeper(|| self.node_for(inside))?,
        };
        added.push((1.0, body));
        self.sum_node(added).map(Reached::Node)
    }

    /// The node with this key. If it is new, it is what `make` gives.
    fn node(&mut self, tag: Tag, key: &[Value], make: impl FnOnce(&mut Self) -> Going<Kind>) -> Going<NodeId> {
        let key: SmallVec<[Value; 16]> = [Value::count(tag as u64)].iter().chain(key).copied().collect();
        if let Some(number) = self.circuit.nodes.keys.find(&key) {
            return Ok(self.circuit.nodes.by_key[number]);
        }
        let kind = make(self)?;
        let node = self.add_node(kind)?;
        self.circuit.nodes.keys.number(&key, self.evaluator.meter)?;
        self.circuit.nodes.by_key.push(node);
        Ok(node)
    }

    pub(super) fn unsuited(&mut self) -> Going<NodeId> {
        self.node(Tag::Unsuited, &[], |_| Ok(Kind::Unsuited))
    }

    pub(super) fn number(&mut self, term: TermId) -> Going<NodeId> {
        self.node(Tag::Number, &[term.word()], |_| Ok(Kind::Number(term)))
    }

    /// The node for a number that play ends with.
    fn result(&mut self, mut term: TermId) -> Going<NodeId> {
        if self.circuit.is_flipped {
            term = self.constant(Value::ONE).and_then(|one| self.arithmetic(Operator::Subtract, one, term))?;
        }
        self.number(term)
    }

    /// The node for a part that is no game.
    fn ending(&mut self, spot: &Spot) -> Going<NodeId> {
        let facts = &self.evaluator.plan[spot.expr].facts;
        if !facts.rolls {
            return self.term_of(spot.expr, &spot.names).and_then(|term| self.result(term));
        }
        let term = self.opaque(super::questions::Question::Mean(spot.expr), &facts.free, &spot.names)?;
        self.node(Tag::Mean, &[term.word()], |_| Ok(Kind::Mean(term)))
    }

    /// Drops the names that are not read from a spot on.
    fn narrowed(&mut self, spot: Spot) -> Spot {
        let plan = self.evaluator.plan;
        let live = self
            .circuit
            .nodes
            .live_names
            .entry((spot.expr, spot.stage))
            .or_insert_with(|| live_names(spot.expr, spot.stage, plan));
        Spot { names: live.iter().map(|name| (*name, term_named(&spot.names, *name))).collect(), ..spot }
    }

    fn roll_or_choice(&mut self, spot: Spot) -> Going<NodeId> {
        let spot = self.narrowed(spot);
        if spot.is_within_turn() { self.unexpanded(spot) } else { self.position(spot) }
    }

    fn unexpanded(&mut self, spot: Spot) -> Going<NodeId> {
        let spot = self.narrowed(spot);
        let head = [
            word_of(spot.expr),
            Value::count(spot.stage as u64),
            Value::count(spot.inputs as u64),
            Value::truth(spot.has_moved),
        ];
        let key: SmallVec<[Value; 16]> =
            head.into_iter().chain(spot.names.iter().map(|(_, term)| term.word())).collect();
        let node = self.node(Tag::Spot, &key, |_| Ok(Kind::Unexpanded))?;
        self.circuit.nodes.spots.entry(node).or_insert(spot);
        Ok(node)
    }

    /// The node that looks up the mean of a spot. Its names become the inputs of its site's circuit, but for those that
    /// are the same throughout the game.
    pub(super) fn position(&mut self, spot: Spot) -> Going<NodeId> {
        let Spot { expr, stage, mut names, .. } = self.narrowed(spot);
        let is_fixed = |name: Slot, term: TermId| {
            self.evaluator.checked.tree.is_set_name(name) || term == TermId::NOTHING_ACCUMULATED
        };
        let mut values = SmallVec::<[TermId; 4]>::new();
        for (_, term) in names.iter_mut().filter(|(name, term)| !is_fixed(*name, *term)) {
            values.push(std::mem::replace(term, TermId(values.len() as u32)));
        }
        if values.len() > MOST_VALUES {
            return Err(Stop::Unsuited);
        }
        let site = self.site(Spot { expr, stage, names, inputs: values.len(), calls: 0, has_moved: false })?;
        let key: SmallVec<[Value; 16]> =
            [Value::count(site as u64)].into_iter().chain(values.iter().map(|term| term.word())).collect();
        self.node(Tag::Position, &key, |this| {
            let start = this.circuit.nodes.arguments.len() as u32;
            this.circuit.nodes.arguments.extend(values);
            Ok(Kind::Position { site: site as u32, start, end: this.circuit.nodes.arguments.len() as u32 })
        })
    }

    /// The number of the site at a spot, whose names are its inputs or else known.
    fn site(&mut self, spot: Spot) -> Going<usize> {
        let Circuit { terms, keys, sites, .. } = &mut self.circuit;
        let mut description = vec![word_of(spot.expr), Value::count(spot.stage as u64)];
        description.extend(spot.names.iter().map(|(_, term)| terms.known(*term).unwrap_or(Value::UNSET)));
        let site = keys.site(&description, spot.inputs, self.evaluator.store, self.evaluator.meter)?;
        sites.resize_with(sites.len().max(site + 1), || None);
        sites[site].get_or_insert(Site { spot, root: None });
        Ok(site)
    }

    /// The first node of a site's circuit.
    #[inline]
    pub(super) fn root_of(&mut self, site: usize) -> Going<NodeId> {
        let Site { spot, root } = self.circuit.sites[site].as_ref().expect("a node of this circuit has led here");
        if let Some(root) = root {
            return Ok(*root);
        }
        let root = self.node_for(spot.clone())?;
        self.circuit.sites[site].iter_mut().for_each(|site| site.root = Some(root));
        Ok(root)
    }
}
