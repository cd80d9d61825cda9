//! How the rows of a sweep share their work: by taking turns with one memory, or by going to several threads.
//!
//! The rows with the first value of the leading name go first. They leave in the memory all that does not depend on that
//! name, so each further stretch of its values can start from a copy. How the rows are parted does not depend on the number
//! of threads, and so nor do the results.

use std::sync::{Mutex, PoisonError};

use oddly_core::error::{Code, Note, Result};
use oddly_core::meter::Meter;

use super::rows::{Pick, Rows, Stretch};
use crate::checked::Checked;
use crate::odds::{Evaluator, Memory, Recording};
use crate::ops::Slot;
use crate::plan::Op;
use crate::world::turns::Going;

/// Less work than this is not worth a copy of the memory.
const WORTH_PARTING: f64 = 5e6;
const MOST_STRETCHES: u64 = 16;

/// Works out one row, and adds what it finds to the findings of its stretch.
pub(super) type Job<'j, T> = dyn Fn(&mut Evaluator, &[Pick], &mut T) -> Result<Going> + Sync + 'j;

/// What a stretch has come to.
struct Done<T> {
    findings: T,
    notes: Vec<Note>,
}

/// What the rows of an output have to gain from each other, if only one name differs between them.
#[derive(Default)]
struct Gains {
    /// They play the same game from different starts.
    positions: bool,
    /// They count the same rounds to different targets.
    rounds: bool,
}

impl Gains {
    fn of(output: usize, name: Slot, checked: &Checked) -> Gains {
        let Checked { tree, plan, .. } = checked;
        let mut gains = Gains::default();
        let mut roots = plan.outputs[output].study.parts();
        roots.push(plan.outputs[output].body);
        for expr in plan.reachable(roots) {
            match &plan[expr].op {
                Op::Rounds { each, .. } => gains.rounds |= !plan[*each].facts.free.contains(&name),
                Op::Call(call) => {
                    let function = &plan.functions[call.function];
                    let has_start = !call.arguments.is_empty() && !function.facts.free.contains(&name);
                    gains.positions |= tree.functions[call.function].is_recursive && has_start;
                }
                _ => {}
            }
        }
        gains
    }
}

/// The rows of one output, and about how many there are.
pub(super) struct Sweeper<'r> {
    pub rows: &'r Rows,
    pub output: usize,
    pub count: f64,
}

impl Sweeper<'_> {
    /// Does `job` for each row. Gives the findings of each stretch, in order.
    pub fn run<T: Default + Send>(&self, evaluator: &mut Evaluator, job: &Job<T>) -> Result<Vec<T>> {
        let whole = self.rows.whole(evaluator)?;
        let Some(&leading) = self.rows.names.get(whole.level).filter(|_| self.count > 1.0) else {
            return Ok(vec![self.stretch(&whole, evaluator, job)?]);
        };
        let gains = Gains::of(self.output, leading, evaluator.checked);
        if self.expect_games(evaluator) && gains.positions {
            // The last row is most often the largest game, which holds the others. If it fails, it will again in its turn.
            drop(self.rows.last(evaluator, &mut |evaluator, row| job(evaluator, row, &mut T::default())));
            // The other names may change the rules, and then each of their values has a largest game of its own.
            let last_value = Stretch { places: whole.places.end - 1..whole.places.end, ..whole.clone() };
            drop(self.stretch(&last_value, evaluator, job));
        }
        let work_before = evaluator.meter.work();
        let mut findings = vec![self.stretch(&Stretch { places: 0..1, ..whole.clone() }, evaluator, job)?];
        let rest = Stretch { places: 1..whole.places.end, ..whole };
        let work = (evaluator.meter.work() - work_before) as f64 * (rest.places.end - 1) as f64;
        let takes_turns = gains.positions || gains.rounds || evaluator.memory.recording != Recording::Nothing;
        if takes_turns || work < WORTH_PARTING || rest.places.end <= 2 {
            findings.push(self.stretch(&rest, evaluator, job)?);
        } else {
            findings.extend(self.side_by_side(&rest, evaluator, job)?);
        }
        Ok(findings)
    }

    /// Has solved games kept, if some name changes only where they start. Says whether they are.
    pub fn expect_games(&self, evaluator: &mut Evaluator) -> bool {
        let checked = evaluator.checked;
        let mut levels = (0..self.rows.names.len()).filter(|level| self.rows.sweep(*level, checked).has_several());
        let shares = evaluator.memory.recording == Recording::Nothing
            && levels.any(|level| Gains::of(self.output, self.rows.names[level], checked).positions);
        evaluator.memory.sharing_rows = if shares { self.count as usize } else { 0 };
        shares
    }

    pub fn stretch<T: Default>(&self, stretch: &Stretch, evaluator: &mut Evaluator, job: &Job<T>) -> Result<T> {
        let mut findings = T::default();
        self.rows.each_in(stretch, evaluator, &mut |evaluator, row| job(evaluator, row, &mut findings))?;
        Ok(findings)
    }

    fn side_by_side<T: Default + Send>(
        &self,
        all: &Stretch,
        evaluator: &mut Evaluator,
        job: &Job<T>,
    ) -> Result<Vec<T>> {
        let meter = evaluator.meter;
        let len = all.places.end - all.places.start;
        let count = len.min(MOST_STRETCHES);
        let start_of = |share: u64| all.places.start + (u128::from(len) * u128::from(share) / u128::from(count)) as u64;
        let (depth, sharing_rows) = (evaluator.depth(), evaluator.memory.sharing_rows);
        let start = Mutex::new((evaluator.checked.fork(meter)?, evaluator.memory.fork(meter)?));
        let one = |share: usize, meter: &Meter| -> Result<Done<T>> {
            let (checked, mut memory): (Checked, Memory) = {
                let start = start.lock().unwrap_or_else(PoisonError::into_inner);
                (start.0.fork(meter)?, start.1.fork(meter)?)
            };
            memory.sharing_rows = sharing_rows;
            let stretch = Stretch { places: start_of(share as u64)..start_of(share as u64 + 1), ..all.clone() };
            let findings =
                self.stretch(&stretch, &mut Evaluator::new(&checked, &mut memory, meter).with_depth(depth), job)?;
            Ok(Done { findings, notes: memory.notes })
        };
        let results: Vec<Mutex<Option<Result<Done<T>>>>> = (0..count).map(|_| Mutex::new(None)).collect();
        meter.each_share(count as usize, &|share, meter| {
            let done = one(share, meter);
            results[share].lock().unwrap_or_else(PoisonError::into_inner).insert(done).is_ok()
        })?;
        let mut findings = Vec::new();
        for (share, result) in results.into_iter().enumerate() {
            // A stretch that ran out of memory beside another gets a turn alone, as do those that it held up.
            let result = result.into_inner().unwrap_or_else(PoisonError::into_inner);
            let result = result.filter(|result| !result.as_ref().is_err_and(|error| error.is(Code::MemoryLimit)));
            let done = result.unwrap_or_else(|| one(share, meter))?;
            done.notes.into_iter().for_each(|note| note.add_to(evaluator.notes()));
            findings.push(done.findings);
        }
        Ok(findings)
    }
}
