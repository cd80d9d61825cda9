//! The depth-first search that says which position to work out next, and solves each once it can.

use std::ops::Range;
use std::sync::Arc;

use oddly_core::error::Result;
use oddly_core::meter::{GROWTH_ROOM, Held, Meter};
use oddly_core::outcome::Value;

use super::cycle::Equations;
use super::keys::Key;
use super::means::Means;
use super::tape::{Operand, Source, Tape};
use super::{Extent, Going, Stop};

const POSITION_WORK: usize = 100;
/// Memory is counted again after this many positions.
const COUNT_EVERY: u64 = 1 << 10;
/// The site of the pending entry that stands for the start of the game.
const START: u32 = u32::MAX;

/// Which of the positions that another waits for is worked out first. Two searches in opposite orders seldom meet.
#[derive(Clone, Copy, Default)]
pub enum Order {
    #[default]
    Forward,
    Backward,
}

#[derive(Clone, Copy)]
pub struct Position<'p> {
    pub site: usize,
    pub values: &'p [Value],
}

/// A position that some tape is waiting for.
#[derive(Clone, Copy)]
struct Pending {
    site: u32,
    table: u32,
    /// Where it starts in `words`. Its values come first, and then its key.
    start: u32,
    values: u8,
    key_words: u8,
    state: State,
}

impl Pending {
    #[inline]
    fn position(self, words: &[Value]) -> Position<'_> {
        Position { site: self.site as usize, values: &words[self.start as usize..][..self.values.into()] }
    }

    #[inline]
    fn key(self, words: &[Value]) -> Key<'_> {
        let start = self.start as usize + usize::from(self.values);
        Key { table: self.table as usize, words: &words[start..][..self.key_words.into()] }
    }
}

#[derive(Clone, Copy)]
enum State {
    Waiting,
    /// It has this frame.
    Open(u32),
    Solved(f64),
}

/// A position whose tape has been written, and not yet replayed for the last time.
struct Frame {
    pending: u32,
    /// Its steps on the tape. The last gives its mean.
    steps: Range<u32>,
    /// Its terms that have not been followed.
    unfollowed: Range<u32>,
    /// The earliest frame that it is known to depend on, if any.
    low_link: u32,
    /// How many positions were pending before it was worked out.
    pending_before: u32,
}

#[derive(Default)]
pub struct Search {
    order: Order,
    /// What all searches of the game had solved at their last exchange.
    solved: Arc<Means>,
    /// The pending positions, and those that this search has solved since. They are few, so they stay in the cache.
    recent: Means,
    pending: Vec<Pending>,
    words: Vec<Value>,
    pub tape: Tape,
    frames: Vec<Frame>,
    /// The frames on the path of the search, and those that have left it but wait for a cycle, in the order that they left.
    path: Vec<u32>,
    left: Vec<u32>,
    /// The position that the caller is working out, and how many were pending before that.
    current: Option<(u32, u32)>,
    cycle: Equations,
    pub extent: Extent,
    held: Held,
}

impl Search {
    /// Another search of the same game.
    pub fn fork(&self, order: Order) -> Search {
        Search { order, solved: self.solved.clone(), ..Search::default() }
    }

    /// Gives all searches of a game the means that each has found. Says how many were found more than once.
    ///
    /// Each must then [`resume`](Self::resume).
    pub fn exchange(searches: &mut [&mut Search], meter: &Meter) -> Result<usize> {
        let shared = searches.iter_mut().map(|search| std::mem::take(&mut search.solved)).last();
        let mut solved = shared.and_then(Arc::into_inner).expect("these are all the searches");
        let repeated = searches.iter().map(|search| solved.add_known(&search.recent, meter)).sum();
        let solved = Arc::new(solved);
        searches.iter_mut().for_each(|search| search.solved = solved.clone());
        repeated
    }

    /// Drops what an exchange has taken over, and stops waiting for what others have solved.
    pub fn resume(&mut self, meter: &Meter) -> Result<()> {
        self.recent.clear(meter)?;
        for (number, pending) in self.pending.iter_mut().enumerate().filter(|(_, pending)| pending.site != START) {
            let key = pending.key(&self.words);
            if let State::Waiting = pending.state
                && let Some(mean) = self.solved.get(key)
            {
                pending.state = State::Solved(mean.as_number());
            }
            if !matches!(pending.state, State::Solved(_)) {
                self.recent.set(key, Operand::of(Source::pending(number as u32)), meter)?;
            }
        }
        meter.charge(POSITION_WORK / 10 * self.pending.len())
    }

    /// How many positions were solved at the last exchange.
    pub fn solved(&self) -> usize {
        self.solved.len()
    }

    /// Whether this one was.
    pub fn has_solved(&self, key: Key) -> bool {
        self.solved.get(key).is_some()
    }

    /// The positions that some tape is waiting for, or has been.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = Position<'_>> {
        self.pending.iter().map(|pending| pending.position(&self.words))
    }

    /// The mean of a position, if it has been met.
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Operand> {
        self.recent.get(key).or_else(|| self.solved.get(key))
    }

    /// Makes a new position pending.
    pub fn add(&mut self, position: Position, key: Key, meter: &Meter) -> Going<Operand> {
        let mean = Operand::of(Source::pending(self.pending.len() as u32));
        self.recent.set(key, mean, meter)?;
        self.pending.push(Pending {
            site: position.site as u32,
            table: key.table as u32,
            start: self.words.len() as u32,
            values: position.values.len() as u8,
            key_words: key.words.len() as u8,
            state: State::Waiting,
        });
        self.words.extend(position.values.iter().chain(key.words));
        Ok(mean)
    }

    /// Some positions of the site that has the most.
    pub fn busiest_keys(&self) -> impl Iterator<Item = Key<'_>> {
        if self.solved.len() > self.recent.len() { &self.solved } else { &self.recent }.busiest_keys()
    }

    /// Starts on the mean that `root` stands for. Then call [`next`](Self::next) and [`give`](Self::give) by turns.
    pub fn start(&mut self, root: Operand) {
        let start = self.words.len() as u32;
        self.pending.push(Pending { site: START, table: 0, start, values: 0, key_words: 0, state: State::Waiting });
        self.open(self.pending.len() as u32 - 1, self.pending.len() as u32, root);
    }

    /// The mean that was started on, once there is no next position.
    pub fn finish(&mut self) -> f64 {
        let Some(Pending { state: State::Solved(mean), .. }) = self.pending.pop() else {
            unreachable!("the search has ended")
        };
        self.pending.clear();
        self.words.clear();
        mean
    }

    /// The next position to work out.
    #[inline]
    pub fn next(&mut self, meter: &Meter) -> Going<Option<Position<'_>>> {
        while let Some(&top) = self.path.last() {
            let Some(waiting) = self.follow_terms(top as usize) else {
                self.leave(top, meter)?;
                continue;
            };
            self.current = Some((waiting, self.pending.len() as u32));
            self.extent.positions += 1;
            meter.charge(POSITION_WORK)?;
            if self.extent.positions.is_multiple_of(COUNT_EVERY) {
                self.count_memory(meter)?;
            }
            return Ok(Some(self.pending[waiting as usize].position(&self.words)));
        }
        Ok(None)
    }

    /// Takes the mean of the position that [`next`](Self::next) gave.
    #[inline]
    pub fn give(&mut self, mean: Operand, meter: &Meter) -> Going<()> {
        let (pending, pending_before) = self.current.take().expect("a position is being worked out");
        if mean.source().is_none() {
            return self.solve(pending, mean.as_number(), meter);
        }
        self.open(pending, pending_before, mean);
        Ok(())
    }

    fn end_of_tape(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.steps.end)
    }

    fn open(&mut self, pending: u32, pending_before: u32, mean: Operand) {
        let first = self.end_of_tape();
        self.tape.end_with(mean, first);
        let number = self.frames.len() as u32;
        self.pending[pending as usize].state = State::Open(number);
        let unfollowed = self.tape.first_term(first)..self.tape.first_term(self.tape.len());
        self.frames.push(Frame {
            pending,
            steps: first..self.tape.len(),
            unfollowed,
            low_link: u32::MAX,
            pending_before,
        });
        self.path.push(number);
        self.extent.depth = self.extent.depth.max(self.path.len());
    }

    /// Goes through a frame's terms, up to the first that waits for a position which has not been worked out.
    #[inline]
    fn follow_terms(&mut self, frame: usize) -> Option<u32> {
        let Frame { ref unfollowed, mut low_link, .. } = self.frames[frame];
        let mut terms = unfollowed.clone();
        let mut waiting = None;
        while !terms.is_empty() {
            let (term, rest) = match self.order {
                Order::Forward => (terms.start, terms.start + 1..terms.end),
                Order::Backward => (terms.end - 1, terms.start..terms.end - 1),
            };
            if let Some(pending) = self.tape.source(term).as_pending() {
                match self.pending[pending as usize].state {
                    State::Waiting => {
                        waiting = Some(pending);
                        break;
                    }
                    State::Open(other) => low_link = low_link.min(other).min(self.frames[other as usize].low_link),
                    State::Solved(_) => {}
                }
            }
            terms = rest;
        }
        self.frames[frame].unfollowed = terms;
        self.frames[frame].low_link = low_link;
        waiting
    }

    /// Takes the top frame off the path. Unless it waits for an earlier one, it is solved, with all that wait for it.
    fn leave(&mut self, top: u32, meter: &Meter) -> Going<()> {
        self.path.pop();
        let Frame { pending, ref steps, low_link, pending_before, .. } = self.frames[top as usize];
        let steps = steps.clone();
        if low_link < top {
            self.left.push(top);
            return Ok(());
        } else if low_link == top {
            self.left.push(top);
            self.solve_cycle(top as usize, meter)?;
        } else {
            let all = &self.pending;
            let mean_of =
                |pending: u32| if let State::Solved(mean) = all[pending as usize].state { mean } else { f64::NAN };
            let mean = self.tape.replay(steps.clone(), mean_of);
            self.solve(pending, mean, meter)?;
        }
        self.frames.truncate(top as usize);
        self.tape.truncate(steps.start);
        self.words.truncate(self.pending.get(pending_before as usize).map_or(usize::MAX, |first| first.start as usize));
        self.pending.truncate(pending_before as usize);
        Ok(())
    }

    /// Solves the frames from `first` on, which all depend on each other.
    fn solve_cycle(&mut self, first: usize, meter: &Meter) -> Going<()> {
        self.extent.has_cycles = true;
        let members = self.left.len() - (self.frames.len() - first);
        let mut cycle = std::mem::take(&mut self.cycle);
        let steps = self.left[members..].iter().map(|frame| self.frames[*frame as usize].steps.clone());
        let input = |pending: u32| match self.pending[pending as usize].state {
            State::Open(frame) => Operand::of(Source::step(self.frames[frame as usize].steps.end - 1)),
            State::Solved(mean) => Operand::number(mean),
            State::Waiting => unreachable!("each term has been followed"),
        };
        cycle.set_up(&self.tape, self.frames[first].steps.start, steps, input);
        cycle.solve(meter)?;
        self.left.truncate(members);
        for frame in first..self.frames.len() {
            let Frame { pending, ref steps, .. } = self.frames[frame];
            self.solve(pending, cycle.value_of(steps.end - 1), meter)?;
        }
        self.cycle = cycle;
        Ok(())
    }

    #[inline]
    fn solve(&mut self, pending: u32, mean: f64, meter: &Meter) -> Going<()> {
        if !mean.is_finite() {
            return Err(Stop::Unsuited);
        }
        let pending = &mut self.pending[pending as usize];
        pending.state = State::Solved(mean);
        self.extent.largest_mean = self.extent.largest_mean.max(mean.abs());
        if pending.site != START {
            self.recent.set(pending.key(&self.words), Operand::number(mean), meter)?;
        }
        Ok(())
    }

    fn count_memory(&mut self, meter: &Meter) -> Going<()> {
        let lists = size_of_val(&self.pending[..]) + size_of_val(&self.words[..]) + size_of_val(&self.frames[..]);
        // The equations of a cycle are a copy of its tape.
        Ok(meter.grow(&mut self.held, GROWTH_ROOM * (lists + 2 * self.tape.bytes()) as f64)?)
    }
}
