//! Sets and runs where every face is as likely as any other: `largest_set(50d10)`, or `distinct` in a hand of cards.
//!
//! It then makes no odds which faces are which, so the faces are counted and not swept. That takes about `n² log n`
//! steps for `n` dice, where the fold takes `n³` for each face. It subtracts, so it always counts exactly, and
//! a floating result is rounded at the end.

mod spread;
#[cfg(test)]
mod tests;

use spread::{Spread, Supply};

use super::ask::Pattern;
use super::plan::{Asked, Node, Operation, Plan, Source};
use super::source::{Exactness, Landings};
use crate::distribution::Distribution;
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::{Ways, Weight, words_for};
use crate::outcome::Value;

const STEP_WORK: f64 = 60.0;
/// With fewer faces, the fold has so few states that it is as quick.
const FEWEST_FACES: usize = 4;

/// So many dice or cards, and the faces that they can show.
struct Even {
    spread: Spread,
    /// The weight of each face of a die.
    weight: Ways,
}

/// The odds of the answer. `None` unless the question and its pool are of this kind, and counting is the faster way.
pub(super) fn odds(plan: &Plan, asked: &Asked) -> Result<Option<Distribution>> {
    let Some(pattern) = asked.question.needs().pattern else { return Ok(None) };
    let meter = plan.meter;
    let node = plan.node(asked.pools[0]);
    let applies = match pattern {
        Pattern::LargestSet => true,
        Pattern::Sets { at_least } => (1..=*node.size.end()).contains(&at_least),
        Pattern::LongestRun => are_consecutive(&node.faces),
    };
    let Some(even) = Even::of(node, plan)?.filter(|_| applies) else { return Ok(None) };
    let cost = even.cost(pattern);
    let exactness = if meter.affords_exact(cost) { Exactness::Exact } else { Exactness::Floating };
    if exactness == Exactness::Floating && (cost.work > even.fold_work(pattern) || !meter.has_room(cost.bytes)) {
        return Ok(None);
    }
    let _held = meter.admit(cost)?;
    let sequences = match pattern {
        Pattern::LargestSet => even.largest_set(meter)?,
        Pattern::Sets { at_least } => even.sets(at_least, meter)?,
        Pattern::LongestRun => even.longest_run(meter)?,
    };
    even.table(sequences, exactness, meter).map(Some)
}

fn are_consecutive(faces: &[Value]) -> bool {
    faces.iter().all(|face| face.whole().is_some()) && faces.windows(2).all(|pair| pair[0].word() + 1 == pair[1].word())
}

impl Even {
    fn of(node: &Node, plan: &Plan) -> Result<Option<Even>> {
        let dice = *node.size.end();
        let even = |supply, weight| Even { spread: Spread { faces: node.faces.len() as u64, dice, supply }, weight };
        if dice == 0 || node.faces.len() < FEWEST_FACES || node.can_fail() {
            return Ok(None);
        }
        Ok(match &node.operation {
            Operation::Roll(Source::Plain(kinds)) if kinds.len() == 1 && kinds[0].die.is_exact() => {
                let die = kinds[0].die.listed(plan.meter)?;
                let is_even = (1..die.len()).all(|row| die.ways(row) == die.ways(0));
                is_even.then(|| even(Supply::Endless, Ways::from_words(die.ways(0))))
            }
            Operation::Draw { from, .. } => {
                let Operation::Fixed(deck) = &plan.node(*from).operation else { return Ok(None) };
                let copies = deck.faces()[0].dice;
                let is_even = deck.faces().iter().all(|showing| showing.dice == copies) && deck.size() < u64::MAX;
                is_even.then(|| even(Supply::Copies(copies), Ways::ONE))
            }
            _ => None,
        })
    }

    fn cost(&self, pattern: Pattern) -> Cost {
        let (dice, faces) = (self.spread.dice as f64, self.spread.faces as f64);
        let steps = match pattern {
            Pattern::LargestSet => dice * self.spread.most_alike() as f64 * faces.min(1.0 + dice.ln()) / 2.0,
            Pattern::Sets { at_least } => 2.0 * dice * faces.min(dice / at_least as f64),
            Pattern::LongestRun => (dice + faces.min(dice) * dice.ln()) * faces.min(dice),
        };
        let bits = dice * (self.spread.choices(self.spread.faces, 0) as f64).log2().max(1.0);
        let words = words_for(bits);
        let bytes = 2.0 * faces.min(dice) * dice * 8.0 * (words + 4.0);
        Cost::new(steps * (STEP_WORK + words * words / 2.0), bytes).with_bits(bits + dice * self.weight.wide().log2())
    }

    /// About the least that the fold would take in floating point: a step for each face, state and landing.
    fn fold_work(&self, pattern: Pattern) -> f64 {
        let Spread { faces, dice, .. } = self.spread;
        let answers = match pattern {
            Pattern::LargestSet => self.spread.most_alike(),
            Pattern::Sets { at_least } => faces.min(dice / at_least),
            Pattern::LongestRun => faces.min(dice),
        };
        faces as f64 * dice as f64 * answers as f64 * self.spread.most_alike() as f64
    }

    /// From the sequences of dice that give each answer from 0 up. A hand of cards counts once, in whatever order.
    fn table(&self, sequences: Vec<Ways>, exactness: Exactness, meter: &Meter) -> Result<Distribution> {
        let weights = self.weight.pow(self.spread.dice);
        let orders = match self.spread.supply {
            Supply::Endless => Ways::ONE,
            Supply::Copies(_) => (1..=self.spread.dice).fold(Ways::ONE, |orders, card| orders.times(&Ways::of(card))),
        };
        let mut rows = Vec::new();
        for (answer, ways) in (0..).zip(sequences).filter(|(_, ways)| !ways.is_zero()) {
            meter.charge(ways.product_work(&weights) + ways.product_work(&orders))?;
            rows.push((Value::count(answer).word(), exactness.of(ways.times(&weights).divided_by(&orders))));
        }
        Distribution::of_ways(rows, false, meter)
    }

    fn largest_set(&self, meter: &Meter) -> Result<Vec<Ways>> {
        let mut at_most = vec![Ways::ZERO];
        for most in 1..=self.spread.most_alike() {
            at_most.extend(self.spread.none_over(most, meter)?.swap_remove(0).pop());
        }
        Ok(differences(&at_most))
    }

    /// Choose the faces that make sets, and then which of the dice show those.
    fn sets(&self, at_least: u64, meter: &Meter) -> Result<Vec<Ways>> {
        let Spread { faces, dice, .. } = self.spread;
        let mut choices_of_faces = Landings::new(faces, &Ways::ONE);
        let mut choices_of_dice = Landings::new(dice, &Ways::ONE);
        let with_sets = self.spread.all_over(at_least - 1, meter)?;
        let without_sets = self.spread.none_over(at_least - 1, meter)?;
        let mut sequences = Vec::new();
        for (sets, (in_sets, others)) in (0..).zip(with_sets.iter().zip(without_sets)) {
            let mut ways = Ways::ZERO;
            for (spare_dice, of_others) in (0..).zip(others) {
                let of_sets = &in_sets[(dice - spare_dice) as usize];
                meter.charge(2 * of_sets.product_work(&of_others))?;
                ways.add(&of_sets.times(&of_others).times(choices_of_dice.of(spare_dice, meter)?));
            }
            sequences.push(ways.times(choices_of_faces.of(sets, meter)?));
        }
        Ok(sequences)
    }

    /// A run depends only on which faces show, and any so many faces show equally often.
    fn longest_run(&self, meter: &Meter) -> Result<Vec<Ways>> {
        let all_showing = self.spread.all_over(0, meter)?;
        let mut sequences = vec![Ways::ZERO; all_showing.len()];
        for (showing, by_dice) in (0..).zip(&all_showing).skip(1) {
            let ways = &by_dice[self.spread.dice as usize];
            let by_run = differences(&choices_with_runs_up_to(showing, self.spread.faces, meter)?);
            for (so_far, choices) in sequences.iter_mut().zip(by_run) {
                meter.charge(ways.product_work(&choices))?;
                so_far.add(&ways.times(&choices));
            }
        }
        Ok(sequences)
    }
}

/// From the ways to at most each answer, the ways to exactly each.
fn differences(at_most: &[Ways]) -> Vec<Ways> {
    let below = std::iter::once(&Ways::ZERO).chain(at_most);
    at_most.iter().zip(below).map(|(at_most, below)| at_most.less(below)).collect()
}

/// For each length from 0 up, the ways to choose `showing` of some consecutive faces with no run longer than that.
///
/// The absent faces part the row into gaps, and the faces that show are shared out among those. Inclusion and exclusion
/// over the gaps that get too many leaves the ways in which none does.
fn choices_with_runs_up_to(showing: u64, faces: u64, meter: &Meter) -> Result<Vec<Ways>> {
    let gaps = faces - showing + 1;
    let mut choices_of_gaps = Landings::new(gaps, &Ways::ONE);
    let mut sharings = vec![Ways::ONE];
    for shared in 1..=showing {
        let fewer = &sharings[sharings.len() - 1];
        sharings.push(fewer.times(&Ways::of(gaps + shared - 1)).divided_by(&Ways::of(shared)));
    }
    let with_runs_up_to = |longest: u64| {
        let [mut included, mut excluded] = [Ways::ZERO; 2];
        for overfull in 0..=gaps.min(showing / (longest + 1)) {
            let of_the_rest = &sharings[(showing - overfull * (longest + 1)) as usize];
            meter.charge(of_the_rest.product_work(of_the_rest))?;
            let side = if overfull % 2 == 0 { &mut included } else { &mut excluded };
            side.add(&choices_of_gaps.of(overfull, meter)?.times(of_the_rest));
        }
        Ok(included.less(&excluded))
    };
    (0..=showing).map(with_runs_up_to).collect()
}
