//! `best(...)` and `worst(...)`. In `let r = d6; best(r, d6)` a 4 is kept, since it beats the mean of a new d6.

use std::cmp::Ordering;

use super::Evaluator;
use super::cases::Measured;
use crate::error::{Error, Result};
use crate::notation::check::{Best, Loop, Over};
use crate::notation::world::{World, worth_of};
use crate::outcome::{Hand, Odds, Value};
use crate::pool::End;

/// The option that is taken.
#[derive(Clone)]
pub(in crate::notation) struct Choice {
    pub option: usize,
    /// The value of each loop's name.
    pub turn: Vec<Value>,
}

/// The best option so far.
struct Leader {
    choice: Choice,
    result: Measured,
    /// The odds of its single value.
    worth: Odds,
}

impl<'a> Evaluator<'a> {
    pub(super) fn best(&mut self, best: &'a Best) -> Result<Odds> {
        let Measured { odds, mut risk } = self.leader(best)?.result;
        // Among the rolls that are not cut short, another option might seem best.
        risk.distrust(super::risk::Trust::Bound);
        self.risk.and(&risk);
        Ok(odds)
    }

    /// What a player does, with explosions followed to this depth.
    pub fn choice(&mut self, best: &'a Best, depth: Option<u32>) -> Result<Choice> {
        self.following.depth = depth;
        Ok(self.leader(best)?.choice)
    }

    fn leader(&mut self, best: &'a Best) -> Result<Leader> {
        let mut leader = None;
        self.try_turns(best, &best.loops, &mut leader)?;
        leader.ok_or_else(|| {
            Error::input("no-options", "there is nothing to choose from").with_hint("leave at least one option")
        })
    }

    /// Tries each turn of these loops, given the values of those before.
    fn try_turns(&mut self, best: &'a Best, loops: &[Loop], leader: &mut Option<Leader>) -> Result<()> {
        let Some((Loop { name, over }, inner)) = loops.split_first() else { return self.try_options(best, leader) };
        for value in self.values_of_loop(*over)? {
            self.bind(*name, value);
            self.try_turns(best, inner, leader)?;
        }
        Ok(())
    }

    fn try_options(&mut self, best: &'a Best, leader: &mut Option<Leader>) -> Result<()> {
        if let Some(filter) = best.filter
            && !self.settled(filter).and_then(|()| self.holds(filter))?
        {
            return Ok(());
        }
        let store = self.store;
        let better = if best.goal == End::Top { Ordering::Greater } else { Ordering::Less };
        for (option, expr) in best.options.iter().enumerate() {
            let result = self.measured(|this| this.odds(*expr))?;
            let number = |value| worth_of(value, store).and_then(|worth| store.fraction(worth).map(|_| worth));
            let worth = if result.odds.is_whole() {
                Ok(result.odds.clone())
            } else {
                self.arithmetic().map(&result.odds, number)
            };
            let worth = worth.map_err(|error| self.program.about(error, *expr))?;
            let order =
                leader.as_ref().map(|leader| self.arithmetic().order_of_means(&worth, &leader.worth)).transpose()?;
            if order.is_none_or(|order| order == better) {
                let turn = best.loops.iter().map(|one| self.names[one.name.index()]).collect();
                *leader = Some(Leader { choice: Choice { option, turn }, result, worth });
            }
        }
        Ok(())
    }

    /// Refuses dice in what says which options there are.
    fn settled(&self, expr: crate::notation::check::Expr) -> Result<()> {
        if !self.program[expr].facts.rolls {
            return Ok(());
        }
        let error =
            Error::input("dice-in-choice", "which options there are cannot depend on dice that are rolled here");
        Err(self.program.about(error, expr).with_hint("roll them first, with let"))
    }

    /// In the order in which they are preferred, if they are equally good.
    fn values_of_loop(&mut self, over: Over) -> Result<Vec<Value>> {
        let faces = |hand: Hand| hand.faces().iter().map(|showing| showing.face).collect();
        match over {
            Over::Range { first, last } => {
                self.settled(first).and(self.settled(last))?;
                self.range(first, last).map(faces)
            }
            Over::Faces(pool) => self.settled(pool).and_then(|()| Ok(faces(self.store.hand(self.value(pool)?)))),
            Over::Subsets(pool) => {
                self.settled(pool)?;
                let hand = self.store.hand(self.value(pool)?);
                hand.subsets(self.meter)?.iter().map(|subset| self.store.pool(subset)).collect()
            }
        }
    }
}
