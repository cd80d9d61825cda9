//! The mean of a large game, found as a solver that is written by hand would find it.
//!
//! In Yahtzee, which dice can be kept after a roll has nothing to do with the score card. So the rules of a turn are
//! compiled once into a *circuit*, in which the card is an unknown *input*: a graph of sums over rolls and maxima over
//! options, whose leaves look up other positions. The circuit is then run for each card. Only the positions between turns
//! are kept, by `oddly_chain`'s [`Search`].
//!
//! [`nodes`] and [`expand`] compile, [`terms`] are the values that depend on the inputs, and [`run`] runs it for one
//! position. [`rounds`] does so for all, on two threads.

mod answers;
mod cause;
mod expand;
mod nodes;
mod questions;
mod rounds;
mod run;
mod scout;
mod terms;
#[cfg(test)]
mod tests;
mod watch;

use oddly_chain::recurrence::{Extent, Going, Keys, MOST_VALUES, Operand, Search, Stop};
use oddly_core::error::{Code, Result};
use oddly_core::graph::Lists;
use oddly_core::meter::{GROWTH_ROOM, Held, Meter};
use oddly_core::outcome::{Numbering, Value};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::risk::Risk;
use crate::ops::Slot;
use crate::plan::{Expr, Op};
use nodes::Spot;
use questions::Outcome;
use rounds::Pace;
use run::{Children, Edge, Kind, NodeId};
use terms::{TermId, Terms};

const NODE_BYTES: usize = 200;
const CHILD_BYTES: usize = 20;
/// A game with no last position is first followed to values this many times as large as any that steers it, and then to
/// as many times more, again and again.
const HORIZON_GROWTH: u64 = 4;
const MOST_HORIZONS: usize = 8;
const MOST_POSITIONS_TO_WIDEN: u64 = 1_000_000;
/// Going beyond the horizon is tried as a prize, and as a loss, of this many times the largest mean within it.
const PRIZE: f64 = 100.0;
/// The horizon makes no difference if the mean then changes by at most this share.
const NO_DIFFERENCE: f64 = 1e-14;
/// A mean that has cancelled to less than this share of the largest has lost too many of its digits.
const LEAST_UNCANCELLED: f64 = 1e-5;
/// The same for a chance of yes or of no, which is promised more digits.
pub(super) const LEAST_CHANCE: f64 = 1e-3;
/// A smaller mean may have underflowed along the way.
const LEAST_MEAN: f64 = 1e-280;

/// A place in the rules at which positions are kept.
struct Site {
    spot: Spot,
    root: Option<NodeId>,
}

/// The circuits of all sites, which share their nodes; and the means so far. It lasts from one game to the next.
pub(super) struct Circuit {
    /// Each result stands for 1 less itself, so a player who wants more wants less of that.
    is_flipped: bool,
    search: Search,
    keys: Keys,
    /// By the numbers that `keys` gives. Those that only another circuit has met are missing.
    sites: Vec<Option<Site>>,
    terms: Terms,
    nodes: Nodes,
    /// The keys of the choices that fit the position which is asked about.
    pub watched: Numbering<Value>,
    findings: Findings,
    /// A measure of its work that no other thread can sway, in the meter's units.
    effort: u64,
    pace: Pace,
    held: Held,
}

#[derive(Default)]
struct Nodes {
    kinds: Vec<Kind>,
    /// Of each node in this run.
    means: Vec<Operand>,
    /// Those whose means hold for this run only.
    visited: Vec<NodeId>,
    /// Of the nodes that are compiled when they are first run.
    spots: FxHashMap<NodeId, Spot>,
    keys: Numbering<Value>,
    by_key: Vec<NodeId>,
    /// What nodes point into.
    edges: Vec<Edge>,
    arguments: Vec<TermId>,
    outcomes: Lists<Outcome>,
    children: Vec<Children>,
    child_count: usize,
    live_names: FxHashMap<(Expr, usize), Vec<Slot>>,
}

/// What running a circuit has shown of its game.
#[derive(Default)]
struct Findings {
    /// How many edges all runs have followed.
    moves: u64,
    has_choices: bool,
    has_opponent: bool,
    /// Some result is scaled down, or added to another game's. Means then do not show whether play ends.
    hides_endless_play: bool,
    /// Something has been negative.
    is_signed: bool,
    /// Of all that the evaluator has answered.
    risk: Risk,
}

impl Findings {
    fn include(&mut self, other: &Findings) {
        self.moves += other.moves;
        self.has_choices |= other.has_choices;
        self.has_opponent |= other.has_opponent;
        self.hides_endless_play |= other.hides_endless_play;
        self.is_signed |= other.is_signed;
        self.risk.and(&other.risk);
    }
}

/// Where a game that may have no last position is cut.
#[derive(Clone, Copy)]
struct Horizon {
    /// A position with a value that is further from 0 lies beyond it.
    largest_value: u64,
    /// What such a position is taken to be worth.
    worth: f64,
    is_reached: bool,
}

struct Runner<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    circuit: Circuit,
    horizon: Horizon,
    /// The first horizon was too near.
    has_widened: bool,
    /// How many nodes are under way.
    depth: u32,
    /// Room for the values of a position.
    values: [Value; MOST_VALUES],
}

/// Where a game starts, and what is wanted of it.
#[derive(Clone)]
struct Start {
    part: Expr,
    /// Of the names that the part reads.
    values: Vec<Value>,
    goal: Goal,
}

/// What is wanted of the game that starts at some part.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Mean,
    /// Its chance of 1, where every other result is 0.
    Truth,
    /// Its chance of 0 there. Found by itself, that keeps its digits however small it is.
    Falsehood,
    /// The part is a choice, and this is the mean of each option.
    Options,
}

/// Some means, and how large their game is.
pub(super) struct Solved {
    pub means: Vec<f64>,
    pub extent: Extent,
    pub moves: u64,
    pub has_choices: bool,
    /// The game has no last position.
    pub is_endless: bool,
}

impl Circuit {
    fn new(is_flipped: bool, search: Search, keys: Keys) -> Circuit {
        Circuit {
            is_flipped,
            search,
            keys,
            sites: Vec::new(),
            terms: Terms::default(),
            nodes: Nodes::default(),
            watched: Numbering::default(),
            findings: Findings::default(),
            effort: 0,
            pace: Pace::USUAL,
            held: Held::default(),
        }
    }

    fn for_goal(goal: Goal, meter: &Meter) -> Circuit {
        Circuit::new(goal == Goal::Falsehood, Search::default(), Keys::new(meter))
    }

    /// Whether it has the positions of a game that is larger than this, which the next may well share.
    pub fn has_more_than(&self, moves: u64) -> bool {
        self.findings.moves > moves
    }
}

impl Evaluator<'_> {
    fn kept_circuit(&mut self, goal: Goal) -> &mut Option<Box<Circuit>> {
        if goal == Goal::Falsehood { &mut self.memory.flipped_circuit } else { &mut self.memory.circuit }
    }

    /// Solves the game that starts at a part, unless it does not suit a circuit.
    pub(super) fn by_circuit(&mut self, start: Expr, goal: Goal) -> Result<Option<Solved>> {
        let circuit = self.kept_circuit(goal).take().map_or_else(|| Circuit::for_goal(goal, self.meter), |kept| *kept);
        let own_names = self.names.clone();
        let start = Start { part: start, values: self.values_read_by(start).to_vec(), goal };
        let mut runner = Runner::new(self, circuit, Horizon { largest_value: 0, worth: 0.0, is_reached: false });
        let solved = runner.solve(&start).map_err(|stop| match stop {
            // The board follows an endless game only as far as it is likely to go.
            Stop::Limit(error) if error.is(Code::MemoryLimit) && runner.has_widened => Stop::Unsuited,
            Stop::Limit(error) if error.is(Code::MemoryLimit) => Stop::Limit(runner.with_cause(error)),
            stop => stop,
        });
        let Runner { circuit, .. } = runner;
        self.names = own_names;
        self.meter.count_positions(0, None);
        match solved {
            Ok(solved) => {
                self.risk.and(&circuit.findings.risk);
                // Means near a horizon are wrong, and another game may start there.
                *self.kept_circuit(goal) = (!solved.is_endless).then(|| Box::new(circuit));
                Ok(Some(solved))
            }
            Err(Stop::Unsuited) => Ok(None),
            Err(Stop::Limit(error)) => Err(error),
        }
    }
}

impl<'e, 'a> Runner<'e, 'a> {
    fn new(evaluator: &'e mut Evaluator<'a>, circuit: Circuit, horizon: Horizon) -> Runner<'e, 'a> {
        Runner { evaluator, circuit, horizon, has_widened: false, depth: 0, values: [Value::ZERO; MOST_VALUES] }
    }

    fn solve(&mut self, start: &Start) -> Going<Solved> {
        let store = self.evaluator.store;
        let goal = start.goal;
        let largest_start = start.values.iter().map(|value| store.size_of(*value)).max().unwrap_or(0);
        self.horizon.largest_value = self.evaluator.largest_number(start.part, false)?.max(largest_start).max(1);
        let moves_before = self.circuit.findings.moves;
        for _ in 0..MOST_HORIZONS {
            self.horizon = Horizon {
                largest_value: self.horizon.largest_value.saturating_mul(HORIZON_GROWTH),
                worth: 0.0,
                is_reached: false,
            };
            let means = self.means_from(start)?;
            let extent = self.circuit.search.extent;
            if self.circuit.findings.hides_endless_play && (extent.has_cycles || self.horizon.is_reached) {
                break;
            } else if !self.horizon.is_reached || self.ignores_horizon(start, &means)? {
                if goal != Goal::Options {
                    self.check_digits(means[0], extent, goal != Goal::Mean)?;
                }
                let Findings { moves, has_choices, .. } = self.circuit.findings;
                return Ok(Solved {
                    means,
                    extent,
                    moves: moves - moves_before,
                    has_choices,
                    is_endless: self.horizon.is_reached,
                });
            } else if extent.positions > MOST_POSITIONS_TO_WIDEN {
                break;
            }
            self.has_widened = true;
            self.circuit.search = Search::default();
        }
        Err(Stop::Unsuited)
    }

    /// A node for each mean that is wanted.
    fn roots(&mut self, &Start { part: start, ref values, goal }: &Start) -> Going<Vec<NodeId>> {
        let plan = self.evaluator.plan;
        let mut spot = Spot { expr: start, stage: 0, names: Default::default(), inputs: 0, calls: 0, has_moved: true };
        self.name_each(&plan[start].facts.free, values, &mut spot)?;
        let (Op::Best(best), Goal::Options) = (&plan[start].op, goal) else { return Ok(vec![self.node_for(spot)?]) };
        let loop_names: Vec<Slot> = best.turns.names().collect();
        let mut roots = Vec::new();
        for option in self.evaluator.options(best)? {
            let mut taken = spot.at(best.options[option.index]);
            self.name_each(&loop_names, &option.turn, &mut taken)?;
            roots.push(self.node_for(taken)?);
        }
        Ok(roots)
    }

    /// Whether the means stay as they are, whatever lies beyond the horizon. A loss can matter only to an opponent.
    fn ignores_horizon(&mut self, start: &Start, means: &[f64]) -> Going<bool> {
        let prize = PRIZE * self.circuit.search.extent.largest_mean.max(1.0);
        let has_opponent = self.circuit.findings.has_opponent || self.circuit.findings.is_signed;
        for worth in [prize].into_iter().chain(has_opponent.then_some(-prize)) {
            self.circuit.search = Search::default();
            self.horizon.worth = worth;
            let differs = |(other, mean): (&f64, &f64)| (other - mean).abs() > NO_DIFFERENCE * mean.abs();
            if self.means_from(start)?.iter().zip(means).any(differs) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn check_digits(&self, mean: f64, extent: Extent, wants_truth: bool) -> Going<()> {
        let least_share = if wants_truth { LEAST_CHANCE } else { LEAST_UNCANCELLED };
        let has_cancelled = self.circuit.findings.is_signed && mean.abs() < least_share * extent.largest_mean;
        if has_cancelled || mean.abs() < LEAST_MEAN { Err(Stop::Unsuited) } else { Ok(()) }
    }

    fn count_memory(&mut self) -> Going<()> {
        let circuit = &mut self.circuit;
        let Nodes { kinds, edges, outcomes, child_count, .. } = &circuit.nodes;
        let lists = size_of_val(&edges[..]) + size_of_val(outcomes.items()) + CHILD_BYTES * child_count;
        let bytes = GROWTH_ROOM * lists as f64 + (NODE_BYTES * kinds.len() + circuit.terms.bytes()) as f64;
        Ok(self.evaluator.meter.grow(&mut circuit.held, bytes)?)
    }
}
