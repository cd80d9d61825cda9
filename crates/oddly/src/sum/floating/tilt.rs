//! Tilting: weighting face `x` by `r^x` moves the centre of the sum to any total that we like.
//!
//! With `Z` the tilted weight of a whole roll, `P(total) = Q(total) * Z * r^-total`, where `Q` is the tilted
//! distribution. Near its centre `Q` is large, so a Fourier method finds it with a small relative error.

use super::super::{Sum, Term};
use crate::distribution::Event;
use crate::distribution::convolve::Shape;
use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::{Double, Precise, Wide, gcd};

/// Beyond its window, the tilted sum has less than e^-40 of its weight.
const WINDOW_LOG: f64 = 40.0;
/// A face that turns up this rarely among all the tilted dice is left out.
const ABSENT: f64 = 1e-22;

struct Die {
    dice: u64,
    places: Vec<i64>,
    weights: Vec<Wide>,
    /// Natural logarithms of the weights, over the largest.
    logs: Vec<f64>,
    total: Precise,
}

/// A sum with its totals numbered from 0 to `span`, in the steps that all its dice share.
pub(super) struct Lattice {
    dice: Vec<Die>,
    lowest: i64,
    step: u64,
    pub span: i64,
    _held: Held,
}

/// Alike dice under a tilt.
pub(super) struct Tilted {
    pub dice: u64,
    /// The place of the likeliest face.
    pub mode: i64,
    /// Each face's distance from the mode, and its chance.
    pub faces: Vec<(i64, Double)>,
    pub deviation: f64,
}

pub(super) struct Tilt {
    pub terms: Vec<Tilted>,
    /// `ln r`, for each step of the lattice.
    pub rate: f64,
    pub step: u64,
    ratio: Precise,
    pub centre: i64,
    pub deviation: f64,
    /// The first and last place of the window.
    pub window: (i64, i64),
    /// `Z * r^-centre`
    scale: Precise,
}

impl Die {
    /// The likeliest face under this rate, and the mean distance from it and the variance.
    fn moments(&self, rate: f64) -> (usize, f64, f64) {
        let mut mode = 0;
        let log =
            |i: usize, mode: usize| self.logs[i] - self.logs[mode] + rate * (self.places[i] - self.places[mode]) as f64;
        for i in 1..self.places.len() {
            if log(i, mode) > 0.0 {
                mode = i;
            }
        }
        let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
        for i in 0..self.places.len() {
            let (weight, distance) = (log(i, mode).max(-700.0).exp(), (self.places[i] - self.places[mode]) as f64);
            (total, first, second) = (total + weight, first + weight * distance, second + weight * distance * distance);
        }
        (mode, first / total, (second / total - (first / total).powi(2)).max(0.0))
    }

    /// The tilted die, and its tilted weight over its plain one, with `r^x` counted from the mode.
    fn tilted(&self, rate: f64, ratio: Precise) -> (Tilted, Precise) {
        let (mode, _, variance) = self.moments(rate);
        let mut power = Precise::ONE / ratio.pow(self.places[mode] as u64);
        let mut weights = Vec::with_capacity(self.places.len());
        for (i, weight) in self.weights.iter().enumerate() {
            weights.push(Precise::new(*weight) * power);
            if let Some(next) = self.places.get(i + 1) {
                power =
                    power * if next - self.places[i] == 1 { ratio } else { ratio.pow(next.abs_diff(self.places[i])) };
            }
        }
        let total = weights[1..].iter().fold(weights[0], |sum, weight| sum + *weight);
        let inverse = Precise::ONE / total;
        let faces = (self.places.iter().zip(weights))
            .map(|(place, weight)| (place - self.places[mode], (weight * inverse).to_double()))
            .filter(|(_, chance)| chance.to_f64() * self.dice as f64 > ABSENT)
            .collect();
        (Tilted { dice: self.dice, mode: self.places[mode], faces, deviation: variance.sqrt() }, total / self.total)
    }
}

impl Lattice {
    /// `None` if the sum has too many places to number.
    pub fn new(sum: &Sum, meter: &Meter) -> Result<Option<Lattice>> {
        let step = sum.terms.iter().fold(0, |step, term| gcd(step, Shape::of_die(&term.die, false).step));
        let span = sum.highest.abs_diff(sum.lowest) / step;
        if span >= 1 << 60 {
            return Ok(None);
        }
        let faces: usize = sum.terms.iter().map(|term| term.die.len()).sum();
        let _held = meter.reserve(100.0 * faces as f64)?;
        meter.charge(60 * faces)?;
        let die = |Term { die, dice }: &Term| {
            let weights: Vec<Wide> = (0..die.len()).map(|row| die.weight(row)).collect();
            let largest = weights.iter().fold(Wide::ZERO, |most, &weight| if weight > most { weight } else { most });
            Die {
                dice: *dice,
                places: die.outcomes().map(|face| (face.abs_diff(die.outcome(0)) / step) as i64).collect(),
                logs: weights.iter().map(|&weight| (weight / largest).ln()).collect(),
                total: weights[1..].iter().fold(Precise::new(weights[0]), |sum, &weight| sum + Precise::new(weight)),
                weights,
            }
        };
        Ok(Some(Lattice {
            dice: sum.terms.iter().map(die).collect(),
            lowest: sum.lowest,
            step,
            span: span as i64,
            _held,
        }))
    }

    pub fn outcome(&self, place: i64) -> i64 {
        self.lowest.wrapping_add_unsigned(self.step * place as u64)
    }

    /// The lowest or highest total, and its chance.
    pub fn end(&self, top: bool) -> (i64, Wide) {
        let one = |die: &Die| Precise::new(die.weights[if top { die.weights.len() - 1 } else { 0 }]) / die.total;
        let chance = self.dice.iter().fold(Precise::ONE, |chance, die| chance * one(die).pow(die.dice));
        (self.outcome(if top { self.span } else { 0 }), chance.to_wide())
    }

    pub fn is_symmetric(&self) -> bool {
        self.dice.iter().all(|Die { places, weights, .. }| {
            let mirrored = places.iter().rev().map(|place| places[places.len() - 1] - place);
            weights.iter().eq(weights.iter().rev()) && mirrored.eq(places.iter().copied())
        })
    }

    /// How far the tilted mean lies above `place`, and the tilted variance.
    fn miss(&self, rate: f64, place: i64, meter: &Meter) -> Result<(f64, f64)> {
        let (mut modes, mut rest, mut variance) = (0, 0.0, 0.0);
        for die in &self.dice {
            meter.charge(20 * die.places.len())?;
            let (mode, mean, spread) = die.moments(rate);
            modes += die.places[mode] * die.dice as i64;
            (rest, variance) = (rest + mean * die.dice as f64, variance + spread * die.dice as f64);
        }
        Ok(((modes - place) as f64 + rest, variance))
    }

    /// The rate that centres the sum on `place`, by Newton's method within a bracket.
    pub fn rate_for(&self, place: i64, mut rate: f64, meter: &Meter) -> Result<f64> {
        // No finite rate reaches an end itself.
        let inward = if place <= 0 {
            0.3
        } else if place >= self.span {
            -0.3
        } else {
            0.0
        };
        let widest = self.dice.iter().map(|die| die.places[die.places.len() - 1]).max().unwrap_or(1);
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for _ in 0..300 {
            let (miss, variance) = self.miss(rate, place.clamp(0, self.span), meter)?;
            let miss = miss - inward;
            if miss.abs() <= 0.1 * variance.sqrt() {
                break;
            }
            if miss > 0.0 {
                high = rate
            } else {
                low = rate
            }
            let leap = 2.0 * rate.abs() + 4.0 / widest as f64;
            let next = rate - (miss / variance).clamp(-leap, leap);
            rate = if low < next && next < high { next } else { (low + high) / 2.0 };
        }
        Ok(if rate.is_finite() { rate } else { 0.0 })
    }

    pub fn tilt(&self, rate: f64, meter: &Meter) -> Result<Tilt> {
        // The ratio is exact by definition, and the rate is rounded to fit it.
        let twos = (rate / std::f64::consts::LN_2).round();
        let digits = (rate - twos * std::f64::consts::LN_2).exp();
        let (ratio, rate) =
            (Precise::new(Wide::scaled(digits, twos as i64)), digits.ln() + twos * std::f64::consts::LN_2);
        let (mut terms, mut scale, mut modes) = (Vec::new(), Precise::ONE, 0);
        let (mut first, mut last, mut jump) = (0, 0, 0);
        for die in &self.dice {
            meter.charge(500 + 100 * die.places.len())?;
            let (tilted, weight) = die.tilted(rate, ratio);
            let (below, above, dice) = (tilted.faces[0].0, tilted.faces[tilted.faces.len() - 1].0, die.dice as i64);
            (modes, first, last) = (modes + tilted.mode * dice, first + below * dice, last + above * dice);
            (scale, jump) = (scale * weight.pow(die.dice), jump.max(above - below));
            terms.push(tilted);
        }
        let (miss, variance) = self.miss(rate, modes, meter)?;
        let from_modes = (miss.round() as i64).clamp(first, last);
        // Bernstein's inequality: a sum of bounded steps rarely strays further than this.
        let slack = WINDOW_LOG * jump as f64 / 3.0;
        let reach = (slack + (slack * slack + 2.0 * WINDOW_LOG * variance).sqrt()).min(self.span as f64) as i64 + 1;
        let window = (modes + first.max(from_modes - reach), modes + last.min(from_modes + reach));
        let mut tilt =
            Tilt { terms, rate, step: self.step, ratio, centre: modes, deviation: variance.sqrt(), window, scale };
        (tilt.scale, tilt.centre) = (tilt.untilt(modes + from_modes), modes + from_modes);
        Ok(tilt)
    }

    /// The tilt under which an event is likely, and the place where the event starts; `None` if it cannot occur.
    pub fn tilt_for(&self, event: Event, meter: &Meter) -> Result<Option<(Tilt, i64)>> {
        let (Event::Exactly(outcome) | Event::AtLeast(outcome) | Event::AtMost(outcome)) = event;
        let rise = outcome.abs_diff(self.lowest);
        let place = if matches!(event, Event::AtLeast(_)) { rise.div_ceil(self.step) } else { rise / self.step } as i64;
        let rate = self.rate_for(place, 0.0, meter)?;
        let rate = match event {
            Event::Exactly(_) if !rise.is_multiple_of(self.step) => return Ok(None),
            Event::Exactly(_) => rate,
            Event::AtLeast(_) => rate.max(0.0),
            Event::AtMost(_) => rate.min(0.0),
        };
        Ok(Some((self.tilt(rate, meter)?, place)))
    }
}

impl Tilt {
    /// What a tilted chance at `place` is multiplied by to give the true one. It is also Chernoff's bound
    /// on the chance of `place` or anything further out.
    pub fn untilt(&self, place: i64) -> Precise {
        let power = self.ratio.pow(place.abs_diff(self.centre));
        if place < self.centre { self.scale * power } else { self.scale / power }
    }

    /// The change in [`untilt`](Self::untilt) from one place to the next, going up or down.
    pub fn untilt_step(&self, up: bool) -> Precise {
        if up { Precise::ONE / self.ratio } else { self.ratio }
    }
}
