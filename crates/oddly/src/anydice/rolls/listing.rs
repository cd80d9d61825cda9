//! Lists the sorted rolls of a pool, for a rule that has to see each of them whole.

use std::sync::Arc;

use crate::distribution::Distribution;
use crate::error::Result;
use crate::meter::{Cost, Held, Meter};
use crate::number::{Ways, Weight, sorted_rolls};
use crate::paced;

/// A die's faces in the order in which a roll is sorted, each with its weight.
pub(crate) struct Faces {
    pub faces: Vec<i64>,
    pub weights: Vec<Ways>,
    pub dice: u64,
    /// The ways of all rolls together.
    pub total: Ways,
    pub trimmed: bool,
    _held: Held,
}

impl Faces {
    pub fn new(die: &Distribution, dice: u64, descending: bool, meter: &Meter) -> Result<Arc<Faces>> {
        meter.miss_rows_if(die.is_trimmed());
        let bits = die.bits() * dice as f64;
        let _held = meter.reserve(die.len() as f64 * (80.0 + die.bits() / 4.0) + 24.0 * dice as f64)?;

        let exact = die.is_exact() && (bits < 1e3 || meter.goes_exact(true, Cost::default().with_bits(bits))?);
        let die = &if exact { die.clone() } else { die.floating(meter)? };
        let listed = die.listed(meter)?;
        let rows = (0..die.len()).map(|nth| if descending { die.len() - 1 - nth } else { nth });
        let faces = paced::collect(rows.clone().map(|row| die.outcome(row)), 5, meter)?;
        let weights = paced::collect(rows.map(|row| listed.row_ways(row)), 25, meter)?;
        Ok(Arc::new(Faces { faces, weights, dice, total: die.all_ways().pow(dice), trimmed: die.is_trimmed(), _held }))
    }

    /// How many sorted rolls there are.
    pub fn rolls(&self) -> f64 {
        sorted_rolls(self.dice as f64, self.faces.len() as f64).round()
    }

    /// A number of choices, in the same form as the weights: a count would grow without need beside floating ones.
    pub fn one(&self) -> Ways {
        if self.total.is_exact() { Ways::ONE } else { Ways::Float(crate::number::Wide::ONE) }
    }
}

/// Dice that show the same face.
struct Run {
    face: usize,
    dice: u64,
    /// The dice in this run and after it.
    left: u64,
    /// `C(left, dice)`
    choices: Ways,
    /// The weight of the runs before this one.
    before: Ways,
}

/// Goes through the sorted rolls in lexicographic order, with no allocation for each.
pub(crate) struct Rolls {
    pub pool: Arc<Faces>,
    runs: Vec<Run>,
    pub roll: Vec<i64>,
    /// The multinomial weight of the roll.
    pub ways: Ways,
}

impl Rolls {
    pub fn new(pool: Arc<Faces>) -> Rolls {
        let mut rolls = Rolls { roll: vec![0; pool.dice as usize], pool, runs: Vec::new(), ways: Ways::ONE };
        rolls.finish(0, rolls.pool.dice, Ways::ONE);
        rolls
    }

    /// Puts all the dice that are left on one face.
    #[inline]
    fn finish(&mut self, face: usize, left: u64, before: Ways) {
        let start = self.roll.len() - left as usize;
        self.roll[start..].fill(self.pool.faces[face]);
        self.ways = before.times(&self.pool.weights[face].pow(left));
        self.runs.push(Run { face, dice: left, left, choices: self.pool.one(), before });
    }

    /// Moves the last die of the last run, with all that are after it, on to the next face.
    #[inline]
    fn pass_one_on(&mut self) {
        let Some(run) = self.runs.last_mut() else { return };
        let (face, passed) = (run.face, run.left - run.dice + 1);
        let before = if run.dice == 1 {
            self.runs.pop().map_or(Ways::ONE, |run| run.before)
        } else {
            run.choices = if passed == 1 {
                run.choices.times(&Ways::of(run.dice))
            } else {
                run.choices.times(&Ways::of(run.dice)).divided_by(&Ways::of(passed))
            };
            run.dice -= 1;
            run.before.times(&run.choices).times(&self.pool.weights[face].pow(run.dice))
        };
        self.finish(face + 1, passed, before);
    }

    /// Goes to the next roll; or, after the last, back to the first and says `false`.
    #[inline]
    pub fn advance(&mut self) -> bool {
        // Most steps move just the last die on.
        if let Some(run) = self.runs.last_mut().filter(|run| run.left == 1 && run.face + 1 < self.pool.faces.len()) {
            run.face += 1;
            let last = self.roll.len() - 1;
            (self.roll[last], self.ways) = (self.pool.faces[run.face], run.before.times(&self.pool.weights[run.face]));
            return true;
        }
        self.runs.pop_if(|run| run.face + 1 == self.pool.faces.len());
        if self.runs.is_empty() {
            self.finish(0, self.pool.dice, Ways::ONE);
            return false;
        }
        self.pass_one_on();
        true
    }

    /// Goes from the first roll to the one with this index.
    pub fn seek(&mut self, mut index: u64) {
        while let Some(&Run { face, left, .. }) = self.runs.last().filter(|_| index > 0) {
            if let Some(run) = self.runs.pop_if(|run| run.left == 1) {
                return self.finish(face + index as usize, 1, run.before);
            }
            // Skip the rolls with so many dice on this face, for as long as that does not go too far.
            let later = (self.pool.faces.len() - face - 1) as f64;
            let block = |passed: u64| sorted_rolls(passed as f64, later).round() as u64;
            let mut passed = 0;
            while passed < left && index >= block(passed) {
                index -= block(passed);
                if passed > 0 {
                    self.runs.pop();
                }
                self.pass_one_on();
                passed += 1;
            }
        }
    }
}

#[test]
fn seeking_and_advancing_agree_and_the_weights_add_up() {
    let die = Distribution::from_faces([1, 2, 2, 5, 5, 5, 9]).unwrap();
    let pool = Faces::new(&die, 4, true, &Meter::default()).unwrap();
    let (mut rolls, mut sum) = (Rolls::new(pool.clone()), Ways::ZERO);
    for index in 0..35 {
        let mut sought = Rolls::new(pool.clone());
        sought.seek(index);
        assert_eq!((&sought.roll, &sought.ways), (&rolls.roll, &rolls.ways));
        sum.add(&rolls.ways);
        assert_eq!(rolls.advance(), index < 34);
    }
    assert_eq!((sum, rolls.roll), (Ways::Word(7 * 7 * 7 * 7), vec![9; 4]));
}
