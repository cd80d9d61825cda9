//! Rolls the single values of a typed tree.

use std::rc::Rc;

use oddly_core::error::{Note, Result};
use oddly_core::meter::Meter;
use oddly_core::outcome::{Relation, Value};
use rustc_hash::FxHashMap;

use super::log::Log;
use super::throw::Thrower;
use crate::arithmetic::Operator;
use crate::checked::Checked;
use crate::fallen::{self, Fallen};
use crate::odds::Memory;
use crate::ops::{Nodes, Slot};
use crate::plan;
use crate::rules::DieFaces;
use crate::tree::{Binder, Definition, Expr, Op, Scope};
use crate::world::World;

/// Gives the value of a figure from a simulation. It gets the figure's node, the values of the names that its copy in the
/// plan reads, and the percent of a percentile.
pub(crate) type Estimator<'a> = dyn FnMut(Expr, &[Value], Option<Value>, &mut Memory) -> Result<Value> + 'a;

pub(crate) struct Rolling<'a> {
    pub checked: &'a Checked,
    pub thrower: &'a mut Thrower,
    /// The odds that choices are made by.
    pub memory: &'a mut Memory,
    /// How far dice explode, if that has been settled.
    pub depth: Option<u32>,
    pub(super) names: Vec<Named>,
    /// How many calls of definitions that call themselves are waiting for a result.
    pub open_calls: usize,
    /// The body of each `fresh` argument so far, by its copy in the plan.
    pub written_closures: FxHashMap<plan::Expr, Expr>,
    /// A simulation keeps none.
    pub log: Option<Log>,
    /// Without one, figures are solved.
    pub estimator: Option<&'a mut Estimator<'a>>,
    /// The dice that have been made for nodes which read no name but those that are set. A long run is one too.
    pub(super) fixed_dice: FxHashMap<Expr, Option<Rc<DieFaces>>>,
}

/// What a name holds.
#[derive(Clone)]
pub(super) enum Named {
    Unrolled,
    /// It may be a failure, which counts only if the name is read.
    Value(Value),
    Pool(Rc<Fallen>),
}

impl<'a> World<'a> for Rolling<'a> {
    type Expr = Expr;

    fn nodes(&self) -> &'a Nodes<Expr> {
        &self.checked.tree
    }

    fn checked(&self) -> &'a Checked {
        self.checked
    }

    fn meter(&self) -> &Meter {
        &self.thrower.meter
    }

    /// The notes come from the odds, which see every way that the dice can fall.
    fn note(&mut self, _: Note) {}

    #[inline]
    fn bind(&mut self, name: Slot, value: Value) {
        self.names[name.index()] = Named::Value(value);
    }

    #[inline]
    fn value_of_name(&mut self, name: Slot) -> Result<Value> {
        if let Named::Value(value) = self.names[name.index()] {
            return Ok(value);
        }
        self.roll_name(name)?;
        Ok(if let Named::Value(value) = self.names[name.index()] { value } else { Value::UNSET })
    }

    fn value_of_other(&mut self, expr: Expr) -> Result<Value> {
        let Checked { tree, store, .. } = self.checked;
        match &tree[expr].op {
            Op::Dice(term) => match self.quick_total(term, expr)? {
                Some(total) => Ok(total),
                None => self.term(term)?.worth(store),
            },
            Op::Repeat { times, each } => self.repeat(*times, *each),
            Op::Rounds { each, target } => self.rounds(*each, *target),
            Op::Ask(ask) => fallen::answer(self, ask),
            Op::Call(call) => self.call(call, expr),
            Op::Figure(figure) => self.figure(figure, expr),
            Op::LongRun(long_run) => self.long_run(*long_run, expr),
            Op::Closure(body) => self.closure(*body),
            Op::RollClosure(closure) => self.follow(*closure),
            Op::Best(best) => self.choose(best, expr).and_then(|option| self.value(option)),
            Op::Bind(Binder::Let(names, body)) => self.roll_names(names).and_then(|()| self.value(*body)),
            Op::Bind(Binder::Scope(scope)) => {
                let body = self.open_scope(scope);
                self.value(body)
            }
            _ => unreachable!("the rest is arithmetic"),
        }
    }
}

impl<'a> Rolling<'a> {
    pub fn new(
        checked: &'a Checked,
        thrower: &'a mut Thrower,
        memory: &'a mut Memory,
        depth: Option<u32>,
    ) -> Rolling<'a> {
        Rolling {
            checked,
            thrower,
            memory,
            depth,
            names: vec![Named::Unrolled; checked.tree.names.len()],
            open_calls: 0,
            written_closures: FxHashMap::default(),
            log: None,
            estimator: None,
            fixed_dice: FxHashMap::default(),
        }
    }

    /// Rolls a part from its start, within the limits of one roll.
    pub fn roll(&mut self, part: Expr) -> Result<Value> {
        self.thrower.start_roll()?;
        self.value(part)
    }

    /// Forgets the values that a scope's names had, and gives its body.
    pub fn open_scope(&mut self, scope: &Scope) -> Expr {
        scope.names.iter().for_each(|name| self.names[name.index()] = Named::Unrolled);
        scope.body
    }

    /// Rolls the names of some `let`s in the order written, but for those that nothing needs.
    pub fn roll_names(&mut self, names: &[Slot]) -> Result<()> {
        let tree = &self.checked.tree;
        names.iter().filter(|name| tree.name(**name).is_needed).try_for_each(|name| self.roll_name(*name))
    }

    /// Rolls what a name stands for, unless that has been done.
    pub fn roll_name(&mut self, name: Slot) -> Result<()> {
        let Checked { tree, store, .. } = self.checked;
        if let Named::Unrolled = self.names[name.index()] {
            let rolled = oddly_core::stack::deeper(|| match &tree.name(name).definition {
                Definition::Given => Ok(Named::Unrolled),
                Definition::Value(value) => self.value(*value).map(Named::Value),
                Definition::Pool(pool) => fallen::pool(self, pool).map(|pool| Named::Pool(Rc::new(pool))),
            });
            self.names[name.index()] = rolled.or_else(|error| store.defer(Err(error)).map(Named::Value))?;
        }
        Ok(())
    }

    fn repeat(&mut self, times: Expr, each: Expr) -> Result<Value> {
        let mut total = None;
        for _ in 0..self.count(times, "the number of repeats")? {
            self.thrower.count_step()?;
            let next = self.value(each)?;
            total = Some(total.map_or(Ok(next), |so_far| self.checked.store.add(so_far, next))?);
        }
        Ok(total.unwrap_or(Value::ZERO))
    }

    fn rounds(&mut self, each: Expr, target: Expr) -> Result<Value> {
        let store = &self.checked.store;
        let target = self.value(target)?;
        let mut total = Value::ZERO;
        let mut rounds = 0;
        while Relation::Less.holds_of(total, target, store)? {
            self.thrower.count_step()?;
            total = Operator::Add.on_values(total, self.value(each)?, store)?;
            rounds += 1;
        }
        Ok(Value::count(rounds))
    }
}
