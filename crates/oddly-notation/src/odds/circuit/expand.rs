//! Expands a node: finds those that it leads to.
//!
//! If a roll or a choice depends on no input, its nodes are listed once, and equal ones are merged. Otherwise each run looks
//! its outcomes up, and there is a node for each outcome that has come up so far.

use oddly_chain::recurrence::{Combine, Going, Stop};
use oddly_core::outcome::Value;
use oddly_core::pool::End;
use oddly_core::stack::deeper;

use super::Runner;
use super::nodes::Spot;
use super::questions::{Outcome, Question};
use super::run::{Edge, Kind, NodeId};
use super::terms::{Names, TermId, is_plain_chain, term_named};
use crate::arithmetic::Operator;
use crate::odds::Evaluator;
use crate::ops::{Best, Link, Slot};
use crate::plan::{Binding, BlockStep, Expr, Op, StepRoll};

/// A chain so far.
enum SoFar {
    /// It has rolled no dice.
    Plain(TermId),
    /// The means of some nodes, each after its factor.
    Weighted(Vec<(TermId, NodeId)>),
}

impl Runner<'_, '_> {
    pub(super) fn expanded(&mut self, node: NodeId) -> Going<Kind> {
        let plan = self.evaluator.plan;
        let spot = self.circuit.nodes.spots[&node].clone();
        match &plan[spot.expr].op {
            Op::Chain(first, links) => self.chain(*first, links, &spot),
            Op::Negate(part) => {
                self.node_for(spot.at(*part)).and_then(|part| self.listed(Combine::Sum, vec![(-1.0, part)]))
            }
            Op::Not(part) => self.opposite(spot.at(*part)),
            Op::Best(best) => self.choice(best, &spot).and_then(|kind| self.watched(&spot, kind)),
            Op::Bind(_) => {
                let step = self.step_of(spot.expr, spot.stage);
                if let Some(deck) = self.evaluator.deck_of_one_card(step) {
                    return Ok(Kind::Card { deck: term_named(&spot.names, deck), children: self.new_children() });
                }
                let rolls = match self.dice_apart(step, &spot) {
                    Some(dice) => self.opaque(Question::Results(dice), &plan[dice].facts.free, &spot.names)?,
                    None => {
                        self.opaque(Question::Rolls(spot.expr, spot.stage), &self.names_for_roll(step), &spot.names)?
                    }
                };
                self.over_outcomes(Combine::Sum, rolls, &spot)
            }
            _ => {
                let condition = self.evaluator.test(spot.expr, spot.stage).ok().expect("a test is made here").condition;
                if plan[condition].facts.rolls {
                    let truths = self.opaque(Question::Truths(condition), &plan[condition].facts.free, &spot.names)?;
                    return self.over_outcomes(Combine::Sum, truths, &spot);
                }
                let test = self.term_of(condition, &spot.names)?;
                Ok(Kind::Test { test, yes: self.after_test(&spot, true)?, no: self.after_test(&spot, false)? })
            }
        }
    }

    /// The `d6` of `let left = hp - d6`, if no other position of the site has that `hp`. The odds of the whole would then
    /// be found for each position and never used again, so only the dice are rolled, and the rest is a term.
    fn dice_apart(&self, step: &BlockStep, spot: &Spot) -> Option<Expr> {
        let Evaluator { checked, plan, .. } = *self.evaluator;
        let StepRoll::Value(Binding { value, .. }) = step.roll else { return None };
        let is_read = |input| plan[value].facts.free.iter().any(|name| term_named(&spot.names, *name) == TermId(input));
        let mut dice = value;
        while let Op::Chain(first, links) = &plan[dice].op
            && !plan[dice].facts.free.is_empty()
            && is_plain_chain(links, checked)
        {
            let mut rolling =
                links.iter().map(|link| link.operand).chain([*first]).filter(|part| plan[*part].facts.rolls);
            let (Some(only), None) = (rolling.next(), rolling.next()) else { break };
            dice = only;
        }
        (dice != value && spot.inputs > 0 && (0..spot.inputs as u32).all(is_read)).then_some(dice)
    }

    /// The term for a part in which those `dice` have this `result`.
    fn term_around(&mut self, part: Expr, dice: Expr, result: TermId, names: &Names) -> Going<TermId> {
        let plan = self.evaluator.plan;
        match &plan[part].op {
            _ if part == dice => Ok(result),
            Op::Chain(first, links) if plan[part].facts.rolls => deeper(|| {
                links.iter().try_fold(self.term_around(*first, dice, result, names)?, |so_far, link| {
                    let next = self.term_around(link.operand, dice, result, names)?;
                    self.arithmetic(link.operator, so_far, next)
                })
            }),
            _ => self.term_of(part, names),
        }
    }

    fn names_for_roll(&self, step: &BlockStep) -> Vec<Slot> {
        let questions = step.rolled().iter().chain(step.known());
        let mut names: Vec<Slot> =
            questions.flat_map(|one| self.evaluator.plan[one.value].facts.free.iter().copied()).collect();
        names.extend(step.known().iter().map(|answer| answer.name));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn choice(&mut self, best: &Best<Expr>, spot: &Spot) -> Going<Kind> {
        let plan = self.evaluator.plan;
        self.circuit.findings.has_choices = true;
        let wants_more = (best.goal == End::Top) != self.circuit.is_flipped;
        self.circuit.findings.has_opponent |= !wants_more;
        let combine = if wants_more { Combine::Greatest } else { Combine::Least };
        if best.turns.loops.is_empty() {
            let options =
                best.options.iter().map(|option| Ok((1.0, self.node_for(spot.at(*option))?))).collect::<Going<_>>()?;
            return self.listed(combine, options);
        }
        let parts = plan.children(spot.expr).into_iter().filter(|part| !best.options.contains(part));
        let mut names: Vec<Slot> = parts.flat_map(|part| plan[part].facts.free.iter().copied()).collect();
        names.retain(|name| best.turns.names().all(|own| own != *name));
        let turns = self.opaque(Question::Turns(spot.expr), &names, &spot.names)?;
        self.over_outcomes(combine, turns, spot)
    }

    fn new_children(&mut self) -> u32 {
        self.circuit.nodes.children.push(Default::default());
        self.circuit.nodes.children.len() as u32 - 1
    }

    /// `list` gives the number of a list of outcomes.
    fn over_outcomes(&mut self, combine: Combine, list: TermId, spot: &Spot) -> Going<Kind> {
        let known = self.circuit.terms.known(list).map(|list| self.circuit.nodes.outcomes.get(list.index()).to_vec());
        match known.filter(|outcomes| !outcomes.is_empty()) {
            Some(outcomes) => {
                let edge = |Outcome { value, chance }| Ok((chance, self.after_outcome(spot, value)?));
                outcomes.into_iter().map(edge).collect::<Going<_>>().and_then(|edges| self.listed(combine, edges))
            }
            None => Ok(Kind::Varying { combine, list, children: self.new_children() }),
        }
    }

    /// The node that a roll or a choice goes on to. [`Value::UNSET`] stands for a choice with no turns.
    pub(super) fn after_outcome(&mut self, spot: &Spot, outcome: Value) -> Going<NodeId> {
        match &self.evaluator.plan[spot.expr].op {
            Op::Best(best) if outcome == Value::UNSET => {
                self.node_for(spot.at(*best.options.get(1).ok_or(Stop::Unsuited)?))
            }
            Op::Best(best) => {
                let mut next = spot.at(best.options[0]);
                self.name_values(&best.turns.names().collect::<Vec<_>>(), outcome, &mut next)?;
                self.node_for(next)
            }
            Op::Bind(block) => {
                let step = &block.steps[spot.stage];
                let mut next = spot.next_stage();
                if self.evaluator.deck_of_one_card(step).is_some() {
                    for binding in step.rolled() {
                        let read = self.evaluator.names_read_beside_card(binding.value);
                        next.names.push((
                            binding.name,
                            self.opaque(Question::ValueWithCard(binding.value, outcome), &read, &spot.names)?,
                        ));
                    }
                } else if let Some(dice) = self.dice_apart(step, spot) {
                    let Binding { name, value } = step.rolled()[0];
                    let result = self.constant(outcome)?;
                    next.names.push((name, self.term_around(value, dice, result, &spot.names)?));
                } else {
                    self.name_values(
                        &step.rolled().iter().map(|binding| binding.name).collect::<Vec<_>>(),
                        outcome,
                        &mut next,
                    )?;
                }
                self.derive(&step.derived, &mut next.names)?;
                self.node_for(next)
            }
            _ => self.after_test(spot, outcome == Value::ONE),
        }
    }

    fn name_values(&mut self, names: &[Slot], outcome: Value, spot: &mut Spot) -> Going<()> {
        let store = self.evaluator.store;
        let values = if names.len() == 1 { vec![outcome] } else { store.entries(outcome, <[Value]>::to_vec)? };
        self.name_each(names, &values, spot)
    }

    pub(super) fn name_each(&mut self, names: &[Slot], values: &[Value], spot: &mut Spot) -> Going<()> {
        for (name, value) in names.iter().zip(values) {
            let term = self.constant_or_failure(self.evaluator.store.checked(*value).map_err(Stop::from))?;
            spot.names.push((*name, term));
        }
        Ok(())
    }

    /// `1 - x`
    fn opposite(&mut self, part: Spot) -> Going<Kind> {
        let one = self.constant(Value::ONE).and_then(|one| self.number(one))?;
        let part = self.node_for(part)?;
        self.listed(Combine::Sum, vec![(1.0, one), (-1.0, part)])
    }

    /// A mean is linear, so a chain may add anything, and scale by what rolls no dice.
    fn chain(&mut self, first: Expr, links: &[Link<Expr>], spot: &Spot) -> Going<Kind> {
        let plan = self.evaluator.plan;
        if let (Op::Const(Value::ONE), [Link { operator: Operator::Subtract, operand }]) = (&plan[first].op, links) {
            return self.opposite(spot.at(*operand));
        }
        let [one, minus_one] = [self.constant(Value::ONE)?, self.constant(Value::MINUS_ONE)?];
        let mut so_far = match plan[first].facts.rolls {
            true => SoFar::Weighted(vec![(one, self.node_for(spot.at(first))?)]),
            false => SoFar::Plain(self.term_of(first, &spot.names)?),
        };
        for &Link { operator, operand } in links {
            let plain = (!plan[operand].facts.rolls).then(|| self.term_of(operand, &spot.names)).transpose()?;
            so_far = match (so_far, operator, plain) {
                (SoFar::Plain(left), _, Some(right)) => SoFar::Plain(self.arithmetic(operator, left, right)?),
                (SoFar::Plain(factor), Operator::Multiply, None) => {
                    SoFar::Weighted(vec![(factor, self.node_for(spot.at(operand))?)])
                }
                (so_far, Operator::Add | Operator::Subtract, _) => {
                    let mut parts = match so_far {
                        SoFar::Plain(left) => vec![(one, self.number(left)?)],
                        SoFar::Weighted(parts) => parts,
                    };
                    parts.push((
                        if operator == Operator::Add { one } else { minus_one },
                        self.node_for(spot.at(operand))?,
                    ));
                    SoFar::Weighted(parts)
                }
                (SoFar::Weighted(parts), Operator::Multiply | Operator::Divide, Some(by)) => {
                    let scaled = |(factor, node)| Ok((self.arithmetic(operator, factor, by)?, node));
                    SoFar::Weighted(parts.into_iter().map(scaled).collect::<Going<_>>()?)
                }
                _ => return Err(Stop::Unsuited),
            };
        }
        let SoFar::Weighted(parts) = so_far else { unreachable!("a game rolls dice") };
        let operands = links.iter().map(|link| link.operand).chain([first]);
        let games = operands.filter(|operand| plan[*operand].facts.is_recursive).count();
        let may_shrink = |(factor, _): &(TermId, NodeId)| {
            self.circuit.terms.known(*factor).and_then(Value::whole).is_none_or(|factor| factor == 0)
        };
        self.circuit.findings.hides_endless_play |= games > 1 || (games == 1 && parts.iter().any(may_shrink));
        let edge = |(factor, node)| match self.circuit.terms.known(factor) {
            Some(factor) => Ok((self.evaluator.store.real(factor)?.to_f64(), node)),
            None => Ok((1.0, self.add_node(Kind::Scaled { factor, node })?)),
        };
        parts.into_iter().map(edge).collect::<Going<_>>().and_then(|edges| self.listed(Combine::Sum, edges))
    }

    pub(super) fn sum_node(&mut self, edges: Vec<(f64, NodeId)>) -> Going<NodeId> {
        self.listed(Combine::Sum, edges).and_then(|kind| self.add_node(kind))
    }

    /// Combines some nodes, each after its weight. Those that are the same are merged.
    fn listed(&mut self, combine: Combine, mut edges: Vec<(f64, NodeId)>) -> Going<Kind> {
        self.circuit.findings.is_signed |= edges.iter().any(|(weight, _)| *weight < 0.0);
        oddly_core::paced::sort_short(&mut edges, |(_, node)| node.0.into());
        let start = self.circuit.nodes.edges.len() as u32;
        for same in edges.chunk_by(|(_, node), (_, next)| node == next) {
            let weight = if combine == Combine::Sum { same.iter().map(|(weight, _)| weight).sum() } else { 1.0 };
            self.circuit.nodes.edges.push(Edge { weight, node: same[0].1 });
        }
        self.count_memory()?;
        Ok(Kind::Listed { combine, start, end: self.circuit.nodes.edges.len() as u32 })
    }
}
