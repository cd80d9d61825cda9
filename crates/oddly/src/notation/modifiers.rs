//! Parses the modifiers of a term, as written.

use super::parse::Parser;
use super::syntax::{Action, Modifier, Part, Relation, Test};
use crate::error::{Error, Note, Result, Span};
use crate::limits::MAX_MODIFIERS;
use crate::options::Dialect;
use crate::pool::Keep;

const NAMES: [&str; 29] = [
    "!!p", "!!", "!p", "!", "min", "max", "mi", "ma", "ro", "rr", "ra", "r", "xo", "x", "e", "kh", "kl", "k", "dl",
    "dh", "df", "d", "pl", "ph", "p", "cs", "cf", "f", "s",
];
const SORTS: [&str; 2] = ["sa", "sd"];
const UNSUPPORTED: [(&str, &str); 16] = [
    ("uo", "unique dice"),
    ("u", "unique dice"),
    ("ms", "the margin of success"),
    ("sf", "subtracting the faces of failures"),
    ("even", "counting even faces"),
    ("odd", "counting odd faces"),
    ("mt", "matching dice"),
    ("m", "matching dice"),
    ("rol", "rerolls by rank"),
    ("roh", "rerolls by rank"),
    ("rrl", "rerolls by rank"),
    ("rrh", "rerolls by rank"),
    ("ral", "rerolls by rank"),
    ("rah", "rerolls by rank"),
    ("el", "explosions by rank"),
    ("eh", "explosions by rank"),
];

/// A test as written: its relation, unless it is a bare number, and its number.
type Written = (Option<Relation>, i64);

impl Parser<'_> {
    /// The longest modifier name that comes next.
    pub fn modifier_name(&self) -> Option<&'static str> {
        let names = NAMES.into_iter().chain(SORTS).chain(UNSUPPORTED.map(|known| known.0));
        names.filter(|name| self.lexer.sees(name)).max_by_key(|name| name.len())
    }

    /// `negative_faces` says whether a minus sign can start a bare number; otherwise it subtracts, as in `1d8!-2`.
    pub fn modifiers(&mut self, term: usize, negative_faces: bool) -> Result<Vec<Modifier>> {
        let mut modifiers: Vec<Modifier> = Vec::new();
        loop {
            let (start, before) = (self.lexer.at, self.lexer.since(term));
            // In Roll20, `cs` and `cf` only colour the dice.
            let counts = |modifier: &Modifier| modifier.name.is_empty() || self.dialect != Dialect::Roll20;
            let counted =
                modifiers.iter().any(|modifier| matches!(modifier.action, Action::Success(_)) && counts(modifier));
            let (name, (action, bare)) = match self.modifier_name() {
                Some("!") if self.lexer.sees("!=") && !self.explodes_on_equal(before)? => break,
                Some(name) => (name, self.action(name, before, negative_faces)?),
                None if counted => break,
                None => match self.bare_test(before)? {
                    Some(test) => ("", (Action::Success(test), false)),
                    None => break,
                },
            };
            modifiers.push(Modifier { action, name, span: self.lexer.since(start), bare });
            if modifiers.len() > MAX_MODIFIERS {
                let error =
                    Error::limit("modifier-limit", format!("a term can have at most {MAX_MODIFIERS} modifiers"));
                return Err(error.at(self.lexer.since(start)));
            }
        }
        Ok(modifiers)
    }

    /// At `!=`, which some rollers read as an explosion.
    fn explodes_on_equal(&mut self, before: Span) -> Result<bool> {
        let start = self.lexer.at;
        self.lexer.at += 2;
        let number = self.lexer.signed()?.filter(|_| !self.sees_dice());
        let (span, dice) = (self.lexer.since(start), self.lexer.typed(before));
        self.lexer.at = start;
        match (number, self.dialect) {
            (None, _) | (_, Dialect::Avrae) => Ok(false),
            (Some(number), Dialect::Default) => {
                let hint = format!(
                    "to explode on {number}, write {dice}!{number}; to test the total, write {dice} != {number}"
                );
                let error = Error::input(
                    "ambiguous",
                    format!("`!={number}` explodes in Roll20, and means \"is not {number}\" in Avrae"),
                );
                Err(error
                    .at(span)
                    .with_hint(hint)
                    .with_rewrite(format!("!{number}"))
                    .with_rewrite(format!(" != {number}")))
            }
            _ => Ok(true),
        }
    }

    /// A comparison that touches the dice, where it counts them.
    fn bare_test(&mut self, before: Span) -> Result<Option<Test>> {
        let start = self.lexer.at;
        let Some((relation, number)) = self.signed_test()? else { return Ok(None) };
        let span = self.lexer.since(start);
        let failures = self.lexer.sees("df")
            && self.lexer.ahead(2).is_some_and(|next| next.is_ascii_digit() || "<>=".contains(next));
        let goes_on = (self.sees_dice() && !failures) || self.lexer.sees(".");
        let counts = match self.dialect {
            Dialect::Roll20 if goes_on => return Err(self.expression_in_test(start)),
            Dialect::Roll20 => true,
            Dialect::Foundry => {
                let (dice, test) = (self.lexer.typed(before), self.lexer.typed(span));
                let hint = format!("to count dice, write {dice}cs{test}; to test the total, write ({dice}){test}");
                let error = Error::input("ignored", format!("Foundry ignores `{test}` straight after dice")).at(span);
                return Err(error.with_hint(hint).with_rewrite(format!("cs{test}")).with_rewrite(format!(" {test}")));
            }
            Dialect::Avrae => false,
            _ => !goes_on && self.modifier_name().is_some(),
        };
        if !counts {
            self.lexer.at = start;
        }
        Ok(counts.then(|| self.test(Some((Some(relation), number)), Part::Highest, span)))
    }

    /// A relation and a number with nothing between them, or else nothing is eaten.
    fn signed_test(&mut self) -> Result<Option<(Relation, i64)>> {
        let start = self.lexer.at;
        let relation = if self.lexer.sees("!") || !self.lexer.peek().is_some_and(|next| next.is_ascii()) {
            None
        } else {
            self.relation()
        };
        let test = relation.zip(if relation.is_some() { self.lexer.signed()? } else { None });
        if test.is_none() {
            self.lexer.at = start;
        }
        Ok(test)
    }

    fn expression_in_test(&mut self, start: usize) -> Error {
        self.lexer.at += 1;
        let error =
            Error::input("unsupported", "the test of a modifier must be a written number").at(self.lexer.since(start));
        error.with_hint("to count against a name, write let p = 5d10; count(p >= n); to test the total, put a space before the comparison")
    }

    fn written_test(&mut self, negative_faces: bool) -> Result<Option<Written>> {
        let start = self.lexer.at;
        if let Some((relation, number)) = self.signed_test()? {
            return Ok(Some((Some(relation), number)));
        }
        let relation =
            !self.lexer.sees("!") && self.lexer.peek().is_some_and(|next| next.is_ascii()) && self.relation().is_some();
        match self.lexer.peek() {
            Some('@' | '?') => return Err(self.sheet_reference()),
            Some(next) if next == '(' || (relation && (next.is_alphabetic() || next == '[')) => {
                return Err(self.expression_in_test(start));
            }
            _ => self.lexer.at = start,
        }
        Ok(if negative_faces || !self.lexer.sees("-") {
            self.lexer.signed()?.map(|number| (None, number))
        } else {
            None
        })
    }

    fn test(&mut self, written: Option<Written>, default: Part, span: Span) -> Test {
        let Some((relation, number)) = written else { return Test(vec![default]) };
        let mut relation = relation.unwrap_or(Relation::Equal);
        if let Relation::Greater | Relation::Less = relation {
            let inclusive = if relation == Relation::Greater { Relation::AtLeast } else { Relation::AtMost };
            match self.dialect {
                Dialect::Roll20 => relation = inclusive,
                Dialect::Default => self.note(strict(relation, number, span, self.lexer.typed(span))),
                _ => {}
            }
        }
        Test(vec![Part::Is(relation, number)])
    }

    /// Eats a modifier, and says whether it has a bare number.
    fn action(&mut self, name: &'static str, before: Span, negative_faces: bool) -> Result<(Action, bool)> {
        let start = self.lexer.at;
        self.lexer.at += name.len();
        if let Some((_, what)) = UNSUPPORTED.iter().find(|known| known.0 == name) {
            let error = Error::input("unsupported", format!("oddly does not support `{name}`, for {what}"));
            return Err(error.at(self.lexer.since(start)).with_hint("an AnyDice program can say it: see `oddly run`"));
        }
        let by_face = self.lexer.peek().is_some_and(|next| "<>=".contains(next))
            || (self.dialect == Dialect::Avrae && self.lexer.sees_digit(0));
        let action = match name {
            "s" | "sa" | "sd" => Action::Sort,
            "min" | "mi" | "max" | "ma" => {
                let hint = format!("write the number straight after it, as in 2d6{name}2");
                let limit = self.lexer.signed()?.ok_or_else(|| self.lexer.expected("a number").with_hint(hint))?;
                if name.starts_with("mi") { Action::Min(limit) } else { Action::Max(limit) }
            }
            "k" if by_face => return self.tested(name, start, before, negative_faces),
            "k" | "kh" | "kl" | "d" | "dl" | "dh" | "pl" | "ph" => {
                if self.lexer.sees("(") {
                    let error = Error::input("unsupported", "the number of dice to keep or drop must be written out");
                    return Err(error.at(self.lexer.here()).with_hint("for a name, write let p = 4d6; highest(p, n)"));
                }
                let count = self.lexer.whole()?;
                let keep = match name {
                    "k" | "kh" => Keep::Highest,
                    "kl" => Keep::Lowest,
                    "dh" | "ph" => Keep::DropHighest,
                    _ => Keep::DropLowest,
                };
                return Ok((Action::Keep(keep(count.unwrap_or(1))), count.is_some()));
            }
            _ => return self.tested(name, start, before, negative_faces),
        };
        Ok((action, false))
    }

    /// A modifier that takes a test.
    fn tested(
        &mut self,
        name: &'static str,
        start: usize,
        before: Span,
        negative_faces: bool,
    ) -> Result<(Action, bool)> {
        let (mut written, mut cap) = (self.written_test(negative_faces)?, None);
        let (dice, after_number) = (self.lexer.typed(before), self.lexer.at);
        if let (Some((None, first)), "r" | "rr" | "x" | "xo") = (written, name)
            && let Some((relation, number)) = self.signed_test()?
        {
            match self.dialect {
                Dialect::Foundry => (cap, written) = (Some(first.unsigned_abs()), Some((Some(relation), number))),
                Dialect::Default => {
                    let message = format!(
                        "Foundry reads {first} here as a cap on the extra rolls, and Roll20 as the face to roll again"
                    );
                    let error = Error::input("ambiguous", message).at(self.lexer.since(start));
                    return Err(error.with_hint(
                        "use --dialect foundry or roll20; to test the total, put a space before the comparison",
                    ));
                }
                _ => self.lexer.at = after_number,
            }
        }
        let span = self.lexer.since(start);
        if let (Some((Some(Relation::Less), number)), "ro", Dialect::Default) = (written, name, self.dialect) {
            let below = if number == 2 { "ro1".into() } else { format!("ro<={}", number.saturating_sub(1)) };
            let hint = format!("to reroll a {number} too, write {dice}ro<={number}; otherwise {dice}{below}");
            let error =
                Error::input("ambiguous", format!("`ro<{number}` rerolls a {number} in Roll20, and not elsewhere"));
            return Err(error.at(span).with_hint(hint).with_rewrite(format!("ro<={number}")).with_rewrite(below));
        }
        if written.is_none() && matches!(name, "p" | "k") {
            return Err(self
                .lexer
                .expected("a face")
                .with_hint("write p1 to drop the 1s, pl1 to drop the lowest die, or k>3 to keep by face"));
        }
        let lowest = matches!(name, "r" | "ro" | "rr" | "cf" | "f" | "df");
        let test = self.test(written, if lowest { Part::Lowest } else { Part::Highest }, span);
        let action = match name {
            "r" => Action::Reroll { test, again: self.dialect != Dialect::Foundry, cap },
            "ro" | "rr" => Action::Reroll { test, again: name == "rr", cap },
            "k" | "p" => Action::Filter { test, keep: name == "k" },
            "cs" | "cf" => Action::Success(test),
            "f" | "df" => Action::Failure(test),
            _ => Action::Explode {
                test,
                compound: name.starts_with("!!"),
                penetrate: name.ends_with('p'),
                once: matches!(name, "xo" | "ra"),
                cap: if name == "ra" { Some(1) } else { cap },
            },
        };
        Ok((action, matches!(written, Some((None, _)))))
    }
}

/// The note for a `>` or `<` that Roll20 would read as including its number.
pub(super) fn strict(relation: Relation, number: i64, span: Span, typed: &str) -> Note {
    let sign = relation.sign();
    let message = format!("`{sign}{number}` leaves {number} out; Roll20 includes it, as `{sign}={number}` does");
    Note::new("strict-comparison", message).at(span).with_rewrite(typed.replacen(sign, &format!("{sign}="), 1))
}
