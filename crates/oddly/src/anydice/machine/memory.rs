//! Remembers calls, by their arguments and the outer variables that they might read.
//!
//! A call that never met the depth limit is good wherever there is room for the depth that it used.
//! One that did is good only with the same depth left. A change of setting or of function forgets them all.

use super::Machine;
use super::frame::{Frame, Pending};
use crate::anydice::value::Value;

/// A call that is less work than this is not worth an entry.
const WORTH_KEEPING: u64 = 400;
/// Each miss costs a unit of a function's credit, and each hit earns one for this much work saved.
const WORK_FOR_CREDIT: u64 = 200;
const CREDIT: u64 = 1000;

impl Machine<'_> {
    fn depth_left(&self) -> Value {
        Value::Number(self.context.settings.function_depth.saturating_sub(self.frames.len()) as i64)
    }

    /// The call's result if it is remembered, or else what it will be remembered by.
    pub(super) fn recall(&mut self, function: usize, arguments: &[Value]) -> Result<Value, Pending> {
        let (code, mut key) = (&self.program.functions[function], None);
        let expands = || arguments.iter().any(|argument| matches!(argument, Value::Die(_)));
        if let Some(outer) =
            code.outer.as_ref().filter(|_| self.shortcuts.remember_calls && (code.is_open_ended || expands()))
        {
            let left = self.depth_left();
            let known = self.context.calls.entry(function).or_default();
            let values = || arguments.iter().chain(outer.iter().map(|register| &self.registers[*register as usize]));
            if known.debt < CREDIT && values().all(Value::can_be_a_key) {
                let mut values: Vec<Value> = values().cloned().chain([left]).collect();
                let fits =
                    |entry: &&(Value, usize, u64)| self.frames.len() + entry.1 <= self.context.settings.function_depth;
                if let Some((result, depth, work)) =
                    known.calls.get(&values[..values.len() - 1]).filter(fits).or_else(|| known.calls.get(&values))
                {
                    self.deepest = self.deepest.max(self.frames.len() + depth);
                    let result = result.clone();
                    known.debt = known.debt.saturating_sub(work / WORK_FOR_CREDIT);
                    return Ok(result);
                }
                values.pop();
                (key, known.debt) = (Some(values), known.debt + 1);
            }
        }
        Err(Pending {
            key,
            start: self.context.meter.work(),
            deepest: std::mem::replace(&mut self.deepest, self.frames.len() + 1),
        })
    }

    /// Ends the bookkeeping of a call whose frame has been popped; with no result, it was given up.
    pub(super) fn remember(&mut self, frame: Frame, result: Option<&Value>) {
        let Pending { key, start, deepest } = frame.pending;
        let (work, depth) = (self.context.meter.work() - start, self.deepest - self.frames.len());
        let cut = self.deepest > self.context.settings.function_depth;
        self.deepest = self.deepest.max(deepest);
        if work > 20 * WORK_FOR_CREDIT {
            self.context.calls.entry(frame.function).or_default().debt = 0;
        }
        if let Some((mut key, result)) = key.zip(result).filter(|_| work >= WORTH_KEEPING) {
            key.extend(cut.then(|| self.depth_left()));
            if self.context.keep(300.0 + 100.0 * key.len() as f64) {
                self.context.calls.entry(frame.function).or_default().calls.insert(key, (result.clone(), depth, work));
            }
        }
    }
}
