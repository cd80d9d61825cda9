//! Whether a roll gives a number, a yes or no, or a name; and that names are used only as results.

use super::syntax::{Expr, Node, Sides, Source, Term};
use crate::error::{Error, Result};
use crate::report::Meaning;

/// The meaning of a whole roll.
pub(super) fn meaning(root: &Expr, texts: &[String]) -> Result<Meaning> {
    Ok(match Checker::default().kind(root)? {
        Kind::Number => Meaning::Number,
        Kind::YesNo => Meaning::YesNo,
        Kind::Name => Meaning::Names(texts.to_vec()),
        Kind::Contest => Meaning::Names(["win", "tie", "lose"].map(String::from).to_vec()),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    YesNo,
    Name,
    Contest,
}

#[derive(Default)]
struct Checker {
    /// The names that stand for a yes or no.
    questions: rustc_hash::FxHashSet<usize>,
}

impl Checker {
    fn numbers<'a>(&mut self, parts: impl IntoIterator<Item = &'a Expr>, result: Kind) -> Result<Kind> {
        for part in parts {
            if self.kind(part)? == Kind::Name {
                let error = Error::input("named-result", "a named result stands where a number is needed");
                return Err(error
                    .at(part.span)
                    .with_hint("names can only be the final results, as in if d6 > 3 then \"hit\" else \"miss\""));
            }
        }
        Ok(result)
    }

    fn term(&mut self, term: &Term) -> Result<Kind> {
        match &term.source {
            Source::Dice(count, Sides::Numbered(sides)) => self.numbers([count, sides], Kind::Number),
            Source::Dice(count, _) => self.numbers([count], Kind::Number),
            Source::Members(members) => self.numbers(members, Kind::Number),
            Source::Loose(terms, _) => terms.iter().try_fold(Kind::Number, |_, term| self.term(term)),
        }
    }

    fn kind(&mut self, expr: &Expr) -> Result<Kind> {
        match &expr.node {
            Node::Number(_) => Ok(Kind::Number),
            Node::Name(name) => Ok(if self.questions.contains(name) { Kind::YesNo } else { Kind::Number }),
            Node::Text(_) => Ok(Kind::Name),
            Node::Dice(term) => self.term(term),
            Node::Brackets(inner) => self.kind(inner),
            Node::Negate(inner) | Node::Ask(_, _, inner) => self.numbers([&**inner], Kind::Number),
            Node::Not(inner) => self.numbers([&**inner], Kind::YesNo),
            Node::Chain(first, rest) => {
                self.numbers([&**first].into_iter().chain(rest.iter().map(|part| &part.1)), Kind::Number)
            }
            Node::All(parts) | Node::Any(parts) => self.numbers(parts, Kind::YesNo),
            Node::Compare(comparison) => self.numbers([&comparison.left, &comparison.right], Kind::YesNo),
            Node::Versus(sides) => self.numbers(&sides[..], Kind::Contest),
            Node::Call(_, arguments) => self.numbers(arguments, Kind::Number),
            Node::Let(bindings, body) => {
                for (name, value) in bindings {
                    match self.kind(value)? {
                        Kind::YesNo => drop(self.questions.insert(*name)),
                        Kind::Name => drop(self.numbers([value], Kind::Name)?),
                        _ => {}
                    }
                }
                self.kind(body)
            }
            Node::If(branches, otherwise) => {
                self.numbers(branches.iter().map(|branch| &branch.0), Kind::Number)?;
                let mut all = self.kind(&branches[0].1)?;
                for result in branches[1..].iter().map(|branch| &branch.1).chain([&**otherwise]) {
                    let kind = self.kind(result)?;
                    if (kind == Kind::Name) != (all == Kind::Name) {
                        let error = Error::input("named-result", "if one result is named, all must be").at(result.span);
                        return Err(error.with_hint("put every result in quotes, or none"));
                    }
                    all = if kind == all { all } else { Kind::Number };
                }
                Ok(all)
            }
        }
    }
}
