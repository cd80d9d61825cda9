//! Partly known rolls: a rule runs once for each combination of answers to the questions that it really asks.
//!
//! When a question is open, the rule goes on with its first answer and the others wait. A later run starts from
//! one of those, knowing the earlier answers already, so it may ask in any order.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::Faces;
use super::knowledge::{FaceSet, Knowledge, Query};
use super::weigh::Scales;
use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::{Ways, Weight};

/// With several pools, the cases of one come up again for each case of another. This many are kept for that.
const KEPT_CASES: usize = 60_000;

/// A query that owns its faces.
type Asked = (u8, u64, FaceSet);
type Cases = Rc<[Rc<Case>]>;

struct Case {
    knowledge: Knowledge,
    ways: Ways,
    splits: RefCell<Vec<(Asked, Cases)>>,
}

impl Drop for Case {
    /// A roll of many dice makes a long chain of cases, which is taken apart without recursion.
    fn drop(&mut self) {
        let mut splits = self.splits.take();
        while let Some((_, cases)) = splits.pop() {
            if Rc::strong_count(&cases) == 1 {
                let unshared = cases.iter().filter(|case| Rc::strong_count(case) == 1);
                splits.extend(unshared.flat_map(|case| case.splits.take()));
            }
        }
    }
}

/// The answers to one question that are still to be followed.
struct Waiting {
    before: Vec<Rc<Case>>,
    pool: usize,
    cases: Cases,
    next: usize,
    _held: Option<Held>,
}

pub(crate) struct Explorer {
    pools: Vec<Scales>,
    current: Vec<Rc<Case>>,
    waiting: Vec<Waiting>,
    kept: (usize, Held),
}

impl Explorer {
    pub fn new(pools: impl Iterator<Item = Arc<Faces>>) -> Explorer {
        let pools: Vec<Scales> = pools.map(Scales::new).collect();
        let unknown = |Scales { pool, .. }: &Scales| {
            Rc::new(Case {
                knowledge: Knowledge::nothing(pool.faces.len(), pool.dice),
                ways: pool.total.clone(),
                splits: RefCell::default(),
            })
        };
        Explorer { current: pools.iter().map(unknown).collect(), pools, waiting: Vec::new(), kept: Default::default() }
    }

    pub fn pool(&self, pool: usize) -> &Faces {
        &self.pools[pool].pool
    }

    pub fn ask(&mut self, pool: usize, query: Query, meter: &Meter) -> Result<u64> {
        if let (Query::Shows(face), false) = (query, self.pool(pool).total.is_exact()) {
            return Ok(self.ask(pool, Query::Count(std::slice::from_ref(&(face..face + 1))), meter)?.min(1));
        }
        loop {
            meter.charge(50)?;
            if let Some(answer) = self.current[pool].knowledge.answer(query) {
                return Ok(answer);
            }
            let (cases, _held) = self.split(pool, query, meter)?;
            let before = if cases.len() > 1 { self.current.clone() } else { Vec::new() };
            self.current[pool] = cases[0].clone();
            if cases.len() > 1 {
                self.waiting.push(Waiting { before, pool, cases, next: 1, _held });
            }
        }
    }

    fn split(&mut self, pool: usize, query: Query, meter: &Meter) -> Result<(Cases, Option<Held>)> {
        let (kind, number, faces) = match query {
            Query::Rank(rank) => (0, rank, &[][..]),
            Query::Count(faces) => (1, 0, faces),
            Query::Shows(face) => (2, face as u64, &[][..]),
        };
        let (case, scales) = (&self.current[pool], &mut self.pools[pool]);
        if let Some((_, cases)) =
            case.splits.borrow().iter().find(|(asked, _)| (asked.0, asked.1, &asked.2[..]) == (kind, number, faces))
        {
            return Ok((cases.clone(), None));
        }
        let (mut cases, mut held, bytes) = (Vec::new(), Held::default(), 500.0 + scales.pool.total.row_bytes());
        case.knowledge.split(query, scales.pool.faces.len(), scales.pool.dice, |knowledge| {
            meter.charge(400)?;
            let ways = scales.ways(&knowledge, meter)?;
            cases.extend((!ways.is_zero()).then(|| Rc::new(Case { knowledge, ways, splits: RefCell::default() })));
            meter.grow(&mut held, cases.len() as f64 * bytes)
        })?;
        let (cases, kept) = (Cases::from(cases), self.kept.0);
        let bytes = (kept + cases.len()) as f64 * bytes;
        if self.current.len() > 1 && kept < KEPT_CASES && bytes < meter.max_memory().min(256 << 20) as f64 / 8.0 {
            self.kept.0 += cases.len();
            meter.grow(&mut self.kept.1, bytes)?;
            case.splits.borrow_mut().push(((kind, number, faces.to_vec()), cases.clone()));
        }
        Ok((cases, Some(held)))
    }

    /// The ways for the rolls to give the answers so far.
    pub fn ways(&self) -> Ways {
        self.current[1..].iter().fold(self.current[0].ways.clone(), |ways, case| ways.times(&case.ways))
    }

    /// Whether the answers so far leave nothing unknown.
    pub fn knows_all(&self) -> bool {
        self.current.iter().all(|case| case.knowledge.is_whole())
    }

    /// Takes up the next answer that is waiting, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(waiting) = self.waiting.last_mut() else { return false };
        self.current.clone_from(&waiting.before);
        self.current[waiting.pool] = waiting.cases[waiting.next].clone();
        waiting.next += 1;
        self.waiting.pop_if(|waiting| waiting.next == waiting.cases.len());
        true
    }
}
