//! One measurement for `sums.py`, printed as lines of a name and its values.

mod fingerprint;
mod measure;

use std::error::Error;
use std::hint::black_box;

use fingerprint::print_counts;
use oddly::{Count, Distribution, Options, Precision};

const USAGE: &str = "usage: sums table|counts|probabilities|float DICE THREADS WEIGHT... | sums rolling DICE SIDES";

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

fn sum(job: &str, dice: u64, threads: u64, weights: &[u64]) -> Result<(), oddly::Error> {
    let die = match weights.iter().all(|&ways| ways == 1) {
        true => Distribution::die(weights.len() as u64)?,
        false => Distribution::from_counts((1..).zip(weights.iter().map(|&ways| Count::from(ways))))?,
    };
    let precision = if job == "float" { Precision::Float } else { Precision::Exact };
    let options = Options::new().precision(precision).threads(threads as usize);
    let sum = || black_box(&die).sum(black_box(dice), &options);
    if job == "table" {
        measure::report(sum)?.counts().into_iter().for_each(print_counts);
        return Ok(());
    } else if job == "counts" {
        // Reading the first count makes and stores them all, unless that is done already.
        let total =
            measure::report(|| sum().inspect(|total| drop(total.counts().and_then(|mut counts| counts.next()))))?;
        total.counts().into_iter().for_each(print_counts);
        return Ok(());
    }
    let probabilities = measure::report(|| sum().map(|total| total.probabilities().collect::<Vec<f64>>()))?;
    println!("outcomes {}", sum()?.outcomes().map(|outcome| format!("{outcome} ")).collect::<String>());
    println!("probabilities {}", probabilities.iter().map(|chance| format!("{chance:e} ")).collect::<String>());
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let job = std::env::args().nth(1).unwrap_or_default();
    let numbers: Vec<u64> =
        std::env::args().skip(2).map(|word| word.parse()).collect::<Result<_, _>>().or(Err(USAGE))?;
    match (job.as_str(), &numbers[..]) {
        ("table" | "counts" | "probabilities" | "float", [dice, threads, weights @ ..]) => {
            sum(&job, *dice, *threads, weights)?
        }
        ("rolling", &[dice, sides @ 1..=u64::MAX]) => {
            let row = measure::report(|| rolling(black_box(dice as usize), black_box(sides as usize)));
            print_counts(row.into_iter().map(Count::from));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
