//! Works out all positions of a game, in rounds of a fixed amount of work.
//!
//! In a large game a *helper* joins in. It has a store, a circuit and a search of its own, and goes through the moves in the
//! opposite order. After each round the two exchange the means that they have found. Within a round neither sees anything of
//! the other, so the digits are the same whether they run side by side or by turns.

use oddly_chain::recurrence::{Going, Operand, Order, Position, Search};
use oddly_core::error::Result;
use oddly_core::meter::Meter;
use oddly_core::outcome::Value;

use super::run::NodeId;
use super::scout::Sample;
use super::{Circuit, Horizon, Runner, Start};
use crate::checked::Checked;
use crate::odds::risk::Following;
use crate::odds::{Evaluator, Memory};

const MOVE_WORK: u64 = 3;
const POSITION_WORK: u64 = 200;
/// An exchange goes through all pending positions, so a round has at least this much work for each.
const PENDING_WORK: u64 = 100;
/// A helper is of use only if a search has solved this many times as many positions as it is waiting for. Otherwise the game
/// is one long chain, or one large cycle, and the helper would go through it all again.
const SOLVED_PER_PENDING: usize = 4;
/// It is sent away if it repeats more than this share of the work, over so many rounds.
const MOST_REPEATED: f64 = 0.35;
const ROUNDS_JUDGED: u64 = 20;

/// How the work is cut up. The usual figures suit the games of `benchmarks/run real-games`.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// In a longer round the two do more of the same positions. In a shorter one they wait more for each other.
    pub round_work: u64,
    /// The helper compiles everything again, which a smaller game would not repay.
    pub rounds_alone: u64,
}

impl Pace {
    pub const USUAL: Pace = Pace { round_work: 6_000_000, rounds_alone: 12 };
}

/// All that a runner and its evaluator need, in a form that can go to another thread.
struct Helper {
    checked: Checked,
    memory: Memory,
    names: Vec<Value>,
    following: Following,
    repeats: f64,
    /// It is lent to a runner for each round.
    circuit: Option<Circuit>,
    horizon: Horizon,
    rounds: u64,
    /// How many positions both have solved in one round, and how many were solved before it came.
    repeated: usize,
    solved_before: usize,
}

impl Helper {
    fn circuit(&mut self) -> &mut Circuit {
        self.circuit.as_mut().expect("no round is under way")
    }

    /// Works for one round, toward the mean with this index.
    fn round(&mut self, start: &Start, index: usize, work: u64, meter: &Meter) -> Going<()> {
        let mut evaluator = Evaluator {
            names: std::mem::take(&mut self.names),
            following: self.following,
            repeats: self.repeats,
            ..Evaluator::new(&self.checked, &mut self.memory, meter)
        };
        let mut runner = Runner::new(&mut evaluator, self.circuit.take().expect("it has one"), self.horizon);
        let began = match self.rounds {
            0 => runner.roots(start).and_then(|roots| runner.begin(roots[index])),
            _ => Ok(()),
        };
        let worked = began.and_then(|()| runner.round(work));
        self.horizon = runner.horizon;
        self.circuit = Some(runner.circuit);
        self.names = evaluator.names;
        self.rounds += 1;
        worked.map(drop)
    }

    fn is_of_use(&mut self) -> bool {
        let search = &self.circuit().search;
        let (solved, pending) = (search.solved(), search.pending().len());
        let most_repeated = MOST_REPEATED * (solved - self.solved_before + self.repeated) as f64;
        self.rounds < ROUNDS_JUDGED || (SOLVED_PER_PENDING * pending < solved && self.repeated as f64 <= most_repeated)
    }
}

impl Runner<'_, '_> {
    /// Each mean that is wanted.
    pub(super) fn means_from(&mut self, start: &Start) -> Going<Vec<f64>> {
        let roots = self.roots(start)?;
        roots.into_iter().enumerate().map(|(index, root)| self.mean_from(root, start, index)).collect()
    }

    /// The mean of `root`, which is the one with this `index` among those wanted from `start`.
    fn mean_from(&mut self, root: NodeId, start: &Start, index: usize) -> Going<f64> {
        let meter = self.evaluator.meter;
        let pace = self.circuit.pace;
        let mut helper: Option<Helper> = None;
        let mut has_had_help = false;
        let mut sample = Sample::default();
        self.begin(root)?;
        for round in 1.. {
            let work = pace.round_work.max(PENDING_WORK * self.circuit.search.pending().len() as u64);
            let is_done = match &mut helper {
                Some(helper) => self.round_with(helper, start, index, work)?,
                None => self.round_alone(work)?,
            };
            if let Some(helper) = helper.take_if(|helper| is_done || !helper.is_of_use()) {
                self.dismiss(helper)?;
            }
            if is_done {
                break;
            }
            let search = &self.circuit.search;
            let (solved, pending) = (search.solved(), search.pending().len());
            if !has_had_help && round >= pace.rounds_alone && SOLVED_PER_PENDING * pending < solved {
                helper = Some(self.new_helper()?);
                has_had_help = true;
            }
            meter.count_positions((solved + pending) as u64, self.share_solved(&mut sample, root, round)?);
        }
        Ok(self.circuit.search.finish())
    }

    fn begin(&mut self, root: NodeId) -> Going<()> {
        self.run(root).map(|mean| self.circuit.search.start(mean))
    }

    /// Works out positions for so much work. Says whether the game is solved.
    fn round(&mut self, work: u64) -> Going<bool> {
        let meter = self.evaluator.meter;
        let end = self.circuit.effort + work;
        self.circuit.search.resume(meter)?;
        while self.circuit.effort < end {
            let Some(Position { site, values }) = self.circuit.search.next(meter)? else { return Ok(true) };
            self.circuit.terms.set_inputs(values);
            let mean = self.run_site(site)?;
            self.circuit.search.give(mean, meter)?;
        }
        Ok(false)
    }

    /// Runs the circuit of a site, whose inputs have been set.
    #[inline]
    pub(super) fn run_site(&mut self, site: usize) -> Going<Operand> {
        let moves_before = self.circuit.findings.moves;
        let effort_before = self.circuit.effort;
        let root = self.root_of(site)?;
        let mean = self.run(root)?;
        self.circuit.effort += POSITION_WORK + MOVE_WORK * (self.circuit.findings.moves - moves_before);
        self.evaluator.meter.charge((self.circuit.effort - effort_before) as usize)?;
        Ok(mean)
    }

    fn round_alone(&mut self, work: u64) -> Going<bool> {
        let is_done = self.round(work)?;
        Search::exchange(&mut [&mut self.circuit.search], self.evaluator.meter)?;
        Ok(is_done)
    }

    fn round_with(&mut self, helper: &mut Helper, start: &Start, index: usize, work: u64) -> Going<bool> {
        let meter = self.evaluator.meter;
        let fork = meter.fork();
        let lent = &mut *helper;
        let help = move || {
            let work_before = fork.work();
            lent.round(start, index, work, &fork).map(|()| fork.work() - work_before)
        };
        let (is_done, work_of_helper) = meter.beside(work as f64, || self.round(work), help);
        let is_done = is_done?;
        meter.charge(work_of_helper? as usize)?;
        self.horizon.is_reached |= helper.horizon.is_reached;
        helper.repeated += Search::exchange(&mut [&mut self.circuit.search, &mut helper.circuit().search], meter)?;
        Ok(is_done)
    }

    fn new_helper(&self) -> Result<Helper> {
        let Evaluator { checked, meter, ref memory, ref names, following, repeats, .. } = *self.evaluator;
        let Circuit { is_flipped, ref search, ref keys, .. } = self.circuit;
        let mut own_memory = memory.fork(meter)?;
        own_memory.recording = memory.recording;
        own_memory.position = memory.position.clone();
        Ok(Helper {
            checked: checked.fork(meter)?,
            memory: own_memory,
            names: names.clone(),
            following,
            repeats,
            circuit: Some(Circuit::new(is_flipped, search.fork(Order::Backward), keys.fork())),
            horizon: self.horizon,
            rounds: 0,
            repeated: 0,
            solved_before: search.solved(),
        })
    }

    /// Takes in all that the helper has found besides means.
    fn dismiss(&mut self, mut helper: Helper) -> Result<()> {
        let Evaluator { store, meter, .. } = *self.evaluator;
        let circuit = helper.circuit.take().expect("no round is under way");
        self.circuit.findings.include(&circuit.findings);
        self.circuit.search.extent.include(circuit.search.extent);
        for choice in (0..circuit.watched.len()).map(|number| circuit.watched.get(number)) {
            let values = choice.iter().map(|value| store.imported(*value, &helper.checked.store));
            self.circuit.watched.number(&values.collect::<Result<Vec<_>>>()?, meter)?;
        }
        helper.memory.notes.into_iter().for_each(|note| note.add_to(self.evaluator.notes()));
        Ok(())
    }
}
