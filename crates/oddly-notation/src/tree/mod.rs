//! The typed tree, in which every name is a number, and every part is either a single value or a pool.
//!
//! It keeps the order of the text, so real dice are rolled from it. `let p = 5d6; count(p >= 5) + 1` is a [`Scope`] with
//! two names: the pool `p`, and the answer to the question about it. Its body adds 1 to that answer.
//!
//! [`builder`] makes it from the typed syntax. The other files here each build one kind of thing.

mod builder;
mod calls;
mod each;
mod loops;
mod names;
mod pools;
mod studies;
mod tables;
mod values;
mod words;

use oddly_core::error::Span;
use oddly_report::Unit;

pub(crate) use builder::build;

use crate::ops::{self, Facts, FactsOf, NodeRef, Nodes, Part, Parts, Role, Slot, Study, Sweep};

/// A node of the tree, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expr(u32);

impl NodeRef for Expr {
    type Binder = Binder;

    fn of_index(index: usize) -> Expr {
        Expr(index as u32)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) type Op = ops::Op<Expr>;
pub(crate) type Pool = ops::Pool<Expr>;

#[derive(Clone)]
pub(crate) enum Binder {
    Scope(Scope),
    /// The names of some `let`s in the order written, which is how their dice are thrown. They belong to a scope.
    Let(Vec<Slot>, Expr),
}

/// Something that is worked out afresh each time, with names of its own: an output, the body of a definition, of
/// `repeat` or of `each`, an option of `best`. A name is rolled when it is first needed, and at most once.
#[derive(Clone)]
pub(crate) struct Scope {
    /// Only those that the body needs, each after those that it needs itself.
    pub names: Vec<Slot>,
    pub body: Expr,
}

pub(crate) struct Tree {
    pub nodes: Nodes<Expr>,
    /// The first are those of the sweeps.
    pub names: Vec<Name>,
    pub functions: Vec<Function>,
    pub outputs: Vec<Output>,
    set_names: usize,
    pub sweeps: Vec<Sweep<Expr>>,
    /// The names in quotes and the fields of records, in the order first written.
    pub texts: Vec<String>,
    pub fields: Vec<String>,
}

pub(crate) struct Name {
    pub definition: Definition,
    /// Those of its definition.
    pub facts: Facts,
    /// What the text calls it, if anything.
    pub word: Option<String>,
    /// Its value is a pool, and not a total or a list.
    pub holds_dice: bool,
    /// The result of its scope depends on it.
    pub is_needed: bool,
    /// How many scopes it is inside.
    depth: usize,
}

pub(crate) enum Definition {
    /// It gets its value from outside: a parameter, a loop's variable or a `set` name.
    Given,
    Value(Expr),
    Pool(Pool),
}

/// A definition that is called, rather than inlined.
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<Slot>,
    pub body: Expr,
    /// Functions that can call each other have the same number here, and any that they call has a lower one.
    pub component: usize,
    /// It can call itself, perhaps through others.
    pub is_recursive: bool,
    /// Every result is 0 or 1, so that it is its own truth.
    pub gives_zero_or_one: bool,
    /// What has to be assumed of a call, before the body is known.
    facts: Facts,
}

pub(crate) struct Output {
    pub label: String,
    pub spelled: String,
    pub span: Span,
    pub body: Expr,
    /// The place of the test after `given`.
    pub condition: Option<Span>,
    /// The values of names that nothing reads, and that depend on no other. They still have to make sense.
    pub unread: Vec<Expr>,
    pub results: Results,
    pub study: Study<Expr>,
}

/// What an output's type says of how it is shown.
pub(crate) struct Results {
    pub is_yes_or_no: bool,
    /// It is `a vs b`.
    pub is_contest: bool,
    /// The names in quotes, and the fields of the records, by their numbers.
    pub texts: Vec<usize>,
    pub fields: Vec<usize>,
    /// Of each of those fields.
    pub units: Vec<Unit>,
    pub is_percent: bool,
    /// It rolls no dice outside its figures.
    pub is_figure: bool,
}

impl std::ops::Deref for Tree {
    type Target = Nodes<Expr>;

    #[inline]
    fn deref(&self) -> &Nodes<Expr> {
        &self.nodes
    }
}

impl FactsOf<Expr> for Tree {
    fn nodes(&self) -> &Nodes<Expr> {
        &self.nodes
    }

    fn facts_of_function(&self, function: usize) -> &Facts {
        &self.functions[function].facts
    }

    fn facts_of_named_pool(&self, _: Slot) -> Option<&Facts> {
        None
    }
}

impl Tree {
    pub fn name(&self, slot: Slot) -> &Name {
        &self.names[slot.index()]
    }

    pub fn is_set_name(&self, slot: Slot) -> bool {
        slot.index() < self.set_names
    }

    /// What there is to a node. For a scope, that includes what its names stand for.
    pub fn parts_of(&self, op: &Op) -> Parts<Expr> {
        let mut parts = Parts::new();
        match op {
            Op::Bind(Binder::Let(_, body)) => parts.push(Part::Expr(*body, Role::Once)),
            Op::Bind(Binder::Scope(scope)) => {
                parts.push(Part::Expr(scope.body, Role::Once));
                for &name in &scope.names {
                    parts.push(Part::Binds(name));
                    match &self.name(name).definition {
                        Definition::Given => {}
                        Definition::Value(value) => parts.push(Part::Expr(*value, Role::Once)),
                        Definition::Pool(pool) => pool.visit(&mut |part| parts.push(part)),
                    }
                }
            }
            _ => op.visit(&mut |part| parts.push(part)),
        }
        parts
    }

    /// These names and all that they need, of those that are wanted. Each comes after those that it needs.
    pub fn in_order_of_need(&self, names: &[Slot], is_wanted: &dyn Fn(Slot) -> bool) -> Vec<Slot> {
        enum Task {
            Visit(Slot),
            Emit(Slot),
        }
        if names.is_empty() {
            return Vec::new();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let mut in_order = Vec::new();
        let mut tasks: Vec<Task> = names.iter().rev().map(|name| Task::Visit(*name)).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Emit(name) => in_order.push(name),
                Task::Visit(name) if is_wanted(name) && seen.insert(name) => {
                    tasks.push(Task::Emit(name));
                    tasks.extend(self.name(name).facts.free.iter().rev().map(|need| Task::Visit(*need)));
                }
                Task::Visit(_) => {}
            }
        }
        in_order
    }

    /// The name of the definition that a place is in.
    pub fn definition_around(&self, place: ops::Place) -> Option<&str> {
        let is_around = |function: &&Function| {
            let body = self[function.body].place.span;
            body.start <= place.span.start && place.span.end <= body.end
        };
        let inlined = place.inlined_for.map(|call| &self.inlined_calls[call as usize].name);
        inlined.or_else(|| self.functions.iter().find(is_around).map(|function| &function.name)).map(String::as_str)
    }
}
