//! Runs an expansion on partly known rolls, and falls back to listing them where that would be as cheap, or wrong.

use std::ops::Range;

use super::expansion::Expansion;
use super::{Machine, STEP_WORK};
use crate::anydice::builtins::tally;
use crate::anydice::code::{Binary, Builtin, Function, Relation, Type};
use crate::anydice::context::Warning;
use crate::anydice::operators::{add_up, items};
use crate::anydice::rolls::{Explorer, Query};
use crate::anydice::value::{Hidden, Value};
use crate::error::{Error, ErrorKind, Result};

/// Up to this many rolls, an error is looked for again by listing, so that it is the one that listing meets first.
const RELISTED: f64 = 1e8;
/// A function that has read this many whole rolls in a row is taken to read them all.
const WHOLE_ROLLS: u32 = 100_000;

pub(super) struct Exploring {
    explorer: Explorer,
    /// The index of the call's frame.
    frame: usize,
    /// What the variables that could carry something from run to run held at the start.
    carried: Vec<Value>,
    /// The meter's reading at the start, the part of the work since that went on questions, and the runs.
    start: u64,
    asking: u64,
    runs: u64,
    whole_rolls: u32,
}

impl Machine<'_> {
    /// Starts on partly known rolls, if that looks worth trying.
    pub(super) fn explore(&mut self, function: &Function, expansion: &mut Expansion) -> bool {
        let pools = || expansion.wheels.iter().map(|wheel| wheel.rolls.pool.clone());
        let worth = match pools().any(|pool| pool.dice > 1) {
            true => self.shortcuts.explore_from,
            false if expansion.wheels.len() > 1 => 50.0 * self.shortcuts.explore_from,
            false => f64::INFINITY,
        };
        if function.outer.is_none() || expansion.runs() <= worth {
            return false;
        }
        let exploring = self.exploring.len() as u32;
        for (pool, wheel) in (0..).zip(&expansion.wheels) {
            let hidden = Hidden { exploring, pool };
            let is_number = function.parameters[wheel.parameter].kind == Type::Number;
            expansion.values[wheel.parameter] = if is_number { Value::Unrolled(hidden) } else { Value::Roll(hidden) };
        }
        let carried = function.carried.iter().map(|register| self.registers[*register as usize].clone()).collect();
        let (explorer, frame, start) = (Explorer::new(pools()), self.frames.len() - 1, self.context.meter.work());
        self.exploring.push(Exploring { explorer, frame, carried, start, asking: 0, runs: 0, whole_rolls: 0 });
        self.hide(function, expansion);
        true
    }

    fn hide(&mut self, function: &Function, expansion: &Expansion) {
        for register in &function.carried {
            self.registers[*register as usize] = Value::Carried(self.exploring.len() as u32 - 1);
        }
        self.bind_all(function, expansion);
    }

    pub(super) fn is_exploring(&self) -> bool {
        self.exploring.last().is_some_and(|exploring| exploring.frame + 1 == self.frames.len())
    }

    /// Takes the result of one run. It sets up the next, or after the last gives the call's value.
    pub(super) fn next_answer(&mut self, result: Value) -> Result<Option<Value>> {
        let (meter, frame) = (self.context.meter, self.frames.len() - 1);
        let (function, result) =
            (&self.program.functions[self.frames[frame].function], self.revealed(result)?.summed(meter)?);
        self.check_hidden_leaks(function)?;
        let (Some(mut expansion), Some(exploring)) = (self.frames[frame].expansion.take(), self.exploring.last_mut())
        else {
            return Ok(None);
        };
        expansion.results.add(result, &exploring.explorer.ways(), meter)?;
        meter.charge(130 + STEP_WORK * function.length)?;
        (exploring.runs, exploring.asking) = (exploring.runs + 1, exploring.asking + 100);
        exploring.whole_rolls = if exploring.explorer.knows_all() { exploring.whole_rolls + 1 } else { 0 };
        if !exploring.explorer.advance() {
            self.exploring.pop();
            return self.finish(*expansion).map(Some);
        }
        let spent = meter.work() - exploring.start;
        let listing = expansion.runs() * (spent - exploring.asking) as f64 / exploring.runs as f64;
        if spent as f64 > self.shortcuts.explore_share * listing || exploring.whole_rolls > WHOLE_ROLLS {
            self.list_instead(function, &mut expansion)?;
        } else {
            self.hide(function, &expansion);
        }
        self.resume(function, expansion);
        Ok(None)
    }

    fn list_instead(&mut self, function: &Function, expansion: &mut Expansion) -> Result<()> {
        for (register, value) in
            function.carried.iter().zip(self.exploring.pop().map(|exploring| exploring.carried).unwrap_or_default())
        {
            self.registers[*register as usize] = value;
        }
        expansion.results = self.no_results(&expansion.wheels);
        self.next = self.frames[self.frames.len() - 1].back;
        self.list(function, expansion)
    }

    /// After an error: if it calls for listing the rolls of some call instead, goes back to the start of that call.
    pub(super) fn fall_back(&mut self, error: &Error) -> Result<bool> {
        let few = |exploring: &Exploring| {
            self.frames[exploring.frame].expansion.as_ref().is_some_and(|expansion| expansion.runs() <= RELISTED)
        };
        let relisted = self.exploring.iter().position(few).filter(|_| error.kind() == ErrorKind::Input);
        let Some(index) = self.ordered.take().or(relisted) else { return Ok(false) };
        self.exploring.truncate(index + 1);
        let frame = self.exploring[index].frame;
        while self.frames.len() > frame + 1 {
            self.pop_frame().into_iter().for_each(|frame| self.remember(frame, None));
        }
        self.arguments.clear();
        let Some(mut expansion) = self.frames[frame].expansion.take() else { return Ok(false) };
        let function = &self.program.functions[self.frames[frame].function];
        self.list_instead(function, &mut expansion)?;
        self.resume(function, expansion);
        Ok(true)
    }

    /// The warning needs a run that is not the last, so the first run to change a parameter is asked for its rolls.
    fn check_hidden_leaks(&mut self, function: &Function) -> Result<()> {
        let Some(expansion) =
            self.frames.last().and_then(|frame| frame.expansion.as_ref()).filter(|expansion| expansion.rebind_all)
        else {
            return Ok(());
        };
        let leaky: Vec<_> = Self::leaky(function, expansion)
            .map(|(index, parameter)| (parameter, expansion.values[index].clone()))
            .collect();
        let (pools, exploring) = (expansion.wheels.len() as u32, self.exploring.len() as u32 - 1);
        for (parameter, bound) in leaky {
            if self.context.warnings.contains(&(parameter.span, Warning::ParameterLeak))
                || self.registers[parameter.register as usize] == bound
            {
                continue;
            }
            let (now, bound) = (self.read(parameter.register)?, self.revealed(bound)?);
            let mut last = true;
            for hidden in (0..if self.differs(now, bound)? { pools } else { 0 }).map(|pool| Hidden { exploring, pool })
            {
                last = last && self.ask(hidden, Query::Rank(0))? as usize + 1 == self.faces(hidden).len();
            }
            if !last {
                self.context.warnings.insert((parameter.span, Warning::ParameterLeak));
            }
        }
        Ok(())
    }

    fn faces(&self, roll: Hidden) -> &[i64] {
        &self.exploring[roll.exploring as usize].explorer.pool(roll.pool as usize).faces
    }

    pub(super) fn dice(&self, roll: Hidden) -> u64 {
        self.exploring[roll.exploring as usize].explorer.pool(roll.pool as usize).dice
    }

    fn ask(&mut self, roll: Hidden, query: Query) -> Result<u64> {
        let (exploring, before) = (&mut self.exploring[roll.exploring as usize], self.context.meter.work());
        let answer = exploring.explorer.ask(roll.pool as usize, query, self.context.meter);
        exploring.asking += self.context.meter.work() - before;
        answer
    }

    fn face(&mut self, roll: Hidden, position: i64) -> Result<i64> {
        if position < 1 || position as u64 > self.dice(roll) {
            return Ok(0);
        }
        self.ask(roll, Query::Rank(position as u64 - 1)).map(|face| self.faces(roll)[face as usize])
    }

    /// The value with nothing left hidden.
    #[inline]
    pub(super) fn revealed(&mut self, value: Value) -> Result<Value> {
        match value {
            Value::Unrolled(die) => self.face(die, 1).map(Value::Number),
            Value::Roll(roll) => {
                let faces = (1..=self.dice(roll) as i64)
                    .map(|position| self.face(roll, position))
                    .collect::<Result<Vec<_>>>()?;
                Value::sequence(faces.into_iter(), self.context.meter)
            }
            _ => Ok(value),
        }
    }

    /// The faces that come before a number in the roll's order, and those equal to it; and whether the order is rising.
    fn around(&self, roll: Hidden, number: i64) -> (Range<usize>, bool) {
        let faces = self.faces(roll);
        let rising = faces[0] <= faces[faces.len() - 1];
        let start = faces.partition_point(|face| if rising { *face < number } else { *face > number });
        (start..start + usize::from(faces.get(start) == Some(&number)), rising)
    }

    fn count(&mut self, roll: Hidden, faces: &[Range<usize>]) -> Result<i64> {
        if faces.iter().all(Range::is_empty) {
            Ok(0)
        } else {
            self.ask(roll, Query::Count(faces)).map(|count| count as i64)
        }
    }

    fn passing(&mut self, roll: Hidden, relation: Relation, number: i64) -> Result<i64> {
        let (equal, rising) = self.around(roll, number);
        let Relation(passes) = if rising { relation } else { relation.flipped() };
        // A relation that passes the later faces is the opposite of one that does not.
        let (opposite, passes) = if passes & 0b100 != 0 { (true, !passes) } else { (false, passes) };
        let faces =
            if passes & 1 != 0 { 0 } else { equal.start }..if passes & 0b010 != 0 { equal.end } else { equal.start };
        let count = self.count(roll, std::slice::from_ref(&faces))?;
        Ok(if opposite { self.dice(roll) as i64 - count } else { count })
    }

    /// An operator with a partly known roll on one side, if it is a question that leaves the rest unknown.
    pub(super) fn question(&mut self, operator: Binary, a: &Value, b: &Value) -> Result<Option<i64>> {
        Ok(Some(match (operator, a, b, items(a)) {
            (Binary::Compare(relation), Value::Roll(roll), Value::Number(number), _) => {
                self.passing(*roll, relation, *number)?
            }
            (Binary::Compare(relation), Value::Number(number), Value::Roll(roll), _) => {
                self.passing(*roll, relation.flipped(), *number)?
            }
            (Binary::At, Value::Number(position), Value::Roll(roll), _) => self.face(*roll, *position)?,
            (Binary::At, _, Value::Roll(roll), Some(positions)) => add_up(
                positions.iter().map(|position| self.face(*roll, *position)).collect::<Result<Vec<_>>>()?.into_iter(),
            )?,
            _ => return Ok(None),
        }))
    }

    /// A built-in, some of whose arguments may be partly known rolls.
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &mut [Value]) -> Result<Value> {
        match (builtin, &*arguments) {
            (Builtin::Sort, [roll @ Value::Roll(_)]) => return Ok(roll.clone()),
            (Builtin::Contains, &[Value::Roll(roll), Value::Number(number)]) => {
                let (equal, _) = self.around(roll, number);
                return Ok(Value::Number(if equal.is_empty() {
                    0
                } else {
                    self.ask(roll, Query::Shows(equal.start))? as i64
                }));
            }
            (Builtin::Count, [Value::Roll(roll), list] | [list, Value::Roll(roll)]) => {
                if let Some(wanted) = items(list) {
                    return self.count_listed(*roll, wanted).map(Value::Number);
                }
            }
            _ => {}
        }
        for argument in arguments.iter_mut().filter(|argument| matches!(argument, Value::Roll(_))) {
            *argument = self.revealed(std::mem::take(argument))?;
        }
        self.context.builtin(builtin, arguments)
    }

    /// One question for all the faces that are listed equally often.
    fn count_listed(&mut self, roll: Hidden, wanted: &[i64]) -> Result<i64> {
        if let [number] = wanted {
            return self.passing(roll, Relation(0b010), *number);
        }
        self.context.meter.charge(20 * wanted.len())?;
        let (times, _held) = tally(wanted, self.context.meter)?;
        let mut faces: Vec<_> = times
            .into_iter()
            .map(|(number, times)| (times, self.around(roll, number).0))
            .filter(|face| !face.1.is_empty())
            .collect();
        faces.sort_unstable_by_key(|face| (face.0, face.1.start));
        let mut sum = 0;
        for alike in faces.chunk_by(|a, b| a.0 == b.0) {
            let set: Vec<_> = alike
                .chunk_by(|a, b| a.1.end == b.1.start)
                .map(|run| run[0].1.start..run[run.len() - 1].1.end)
                .collect();
            sum += alike[0].0 * self.count(roll, &set)?;
        }
        Ok(sum)
    }
}
