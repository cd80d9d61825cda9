//! Parses dice terms and groups.

use super::parse::Parser;
use super::syntax::{Action, Expr, Modifier, Node, Operator, Sides, Source, Term};
use crate::error::{Error, Note, Result};
use crate::options::Dialect;
use crate::pool::Keep;

impl Parser<'_> {
    /// Whether the die letter and some sides come next.
    pub fn sees_dice(&mut self) -> bool {
        if !matches!(self.lexer.peek(), Some('d' | 'w')) {
            return false;
        }
        match self.lexer.ahead(1) {
            Some('f') if self.known(&self.lexer.word()).is_none() => {
                self.lexer.at += 2;
                let fudge = self.lexer.word().is_empty() || self.modifier_name().is_some();
                self.lexer.at -= 2;
                fudge
            }
            next => next.is_some_and(|next| next.is_ascii_digit() || "%({".contains(next)),
        }
    }

    /// From the die letter on.
    pub fn dice(&mut self, mut count: Expr, start: usize) -> Result<Expr> {
        self.lexer.at += 1;
        let sides = self.sides(start)?;
        let mut modifiers = self.modifiers(start, matches!(sides, Sides::Faces(_)))?;
        let d20 = count.whole_number() == Some(1)
            && matches!(&sides, Sides::Numbered(sides) if sides.whole_number() == Some(20));
        if let Some((higher, span, _)) = self.advantage.take_if(|advantage| d20 && advantage.2 == start) {
            count = Expr::number(2, count.span);
            let action = Action::Keep(if higher { Keep::Highest(1) } else { Keep::Lowest(1) });
            modifiers.push(Modifier { action, name: "kh", span, bare: false });
        }
        self.finish(Source::Dice(count, sides), modifiers, start)
    }

    fn finish(&mut self, source: Source, modifiers: Vec<Modifier>, start: usize) -> Result<Expr> {
        let mut term = Term { source, modifiers, span: self.lexer.since(start) };
        self.settle(&mut term)?;
        Ok(self.node(Node::Dice(Box::new(term)), start))
    }

    fn sides(&mut self, term: usize) -> Result<Sides> {
        let start = self.lexer.at;
        let noted = self.dialect == Dialect::Default;
        if self.lexer.eat("%") {
            if self.dialect == Dialect::Avrae {
                return Ok(Sides::Faces((0..10).map(|tens| 10 * tens).collect()));
            } else if noted {
                let note = Note::new("percentile-die", "d% runs from 1 to 100; in Avrae it is the tens die, 0 to 90");
                self.note(note.at(self.lexer.since(start)).with_rewrite("100"));
            }
            return Ok(Sides::Numbered(Expr::number(100, self.lexer.since(start))));
        } else if self.lexer.eat("f.1") {
            return Ok(Sides::Faces(vec![-1, 0, 0, 0, 0, 1]));
        } else if self.lexer.eat("f.2") || self.lexer.eat("f") {
            return Ok(Sides::Faces(vec![-1, 0, 1]));
        } else if self.lexer.eat("(") {
            let inner = self.body()?;
            self.require(")", "close the bracket")?;
            return Ok(Sides::Numbered(self.node(Node::Brackets(Box::new(inner)), start)));
        } else if self.lexer.eat("{") {
            let (mut faces, hint) = (Vec::new(), "list whole numbers, as in d{1,1,2}");
            while faces.is_empty() || self.lexer.sign(",") {
                self.start();
                self.lexer.eat("+");
                faces.push(self.lexer.signed()?.ok_or_else(|| self.lexer.expected("a face").with_hint(hint))?);
            }
            return self.require("}", hint).map(|()| Sides::Faces(faces));
        } else if self.lexer.sees("@") || self.lexer.sees("?{") {
            return Err(self.sheet_reference());
        }
        let hint = "write the sides straight after the d, as in 3d6, d% or d(n)";
        let sides = self.lexer.signed()?.ok_or_else(|| self.lexer.expected("the number of sides").with_hint(hint))?;
        if sides == 66 && self.lexer.at == term + 3 + usize::from(start > term + 1) {
            let note = Note::new("d66", "d66 is one die with 66 sides; for two d6 read as digits, write 10*d6+d6");
            self.note(note.at(self.lexer.since(term)).with_rewrite("(10*d6+d6)"));
        }
        Ok(Sides::Numbered(Expr::number(sides, self.lexer.since(start))))
    }

    pub fn braces(&mut self, start: usize) -> Result<Expr> {
        self.lexer.at += 1;
        let members = self.list("}")?;
        self.group(members, start)
    }

    fn group_modifiers(&mut self, start: usize) -> Result<Vec<Modifier>> {
        let modifiers = self.modifiers(start, true)?;
        match modifiers.iter().find(|modifier| modifier.action.stage() < 4) {
            Some(Modifier { span, name, .. }) => {
                let hint = if *name == "x" {
                    "to multiply, write *"
                } else {
                    "put it on the dice inside, as in {1d8!,1d6!}kh1"
                };
                Err(Error::input("group-modifier", "a group can only keep, drop and count").at(*span).with_hint(hint))
            }
            None => Ok(modifiers),
        }
    }

    /// `(4d6)kh3`
    pub fn modified_again(&mut self, term: Term, start: usize) -> Result<Expr> {
        let mut modifiers = term.modifiers;
        modifiers.extend(self.group_modifiers(start)?);
        let noted = self.notes.len();
        let again = self.finish(term.source, modifiers, start);
        let new = self.notes.split_off(noted);
        let unseen: Vec<_> =
            new.into_iter().filter(|note| !self.notes.iter().any(|old| old.code() == note.code())).collect();
        self.notes.extend(unseen);
        again
    }

    pub fn group(&mut self, mut members: Vec<Expr>, start: usize) -> Result<Expr> {
        let inside = self.lexer.since(start);
        let mut modifiers = self.group_modifiers(start)?;
        modifiers.retain(|modifier| !matches!(modifier.action, Action::Sort));
        let lone = members.len() == 1 && self.dialect != Dialect::Foundry;
        let counts = modifiers.iter().any(|modifier| modifier.action.stage() >= 5);
        let touches = self.lexer.peek().is_some_and(|next| "<>=".contains(next));
        if lone && self.dialect != Dialect::Roll20 && (counts || (touches && self.dialect == Dialect::Default)) {
            let text = self.lexer.typed(members[0].span);
            let message = format!("Roll20 tests each die of {{{text}}}, and Foundry tests the total");
            let hint = format!(
                "to test the total, write ({text}) and then the comparison; to count dice, use cs on them or --dialect roll20"
            );
            return Err(Error::input("one-member-group", message).at(inside).with_hint(hint));
        }
        if !lone {
            return self.finish(Source::Members(members), modifiers, start);
        } else if modifiers.is_empty() {
            return Ok(self.node(Node::Brackets(Box::new(members.remove(0))), start));
        }
        let (mut terms, mut constant) = (Vec::new(), 0);
        loosen(members.remove(0), 1, &mut terms, &mut constant)?;
        if counts && constant != 0 {
            let action = Action::Add(std::mem::take(&mut constant));
            modifiers.insert(0, Modifier { action, name: "", span: inside, bare: false });
        } else if self.dialect != Dialect::Roll20 {
            let message = "the modifier looks at each die of this group, and constants are added afterwards; Foundry would take the plain sum";
            self.note(Note::new("one-member-group", message).at(inside));
        }
        self.finish(Source::Loose(terms, constant), modifiers, start)
    }
}

/// Takes a sum apart into its dice terms and its constant.
fn loosen(expr: Expr, sign: i64, terms: &mut Vec<Term>, constant: &mut i64) -> Result<()> {
    if let Some(number) = expr.whole_number() {
        *constant = constant.checked_add(sign * number).ok_or_else(|| Error::overflow().at(expr.span))?;
        return Ok(());
    }
    let is_sum =
        |rest: &[(Operator, Expr)]| rest.iter().all(|part| matches!(part.0, Operator::Add | Operator::Subtract));
    match expr.node {
        Node::Brackets(inner) => loosen(*inner, sign, terms, constant)?,
        Node::Dice(term)
            if sign == 1
                && !matches!(term.source, Source::Loose(..))
                && term.modifiers.iter().all(|modifier| modifier.action.stage() < 5) =>
        {
            terms.push(*term)
        }
        Node::Chain(first, rest) if is_sum(&rest) => {
            loosen(*first, sign, terms, constant)?;
            for (operator, part) in rest {
                loosen(part, if operator == Operator::Add { sign } else { -sign }, terms, constant)?;
            }
        }
        _ => {
            let error =
                Error::input("cannot-compute", "a group that is judged die by die can only add dice and whole numbers");
            return Err(error.at(expr.span).with_hint("part the members with commas to keep whole totals"));
        }
    }
    Ok(())
}
