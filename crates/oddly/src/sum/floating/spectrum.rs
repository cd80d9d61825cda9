//! The characteristic function of a tilted sum, at the few frequencies where it is not negligible.

use std::f64::consts::{PI, TAU};

use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use super::tilt::{Tilt, Tilted};
use crate::error::Result;
use crate::meter::Meter;
use crate::number::Double;

/// A wave weaker than e^-42 is left out.
const FAINT_LOG: f64 = -42.0;
/// The work of one face at one frequency.
const FACE_WORK: usize = 70;

/// Waves `E[exp(-2 pi i k (total - centre) / size)]`, for `k` from 0 to `size / 2`.
pub(super) type Waves = Vec<(u64, Complex64)>;

/// `k * distance` modulo `size`, a power of two, as a part of a turn from -1/2 to 1/2. Nothing is rounded.
pub(super) fn turns(k: u64, distance: i64, size: u64) -> Double {
    let spare = 64 - size.ilog2();
    Double::whole((k as i64).wrapping_mul(distance) << spare >> spare) * Double::new(1.0 / size as f64)
}

/// `sin(y) - y`, without the cancellation.
fn sine_excess(y: f64) -> f64 {
    if y.abs() > 0.5 {
        return y.sin() - y;
    }
    let square = y * y;
    -y * square / 6.0
        * [210.0, 156.0, 110.0, 72.0, 42.0, 20.0].iter().fold(1.0, |rest, next| 1.0 - square / next * rest)
}

/// The logarithm of one die's wave, and the phase in turns of all these dice together.
///
/// Taken about its mean, the wave is `1 + small`, and `small` can be had to full relative precision.
/// That is what lets it be raised to the billionth power. Reducing each face's phase first makes the same
/// hold on the other peaks of a lumpy die.
fn wave_of(term: &Tilted, k: u64, size: u64) -> (f64, f64) {
    let mean = term.faces.iter().fold(Double::default(), |sum, &(at, chance)| sum + chance * turns(k, at, size));
    let (mut real, mut imaginary) = (Double::default(), Double::default());
    for &(at, chance) in &term.faces {
        let angle = TAU * (turns(k, at, size) - mean).to_f64();
        real = real + Double::new(-2.0 * chance.to_f64() * (angle / 2.0).sin().powi(2));
        imaginary = imaginary + Double::new(chance.to_f64() * sine_excess(angle));
    }
    let (x, y) = (real.to_f64(), imaginary.to_f64());
    let log = if x > -0.3 { (2.0 * x + x * x + y * y).ln_1p() / 2.0 } else { (1.0 + x).hypot(y).max(1e-300).ln() };
    let whole = mean * Double::whole(term.dice as i64) + turns(k, term.mode * term.dice as i64, size);
    (log.min(0.0), whole.fraction() + term.dice as f64 * y.atan2(1.0 + x) / TAU)
}

/// The wave at `k`, and how many frequencies after it are sure to be faint.
fn wave(tilt: &Tilt, k: u64, size: u64, meter: &Meter) -> Result<(Option<Complex64>, u64)> {
    let (mut log, mut phase, mut clear) = (0.0, -turns(k, tilt.centre, size).to_f64(), 0.0f64);
    for term in &tilt.terms {
        meter.charge(100 + FACE_WORK * term.faces.len())?;
        let (one, turn) = wave_of(term, k, size);
        (log, phase) = (log + one * term.dice as f64, phase + turn);
        // The angle arccos|wave| changes no faster than the die's deviation.
        let angle = |log: f64| (-(2.0 * log).exp_m1()).sqrt().asin();
        let faint = FAINT_LOG / term.dice as f64;
        if one < faint {
            clear = clear.max((angle(one) - angle(faint)) / term.deviation);
        }
    }
    let wave = (log > FAINT_LOG).then(|| Complex64::from_polar(log.exp(), -TAU * (phase - phase.round())));
    Ok((wave, (clear / TAU * size as f64).min(size as f64) as u64))
}

/// How much a die's chances go up and down. Its wave at angle `t` is at most this over `2 sin(t / 2)`.
fn variation(term: &Tilted) -> f64 {
    let (mut sum, mut before) = (0.0, (i64::MIN, 0.0));
    for &(at, chance) in &term.faces {
        let chance = chance.to_f64();
        sum += if at - 1 == before.0 { (chance - before.1).abs() } else { chance + before.1 };
        before = (at, chance);
    }
    sum + before.1
}

pub(super) fn waves(tilt: &Tilt, size: u64, planner: &mut RealFftPlanner<f64>, meter: &Meter) -> Result<Waves> {
    let faces: usize = tilt.terms.iter().map(|term| term.faces.len()).sum();
    let transform_bytes = 80.0 * size as f64;
    let transform_work = 40.0 * size as f64 * tilt.terms.len() as f64;
    let patience = match meter.has_room(transform_bytes) {
        true => transform_work / (100 + FACE_WORK * faces) as f64,
        false => f64::INFINITY,
    };
    let variations: Vec<_> = tilt.terms.iter().map(|term| (variation(term), term.dice as f64)).collect();
    let (mut waves, mut held, mut k, mut tried) = (Vec::new(), meter.reserve(0.0)?, 0, 0.0);
    while k <= size / 2 {
        let sine = 2.0 * (PI * k as f64 / size as f64).sin();
        if variations.iter().map(|(variation, dice)| dice * (variation / sine).min(1.0).ln()).sum::<f64>() < FAINT_LOG {
            break;
        }
        if tried > patience + 20.0 {
            let _held = meter.reserve(transform_bytes)?;
            return by_transform(tilt, size, planner, meter);
        }
        let (wave, clear) = wave(tilt, k, size, meter)?;
        meter.grow(&mut held, 48.0 * waves.len().next_power_of_two() as f64)?;
        waves.extend(wave.map(|wave| (k, wave)));
        (k, tried) = (k + clear.max(1), tried + 1.0);
    }
    Ok(waves)
}

/// For a few dice with many faces: every frequency at once, and then with care those that rounding would spoil.
fn by_transform(tilt: &Tilt, size: u64, planner: &mut RealFftPlanner<f64>, meter: &Meter) -> Result<Waves> {
    let forward = planner.plan_fft_forward(size as usize);
    let (mut faces, mut one) = (forward.make_input_vec(), forward.make_output_vec());
    let mut all = vec![Complex64::ONE; one.len()];
    let (mut shift, mut dice) = (-tilt.centre, 0.0);
    for term in &tilt.terms {
        faces.fill(0.0);
        for &(at, chance) in &term.faces {
            faces[(at as u64 % size) as usize] += chance.to_f64();
        }
        meter.charge(20 * size as usize)?;
        // The buffers are the plan's own, so this cannot fail.
        let _ = forward.process(&mut faces, &mut one);
        let faint = (2.0 * FAINT_LOG / term.dice as f64).exp();
        for (all, one) in all.iter_mut().zip(&one) {
            meter.charge(20)?;
            *all *= if one.norm_sqr() < faint { Complex64::ZERO } else { one.powf(term.dice as f64) };
        }
        (shift, dice) = (shift + term.mode * term.dice as i64, dice + term.dice as f64);
    }
    let mut waves = Vec::new();
    for (k, rough) in (0..).zip(all).filter(|(_, wave)| wave.norm_sqr() > (2.0 * FAINT_LOG).exp()) {
        meter.charge(40)?;
        let wave = match dice * rough.norm() > 2.0 {
            true => wave(tilt, k, size, meter)?.0,
            false => Some(rough * Complex64::cis(-TAU * turns(k, shift, size).to_f64())),
        };
        waves.extend(wave.map(|wave| (k, wave)));
    }
    Ok(waves)
}
