//! The total of a random number of dice: `(1d4)d6`.

use super::Sum;
use crate::distribution::convolve::{Shape, add_scaled, between_ends};
use crate::distribution::{Distribution, Stored, Table};
use crate::error::{Error, Result};
use crate::meter::{Cost, Meter};
use crate::number::{Weight, Wide, product, words_for};

/// Below this much work, each count gets a table of its own even in floating point, and no row is trimmed.
const SMALL: f64 = 1e6;

/// From this many faces, doubling a fair die takes fewer passes than a pass for each face.
const DOUBLING_FROM: usize = 6;

fn passes(faces: f64, fair: bool) -> f64 {
    if fair { faces.min(2.5 * faces.log2()) } else { faces }
}

/// The most rows of a total of this many dice that are not negligible.
fn window(die: &Shape, dice: f64) -> f64 {
    die.times(dice).places().min(40.0 * die.places() * (dice.sqrt() + 1.0))
}

/// The work of stepping through the counts up to `most` in floating point.
pub(crate) fn compound_work(most: f64, counts: f64, die: &Shape, fair: bool) -> f64 {
    most.min(counts + 1.0) * window(die, most) * (1.0 + 0.25 * passes(die.rows, fair))
}

pub(crate) fn compound(counts: &Distribution, die: &Distribution, meter: &Meter) -> Result<Distribution> {
    let fewest = counts.lowest().unwrap_or(0);
    if fewest < 0 {
        return Err(
            Error::input("negative-count", format!("the number of dice can be {fewest}")).with_hint("use max(0, ...)")
        );
    }
    let most = counts.highest().unwrap_or(0) as u64;
    let largest = Sum::of(die, most)?;
    if die.len() == 1 {
        return counts.mapped(|count| Ok(count * die.outcome(0)), meter);
    }
    if let Some(count) = counts.only_outcome() {
        return Sum::of(die, count as u64)?.table(meter);
    }
    counts.listed(meter)?;
    let shape = Shape::of_die(die, true);
    let rows: f64 = counts.outcomes().map(|count| shape.times(count as f64).rows).sum();
    let bits = counts.bits() + die.bits() * most as f64;
    let each = 60.0
        + shape.rows.min(20.0) * words_for(bits) / 2.0
        + product::work(words_for(bits / 3.0), words_for(bits / 2.0));
    let exact =
        counts.is_exact() && die.is_exact() && meter.would_afford_exact(Cost::new(rows * each, 0.0).with_bits(bits));
    // Stepping needs flat arrays that are not mostly gaps.
    let span = (largest.highest().max(0) as f64 - largest.lowest().min(0) as f64) + 1.0;
    let dense =
        shape.step == 1 && shape.places() <= 20.0 * shape.rows && (most - fewest as u64) < 20 * counts.len() as u64;
    if exact || rows * each < SMALL || counts.len() < 3 || !dense || !meter.has_room(40.0 * span) {
        meter.begin(if exact {
            rows * each
        } else {
            40.0 * counts.len() as f64 * window(&shape, most as f64).min(rows)
        })?;
        let die = if exact || rows * each < SMALL || counts.len() == 1 { die.clone() } else { die.floating(meter)? };
        return counts.mixed(|count| Sum::of(&die, count as u64)?.table(meter), meter);
    }
    let _held =
        meter.admit(Cost::new(compound_work(most as f64, (most - fewest as u64) as f64, &shape, false), 8.0 * span))?;
    Wide::store(stepped(Wide::table(counts, meter)?, die, &largest, meter)?, meter)
}

/// Adds a fair die to `total`. A run of faces is doubled in one pass, so the passes follow the bits of `sides`.
fn add_fair(next: &mut [f64], spare: &mut Vec<f64>, total: &[f64], sides: usize, chance: f64) {
    add_scaled(next, total, chance);
    for bit in (0..sides.ilog2()).rev() {
        let run = sides >> (bit + 1);
        spare.clear();
        spare.extend_from_slice(&next[..total.len() + run - 1]);
        add_scaled(&mut next[run..], spare, 1.0);
        if (sides >> bit) & 1 == 1 {
            add_scaled(&mut next[2 * run..], total, chance);
        }
    }
}

/// Adds one die at a time in plain `f64`s, lifted clear of the subnormal range, and drops the negligible ends.
fn stepped(counts: &Table<Wide>, die: &Distribution, largest: &Sum, meter: &Meter) -> Result<Table<Wide>> {
    let (lift, faces, bulk) = (Wide::scaled(1.0, 500), Wide::table(die, meter)?, counts.bulk());
    let (low, high) = (faces.outcomes[0], faces.outcomes[faces.len() - 1]);
    let lifted: Vec<_> =
        faces.rows().map(|(face, &chance)| (face.abs_diff(low) as usize, (chance * lift).to_f64())).collect();
    let mut dice = counts.outcomes[bulk.start];
    let start = Sum::of(&die.floating(meter)?, dice as u64)?.table(meter)?;
    let start = Wide::table(&start, meter)?;
    let mut first = start.outcomes[start.bulk().start];
    let mut total = vec![0.0; start.outcomes[start.bulk().end - 1].abs_diff(first) as usize + 1];
    for row in start.bulk() {
        total[start.outcomes[row].abs_diff(first) as usize] = (start.weights[row] * lift).to_f64();
    }
    let origin = largest.lowest().min(0);
    let mut mixture = vec![0.0; largest.highest().max(0).abs_diff(origin) as usize + 1];
    let (negligible, lower) = ((Wide::NEGLIGIBLE * lift).to_f64(), (Wide::ONE / lift).to_f64());
    let (mut next, mut spare) = (Vec::new(), Vec::new());
    let fair = lifted.len() > DOUBLING_FROM && (0..).zip(&lifted).all(|(place, face)| *face == (place, lifted[0].1));
    for row in bulk {
        while dice < counts.outcomes[row] {
            next.clear();
            next.resize(total.len() + high.abs_diff(low) as usize, 0.0);
            meter.charge(total.len() * (1 + passes(lifted.len() as f64, fair) as usize / 3))?;
            if fair {
                add_fair(&mut next, &mut spare, &total, lifted.len(), lifted[0].1);
            } else {
                lifted.iter().for_each(|&(place, chance)| add_scaled(&mut next[place..], &total, chance));
            }
            let counts = |weight: &f64| weight * lower >= negligible;
            let kept =
                next.iter().position(counts).unwrap_or(0)..next.iter().rposition(counts).map_or(0, |last| last + 1);
            (first, dice) = (first + low + kept.start as i64, dice + 1);
            total.clear();
            total.extend(next[kept].iter().map(|weight| weight * lower));
        }
        let likelihood = (counts.weights[row] * lift).to_f64();
        let least = negligible / lower / likelihood;
        let counts = |weight: &f64| *weight >= least;
        if let Some((from, to)) = total.iter().position(counts).zip(total.iter().rposition(counts)) {
            add_scaled(&mut mixture[first.abs_diff(origin) as usize + from..], &total[from..=to], likelihood);
        }
    }
    // An end of the mixture is every die on its end face, for the fewest or the most dice; or for any, if that face is 0.
    let end = |face: i64, chance: Wide, top: bool| {
        let outcome = counts.outcomes[if (face > 0) == top { counts.len() - 1 } else { 0 }] * face;
        let rows = counts.rows().filter(|row| row.0 * face == outcome);
        (outcome, rows.map(|(dice, &likelihood)| likelihood * chance.pow(dice as u64)).sum::<Wide>())
    };
    let rows = (origin..).zip(mixture).map(|(outcome, weight)| (outcome, Wide::scaled(weight, -1000)));
    let table =
        between_ends(end(low, faces.weights[0], false), rows, end(high, faces.weights[faces.len() - 1], true), meter)?;
    let rarest = table.weights.iter().any(|weight| *weight < Wide::TRUSTED);
    Ok(table.trimmed_if(rarest || counts.trimmed || faces.trimmed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Count;
    use crate::testing::{assert_close, seeded, tables};
    use proptest::prelude::*;

    #[test]
    fn doubling_agrees_with_a_pass_for_each_face() {
        for sides in 2..40 {
            let total = [1.0, 5.0, 0.0, 2.0];
            let (mut fast, mut slow) = (vec![0.0; sides + 3], vec![0.0; sides + 3]);
            add_fair(&mut fast, &mut Vec::new(), &total, sides, 3.0);
            (0..sides).for_each(|place| add_scaled(&mut slow[place..], &total, 3.0));
            assert_eq!(fast, slow);
        }
    }

    proptest! {
        #![proptest_config(seeded(60))]
        #[test]
        fn stepping_agrees_with_a_table_for_each_count(die in tables().prop_filter("two faces", |die| die.len() > 1), counts in prop::collection::vec(0i64..25, 1..9)) {
            let meter = Meter::default();
            let (die, counts) = (Count::store(die, &meter).unwrap(), Distribution::from_faces(counts).unwrap());
            let exact = counts.mixed(|count| Sum::of(&die, count as u64)?.table(&meter), &meter).unwrap();
            let largest = Sum::of(&die, counts.highest().unwrap() as u64).unwrap();
            let floats = stepped(Wide::table(&counts, &meter).unwrap(), &die, &largest, &meter).unwrap();
            assert_close(&floats, Count::table(&exact, &meter).unwrap(), 1e-12);
        }
    }
}
