//! Works out a pool once all its dice have fallen: `highest(join(p, q), 2)`, where both are hands.
//!
//! Rolling does that for the one way that they fell, and the odds for a pool that rolls none.

use oddly_core::error::{Error, Result};
use oddly_core::outcome::{Hand, Showing, Store, Value};
use oddly_core::pool::End;
use oddly_core::pool::ask::{AllowedFaces, PoolQuestion, Total};

use crate::die;
use crate::ops::{Ask, Asking, Each, Op, Pool, PoolOp, Ranks};
use crate::world::World;

const FACE_WORK: usize = 20;

/// Dice that have been rolled.
#[derive(Clone)]
pub(crate) struct Fallen {
    pub hand: Hand,
    /// Their single value, if that is not their total.
    pub worth: Option<Value>,
}

impl Fallen {
    pub fn plain(hand: Hand) -> Fallen {
        Fallen { hand, worth: None }
    }

    #[inline]
    pub fn worth(&self, store: &Store) -> Result<Value> {
        let add = |total: i64, showing: &Showing| {
            total.checked_add(showing.face.whole()?.checked_mul(showing.dice.try_into().ok()?)?)
        };
        let of_whole_faces = || self.hand.faces().iter().try_fold(0, add).and_then(Value::plain);
        self.worth.or_else(of_whole_faces).map_or_else(|| Total.answer(std::slice::from_ref(&self.hand), store), Ok)
    }
}

type ExprOf<'a, T> = <<T as Table<'a>>::World as World<'a>>::Expr;

/// Where the dice fall.
pub(crate) trait Table<'a> {
    type World: World<'a>;

    fn world(&mut self) -> &mut Self::World;
    /// The dice of a name, a term, a group, a `repeat` or a draw.
    fn other_pool(&mut self, pool: &'a Pool<ExprOf<'a, Self>>) -> Result<Fallen>;
    /// Hears that something is about to be rolled for one more die.
    fn count_die(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn answer<'a, T: Table<'a>>(table: &mut T, ask: &'a Ask<ExprOf<'a, T>>) -> Result<Value> {
    let store = &table.world().checked().store;
    // This is how `size` is built.
    if let (Asking::Worth, PoolOp::Each(each)) = (&ask.asking, &ask.pools[0].op)
        && each.count.is_none()
        && matches!(table.world().nodes()[each.body].op, Op::Const(Value::ONE))
    {
        return store.whole(hand(table, &each.over)?.size().try_into().map_err(|_| Error::overflow())?);
    }
    let first = pool(table, &ask.pools[0])?;
    match (&ask.asking, ask.pools.get(1)) {
        (Asking::Worth, _) => first.worth(store),
        (Asking::Listed, _) => store.pool_worth(&first.hand, first.worth.unwrap_or(Value::UNSET)),
        (asking, None) => table.world().question(asking)?.answer(&[first.hand], store),
        (asking, Some(second)) => {
            let hands = [first.hand, pool(table, second)?.hand];
            table.world().question(asking)?.answer(&hands, store)
        }
    }
}

pub(crate) fn pool<'a, T: Table<'a>>(table: &mut T, pool: &'a Pool<ExprOf<'a, T>>) -> Result<Fallen> {
    oddly_core::stack::deeper(|| pool_of_node(table, pool))
        .map_err(|error| table.world().nodes().located(error, pool.place))
}

pub(crate) fn hand<'a, T: Table<'a>>(table: &mut T, dice: &'a Pool<ExprOf<'a, T>>) -> Result<Hand> {
    let hand = pool(table, dice)?.hand;
    table.world().meter().charge(FACE_WORK * hand.faces().len())?;
    Ok(hand)
}

fn pool_of_node<'a, T: Table<'a>>(table: &mut T, dice: &'a Pool<ExprOf<'a, T>>) -> Result<Fallen> {
    let store = &table.world().checked().store;
    Ok(Fallen::plain(match &dice.op {
        PoolOp::One(value) | PoolOp::Listed(value) => {
            return table
                .world()
                .value(*value)
                .map(|value| Fallen { hand: store.hand(value), worth: store.worth(value) });
        }
        PoolOp::If(condition, pair) => {
            let [yes, no] = &**pair;
            let taken = if table.world().holds(*condition)? { yes } else { no };
            return pool(table, taken);
        }
        PoolOp::Cards(entries) => die::cards(table.world(), entries)?,
        PoolOp::Range { first, last } => die::range(table.world(), *first, *last)?,
        PoolOp::Keep { from, ranks, number } => {
            let mut hand = hand(table, from)?;
            keep(&mut hand, *ranks, table.world().count(*number, "the number of dice")?, store)?;
            hand
        }
        PoolOp::Join(parts) => {
            let mut all = hand(table, &parts[0])?;
            for part in &parts[1..] {
                match hand(table, part)? {
                    more if more.faces().len() == 1 => all.join(&more, store),
                    more => all = Hand::gathered([all.faces(), more.faces()].concat(), store),
                }
            }
            all
        }
        PoolOp::Without(pair) => {
            let mut left = hand(table, &pair[0])?;
            left.cancel(&hand(table, &pair[1])?, store);
            left
        }
        PoolOp::Field(from, name) => {
            let field = |showing: &Showing| Ok(Showing { face: store.field(showing.face, *name)?, ..*showing });
            Hand::gathered(hand(table, from)?.faces().iter().map(field).collect::<Result<_>>()?, store)
        }
        PoolOp::Each(each) => replaced(table, each)?,
        _ => return table.other_pool(dice),
    }))
}

/// Keeps the dice that a number picks.
pub(crate) fn keep(hand: &mut Hand, ranks: Ranks, number: u64, store: &Store) -> Result<()> {
    let mut others = hand.faces().iter().filter(|showing| showing.face.whole().is_none());
    others.try_for_each(|showing| AllowedFaces::Numbers.check(showing.face, store))?;
    match ranks {
        Ranks::At(End::Bottom) => hand.keep_lowest(number),
        _ => ranks.selection(number).apply(hand),
    }
    Ok(())
}

/// A body that rolls no dice is worked out once for all the dice that show one face.
fn replaced<'a, T: Table<'a>>(table: &mut T, each: &'a Each<ExprOf<'a, T>>) -> Result<Hand> {
    let store = &table.world().checked().store;
    let rolls = table.world().nodes()[each.body].facts.rolls;
    let mut results = Vec::new();
    for &Showing { face, dice } in hand(table, &each.over)?.faces() {
        table.world().bind(each.face, face);
        each.count.into_iter().for_each(|name| table.world().bind(name, Value::count(dice)));
        let dice = if each.count.is_some() { 1 } else { dice };
        let [rolls, copies] = if rolls { [dice, 1] } else { [1, dice] };
        for _ in 0..rolls {
            table.count_die()?;
            let becomes = store.hand(table.world().value(each.body)?);
            results.extend(becomes.faces().iter().map(|one| Showing { dice: one.dice.saturating_mul(copies), ..*one }));
        }
    }
    Ok(Hand::gathered(results, store))
}
