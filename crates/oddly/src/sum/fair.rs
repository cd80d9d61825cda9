//! The exact total of fair dice, at a cost in proportion to the size of the answer.
//!
//! The counts `a[j]` of total `n + j` are the coefficients of `((1 - x^s) / (1 - x))^n`. Taking the logarithm's
//! derivative and clearing the denominators gives three terms, whatever the number of sides `s`:
//!
//! `(j+1) a[j+1] = (j+n) a[j] + (j+1-s-ns) a[j+1-s] + (ns-n+s-j) a[j-s]`
//!
//! The row is symmetric, so half of it is computed and stored.

use std::sync::mpsc::sync_channel;

use super::window::{Window, block_words};
use crate::distribution::Counts;
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::limbs::{self, Term};
use crate::number::{Count, Packed, Word, words_for};

/// From this many words, a second thread that readies the memory pays (`benchmarks/run cutoffs`).
const PREPARE_MEMORY_FROM: usize = 1 << 20;

/// Whether the three factors together fit a word.
pub(super) fn can_count(dice: u64, sides: usize) -> bool {
    4.0 * (dice as f64 + 1.0) * (sides as f64) < (Word::MAX / 2) as f64
}

pub(super) fn cost(dice: u64, sides: usize) -> Cost {
    let rows = dice as f64 * (sides - 1) as f64 + 1.0;
    let words = words_for(dice as f64 * (sides as f64).log2());
    if words == 1.0 {
        return Cost::new(rows * (4.0 + dice as f64 / 2.0), 8.0 * rows);
    }
    let stored = (rows / 2.0 + sides as f64) * (words + 1.0);
    Cost::new(20.0 * rows + 8.0 * stored, 12.0 * rows + 8.0 * stored)
}

pub(super) fn counts(dice: u64, sides: usize, total: &Count, meter: &Meter) -> Result<Counts> {
    let rows = dice as usize * (sides - 1) + 1;
    let (half, longest) = (rows.div_ceil(2), total.words().len());
    if longest == 1 {
        return in_words(dice as usize, sides, rows, meter).map(Counts::Words);
    }
    let block = block_words(half, longest);
    let first_half = |new_block: &dyn Fn() -> Vec<Word>| recur(dice as i64, sides, rows, longest, new_block, meter);
    let mut counts = if half * longest < PREPARE_MEMORY_FROM || meter.threads_for((half * longest) as f64) < 2 {
        first_half(&|| Vec::with_capacity(block))?
    } else {
        // Each count needs the one before it, so the arithmetic cannot be shared; the page faults can.
        std::thread::scope(|scope| {
            let (ready, blocks) = sync_channel(1);
            let prepare = move || while ready.send(touched(block)).is_ok() {};
            let _ = std::thread::Builder::new().spawn_scoped(scope, prepare);
            first_half(&|| blocks.recv().unwrap_or_else(|_| Vec::with_capacity(block)))
        })?
    };
    counts.mirror(rows - half);
    Ok(Counts::Packed(counts))
}

/// An empty block whose pages the system has already mapped.
fn touched(words: usize) -> Vec<Word> {
    let mut block = Vec::with_capacity(words);
    for page in block.spare_capacity_mut().chunks_mut(512) {
        page[0].write(0);
    }
    std::hint::black_box(block)
}

#[multiversion::multiversion(targets("x86_64+avx+avx2+bmi1+bmi2"))]
fn recur(
    n: i64,
    sides: usize,
    rows: usize,
    longest: usize,
    new_block: &dyn Fn() -> Vec<Word>,
    meter: &Meter,
) -> Result<Packed> {
    let s = sides as i64;
    let mut window = Window::new(rows, sides + 1, longest);
    let mut next = vec![0; longest + 1];
    window.push(&[1], 0, new_block);
    for j in 0..rows.div_ceil(2) as i64 - 1 {
        let next = &mut next[..window.live()];
        meter.charge(40 + 8 * next.len())?;
        let terms = [
            Term::new(window.before(1), j + n),
            Term::new(window.before(sides), j + 1 - s - n * s),
            Term::new(window.before(sides + 1), n * s - n + s - j),
        ];
        let twos = (j + 1).trailing_zeros();
        limbs::combine::<3, true>(next, terms, ((j + 1) >> twos) as Word);
        window.push(next, twos, new_block);
    }
    Ok(window.counts)
}

/// When the total fits a word: write out `(1 - x^s)^n`, and divide by `1 - x` with a running sum, `n` times.
/// The steps in between may wrap, since the end result does not.
fn in_words(dice: usize, sides: usize, rows: usize, meter: &Meter) -> Result<Vec<Word>> {
    let mut counts: Vec<Word> = Vec::with_capacity(rows);
    counts.resize(rows.div_ceil(2), 0);
    let mut choose: u64 = 1;
    for (i, count) in counts.iter_mut().step_by(sides).enumerate() {
        *count = if i % 2 == 0 { choose as Word } else { (choose as Word).wrapping_neg() };
        choose = (u128::from(choose) * (dice - i) as u128 / (i as u128 + 1)) as u64;
    }
    // Four running sums to a pass keep the processor busy.
    for _ in 0..dice / 4 {
        running_sums::<4>(&mut counts, meter)?;
    }
    match dice % 4 {
        1 => running_sums::<1>(&mut counts, meter)?,
        2 => running_sums::<2>(&mut counts, meter)?,
        3 => running_sums::<3>(&mut counts, meter)?,
        _ => {}
    }
    counts.extend_from_within(..rows / 2);
    counts[rows.div_ceil(2)..].reverse();
    Ok(counts)
}

fn running_sums<const N: usize>(counts: &mut [Word], meter: &Meter) -> Result<()> {
    let mut sums = [0 as Word; N];
    for stretch in counts.chunks_mut(1 << 18) {
        meter.charge(4 * stretch.len())?;
        for count in stretch {
            for sum in &mut sums {
                *sum = sum.wrapping_add(*count);
                *count = *sum;
            }
        }
    }
    Ok(())
}
