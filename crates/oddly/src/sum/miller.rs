//! The exact total of weighted dice, by J.C.P. Miller's recurrence for the power of a polynomial.
//!
//! With weights `w[i]` and counts `a[j]`, both numbered from the lowest face:
//!
//! `j w[0] a[j] = sum over i >= 1 of ((n+1) i - j) w[i] a[j-i]`
//!
//! It works from either end, so two threads meet in the middle.

use super::window::{Window, block_words};
use crate::distribution::convolve::Shape;
use crate::distribution::{Counts, Table, stride};
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::limbs::{self, Term};
use crate::number::{Count, Packed, Weight, Word, product};

/// Terms in one pass of the kernel; more would not fit the registers.
const FUSED: usize = 5;

/// A die with its lowest face, its stride and the common factor of its weights taken out.
pub(super) struct Faces {
    pub step: u64,
    pub total: Count,
    /// Place and weight, from place 0 up.
    rows: Vec<(usize, Count)>,
}

impl Faces {
    pub fn new(die: &Table<Count>) -> Faces {
        let step = stride(&die.outcomes);
        let common = die.weights.iter().fold(Count::ZERO, |common, ways| common.gcd(ways));
        let place = |face: i64| (face.abs_diff(die.outcomes[0]) / step) as usize;
        let rows = die.rows().map(|(face, ways)| (place(face), ways.over(&common))).collect();
        Faces { step, total: die.total.over(&common), rows }
    }

    fn span(&self) -> usize {
        self.rows[self.rows.len() - 1].0
    }
}

/// Whether the factors of one step together fit a word.
fn fits_words(dice: u64, span: f64, bits: f64) -> bool {
    ((dice as f64 + 1.0) * span).log2() + bits < f64::from(Word::BITS - 2)
}

pub(super) fn cost(die: &Shape, dice: u64) -> Cost {
    let sum = die.times(dice as f64);
    let (rows, words) = (sum.places(), sum.words() + 1.0);
    let each = match fits_words(dice, die.places(), die.bits.unwrap_or_default()) {
        true => 40.0 + 6.0 * words + die.rows * (5.0 + 0.9 * words),
        false => (die.rows + 3.0) * (100.0 + product::work(words, die.words() + 1.0)),
    };
    Cost::new(500.0 + rows * each, 20.0 * rows + 8.0 * words * (rows + 2.0 * die.places()))
}

pub(super) fn counts(die: &Faces, dice: u64, total: &Count, meter: &Meter) -> Result<Counts> {
    let rows = dice as usize * die.span() + 1;
    let longest = total.words().len();
    let small = fits_words(dice, die.span() as f64 + 1.0, die.total.log2());
    let work = rows as f64 * (40.0 + (longest * (6 + die.rows.len())) as f64);
    let (mut counts, upper) = meter.both(work, |from_top, meter| {
        let mut faces = die.rows.clone();
        if from_top {
            faces = faces.into_iter().rev().map(|(place, ways)| (die.span() - place, ways)).collect();
        }
        let rows = if from_top { rows / 2 } else { rows.div_ceil(2) };
        if small { in_words(&faces, dice, rows, longest, meter) } else { in_counts(&faces, dice, rows, longest, meter) }
    })?;
    counts.append_reversed(upper);
    Ok(Counts::Packed(counts))
}

#[multiversion::multiversion(targets("x86_64+avx+avx2+bmi1+bmi2"))]
fn in_words(faces: &[(usize, Count)], dice: u64, rows: usize, longest: usize, meter: &Meter) -> Result<Packed> {
    let weights: Vec<_> =
        faces.iter().map(|(place, ways)| (*place, ways.to_u64().unwrap_or_default() as i64)).collect();
    let new_block = || Vec::with_capacity(block_words(rows, longest));
    let mut window = Window::new(rows, faces[faces.len() - 1].0, longest);
    window.push(faces[0].1.pow(dice).words(), 0, new_block);
    let (mut next, mut so_far) = (vec![0; longest + 1], vec![0; longest + 1]);
    // The last pass takes what is left over, and divides; those before it hand their sum on as one more term.
    let passes = (weights.len() - 1).saturating_sub(FUSED).div_ceil(FUSED);
    let (early, last) = weights[1..].split_at(passes * FUSED);
    for j in 1..rows as i64 {
        let live = window.live();
        meter.charge(40 + live * (6 + weights.len()))?;
        let term = |&(i, weight): &(usize, i64)| (window.before(i), ((dice as i64 + 1) * i as i64 - j) * weight);
        for (pass, group) in early.chunks_exact(FUSED).enumerate() {
            fused::<false>(&mut next[..live], (pass > 0).then_some(&so_far), group, term, 1);
            std::mem::swap(&mut next, &mut so_far);
        }
        let divisor = j * weights[0].1;
        let twos = divisor.trailing_zeros();
        fused::<true>(&mut next[..live], (passes > 0).then_some(&so_far), last, term, (divisor >> twos) as Word);
        window.push(&next[..live], twos, new_block);
    }
    Ok(window.counts)
}

/// Picks the kernel that is unrolled for this many terms.
#[inline(always)]
fn fused<'a, const DIVIDE: bool>(
    target: &mut [Word],
    so_far: Option<&[Word]>,
    group: &[(usize, i64)],
    term: impl Fn(&(usize, i64)) -> (&'a [Word], i64),
    odd: Word,
) {
    let nth = |k: usize| match group.get(k).map(&term) {
        Some((count, factor)) => Term::new(count, factor),
        None => Term::new(so_far.unwrap_or_default(), 1),
    };
    match group.len() + usize::from(so_far.is_some()) {
        1 => limbs::combine::<1, DIVIDE>(target, std::array::from_fn(nth), odd),
        2 => limbs::combine::<2, DIVIDE>(target, std::array::from_fn(nth), odd),
        3 => limbs::combine::<3, DIVIDE>(target, std::array::from_fn(nth), odd),
        4 => limbs::combine::<4, DIVIDE>(target, std::array::from_fn(nth), odd),
        5 => limbs::combine::<5, DIVIDE>(target, std::array::from_fn(nth), odd),
        _ => limbs::combine::<{ FUSED + 1 }, DIVIDE>(target, std::array::from_fn(nth), odd),
    }
}

/// The same recurrence for weights that are big numbers themselves.
fn in_counts(faces: &[(usize, Count)], dice: u64, rows: usize, longest: usize, meter: &Meter) -> Result<Packed> {
    let new_block = || Vec::with_capacity(block_words(rows, longest));
    let mut counts = Packed::with_rows(rows);
    counts.push(faces[0].1.pow(dice).words(), new_block);
    for j in 1..rows {
        let (mut gain, mut loss) = (Count::ZERO, Count::ZERO);
        for (i, weight) in faces[1..].iter().take_while(|(i, _)| *i <= j) {
            let (pivot, before) = ((dice + 1) * *i as u64, Count::from_words(counts.get(j - i)));
            meter.charge(before.product_work(weight))?;
            let side = if pivot >= j as u64 { &mut gain } else { &mut loss };
            side.add(&before.times(&weight.times(&Count::from(pivot.abs_diff(j as u64)))));
        }
        counts.push(gain.minus(&loss).over(&faces[0].1.times(&Count::from(j as u64))).words(), new_block);
    }
    Ok(counts)
}
