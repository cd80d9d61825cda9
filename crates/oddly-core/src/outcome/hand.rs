//! Dice that have been rolled, or cards that have been drawn.

use smallvec::SmallVec;

use super::store::StoredParts;
use super::{Sort, Store, Value};
use crate::error::{Error, Result};
use crate::meter::{GROWTH_ROOM, Held, Meter};

/// Among so few faces, going through all is quicker than a binary search.
const FEW_FACES: usize = 12;
const SUBSET_STEP_WORK: usize = 20;
/// So few subsets take too little memory to be worth counting.
const UNCOUNTED_SUBSETS: usize = 64;

/// A face, and how many dice show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Showing {
    pub face: Value,
    pub dice: u64,
}

/// Dice in no order, as each face that shows and how many show it, lowest first. 5, 2, 5 is one 2 and two 5s.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hand(SmallVec<[Showing; 4]>);

impl Hand {
    /// Makes a hand from distinct faces that are already sorted by [`Store::order`].
    fn in_order(faces: impl Iterator<Item = Showing>) -> Hand {
        Hand(faces.collect())
    }

    pub fn of_one(face: Value) -> Hand {
        Hand::in_order(std::iter::once(Showing { face, dice: 1 }))
    }

    /// Makes a hand from faces in any order, which may repeat.
    pub fn gathered(mut faces: Vec<Showing>, store: &Store) -> Hand {
        faces.sort_unstable_by(|a, b| store.order(a.face, b.face));
        let mut hand = Hand::default();
        for showing in faces {
            hand.add(showing.face, showing.dice, store);
        }
        hand
    }

    #[inline]
    pub fn faces(&self) -> &[Showing] {
        &self.0
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many dice there are.
    pub fn size(&self) -> u64 {
        self.0.iter().fold(0, |size, showing| showing.dice.saturating_add(size))
    }

    #[inline]
    fn are_whole(&self) -> bool {
        self.0.iter().fold(true, |are_whole, showing| are_whole & showing.face.whole().is_some())
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Like `clone_from`, which would go face by face.
    #[inline]
    pub fn copy_from(&mut self, other: &Hand) {
        self.0.clear();
        self.0.extend_from_slice(&other.0);
    }

    /// Becomes the dice that are missing from `all`, when of each of its faces so many are `left`.
    #[inline]
    pub fn set_to_difference(&mut self, all: &Hand, left: &[Showing]) {
        self.copy_from(all);
        let mut left = left.iter();
        self.keep(|showing| showing.dice - left.next().map_or(0, |left| left.dice));
    }

    /// The index of `face`, or as `Err` the index at which to insert it.
    #[inline]
    fn place_of(&self, face: Value, store: &Store) -> std::result::Result<usize, usize> {
        match self.0.last() {
            None => Err(0),
            Some(_) if self.0.len() <= FEW_FACES && face.whole().is_some() && self.are_whole() => {
                let place = self.0.iter().filter(|showing| showing.face < face).count();
                if self.0.get(place).is_some_and(|showing| showing.face == face) { Ok(place) } else { Err(place) }
            }
            Some(last) if last.face == face => Ok(self.0.len() - 1),
            _ => self.0.binary_search_by(|showing| store.order(showing.face, face)),
        }
    }

    #[inline]
    pub fn add(&mut self, face: Value, dice: u64, store: &Store) {
        if dice == 0 {
            return;
        }
        match self.place_of(face, store) {
            Ok(place) => self.0[place].dice = self.0[place].dice.saturating_add(dice),
            Err(place) => self.0.insert(place, Showing { face, dice }),
        }
    }

    /// Adds `dice` copies of `becomes`, which is either one face or a whole pool.
    #[inline]
    pub fn add_each(&mut self, becomes: Value, dice: u64, store: &Store) {
        if !becomes.is_pool() {
            return self.add(becomes, dice, store);
        }
        for showing in store.hand(becomes).faces() {
            self.add(showing.face, showing.dice.saturating_mul(dice), store);
        }
    }

    pub fn join(&mut self, other: &Hand, store: &Store) {
        for showing in other.faces() {
            self.add(showing.face, showing.dice, store);
        }
    }

    /// How many dice show a face.
    #[inline]
    pub fn showing(&self, face: Value, store: &Store) -> u64 {
        self.place_of(face, store).map_or(0, |place| self.0[place].dice)
    }

    /// Each die of `other` takes away one equal die.
    pub fn cancel(&mut self, other: &Hand, store: &Store) {
        match other.faces() {
            [only] => self.take(only.face, only.dice, store),
            _ => self.keep(|showing| showing.dice.saturating_sub(other.showing(showing.face, store))),
        }
    }

    /// The same for one face, or a whole pool.
    #[inline]
    pub fn cancel_each(&mut self, dice: Value, store: &Store) {
        if dice.is_pool() { self.cancel(&store.hand(dice), store) } else { self.take(dice, 1, store) }
    }

    /// Keeps the lowest so many dice.
    #[inline]
    pub fn keep_lowest(&mut self, mut dice: u64) {
        self.keep(|showing| {
            let kept = showing.dice.min(dice);
            dice -= kept;
            kept
        });
    }

    #[inline]
    fn take(&mut self, face: Value, dice: u64, store: &Store) {
        match self.place_of(face, store) {
            Ok(place) if self.0[place].dice > dice => self.0[place].dice -= dice,
            Ok(place) => drop(self.0.remove(place)),
            Err(_) => {}
        }
    }

    /// Every distinct subset of the dice, or of so many of them. Larger subsets come first, and among those of one size,
    /// the ones with higher dice.
    pub fn subsets(&self, size: Option<u64>, meter: &Meter) -> Result<Vec<Hand>> {
        let subset_bytes = (size_of::<Hand>() + size_of_val(self.faces())) as f64;
        if size.is_none() {
            let count: f64 = self.0.iter().map(|showing| showing.dice as f64 + 1.0).product();
            drop(meter.reserve(GROWTH_ROOM * count * subset_bytes)?);
        }
        let mut subsets = Vec::new();
        let mut held = Held::default();
        for size in size.map_or(0..=self.size(), |size| size..=size.min(self.size())).rev() {
            let mut kept = self.clone();
            kept.keep_highest(self, self.0.len(), size);
            loop {
                meter.charge(subset_bytes as usize)?;
                if subsets.len().is_multiple_of(UNCOUNTED_SUBSETS) {
                    meter.grow(&mut held, GROWTH_ROOM * subsets.len() as f64 * subset_bytes)?;
                }
                subsets.push(Hand::in_order(kept.0.iter().copied().filter(|showing| showing.dice > 0)));
                if !kept.move_one_down(self) {
                    break;
                }
            }
        }
        Ok(subsets)
    }

    /// Those of the [`subsets`](Self::subsets) that have this total, in the same order. `None` unless each face is a whole
    /// number above 0.
    pub fn subsets_with_total(&self, total: i64, meter: &Meter) -> Result<Option<Vec<Hand>>> {
        if self.0.iter().any(|showing| showing.face.whole() <= Some(0)) {
            return Ok(None);
        }
        let mut subsets = Vec::new();
        let mut held = Held::default();
        // The faces that are `kept` so far, highest first, are at the places `taken`. Those below `untried` are still open.
        let mut taken = SmallVec::<[usize; 16]>::new();
        let mut kept = SmallVec::<[Showing; 16]>::new();
        let mut untried = self.0.len();
        let mut lacking = total;
        loop {
            meter.charge(SUBSET_STEP_WORK)?;
            if let Some(next) = self.0[..untried].iter().rposition(|showing| showing.face.word() <= lacking) {
                let Showing { face, dice } = self.0[next];
                let dice = if dice == 1 { 1 } else { dice.min((lacking / face.word()) as u64) };
                lacking -= dice as i64 * face.word();
                taken.push(next);
                kept.push(Showing { face, dice });
                untried = next;
                continue;
            }
            if lacking == 0 {
                if subsets.len() >= UNCOUNTED_SUBSETS {
                    let bytes = size_of::<Hand>() + size_of_val(self.faces());
                    meter.grow(&mut held, GROWTH_ROOM * (bytes * subsets.len()) as f64)?;
                }
                subsets.push(Hand::in_order(kept.iter().rev().copied()));
            }
            // Puts the lowest die back, and goes on with the faces below it.
            let Some((lowest, &place)) = kept.last_mut().zip(taken.last()) else { break };
            lacking += lowest.face.word();
            lowest.dice -= 1;
            untried = place;
            if lowest.dice == 0 {
                kept.pop();
                taken.pop();
            }
        }
        crate::paced::sort_short(&mut subsets, |subset| -(subset.size() as i64));
        Ok(Some(subsets))
    }

    /// Of the lowest so many `faces` of `all`, keeps the highest so many `dice`.
    fn keep_highest(&mut self, all: &Hand, faces: usize, mut dice: u64) {
        for (kept, all) in self.0[..faces].iter_mut().zip(&all.0[..faces]).rev() {
            kept.dice = dice.min(all.dice);
            dice -= kept.dice;
        }
    }

    /// Goes on to the next subset of `all` with as many dice, if there is one. The lowest die that has room below it
    /// moves down, and those below it move up as far as they can.
    fn move_one_down(&mut self, all: &Hand) -> bool {
        let mut kept_below = 0;
        let mut all_below = 0;
        for face in 0..self.0.len() {
            if self.0[face].dice > 0 && kept_below < all_below {
                self.0[face].dice -= 1;
                self.keep_highest(all, face, kept_below + 1);
                return true;
            }
            kept_below += self.0[face].dice;
            all_below += all.0[face].dice;
        }
        false
    }

    /// Keeps `kept(showing)` of the dice that show each face. The faces are visited lowest first.
    pub fn keep(&mut self, mut kept: impl FnMut(Showing) -> u64) {
        let faces = &mut self.0[..];
        let mut len = 0;
        for place in 0..faces.len() {
            let dice = kept(faces[place]);
            faces[len] = Showing { dice, ..faces[place] };
            len += usize::from(dice > 0);
        }
        self.0.truncate(len);
    }
}

impl Store {
    /// Stores `hand` as a pool.
    pub fn pool(&self, hand: &Hand) -> Result<Value> {
        self.pool_worth(hand, Value::UNSET)
    }

    /// Stores `hand` as a pool that counts as `worth` rather than as the total of its faces, as `5d6cs>=5` does.
    pub fn pool_worth(&self, hand: &Hand, worth: Value) -> Result<Value> {
        if hand.is_empty() && worth == Value::UNSET {
            return Ok(Value::NO_DICE);
        }
        let mut parts = StoredParts::new();
        parts.push(worth);
        for showing in hand.faces() {
            parts.push(showing.face);
            parts.push(Value::count(showing.dice));
        }
        self.put(Sort::Pool, &parts)
    }

    /// The dice of a pool. Any other value is a pool of one.
    pub fn hand(&self, pool: Value) -> Hand {
        if pool.sort() != Sort::Pool {
            return Hand::of_one(pool);
        }
        let showing = |pair: &[Value]| Showing { face: pair[0], dice: pair[1].word() as u64 };
        self.read(pool, |parts| Hand::in_order(parts.get(1..).unwrap_or_default().chunks_exact(2).map(showing)))
    }

    /// The single value of something that may be a listed pool. A pool of one is its die, even if that shows a name.
    #[inline]
    pub fn single(&self, value: Value) -> Result<Value> {
        if value.is_pool() { self.worth(value).map_or_else(|| self.total(value), Ok) } else { Ok(value) }
    }

    fn total(&self, pool: Value) -> Result<Value> {
        let mut total = Value::ZERO;
        for Showing { face, dice } in self.hand(pool).faces().iter().filter(|showing| showing.face != Value::ZERO) {
            let these = self.times(*face, i64::try_from(*dice).map_err(|_| Error::overflow())?)?;
            total = if total == Value::ZERO { these } else { self.add(total, these)? };
        }
        Ok(total)
    }

    /// The value that a pool has in place of its total, if any.
    pub fn worth(&self, pool: Value) -> Option<Value> {
        let first = || self.read(pool, |parts| parts.first().copied());
        (pool.sort() == Sort::Pool).then(first).flatten().filter(|worth| *worth != Value::UNSET)
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use proptest::prelude::*;

    use super::*;

    fn highest_first(hand: &Hand) -> Vec<i64> {
        hand.faces().iter().rev().flat_map(|showing| vec![showing.face.word(); showing.dice as usize]).collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]
        #[test]
        fn subsets_are_the_distinct_choices_in_order(
            faces in prop::collection::vec(-2i64..4, 0..9),
            size in prop::option::weighted(0.8, 0u64..10),
        ) {
            let meter = Meter::unlimited();
            let dice = faces.iter().map(|face| Showing { face: Value::of_word(*face), dice: 1 }).collect();
            let hand = Hand::gathered(dice, &Store::new(&meter));
            let dice = highest_first(&hand);
            let chosen = |bits: u32| (0..dice.len()).filter(|die| bits >> die & 1 == 1).map(|die| dice[die]).collect();
            let mut listed: Vec<Vec<i64>> = (0..1 << dice.len()).map(chosen).collect();
            listed.retain(|subset| size.is_none_or(|size| subset.len() as u64 == size));
            listed.sort_by_key(|subset| Reverse((subset.len(), subset.clone())));
            listed.dedup();
            prop_assert_eq!(hand.subsets(size, &meter)?.iter().map(highest_first).collect::<Vec<_>>(), listed);
        }
    }
}

#[test]
fn subsets_with_a_total_are_those_of_all_subsets() {
    let meter = Meter::default();
    let store = Store::new(&meter);
    for counts in 0..4u64.pow(5) {
        let showing = |face: u64| Showing { face: Value::count(face + 1), dice: counts >> (2 * face) & 3 };
        let hand = Hand::gathered((0..5).map(showing).collect(), &store);
        let total = (counts % 14) as i64 - 1;
        let mut wanted = hand.subsets(None, &meter).unwrap();
        wanted.retain(|subset| store.single(store.pool(subset).unwrap()).unwrap().word() == total);
        assert_eq!(hand.subsets_with_total(total, &meter).unwrap(), Some(wanted));
    }
}
