//! Chooses how a game is solved: on a board, which can give exact odds of anything; or by a circuit, which gives a floating
//! mean some twenty times as fast.
//!
//! A small game is done on the board before a circuit would have been compiled. For a larger one the circuit goes first,
//! and what it finds of the game's size says whether exact odds can be afforded too.

use oddly_chain::{Answer, Wanted};
use oddly_core::distribution::Distribution;
use oddly_core::error::Result;
use oddly_core::meter::Cost;
use oddly_core::number::{Real, Ways, Wide};
use oddly_core::options::Precision;
use oddly_core::outcome::{RealMoments, Value, ValueOdds};
use rustc_hash::FxHashSet;

use super::circuit::{Goal, LEAST_CHANCE, Solved};
use super::{Evaluator, Recording};
use crate::arithmetic::Operator;
use crate::ops::Link;
use crate::plan::{Expr, Op};

/// Any game is tried on the board for this much work, which is about what compiling a small circuit takes.
const TRIAL_WORK: f64 = 1.5e6;
/// A game is small if the board takes no more work than this, or a circuit no more moves.
const SMALL_WORK: f64 = 1e7;
const SMALL_MOVES: u64 = 100_000;
const FEW_DECISIONS: usize = 16;
/// Unless they are demanded, exact odds are worth this much work.
const MOST_EXACT_WORK: f64 = 5e8;
/// The work of one move in short fractions; and of each further word, of which there is one for so many turns.
const EXACT_MOVE_WORK: f64 = 500.0;
const WORD_WORK: f64 = 25.0;
const TURNS_PER_WORD: f64 = 16.0;
/// The factor by which choices add to that work, and so do cycles.
const PASSES: f64 = 4.0;

impl Solved {
    fn exact_work(&self) -> f64 {
        let passes = PASSES.powi(i32::from(self.has_choices) + i32::from(self.extent.has_cycles));
        passes * self.moves as f64 * (EXACT_MOVE_WORK + WORD_WORK * self.extent.depth as f64 / TURNS_PER_WORD)
    }
}

fn is_exact(answer: &Answer) -> bool {
    match answer {
        Answer::Odds(odds) => odds.is_exact(),
        Answer::Moments(moments) => moments.mean.is_exact(),
    }
}

impl Evaluator<'_> {
    /// Solves the game that starts at a part, and takes in its risk.
    pub(super) fn solved(&mut self, start: Expr, wanted: Wanted) -> Result<Answer> {
        let precision = self.meter.precision;
        let wants_truth = wanted == Wanted::Odds;
        let wants_whole_strategy = self.memory.recording == Recording::Strategies && !self.is_watching();
        let may_suit = wanted != Wanted::Variance && precision != Precision::Exact && !self.plan.has_closures;
        if !may_suit || wants_whole_strategy || (wants_truth && !self.ends_in_truth(start)) {
            return self.on_board(start, wanted);
        }
        if self.is_watching() {
            self.memory.circuit = None;
        }
        let shares_large_game = self.follows_large_game()
            && (self.memory.sharing_rows > 1 || self.memory.recording == Recording::ForRolling);
        // A later row of a sweep builds on the board's answers, and would only repeat a trial that is cut short.
        let trial_work = if self.memory.sharing_rows > 1 { SMALL_WORK } else { TRIAL_WORK };
        if !shares_large_game && let Some(answer) = self.on_board_within(trial_work, start, wanted)? {
            return Ok(answer);
        }
        let solved = self.by_circuit(start, if wants_truth { Goal::Truth } else { Goal::Mean })?;
        // Only the board knows which positions of an endless game are far enough from the cut.
        let Some(solved) = solved.filter(|solved| !(solved.is_endless && self.is_watching())) else {
            return self.on_board(start, wanted);
        };
        let work = solved.exact_work();
        if !shares_large_game && work < MOST_EXACT_WORK && self.meter.would_afford_exact(Cost::new(work, 0.0)) {
            let circuit = self.memory.circuit.take();
            self.meter.begin(work)?;
            match self.on_board_within(MOST_EXACT_WORK, start, wanted)? {
                Some(answer) if is_exact(&answer) => return Ok(answer),
                _ => self.memory.circuit = circuit,
            }
        }
        let mean = solved.means[0];
        let mut chance_of_no = 1.0 - mean;
        if wants_truth && chance_of_no < LEAST_CHANCE {
            let Some(flipped) = self.by_circuit(start, Goal::Falsehood)? else { return self.on_board(start, wanted) };
            chance_of_no = flipped.means[0];
        }
        self.record_watched()?;
        self.risk.has_choices |= solved.has_choices;
        if !wants_truth {
            return Ok(Answer::Moments(RealMoments::certain(Real::floating(mean))));
        }
        let rows = [chance_of_no, mean].map(|chance| Ways::Float(Wide::new(chance)));
        Ok(Answer::Odds(ValueOdds::Values(Distribution::of_ways((0..).zip(rows).collect(), false, self.meter)?)))
    }

    /// Whether the strategy is wanted for just the choices that fit some position.
    pub(super) fn is_watching(&self) -> bool {
        self.memory.recording == Recording::Strategies && self.memory.position.is_some()
    }

    fn follows_large_game(&self) -> bool {
        self.memory.circuit.as_ref().is_some_and(|circuit| circuit.has_more_than(SMALL_MOVES))
    }

    /// Solves a game on the board, which settles many choices at once, if that is worth it. Says whether it has.
    ///
    /// A circuit keeps nothing of an endless game from one choice to the next. So after many have been `decided`, the board
    /// is given more work now and then.
    pub(super) fn solves_on_board(&mut self, start: Expr, decided: usize) -> Result<bool> {
        let is_due = self.memory.circuit.is_none() && decided >= FEW_DECISIONS && decided.is_multiple_of(FEW_DECISIONS);
        let work = if is_due { SMALL_WORK * (decided * decided) as f64 } else { SMALL_WORK };
        Ok(!self.follows_large_game() && self.on_board_within(work, start, Wanted::Odds)?.is_some())
    }

    /// The mean of each option of a choice, if its game suits a circuit.
    pub(super) fn means_of_options(&mut self, choice: Expr) -> Result<Option<Vec<f64>>> {
        if self.plan.has_closures {
            return Ok(None);
        }
        Ok(self.by_circuit(choice, Goal::Options)?.map(|solved| solved.means))
    }

    /// Whether it is plain from the rules that each result is 0 or 1.
    fn ends_in_truth(&self, start: Expr) -> bool {
        let plan = self.plan;
        let mut seen = FxHashSet::default();
        let mut waiting = vec![start];
        while let Some(expr) = waiting.pop() {
            match &plan[expr].op {
                _ if !seen.insert(expr) => {}
                Op::Const(Value::ZERO | Value::ONE) | Op::Compare(..) | Op::Not(_) | Op::All(_) | Op::Any(_) => {}
                Op::If(branches, otherwise) => {
                    waiting.extend(branches.iter().map(|branch| branch.result).chain([*otherwise]))
                }
                Op::Bind(block) => waiting.push(block.result),
                Op::Best(best) => waiting.extend(&best.options),
                Op::Call(call) => waiting.push(plan.functions[call.function].body),
                Op::Chain(first, links) => match (&plan[*first].op, &links[..]) {
                    (Op::Const(Value::ONE), [Link { operator: Operator::Subtract, operand }]) => waiting.push(*operand),
                    _ => return false,
                },
                _ => return false,
            }
        }
        true
    }

    fn on_board_within(&mut self, work: f64, start: Expr, wanted: Wanted) -> Result<Option<Answer>> {
        self.within(work, &mut |trial| trial.on_board(start, wanted))
    }
}
