//! A breadth-first search for the positions that play can reach.
//!
//! In `let r = fight(3); if r > 2 then fight(r) else 0`, the positions that come next depend on the results that
//! `fight(3)` can have. So for such a continuation the search also finds the possible results of the subgame, by
//! passing them backward along the moves from its ends.

use std::collections::VecDeque;

use oddly_core::error::{Code, Error, ErrorKind, Result};
use oddly_core::graph::Edge;
use oddly_core::meter::Meter;
use oddly_core::outcome::{Store, Value, ValueOdds};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::board::{Affine, BoardBuilder, Move, Next, PositionKind, Rules};

/// The host is told of progress each time that this many more positions have been expanded.
const TELL_EVERY: usize = 1 << 12;
/// The work and memory of passing one result to one listener.
const RESULT_WORK: usize = 40;
const RESULT_BYTES: usize = 48;
/// The memory of a listener, with its entry among the watched positions.
const WATCH_BYTES: usize = 200;

pub(super) struct PositionSearch<'a> {
    pub builder: BoardBuilder<'a>,
    /// The first overflow that the rules ran into. Its position is left unexplored, since it may be too rare to matter.
    pub overflow: Option<Error>,
    watched: FxHashMap<u32, Watched>,
    tasks: VecDeque<Task>,
    /// The number of results found so far, over all watched positions.
    results: usize,
    store: &'a Store,
    meter: &'a Meter,
}

/// The possible results of a position, as far as they are known, and the positions that depend on them.
#[derive(Default)]
struct Watched {
    results: FxHashSet<Value>,
    listeners: Vec<Listener>,
}

/// A position that is told each result of a watched position, after `affine` has been applied to it.
#[derive(Clone, Copy)]
struct Listener {
    position: u32,
    affine: Affine,
    /// Whether `position` is a continuation and the watched position is its subgame. Each result then gives it a new
    /// move. Otherwise each result is also a result of `position`.
    is_for_subgame: bool,
}

/// A step of passing results backward that has yet to be done.
enum Task {
    /// Find the results of this position, which is watched and has been expanded.
    FindResults(usize),
    /// Tell a listener of one result.
    Tell(Listener, Value),
}

impl<'a> PositionSearch<'a> {
    pub fn new(start: &[Value], store: &'a Store, meter: &'a Meter) -> Result<PositionSearch<'a>> {
        let builder = BoardBuilder::new(start, meter)?;
        let watched = FxHashMap::default();
        Ok(PositionSearch { builder, overflow: None, watched, tasks: VecDeque::new(), results: 0, store, meter })
    }

    pub fn is_done(&self) -> bool {
        self.tasks.is_empty() && self.builder.position() == self.builder.positions.len()
    }

    /// Searches until nothing is left to find, or the expanded positions and the results together number `most`.
    pub fn run_until(&mut self, rules: &mut dyn Rules, most: usize) -> Result<()> {
        let mut values = Vec::new();
        while !self.is_done() && self.builder.position() + self.results < most {
            // Alternate between positions and results, since there may be infinitely many of either.
            for position in self.builder.position()..self.builder.positions.len().min(most) {
                values.clear();
                values.extend_from_slice(self.builder.positions.get(position));
                self.expand(rules, &values)?;
                if position % TELL_EVERY == TELL_EVERY - 1 {
                    self.meter.count_positions(position as u64 + 1, None);
                }
            }
            for _ in 0..self.tasks.len() {
                self.do_next_task()?;
            }
        }
        Ok(())
    }

    /// Asks the rules for the moves of the next position, whose values are `values`.
    fn expand(&mut self, rules: &mut dyn Rules, values: &[Value]) -> Result<()> {
        let position = self.builder.position();
        let next = match rules.play(values, &mut self.builder) {
            Ok(next) => Some(next),
            Err(error) if error.is(Code::Overflow) => {
                self.overflow.get_or_insert(error);
                None
            }
            // The error becomes a value, and is raised only if it is read. A continuation may ignore it, or best play
            // may never give the result that leads here.
            Err(error) if error.kind() == ErrorKind::Input && self.builder.board.has_continuations() => {
                Some(Next::End(ValueOdds::Certain(self.store.defer(Err(error))?)))
            }
            Err(error) => return Err(error),
        };
        self.builder.finish(next)?;
        if self.watched.contains_key(&(position as u32)) {
            self.tasks.push_back(Task::FindResults(position));
        }
        if let PositionKind::Continuation(index) = self.builder.board.kind(position) {
            let first = *self.builder.board.continuation(index).subgame();
            self.listen(position, &first, true)?;
        }
        Ok(())
    }

    /// Makes `position` a listener of the position that `edge` leads to.
    fn listen(&mut self, position: usize, edge: &Move, is_for_subgame: bool) -> Result<()> {
        self.builder.footprint.take(WATCH_BYTES, self.meter)?;
        let listener = Listener { position: position as u32, affine: self.builder.board.affine(edge), is_for_subgame };
        if !self.watched.contains_key(&edge.to) && edge.target() < self.builder.position() {
            self.tasks.push_back(Task::FindResults(edge.target()));
        }
        let watched = self.watched.entry(edge.to).or_default();
        watched.listeners.push(listener);
        self.meter.charge(RESULT_WORK * (1 + watched.results.len()))?;
        self.builder.footprint.take(RESULT_BYTES * watched.results.len(), self.meter)?;
        self.tasks.extend(watched.results.iter().map(|result| Task::Tell(listener, *result)));
        Ok(())
    }

    fn do_next_task(&mut self) -> Result<()> {
        match self.tasks.pop_front() {
            None => Ok(()),
            Some(Task::FindResults(position)) => self.find_results(position),
            Some(Task::Tell(listener, result)) => {
                self.builder.footprint.give_back(RESULT_BYTES);
                let result = self.store.defer(listener.affine.applied_to(result, self.store))?;
                match self.builder.board.kind(listener.position as usize) {
                    PositionKind::Continuation(index) if listener.is_for_subgame => {
                        self.continue_after(listener.position, index, result)
                    }
                    _ => self.add_result(listener.position, result),
                }
            }
        }
    }

    /// Adds the results of an end. Any other position is made to listen to the positions that it leads to.
    fn find_results(&mut self, position: usize) -> Result<()> {
        let board = &self.builder.board;
        let moves = match board.kind(position) {
            PositionKind::End(index) => {
                let table = board.end(index).values(self.store, self.meter)?;
                return table.outcomes().try_for_each(|word| self.add_result(position as u32, Value::of_word(word)));
            }
            PositionKind::Continuation(_) => board.moves(position)[1..].to_vec(),
            _ => board.moves(position).to_vec(),
        };
        moves.iter().try_for_each(|edge| self.listen(position, edge, false))
    }

    fn add_result(&mut self, position: u32, result: Value) -> Result<()> {
        let watched = self.watched.entry(position).or_default();
        if watched.results.insert(result) {
            self.results += 1;
            self.meter.charge(RESULT_WORK * (1 + watched.listeners.len()))?;
            self.builder.footprint.take(RESULT_BYTES * (1 + watched.listeners.len()), self.meter)?;
            self.tasks.extend(watched.listeners.iter().map(|listener| Task::Tell(*listener, result)));
        }
        Ok(())
    }

    /// Adds the move that the continuation at `position` makes when its subgame gives `result`.
    fn continue_after(&mut self, position: u32, continuation: u32, result: Value) -> Result<()> {
        let values = [self.builder.positions.get(position as usize), &[result]].concat();
        let after = Move::plain(self.builder.positions.number(&values, self.meter)?);
        self.builder.footprint.take(RESULT_BYTES, self.meter)?;
        self.builder.board.add_move_after(continuation, result, after);
        if self.watched.contains_key(&position) { self.listen(position as usize, &after, false) } else { Ok(()) }
    }
}
