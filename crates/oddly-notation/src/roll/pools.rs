//! Rolls pools for real: `highest(5d6, 2)` throws five dice, and keeps two.

use std::rc::Rc;

use oddly_core::error::{Result, Span};
use oddly_core::outcome::{Hand, Showing, Value};
use oddly_core::pool::ask::{PoolQuestion, Total};
use oddly_core::pool::{MAX_EXPLODE_DEPTH, Reach};

use super::log::{Happening, Thrown};
use super::rolling::{Named, Rolling};
use super::throw::Die;
use crate::checked::Checked;
use crate::die;
use crate::fallen::{self, Fallen, Table};
use crate::ops::{Dice, Group, PoolOp, Sides, Slot};
use crate::rules::{DiceRules, DieFaces, Rolled, Surroundings};
use crate::tree::{Expr, Op, Pool};
use crate::world::World;

/// So many letters of the log count against the limit as one step does.
pub(super) const LETTERS_PER_STEP: usize = 100;

/// A million dice with up to this many sides cannot overflow.
pub(super) const MOST_PLAIN_SIDES: i64 = 1 << 40;

/// The dice of a term or a group, dropped ones too.
struct Marked {
    dice: Vec<Die>,
    faces: DieFaces,
    /// What the log calls a term.
    as_rolled: Option<String>,
}

struct PlainDice {
    count: u64,
    sides: u64,
}

/// The `skill` of `def skill = d{...}`, if this span is of that die.
fn name_defined_at(text: &str, span: Span) -> Option<&str> {
    let mut words = text[..span.start].trim_end().strip_suffix('=')?.split_whitespace().rev();
    words.next().filter(|_| words.next().is_some_and(|word| word.eq_ignore_ascii_case("def")))
}

impl<'a> Table<'a> for Rolling<'a> {
    type World = Self;

    fn world(&mut self) -> &mut Self {
        self
    }

    fn other_pool(&mut self, pool: &'a Pool) -> Result<Fallen> {
        match &pool.op {
            PoolOp::Name(name) => self.named_pool(*name),
            PoolOp::Dice(term) => self.term(term),
            PoolOp::Group(group) => {
                self.group(group).and_then(|marked| self.shown(marked, &group.rules, group.constant))
            }
            PoolOp::Repeat { times, each } => self.repeated_dice(*times, *each).map(Fallen::plain),
            PoolOp::Draw { from, cards } => {
                let deck = fallen::hand(self, from)?;
                let cards = self.count(*cards, "the number of cards")?;
                self.draw(deck, cards, pool.place.span).map(Fallen::plain)
            }
            _ => unreachable!("the rest throw no dice"),
        }
    }

    fn count_die(&mut self) -> Result<()> {
        self.thrower.count_step()
    }
}

impl<'a> Rolling<'a> {
    fn named_pool(&mut self, name: Slot) -> Result<Fallen> {
        let failure = self.value_of_name(name)?;
        match &self.names[name.index()] {
            Named::Pool(pool) => Ok((**pool).clone()),
            _ => Err(self.checked.store.not_a_number(failure)),
        }
    }

    fn repeated_dice(&mut self, times: Expr, each: Expr) -> Result<Hand> {
        let mut dice = Vec::new();
        for _ in 0..self.count(times, "the number of repeats")? {
            self.thrower.count_step()?;
            dice.push(Showing { face: self.value(each)?, dice: 1 });
        }
        Ok(Hand::gathered(dice, &self.checked.store))
    }

    fn draw(&mut self, deck: Hand, cards: u64, span: Span) -> Result<Hand> {
        let mut drawn = Vec::new();
        self.thrower.draw(&mut deck.faces().to_vec(), cards, |face| drawn.push(Showing { face, dice: 1 }))?;
        if self.log.is_some() {
            let dice = drawn.iter().map(|card| self.named(Die::showing(card.face.word()))).collect();
            self.show(span, self.checked.on_one_line(span), dice, false)?;
        }
        Ok(Hand::gathered(drawn, &self.checked.store))
    }

    pub fn term(&mut self, term: &'a Dice<Expr>) -> Result<Fallen> {
        let Some(PlainDice { count, sides }) = self.plain_dice(term)? else {
            return self.thrown_term(term).and_then(|marked| self.shown(marked, &term.rules, 0));
        };
        let mut hand = Hand::default();
        self.thrower.throw_into(&mut hand, count, sides, &self.checked.store);
        Ok(Fallen::plain(hand))
    }

    /// Counts the dice of a term such as `3d6`, if no log has to show them.
    #[inline]
    fn plain_dice(&mut self, term: &'a Dice<Expr>) -> Result<Option<PlainDice>> {
        let (Sides::Numbered(sides), None, []) = (&term.sides, &self.log, &term.rules.modifiers[..]) else {
            return Ok(None);
        };
        let tree = &self.checked.tree;
        if tree[term.count].facts.rolls || tree[*sides].facts.rolls {
            return Ok(None);
        }
        let [Some(count @ 0..), Some(sides @ 1..=MOST_PLAIN_SIDES)] =
            [self.value(term.count)?.whole(), self.value(*sides)?.whole()]
        else {
            return Ok(None);
        };
        self.thrower.count_dice(count as u64)?;
        Ok(Some(PlainDice { count: count as u64, sides: sides as u64 }))
    }

    /// The total of a term with no modifiers, without making its dice, if no log has to show them.
    #[inline]
    pub(super) fn quick_total(&mut self, term: &'a Dice<Expr>, node: Expr) -> Result<Option<Value>> {
        if let Some(PlainDice { count, sides }) = self.plain_dice(term)? {
            return Ok(Some(Value::count(self.thrower.total_of(count, sides))));
        }
        let is_lone_die =
            matches!(self.checked.tree[term.count].op, Op::Const(Value::ONE)) && term.rules.modifiers.is_empty();
        if self.log.is_some() || !is_lone_die || !self.is_fixed(node) || matches!(term.sides, Sides::Numbered(_)) {
            return Ok(None);
        }
        let faces = match self.fixed_dice.get(&node) {
            Some(Some(faces)) => faces.clone(),
            _ => Rc::new(die::die(self, 1, &term.sides)?),
        };
        self.fixed_dice.entry(node).or_insert_with(|| Some(faces.clone()));
        faces.value_of(self.thrower.throw(&faces)?, &self.checked.store).map(Some)
    }

    /// Whether a node reads no names but those that are set.
    pub(super) fn is_fixed(&self, node: Expr) -> bool {
        let tree = &self.checked.tree;
        tree[node].facts.free.iter().all(|name| tree.is_set_name(*name))
    }

    /// A term with the numbers that it was rolled with, such as `3d6!` for `(n + 1)d6!`; or the name that it is defined as.
    fn as_rolled(&self, term: &Dice<Expr>, count: u64, faces: &DieFaces) -> String {
        let Checked { tree, text, .. } = self.checked;
        let span = term.rules.span;
        let is_written = |part: Expr| matches!(tree[part].op, Op::Const(_));
        let modifiers = &text[term
            .rules
            .modifiers
            .iter()
            .map(|modifier| modifier.span.start)
            .min()
            .unwrap_or(span.end)
            .min(span.end)..span.end];
        match (&term.sides, faces.runs.last()) {
            (Sides::Numbered(sides), Some(run)) if !is_written(term.count) || !is_written(*sides) => {
                format!("{count}d{}{modifiers}", run.faces.end())
            }
            (Sides::Listed(..), _) => {
                name_defined_at(text, span).map_or_else(|| self.checked.on_one_line(span), String::from)
            }
            _ => self.checked.on_one_line(span),
        }
    }

    fn thrown_term(&mut self, term: &'a Dice<Expr>) -> Result<Marked> {
        let count = self.count(term.count, "the number of dice")?;
        let faces = die::die(self, count, &term.sides)?;
        let dice = (0..count).map(|_| self.thrower.throw(&faces).map(Die::showing)).collect::<Result<_>>()?;
        let as_rolled = self.log.is_some().then(|| self.as_rolled(term, count, &faces));
        self.modified(Marked { dice, faces, as_rolled }, &term.rules, false)
    }

    fn group(&mut self, group: &'a Group<Expr>) -> Result<Marked> {
        let members = group
            .members
            .iter()
            .map(|member| oddly_core::stack::deeper(|| self.member(member)))
            .collect::<Result<Vec<_>>>()?;
        let faces = DieFaces::bounding_all(members.iter().map(|member| &member.faces));
        let settled = |die: Die| Die { face: die.worth.unwrap_or(die.face), worth: None, ..die };
        let dice = members.into_iter().flat_map(|member| member.dice).map(settled).collect();
        self.modified(Marked { dice, faces, as_rolled: None }, &group.rules, true)
    }

    fn member(&mut self, member: &'a Pool) -> Result<Marked> {
        match &member.op {
            PoolOp::Dice(term) => self.thrown_term(term),
            PoolOp::Group(group) => self.group(group),
            _ => {
                let store = &self.checked.store;
                let total = fallen::pool(self, member)?.worth(store)?;
                let number = store.whole_number(total);
                let face = number.unwrap_or(total.word());
                let faces = DieFaces { are_numbers: number.is_some(), ..DieFaces::between(face..=face) };
                Ok(Marked { dice: vec![Die::showing(face)], faces, as_rolled: None })
            }
        }
    }

    fn modified(&mut self, mut marked: Marked, rules: &DiceRules, is_group: bool) -> Result<Marked> {
        let checked = self.checked;
        let reach = Reach::Depth(self.depth.unwrap_or(MAX_EXPLODE_DEPTH));
        let around = Surroundings { text: &checked.text, dialect: checked.dialect, note: &drop, reach: &|_| Ok(reach) };
        // A group's members are known here only by what they rolled, so whether it was meant as a count cannot be told.
        let sure = is_group.then(|| DiceRules { doubt: None, ..rules.clone() });
        let rolled = Rolled { faces: &marked.faces, dice: marked.dice.len() as u64, is_group };
        let steps = sure.as_ref().unwrap_or(rules).steps(rolled, &around)?;
        self.thrower.apply(&mut marked.dice, &marked.faces, &steps, &checked.store)?;
        Ok(marked)
    }

    /// Adds dice to those that the roll shows, and gives the kept ones.
    fn shown(
        &mut self,
        Marked { mut dice, faces, as_rolled }: Marked,
        rules: &DiceRules,
        constant: i64,
    ) -> Result<Fallen> {
        let store = &self.checked.store;
        let hand_of = |number: fn(&Die) -> i64| {
            let showing = |die: &Die| Ok(Showing { face: faces.value_of(number(die), store)?, dice: 1 });
            let kept = dice.iter().filter(|die| !die.dropped).map(showing).collect::<Result<_>>();
            kept.map(|kept| Hand::gathered(kept, store))
        };
        let mut fallen = Fallen::plain(hand_of(|die| die.face)?);
        if constant != 0 || dice.iter().any(|die| die.worth.is_some()) {
            let total = Total.answer(&[hand_of(|die| die.worth.unwrap_or(die.face))?], store)?;
            fallen.worth = Some(store.add(total, store.whole(constant)?)?);
        }
        if self.log.is_none() {
            return Ok(fallen);
        } else if !faces.are_numbers {
            dice = dice.into_iter().map(|die| self.named(die)).collect();
        }
        self.show(rules.span, as_rolled.unwrap_or_else(|| self.checked.on_one_line(rules.span)), dice, rules.counts())?;
        Ok(fallen)
    }

    /// For a die whose face is the word of a value.
    fn named(&self, die: Die) -> Die {
        let face = Value::of_word(die.face);
        Die { name: face.whole().is_none().then(|| self.checked.text_of(face)), ..die }
    }

    fn show(&mut self, span: Span, as_rolled: String, dice: Vec<Die>, counts: bool) -> Result<()> {
        let term = self.checked.typed(span).to_owned();
        let letters = term.len() + dice.iter().filter_map(|die| die.name.as_ref()).map(String::len).sum::<usize>();
        self.thrower.steps += (letters / LETTERS_PER_STEP) as u64;
        self.thrower.count_step()?;
        let thrown = Happening::Dice(Thrown { term, as_rolled, dice, counts });
        self.log.as_mut().expect("only a log shows dice").add(thrown);
        Ok(())
    }
}
