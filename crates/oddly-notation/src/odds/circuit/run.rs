//! Runs a circuit for one position: gives each node that it comes to a mean, once.

use std::mem::replace;

use oddly_chain::recurrence::{Combine, Going, Operand, Position, Stop};
use oddly_core::outcome::Value;
use oddly_core::stack::deeper;
use rustc_hash::FxHashMap;

use super::questions::Outcome;
use super::terms::TermId;
use super::{Nodes, Runner};
use crate::odds::Evaluator;

const LOOKUP_WORK: u64 = 80;
/// The stack is checked whenever this many more nodes are under way.
const NODES_PER_CHECK: u32 = 8;
const MOST_TESTS_AT_ONCE: usize = 4;
/// The first so many lists of outcomes that a node meets are compiled, as if each were the only one.
const MOST_COMPILED_LISTS: usize = 8;
/// Memory is counted whenever there are this many more nodes.
const COUNT_EVERY: usize = 1 << 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NodeId(pub u32);

/// What a node does.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Unexpanded,
    Unsuited,
    Number(TermId),
    /// The term gives the bits of the mean.
    Mean(TermId),
    Test {
        test: TermId,
        yes: NodeId,
        no: NodeId,
    },
    /// It combines these edges.
    Listed {
        combine: Combine,
        start: u32,
        end: u32,
    },
    /// The term gives a list of outcomes. `children` is an index into the circuit's.
    Varying {
        combine: Combine,
        list: TermId,
        children: u32,
    },
    /// One card is drawn.
    Card {
        deck: TermId,
        children: u32,
    },
    Scaled {
        factor: TermId,
        node: NodeId,
    },
    /// A choice that may be at the position which is asked about.
    Watched(NodeId),
    /// It looks up a position, whose values are these arguments.
    Position {
        site: u32,
        start: u32,
        end: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub weight: f64,
    pub node: NodeId,
}

/// What a node whose outcomes vary has led to so far.
#[derive(Default)]
pub(super) struct Children {
    by_outcome: FxHashMap<Value, NodeId>,
    by_list: Vec<CompiledList>,
}

struct CompiledList {
    list: usize,
    node: NodeId,
}

impl Runner<'_, '_> {
    pub(super) fn add_node(&mut self, kind: Kind) -> Going<NodeId> {
        self.circuit.nodes.kinds.push(kind);
        self.circuit.nodes.means.push(Operand::UNVISITED);
        if self.circuit.nodes.kinds.len().is_multiple_of(COUNT_EVERY) {
            self.count_memory()?;
        }
        Ok(NodeId(self.circuit.nodes.kinds.len() as u32 - 1))
    }

    /// Starts a run, and gives the mean of its first node.
    pub(super) fn run(&mut self, root: NodeId) -> Going<Operand> {
        let Nodes { means, visited, .. } = &mut self.circuit.nodes;
        visited.drain(..).for_each(|node| means[node.0 as usize] = Operand::UNVISITED);
        self.circuit.terms.start_run()?;
        self.mean(root)
    }

    #[inline(always)]
    pub(super) fn mean(&mut self, node: NodeId) -> Going<Operand> {
        let mean = self.circuit.nodes.means[node.0 as usize];
        if mean.is_mark() { self.visit(node) } else { Ok(mean) }
    }

    fn visit(&mut self, node: NodeId) -> Going<Operand> {
        let index = node.0 as usize;
        let mean = match self.circuit.nodes.kinds[index] {
            Kind::Position { site, start, end } => self.look_up(site as usize, start as usize, end as usize)?,
            Kind::Number(term) => {
                let mean = Operand::number(self.value(term).and_then(|value| self.as_number(value))?);
                if self.circuit.terms.known(term).is_some() {
                    self.circuit.nodes.means[index] = mean;
                    return Ok(mean);
                }
                mean
            }
            _ if replace(&mut self.circuit.nodes.means[index], Operand::UNDER_WAY) == Operand::UNDER_WAY => {
                return self.come_back_to(node);
            }
            kind => {
                self.depth += 1;
                let mean = match self.depth % NODES_PER_CHECK {
                    0 => deeper(|| self.combine_deeper(node, kind))?,
                    _ => self.combine(node, kind)?,
                };
                self.depth -= 1;
                mean
            }
        };
        self.circuit.nodes.means[index] = mean;
        self.circuit.nodes.visited.push(node);
        Ok(mean)
    }

    #[inline(never)]
    fn combine_deeper(&mut self, node: NodeId, kind: Kind) -> Going<Operand> {
        self.combine(node, kind)
    }

    /// For a node that leads to others.
    #[inline(always)]
    fn combine(&mut self, node: NodeId, kind: Kind) -> Going<Operand> {
        match kind {
            Kind::Test { test, yes, no } => self.after_tests(test, yes, no).and_then(|next| self.mean(next)),
            Kind::Listed { combine: Combine::Sum, start, end } => self.over_edges(Combine::Sum, start, end),
            Kind::Listed { combine: Combine::Greatest, start, end } => self.over_edges(Combine::Greatest, start, end),
            Kind::Listed { combine, start, end } => self.over_edges(combine, start, end),
            Kind::Varying { combine, list, children } => self.over_list(node, combine, list, children),
            Kind::Card { deck, children } => self.over_cards(node, deck, children),
            _ => self.combine_rarer(node, kind),
        }
    }

    #[inline(never)]
    fn combine_rarer(&mut self, node: NodeId, kind: Kind) -> Going<Operand> {
        match kind {
            Kind::Unexpanded => {
                let kind = self.expanded(node)?;
                self.circuit.nodes.kinds[node.0 as usize] = kind;
                self.combine_deeper(node, kind)
            }
            Kind::Watched(choice) => self.watch(node, choice),
            Kind::Mean(term) => {
                let mean = self.value(term)?.as_bits();
                self.circuit.findings.is_signed |= mean < 0.0;
                Ok(Operand::number(mean))
            }
            Kind::Scaled { factor, node } => {
                let factor = self.value(factor).and_then(|factor| self.as_number(factor))?;
                let mean = self.mean(node)?;
                let mut step = self.circuit.search.tape.begin(Combine::Sum);
                self.circuit.search.tape.add(&mut step, factor, mean);
                Ok(self.circuit.search.tape.end(step))
            }
            _ => Err(Stop::Unsuited),
        }
    }

    /// Where a test leads, and any that follow it at once. There is a limit, since tests alone may lead round in a circle.
    #[inline(always)]
    fn after_tests(&mut self, test: TermId, yes: NodeId, no: NodeId) -> Going<NodeId> {
        let mut next = if self.holds(test)? { yes } else { no };
        for _ in 1..MOST_TESTS_AT_ONCE {
            let Kind::Test { test, yes, no } = self.circuit.nodes.kinds[next.0 as usize] else { break };
            next = if self.holds(test)? { yes } else { no };
        }
        Ok(next)
    }

    /// A node that leads back to itself has to be a position, so that the cycle can be solved.
    #[cold]
    fn come_back_to(&mut self, node: NodeId) -> Going<Operand> {
        let spot = self.circuit.nodes.spots.get(&node).ok_or(Stop::Unsuited)?.clone();
        self.position(spot).and_then(|position| self.mean(position))
    }

    #[inline]
    fn as_number(&mut self, value: Value) -> Going<f64> {
        let store = self.evaluator.store;
        let number = match value.whole() {
            Some(whole) => whole as f64,
            None => store.real(store.single(value)?)?.to_f64(),
        };
        self.circuit.findings.is_signed |= number < 0.0;
        Ok(number)
    }

    #[inline(always)]
    fn over_edges(&mut self, combine: Combine, start: u32, end: u32) -> Going<Operand> {
        let mut step = self.circuit.search.tape.begin(combine);
        self.circuit.findings.moves += u64::from(end - start);
        let mut next = start as usize;
        loop {
            // Most edges lead to means that this run knows already, and those need nothing but this tight loop.
            let Nodes { edges, means, .. } = &self.circuit.nodes;
            next += step.add_known(&edges[next..end as usize], |edge| (edge.weight, means[edge.node.0 as usize]));
            let Some(&Edge { weight, node }) = edges[..end as usize].get(next) else { break };
            let mean = self.mean(node)?;
            self.circuit.search.tape.add(&mut step, weight, mean);
            next += 1;
        }
        Ok(self.circuit.search.tape.end(step))
    }

    #[inline(never)]
    fn over_list(&mut self, node: NodeId, combine: Combine, list: TermId, children: u32) -> Going<Operand> {
        let list = self.value(list)?.index();
        let outcomes = self.circuit.nodes.outcomes.range(list);
        if outcomes.is_empty() {
            return self.mean_after(node, children, Value::UNSET);
        }
        if let Some(listed) = self.compiled_list(node, combine, list, children)? {
            return self.mean(listed);
        }
        let mut step = self.circuit.search.tape.begin(combine);
        self.circuit.findings.moves += outcomes.len() as u64;
        for index in outcomes {
            let Outcome { value, chance } = self.circuit.nodes.outcomes.items()[index];
            let mean = self.mean_after(node, children, value)?;
            self.circuit.search.tape.add(&mut step, chance, mean);
        }
        Ok(self.circuit.search.tape.end(step))
    }

    /// A roll such as `(left)d6` has few lists of outcomes, and each comes up often. Those get nodes of their own.
    fn compiled_list(&mut self, node: NodeId, combine: Combine, list: usize, children: u32) -> Going<Option<NodeId>> {
        let compiled = &self.circuit.nodes.children[children as usize].by_list;
        if let Some(found) = compiled.iter().find(|compiled| compiled.list == list) {
            return Ok(Some(found.node));
        } else if combine != Combine::Sum || compiled.len() == MOST_COMPILED_LISTS {
            return Ok(None);
        }
        let outcomes = self.circuit.nodes.outcomes.get(list).to_vec();
        let edge = |Outcome { value, chance }| Ok((chance, self.child(node, children, value)?));
        let listed = outcomes.into_iter().map(edge).collect::<Going<_>>().and_then(|edges| self.sum_node(edges))?;
        self.circuit.nodes.children[children as usize].by_list.push(CompiledList { list, node: listed });
        Ok(Some(listed))
    }

    #[inline(never)]
    fn over_cards(&mut self, node: NodeId, deck: TermId, children: u32) -> Going<Operand> {
        let deck = self.evaluator.store.hand(self.value(deck)?);
        if deck.is_empty() {
            return Err(Stop::Unsuited);
        }
        let size = deck.size() as f64;
        let mut step = self.circuit.search.tape.begin(Combine::Sum);
        self.circuit.findings.moves += deck.faces().len() as u64;
        for card in deck.faces() {
            let mean = self.mean_after(node, children, card.face)?;
            self.circuit.search.tape.add(&mut step, card.dice as f64 / size, mean);
        }
        Ok(self.circuit.search.tape.end(step))
    }

    #[inline(always)]
    fn mean_after(&mut self, node: NodeId, children: u32, outcome: Value) -> Going<Operand> {
        self.child(node, children, outcome).and_then(|child| self.mean(child))
    }

    #[inline(always)]
    fn child(&mut self, node: NodeId, children: u32, outcome: Value) -> Going<NodeId> {
        match self.circuit.nodes.children[children as usize].by_outcome.get(&outcome) {
            Some(&child) => Ok(child),
            None => self.new_child(node, children, outcome),
        }
    }

    #[cold]
    fn new_child(&mut self, node: NodeId, children: u32, outcome: Value) -> Going<NodeId> {
        let child = self.after_outcome(&self.circuit.nodes.spots[&node].clone(), outcome)?;
        self.circuit.nodes.children[children as usize].by_outcome.insert(outcome, child);
        self.circuit.nodes.child_count += 1;
        self.count_memory().map(|()| child)
    }

    #[inline(never)]
    fn look_up(&mut self, site: usize, start: usize, end: usize) -> Going<Operand> {
        for (place, argument) in (start..end).enumerate() {
            self.values[place] = self.value(self.circuit.nodes.arguments[argument])?;
        }
        let Evaluator { store, meter, .. } = *self.evaluator;
        self.circuit.effort += LOOKUP_WORK;
        let values = &self.values[..end - start];
        let key = self.circuit.keys.of(site, values, store, meter)?;
        if let Some(mean) = self.circuit.search.find(key) {
            return Ok(mean);
        }
        if values.iter().any(|value| store.size_of(*value) > self.horizon.largest_value) {
            self.horizon.is_reached = true;
            return Ok(Operand::number(self.horizon.worth));
        }
        self.circuit.search.add(Position { site, values }, key, meter)
    }
}
