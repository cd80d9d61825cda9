//! What a circuit asks of the evaluator. Each answer is one word.

use oddly_chain::Wanted;
use oddly_chain::recurrence::{Going, Stop};
use oddly_core::distribution::Distribution;
use oddly_core::error::Result;
use oddly_core::number::Real;
use oddly_core::outcome::{Hand, Value};

use super::Runner;
use super::terms::word_of;
use crate::odds::Evaluator;
use crate::odds::block::Outcomes;
use crate::odds::cases::Measured;
use crate::plan::{BlockStep, Expr, Op};

/// The names that it reads have their values.
#[derive(Clone, Copy)]
pub(super) enum Question {
    /// Of a part that rolls no dice.
    Value(Expr),
    /// Of a question about a pool, if the one card that is drawn for it is this.
    ValueWithCard(Expr, Value),
    /// Of a part that is no game. The answer is the bits of an `f64`.
    Mean(Expr),
    /// Of a condition. The answer to this and the next three is the number of a list of [`Outcome`]s.
    Truths(Expr),
    /// Of a part that is no game.
    Results(Expr),
    /// Of one step of a block.
    Rolls(Expr, usize),
    /// Of the loops of a choice.
    Turns(Expr),
}

/// One way that a roll can fall, or one turn of a choice.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// The value of its one name, or else a list of the values of all.
    pub value: Value,
    pub chance: f64,
}

impl Question {
    pub fn key(self) -> [Value; 3] {
        let (kind, expr, detail) = match self {
            Question::Value(expr) => (0, expr, Value::ZERO),
            Question::ValueWithCard(expr, card) => (1, expr, card),
            Question::Mean(expr) => (2, expr, Value::ZERO),
            Question::Truths(expr) => (3, expr, Value::ZERO),
            Question::Rolls(expr, step) => (4, expr, Value::count(step as u64)),
            Question::Turns(expr) => (5, expr, Value::ZERO),
            Question::Results(expr) => (6, expr, Value::ZERO),
        };
        [Value::count(kind), word_of(expr), detail]
    }
}

impl<'a> Runner<'_, 'a> {
    pub(super) fn step_of(&self, block: Expr, stage: usize) -> &'a BlockStep {
        let Op::Bind(block) = &self.evaluator.plan[block].op else { unreachable!("only a block has steps") };
        &block.steps[stage]
    }

    /// Asks the evaluator. Dice that are cut short do not suit a circuit, which cannot tell how often they are rolled.
    fn asked<T>(&mut self, ask: impl FnOnce(&mut Evaluator<'a>) -> Result<T>) -> Going<T> {
        let Measured { odds: answer, risk } = self.evaluator.measured(ask)?;
        if risk.cut > 0.0 || risk.has_chains() {
            return Err(Stop::Unsuited);
        } else if !risk.is_none() {
            self.circuit.findings.risk.and(&risk);
        }
        Ok(answer)
    }

    pub(super) fn answer(&mut self, question: Question) -> Going<Value> {
        let Evaluator { plan, store, meter, .. } = *self.evaluator;
        match question {
            Question::Value(expr) => self.asked(|evaluator| evaluator.fresh_value(expr)),
            Question::ValueWithCard(expr, card) => {
                self.asked(|evaluator| evaluator.answer_with(expr, &Hand::of_one(card)))
            }
            Question::Mean(expr) => {
                let mean = self.asked(|evaluator| evaluator.moments(expr, Wanted::Mean))?.mean;
                let mean = if self.circuit.is_flipped { Real::from(1).minus(&mean) } else { mean }.to_f64();
                Ok(Value::of_bits(mean))
            }
            Question::Truths(condition) => {
                let table = self.asked(|evaluator| evaluator.truth(condition)?.values(store, meter))?;
                self.list_of_outcomes(&table, &|truth| Ok(Value::of_word(truth)))
            }
            Question::Results(part) => {
                let table = self.asked(|evaluator| evaluator.table_of(part))?;
                self.list_of_outcomes(&table, &|result| Ok(Value::of_word(result)))
            }
            Question::Rolls(block, stage) => {
                let step = self.step_of(block, stage);
                let outcomes = self.asked(|evaluator| {
                    let Measured { odds, risk } = evaluator.outcomes(&step.roll)?;
                    evaluator.risk.and(&risk);
                    Ok(odds)
                })?;
                self.list_of_outcomes(outcomes.table(), &|row| match &outcomes {
                    Outcomes::Values(_) => Ok(Value::of_word(row)),
                    Outcomes::Answers(_, answers) => as_one(&answers.state(row as usize)[step.known().len()..], store),
                })
            }
            Question::Turns(choice) => {
                let Op::Best(best) = &plan[choice].op else { unreachable!("only a choice has turns") };
                for turn in self.asked(|evaluator| evaluator.turns(&best.turns))? {
                    self.circuit.nodes.outcomes.push(Outcome { value: as_one(&turn, store)?, chance: 1.0 });
                }
                self.end_list()
            }
        }
    }

    fn list_of_outcomes(&mut self, table: &Distribution, value_of: &dyn Fn(i64) -> Result<Value>) -> Going<Value> {
        if table.is_trimmed() || table.is_empty() {
            return Err(Stop::Unsuited);
        }
        let total = table.all_ways().wide();
        for (row, ways) in table.listed(self.evaluator.meter)?.rows() {
            self.circuit.nodes.outcomes.push(Outcome { value: value_of(row)?, chance: (ways.wide() / total).to_f64() });
        }
        self.end_list()
    }

    fn end_list(&mut self) -> Going<Value> {
        self.circuit.nodes.outcomes.end_list();
        self.count_memory()?;
        Ok(Value::count(self.circuit.nodes.outcomes.len() as u64 - 1))
    }
}

/// Some values as the one of an [`Outcome`].
fn as_one(values: &[Value], store: &oddly_core::outcome::Store) -> Result<Value> {
    if let [only] = values { Ok(*only) } else { store.list(values) }
}
