//! The grammar of a whole roll. Dice terms are in `terms`, and their modifiers in `modifiers`.
//!
//! ```text
//! question = "let" name "=" body ";" question | body ["vs" body]
//! body     = "let" name "=" body ";" body | "if" body "then" body "else" body | any
//! any      = all {"or" all}          all = not {"and" not}          not = "not" not | sum [relation sum]
//! sum      = product {("+" | "-") product}          product = unary {("*" | "x" | "/" | "//" | "%") unary}
//! unary    = ("+" | "-") unary | atom [("**" | "^") unary]
//! ```

use rustc_hash::FxHashMap;

use super::clean::NOT_EQUAL;
use super::lex::Lexer;
use super::syntax::{Comparison, Expr, Node, Operator, Relation};
use crate::error::{Error, Note, Result, Span};
use crate::limits::{self, MAX_NESTING};
use crate::options::{Dialect, Options};

const COMMANDS: [&str; 6] = ["/roll", "/gmroll", "/gr", "/r", "!roll", "!r"];
pub(super) const KEYWORDS: [&str; 14] =
    ["let", "if", "then", "else", "and", "or", "not", "vs", "adv", "dis", "highest", "lowest", "nth", "count"];

pub(super) struct Name {
    pub text: String,
    pub is_pool: bool,
    pub used: bool,
}

pub(super) struct Parsed {
    pub root: Expr,
    /// The names from `--set`, and then those from `let`.
    pub names: Vec<Name>,
    /// The named results, in the order of their first mention.
    pub texts: Vec<String>,
    pub notes: Vec<Note>,
}

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub dialect: Dialect,
    pub notes: Vec<Note>,
    pub names: Vec<Name>,
    /// For each name, its meanings that are in scope, innermost last.
    pub scope: FxHashMap<String, Vec<usize>>,
    pub texts: FxHashMap<String, usize>,
    /// A last word `adv` or `dis` that has yet to find its d20: which, its place, and where the d20 must start.
    pub advantage: Option<(bool, Span, usize)>,
    depth: usize,
}

pub(super) fn parse(text: &str, options: &Options) -> Result<Parsed> {
    limits::check_source(text.len())?;
    let (lexer, dialect) = (Lexer::new(text), options.dialect);
    let (notes, names, scope, texts) = Default::default();
    let mut parser = Parser { lexer, dialect, notes, names, scope, texts, advantage: None, depth: 0 };
    for crate::sweep::Sweep { name, .. } in &options.sweeps {
        parser.declare(name.clone(), false).map_err(|error| Error::call("bad-option", error.message()))?;
    }
    parser.lexer.skip_space();
    let start = parser.lexer.at;
    let command = COMMANDS.iter().any(|command| parser.lexer.eat(command));
    if command && parser.lexer.word().len() > 1 {
        parser.lexer.at = start + 1;
        return Err(parser.lexer.expected("a command").with_hint(format!("the commands are {}", COMMANDS.join(" "))));
    }
    parser.lexer.skip_space();
    for (word, higher) in [("adv", true), ("dis", false)] {
        let found = || Some((higher, parser.lexer.take_last_word(word)?, parser.lexer.at));
        parser.advantage = parser.advantage.or_else(found);
    }
    let root = parser.body_or_question(true)?;
    parser.ending(command)?;
    if let Some((_, span, _)) = parser.advantage {
        let error =
            Error::input("no-d20", format!("`{}` needs a roll that starts with 1d20", parser.lexer.typed(span)));
        return Err(error.at(span).with_hint("write the advantage out, as in 2d20kh1 or 2d20kl1"));
    }
    let mut texts: Vec<_> = parser.texts.into_iter().collect();
    crate::paced::sort_short(&mut texts, |text| text.1 as i64);
    Ok(Parsed { root, names: parser.names, texts: texts.into_iter().map(|text| text.0).collect(), notes: parser.notes })
}

impl Parser<'_> {
    pub fn note(&mut self, note: Note) {
        if self.notes.len() < limits::MAX_NOTES {
            self.notes.push(note);
        }
    }

    /// Starts a node: skips the space before it, and gives its first letter's index.
    pub fn start(&mut self) -> usize {
        self.lexer.skip_space();
        self.lexer.at
    }

    pub fn node(&self, node: Node, start: usize) -> Expr {
        Expr { node, span: self.lexer.since(start) }
    }

    pub fn require(&mut self, sign: &str, hint: &str) -> Result<()> {
        let is_word = sign.starts_with(char::is_alphabetic);
        if if is_word { self.lexer.keyword(sign) } else { self.lexer.sign(sign) } {
            return Ok(());
        }
        self.lexer.skip_space();
        Err(self.lexer.expected(&format!("`{sign}`")).with_hint(hint))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(limits::too_deep().at(self.lexer.here()));
        }
        self.depth += 1;
        let parsed = crate::stack::deeper(|| parse(self));
        self.depth -= 1;
        parsed
    }

    /// What follows the roll: nothing, or words that a chat command would take for a comment.
    fn ending(&mut self, command: bool) -> Result<()> {
        let end = self.lexer.at;
        let start = self.start();
        let Some(first) = self.lexer.peek() else { return Ok(()) };
        let word = self.lexer.word();
        let wordy = start > end && first.is_alphabetic() && !self.sees_dice() && !KEYWORDS.contains(&word.as_str());
        let digit = self.lexer.skip_words();
        let span = self.lexer.since(start);
        if wordy && (matches!(self.dialect, Dialect::Roll20 | Dialect::Avrae) || (command && !digit)) {
            self.note(
                Note::new("comment", format!("`{}` is taken for a comment", self.lexer.typed(span).trim())).at(span),
            );
            return Ok(());
        }
        self.lexer.at = start;
        let hint = match first {
            _ if wordy && self.modifier_name().is_some() && word.len() < 4 => {
                "a modifier touches its dice, as in 4d6kh3"
            }
            _ if wordy => "put # before a comment, or a label in square brackets",
            ')' | '}' | ']' => "this bracket closes nothing",
            ',' => "write decimals with a point, and a group in braces, as in {d6,d8}kh1",
            'x' => "to multiply, write *",
            _ if self.sees_dice() => "a dice term has no spaces; join two terms with + or vs",
            '0'..='9' | '(' => "join the two with +, * or vs",
            _ => "remove it, or put # before a comment",
        };
        Err(self.lexer.expected("an operator or the end").with_hint(hint))
    }

    pub fn body(&mut self) -> Result<Expr> {
        self.body_or_question(false)
    }

    fn body_or_question(&mut self, whole: bool) -> Result<Expr> {
        let start = self.start();
        let mut bindings = Vec::new();
        while self.lexer.keyword("let") {
            let at = self.start();
            let name = self.lexer.word();
            if name.is_empty() {
                return Err(self.lexer.expected("a name").with_hint("write let r = d20; ..."));
            }
            self.lexer.at += name.chars().count();
            let span = self.lexer.since(at);
            self.require("=", "a name has letters and underscores only, as in let r = d20; ...")?;
            let value = self.nested(Self::body)?;
            self.require(";", "end the binding with a semicolon, as in let r = d20; r + 5")?;
            bindings.push((self.declare(name, value.term().is_some()).map_err(|error| error.at(span))?, value));
        }
        let inner = self.start();
        let mut body = if self.lexer.keyword("if") { self.choice(inner)? } else { self.logic(false)? };
        if whole && self.lexer.keyword("vs") {
            let other = self.nested(Self::body)?;
            body = self.node(Node::Versus(Box::new([body, other])), inner);
        }
        for (name, _) in &bindings {
            self.scope.get_mut(&self.names[*name].text).and_then(Vec::pop);
        }
        Ok(if bindings.is_empty() { body } else { self.node(Node::Let(bindings, Box::new(body)), start) })
    }

    fn choice(&mut self, start: usize) -> Result<Expr> {
        let mut branches = Vec::new();
        loop {
            let condition = self.nested(Self::body)?;
            self.require("then", "write if ... then ... else ...")?;
            branches.push((condition, self.nested(Self::body)?));
            self.require("else", "every if needs an else, such as else 0")?;
            if !self.lexer.keyword("if") {
                let otherwise = self.nested(Self::body)?;
                return Ok(self.node(Node::If(branches, Box::new(otherwise)), start));
            }
        }
    }

    fn logic(&mut self, all: bool) -> Result<Expr> {
        let (start, mut parts) = (self.start(), Vec::new());
        while parts.is_empty() || self.lexer.keyword(if all { "and" } else { "or" }) {
            parts.push(if all { self.comparison()? } else { self.logic(true)? });
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => self.node(if all { Node::All(parts) } else { Node::Any(parts) }, start),
        })
    }

    /// A relation that starts at the next letter.
    pub fn relation(&mut self) -> Option<Relation> {
        use Relation::*;
        let signs = [
            (">=", AtLeast),
            ("<=", AtMost),
            ("==", Equal),
            ("!=", Unequal),
            ("<>", Unequal),
            (">", Greater),
            ("<", Less),
            ("=", Equal),
        ];
        let unequal = self.lexer.eat(NOT_EQUAL.encode_utf8(&mut [0; 4]));
        if unequal { Some(Unequal) } else { signs.into_iter().find(|sign| self.lexer.eat(sign.0)).map(|sign| sign.1) }
    }

    fn comparison(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.lexer.keyword("not") {
            let inner = self.nested(Self::comparison)?;
            return Ok(self.node(Node::Not(Box::new(inner)), start));
        }
        let left = self.chain(false)?;
        let end = self.lexer.at;
        let touches =
            self.start() == end && left.last_term().is_some_and(|term| term.span.end == self.lexer.since(start).end);
        let Some(relation) = self.relation() else {
            self.lexer.at = end;
            return Ok(left);
        };
        let other = self.start();
        let number = self.lexer.signed().ok().flatten().filter(|_| !self.sees_dice() && self.lexer.peek() != Some('.'));
        self.lexer.at = other;
        let doubt = number
            .filter(|_| self.dialect == Dialect::Default && relation != Relation::Unequal)
            .map(|number| (number, touches));
        let right = self.chain(false)?;
        let comparison = self.node(Node::Compare(Box::new(Comparison { left, relation, right, doubt })), start);
        let end = self.lexer.at;
        let second = self.start();
        if self.relation().is_some() {
            let error =
                Error::input("chained-comparison", "comparisons cannot be chained").at(self.lexer.since(second));
            return Err(error.with_hint("name the roll and use and: let r = d6; 1 < r and r < 4"));
        }
        self.lexer.at = end;
        Ok(comparison)
    }

    fn operator(&mut self, product: bool) -> Option<Operator> {
        use Operator::*;
        let end = self.lexer.at;
        let spaced = self.start() > end;
        let modulo = if matches!(self.dialect, Dialect::Roll20 | Dialect::Foundry) { Remainder } else { Modulo };
        let signs: &[_] = match product {
            true => &[("*", Multiply), ("//", DivideDown), ("/", Divide), ("%", modulo), ("x ", Multiply)],
            false => &[("+", Add), ("-", Subtract)],
        };
        let found = signs.iter().find(|sign| (spaced || sign.0 != "x ") && self.lexer.eat(sign.0));
        if found.is_none() {
            self.lexer.at = end;
        }
        found.map(|sign| sign.1)
    }

    pub fn chain(&mut self, product: bool) -> Result<Expr> {
        let start = self.start();
        let part = |parser: &mut Self| if product { parser.nested(Self::unary) } else { parser.chain(true) };
        let (first, mut rest) = (part(self)?, Vec::new());
        while let Some(operator) = self.operator(product) {
            rest.push((operator, part(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.node(Node::Chain(Box::new(first), rest), start) })
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.lexer.eat("+") {
            return self.nested(Self::unary);
        } else if self.lexer.eat("-") {
            let inner = self.nested(Self::unary)?;
            return Ok(self.node(Node::Negate(Box::new(inner)), start));
        }
        let base = self.atom()?;
        if self.lexer.sign("**") || self.lexer.sign("^") {
            let power = self.nested(Self::unary)?;
            return Ok(self.node(Node::Chain(Box::new(base), vec![(Operator::Power, power)]), start));
        }
        Ok(base)
    }
}
