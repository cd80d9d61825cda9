//! The functions that come with the notation, such as `max`, `count` and `draw`. A definition of the same name wins.

use rustc_hash::FxHashMap;

use super::names::{Env, Local, Meaning};
use super::outline::POOL_WORDS;
use super::{Lowerer, Want};
use crate::error::{Error, Note, Result, Span};
use crate::notation::arithmetic::{Function, Operator};
use crate::notation::check::program::PoolNames;
use crate::notation::check::questions::QUESTIONS;
use crate::notation::check::tree::*;
use crate::notation::spell::spelled;
use crate::notation::syntax::{self, Node};
use crate::outcome::Value;
use crate::pool::End;

/// How a function is written.
struct Usage {
    word: &'static str,
    fewest: usize,
    most: usize,
    example: &'static str,
}

const MANY: usize = usize::MAX;

const fn usage(word: &'static str, fewest: usize, most: usize, example: &'static str) -> Usage {
    Usage { word, fewest, most, example }
}

const USAGES: [Usage; 21] = [
    usage("floor", 1, 1, "d6/2"),
    usage("ceil", 1, 1, "d6/2"),
    usage("round", 1, 1, "d6/2"),
    usage("abs", 1, 1, "d6 - d6"),
    usage("min", 1, MANY, "d6, d8"),
    usage("max", 1, MANY, "d6, d8"),
    usage("repeat", 2, 2, "3, d6+1"),
    usage("rounds", 2, 2, "d8+3, 30"),
    usage("highest", 1, 2, "4d6, 3"),
    usage("lowest", 1, 2, "4d6, 3"),
    usage("nth", 2, 2, "4d6, 2"),
    usage("count", 1, 1, "5d6 >= 5"),
    usage("only", 1, 1, "5d6 >= 5"),
    usage("size", 1, 1, "3d6!"),
    usage("join", 1, MANY, "2d6, d8"),
    usage("without", 2, 2, "4d6, 3d6"),
    usage("pairs", 1, 1, "3d6 > 2d6"),
    usage("draw", 2, 2, "cards{1..13: 4}, 5"),
    usage("each", 1, 1, "v * v for v in 3d6"),
    usage("best", 1, MANY, "d8, d4 + 2"),
    usage("worst", 1, MANY, "d8, d4 + 2"),
];

pub(super) fn functions<'a>() -> impl Iterator<Item = &'a str> {
    USAGES.iter().map(|usage| usage.word).chain(QUESTIONS.iter().map(|question| question.word))
}

pub(super) fn is_function(word: &str) -> bool {
    functions().any(|known| known == word)
}

/// As in "takes two values".
pub(super) fn values(count: usize) -> String {
    match count {
        0 => "no values".into(),
        1 => "one value".into(),
        2 => "two values".into(),
        _ => format!("{count} values"),
    }
}

/// Where a name was first used in some way, in the output or definition that is being lowered.
#[derive(Default)]
pub(super) struct Mentions {
    asked_about: FxHashMap<String, Span>,
    drawn_from: FxHashMap<String, Span>,
}

impl<'a> Lowerer<'a> {
    /// The definition that a call is of, if any. Otherwise it is a function's, and its shape is checked.
    fn called_definition(&self, call: &syntax::Call, span: Span, env: Env) -> Result<Option<usize>> {
        let word = &*call.name.text;
        let definition = self.outline.definitions.get(word).copied();
        let refuse = |message: String, example: &str| {
            Err(self.at(Error::input("syntax", message), span).with_hint(format!("write it as in {example}")))
        };
        if !call.loops.is_empty() && (definition.is_some() || !["each", "best", "worst"].contains(&word)) {
            return refuse("`for` stands only in each, best and worst".into(), "each(v * v for v in 3d6)");
        } else if definition.is_some() {
            return Ok(definition);
        } else if word == "subsets" {
            return refuse(
                "`subsets` stands only in a loop of best or worst".into(),
                "best(score(kept) for kept in subsets(p))",
            );
        }
        let question = QUESTIONS.iter().find(|question| question.word == word);
        let of_question = question.map(|question| usage(question.word, 1, 1 + question.defaults.len(), "5d6"));
        let Some(usage) = USAGES.iter().chain(&of_question).find(|usage| usage.word == word) else {
            return Err(self.unknown_function(&call.name, env));
        };
        let example = format!("{word}({})", usage.example);
        let most = if call.loops.is_empty() { usage.most } else { 1 };
        match call.arguments.len() {
            _ if word == "each" && call.loops.is_empty() => refuse("each needs a `for`".into(), &example),
            count if count < usage.fewest => refuse(format!("{word} takes {}", values(usage.fewest)), &example),
            count if count > most && most == usage.fewest => refuse(format!("{word} takes {}", values(most)), &example),
            count if count > most => refuse(format!("{word} takes at most {}", values(most)), &example),
            _ => Ok(None),
        }
    }

    pub(super) fn called_value(
        &mut self,
        expr: &'a syntax::Expr,
        call: &'a syntax::Call,
        env: Env,
        want: Want,
    ) -> Result<Expr> {
        if let Some(definition) = self.called_definition(call, expr.span, env)? {
            return self.call(definition, &call.arguments, expr.span, env, want);
        }
        let arguments = &call.arguments[..];
        let op = match &*call.name.text {
            "min" => self.extreme(Operator::Min, expr, arguments, env)?,
            "max" => self.extreme(Operator::Max, expr, arguments, env)?,
            "repeat" if want == Want::Single => {
                Op::Repeat { times: self.single(&arguments[0], env)?, each: self.repeated(&arguments[1], env)? }
            }
            "rounds" => {
                Op::Rounds { each: self.repeated(&arguments[0], env)?, target: self.single(&arguments[1], env)? }
            }
            "best" => self.best(End::Top, call, env, want)?,
            "worst" => self.best(End::Bottom, call, env, want)?,
            word if POOL_WORDS.contains(&word) => return self.value_of_pool(expr, env, want),
            word => match Function::named(word) {
                Some(function) => Op::Function(function, self.single(&arguments[0], env)?),
                None => {
                    let ask = self.question(expr, call, env)?;
                    return self.ask(ask, expr);
                }
            },
        };
        self.add(op, expr.span)
    }

    fn extreme(
        &mut self,
        operator: Operator,
        call: &syntax::Expr,
        arguments: &'a [syntax::Expr],
        env: Env,
    ) -> Result<Op> {
        if let [only] = arguments {
            let (word, by_dice) = if operator == Operator::Max { ("max", "highest") } else { ("min", "lowest") };
            let note =
                Note::new("total-of-dice", format!("{word} of one value is that value, and dice count as their total"));
            let hint = format!("for the {by_dice} die, write {by_dice}({})", spelled(only, self.dialect));
            self.note(note.at(call.span).with_hint(hint));
        }
        let first = self.single(&arguments[0], env)?;
        let link = |argument| Ok(Link { operator, operand: self.single(argument, env)? });
        Ok(Op::Chain(first, arguments[1..].iter().map(link).collect::<Result<_>>()?))
    }

    /// What `repeat` or `rounds` rolls again and again.
    fn repeated(&mut self, each: &'a syntax::Expr, env: Env) -> Result<Expr> {
        let scope = self.scope(each.span, |this| this.single(each, env))?;
        let mut rolled_once = None;
        each.visit(&mut |part| {
            if let Node::Name(word) = &part.node
                && self.names_a_roll(word, env)
            {
                rolled_once.get_or_insert(word);
            }
        });
        if let Some(word) = rolled_once.filter(|_| !self.program[scope].facts.rolls) {
            let note =
                Note::new("rolled-once", format!("`{word}` is rolled once, and has the same value every time here"));
            self.note(note.at(each.span).with_hint("to roll each time, write the dice here, or use def or fresh"));
        }
        Ok(scope)
    }

    fn question(&mut self, expr: &'a syntax::Expr, call: &'a syntax::Call, env: Env) -> Result<Ask> {
        let first = &call.arguments[0];
        let total_of = |pool| Ask { asking: Asking::Worth, pools: vec![pool] };
        Ok(match &*call.name.text {
            "nth" => total_of(self.keep(Ranks::Nth, expr, call, env)?),
            "count" => total_of(self.tested(first, expr.span, env, Tested::AreCounted)?),
            "size" => {
                let over = self.asked_pool(first, expr.span, env)?;
                let each =
                    Each { over, face: self.given_name(), count: None, body: self.constant(Value::ONE, expr.span)? };
                total_of(self.pool_at(PoolOp::Each(Box::new(each)), expr.span))
            }
            "pairs" => {
                let Node::Compare(both) = &first.bare().node else {
                    let error = Error::input("syntax", "pairs takes a comparison of two pools");
                    return Err(self.at(error, first.span).with_hint("write it as in pairs(3d6 > 2d6)"));
                };
                let pools =
                    vec![self.asked_pool(&both.left, expr.span, env)?, self.asked_pool(&both.right, expr.span, env)?];
                Ask { asking: Asking::Pairs(both.relation), pools }
            }
            word => {
                let question =
                    QUESTIONS.iter().find(|question| question.word == word).expect("the call has been checked");
                let pools = vec![self.asked_pool(first, expr.span, env)?];
                let numbers = call.arguments[1..].iter().map(|number| self.known_value(number, env));
                Ask { asking: Asking::Word(question, numbers.collect::<Result<_>>()?), pools }
            }
        })
    }

    pub(super) fn called_pool(&mut self, expr: &'a syntax::Expr, call: &'a syntax::Call, env: Env) -> Result<Pool> {
        let span = expr.span;
        let arguments = &call.arguments[..];
        let op = match (self.called_definition(call, span, env)?, &*call.name.text) {
            (Some(definition), _) if self.is_written_out_as_pool(definition) => {
                return self.written_out(definition, arguments, span, env, Self::pool);
            }
            (None, "highest") => return self.keep(Ranks::At(End::Top), expr, call, env),
            (None, "lowest") => return self.keep(Ranks::At(End::Bottom), expr, call, env),
            (None, "only") => return self.tested(&arguments[0], span, env, Tested::AreKept),
            (None, "each") => return self.each(call, 0, span, env),
            (None, "repeat") => PoolOp::Repeat {
                times: self.known_value(&arguments[0], env)?,
                each: self.repeated(&arguments[1], env)?,
            },
            (None, "join") => PoolOp::Join(arguments.iter().map(|pool| self.pool(pool, env)).collect::<Result<_>>()?),
            (None, "without") => {
                PoolOp::Without(Box::new([self.dice(&arguments[0], env)?, self.pool(&arguments[1], env)?]))
            }
            (None, "draw") => {
                self.check_second_draw(&arguments[0], span);
                PoolOp::Draw {
                    from: Box::new(self.dice(&arguments[0], env)?),
                    cards: self.known_value(&arguments[1], env)?,
                }
            }
            _ => return self.listed_pool(expr, env),
        };
        Ok(self.pool_at(op, span))
    }

    fn keep(&mut self, ranks: Ranks, expr: &syntax::Expr, call: &'a syntax::Call, env: Env) -> Result<Pool> {
        let from = Box::new(self.asked_pool(&call.arguments[0], expr.span, env)?);
        let Some(number) = call.arguments.get(1) else {
            let number = self.constant(Value::ONE, expr.span)?;
            return Ok(self.pool_at(PoolOp::Keep { from, ranks, number }, expr.span));
        };
        if let (Ranks::At(end), Some(_)) = (ranks, number.first_dice())
            && !self.may_be_pool(&call.arguments[0], env)
        {
            let word = if end == End::Top { "max" } else { "min" };
            let note =
                Note::new("count-of-dice", "the second value here is how many dice to keep, and the first is one die");
            self.note(note.at(expr.span).with_hint(format!("to pick between two rolls, write {word}(...)")));
        }
        let number = self.known_value(number, env)?;
        Ok(self.pool_at(PoolOp::Keep { from, ranks, number }, expr.span))
    }

    /// A pool that stands where a sum of dice would be a slip.
    pub(super) fn dice(&mut self, pool: &'a syntax::Expr, env: Env) -> Result<Pool> {
        if matches!(pool.bare().node, Node::Chain(..) | Node::Negate(_)) && pool.first_dice().is_some() {
            let error = Error::input("not-a-pool", "arithmetic on dice gives one total, and not the dice");
            return Err(self.at(error, pool.span).with_hint("to put dice together, write join(2d6, d8)"));
        }
        self.pool(pool, env)
    }

    /// The pool that the question at `question` is about.
    pub(super) fn asked_pool(&mut self, expr: &'a syntax::Expr, question: Span, env: Env) -> Result<Pool> {
        let mut pool = self.dice(expr, env)?;
        if let Node::Name(word) = &expr.bare().node
            && let Some(Meaning::Definition(_)) = self.meaning(word, env)
            && *self.mentions.asked_about.entry(word.clone()).or_insert(question) != question
            && self.program.facts_of_pool(&mut pool, PoolNames::AreFree).rolls
        {
            let note =
                Note::new("rolled-twice", format!("`{word}` is a definition, so it is rolled again for this question"));
            self.note(note.at(expr.span).with_hint(format!("to ask about one roll, write let p = {word}; first")));
        }
        Ok(pool)
    }

    fn check_second_draw(&mut self, deck: &syntax::Expr, draw: Span) {
        if let Node::Name(word) = &deck.bare().node
            && *self.mentions.drawn_from.entry(word.clone()).or_insert(draw) != draw
        {
            let note = Note::new(
                "drawn-twice",
                format!("this draws from all of `{word}` again, as if the other cards were put back"),
            );
            self.note(note.at(draw).with_hint(format!("for a second hand, write draw(without({word}, first), n)")));
        }
    }

    /// The dice of `count(test)` or `only(test)`.
    fn tested(&mut self, test: &'a syntax::Expr, question: Span, env: Env, tested: Tested) -> Result<Pool> {
        let mut walk = TestWalk { die: self.given_name(), subject: None, env };
        let mut body = self.test_of_one_die(test, &mut walk)?;
        let over = self.asked_pool(walk.subject.expect("a test has a comparison"), question, env)?;
        if tested == Tested::AreKept {
            let kept = Branch { condition: body, result: self.add(Op::Name(walk.die), question)? };
            let no_dice = self.constant(Value::NO_DICE, question)?;
            body = self.add(Op::If(vec![kept], no_dice), question)?;
        }
        Ok(self.pool_at(PoolOp::Each(Box::new(Each { over, face: walk.die, count: None, body })), question))
    }

    /// The test with one die in place of the pool. Its right sides are worked out once, beforehand.
    fn test_of_one_die(&mut self, test: &'a syntax::Expr, walk: &mut TestWalk<'a>) -> Result<Expr> {
        let mut parts = |this: &mut Self, parts: &'a [syntax::Expr]| {
            parts
                .iter()
                .map(|part| crate::stack::deeper(|| this.test_of_one_die(part, walk)))
                .collect::<Result<Vec<_>>>()
        };
        let op = match &test.bare().node {
            Node::All(all) => Op::All(parts(self, all)?),
            Node::Any(any) => Op::Any(parts(self, any)?),
            Node::Not(inner) => Op::Not(parts(self, std::slice::from_ref(inner))?[0]),
            Node::Compare(both) => {
                let left = self.one_die(&both.left, walk)?;
                Op::Compare(left, both.relation, self.known_value(&both.right, walk.env)?)
            }
            _ => return Err(self.not_a_test(test.span)),
        };
        self.add(op, test.span)
    }

    fn one_die(&mut self, left: &'a syntax::Expr, walk: &mut TestWalk<'a>) -> Result<Expr> {
        let (pool, field) = match &left.bare().node {
            Node::Field(pool, field) => (pool.bare(), Some(self.field_number(field)?)),
            _ => (left.bare(), None),
        };
        let subject = *walk.subject.get_or_insert(pool);
        let is_the_same = std::ptr::eq(subject, pool) || spelled(subject, self.dialect) == spelled(pool, self.dialect);
        let is_arithmetic = matches!(pool.node, Node::Chain(..) | Node::Negate(_) | Node::Number(_) | Node::Text(_));
        let is_of_a_pool = matches!(&pool.node, Node::Call(call) if Function::named(&call.name.text).is_some());
        if !is_the_same || is_arithmetic || is_of_a_pool {
            return Err(self.not_a_test(left.span));
        }
        let die = self.add(Op::Name(walk.die), left.span)?;
        field.map_or(Ok(die), |field| self.add(Op::Field(die, field), left.span))
    }

    fn not_a_test(&self, span: Span) -> Error {
        let error = Error::input("syntax", "each comparison in this test needs the same pool alone on its left");
        let hint =
            "write count(p >= 5 and p < 10); for any other test, each(v % 2 == 0 for v in p) counts the dice that pass";
        self.at(error, span).with_hint(hint)
    }

    /// `each(...)`, from the loop with this index on.
    fn each(&mut self, call: &'a syntax::Call, index: usize, span: Span, outer: Env) -> Result<Pool> {
        let one = &call.loops[index];
        let over = match &one.last {
            None => self.asked_pool(&one.over, span, outer)?,
            Some(last) => {
                let range =
                    PoolOp::Range { first: self.known_value(&one.over, outer)?, last: self.known_value(last, outer)? };
                self.pool_at(range, one.over.span.to(last.span))
            }
        };
        let mut env = self.frame(outer);
        let mut variable = |this: &mut Self, word: &'a syntax::Word| {
            let slot = this.given_name();
            this.bind(&mut env, &word.text, Local::Single(slot));
            slot
        };
        let face = variable(self, &one.name);
        let count = one.count_name.as_ref().map(|word| variable(self, word));
        let body = self.scope(call.arguments[0].span, |this| this.each_body(call, index + 1, span, env))?;
        Ok(self.pool_at(PoolOp::Each(Box::new(Each { over, face, count, body })), span))
    }

    /// What one turn of the loops before this index gives.
    fn each_body(&mut self, call: &'a syntax::Call, index: usize, span: Span, env: Env) -> Result<Expr> {
        if index < call.loops.len() {
            let mut pool = self.each(call, index, span, env)?;
            self.list_outer_pools(&mut pool, self.scopes.len())?;
            return self.add(Op::Ask(Box::new(Ask { asking: Asking::Listed, pools: vec![pool] })), span);
        }
        let die = self.single(&call.arguments[0], env)?;
        let Some(filter) = &call.filter else { return Ok(die) };
        let passing = Branch { condition: self.single(filter, env)?, result: die };
        let no_dice = self.constant(Value::NO_DICE, filter.span)?;
        self.add(Op::If(vec![passing], no_dice), span)
    }
}

/// What becomes of the dice that pass a test.
#[derive(Clone, Copy, PartialEq)]
enum Tested {
    AreCounted,
    AreKept,
}

struct TestWalk<'a> {
    /// The name for one die.
    die: Slot,
    /// The pool on the left of the first comparison.
    subject: Option<&'a syntax::Expr>,
    env: Env,
}
