//! The exact total of the k highest of n fair dice with s sides, in about s k^2 additions.
//!
//! Condition on the k-th highest face t, with a < k dice strictly above it:
//!
//! `result = sum over a of (x / (1-x))^a * sum over t of c(t,a) x^(kt) (1 - x^(s-t))^a`
//!
//! Here `c(t,a) = C(n,a) S(n-a)`, and `S(m)` counts the rolls of m dice up to t with at most n-k of them below t,
//! so `S(m+1) = t S(m) - C(m, n-k) (t-1)^(n-k+1)`. Horner's rule over a then makes the whole k running sums.
//! It subtracts, so it is for whole numbers only.

use crate::distribution::{Distribution, Table, outcome_at};
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::{Count, Grid, Weight, limbs, product, words_for};

pub(super) fn cost(dice: u64, sides: usize, keep: u64) -> Cost {
    let (s, k, bits) = (sides as f64, keep as f64, dice as f64 * (sides as f64).log2());
    let words = words_for(bits);
    let work =
        s * k * k * (8.0 + words * (3.0 + 0.3 * words_for(k / 2.0))) + s * k * (400.0 + 6.0 * words * words_for(k));
    Cost::new(work + s * product::work(words, words), s * (k + 2.0) * (64.0 + 17.0 * words)).with_bits(bits)
}

/// The total of the `keep` highest dice, or the lowest, whose table is its mirror image.
pub(super) fn total(
    dice: u64,
    die: &Distribution,
    step: u64,
    keep: u64,
    top: bool,
    meter: &Meter,
) -> Result<Table<Count>> {
    let (s, k, dropped) = (die.len(), keep as usize, dice - keep);
    let _held = meter.reserve(cost(dice, s, keep).bytes)?;
    let width = Count::from(s as u64).pow(dice).words().len();
    let mut sum = Grid::zeros(k * (s - 1) + 1, width);
    // For each t: S(n-a), and the power of t-1.
    let mut faces = Vec::with_capacity(s);
    for t in 1..=s as u64 {
        meter.charge(product::work(width as f64, width as f64) as usize)?;
        faces.push((Count::from(t).pow(dropped), Count::from(t - 1).pow(dropped + 1)));
    }
    let step_up = |choose: Count, times: u64, over: u64| choose.times(&Count::from(times)).over(&Count::from(over));
    // C(n, a) and C(m, n-k), as a falls from k and m rises from n-k.
    let mut above = (0..keep).fold(Count::ONE, |choose, a| step_up(choose, dice - a, a + 1));
    let mut below = Count::ONE;
    let mut term = vec![0; width];
    for a in (0..k).rev() {
        let m = dice - a as u64;
        above = step_up(above, a as u64 + 1, m);
        sum.sum_before(meter)?;
        let binomials = (0..a as u64 / 2).fold(vec![Count::ONE], |mut row, i| {
            row.push(step_up(row[i as usize].clone(), a as u64 - i, i + 1));
            row
        });
        for (t, (rolls, power)) in faces.iter_mut().enumerate() {
            meter.charge(2 * rolls.product_work(&above))?;
            *rolls = rolls.times(&Count::from(t as u64 + 1)).minus(&power.times(&below));
            let ways = rolls.times(&above);
            // Nothing is above the top face, and its (1 - x^0)^a is 0.
            for (i, choose) in binomials.iter().enumerate().filter(|_| t + 1 < s || a == 0) {
                meter.charge(20 + width * (3 + choose.words().len()))?;
                term.fill(0);
                limbs::add_product(&mut term, ways.words(), choose.words());
                for i in [i, a - i].into_iter().take(if 2 * i == a { 1 } else { 2 }) {
                    let row = sum.row_mut(k * t + i * (s - 1 - t));
                    if i % 2 == 0 { limbs::add(row, &term) } else { limbs::subtract(row, &term) }
                }
            }
        }
        below = step_up(below, m, m - dropped);
    }
    let mut counts: Vec<Count> = sum.counts().collect();
    if !top {
        counts.reverse();
    }
    let first = die.outcome(0) * keep as i64;
    Ok(Table::from_rows(counts.into_iter().enumerate().map(|(row, ways)| (outcome_at(first, step, row), ways))))
}
