//! `oddly roll`: throws the dice.

use std::io::{BufWriter, Write};

use oddly::{Format, Note, Options, Roller};

use crate::args::{self, Settings};
use crate::clock::Clock;
use crate::deadline::{self, Stage};
use crate::failure::Failure;
use crate::{remarks, words};

pub struct Rolls<'a> {
    roller: Roller,
    seed: u64,
    clock: &'a Clock,
}

impl<'a> Rolls<'a> {
    pub fn new(text: &str, seed: Option<u64>, options: &Options, clock: &'a Clock) -> Result<Rolls<'a>, Failure> {
        // 53 bits, so that the seed survives any JSON reader.
        let seed = seed.map_or_else(|| getrandom::u64().map(|seed| seed >> 11), Ok);
        let seed = seed.map_err(|cause| Failure::call(format!("there is no random seed ({cause}); give --seed")))?;
        Ok(Rolls { roller: Roller::new(text, seed, options)?, seed, clock })
    }

    pub fn roll(&mut self) -> Result<oddly::Roll, Failure> {
        if !self.clock.has_time() {
            return Err(deadline::late());
        }
        Ok(self.roller.roll()?)
    }

    /// The JSON before the first roll.
    pub fn opening(&self) -> String {
        format!(r#"{{"format":1,"seed":{},"rolls":["#, self.seed)
    }

    /// The JSON after the last roll, with the object left open.
    pub fn closing(&self) -> String {
        format!(r#"],"notes":{}"#, notes_json(self.roller.notes()))
    }
}

pub fn notes_json(notes: &[Note]) -> String {
    format!("[{}]", notes.iter().map(Note::to_json).collect::<Vec<_>>().join(","))
}

pub fn run(roll: &args::Roll, settings: &Settings, options: &Options, clock: &Clock) -> Result<(), Failure> {
    let [text] = &words::rolls(&roll.words)[..] else {
        return Err(Failure::call("`oddly roll` takes one roll; join them with +, or repeat one with --times"));
    };
    if settings.shapes_a_table() {
        return Err(Failure::call("questions, views and counts are for odds; leave them out, or leave out `roll`"));
    }
    if !matches!(settings.format(), Format::Table | Format::Json) {
        return Err(Failure::call("`oddly roll` prints lines, or JSON with --format json"));
    }
    let mut rolls = Rolls::new(text, roll.seed, options, clock)?;
    let first = rolls.roll()?;
    clock.clear();
    drop(deadline::enter(Stage::Printing));
    let mut out = BufWriter::new(std::io::stdout().lock());
    if settings.format() == Format::Table {
        remarks::show_notes(rolls.roller.notes(), None);
        writeln!(out, "{first}")?;
        for _ in 1..roll.times {
            writeln!(out, "{}", rolls.roll()?)?;
        }
        return Ok(out.flush()?);
    }
    write!(out, "{}{}", rolls.opening(), first.to_json())?;
    let result = (1..roll.times).try_for_each(|_| Ok(write!(out, ",{}", rolls.roll()?.to_json())?));
    // The rolls so far are printed already, so a failure joins them in the same object.
    let error = result.as_ref().err().map(|failure: &Failure| format!(r#","error":{}"#, failure.to_json()));
    writeln!(out, "{}{}}}", rolls.closing(), error.unwrap_or_default())?;
    out.flush()?;
    result.map_err(|failure| Failure::InJson(Box::new(failure)))
}
