//! The grammar. It hands each piece to the compiler as soon as it is read, so there is no tree.
//!
//! ```text
//! statement = VARIABLE ":" expr | "if" expr block ["else" (if | block)] | "loop" VARIABLE "over" expr block
//!           | "output" expr ["named" STRING] | "set" STRING "to" (STRING | expr) | "function" ":" signature block
//!           | "result" ":" expr
//! expr      = unary {operator unary}          unary = {"d" | "+" | "-" | "!" | "#"} atom
//! atom      = NUMBER | VARIABLE | "(" expr ")" | "{" parts "}" | "[" {WORD | expr} "]" | "legacy" STRING
//! ```

use super::code::{Binary, Instruction, Parameter, Program, Register, Relation, Setting, Type, Unary};
use super::compile::{Compiler, Operand};
use super::hints::{self, Expected, Place};
use super::lex::{Kind, Slip, Slips, Token, lex};
use crate::error::{Error, Note, Result, Span};
use crate::limits::{self, MAX_NESTING};
use crate::meter::Meter;

struct Parser<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    at: usize,
    compiler: Compiler,
    /// The slips mended so far, in the second pass.
    slips: Option<Slips>,
    in_function: bool,
    /// The state of the loop whose own block is being read.
    looped: Option<Register>,
    depth: usize,
    /// Where the statement being read began.
    statement: usize,
}

/// Compiles a program as it is or, failing that, with its slips mended and a note for each kind.
pub(super) fn compile(source: &str, meter: &Meter) -> Result<(Program, Vec<Note>)> {
    let pass = |tokens: &[Token], slips| {
        let mut parser = Parser {
            source,
            tokens,
            at: 0,
            compiler: Compiler::default(),
            slips,
            in_function: false,
            looped: None,
            depth: 0,
            statement: 0,
        };
        while parser.peek() != Kind::End {
            parser.statement()?;
        }
        Ok((parser.compiler, parser.slips.unwrap_or_default()))
    };
    let (tokens, _) = lex(source, None);
    let (compiler, slips) = pass(&tokens, None).or_else(|first: Error| {
        let (mended, slips) = lex(source, Some(&tokens));
        pass(&mended, Some(slips)).map_err(|_: Error| first)
    })?;
    Ok((compiler.finish(meter)?, hints::slip_notes(slips, source)))
}

fn operator(kind: Kind) -> Option<(Binary, u8)> {
    Some(match kind {
        Kind::Word("d") => (Binary::Dice, 7),
        Kind::Sign("@") => (Binary::At, 6),
        Kind::Sign("^") => (Binary::Power, 5),
        Kind::Sign("*") => (Binary::Multiply, 4),
        Kind::Sign("/") => (Binary::Divide, 4),
        Kind::Sign("+") => (Binary::Add, 3),
        Kind::Sign("-") => (Binary::Subtract, 3),
        Kind::Sign("&") => (Binary::And, 1),
        Kind::Sign("|") => (Binary::Or, 1),
        Kind::Sign(sign) => (Binary::Compare(Relation::of(sign)?), 2),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Kind<'a> {
        self.tokens[self.at].kind
    }

    fn second(&self) -> Kind<'a> {
        self.tokens.get(self.at + 1).map_or(Kind::End, |token| token.kind)
    }

    fn next(&mut self) -> Span {
        self.at += 1;
        self.tokens[self.at - 1].span
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let seen = self.peek() == kind;
        self.at += usize::from(seen);
        seen
    }

    fn error(&self, expected: Expected) -> Error {
        let Parser { source, tokens, at, in_function, statement, .. } = *self;
        hints::syntax_error(&Place { source, tokens, at, statement, in_function }, expected)
    }

    fn require(&mut self, kind: Kind, expected: Expected) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.error(expected)) }
    }

    fn text(&mut self, expected: Expected) -> Result<(&'a str, usize)> {
        let Kind::Text(text) = self.peek() else { return Err(self.error(expected)) };
        let span = self.next();
        Ok((text, span.start + self.source[span.start..].chars().next().map_or(1, char::len_utf8)))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(limits::too_deep().at(self.tokens[self.at].span));
        }
        self.depth += 1;
        let parsed = crate::stack::deeper(|| parse(self));
        self.depth -= 1;
        parsed
    }

    fn skip_semicolons(&mut self) -> bool {
        let span = self.tokens[self.at].span;
        let Some(slips) = self.slips.as_mut().filter(|_| self.tokens[self.at].kind == Kind::Stray(';')) else {
            return false;
        };
        slips.push((Slip::Semicolon, span, String::new()));
        while self.eat(Kind::Stray(';')) {}
        true
    }

    fn statement(&mut self) -> Result<()> {
        if self.skip_semicolons() {
            return Ok(());
        }
        let (before, start) = (std::mem::replace(&mut self.statement, self.at), self.tokens[self.at].span);
        match self.peek() {
            Kind::Variable(name) if self.second() == Kind::Sign(":") => {
                self.at += 2;
                let value = self.expression(0)?;
                self.compiler.assign(name, value);
            }
            Kind::Word("if") => self.choice()?,
            Kind::Word("loop") => {
                self.at += 1;
                let Kind::Variable(name) = self.peek() else { return Err(self.error(Expected::LoopVariable)) };
                self.at += 1;
                self.require(Kind::Word("over"), Expected::Over)?;
                let over = self.expression(0)?;
                let (state, end) = self.compiler.looped(name, over);
                self.block(Some(state))?;
                end(&mut self.compiler);
            }
            Kind::Word("result") if self.in_function => {
                self.at += 1;
                self.require(Kind::Sign(":"), Expected::Colon)?;
                let value = self.expression(0)?;
                let from = self.compiler.spend(value);
                self.compiler.emit(Instruction::Return { from }, value.span);
                self.compiler.assigned = None;
                self.skip_semicolons();
                if !matches!(self.peek(), Kind::Sign("}") | Kind::End) {
                    return Err(self.error(Expected::AfterResult));
                }
            }
            Kind::Word("output") if !self.in_function => {
                self.at += 1;
                self.output(start)?;
            }
            Kind::Word("set") if !self.in_function => self.setting()?,
            Kind::Word("function") if !self.in_function => self.function()?,
            _ if self.is_lone_expression() => {
                self.slips.iter_mut().for_each(|slips| {
                    slips.push((Slip::NoOutput, start, format!("output {}", &self.source[start.start..start.end])))
                });
                self.output(start)?;
                self.skip_semicolons();
                self.require(Kind::End, Expected::Statement)?;
                self.at -= 1;
            }
            _ => {
                self.statement = before;
                return Err(self.error(Expected::Statement));
            }
        }
        Ok(())
    }

    /// At the start of a line, in a program that has no `output`.
    fn is_lone_expression(&self) -> bool {
        let new_line = || {
            self.at == 0
                || self.source[self.tokens[self.at - 1].span.end..self.tokens[self.at].span.start]
                    .contains(['\n', '\r'])
        };
        self.slips.is_some()
            && self.depth == 0
            && new_line()
            && !self.tokens.iter().any(|token| token.kind == Kind::Word("output"))
    }

    fn output(&mut self, start: Span) -> Result<()> {
        let value = self.expression(0)?;
        let label = match self.eat(Kind::Word("named")) {
            true => Some(self.text(Expected::Name).map(|(text, start)| self.compiler.label(text, start))?),
            false => None,
        };
        let from = self.compiler.spend(value);
        self.compiler.emit(Instruction::Output { from, label, looped: self.looped }, self.since(start));
        Ok(())
    }

    fn block(&mut self, looped: Option<Register>) -> Result<()> {
        let (opener, outer) = (self.tokens[self.at].span, std::mem::replace(&mut self.looped, looped));
        self.require(Kind::Sign("{"), Expected::Block)?;
        while !self.eat(Kind::Sign("}")) {
            if self.peek() == Kind::End {
                return Err(self.error(Expected::Closer("}", opener)));
            }
            self.nested(Self::statement)?;
        }
        self.looped = outer;
        Ok(())
    }

    fn choice(&mut self) -> Result<()> {
        let (before, mut ends) = (self.compiler.assigned.clone(), Vec::new());
        let mut otherwise = true;
        while otherwise && self.eat(Kind::Word("if")) {
            let condition = self.expression(0)?;
            let skip = self.compiler.unless(condition);
            self.block(None)?;
            otherwise = self.eat(Kind::Word("else"));
            let jump = otherwise.then(|| self.compiler.emit(Instruction::Jump { target: 0 }, condition.span));
            ends.push((jump, std::mem::replace(&mut self.compiler.assigned, before.clone())));
            self.compiler.land(skip);
        }
        if otherwise {
            self.block(None)?;
        }
        for (jump, assigned) in ends {
            jump.into_iter().for_each(|jump| self.compiler.land(jump));
            self.compiler.join(assigned);
        }
        Ok(())
    }

    fn setting(&mut self) -> Result<()> {
        let start = self.next();
        let (name, _) = self.text(Expected::Setting)?;
        self.require(Kind::Word("to"), Expected::To)?;
        let word = if let Kind::Text(word) = self.peek() { Some(word) } else { None };
        let value = if word.is_some() {
            let span = self.next();
            self.compiler.number(1, span)
        } else {
            self.expression(0)?
        };
        let (from, span) = (self.compiler.spend(value), self.since(start));
        let setting = match (name, word) {
            ("position order", Some("highest first")) => Setting::HighestFirst(true),
            ("position order", Some("lowest first")) => Setting::HighestFirst(false),
            ("maximum function depth", None) => Setting::FunctionDepth,
            ("explode depth", None) => Setting::ExplodeDepth,
            _ => {
                self.compiler.program.errors.push(hints::bad_setting(name));
                self.compiler.emit(Instruction::Fail { error: self.compiler.program.errors.len() as u32 - 1 }, span);
                return Ok(());
            }
        };
        self.compiler.emit(Instruction::Set { setting, from }, span);
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let start = self.next();
        self.require(Kind::Sign(":"), Expected::Colon)?;
        let (mut words, mut parameters) = (Vec::new(), Vec::new());
        while self.peek() != Kind::Sign("{") {
            match self.peek() {
                Kind::Word(word) => words.push(word),
                Kind::Variable(name) => {
                    let span = self.tokens[self.at].span;
                    let typed = self.second() == Kind::Sign(":");
                    self.at += 2 * usize::from(typed);
                    let kind = match self.peek() {
                        Kind::Word("n") => Type::Number,
                        Kind::Word("s") => Type::Sequence,
                        Kind::Word("d") => Type::Die,
                        Kind::Sign("?") => Type::Any,
                        _ if typed => return Err(self.error(Expected::Type)),
                        _ => Type::Any,
                    };
                    words.push("?");
                    parameters.push(Parameter { register: self.compiler.variable(name), kind, span, assigned: false });
                }
                _ => return Err(self.error(Expected::Signature)),
            }
            self.at += 1;
        }
        let end = self.compiler.function(words.join(" "), parameters, self.since(start));
        self.in_function = true;
        self.block(None)?;
        self.in_function = false;
        end(&mut self.compiler);
        Ok(())
    }

    /// Operators that bind more tightly than `above`. All group to the left.
    fn expression(&mut self, above: u8) -> Result<Operand> {
        let mut left = self.nested(Self::unary)?;
        while let Some((operator, binding)) = operator(self.peek()).filter(|operator| operator.1 > above) {
            self.at += 1;
            let right = self.expression(binding)?;
            left = self.compiler.binary(operator, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Operand> {
        let first = self.at;
        while matches!(self.peek(), Kind::Word("d") | Kind::Sign("+" | "-" | "!" | "#")) {
            self.at += 1;
        }
        let prefixes = &self.tokens[first..self.at];
        let mut operand = self.atom()?;
        for Token { kind, span } in prefixes.iter().rev() {
            let whole = span.to(operand.span);
            operand = match kind {
                Kind::Sign("+") => Operand { span: whole, ..operand },
                Kind::Sign("-") => self.compiler.unary(Unary::Negate, operand, whole),
                Kind::Sign("!") => self.compiler.unary(Unary::Not, operand, whole),
                Kind::Sign(_) => self.compiler.unary(Unary::Length, operand, whole),
                _ => {
                    let one = self.compiler.number(1, *span);
                    self.compiler.binary(Binary::Dice, one, operand)
                }
            };
        }
        Ok(operand)
    }

    fn atom(&mut self) -> Result<Operand> {
        let (kind, start) = (self.peek(), self.tokens[self.at].span);
        match kind {
            Kind::Number(digits) => {
                self.at += 1;
                Ok(self.compiler.number(digits.parse().map_err(|_| hints::overflow().at(start))?, start))
            }
            Kind::Variable(name) => {
                self.at += 1;
                Ok(self.compiler.read(name, start))
            }
            Kind::Sign("(") => {
                self.at += 1;
                let inner = self.expression(0)?;
                self.require(Kind::Sign(")"), Expected::Closer(")", start))?;
                Ok(Operand { span: self.since(start), ..inner })
            }
            Kind::Sign("{") => self.sequence(),
            Kind::Sign("[") => self.call(),
            Kind::Word("legacy") if matches!(self.second(), Kind::Text(_)) => {
                self.at += 1;
                let label = self.text(Expected::Name).map(|(text, start)| self.compiler.label(text, start))?;
                Ok(self.compiler.legacy(label, self.since(start)))
            }
            _ => Err(self.error(Expected::Value)),
        }
    }

    fn sequence(&mut self) -> Result<Operand> {
        let (start, mut parts) = (self.next(), Vec::new());
        while !self.eat(Kind::Sign("}")) {
            let first = Some(self.expression(0)?);
            let last = self.eat(Kind::Sign("..")).then(|| self.expression(0)).transpose()?;
            parts.push([first, last, self.eat(Kind::Sign(":")).then(|| self.expression(0)).transpose()?]);
            if self.peek() != Kind::Sign("}") {
                self.require(Kind::Sign(","), Expected::Comma(start))?;
            }
        }
        Ok(self.compiler.sequence(parts, self.since(start)))
    }

    fn call(&mut self) -> Result<Operand> {
        let (start, mut words, mut arguments) = (self.next(), Vec::new(), Vec::new());
        while !self.eat(Kind::Sign("]")) {
            match self.peek() {
                Kind::Word(word) if word != "d" && !(word == "legacy" && matches!(self.second(), Kind::Text(_))) => {
                    words.push(word);
                    self.at += 1;
                }
                Kind::Number(_)
                | Kind::Variable(_)
                | Kind::Word(_)
                | Kind::Sign("(" | "{" | "[" | "+" | "-" | "!" | "#") => {
                    words.push("?");
                    arguments.push(self.expression(0)?);
                }
                _ => return Err(self.error(Expected::Closer("]", start))),
            }
        }
        Ok(self.compiler.call(words.join(" "), arguments, self.since(start)))
    }
}
