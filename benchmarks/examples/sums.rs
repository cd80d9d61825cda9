//! One measurement for `sums.py`, printed as lines of a name and its values.

mod fingerprint;
mod measure;

use std::error::Error;
use std::hint::black_box;

use fingerprint::print_counts;
use oddly::{Count, Distribution, Options, Precision};

const USAGE: &str = "usage: sums exact|float DICE THREADS WEIGHT... | sums rolling DICE SIDES | sums fill BYTES";

/// The textbook's two rows that swap, on machine words. Each face adds one row to the other, which vectorises.
fn rolling(dice: usize, sides: usize) -> Vec<u64> {
    let totals = dice * (sides - 1) + 1;
    let (mut row, mut next) = (vec![0u64; totals], vec![0u64; totals]);
    row[0] = 1;
    for rolled in 0..dice {
        let live = rolled * (sides - 1) + 1;
        next[..live + sides - 1].fill(0);
        for face in 0..sides {
            next[face..].iter_mut().zip(&row[..live]).for_each(|(sum, ways)| *sum += ways);
        }
        std::mem::swap(&mut row, &mut next);
    }
    row
}

fn sum(precision: Precision, dice: u64, threads: u64, weights: &[u64]) -> Result<(), oddly::Error> {
    let die = match weights.iter().all(|&ways| ways == 1) {
        true => Distribution::die(weights.len() as u64)?,
        false => Distribution::from_counts((1..).zip(weights.iter().map(|&ways| Count::from(ways))))?,
    };
    let options = Options::new().precision(precision).threads(threads as usize);
    let total = measure::report(|| black_box(&die).sum(black_box(dice), &options))?;
    if let Some(counts) = total.counts() {
        print_counts(counts);
        return Ok(());
    }
    println!("outcomes {}", total.outcomes().map(|outcome| format!("{outcome} ")).collect::<String>());
    println!("probabilities {}", total.probabilities().map(|chance| format!("{chance:e} ")).collect::<String>());
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let job = std::env::args().nth(1).unwrap_or_default();
    let numbers: Vec<u64> =
        std::env::args().skip(2).map(|word| word.parse()).collect::<Result<_, _>>().or(Err(USAGE))?;
    match (job.as_str(), &numbers[..]) {
        ("exact", [dice, threads, weights @ ..]) => sum(Precision::Exact, *dice, *threads, weights)?,
        ("float", [dice, threads, weights @ ..]) => sum(Precision::Float, *dice, *threads, weights)?,
        ("rolling", &[dice, sides @ 1..=u64::MAX]) => {
            let row = measure::report(|| rolling(black_box(dice as usize), black_box(sides as usize)));
            print_counts(row.into_iter().map(Count::from));
        }
        ("fill", &[bytes]) => drop(measure::report(|| vec![1u8; bytes as usize])),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
