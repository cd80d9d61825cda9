//! Mistakes that come to light only further on, so that the hint must point back.

use super::{Advice, Expected, Place, point};
use crate::anydice::lex::Kind;

impl Place<'_> {
    pub(super) fn earlier(&self, expected: Expected) -> Option<Advice> {
        self.open_string().or_else(|| self.no_body(expected)).or_else(|| self.unfinished(expected))
    }

    /// A missing quote turns the code up to the next one into a string.
    fn open_string(&self) -> Option<Advice> {
        let before = self.token(-1);
        let runs_on = matches!(before.kind, Kind::Text(text) if text.contains('\n')) && self.touches();
        let opener = crate::error::Span::new(before.span.start, before.span.start + 1);
        point("this string runs on into later lines; close it with \" on its own line", opener).filter(|_| runs_on)
    }

    /// Any word can stand in a function's name, so without a `{` the name swallows the statements below it.
    fn no_body(&self, expected: Expected) -> Option<Advice> {
        if !self.in_function && !matches!(expected, Expected::Signature | Expected::Type) {
            return None;
        }
        let read = &self.tokens[..self.at];
        let start = read
            .windows(2)
            .rposition(|pair| pair[0].kind == Kind::Word("function") && pair[1].kind == Kind::Sign(":"))?;
        let mut name = read[start..].windows(2).take_while(|pair| pair[1].kind != Kind::Sign("{"));
        let swallowed = name.find(|pair| {
            let statement = match pair[1].kind {
                Kind::Word(word) => ["output", "loop", "if", "result", "set", "function"].contains(&word),
                _ => {
                    expected == Expected::Type
                        && pair[1].span == self.token(-2).span
                        && !matches!(self.token(0).kind, Kind::Word(_) | Kind::Variable(_))
                }
            };
            statement && self.source[pair[0].span.end..pair[1].span.start].contains('\n')
        })?;
        let hint =
            "this function has no `{` after its name; put its body in braces, as in function: f X:n { result: X }";
        point(hint, read[start].span.to(swallowed[0].span))
    }

    /// A line that ends too soon takes the start of the next one for its value.
    fn unfinished(&self, expected: Expected) -> Option<Advice> {
        let (last, name) = (self.token(-2), self.token(-1));
        let assignment = self.token(0).kind == Kind::Sign(":") && matches!(name.kind, Kind::Variable(_));
        if expected != Expected::Statement || !assignment || self.at < 2 {
            return None;
        }
        if last.kind != Kind::Sign(":") && self.line(last.span) == self.line(name.span) {
            return point(
                "an assignment is a statement of its own; put it above, or remove the colon",
                self.token(0).span,
            );
        }
        point(format!("a value is missing after `{}`; write one, or remove it", self.typed(last.span)), last.span)
    }
}
