//! Builds the tree from the typed syntax: the state that all parts of that share, and the outputs.
//!
//! The same text can be wanted as a single value or as dice: `3d6` is a total in `3d6 + 1`, and a pool in
//! `highest(3d6)`. So each part is built for what is wanted of it.

use oddly_core::error::{Result, Span};
use oddly_core::meter::Meter;
use oddly_core::outcome::{Store, Value};
use oddly_report::Unit;
use rustc_hash::FxHashMap;

use super::calls::Functions;
use super::names::Frames;
use super::pools::AskedBefore;
use super::{Binder, Definition, Expr, Name, Op, Output, Results, Scope, Tree};
use crate::ops::{Facts, FactsOf, Nodes, Place, Slot};
use crate::resolve::Resolved;
use crate::spell::spelled;
use crate::syntax;
use crate::types::{Kinds, Typed};

/// What a single value may be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Want {
    /// A pool gives its total.
    Single,
    /// A pool stays one, as a value. That lists its rolls.
    Listed,
}

pub(super) struct Builder<'a> {
    pub typed: &'a Typed<'a>,
    pub resolved: &'a Resolved<'a>,
    pub store: &'a Store,
    pub meter: &'a Meter,
    pub tree: Tree,
    pub frames: Frames<'a>,
    pub functions: Functions,
    /// How many scopes are open.
    pub depth: usize,
    /// The names that hold the answers to questions about named pools.
    pub answers: FxHashMap<AskedBefore, Slot>,
    /// The nodes that read no name, by their text.
    pub shared: FxHashMap<String, Expr>,
    /// The values of the output's names that nothing reads. `None` while a function is being built.
    pub unread: Option<Vec<Expr>>,
}

/// The tree of those outputs that could be resolved.
pub(crate) fn build(typed: &Typed, store: &Store, meter: &Meter) -> Result<Tree> {
    let resolved = &typed.resolved;
    let tree = Tree {
        nodes: Nodes::new(Vec::new()),
        names: Vec::new(),
        functions: Vec::new(),
        outputs: Vec::new(),
        set_names: resolved.sheet.sweeps.len(),
        sweeps: Vec::new(),
        texts: resolved.texts.iter().map(String::from).collect(),
        fields: resolved.fields.iter().map(String::from).collect(),
    };
    let mut builder = Builder {
        typed,
        resolved,
        store,
        meter,
        tree,
        frames: Frames::default(),
        functions: Functions::default(),
        depth: 0,
        answers: FxHashMap::default(),
        shared: FxHashMap::default(),
        unread: None,
    };
    for _ in &resolved.sheet.sweeps {
        builder.new_name(0, Definition::Given);
    }
    builder.tree.sweeps = resolved.sheet.sweeps.iter().map(|sweep| builder.sweep(*sweep)).collect::<Result<_>>()?;
    for (index, output) in resolved.sheet.outputs.iter().enumerate() {
        if !resolved.calls.is_broken(index) {
            builder.output(output)?;
        }
    }
    builder.waiting_functions()?;
    Ok(builder.tree)
}

fn unit_of(kinds: Kinds) -> Unit {
    match kinds {
        _ if kinds.is_percent() => Unit::Percent,
        _ if kinds.without(Kinds::ZERO) == Kinds::TEST => Unit::YesNo,
        _ => Unit::Plain,
    }
}

impl<'a> Builder<'a> {
    fn output(&mut self, output: &'a syntax::Output) -> Result<()> {
        self.frames.start();
        self.unread = Some(Vec::new());
        let body = self.scoped(&output.body, Want::Single)?;
        let condition = super::studies::condition_of(&output.body);
        let study = self.study(&output.body)?;
        let found = self.typed.of(&output.body).clone().single();
        let results = Results {
            is_yes_or_no: found.kinds.without(Kinds::NAME | Kinds::RECORD) == Kinds::TEST,
            is_contest: found.kinds == Kinds::CONTEST,
            texts: found.texts().collect(),
            fields: found.fields().map(|(field, _)| field).collect(),
            units: found.fields().map(|(_, kinds)| unit_of(kinds)).collect(),
            is_percent: found.kinds.is_percent(),
            is_figure: !found.is_rolled,
        };
        let spelled = spelled(&output.body, self.resolved.dialect);
        let unread = self.unread.take().unwrap_or_default();
        self.tree.outputs.push(Output {
            label: output.label.clone(),
            spelled,
            span: output.body.span,
            body,
            condition,
            unread,
            results,
            study,
        });
        Ok(())
    }

    pub fn may_be_pool(&self, expr: &syntax::Expr) -> bool {
        self.typed.of(expr).may_be_pool
    }

    pub fn place(&self, span: Span) -> Place {
        Place { span, inlined_for: self.frames.inlined_for() }
    }

    pub fn facts_of(&self, op: &Op) -> Facts {
        let mut facts = self.tree.facts_of_parts(op, &self.tree.parts_of(op));
        // Which closure it is given is not known here.
        facts.is_recursive |= matches!(op, Op::RollClosure(_));
        facts
    }

    pub fn add(&mut self, op: Op, span: Span) -> Result<Expr> {
        self.add_at(op, self.place(span))
    }

    fn add_at(&mut self, op: Op, place: Place) -> Result<Expr> {
        let facts = self.facts_of(&op);
        self.tree.nodes.add(op, facts, place, self.meter)
    }

    pub fn constant(&mut self, value: Value, span: Span) -> Result<Expr> {
        self.add(Op::Const(value), span)
    }

    /// A new name, which belongs to the open scope at this depth unless it is given.
    pub fn new_name(&mut self, depth: usize, definition: Definition) -> Slot {
        let facts = match &definition {
            Definition::Given => Facts::default(),
            Definition::Value(value) => self.tree[*value].facts.clone(),
            Definition::Pool(pool) => self.tree.facts_of_pool(pool),
        };
        self.tree.names.push(Name { definition, facts, word: None, holds_dice: false, is_needed: false, depth });
        Slot(self.tree.names.len() as u32 - 1)
    }

    /// A new name that gets its value from outside, for the scope that is about to open.
    pub fn given_name(&mut self) -> Slot {
        self.new_name(self.depth + 1, Definition::Given)
    }

    /// Builds something that is worked out afresh each time.
    pub fn scope(&mut self, span: Span, body: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.depth += 1;
        let body = body(self)?;
        let is_own = |slot: Slot| {
            let name = self.tree.name(slot);
            name.depth == self.depth && !matches!(name.definition, Definition::Given)
        };
        let names = self.tree.in_order_of_need(&self.tree[body].facts.free, &is_own);
        names.iter().for_each(|name| self.tree.names[name.index()].is_needed = true);
        self.depth -= 1;
        self.add(Op::Bind(Binder::Scope(Scope { names, body })), span)
    }

    /// An expression in a scope of its own.
    pub fn scoped(&mut self, expr: &'a syntax::Expr, want: Want) -> Result<Expr> {
        self.scope(expr.span, |this| this.value(expr, want))
    }

    /// The same value in a form that rolls no dice: if it does, it gets a name.
    pub fn known(&mut self, expr: Expr) -> Result<Expr> {
        if self.tree[expr].facts.rolls { self.named(expr) } else { Ok(expr) }
    }

    /// Gives a value a name in the innermost scope, and gives a node that reads it.
    pub fn named(&mut self, expr: Expr) -> Result<Expr> {
        let name = self.new_name(self.depth, Definition::Value(expr));
        self.add_at(Op::Name(name), self.tree[expr].place)
    }

    /// A single value that has to be known before other dice are rolled.
    pub fn known_value(&mut self, expr: &'a syntax::Expr) -> Result<Expr> {
        let value = self.single(expr)?;
        self.known(value)
    }
}
