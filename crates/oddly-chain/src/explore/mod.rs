//! Decides how far a game is explored: to its last position, or until the chance of going further is negligible.
//!
//! `def tries(k) = if d6 == 6 then k * k else tries(k + 1)` has no last position, but few games get past the 300th. So the
//! [`search`] pauses each time that the number of positions has doubled. If [`growth`] suspects that the game is
//! endless, we try a [`cut`]: a board of just the nearest positions, which serves if no strategy is likely to leave it.

mod cut;
mod growth;
mod search;
mod shunned;

use oddly_core::error::{Code, Error, Result};
use oddly_core::options::Precision;
use oddly_core::outcome::{Numbering, Value};
use oddly_core::setting::Setting;

use crate::Context;
use crate::board::{Board, BoardBuilder, Rules, START};
use crate::cycle::{WAY_TO_END, never_ends};
use cut::{Cut, CutSearch};
use growth::{Growth, Surveyor};
use search::PositionSearch;

/// A game with no more positions than this is never cut short.
const FIRST_LOOK: usize = 1 << 14;
/// From this many positions on, any game that is still growing may be cut. One that seems endless is given up, unless a
/// cut is in sight.
const LAST_LOOK: usize = 1 << 20;
/// It is also given up after this much work, since its positions may be slow to find.
const LAST_LOOK_WORK: u64 = 200_000_000;

/// How many of the furthest positions are tested for having no way to end.
const SUSPECTS: usize = 8;

pub(crate) struct Explored {
    pub positions: Numbering<Value>,
    pub board: Board,
    /// If the board is cut: for each position, the greatest chance that any strategy has of going beyond it.
    pub beyond: Vec<f64>,
    /// Keeps the memory of the board reserved.
    pub _footprint: crate::cost::Footprint,
}

pub(crate) fn explore(rules: &mut dyn Rules, start: &[Value], context: Context) -> Result<Explored> {
    let mut search = PositionSearch::new(start, context.store, context.meter)?;
    let cut = find_board(&mut search, rules, context).map_err(|error| {
        if !error.is(Code::MemoryLimit) {
            return error;
        }
        let surveyor =
            Surveyor { positions: &search.builder.positions, rules, store: context.store, largest_number: None };
        match surveyor.growth(context.meter) {
            Ok(Some(growth)) => out_of_room(error, &growth, &surveyor),
            _ => error,
        }
    });
    context.meter.count_positions(0, None);
    let Cut { board, beyond } = cut?.unwrap_or(Cut { board: search.builder.board, beyond: Vec::new() });
    Ok(Explored { positions: search.builder.positions, board, beyond, _footprint: search.builder.footprint })
}

/// Runs the search. Returns the cut if the game needs one, and `None` if the search found all of it.
fn find_board(search: &mut PositionSearch, rules: &mut dyn Rules, context: Context) -> Result<Option<Cut>> {
    let mut cuts = CutSearch::new(context);
    let mut look = FIRST_LOOK;
    let work_before = context.meter.work();
    loop {
        search.run_until(rules, look)?;
        if search.is_done() && search.overflow.is_none() {
            return Ok(None);
        }
        let largest_number = rules.largest_number()?;
        let BoardBuilder { positions, board, .. } = &search.builder;
        // A player might avoid a far position, so with choices it is the start that must have no way to end.
        let suspects = if board.has_choices {
            START..START + 1
        } else {
            positions.len() - SUSPECTS.min(positions.len())..positions.len()
        };
        let mut is_trapped = false;
        for suspect in suspects.chain([START]) {
            is_trapped |= rules.never_ends_from(positions.get(suspect))?;
        }
        let surveyor = Surveyor { positions, rules, store: context.store, largest_number };
        if is_trapped {
            return Err(never_stops(surveyor.growth(context.meter)?, &surveyor));
        } else if let Some(overflow) = search.overflow.clone().filter(|_| search.is_done()) {
            return cuts.last_cut(board, &surveyor)?.map(Some).ok_or(overflow);
        }
        let is_large = look >= LAST_LOOK && largest_number.is_some();
        let growth = if is_large || surveyor.sees_large_values() { surveyor.growth(context.meter)? } else { None };
        // Rules that are opaque, as a Python function is, give no sign of whether the game is endless. So any may be.
        let is_unknown = largest_number.is_none() && context.meter.precision != Precision::Exact;
        let may_be_cut = is_unknown || growth.as_ref().is_some_and(|growth| growth.seems_endless || is_large);
        if may_be_cut && let Some(cut) = cuts.cut(board, &surveyor)? {
            return Ok(Some(cuts.if_shunned(&cut.board, &surveyor)?.unwrap_or(cut)));
        } else if board.has_choices
            && growth.as_ref().is_some_and(|growth| growth.seems_endless)
            && let Some(cut) = cuts.if_shunned(&board.up_to(board.len()), &surveyor)?
        {
            return Ok(Some(cut));
        }
        let is_last_look = is_large || context.meter.work() - work_before > LAST_LOOK_WORK;
        if let Some(growth) = growth.filter(|growth| growth.seems_endless && is_last_look && !cuts.is_in_sight()) {
            return cuts.last_cut(board, &surveyor)?.map(Some).ok_or_else(|| too_long(&growth, &surveyor));
        }
        look = cuts
            .next_size()
            .filter(|_| may_be_cut)
            .unwrap_or(usize::MAX)
            .clamp(look + look / 4, look.saturating_mul(2));
    }
}

fn at_growth(error: Error, growth: &Growth, surveyor: &Surveyor) -> Error {
    surveyor.rules.located(error, surveyor.positions.get(growth.position))
}

fn never_stops(growth: Option<Growth>, surveyor: &Surveyor) -> Error {
    let Some(growth) = &growth else { return surveyor.rules.located(never_ends(), surveyor.positions.get(START)) };
    let error = Error::input(Code::EndlessPlay, format!("this play may never end: {}", growth.in_words()));
    at_growth(error.with_hint(format!("{WAY_TO_END}: {}", growth.way_to_stop())), growth, surveyor)
}

/// The error for a game that may well end, but too seldom within the positions that can be followed.
fn too_long(growth: &Growth, surveyor: &Surveyor) -> Error {
    let positions = surveyor.positions.len();
    let message = format!("too much of this play is still going on after {positions} positions: {}", growth.in_words());
    at_growth(Error::limit(Code::StateLimit, message).with_hint(growth.way_to_stop()), growth, surveyor)
}

/// Adds the name of the growing value to the error for the memory limit.
fn out_of_room(error: Error, growth: &Growth, surveyor: &Surveyor) -> Error {
    let Some(name) = &growth.name else { return error };
    let positions = surveyor.positions.len();
    let message = format!("{}: after {positions} positions, {name} is still {}", error.message(), growth.verb());
    let hint = format!("stop it sooner, or raise {}", Setting::MaxMemory);
    at_growth(Error::limit(Code::MemoryLimit, message).with_hint(hint), growth, surveyor)
}
