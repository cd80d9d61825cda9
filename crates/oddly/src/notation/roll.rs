//! Reads a roll once, and then throws it and says how lucky each throw was.

use std::sync::Arc;

use chacha20::ChaCha8Rng;
use rand::SeedableRng;

use super::fraction::whole;
use super::odds::Odds;
use super::report::Prepared;
use super::rolled::Roll;
use super::rolling::Rolling;
use super::throw::Thrower;
use crate::distribution::{Event, FarTails};
use crate::error::{Error, ErrorKind, Note, Result};
use crate::meter::Meter;
use crate::options::{Dialect, Options};
use crate::pool::MAX_EXPLODE_DEPTH;
use crate::report::Meaning;

/// Odds that take more work than this are not worth waiting for just to say how lucky a roll was.
const LUCK_WORK: f64 = 1e9;

/// Rolls one roll as often as asked. A seed gives the same dice on every machine.
///
/// ```
/// let mut roller = oddly::Roller::new("4d6kh3", 7, &oddly::Options::new())?;
/// assert!((3..=18).contains(&roller.roll()?.total().unwrap()));
/// # Ok::<(), oddly::Error>(())
/// ```
pub struct Roller {
    pub(super) label: Option<String>,
    prepared: Prepared,
    values: Vec<i64>,
    dialect: Dialect,
    depth: u32,
    odds: Option<Odds>,
    notes: Vec<Note>,
    thrower: Thrower,
}

impl std::fmt::Debug for Roller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Roller").field("roll", &self.prepared.text).finish_non_exhaustive()
    }
}

impl Roller {
    /// Reads a roll in dice notation, and refuses what [`evaluate`](crate::evaluate) would.
    pub fn new(roll: &str, seed: u64, options: &Options) -> Result<Roller> {
        let text = Arc::from(roll);
        let mut prepared = Prepared::new(&text, options).map_err(|error| error.in_text(&text, None))?;
        if prepared.sweep_sizes(options).iter().any(|size| *size > 1.0) {
            return Err(Error::call("bad-option", "to roll, each name needs one value").with_hint("write --set ac=15"));
        }
        let values: Vec<i64> = options.sweeps.iter().filter_map(|sweep| sweep.values().next()).collect();
        let mut meter = Meter::new(&options.clone().max_memory(options.max_memory.min(1 << 28)));
        meter.max_work = LUCK_WORK;
        let mut notes = prepared.parsed.notes.clone();
        let odds = prepared.odds(&values, options, &mut notes, &meter).and_then(|(odds, explosion)| match odds {
            Odds::Sum(sum) => Ok((sum.for_questions(&meter)?.map_or(Odds::Sum(sum), Odds::Whole), explosion)),
            odds => Ok((odds, explosion)),
        });
        let (odds, explosion) = match odds {
            Ok((odds, explosion)) => (Some(odds), explosion),
            Err(error) if error.kind() == ErrorKind::Limit && error.code() != "time-limit" => {
                notes = std::mem::take(&mut prepared.parsed.notes);
                (None, None)
            }
            Err(error) => return Err(error.in_text(&text, None)),
        };
        Ok(Roller {
            label: None,
            prepared,
            values,
            dialect: options.dialect,
            depth: explosion.map(|explosion| explosion.depth).or(options.explode_depth).unwrap_or(MAX_EXPLODE_DEPTH),
            odds,
            notes: notes.into_iter().map(|note| note.in_text(&text, None)).collect(),
            thrower: Thrower { random: ChaCha8Rng::seed_from_u64(seed), meter: Meter::new(options), thrown: 0 },
        })
    }

    /// Remarks on how the text was read.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Throws the dice.
    pub fn roll(&mut self) -> Result<Roll> {
        let (prepared, root) = (&self.prepared, &self.prepared.parsed.root);
        let mut names: Vec<_> = self.values.iter().map(|value| (whole(*value), Vec::new())).collect();
        names.resize(prepared.parsed.names.len(), (whole(0), Vec::new()));
        self.thrower.thrown = 0;
        let mut rolling = Rolling {
            prepared,
            dialect: self.dialect,
            depth: self.depth,
            thrower: &mut self.thrower,
            names,
            terms: Vec::new(),
        };
        let value = rolling.value(root).map_err(|error| error.in_text(&prepared.text, None))?;
        let (terms, total) = (
            rolling.terms,
            if self.dialect == Dialect::Avrae { value.trunc() } else { value.floor() }.to_integer() as i64,
        );
        let name = match &prepared.meaning {
            Meaning::Number | Meaning::Records(_) => None,
            Meaning::YesNo => Some(if total == 1 { "yes" } else { "no" }.to_owned()),
            Meaning::Names(names) => names.get(total as usize).cloned(),
        };
        let (event, meter) =
            (if name.is_some() { Event::Exactly(total) } else { Event::AtMost(total) }, &self.thrower.meter);
        let luck = match &self.odds {
            Some(Odds::Sum(sum)) => Some(sum.far_chance(event, meter)?),
            Some(Odds::Whole(table)) => Some(table.chance(event, meter)?),
            _ => None,
        };
        Ok(Roll {
            text: prepared.text.clone(),
            terms,
            total,
            name,
            is_named: matches!(prepared.meaning, Meaning::Names(_)),
            luck,
        })
    }
}
