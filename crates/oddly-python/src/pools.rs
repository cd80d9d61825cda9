//! Pools and decks, and the questions about them, as in `d(10).pool(5).largest_set()`.

use std::collections::{HashMap, HashSet};

use oddly::shell::pools::{self, Ask};
use oddly::{Distribution, Keep, Pool};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::dice::{Operand, comparison};
use crate::table::Table;
use crate::work::{Calls, Work};

/// One roll of some dice, or one draw of cards.
#[pyclass(frozen, module = "oddly._engine")]
pub struct Dice(Pool);

#[pymethods]
impl Dice {
    #[staticmethod]
    fn alike(dice: u64, die: &Table) -> Dice {
        Dice(pools::rolled_once(Pool::new(dice, &die.table)))
    }

    #[staticmethod]
    fn exploding(dice: u64, die: &Table, faces: HashSet<i64>, depth: u32) -> Dice {
        Dice(pools::rolled_once(Pool::new(dice, &die.table).explode(move |face| faces.contains(&face), depth)))
    }

    #[staticmethod]
    fn cards(cards: Vec<(i64, u64)>) -> Dice {
        Dice(pools::cards(cards))
    }

    #[staticmethod]
    fn joined(all: Vec<Py<Dice>>) -> Dice {
        Dice(pools::joined(pools_of(&all)))
    }

    fn drawn(&self, cards: u64) -> Dice {
        Dice(pools::drawn(self.0.clone(), cards))
    }

    fn without(&self, cancelling: &Dice) -> Dice {
        Dice(pools::without(self.0.clone(), cancelling.0.clone()))
    }

    fn kept(&self, ranks: &str, number: u64) -> PyResult<Dice> {
        let keep = match ranks {
            "highest" => Keep::Highest(number),
            "lowest" => Keep::Lowest(number),
            "drop_highest" => Keep::DropHighest(number),
            "drop_lowest" => Keep::DropLowest(number),
            "nth" => Keep::Ranks(vec![number]),
            _ => return Err(PyValueError::new_err(format!("there are no ranks {ranks}"))),
        };
        Ok(Dice(pools::rolled_once(self.0.clone().keep(keep))))
    }

    /// A face that is no key is taken away.
    fn each(&self, becomes: HashMap<i64, Operand>) -> Dice {
        let becomes = tables(becomes);
        Dice(pools::each(self.0.clone(), move |face| becomes.get(&face).cloned()))
    }

    /// The keys are a face, and how many dice show it.
    fn each_face(&self, becomes: HashMap<(i64, u64), Operand>) -> Dice {
        let becomes = tables(becomes);
        Dice(pools::each_face(self.0.clone(), move |face, dice| becomes.get(&(face, dice)).cloned()))
    }
}

fn tables<K: Eq + std::hash::Hash>(operands: HashMap<K, Operand>) -> HashMap<K, Distribution> {
    operands.into_iter().map(|(key, operand)| (key, operand.table())).collect()
}

fn pools_of(all: &[Py<Dice>]) -> Vec<Pool> {
    all.iter().map(|dice| dice.get().0.clone()).collect()
}

/// A user's function, and the parts of the package's `Numbering` of its states.
#[derive(FromPyObject)]
struct Fold {
    step: Py<PyAny>,
    states: Py<PyList>,
    numbers: Py<PyDict>,
    /// Numbers a state that is new.
    number: Py<PyAny>,
}

impl Fold {
    /// Nearly every state has been seen, and looking it up from Python would take as long as a short function.
    fn step(&self, py: Python, state: usize, face: i64, dice: &[u64]) -> PyResult<usize> {
        let state = self.states.bind(py).get_item(state)?;
        let next = match *dice {
            [count] => self.step.call1(py, (state, face, count))?,
            _ => {
                let mut arguments = vec![state, face.into_bound_py_any(py)?];
                arguments.extend(PyTuple::new(py, dice)?);
                self.step.call1(py, PyTuple::new(py, arguments)?)?
            }
        };
        match self.numbers.bind(py).get_item(&next)? {
            Some(number) => number.extract(),
            None => self.number.call1(py, (next,))?.extract(py),
        }
    }
}

/// A question's word, what else it takes, and its pools.
#[derive(FromPyObject)]
pub struct Question(String, Py<PyAny>, Vec<Py<Dice>>);

impl Question {
    fn calls_python(&self) -> bool {
        self.0 == "fold"
    }

    fn ask<'a>(&'a self, calls: &'a Calls) -> Result<Ask<'a>, oddly::Error> {
        let Question(word, detail, _) = self;
        calls.make(|py| {
            Ok(match word.as_str() {
                "total" => Ask::Total,
                "largest_set" => Ask::LargestSet,
                "sets" => Ask::Sets(detail.extract(py)?),
                "longest_run" => Ask::LongestRun,
                "pairs" => Ask::Pairs(comparison(&detail.extract::<String>(py)?)?),
                "fold" => {
                    let fold: Fold = detail.extract(py)?;
                    Ask::Fold(Box::new(move |state, face, dice| calls.make(|py| fold.step(py, state, face, dice))))
                }
                _ => return Err(PyValueError::new_err(format!("there is no question {word}"))),
            })
        })
    }
}

/// How often each of so many dice may explode.
#[pyfunction]
pub fn explode_depth(py: Python, die: &Table, dice: u64, faces: HashSet<i64>, work: &Work) -> PyResult<u32> {
    work.run(py, |options| pools::explode_depth(&die.table, dice, &|face| faces.contains(&face), options))
}

#[pyfunction]
pub fn answer(py: Python, question: Question, work: &Work) -> PyResult<Table> {
    let pools = pools_of(&question.2);
    let job = |options: &_, calls: &_| pools::answer(question.ask(calls)?, &pools, options);
    work.run_with_calls(py, question.calls_python(), job).map(Table::from)
}

/// The answers in each row, and the table of the rows' indexes.
#[pyfunction]
pub fn answers(py: Python, questions: Vec<Question>, work: &Work) -> PyResult<(Table, Vec<Vec<i64>>)> {
    let pools: Vec<Vec<Pool>> = questions.iter().map(|question| pools_of(&question.2)).collect();
    let answers = work.run_with_calls(py, questions.iter().any(Question::calls_python), |options, calls| {
        let asks = questions.iter().zip(&pools).map(|(question, pools)| Ok((question.ask(calls)?, &pools[..])));
        pools::answers(asks.collect::<Result<_, oddly::Error>>()?, options)
    })?;
    Ok((answers.table.into(), answers.rows))
}
