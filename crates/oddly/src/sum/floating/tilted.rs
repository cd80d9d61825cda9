//! Reads chances off tilted sums: a whole table from a dozen tilts, or one answer from one.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use super::spectrum::{Waves, turns, waves};
use super::tilt::{Lattice, Tilt};
use crate::distribution::convolve::between_ends;
use crate::distribution::{Event, Table};
use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::Wide;

/// Rounding leaves about 1e-15 of the sum of the waves' sizes in a result, so only a result
/// that is at least this share of that sum is good to 1e-11. For a bell curve, that is 3.9 deviations.
const VOUCHED: f64 = 5e-4;
/// Each tilt is centred this many deviations beyond the last row found.
const LEAD: f64 = 3.2;
/// A sum that needs more tilts than this to reach an end is better done another way.
const MAX_TILTS: usize = 200;
/// The untilting factor is multiplied on from row to row, and made afresh after this many.
const RUN: u64 = 64;

/// How many times a wave stands in the whole spectrum: also as its mirror image, except at the ends.
fn copies(k: u64, size: u64) -> f64 {
    if k == 0 || 2 * k == size { 1.0 } else { 2.0 }
}

/// The tilted chances near the centre of one tilt, times the length of `values`.
struct Slice {
    tilt: Tilt,
    values: Vec<f64>,
    /// Places that no other place of the window folds onto.
    places: RangeInclusive<i64>,
    least: f64,
    _held: Held,
}

impl Slice {
    fn new(tilt: Tilt, planner: &mut RealFftPlanner<f64>, meter: &Meter) -> Result<Option<Slice>> {
        let (first, last) = tilt.window;
        let needed = (tilt.centre - first).max(last - tilt.centre) + (4.0 * tilt.deviation) as i64;
        let size = (needed.min(last - first) as u64 + 1).next_power_of_two().max(8);
        let Ok(_held) = meter.reserve(40.0 * size as f64) else { return Ok(None) };
        let waves = waves(&tilt, size, planner, meter)?;
        meter.charge(15 * size as usize)?;
        let inverse = planner.plan_fft_inverse(size as usize);
        let (mut spectrum, mut values) = (inverse.make_input_vec(), inverse.make_output_vec());
        for &(k, wave) in &waves {
            spectrum[k as usize] = if copies(k, size) == 1.0 { wave.re.into() } else { wave };
        }
        // The buffers are the plan's own and the ends are real, so this cannot fail.
        let _ = inverse.process(&mut spectrum, &mut values);
        let least = VOUCHED * waves.iter().map(|(k, wave)| copies(*k, size) * wave.norm_sqr().sqrt()).sum::<f64>();
        let places = first.max(last - size as i64 + 1)..=last.min(first + size as i64 - 1);
        Ok(Some(Slice { tilt, values, places, least, _held }))
    }

    /// Appends the chances from `place` on, going by `direction`, for as long as it can vouch for them.
    fn read(&self, mut place: i64, direction: i64, chances: &mut Vec<Wide>, meter: &Meter) -> Result<i64> {
        let size = Wide::new(self.values.len() as f64);
        let step = self.tilt.untilt_step(direction > 0);
        let (near, far) = (step.to_wide(), step.pow(RUN));
        let mut anchor = self.tilt.untilt(place);
        loop {
            meter.charge(15 * RUN as usize)?;
            let mut factor = anchor.to_wide() / size;
            for _ in 0..RUN {
                let value = self.values[(place - self.tilt.centre) as usize & (self.values.len() - 1)];
                if !self.places.contains(&place) {
                    return Ok(place);
                } else if value >= self.least {
                    chances.push(Wide::new(value) * factor);
                } else if Wide::new(self.least) * factor < Wide::NEGLIGIBLE && self.is_outward(direction) {
                    chances.push(Wide::ZERO);
                    return Ok(place + direction);
                } else {
                    return Ok(place);
                }
                (place, factor) = (place + direction, factor * near);
            }
            anchor = anchor * far;
        }
    }

    fn is_outward(&self, direction: i64) -> bool {
        self.tilt.rate * direction as f64 >= 0.0
    }
}

/// The chances from `start` outward until they are negligible, or `None` if a row cannot be vouched for.
fn side(
    lattice: &Lattice,
    middle: &Slice,
    start: i64,
    direction: i64,
    planner: &mut RealFftPlanner<f64>,
    meter: &Meter,
) -> Result<Option<Vec<Wide>>> {
    let mut chances = Vec::new();
    let mut place = middle.read(start, direction, &mut chances, meter)?;
    let (mut rate, mut lead) = (0.0, LEAD * middle.tilt.deviation);
    let mut bound = Wide::ONE;
    for _ in 0..MAX_TILTS {
        // Negligible rows at the end of a read mean that the tail has come, or a deep valley: the bound tells which.
        if !(0..=lattice.span).contains(&place) || bound < Wide::NEGLIGIBLE {
            return Ok(Some(chances));
        }
        rate = lattice.rate_for(place + direction * lead as i64, rate, meter)?;
        let tilt = lattice.tilt(rate, meter)?;
        let Some(slice) = Slice::new(tilt, planner, meter)? else { break };
        let reached = slice.read(place, direction, &mut chances, meter)?;
        if slice.is_outward(direction) {
            bound = slice.tilt.untilt(reached).to_wide();
        }
        lead = match reached == place {
            true if lead < 1.0 && bound >= Wide::NEGLIGIBLE => break,
            true if lead > slice.tilt.deviation => lead / 2.0,
            true => 0.0,
            false => LEAD * slice.tilt.deviation,
        };
        place = reached;
    }
    Ok(None)
}

pub(super) fn table(lattice: &Lattice, meter: &Meter) -> Result<Option<Table<Wide>>> {
    let mut planner = RealFftPlanner::new();
    let Some(middle) = Slice::new(lattice.tilt(0.0, meter)?, &mut planner, meter)? else { return Ok(None) };
    let symmetric = lattice.is_symmetric();
    let start = if symmetric { (lattice.span + 1) / 2 } else { middle.tilt.centre };
    let Some(upper) = side(lattice, &middle, start, 1, &mut planner, meter)? else { return Ok(None) };
    let computed;
    let lower = if symmetric {
        // With an even span, the middle row is its own mirror image.
        &upper[usize::from(lattice.span % 2 == 0)..]
    } else {
        let Some(lower) = side(lattice, &middle, start - 1, -1, &mut planner, meter)? else { return Ok(None) };
        computed = lower;
        &computed
    };
    drop((middle, planner));
    let first = start - lower.len() as i64;
    let rows =
        lower.iter().rev().chain(&upper).enumerate().map(|(i, &chance)| (lattice.outcome(first + i as i64), chance));
    let table = between_ends(lattice.end(false), rows, lattice.end(true), meter)?;
    let trimmed = table.len() as i64 <= lattice.span;
    Ok(Some(table.trimmed_if(trimmed)))
}

/// `1 - exp(-decay + 2 pi i turn)`, without the cancellation.
fn one_minus(decay: f64, turn: f64) -> Complex64 {
    let (kept, half_sine) = ((-decay).exp(), (TAU * turn / 2.0).sin());
    Complex64::new(-(-decay).exp_m1() + 2.0 * kept * half_sine * half_sine, -kept * (TAU * turn).sin())
}

/// The chance of an event that starts at `goal`, or `None` if it cannot be vouched for.
/// Untilting weights the rows of a tail geometrically, so each wave's part is a geometric series.
pub(super) fn chance(tilt: &Tilt, goal: i64, event: Event, meter: &Meter) -> Result<Option<Wide>> {
    let (first, last) = tilt.window;
    let (start, direction, rows) = match event {
        Event::Exactly(_) => (goal, 1, 1),
        Event::AtLeast(_) => (goal.max(first), 1, last - goal.max(first) + 1),
        Event::AtMost(_) => (goal.min(last), -1, goal.min(last) - first + 1),
    };
    if !(first..=last).contains(&start) {
        return Ok(None);
    }
    let size = (last.abs_diff(first) + 1).next_power_of_two().max(8);
    let waves: Waves = waves(tilt, size, &mut RealFftPlanner::new(), meter)?;
    let (mut sum, mut sizes) = (0.0, 0.0);
    for &(k, wave) in waves.iter().rev() {
        meter.charge(150)?;
        let over = |rows: i64| one_minus(tilt.rate.abs() * rows as f64, turns(k, direction * rows, size).to_f64());
        let series = if over(1) == Complex64::ZERO { (rows as f64).into() } else { over(rows) / over(1) };
        let part = wave * series * Complex64::cis(TAU * turns(k, start - tilt.centre, size).to_f64()) * copies(k, size);
        (sum, sizes) = (sum + part.re, sizes + part.norm());
    }
    Ok((sum > VOUCHED * sizes).then(|| Wide::new(sum / size as f64) * tilt.untilt(start).to_wide()))
}
