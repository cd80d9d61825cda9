//! Writes a roll out again, with nothing left to guess.

use super::parse::Parsed;
use super::syntax::{Action, Asking, Expr, FUNCTIONS, Node, Operator, Part, Relation, Sides, Source, Term, Test};
use crate::options::Dialect;
use crate::pool::Keep;

pub(super) struct Speller<'a> {
    pub parsed: &'a Parsed,
    pub dialect: Dialect,
}

fn join(parts: impl IntoIterator<Item = String>, between: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(between)
}

impl Speller<'_> {
    fn all<'e>(&self, parts: impl IntoIterator<Item = &'e Expr>, between: &str) -> String {
        join(parts.into_iter().map(|part| self.expr(part)), between)
    }

    /// In brackets if it ends with dice, so that a comparison after it is about the total.
    fn closed(&self, expr: &Expr) -> String {
        if expr.last_term().is_some() { format!("({})", self.expr(expr)) } else { self.expr(expr) }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        let name = |name: &usize| &self.parsed.names[*name].text;
        match &expr.node {
            Node::Number(number) if number.is_integer() => number.to_string(),
            Node::Number(number) => format!("({number})"),
            Node::Name(number) => name(number).clone(),
            Node::Text(number) => format!("\"{}\"", self.parsed.texts[*number]),
            Node::Dice(term) => self.term(term),
            Node::Brackets(inner) => format!("({})", self.expr(inner)),
            Node::Negate(inner) => format!("-{}", self.expr(inner)),
            Node::Not(inner) => format!("not {}", self.expr(inner)),
            Node::Chain(first, rest) => rest.iter().fold(self.expr(first), |text, (operator, part)| {
                let sign = match operator {
                    Operator::Add => " + ",
                    Operator::Subtract => " - ",
                    Operator::Multiply => " * ",
                    Operator::Divide => " / ",
                    Operator::DivideDown => " // ",
                    Operator::Modulo | Operator::Remainder => " % ",
                    Operator::Power => " ** ",
                };
                text + sign + &self.expr(part)
            }),
            Node::All(parts) => self.all(parts, " and "),
            Node::Any(parts) => self.all(parts, " or "),
            Node::Compare(both) => {
                format!("{} {} {}", self.closed(&both.left), both.relation.sign(), self.expr(&both.right))
            }
            Node::Versus(sides) => self.all(&sides[..], " vs "),
            Node::Call(function, arguments) => {
                format!("{}({})", FUNCTIONS[*function as usize].0, self.all(arguments, ", "))
            }
            Node::Ask(pool, asking, argument) => match (name(pool), self.expr(argument), asking) {
                (pool, count, Asking::Highest) => format!("highest({pool}, {count})"),
                (pool, count, Asking::Lowest) => format!("lowest({pool}, {count})"),
                (pool, rank, Asking::Nth) => format!("nth({pool}, {rank})"),
                (pool, face, Asking::Count(relation)) => format!("count({pool} {} {face})", relation.sign()),
            },
            Node::Let(bindings, body) => {
                join(
                    bindings.iter().map(|(number, value)| format!("let {} = {}; ", name(number), self.expr(value))),
                    "",
                ) + &self.expr(body)
            }
            Node::If(branches, otherwise) => {
                join(
                    branches
                        .iter()
                        .map(|(test, result)| format!("if {} then {} else ", self.expr(test), self.expr(result))),
                    "",
                ) + &self.expr(otherwise)
            }
        }
    }

    pub fn term(&self, term: &Term) -> String {
        let each = term
            .modifiers
            .iter()
            .find_map(|modifier| if let Action::Add(number) = modifier.action { Some(number) } else { None });
        let source = match &term.source {
            Source::Dice(count, Sides::Numbered(sides)) => format!("{}d{}", self.expr(count), self.expr(sides)),
            Source::Dice(count, Sides::Faces(faces)) => {
                format!("{}d{{{}}}", self.expr(count), join(faces.iter().map(i64::to_string), ","))
            }
            Source::Members(members) => format!("{{{}}}", self.all(members, ", ")),
            Source::Loose(terms, constant) => {
                let constant = Some(each.unwrap_or(*constant)).filter(|constant| *constant != 0);
                format!(
                    "{{{}}}",
                    join(
                        terms.iter().map(|term| self.term(term)).chain(constant.map(|number| number.to_string())),
                        " + "
                    )
                )
            }
        };
        term.modifiers.iter().fold(source, |text, modifier| text + &self.action(&modifier.action, modifier.name))
    }

    fn action(&self, action: &Action, typed: &str) -> String {
        let foundry = self.dialect == Dialect::Foundry;
        let tested = |name: &str, test: &Test, cap: Option<u64>| {
            let name = format!("{name}{}", cap.map(|cap| cap.to_string()).unwrap_or_default());
            let part = |part: &Part| match *part {
                Part::Is(Relation::Greater, number) if number < i64::MAX => format!("{name}>={}", number + 1),
                Part::Is(Relation::Less, number) if number > i64::MIN => format!("{name}<={}", number - 1),
                Part::Is(relation, number) => format!("{name}{}{number}", relation.sign()),
                _ => name.clone(),
            };
            join(test.0.iter().map(part), "")
        };
        match *action {
            Action::Reroll { ref test, again, cap } => tested(
                if again {
                    "rr"
                } else if foundry {
                    "r"
                } else {
                    "ro"
                },
                test,
                cap,
            ),
            Action::Explode { ref test, .. } if typed == "ra" => tested("ra", test, None),
            Action::Explode { ref test, compound, penetrate, once, cap } => {
                let marks = format!("{}{}", if compound { "!!" } else { "!" }, if penetrate { "p" } else { "" });
                // `!=` would be in doubt, and so would `!p` for a drop by face after an explosion.
                tested(
                    if once {
                        "xo"
                    } else if marks == "!" {
                        "x"
                    } else {
                        &marks
                    },
                    test,
                    cap,
                )
            }
            Action::Min(limit) => format!("min{limit}"),
            Action::Max(limit) => format!("max{limit}"),
            Action::Keep(Keep::Highest(count)) => format!("kh{count}"),
            Action::Keep(Keep::Lowest(count)) => format!("kl{count}"),
            Action::Keep(Keep::DropHighest(count)) => format!("dh{count}"),
            Action::Keep(Keep::DropLowest(count)) => format!("dl{count}"),
            Action::Keep(Keep::Ends(high, low)) => format!("kh{high}kl{low}"),
            Action::Filter { ref test, keep } => tested(if keep { "k" } else { "p" }, test, None),
            Action::Success(ref test) if self.dialect == Dialect::Roll20 => tested("", test, None),
            Action::Success(ref test) => tested(if typed == "cf" { "cf" } else { "cs" }, test, None),
            Action::Failure(ref test) => tested(if foundry { "df" } else { "f" }, test, None),
            Action::Keep(_) | Action::Add(_) | Action::Sort => String::new(),
        }
    }
}
