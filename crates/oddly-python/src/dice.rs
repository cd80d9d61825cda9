//! Building dice, and new distributions from old.

use std::collections::HashSet;

use oddly::{Distribution, Error, Keep, Options, Pool};
use pyo3::prelude::*;
use pyo3::types::PyInt;

use crate::table::Table;
use crate::whole::from_int;
use crate::work::Work;

/// A distribution, or a number that stands for the roll that always gives it.
#[derive(FromPyObject)]
pub enum Operand {
    Table(Py<Table>),
    Number(i64),
}

impl Operand {
    fn table(&self) -> Distribution {
        match self {
            Operand::Table(table) => table.get().table.clone(),
            Operand::Number(number) => Distribution::certain(*number),
        }
    }
}

fn table(py: Python, work: &Work, job: impl FnOnce(&Options) -> Result<Distribution, Error> + Send) -> PyResult<Table> {
    work.run(py, job).map(Table::from)
}

#[pyfunction]
pub fn fair(py: Python, sides: u64, work: &Work) -> PyResult<Table> {
    table(py, work, |options| Distribution::die(sides)?.sum(1, options))
}

#[pyfunction]
pub fn weighted(py: Python, faces: Vec<(i64, Bound<PyInt>)>, work: &Work) -> PyResult<Table> {
    let faces = faces.iter().map(|(face, ways)| Ok((*face, from_int(ways)?))).collect::<PyResult<Vec<_>>>()?;
    table(py, work, |options| Distribution::from_counts(faces)?.sum(1, options))
}

#[pyfunction]
pub fn repeat(py: Python, count: Operand, die: Operand, work: &Work) -> PyResult<Table> {
    let die = die.table();
    table(py, work, |options| match count {
        Operand::Number(count @ 0..) => die.sum(count as u64, options),
        _ => die.repeat(&count.table(), options),
    })
}

/// Python's `//`, which rounds down.
fn divide(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

/// Python's `%`, which has the sign of the divisor.
fn remainder(a: i64, b: i64) -> Option<i64> {
    let rest = (b != 0).then(|| a.wrapping_rem(b))?;
    Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
}

fn power(a: i64, b: i64) -> Option<i64> {
    // Only 0, 1 and -1 survive a large power, and for them its parity is all that matters.
    a.checked_pow(u32::try_from(b.min(128 + b % 2)).ok()?)
}

/// An operator on two independent rolls, by its sign in Python.
#[pyfunction]
pub fn apply(py: Python, operator: &str, a: Operand, b: Operand, work: &Work) -> PyResult<Table> {
    if let ("*", Operand::Number(factor), roll) | ("*", roll, Operand::Number(factor)) = (operator, &a, &b) {
        return table(py, work, |options| roll.table().times(*factor, options));
    }
    let [a, b] = [a.table(), b.table()];
    table(py, work, |options| match operator {
        "+" => a.plus(&b, options),
        "-" => a.minus(&b, options),
        "*" => a.combine(&b, i64::checked_mul, options),
        "//" => a.combine(&b, divide, options),
        "%" => a.combine(&b, remainder, options),
        "**" => a.combine(&b, power, options),
        relation => {
            let passes =
                [["<", "<=", "!="], ["==", "<=", ">="], [">", ">=", "!="]].map(|signs| signs.contains(&relation));
            a.compare(&b, options)?.map(|sign| passes[(sign + 1) as usize].into(), options)
        }
    })
}

/// Each outcome in turn leads to the next of these results.
#[pyfunction]
pub fn mix(py: Python, die: &Table, results: Vec<Operand>, work: &Work) -> PyResult<Table> {
    let mut results = results.iter();
    table(py, work, |options| {
        die.table.mix(|_| results.next().map_or_else(|| Distribution::die(0), |next| Ok(next.table())), options)
    })
}

#[pyfunction]
pub fn keep(py: Python, dice: Vec<(u64, Operand)>, highest: bool, count: u64, work: &Work) -> PyResult<Table> {
    let pool = dice.iter().map(|(dice, die)| Pool::new(*dice, &die.table())).reduce(Pool::and);
    let keep = if highest { Keep::Highest(count) } else { Keep::Lowest(count) };
    table(py, work, |options| pool.map_or(Ok(Distribution::certain(0)), |pool| pool.keep(keep).total(options)))
}

#[pyfunction]
pub fn explode(py: Python, die: &Table, faces: HashSet<i64>, work: &Work) -> PyResult<Table> {
    table(py, work, |options| die.table.explode(move |face| faces.contains(&face), options))
}

#[pyfunction]
pub fn reroll(py: Python, die: &Table, faces: HashSet<i64>, once: bool, work: &Work) -> PyResult<Table> {
    let (pool, matches) = (Pool::new(1, &die.table), move |face| faces.contains(&face));
    table(py, work, |options| if once { pool.reroll_once(matches) } else { pool.reroll(matches) }.total(options))
}
