//! The slow, obvious way to any odds: play the roll once for each sequence of faces.

use std::collections::BTreeMap;

const MOST_PLAYS: usize = 60_000;

struct Throw {
    face: i64,
    sides: i64,
}

/// Goes through the sequences of faces as an odometer goes through numbers.
#[derive(Default)]
pub struct Odometer {
    throws: Vec<Throw>,
    next: usize,
}

impl Odometer {
    pub fn throw(&mut self, sides: i64) -> i64 {
        if self.next == self.throws.len() {
            self.throws.push(Throw { face: 1, sides });
        }
        self.next += 1;
        self.throws[self.next - 1].face
    }

    fn advance(&mut self) -> bool {
        self.next = 0;
        while self.throws.pop_if(|throw| throw.face == throw.sides).is_some() {}
        self.throws.last_mut().map(|throw| throw.face += 1).is_some()
    }
}

/// The chance of each result, or `None` if there are too many ways to list.
pub fn listed<T: Ord>(play: impl Fn(&mut Odometer) -> T) -> Option<BTreeMap<T, f64>> {
    let mut odometer = Odometer::default();
    let mut chances = BTreeMap::new();
    for _ in 0..MOST_PLAYS {
        let result = play(&mut odometer);
        *chances.entry(result).or_default() +=
            odometer.throws.iter().map(|throw| 1.0 / throw.sides as f64).product::<f64>();
        if !odometer.advance() {
            return Some(chances);
        }
    }
    None
}
