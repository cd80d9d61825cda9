//! Settles what a term's modifiers mean in the dialect: which are refused or remarked on, and in what order they run.

use super::parse::Parser;
use super::syntax::{Action, Modifier, Part, Relation, Source, Term};
use crate::error::{Error, Note, Result};
use crate::options::Dialect;
use crate::pool::Keep;

fn find(term: &Term, stage: u8) -> Option<usize> {
    term.modifiers.iter().position(|modifier| modifier.action.stage() == stage)
}

fn last(term: &Term, stage: u8) -> Option<usize> {
    term.modifiers.iter().rposition(|modifier| modifier.action.stage() == stage)
}

/// Folds `next` into `first` if they are of one kind. Only Avrae merges keeps and explosions.
fn merge(first: &mut Action, next: &Action, avrae: bool) -> bool {
    use Action::*;
    match (first, next) {
        (Reroll { test, again, .. }, Reroll { test: more, again: also, .. }) if again == also => test.0.extend(&more.0),
        _ if !avrae => return false,
        (
            Explode { test, once, compound: false, penetrate: false, .. },
            Explode { test: more, once: also, compound: false, penetrate: false, .. },
        ) if once == also => test.0.extend(&more.0),
        (Filter { test, keep }, Filter { test: more, keep: also }) if keep == also => test.0.extend(&more.0),
        (Keep(keep), Keep(more)) => {
            let ends = |keep: &crate::pool::Keep| match *keep {
                crate::pool::Keep::Highest(count) => Some((count, 0)),
                crate::pool::Keep::Lowest(count) => Some((0, count)),
                crate::pool::Keep::Ends(high, low) => Some((high, low)),
                _ => None,
            };
            return merge_keeps(keep, more, ends(keep).zip(ends(more)));
        }
        _ => return false,
    }
    true
}

fn merge_keeps(keep: &mut Keep, more: &Keep, ends: Option<((u64, u64), (u64, u64))>) -> bool {
    match (keep, more, ends) {
        (keep, _, Some((a, b))) => *keep = Keep::Ends(a.0.max(b.0), a.1.max(b.1)),
        (Keep::DropHighest(a), Keep::DropHighest(b), _) | (Keep::DropLowest(a), Keep::DropLowest(b), _) => {
            *a = *b.max(a)
        }
        _ => return false,
    }
    true
}

impl Parser<'_> {
    pub fn settle(&mut self, term: &mut Term) -> Result<()> {
        let roll20 = self.dialect == Dialect::Roll20;
        term.modifiers.retain(|modifier| {
            !(matches!(modifier.action, Action::Sort) || (roll20 && matches!(modifier.name, "cs" | "cf")))
        });
        term.modifiers.iter().try_for_each(|modifier| self.check_name(term, modifier))?;
        if self.dialect == Dialect::Default {
            self.check_order(term)?;
            self.remark(term);
        }
        match self.dialect {
            Dialect::Foundry => {}
            // Avrae has no counts, so they keep their usual place.
            Dialect::Avrae => {
                crate::paced::sort_short(&mut term.modifiers, |modifier| modifier.action.stage().max(4).into())
            }
            _ => crate::paced::sort_short(&mut term.modifiers, |modifier| modifier.action.stage().into()),
        }
        let avrae = self.dialect == Dialect::Avrae;
        if self.dialect != Dialect::Foundry {
            term.modifiers.dedup_by(|next, first| merge(&mut first.action, &next.action, avrae));
        }
        self.check_together(term)
    }

    /// The term as typed, with one modifier written another way.
    fn rewritten(&self, term: &Term, modifier: &Modifier, text: &str) -> String {
        let (whole, start) = (self.lexer.typed(term.span), term.span.start);
        let part = |range: std::ops::Range<usize>| whole.get(range).unwrap_or_default();
        format!("{}{text}{}", part(0..modifier.span.start - start), part(modifier.span.end - start..whole.len()))
    }

    /// What follows a modifier's name, as typed.
    fn test_of(&self, modifier: &Modifier) -> String {
        self.lexer.typed(modifier.span).chars().skip(modifier.name.len()).collect()
    }

    fn check_name(&self, term: &Term, modifier: &Modifier) -> Result<()> {
        let test = self.test_of(modifier);
        let ignored = |roller: &str, instead: &str| {
            let instead = format!("{instead}{test}");
            let error = Error::input("ignored", format!("{roller} does not read `{}` as a modifier", modifier.name));
            Err(error
                .at(modifier.span)
                .with_hint(format!("write {}", self.rewritten(term, modifier, &instead)))
                .with_rewrite(instead))
        };
        match (modifier.name, self.dialect) {
            ("r", Dialect::Default | Dialect::Avrae) => {
                let (until, once) = (format!("rr{test}"), format!("ro{test}"));
                let hint = format!(
                    "to reroll until there is no match, write {}; to reroll once, write {}",
                    self.rewritten(term, modifier, &until),
                    self.rewritten(term, modifier, &once),
                );
                let error = Error::input("ambiguous", "`r` rerolls without end in Roll20, and once in Foundry");
                Err(error.at(modifier.span).with_hint(hint).with_rewrite(until).with_rewrite(once))
            }
            ("ro", Dialect::Foundry) => ignored("Foundry", "r"),
            ("!" | "!!" | "!p" | "!!p", Dialect::Foundry) => ignored("Foundry", "x"),
            ("!" | "!!" | "!p" | "!!p", Dialect::Avrae) => ignored("Avrae", "e"),
            _ => Ok(()),
        }
    }

    fn check_order(&self, term: &Term) -> Result<()> {
        let Some(keep) = find(term, 4).filter(|keep| last(term, 1).max(last(term, 2)) > Some(*keep)) else {
            return Ok(());
        };
        let mut sorted: Vec<_> = term.modifiers.iter().filter(|modifier| modifier.span.end <= term.span.end).collect();
        let dice = self.lexer.typed(crate::error::Span::new(term.span.start, sorted[0].span.start));
        crate::paced::sort_short(&mut sorted, |modifier| modifier.action.stage().into());
        let reordered = sorted.iter().fold(dice.to_owned(), |text, modifier| text + self.lexer.typed(modifier.span));
        let message = format!(
            "Roll20 runs `{}` after the new rolls, and Foundry and Avrae before them",
            self.lexer.typed(term.modifiers[keep].span)
        );
        let hint = format!("to keep last, write {reordered}; to keep first, use --dialect foundry or avrae");
        Err(Error::input("ambiguous", message).at(term.span).with_hint(hint).with_rewrite(reordered))
    }

    fn remark(&mut self, term: &Term) {
        let mut notes = Vec::new();
        for modifier in term.modifiers.iter().filter(|modifier| modifier.name == "k" && modifier.bare) {
            let count = self.test_of(modifier);
            let note = Note::new(
                "keep-highest",
                format!("`k{count}` keeps the {count} highest; Avrae keeps the dice that show {count}"),
            );
            notes.push(note.at(modifier.span).with_rewrite(format!("kh{count}")));
        }
        let keeps: Vec<_> = term.modifiers.iter().filter(|modifier| modifier.action.stage() == 4).collect();
        if keeps.len() > 1 && keeps.iter().any(|keep| keep.name.starts_with('k')) {
            notes.push(Note::new(
                "keeps-in-sequence",
                "each keep or drop works on the dice that the one before it left; Avrae merges keeps",
            ));
        }
        if (1..=3).filter(|stage| find(term, *stage).is_some()).count() > 1 {
            notes.push(Note::new(
                "modifier-order",
                "every roll is rerolled, then tested for explosion, then clamped; rollers differ on this order",
            ));
        }
        if let Some(explosion) = find(term, 2).map(|index| (index, &term.modifiers[index])) {
            let (index, explosion) = explosion;
            let (name, test) = (explosion.name, self.test_of(explosion));
            if find(term, 5).is_some_and(|count| count < index && !term.modifiers[count].name.is_empty()) {
                notes.push(Note::new(
                    "count-last",
                    "the extra dice are counted too; Foundry would add their faces to the count",
                ));
            }
            let Action::Explode { test: parts, compound, .. } = &explosion.action else { return };
            let at_least = matches!(parts.0[..], [Part::Is(Relation::AtLeast | Relation::Greater, _)]);
            if at_least && name.starts_with('!') && find(term, 5).is_none() {
                let (count, total) = (format!("{name}cs{test}"), format!("{name} {test}"));
                let hint = format!(
                    "to explode and then count, write {}; to test the total, {}",
                    self.rewritten(term, explosion, &count),
                    self.rewritten(term, explosion, &total)
                );
                let note = Note::new("explodes-on-test", format!("the dice explode on {test}")).at(explosion.span);
                notes.push(note.with_hint(hint).with_rewrite(count).with_rewrite(total));
            }
            if name == "!" && !compound && keeps.iter().any(|keep| matches!(keep.action, Action::Keep(_))) {
                let compounded = format!("!!{test}");
                let note = Note::new("separate-dice", "the extra dice compete as separate dice").at(explosion.span);
                notes.push(
                    note.with_hint(format!(
                        "for roll-and-keep, write {}",
                        self.rewritten(term, explosion, &compounded)
                    ))
                    .with_rewrite(compounded),
                );
            }
        }
        notes.into_iter().for_each(|note| self.note(note.at(term.span)));
    }

    fn check_together(&self, term: &Term) -> Result<()> {
        let refuse = |index: usize, message: &str, hint: &str| {
            Err(Error::input("conflicting-modifiers", message).at(term.modifiers[index].span).with_hint(hint))
        };
        let twice = |stage: u8| last(term, stage).filter(|last| Some(*last) != find(term, stage));
        let rerolls = |until: bool| {
            term.modifiers
                .iter()
                .rposition(|modifier| matches!(modifier.action, Action::Reroll { again, .. } if again == until))
        };
        if let Some(second) = twice(2) {
            return refuse(second, "a term can explode only one way", "use one test, as in !>=9");
        } else if let Some((a, b)) = rerolls(true).zip(rerolls(false)) {
            return refuse(a.max(b), "a term cannot reroll both once and without end", "use one kind of reroll");
        } else if let Some(second) = twice(5).or(twice(6)) {
            return refuse(second, "a term can count only one thing", "to take failures off, write cs>=8f1");
        } else if let Some(failure) = find(term, 6).filter(|failure| find(term, 5).is_none_or(|count| count > *failure))
        {
            return refuse(
                failure,
                "failures are taken off a count of successes, and there is none",
                "write 6d10cs>=6f1, or cf1 to count failures alone",
            );
        }
        let mixes = |pair: &[Modifier]| {
            let by_rank = |modifier: &Modifier| matches!(modifier.action, Action::Keep(_));
            pair.iter().all(|one| one.action.stage() == 4)
                && pair[0].name.get(..1) == pair[1].name.get(..1)
                && by_rank(&pair[0]) != by_rank(&pair[1])
        };
        if let Some(first) = term.modifiers.windows(2).position(mixes).filter(|_| self.dialect == Dialect::Avrae) {
            return refuse(
                first + 1,
                "oddly cannot merge a keep by rank with a keep by face, as Avrae would",
                "use one kind",
            );
        }
        let unnumbered = |modifier: &Modifier| matches!(&modifier.action, Action::Success(test) | Action::Failure(test) if !matches!(test.0[0], Part::Is(..)));
        if let Some(count) =
            term.modifiers.iter().position(unnumbered).filter(|_| matches!(term.source, Source::Members(_)))
        {
            return refuse(
                count,
                "a group has no highest or lowest face to count",
                "give the test, as in {3d6,1d20}cs>=11",
            );
        }
        if let Source::Loose(terms, _) = &term.source
            && terms.is_empty()
        {
            return Err(Error::input("no-dice", "this group has no dice to keep or count").at(term.span));
        }
        Ok(())
    }
}
