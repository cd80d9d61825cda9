//! Many kept dice in floating point. Given the last kept face and how many dice beat it, those dice are
//! independent rolls of the better faces, so each such face is one compound sum.

use super::tail::at_least;
use crate::distribution::convolve::Shape;
use crate::distribution::{Distribution, Mixer, Stored, Table};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::{Ways, Weight, Wide};
use crate::sum::{compound, compound_work};

pub(super) fn threshold_work(die: &Distribution, dice: u64, keep: u64) -> f64 {
    let (shape, keep) = (Shape::of_die(die, false), keep as f64);
    let above = Shape { rows: shape.rows / 2.0, span: shape.span / 2.0, ..shape };
    let counts = keep.min(8.0 * (dice as f64).sqrt());
    shape.rows
        * (compound_work(keep, counts, &above, die.fair_step().is_some()) + 3e3 * keep + 50.0 * keep * above.places())
}

/// The total of the `keep` highest dice, or the lowest.
pub(super) fn by_threshold(die: &Distribution, dice: u64, keep: u64, top: bool, meter: &Meter) -> Result<Distribution> {
    let table = Wide::table(die, meter)?;
    let mut mixer = Mixer::new(&Ways::ONE);
    mixer.trimmed = table.trimmed;
    for (row, (face, &on)) in table.rows().enumerate() {
        let (lower, higher) =
            (table.weights[..row].iter().copied().sum(), table.weights[row + 1..].iter().copied().sum());
        let (better, worse): (Wide, Wide) = if top { (higher, lower) } else { (lower, higher) };
        let end = row == 0 || row + 1 == table.len();
        let (mut counts, mut choose) = (Vec::new(), Wide::ONE);
        for beating in 0..if better.is_zero() { 1 } else { keep } {
            meter.charge(500)?;
            let rest = at_least(dice - beating, keep - beating, &on, &worse, meter)?;
            match choose * better.pow(beating) * rest {
                // Counts too rare to matter are skipped, except where they make the lowest or highest total.
                chance if chance < Wide::NEGLIGIBLE && !(end && beating == 0) => mixer.trimmed = true,
                chance => counts.push((beating as i64, chance)),
            }
            choose = choose * Wide::of(dice - beating) / Wide::of(beating + 1);
        }
        let counts = Table::from_rows(counts.into_iter());
        if counts.len() == 0 {
            continue;
        }
        let likelihood = Ways::Float(counts.total);
        let gain = |other: i64| {
            (other != face && (other > face) == top).then(|| other.checked_sub(face).ok_or_else(Error::overflow))
        };
        let gains = if better.is_zero() {
            Distribution::certain(0)
        } else {
            die.floating(meter)?.filtered(|other| gain(other).transpose(), meter)?
        };
        mixer.add(&compound(&Wide::store(counts, meter)?, &gains, meter)?, face * keep as i64, likelihood, meter)?;
    }
    mixer.finish(meter)
}
