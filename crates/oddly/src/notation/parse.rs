//! The grammar: `[count] "d" (sides | "{" face {"," face} "}")`.

use super::lex::Lexer;
use crate::error::{Result, Span};

pub(super) enum Sides {
    Count(u64),
    Faces(Vec<i64>),
}

pub(super) struct Dice {
    pub count: u64,
    pub sides: Sides,
    pub span: Span,
}

pub(super) fn parse(text: &str) -> Result<Dice> {
    let mut lexer = Lexer::new(text);
    lexer.skip_space();
    let start = lexer.at;
    let count = lexer.whole()?.unwrap_or(1);
    if !lexer.eat("d") {
        return Err(lexer.expected("`d`").with_hint("write a roll such as 3d6"));
    }
    let sides = if lexer.eat("{") {
        let mut faces = Vec::new();
        while !lexer.sign("}") {
            lexer.sign(",");
            faces.push(lexer.signed()?.ok_or_else(|| lexer.expected("a face"))?);
        }
        Sides::Faces(faces)
    } else {
        Sides::Count(lexer.whole()?.ok_or_else(|| lexer.expected("the number of sides"))?)
    };
    let span = lexer.since(start);
    lexer.skip_space();
    if lexer.peek().is_some() { Err(lexer.expected("the end")) } else { Ok(Dice { count, sides, span }) }
}
