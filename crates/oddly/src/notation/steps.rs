//! Turns a term's modifiers into the engine's steps once its faces are known, and refuses what those faces rule out.
//! Computing odds and rolling both start here.

use std::sync::Arc;

use super::syntax::{Action, Modifier, Part, Relation, Source, Term, Test};
use crate::error::{Error, Note, Result};
use crate::options::Dialect;
use crate::pool::{self, Chain, Explode, Keep, Ranks, Step};

/// The faces of a die, without a table of them.
#[derive(Clone, Copy)]
pub(super) enum Faces<'a> {
    Between(i64, i64),
    Listed(&'a [i64]),
}

impl Faces<'_> {
    pub fn ends(self) -> (i64, i64) {
        match self {
            Faces::Between(lowest, highest) => (lowest, highest),
            Faces::Listed(faces) => {
                faces.iter().fold((i64::MAX, i64::MIN), |ends, &face| (ends.0.min(face), ends.1.max(face)))
            }
        }
    }

    /// The share of the faces that pass, for a condition that changes only at the numbers in these tests.
    fn share(self, tests: &[&Test], passes: impl Fn(i64) -> bool) -> f64 {
        let (lowest, highest) = self.ends();
        if let Faces::Listed(faces) = self {
            return faces.iter().filter(|&&face| passes(face)).count() as f64 / faces.len() as f64;
        }
        let numbers = tests
            .iter()
            .flat_map(|test| &test.0)
            .filter_map(|part| if let Part::Is(_, number) = part { Some(*number) } else { None });
        let cuts = numbers.chain([lowest, highest]).flat_map(|number| [i128::from(number), i128::from(number) + 1]);
        let mut cuts: Vec<i128> = cuts.map(|cut| cut.clamp(lowest.into(), i128::from(highest) + 1)).collect();
        cuts.sort_unstable();
        let passing: i128 =
            cuts.windows(2).filter(|run| run[0] < run[1] && passes(run[0] as i64)).map(|run| run[1] - run[0]).sum();
        let all = i128::from(highest) - i128::from(lowest) + 1;
        if passing == all { 1.0 } else { (passing as f64 / all as f64).min(1f64.next_down()) }
    }

    fn test(self, test: &Test) -> pool::Test {
        let ((lowest, highest), parts) = (self.ends(), test.0.clone());
        Arc::new(move |face| {
            parts.iter().any(|part| match *part {
                Part::Lowest => face == lowest,
                Part::Highest => face == highest,
                Part::Is(relation, number) => relation.holds(face.cmp(&number) as i64),
            })
        })
    }
}

/// What the steps of one term depend on, beyond the term.
pub(super) struct Setting<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    pub faces: Faces<'a>,
    pub dice: u64,
}

impl Term {
    /// The most dice that this can keep, of so many rolled.
    pub fn kept(&self, dice: u64) -> u64 {
        let keep = |kept: Ranks, modifier: &Modifier| match &modifier.action {
            Action::Keep(keep) => kept.then(keep),
            Action::Explode { compound: false, .. } => Ranks::all(kept.len().saturating_mul(2)),
            _ => kept,
        };
        self.modifiers.iter().fold(Ranks::all(dice), keep).len()
    }

    pub fn counts(&self) -> bool {
        self.modifiers.iter().any(|modifier| matches!(modifier.action, Action::Success(_)))
    }
}

impl Setting<'_> {
    /// The steps, with `depth` choosing how far an explosion is followed.
    pub fn steps(
        &self,
        term: &Term,
        mut depth: impl FnMut(Chain) -> Result<u32>,
        note: impl Fn(Note),
    ) -> Result<Vec<Step>> {
        let (faces, foundry) = (self.faces, self.dialect == Dialect::Foundry);
        let rerolled = matches!(self.dialect, Dialect::Default | Dialect::Roll20);
        let (mut steps, mut reroll, mut success) = (Vec::new(), None, None);
        for modifier in &term.modifiers {
            let refuse =
                |code, message: &str, hint: &str| Err(Error::input(code, message).at(modifier.span).with_hint(hint));
            let clamp = |limit: i64, beyond: std::cmp::Ordering| match foundry {
                true => Step::Worth(Arc::new(move |face| (face.cmp(&limit) == beyond).then_some(limit))),
                false => {
                    Step::Change(Arc::new(move |face| Some(if face.cmp(&limit) == beyond { limit } else { face })))
                }
            };
            steps.push(match &modifier.action {
                Action::Reroll { test, again, cap } => {
                    if *again && cap.is_none() && faces.share(&[test], &*faces.test(test)) == 1.0 {
                        return refuse(
                            "endless",
                            "every face would be rerolled, without end",
                            "leave a face that stands, or reroll once with ro",
                        );
                    }
                    reroll = Some((test, *again));
                    Step::Reroll { test: faces.test(test), again: *again, cap: *cap }
                }
                &Action::Explode { ref test, compound, penetrate, once, cap } => {
                    self.check_multiplication(modifier, test, &note)?;
                    let first = self.explosion_chance(test, reroll);
                    let chain =
                        Chain { first, again: if rerolled { first } else { self.explosion_chance(test, None) } };
                    if self.explosion_chance(test, None) == 0.0 || (rerolled && first == 0.0) {
                        return refuse(
                            "never-explodes",
                            "no face that stands can explode",
                            "test for a face that the die has",
                        );
                    } else if chain.again == 1.0 && !once && cap.is_none() {
                        return refuse(
                            "endless",
                            "every face would explode, without end",
                            "leave a face that does not explode",
                        );
                    }
                    let depth = if once {
                        1
                    } else if cap.is_some() {
                        2
                    } else {
                        depth(chain)?
                    };
                    Step::Explode(Explode { test: faces.test(test), depth, cap, compound, penetrate, rerolled })
                }
                Action::Min(limit) => clamp(*limit, std::cmp::Ordering::Less),
                Action::Max(limit) => clamp(*limit, std::cmp::Ordering::Greater),
                &Action::Add(number) => Step::Change(Arc::new(move |face| face.checked_add(number))),
                Action::Keep(keep) => Step::Keep(Keep::clone(keep)),
                &Action::Filter { ref test, keep } => {
                    let test = faces.test(test);
                    Step::Filter(Arc::new(move |face| test(face) == keep))
                }
                Action::Success(test) => {
                    self.check_critical(term, modifier)?;
                    let matches = faces.test(success.insert(test));
                    Step::Worth(Arc::new(move |face| Some(i64::from(matches(face)))))
                }
                Action::Failure(test) => {
                    let fails = faces.test(test);
                    if let Some(success) = success.map(|success| (success, faces.test(success)))
                        && faces.share(&[test, success.0], |face| fails(face) && success.1(face)) > 0.0
                    {
                        return refuse(
                            "conflicting-modifiers",
                            "a face would be both a success and a failure",
                            "make the two tests exclude each other",
                        );
                    }
                    Step::Worth(Arc::new(move |face| fails(face).then_some(-1)))
                }
                Action::Sort => continue,
            });
        }
        Ok(steps)
    }

    fn explosion_chance(&self, test: &Test, reroll: Option<(&Test, bool)>) -> f64 {
        let (faces, explodes) = (self.faces, self.faces.test(test));
        let plain = faces.share(&[test], &*explodes);
        let Some((reroll, again)) = reroll else { return plain };
        let rerolls = faces.test(reroll);
        let standing =
            |matching: bool| faces.share(&[test, reroll], |face| !rerolls(face) && explodes(face) == matching);
        if again {
            standing(true) / (standing(true) + standing(false))
        } else {
            standing(true) + (1.0 - standing(true) - standing(false)) * plain
        }
    }

    /// `2d4x10` is often meant as a product.
    fn check_multiplication(&self, modifier: &Modifier, test: &Test, note: impl Fn(Note)) -> Result<()> {
        let ("x", true, false, [Part::Is(Relation::Equal, face)]) =
            (modifier.name, modifier.bare, self.dialect == Dialect::Foundry, &test.0[..])
        else {
            return Ok(());
        };
        let (explode, multiply) = (format!("x={face}"), format!("*{face}"));
        if *face == self.faces.ends().1 {
            let remark =
                Note::new("x-explodes", format!("`x{face}` explodes on {face}; to multiply, write {multiply}"));
            note(remark.at(modifier.span).with_rewrite(multiply));
            return Ok(());
        }
        let error = Error::input(
            "ambiguous",
            format!("`x{face}` explodes on {face} in Foundry, and is often meant as a product"),
        );
        let hint = format!("to explode, write {explode}; to multiply, write {multiply}");
        Err(error.at(modifier.span).with_hint(hint).with_rewrite(explode).with_rewrite(multiply))
    }

    /// On one d20, `cs` is usually Roll20's marker for a critical hit.
    fn check_critical(&self, term: &Term, modifier: &Modifier) -> Result<()> {
        let d20 = matches!((self.faces, &term.source), (Faces::Between(1, 20), Source::Dice(..)));
        if !d20 || modifier.name.is_empty() || self.dialect == Dialect::Foundry || term.kept(self.dice) != 1 {
            return Ok(());
        }
        let typed = &self.text[modifier.span.start..modifier.span.end];
        let test: String = typed.chars().skip(2).collect();
        let error =
            Error::input("ambiguous", format!("`{typed}` only colours a d20 in Roll20, and counts it in Foundry"));
        let hint = "to test the die, write a comparison such as 1d20 >= 19; if it only marks criticals, remove it";
        let error = error.at(modifier.span).with_hint(hint).with_rewrite("");
        Err(if test.starts_with(['<', '>', '=']) { error.with_rewrite(format!(" {test}")) } else { error })
    }
}

/// A comparison after a pool: refuses it where it was likely meant as a count, and remarks on it where it may have been.
pub(super) fn check_doubt(
    comparison: &super::syntax::Comparison,
    text: &str,
    ends: (i64, i64),
    dice: u64,
) -> Result<Option<Note>> {
    let Some(((number, touches), term)) =
        comparison.doubt.zip(comparison.left.last_term().filter(|term| !term.counts()))
    else {
        return Ok(None);
    };
    let (relation, span) = (comparison.relation, term.span.to(comparison.right.span));
    let typed = &text[span.start..span.end];
    if term.kept(dice) < 2 || !(ends.0..=ends.1).contains(&number) {
        let strict = touches && term.kept(dice) == 1 && matches!(relation, Relation::Greater | Relation::Less);
        return Ok(strict.then(|| super::modifiers::strict(relation, number, span, typed)));
    }
    let (dice, rest) = (&text[term.span.start..term.span.end], &text[comparison.right.span.start..span.end]);
    let (count, total) = (format!("{dice}cs{}{rest}", relation.sign()), format!("({dice}){}{rest}", relation.sign()));
    let showing = match relation {
        Relation::AtLeast => format!("{number} or more"),
        Relation::AtMost => format!("{number} or less"),
        Relation::Greater => format!("more than {number}"),
        Relation::Less => format!("less than {number}"),
        _ => number.to_string(),
    };
    if !touches {
        let note =
            Note::new("tests-total", format!("this tests the total; to count dice showing {showing}, write {count}"));
        return Ok(Some(note.at(span).with_rewrite(count).with_rewrite(total)));
    }
    let message = format!("To count dice showing {showing}, write {count}. To test the total, write {total}.");
    let error =
        Error::input("total-or-count", message).with_hint("Roll20 counts the dice here, and Avrae tests the total");
    Err(error.at(span).with_rewrite(count).with_rewrite(total))
}
