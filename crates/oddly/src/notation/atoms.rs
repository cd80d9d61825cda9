//! Parses what operators join: numbers, names, calls and brackets.

use super::parse::{KEYWORDS, Name, Parser};
use super::syntax::{Asking, Expr, FUNCTIONS, Fraction, Function, Node};
use crate::error::{Error, Result};

impl Parser<'_> {
    pub fn declare(&mut self, text: String, is_pool: bool) -> Result<usize> {
        let taken = KEYWORDS.contains(&text.as_str()) || FUNCTIONS.iter().any(|function| function.0 == text);
        if taken || ["d", "w", "df", "wf", "x"].contains(&text.as_str()) {
            let error =
                Error::input("reserved-name", format!("`{text}` has a meaning of its own, so it cannot be a name"));
            return Err(error.with_hint("choose another, such as r"));
        }
        self.scope.entry(text.clone()).or_default().push(self.names.len());
        self.names.push(Name { text, is_pool, used: false });
        Ok(self.names.len() - 1)
    }

    pub fn known(&self, word: &str) -> Option<usize> {
        self.scope.get(word)?.last().copied()
    }

    pub fn atom(&mut self) -> Result<Expr> {
        let start = self.start();
        let atom = match self.lexer.peek() {
            _ if self.sees_dice() => self.dice(Expr::number(1, self.lexer.here()), start)?,
            Some('0'..='9') => self.number(start)?,
            Some('.') if self.lexer.sees_digit(1) => self.number(start)?,
            Some('@') => return Err(self.sheet_reference()),
            Some('?') if self.lexer.sees("?{") => return Err(self.sheet_reference()),
            Some('{') => self.braces(start)?,
            Some('(') => self.brackets("(", ")", start)?,
            Some('[') if self.lexer.sees("[[") => self.brackets("[[", "]]", start)?,
            Some('"') => return self.text(start),
            Some(first) if first.is_alphabetic() || first == '_' => self.named(start)?,
            _ => return Err(self.lexer.expected("a number or dice").with_hint("a roll looks like 2d6+3")),
        };
        self.labels()?;
        Ok(atom)
    }

    pub fn sheet_reference(&mut self) -> Error {
        let start = self.lexer.at;
        self.lexer.at += 1;
        if !(self.lexer.eat("{") && self.lexer.until('}').is_some()) {
            self.lexer.at += self.lexer.word().chars().count();
        }
        let span = self.lexer.since(start);
        let error = Error::input("unsupported", format!("`{}` refers to a character sheet", self.lexer.typed(span)));
        error.at(span).with_hint("write the number in its place, or a name with --set name=3")
    }

    fn labels(&mut self) -> Result<()> {
        loop {
            let end = self.lexer.at;
            let start = self.start();
            if self.lexer.sees("[[") || !self.lexer.eat("[") {
                self.lexer.at = end;
                return Ok(());
            }
            if self.lexer.until(']').is_none() {
                return Err(Error::input("syntax", "this label has no closing `]`").at(self.lexer.since(start)));
            }
            if let Some(name) = self.modifier_name().filter(|_| !self.lexer.sees("!=")) {
                let at = self.lexer.at;
                self.lexer.at += name.len();
                let error = Error::input("modifier-after-label", "a modifier cannot follow a label");
                return Err(error.at(self.lexer.since(at)).with_hint("put the label last, as in 2d6ro1[fire]"));
            }
        }
    }

    fn number(&mut self, start: usize) -> Result<Expr> {
        let mut number = Fraction::from(i128::from(self.lexer.whole()?.unwrap_or(0)));
        if self.lexer.sees_digit(1) && self.lexer.eat(".") {
            let point = self.lexer.at;
            let decimals = self.lexer.whole().ok().flatten().filter(|_| self.lexer.at - point <= 18);
            let too_fine =
                || Error::input("overflow", "a number can have at most 18 decimals").at(self.lexer.since(start));
            number += Fraction::new(decimals.ok_or_else(too_fine)?.into(), 10i128.pow((self.lexer.at - point) as u32));
        }
        let number = super::fraction::fitted(number).map_err(|error| error.at(self.lexer.since(start)))?;
        let number = self.node(Node::Number(number), start);
        if self.sees_dice() || matches!(self.lexer.word().as_str(), "d" | "w") {
            self.dice(number, start)
        } else {
            Ok(number)
        }
    }

    fn text(&mut self, start: usize) -> Result<Expr> {
        self.lexer.at += 1;
        let Some(inside) = self.lexer.until('"') else {
            return Err(Error::input("syntax", "this name has no closing quote").at(self.lexer.since(start)));
        };
        let next = self.texts.len();
        let number = *self.texts.entry(self.lexer.typed(inside).to_owned()).or_insert(next);
        Ok(self.node(Node::Text(number), start))
    }

    pub fn list(&mut self, closer: &str) -> Result<Vec<Expr>> {
        let mut members = vec![self.body()?];
        while self.lexer.sign(",") {
            members.push(self.body()?);
        }
        self.require(closer, "close the bracket").map(|()| members)
    }

    fn brackets(&mut self, opener: &str, closer: &str, start: usize) -> Result<Expr> {
        self.lexer.eat(opener);
        let mut members = self.list(closer)?;
        if members.len() > 1 {
            return self.group(members, start);
        }
        let inner = members.remove(0);
        if self.sees_dice() {
            let count = self.node(Node::Brackets(Box::new(inner)), start);
            return self.dice(count, start);
        }
        match inner.node {
            Node::Dice(term) if self.modifier_name().is_some() && !self.lexer.sees("!=") => {
                self.modified_again(*term, start)
            }
            _ => Ok(self.node(Node::Brackets(Box::new(inner)), start)),
        }
    }

    fn named(&mut self, start: usize) -> Result<Expr> {
        let word = self.lexer.word();
        if ["d", "w"].contains(&word.as_str()) {
            return self.dice(Expr::number(1, self.lexer.here()), start);
        } else if ["highest", "lowest", "nth", "count"].contains(&word.as_str()) {
            return self.asking(&word, start);
        } else if KEYWORDS.contains(&word.as_str()) {
            let opens = ["let", "if", "not"].contains(&word.as_str());
            let hint = if opens { "put this part in brackets" } else { "a roll looks like 2d6+3" };
            return Err(self.lexer.expected("a number or dice").with_hint(hint));
        }
        self.lexer.at += word.chars().count();
        if let Some(&(_, function)) = FUNCTIONS.iter().find(|function| function.0 == word) {
            return self.call(&word, function, start);
        }
        if let Some(name) = self.known(&word) {
            self.names[name].used = true;
            return Ok(self.node(Node::Name(name), start));
        }
        let hint = match word.strip_suffix('d').filter(|_| self.lexer.sees_digit(0)) {
            Some(count) => format!("to roll that many dice, put the name in brackets: ({count})d6"),
            None if ["output", "function", "loop", "set"].contains(&word.as_str()) => {
                "for an AnyDice program, use `oddly run`".into()
            }
            None if self.lexer.sees("(") => {
                "the functions are floor, ceil, round, abs, min, max, repeat, rounds, highest, lowest, nth and count"
                    .into()
            }
            None => format!("give it a number with --set {word}=15, or a roll with let {word} = d20;"),
        };
        Err(Error::input("unknown-name", format!("`{word}` has no value")).at(self.lexer.since(start)).with_hint(hint))
    }

    fn call(&mut self, name: &str, function: Function, start: usize) -> Result<Expr> {
        let (wanted, example) = match function {
            Function::Min | Function::Max => (None, "d6, d8"),
            Function::Repeat => (Some(2), "3, d6+1"),
            Function::Rounds => (Some(2), "d8+3, 30"),
            _ => (Some(1), "d6/2"),
        };
        let hint = format!("write it as in {name}({example})");
        self.require("(", &hint)?;
        let arguments = self.list(")")?;
        if let Some(wanted) = wanted.filter(|wanted| *wanted != arguments.len()) {
            let message = format!("{name} takes {}", if wanted == 1 { "one value" } else { "two values" });
            return Err(Error::input("syntax", message).at(self.lexer.since(start)).with_hint(hint));
        }
        Ok(self.node(Node::Call(function, arguments), start))
    }

    fn asking(&mut self, word: &str, start: usize) -> Result<Expr> {
        let rest = match word {
            "count" => "p >= 5",
            "nth" => "p, 2",
            _ => "p",
        };
        let hint = format!("name the dice first, as in let p = 4d6; {word}({rest})");
        self.lexer.at += word.len();
        self.require("(", &hint)?;
        self.start();
        let pool = self.lexer.word();
        let Some(name) = self.known(&pool).filter(|&name| self.names[name].is_pool) else {
            return Err(self.lexer.expected("the name of some dice").with_hint(hint));
        };
        self.lexer.at += pool.chars().count();
        self.start();
        let (asking, argument) = match word {
            "count" => {
                let relation = self.relation().ok_or_else(|| self.lexer.expected("a comparison").with_hint(&hint))?;
                (Asking::Count(relation), self.chain(false)?)
            }
            "nth" => (Asking::Nth, self.require(",", &hint).and_then(|()| self.body())?),
            _ => {
                let dice = if self.lexer.eat(",") { self.body()? } else { Expr::number(1, self.lexer.here()) };
                (if word == "highest" { Asking::Highest } else { Asking::Lowest }, dice)
            }
        };
        self.require(")", &hint)?;
        Ok(self.node(Node::Ask(name, asking, Box::new(argument)), start))
    }
}
