//! Shares a long listing among threads. It is cut into the same shares however many threads there are,
//! and each share has a machine of its own, so the result does not depend on their number.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Machine;
use super::expansion::{Expansion, Wheel};
use crate::anydice::code::Function;
use crate::anydice::context::{Warning, Warnings};
use crate::anydice::rolls::Rolls;
use crate::anydice::value::Value;
use crate::distribution::{Distribution, Mixer};
use crate::error::{ErrorKind, Result};
use crate::meter::Meter;
use crate::number::Ways;
use crate::sum::Sum;

const SHARES: u64 = 24;
/// Whatever the host has set as its default for threads.
const STACK_BYTES: usize = 2 << 20;
/// A trial that made more dice than this would make them again in every share.
const NEW_DICE: usize = 64;

/// A value that can cross to another thread.
enum Parcel {
    Unbound,
    Number(i64),
    Sequence(Vec<i64>),
    Die(Option<Sum>, Option<(u64, Distribution)>, bool),
}

impl Parcel {
    fn pack(value: &Value) -> Option<Parcel> {
        Some(match value {
            Value::Unbound => Parcel::Unbound,
            Value::Number(number) => Parcel::Number(*number),
            Value::Sequence(sequence) if value.can_be_a_key() => Parcel::Sequence(sequence.items.clone()),
            Value::Die(die) if !die.may_lack_outcomes() => {
                Parcel::Die(die.as_term().ok()?, die.pool.clone(), die.phantom)
            }
            _ => return None,
        })
    }

    fn unpack(&self, meter: &Meter) -> Result<Value> {
        Ok(match self {
            Parcel::Unbound => Value::Unbound,
            Parcel::Number(number) => Value::Number(*number),
            Parcel::Sequence(items) => Value::sequence(items.iter().copied(), meter)?,
            Parcel::Die(sum, pool, phantom) => Value::die(sum.clone(), pool.clone(), *phantom),
        })
    }
}

/// What one share comes to.
pub(super) struct Share {
    mixer: Mixer,
    phantom: bool,
    has_true_ends: bool,
    warnings: Warnings,
    deepest: usize,
    work: u64,
}

impl Machine<'_> {
    /// After the trial runs: does the rest in shares, if that pays and no run can hear from another.
    pub(super) fn share_out(&mut self, function: &Function, expansion: &mut Expansion) -> Result<bool> {
        let (meter, runs, first) = (self.context.meter, expansion.runs_left, self.shortcuts.trial_runs);
        let work = (meter.work() - expansion.start.0) as f64 / first as f64 * runs as f64;
        if self.is_share
            || work < self.shortcuts.share_from
            || self.context.computed - expansion.start.1 > NEW_DICE
            || !function.carried.is_empty()
        {
            return Ok(false);
        }
        let Some(outer) = &function.outer else { return Ok(false) };
        let values = expansion.values.iter().chain(outer.iter().map(|register| &self.registers[*register as usize]));
        let Some(parcels) = values.map(Parcel::pack).collect::<Option<Vec<_>>>() else { return Ok(false) };
        let pools: Vec<_> = expansion.wheels.iter().map(|wheel| (wheel.parameter, wheel.rolls.pool.clone())).collect();
        let (program, shortcuts, callees, below) = (self.program, self.shortcuts, &self.callees, self.frames.len() - 1);
        let (index, mut settings, rebind_all, shares) =
            (self.frames[below].function, self.context.settings, expansion.rebind_all, SHARES.min(runs));
        settings.function_depth -= below;
        let one_share = |share: u64, meter: &Meter| {
            let (from, to, before) = (first + runs * share / shares, first + runs * (share + 1) / shares, meter.work());
            let mut machine = Machine::new(program, &[], shortcuts, meter)?;
            (machine.context.settings, machine.is_share, machine.next) = (settings, true, program.code.len() - 1);
            machine.callees.clone_from(callees);
            let mut values = parcels.iter().map(|parcel| parcel.unpack(meter)).collect::<Result<Vec<_>>>()?;
            outer
                .iter()
                .zip(values.split_off(function.parameters.len()))
                .for_each(|(register, value)| machine.registers[*register as usize] = value);
            let mut place = from;
            let wheel = |(parameter, pool): &(usize, std::sync::Arc<crate::anydice::rolls::Faces>)| {
                let (mut rolls, size) = (Rolls::new(pool.clone()), pool.rolls() as u64);
                rolls.seek(place % size);
                place /= size;
                Wheel { parameter: *parameter, rolls, ways: Ways::ONE }
            };
            let mut part = machine.expansion(values, pools.iter().map(wheel).collect(), rebind_all);
            (part.runs_left, part.runs_after) = (to - from - 1, first + runs - to);
            machine.push_frame(index, 0, Default::default(), false)?;
            machine.deepest = 1;
            machine.bind(function, &mut part, pools.len(), true)?;
            machine.resume(function, part);
            machine.run_bare()?;
            let mut results = machine
                .frames
                .pop()
                .and_then(|frame| frame.expansion)
                .map_or_else(|| machine.no_results(&[]), |part| part.results);
            results.mix_in(meter)?;
            Ok(Share {
                mixer: results.mixer,
                phantom: results.phantom,
                has_true_ends: results.has_true_ends,
                warnings: machine.context.warnings,
                deepest: machine.deepest,
                work: meter.work() - before,
            })
        };
        let (next, done) = (AtomicU64::new(0), Mutex::new(Vec::<(u64, Result<Share>)>::new()));
        let take_shares = |meter: Meter| {
            while let Some(share) = Some(next.fetch_add(1, Relaxed)).filter(|share| *share < shares) {
                let result = one_share(share, &meter.for_share(share, shares, work));
                if result.is_err() {
                    next.store(shares, Relaxed);
                }
                done.lock().into_iter().zip([result]).for_each(|(mut done, result)| done.push((share, result)));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..meter.threads_for(work).min(shares as usize) {
                let (fork, take_shares) = (meter.fork(), &take_shares);
                // Without a thread, the others just take more shares.
                let _ =
                    std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || take_shares(fork));
            }
            take_shares(meter.fork());
        });
        let mut done = done.into_inner().unwrap_or_default();
        crate::paced::sort_short(&mut done, |share| share.0 as i64);
        let shares = match done.into_iter().map(|share| share.1).collect::<Result<Vec<_>>>() {
            // Going on alone meets the same error, and knows the calls that led to it.
            Err(error) if error.kind() == ErrorKind::Input => return Ok(false),
            shares => shares?,
        };
        for share in shares {
            meter.charge(share.work as usize)?;
            expansion.results.mixer.absorb(share.mixer, meter)?;
            expansion.results.phantom |= share.phantom;
            expansion.results.has_true_ends &= share.has_true_ends;
            let at_full_depth = |(span, warning)| match warning {
                Warning::DepthLimit(depth) => (span, Warning::DepthLimit(below + depth)),
                _ => (span, warning),
            };
            self.context.warnings.extend(share.warnings.into_iter().map(at_full_depth));
            self.deepest = self.deepest.max(below + share.deepest);
        }
        Ok(true)
    }
}
